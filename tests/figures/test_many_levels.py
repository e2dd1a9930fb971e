"""Charts of many levels: their order, what is said of folded ones, and what a drag over them selects."""

import numpy as np
import pandas as pd
import pytest

from core.explore.opening import opening_value
from core.explore.picking import Gesture, Region, Side, picked
from core.explore.row_rule import passing
from core.figures.plots import Plot, draw
from tests.support import read


@pytest.fixture(scope="module")
def homes():
    """The dearest district is the rarest."""
    random, rows = np.random.default_rng(0), 1500
    district = np.r_[random.integers(0, 27, rows - 5), [27] * 5]
    frame = {
        "parcel": 500_000_000 + random.choice(400_000_000, rows, replace=False),
        "built": random.integers(1900, 2020, rows),
        "price": (random.lognormal(12, 0.3, rows) * np.where(district == 27, 5, 1)).round(),
        "district": [f"district {each}" for each in district],
        "style": random.choice(list("abc"), rows),
        "garden": random.choice(["large", "none"], rows),
    }
    return read(pd.DataFrame(frame))


@pytest.mark.parametrize(("kind", "summary"), [("box", "median"), ("violin", "median"), ("bar", "mean")])
def test_many_levels_are_all_drawn_and_the_highest_comes_first(homes, kind, summary):
    chart = draw(homes, Plot(kind, "price", "district"))
    expected = list(homes.frame.groupby("district")["price"].agg(summary).sort_values(ascending=False).index)
    assert list(chart.figure.layout["yaxis" if kind == "bar" else "xaxis"].ticktext) == expected
    for name, rules in zip(expected, next(iter(chart.marks.rules.values())), strict=True):
        assert list(passing(homes, rules)) == list(homes.frame["district"] == name)
    assert "(other)" not in chart.sentence


def test_levels_by_name_and_ranges_by_value(homes):
    names = list(draw(homes, Plot("bar", "district", split="style", sort="name")).figure.layout.yaxis.ticktext)
    assert names == [*sorted(names[:-1], key=lambda name: int(name.split()[1])), "(other)"]
    assert list(draw(homes, Plot("box", "price", "style")).numbers["level"]) == list("abc")
    chart = draw(homes, Plot("bar", "price", "built", sort="value"))
    means = [homes.frame["price"][passing(homes, rules)].mean() for rules in chart.marks.rules[0]]
    assert list(chart.figure.data[0].x) == pytest.approx(means) == sorted(means, reverse=True)


def test_a_sentence_says_where_a_folded_level_is_and_which_fold_is_which(homes):
    mean = homes.frame.query("district == 'district 27'")["price"].mean()
    said = draw(homes, Plot("box", "price", "district", colour="garden")).sentence
    assert f"highest for “district 27” ({mean:,.0f}, drawn in (other))" in said
    said = draw(homes, Plot("mosaic", "style", "garden", colour="district", split="district")).sentence
    assert "For the colour, the chart draws 22 rarer" in said
    assert "For the split, the chart draws 18 rarer" in said


def test_a_mosaics_pieces_have_the_hue_and_the_hatching_of_their_legend(homes):
    chart = draw(homes, Plot("mosaic", "garden", "style", colour="district"))
    keys = {trace.name: trace.marker for trace in chart.figure.data if trace.legendgrouptitle.text}
    assert len({key.pattern.shape for name, key in keys.items() if name not in "abc"}) == len(keys) - 3 == 7
    for number, marks in chart.marks.rules.items():
        trace = chart.figure.data[number]
        assert trace.marker.pattern.shape == keys[trace.name].pattern.shape
        styles = [homes.frame["style"][passing(homes, rules)].iloc[0] for rules in marks]
        assert list(trace.marker.color) == [keys[style].color for style in styles]


def test_a_pivot_opens_on_an_amount_and_shortens_figures_that_do_not_fit(homes):
    assert opening_value(homes, (None, "style")) == "price"
    assert opening_value(homes, ("style", "built")) == "built"
    cells, _, points = draw(homes, Plot("pivot", "style", "district", value="parcel", summary="max")).figure.data
    assert cells.text[0][0] == f"{cells.z[0][0] / 1e6:.0f}M"
    assert f"{homes.frame['parcel'].max():,.0f}" in points.hovertext[-1]


@pytest.mark.parametrize(
    ("x", "y", "query"),
    [
        ((1.1, 1.4), (1e5, 2e5), "style == 'b' and garden == 'none'"),
        ((0.7, 0.75), (1e5, 2e5), "style == 'b' and garden == 'large'"),
        ((-0.5, 0.9), (1e5, 2e5), "(style == 'a' or style == 'b' and garden == 'large')"),
        ((1.1, 1.4, 1.4, 1.1), (1e5, 1e5, 2e5, 2e5), "style == 'b' and garden == 'none'"),
    ],
)
def test_a_drag_selects_only_the_boxes_that_it_covers(homes, x, y, query):
    marks = draw(homes, Plot("box", "price", "style", colour="garden")).marks
    found = picked(homes, marks, Gesture(regions=(Region("x", Side(x), Side(y)),)))
    assert list(found.rows) == list(homes.frame.query(f"{query} and 1e5 <= price <= 2e5").index)
