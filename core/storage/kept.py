"""One tab's hold on a kept workspace. Several tabs may have one, so each looks at the disk before it writes."""

import secrets
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from enum import Enum, auto
from threading import Lock

from core.errors import FoldwiseError
from core.recipe.history import History
from core.storage.kept_choices import KeptChoices
from core.storage.kept_pins import KeptPins
from core.storage.project import history_in, manifest, reopened
from core.storage.slot import Damaged, Slot, State
from core.storage.store import Store
from core.workspace import Workspace

_SAVING = Lock()


class Standing(Enum):
    SAVED = auto()
    BEHIND = auto()
    """Another tab has changed the recipe, and this one has not."""
    APART = auto()
    """Both have."""
    GONE = auto()


@dataclass
class Kept:
    store: Store
    token: str
    state: State
    """As this tab last read or wrote it."""
    history: History
    """The one in `state`."""
    pins: KeptPins = field(default_factory=KeptPins)
    choices: KeptChoices = field(default_factory=KeptChoices)

    @classmethod
    def new(cls, store: Store, workspace: Workspace, looks: set[str], browser: str) -> "Kept":
        """Whole or not at all."""
        kept = cls(store, secrets.token_urlsafe(24), {}, workspace.history)
        try:
            kept.slot.create(workspace.source)
            store.note_start(kept.token, browser)
            kept._write(workspace, looks)
        except FoldwiseError:
            with suppress(FoldwiseError):
                kept.slot.delete()
            raise
        return kept

    @classmethod
    def opened(cls, store: Store, token: str, browser: str) -> "tuple[Kept, Workspace] | None":
        """None if there is no such workspace."""
        slot = store.slot(token)
        if not store.days or (state := slot.state()) is None:
            return None
        workspace = reopened(state, slot.source(state), slot.files(state))
        with suppress(FoldwiseError):  # work on a full or read-only disk still opens
            store.note_opening(token, browser)
            for earlier in state["extras"].get("earlier", []):  # format 1 named the tab's earlier tables
                store.link(token, earlier)
        return cls(store, token, state, workspace.history, choices=KeptChoices.of(slot)), workspace

    @property
    def slot(self) -> Slot:
        return self.store.slot(self.token)

    def save(self, workspace: Workspace, looks: set[str]) -> Standing:
        """Unless that would undo what another tab has done. `looks` gains those of the other tabs."""
        with _SAVING:
            try:
                state, whole = self.slot.state(), True
            except Damaged:  # this tab has it all, and so mends it
                state, whole = self.state, False
            if state is None:
                return Standing.GONE
            self.slot.touch()
            looks.update(state["extras"]["looks"])
            theirs = self.history if state == self.state else history_in(state, workspace.source)
            if theirs not in (self.history, workspace.history):
                return Standing.BEHIND if workspace.history == self.history else Standing.APART
            self.state, self.history = state, theirs
            same = (workspace.history, sorted(looks)) == (theirs, state["extras"]["looks"])
            if not (same and whole and "data_sha256" in state):
                self._write(workspace, looks)
            return Standing.SAVED

    def catch_up(self, workspace: Workspace) -> None:
        if state := self.slot.state():
            workspace.files |= {file.digest: file for file in self.slot.files(state, workspace.files)}
            self.state, self.history = state, history_in(state, workspace.source)
            workspace.history = self.history

    def copy(self, workspace: Workspace, looks: set[str], browser: str) -> "Kept":
        copy = Kept.new(self.store, workspace, looks, browser)
        with suppress(FoldwiseError):  # the original has just been deleted
            copy.slot.note("copied", f"{datetime.now():%d %b at %H:%M:%S}")
            self.store.link(self.token, copy.token)
        return copy

    def _write(self, workspace: Workspace, looks: set[str]) -> None:
        history = workspace.history
        state = manifest(workspace) | {"data_sha256": workspace.source.digest, "extras": {"looks": sorted(looks)}}
        self.slot.keep_files(workspace.files_in_use)
        self.slot.save(state)
        self.slot.drop_other_files(workspace.files_in_use)
        self.state, self.history = state, history
