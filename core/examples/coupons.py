"""A made-up table in the shape of Alibaba Tianchi's offline coupon data. No row of the real data is used."""

import numpy as np
import pandas as pd

_ROWS_PER_MERCHANT = 1_754_884 / 8415
_SHARE_WITHOUT_COUPON = 701_602 / 1_754_884
_RATES = ["0.2", "0.5", "0.6", "0.7", "0.75", "0.8", "0.85", "0.9", "0.95"]
_SPENDS = (5, 10, 20, 30, 50, 100, 150, 200, 300)
_OFFERS = [f"{spend}:{saving}" for spend in _SPENDS for saving in (1, 5, 10, 20, 30, 50) if saving < spend][-36:]


def coupons_csv(rows: int, seed: int = 0) -> bytes:
    """Missing is `null`, dates are YYYYMMDD, and a discount is a rate (`0.95`) or spend:saving (`150:20`)."""
    random = np.random.default_rng(seed)
    merchants = max(round(rows / _ROWS_PER_MERCHANT), 2)
    popularity = 1 / np.arange(5, merchants + 5)
    merchant = random.choice(merchants, rows, p=popularity / popularity.sum())
    merchant[:merchants] = np.arange(merchants)
    discounts = np.array([*_RATES, *_OFFERS])
    paid = np.array([*map(float, _RATES), *(1 - int(o.split(":")[1]) / int(o.split(":")[0]) for o in _OFFERS)])
    offer = random.integers(len(discounts), size=rows)
    has_coupon = random.permutation(rows) >= round(rows * _SHARE_WITHOUT_COUPON)
    distance = np.minimum(random.geometric(0.3, rows) - 1, 10)
    received = random.integers(0, 167, rows)

    days = pd.date_range("2016-01-01", periods=300)
    appeal = random.normal(0, 0.9, merchants)[merchant] + 2.5 * (1 - paid[offer]) - 0.25 * distance
    bought = random.random(rows) < 1 / (1 + np.exp(1.9 - appeal - 0.5 * (days.day_of_week[received] >= 5)))
    purchase = received + has_coupon * (random.geometric(0.12, rows) - 1).clip(max=120)

    def written(values: np.ndarray, known: np.ndarray) -> pd.Series:
        return pd.Series(values).astype("str").where(known, "null")

    dates = days.strftime("%Y%m%d").to_numpy(str)
    table = {
        "User_id": random.integers(1, max(rows // 3, 2), rows) * 13,
        "Merchant_id": merchant + 1,
        "Coupon_id": written(merchant * 2 + offer % 2 + 1, has_coupon),
        "Discount_rate": written(discounts[offer], has_coupon),
        "Distance": written(distance, random.random(rows) > 0.06),
        "Date_received": written(dates[received], has_coupon),
        "Date": written(dates[purchase], bought | ~has_coupon),
    }
    return pd.DataFrame(table).to_csv(index=False).encode()
