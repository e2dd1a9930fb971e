import html
import random

import numpy as np
import pandas as pd
import pytest

from core.examples import EXAMPLES
from core.figures.before_after import one_column
from core.figures.labels import columns
from core.figures.lettering import LINE, texts, ticks
from core.figures.projection import Look, points
from core.figures.shapes import bars, intervals
from core.pipeline.preview import preview_step
from core.projection.space import Points, Projection
from core.workspace import Workspace
from tests.support import read, recipe, step

LONG = "How satisfied were you with the way in which our staff dealt with your enquiry on the telephone last month"


def plain(label):
    return html.unescape(label.replace("<br>", " "))


def test_a_name_that_fits_its_lines_is_whole():
    names = ["Adelie", "bill_length_mm^2 flipper_length_mm body_mass_g", LONG, "a < b & $c$"]
    assert [plain(label).replace("_ ", "_") for label in texts(names, 34)] == names


@pytest.mark.parametrize(
    ("names", "telling"),
    [
        ([f"{LONG} {LONG}: agree", f"{LONG} {LONG}: disagree"], [": agree", "disagree"]),
        ([f"{LONG} north {LONG}", f"{LONG} south {LONG}"], ["north", "south"]),
        (["a b", "a  b", " a b", "a\tb", "a\xa0b", "a b\u200b"], ["a b", "a··b", "·a b", r"a\tb", r"\xa0", r"\u200b"]),
    ],
)
def test_labels_show_where_their_names_differ(names, telling):
    labels = ticks(names)["ticktext"]
    assert len(set(labels)) == len(names)
    assert all(word in plain(label) for word, label in zip(telling, labels, strict=True))


def test_any_names_stay_apart_and_within_their_room():
    draw = random.Random(0)
    for _ in range(200):
        stem = draw.choices(["x", " ", "_", "北", "word ", "…", "#1", "\n", "<"], k=draw.randint(1, 120))
        names = []
        for _ in range(draw.randint(2, 10)):
            stem[draw.randrange(len(stem))] = draw.choice(["", " ", "y", "z"])
            names.append("".join(stem))
        width, most = draw.randint(6, 40), draw.randint(1, 4)
        labels = texts(names, width, most)
        assert len(set(labels)) == len(set(names)) == len(set(zip(names, labels, strict=True)))
        for lines in (html.unescape(label.replace("<br>", "\n")).split("\n") for label in labels):
            assert len(lines) <= most
            assert max(columns(line.split(" #")[0]) for line in lines) <= width + 1


def test_heights_follow_the_lines():
    names, values = [f"{LONG} {number}" for number in range(30)], list(range(30))
    for figure in (bars(names, values, "Rows"), intervals(names, values, values, values, "Gain", ["red"] * 30)):
        assert figure.layout.height > sum(label.count("<br>") + 1 for label in figure.layout.yaxis.ticktext) * LINE


def test_a_preview_names_polynomial_terms_in_full():
    made = recipe(steps=[step("polynomial", columns=["bill_length_mm", "bill_depth_mm"])])
    workspace = Workspace(EXAMPLES["penguins"].source(), made)
    chart = one_column(preview_step(workspace.dataset, made, 0), "bill_length_mm")
    terms = {"bill_length_mm^2", "bill_length_mm bill_depth_mm"}
    assert terms <= {plain(label).replace("_ ", "_") for label in chart.figure.layout.yaxis2.ticktext}


def test_classes_in_one_place_are_named_one_above_the_other():
    draw, names = np.random.default_rng(0), [f"{LONG}: {number}" for number in range(12)]
    table = read(pd.DataFrame({"class": names * 20, "size": 1.5}))
    places = pd.DataFrame(draw.normal(size=(240, 2)), columns=["a", "b"])
    found = Projection(Points(np.arange(240), places), 240, {})
    figure = points(found, table, Look(("a", "b"), "class", name_classes=True)).figure
    labels = figure.layout.annotations
    assert len({each.text for each in labels}) == len({trace.name for trace in figure.data}) == 12
    assert np.diff(sorted(each.y for each in labels)).min() / np.ptp(places["b"]) * 300 > LINE
