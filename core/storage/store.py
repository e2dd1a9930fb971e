"""The data folder: all kept workspaces, each under an unguessable token, and which browsers have opened them."""

import os
import re
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from core.errors import FoldwiseError
from core.phrases import counted, duration, quoted
from core.storage.slot import Slot, hashed

DAYS = 30


@dataclass(frozen=True)
class Entry:
    """A kept workspace, as a list shows it."""

    slot: Slot
    name: str
    about: str
    used: float
    size: int
    data_hash: str | None

    @classmethod
    def of(cls, slot: Slot) -> "Entry | None":
        """None if it has just been deleted."""
        try:
            used, size = slot.folder.stat().st_mtime, sum(path.stat().st_size for path in slot.folder.iterdir())
        except OSError:
            return None
        with suppress(FoldwiseError, LookupError, TypeError):
            if state := slot.state():
                recipe = state["recipes"][state["at"]]
                steps = counted(len(recipe.get("table", [])) + len(recipe.get("steps", [])), "step")
                target = f"Target {quoted(recipe['target'], 40)}" if recipe.get("target") else "No target"
                about = ", ".join([target, steps, *(f"a copy made on {when}" for when in slot.notes("copied"))])
                return cls(slot, state["name"], about, used, size, state.get("data_sha256"))
        return cls(slot, "(unknown)", "Damaged", used, size, None)

    @property
    def last_use(self) -> str:
        idle = time.time() - self.used
        return "just now" if idle < 90 else f"{duration(idle)} ago"


@dataclass(frozen=True)
class Store:
    folder: Path
    days: float
    """With 0, nothing is kept."""

    @classmethod
    def configured(cls) -> "Store":
        from platformdirs import user_data_path

        given = os.environ.get("FOLDWISE_KEEP_DAYS") or str(DAYS)
        if not re.fullmatch(r"[0-9]+(\.[0-9]*)?", given):
            raise FoldwiseError(f"FOLDWISE_KEEP_DAYS must be a number of days, but it is {quoted(given)}.")
        folder = Path(os.environ.get("FOLDWISE_DATA_DIR") or user_data_path("foldwise", appauthor=False))
        return cls(folder / "workspaces", float(given))

    def slot(self, token: str) -> Slot:
        """The folder has the token's hash for a name, so that no token reaches a path, and no listing shows one."""
        return Slot(self.folder / hashed(token))

    def entries(self) -> list[Entry]:
        """Everyone's, the latest first."""
        return sorted(filter(None, map(Entry.of, self._slots())), key=lambda entry: -entry.used)

    def opened_by(self, browser: str) -> dict[str, Entry]:
        """By their tokens, the latest first."""
        found = {
            token: entry
            for slot in (self._slots() if self.days else [])
            for token in slot.notes(_opener(browser))
            if self.slot(token) == slot and (entry := Entry.of(slot))
        }
        return dict(sorted(found.items(), key=lambda each: -each[1].used))

    def note_opening(self, token: str, browser: str) -> None:
        self.slot(token).note(_opener(browser), token)

    def note_start(self, token: str, browser: str) -> None:
        self.slot(token).note("starter", _opener(browser))
        self.note_opening(token, browser)

    def started_elsewhere(self, token: str, browser: str) -> bool:
        return any(starter != _opener(browser) for starter in self.slot(token).notes("starter"))

    def unlist(self, token: str, browser: str) -> None:
        self.slot(token).drop_note(_opener(browser))

    def link(self, token: str, other: str) -> None:
        """So that `delete_all` reaches the other one too."""
        self.slot(token).note(f"link-{hashed(other)[:16]}", other)

    def with_copies(self, tokens: Iterable[str]) -> list[str]:
        """These, and every copy that was made of them, in whatever browser."""
        found = list(dict.fromkeys(tokens))
        for token in found:
            linked = self.slot(token).notes("link-*")
            found += [each for each in linked if each not in found and self.slot(each).folder.exists()]
        return found

    def delete_all(self, tokens: Iterable[str]) -> None:
        for token in self.with_copies(tokens):
            self.slot(token).delete()

    def sweep(self) -> None:
        """Deletes the workspaces that have not been used in time."""
        for slot in self._slots() if self.days else []:
            with suppress(OSError, FoldwiseError):
                if time.time() - slot.folder.stat().st_mtime > self.days * 86_400:
                    slot.delete()

    def _slots(self) -> list[Slot]:
        return [Slot(folder) for folder in self.folder.glob("[0-9a-f]" * 64)]


def _opener(browser: str) -> str:
    return f"browser-{hashed(browser)[:32]}"
