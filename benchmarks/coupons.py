"""The seeded coupon table at full size. `python -m benchmarks.coupons FILE` writes it."""

import sys
from pathlib import Path

from core.coupons import coupons_csv

ROWS = 1_754_884

if __name__ == "__main__":
    Path(sys.argv[1]).write_bytes(coupons_csv(ROWS))
