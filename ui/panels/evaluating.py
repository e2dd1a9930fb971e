"""The present recipe's evaluation, which several pages and the sidebar share."""

from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.evaluation._metric import Metric
from core.evaluation.engine import with_model
from core.evaluation.evaluate import Evaluation, evaluate, evaluation_digest, scored_part, shown, with_choices
from core.evaluation.metrics import METRICS, label_of, metric_name, metrics_for
from core.evaluation.plainly import cross_validated, typical_miss
from core.evaluation.runs import recorded
from core.evaluation.timing import SAMPLE_ROWS, slowness
from core.evaluation.yardstick import judged_for, yardstick_of
from core.markdown import prose
from core.phrases import joined, quoted
from core.pipeline.dataset import Dataset
from core.recipe.recipe import Recipe
from core.workspace import Workspace
from ui.components.jobs import computed, is_small
from ui.components.text import warn
from ui.components.widgets import button, editing
from ui.state.session import session
from ui.state.work import edit, need_table, view

_MANY_FITS = ("leave_one_out", "bootstrap")


def fitted_part(dataset: Dataset, recipe: Recipe) -> Recipe:
    """What the fits depend on. A threshold only cuts their scores, so moving it fits nothing."""
    return with_model(recipe.bare(), dataset).with_threshold(None)


def evaluated(dataset: Dataset, recipe: Recipe, outdated: bool = False, asked: bool = False) -> Evaluation | None:
    """Starts the cross-validation or, on a large table unless it is `asked` for, offers to.

    Only with `outdated` may it return an earlier recipe's.
    """
    plain, small = fitted_part(dataset, recipe), is_small(dataset)
    warn_if_slow(dataset, plain)
    # Beside the fits of a large table the importances cost little, and asking for them later would fit again.
    work, unasked = partial(evaluate, explain=not small), (small or asked) and recipe.cv.scheme not in _MANY_FITS
    found = computed(
        "evaluate",
        "Cross-validation",
        work,
        dataset,
        plain,
        unasked=unasked,
        ask="Cross-validate the recipe",
        outdated=outdated,
    )
    if found is None or found.digest != evaluation_digest(dataset, plain):
        return found
    return _with_choices(found, dataset, recipe)


def score_the_adopted(dataset: Dataset) -> None:
    """For the sidebar. It takes a small part of the time that trying the candidates took."""
    workspace = need_table()
    if not latest(workspace)[1]:
        evaluated(dataset, workspace.recipe, asked=True)


def sidebar_score(workspace: Workspace) -> DeltaGenerator | None:
    """Only the present recipe's score stands as the score. Returns its box, if there is such a score."""
    evaluation, present = latest(workspace)
    if evaluation is None:
        st.caption("No score yet.")
        return None
    with (box := st.container(border=True, gap=None)):
        if not present:
            st.metric("Cross-validated score", "–")
            st.markdown(":orange-badge[:material/history: Outdated] :gray[Evaluate again]")
            return None
        metric = headline(workspace.recipe, evaluation.metrics)
        st.metric(f"{METRICS[metric].label}, cross-validated", evaluation.summary(metric))
        st.markdown(f":gray[Baseline {shown(evaluation.baseline(metric).mean)}]")
        if not evaluation.target.classes and not evaluation.cv("mae").spoiled:
            st.caption(prose(f"Typically off by {typical_miss(cross_validated(evaluation)[0], workspace.dataset)}"))
        if level := evaluation.yardstick.level(metric):
            st.caption(f"Measured {level}.")
        if (weight := evaluation.yardstick.weight) is not None:
            st.caption(prose(f"Weighted by {quoted(weight)}."))
        if evaluation.choices:
            st.caption(f"Allows for the choice of {joined(evaluation.choices)}.")
    return box


def explained(dataset: Dataset, recipe: Recipe) -> Evaluation | None:
    """The recipe's evaluation with its importances, if one has been made."""
    wanted = [evaluation_digest(dataset, recipe)]
    if recipe.threshold is None:  # shuffled rows are scored at the threshold, but a search leaves them alone
        wanted.append(evaluation_digest(dataset, recipe.bare()))
    found = next((each for each in _known() if each.digest in wanted and each.shuffled), None)
    return found and _with_choices(found, dataset, recipe)


def _known() -> list[Evaluation]:
    tasks = session().work.tasks
    delivery = tasks.result("export")
    return list(
        filter(None, [tasks.result("evaluate"), tasks.result("explain"), delivery and delivery.bundle.evaluation])
    )


def _with_choices(found: Evaluation, dataset: Dataset, recipe: Recipe) -> Evaluation:
    if found.digest == evaluation_digest(dataset, recipe):
        return found
    return view(with_choices, found, dataset, scored_part(recipe))


def latest(workspace: Workspace) -> tuple[Evaluation | None, bool]:
    """The evaluation of the present recipe, and True; or the last one that there is, and False."""
    now, dataset, recipe = session(), workspace.dataset, workspace.recipe
    for found in _known() if dataset.target else []:
        if found.digest == evaluation_digest(dataset, fitted_part(dataset, recipe)):
            found = _with_choices(found, dataset, recipe)
        if found.digest == evaluation_digest(dataset, recipe):
            now.work.runs = recorded(now.work.runs, found, recipe)
            return found, True
    return next(iter(_known()), None), False


def headline(recipe: Recipe, metrics: list[Metric]) -> str:
    names = [metric.name for metric in metrics]
    return name if (name := metric_name(recipe.metric or "")) in names else names[0]


def metric_picker(evaluation: Evaluation | None = None, brief: bool = False) -> str:
    """The choice is the recipe's headline metric, so it holds on every page."""
    workspace = need_table()
    target = evaluation.target if evaluation else judged_for(workspace.dataset, workspace.recipe).needing_target()
    metrics = metrics_for(target)
    name, label = headline(workspace.recipe, metrics), partial(label_of, yardstick=yardstick_of(target))
    with st.container(horizontal=True, vertical_alignment="bottom", wrap=False, width=200 if brief else "stretch"):
        editing("metric", name, lambda recipe, chosen: recipe.but(metric=chosen)).selectbox(
            "Metric",
            [metric.name for metric in metrics],
            format_func=label,
            width=280,
            help=METRICS[name].help if brief else None,
        )
        if not brief:
            st.caption(METRICS[name].help)
    return name


def warn_if_slow(dataset: Dataset, recipe: Recipe) -> None:
    if recipe.model and (warning := view(slowness, dataset, recipe)):
        warn(warning)

        def sampled(present: Recipe) -> Recipe:
            model = with_model(present, dataset).model
            return present.but(model=model and model.but(sample=SAMPLE_ROWS))

        button(f"Train it on a sample of {SAMPLE_ROWS:,} rows", on_click=edit, args=(sampled,))
