"""The folder that a bundle goes to: what in it may be replaced, and what stays."""

import os
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from core.errors import FoldwiseError
from core.export.output.manifest import MANIFEST, PICKLE, TABLES, Manifest
from core.export.output.ownership import check_not_inputs, is_bundle, unchanged_files
from core.export.output.swap import recover, swap
from core.partials import check_writable, writing
from core.phrases import listed, quoted

_RECIPE = "recipe.json"


@dataclass(frozen=True)
class Destination:
    folder: Path
    data_file: Path | None = None
    followed: bytes | None = None
    """The text of the recipe that is fitted. A recipe.json that holds it loses nothing to the fit."""

    def check(self, names: Collection[str]) -> None:
        """Raises now what writing these files would raise after the work."""
        check_writable(self.folder, PICKLE)
        self._outgoing(names)

    def write(self, files: Mapping[str, bytes]) -> tuple[list[str], list[str]]:
        """The names that were written, and notes on the user's files that could be taken for the bundle's."""
        recover(self.folder)
        outgoing = self._outgoing(files)
        staying = [name for name in (_RECIPE, *TABLES) if name not in outgoing and os.path.lexists(self.folder / name)]
        written = with_manifest({name: data for name, data in files.items() if name not in staying})
        swap(self.folder, written, outgoing)
        notes = [
            f"{name} stays as it is: it is your own, or you edited it. This fit did not write it." for name in staying
        ]
        return list(written), notes

    def _outgoing(self, names: Collection[str]) -> set[str]:
        """The earlier bundle's files. Raises if a file of the user's has one of these names."""
        with writing(self.folder):
            outgoing, needed = unchanged_files(self.folder), {MANIFEST, *names}
            recipe = self.folder / _RECIPE
            if recipe.is_file() and recipe.read_bytes() == self.followed:
                needed.discard(_RECIPE)
                manifest = Manifest.in_folder(self.folder)
                if _RECIPE in manifest.sha256 if manifest else is_bundle(self.folder):
                    outgoing.add(_RECIPE)
        if self.data_file:
            check_not_inputs([self.folder / name for name in needed | outgoing], [self.data_file])
        if foreign := sorted(name for name in needed - outgoing if os.path.lexists(self.folder / name)):
            them = "it" if len(foreign) == 1 else "them"
            raise FoldwiseError(
                f"The bundle would overwrite {listed(foreign, most=9)} in {quoted(self.folder, most=200)}, which "
                f"Foldwise did not write or which changed since. Move or delete {them}, or choose another --out."
            )
        return outgoing


def with_manifest(files: Mapping[str, bytes]) -> dict[str, bytes]:
    return {**files, MANIFEST: Manifest.of(files).to_bytes()}
