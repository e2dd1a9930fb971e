"""Models, remedies for a rare class, and earlier runs, side by side."""

from collections.abc import Callable
from functools import partial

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
from ui.components import charts
from ui.components.jobs import computed, is_small
from ui.components.navigation import link, next_step
from ui.components.text import remark, say
from ui.components.widgets import offer, pick, pick_many, sections
from ui.panels import advice
from ui.panels.evaluating import fitted_part, metric_picker, score_the_adopted
from ui.panels.results import score_table
from ui.state.session import session
from ui.state.work import edit, need_table, need_target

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

st.title("Compare")
workspace, dataset = need_table(), need_target()
recipe, target = fitted_part(dataset, workspace.recipe), dataset.needing_target()
section = sections("compare:section", "Models", *["Imbalance"] * bool(target.classes), "Runs so far")
if workspace.recipe.threshold is not None and section != "Runs so far":
    remark(f"Here each cuts at the usual threshold, since {workspace.recipe.threshold:g} suits only one model.")


def work(name: str, title: str, function: Callable[..., Comparison], *args: object) -> Comparison | None:
    found = computed(name, title, function, *args, unasked=is_small(dataset), outdated=False)
    if (last := session().work.tasks.result(name)) and last.has_tried(dataset, recipe):
        score_the_adopted(dataset)
    return found and found.allowing_for_search(dataset, workspace.recipe)


def go_on(found: Comparison, metric: str, key: str) -> None:
    working = [name for name in found.spreads(metric) if name in found.results and not found.results[name].error]
    if working:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            chosen = found.results[pick("Go on with", working, key, width=300)].recipe
            label = "It is in the recipe" if chosen == recipe else "Put it in the recipe"
            put = carried_over(workspace.recipe, adopting(workspace.recipe, chosen))
            offer(label, f"{key}:put", partial(edit, put), type="primary", disabled=chosen == recipe)
    remark(*found.notes)


if section == "Models":
    entries, left_out = usable_models(target)
    quick = [
        each.kind
        for each in entries
        if each.kind in _USUAL and (each.growth < 1.5 or len(dataset.train) <= SAMPLE_ROWS)
    ]
    usual = list(dict.fromkeys([recipe.model.kind if recipe.model else quick[0], *quick]))
    kinds = pick_many(
        "Models",
        list(dict.fromkeys([*(each.kind for each in entries), *usual])),
        "compare:models",
        usual,
        format_func=lambda kind: MODELS[kind].label,
    )
    if left_out:
        remark(left_out)
    metric = metric_picker()
    if kinds and (found := work("compare", "Comparing models", compare_models, dataset, recipe, kinds)):
        advice.beside_the_score()
        charts.show(compared(found, metric, Yardstick.of(recipe)), "models")
        go_on(found, metric, "compare:model")
        score_table(
            found.table(metric), "Each model's mean, spread and time, and its gap to the best", height="content"
        )
        remark(
            "All run on the same folds and steps. The recipe's model keeps its settings, and the others have their "
            "defaults. Gaps are judged by the corrected resampled t-test, adjusted by Holm's method."
        )
elif section == "Imbalance":
    say(majority_sentence(dataset))
    if found := work("remedies", "Comparing remedies", compare_remedies, dataset, recipe):
        advice.beside_the_score()
        charts.show(compared(found, "balanced_accuracy"), "remedies")
        shown = ["roc_auc_ovr", "f1_macro"] if target.positive is None else ["recall", "precision", "f1", "roc_auc"]
        score_table(
            found.means(["balanced_accuracy", "accuracy", *shown, "brier_score"]), "Each remedy by several metrics"
        )
        go_on(found, "balanced_accuracy", "compare:remedy")
        remark(
            "Only each fold's training rows are resampled. Remedies mostly move the cut between the classes, "
            "as a threshold on the Decide page does without bending the probabilities."
        )
elif runs := {run.number: run for run in session().work.runs}:
    advice.beside_the_score()
    score_table(runs_table(list(runs.values()), metric_picker()), "The runs so far")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        run = runs[pick("Run", list(reversed(runs)), "compare:run", format_func=lambda n: runs[n].title, width=420)]
        back = partial(edit, lambda _: run.recipe, whole=True)
        offer("Bring its recipe back", "compare:back", back, disabled=run.recipe == workspace.recipe)
    if target.classes:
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
else:
    st.info("Each recipe that you cross-validate is listed here.")
    link("evaluate", "Evaluate the recipe")
next_step("tune", "tune the parameters")
