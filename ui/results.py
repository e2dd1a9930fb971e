"""An evaluation's sections."""

from collections.abc import Callable

import streamlit as st

from core.evaluation import sweeps
from core.evaluation.evaluate import Evaluation
from core.evaluation.metrics import METRICS
from core.evaluation.predictions import Predictions
from core.evaluation.settings import tunables
from core.figures import evaluation as figures
from core.phrases import counted
from core.pipeline.dataset import Dataset
from core.recipe.recipe import Recipe
from ui import charts
from ui.jobs import computed, is_small
from ui.state import session
from ui.text import remark
from ui.widgets import pick, switch


def metric_picker(evaluation: Evaluation) -> str:
    labels = {metric.name: metric.label for metric in evaluation.metrics}
    with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
        name = pick("Metric", list(labels), "metric", format_func=labels.get, width=240)
        st.caption(METRICS[name].help)
    return name


def scores(evaluation: Evaluation) -> None:
    looks = session().test_looks
    charts.show(figures.fold_scores(evaluation, metric_picker(evaluation)), "fold-scores")
    table = evaluation.table(with_test=evaluation.digest in looks)
    number = st.column_config.NumberColumn(format="%.3f")
    charts.table(table, "Every metric", column_config=dict.fromkeys(table.columns[1:], number))
    if evaluation.test is None:
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        if evaluation.digest not in looks:
            st.button(
                "Show the test scores", icon=":material/visibility:", on_click=looks.add, args=(evaluation.digest,)
            )
        st.caption(
            f"{counted(len(evaluation.test.predictions.rows), 'test row')}, looked at {counted(len(looks), 'time')}. "
            "Choose by cross-validation, and look last: a test that guides your choices is no longer fair."
        )


def chosen_predictions(evaluation: Evaluation) -> Predictions:
    """Out-of-fold predictions, or the test rows' once their scores have been asked for."""
    if evaluation.test and evaluation.digest in session().test_looks:
        rows = switch(
            "Rows", {"folds": "Cross-validation", "test": "Test"}, "predictions", label_visibility="collapsed"
        )
        if rows == "test":
            return evaluation.test.predictions
    st.caption("Each training row, as predicted by the fold that did not learn from it.")
    return evaluation.out_of_fold()


def learning_curve(dataset: Dataset, recipe: Recipe, evaluation: Evaluation) -> None:
    metric = metric_picker(evaluation)
    found = computed("learning", "Learning curve", sweeps.learning_curve, dataset, recipe, unasked=is_small(dataset))
    _sweep(found, metric, sweeps.learning_sentence, "learning-curve")


def validation_curve(dataset: Dataset, recipe: Recipe, evaluation: Evaluation) -> None:
    offered = {path: each for path, each in tunables(recipe, evaluation.target.task).items() if each.param.sweep}
    if not offered:
        st.info("Nothing in this recipe has a parameter to vary. Choose another model, or add PCA.")
        return
    with st.container(horizontal=True, wrap=False):
        path = pick("Parameter", list(offered), "swept", format_func=lambda path: offered[path].label, width=200)
        tunable, metric = offered[path], metric_picker(evaluation)
    arguments = dataset, recipe, tunable, tunable.param.sweep
    found = computed("validation", "Validation curve", sweeps.validation_curve, *arguments, unasked=is_small(dataset))
    _sweep(found, metric, sweeps.validation_sentence, "validation-curve")


def _sweep(found: sweeps.Sweep | None, metric: str, sentence: Callable[[sweeps.Sweep, str], str], name: str) -> None:
    if found and metric in found.metrics:
        charts.show(figures.sweep(found, metric, sentence(found, metric)), name)
        remark("The bands are one standard deviation over the folds.", *found.notes)
