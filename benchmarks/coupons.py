"""The seeded coupon table at full size. `python -m benchmarks.coupons FILE` writes it."""

import sys
from pathlib import Path

from core.examples.coupons import coupons_csv
from core.recipe.recipe import Recipe

ROWS = 1_754_884


def recipe() -> Recipe:
    """On every row: whether a coupon is used within 15 days, by logistic regression."""
    used = {"kind": "within_days", "params": {"start": "Date_received", "end": "Date", "name": "used"}}
    steps = [
        {"kind": "impute"},
        {"kind": "target_encode", "columns": ["Merchant_id"]},
        {"kind": "scale"},
        {"kind": "one_hot"},
    ]
    roles = dict.fromkeys(("Date", "Date_received", "User_id", "Coupon_id"), "ignore")
    return Recipe.from_data({"version": 1, "target": "used", "table": [used], "roles": roles, "steps": steps})


if __name__ == "__main__":
    Path(sys.argv[1]).write_bytes(coupons_csv(ROWS))
