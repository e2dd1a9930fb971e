"""What the metrics that are our own code gain over `sklearn.metrics`: `python -m benchmarks.metrics`."""

from collections.abc import Callable
from functools import cached_property
from typing import Any
from unittest.mock import patch

import numpy as np
from sklearn import metrics

from benchmarks.timing import report, side_by_side
from core.evaluation.evaluate import evaluate
from core.evaluation.scoring import Scoring
from core.examples import EXAMPLES
from core.pipeline.dataset import Dataset, dataset_of
from core.portable.ranking import Ranking
from core.recipe.recipe import Recipe
from core.table.read import read_table
from core.tuning.search import search


def _ranking(is_it: np.ndarray, scores: np.ndarray) -> Ranking:
    _, false_alarms, _, hits, cuts = metrics.confusion_matrix_at_thresholds(is_it, scores, pos_label=True)
    return Ranking(np.append(np.inf, cuts), np.append(0, hits), np.append(0, false_alarms))


def _confusion(scoring: Scoring) -> np.ndarray:
    return metrics.confusion_matrix(scoring.of.actual, scoring.of.predicted)


def _by_class(scoring: Scoring) -> dict[str, np.ndarray]:
    found = metrics.precision_recall_fscore_support(scoring.of.actual, scoring.of.predicted, zero_division=0)
    return dict(zip(("precision", "recall", "f1"), found[:3], strict=True))


def _once(compute: Callable[[Scoring], Any], name: str) -> cached_property[Any]:
    cached = cached_property(compute)
    cached.__set_name__(Scoring, name)
    return cached


LIBRARY = {
    "confusion_matrix_at_thresholds": patch.multiple(Ranking, of=_ranking),
    "confusion_matrix, precision_recall_fscore_support and matthews_corrcoef": patch.multiple(
        Scoring,
        confusion=_once(_confusion, "confusion"),
        by_class=_once(_by_class, "by_class"),
        mcc=property(lambda each: metrics.matthews_corrcoef(each.of.actual, each.of.predicted)),
    ),
    "log_loss and brier_score_loss": patch.multiple(
        Scoring,
        log_loss=property(lambda each: metrics.log_loss(each.of.actual, each.of.scores)),
        brier=property(lambda each: metrics.brier_score_loss(each.of.actual, each.of.scores)),
    ),
}


def against_the_library(what: str, work: Callable[[], object]) -> None:
    for names, swap in LIBRARY.items():
        report(f"{what}, against {names}", side_by_side(work, swap(work)))


def scaled(example: str, **fields: Any) -> tuple[Dataset, Recipe]:
    recipe = Recipe(**{"target": EXAMPLES[example].target, "steps": [{"kind": "scale"}], **fields})
    return dataset_of(read_table(EXAMPLES[example].source()), recipe), recipe


def main() -> None:
    with patch("core.jobs.pool.cores", return_value=1):  # another process would not see the swaps
        digits = scaled("digits")
        against_the_library("Cross-validation with importances", lambda: evaluate(*digits, explain=True))
        cancer = scaled("breast_cancer", search={"space": {"model.C": np.geomspace(1e-3, 10, 30).tolist()}})
        against_the_library("A search of 30 candidates", lambda: search(*cancer))


if __name__ == "__main__":
    main()
