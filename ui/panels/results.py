"""An evaluation's sections."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
import streamlit as st

from core.evaluation import sweeps
from core.evaluation.engine import NOT_CONVERGED
from core.evaluation.evaluate import Evaluation, shown
from core.evaluation.plainly import how_good
from core.evaluation.predictions import Predictions
from core.evaluation.scoring import Scoring
from core.evaluation.settings import tunables
from core.evaluation.thresholds import threshold_sentence
from core.figures import class_curves
from core.figures import evaluation as figures
from core.phrases import counted, joined, quoted
from core.pipeline.dataset import Dataset
from core.recipe.recipe import Recipe
from core.tuning.axis_text import parsed, written
from core.tuning.space import Dimension, points
from ui.components import charts
from ui.components.jobs import computed, is_small
from ui.components.text import remark, say, warn
from ui.components.widgets import button, kept, pick, switch
from ui.panels.evaluating import metric_picker
from ui.state.session import session
from ui.state.work import need_table, view


def score_table(table: pd.DataFrame, alt: str, *, but: Sequence[str] = (), **more: object) -> None:
    """Its numbers are written as scores are, `but` for those columns."""
    scores = [str(name) for name, column in table.items() if column.dtype.kind == "f" and name not in but]
    charts.table(table, alt, written=dict.fromkeys(scores, shown), **more)  # type: ignore[arg-type]


def scores(evaluation: Evaluation) -> None:
    target = evaluation.target
    warn(*(note for note in evaluation.notes if note == NOT_CONVERGED))
    metric, with_test = metric_picker(evaluation), evaluation.digest in session().work.test_looks
    charts.show(figures.fold_scores(evaluation, metric), "fold-scores")
    if evaluation.target.name == need_table().recipe.target:  # or it is outdated
        say(how_good(evaluation, need_table().dataset, on_test=False))
    remark(*filter(None, [view(threshold_sentence, evaluation, need_table().recipe.threshold_rule)]))
    test_button(evaluation)
    score_table(evaluation.table(with_test, metric), "Every metric", height="content")
    if with_test and evaluation.test and evaluation.test.scores[metric] == np.inf:
        remark(*filter(None, [evaluation.on_the_test_rows(metric)]))
    if target.positive is not None:
        remark(f"The positive class is {quoted(target.names[target.positive])}.")
    remark(*(note for note in evaluation.notes if note != NOT_CONVERGED))


def test_button(evaluation: Evaluation) -> None:
    looks = session().work.test_looks
    if evaluation.test is None:
        return
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        if evaluation.digest not in looks:
            button("Show the test scores", icon=":material/visibility:", on_click=looks.add, args=(evaluation.digest,))
        st.caption(
            f"{counted(len(evaluation.test.predictions.rows), 'test row')}, looked at {counted(len(looks), 'time')}. "
            "Choose by cross-validation, and look last: a test that guides your choices is no longer fair."
        )


def chosen_predictions(evaluation: Evaluation) -> Predictions:
    """Out-of-fold predictions, or the test rows' once their scores have been asked for."""
    if evaluation.test and evaluation.digest in session().work.test_looks:
        rows = switch(
            "Rows", {"folds": "Cross-validation", "test": "Test"}, "predictions", label_visibility="collapsed"
        )
        if rows == "test":
            return evaluation.test.predictions
    st.caption("Each training row, as predicted by the fold that did not learn from it. The folds are pooled.")
    return evaluation.out_of_fold()


def whose(evaluation: Evaluation, predictions: Predictions) -> str:
    """For a chart's title."""
    on_test = evaluation.test is not None and predictions is evaluation.test.predictions
    return f"{evaluation.model}, {'on the test rows' if on_test else 'out of fold'}"


def confusion(evaluation: Evaluation) -> None:
    predictions, target = chosen_predictions(evaluation), evaluation.target
    amounts = "Counts" if predictions.weights is None else "Weights"
    shares = switch("Show", {False: amounts, True: "Shares of each class"}, "confusion", label_visibility="collapsed")
    chart = figures.confusion_matrix(predictions, target, shares).of(whose(evaluation, predictions))
    chosen = joined(evaluation.choices) if predictions is evaluation.out_of_fold() else ""
    charts.show(chart, "confusion-matrix", about=chosen and f"These rows chose {chosen}, so the counts are optimistic.")
    if chosen:
        remark(f"These rows chose {chosen}, so these counts are optimistic. The Scores tab allows for that.")
    table = Scoring(predictions, target).class_table()
    score_table(table, "Precision, recall and F1 by class, and their averages", but=["Weight"])


def ranking_curves(evaluation: Evaluation) -> None:
    predictions, target = chosen_predictions(evaluation), evaluation.target
    charts.pair(
        class_curves.roc(predictions, target).of(whose(evaluation, predictions)),
        "roc",
        class_curves.precision_recall(predictions, target).of(whose(evaluation, predictions)),
        "precision-recall",
    )
    if len(evaluation.folds) > 1:
        st.subheader("ROC in each fold")
        name = (
            target.names[target.positive]
            if target.positive is not None
            else pick("Class", target.names, "roc:class", width=240)
        )
        folds = [fold.predictions for fold in evaluation.folds]
        charts.show(
            class_curves.roc_by_fold(folds, target, target.names.index(name)).of(evaluation.model), "roc-by-fold"
        )


def learning_curve(dataset: Dataset, recipe: Recipe, evaluation: Evaluation) -> None:
    metric = metric_picker(evaluation)
    found = computed(
        "learning",
        "Learning curve",
        sweeps.learning_curve,
        dataset,
        recipe.bare(),
        unasked=is_small(dataset),
        ask="Draw the learning curve",
    )
    _sweep(found, metric, sweeps.learning_sentence, "learning-curve")


def validation_curve(dataset: Dataset, recipe: Recipe, evaluation: Evaluation) -> None:
    known = tunables(recipe, dataset.needing_target().task)
    offered = {path: each for path, each in known.items() if each.values or each.is_number}
    if not offered:
        st.info("Nothing in this recipe has a parameter to vary. Choose another model, or add PCA.")
        return
    with st.container(horizontal=True):
        usual = next((path for path, each in offered.items() if each.is_number and each.values), None)
        path = pick("Parameter", list(offered), "swept", usual, format_func=lambda path: offered[path].label, width=260)
        tunable = offered[path]
        values, dimension = tunable.values, Dimension(tunable.label, tunable.param, tunable.values)
        if tunable.is_number:
            why = "A list, such as 1, 10, 100, or a range, such as 1 to 100, log, 5 points."
            typed = kept(f"swept:{path}", written(list(values))).text("Values", help=why)
    if tunable.is_number and not typed:
        st.info("Type the values to try.")
        return
    values = tuple(points(parsed(typed, dimension), dimension)) if tunable.is_number else values
    metric, arguments = metric_picker(evaluation), (dataset, recipe.bare(), tunable, values)
    found = computed(
        "validation",
        "Validation curve",
        sweeps.validation_curve,
        *arguments,
        unasked=is_small(dataset),
        ask="Draw the validation curve",
    )
    _sweep(found, metric, sweeps.validation_sentence, "validation-curve")


def _sweep(found: sweeps.Sweep | None, metric: str, sentence: Callable[[sweeps.Sweep, str], str], name: str) -> None:
    if found and metric in found.metrics:
        charts.show(figures.sweep(found, metric, sentence(found, metric)), name)
        banded = len(found.scores[0]) > 1
        remark(*["The bands are one standard deviation over the folds."] if banded else [], *found.notes)
