"""What a threshold gives, from an evaluation's out-of-fold predictions."""

from contextlib import suppress
from typing import NamedTuple

import pandas as pd

from core.errors import FoldwiseError
from core.evaluation.choosing import cut_fairly, lessened
from core.evaluation.evaluate import Evaluation, shown
from core.evaluation.metrics import METRICS, Scores, Spread
from core.evaluation.predictions import Predictions
from core.evaluation.tradeoff import Tradeoff
from core.phrases import figure, percent
from core.pipeline.dataset import Dataset
from core.portable.ranking import Ranking
from core.recipe.rule import Rule

_BESIDE_THE_COST = ("precision", "recall", "f1", "accuracy")


class Decided(NamedTuple):
    """Some rows, cut at one place or each fold at its own."""

    tradeoff: Tradeoff
    position: int

    @classmethod
    def at(cls, tradeoff: Tradeoff, threshold: float) -> "Decided":
        return cls(tradeoff, tradeoff.position(threshold))

    @classmethod
    def as_predicted(cls, predictions: Predictions, positive: int, share: float | None) -> "Decided":
        flagged = (predictions.predicted == positive).astype(float)
        return cls.at(
            Tradeoff(Ranking.of(predictions.actual == positive, flagged, predictions.weights), True, share), 0.5
        )

    def metric(self, name: str, optimism: Scores | None = None) -> float:
        """Less a search's `optimism`."""
        return lessened(Spread((self.tradeoff.metric(name)[self.position],)), name, optimism).mean

    def cost(self, rule: Rule) -> float:
        """For a row, or a unit of weight."""
        return float(self.tradeoff.costs(rule)[self.position] / self.tradeoff.total)


def out_of_fold_tradeoff(evaluation: Evaluation, share: float | None = None) -> Tradeoff:
    return Tradeoff.of(evaluation.out_of_fold(), evaluation.target, share)


def fairly_decided(evaluation: Evaluation, dataset: Dataset, threshold: float, rule: Rule) -> Decided:
    """What the rule that chose this threshold gives on rows that had no say in it."""
    folds = cut_fairly([fold.predictions for fold in evaluation.folds], dataset, threshold, rule)
    return Decided.as_predicted(Predictions.pooled(folds).each_once(), evaluation.target.positive or 0, rule.share)


def outcomes(
    evaluation: Evaluation, pooled: Tradeoff, threshold: float, rule: Rule, fair: Decided | None, with_test: bool
) -> pd.DataFrame:
    """For each way to judge the threshold, what it gives, and what the usual one costs on those rows."""

    def row(name: str, decided: Decided, among: Tradeoff, optimism: Scores | None = None) -> dict[str, object]:
        scores = {METRICS[each].label: decided.metric(each, optimism) for each in _BESIDE_THE_COST}
        usual = {f"Cost at {among.usual:g}": Decided.at(among, among.usual).cost(rule)}
        return {"Rows": name, **scores} | (
            {f"Cost {among.per}": decided.cost(rule), **usual} if rule.goal == "cost" else {}
        )

    here, optimism = Decided.at(pooled, threshold), evaluation.optimism
    if fair:
        rows = [row("Allowing for the choice", fair, pooled, optimism), row("As chosen (optimistic)", here, pooled)]
    else:
        rows = [row("Out of fold, set by hand", here, pooled, optimism)]
    if with_test and evaluation.test:
        test = Tradeoff.of(evaluation.test.predictions, evaluation.target, rule.share)
        rows.append(row("Test (fair)", Decided.at(test, threshold), test))
    return pd.DataFrame(rows)


def threshold_sentence(evaluation: Evaluation, rule: Rule | None) -> str | None:
    """What the threshold is for and what it gains, since the headline metric may well be worse for it."""
    if (threshold := evaluation.threshold) is None:
        return None
    cuts = f"The model cuts at {threshold:g}"
    found, positive = evaluation.out_of_fold(), evaluation.target.positive or 0
    if rule is None or not (ranking := found.ranking(positive)).has_both:
        return f"{cuts}, and the scores are for that threshold."
    tradeoff = Tradeoff(ranking, found.probabilities, rule.share)
    name = {"metric": rule.metric, "capacity": "precision"}.get(rule.goal, rule.goal)
    what = f"The cost {tradeoff.per}" if rule.goal == "cost" else METRICS[name].label
    aim = {
        "cost": f"costs of {figure(rule.false_positive)} a false alarm and {figure(rule.false_negative)} a miss",
        "metric": f"the highest {what}",
        "capacity": f"acting on the top {rule.top:,} of {tradeoff.amount(rule.among or tradeoff.total)}",
    }.get(rule.goal, f"a {rule.goal} of {percent(rule.least)}")
    aim += (
        f", with {percent(rule.share)} of {'the weight' if ranking.weighted else 'rows'} positive" if rule.share else ""
    )

    chosen = None
    with suppress(FoldwiseError):
        chosen = tradeoff.chosen(rule)
    if threshold == chosen:
        origin = f"set for {aim}."
    else:
        choice = "no threshold will do" if chosen is None else f"the rule would choose {chosen:g}"
        origin = f"set by hand or before a change: for {aim}, {choice}."

    def value(decided: Decided) -> str:
        return shown(decided.cost(rule) if rule.goal == "cost" else decided.metric(name, evaluation.optimism))

    here = f"{value(Decided.at(tradeoff, threshold))} out of fold"
    if fair := evaluation.fair_predictions:
        here = f"{value(Decided.as_predicted(fair, positive, rule.share))} allowing for that choice"
    usual = value(Decided.at(tradeoff, tradeoff.usual))
    return (
        f"{cuts}, {origin} {what} is {here}, against {usual} at the usual {tradeoff.usual:g}. "
        "Other scores may be the lower for it."
    )
