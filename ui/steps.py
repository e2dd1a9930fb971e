"""The workbench of the preparation pages: a step's form beside what it does to the training rows."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from core.advice.worth import worth_of_choices
from core.figures import before_after, plots, selection
from core.figures.tables import derived_rows, rows_table
from core.phrases import counted, joined, percent
from core.pipeline.preview import MOST_COLUMNS, Preview, preview_step
from core.pipeline.suggest import first_draft, usual_position, with_step
from core.pipeline.table_phase import dropped_rows
from core.recipe.params import Params
from core.recipe.recipe import Phase, Recipe, Step
from core.steps._base import Stage, Topic
from core.steps.catalog import STEPS, about, phase_of
from core.table.table import Derivation, Table
from core.workspace import Workspace
from ui import advice, charts
from ui.evaluating import metric_picker
from ui.forms import params_form, step_form, table_before
from ui.jobs import computed, is_small, quickly
from ui.shell import contained
from ui.state import edit, need_table, session, view
from ui.text import remark, say
from ui.widgets import bound, pick, sections, toggle

_NEW = "new"


def workbench(topic: Topic, first: str, **settings: Any) -> None:
    """Opens on the recipe's step of this topic if it has one, and otherwise on a new step of the kind `first`.

    New steps start with `settings`.
    """
    workspace = need_table()
    recipe = workspace.recipe
    own = {str(place.number): place for place in recipe.places() if STEPS[place.step.kind].topic == topic}
    form, result = st.columns([1, 2.3], gap="medium")
    with form, st.container(border=True):
        labels = {number: f"Step {number}: {STEPS[place.step.kind].label}" for number, place in own.items()}
        labels[_NEW] = "A new step"
        which = (
            pick(
                "Work on",
                [_NEW, *own] if topic == "derive" else [*reversed(own), _NEW],
                f"{topic}:step",
                format_func=labels.get,
            )
            if own
            else _NEW
        )
        if which == _NEW:
            tried, phase, position = _new_step(workspace, topic, first, settings)
        else:
            tried, phase, position = recipe, own[which].phase, own[which].position
            _existing_step(workspace, topic, phase, position)
    with result, contained():
        if phase == "table":
            _table_preview(workspace, tried, position)
        else:
            _preview(workspace, tried, position, topic)
    if (
        phase == "steps"
        and workspace.dataset.target
        and toggle("Is it worth it? Cross-validate this step and its alternatives", f"{topic}:worth")
    ):
        with contained():
            _worth(workspace, tried, position, topic)


def _worth(workspace: Workspace, recipe: Recipe, position: int, topic: Topic) -> None:
    dataset, metric = workspace.dataset, metric_picker(workspace)
    arguments = dataset, recipe.bare(), position
    found = computed(
        f"worth:{topic}", "Weighing the step", worth_of_choices, *arguments, unasked=is_small(dataset), outdated=False
    )
    if not found:
        return
    advice.worth(found, metric, f"{topic}-worth")
    if names := found.working(metric):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            chosen = found.recipe(pick("Go on with", names, f"{topic}:alternative", width=340))
            done = chosen.steps == workspace.recipe.steps
            st.button("Put it in the recipe", disabled=done, on_click=edit, args=(lambda r: r.but(steps=chosen.steps),))


def _existing_step(workspace: Workspace, topic: Topic, phase: Phase, position: int) -> None:
    step = workspace.recipe.phase(phase)[position]
    st.caption(STEPS[step.kind].help)
    step_form(step, phase, position, topic, lambda new: edit(lambda r: r.spliced(phase, position, position + 1, new)))
    if step.enabled:
        st.caption("This step is in the recipe, so changes apply at once.")
    else:
        st.warning("This step is switched off. The preview shows what it would do.")


def _new_step(workspace: Workspace, topic: Topic, first: str, settings: Params) -> tuple[Recipe, Phase, int]:
    choices, key, recipe = session().choices, f"{topic}:draft", workspace.recipe

    def draft(kind: str) -> Step:
        step = first_draft(kind, workspace.prepared, recipe.target)
        return step.but(params=step.params | settings)

    step: Step = choices.get(key) or draft(first)
    st.selectbox(
        "Step",
        [entry.kind for entry in about(topic)],
        format_func=lambda kind: STEPS[kind].label,
        **bound(f"{topic}:kind", step.kind, lambda kind: choices.update({key: draft(kind)})),
    )
    st.caption(STEPS[step.kind].help)
    phase, position = phase_of(step.kind), usual_position(recipe, step)
    by_name = usual_position(recipe, step.but(columns=()))  # where it would go once columns are chosen
    step_form(step, phase, by_name, f"{topic}:new", lambda new: choices.update({key: new}), draft=True)
    tried = recipe.spliced(phase, position, position, step)
    number = position + 1 + (len(recipe.table) if phase == "steps" else 0)

    def add() -> None:
        edit(lambda _: tried)
        if session().refusal is None:
            choices.pop(key, None)
            choices[f"{topic}:step"] = str(number)

    st.button("Add to recipe", type="primary", icon=":material/add:", on_click=add, help=f"It will be step {number}.")
    return tried, phase, position


def projection_step(kind: str) -> Step:
    """The form of the recipe's step of this kind or, if it has none, of a new one. Returns that step."""
    workspace, entry = need_table(), STEPS[kind]
    choices, key = session().choices, f"draft:{kind}"
    st.caption(entry.help)
    place = next((place for place in workspace.recipe.places() if place.step.kind == kind), None)
    if place:
        at = place.position
        params_form(
            entry,
            place.step.params,
            "projection",
            lambda new: edit(lambda r: r.spliced("steps", at, at + 1, place.step.but(params=new))),
        )
        st.caption(f"This is step {place.number} of the recipe, so changes apply at once.")
        return place.step.but(columns="all", enabled=True)
    step = Step(kind=kind, params=choices.get(key, {"n_components": 2} if kind == "pca" else {}))
    params_form(entry, step.params, "projection", lambda new: choices.update({key: new}))
    st.button(
        "Add to recipe", type="primary", icon=":material/add:", on_click=edit, args=(lambda r: with_step(r, step),)
    )
    return step


def _table_preview(workspace: Workspace, recipe: Recipe, position: int) -> None:
    before = table_before(recipe, "table", position)
    step = recipe.table[position].but(enabled=True)
    after = workspace.prepared_by(recipe.but(table=(*recipe.table[:position], step)))
    if made := after.derivations[len(before.derivations) :]:
        _new_columns(before, after, made)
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


def _new_columns(before: Table, after: Table, made: Sequence[Derivation]) -> None:
    names = [how.name for how in made]
    name = names[0] if len(names) == 1 else pick("Column to look at", names, "derive:column", width=320)
    kind = plots.offered(after, name, None)[0]
    charts.show(view(plots.draw, after, plots.Plot(kind, name)), "derived-column")
    charts.table(derived_rows(before, after, made), "The first rows: what goes in, and what comes out", index=True)


def _preview(workspace: Workspace, recipe: Recipe, position: int, topic: Topic) -> None:
    step = recipe.steps[position]
    entry, upto = STEPS[step.kind], recipe.bare().but(steps=recipe.steps[: position + 1], model=None)
    run = computed if entry.slow else quickly
    preview = run(f"preview:{topic}", "Preview", preview_step, workspace.dataset, upto, position)
    if preview is None:
        return
    if not preview.changes:
        takes = joined(sort for sort in entry.sorts(entry.resolve(step.params)) if sort != "sparse")
        st.info(f"No {takes} column is left at this point in the recipe, so this step would do nothing.")
        return
    if topic == "select":
        charts.show(selection.chosen(preview.learned), "selected")
        charts.table(preview.learned, "What the step found in the training rows")
        remark("This is from all the training rows. In cross-validation, each fold chooses its own.", *preview.notes)
        return
    overview = ["All columns"] if STEPS[step.kind].stage == Stage.SCALE and preview.comparable > 1 else []
    section = sections(f"{topic}:view", *overview, "Before and after", "What it learned")
    if section == "All columns":
        charts.show(before_after.all_columns(preview), f"{topic}-all-columns")
    elif section == "Before and after":
        _one_column(preview, topic)
    else:
        charts.table(preview.learned, "What the step learned from the training rows")
        say("This is from all the training rows. In cross-validation, each fold learns its own.")
    remark(*preview.notes)
    if len(preview.changes) == MOST_COLUMNS:
        remark(f"The charts cover {counted(MOST_COLUMNS, 'column')}. To see others, choose them in the form.")


def _one_column(preview: Preview, topic: Topic) -> None:
    name = pick("Column to look at", list(preview.changes), f"{topic}:column", width=320)
    charts.show(before_after.one_column(preview, name), f"{topic}-before-and-after")
    if len(rows := preview.changes[name].rows):
        charts.table(rows, "A few rows before and after the step")
