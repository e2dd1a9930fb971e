"""Pinned charts. A pin is a snapshot: it is never worked out again, and says so once the recipe has moved on."""

import json
import secrets
from collections.abc import Iterable
from datetime import date
from typing import Annotated

from pydantic import AfterValidator, BaseModel, Field, ValidationError

from core.errors import FoldwiseError, first_line
from core.phrases import quoted, shortened
from core.recipe.recipe import Recipe
from core.storage.pinned_figure import harmless
from core.table.table import digest_of

MOST_PINS, MOST_TITLE, MOST_NOTE = 50, 200, 2000


class Pin(BaseModel, frozen=True):
    id: str = Field(pattern=r"^[0-9a-f]{16}$")
    place: int = Field(ge=0, le=10**9)
    title: str = Field(max_length=MOST_TITLE)
    note: str = Field(max_length=MOST_NOTE)
    sentence: str = Field(max_length=MOST_NOTE)
    about: str = Field(max_length=MOST_NOTE)
    """What the page said of it, such as which rows it shows."""
    day: date
    table: str
    """A digest of how the file was read, and of the table steps."""
    recipe: str
    figure: Annotated[str, AfterValidator(harmless)] = Field(repr=False)
    """Without its title."""

    def context(self, present: Recipe) -> str:
        table, recipe = _digests(present)
        since = ""
        if table != self.table:
            since = "The reading of the file or the table steps have changed since."
        elif recipe != self.recipe:
            since = "The recipe has changed since, but not the table."
        return " ".join(filter(None, [self.about, f"Pinned on {self.day.day} {self.day:%B %Y}.", since]))


Pins = tuple[Pin, ...]


def in_order(pins: Iterable[Pin]) -> Pins:
    return tuple(sorted(pins, key=lambda pin: (pin.place, pin.id)))


def new_pin(figure: str, recipe: Recipe, *, title: str, sentence: str, note: str = "", about: str = "") -> Pin:
    table, whole = _digests(recipe)
    try:
        return Pin(
            id=secrets.token_hex(8),
            place=0,
            title=shortened(title, MOST_TITLE),
            note=shortened(note, MOST_NOTE),
            sentence=shortened(sentence, MOST_NOTE),
            about=shortened(about, MOST_NOTE),
            day=date.today(),
            table=table,
            recipe=whole,
            figure=figure,
        )
    except ValidationError as error:
        why = first_line(error.errors()[0].get("ctx", {}).get("error", error))
        raise FoldwiseError(f"{quoted(title)} cannot be pinned: {why}. Save it as an image.") from error


def added(pins: Pins, pin: Pin) -> Pins:
    if len(pins) >= MOST_PINS:
        raise FoldwiseError(f"A report holds up to {MOST_PINS} pins. Remove one on the Report page first.")
    return (*pins, pin.model_copy(update={"place": max((each.place + 1 for each in pins), default=0)}))


def reworded(pins: Pins, which: str, **words: str) -> Pins:
    return tuple(pin.model_copy(update=words) if pin.id == which else pin for pin in pins)


def removed(pins: Pins, which: str) -> Pins:
    return tuple(pin for pin in pins if pin.id != which)


def moved(pins: Pins, which: str, by: int) -> Pins:
    order = list(pins)
    for at, pin in enumerate(pins):
        if pin.id == which:
            order.insert(max(at + by, 0), order.pop(at))
    return renumbered(order)


def renumbered(pins: Iterable[Pin]) -> Pins:
    return tuple(pin.model_copy(update={"place": place}) for place, pin in enumerate(pins))


def _digests(recipe: Recipe) -> tuple[str, str]:
    """Of what is spelled out, so that a setting that a later release adds changes neither."""
    data = recipe.but(dismissed=(), known=()).to_data()
    table, whole = (json.dumps(part, sort_keys=True) for part in ([data.get("read"), data.get("table")], data))
    return digest_of(table), digest_of(whole)
