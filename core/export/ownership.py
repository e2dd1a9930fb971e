"""Telling the files that Foldwise wrote from the user's, which it never replaces."""

import csv
import json
import os
import re
from collections.abc import Collection, Sequence
from itertools import dropwhile
from pathlib import Path

import pyarrow as pa

from core.errors import FoldwiseError
from core.export.manifest import FILES, MANIFEST, PICKLE, TABLES, Manifest
from core.export.schema import Schema
from core.phrases import quoted
from core.table.spelling import GUARD

_FIRST_BUNDLES = {
    PICKLE: rb"\x80.*",
    "columns.json": rb".*",
    "recipe.json": rb'\{\n  "version": 1.*\}\n',
    "requirements.txt": rb"# Made with Python \S+\n((scikit-learn|pandas|numpy|scipy|umap-learn|imbalanced-learn|glum"
    rb"|python-calamine|pyarrow)==\S+\n)+",
    "metrics.json": rb'\{\n.*  "cv": .*  "test": .*\}\n',
    "README.md": rb"# A pipeline made with Foldwise\n.* opens offline\.\n",
    "train.py": rb'"""Rebuilds the split and the pipeline.*\.dumps\((pipeline|record, indent=2)\)\)\n',
    "report.html": rb"<!doctype html>.*Made with Foldwise\. Recipe digest.*</html>\s*",
}
"""How each file looks in a bundle that has no manifest."""
_WRITTEN_TOGETHER = 60
"""Seconds. In such a bundle, a file that is so much younger than the scores has been edited."""


def identity(path: Path) -> object:
    """The same for all the names of one file, be they links or in another case."""
    try:
        status = path.stat()
    except OSError:
        return path.absolute()
    return (status.st_dev, status.st_ino) if status.st_ino else path.resolve()


def is_bundle(folder: Path) -> bool:
    try:
        return (folder / MANIFEST).exists() or {"version", "columns"} <= set(
            json.loads((folder / "columns.json").read_bytes())
        )
    except (OSError, ValueError, TypeError):
        return False


def unchanged_files(folder: Path) -> set[str]:
    """The names of the bundle's files that are still as Foldwise wrote them."""
    if not is_bundle(folder):
        return set()
    present = [folder / name for name in (*FILES, *TABLES) if (folder / name).is_file()]
    if manifest := Manifest.in_folder(folder):
        return {MANIFEST, *(path.name for path in present if manifest.matches(path.name, path.read_bytes()))}
    made = max(path.stat().st_mtime for path in present if path.name in ("columns.json", "metrics.json"))
    # train.py makes the pickle anew.
    untouched = (path for path in present if path.name == PICKLE or path.stat().st_mtime < made + _WRITTEN_TOGETHER)
    return {path.name for path in untouched if _looks_as_written(path)}


def _looks_as_written(path: Path) -> bool:
    if path.name in TABLES:
        return _header(path)[:1] in (["row"], ["row (2)"])
    return bool(re.fullmatch(_FIRST_BUNDLES[path.name], path.read_bytes().replace(b"\r\n", b"\n"), re.DOTALL))


def check_not_inputs(outputs: Sequence[Path], inputs: Sequence[Path]) -> None:
    read = {identity(path): path for path in inputs}
    for out in outputs:
        if path := read.get(identity(out)):
            raise FoldwiseError(f"The input {quoted(path, most=200)} would be overwritten. Choose another --out.")


def check_replaceable(outputs: Sequence[Path], bundle: Path, schema: Schema) -> None:
    """Scored rows may replace only scored rows, or an empty file."""
    shipped = {identity(bundle / name) for name in _reserved(bundle)}
    for out in outputs:
        name = quoted(out, most=200)
        if identity(out) in shipped or (out.name in (MANIFEST, *FILES, *TABLES) and out.name in _reserved(out.parent)):
            raise FoldwiseError(f"{name} is part of a bundle. Choose another --out.")
        if not os.path.lexists(out):
            continue
        # The new file is renamed into place, which would replace a link itself and leave its target as it was.
        if out.is_symlink() or not out.is_file():
            raise FoldwiseError(f"{name} is a folder, a device or a link. Give --out the name of a file.")
        if out.stat().st_size and not _was_scored(_header(out), schema):
            raise FoldwiseError(
                f"{name} exists, and predict did not write it. Move or delete it, or choose another --out."
            )


def _reserved(folder: Path) -> Collection[str]:
    if not is_bundle(folder):
        return ()
    return (MANIFEST, *FILES, *(name for name in TABLES if _looks_as_written(folder / name)))


def _was_scored(header: list[str], schema: Schema) -> bool:
    """Whether these are a file's own columns, followed by a model's answers or by what the steps made of them."""
    answers = list(dropwhile(re.compile("problem$|probability_|score_").match, reversed(header)))
    if len(answers) > 1 and answers[0] == "prediction":
        return True
    made = set(schema.outputs or ()) - set(schema.columns)
    renamed = any(name in header[header.index(old) :] for name in schema.columns if (old := f"{name} (2)") in header)
    return renamed or (bool(made) and made.union(schema.columns) <= set(header))


def _header(path: Path) -> list[str]:
    """The columns' names in a file as Foldwise writes them, or none."""
    try:
        if path.suffix == ".parquet":
            import pyarrow.parquet as pq

            with path.open("rb") as binary:
                return list(pq.read_schema(binary).names)
        with path.open(encoding="utf-8", newline="") as file:
            return [re.sub(*GUARD, name) for name in next(csv.reader(file), [])]
    except (OSError, ValueError, csv.Error, pa.ArrowException):
        return []
