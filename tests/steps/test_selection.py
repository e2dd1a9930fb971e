import numpy as np
import pandas as pd
import pytest
from sklearn import feature_selection as fs
from sklearn.linear_model import ElasticNet, LogisticRegression, Ridge
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from core.errors import FoldwiseError
from core.evaluation.evaluate import evaluate
from core.evaluation.paths import penalty_path
from core.evaluation.stability import times_chosen
from core.pipeline.dataset import dataset_of
from tests.support import bundle_of, example, pipeline_of, raw_example, read, recipe, step, transformed

TARGETS = {"wine": "cultivar", "diabetes": "progression"}


def kept(key, one_step):
    return list(transformed(example(key), one_step, target=TARGETS[key], split={"test_size": 0}))


def sequential(model, direction):
    return fs.SequentialFeatureSelector(
        make_pipeline(StandardScaler(), model), n_features_to_select=4, direction=direction, cv=3
    )


@pytest.mark.parametrize(
    ("key", "ours", "theirs"),
    [
        ("wine", step("select_univariate", k=4), fs.SelectKBest(k=4)),
        ("wine", step("select_univariate", k=4, score_func="chi2"), fs.SelectKBest(fs.chi2, k=4)),
        ("diabetes", step("select_univariate", k=4, score_func="f_regression"), fs.SelectKBest(fs.f_regression, k=4)),
        (
            "wine",
            step("select_recursive"),
            make_pipeline(StandardScaler(), fs.RFE(LogisticRegression(), n_features_to_select=5)),
        ),
        (
            "diabetes",
            step("select_sequential", n_features_to_select=4, cv=3),
            sequential(KNeighborsRegressor(), "backward"),
        ),
        (
            "diabetes",
            step("select_sequential", n_features_to_select=4, cv=3, direction="forward", estimator="linear"),
            sequential(Ridge(), "forward"),
        ),
    ],
    ids=["f", "chi2", "f for regression", "recursive", "backward", "forward"],
)
def test_the_same_columns_as_scikit_learn(key, ours, theirs):
    X = raw_example(key)
    y = X.pop(TARGETS[key])
    assert kept(key, ours) == list(theirs.fit(X, y).get_feature_names_out())


@pytest.mark.parametrize("kind", ["select_l1", "select_forest"])
def test_selecting_for_a_number_keeps_the_columns_known_to_matter(kind):
    assert {"bmi", "s5"} <= set(kept("diabetes", step(kind))) < set(raw_example("diabetes").columns[:-1]) - {"s2"}


def test_the_filters():
    x = np.random.default_rng(0).normal(size=(200, 2))
    table = read(pd.DataFrame({"a": x[:, 0], "twin": -2 * x[:, 0], "b": x[:, 1], "rare": [1] + [0] * 199}))
    assert list(transformed(table, step("drop_constant"))) == ["a", "twin", "b"]
    gappy = read(pd.DataFrame({"a": x[:, 0], "few": [1, 2] + [np.nan] * 198}))
    assert list(transformed(gappy, step("drop_constant"))) == ["a"]
    assert list(transformed(table, step("drop_correlated"))) == ["a", "b", "rare"]


def test_chi2_names_a_negative_column():
    with pytest.raises(FoldwiseError, match="“alcohol” has less"):
        transformed(example("wine"), step("scale"), step("select_univariate", score_func="chi2"), target="cultivar")


@pytest.mark.slow
def test_choosing_twenty_of_two_thousand_noise_columns_cross_validates_at_chance():
    honest, leaky = [], []
    for seed in range(5):
        X = pd.DataFrame(np.random.default_rng(seed).normal(size=(100, 2000)).round(3)).add_prefix("c")
        y = np.arange(100) % 2
        made = recipe(target="y", split={"test_size": 0}, steps=[step("select_univariate", k=20)])
        for scores, columns in ((honest, X.columns), (leaky, fs.SelectKBest(k=20).fit(X, y).get_feature_names_out())):
            scores.append(evaluate(dataset_of(read(X[columns].assign(y=y)), made), made).cv("accuracy").mean)
    assert np.mean(honest) == pytest.approx(0.5, abs=0.07)
    assert np.mean(leaky) > 0.75


def test_choices_are_counted_under_the_users_own_names(penguins):
    made = recipe(target="species", steps=[step("one_hot"), step("select_univariate", k=5)])
    counts = times_chosen(dataset_of(penguins, made), made).set_index("column")["chosen in"]
    assert counts[["island", "flipper_length_mm", "sex", "year"]].tolist() == [5, 5, 0, 0]


@pytest.mark.parametrize("l1_ratio", [0, 0.5, 1])
def test_a_regression_path_and_its_exported_model_equal_scikit_learns(l1_ratio):
    made = recipe(target="progression", split={"test_size": 0})
    path = penalty_path(dataset_of(example("diabetes"), made), made, "squares", l1_ratio)
    X = raw_example("diabetes")
    y, curve = X.pop("progression"), path.curves["mse"]
    alpha = path.alphas[curve.conservative]
    model = ElasticNet(alpha, l1_ratio=l1_ratio) if l1_ratio else Ridge(alpha * len(y))
    theirs = make_pipeline(StandardScaler(), model).fit(X, (y - y.mean()) / y.std(ddof=0))
    np.testing.assert_allclose(path.coefficients[curve.conservative, 0], model.coef_, atol=1e-3)
    bundle = bundle_of(example("diabetes"), made.but(model=path.model(curve.conservative)))
    np.testing.assert_allclose(pipeline_of(bundle).predict(X), theirs.predict(X) * y.std(ddof=0) + y.mean(), atol=0.1)
    assert curve.pooled[curve.conservative] == pytest.approx(
        np.mean(np.square(bundle.evaluation.cv("rmse").folds)), rel=0.005
    )
    assert (
        curve.pooled[curve.conservative]
        <= curve.pooled.min() + curve.error[curve.best]
        < curve.pooled[curve.conservative - 1]
    )


def test_several_classes_get_a_logistic_path_each():
    made = recipe(target="cultivar", split={"test_size": 0}, cv={"folds": 2})
    path = penalty_path(dataset_of(example("wine"), made), made, "logistic", 1)
    X = raw_example("wine")
    is_second = X.pop("cultivar") == 2
    theirs = LogisticRegression(C=1 / (178 * path.alphas[30]), l1_ratio=1, solver="saga", tol=1e-8, max_iter=10_000)
    assert path.outputs == ("1", "2", "3")
    np.testing.assert_allclose(
        path.coefficients[30, 1], theirs.fit(StandardScaler().fit_transform(X), is_second).coef_[0], atol=1e-3
    )
