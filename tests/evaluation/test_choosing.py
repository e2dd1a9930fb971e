"""Scores allow for a threshold or a winner that was chosen on the same folds."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import lasso_path
from sklearn.metrics import accuracy_score
from sklearn.model_selection import GridSearchCV, KFold, StratifiedKFold, cross_val_predict
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler

from core.advice.advisor import check_scores
from core.evaluation.comparison import adopting, compare_models
from core.evaluation.evaluate import evaluate, shown, with_choices
from core.evaluation.paths import penalty_path
from core.evaluation.settings import tunables
from core.evaluation.sweeps import validation_curve, validation_sentence
from core.evaluation.thresholds import fairly_decided, out_of_fold_tradeoff, outcomes, threshold_sentence
from core.recipe.rule import Rule
from core.tuning.search import search
from foldwise.commands import fit
from tests.export.test_script import assert_all_agree
from tests.support import prepared, read, real

FOLDS = StratifiedKFold(5, shuffle=True, random_state=0)
ACCURACY = Rule("metric", metric="accuracy")
GRID = {"n_neighbors": [1, 3, 5, 9, 15, 25], "weights": ["uniform", "distance"]}
KNN = {"model": {"kind": "knn"}, "search": {"space": {f"model.{name}": each for name, each in GRID.items()}}}


def noise(seed, rows=100):
    random = np.random.default_rng(seed)
    X = pd.DataFrame(random.normal(size=(rows, 3))).add_prefix("x")
    return X.assign(y=random.permutation([0, 1] * (rows // 2)))


def set_up(rows, **fields):
    return prepared(read(rows), **{"target": "y", "split": {"test_size": 0}, "model": {"kind": "naive_bayes"}} | fields)


def decided(rows, rule=ACCURACY, **fields):
    dataset, made = set_up(rows, **fields)
    plain = evaluate(dataset, made)
    made = made.with_threshold(out_of_fold_tradeoff(plain).chosen(rule)).but(threshold_rule=rule)
    return dataset, made, with_choices(plain, dataset, made)


def of_the_others_picks(grid):
    hits = np.column_stack([grid.cv_results_[f"split{fold}_test_score"] for fold in range(5)])
    return np.mean([hits[np.delete(hits, fold, 1).sum(axis=1).argmax(), fold] for fold in range(5)])


def test_each_fold_is_cut_where_the_others_would_cut():
    dataset, made, found = decided(rows := noise(0))
    X, y = rows.drop(columns="y"), rows["y"].to_numpy()
    scores, expected = cross_val_predict(GaussianNB(), X, y, cv=FOLDS, method="predict_proba")[:, 1], []
    for others, own in FOLDS.split(X, y):
        falling = np.sort(scores[others])[::-1]
        cuts = [1, *(falling[1:] + falling[:-1]) / 2, 0]
        cut = max(cuts, key=lambda cut, others=others: (y[others] == (scores[others] >= cut)).sum())
        expected.append(accuracy_score(y[own], scores[own] >= cut))
    assert found.estimate("accuracy").folds == pytest.approx(expected)
    assert found.cv("accuracy").mean == pytest.approx(accuracy_score(y, scores >= made.threshold))
    fair = fairly_decided(found, dataset, made.threshold, ACCURACY)
    assert fair.metric("accuracy") == pytest.approx(np.mean(expected))
    assert f"Accuracy is {np.mean(expected):.3f} allowing" in threshold_sentence(found, ACCURACY)


@pytest.mark.slow
@pytest.mark.parametrize("cv", [{}, {"scheme": "holdout"}, {"scheme": "bootstrap", "rounds": 5}], ids=str)
def test_a_threshold_finds_nothing_in_noise(cv):
    found = [decided(noise(seed), cv=cv)[2] for seed in range(12)]
    assert np.mean([each.estimate("accuracy").mean for each in found]) < 0.52
    assert np.mean([each.cv("accuracy").mean for each in found]) > 0.53


def test_a_threshold_set_by_hand_is_scored_as_it_stands_and_not_credited_to_the_costs():
    dataset, made, _ = decided(noise(0), costs := Rule(false_negative=5))
    found = evaluate(dataset, made.with_threshold(0.6))
    assert found.estimate("accuracy") == found.cv("accuracy")
    sentence = threshold_sentence(found, costs)
    assert "set for" not in sentence and f"the rule would choose {made.threshold:g}" in sentence


def test_the_advisor_quotes_the_table_of_scores_under_a_threshold():
    model = {"kind": "forest", "params": {"n_estimators": 10}, "threshold": 0.15}
    dataset, made = prepared(read(real("MASS", "Pima.te")), target="type", model=model)
    found = evaluate(dataset, made)
    (message,) = (each.message for each in check_scores(found, made) if each.kind == "overfit")
    assert (
        f"and {shown(found.table(False).set_index('Metric')['Cross-validation'][message.split(' is ')[0]])} on"
        in message
    )


def test_each_fold_judges_the_candidate_that_the_others_would_pick(tmp_path, capsys):
    rows = noise(1)
    theirs = GridSearchCV(KNeighborsClassifier(), GRID, cv=FOLDS).fit(rows.drop(columns="y"), rows["y"])
    expected = of_the_others_picks(theirs)
    assert expected < theirs.best_score_ - 0.01

    rows.to_csv(tmp_path / "rows.csv", index=False)
    (tmp_path / "recipe.json").write_text(set_up(rows, **KNN)[1].to_json())
    fit(tmp_path / "rows.csv", None, tmp_path / "recipe.json", tmp_path / "out", verify=False)
    metrics = json.loads((tmp_path / "out" / "metrics.json").read_bytes())
    assert [metrics["estimate"]["accuracy"]["mean"], metrics["search"]["estimate"]] == pytest.approx([expected] * 2)
    assert metrics["cv"]["accuracy"]["mean"] == pytest.approx(theirs.best_score_)
    for text in (capsys.readouterr().out, (tmp_path / "out" / "report.html").read_text(encoding="utf-8")):
        assert f"Accuracy is {expected:.3f} ±" in text and f"best Accuracy is {expected:.3f}," in text


@pytest.mark.slow
@pytest.mark.parametrize("cv", [{}, {"scheme": "holdout"}], ids=str)
def test_a_search_finds_nothing_in_noise(cv):
    found = [search(*set_up(noise(seed), cv=cv, **KNN)) for seed in range(8)]
    assert np.mean([each.estimate for each in found]) < 0.54
    assert np.mean([each.best.scores["accuracy"].mean for each in found]) > 0.55


def test_the_allowance_lasts_while_the_winner_and_the_rows_do(tmp_path, monkeypatch):
    dataset, made = set_up(noise(1), **KNN)
    found = search(dataset, made)
    made = found.adopted_by(made, dataset.target)
    bundle = assert_all_agree(dataset.table, noise(1), made, tmp_path, monkeypatch)
    assert bundle.evaluation.estimate("accuracy").mean == pytest.approx(found.estimate)
    by_hand = outcomes(bundle.evaluation, out_of_fold_tradeoff(bundle.evaluation), 0.5001, ACCURACY, None, False)
    assert by_hand["Accuracy"][0] == pytest.approx(found.estimate)
    assert "cut at the usual threshold" in found.sentence(made.with_threshold(0.3))
    assert made.tuned.optimism["recall"] > 0
    assert min(evaluate(dataset, made.with_threshold(1)).estimate("recall").folds) == 0
    compared = compare_models(dataset, made, ["knn", "tree"]).allowing_for_search(dataset, made)
    assert compared.spreads("accuracy")["k-nearest neighbours"].mean == pytest.approx(found.estimate)
    assert evaluate(dataset, made.but(steps=[{"kind": "scale"}])).choices == ["the parameters"]
    assert not evaluate(dataset, made.but(model={"kind": "knn", "params": {"n_neighbors": 2}})).choices
    assert not evaluate(set_up(noise(2))[0], made).choices


@pytest.mark.parametrize(
    ("rule", "fields"),
    [
        (ACCURACY, {"positive": 0, "model": {"kind": "ridge"}, "cv": {"repeats": 2, "folds": 3}}),
        (Rule(false_negative=2, share=0.3), {"cv": {"scheme": "holdout"}, "roles": {"shop": "group"}}),
    ],
)
def test_the_script_prints_the_same_estimate(rule, fields, tmp_path, monkeypatch, capsys):
    rows = noise(0).assign(shop=[f"shop {i % 40}" for i in range(100)])
    _, made, found = decided(rows, rule, **fields)
    assert found.estimate("accuracy") != found.cv("accuracy")
    assert_all_agree(read(rows), rows, made, tmp_path, monkeypatch)
    assert "estimate" in capsys.readouterr().out


def test_a_validation_curve_allows_for_its_pick():
    dataset, made = set_up(rows := noise(1), model={"kind": "knn"})
    values = GRID["n_neighbors"]
    theirs = GridSearchCV(KNeighborsClassifier(), {"n_neighbors": values}, cv=FOLDS).fit(rows.iloc[:, :3], rows["y"])
    sweep = validation_curve(dataset, made, tunables(made, "classification")["model.n_neighbors"], values)
    assert f"or {of_the_others_picks(theirs):.3f} allowing" in validation_sentence(sweep, "accuracy")


def test_a_penalty_from_a_path_allows_for_its_pick_in_the_recipe_too():
    rows = noise(0).assign(y=lambda rows: rows["y"] + rows["x0"] / 10 + rows["x1"] / 20)
    dataset, made = set_up(rows, model=None)
    path = penalty_path(dataset, made, "squares", 1.0)
    X, y, errors = rows.iloc[:, :3].to_numpy(), rows["y"].to_numpy(), []
    for others, own in KFold(5, shuffle=True, random_state=0).split(X):
        Z, mean, spread = StandardScaler().fit(X[others]).transform(X), y[others].mean(), y[others].std()
        weights = lasso_path(Z[others], (y[others] - mean) / spread, alphas=path.alphas)[1]
        errors.append(((Z[own] @ weights * spread + mean - y[own, None]) ** 2).mean(axis=0))
    expected = np.mean([errors[fold][np.delete(errors, fold, 0).sum(axis=0).argmin()] for fold in range(5)])
    curve = path.curves["mse"]
    assert np.mean(errors, axis=0).min() + 1e-3 < curve.estimate == pytest.approx(expected, rel=1e-4)
    found = evaluate(dataset, path.adopted_by(made, dataset.target, "mse", curve.best))
    assert found.estimate("rmse").mean > found.cv("rmse").mean


def test_a_path_on_one_split_allows_little_for_a_clear_signal():
    dataset, made = prepared(read(real("MASS", "Pima.te")), target="type", cv={"scheme": "holdout"})
    curve = penalty_path(dataset, made, "squares", 1.0).curves["auc"]
    assert 0.75 < curve.estimate <= curve.pooled[curve.best]


def test_adopting_keeps_the_threshold_of_the_same_model_and_brings_back_no_other():
    made = set_up(noise(0), model={"kind": "knn", "threshold": 0.3})[1]
    tried = made.but(model={"kind": "knn", "params": {"n_neighbors": 9}, "threshold": 0.7})
    assert adopting(made, tried) == tried.with_threshold(0.3)
    assert adopting(made.with_threshold(None), tried).threshold is None
    assert adopting(made, made.but(model={"kind": "tree"})).threshold is None
