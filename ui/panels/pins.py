"""The pinned charts, each with its title and note to edit."""

from dataclasses import dataclass
from functools import partial

import streamlit as st

from core.figures.style import Chart
from core.figures.titles import thawed
from core.markdown import prose
from core.phrases import quoted
from core.recipe.recipe import Recipe
from core.storage.pins import MOST_NOTE, MOST_TITLE, Pin, in_order, moved, removed, reworded
from ui.components import charts, pictures
from ui.components.text import remark, say
from ui.components.widgets import Bound, button
from ui.state.pins import change_pins
from ui.state.session import panel_state, session


@dataclass
class _Removed:
    last: Pin | None = None


def pin_list(recipe: Recipe) -> None:
    pins = session().work.pins
    with st.container():  # always there, so that the charts below are not drawn anew
        if (last := panel_state(_Removed).last) and all(pin.id != last.id for pin in pins):
            with st.container(horizontal=True, vertical_alignment="center"):
                st.caption(prose(f"{quoted(last.title)} was removed."), width="content")
                button("Bring it back", type="tertiary", on_click=_bring_back, args=(last,))
    for at, pin in enumerate(pins):
        with st.container(border=True, key=f"pin-{pin.id}"):
            _card(pin, pin.context(recipe), first=at == 0, last=at == len(pins) - 1)


def _card(pin: Pin, context: str, first: bool, last: bool) -> None:
    name = f"pin:{pin.id}"
    picture, words = st.columns([5, 2], gap="medium")
    with picture:
        charts.picture(Chart(thawed(pin.figure), pin.sentence, title=pin.title), name, pin.title, [pin.about])
        say(pin.sentence)
        remark(context)
    with words, pictures.saving(name):
        Bound(f"{name}:title", pin.title, partial(_retitle, pin)).text("Title", max_chars=MOST_TITLE)
        note = Bound(f"{name}:note", pin.note, lambda new: change_pins(reworded, pin.id, note=new[:MOST_NOTE]))
        note.paragraph("Note", max_chars=MOST_NOTE, height=150)
        with st.container(horizontal=True):
            small = partial(button, type="tertiary")
            for label, icon, by, at_end in (("Up", "arrow_upward", -1, first), ("Down", "arrow_downward", 1, last)):
                move = partial(change_pins, moved, pin.id, by)
                small(label, key=f"{name}:{label}", icon=f":material/{icon}:", on_click=move, disabled=at_end)
            small("Remove", key=f"{name}:remove", icon=":material/delete:", on_click=_remove, args=(pin.id,))
        with st.container(horizontal=True):
            pictures.buttons(name)


def _retitle(pin: Pin, title: str) -> None:
    if title.strip():
        change_pins(reworded, pin.id, title=title.strip()[:MOST_TITLE])


def _remove(which: str) -> None:
    panel_state(_Removed).last = next((pin for pin in session().work.pins if pin.id == which), None)
    change_pins(removed, which)


def _bring_back(pin: Pin) -> None:
    change_pins(lambda pins: in_order([*removed(pins, pin.id), pin]))
