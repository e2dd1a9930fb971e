"""What a step does to the training rows, and what it is worth."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

import streamlit as st

from core.advice.worth import worth_of_choices
from core.figures import before_after, plots, selection
from core.figures.tables import derived_rows, rows_table
from core.phrases import counted, joined, percent
from core.pipeline.preview import MOST_COLUMNS, Preview, preview_selection, preview_step
from core.pipeline.table_phase import dropped_rows, run_table_step
from core.recipe.edits import carried_over
from core.recipe.recipe import Recipe
from core.steps._base import Stage, Topic
from core.steps.catalog import STEPS
from core.table.table import Derivation, Table
from core.workspace import Memo, Workspace
from ui.components import charts
from ui.components.forms import table_before
from ui.components.jobs import computed, is_small, quickly
from ui.components.text import remark, say
from ui.components.widgets import offer, pick, sections
from ui.panels import advice, looking
from ui.panels.evaluating import metric_picker
from ui.state.session import panel_state
from ui.state.work import edit, view


@dataclass
class _Tried:
    """The table after the step that was last previewed."""

    tables: Memo = field(default_factory=partial(Memo, 1))


def table_preview(workspace: Workspace, recipe: Recipe, position: int) -> None:
    """`recipe` is the workspace's, or that with a new step at this position. Only that step is run."""
    before, step = table_before(workspace.recipe, "table", position), recipe.table[position].but(enabled=True)
    recipe = recipe.spliced("table", position, position + 1, step)
    if step.kind == "join" and not looking.matches(before, step):
        return
    key = before.digest, position, recipe.model_dump_json(include={"table", "tables", "roles", "target"})
    after = panel_state(_Tried).tables.get(key, partial(run_table_step, before, recipe, position + 1, step))
    if made := after.derivations[len(before.derivations) :]:
        if step.kind == "history":
            looking.window(before, after, recipe)
        _new_columns(before, after, made, charted=step.kind != "join")
        return
    lost = before.rows - after.rows
    with st.container(horizontal=True):
        st.metric("Rows kept", f"{after.rows:,}", border=True)
        st.metric("Rows dropped", f"{lost:,} ({percent(lost / before.rows)})", border=True)
    say("This happens before the split. The exported pipeline still scores every row that it is given.")
    if lost:
        st.markdown("**The first rows dropped**")
        charts.table(
            rows_table(before, view(dropped_rows, before, after)), "Rows that the step drops", index=True, exact=True
        )


def _new_columns(before: Table, after: Table, made: Sequence[Derivation], charted: bool) -> None:
    if charted:
        names = [how.name for how in made]
        name = names[0] if len(names) == 1 else pick("Column to look at", names, "derive:column", width=320)
        kind = plots.offered(after, name, None)[0]
        charts.show(view(plots.draw, after, plots.Plot(kind, name)), "derived-column")
    charts.table(derived_rows(before, after, made), "The first rows: what goes in, and what comes out", index=True)


def step_preview(workspace: Workspace, recipe: Recipe, position: int, topic: Topic) -> None:
    step = recipe.steps[position]
    entry, upto = STEPS[step.kind], recipe.bare().but(steps=recipe.steps[: position + 1], model=None)
    run = computed if entry.slow else quickly
    work = preview_selection if topic == "select" else preview_step
    preview = run(f"preview:{topic}", "Preview", work, workspace.dataset, upto, position)
    if preview is None:
        return
    if preview.idle:
        takes = joined(sort for sort in entry.types(entry.resolve(step.params)) if sort != "sparse")
        st.info(f"No {takes} column is left at this point in the recipe, so this step would do nothing.")
        return
    if topic == "select":
        advice.beside_the_score()
        charts.show(selection.chosen(preview.learned).of(entry.label), "selected")
        say(preview.notes[0])
        charts.table(preview.learned, "What the step found in the training rows")
        remark(
            "This is from all the training rows. In cross-validation, each fold chooses its own.", *preview.notes[1:]
        )
        return
    overview = ["All columns"] if STEPS[step.kind].stage == Stage.SCALE and preview.comparable > 1 else []
    section = sections(f"{topic}:view", *overview, "Before and after", "What it learned")
    if section == "All columns":
        charts.show(before_after.all_columns(preview).of(entry.label), f"{topic}-all-columns")
    elif section == "Before and after":
        _one_column(preview, topic, entry.label)
    else:
        charts.table(preview.learned, "What the step learned from the training rows")
        say("This is from all the training rows. In cross-validation, each fold learns its own.")
    remark(*preview.notes)
    if len(preview.changes) == MOST_COLUMNS:
        remark(f"The charts cover {counted(MOST_COLUMNS, 'column')}. To see others, choose them in the form.")


def _one_column(preview: Preview, topic: Topic, step: str) -> None:
    name = pick("Column to look at", list(preview.changes), f"{topic}:column", width=320)
    charts.show(before_after.one_column(preview, name).of(step), f"{topic}-before-and-after")
    if len(rows := preview.changes[name].rows):
        charts.table(rows, "A few rows before and after the step")


def step_worth(workspace: Workspace, recipe: Recipe, position: int, topic: Topic) -> None:
    dataset, metric = workspace.dataset, metric_picker()
    arguments = dataset, recipe.bare(), position
    found = computed(
        f"worth:{topic}",
        "Weighing the step",
        worth_of_choices,
        *arguments,
        unasked=is_small(dataset),
        ask="Weigh the step",
        outdated=False,
    )
    if not found:
        return
    advice.worth(found, metric, f"{topic}-worth")
    if names := found.working(metric):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            chosen = found.recipe(pick("Go on with", names, f"{topic}:alternative", width=340))
            done = chosen.steps == workspace.recipe.steps
            put = carried_over(workspace.recipe, workspace.recipe.but(steps=chosen.steps))
            offer("Put it in the recipe", f"{topic}:put", partial(edit, put), disabled=done)
