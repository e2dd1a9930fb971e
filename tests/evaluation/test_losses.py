import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as sk
from sklearn.dummy import DummyRegressor

from core.advice.questions import open_questions
from core.errors import FoldwiseError
from core.evaluation import sweeps
from core.evaluation.comparison import compare_models
from core.evaluation.evaluate import evaluate
from core.evaluation.metrics import Spread, chosen_metric, metrics_for, score
from core.evaluation.predictions import Predictions
from core.evaluation.runs import recorded
from core.evaluation.yardstick import Yardstick, with_yardstick
from core.export.schema import BundleSchema, TargetSchema
from core.export.scoring.file_weights import weights_in
from core.export.scoring.tally import Tally
from core.figures.comparison import compared
from core.figures.understanding import importance
from core.pipeline.target import Target
from core.table.options import ReadOptions
from core.table.read import read_cells
from core.table.source import Source
from core.tuning.search import search
from tests.support import prepared, read, recipe

HIGH = {"kind": "quantile", "params": {"quantile": 0.9}}


def amounts(**fields):
    """A straight line through them falls below 0."""
    random = np.random.default_rng(0)
    x = random.normal(size=150)
    return prepared(read(pd.DataFrame({"x": x, "y": np.exp(x) * random.gamma(5, size=150)})), target="y", **fields)


@pytest.mark.parametrize("power", [1, 1.2, 2, 2.7])
def test_losses_equal_scikit_learns(power):
    random = np.random.default_rng(0)
    y, guess = random.poisson(1, 50) + (power >= 2) * 0.5, random.gamma(2, size=50)
    target = with_yardstick(Target("y", "regression", y), Yardstick(power=power, quantile=0.8))
    ours = score(Predictions.of(target, np.arange(50), guess), target)
    assert ours["tweedie_deviance"] == pytest.approx(sk.mean_tweedie_deviance(y, guess, power=power))
    assert ours["poisson_deviance"] == pytest.approx(sk.mean_poisson_deviance(y, guess))
    assert ours["quantile_loss"] == pytest.approx(sk.mean_pinball_loss(y, guess, alpha=0.8))


@pytest.mark.parametrize(
    ("lowest", "offered"), [(-1, []), (0, ["poisson", "tweedie"]), (1e-9, ["poisson", "gamma", "tweedie"])]
)
def test_a_deviance_is_offered_only_for_a_target_in_its_domain(lowest, offered):
    target = Target("y", "regression", np.array([lowest, 5.0]))
    names = [each.name for each in metrics_for(target)]
    plain = ["r2", "rmse", "mae", *(["percentage_error"] if lowest > 0 else [])]
    assert names == [*plain, *(f"{each}_deviance" for each in offered), "quantile_loss"]
    for each in offered:
        assert {chosen_metric(f"{start}mean_{each}_deviance", target) for start in ("", "neg_")} == {f"{each}_deviance"}
    if lowest <= 0:
        with pytest.raises(FoldwiseError, match=f"“y” goes down to {lowest}"):
            chosen_metric("gamma_deviance", target)


@pytest.mark.parametrize(
    ("model", "headline", "label"),
    [
        ({"kind": "linear"}, "r2", None),
        ({"kind": "boosting", "params": {"quantile": 0.9, "loss": "absolute_error", "max_iter": 5}}, "mae", None),
        ({"kind": "boosting", "params": {"loss": "gamma", "max_iter": 5}}, "gamma_deviance", "Gamma deviance"),
        ({"kind": "poisson"}, "poisson_deviance", "Poisson deviance"),
        ({"kind": "tweedie", "params": {"power": 1.2}}, "tweedie_deviance", "Tweedie deviance at power 1.2"),
        (HIGH, "quantile_loss", "Quantile loss at 0.9"),
    ],
)
def test_a_models_own_loss_is_the_headline_and_the_only_one_added_to_the_table(model, headline, label):
    found = evaluate(*amounts(model=model))
    assert chosen_metric(None, found.target) == headline
    assert chosen_metric("rmse", found.target) == "rmse"
    assert set(found.table(False)["Metric"]) == {"R²", "RMSE", "MAE", "Percentage error", label} - {None}
    assert "Gamma deviance" in list(found.table(False, "neg_mean_gamma_deviance")["Metric"])
    data = json.loads(json.dumps(found.to_data(), allow_nan=False))
    assert (len(data["cv"]), data["quantile"]) == (8, 0.9 if model is HIGH else 0.5)


def test_the_baseline_of_a_quantile_loss_is_the_training_quantile():
    dataset, made = amounts(model=HIGH)
    found, y, train, test = evaluate(dataset, made), dataset.target.y, dataset.train, dataset.test
    guesses = DummyRegressor(strategy="quantile", quantile=0.9).fit(train, y[train]).predict(test)
    assert found.test.baseline["quantile_loss"] == pytest.approx(sk.mean_pinball_loss(y[test], guesses, alpha=0.9))
    assert "always predicting the 0.9 quantile" in found.verdict("quantile_loss")


def test_every_candidate_is_held_to_the_recipes_quantile():
    dataset, made = amounts(model=HIGH, search={"space": {"model.quantile": [0.1, 0.5, 0.9]}})
    found = search(dataset, made)
    assert (found.label, found.best.params) == ("Quantile loss at 0.9", {"model.quantile": 0.9})
    table = compare_models(dataset, made, ["quantile", "linear"]).table("quantile_loss")
    linear = [fold.predictions for fold in evaluate(dataset, made.but(model=None)).folds]
    assert table.set_index("Name")["Mean"]["Linear regression"] == pytest.approx(
        np.mean([sk.mean_pinball_loss(fold.actual, fold.predicted, alpha=0.9) for fold in linear])
    )
    median = evaluate(dataset, made.but(model={"kind": "quantile"}))
    each = [fold.predictions for fold in median.folds]
    assert found.trials[1].scores["quantile_loss"].folds == pytest.approx(
        [sk.mean_pinball_loss(fold.actual, fold.predicted, alpha=0.9) for fold in each]
    )


def test_a_model_that_predicts_below_zero_gets_no_deviance_and_cannot_win():
    assert np.isnan(Spread((0.1, np.inf, 0.2)).mean)
    dataset, made = amounts()
    found, why = evaluate(dataset, made, explain=True), "it needs predictions above 0, and some are not"
    assert why in found.verdict("poisson_deviance")
    assert why in importance(found, "poisson_deviance").sentence
    assert why in sweeps.learning_sentence(sweeps.learning_curve(dataset, made), "poisson_deviance")
    asked = open_questions(dataset, made, found)
    assert asked.sentence(asked.each[0], "poisson_deviance").startswith("R² is 0.")
    assert why in found.to_data()["no_value"]["poisson_deviance"]
    assert found.to_data()["cv"]["poisson_deviance"]["mean"] is None

    chart = compared(compare_models(dataset, made, ["linear", "poisson"]), "poisson_deviance")
    assert list(chart.numbers["Name"]) == ["Poisson regression", "Baseline", "Linear regression"]
    assert f"no value for Linear regression: {why}" in chart.sentence

    ridge = made.but(model={"kind": "ridge"}, metric="poisson_deviance")
    searched = search(dataset, ridge.but(search={"space": {"model.alpha": [0.1, 1000]}}))
    assert searched.best.params == {"model.alpha": 1000}
    assert f"no value in 1 trial: {why}" in searched.notes[-1]
    with pytest.raises(FoldwiseError, match=why):
        search(dataset, ridge.but(search={"space": {"model.alpha": [0.1, 1]}}))


def test_runs_tell_transforms_apart():
    dataset, made = amounts()
    runs, names = [], set()
    for each in (made.but(target_transform=transform) for transform in (None, "log", "sqrt")):
        found = evaluate(dataset, each)
        runs, names = recorded(runs, found, each), names | {found.model}
    assert len({run.model for run in runs}) == len({run.scores["rmse"].mean for run in runs}) == len(names) == 3


@pytest.mark.parametrize("header", ["w", "other"])
def test_a_scored_file_is_weighted_if_it_has_the_column(header):
    made = recipe(target="y", roles={"w": "weight"})
    text = f"x;{header}\n1;1,5\n2;30,25\n3;0\n4;\n5;-2\n"
    weights = weights_in(read_cells(Source("new.csv", text.encode()), ReadOptions()), made)
    y, guess = np.arange(5.0), np.array([1.0, 4, 2, 9, 0])
    tally = Tally(BundleSchema(columns={}, target=TargetSchema(name="y")), {}, made)
    tally.judge(replace(Predictions(np.zeros(5, int), y, guess), weights=weights))
    by, word, warning = {
        "w": ([1.5, 30.25, 0, 0, 0], "weighted by “w”", "2 rows with a missing, negative or unreadable weight in “w”"),
        "other": (None, "unweighted", "The file has no column “w”"),
    }[header]
    assert list(tally.scores()) == ["r2", "rmse", "mae"]
    assert tally.scores()["mae"] == pytest.approx(sk.mean_absolute_error(y, guess, sample_weight=by))
    assert word in tally.verdict()
    assert warning in tally.warnings()[0]
