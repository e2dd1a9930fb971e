"""Workspaces on disk, each under an unguessable token, so that they outlast a refresh and a restart."""

import hashlib
import json
import os
import pickle
import re
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

from core.errors import FoldwiseError
from core.phrases import quoted

if TYPE_CHECKING:
    from core.workspace import Workspace

DAYS = 30
_STATE, _DATA = "state.json", "data"


@dataclass(frozen=True)
class Shelf:
    folder: Path
    days: float

    @classmethod
    def configured(cls) -> "Shelf | None":
        """None if the operator has switched it off."""
        from platformdirs import user_data_path

        given = os.environ.get("FOLDWISE_KEEP_DAYS") or str(DAYS)
        if not re.fullmatch(r"[0-9]+(\.[0-9]*)?", given):
            raise FoldwiseError(f"FOLDWISE_KEEP_DAYS must be a number of days, but it is {quoted(given)}.")
        folder = Path(os.environ.get("FOLDWISE_DATA_DIR") or user_data_path("foldwise", appauthor=False))
        return cls(folder / "workspaces", float(given)) if float(given) else None

    def new(self) -> "Slot":
        self.sweep()
        return self.slot(secrets.token_urlsafe(24))

    def slot(self, token: str) -> "Slot":
        """The folder has the token's hash for a name, so that no token reaches a path, and no listing shows one."""
        return Slot(token, self.folder / hashlib.sha256(token.encode(errors="replace")).hexdigest())

    def sweep(self) -> None:
        """Deletes the workspaces that have not been opened or changed in time."""
        for folder in self.folder.glob("[0-9a-f]" * 64):
            with suppress(OSError):
                if time.time() - folder.stat().st_mtime > self.days * 86_400:
                    shutil.rmtree(folder)


@dataclass(frozen=True)
class Slot:
    token: str
    folder: Path

    def save(self, workspace: "Workspace", extras: dict[str, Any]) -> None:
        """The data first, and each file atomically, so that a crash leaves the last state that was whole."""
        from core.storage.project import manifest

        if not (self.folder / _DATA).exists():
            self._write(_DATA, workspace.source.data)
        self._write(_STATE, json.dumps(manifest(workspace) | {"extras": extras}).encode())

    def load(self) -> "tuple[Workspace, dict[str, Any]] | None":
        """None if there is no such workspace."""
        from core.storage.project import reopened

        try:
            state, data = json.loads((self.folder / _STATE).read_bytes()), (self.folder / _DATA).read_bytes()
            self.folder.touch()
        except FileNotFoundError:
            return None
        except (OSError, ValueError) as error:
            raise FoldwiseError("The saved work is damaged. Open its file or its project again.") from error
        return reopened(state, data), state.get("extras", {})

    def keep(self, name: str, result: Any) -> None:
        """A result, as a pickle that only this same code will load. No upload ever gets here."""
        self._write(f"{hashlib.sha256(name.encode()).hexdigest()[:16]}.{_edition()}", pickle.dumps((name, result), 5))

    def results(self) -> Iterator[tuple[str, Any]]:
        for path in self.folder.glob(f"*.{_edition()}"):
            with suppress(OSError, EOFError, pickle.UnpicklingError):  # it can be worked out again
                yield pickle.loads(path.read_bytes())

    def delete(self) -> None:
        try:
            with suppress(FileNotFoundError):
                shutil.rmtree(self.folder)
        except OSError as error:
            raise FoldwiseError(
                f"Cannot delete {quoted(self.folder, 200)}: {error.strerror}. Delete it by hand."
            ) from error

    def _write(self, name: str, data: bytes) -> None:
        from core.export.files import write_atomically

        with suppress(OSError):  # writing then fails too, and says why
            self.folder.parent.mkdir(0o700, parents=True, exist_ok=True)
            self.folder.mkdir(0o700, exist_ok=True)
        write_atomically(self.folder / name, data, private=True)


@cache
def _edition() -> str:
    digest = hashlib.sha256(repr([version(name) for name in ("scikit-learn", "pandas", "numpy")]).encode())
    for path in sorted(Path(__file__).parents[1].rglob("*.py")):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:12]
