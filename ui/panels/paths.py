"""Penalty paths on screen."""

from functools import partial

import streamlit as st

from core.evaluation.paths import LABELS, penalty_path
from core.figures import paths as figures
from core.models.penalised import Loss
from core.phrases import figure
from core.pipeline.dataset import Dataset
from core.recipe.edits import carried_over
from core.recipe.recipe import Recipe
from ui.components import charts
from ui.components.jobs import computed, is_small
from ui.components.text import remark
from ui.components.widgets import kept, offer, pick, switch
from ui.panels import advice
from ui.panels.evaluating import score_the_adopted
from ui.panels.model import validation_form
from ui.state.work import edit


def penalty_paths(dataset: Dataset, recipe: Recipe) -> None:
    classes = len(dataset.needing_target().classes)
    losses: dict[Loss, str] = (
        {"squares": "Least squares on 0 and 1" if classes else "Least squares"} if classes <= 2 else {}
    )
    if classes:
        losses["logistic"] = "Logistic"
    with st.container(horizontal=True, vertical_alignment="bottom"):
        loss = switch("Model", losses, "path:loss")
        why = "1 is the lasso, 0 is ridge, and between them lies the elastic net."
        l1_ratio = kept("path:l1", 1.0).number("L1 share", 0.0, 1.0, step=0.1, help=why, width=170)
        with st.container():
            validation_form(recipe)
    arguments = dataset, recipe.bare().but(model=None), loss, round(l1_ratio, 6)
    path = computed("path", "Penalty path", penalty_path, *arguments, unasked=is_small(dataset), ask="Draw the path")
    if path is None:
        return

    advice.beside_the_score()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        metric = switch("Judged by", {name: LABELS[name] for name in path.curves}, "path:metric")
        choice = switch("Penalty", {"best": "Best", "conservative": "Conservative"}, "path:choice")
        chosen = getattr(path.curves[metric], choice)
        output = (
            path.outputs.index(pick("Coefficients for", path.outputs, "path:class", width=200))
            if len(path.outputs) > 1
            else 0
        )
        adopted = path.adopted_by(recipe, dataset.needing_target(), metric, chosen)
        done = adopted.model == recipe.model
        label = "This is the recipe's model" if done else f"Make {figure(path.alphas[chosen])} the recipe's model"
        offer(label, "path:adopt", partial(edit, carried_over(recipe, adopted)), type="primary", disabled=done)
    if done:
        score_the_adopted(dataset)

    left, right = st.columns(2, gap="medium")
    with left:
        charts.show(figures.coefficient_curves(path, output, chosen), "coefficient-curves")
    with right:
        charts.show(figures.score_curve(path, metric), "score-against-penalty")
    left, right = st.columns(2, gap="medium")
    with left:
        charts.show(figures.sizes(path, output, chosen), "coefficients")
    if path.l1_ratio:
        with right:
            st.subheader("In order of entry")
            charts.table(path.entry_order(output), "The columns in the order in which they get a coefficient")
    remark(*path.notes)
