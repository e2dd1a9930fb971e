"""From clicks, boxes and lassos to rows, against pandas and SciPy."""

from datetime import datetime

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest
from scipy.spatial import Delaunay

from core.explore.apart import set_apart
from core.explore.levels import MISSING, levels_of
from core.explore.marks import Marks, Plane
from core.explore.merging import merged
from core.explore.picking import Picked, picked
from core.explore.row_rule import RowRule, filtered, passing, passing_any, rule_of
from core.explore.short_rule import short_rule
from core.figures.gestures import gesture_of
from core.pipeline.selected import rule_for
from tests.support import read

X, Y = "flipper_length_mm", "body_mass_g"
CLOUD = Marks(planes={"x": Plane(X, Y)})


def selecting(table, marks, *, points=(), box=None, lasso=None, figure=None):
    """As the browser reports it."""
    shapes = {
        name: [{"xref": "x", "yref": "y", "x": list(corners[0]), "y": list(corners[1])}] if corners else []
        for name, corners in (("box", box), ("lasso", lasso))
    }
    report = {"points": [{"curve_number": trace, "point_index": point} for trace, point in points], **shapes}
    return picked(table, marks, gesture_of(report, figure or go.Figure()))


def by_eye(mask):
    return Picked(np.asarray(mask), np.ones(len(mask), dtype=bool), (), "")


def rules_of(table, name):
    levels = levels_of(table.column(name))
    return [rule_of(levels, code) for code in range(len(levels.names))]


def test_a_box_has_round_bounds_and_none_past_the_last_row(penguins):
    found = selecting(penguins, CLOUD, box=([260.1234, 205.4321], [4012.345, 5503.21]))
    assert found.choices == ((RowRule(X, low=205.4), RowRule(Y, low=4010, high=5500)),)
    assert list(found.rows) == list(penguins.frame.query(f"{X} >= 205.4 and 4010 <= {Y} <= 5500").index)


def test_a_box_around_everything_leaves_out_the_rows_that_were_not_drawn(penguins):
    assert selecting(penguins, CLOUD, box=([0, 999], [0, 9999])).mask.sum() == len(penguins.frame[[X, Y]].dropna())
    table = read(pd.DataFrame({X: [-1, 0, 1, 10, 100.0], Y: 1}))
    found = selecting(table, CLOUD, box=([0.5, 50], [0, 2]), figure=go.Figure(layout={"xaxis_type": "log"}))
    assert list(found.rows) == [2, 3]


def test_the_rule_of_a_box_of_points_is_rounded_no_further_than_keeps_those_points():
    table = read(pd.DataFrame({X: [0, 10.004, 10.006, 50, 90], Y: 1}))
    marks = Marks(rows={0: np.arange(5)}, planes=CLOUD.planes)
    box = ([10.0051234, 60], [0, 2])
    assert selecting(table, marks, points=[(0, 2), (0, 3)], box=box).choices == ((RowRule(X, low=10.005, high=60),),)
    hidden = selecting(table, marks, points=[(0, 2)], box=box)
    assert (list(hidden.rows), hidden.choices) == ([2], ())


def test_points_are_found_under_a_filter(penguins):
    dream = filtered(penguins, (RowRule("island", ("Dream",)),))
    found = selecting(dream, Marks(rows={1: dream.frame.index[5:9].to_numpy()}), points=[(1, 0), (1, 3), (0, 1)])
    assert (list(found.rows), list(np.flatnonzero(found.among))) == ([5, 8], [5, 6, 7, 8])


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("log", [False, True])
def test_a_lasso_holds_the_rows_that_a_triangulation_does(seed, log):
    random = np.random.default_rng(seed)
    table = read(pd.DataFrame({X: random.lognormal(size=2000), Y: random.normal(size=2000)}))
    angles = np.sort(random.uniform(0, 2 * np.pi, 9))
    x, y, on_screen = np.cos(angles) + 1.1, np.sin(angles), np.log if log else np.asarray
    figure = go.Figure(layout={"xaxis_type": "log" if log else "linear"})
    found = selecting(table, CLOUD, lasso=(np.exp(x) if log else x, y), figure=figure)
    expected = Delaunay(np.column_stack([x, y])).find_simplex(np.c_[on_screen(table.frame[X]), table.frame[Y]]) >= 0
    assert (list(found.mask), found.choices) == (list(expected), ())


def test_a_box_over_levels_and_dates():
    days = pd.date_range("2024-01-01", periods=200)
    table = read(pd.DataFrame({"day": days, "shop": list("abcd") * 50, "open": ["yes"] * 100 + ["no"] * 100}))
    shops = {at: (rule,) for at, rule in enumerate(rules_of(table, "shop"))}
    marks = Marks(planes={"x": Plane("day", shops, (RowRule("open", ("yes",)),))})
    found = selecting(table, marks, box=(["2024-02-01 03:12:45.6", "2024-05-30 20:00"], [0.7, 2.2]))
    bounds = RowRule("day", low=datetime(2024, 2, 1), high=datetime(2024, 5, 31))
    assert found.choices == ((RowRule("open", ("yes",)), bounds, RowRule("shop", ("b", "c"))),)
    assert list(found.rows) == [row for row in range(31, 100) if row % 4 in (1, 2)]
    narrow = selecting(table, marks, box=(["2023-01-01", "2025-01-01"], [0.1, 0.3]))
    assert set(table.frame["shop"].iloc[narrow.rows]) == {"a"}


@pytest.mark.parametrize("seed", range(20))
def test_merged_choices_keep_their_rows(penguins, seed):
    random = np.random.default_rng(seed)
    tiles = [(one, other) for one in rules_of(penguins, Y) for other in rules_of(penguins, "sex")]
    some = [tiles[i] for i in random.permutation(len(tiles))[: seed + 1]]
    assert list(passing_any(penguins, merged(some))) == list(passing_any(penguins, some))


def test_neighbouring_bars_become_one_range(penguins):
    bars = [(rule,) for rule in rules_of(penguins, Y)]
    found = selecting(penguins, Marks(rules={0: bars}), points=[(0, 3), (0, 1), (0, 2)])
    assert found.choices == ((RowRule(Y, low=bars[1][0].low, high=bars[3][0].high, ends="right"),),)


def test_what_sets_rows_apart(penguins):
    gentoo, rows = penguins.frame["species"] == "Gentoo", penguins.frame
    found = set_apart(penguins, by_eye(gentoo)).set_index("Column")
    assert list(found.index[:2]) == ["species", X]
    assert found.loc[X, "Strength"] == pytest.approx(rows[X].corr(gentoo))
    means = found.loc[X, ["Selected", "Others"]].astype(float)
    assert list(means) == pytest.approx([rows[X][gentoo].mean(), rows[X][~gentoo].mean()], rel=1e-3)
    assert list(found.loc["island"][1:]) == ["Share of Biscoe", "100%", "20%"]
    clicked = selecting(penguins, Marks(rules={0: [(RowRule("species", ("Gentoo",)),)]}), points=[(0, 0)])
    assert "species" not in list(set_apart(penguins, clicked)["Column"])


def test_nothing_sets_random_rows_apart(penguins):
    picks = [by_eye(np.random.default_rng(seed).random(344) < 0.2) for seed in range(20)]
    assert sum(len(set_apart(penguins, each)) > 0 for each in picks) <= 2
    assert not any(short_rule(penguins, each.mask, each.among, penguins.names()) for each in picks)


@pytest.mark.parametrize("rows", [600, 40_000])
def test_a_short_rule_recovers_a_planted_one(rows):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({name: random.integers(0, 20, rows) for name in "abc"} | {"d": random.choice([*"wxyz"], rows)})
    chosen = frame.eval("5 <= a <= 12 and b > 6 and d in ['w', 'z']").to_numpy()
    found = short_rule(table := read(frame), chosen, np.ones(rows, dtype=bool), list(frame))
    assert list(passing(table, found.rules)) == list(chosen)
    assert (found.caught, found.others) == (chosen.sum(), 0)


def test_a_lasso_is_described_without_the_target_and_its_misses_are_counted(penguins):
    gentoo = (penguins.frame["species"] == "Gentoo").to_numpy()
    assert rule_for(penguins, penguins, by_eye(gentoo), (), None).sentence == (
        'These are the rows where “[species] == "Gentoo"”.'
    )
    found = rule_for(penguins, penguins, by_eye(gentoo), (), "species")
    holds = passing_any(penguins, found.choices)
    assert "species" not in found.sentence
    assert f"holds in {(holds & gentoo).sum()} of them, and in {(holds & ~gentoo).sum()} other row" in found.sentence


def test_the_rule_includes_the_filter_that_the_chart_was_drawn_under(penguins):
    within = (RowRule("sex", (MISSING,), negated=True), RowRule("island", ("Dream",)))
    shown = filtered(penguins, within)
    found = selecting(shown, CLOUD, box=([190, 200], [0, 9999]))
    rule = rule_for(penguins, shown, found, within, None)
    assert list(penguins.frame.index[passing_any(penguins, rule.choices)]) == list(shown.frame.index[found.rows])


def test_a_rule_too_long_for_a_formula_is_not_offered():
    table = read(pd.DataFrame({"a long name " * 5: np.arange(100) * 1.5, "b": 1}))
    marks = Marks(rules={0: [(RowRule(table.names()[0], low=at, high=at + 1),) for at in range(0, 100, 3)]})
    found = rule_for(table, table, selecting(table, marks, points=[(0, at) for at in range(30)]), (), None)
    assert (found.choices, "too long" in found.sentence) == ((), True)
