"""How well the recipe predicts rows that it has not seen."""

import streamlit as st

from core.figures import class_curves
from core.figures import evaluation as figures
from core.figures.splits import split_diagram
from ui.components import charts
from ui.components.text import contained
from ui.components.widgets import sections
from ui.panels import advice, how_sure, results
from ui.panels.evaluating import evaluated
from ui.panels.model import model_form, validation_form
from ui.state.work import need_table, need_target, view

st.title("Evaluate")
dataset, recipe = need_target(), need_table().recipe
form, result = st.columns([1, 3.3], gap="medium")
with form, st.container(border=True):
    model_form(recipe, dataset.needing_target())
    validation_form(recipe)

with result, contained():
    evaluation = evaluated(dataset, recipe, outdated=True)
    if evaluation is None:
        charts.show(view(split_diagram, dataset, recipe.but(steps=(), model=None).bare()), "split")
    else:
        target = evaluation.target
        advice.beside_the_score(remarks=True)
        of_classes = ["Confusion matrix", "ROC and precision-recall", "Calibration", "Lift"]
        of_task = of_classes if target.classes else ["Predicted against actual", "Residuals"]
        curves = ["Learning curve", "Validation curve"]
        section = sections(f"evaluate:{target.task}", "Scores", *of_task, "How sure", *curves)
        if section == "Scores":
            results.scores(evaluation)
            st.subheader("The split")
            charts.show(view(split_diagram, dataset, recipe.but(steps=(), model=None).bare()), "split")
        elif section == "Confusion matrix":
            results.confusion(evaluation)
        elif section == "ROC and precision-recall":
            results.ranking_curves(evaluation)
        elif section == "How sure":
            how_sure.section(dataset, recipe, evaluation)
        elif section == "Learning curve":
            results.learning_curve(dataset, recipe, evaluation)
        elif section == "Validation curve":
            results.validation_curve(dataset, recipe, evaluation)
        else:
            rows = results.chosen_predictions(evaluation)
            whose = results.whose(evaluation, rows)
            if section == "Calibration":
                charts.show(class_curves.calibration(rows, target).of(whose), "calibration")
            elif section == "Lift":
                charts.pair(
                    class_curves.gain(rows, target).of(whose), "gain", class_curves.lift(rows, target).of(whose), "lift"
                )
            elif section == "Residuals":
                charts.pair(
                    figures.residuals(rows, target).of(whose),
                    "residuals",
                    figures.residual_qq(rows, target).of(whose),
                    "residual-q-q",
                )
            else:
                charts.show(figures.predicted_against_actual(rows, target).of(whose), "predicted")
