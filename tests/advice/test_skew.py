"""The advisor suggests a target transform only where it measurably helps."""

import numpy as np
import pandas as pd
import pytest

from core.advice import skew
from core.advice.advisor import advise, check_target
from core.evaluation.evaluate import evaluate
from tests.support import prepared, read, real

RANDOM = np.random.default_rng(0)
X = pd.DataFrame(RANDOM.normal(size=(400, 3)), columns=list("abc"))
NOISE = RANDOM.normal(0, 0.2, 400)


@pytest.mark.parametrize("metric", ["r2", "mae"])
def test_a_product_of_the_columns_gets_a_transform_that_helps_on_the_test_rows(metric):
    dataset, made = prepared(read(X.assign(y=np.exp(X.sum(axis=1) / 2 + NOISE))), target="y", metric=metric)
    before = evaluate(dataset, made)
    (finding,) = (each for each in advise(dataset, made, before) if each.kind == "skewed_target")
    fixed = finding.fixed(made)
    assert evaluate(dataset, fixed).test.scores["rmse"] < 0.8 * before.test.scores["rmse"]
    assert not finding.flatters
    assert check_target(dataset, fixed) == []


def test_it_keeps_quiet_where_a_skewed_target_is_a_sum_and_on_saratoga():
    summed = X.assign(a=np.exp(X["a"]), y=np.exp(X["a"]) + NOISE + 1)
    assert check_target(*prepared(read(summed), target="y")) == []
    assert check_target(*prepared(read(real("mosaicData", "SaratogaHouses")), target="price")) == []


def test_an_unskewed_target_costs_no_fit(monkeypatch):
    monkeypatch.delattr(skew, "fit_and_score")
    assert check_target(*prepared(read(X.assign(y=X["a"] + NOISE)), target="y")) == []
