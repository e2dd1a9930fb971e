"""Importances are the same whether columns are shuffled before the steps or after them."""

import numpy as np
import pandas as pd
import pytest

from core.evaluation.importance import shuffled_scores
from core.evaluation.shuffling import Prepared
from core.pipeline.fitter import Fitter
from core.pipeline.flow import Flow
from tests.support import prepared, read, step

USUAL = [step("encode_dates"), step("impute", "numeric"), step("scale", "numeric"), step("one_hot", "categorical")]
BOOSTING = {"kind": "boosting", "params": {"max_iter": 5}}
RECIPES = {
    "usual": (True, {"steps": USUAL}),
    "sparse": (True, {"steps": [step("one_hot", "categorical")], "roles": {}}),
    "sparse, then dense": (True, {"steps": [step("one_hot", "categorical")], "roles": {}, "model": BOOSTING}),
    "target encoding": (True, {"steps": [step("target_encode", "categorical")]}),
    "gaps left in": (True, {"model": BOOSTING}),
    "filled from neighbours": (False, {"steps": [step("impute_knn", "numeric")]}),
    "rows normalised": (False, {"steps": [step("normalize", "numeric")]}),
    "projected": (False, {"steps": [step("pca", "numeric", n_components=2)]}),
    "interpolated": (False, {"steps": [step("interpolate", "numeric")]}),
}


def customers(rows=900):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(rows, 3)), columns=["a", "b", "c"])
    frame["town"] = random.choice(["Ulm", "Graz", "Bern"], rows)
    frame["shop"] = [f"s{number}" for number in random.integers(300, size=rows)]
    frame["day"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(random.integers(900, size=rows), "D")
    won = frame["a"] + (frame["town"] == "Ulm") + random.normal(size=rows) > 0
    return frame.mask(random.random(frame.shape) < 0.1).assign(won=won)


def shuffling(frame, columns, **fields):
    dataset, made = prepared(read(frame), **{"target": "won", "roles": {"shop": "ignore"}} | fields)
    fit = Fitter(dataset, dataset.train).fit(made)
    return lambda: shuffled_scores(dataset, made, fit, dataset.test, columns or tuple(dataset.types))


def table_of(shuffled):
    return pd.DataFrame([shuffled.intact, *(scores for each in shuffled.columns.values() for scores in each)])


@pytest.fixture
def sent(monkeypatch):
    """How many rows go through the fitted steps each time."""
    rows, applied_to = [], Flow.applied_to
    monkeypatch.setattr(Flow, "applied_to", lambda flow, X: rows.append(len(X)) or applied_to(flow, X))
    return rows


@pytest.mark.parametrize("name", RECIPES)
def test_the_scores_are_those_of_shuffling_before_the_steps(name, sent, monkeypatch):
    spared, fields = RECIPES[name]
    scores = shuffling(customers(), ("a", "town", "day"), **fields)
    found = table_of(scores())
    assert (sent == [4 * 180]) == spared
    monkeypatch.setattr(Prepared, "of", lambda *_: None)
    pd.testing.assert_frame_equal(found, table_of(scores()), rtol=1e-12)
    assert found["log_loss"][1:4].min() > found["log_loss"][0]


def test_a_column_named_like_the_level_of_another_is_not_taken_for_it(monkeypatch):
    frame = customers().rename(columns={"b": "town=Ulm", "c": "day: year"})
    scores = shuffling(frame, None, steps=USUAL)
    found = table_of(scores())
    monkeypatch.setattr(Prepared, "of", lambda *_: None)
    pd.testing.assert_frame_equal(found, table_of(scores()), rtol=1e-12)
