"""Every widget that takes input. Each shows a value held elsewhere, so undo and a refused edit reset it."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any, TypeVar

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.runtime.uploaded_file_manager import UploadedFile

from core.phrases import told_apart
from core.recipe.params import Number, Param
from core.recipe.recipe import Recipe
from core.table.source import Source
from ui.state.acts import on_trigger, registered
from ui.state.session import session
from ui.state.work import edit

T = TypeVar("T")


@dataclass(frozen=True)
class Bound:
    """A value, and what to do with the one that the user enters in its place. Each method draws it and returns it."""

    key: str
    value: Any
    on_change: Callable[[Any], object]

    def _state(self, form: object = None, typed: bool = False) -> dict[str, Any]:
        return registered(self.key, self.value, form, self.on_change, typed)

    def _among(self, options: Sequence[Any], more: dict[str, Any]) -> dict[str, Any]:
        """The browser knows an option by its label, so other labels need another widget."""
        labels = None if more.get("accept_new_options") else list(map(more.get("format_func", str), options))
        return self._state(labels) | more

    def _listed(self, options: Sequence[Any], more: dict[str, Any]) -> dict[str, Any]:
        """A list is too narrow for long options that start alike, such as a survey's questions."""
        label_of = more.get("format_func", str)
        labels = list(map(label_of, options))
        short = dict(zip(labels, told_apart(labels), strict=True))
        return self._among(options, more | {"format_func": lambda each: short.get(label_of(each), label_of(each))})

    def selectbox(self, label: str, options: Sequence[Any], **more: Any) -> Any:
        """Its options are plain text, so they may be the user's."""
        index = list(options).index(self.value) if self.value in options else None
        st.selectbox(label, options, index, **self._listed(options, more))
        return self.value

    def multiselect(self, label: str, options: Sequence[Any], **more: Any) -> Any:
        options = list(dict.fromkeys([*options, *self.value]))
        st.multiselect(label, options, self.value, select_all=False, **self._listed(options, more))
        return self.value

    def segments(self, label: str, options: Sequence[Any], **more: Any) -> Any:
        st.segmented_control(label, options, default=self.value, required=True, **self._among(options, more))
        return self.value

    def select_slider(self, label: str, options: Sequence[Any], **more: Any) -> Any:
        st.select_slider(label, options, self.value, **self._among(options, more))
        return self.value

    def slider(self, label: str, low: float, high: float, **more: Any) -> float:
        st.slider(label, low, high, self.value, **self._state((low, high)), **more)
        return self.value

    def toggle(self, label: str, **more: Any) -> bool:
        st.toggle(label, self.value, **self._state(), **more)
        return self.value

    def text(self, label: str, **more: Any) -> str:
        st.text_input(label, self.value, **self._state(typed=True), **more)
        return self.value

    def paragraph(self, label: str, **more: Any) -> str:
        st.text_area(label, self.value, **self._state(), **more)
        return self.value

    def number(self, label: str, low: Any = None, high: Any = None, **more: Any) -> Any:
        """A saved recipe may hold a value beyond the limits that the form sets."""
        low, high = (None if low is None else min(low, self.value)), (None if high is None else max(high, self.value))
        st.number_input(label, low, high, self.value, **self._state((low, high), typed=True), **more)
        return self.value

    def optional_number(
        self, label: str, low: float = -math.inf, high: float = math.inf, *, none: str, whole: bool = False, **more: Any
    ) -> Any:
        """`none` says what an empty box means."""
        return self.typed_number(Number(self.key, label, None, low, high, whole=whole, words={None: none}), **more)

    def typed_number(self, param: Number, **more: Any) -> Any:
        """As text: a number box takes no words, cannot be emptied once it has a default, and steps on no log scale."""

        def entered(text: str) -> None:
            empty = None if None in param.words else param.default
            pass_on(param, number_or_text(text.strip()) if text.strip() else empty, self.on_change)

        value = self.value
        shown = value or ""
        if not isinstance(value, str | None):
            shown = f"{value:.15g}"
        Bound(self.key, shown, entered).text(param.label, placeholder=param.words.get(None), **more)
        return value

    def pages(self, count: int, **more: Any) -> int:
        """The value counts from 1."""
        st.pagination(count, default=self.value, **self._state(count), **more)
        return self.value

    def day(self, label: str, **more: Any) -> date:
        st.date_input(label, self.value, date.min, date.max, **self._state(typed=True), **more)
        return self.value

    def moment(self, label: str, **more: Any) -> datetime | None:
        st.datetime_input(label, self.value, date.min, date.max, **self._state(typed=True), **more)
        return self.value


def number_or_text(text: str) -> float | str:
    try:
        return float(text)
    except ValueError:
        return text


def pass_on(param: Param, value: Any, on_change: Callable[[Any], object]) -> None:
    """A typed value, if it is allowed. Otherwise it says what the parameter takes."""
    if param.allows(value):
        on_change(param.normal(value))
    else:
        said = f"{param.label} must be {param.allowed.removesuffix(', or null')}."
        if isinstance(value, str) and re.search(r",\d", value):
            said += " A comma may mean two things, so write it as in 4000.5."
        st.toast(said, icon=":material/error:")


def editing(key: str, value: Any, change: Callable[[Recipe, Any], Recipe]) -> Bound:
    """A part of the recipe. `change` gets the present recipe, which may be a later one than the widget was drawn of."""
    return Bound(key, value, lambda new: edit(lambda recipe: change(recipe, new)))


def kept(key: str, default: Any, among: Sequence[Any] | None = None) -> Bound:
    """A choice that lasts across pages for as long as it is among the options."""
    choices = session().inputs.choices
    value: Any = choices.get(key, default)
    if among is not None and isinstance(value, list):
        value = [each for each in value if each in among]
    elif among is not None and value not in among:
        value = default
    return Bound(key, value, lambda new: choices.update({key: new}))


def headed_table(frame: Any, key: str, on_heading: Callable[[str], object], **more: Any) -> None:
    """A table that reports a click on a column's heading. The browser then does not sort the few rows that it has."""

    def clicked(state: Any) -> None:
        # A second click on a heading takes its mark off, and so reports no column.
        now = next(iter(state["selection"]["columns"]), None) if state else None
        marked = kept(f"{key}:marked", None)
        marked.on_change(now)
        if (name := now or marked.value) in frame.columns:
            on_heading(name)

    st.dataframe(frame, key=key, on_select=on_trigger(key, clicked), selection_mode="single-column", **more)


def row_clicks(key: str, on_row: Callable[[int], object]) -> dict[str, Any]:
    """What makes a table report the position of the row in which a cell is clicked."""

    def clicked(state: Any) -> None:
        for position, _ in state["selection"]["cells"] if state else ():
            on_row(position)

    return {"key": key, "on_select": on_trigger(key, clicked), "selection_mode": "single-cell"}


def button(label: str, *, on_click: Callable[..., object], args: Sequence[Any] = (), **more: Any) -> None:
    st.button(label, on_click=on_trigger(more.get("key", label), lambda _: on_click(*args)), **more)


def offer(label: str, key: str, act: Callable[[], object], **more: Any) -> None:
    """A button whose act is worked out from the page. After an entry, a click waits until it is drawn anew."""
    now = session()
    entries = now.inputs.entries
    if now.inputs.waiting == key:
        now.inputs.waiting = None
        if not more.get("disabled"):
            now.inputs.acts.append(act)
            st.rerun()

    def clicked() -> None:
        if now.inputs.entries == entries:
            act()
        else:
            now.inputs.waiting = key

    button(label, key=key, on_click=clicked, **more)


def menu(label: str, actions: Mapping[str, Callable[[], object]], key: str, **more: Any) -> None:
    chosen = on_trigger(key, lambda action: action in actions and actions[action]())
    st.menu_button(label, list(actions), key=key, on_click=chosen, **more)


def uploader(label: str, name: str, on_file: Callable[[Source], object], **more: Any) -> None:
    """It is empty again after each file."""

    def uploaded(file: Any) -> None:
        # Until the page is drawn anew, each tick of a progress bar reports the file again, by then as a deleted one.
        if not isinstance(file, UploadedFile):
            return
        context = get_script_run_ctx()  # Streamlit would keep its own copy until the session ends
        if context and (remove := getattr(context.uploaded_file_mgr, "remove_file", None)):
            remove(context.session_id, file.file_id)
        session().opening.count += 1
        on_file(Source(file.name, file.getvalue()))

    key = f"{name}:{session().opening.count}"
    st.file_uploader(label, key=key, on_change=on_trigger(key, uploaded), **more)


def pick(label: str, options: Sequence[T], key: str, default: T | None = None, **more: Any) -> T:
    return kept(key, options[0] if default is None else default, options).selectbox(label, options, **more)


def pick_or_none(
    label: str, options: Sequence[str], key: str, default: str | None, none: str, **more: Any
) -> str | None:
    offered = ["", *options]
    return (
        pick(label, offered, key, default if default in options else "", format_func=lambda name: name or none, **more)
        or None
    )


def pick_many(label: str, options: Sequence[T], key: str, default: Sequence[T], **more: Any) -> list[T]:
    return kept(key, list(default), options).multiselect(label, options, **more)


def switch(label: str, options: Mapping[T, str], key: str, **more: Any) -> T:
    """A row of a few buttons, of which one is on. The labels are Markdown, so they must be ours."""
    values = list(options)
    return kept(key, values[0], values).segments(label, values, format_func=options.__getitem__, **more)


def toggle(label: str, key: str, default: bool = False, **more: Any) -> bool:
    return kept(key, default).toggle(label, **more)


def sections(key: str, *labels: str, first: str | None = None) -> str:
    """Tabs of which only the open one is computed. Returns its label; what follows appears below them.

    Until one is chosen, they open on `first`.
    """
    choices = session().inputs.choices
    if key not in st.session_state and (wanted := choices.get(key, first)) in labels:
        st.session_state[key] = wanted
    tabs = st.tabs(labels, key=key, on_change="rerun")
    choices[key] = opened = next((label for label, tab in zip(labels, tabs, strict=True) if tab.open), labels[0])
    return opened
