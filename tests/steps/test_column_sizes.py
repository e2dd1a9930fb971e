"""No step loses a column for its unit or its distance from 0."""

import numpy as np
import pandas as pd
import pytest

from core.pipeline.stages import fit_steps
from tests.export.test_script import assert_all_agree
from tests.support import prepared, read, recipe, step

A, B, NOISE = np.random.default_rng(2).normal(size=(3, 200))
SIZES = {"stamp": 202401011200 + (A * 10).round(), "tiny": A * 1e-9}
NUMERIC = {"columns": {"a": {"kind": "numeric"}}}


def rows(size, classes=False):
    return pd.DataFrame({"a": SIZES[size], "b": B, "noise": NOISE, "y": A + B > 0 if classes else A + B})


def fitted(frame, one_step):
    dataset, made = prepared(read(frame, **NUMERIC), target="y", split={"test_size": 0}, steps=[one_step])
    return fit_steps(dataset, made, dataset.train)


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("classes", [False, True])
@pytest.mark.parametrize(
    "one_step",
    [
        step("select_univariate", k=2),
        step("select_univariate", k=2, score_func="mutual_info"),
        step("select_forest", keep="top", max_features=2, n_estimators=15),
        step("select_recursive", n_features_to_select=2, estimator="forest"),
        step("select_sequential", n_features_to_select=2),
    ],
    ids=lambda each: each["kind"],
)
def test_a_selection_keeps_the_two_columns_that_make_the_target(size, classes, one_step):
    assert set(fitted(rows(size, classes), one_step).types) == {"a", "b"}


def test_bins_of_tiny_amounts_are_their_fifths(tmp_path, monkeypatch):
    flow = fitted(frame := rows("tiny"), step("bin", ["a"]))
    codes, edges = pd.qcut(frame["a"], 5, labels=False, retbins=True)
    assert list(flow.values("a")) == list(codes)
    shown = flow.steps[-1].learned()["edges between them"].item()
    assert [float(each) for each in shown.split(", ")] == pytest.approx(edges[1:-1], rel=0.05, abs=0)
    steps = [step("bin", ["a"], encode="onehot-dense"), step("select_univariate", k=4)]
    assert_all_agree(read(frame), frame, recipe(target="y", steps=steps, cv={"folds": 2}), tmp_path, monkeypatch)
