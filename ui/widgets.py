"""Widgets that show a value held elsewhere. The recipe is the truth, so undo and a refused edit reset them."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, TypeVar

import streamlit as st

from core.recipe.recipe import Recipe
from ui.state import edit, session

T = TypeVar("T")


def bound(key: str, value: Any, on_change: Callable[[Any], object]) -> dict[str, Any]:
    """The arguments that make a widget show `value`, and pass what the user enters to `on_change`."""
    if key not in st.session_state or st.session_state[key] != value:
        st.session_state[key] = value
    return {"key": key, "on_change": held(key, lambda: on_change(st.session_state[key]))}


def button(label: str, *, on_click: Callable[..., object], args: Sequence[Any] = (), **more: Any) -> None:
    """Use it in place of `st.button` wherever there is a callback."""
    st.button(label, on_click=held(more.get("key", label), partial(on_click, *args)), **more)


def held(key: str, handler: Callable[[], object]) -> Callable[[], None]:
    """Streamlit keeps every callback until the tab closes, and the tables with them. These go with the session."""
    session().handlers[key] = handler
    return partial(_handle, key)


def _handle(key: str) -> None:
    if handler := session().handlers.get(key):
        handler()


def editing(key: str, value: Any, change: Callable[[Recipe, Any], Recipe]) -> dict[str, Any]:
    """The same, for a part of the recipe."""
    return bound(key, value, lambda new: edit(lambda recipe: change(recipe, new)))


def kept(key: str, default: Any, among: Sequence[Any] | None = None) -> dict[str, Any]:
    """The same, for a choice that lasts across pages for as long as it is among the options."""
    choices = session().choices
    value = choices.get(key, default)
    if among is not None and isinstance(value, list):
        value = [each for each in value if each in among]
    elif among is not None and value not in among:
        value = default
    return bound(key, value, lambda new: choices.update({key: new}))


def pick(label: str, options: Sequence[T], key: str, default: T | None = None, **more: Any) -> T:
    """A select box. Its options are plain text, so they may be the user's."""
    return st.selectbox(label, options, **kept(key, options[0] if default is None else default, options), **more)


def pick_or_none(
    label: str, options: Sequence[str], key: str, default: str | None, none: str, **more: Any
) -> str | None:
    offered = ["", *options]
    return (
        pick(label, offered, key, default if default in options else "", format_func=lambda name: name or none, **more)
        or None
    )


def pick_many(label: str, options: Sequence[T], key: str, default: Sequence[T], **more: Any) -> list[T]:
    return st.multiselect(label, options, select_all=False, **kept(key, list(default), options), **more)


def switch(label: str, options: Mapping[T, str], key: str, **more: Any) -> T:
    """A row of a few buttons, of which one is on. The labels are Markdown, so they must be ours."""
    values = list(options)
    chosen = st.segmented_control(
        label, values, required=True, format_func=options.__getitem__, **kept(key, values[0], values), **more
    )
    return values[0] if chosen is None else chosen


def toggle(label: str, key: str, default: bool = False, **more: Any) -> bool:
    return st.toggle(label, **kept(key, default), **more)


def sections(key: str, *labels: str) -> str:
    """Tabs of which only the open one is computed. Returns its label; what follows appears below them."""
    choices = session().choices
    if key not in st.session_state and choices.get(key) in labels:
        st.session_state[key] = choices[key]
    tabs = st.tabs(labels, key=key, on_change="rerun")
    choices[key] = next((label for label, tab in zip(labels, tabs, strict=True) if tab.open), labels[0])
    return choices[key]
