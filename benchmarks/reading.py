"""Reading the coupon table: time, memory and scaling. `python -m benchmarks.reading`."""

import io
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.csv

from benchmarks.coupons import ROWS
from benchmarks.timing import at_most, report, side_by_side
from core.examples.coupons import coupons_csv
from core.table.profile import profile
from core.table.read import read_table
from core.table.source import Source

READERS: dict[str, Callable[[bytes], object]] = {
    "ours": lambda data: profile(read_table(Source("coupons.csv", data))),
    "pyarrow": lambda data: pyarrow.csv.read_csv(pa.BufferReader(data)),
}


def peak(reader: str, data: bytes) -> float:
    """Megabytes above the imports, in a process of its own, with the file's bytes counted."""
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder) / "coupons.csv").write_bytes(data)
        return float(subprocess.check_output([sys.executable, "-m", "benchmarks.reading", reader, str(path)]))


def _own_peak(reader: str, path: Path) -> None:
    READERS[reader](coupons_csv(1000))  # whatever is imported on first use
    Path("/proc/self/clear_refs").write_bytes(b"5")  # Linux then takes the present size as the high-water mark
    before = _high_water()
    READERS[reader](path.read_bytes())
    print(_high_water() - before)


def _high_water() -> float:
    line = next(line for line in Path("/proc/self/status").read_bytes().splitlines() if line.startswith(b"VmHWM"))
    return int(line.split()[1]) / 1000


def main() -> None:
    data, tenth, ours = coupons_csv(ROWS), coupons_csv(ROWS // 10), READERS["ours"]
    times = side_by_side(lambda: ours(data), lambda: pd.read_csv(io.BytesIO(data)).describe(include="all"), 5)
    at_most("Bytes to typed table and profile, against read_csv and describe", times, 1)
    at_most("Ten times the rows, in time", side_by_side(lambda: ours(data), lambda: ours(tenth)), 12)
    whole = peak("ours", data)
    at_most("Peak memory, against a bare pyarrow read", (whole, peak("pyarrow", data)), 2, "MB")
    at_most("Ten times the rows, in memory", (whole, peak("ours", tenth)), 11, "MB")

    from skrub import TableReport

    times = side_by_side(lambda: ours(data), lambda: TableReport(pd.read_csv(io.BytesIO(data)), verbose=0).html(), 5)
    report("The same, against read_csv and skrub's TableReport", times, 3)


if __name__ == "__main__":
    _own_peak(sys.argv[1], Path(sys.argv[2])) if sys.argv[1:] else main()
