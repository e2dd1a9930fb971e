"""One widget for each kind of parameter."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from core.formula.compiler import reference
from core.formula.functions import FUNCTIONS
from core.phrases import joined
from core.recipe.params import Choice, Column, Flag, Formula, Number, Numbers, Param, Texts
from core.steps._base import Sort
from ui.widgets import bound

Changed = Callable[[Any], None]
_DENSE = "Not for sparse columns: it would fill in their zeros, and they would no longer fit in memory."


@dataclass(frozen=True)
class Offer:
    """What a form can offer beyond the parameters themselves."""

    columns: Mapping[str, Sort] = field(default_factory=dict)
    levels: Callable[[], Sequence[str]] = tuple
    sparse: bool = False
    """Whether the step works on sparse columns, so that what would make them dense is disabled."""
    draft: bool = False
    """Whether the values are not in the recipe yet, so that a half-typed one does no harm."""


def draw_field(param: Param, value: Any, key: str, changed: Changed, offer: Offer) -> None:
    barred = param.densifies if offer.sparse else ()
    help_text = _DENSE if barred else param.help
    match param:
        case Choice():
            by_label = {label: option for option, label in param.options.items() if option not in barred}
            state = bound(key, param.options[value], lambda label: changed(by_label[label]))
            st.selectbox(param.label, list(dict.fromkeys([*by_label, param.options[value]])), help=param.help, **state)
        case Flag():
            st.toggle(
                param.label, help=help_text, disabled=bool(barred) and value not in barred, **bound(key, value, changed)
            )
        case Number() if param.log or param.or_share or any(param.words):
            _number_or_word(param, value, key, changed)
        case Number():
            _number(param, value, key, changed)
        case Column():
            suited = [name for name, sort in offer.columns.items() if sort in param.sorts]
            names = list(dict.fromkeys([*[""] * bool(param.none), *suited, value or ""]))
            none = param.none or ("Choose a column" if suited else "No column of the right kind")
            state = bound(key, value or "", lambda name: changed(name or None))
            st.selectbox(param.label, names, format_func=lambda name: name or none, help=param.help, **state)
        case Texts():
            labels = param.options or {}
            st.multiselect(
                param.label,
                list(dict.fromkeys([*labels, *(offer.levels() if param.of_levels else ()), *value])),
                format_func=lambda text: labels.get(text, text),
                accept_new_options=param.options is None,
                select_all=False,
                placeholder="Choose" if labels or param.of_levels else "Type each, then Enter",
                help=param.help,
                **bound(key, value, changed),
            )
        case Numbers():
            state = bound(
                key,
                param.show(value),
                lambda text: _entered(param, [_parsed(word) for word in re.findall(r"[^\s,;]+", text)], changed),
            )
            st.text_input(param.label, placeholder="Numbers, with commas between", help=param.help, **state)
        case Formula():
            _formula(param, value, key, changed, offer)
        case _:
            st.text_input(param.label, help=param.help, **bound(key, value, changed))


def _parsed(text: str) -> Any:
    try:
        return float(text)
    except ValueError:
        return text


def _entered(param: Param, value: Any, changed: Changed) -> None:
    if param.allows(value):
        changed(param.normal(value))
    else:
        st.toast(f"{param.label} must be {param.allowed}.", icon=":material/error:")


def _number(param: Number, value: Any, key: str, changed: Changed) -> None:
    cast: Any = int if param.whole else float
    box: Any = st.number_input  # its overloads cannot follow a type chosen at run time
    box(
        param.label,
        cast(param.low) if math.isfinite(param.low) else None,
        cast(param.high) if math.isfinite(param.high) else None,
        value=None if None in param.words else "min",  # None lets the box be emptied
        step=1 if param.whole else 0.05 if param.high <= 1 else 0.5,
        format="%d" if param.whole else "%g",
        placeholder=param.words.get(None),
        help=param.help,
        **bound(
            key,
            None if value is None else cast(value),
            changed,
        ),
    )


def _number_or_word(param: Number, value: Any, key: str, changed: Changed) -> None:
    """Typed as text, since a number box takes no words, and its steps suit no log scale."""

    def entered(text: str) -> None:
        text = text.strip()
        _entered(param, _parsed(text) if text else None if None in param.words else param.default, changed)

    words = [f"{word} ({label})" for word, label in param.words.items() if word]
    also = f"It also takes {joined(words)}." if words else None
    shown = "" if value is None else value if isinstance(value, str) else f"{value:.12g}"
    help_text = " ".join(filter(None, [param.help, also])) or None
    st.text_input(param.label, placeholder=param.words.get(None), help=help_text, **bound(key, shown, entered))


def _formula(param: Formula, value: str, key: str, changed: Changed, offer: Offer) -> None:
    st.text_input(param.label, live="500ms" if offer.draft else False, **bound(key, value, changed))
    if offer.draft:
        state = bound(f"{key}:insert", None, lambda name: changed(f"{value} {reference(name)}".strip()))
        st.selectbox(
            "Add a column's name to it", list(offer.columns), index=None, placeholder="Choose a column", **state
        )
    with st.popover("Functions", icon=":material/function:", type="tertiary"):
        st.markdown(
            'Write a column as `[name]` and a text as `"text"`. The operators are `+ - * / // % **`, '
            "`== != < <= > >=`, `and`, `or` and `not`. A comparison with a gap is false."
        )
        st.markdown("\n".join(f"- `{each.usage}` {each.help}" for each in FUNCTIONS.values()))
