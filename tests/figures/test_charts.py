import itertools
import json

import numpy as np
import pandas as pd
import pytest

from benchmarks.charts import AS_NUMBERS, every_chart
from core.examples.coupons import coupons_csv
from core.explore.levels import levels_of
from core.figures import plots, relations
from core.figures.by_level import boxes
from core.figures.level_bars import pie
from core.figures.mosaic import mosaic
from core.figures.two_numbers import scatter_matrix
from tests.support import read

HOSTILE = '<a href="http://example.invalid">**$x$**</a> %{y}'


@pytest.fixture(scope="module")
def awkward():
    random, rows = np.random.default_rng(0), 6000
    number = random.normal(size=rows)
    frame = {
        HOSTILE: random.choice([HOSTILE, "<b>b</b>", "![i](x.png)", "北京", "001"], rows),
        "number": np.where(random.random(rows) < 0.01, np.inf, number),
        "empty group": np.where(number > 1, np.nan, number),
        "side": np.where(number > 1, "high", "low"),
        "single": [7.5] + [np.nan] * (rows - 1),
        "constant": 3,
        "nothing": np.nan,
        "many": [f"level {i % 5000}" for i in range(rows)],
        "when": pd.Timestamp("2020-01-01") + pd.to_timedelta(random.integers(0, 900, rows), "D"),
    }
    return read(pd.DataFrame(frame))


def strings_in(value):
    if isinstance(value, dict | list):
        return [found for each in (value.values() if isinstance(value, dict) else value) for found in strings_in(each)]
    return [value] if isinstance(value, str) else []


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("position", range(9))
def test_every_offered_chart_draws_awkward_columns_and_keeps_text_as_text(awkward, position):
    column = awkward.names()[position]
    for against in [None, *(name for name in awkward.names() if name != column)]:
        for kind in plots.offered(awkward, column, against):
            chart = plots.draw(awkward, plots.Plot(kind, column, against, shaded=position % 2 == 0))
            sent = chart.figure.to_json()
            assert chart.figure.data or chart.figure.layout.annotations
            assert len(sent) < 150_000
            assert "nan" not in chart.sentence.split(), chart.sentence
            assert not [s for s in strings_in(json.loads(sent)) if "<a " in s or "<b>" in s or "$x$" in s]


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_charts_of_many_awkward_columns(awkward):
    numbers = awkward.names("numeric")
    assert relations.associations(awkward, awkward.names(), ()).figure.data[0].z.shape == (9, 9)
    assert "“number” and “empty group”" in scatter_matrix(awkward, numbers, "side").sentence
    for column, target in itertools.permutations(["side", "number", "nothing", "when"], 2):
        assert relations.thumbnail(awkward, column, target, ()).figure.layout.height == 250


@pytest.mark.slow
def test_no_chart_of_the_coupon_table_sends_over_150_kb():
    sizes = {
        name: len(chart.figure.to_json())
        for name, chart in every_chart(read(coupons_csv(60_000), columns=AS_NUMBERS.columns))
    }
    assert len(sizes) > 40
    assert max(sizes.values()) <= 150_000


def test_drawn_tiles_and_boxes_are_the_computed_ones(penguins):
    frame = penguins.frame
    tiles = mosaic(levels_of(frame["island"]), levels_of(frame["species"])).figure.data
    areas = pd.crosstab(frame["island"], frame["species"], normalize=True)
    for trace in tiles:
        np.testing.assert_allclose(np.array(trace.width) * trace.y, areas[trace.name][lambda area: area > 0])
    drawn = plots.draw(penguins, plots.Plot("box", "body_mass_g", "species")).figure.select_traces({"type": "box"})
    assert {t.name: t.median[0] for t in drawn} == frame.groupby("species")["body_mass_g"].median().to_dict()


def test_a_class_keeps_its_colour_in_every_chart_and_under_a_filter(penguins):
    frame = penguins.frame
    species, without_adelie = levels_of(frame["species"]), frame[frame["species"] != "Adelie"]
    in_mosaic = {t.name: t.marker.color for t in mosaic(levels_of(frame["island"]), species).figure.data}
    assert list(pie(species).figure.data[0].marker.colors) == list(in_mosaic.values())
    drawn = boxes(without_adelie["year"], levels_of(without_adelie["species"])).figure.select_traces({"type": "box"})
    assert {t.name: t.line.color for t in drawn} == {name: in_mosaic[name] for name in ("Chinstrap", "Gentoo")}
