"""A made-up table of house sales: a skewed target, and prices that are harder to foresee the older the house."""

import numpy as np
import pandas as pd


def houses_csv(rows: int = 1500, seed: int = 0) -> bytes:
    random = np.random.default_rng(seed)
    district = random.choice(4, rows, p=[0.3, 0.35, 0.23, 0.12])
    area = random.lognormal(4.7 + 0.08 * district, 0.33).round()
    age = random.gamma(2, 17, rows).clip(0, 130).round()
    plot = (area * random.lognormal(1.3, 0.5, rows)).round(-1)
    condition = random.choice(3, rows, p=[0.15, 0.6, 0.25])
    waterfront = random.random(rows) < 0.06
    worth = 0.006 * area.clip(0, 260) + 0.3 * district + 0.16 * condition + 0.5 * waterfront - 0.004 * age
    price = 80_000 * np.exp(worth + 0.0001 * plot + random.normal(0, 0.05 + 0.0022 * age))
    table = {
        "district": np.array(["Millside", "Old Town", "Parkview", "The Heights"])[district],
        "living_area": area.astype(int),
        "plot_area": pd.array(np.where(random.random(rows) < 0.08, np.nan, plot), "Int64"),
        "bedrooms": (area / 40 + random.normal(0, 0.6, rows)).clip(1, 8).round().astype(int),
        "age": age.astype(int),
        "condition": np.array(["poor", "fair", "good"])[condition],
        "waterfront": np.where(waterfront, "yes", "no"),
        "price": price.round(-2).astype(int),
    }
    return pd.DataFrame(table).to_csv(index=False).encode()
