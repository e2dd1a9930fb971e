"""A row of weight 3 counts as three rows. Where chance or a count of rows rules that out, it is scikit-learn's fit."""

import pickle

import numpy as np
import pytest
import statsmodels.api as sm
from sklearn.calibration import CalibratedClassifierCV
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import mean_squared_error, roc_auc_score

from core.errors import FoldwiseError
from core.evaluation.coefficients import coefficients
from core.evaluation.paths import penalty_path
from core.models.catalog import MODELS, models_for
from core.pipeline.fit import fit_recipe
from core.pipeline.model import make_model
from core.pipeline.splits import inner_folds
from core.portable.adapted_model import AdaptedModel, sampled_rows
from tests.models.test_refit import FEW, METHODS, TARGETS, rows_of
from tests.support import prepared, read

WEIGHTS = np.random.default_rng(0).integers(1, 5, 90)
BY_ROWS = ("forest", "extra_trees", "boosting", "neural_net")
"""A forest draws as many rows as there are, a net goes by batches of rows, and the others count the rows in a node."""
SETTLED = {"svm": {"gamma": 0.1}, "tree": {"max_depth": 2}}
"""The usual gamma comes from the unweighted rows, and deep down a tree breaks ties by rounding."""


def table_of(target, **column):
    rows = rows_of(1, len(WEIGHTS), target, **column)
    return rows.assign(w=WEIGHTS * np.where(rows["y"] > rows["y"].iloc[0], 2, 1))


def repeated(rows):
    return rows.loc[rows.index.repeat(rows["w"])].drop(columns="w")


def ready(rows, model, **fields):
    table, roles = read(rows, columns={"a": {"kind": "numeric"}}), {"w": "weight"} if "w" in rows else {}
    return prepared(table, target="y", roles=roles, model=model, split={"test_size": 0}, **fields)


def fitted(rows, model, **fields):
    dataset, made = ready(rows, model, **fields)
    return pickle.loads(pickle.dumps(fit_recipe(dataset, made, dataset.train).pipeline))


def answers(model, X):
    return next(getattr(model, name) for name in reversed(METHODS) if hasattr(model, name))(X)


def assert_as_repeated(rows, model, tolerance=5e-3, **fields):
    model = model | {"params": (FEW | SETTLED).get(model["kind"], {}) | model.get("params", {})}
    X = rows[list("abcde")]
    found, expected, unweighted = (
        answers(fitted(each, model, **fields), X) for each in (rows, repeated(rows), rows.drop(columns="w"))
    )
    assert found == pytest.approx(expected, abs=tolerance * expected.std())
    assert found != pytest.approx(unweighted, abs=tolerance * expected.std())


def cases():
    for target, (task, classes) in TARGETS.items():
        for entry in models_for(task, classes):
            if entry.takes_weights and entry.kind not in BY_ROWS:
                yield target, {"kind": entry.kind}
                if classes > 2 and "class_weight" in entry.params_for(task):
                    yield target, {"kind": entry.kind, "params": {"class_weight": "balanced"}}
    yield "three", {"kind": "logistic", "params": {"multi_class": "ovr", "class_weight": "balanced"}}
    yield "two", {"kind": "logistic", "params": {"solver": "liblinear"}, "threshold": 0.3}


@pytest.mark.parametrize(("target", "model"), list(cases()), ids=str)
def test_whole_weights_equal_repeated_rows(target, model):
    assert_as_repeated(table_of(target), model)


@pytest.mark.parametrize(
    ("target", "kind"), [("number", "ridge"), ("two", "logistic"), ("two", "naive_bayes"), ("number", "tree")]
)
def test_so_they_do_with_a_column_at_risk(target, kind):
    assert_as_repeated(table_of(target, unit=1e5, origin=2e14), {"kind": kind})


@pytest.mark.parametrize("kind", BY_ROWS)
@pytest.mark.parametrize("target", ["number", "three"])
def test_those_that_go_by_rows_fit_as_scikit_learn_does_with_the_weights(target, kind):
    rows, model = table_of(target), {"kind": kind, "params": FEW[kind]}
    X, stock = rows[list("abcde")], MODELS[kind].estimators[TARGETS[target][0]](**FEW[kind], random_state=0)
    if kind == "neural_net":
        stock.set_params(alpha=1, hidden_layer_sizes=(8, 4), **MODELS[kind].fixed)
        model["params"] = FEW[kind] | ({"scale_target": False} if target == "number" else {})
    assert answers(fitted(rows, model), X) == pytest.approx(answers(stock.fit(X, rows["y"], rows["w"]), X))


@pytest.mark.parametrize("method", ["sigmoid", "isotonic"])
def test_a_calibration_is_weighted_in_its_folds_and_over_them(method):
    rows, model = table_of("two"), {"kind": "logistic", "calibration": method}
    X, folds = rows[list("abcde")], inner_folds(ready(rows, model)[0].structure, 5, 0)
    stock = CalibratedClassifierCV(LogisticRegression(), method=method, cv=folds, ensemble=False)
    expected = stock.fit(X, rows["y"], rows["w"]).predict_proba(X)
    assert fitted(rows, model).predict_proba(X) == pytest.approx(expected, abs=1e-6)


def test_a_sample_keeps_its_rows_weights_in_the_app_and_in_the_script():
    rows, model = table_of("number"), {"kind": "linear", "sample": 40}
    X, some = rows[list("abcde")], rows.iloc[sampled_rows(rows["y"].to_numpy(), 40, 0, False)]
    expected = LinearRegression().fit(some[list(X)], some["y"], some["w"]).predict(X)
    assert fitted(rows, model).predict(X) == pytest.approx(expected)
    dataset, made = ready(rows, model)
    adapted = AdaptedModel(make_model(made.model, dataset.schema), sample=40).fit(X, rows["y"], rows["w"])
    assert adapted.fitted_.predict(X) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("target", "model"), [("number", {"kind": "linear"}), ("two", {"kind": "logistic", "params": {"C": "none"}})]
)
def test_intervals_are_the_sandwich_whatever_the_scale_of_the_weights(target, model):
    rows = table_of(target)
    design, w = sm.add_constant(rows[list("abcde")]).to_numpy(), rows["w"].to_numpy()
    y, family = (
        (rows["y"], sm.families.Gaussian()) if target == "number" else (rows["y"] == "low", sm.families.Binomial())
    )
    fit = sm.GLM(y.to_numpy(float), design, family, freq_weights=w).fit()
    bread = np.linalg.inv(design.T * w * family.variance(fit.mu) @ design)
    errors = np.sqrt(np.diag(bread @ (design.T * (w * fit.resid_response) ** 2 @ design) @ bread))
    (table,) = coefficients(*ready(rows.assign(w=w * 1000), model)).tables.values()
    assert list(table["coefficient"]) == pytest.approx(fit.params[1:], rel=1e-5)
    assert list(table["high"] - table["coefficient"]) == pytest.approx(1.95996 * errors[1:], rel=1e-4)


@pytest.mark.parametrize(
    ("target", "loss", "l1_ratio"), [("number", "squares", 1), ("number", "squares", 0), ("two", "logistic", 1)]
)
def test_a_penalty_path_is_that_of_repeated_rows_and_is_judged_by_the_weights(target, loss, l1_ratio):
    rows = table_of(target)
    found, expected = (
        penalty_path(*ready(each, None, cv={"folds": 2}), loss, l1_ratio) for each in (rows, repeated(rows))
    )
    assert found.alphas == pytest.approx(expected.alphas)
    assert found.coefficients == pytest.approx(expected.coefficients, abs=1e-3)
    y, w = rows["y"][found.rows], rows["w"][found.rows]
    name, metric, y = ("mse", mean_squared_error, y) if loss == "squares" else ("auc", roc_auc_score, y == "low")
    assert found.curves[name].pooled[30] == pytest.approx(metric(y, found.scores[:, 30, 0], sample_weight=w))


def test_a_note_says_when_the_size_of_the_weights_sways_the_penalty():
    rows = table_of("number")
    for kind, factor, noted in (("ridge", 1000, True), ("ridge", 1, False), ("linear", 1000, False)):
        dataset, made = ready(rows.assign(w=rows["w"] * factor), {"kind": kind})
        assert ("weakens the model's penalty" in " ".join(fit_recipe(dataset, made, dataset.train).notes)) == noted


@pytest.mark.parametrize("kind", ["knn", "linear_discriminant"])
def test_a_model_that_takes_no_weights_says_so(kind):
    with pytest.raises(FoldwiseError, match=r"cannot take row weights\. Choose another model"):
        fitted(table_of("two"), {"kind": kind})


@pytest.mark.parametrize(("kind", "size"), [("logistic", 1e-4), ("boosting", 1e-4), ("svm", 1e5)])
def test_weights_that_a_model_cannot_work_with_count_as_if_their_mean_were_one(kind, size):
    rows = table_of("two")
    rows["w"] = rows["w"] / rows["w"].mean()
    answers = []
    for each in (rows, rows.assign(w=rows["w"] * size)):
        dataset, made = ready(each, {"kind": kind})
        fitted = fit_recipe(dataset, made, np.arange(len(rows)))
        answers.append(fitted.pipeline.decision_function(dataset.X(np.arange(len(rows)))))
    np.testing.assert_allclose(*answers, atol=1e-2 if kind == "svm" else 1e-6)
    assert "divided by their mean" in fitted.notes[-1]
