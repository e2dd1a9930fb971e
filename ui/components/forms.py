"""Forms for catalog entries, drawn from their parameters."""

from collections.abc import Callable, Collection, Iterable, Mapping
from functools import partial
from typing import Any

import streamlit as st

from core.explore.row_rule import level_choices
from core.phrases import joined
from core.pipeline.check import columns_before
from core.pipeline.looking_drafts import followed_up
from core.pipeline.suggest import kept_sparse
from core.pipeline.table_phase import types_of
from core.recipe.entry import Entry
from core.recipe.params import Param, Params
from core.recipe.recipe import Phase, Recipe, Step
from core.steps._columns import ColumnType
from core.steps.catalog import STEPS
from core.table.table import Table
from ui.components.fields import Offer, draw_field
from ui.components.widgets import Bound
from ui.state.work import need_table, view

_SELECTORS = {f"\0{sort}": f"(all {sort} columns)" for sort in ("numeric", "categorical", "sparse")}
_NO_OFFER = Offer()
StepChanged = Callable[[Callable[[Step], Step]], object]
"""Gets what makes the new step of the present one."""


def params_form(
    entry: Entry,
    given: Mapping[str, Any],
    key: str,
    on_change: Callable[[Callable[[Params], Params]], object],
    only: Collection[str] | None = None,
    offer: Offer = _NO_OFFER,
) -> None:
    """`on_change` gets what turns the present parameters into the new ones that are worth saving."""
    params = entry.resolve(given)
    shown = [param for param in entry.params if param.applies(params) and (only is None or param.name in only)]

    def changed(param: Param, change: Callable[[Any], Any]) -> None:
        def updated(present: Params) -> Params:
            present = entry.resolve(present)
            return entry.changed(present | {param.name: change(present[param.name])})

        on_change(updated)

    def draw(param: Param) -> None:
        draw_field(param, params[param.name], f"{key}:{entry.kind}:{param.name}", partial(changed, param), offer)

    with st.container():  # so that the expander keeps its place, and stays open, as fields come and go
        for param in shown:
            if not param.advanced:
                draw(param)
    if advanced := [param for param in shown if param.advanced]:
        with st.expander("More options", type="compact"):
            for param in advanced:
                draw(param)


def table_before(recipe: Recipe, phase: Phase, position: int) -> Table:
    """The table that a step at this place starts from."""
    return need_table().prepared_by(recipe, position if phase == "table" else None)


def step_form(
    step: Step,
    phase: Phase,
    position: int,
    key: str,
    on_change: StepChanged,
    draft: bool = False,
    only: Collection[str] | None = None,
) -> None:
    """The form of a step that stands, or would stand, at this place in the recipe. `only` limits its parameters."""
    workspace, entry = need_table(), STEPS[step.kind]
    table = table_before(workspace.recipe, phase, position)
    available = (
        types_of(table) if phase == "table" else view(columns_before, workspace.dataset, workspace.recipe, position)
    )

    def levels() -> list[str]:
        named: Iterable[object] = available if isinstance(step.columns, str) else step.columns
        if "column" in step.params:
            named = [step.params["column"]]
        names = [str(name) for name in named if table.kinds.get(str(name)) in ("categorical", "boolean", "identifier")]
        return [level for name in names[:20] for level in view(level_choices, table, name)[:1000]]

    def changed(change: Callable[[Step], Step]) -> None:
        def updated(present: Step) -> Step:
            if present.kind != step.kind:  # the user has chosen another step since this form was drawn
                return present
            new = followed_up(present, change(present), table, workspace.recipe)
            new = kept_sparse(new) if new.columns == "sparse" else new
            suits = not isinstance(new.columns, str) or new.columns in entry.types(entry.resolve(new.params))
            return new if suits else new.but(columns="all")

        on_change(updated)

    other = types_of(table.further.get(str(step.params.get("table")), table))
    offer = Offer(types_of(table), levels, step.columns == "sparse", draft, list(table.further), other)
    if takes := entry.types(entry.resolve(kept_sparse(step).params)):
        _columns(step, takes, available, f"{key}:{entry.kind}:columns", changed)
    params_form(
        entry, step.params, key, lambda change: changed(lambda old: old.but(params=change(old.params))), only, offer
    )
    if offer.sparse:
        st.caption("Centring and min-max are off, since they would make the sparse columns dense.")


def _columns(
    step: Step, takes: tuple[ColumnType, ...], available: Mapping[str, ColumnType], key: str, on_change: StepChanged
) -> None:
    takes = tuple(sort for sort in takes if sort != "sparse" or sort in available.values())
    selectors = [selector for selector in _SELECTORS if selector[1:] in takes] if len(takes) > 1 else []
    chosen = (
        [each for each in selectors if each[1:] == step.columns]
        if isinstance(step.columns, str)
        else list(step.columns)
    )
    names = [name for name, sort in available.items() if sort in takes and sort != "sparse"]

    def picked(names: list[str]) -> None:
        selector = names[-1][1:] if names and names[-1] in _SELECTORS else None
        columns = selector or tuple(name for name in names if name not in _SELECTORS) or "all"
        on_change(lambda present: present.but(columns=columns))

    Bound(key, chosen, picked).multiselect(
        "Columns",
        [*selectors, *names],
        format_func=lambda name: _SELECTORS.get(name, name),
        placeholder=f"All {joined(takes)} columns" if len(takes) == 1 else "All that it can take",
    )
