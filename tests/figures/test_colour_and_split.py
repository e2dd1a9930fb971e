"""Coloured and split charts against pandas, and the rows that their marks stand for."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from core.explore.levels import levels_of
from core.explore.periods import periods_of
from core.explore.row_rule import passing
from core.explore.scatter import Pairs
from core.figures import plots
from core.figures.plot_roles import roles_of
from core.figures.plots import Plot, draw
from tests.support import read, real

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
BOTH = {"colour": "shop", "split": "side"}


def sales(rows, seed=0):
    random = np.random.default_rng(seed)

    def gappy(values):
        return pd.Series(values).mask(random.random(rows) < 0.05)

    size = random.lognormal(size=rows).round(2)
    days = random.choice(np.r_[0:70, 140:200], rows)
    frame = {
        "size": gappy(size - 0.2),
        "price": gappy((size**2 * random.lognormal(0, 0.3, rows) + 0.01).round(3)),
        "tip": gappy(np.where(random.random(rows) < 0.7, 0, random.integers(1, 90, rows))),
        "ratio": gappy(np.where(random.random(rows) < 0.03, np.inf, random.normal(size=rows))),
        "shop": gappy(random.choice(["north", "south", "west"], rows)),
        "side": random.choice(["left", "right"], rows),
        "kind": random.choice(list("abcd"), rows),
        "item": gappy([f"item {i}" for i in random.zipf(1.2, rows) % 300]),
        "day": gappy(pd.Timestamp("2021-12-01") + pd.to_timedelta(days, "D")),
    }
    return read(pd.DataFrame(frame))


@pytest.fixture(scope="module")
def few():
    return sales(900)


@pytest.fixture(scope="module")
def many():
    return sales(9000)


def named(table, *needed):
    """The rows with these columns, and gaps in the shop under the chart's name for them."""
    frame = table.frame.dropna(subset=list(needed)).astype({"side": str, "kind": str})
    return frame.assign(shop=frame["shop"].astype(object).fillna("(missing)"))


def rows_drawn(kind, trace):
    if kind == "histogram":
        return trace.y
    return trace.customdata if np.ndim(trace.customdata) == 1 else np.array(trace.customdata)[:, 0]


CHARTS = [
    Plot("histogram", "size"),
    Plot("histogram", "size", log=True, bins=7),
    Plot("histogram", "ratio"),
    Plot("bar", "item"),
    Plot("bar", "tip"),
    Plot("bar", "kind", "day"),
    Plot("bar", "price", "item", summary="sum"),
    Plot("box", "size", "kind", log=True),
    Plot("violin", "price", "tip"),
    Plot("mosaic", "item", "ratio"),
    Plot("pivot", "kind", "size", value="price"),
    Plot("time", "day", period="month"),
    Plot("time", "size", "day", period="month"),
]


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("plot", CHARTS, ids=lambda plot: f"{plot.kind} of {plot.column}")
def test_each_marks_rules_give_the_rows_counted_in_it(few, plot, seed):
    random = np.random.default_rng([seed, CHARTS.index(plot)])
    colour, split = random.choice(["shop", "item", "tip", "ratio", "day"], 2, replace=False)
    plot = replace(plot, colour=str(colour), split=str(split) if seed else None)
    chart, times = draw(few, plot), np.zeros(few.rows, dtype=int)
    for number, marks in chart.marks.rules.items():
        trace = chart.figure.data[number]
        if trace.type == "scatter" and plot.kind == "box":
            assert all(
                set(few.frame["size"][passing(few, rules)]) == {y} for rules, y in zip(marks, trace.y, strict=True)
            )
            continue
        for rules, rows in zip(marks, rows_drawn(plot.kind, trace), strict=True):
            mask = passing(few, rules)
            assert mask.sum() == rows
            times += mask
    roles = roles_of(few, plot)
    drawn = np.all(
        [np.ones(few.rows), *(np.isfinite(few.frame[name]) for name in (*roles.numbers, roles.date) if name)], 0
    )
    drawn &= few.frame["size"] > 0 if plot.log else True
    assert list(times) == list(drawn * (4 if plot.kind == "pivot" else 1))  # a cell, two margins and their corner


def test_points_know_their_rows_under_a_filter_and_planes_their_panels(few):
    table = few.taking(np.arange(few.rows) % 3 == 0, "thirds")
    chart = draw(table, Plot("scatter", "size", "price", log=True, colour="tip", split="side"))
    for number, rows in chart.marks.rows.items():
        trace = chart.figure.data[number]
        np.testing.assert_allclose(np.c_[trace.x, trace.y], table.frame.loc[rows, ["size", "price"]], rtol=1e-6)
        assert set(rows) <= set(table.frame.index[passing(table, chart.marks.planes[trace.xaxis or "x"].rules)])
    expected = table.frame.query("size > 0").dropna(subset="price").index
    assert sorted(np.concatenate(list(chart.marks.rows.values()))) == list(expected)
    assert sum(passing(table, plane.rules).sum() for plane in chart.marks.planes.values()) == len(expected)


def test_a_log_histogram_shares_its_bins_and_counts_what_it_leaves_out(few):
    chart, frame = draw(few, Plot("histogram", "size", log=True, bins=9, **BOTH)), named(few, "size")
    positive = frame[frame["size"] > 0]
    edges = np.geomspace(positive["size"].min(), positive["size"].max(), 10)
    found = chart.numbers.groupby(["side", "shop"])["rows"].agg(list).to_dict()
    assert found == {key: list(np.histogram(own, edges)[0]) for key, own in positive.groupby(["side", "shop"])["size"]}
    assert f"leaves out {len(frame) - len(positive)} rows at or below zero" in chart.sentence
    assert f"Not shown: {few.rows - len(frame)} rows" in chart.sentence
    layout = chart.figure.layout
    assert (layout.xaxis.type, layout.xaxis2.type, layout.xaxis2.matches, layout.yaxis2.matches) == (
        "log",
        "log",
        "x",
        "y",
    )
    assert sorted(each.name for each in chart.figure.data if each.showlegend) == sorted(set(frame["shop"]))
    assert chart.title == "Distribution of size, coloured by shop, split by side"


def test_densities_boxes_and_trends_are_computed_on_the_log_scale(few):
    frame = named(few, "price")
    for side, curve in draw(few, Plot("density", "price", "side", log=True)).numbers.groupby("side"):
        exact = stats.gaussian_kde(np.log10(frame["price"][frame["side"] == side]))(np.log10(curve["value"]))
        np.testing.assert_allclose(curve["density"], exact, atol=0.002)
    boxes = draw(few, Plot("box", "price", "kind", log=True, **BOTH)).numbers.set_index(["side", "shop", "level"])
    for key, own in frame.groupby(["side", "shop", "kind"])["price"]:
        q1, median, q3 = own.quantile([0.25, 0.5, 0.75])
        inside = own[own.between(q1 / (q3 / q1) ** 1.5, q3 * (q3 / q1) ** 1.5)]
        assert list(boxes.loc[key, ["median", "low", "high"]]) == pytest.approx([median, inside.min(), inside.max()])
    chart = draw(few, Plot("scatter", "size", "price", log=True, log_against=True, trend="linear", colour="side"))
    logs = np.log10(frame.query("size > 0").set_index("side")[["size", "price"]])
    for line in chart.figure.select_traces({"mode": "lines"}):
        np.testing.assert_allclose(
            np.log10(line.y), np.polyval(np.polyfit(*logs.loc[line.name].T.values, 1), np.log10(line.x))
        )
    assert f"r = {logs.corr().iloc[0, 1]:.3f}" in chart.sentence
    assert f"{logs.loc['left'].corr().iloc[0, 1]:.3f} (“left”)" in chart.sentence


def test_bars_of_shares_and_of_summaries(few):
    frame = named(few)
    chart = draw(few, Plot("bar", "kind", "shop", split="side", shares=True))
    shares = frame.groupby(["side", "kind"])["shop"].value_counts(normalize=True)
    assert chart.numbers.set_index(["side", "level", "shop"])["share"].to_dict() == pytest.approx(shares.to_dict())
    assert list(np.concatenate([trace.x for trace in chart.figure.data])) == list(chart.numbers["share"])
    assert chart.figure.layout.barmode == "relative"
    chart = draw(few, Plot("bar", "price", "kind", **BOTH))
    means = frame.groupby(["side", "shop", "kind"])["price"].mean()
    assert chart.numbers.set_index(["side", "shop", "level"])["mean"].to_dict() == pytest.approx(means.to_dict())
    assert len({trace.offset for trace in chart.figure.data}) == 4  # means do not add up, so they stand side by side


@pytest.mark.parametrize("summary", ["mean", "median", "sum", "min", "max"])
def test_a_pivot_table_and_its_margins(few, summary):
    chart = draw(few, Plot("pivot", "kind", "shop", value="price", summary=summary, split="side"))
    for side, own in named(few, "price").groupby("side"):
        theirs = own.pivot_table("price", "kind", "shop", summary, margins=True, margins_name="(all)")
        ours = chart.numbers[chart.numbers["side"] == side].set_index("kind")
        np.testing.assert_allclose(ours.loc[theirs.index, theirs.columns], theirs)


@pytest.mark.parametrize(("of", "normalize"), [("all", "all"), ("row", "index"), ("column", "columns"), (None, False)])
def test_a_pivot_table_of_counts_or_shares(few, of, normalize):
    frame = named(few)
    theirs = pd.crosstab(frame["kind"], frame["shop"], margins=True, margins_name="(all)", normalize=normalize)
    ours = draw(few, Plot("pivot", "kind", "shop", shares=bool(of), share_of=of or "all")).numbers.set_index("kind")
    np.testing.assert_allclose(ours.loc[theirs.index, theirs.columns], theirs)


@pytest.mark.parametrize(("period", "rule"), [("day", "D"), ("week", "W-MON"), ("month", "MS")])
def test_lines_over_time_have_zero_counts_and_gaps_in_means(few, period, rule):
    assert plots.offered(few, "price", "day")[0] == plots.offered(few, "day", "price")[0] == "time"
    chart = draw(few, Plot("time", "day", "price", period=period, **BOTH))
    frame = named(few, "day", "price")
    grouper = pd.Grouper(key="day", freq=rule, closed="left", label="left")
    every = frame.groupby(grouper).size().index
    for (side, shop), ours in chart.numbers.groupby(["side", "shop"]):
        theirs = frame.groupby(["side", "shop"]).get_group((side, shop)).groupby(grouper)["price"].agg(["size", "mean"])
        assert list(pd.to_datetime(ours[period])) == list(every)
        np.testing.assert_allclose(ours[["rows", "mean"]], theirs.reindex(every).fillna({"size": 0}))
    assert (chart.numbers["rows"] == 0).any()


@pytest.mark.parametrize(
    ("start", "step", "count", "period"),
    [
        ("2020-01-01", "30min", 200, "hour"),
        ("2020-01-01", "D", 1, "day"),
        ("1969-12-01", "B", 200, "day"),
        ("2020-01-01", "D", 900, "week"),
        ("2020-01-01", "MS", 30, "month"),
        ("1900-01-01", "YS", 30, "year"),
    ],
)
def test_the_usual_period_is_no_finer_than_the_dates(start, step, count, period):
    assert periods_of(pd.Series(pd.date_range(start, periods=count, freq=step)))[1] == period


def test_too_many_periods_become_longer_ones():
    table = read("day\n" + "2020-01-01\n2020-01-02\n" * 10 + "9999-12-31\n")
    chart = draw(table, Plot("time", "day", period="day"))
    assert "too many days to draw, so each point is a decade" in chart.sentence
    assert [passing(table, chart.marks.rules[0][at]).sum() for at in (0, 1, -1)] == [20, 0, 1]


def test_a_mosaics_third_column_divides_its_tiles(few):
    chart = draw(few, Plot("mosaic", "kind", "side", colour="shop", shares=True))
    counts = named(few).groupby(["shop", "kind", "side"]).size()
    assert chart.numbers.set_index(["shop", "across", "within"])["rows"].to_dict() == counts.to_dict()
    for number in chart.marks.rules:
        trace = chart.figure.data[number]
        np.testing.assert_allclose(trace.width * trace.y, counts[trace.name] / few.rows)
    assert chart.figure.data[0].text[0] == f"{counts['north', 'a', 'left'] / counts[:, 'a', 'left'].sum():.0%}"


def test_a_grids_cells_take_the_mean_or_the_commonest_level(many):
    frame = named(many, "size", "price")
    for colour, heading in (("tip", "mean tip"), ("kind", "commonest kind")):
        cells = draw(many, Plot("scatter", "size", "price", colour=colour, split="side")).numbers
        assert cells["rows"].sum() == len(frame)
        for _, cell in cells.nlargest(12, "rows").iterrows():
            inside = [
                frame[name].between(cell[f"{name} from"], cell[f"{name} to"], "left") for name in ("size", "price")
            ]
            own = frame[inside[0] & inside[1] & (frame["side"] == cell["side"])][colour]
            assert cell[heading] == (pytest.approx(own.mean()) if colour == "tip" else own.mode()[0])


def test_ames_is_a_map_whose_colours_ignore_the_extremes():
    ames = real("modeldata", "ames")[["Longitude", "Latitude", "Sale_Price"]]
    figure = draw(read(ames), Plot("scatter", "Longitude", "Latitude", colour="Sale_Price")).figure
    (points,), scale = figure.data, figure.layout.coloraxis
    assert list(points.marker.color) == list(ames["Sale_Price"])
    assert [scale.cmin, scale.cmax] == pytest.approx(list(ames["Sale_Price"].quantile([0.02, 0.98])))
    assert figure.layout.yaxis.scaleratio == pytest.approx(1.346, abs=0.001)


def test_a_trend_through_tied_values_does_not_fall_to_zero():
    x = np.random.default_rng(0).integers(20, 60, 9000) / 100
    at, smooth = Pairs(x, 5 + x).trend("lowess")
    np.testing.assert_allclose(smooth, 5 + at)


def test_a_number_that_is_mostly_zero_still_has_ranges(few):
    levels, tips = levels_of(few.frame["tip"]), few.frame["tip"]
    assert (levels.names[0], levels.counts[0], len(levels.names)) == ("0", (tips == 0).sum(), 6)


@pytest.mark.parametrize("pixels", [260, 820])
def test_a_mosaics_labels_keep_their_distance(few, pixels):
    axis = draw(few, Plot("mosaic", "item", "side", width=pixels)).figure.layout.xaxis
    assert {"item 1", "(other)"} <= set(axis.ticktext)
    assert np.diff(axis.tickvals).min() * pixels >= 16


def crowded(rows):
    """Hundreds of long names, numbers that need all their digits, and gaps in everything."""
    random = np.random.default_rng(0)
    frame = {name: [f"{i} " + "<北京$&> " * 14 + str(i) for i in random.zipf(1.05, rows) % 200] for name in "abcd"}
    for name in "abcd":  # twelve levels in every combination, and a long tail
        frame[name] = np.where(
            random.random(rows) < 0.9, random.choice(sorted(set(frame[name]))[:12], rows), frame[name]
        )
    frame |= {name: 1e9 + random.standard_t(2, rows) for name in "xyz"}
    frame |= {"u": random.random(rows) + 1e6, "v": random.random(rows) + 1e6}
    frame["day"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(random.integers(0, 5900, rows), "D")
    return read(pd.DataFrame(frame).mask(random.random((rows, len(frame))) < 0.02))


@pytest.fixture(scope="module")
def worst():
    return crowded(20_000)


@pytest.mark.parametrize(
    "plot",
    [
        Plot("histogram", "u", bins=500, shares=True),
        Plot("density", "x"),
        Plot("qq", "x"),
        Plot("box", "x", "a"),
        Plot("violin", "x", "a"),
        Plot("bar", "x", "a"),
        Plot("pie", "a"),
        Plot("mosaic", "a", "b", shaded=True),
        Plot("pivot", "a", "b", value="x"),
        Plot("time", "day", "x", period="day"),
        Plot("scatter", "u", "v"),
    ],
    ids=lambda plot: plot.kind,
)
def test_the_most_crowded_charts_fold_and_stay_under_300_kb(worst, plot):
    cases = [(worst, None, None), (worst, "c", None), (worst, None, "d"), (worst, "c", "d")]
    if plot.kind == "scatter":
        points = worst.taking(np.arange(4100), "few")
        cases += [(worst, "z", "d"), (worst, "z", None), (points, "z", "d"), (points, "c", "d")]
    for table, colour, split in cases:
        chart = draw(table, replace(plot, colour=colour, split=split))
        sent = chart.figure.to_json()
        assert len(sent.encode()) < 300_000, (colour, split)
        assert "<北" not in str(json.loads(sent))
        assert ("rarer levels of “d” as (other)" in chart.sentence) == bool(split)
