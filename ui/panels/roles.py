"""Choosing the target, the task, the positive class and the other columns' roles."""

from typing import Any

import streamlit as st

from core.models.catalog import MODELS
from core.phrases import listed
from core.pipeline.dataset import made_from
from core.pipeline.suggest import (
    only_segments,
    suggested_after_segments,
    with_column_role,
    with_kept_sources,
    with_role,
    with_target,
)
from core.pipeline.target import Target, possible_tasks
from core.recipe.recipe import SINGLE_ROLES, Recipe, Role
from core.steps.catalog import STEPS
from core.table.options import Kind
from core.workspace import Workspace
from ui.components.navigation import link
from ui.components.text import remark, warn
from ui.components.widgets import button, editing
from ui.state.work import edit, view

ROLES: dict[Role, tuple[str, str]] = {
    "group": ("Group", "Rows of one group, such as one patient's, stay on one side of every split."),
    "time": ("Time", "Models train on earlier rows, and are judged on later ones."),
    "weight": (
        "Weight",
        "How many rows each row counts as, in fits and scores: a survey weight, or exposure.",
    ),
    "id": ("Ids", "Names of rows. They are not features."),
    "ignore": ("Ignore", "Columns that are not features."),
}
_TO_CLASSES = "To predict whether it passes a limit, add *Above or below a value* on Clean and derive."
_KINDS: dict[str, tuple[Kind, ...]] = {"time": ("datetime", "numeric"), "weight": ("numeric",)}
"""For the roles that do not suit every column."""


def target_picker(workspace: Workspace) -> None:
    table, target = workspace.prepared, workspace.dataset.target
    with st.container(horizontal=True, vertical_alignment="bottom"):
        editing(
            "target", workspace.recipe.target or "", lambda recipe, name: with_target(recipe, table, name or None)
        ).selectbox(
            "Target: the column to predict",
            ["", *table.names()],  # not a clearable box, which the Escape key would empty
            format_func=lambda name: name or "No target",
            width=300,
        )
        if target is None:
            return
        tasks = view(possible_tasks, workspace.dataset.table, target.name)
        editing("task", target.task, lambda recipe, task: with_target(recipe, table, recipe.target, task)).selectbox(
            "Task",
            sorted(tasks),
            format_func=str.capitalize,
            disabled=len(tasks) == 1,
            help=f"This column allows only {target.task}. {_TO_CLASSES if target.task == 'regression' else ''}"
            if len(tasks) == 1
            else None,
            width=190,
        )
        positive_picker(target)
    if sources := table.sources(target.name):
        _target_sources(workspace, sources)


def positive_picker(target: Target) -> None:
    if target.positive is not None:
        editing(
            "positive",
            target.names[target.positive],
            lambda recipe, name: recipe.but(positive=name).with_threshold(None),
        ).selectbox(
            "Positive class", target.names, help="The class that precision, recall and the curves speak of.", width=190
        )


def _target_sources(workspace: Workspace, sources: list[str]) -> None:
    warn(f"The target is computed from {listed(sources)}. Keep as features only those known when you predict.")
    recipe = workspace.recipe
    offered = [name for name in sources if recipe.roles.get(name, "ignore") == "ignore"]
    kept = [name for name in recipe.kept_sources if name in sources and name not in recipe.roles]
    editing("sources", kept, with_kept_sources).multiselect("Keep as features", offered, placeholder="None of them")


def role_pickers(workspace: Workspace) -> None:
    table, recipe = workspace.prepared, workspace.recipe
    with (
        st.expander("Other roles: group, time, weight, ids, ignored columns", type="compact"),
        st.grid(min_column_width=380),
    ):
        for role, (label, help_text) in ROLES.items():
            names = table.names(*_KINDS.get(role, ()))

            def assigned(recipe: Recipe, chosen: Any, role: Role = role) -> Recipe:
                return with_role(recipe, role, chosen[-1:] if role in SINGLE_ROLES else chosen)

            editing(f"role:{role}", recipe.with_role(role), assigned).multiselect(
                label, [name for name in names if name != recipe.target], help=help_text, placeholder="None"
            )
        if governing := [name for role in SINGLE_ROLES for name in recipe.with_role(role)]:
            asked = [name for name in governing if name in recipe.also_features]
            state = editing("also features", asked, lambda recipe, names: recipe.but(also_features=names))
            why = "A group, time or weight column is no feature unless it is named here."
            state.multiselect("Also a feature", governing, help=why, placeholder="None")
    remark(*workspace.dataset.notes)


def role_picker(workspace: Workspace, name: str) -> None:
    """For one column of the prepared table."""
    table, recipe = workspace.prepared, workspace.recipe
    labels = {"": "No role", "target": "Target"} | {role: label for role, (label, _) in ROLES.items()} | {"id": "Id"}
    present = "target" if name == recipe.target else recipe.roles.get(name, "")
    suited = [role for role in labels if role not in _KINDS or table.kinds[name] in _KINDS[role]]
    why = ["A column with no role is a feature, if its kind can be one.", *map(": ".join, ROLES.values())]
    if made_from(table, recipe.too_late, [name]):
        labels[""] = "Too late"
        why[0] = "It is no feature, as it is not known at the moment you predict. The Advisor page has that answer."

    def assigned(recipe: Recipe, role: Any) -> Recipe:
        return with_column_role(recipe, workspace.prepared, name, role or None)

    editing(f"role of:{name}", present, assigned).selectbox(
        "Role", suited, format_func=labels.get, width=130, help="\n\n".join(why)
    )


def suggestion(workspace: Workspace) -> None:
    """Offered while the recipe has a target, and neither a blend nor any step but segments."""
    recipe = workspace.recipe
    if recipe.target is None:
        link("segments", "Nothing to predict? Find segments of similar rows")
        return
    offer: Recipe = view(suggested_after_segments, workspace.dataset, recipe)
    with st.container(horizontal=True, vertical_alignment="center"):
        if not only_segments(recipe) or recipe.members or offer == recipe:
            link("evaluate", "Evaluate the recipe")
            link("export", "Download the pipeline")
        elif offer.model:
            parts = [*(STEPS[step.kind].label for step in offer.steps), MODELS[offer.model.kind].label]
            button(
                "Use the suggested recipe",
                icon=":material/auto_fix_high:",
                on_click=edit,
                args=(lambda present: suggested_after_segments(workspace.dataset_of(present), present),),
            )
            st.markdown(" → ".join(parts), width="stretch")
