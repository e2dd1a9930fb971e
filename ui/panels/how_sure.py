"""The intervals or the sets of possible classes, and the coverage that they reach."""

import streamlit as st

from core.evaluation.evaluate import Evaluation, evaluation_digest
from core.evaluation.sureness.calibration import LEVELS, USUAL_LEVEL, as_percent
from core.evaluation.sureness.judging import sureness
from core.explore.association import first_to_show
from core.figures import sureness as figures
from core.pipeline.dataset import Dataset
from core.recipe.recipe import Recipe
from ui.components import charts
from ui.components.text import remark, say
from ui.components.widgets import kept, pick
from ui.panels import results
from ui.state.work import view


def section(dataset: Dataset, recipe: Recipe, evaluation: Evaluation) -> None:
    if evaluation.digest != evaluation_digest(dataset, recipe):
        st.info("Cross-validate the present recipe to see how sure the model is.")
        return
    sure, target = view(sureness, evaluation, dataset), evaluation.target
    level = kept("sure:level", USUAL_LEVEL, LEVELS).segments(
        "Level", LEVELS, format_func=as_percent, help="The share of new rows whose actual value is to be covered."
    )
    rows = results.chosen_predictions(evaluation)
    on_test = evaluation.test is not None and rows is evaluation.test.predictions
    if (judged := sure.judged(dataset, level, on_test)) is None:
        st.info(figures.too_few(sure, level))
        return
    whose = results.whose(evaluation, rows)
    say(figures.coverage_sentence(judged, "test row" if on_test else "out-of-fold row"))
    charts.show(figures.overview(judged, target).of(whose), "how-sure")
    names = [name for name in dataset.table.names() if name != target.name or target.classes] or [target.name]
    width = sure.calibration.width
    telling = width.columns if width else [target.name]
    usual = telling[0] if telling else first_to_show(dataset.table, names, levels=True)
    column = pick("Coverage for each level of", names, "sure:segment", usual, width=260)
    charts.show(figures.coverage_by_segment(judged, dataset.table.column(column)).of(whose), "coverage")
    remark(
        *figures.remarks(sure, dataset),
        "No row is judged by bounds that it helped to set. The exported bundle gives them for new rows, at any level.",
    )
