"""Forms for catalog entries, drawn from their parameters."""

import math
from collections.abc import Callable, Collection, Mapping
from typing import Any

import streamlit as st

from core.phrases import joined
from core.pipeline.table_phase import SORT_OF
from core.recipe.entry import Entry
from core.recipe.params import Choice, Column, Flag, Number, Param, Params
from core.recipe.recipe import Step
from core.steps._base import Sort
from core.steps.catalog import STEPS, phase_of
from ui.state import need_table
from ui.widgets import bound

_SELECTORS = {"\0numeric": "(all numeric columns)", "\0categorical": "(all categorical columns)"}


def params_form(
    entry: Entry,
    given: Mapping[str, Any],
    key: str,
    on_change: Callable[[Params], object],
    only: Collection[str] | None = None,
    columns: Mapping[str, Sort] | None = None,
) -> None:
    """`on_change` gets the parameters worth saving, whenever one is changed."""
    params = entry.resolve(given)
    shown = [param for param in entry.params if param.applies(params) and (only is None or param.name in only)]

    def draw(param: Param) -> None:
        def changed(value: Any) -> None:
            on_change(entry.changed(params | {param.name: value}))

        own_key = f"{key}:{entry.kind}:{param.name}"
        if isinstance(param, Column):
            _column(param, params[param.name], own_key, changed, columns or {})
        else:
            _widget(param, params[param.name], own_key, changed)

    for param in shown:
        if not param.advanced:
            draw(param)
    if advanced := [param for param in shown if param.advanced]:
        with st.expander("More options", type="compact"):
            for param in advanced:
                draw(param)


def step_form(step: Step, available: Mapping[str, Sort], key: str, on_change: Callable[[Step], object]) -> None:
    entry = STEPS[step.kind]
    takes = entry.sorts(entry.resolve(step.params))

    def with_params(params: Params) -> None:
        changed = step.but(params=params)
        if isinstance(step.columns, str) and step.columns not in entry.sorts(entry.resolve(params)):
            changed = changed.but(columns="all")
        on_change(changed)

    in_table = {name: SORT_OF[kind] for name, kind in need_table().prepared.kinds.items()}
    params_form(entry, step.params, key, with_params, columns=available if phase_of(step.kind) == "table" else in_table)
    if not takes:
        return
    selectors = [selector for selector in _SELECTORS if selector[1:] in takes] if len(takes) > 1 else []
    if isinstance(step.columns, str):
        chosen = [selector for selector in selectors if selector[1:] == step.columns]
    else:
        chosen = list(step.columns)

    def with_columns(names: list[str]) -> None:
        if names and names[-1] in _SELECTORS:
            on_change(step.but(columns=names[-1][1:]))
        else:
            on_change(step.but(columns=tuple(name for name in names if name not in _SELECTORS) or "all"))

    st.multiselect(
        "Columns",
        list(dict.fromkeys([*selectors, *(name for name, sort in available.items() if sort in takes), *chosen])),
        format_func=lambda name: _SELECTORS.get(name, name),
        placeholder="All columns" if len(takes) > 2 else f"All {joined(takes)} columns",
        select_all=False,
        **bound(f"{key}:{entry.kind}:columns", chosen, with_columns),
    )


def _widget(param: Param, value: Any, key: str, on_change: Callable[[Any], None]) -> None:
    if isinstance(param, Choice):
        by_label = {label: option for option, label in param.options.items()}
        state = bound(key, param.options[value], lambda label: on_change(by_label[label]))
        st.selectbox(param.label, list(by_label), help=param.help, **state)
    elif isinstance(param, Flag):
        st.toggle(param.label, help=param.help, **bound(key, value, on_change))
    elif isinstance(param, Number) and (param.log or param.or_share or any(param.words)):
        _number_or_word(param, value, key, on_change)
    elif isinstance(param, Number):
        _number(param, value, key, on_change)
    else:
        st.text_input(param.label, help=param.help, **bound(key, value, on_change))


def _column(param: Column, value: Any, key: str, on_change: Callable[[Any], None], columns: Mapping[str, Sort]) -> None:
    names = list(
        dict.fromkeys([*(name for name, sort in columns.items() if sort in param.sorts), *filter(None, [value])])
    )
    placeholder = param.none or "Choose a column"
    st.selectbox(
        param.label, names, index=None, placeholder=placeholder, help=param.help, **bound(key, value, on_change)
    )


def _number(param: Number, value: Any, key: str, on_change: Callable[[Any], None]) -> None:
    cast = int if param.whole else float
    st.number_input(
        param.label,
        cast(param.low) if math.isfinite(param.low) else None,
        cast(param.high) if math.isfinite(param.high) else None,
        value=None,
        step=1 if param.whole else 0.05 if param.high <= 1 else 0.5,
        format="%d" if param.whole else "%g",
        placeholder=param.words.get(None),
        help=param.help,
        **bound(
            key,
            None if value is None else cast(value),
            lambda new: on_change(param.default if new is None and None not in param.words else new),
        ),
    )


def _number_or_word(param: Number, value: Any, key: str, on_change: Callable[[Any], None]) -> None:
    """A list of usual values, into which any other can be typed."""
    numbers = sorted({*param.sweep, *([] if value in param.words else [value])})
    by_label = {param.show(each): each for each in (*param.words, *numbers)}

    def entered(text: str) -> None:
        try:
            new = by_label[text] if text in by_label else float(text.replace(",", "."))
        except ValueError:
            new = text
        if param.allows(new):
            on_change(param.normal(new))
        else:
            st.toast(f"{param.label} must be {param.allowed}.", icon=":material/error:")

    help_text = " ".join(filter(None, [param.help, "Pick a value, or type your own."]))
    st.selectbox(
        param.label, list(by_label), help=help_text, accept_new_options=True, **bound(key, param.show(value), entered)
    )
