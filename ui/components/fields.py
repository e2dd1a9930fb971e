"""One widget for each kind of parameter."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import streamlit as st

from core.formula.compiler import reference
from core.formula.functions import FUNCTIONS
from core.phrases import joined
from core.recipe.params import (
    Choice,
    Column,
    Columns,
    Flag,
    Formula,
    GroupMeans,
    GroupNames,
    Number,
    Numbers,
    Param,
    TableName,
    Texts,
)
from core.steps._columns import ColumnType
from ui.components.widgets import Bound, number_or_text, pass_on

Changed = Callable[[Callable[[Any], Any]], None]
"""Gets what makes the new value of the present one."""
_DENSE = "Not for sparse columns: it would fill in their zeros, and they would no longer fit in memory."


@dataclass(frozen=True)
class Offer:
    """What a form can offer beyond the parameters themselves."""

    columns: Mapping[str, ColumnType] = field(default_factory=dict)
    levels: Callable[[], Sequence[str]] = tuple
    sparse: bool = False
    """Whether the step works on sparse columns, so that what would make them dense is disabled."""
    draft: bool = False
    """Whether the values are not in the recipe yet, so that a half-typed one does no harm."""
    tables: Sequence[str] = ()
    other_columns: Mapping[str, ColumnType] = field(default_factory=dict)
    """Of the table that the step looks into."""


def draw_field(param: Param, value: Any, key: str, change: Changed, offer: Offer) -> None:
    def changed(new: Any) -> None:
        change(lambda _: new)

    barred, bound = param.densifies if offer.sparse else (), Bound(key, value, changed)
    offer = replace(offer, columns=offer.other_columns) if param.other else offer
    match param:
        case Choice():
            by_label = {label: option for option, label in param.options.items() if option not in barred}
            labels = list(dict.fromkeys([*by_label, param.options[value]]))
            Bound(key, param.options[value], lambda label: changed(by_label.get(label, value))).selectbox(
                param.label, labels, help=param.help
            )
        case Flag():
            bound.toggle(
                param.label, help=_DENSE if barred else param.help, disabled=bool(barred) and value not in barred
            )
        case Number() if param.log or param.or_share or param.words:
            words = [f"{word} ({label})" for word, label in param.words.items() if word]
            also = f"It also takes {joined(words)}." if words else None
            bound.typed_number(param, help=" ".join(filter(None, [param.help, also])) or None)
        case Number():
            cast: Any = int if param.whole else float
            Bound(key, cast(value), changed).number(
                param.label,
                *(cast(limit) if math.isfinite(limit) else None for limit in (param.low, param.high)),
                step=1 if param.whole else 0.05 if param.high <= 1 else 0.5,
                format="%d" if param.whole else "%g",
                help=param.help,
            )
        case Column():
            suited = [name for name, sort in offer.columns.items() if sort in param.types]
            names = list(dict.fromkeys([*[""] * bool(param.none), *suited, value or ""]))
            none = param.none or ("Choose a column" if suited else "No column of the right kind")
            Bound(key, value or "", lambda name: changed(name or None)).selectbox(
                param.label, names, format_func=lambda name: name or none, help=param.help
            )
        case Columns():
            suited = [name for name, sort in offer.columns.items() if sort in param.types]
            bound.multiselect(param.label, suited, placeholder=param.none, help=param.help)
        case TableName():
            names = list(dict.fromkeys([*[""] * bool(param.none), *offer.tables, value or ""]))
            Bound(key, value or "", lambda name: changed(name or None)).selectbox(
                param.label, names, format_func=lambda name: name or param.none or "Choose a table"
            )
        case Texts():
            named = param.options or {}
            bound.multiselect(
                param.label,
                [*named, *(offer.levels() if param.of_levels else ())],
                format_func=lambda text: named.get(text, text),
                accept_new_options=param.options is None,
                placeholder="Choose" if named or param.of_levels else "Type each, then Enter",
                help=param.help,
            )
        case Numbers():

            def entered(text: str) -> None:
                pass_on(param, [number_or_text(word) for word in re.findall(r"[^\s,;]+", text)], changed)

            Bound(key, param.show(value), entered).text(
                param.label, placeholder="Numbers, with commas between", help=param.help
            )
        case GroupNames() | GroupMeans():
            pass  # a group is named beside its profile
        case Formula():
            _formula(param, bound, change, offer)
        case _:
            bound.text(param.label, help=param.help)


def _formula(param: Formula, bound: Bound, change: Changed, offer: Offer) -> None:
    bound.text(param.label, live="500ms" if offer.draft else False)
    if offer.draft:
        Bound(
            f"{bound.key}:insert", None, lambda name: change(lambda text: f"{text} {reference(name)}".strip())
        ).selectbox("Add a column's name to it", list(offer.columns), placeholder="Choose a column")
    with st.popover("Functions", icon=":material/function:", type="tertiary"):
        st.markdown(
            'Write a column as `[name]` and a text as `"text"`. The operators are `+ - * / // % **`, '
            "`== != < <= > >=`, `and`, `or` and `not`. "
            "A yes/no column is a condition, and beside dates a number is days. What rests on a gap is a gap, "
            "which `fill([x] > 0, false)` makes false. In a filter, a comparison with a gap is false."
        )
        st.markdown("\n".join(f"- `{each.usage}` {each.help}" for each in FUNCTIONS.values()))
