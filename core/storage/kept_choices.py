"""The choices that make a chart, kept beside the work. They are a convenience: to lose them stops nothing."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Self

from core.errors import FoldwiseError
from core.storage.slot import Slot

_OF_CHARTS = ("plot:", "plots:", "groups:", "title:")
"""How their keys start. Other pages' choices could start a job, or show test scores, that nobody has asked for."""


@dataclass
class KeptChoices:
    seen: dict[str, object] = field(default_factory=dict)
    """As this tab last read or wrote them."""

    @classmethod
    def of(cls, slot: Slot) -> Self:
        try:
            return cls(slot.choices())
        except (FoldwiseError, ValueError):
            return cls()

    def save(self, slot: Slot, choices: Mapping[str, object]) -> None:
        """Only if this tab has changed them, so that of two tabs the later change stands."""
        mine = {key: value for key, value in dict(choices).items() if key.startswith(_OF_CHARTS) and _is_plain(value)}
        if mine != self.seen:
            with suppress(FoldwiseError):
                slot.keep_choices(mine)
                self.seen = mine


def _is_plain(value: object) -> bool:
    return all(map(_is_plain, value)) if isinstance(value, list) else isinstance(value, str | int | float | None)
