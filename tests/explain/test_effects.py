"""Effects against Shapley's own formula, against coefficients, and beside other steps."""

from itertools import combinations
from math import factorial

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestRegressor, VotingRegressor
from sklearn.linear_model import LinearRegression
from sklearn.neighbors import KNeighborsRegressor

from core.errors import FoldwiseError
from core.evaluation.evaluate import evaluate
from core.evaluation.segments import worst
from core.explain.blends import Blender
from core.explain.explainer import Effects, Explainer
from core.explain.reasons import reasons
from core.explain.training_rows import effects_on_some_rows, effects_out_of_fold, explainer_for, features_at
from core.explain.typical import ROWS, typical_draws
from core.pipeline.fit import fit_recipe
from tests.support import example, prepared, raw_example, read, step


def numbers(rows, columns, seed=0):
    return pd.DataFrame(np.random.default_rng(seed).normal(size=(rows, columns))).add_prefix("x")


def by_the_formula(predict, row, typical):
    def worth(names):
        return predict(typical.assign(**row[list(names)])).mean()

    count = len(row)
    worths = {frozenset(some): worth(some) for size in range(count + 1) for some in combinations(row.index, size)}
    return [
        sum(
            factorial(len(some)) * factorial(count - len(some) - 1) / factorial(count) * (worths[some | {name}] - value)
            for some, value in worths.items()
            if name not in some
        )
        for name in row.index
    ]


class Formula:
    def __init__(self, text):
        self.text = text

    def predict(self, X):
        return X.eval(self.text).to_numpy()


def test_a_blend_of_models_on_few_columns_gets_the_exact_shapley_values():
    X = numbers(120, 4)
    members = [("forest", RandomForestRegressor(3, random_state=0)), ("neighbours", KNeighborsRegressor())]
    model = VotingRegressor(members).fit(X, X.x0 * X.x1 * X.x2 + X.x3)
    found = Explainer([], model, X.tail(ROWS), ["y"]).explain(X.head(2))
    for row in range(2):
        exact = by_the_formula(model.predict, X.iloc[row], X.tail(ROWS))
        np.testing.assert_allclose(found.effects.iloc[row], exact, atol=1e-12)
    np.testing.assert_allclose(found.answers, model.predict(X.head(2)))


@pytest.mark.parametrize(
    ("formula", "error"),
    [("x0 * x1 + sin(x2) * x3 + x4 ** 2", 1e-12), ("x0 * x1 * x2 + tanh(x0 + x3 + x4 + x5)", 0.1)],
)
def test_more_columns_are_exact_for_pairs_and_close_beyond(formula, error):
    X, model = numbers(40, 7), Formula(formula)
    found = Explainer([], model, X.tail(ROWS), ["y"]).explain(X.head(1))
    exact = by_the_formula(model.predict, X.iloc[0], X.tail(ROWS))
    np.testing.assert_allclose(found.effects.iloc[0], exact, atol=error * np.abs(exact).max())
    assert found.effects["x6"].item() == 0
    np.testing.assert_allclose(found.answers, model.predict(X.head(1)))


@pytest.mark.parametrize("columns", [1, 3, 12])
def test_a_linear_model_gives_each_coefficient_times_the_distance_from_the_mean(columns):
    X = np.exp(numbers(200, columns))
    y = X @ np.arange(1, columns + 1) + numbers(200, 1, seed=1).x0
    dataset, made = prepared(read(X.assign(y=y)), target="y", steps=[step("scale")], split={"test_size": 0})
    found = effects_on_some_rows(dataset, made)
    np.testing.assert_allclose(found.effects, LinearRegression().fit(X, y).coef_ * (X - X.mean()), atol=1e-8)
    np.testing.assert_allclose(found.base, y.mean())


def test_typical_rows_keep_shares_gaps_and_links_and_are_nobodys():
    X = numbers(1000, 2)
    frame = X.assign(
        twin=X.x0 + X.x1 / 10,
        gappy=X.x1.mask(X.index % 4 == 0),
        code=np.where(X.x0 > 0, 10, 20),
        level=np.resize(list("aaab"), 1000),
        day=pd.date_range("2020-01-01", periods=1000),
        y=X.x0,
    )
    dataset, _ = prepared(read(frame), target="y")
    typical = typical_draws(dataset, np.arange(1000)).head(ROWS)
    assert typical.gappy.isna().mean() == (typical.level == "b").mean() == 0.25
    assert set(typical.code) == {10, 20}
    assert typical.day.isin(frame.day).all()
    assert typical.x0.corr(typical.twin) > 0.95 > 0.5 > abs(typical.x0.corr(typical.x1))
    assert not typical.x0.isin(frame.x0).any()


def test_whole_weights_give_the_typical_rows_of_repeated_rows():
    frame = numbers(200, 2).assign(level=np.resize(list("abc"), 200), w=np.resize([1, 5, 2], 200))
    weighted, _ = prepared(read(frame), target="x1", roles={"w": "weight"})
    repeated, _ = prepared(read(frame.loc[frame.index.repeat(frame.w)]), target="x1", roles={"w": "ignore"})
    one, other = (typical_draws(each, np.arange(each.table.rows)) for each in (weighted, repeated))
    np.testing.assert_allclose(sorted(one.x0), sorted(other.x0))
    assert sorted(one.level) == sorted(other.level)


@pytest.mark.parametrize(
    ("steps", "apart"),
    [
        ([step("missing_indicator"), step("impute", "numeric"), step("scale")], True),
        ([step("impute_knn", "numeric")], False),
        ([step("impute", "numeric"), step("polynomial", ["bill_length_mm", "year"])], False),
        ([step("interpolate", "numeric", order_by="year")], True),
    ],
)
def test_a_row_gets_the_same_effects_alone_and_among_others(steps, apart, monkeypatch):
    gappy = raw_example("penguins").assign(bill_depth_mm=lambda rows: rows.bill_depth_mm.mask(rows.index % 5 == 0))
    dataset, made = prepared(read(gappy), target="body_mass_g", steps=steps)
    pipeline = fit_recipe(dataset, made, dataset.train).pipeline
    explainer = explainer_for(pipeline.steps, dataset, dataset.train)
    left, past_the_steps = [], Blender.past_the_steps
    monkeypatch.setattr(Blender, "past_the_steps", lambda self: left.append(past_the_steps(self)) or left[-1])
    among = np.arange(10)
    features = features_at(pipeline.steps, dataset, made, among)
    together, alone = explainer.explain(features), explainer.explain(features, among[4:5])
    assert [not each.steps for each in left] == [apart]
    assert list(together.effects) == list(dataset.types)
    np.testing.assert_allclose(alone.effects.iloc[0], together.effects.iloc[4], atol=1e-6)
    np.testing.assert_allclose(together.answers, pipeline.predict(dataset.X(among)))


@pytest.mark.parametrize(
    ("target", "fields", "measure"),
    [
        ("species", {"model": {"kind": "tree"}}, "probability"),
        ("sex", {"model": {"kind": "ridge"}, "positive": "female", "roles": {"bill_length_mm": "time"}}, "score"),
        ("body_mass_g", {"roles": {"island": "group"}, "cv": {"folds": 2}}, "prediction"),
    ],
)
def test_the_worst_rows_add_up_to_their_out_of_fold_answers(target, fields, measure):
    dataset, made = prepared(example("penguins"), target=target, **fields)
    rows = worst(evaluate(dataset, made).out_of_fold()).taking(slice(6))
    found = effects_out_of_fold(dataset, made, rows.rows.tolist())
    names, positive = np.array(dataset.target.names), dataset.target.positive
    classes = rows.predicted if positive is None else np.full(6, positive)
    expected = rows.predicted if rows.scores is None else rows.scores[np.arange(6), classes]
    np.testing.assert_allclose(found.answers, expected, atol=1e-9)
    assert found.measure == measure
    assert list(found.of) == (list(names[classes]) if len(names) else [target] * 6)


def test_the_typical_rows_themselves_get_the_effects_that_each_gets_alone():
    dataset, made = prepared(example("houses"), target="price", target_transform="log")
    explainer = explainer_for(fit_recipe(dataset, made, dataset.train).pipeline.steps, dataset, dataset.train)
    together = explainer.explain_the_typical(dataset.X(dataset.train[:1]))
    np.testing.assert_allclose(together.effects[5:6], explainer.explain(explainer.typical[5:6]).effects, rtol=1e-9)


@pytest.mark.parametrize("kind", ["linear", "tree"])
def test_the_base_is_near_the_mean_answer_with_more_levels_than_typical_rows(kind):
    random = np.random.default_rng(1)
    shop, frame = random.integers(0, 80, 1500), numbers(1500, 2)
    frame = frame.assign(shop=[f"s{each}" for each in shop], y=random.gamma(0.5, 20, 80)[shop] + frame.x0 * frame.x1)
    dataset, made = prepared(read(frame), target="y", steps=[step("one_hot", max_categories=100)], model={"kind": kind})
    pipeline = fit_recipe(dataset, made, dataset.train).pipeline
    base = pipeline.predict(explainer_for(pipeline.steps, dataset, dataset.train).typical).mean()
    assert base == pytest.approx(pipeline.predict(dataset.X(dataset.train)).mean(), rel=0.02)


def test_of_several_classes_any_one_can_be_explained():
    dataset, made = prepared(read(raw_example("wine").iloc[::4, -4:]), target="cultivar", steps=[step("scale")])
    found, pipeline = effects_on_some_rows(dataset, made, "2"), fit_recipe(dataset, made, dataset.train).pipeline
    np.testing.assert_allclose(found.answers, pipeline.predict_proba(found.values)[:, 1])


def test_reasons_are_the_largest_effects_in_words():
    typical = pd.DataFrame(
        {
            "income": np.arange(ROWS) * 3000.0,
            "plan": "basic",
            "owns": np.arange(ROWS) % 2.0,
            "joined": pd.date_range("2020-01-01", periods=ROWS),
        }
    )
    values = pd.DataFrame(
        {"income": [12000, np.nan], "plan": "family", "owns": 1.0, "joined": pd.to_datetime(["2021-05-06"] * 2)}
    )
    effects = pd.DataFrame([[0.1812, -0.3, 0, 0.01], [-15300.4, 0, 2.5, 0]], columns=list(typical))
    found = reasons(Effects(effects, np.zeros(2), values, typical, "prediction", np.array(["y"] * 2)), 5)
    assert list(found) == [f"reason_{rank}" for rank in range(1, 6)]
    assert [list(row.dropna()) for _, row in found.iterrows()] == [
        ["plan is family: -0.3", "income 12,000 is low: +0.18", "joined 2021-05-06 is late: +0.01"],
        ["income is missing: -15,300", "owns is 1: +2.5"],
    ]


def test_too_many_features_are_refused_before_any_fit():
    dataset, made = prepared(read(numbers(8, 502)), target="x0")
    with pytest.raises(FoldwiseError, match="501 features, and effects are limited to 500"):
        effects_on_some_rows(dataset, made)
