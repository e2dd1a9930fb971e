"""Schemes, roles, calibration and resampling: what trains, and what judges it."""

import numpy as np
import pandas as pd
import pytest
from imblearn.over_sampling import SMOTE, RandomOverSampler
from imblearn.pipeline import make_pipeline
from imblearn.under_sampling import RandomUnderSampler
from sklearn import model_selection as ms
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsRegressor
from sklearn.preprocessing import StandardScaler, TargetEncoder
from sklearn.svm import SVC

from core.evaluation.evaluate import evaluate
from core.evaluation.sweeps import learning_curve, learning_sentence
from core.evaluation.timing import slowness
from core.figures.splits import split_diagram
from core.pipeline.fit import fit_recipe
from core.pipeline.fitter import Fitter
from core.pipeline.splits import inner_folds
from core.pipeline.stages import fit_steps
from tests.support import example, held_out_predictions, prepared, raw_example, read, step

SHUFFLED = {"shuffle": True, "random_state": 0}


def visits(seed=0, rows=240):
    random = np.random.default_rng(seed)
    who = random.integers(60, size=rows)
    day = pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(120, size=rows), "D")
    y = random.choice(["no", "yes"], 60)[who]
    return read(pd.DataFrame({"who": [f"p{each}" for each in who], "day": day, "x": random.normal(size=rows), "y": y}))


def wine(**fields):
    dataset, made = prepared(example("wine"), **{"target": "cultivar", "model": {"kind": "naive_bayes"}, **fields})
    return dataset, made, dataset.X(dataset.train), dataset.y(dataset.train)


@pytest.mark.parametrize(
    ("cv", "splitter"),
    [
        ({"repeats": 2, "folds": 3}, ms.RepeatedStratifiedKFold(n_splits=3, n_repeats=2, random_state=0)),
        ({"stratify": False}, ms.KFold(5, **SHUFFLED)),
    ],
)
def test_fold_scores_equal_cross_validate_on_the_compiled_pipeline(cv, splitter):
    dataset, made, X, y = wine(cv=cv, steps=[step("scale"), step("pca", n_components=3)])
    theirs = ms.cross_validate(clone(fit_recipe(dataset, made, dataset.train).pipeline), X, y, cv=splitter)
    found = evaluate(dataset, made)
    assert found.cv("accuracy").folds == pytest.approx(theirs["test_score"])
    assert sorted(found.out_of_fold().rows) == sorted(dataset.train)


def test_leave_one_out_is_scored_as_one_fold():
    dataset, made, X, y = wine(cv={"scheme": "leave_one_out"}, split={"test_size": 0.85})
    found = evaluate(dataset, made)
    assert found.cv("accuracy").mean == pytest.approx(
        ms.cross_val_score(GaussianNB(), X, y, cv=ms.LeaveOneOut()).mean()
    )
    assert found.baseline("roc_auc_ovr").mean == 0.5
    assert "26 rows, each left out once" in found.verdict("accuracy")


def test_the_bootstrap_scores_the_rows_not_drawn():
    dataset, made, X, y = wine(cv={"scheme": "bootstrap", "rounds": 4})
    place = pd.Series(range(len(X)), dataset.train)
    folds = [(place[train].to_numpy(), place[check].to_numpy()) for train, check in dataset.folds(made.cv, [])]
    assert all(len(train) == len(X) and set(check) == set(place) - set(train) for train, check in folds)
    expected = ms.cross_val_score(GaussianNB(), X, y, cv=folds)
    assert evaluate(dataset, made).cv("accuracy").folds == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("scheme", ["kfold", "holdout", "interleaved", "leave_one_out", "bootstrap"])
def test_no_group_crosses_a_split_and_no_training_row_is_later(scheme, seed):
    table = visits(seed)
    for roles in ({"who": "group"}, {"day": "time"}, {"who": "group", "day": "time"}):
        split = {"seed": seed, "gap": 3 * (len(roles) == 1), "test_size": 0.1}
        dataset, made = prepared(
            table, target="y", roles=roles, cv={"scheme": scheme, "repeats": 2, "rounds": 5}, split=split
        )
        assert not set(roles) & set(dataset.types)
        inner = [(fitter.rows, check) for fitter, check in Fitter(dataset, dataset.train)._inner]
        outer = [(dataset.train, dataset.test), *dataset.folds(made.cv, [])]
        for number, (train, check) in enumerate([*outer, *inner]):
            before, after = table.frame.iloc[train], table.frame.iloc[check]
            assert "who" not in roles or set(before["who"]).isdisjoint(after["who"])
            assert "day" not in roles or (after["day"].min() - before["day"].max()).days > split["gap"] * (
                number < len(outer)
            )
    assert "stays on one side" in split_diagram(dataset, made).sentence


def test_target_encoding_never_sees_a_rows_own_group():
    fields = {"target": "y", "roles": {"who": "group"}, "also_features": ["who"], "steps": [step("target_encode")]}
    dataset, made = prepared(visits(), **fields)
    codes = fit_steps(dataset, made, dataset.train).X["who"]
    assert codes.nunique() <= 5  # every group is new to the inner fold that encodes it, and gets that fold's prior
    assert abs(np.corrcoef(codes, dataset.y(dataset.train))[0, 1]) < 0.5


def test_under_a_time_role_codes_come_from_the_past_and_the_earliest_rows_get_the_prior_and_no_score():
    dataset, made = prepared(visits(), target="y", roles={"day": "time"}, steps=[step("target_encode")])
    flow, y, who = fit_steps(dataset, made, dataset.train), dataset.y(dataset.train), dataset.X(dataset.train)[["who"]]
    folds = inner_folds(flow.structure, 5, 0)
    assert flow.X["who"].iloc[folds[0][0]].to_numpy() == pytest.approx(y.mean())
    past, later = folds[-1]
    expected = TargetEncoder(target_type="binary").fit(who.iloc[past], y[past]).transform(who.iloc[later])
    assert flow.X["who"].iloc[later].to_numpy() == pytest.approx(expected.ravel())
    assert set(dataset.train) - set(evaluate(dataset, made).out_of_fold().rows) == set(dataset.train[folds[0][0]])


@pytest.mark.parametrize(
    ("kind", "sampler", "method", "key"),
    [
        ("oversample", RandomOverSampler, "sigmoid", "breast_cancer"),
        ("undersample", RandomUnderSampler, "isotonic", "breast_cancer"),
        ("smote", SMOTE, "sigmoid", "wine"),
    ],
)
def test_resampling_happens_inside_calibrations_folds(kind, sampler, method, key):
    model, target = {"kind": "svm", "calibration": method}, {"wine": "cultivar", "breast_cancer": "diagnosis"}[key]
    dataset, made = prepared(example(key), target=target, steps=[step("scale"), step(kind)], model=model)
    whole = make_pipeline(StandardScaler(), sampler(random_state=0), SVC())
    theirs = CalibratedClassifierCV(whole, method=method, cv=ms.StratifiedKFold(5, **SHUFFLED), ensemble=False)
    theirs.fit(dataset.X(dataset.train), dataset.y(dataset.train))
    ours = held_out_predictions(dataset, made, dataset.train, dataset.test)
    assert ours.scores == pytest.approx(theirs.predict_proba(dataset.X(dataset.test)), abs=1e-6)


def test_resampling_waits_for_target_encoding():
    dataset, made = prepared(visits(), target="y", steps=[step("oversample"), step("target_encode")])
    assert [each.step.kind for each in fit_steps(dataset, made, dataset.train).steps] == ["target_encode", "oversample"]


def test_breast_cancer_imbalance_and_upsampling_without_a_leak():
    frame = raw_example("breast_cancer")
    table = read(pd.concat([frame[frame["diagnosis"] == "B"], frame[frame["diagnosis"] == "M"].head(40)]))
    model = {"kind": "forest", "params": {"random_state": 1}}
    fields = {"split": {"test_size": 0}, "cv": {"shuffle": False}, "steps": [step("oversample", random_state=123)]}
    dataset, made = prepared(table, target="diagnosis", model=model, **fields)
    found = evaluate(dataset, made)
    assert found.baseline("accuracy").mean == pytest.approx(0.8992, abs=5e-5)
    assert list(fit_steps(dataset, made, dataset.train).steps[-1].learned()["become"]) == [357, 357]
    assert found.cv("recall").mean == pytest.approx(0.80, abs=0.05)


def test_a_slow_model_says_so_beforehand_and_a_sample_mends_it():
    random = np.random.default_rng(0)
    table = read(pd.DataFrame({"x": random.normal(size=60_000).round(2), "y": random.choice(["p", "q"], 60_000)}))
    dataset, made = prepared(table, target="y", model={"kind": "svm"})
    assert "48,000 training rows" in slowness(dataset, made)
    assert slowness(dataset, made.but(model={"kind": "logistic"})) is None
    assert slowness(dataset, made := made.but(model={"kind": "svm", "sample": 200})) is None
    assert fit_recipe(dataset, made, dataset.train).pipeline[-1].shape_fit_[0] == 200


def test_no_penalty_is_scikit_learns_infinite_c():
    dataset, made = prepared(
        visits(), target="y", roles={"who": "id", "day": "id"}, model={"kind": "logistic", "params": {"C": "none"}}
    )
    theirs = LogisticRegression(C=np.inf).fit(dataset.X(dataset.train), dataset.y(dataset.train))
    assert fit_recipe(dataset, made, dataset.train).pipeline[-1].coef_ == pytest.approx(theirs.coef_)


def test_the_bootstrap_finds_nothing_in_noise():
    random = np.random.default_rng(0)
    rows = pd.DataFrame(random.normal(size=(600, 4))).add_prefix("x").assign(y=random.permutation(["a", "b"] * 300))
    found = evaluate(
        *prepared(read(rows), target="y", model={"kind": "tree"}, cv={"scheme": "bootstrap", "rounds": 10})
    )
    assert [found.cv("accuracy").mean, found.cv("roc_auc").mean] == pytest.approx([0.5, 0.5], abs=0.04)


def test_under_a_time_role_the_learning_curve_runs_to_the_last_folds_rows():
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.normal(size=(600, 8))).add_prefix("x")
    y = X.prod(axis=1).clip(-1, 1) + X.sum(axis=1)
    table = read(X.assign(day=range(600), y=y))
    curve = learning_curve(*prepared(table, target="y", roles={"day": "time"}, model={"kind": "knn"}))
    assert curve.values[-1] == 400
    theirs = KNeighborsRegressor().fit(X[:400], y[:400]).score(X[400:480], y[400:480])
    assert curve.validation("r2")[-1].mean == pytest.approx(theirs)
    assert "still improving" in learning_sentence(curve, "r2")
