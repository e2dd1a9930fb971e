"""`foldwise fit` and `predict` on ten times the columns, in CPU time and without start-up."""

import contextlib
import io
import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.timing import at_most
from foldwise.cli import main as foldwise

ONE_CORE = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "LOKY_MAX_CPU_COUNT"], "1")
SHAPES = {"least": (60, 2), "narrow": (2000, 100), "wide": (2000, 1000), "tall": (20_000, 100)}
TABLES = {
    "numbers, CSV, classes": (False, "csv", True),
    "mixed, CSV, classes": (True, "csv", True),
    "mixed, Parquet, regression": (True, "parquet", False),
}


def table(rows: int, columns: int, mixed: bool, classes: bool) -> pd.DataFrame:
    """If `mixed`, 20% of the columns are categories, 10% yes or no and 5% dates, and 5% of the cells are gaps."""
    random = np.random.default_rng(0)
    values = random.normal(size=(rows, columns))
    cells = {f"x{i}": pd.Series(values[:, i].round(4)) for i in range(columns)}
    if mixed:
        cells = {name: _of_kind(i, x).mask(random.random(rows) < 0.05) for i, (name, x) in enumerate(cells.items())}
    y = values[:, :5].sum(axis=1) + random.normal(size=rows)
    return pd.DataFrame(cells | {"y": np.where(y > 0, "up", "down") if classes else y})


def _of_kind(position: int, x: pd.Series) -> pd.Series:
    if position % 10 in (6, 7):
        return pd.Series(np.array(list("abcde"))[np.digitize(x, [-1, -0.3, 0.3, 1])]) + str(position % 7)
    if position % 10 == 8:
        return (x > 0).map({True: "yes", False: "no"})
    if position % 20 == 9:
        return pd.Timestamp("2020-01-01") + pd.to_timedelta((x * 100).round(), "D")
    return x


def main() -> None:
    """In a process of its own, since the libraries fix their threads when they are imported."""
    subprocess.run([sys.executable, "-m", "benchmarks.width"], env=os.environ | ONE_CORE, check=True)


def measure(title: str) -> None:
    """Start-up is what the least table takes: the pickle's check imports its libraries, and the report is drawn."""
    mixed, suffix, classes = TABLES[title]
    times: dict[tuple[str, str], list[float]] = {}
    with tempfile.TemporaryDirectory() as folder:
        for name, shape in SHAPES.items():
            getattr(table(*shape, mixed, classes), f"to_{suffix}")(Path(folder, f"{name}.{suffix}"), index=False)
        for name in ("least", "least", "narrow", "wide", "least", "narrow", "tall"):
            file, bundle = f"{folder}/{name}.{suffix}", f"{folder}/{name}"
            times.setdefault(("fit", name), []).append(_seconds("fit", file, "--target", "y", "--out", bundle))
            scoring = "predict", bundle, file, "--out", f"{bundle}-scored.{suffix}"
            times.setdefault(("predict", name), []).append(_seconds(*scoring))
    for command in ("fit", "predict"):
        least, narrow, wide, tall = (min(times[command, name]) for name in SHAPES)
        at_most(f"{command} ({title}), ten times the columns", (wide - least, narrow - least), 12)
        print(f"  against ten times the rows: {(wide - least) / (tall - least):.2f}×; start-up took {least:.2f} s")


def _seconds(*arguments: str) -> float:
    before = _used()
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(said := io.StringIO()):
        failed = foldwise(list(arguments))
    if failed:
        sys.exit(said.getvalue())
    return _used() - before


def _used() -> float:
    """By this process, and by the one in which `fit` checks the pickle."""
    return sum(sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))


if __name__ == "__main__":
    for each in TABLES:
        measure(each)
