"""In Chromium: coloured and split charts of the coupon table against penguins. `python -m benchmarks.plotting`"""

import re
from statistics import median
from typing import Any

import pandas as pd

from benchmarks.browsing import app, browser, opening, timed, working_on
from benchmarks.charts import AS_NUMBERS
from benchmarks.coupons import ROWS
from benchmarks.timing import at_most
from core.examples.coupons import coupons_csv
from core.recipe.recipe import Recipe
from core.table.source import Source
from tests.support import raw_example
from ui.components.navigation import PAGES

# The column, what it is against, and the colour: of the coupons, and of the penguins.
_CHARTS = {
    "Histogram": (("Distance", "Nothing", "Discount_rate"), ("body_mass_g", "Nothing", "species")),
    "Box": (("User_id", "Discount_rate", "Distance"), ("body_mass_g", "species", "sex")),
    "Scatter": (("User_id", "Coupon_id", "Distance"), ("body_mass_g", "bill_length_mm", "bill_depth_mm")),
    "Mosaic": (("Discount_rate", "Date_received", "Distance"), ("species", "sex", "year")),
    "Bar": (("Discount_rate", "Nothing", "Distance"), ("species", "Nothing", "sex")),
    "Over time": (("Date_received", "Distance", "Discount_rate"), ("day", "body_mass_g", "species")),
}
_SPLITS = "Merchant_id", "island"


def _choose(user: Any, label: str, option: str) -> float:
    """Seconds until the browser has drawn the chart."""
    user.page.bring_to_front()
    box = user.page.get_by_role("combobox", name=re.compile(f"^(Selected .*\\. )?{label}(:|$)")).first
    box.click()
    box.fill(option)
    return timed(user, user.page.get_by_role("option", name=option, exact=True).click)


def _splitting(user: Any, columns: tuple[str, str, str], split: str) -> tuple[float, float]:
    """The split comes last, so that the chart is new the first time. Then the median of three repeats."""
    for label, name in zip(("Against", "Column", "Against", "Colour by"), ("Nothing", *columns), strict=True):
        _choose(user, label, name)
    times = [_choose(user, "Split by", name) for name in (split, "Nothing") * 4]
    return times[0], median(times[2::2])


def _dated_penguins() -> Source:
    """They have only a year, so each gets a day of its November."""
    rows = raw_example("penguins")
    day = pd.to_datetime({"year": rows["year"], "month": 11, "day": rows.index % 30 + 1})
    return Source("penguins.csv", rows.assign(day=day).to_csv(index=False).encode())


def main() -> None:
    sources = Source("coupons.csv", coupons_csv(ROWS)), _dated_penguins()
    with browser() as context, app() as url:
        users = [
            working_on(context, url, *each) for each in zip(sources, (Recipe(read=AS_NUMBERS), Recipe()), strict=True)
        ]
        for user in users:
            opening(user, PAGES["plots"])
        for name, columns in _CHARTS.items():
            large, small = map(_splitting, users, columns, _SPLITS)
            at_most(f"{name}, first", (large[0], small[0]), 4)
            at_most(f"{name}, repeated", (large[1], small[1]), 2)


if __name__ == "__main__":
    main()
