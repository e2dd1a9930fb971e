"""No model loses a column to floating point, and none fails on ordinary labels."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.neighbors import KNeighborsRegressor
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR

from core.evaluation.coefficients import coefficients
from core.evaluation.evaluate import evaluate
from core.evaluation.paths import penalty_path
from core.export.script.train import train_script
from core.models.catalog import MODELS, models_for
from core.pipeline.fit import fit_recipe
from tests.export.test_script import assert_all_agree
from tests.support import FAULTS, exported, prepared, read, real, recipe, step

REVENUE = pd.read_csv(FAULTS / "revenue_and_rate.csv")
U, V = np.random.default_rng(0).integers(0, 2000, (2, 300)) / 2000
UNITS = {
    "revenue and rate": (U * 1e7, V / 10),
    "a stamp": (202401010000 + U * 2000, V),
    "stamps in two years": (np.where(np.arange(300) % 2, 20231231000000, 20240101000000) + U * 2000, V),
    "nanometres": (U * 1e-9, V),
    "far apart": (U * 1e15, V * 1e-9),
}
TARGETS = {"regression": U + V, "classification": np.where(U + V + np.sin(np.arange(300)) / 4 > 1, "yes", "no")}
QUICK = {"cv": {"scheme": "holdout", "folds": 3}, "split": {"test_size": 0}}
FEW = {"forest": {"n_estimators": 5}, "boosting": {"max_iter": 10}}
WORDS = [f"a parcel from depot{i % 7} today" for i in range(300)]


def table_of(frame):
    kinds = {"a": "numeric", "b": "numeric", "words": "text"}
    return read(frame, columns={name: {"kind": kind} for name, kind in kinds.items() if name in frame})


def held_out_score(a, b, y, kind, params, sparse=False):
    table = table_of(pd.DataFrame({"a": a, "b": b, "y": y} | ({"words": WORDS} if sparse else {})))
    model = {"kind": kind, "params": params | FEW.get(kind, {})}
    found = evaluate(*prepared(table, target="y", model=model, steps=[step("tfidf")] * sparse, **QUICK))
    return found.cv("roc_auc" if found.target.classes else "r2").mean


@pytest.mark.slow
@pytest.mark.parametrize(
    ("task", "kind", "params"),
    [(task, entry.kind, {}) for task in TARGETS for entry in models_for(task) if not entry.needs_scaling]
    + [("classification", "logistic", {"C": "none"}), ("classification", "linear_discriminant", {"shrinkage": "auto"})],
)
def test_a_model_that_is_blind_to_units_scores_the_same_in_any(task, kind, params):
    for sparse in {False, MODELS[kind].takes_sparse}:
        expected = held_out_score(U, V, TARGETS[task], kind, params, sparse)
        for name in UNITS.keys() - {"stamps in two years"}:
            found = held_out_score(*UNITS[name], TARGETS[task], kind, params, sparse)
            assert found == pytest.approx(expected, abs=0.015), (name, sparse)


def test_a_tree_reads_stamps_of_two_years_and_a_faint_target():
    assert held_out_score(*UNITS["stamps in two years"], U, "tree", {}) > 0.99
    for y in (U * 1e-9, 202401010000 + U * 2000):
        assert held_out_score(U, V, y, "tree", {}) > 0.99


def test_least_squares_is_that_of_statsmodels_in_the_score_the_coefficients_and_the_pickle():
    table = read(REVENUE)
    dataset, made = prepared(table, target="y", roles={"region": "ignore"}, split={"test_size": 0})
    theirs = sm.OLS(REVENUE["y"], sm.add_constant(REVENUE[["revenue", "rate"]])).fit()
    assert exported(table, made)[-1].coef_ == pytest.approx(theirs.params[1:], rel=1e-6)
    shown = coefficients(dataset, made).tables["y"]
    assert shown[["low", "high"]].to_numpy() == pytest.approx(theirs.conf_int()[1:].to_numpy(), rel=1e-6)
    assert evaluate(*prepared(table, target="y")).cv("r2").mean == pytest.approx(0.998, abs=0.001)


def test_coefficients_of_a_stamp_are_those_of_the_minutes_in_it():
    y = U + V + np.sin(np.arange(300))
    dataset, made = prepared(table_of(pd.DataFrame({"a": UNITS["a stamp"][0], "b": V, "y": y})), target="y", **QUICK)
    theirs = sm.OLS(y, sm.add_constant(np.c_[U * 2000, V])).fit()
    assert coefficients(dataset, made).tables["y"]["low"].to_numpy() == pytest.approx(theirs.conf_int()[1:, 0])


@pytest.mark.parametrize("sparse", [False, True])
def test_ridge_is_the_exact_solution_in_the_columns_own_units(sparse):
    frame = REVENUE.drop(columns="region").assign(**{"words": WORDS} if sparse else {})
    dataset, made = prepared(table_of(frame), target="y", model={"kind": "ridge"}, steps=[step("tfidf")] * sparse)
    pipeline, X = fit_recipe(dataset, made, dataset.train).pipeline, dataset.X(dataset.train)
    numbers = pipeline[:-1].transform(X)
    numbers = numbers.toarray() if sparse else numbers
    theirs = Ridge(solver="svd").fit(numbers, dataset.y(dataset.train))
    assert pipeline.predict(X) == pytest.approx(theirs.predict(numbers), abs=1e-3)


@pytest.mark.parametrize("a", [2020 + U * 3, U * 1e7, 202401010000 + U * 2000], ids=["year", "revenue", "stamp"])
def test_logistic_regression_reaches_the_optimum_that_newtons_method_finds(a):
    frame = pd.DataFrame({"a": a, "b": V, "y": TARGETS["classification"]})
    centred = np.c_[a - a.mean(), V]
    theirs = LogisticRegression(solver="newton-cholesky", tol=1e-10).fit(centred, frame["y"])
    ours = exported(table_of(frame), recipe(target="y"))
    assert ours.predict_proba(frame) == pytest.approx(theirs.predict_proba(centred), abs=2e-3)


@pytest.mark.parametrize(
    ("kind", "theirs"),
    [("knn", KNeighborsRegressor()), ("svm", TransformedTargetRegressor(SVR(), transformer=StandardScaler()))],
)
def test_distances_between_stamps_are_those_between_their_minutes(kind, theirs):
    others = pd.DataFrame(np.random.default_rng(1).normal(size=(300, 20))).add_prefix("x")  # so that k-NN squares
    frame, minutes = others.assign(a=UNITS["a stamp"][0], y=U), others.assign(a=(U - U.mean()) * 2000)
    ours = exported(table_of(frame), recipe(target="y", model={"kind": kind}))
    assert ours.predict(frame) == pytest.approx(theirs.fit(minutes, U).predict(minutes), abs=1e-3)


def test_a_projections_empty_axis_is_not_magnified():
    frame = pd.DataFrame({"a": U * 1e5, "b": V * 1e5, "c": (U + V) * 1e5, "y": U + np.sin(np.arange(300))})
    pipeline = exported(table_of(frame), recipe(target="y", steps=[step("pca", n_components=3)]))
    assert pipeline.predict(frame.assign(c=frame["c"] + 1)) == pytest.approx(pipeline.predict(frame), abs=1e-3)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("task", "model", "sparse"),
    [
        ("regression", {"kind": "linear"}, False),
        ("regression", {"kind": "ridge"}, True),
        ("regression", {"kind": "knn"}, False),
        ("classification", {"kind": "naive_bayes", "calibration": "sigmoid"}, False),
        ("classification", {"kind": "tree", "params": {"class_weight": "balanced"}, "threshold": 0.3}, True),
    ],
)
def test_the_app_the_pickle_and_the_script_agree(task, model, sparse, tmp_path, monkeypatch):
    frame = pd.DataFrame({"a": UNITS["a stamp"][0], "b": V / 100, "y": TARGETS[task]})
    frame = frame.assign(words=WORDS) if sparse else frame
    made = recipe(target="y", model=model, steps=[step("tfidf")] * sparse, cv={"folds": 2})
    assert_all_agree(table_of(frame), frame, made, tmp_path, monkeypatch)


def test_a_table_with_no_column_at_risk_gets_the_bare_model():
    table = table_of(pd.DataFrame({"a": U, "b": V, "y": U + V}))
    assert "AdaptedModel" not in train_script(*prepared(table, target="y", model={"kind": "tree"}))


CHILDREN = pd.DataFrame({"a": U, "b": V, "y": np.array(["0", "1", "2 or more"])[(3 * U * V).astype(int)]})


def test_a_balanced_forest_takes_labels_that_look_like_numbers(tmp_path, monkeypatch):
    params = {"class_weight": "balanced", "n_estimators": 5}
    made = recipe(target="y", model={"kind": "forest", "params": params}, cv={"folds": 2})
    assert_all_agree(table_of(CHILDREN), CHILDREN, made, tmp_path, monkeypatch)
    X = CHILDREN[["a", "b"]]
    theirs = RandomForestClassifier(**params, random_state=0).fit(X, "class " + CHILDREN["y"])
    assert exported(table_of(CHILDREN), made).predict_proba(X) == pytest.approx(theirs.predict_proba(X))


@pytest.mark.parametrize(
    "kind",
    [entry.kind for entry in models_for("classification", 3) if "class_weight" in entry.params_for("classification")],
)
def test_so_does_every_model_with_class_weights(kind):
    made = recipe(target="y", model={"kind": kind, "params": {"class_weight": "balanced"} | FEW.get(kind, {})})
    named = CHILDREN.assign(y="class " + CHILDREN["y"])
    ours, theirs = (exported(table_of(rows), made).predict(rows) for rows in (CHILDREN, named))
    assert list("class " + ours.astype(object)) == list(theirs)


def test_boosting_learns_from_every_row_of_a_long_table_with_a_class_of_one():
    X = pd.DataFrame({"a": np.random.default_rng(0).normal(size=10_500).round(3)})
    y = ["odd", *np.where(X["a"][1:] > 0, "up", "down")]
    ours = exported(table_of(X.assign(y=y)), recipe(target="y", model={"kind": "boosting", "params": {"max_iter": 3}}))
    theirs = HistGradientBoostingClassifier(max_iter=3, early_stopping=False).fit(X, y)
    assert ours.predict_proba(X) == pytest.approx(theirs.predict_proba(X))


def test_no_column_enters_a_path_by_a_rounding_error():
    table = read(real("carData", "Salaries"))
    path = penalty_path(*prepared(table, target="salary", cv={"folds": 2}), "squares", 1.0)
    for name, alpha in path.entry_order().itertuples(index=False):
        assert abs(path.by_size(list(path.alphas).index(alpha))[name]) > 1e-8, name
