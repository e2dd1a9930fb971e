"""Chart speed and size, on the full coupon table: `python -m benchmarks.charts`."""

import time
from collections.abc import Iterator

import numpy as np
import plotly.express as px
from scipy.stats import gaussian_kde

from benchmarks.coupons import ROWS
from benchmarks.timing import report, side_by_side
from core.examples.coupons import coupons_csv
from core.explore import distribution
from core.explore.association import ranked
from core.explore.gaps import gaps_of
from core.explore.groups import group_summary
from core.explore.randomness import randomness
from core.figures import gaps, plots, relations
from core.figures.outliers import with_bounds
from core.figures.style import Chart
from core.figures.two_numbers import scatter_matrix
from core.table.options import ColumnOptions, ReadOptions
from core.table.read import read_table
from core.table.source import Source
from core.table.table import Table

# The ids as numbers too, since the table has only one numeric column of its own.
AS_NUMBERS = ReadOptions(columns=dict.fromkeys(("User_id", "Coupon_id"), ColumnOptions(kind="numeric")))


def every_chart(table: Table) -> Iterator[tuple[str, Chart]]:
    names, numbers = table.names(), table.names("numeric")
    for column in names:
        for against in (None, *(name for name in ("Discount_rate", "Distance") if name != column)):
            for kind in plots.offered(table, column, against):
                yield f"{kind} of {column} against {against}", plots.draw(table, plots.Plot(kind, column, against))
    found = gaps_of(table)
    for draw in (gaps.by_column, gaps.by_row, gaps.pattern, gaps.combinations, gaps.together):
        yield f"gaps {draw.__name__}", draw(found)
    yield "randomness", gaps.differences(randomness(table, "Distance"), None)
    yield "ranking", relations.ranking(ranked(table, "Distance", names[:4]), "Distance")
    yield "associations", relations.associations(table, names, ())
    yield "inflation", relations.inflation(table, numbers)
    yield "scatter matrix", scatter_matrix(table, numbers, None)
    yield "groups", relations.groups(group_summary(table, "Merchant_id", "Distance"), "Merchant_id", "Mean")
    yield "outliers", with_bounds(table, "Distance", "iqr", None)


def main() -> None:
    data = coupons_csv(ROWS)
    table = read_table(Source("coupons.csv", data), AS_NUMBERS)
    box = side_by_side(
        lambda: plots.draw(table, plots.Plot("box", "Distance", "Discount_rate")).figure.to_json(),
        lambda: px.box(table.frame, x="Discount_rate", y="Distance").to_json(),
    )
    report("Box, against plotly express", box, 10)

    values = distribution.finite(table.frame["Distance"])
    ours = distribution.density(values)
    assert ours is not None
    at, exact = np.linspace(0, len(ours.x) - 1, 512, dtype=int), []
    density = side_by_side(
        lambda: distribution.density(values), lambda: exact.append(gaussian_kde(values)(ours.x[at])), rounds=2
    )
    report("Density, against gaussian_kde at 512 points", density, 300)
    print(
        f"Density's largest error: {np.abs(ours.y[at] - exact[0]).max() / exact[0].max():.4%} of the peak; target 0.1%"
    )

    sizes, seconds, start = {}, {}, time.perf_counter()
    for name, chart in every_chart(table):
        sizes[name] = len(chart.figure.to_json())
        seconds[name], start = time.perf_counter() - start, time.perf_counter()
    largest, slowest = max(sizes, key=sizes.__getitem__), max(seconds, key=seconds.__getitem__)
    print(f"Largest of {len(sizes)} charts: {sizes[largest] / 1000:.0f} kB ({largest}); target 150 kB")
    print(f"Median chart: {np.median(list(seconds.values())):.2f} s; slowest: {seconds[slowest]:.2f} s ({slowest})")


if __name__ == "__main__":
    main()
