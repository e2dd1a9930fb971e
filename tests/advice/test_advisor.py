from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from benchmarks.faults import FAULTS, PLANTED, TABLES, clean, findings
from core.advice.advisor import advise, check_data, check_recipe, check_scores, try_fix
from core.advice.worth import worth_of_choices, worth_of_steps
from core.evaluation.evaluate import evaluate
from core.examples import EXAMPLES
from core.figures import comparison as figures
from core.pipeline.dataset import dataset_of
from tests.support import example, prepared, read, recipe, step


@pytest.mark.parametrize("table", TABLES)
def test_easy_tables_are_not_taken_for_leaky_ones(table):
    assert [each.kind for each in findings(clean(table), {}, seed=0)] == []


@pytest.mark.parametrize("name", FAULTS)
def test_a_planted_fault_is_found_and_its_fix_mends_it(name):
    fault = FAULTS[name]
    table = "breast_cancer" if "gap" in name else "wine" if fault.kind != "target_leak" else "diabetes"
    frame, fields = fault.plant(clean(table), fault.strengths[1], np.random.default_rng(1))
    table, made = read(frame), recipe(**{"target": "y", "steps": [step("scale")], "cv": {"folds": 3}, **fields})

    def of_its_kind(made):
        dataset = dataset_of(table, made)
        evaluation = evaluate(dataset, made) if fault.kind in ("no_signal", "overfit") else None
        return [each for each in advise(dataset, made, evaluation) if each.kind == fault.kind]

    (found,) = of_its_kind(made)
    assert PLANTED in found.columns or not fault.names_column
    assert ("is missing" in found.message or "is filled in" in found.message) == ("gap" in name)
    assert figures.evidence(found).figure.data
    assert found.fixed(made) != made
    left = of_its_kind(found.fixed(made))
    if fault.kind == "no_signal":  # no model mends a shuffled target, so the finding stays, and offers nothing more
        assert [each.remedy for each in left] == [None]
    else:
        assert not left


def test_a_model_that_can_bend_finds_the_signal_that_a_straight_one_misses():
    a, b = np.random.default_rng(0).normal(size=(2, 300))
    frame = pd.DataFrame({"a": a, "b": b, "y": np.where(a * b > 0, "p", "q")})
    dataset, made = prepared(read(frame), target="y", cv={"folds": 3})
    (found,) = check_scores(evaluate(dataset, made), made)
    assert found.kind == "no_signal"
    assert check_scores(evaluate(dataset, found.fixed(made)), found.fixed(made)) == []


def test_a_model_of_a_quantile_is_judged_by_its_own_loss():
    x, noise = np.random.default_rng(0).uniform(size=(2, 400))
    rows = read(pd.DataFrame({"x": x, "y": -x * np.log(noise)}))
    dataset, made = prepared(rows, target="y", model={"kind": "quantile", "params": {"quantile": 0.9}}, cv={"folds": 3})
    evaluation = evaluate(dataset, made)
    assert evaluation.cv("r2").mean < 0
    assert "no_signal" not in [each.kind for each in check_scores(evaluation, made)]


def test_a_threshold_does_not_hide_overfitting():
    dataset, made = prepared(read(clean("diabetes").assign(y=lambda rows: rows["y"] > 140)), target="y")

    def said(threshold):
        cut = made.but(model={"kind": "forest", "params": {"n_estimators": 10}, "threshold": threshold})
        return [each.kind for each in advise(dataset, cut, evaluate(dataset, cut))]

    assert said(0) == said(None) == ["overfit"]


def test_copies_that_few_distinct_values_explain_are_no_finding():
    random = np.random.default_rng(0)
    first = random.integers(3, size=600)
    frame = pd.DataFrame({"a": first, "b": first + random.integers(2, size=600), "c": random.integers(6, size=600)})
    assert findings(frame.assign(y=random.choice(["p", "q"], 600)), {}, 0) == []


def test_the_checks_read_no_test_rows_target():
    dataset, made = prepared(example("churn"), target="left")
    y, frame = dataset.target.y.copy(), dataset.table.frame.copy()
    y[dataset.test], frame.iloc[dataset.test, frame.columns.get_loc("left")] = 0, "no"
    spoiled = replace(dataset, target=replace(dataset.target, y=y), table=replace(dataset.table, frame=frame))
    messages = [[each.message for each in check_data(each, made)] for each in (dataset, spoiled)]
    assert messages[0] == messages[1] != []


def test_the_example_falls_to_the_truth_one_fix_at_a_time():
    table, made, scores = example("churn"), EXAMPLES["churn"].recipe().but(cv={"folds": 3}), []
    for kind, column in (("target_leak", "exit_survey"), ("group_overlap", "customer_id")):
        first = advise(dataset := dataset_of(table, made), made)[0]
        assert (first.kind, first.columns) == (kind, (column,))
        tried = try_fix(dataset, made, dataset_of(table, first.fixed(made)), made := first.fixed(made))
        scores += [tried.before.cv("accuracy").mean, tried.after.cv("accuracy").mean]
    assert scores[0] > 0.98 > scores[1] == scores[2] > 0.85 > 0.8 > scores[3]


def test_a_step_helps_hurts_or_does_nothing_measurable():
    a, b, noise = np.random.default_rng(0).normal(size=(3, 400))
    frame = pd.DataFrame({"a": a, "b": b, "noise": 1000 * noise, "y": np.where(a + b > 0, "p", "q")})
    steps = [step("impute"), step("scale"), step("drop_columns", ["b"])]
    found = worth_of_steps(*prepared(read(frame), target="y", steps=steps, model={"kind": "knn"}))
    assert list(found.table("accuracy")["verdict"]) == ["no measurable effect", "helps", "hurts"]
    assert list(found.table("error_rate")["gain"]) == pytest.approx(list(found.table("accuracy")["gain"]))
    assert "Helps: Step 2 (Scale)." in figures.worth(found.table("accuracy"), "accuracy").sentence


def test_a_steps_alternatives_are_weighed_against_none():
    dataset, made = prepared(
        example("wine"), target="cultivar", steps=[step("scale")], model={"kind": "knn"}, cv={"folds": 2}
    )
    table = worth_of_choices(dataset, made, 0).table("accuracy").set_index("step")
    assert (
        table.loc["Scale: robust", "with it"]
        == evaluate(dataset, made.but(steps=[step("scale", method="robust")])).cv("accuracy").mean
    )
    assert set(table["without it"]) == {evaluate(dataset, made.but(steps=[])).cv("accuracy").mean}
    assert "Scale: standard" not in table.index


@pytest.mark.parametrize("gaps", [False, True])
@pytest.mark.parametrize("rows", range(300, 306))
def test_a_constant_does_not_drift(rows, gaps):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"day": pd.date_range("2013-01-01", periods=rows), "y": random.normal(size=rows)})
    frame["year"] = np.where(gaps & (frame.index < 100), np.nan, 2013)
    assert check_data(*prepared(read(frame), target="y")) == []
    moving = frame.assign(price=frame.index / 100 + random.normal(size=rows))
    (found,) = check_data(*prepared(read(moving), target="y"))
    assert found.message.startswith("“price” changes along “day”")


@pytest.mark.parametrize("constant", [0.1, 0.3, 19.99])
def test_a_constant_is_not_a_narrow_column(constant):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(301, 3)), columns=["a", "b", "y"]).assign(rate=constant)
    assert check_recipe(*prepared(read(frame), target="y", model={"kind": "knn"})) == []
