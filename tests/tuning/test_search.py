"""The breast cancer figures are Raschka, Liu and Mirjalili's, from Machine Learning with PyTorch and Scikit-Learn."""

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import GridSearchCV, StratifiedKFold

from core.errors import FoldwiseError
from core.evaluation.engine import cross_validate_all
from core.evaluation.timing import Timing
from core.figures import tuning as figures
from core.pipeline.flow import Flow
from core.recipe.search import Range
from core.tuning.axis_text import parsed, written
from core.tuning.nested import nested
from core.tuning.search import estimate, planned, search
from core.tuning.space import dimensions
from core.tuning.strategies import METHODS
from tests.support import STOCK_MODELS, example, held_out_predictions, prepared, step

DECADES = [0.0001, 0.001, 0.01, 0.1, 1, 10, 100, 1000]
LOG_RANGE = {"low": 0.0001, "high": 1000, "log": True}


def cancer(values, positive="M", folds=10, **search):
    space = [
        {"model.C": values, "model.kernel": ["linear"]},
        {"model.C": values, "model.gamma": values, "model.kernel": ["rbf"]},
    ]
    return prepared(
        example("breast_cancer"),
        target="diagnosis",
        positive=positive,
        split={"seed": 1},
        cv={"folds": folds, "shuffle": False},
        steps=[step("scale")],
        model={"kind": "svm"},
        search={"space": space, **search},
    )


def wine(**fields):
    return prepared(example("wine"), **{"target": "cultivar", "cv": {"folds": 2}, "steps": [step("scale")], **fields})


def outcome(dataset, made):
    found = search(dataset, made)
    test = held_out_predictions(dataset, found.best.recipe, dataset.train, dataset.test)
    return found.best.params, found.best.scores[found.metric].mean, np.mean(test.actual == test.predicted)


@pytest.mark.slow
def test_breast_cancer_grid():
    params, score, test = outcome(*cancer(DECADES))
    assert params == {"model.C": 100, "model.gamma": 0.001, "model.kernel": "rbf"}
    assert (score, test) == (pytest.approx(0.98469, abs=1e-5), pytest.approx(0.974, abs=5e-4))


@pytest.mark.slow
def test_breast_cancer_random():
    params, score, _ = outcome(*cancer(LOG_RANGE, kind="random", candidates=20))
    assert params == {"model.C": pytest.approx(0.05971, abs=1e-5), "model.kernel": "linear"}
    assert score == pytest.approx(0.9781, abs=5e-5)


@pytest.mark.slow
def test_breast_cancer_halving():
    params, score, test = outcome(*cancer(LOG_RANGE, folds=5, kind="halving_random", factor=1.5))
    assert params == {"model.C": pytest.approx(4.9348, abs=1e-4), "model.kernel": "linear"}
    assert (score, test) == (pytest.approx(0.9618, abs=5e-5), pytest.approx(0.982, abs=5e-4))


def test_breast_cancer_f1_grid():
    params, score, _ = outcome(*cancer(DECADES[2:6], positive="B", metric="f1"))
    assert (params, score) == (
        {"model.C": 10, "model.gamma": 0.01, "model.kernel": "rbf"},
        pytest.approx(0.9862, abs=5e-5),
    )


@pytest.mark.slow
def test_breast_cancer_nested():
    dataset, svm = cancer(DECADES)
    depths = {"space": {"model.max_depth": [1, 2, 3, 4, 5, 6, 7, None]}}
    tree = svm.but(steps=(), model={"kind": "tree", "params": {"random_state": 0}}, search=depths)
    spreads = nested(dataset, {"svm": svm, "tree": tree}).comparison.spreads("accuracy")
    found = [value for name in ("svm", "tree") for value in (spreads[name].mean, spreads[name].std)]
    assert found == pytest.approx([0.974, 0.015, 0.934, 0.016], abs=5e-4)


def test_a_forests_first_trees_score_as_gridsearchcvs_smaller_forests(monkeypatch):
    grid = {"max_depth": [2, 4], "n_estimators": [2, 5, 9]}
    space = {f"model.{name}": values for name, values in grid.items()}
    dataset, made = wine(steps=[], model={"kind": "forest"}, search={"space": space, "metric": "neg_log_loss"})
    folds = StratifiedKFold(2, shuffle=True, random_state=0)
    theirs = GridSearchCV(RandomForestClassifier(random_state=0), grid, scoring="neg_log_loss", cv=folds)
    theirs.fit(dataset.X(dataset.train), dataset.y(dataset.train))

    sizes, fit = [], RandomForestClassifier.fit
    monkeypatch.setattr(
        RandomForestClassifier, "fit", lambda self, *a: sizes.append(self.n_estimators) or fit(self, *a)
    )
    ours = search(dataset, made)
    assert [-trial.scores["log_loss"].folds[1] for trial in ours.finalists] == pytest.approx(
        theirs.cv_results_["split1_test_score"]
    )
    assert ours.best.number == theirs.best_index_ + 1
    assert [size for size in sizes if size != 100] == [9] * 4  # 100 is the recipe's own, which times a fit


def test_unchanged_steps_are_fitted_once_in_each_fold(monkeypatch):
    dataset, made = wine()
    fitted, then = [], Flow.then
    monkeypatch.setattr(Flow, "then", lambda self, n, one, last: fitted.append(one.kind) or then(self, n, one, last))
    recipes = [
        made.but(steps=[step("scale"), step("pca", n_components=n)], model={"kind": "logistic", "params": {"C": C}})
        for C in (1, 10)
        for n in (2, 3)
    ]
    assert not any(each.error for each in cross_validate_all(dataset, recipes, dataset.folds(made.cv, [])))
    assert (fitted.count("scale"), fitted.count("pca")) == (2, 4)


@pytest.mark.parametrize("kind", METHODS)
def test_every_strategy_finds_a_good_candidate_and_its_charts_draw(kind):
    space = {"model.kernel": ["rbf", "linear"], "model.C": LOG_RANGE | {"points": 3}, "model.gamma": [0.01, 10]}
    dataset, made = wine(model={"kind": "svm"}, search={"kind": kind, "space": space, "candidates": 12})
    found = search(dataset, made)
    assert found.best.scores["accuracy"].mean > 0.93
    assert all(("model.gamma" in trial.params) == (trial.params["model.kernel"] == "rbf") for trial in found.trials)
    assert len({(str(trial.params), trial.rows) for trial in found.trials}) == len(found.trials) == len(found.table())
    assert estimate(dataset, made).fits == pytest.approx(
        2 * len(found.trials), rel=0 if kind in ("grid", "random") else 1
    )
    charts = (
        figures.best_so_far(found),
        figures.parallel_coordinates(found),
        figures.heat_map(found, "model.C", "model.gamma"),
    )
    assert all(chart.figure.data for chart in charts)


def test_steps_are_searched_swapped_and_switched_and_a_failure_does_not_end_it():
    space = {"scale.kind": ["scale", "quantile"], "pca.n_components": [1, 2, 99], "pca.enabled": [True, False]}
    found = search(*wine(steps=[step("scale"), step("pca")], search={"space": space}))
    assert len(found.trials) == 8
    assert list(found.failures()["Reason"].str.contains("asks for 99 components")) == [True, True]
    assert {trial.recipe.steps[0].kind for trial in found.finalists} == {"scale", "quantile"}


def test_an_edge_is_pointed_out_and_each_metric_names_its_winner():
    found = search(*wine(search={"space": {"model.C": [0.0001, 0.001, 0.01]}}))
    assert "“C”" in found.edge_warning()
    assert search(*wine(search={"space": {"model.C": [0.001, 3, 1e9]}, "metric": "accuracy"})).edge_warning() is None
    assert found.winners().set_index("Metric").loc["Log loss", "Parameters"] == "C = 0.01"


def test_the_time_budget_keeps_what_was_finished():
    found = search(*wine(search={"kind": "random", "candidates": 200, "seconds": 1e-6}))
    assert 0 < len(found.trials) < 200
    assert "time budget" in found.notes[-1]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"space": {"model.depth": [1]}}, "“model.depth”, which this recipe lacks"),
        ({"space": {"model.solver": {"low": 1, "high": 2}}}, "no number"),
        ({"space": {"model.C": []}}, "no value"),
        ({"metric": "r2"}, "no metric for this target"),
        ({"space": {"model.C": [-1]}}, "No candidate worked.*C must be"),
        ({"space": {f"model.{name}": list(range(1, 200)) for name in ("C", "max_iter")}}, "limit is 10,000"),
    ],
)
def test_a_search_that_cannot_work_says_why(given, message):
    with pytest.raises(FoldwiseError, match=message):
        search(*wine(search=given))


@pytest.mark.parametrize("entry", STOCK_MODELS, ids=lambda entry: entry.kind)
def test_every_model_has_a_default_space_that_survives_being_typed(entry):
    key, target = ("diabetes", "progression") if "regression" in entry.estimators else ("wine", "cultivar")
    dataset, made = prepared(example(key), target=target, model={"kind": entry.kind})
    plan = planned(dataset, made).plan
    assert len(plan.grid()) > 1
    for path, axis in plan.spaces[0].items():
        assert not plan.dimensions[path].numeric or parsed(written(axis), plan.dimensions[path]) == axis


def test_typed_values():
    dataset, made = wine()
    dimension = dimensions(made, dataset.schema)["model.C"]
    assert parsed("0.1 to 10 log", dimension) == Range(low=0.1, high=10, log=True)
    for wrong in ("10 to 1", "1,000", "big", ""):
        with pytest.raises(FoldwiseError):
            parsed(wrong, dimension)


def test_among_ties_the_chart_marks_the_winner():
    dataset, made = cancer([1])
    found = search(dataset, made.but(search={"space": {"model.gamma": [1e5, 1e6]}}, cv={"folds": 2}))
    first, second = sorted(found.trials, key=lambda trial: trial.number)
    assert first.scores["accuracy"].mean == second.scores["accuracy"].mean
    assert found.described(first.params) in figures.parallel_coordinates(found).sentence


def test_the_estimate_counts_the_trees_of_the_largest_forest_alone():
    dataset, made = cancer([1])

    def seconds(*trees):
        forest = made.but(model={"kind": "forest"}, search={"space": {"model.n_estimators": list(trees)}})
        return estimate(dataset, forest, Timing(0, 0.001)).seconds

    assert seconds(10, 200) == pytest.approx(seconds(200)) == pytest.approx(4 * seconds(50))


def test_a_threshold_holds_for_every_candidate_and_the_search_says_so():
    def searched(**model):
        fields = {"target": "diagnosis", "positive": "M", "cv": {"folds": 2}, "steps": [step("scale")]}
        plan = {"space": {"model.C": [0.01, 1]}, "metric": "recall"}
        return search(*prepared(example("breast_cancer"), **fields, model={"kind": "logistic", **model}, search=plan))

    usual, low = searched(), searched(threshold=0.02)
    for one, other in zip(*(sorted(each.trials, key=lambda t: t.number) for each in (usual, low)), strict=True):
        assert other.scores["recall"].mean > one.scores["recall"].mean
    assert "threshold, 0.02" in low.notes[0] and not usual.notes
