"""What the model goes by, and where it fails."""

from functools import partial

import streamlit as st

from core.evaluation import segments
from core.evaluation.coefficients import coefficients, has_coefficients
from core.evaluation.dependence import partial_dependence
from core.evaluation.evaluate import evaluate, scored_part, shown
from core.evaluation.importance import MOST_COLUMNS
from core.evaluation.metrics import score
from core.evaluation.yardstick import judged_for
from core.explain.training_rows import effects_on_some_rows
from core.explore.association import first_to_show
from core.figures import understanding as figures
from core.figures.effects import summary
from core.models.catalog import model_label
from core.phrases import counted, quoted
from ui.components import charts
from ui.components.jobs import computed, is_small
from ui.components.text import remark, say
from ui.components.widgets import offer, pick, sections
from ui.panels import advice
from ui.panels.evaluating import evaluated, explained, fitted_part, metric_picker
from ui.panels.worst_rows import worst_rows
from ui.state.work import edit, need_table, need_target, view

st.title("Understand")
workspace, dataset = need_table(), need_target()
recipe, target = scored_part(workspace.recipe), dataset.needing_target()
plain, run = (
    fitted_part(dataset, recipe),
    partial(computed, unasked=is_small(dataset), ask="Work it out", outdated=False),
)
model = model_label(plain.model, target.task)
linear = ["Coefficients"] * bool(plain.model and has_coefficients(plain.model))
advice.beside_the_score()
section = sections(
    "understand:section", "Importance", "Effects", *linear, "Partial dependence", "Worst rows", "Scores by group"
)

if section == "Importance":
    metric = metric_picker()
    shuffling = partial(evaluate, explain=True)
    if shuffled := explained(dataset, recipe) or run("explain", "Shuffling each column", shuffling, dataset, recipe):
        charts.show(view(figures.importance, shuffled, metric), "importance")
elif section == "Effects":
    of = pick("For the class", target.names, "understand:effects", width=240) if len(target.names) > 2 else None
    if effects := run("effects", "Explaining some rows", effects_on_some_rows, dataset, plain, of):
        charts.show(summary(effects, "training row").of(model), "effects")
elif section == "Coefficients":
    if found := run("coefficients", "Coefficients", coefficients, dataset, plain):
        name = pick(
            "For the class" if target.classes else "For",
            list(found.tables),
            "understand:class",
            width=240,
            disabled=len(found.tables) == 1,
        )
        charts.show(figures.coefficients(found.tables[name], name, found.note).of(model), "coefficients")
        charts.table(found.tables[name], "Every coefficient")
elif section == "Partial dependence":
    if (curves := run("dependence", "Partial dependence", partial_dependence, dataset, plain)) and curves.curves:
        column = pick("Column", curves.by_effect(), "understand:column", width=320)
        charts.show(figures.dependence(curves, column, target).of(model), "partial-dependence")
elif evaluation := evaluated(dataset, recipe):
    predictions = evaluation.out_of_fold()
    if section == "Worst rows":
        worst_rows(dataset, plain, predictions)
    else:
        names = [name for name in dataset.table.names() if name != target.name] or [target.name]
        with st.container(horizontal=True, wrap=False):
            usual = first_to_show(dataset.table, names, levels=True)
            column, metric = (
                pick("For each level of", names, "understand:segment", usual, width=260),
                metric_picker(),
            )
        table = segments.by_segment(predictions, judged_for(dataset, recipe), column, metric)
        overall = score(predictions, evaluation.target)[metric]
        charts.show(figures.segments(table, column, metric, overall, evaluation.yardstick).of(model), "segments")
        if target.positive is not None:
            within = segments.grouped_auc(predictions, dataset, column)
            say(
                f"Averaged within each value of {quoted(column)}, ROC AUC is {shown(within.mean)} over "
                f"{counted(within.groups, 'group')}. Skipped, for having one class only: {within.skipped:,}."
            )
            offer(
                "Make that a metric",
                "understand:metric",
                partial(edit, lambda r: r.but(auc_within=column, metric="roc_auc_within")),
                help="It then stands beside the others, and a search can go by it.",
                disabled=not within.groups or recipe.auc_within == column,
            )
if section in ("Importance", "Partial dependence") and len(dataset.types) > MOST_COLUMNS:
    remark(f"This covers the {MOST_COLUMNS} columns that are most linked to the target, of {len(dataset.types):,}.")
