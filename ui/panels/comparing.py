"""Models, remedies for a rare class, and earlier runs, side by side."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from core.evaluation.comparison import Comparison, adopting, compare_models, compare_remedies
from core.evaluation.runs import runs_table
from core.evaluation.timing import SAMPLE_ROWS
from core.evaluation.yardstick import Yardstick
from core.figures.class_curves import overlaid
from core.figures.comparison import compared
from core.figures.evaluation import majority_sentence
from core.models.catalog import MODELS
from core.pipeline.suiting import usable_models
from core.recipe.edits import carried_over
from core.workspace import Workspace
from ui.components import charts
from ui.components.jobs import computed, is_small, pieces_of
from ui.components.navigation import link
from ui.components.text import remark, say
from ui.components.widgets import offer, pick, pick_many
from ui.panels import advice
from ui.panels.evaluating import fitted_part, metric_picker, score_the_adopted
from ui.panels.results import score_table
from ui.state.session import session
from ui.state.work import edit

_USUAL = (
    "logistic",
    "linear",
    "ridge",
    "knn",
    "svm",
    "tree",
    "forest",
    "boosting",
    "naive_bayes",
    "linear_discriminant",
)


def models(workspace: Workspace) -> None:
    dataset = workspace.dataset
    recipe, (entries, left_out) = fitted_part(dataset, workspace.recipe), usable_models(dataset.needing_target())
    quick = [
        each.kind
        for each in entries
        if each.kind in _USUAL and (each.growth < 1.5 or len(dataset.train) <= SAMPLE_ROWS)
    ]
    usual = list(dict.fromkeys([recipe.model.kind if recipe.model else quick[0], *quick]))
    with st.container(horizontal=True, wrap=False):
        offered = list(dict.fromkeys([*(each.kind for each in entries), *usual]))
        kinds = pick_many(
            "Models", offered, "compare:models", usual, format_func=lambda kind: MODELS[kind].label, wrap=True
        )
        metric = metric_picker(brief=True)

    def so_far(found: Comparison) -> None:
        chart = compared(found, metric, Yardstick.of(recipe))
        charts.picture(chart, "models-live", chart.title, [], brief=True)

    arguments = compare_models, dataset, recipe, kinds
    if kinds and (found := _found(workspace, "compare", "models", *arguments, so_far=so_far)):
        advice.beside_the_score()
        charts.show(compared(found, metric, Yardstick.of(recipe)), "models")
        _go_on(workspace, found, metric, "compare:model")
        score_table(
            found.table(metric), "Each model's mean, spread and time, and its gap to the best", height="content"
        )
        remark(
            "All run on the same folds and steps. The recipe's model keeps its settings, and the others have their "
            "defaults. Gaps are judged by the corrected resampled t-test, adjusted by Holm's method."
        )
    remark(*filter(None, [left_out]))


def remedies(workspace: Workspace) -> None:
    dataset = workspace.dataset
    say(majority_sentence(dataset))
    if found := _found(
        workspace, "remedies", "remedies", compare_remedies, dataset, fitted_part(dataset, workspace.recipe)
    ):
        advice.beside_the_score()
        charts.show(compared(found, "balanced_accuracy"), "remedies")
        several = dataset.needing_target().positive is None
        shown = ["roc_auc_ovr", "f1_macro"] if several else ["recall", "precision", "f1", "roc_auc"]
        score_table(
            found.means(["balanced_accuracy", "accuracy", *shown, "brier_score"]), "Each remedy by several metrics"
        )
        _go_on(workspace, found, "balanced_accuracy", "compare:remedy")
        remark(
            "Only each fold's training rows are resampled. Remedies mostly move the cut between the classes, "
            "as a threshold on the Decide page does without bending the probabilities."
        )


def _found(
    workspace: Workspace,
    name: str,
    what: str,
    function: Callable[..., Comparison],
    *args: object,
    so_far: Callable[[Comparison], None] | None = None,
) -> Comparison | None:
    """If it was cancelled, of those that it had finished."""
    dataset, threshold = workspace.dataset, workspace.recipe.threshold
    if threshold is not None:
        remark(f"Here each cuts at the usual threshold, since {threshold:g} suits only one model.")

    def live() -> None:
        if so_far and (pieces := pieces_of(name, *args)):
            so_far(pieces[-1])

    asking: dict[str, Any] = {"unasked": is_small(dataset), "ask": f"Compare the {what}", "outdated": False}
    found, tasks = computed(name, f"Comparing {what}", function, *args, **asking, live=live), session().work.tasks
    if found is None and name not in tasks.running():
        found = next(reversed(pieces_of(name, *args)), None)
    if (last := found or tasks.result(name)) and last.has_tried(dataset, fitted_part(dataset, workspace.recipe)):
        score_the_adopted(dataset)
    return found and found.allowing_for_search(dataset, workspace.recipe)


def _go_on(workspace: Workspace, found: Comparison, metric: str, key: str) -> None:
    working = [name for name in found.spreads(metric) if name in found.results and not found.results[name].error]
    if working:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            chosen = found.results[pick("Go on with", working, key, width=300)].recipe
            done = chosen == fitted_part(workspace.dataset, workspace.recipe)
            put = carried_over(workspace.recipe, adopting(workspace.recipe, chosen))
            label = "It is in the recipe" if done else "Put it in the recipe"
            offer(label, f"{key}:put", partial(edit, put), type="primary", disabled=done)
    remark(*found.notes)


def earlier_runs(workspace: Workspace) -> None:
    if not (runs := {run.number: run for run in session().work.runs}):
        st.info("Each recipe that you cross-validate is listed here.")
        link("evaluate", "Evaluate the recipe")
        return
    advice.beside_the_score()
    score_table(runs_table(list(runs.values()), metric_picker()), "The runs so far")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        run = runs[pick("Run", list(reversed(runs)), "compare:run", format_func=lambda n: runs[n].title, width=420)]
        back = partial(edit, lambda _: run.recipe, whole=True)
        offer("Bring its recipe back", "compare:back", back, disabled=run.recipe == workspace.recipe)
    if workspace.dataset.needing_target().classes:
        numbers = pick_many(
            "Curves of",
            list(runs),
            f"compare:curves:{max(runs)}",
            list(runs)[-4:],
            format_func=lambda n: runs[n].title,
            max_selections=8,
        )
        chosen = [runs[number] for number in numbers]
        charts.pair(overlaid(chosen, "roc"), "runs-roc", overlaid(chosen, "precision_recall"), "runs-precision-recall")
