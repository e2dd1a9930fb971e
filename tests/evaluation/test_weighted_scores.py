from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as sk
from sklearn.calibration import calibration_curve
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.inspection import partial_dependence as their_dependence

from core.advice import questions
from core.evaluation import curves, segments
from core.evaluation.choosing import cut_fairly
from core.evaluation.comparison import compare_models
from core.evaluation.dependence import partial_dependence
from core.evaluation.evaluate import evaluate
from core.evaluation.metrics import score
from core.evaluation.predictions import Predictions
from core.evaluation.scoring import Scoring
from core.evaluation.tradeoff import Tradeoff
from core.evaluation.weighing import correlation, quantiles
from core.figures import class_curves, thresholds
from core.figures import evaluation as figures
from core.pipeline.check import some_rows
from core.pipeline.fitter import Fitter
from core.pipeline.target import Target
from core.portable.fair_cuts import cut_by_the_others
from core.recipe.rule import Rule
from tests.support import prepared, read

RULES = [
    Rule("cost", false_negative=3),
    Rule("cost", false_negative=3, share=0.2),
    Rule("metric", metric="mcc"),
    Rule("recall", least=0.7),
    Rule("precision", least=0.7),
    Rule("capacity", top=20, among=100),
    Rule("capacity", top=300),
]


def made_up(classes, rows=400):
    """With ties, and whole weights that go with the answer."""
    random = np.random.default_rng(classes)
    if not classes:
        y = random.gamma(2, size=rows)
        target = Target("y", "regression", y, weights=random.integers(1, 4, rows) + 3.0 * (y > 3))
        return Predictions.of(target, np.arange(rows), y * random.lognormal(0, 0.4, rows)), target
    y = random.integers(classes, size=rows)
    scores = (random.random((rows, classes)) + 0.4 * np.eye(classes)[y]).round(1) + 0.05
    scores /= scores.sum(axis=1, keepdims=True)
    names, weights = tuple("abc"[:classes]), random.integers(1, 4, rows) + 3.0 * (y == 1) * (scores[:, 1] < 0.6)
    target = Target("y", "classification", y, names, names, weights=weights)
    if classes == 2:
        target = replace(target, positive=1, within=random.integers(-1, 70, rows))
    return Predictions.of(target, np.arange(rows), scores.argmax(axis=1), scores), target


def repeated(found):
    return replace(found.taking(np.repeat(found.rows, found.weights.astype(int))), weights=None)


def survey(target, scale=1.0, **fields):
    random = np.random.default_rng(0)
    x, z = random.normal(size=(2, 200))
    frame = pd.DataFrame({"x": x, "z": z, "w": scale * (random.integers(1, 4, 200) + 9 * (z > 1))})
    amount = x + z + random.normal(size=200)
    frame[target] = amount if target == "amount" else np.where(amount > 0.5, "yes", "no")
    return prepared(read(frame), target=target, roles={"w": "weight"}, **fields)


@pytest.mark.parametrize("scale", [1, 1e-6])
@pytest.mark.parametrize("classes", [0, 2, 3])
def test_every_metric_equals_scikit_learns_and_that_of_repeated_rows(classes, scale):
    found, target = made_up(classes)
    y, guess, by = found.actual, found.predicted, {"sample_weight": found.weights}
    if classes:
        expected = {
            "accuracy": sk.accuracy_score(y, guess, **by),
            "balanced_accuracy": sk.balanced_accuracy_score(y, guess, **by),
            "error_rate": sk.zero_one_loss(y, guess, **by),
            "mcc": sk.matthews_corrcoef(y, guess, **by),
            "log_loss": sk.log_loss(y, found.scores, **by),
            "brier_score": sk.brier_score_loss(y, found.scores, **by),
        }
        for how in ("micro", "macro", "weighted", *["binary"] * (classes == 2)):
            names = (f"{name}_{how}".removesuffix("_binary") for name in ("precision", "recall", "f1"))
            expected |= zip(names, sk.precision_recall_fscore_support(y, guess, average=how, **by), strict=False)
    else:
        expected = {
            "r2": sk.r2_score(y, guess, **by),
            "rmse": sk.root_mean_squared_error(y, guess, **by),
            "mae": sk.mean_absolute_error(y, guess, **by),
            "percentage_error": 100 * sk.mean_absolute_percentage_error(y, guess, **by),
            "poisson_deviance": sk.mean_poisson_deviance(y, guess, **by),
            "gamma_deviance": sk.mean_gamma_deviance(y, guess, **by),
            "tweedie_deviance": sk.mean_tweedie_deviance(y, guess, power=1.5, **by),
            "quantile_loss": sk.mean_pinball_loss(y, guess, **by),
        }
    if classes == 3:
        expected["roc_auc_ovr"] = sk.roc_auc_score(y, found.scores, multi_class="ovr", **by)
    if classes == 2:
        own, specificity = found.scores[:, 1], sk.recall_score(y, guess, pos_label=0, **by)
        groups = [rows for group in range(70) if len(set(y[rows := target.within == group])) == 2]
        expected |= {
            "specificity": specificity,
            "false_positive_rate": 1 - specificity,
            "roc_auc": sk.roc_auc_score(y, own, **by),
            "average_precision": sk.average_precision_score(y, own, **by),
            "roc_auc_within": np.mean([sk.roc_auc_score(y[g], own[g], sample_weight=found.weights[g]) for g in groups]),
        }
    ours = score(replace(found, weights=found.weights * scale), target)
    assert ours == pytest.approx(expected)
    assert ours == pytest.approx(score(repeated(found), target))
    assert ours != pytest.approx(score(replace(found, weights=None), target), rel=0.01)


@pytest.mark.parametrize("classes", [2, 3])
def test_curves_equal_those_of_repeated_rows(classes):
    found, target = made_up(classes)
    for kind in ("roc", "precision_recall", "gain", "lift", "calibration"):
        draw = getattr(curves, f"{kind}_curves")
        for ours, theirs in zip(draw(found, target), draw(repeated(found), target), strict=True):
            assert [*ours.x, *ours.y, ours.area, ours.chance] == pytest.approx(
                [*theirs.x, *theirs.y, theirs.area, theirs.chance]
            )
    table, plain = Scoring(found, target).class_table(), Scoring(repeated(found), target).class_table()
    pd.testing.assert_frame_equal(table.assign(Rows=table.pop("Weight").astype(int))[list(plain)], plain)
    assert list(table["Rows"][:classes]) == list(np.bincount(found.actual))


def test_curves_equal_scikit_learns():
    found, target = made_up(2)
    y, own, by = found.actual, found.scores[:, 1], {"sample_weight": found.weights}
    (roc,), (pr,) = curves.roc_curves(found, target), curves.precision_recall_curves(found, target)
    false_alarms, recall, _ = sk.roc_curve(y, own, drop_intermediate=False, **by)
    assert [*roc.x, *roc.y] == pytest.approx([*false_alarms, *recall])
    precision, recall, _ = sk.precision_recall_curve(y, own, **by)
    assert [*pr.x, *pr.y] == pytest.approx([*recall[::-1], *precision[::-1]])
    (curve,), rows = curves.calibration_curves(found, target), repeated(found)
    actual, said = calibration_curve(rows.actual, rows.scores[:, 1], n_bins=12, strategy="quantile")
    assert [*curve.x, *curve.y] == pytest.approx([*said, *actual])
    assert curves.confusion(found, target).counts == pytest.approx(sk.confusion_matrix(y, found.predicted, **by))


@pytest.mark.parametrize("rule", RULES)
def test_thresholds_and_fair_cuts_equal_those_of_repeated_rows(rule):
    found, target = made_up(2)
    ours, theirs = Tradeoff.of(found, target, rule.share), Tradeoff.of(repeated(found), target, rule.share)
    threshold = ours.chosen(rule)
    assert threshold == theirs.chosen(rule)
    assert ours.costs(rule) / ours.total == pytest.approx(theirs.costs(rule) / theirs.total)

    rows = repeated(found)
    copies = pd.DataFrame({"row": range(len(rows.rows)), "positive": rows.actual == 1, "score": rows.scores[:, 1]})
    flagged = cut_by_the_others([copies[rows.rows % 3 == each] for each in range(3)], threshold, rule, True, None)
    dataset = replace(survey("answer")[0], target=target)
    folds = cut_fairly([found.taking(found.rows % 3 == each) for each in range(3)], dataset, threshold, rule)
    assert len(folds) == 3
    for fold, expected in zip(folds, flagged, strict=True):
        assert list(np.repeat(fold.predicted == 1, fold.weights.astype(int))) == list(expected)


def test_misses_are_summed_up_as_those_of_repeated_rows():
    found, target = made_up(0)
    rows, levels = repeated(found), np.linspace(0, 1, 41)
    assert quantiles(found.actual, levels, found.weights) == pytest.approx(np.quantile(rows.actual, levels))
    assert quantiles(found.actual, levels, np.full(400, 1e-4)) == pytest.approx(np.quantile(found.actual, levels))
    assert correlation(found.actual, found.predicted, found.weights) == pytest.approx(
        np.corrcoef(rows.actual, rows.predicted)[0, 1]
    )
    ours, theirs = (figures.predicted_against_actual(each, target).sentence for each in (found, rows))
    assert ours == f"{theirs} That is by weight; the picture shows each row once."
    ours, theirs = (figures.residual_qq(each, target).numbers["value"].median() for each in (found, rows))
    assert ours == pytest.approx(theirs, abs=0.01)


def test_no_chart_calls_a_sum_of_weights_rows():
    found, target = made_up(2)
    found = replace(found, weights=found.weights / 5000)
    matrices = figures.confusion_matrix(found, target), thresholds.matrix(Tradeoff.of(found, target), 0.5, target)
    for chart in matrices:
        assert np.sum(chart.figure.data[0].z, axis=1) == pytest.approx([1, 1])
        assert chart.numbers[["a", "b"]].to_numpy().sum() == pytest.approx(found.weights.sum())
        assert "rows" not in chart.figure.data[0].hovertemplate + chart.sentence.replace("rows' weights", "")
    for chart in (class_curves.gain(found, target), class_curves.lift(found, target)):
        assert chart.figure.layout.xaxis.title.text == "Share of the weight taken, best first"


@pytest.mark.parametrize(
    ("name", "metric", "theirs", "dummy"),
    [
        ("amount", "rmse", sk.root_mean_squared_error, DummyRegressor()),
        ("answer", "accuracy", sk.accuracy_score, DummyClassifier()),
    ],
)
def test_an_evaluation_is_weighted_throughout_and_says_so(name, metric, theirs, dummy):
    dataset, made = survey(name)
    found, y, weights = evaluate(dataset, made, explain=True), dataset.target.y, dataset.target.weights
    folds = [*dataset.folds(made.cv, []), (dataset.train, dataset.test)]
    for (train, rows), fold in zip(folds, [*found.folds, found.test], strict=True):
        guesses = dummy.fit(train, y[train], weights[train]).predict(rows)
        assert fold.baseline[metric] == pytest.approx(theirs(y[rows], guesses, sample_weight=weights[rows]))
        predicted = fold.predictions.predicted
        assert fold.scores[metric] == pytest.approx(theirs(y[rows], predicted, sample_weight=weights[rows]))
    assert [each.intact[metric] for each in found.shuffled] == pytest.approx(found.cv(metric).folds)
    assert "weighted by “w”" in found.verdict(metric)
    assert found.to_data()["weighted_by"] == "w"

    pooled = found.out_of_fold()
    table = segments.by_segment(pooled, dataset, "w", metric)
    assert (table["rows"].sum(), table["weight"].sum()) == (len(dataset.train), weights[dataset.train].sum())


def test_heavier_weights_are_no_more_evidence():
    light, heavy = (compare_models(*survey("amount", scale), ["linear"]).table("rmse") for scale in (1, 1e6))
    assert list(light["p, Holm"]) == pytest.approx(list(heavy["p, Holm"]), nan_ok=True)


def test_partial_dependence_equals_scikit_learns():
    dataset, made = survey("amount")
    ours, rows = partial_dependence(dataset, made).curves["x"], some_rows(dataset, 200)
    model, grid = Fitter(dataset, dataset.train).fit(made).estimator, {"x": ours.index.to_numpy()}
    theirs = their_dependence(
        model, dataset.X(rows), ["x"], sample_weight=dataset.target.weights[rows], custom_values=grid
    )
    assert list(ours["amount"]) == pytest.approx(theirs["average"][0])


def test_the_advisors_sample_keeps_each_rows_weight(monkeypatch):
    monkeypatch.setattr(questions, "SAMPLE_ROWS", 50)
    sample = questions.sampled(survey("amount")[0])
    assert sample.table.rows == 50
    assert list(sample.target.weights) == list(sample.table.frame["w"])
