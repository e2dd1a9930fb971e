"""Builds the wheel with `core`, `ui` and the app inside `foldwise`, so that it claims no other top-level name.

A checkout has them at the top, so their imports are rewritten on the way in.
"""

import re
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

_MOVED = ("core", "ui", "pages", "app.py", ".streamlit/config.toml")
_IMPORT = re.compile(rb"(?m)^( *from )(?=(?:core|ui)[. ])")


class Nesting(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._folder = TemporaryDirectory()
        if version == "editable":
            return
        root, package = Path(self.root), Path(self._folder.name)
        for name in ("foldwise", *_MOVED):
            start = root / name if name == "foldwise" else root
            for path in _files(root / name):
                data = path.read_bytes()
                copy = package / path.relative_to(start)
                copy.parent.mkdir(parents=True, exist_ok=True)
                copy.write_bytes(_IMPORT.sub(rb"\1foldwise.", data) if path.suffix == ".py" else data)
        build_data["force_include"][str(package)] = "foldwise"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._folder.cleanup()


def _files(path: Path) -> list[Path]:
    return [each for each in (path, *path.rglob("*")) if each.is_file() and "__pycache__" not in each.parts]
