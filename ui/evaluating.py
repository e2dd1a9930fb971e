"""The present recipe's evaluation, which several pages and the sidebar share."""

import streamlit as st

from core.evaluation.engine import with_model
from core.evaluation.evaluate import Evaluation, at_threshold, evaluate, evaluation_digest
from core.evaluation.metrics import METRICS, Metric, chosen_metric, metrics_for
from core.evaluation.runs import recorded
from core.evaluation.timing import SAMPLE_ROWS, slowness
from core.pipeline.dataset import Dataset
from core.recipe.recipe import Recipe
from core.workspace import Workspace
from ui.jobs import computed, is_small
from ui.state import edit, session, view
from ui.text import warn
from ui.widgets import editing


def fitted_part(dataset: Dataset, recipe: Recipe) -> Recipe:
    """What the fits depend on. A threshold only cuts their scores, so moving it fits nothing."""
    return with_model(recipe.bare(), dataset).with_threshold(None)


def evaluated(dataset: Dataset, recipe: Recipe, outdated: bool = False) -> Evaluation | None:
    """Starts the cross-validation or offers to. Only with `outdated` may it return an earlier recipe's."""
    plain = fitted_part(dataset, recipe)
    _warn_if_slow(dataset, plain)
    found = computed(
        "evaluate",
        "Cross-validation",
        evaluate,
        dataset,
        plain,
        unasked=is_small(dataset) and recipe.cv.scheme not in ("leave_one_out", "bootstrap"),
        outdated=outdated,
    )
    if found is None or found.digest != evaluation_digest(dataset, plain):
        return found
    return view(at_threshold, found, dataset, recipe.bare())


def latest(workspace: Workspace) -> tuple[Evaluation | None, bool]:
    """The evaluation of the present recipe, and True; or the last one that there is, and False."""
    now, dataset, recipe = session(), workspace.dataset, workspace.recipe
    delivery = now.tasks.result("export")
    known = [now.tasks.result("evaluate"), now.tasks.result("explain"), delivery and delivery.bundle.evaluation]
    for found in filter(None, known if dataset.target else []):
        if found.digest == evaluation_digest(dataset, fitted_part(dataset, recipe)):
            found = view(at_threshold, found, dataset, recipe.bare())
        if found.digest == evaluation_digest(dataset, recipe):
            now.runs = recorded(now.runs, found, recipe)
            return found, True
    return next(filter(None, known), None), False


def headline(recipe: Recipe, metrics: list[Metric]) -> str:
    names = [metric.name for metric in metrics]
    return recipe.metric if recipe.metric in names else names[0]


def metric_picker(workspace: Workspace, metrics: list[Metric] | None = None) -> str:
    """The choice is the recipe's headline metric, so it holds on every page."""
    target = workspace.dataset.needing_target()
    metrics = metrics or metrics_for(target)
    name = headline(workspace.recipe.but(metric=chosen_metric(workspace.recipe.metric, target)), metrics)
    with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
        st.selectbox(
            "Metric",
            [metric.name for metric in metrics],
            format_func=lambda each: METRICS[each].label,
            width=240,
            **editing("metric", name, lambda recipe, chosen: recipe.but(metric=chosen)),
        )
        st.caption(METRICS[name].help)
    return name


def _warn_if_slow(dataset: Dataset, recipe: Recipe) -> None:
    if recipe.model and (warning := view(slowness, dataset, recipe)):
        warn(warning)
        sampled = recipe.model.but(sample=SAMPLE_ROWS)
        st.button(
            f"Train it on a sample of {SAMPLE_ROWS:,} rows", on_click=edit, args=(lambda r: r.but(model=sampled),)
        )
