"""A fitted model forgets its rows under `clone`, and learns from others as Foldwise itself does."""

import warnings

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.datasets import load_breast_cancer, load_diabetes

from core.evaluation.coefficients import coefficients
from core.evaluation.evaluate import evaluate
from core.evaluation.importance import importances
from core.models.catalog import models_for
from core.models.penalty_path import fit_path, outputs
from core.pipeline.fit import fit_recipe
from core.pipeline.model import make_model
from tests.support import STOCK_MODELS, prepared, read

TARGETS = {"number": ("regression", 0), "two": ("classification", 2), "three": ("classification", 3)}
FEW = {
    "forest": {"n_estimators": 5},
    "extra_trees": {"n_estimators": 5},
    "neural_net": {"max_iter": 10, "hidden_layer_sizes": 8, "learning_rate_init": 0.05},
    "boosting": {"max_iter": 10},
    "lasso": {"alpha": 0.1},
}
METHODS = ("predict", "predict_proba", "decision_function")


def rows_of(seed, count, target, unit=1, origin=0):
    """Each seed has its own weights, spread and shares of the classes."""
    random = np.random.default_rng(seed)
    X = pd.DataFrame(random.normal(seed, 1 + seed / 2, (count, 5)).round(3), columns=list("abcde"))
    y = X[["a", "b", "c"]] @ random.normal(size=3) + random.normal(size=count)
    edges = {"two": [0, 0.2 + seed / 10, 1], "three": [0, 0.2, 0.4 + seed / 10, 1]}.get(target)
    y = pd.qcut(y, edges, labels=["low", "mid", "top"][: len(edges) - 1]).astype(str) if edges else y - y.min() + 1
    return X.assign(a=X["a"] * unit + origin, y=y)


def fitted_model(rows, model):
    table = read(rows, columns={"a": {"kind": "numeric"}})
    dataset, made = prepared(table, target="y", model=model, split={"test_size": 0})
    pipeline = fit_recipe(dataset, made, dataset.train).pipeline
    return pipeline[-1], pipeline[:-1].transform(dataset.X(dataset.train))


def assert_refits(target, model, tolerance=1e-7, **column):
    model = model | {"params": FEW.get(model["kind"], {}) | model.get("params", {})}
    # LogisticRegression has no penalty by the row, so its refit keeps the C that suits as many rows as it had.
    count = 150 if model["kind"] == "penalised_logistic" else 220
    earlier, later = rows_of(1, 150, target, **column), rows_of(2, count, target, **column)
    (stale, _), (fresh, X) = fitted_model(earlier, model), fitted_model(later, model)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "n_quantiles")
        again = clone(stale).fit(X, later["y"])
    assert list(stale.predict(X)) != list(fresh.predict(X))
    for method in (name for name in METHODS if hasattr(fresh, name)):
        found, expected = getattr(again, method)(X), getattr(fresh, method)(X)
        assert found.tolist() == (pytest.approx(expected, abs=tolerance) if found.dtype == float else list(expected))


def cases():
    for target, (task, classes) in TARGETS.items():
        for entry in models_for(task, classes):
            yield target, {"kind": entry.kind}
            if classes and "class_weight" in entry.params_for(task):
                yield target, {"kind": entry.kind, "params": {"class_weight": "balanced"}}
            if classes == 2:
                yield target, {"kind": entry.kind, "threshold": 0.3}
                yield target, {"kind": entry.kind, "calibration": "sigmoid", "threshold": 0.3}
    for params in ({"multi_class": "ovr"}, {"solver": "liblinear"}, {"C": "none"}, {"l1_ratio": 0.5}):
        yield "three", {"kind": "logistic", "params": params}
    yield "three", {"kind": "svm", "calibration": "isotonic"}
    for l1_ratio in (0, 0.5):
        yield "number", {"kind": "penalised_linear", "params": {"l1_ratio": l1_ratio}}
        yield "three", {"kind": "penalised_logistic", "params": {"l1_ratio": l1_ratio}}


@pytest.mark.parametrize(("target", "model"), list(cases()), ids=str)
def test_a_clone_learns_as_a_fresh_fit_does(target, model):
    # Each of a calibration's folds has a C for its own rows.
    by_row = model["kind"] == "penalised_logistic" and "calibration" in model
    assert_refits(target, model, 0.02 if by_row else 1e-7)


@pytest.mark.parametrize("column", [{"unit": 1e7}, {"unit": 1000, "origin": 202401010000}], ids=["revenue", "stamp"])
@pytest.mark.parametrize(
    ("target", "kind"),
    [(name, entry.kind) for name in ("number", "two") for entry in models_for(TARGETS[name][0]) if entry.safeguard],
)
def test_so_it_does_with_a_column_at_risk(target, kind, column):
    assert_refits(target, {"kind": kind}, 1e-4, **column)


def test_a_refit_finds_the_column_at_risk_by_its_name():
    stale, X = fitted_model(rows := rows_of(1, 150, "two", unit=1e7), {"kind": "logistic"})
    moved = X.assign(new=0.0)[["new", *X]]
    assert clone(stale).fit(moved, rows["y"]).predict_proba(moved) == pytest.approx(stale.predict_proba(X), abs=1e-6)


@pytest.mark.parametrize("entry", STOCK_MODELS, ids=lambda entry: entry.kind)
def test_the_unfitted_model_fits_as_foldwise_does(entry):
    rows, model = rows_of(1, 150, "two" if "classification" in entry.estimators else "number"), {"kind": entry.kind}
    model |= {"params": FEW.get(entry.kind, {})} | ({"threshold": 0.3} if rows["y"].dtype != float else {})
    dataset, made = prepared(read(rows), target="y", model=model)
    fitted, X = fitted_model(rows, model)
    found = make_model(made.model, dataset.schema).fit(X, rows["y"])
    assert list(found.predict(X)) == pytest.approx(list(fitted.predict(X)))


@pytest.mark.parametrize("l1_ratio", [0, 0.5, 1])
@pytest.mark.parametrize(
    ("kind", "loss", "load"),
    [
        ("penalised_linear", "squares", load_diabetes),
        ("penalised_linear", "squares", load_breast_cancer),
        ("penalised_logistic", "logistic", load_breast_cancer),
    ],
)
def test_a_penalised_model_has_the_coefficients_of_its_path(kind, loss, load, l1_ratio):
    X, y = load(return_X_y=True, as_frame=True)
    model = {"kind": kind, "params": {"alpha": 0.03, "l1_ratio": l1_ratio}}
    dataset, made = prepared(read(X.assign(y=y)), target="y", model=model, split={"test_size": 0})
    targets = outputs(y.to_numpy(), len(dataset.schema.classes))
    path = fit_path(X.to_numpy(), targets, loss, l1_ratio, 0.03 * np.geomspace(30, 1, 8))
    (table,) = coefficients(dataset, made).tables.values()
    found, expected = table.set_index("column")["coefficient"][list(X)], path.coefficients[-1, 0]
    assert list(found == 0) == list(expected == 0)
    size = np.abs(expected * X.std()).max()
    assert list(found * X.std() / size) == pytest.approx(list(expected * X.std() / size), abs=0.01)
    pipeline = fit_recipe(dataset, made, dataset.train).pipeline
    scores = getattr(pipeline, "decision_function", pipeline.predict)(dataset.X(dataset.train))
    cut = 0.5 if loss == "squares" and dataset.schema.classes else 0
    assert scores + cut == pytest.approx(path.scores(X.to_numpy())[:, -1, 0], abs=2e-3 * scores.std())


@pytest.mark.parametrize("kind", ["logistic", "linear_discriminant"])
def test_coefficients_are_in_the_columns_own_units_behind_a_scaler(kind):
    rows = rows_of(1, 150, "two", unit=1e7)[["b", "a", "c", "d", "e", "y"]].assign(e=lambda rows: rows["e"] + 2020)
    dataset, made = prepared(read(rows), target="y", positive="mid", model={"kind": kind}, split={"test_size": 0})
    pipeline, X = fit_recipe(dataset, made, dataset.train).pipeline, dataset.X(dataset.train)
    for name, weight in coefficients(dataset, made).tables["mid"].itertuples(index=False):
        moved = pipeline.decision_function(X.assign(**{name: X[name] + X[name].std()}))
        assert moved - pipeline.decision_function(X) == pytest.approx(weight * X[name].std())


@pytest.mark.parametrize("options", [{}, {"calibration": "sigmoid", "threshold": 0.3}])
def test_importances_are_found_behind_a_scaler(options):
    rows = rows_of(1, 150, "two", unit=1e7).assign(y=lambda rows: rows["a"] > rows["a"].median())
    found = evaluate(*prepared(read(rows), target="y", model={"kind": "logistic"} | options), explain=True)
    assert importances(found.shuffled, "roc_auc")["column"][0] == "a"
