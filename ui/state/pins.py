"""The open work's pins. As with the recipe, only an act changes them, and it starts from the present ones."""

from collections.abc import Callable
from typing import Any

from core.storage.pins import Pins
from ui.state.session import session


def change_pins(change: Callable[..., Pins], *args: Any, **named: Any) -> None:
    work = session().work
    work.pins = change(work.pins, *args, **named)
