"""A model learns the target on another scale, and answers in the target's own units."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from sklearn.base import clone
from sklearn.compose import TransformedTargetRegressor
from sklearn.linear_model import LinearRegression
from sklearn.preprocessing import FunctionTransformer, PowerTransformer, StandardScaler
from sklearn.svm import SVR

from core.errors import FoldwiseError
from core.evaluation.coefficients import coefficients
from core.evaluation.comparison import adopting, compare, compare_models
from core.evaluation.engine import FAR_OUT
from core.evaluation.evaluate import evaluate
from core.evaluation.paths import penalty_path
from core.models.catalog import chosen_model, model_settings
from core.pipeline.suggest import with_target
from core.recipe.recipe import Recipe
from core.steady import notices
from core.table.source import Source
from core.workspace import Workspace
from tests.export.test_script import assert_all_agree
from tests.models.test_weights import assert_as_repeated, fitted, table_of
from tests.support import exported, held_out_predictions, prepared, read, real, recipe, step

RANDOM = np.random.default_rng(0)
X = pd.DataFrame(RANDOM.normal(size=(150, 2)).round(3), columns=["a", "b"])
ROWS = X.assign(y=np.exp(5 + X["a"] / 2 - X["b"] / 4 + RANDOM.normal(0, 0.5, 150)).round(2))
TABLE = read(ROWS)
STOCK = {
    "log": FunctionTransformer(np.log, np.exp),
    "log1p": FunctionTransformer(np.log1p, np.expm1),
    "sqrt": FunctionTransformer(np.sqrt, np.square),
    "yeo-johnson": PowerTransformer(),
}


@pytest.mark.parametrize("name", STOCK)
def test_a_fold_the_pickle_and_its_clone_are_scikit_learns(name):
    dataset, made = prepared(TABLE, target="y", target_transform=name)
    train, check = dataset.folds(made.cv, [])[0]
    stock = TransformedTargetRegressor(LinearRegression(), transformer=STOCK[name])
    expected = clone(stock).fit(X.iloc[train], ROWS["y"][train]).predict(X.iloc[check])
    assert held_out_predictions(dataset, made, train, check).predicted == pytest.approx(expected, rel=1e-5)
    pipeline = exported(TABLE, made)
    assert isinstance(pipeline[-1], TransformedTargetRegressor)
    assert pipeline.predict(X / 2) == pytest.approx(stock.fit(X, ROWS["y"]).predict(X / 2), rel=1e-5)
    again = clone(pipeline).fit(X.iloc[train], ROWS["y"][train])
    assert again.predict(X.iloc[check]) == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize("name", STOCK)
def test_predictions_far_outside_the_rows_are_finite_and_in_order(name):
    far = pd.DataFrame({"a": [-1e200, -1e4, -30, 0, 30, 1e4, 1e200], "b": 0.0})
    found = fitted(ROWS, {"kind": "linear"}, target_transform=name).predict(far)
    assert np.isfinite(found**4).all()
    assert list(found) == sorted(found)


def test_a_wild_prediction_is_scored_and_named():
    wild = ROWS.assign(a=X["a"].mask(X.index == 3, 1e5))
    found = evaluate(*prepared(read(wild), target="y", target_transform="log", split={"test_size": 0}))
    assert np.isfinite([found.cv("r2").mean, found.cv("r2").std]).all()
    assert FAR_OUT in found.notes


@pytest.mark.parametrize(
    "y",
    [ROWS["y"] + 1e6, -ROWS["y"] - 1e6, ROWS["y"] * 1e-9, ROWS["y"].where(X["a"] > 1.6, 0)],
    ids=["remote", "negative", "tiny", "mostly 0"],
)
def test_yeo_johnson_can_be_undone_on_awkward_targets(y):
    found = fitted(
        X.assign(y=y), {"kind": "knn", "params": {"n_neighbors": 1}}, target_transform="yeo-johnson", task="regression"
    )
    assert found.predict(X) == pytest.approx(y, rel=0, abs=1e-3 * y.std())


@pytest.mark.parametrize(("kind", "name"), [("ridge", "log"), ("linear", "yeo-johnson"), ("svm", "sqrt")])
def test_whole_weights_equal_repeated_rows_under_a_transform(kind, name):
    rows = table_of("number")
    assert_as_repeated(rows.assign(y=np.exp(rows["y"] / 3)), {"kind": kind}, target_transform=name)


@pytest.mark.parametrize(
    ("model", "name"),
    [({"kind": "linear"}, "log"), ({"kind": "svm"}, "yeo-johnson"), ({"kind": "svm"}, None), ({"kind": "gamma"}, None)],
    ids=str,
)
def test_the_script_agrees_with_the_app(model, name, tmp_path, monkeypatch):
    rows = ROWS.assign(a=X["a"] * 1e3 + 1e9) if name == "yeo-johnson" else ROWS
    made = recipe(target="y", target_transform=name, model=model, cv={"folds": 2})
    assert_all_agree(read(rows), rows, made, tmp_path, monkeypatch)


@pytest.mark.parametrize(
    ("y", "fields", "message"),
    [
        (ROWS["y"].mask(X.index < 2, 0), {}, "log needs a target above 0, and “y” is not in 2 rows.*Use log1p or sqrt"),
        (X["a"] > 0, {}, "needs a number to predict"),
        (ROWS["y"], {"model": {"kind": "gamma"}}, "log scale of its own"),
    ],
)
def test_a_transform_that_cannot_apply_is_refused(y, fields, message):
    with pytest.raises(FoldwiseError, match=message):
        Workspace(
            Source("t.csv", X.assign(y=y).to_csv(index=False).encode()),
            recipe(target="y", target_transform="log", **fields),
        )


def test_a_transform_goes_with_its_target_and_gives_way_to_a_log_link():
    before = recipe(target="y", target_transform="log")
    workspace = Workspace(Source("t.csv", ROWS.to_csv(index=False).encode()), before)
    for asked in (with_target(before, TABLE, "a"), before.but(model={"kind": "poisson"})):
        made = workspace.steadied(asked)
        assert made.target_transform is None
        assert "target transform" in " ".join(notices(before, asked, made))
    assert workspace.steadied(before.but(model={"kind": "ridge"})).target_transform == "log"


def test_recipes_that_differ_only_in_the_transform_share_no_forest():
    dataset, made = prepared(
        TABLE, target="y", model={"kind": "forest", "params": {"n_estimators": 3}}, cv={"folds": 2}
    )
    logged = made.but(target_transform="log")
    found = compare(dataset, {"plain": made, "log": logged}).results
    assert found["log"].cv("mae") == evaluate(dataset, logged).cv("mae") != found["plain"].cv("mae")


def test_a_comparison_keeps_the_transform_for_the_models_that_take_it():
    dataset, made = prepared(TABLE, target="y", target_transform="log", cv={"folds": 2})
    found = compare_models(dataset, made, ["linear", "gamma"])
    assert found.results["Linear regression"].cv("mae") == evaluate(dataset, made).cv("mae")
    assert found.results["Gamma regression"].error is None
    assert "without the target transform: Gamma regression" in found.notes[0]
    assert adopting(made, found.results["Gamma regression"].recipe).target_transform is None


@pytest.mark.parametrize("name", ["log", "yeo-johnson"])
def test_coefficients_are_on_the_learned_scale_and_say_so(name):
    dataset, made = prepared(TABLE, target="y", target_transform=name, split={"test_size": 0})
    expected = sm.OLS(np.asarray(STOCK[name].fit_transform(ROWS[["y"]])), sm.add_constant(X)).fit()
    found = coefficients(dataset, made)
    assert found.tables["y"][["low", "high"]].to_numpy() == pytest.approx(expected.conf_int()[1:].to_numpy(), rel=1e-5)
    assert name in found.note.lower()
    ridge = coefficients(dataset, made.but(model={"kind": "ridge", "params": {"alpha": 1e-8}}))
    assert list(ridge.tables["y"]["coefficient"]) == pytest.approx(list(expected.params[1:]), rel=1e-5)


def test_a_penalty_path_predicts_as_its_adopted_model_does():
    dataset, made = prepared(TABLE, target="y", target_transform="log", cv={"folds": 2})
    path, (train, check) = penalty_path(dataset, made, "squares", 1.0), dataset.folds(made.cv, [])[0]
    expected = held_out_predictions(dataset, made.but(model=path.model(40)), train, check).predicted
    assert path.scores[: len(check), 40, 0] == pytest.approx(expected, rel=1e-3)


def test_a_support_vector_machine_learns_house_prices():
    houses = read(real("mosaicData", "SaratogaHouses").head(500))
    found = evaluate(*prepared(houses, target="price", steps=[step("scale")], model={"kind": "svm"}, cv={"folds": 2}))
    assert found.cv("r2").mean > 0.4


def test_it_scales_the_target_unless_the_first_release_saved_it():
    saved = {"version": 1, "target": "y", "model": {"kind": "svm"}}
    scaled = TransformedTargetRegressor(SVR(), transformer=StandardScaler())
    for data, stock in ((saved, scaled), (saved | {"seen": {"a": "numeric", "b": "numeric"}}, SVR())):
        made = Recipe.from_json(Recipe.from_data(data).to_json())
        assert exported(TABLE, made).predict(X) == pytest.approx(stock.fit(X, ROWS["y"]).predict(X), rel=1e-3)
    assert model_settings(chosen_model(made.model, "classification")) == []


def test_a_lasso_says_when_its_penalty_leaves_nothing():
    found = evaluate(*prepared(TABLE, target="y", target_transform="log", model={"kind": "lasso"}, cv={"folds": 2}))
    assert any("every coefficient to 0" in note for note in found.notes)
