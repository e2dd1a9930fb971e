"""Replacing a bundle's files together, in a folder that may hold others and may be the working directory.

The new files are first written to `new/` in a hidden folder. Then the old ones move to `old/` beside it, the pickle
first, and the new ones move in, the pickle last. So a folder that has a pickle is whole, and one that is left without
by a killed process can be put back as it was.
"""

import os
import shutil
from collections.abc import Collection, Mapping
from pathlib import Path

from core.errors import FoldwiseError
from core.export.output.manifest import FILES, MANIFEST, PICKLE, TABLES, Manifest
from core.partials import (
    abandoned,
    clear_abandoned,
    making,
    partial_of,
    partials_in,
    write_synced,
    writing,
)
from core.phrases import quoted

_STAGE = "foldwise-bundle"
_ARRIVAL = (MANIFEST, *TABLES, *reversed(FILES))
"""The manifest comes first and leaves last, so that it tells what has moved in."""


def swap(folder: Path, files: Mapping[str, bytes], outgoing: Collection[str]) -> None:
    """Puts the `files`, a manifest among them, in the place of the `outgoing` ones."""
    stage = partial_of(folder / _STAGE)
    new, old = stage / "new", stage / "old"
    with writing(folder), making(folder):
        try:
            new.mkdir(parents=True)
            if any(each != stage and not abandoned(each) for each in stages(folder)):
                raise FoldwiseError(f"Another fit is writing to {quoted(folder, most=200)}. Choose another folder.")
            for name, data in files.items():
                with writing(folder / name):
                    write_synced(new / name, data)
            old.mkdir()
            for name in sorted(outgoing, key=_ARRIVAL.index, reverse=True):
                with writing(folder / name):
                    (folder / name).replace(old / name)
            for name in sorted(files, key=_ARRIVAL.index):
                with writing(folder / name):
                    (new / name).replace(folder / name)
        finally:
            _settle(stage)


def stages(folder: Path) -> list[Path]:
    return partials_in(folder, [_STAGE])


def recover(folder: Path) -> None:
    """Undoes what a killed process left half done, and clears its files away."""
    for stage in filter(abandoned, stages(folder)):
        with writing(folder):
            _settle(stage)
    clear_abandoned(folder, _ARRIVAL)


def _settle(stage: Path) -> None:
    """Unless the new pickle has moved in, retraces the moves. It can itself be cut off, and run again."""
    folder, new, old = stage.parent, stage / "new", stage / "old"
    if (new / PICKLE).exists() and old.exists():
        arriving = not (new / MANIFEST).exists() and not (folder / PICKLE).exists()
        if arriving and (manifest := Manifest.in_folder(folder)):
            for name in (name for name in _ARRIVAL if (folder / name).is_file()):
                if manifest.matches(name, (folder / name).read_bytes()):
                    (folder / name).replace(new / name)
            (folder / MANIFEST).replace(new / MANIFEST)
        for name in (name for name in _ARRIVAL if os.path.lexists(old / name)):
            if os.path.lexists(folder / name):
                raise FoldwiseError(
                    f"A fit was cut off, and {quoted(folder / name, most=200)} has been made since. "
                    f"Move it away to have the earlier bundle put back, or delete {quoted(stage, most=200)}."
                )
            (old / name).replace(folder / name)
        shutil.rmtree(old)  # first, or a half-cleared `new` would look like files that have moved in
    shutil.rmtree(stage, ignore_errors=True)
