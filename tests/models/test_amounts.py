"""Models of counts, amounts and quantiles, against statsmodels."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from sklearn.ensemble import HistGradientBoostingRegressor

from core.errors import FoldwiseError
from core.evaluation.coefficients import coefficients
from core.evaluation.evaluate import evaluate
from core.pipeline.suiting import usable_models
from tests.support import exported, prepared, read, real, recipe

HOUSES = real("mosaicData", "SaratogaHouses").head(400)
X = HOUSES[["livingArea", "landValue", "lotSize", "age"]]
TABLE = read(HOUSES[[*X, "price"]])
FAMILIES = {
    "poisson": sm.families.Poisson(),
    "gamma": sm.families.Gamma(sm.families.links.Log()),
    "tweedie": sm.families.Tweedie(var_power=1.5),
}


@pytest.mark.parametrize("kind", FAMILIES)
def test_on_unscaled_columns_it_is_the_glm_of_statsmodels(kind):
    expected = sm.GLM(HOUSES["price"], sm.add_constant(X), FAMILIES[kind]).fit(cov_type="HC0")
    dataset, made = prepared(TABLE, target="price", model={"kind": kind}, split={"test_size": 0}, cv={"folds": 2})
    assert exported(TABLE, made).predict(X) == pytest.approx(expected.fittedvalues, rel=1e-3)
    assert not evaluate(dataset, made).notes
    found = coefficients(dataset, made)
    assert list(found.tables["price"]["coefficient"]) == pytest.approx(list(expected.params[1:]), rel=0.01)
    assert "log of the mean" in found.note
    exact = coefficients(dataset, made.but(model={"kind": kind, "params": {"alpha": 0}})).tables["price"]
    assert exact[["low", "high"]].to_numpy() == pytest.approx(expected.conf_int()[1:].to_numpy(), rel=1e-3)


def test_a_rate_weighted_by_exposure_is_a_count_with_an_offset():
    cars = real("MASS", "Insurance").astype({"Group": str, "Age": str})
    design = sm.add_constant(pd.get_dummies(cars[["Group", "Age"]], drop_first=True, dtype=float))
    expected = sm.GLM(cars["Claims"], design, sm.families.Poisson(), exposure=cars["Holders"]).fit()
    rows = cars[["Group", "Age", "Holders"]].assign(rate=cars["Claims"] / cars["Holders"])
    made = recipe(target="rate", roles={"Holders": "weight"}, model={"kind": "poisson"})
    assert exported(read(rows), made).predict(rows) * cars["Holders"].to_numpy() == pytest.approx(
        expected.fittedvalues, rel=1e-3
    )


@pytest.mark.filterwarnings("ignore:overflow")
def test_a_row_far_outside_the_training_rows_gets_a_finite_answer_above_zero():
    far = X.head(2).assign(livingArea=[1e12, -1e12])
    found = exported(TABLE, recipe(target="price", model={"kind": "gamma"})).predict(far)
    assert np.isfinite(np.log(found)).all()


def test_quantile_regression_is_that_of_statsmodels():
    expected = 1e5 * sm.QuantReg(HOUSES["price"] / 1e5, sm.add_constant(X / X.std())).fit(0.9).fittedvalues
    made = recipe(target="price", model={"kind": "quantile", "params": {"quantile": 0.9}})
    assert exported(TABLE, made).predict(X) == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize(
    "params",
    [{"loss": "absolute_error"}, {"loss": "poisson"}, {"loss": "gamma"}, {"loss": "quantile", "quantile": 0.9}],
    ids=str,
)
def test_boosting_takes_its_loss(params):
    params = params | {"max_iter": 3}
    expected = HistGradientBoostingRegressor(**params).fit(X, HOUSES["price"]).predict(X)
    assert exported(TABLE, recipe(target="price", model={"kind": "boosting", "params": params})).predict(
        X
    ) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("model", "y", "message"),
    [
        ({"kind": "poisson"}, X["age"] - 1, "Poisson regression needs a target of 0 or more.*the lowest is -1"),
        ({"kind": "gamma"}, X["age"], "needs a target above 0.*Choose another model"),
        ({"kind": "tweedie", "params": {"power": 2.5}}, X["age"], "above 0.*Choose another power"),
        ({"kind": "boosting", "params": {"loss": "gamma"}}, X["age"], "with the loss gamma needs a target above 0"),
        ({"kind": "boosting", "params": {"loss": "poisson"}}, X["age"] % 3, "set the task to regression"),
    ],
)
def test_a_target_outside_the_domain_is_refused(model, y, message):
    with pytest.raises(FoldwiseError, match=message):
        evaluate(*prepared(read(X.assign(y=y)), target="y", model=model))


def test_models_that_cannot_learn_the_target_are_named_and_not_offered():
    dataset, _ = prepared(TABLE, target="age", roles={"price": "weight"})
    usable, why = usable_models(dataset.target)
    assert {entry.kind for entry in usable} & {"knn", "gamma", "poisson"} == {"poisson"}
    assert why == "k-nearest neighbours cannot take row weights. Gamma regression cannot take a target of 0 or less."
