"""How well the recipe predicts rows that it has not seen."""

import streamlit as st

from core.evaluation.evaluate import evaluate
from core.figures import evaluation as figures
from core.phrases import quoted
from ui import charts, results
from ui.jobs import computed, is_small
from ui.model import model_form, validation_form
from ui.navigation import next_step
from ui.shell import contained
from ui.state import need_table, need_target
from ui.text import remark
from ui.widgets import sections

st.title("Evaluate")
dataset, recipe = need_target(), need_table().recipe

form, result = st.columns([1, 3], gap="medium")
with form, st.container(border=True):
    model_form(recipe, dataset.needing_target())
    validation_form(recipe)

with result, contained():
    evaluation = computed("evaluate", "Cross-validation", evaluate, dataset, recipe, unasked=is_small(dataset))
    if evaluation:
        target = evaluation.target
        of_task = ["Confusion matrix", "ROC and precision-recall"] if target.classes else ["Predicted against actual"]
        section = sections(f"evaluate:{target.task}", "Scores", *of_task, "Learning curve", "Validation curve")
        if section == "Scores":
            results.scores(evaluation)
            if target.positive is not None:
                remark(f"The positive class is {quoted(target.names[target.positive])}.")
            remark(*evaluation.notes)
        elif section == "Confusion matrix":
            charts.show(figures.confusion_matrix(results.chosen_predictions(evaluation), target), "confusion-matrix")
        elif section == "ROC and precision-recall":
            predictions = results.chosen_predictions(evaluation)
            left, right = st.columns(2, gap="medium")
            with left:
                charts.show(figures.roc(predictions, target), "roc")
            with right:
                charts.show(figures.precision_recall(predictions, target), "precision-recall")
        elif section == "Predicted against actual":
            charts.show(figures.predicted_against_actual(results.chosen_predictions(evaluation), target), "predicted")
        elif section == "Learning curve":
            results.learning_curve(dataset, recipe, evaluation)
        else:
            results.validation_curve(dataset, recipe, evaluation)

next_step("export", "download the pipeline")
