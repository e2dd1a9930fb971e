import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats
from sklearn import metrics as sk
from sklearn.calibration import calibration_curve
from sklearn.inspection import partial_dependence as their_dependence
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeRegressor

from core.errors import FoldwiseError
from core.evaluation import curves, segments
from core.evaluation.coefficients import coefficients
from core.evaluation.comparison import compare_models, compare_remedies
from core.evaluation.dependence import partial_dependence
from core.evaluation.evaluate import evaluate, with_choices
from core.evaluation.importance import importances
from core.evaluation.metrics import score
from core.evaluation.predictions import Predictions
from core.evaluation.ranking import auc_within
from core.evaluation.tradeoff import Tradeoff
from core.figures import class_curves, thresholds
from core.pipeline.check import some_rows
from core.pipeline.target import Target
from core.recipe.rule import Rule
from core.table.read import read_table
from core.table.source import Source
from tests.support import bundle_of, example, pipeline_of, prepared, raw_example, read, step


def made_up(seed, classes=2, rows=300):
    random = np.random.default_rng(seed)
    y = random.integers(classes, size=rows)
    scores = (random.random((rows, classes)) + 0.4 * np.eye(classes)[y]).round(1) + 0.05  # with ties
    scores /= scores.sum(axis=1, keepdims=True)
    names = tuple("abcd"[:classes])
    target = Target("y", "classification", y, names, names, seed % 2 if classes == 2 else None)
    return Predictions(np.arange(rows), y, scores.argmax(axis=1), scores), target


def cancer(**fields):
    return prepared(example("breast_cancer"), **{"target": "diagnosis", "steps": [step("scale")], **fields})


@pytest.mark.parametrize(("seed", "classes"), [(0, 2), (1, 2), (2, 4)])
def test_metrics_equal_scikit_learns(seed, classes):
    found, target = made_up(seed, classes)
    y, guess = found.actual, found.predicted
    expected = {
        "error_rate": sk.zero_one_loss(y, guess),
        "mcc": sk.matthews_corrcoef(y, guess),
        "log_loss": sk.log_loss(y, found.scores),
        "brier_score": sk.brier_score_loss(y, found.scores),
    }
    for name, function in {"precision": sk.precision_score, "recall": sk.recall_score, "f1": sk.f1_score}.items():
        expected |= {f"{name}_{how}": function(y, guess, average=how) for how in ("micro", "macro", "weighted")}
    if classes == 2:
        specificity, own = sk.recall_score(y, guess, pos_label=1 - target.positive), found.scores[:, target.positive]
        expected |= {"specificity": specificity, "false_positive_rate": 1 - specificity}
        expected["roc_auc"] = sk.roc_auc_score(y == target.positive, own)
        expected["average_precision"] = sk.average_precision_score(y == target.positive, own)
        (curve,) = curves.calibration_curves(found, target)
        actual, said = calibration_curve(y == target.positive, own, n_bins=10, strategy="quantile")
        assert [*curve.x, *curve.y] == pytest.approx([*said, *actual])
    ours = score(found, target)
    assert {name: ours[name] for name in expected} == pytest.approx(expected)


@pytest.mark.parametrize(
    ("actual", "predicted", "expected"),
    [
        ([1, 3], [2, 2], [0, 1, 1]),
        ([1], [3], [np.nan, 2, 2]),
        ([2, 2], [2, 2], [1, 0, 0]),
        ([2, 2], [1, 3], [0, 1, 1]),
        ([1, 3], [1, np.inf], [-np.inf, np.inf, np.inf]),
        ([1, 3], [1, np.nan], [np.nan] * 3),
    ],
)
def test_regression_scores_of_one_row_a_constant_and_an_overflow(actual, predicted, expected):
    y = np.array(actual, float)
    found = score(Predictions(np.arange(len(y)), y, np.array(predicted, float)), Target("y", "regression", y))
    assert [found[name] for name in ("r2", "rmse", "mae")] == pytest.approx(expected, nan_ok=True)


def test_auc_within_groups_skips_and_counts_one_class_groups():
    found, _ = made_up(0)
    groups, scores = np.random.default_rng(9).integers(90, size=300), found.scores[:, 1]
    each = [(found.actual[groups == group], scores[groups == group]) for group in np.unique(groups)]
    areas = [sk.roc_auc_score(*pair) for pair in each if len(set(pair[0])) == 2]
    ours = auc_within(found.actual == 1, scores, groups)
    assert (ours.mean, ours.groups, ours.skipped) == (pytest.approx(np.mean(areas)), len(areas), len(each) - len(areas))


def test_an_always_no_model_has_no_recall_for_yes():
    table = read(pd.DataFrame({"x": [1.5, 2.5] * 50, "y": ["no"] * 90 + ["yes"] * 10}))
    found = evaluate(*prepared(table, target="y", positive="yes", auc_within="x"))
    assert [found.cv(name).mean for name in ("recall", "accuracy", "specificity", "roc_auc_within")] == pytest.approx(
        [0, 0.9, 1, 0.5]
    )


def test_breast_cancer_mean_roc_and_mcc():
    frame = raw_example("breast_cancer")
    fields = {"target": "diagnosis", "split": {"seed": 1}, "cv": {"folds": 3, "shuffle": False}}
    model, steps = {"kind": "logistic", "params": {"C": 100}}, [step("scale"), step("pca", n_components=2)]
    found = evaluate(*prepared(read(frame.iloc[:, [4, 14, 30]]), steps=steps, model=model, **fields))
    mean = curves.mean_roc([fold.predictions for fold in found.folds], 1)
    assert [*mean.areas, mean.area] == pytest.approx([0.7335, 0.7586, 0.7859, 0.758], abs=0.002)
    assert evaluate(*cancer(model={"kind": "svm"}, **fields)).test.scores["mcc"] == pytest.approx(0.943, abs=5e-4)


def test_sonar_matrices_and_costs(sonar_path):
    model = {"kind": "penalised_linear", "params": {"alpha": 0.017718, "l1_ratio": 0.8}}
    fields = {"positive": "M", "split": {"test_size": 0}, "cv": {"folds": 10, "scheme": "interleaved"}}
    found = evaluate(*prepared(read_table(Source.from_path(sonar_path)), target="V60", model=model, **fields))
    tradeoff = Tradeoff.of(found.out_of_fold(), found.target)
    cuts = [tradeoff.chosen(Rule("capacity", top=top)) for top in (53, 105, 157)]
    assert [tradeoff.matrix(cut) for cut in cuts] == [(49, 4, 62, 93), (85, 20, 26, 77), (107, 50, 4, 47)]
    for rule, costs in ((Rule("cost", 1, 1), [66, 46, 54]), (Rule("cost", 10, 1), [102, 226, 504])):
        assert [tradeoff.costs(rule)[tradeoff.position(cut)] for cut in cuts] == costs


@pytest.mark.parametrize("seed", range(4))
def test_each_rule_picks_what_trying_every_cut_would(seed):
    found, target = made_up(seed)
    is_it, scores, share = found.actual == target.positive, found.scores[:, target.positive], [None, 0.1][seed // 2]
    weights = None if share is None else np.where(is_it, share / is_it.mean(), (1 - share) / (1 - is_it.mean()))

    def at(cut):
        (_, fp), (fn, tp) = sk.confusion_matrix(is_it, scores >= cut, sample_weight=weights)
        return {
            "cost": -(2 * fp + 5 * fn),
            "f1": 2 * tp / (2 * tp + fp + fn),
            "recall": tp / (tp + fn),
            "precision": tp / (tp + fp or 1),
        }

    every, tradeoff = pd.DataFrame(map(at, [*np.unique(scores), 1])), Tradeoff.of(found, target, share)
    assert at(tradeoff.chosen(Rule("cost", 2, 5)))["cost"] == pytest.approx(every["cost"].max())
    assert at(tradeoff.chosen(Rule("metric")))["f1"] == pytest.approx(every["f1"].max())
    for goal, other in (("recall", "precision"), ("precision", "recall")):
        assert at(tradeoff.chosen(Rule(goal, least=0.8)))[other] == pytest.approx(
            every[other][every[goal] >= 0.8].max()
        )


def test_a_precision_out_of_reach_is_refused():
    target = Target("y", "classification", np.array([0, 1]), ("a", "b"), ("a", "b"), 1)
    tradeoff = Tradeoff.of(
        Predictions(np.arange(2), target.y, 1 - target.y, np.array([[0.2, 0.8], [0.7, 0.3]])), target
    )
    with pytest.raises(FoldwiseError, match="the most is 50%"):
        tradeoff.chosen(Rule("precision"))


@pytest.mark.parametrize(
    ("model", "positive"),
    [({"kind": "svm", "threshold": -0.7}, "B"), ({"kind": "svm", "calibration": "sigmoid", "threshold": 0.05}, "M")],
)
def test_the_threshold_holds_in_every_metric_and_in_the_pickle(model, positive):
    dataset, made = cancer(model=model, positive=positive, cv={"folds": 2})
    plain, bundle = evaluate(dataset, made.with_threshold(None)), bundle_of(example("breast_cancer"), made)
    assert with_choices(plain, dataset, made).to_data() == bundle.evaluation.to_data()
    assert bundle.evaluation.cv("precision").mean < plain.cv("precision").mean
    assert "optimistic" in bundle.evaluation.notes[-1]
    pipeline, rows = pipeline_of(bundle), raw_example("breast_cancer")
    scores = pipeline.predict_proba(rows)[:, 1] if "calibration" in model else -pipeline.decision_function(rows)
    assert list(pipeline.predict(rows) == positive) == list(scores >= model["threshold"])


def test_curves_of_many_rows_stay_under_the_chart_size_limit():
    random = np.random.default_rng(0)
    scores = random.random(300_000)
    y = (random.random(len(scores)) < scores).astype(int)
    target = Target("y", "classification", y, ("a", "b"), ("a", "b"), 1)
    found = Predictions(np.arange(len(y)), y, scores.round().astype(int), np.column_stack([1 - scores, scores]))
    charts = [
        draw(found, target)
        for draw in (class_curves.roc, class_curves.precision_recall, class_curves.gain, class_curves.lift)
    ]
    charts.append(thresholds.against_threshold(Tradeoff.of(found, target), Rule("metric"), 0.5))
    assert max(len(chart.figure.to_json()) for chart in charts) < 150_000
    assert curves.lift_curves(found, target)[0].area == pytest.approx(0.95 / 0.5, abs=0.02)


def test_comparing_models_by_the_corrected_t_test_with_holms_adjustment():
    dataset, made = cancer()
    found = compare_models(dataset, made, ["tree", "logistic", "naive_bayes"])
    table, spreads = found.table("accuracy"), found.spreads("accuracy")
    assert spreads["Logistic regression"] == evaluate(dataset, made).cv("accuracy")
    best, *others = (np.array(each.folds) for each in spreads.values())
    t = [stats.ttest_rel(best, other).statistic * np.sqrt((1 / 5) / (1 / 5 + 1 / 4)) for other in others]
    expected = sm.stats.multipletests(2 * stats.t.sf(np.abs(t), 4), method="holm")[1]
    assert list(table["p, Holm"][1:]) == pytest.approx(expected)
    assert (table["Name"][0], table["Against the best"].iloc[-1]) == ("Logistic regression", "Worse")


def test_compared_models_share_the_recipes_class_weights_or_are_named():
    weighed = {"kind": "logistic", "params": {"class_weight": "balanced", "C": 3}}
    dataset, made = prepared(example("wine"), target="cultivar", steps=[step("scale")], model=weighed, cv={"folds": 2})
    found = compare_models(dataset, made, ["logistic", "tree", "knn"])
    params = [each.recipe.model.params for each in found.results.values()]
    assert params == [weighed["params"], {"class_weight": "balanced"}, {}]
    assert "ran without: k-nearest neighbours." in found.notes[0]


def test_every_remedy_for_imbalance_raises_recall():
    random = np.random.default_rng(0)
    x = random.normal(size=500)
    table = read(pd.DataFrame({"x": x, "y": np.where(x + random.normal(size=500) > 1.9, "yes", "no")}))
    recall = (
        compare_remedies(*prepared(table, target="y", cv={"folds": 2})).means(["recall"]).set_index("Name")["Recall"]
    )
    assert min(recall[["Class weights", "Up-sample", "Down-sample", "SMOTE"]]) > recall["No remedy"] + 0.2
    assert recall["Baseline"] == 0


def known_truth(rows=400):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"x": random.normal(size=rows), "noise": random.normal(size=rows), "kind": random.choice(list("pqr"), rows)}
    )
    return frame.assign(
        y=3 * frame["x"] + 2 * (frame["kind"] == "q") + random.normal(0, np.where(frame["kind"] == "r", 2, 0.3))
    )


def test_importance_worst_rows_and_segments_speak_of_the_users_columns():
    dataset, made = prepared(read(known_truth()), target="y", steps=[step("one_hot"), step("pca")], cv={"folds": 2})
    found = evaluate(dataset, made, explain=True)
    losses = importances(found.shuffled, "r2").set_index("column")["loss"]
    # Shuffling a term doubles its share of the variance in the error.
    assert losses.to_dict() == pytest.approx({"x": 18 / 11.3, "kind": 1.78 / 11.3, "noise": 0}, abs=0.01, rel=0.25)
    table = segments.by_segment(found.out_of_fold(), dataset, "kind", "rmse")
    assert dict(zip(table["segment"], table["score"], strict=True)) == pytest.approx(
        {"p": 0.3, "q": 0.3, "r": 2}, rel=0.35
    )
    assert set(dataset.table.frame["kind"].iloc[segments.worst(found.out_of_fold()).rows[:20]]) == {"r"}


def test_partial_dependence_equals_scikit_learns():
    dataset, made = prepared(read(known_truth().drop(columns="kind")), target="y", model={"kind": "tree"})
    curve = partial_dependence(dataset, made).curves["x"]
    tree = DecisionTreeRegressor(random_state=0).fit(dataset.X(dataset.train), dataset.y(dataset.train))
    theirs = their_dependence(
        tree, dataset.X(some_rows(dataset, 200)), ["x"], custom_values={"x": curve.index}, method="brute"
    )
    assert list(curve["y"]) == pytest.approx(theirs["average"][0])


@pytest.mark.parametrize("classes", [3, 4])
def test_a_linear_svm_has_coefficients_for_each_pair_of_classes(classes):
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(80, 2)).round(3), columns=["a", "b"])
    y = pd.qcut(X["a"] + X["b"] / 2, classes, labels=list("pqrs")[:classes]).astype(str)
    model = {"kind": "svm", "params": {"kernel": "linear"}}
    found = coefficients(*prepared(read(X.assign(y=y)), target="y", model=model, split={"test_size": 0}))
    pair = y.isin(["p", "r"])
    theirs = SVC(kernel="linear").fit(X[pair], y[pair] == "p")
    assert list(found.tables["p against r"]["coefficient"]) == pytest.approx(theirs.coef_[0], abs=1e-2)


def test_intervals_are_statsmodels_and_are_withheld_where_they_would_mislead():
    frame, first = known_truth(), step("one_hot", drop="first")
    table, design = (
        read(frame),
        sm.add_constant(pd.get_dummies(frame.drop(columns="y"), drop_first=True, prefix_sep="=", dtype=float)),
    )

    def fitted(table=table, **fields):
        return coefficients(*prepared(table, target="y", split={"test_size": 0}, **fields))

    def bounds(found):
        return found.set_index("column").loc[design.columns[1:], ["low", "high"]].to_numpy()

    assert bounds(fitted(steps=[first]).tables["y"]) == pytest.approx(
        sm.OLS(frame["y"], design).fit().conf_int().to_numpy()[1:]
    )
    classes, free = (
        read(frame.assign(y=np.where(frame["y"] > 0, "high", "low"))),
        {"kind": "logistic", "params": {"C": "none"}},
    )
    expected = sm.Logit(frame["y"] > 0, design).fit(disp=False).conf_int().to_numpy()[1:]
    assert bounds(fitted(classes, steps=[first], model=free, positive="high").tables["high"]) == pytest.approx(expected)
    for found, why in (
        (fitted(), "leave out the first level"),
        (fitted(steps=[first], model={"kind": "ridge"}), "a penalty"),
        (fitted(steps=[first, step("select_univariate", k=2)]), "Select by a test"),
        (fitted(classes, steps=[first, step("oversample")], model=free), "Up-sample"),
    ):
        assert why in found.note
        assert "low" not in next(iter(found.tables.values()))
