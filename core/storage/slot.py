"""One kept workspace's folder. Each file in it is written atomically, and is checked against a hash when it is read."""

import hashlib
import json
import os
import pickle
import shutil
from collections.abc import Container, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

from core.errors import FoldwiseError
from core.partials import write_atomically
from core.phrases import quoted
from core.table.source import Source

State = dict[str, Any]
"""A project's manifest, with the hash of the data and, as `extras`, the looks at the test scores."""

_STATE, _DATA, _CHOICES = "state.json", "data", "choices"
_HASH_LENGTH = 64


class Damaged(FoldwiseError):
    """A kept file is not as it was written."""


def hashed(content: str | bytes) -> str:
    return hashlib.sha256(content.encode(errors="replace") if isinstance(content, str) else content).hexdigest()


@dataclass(frozen=True)
class Slot:
    folder: Path

    @property
    def id(self) -> str:
        """Names it to whoever can read the data folder, and opens nothing in the app."""
        return self.folder.name[:8]

    def create(self, source: Source) -> None:
        try:
            self.folder.parent.mkdir(0o700, parents=True, exist_ok=True)
            self.folder.mkdir(0o700, exist_ok=True)
        except OSError as error:
            raise self._unwritable(error) from error
        self._write(_DATA, source.data)

    def state(self) -> State | None:
        """None if there is no such workspace."""
        if (content := self._read(_STATE)) is None:
            return None
        with suppress(ValueError):
            state = json.loads(content)
            if isinstance(state, dict) and "extras" in state:
                noted = state.pop("sha256", None)
                unhashed = noted is None and "data_sha256" not in state  # as in format 1
                if unhashed or noted == hashed(json.dumps(state)):
                    return state
        raise Damaged(
            f"The kept recipe is damaged: {self._named(_STATE)} is not as it was written. "
            "Open the table or its project again."
        )

    def save(self, state: State) -> None:
        self._write(_STATE, json.dumps(state | {"sha256": hashed(json.dumps(state))}).encode())

    def source(self, state: State) -> Source:
        source = Source(state["name"], self._read(_DATA) or b"")
        if not source.data or state.get("data_sha256", source.digest) != source.digest:
            raise Damaged(
                f"The kept copy of {quoted(source.name)} is damaged: {self._named(_DATA)} is not as it was written. "
                "Upload the same file here again, and its recipe comes back."
            )
        return source

    def keep_files(self, files: Sequence[Source]) -> None:
        """The further tables' files, unless they are there."""
        for file in files:
            if not (self.folder / f"{file.digest}.table").exists():
                self.mend_file(file)

    def mend_file(self, file: Source) -> None:
        self._write(f"{file.digest}.table", file.data)

    def drop_other_files(self, files: Sequence[Source]) -> None:
        for path in self.folder.glob("*.table"):
            if path.stem not in (file.digest for file in files):
                with suppress(OSError):
                    path.unlink()

    def files(self, state: State, known: Container[str] = ()) -> Iterator[Source]:
        """Apart from those with a `known` hash."""
        for digest, name in state.get("files", {}).items():
            if digest in known:
                continue
            if (file := Source(name, self._read(f"{digest}.table") or b"")).digest != digest:
                raise Damaged(
                    f"The kept copy of {quoted(name)} is damaged: {self._named(f'{digest}.table')} is not as it was "
                    "written. Upload the same file here again, and the work comes back."
                )
            yield file

    def keep(self, name: str, result: Any) -> None:
        """A result, as a pickle that only this same code will load. No upload ever gets here."""
        self._write_hashed(f"{hashed(name)[:16]}.{_edition()}", pickle.dumps((name, result), 5))

    def results(self) -> tuple[dict[str, Any], list[str]]:
        """Those that are whole, by name; and the files of those that are not, which are deleted."""
        whole, damaged = {}, []
        for path in self.folder.glob(f"*.{_edition()}"):
            try:
                name, whole[name] = pickle.loads(_checked(path.read_bytes()))
            except Exception:  # whatever it is, the result can be worked out again
                damaged.append(path.name)
                with suppress(OSError):
                    path.unlink()
        return whole, damaged

    def keep_choices(self, choices: dict[str, object]) -> None:
        self._write_hashed(_CHOICES, json.dumps({_edition(): choices}).encode())

    def choices(self) -> dict[str, object]:
        """None that other code has kept, whose widgets may take other values. Raises `ValueError` as `pin` does."""
        return json.loads(_checked(self._read(_CHOICES) or b"")).get(_edition(), {})

    def keep_pin(self, name: str, content: bytes) -> str:
        """Returns its hash."""
        return self._write_hashed(f"{name}.pin", content)

    def pin_hashes(self) -> dict[str, str]:
        """By name, without reading the pins."""
        paths = self.folder.glob("*.pin")
        return {path.stem: (self._read(path.name, _HASH_LENGTH) or b"").decode("latin-1") for path in paths}

    def pin(self, name: str) -> bytes:
        """Raises `ValueError` if it is not as it was written."""
        return _checked(self._read(f"{name}.pin") or b"")

    def drop_pin(self, name: str) -> None:
        try:
            (self.folder / f"{name}.pin").unlink(missing_ok=True)
        except OSError as error:
            raise self._unwritable(error) from error

    def set_pin_aside(self, name: str) -> None:
        """Its note may still be legible to a person."""
        with suppress(OSError):
            (self.folder / f"{name}.pin").replace(self.folder / f"{name}.damaged")

    def note(self, label: str, text: str) -> None:
        """Each note is a file of its own, so that no two tabs can lose each other's."""
        self._write(f"{label}.token", text.encode())

    def drop_note(self, label: str) -> None:
        with suppress(OSError):
            (self.folder / f"{label}.token").unlink()

    def notes(self, pattern: str) -> Iterator[str]:
        for path in self.folder.glob(f"{pattern}.token"):
            with suppress(OSError, ValueError):
                yield path.read_bytes().decode()

    def touch(self) -> None:
        """It has been used, so its days count anew."""
        with suppress(OSError):  # work on a read-only disk still opens
            os.utime(self.folder)

    def delete(self) -> None:
        try:
            with suppress(FileNotFoundError):
                shutil.rmtree(self.folder)
        except OSError as error:
            raise FoldwiseError(
                f"Cannot delete {quoted(self.folder, 300)}: {error.strerror}. Delete it by hand."
            ) from error

    def _named(self, name: str) -> str:
        return quoted(self.folder / name, 300)

    def _read(self, name: str, most: int = -1) -> bytes | None:
        try:
            with (self.folder / name).open("rb") as file:
                return file.read(most)
        except (FileNotFoundError, NotADirectoryError):
            return None
        except OSError as error:
            raise FoldwiseError(f"Cannot read {self._named(name)}: {error.strerror}. Try again later.") from error

    def _write(self, name: str, data: bytes) -> None:
        try:
            self.folder.stat()  # what has been deleted is never written back
            write_atomically(self.folder / name, data, private=True)
        except (OSError, FoldwiseError) as error:
            raise self._unwritable(error.__cause__ or error) from error

    def _write_hashed(self, name: str, content: bytes) -> str:
        digest = hashed(content)
        self._write(name, digest.encode() + content)
        return digest

    def _unwritable(self, error: BaseException) -> FoldwiseError:
        return FoldwiseError(f"Cannot write to {quoted(self.folder.parent, 300)}: {getattr(error, 'strerror', error)}.")


def _checked(stored: bytes) -> bytes:
    noted, content = stored[:_HASH_LENGTH], stored[_HASH_LENGTH:]
    if noted != hashed(content).encode():
        raise ValueError("not as it was written")
    return content


@cache
def _edition() -> str:
    digest = hashlib.sha256(repr([version(name) for name in ("scikit-learn", "pandas", "numpy")]).encode())
    for path in sorted(Path(__file__).parents[1].rglob("*.py")):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:12]
