"""What the user does: noted the moment that the browser reports it, then carried out whole and in order.

Streamlit stops a run at any of its own calls once the next report arrives, and starts the next run beside it. An edit
made in a callback could so be cut short, or be made on a recipe that another run is still changing.
"""

import math
from collections.abc import Callable
from contextvars import ContextVar
from functools import partial
from itertools import count
from typing import Any

import streamlit as st

from core.errors import FoldwiseError, minding_memory
from ui.state.session import Session, Shown, acting, session

_SERIALS = count()
_TYPED, _CHOSEN, _PRESSED = range(3)
"""The order of the acts in one report, however it lists them: a text may be sent with the next click."""
_NOTED: ContextVar[tuple[int, ...]] = ContextVar("noted", default=())
"""The place in that order of each act that this run has noted."""


def registered(key: str, value: Any, form: object, on_change: Callable[[Any], object], typed: bool) -> dict[str, Any]:
    """The key and the callback of a widget whose default is `value`, and whose options or limits are `form`.

    Nothing is ever written to a widget. Where the value has changed by other means, such as an undo, a new widget
    takes its place. So the browser can report another value than the one it was given only if the user entered it.
    """
    shown = session().inputs.shown
    last = shown.get(key)
    lasts = last is not None and last.form == form and _same(last.value, value)
    shown[key] = Shown(last.widget if last and lasts else f"{key}#{next(_SERIALS)}", value, form, on_change)
    return {"key": shown[key].widget, "on_change": partial(_changed, key, shown[key].widget, typed)}


def on_trigger(key: str, handler: Callable[[Any], object]) -> Callable[[], None]:
    """The callback of a button, a menu or an uploader with this key. `handler` gets what was chosen or uploaded.

    Streamlit keeps every callback until the tab closes, so the handlers, and the tables in them, go with the session.
    """
    session().inputs.handlers[key] = handler
    return partial(_triggered, key)


def _same(one: Any, other: Any) -> bool:
    floats = isinstance(one, float) and isinstance(other, float)
    return math.isclose(one, other, rel_tol=1e-9) if floats else bool(one == other)


def _changed(key: str, widget: str, typed: bool) -> None:
    state = st.session_state.to_dict()  # the one way to read it at which Streamlit does not stop the run
    shown = state["session"].inputs.shown.get(key)
    if shown and shown.widget == widget and not _same(entered := state.get(widget, shown.value), shown.value):
        shown.value = entered
        _note(state["session"], partial(_enter, shown.on_change, entered), _TYPED if typed else _CHOSEN)


def _note(now: Session, act: Callable[[], object], turn: int) -> None:
    acts, noted = now.inputs.acts, _NOTED.get()
    acts.insert(max(len(acts) - sum(each > turn for each in noted), 0), act)
    _NOTED.set((*noted, turn))


def _enter(on_change: Callable[[Any], object], value: Any) -> None:
    session().inputs.entries += 1
    on_change(value)


def _triggered(key: str) -> None:
    state = st.session_state.to_dict()
    if handler := state["session"].inputs.handlers.get(key):
        _note(state["session"], partial(handler, state.get(key)), _PRESSED)


def carry_out() -> None:
    """Comes before anything is drawn, in a page's run and in a fragment's."""
    _NOTED.set(())
    now = session()
    if now.inputs.acts:
        with st.spinner("Working"), acting(now):
            while now.inputs.acts:
                try:
                    with minding_memory():
                        now.inputs.acts.popleft()()
                except FoldwiseError as error:
                    now.messages.refusal = str(error)
    with now.lock:  # the run before this one may still be at it
        pass
