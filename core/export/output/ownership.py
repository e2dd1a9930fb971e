"""Telling the files that Foldwise wrote from the user's, which it never replaces."""

import csv
import json
import os
import re
import zlib
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from pathlib import Path

import pyarrow as pa

from core.errors import FoldwiseError
from core.export.output.manifest import CLEANED, FILES, INTERVALS, MANIFEST, PICKLE, TABLES, Manifest
from core.phrases import quoted
from core.table.notation.spelling import GUARD

_FIRST_BUNDLES = {
    PICKLE: rb"\x80.*",
    "columns.json": rb".*",
    INTERVALS: rb'\{"version":1,"rows":.*\}\n',
    "recipe.json": rb'\{\n  "version": 1.*\}\n',
    "requirements.txt": rb"# Made with Python \S+\n((scikit-learn|pandas|numpy|scipy|umap-learn|imbalanced-learn|glum"
    rb"|python-calamine|pyarrow)==\S+\n)+",
    "metrics.json": rb'\{\n.*  "cv": .*  "test": .*\}\n',
    "README.md": rb"# A pipeline made with Foldwise\n.* opens offline\.\n",
    "train.py": rb'"""Rebuilds the split and the pipeline.*(\.dumps\((pipeline|record, indent=2)\)\)| main\(\))\n',
    "report.html": rb"<!doctype html>.*Made with Foldwise\. Recipe digest.*</html>\s*",
}
"""How each file looks in a bundle that has no manifest."""
_WRITTEN_TOGETHER = 60
"""Seconds. In such a bundle, a file that is so much younger than the scores has been edited."""
_STAMP_SPAN = 10_000_000
"""Nanoseconds."""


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
    if path.name in CLEANED:  # it has the user's own columns, so only a manifest can tell
        manifest = Manifest.in_folder(path.parent)
        return manifest is not None and path.name in manifest.sha256
    if path.name in TABLES:
        return _header(path)[:1] in (["row"], ["row (2)"])
    return bool(re.fullmatch(_FIRST_BUNDLES[path.name], path.read_bytes().replace(b"\r\n", b"\n"), re.DOTALL))


def check_not_inputs(outputs: Sequence[Path], inputs: Sequence[Path]) -> None:
    read = {identity(path): path for path in inputs}
    for out in outputs:
        if path := read.get(identity(out)):
            raise FoldwiseError(f"The input {quoted(path, most=200)} would be overwritten. Choose another --out.")


def check_replaceable(outputs: Sequence[Path], bundle: Path) -> None:
    """What can be told before any row is scored."""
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


def check_was_scored(out: Path, columns: Iterable[str]) -> None:
    """Scored rows replace only an empty file, output that is still as it was stamped, or a table with their columns."""
    if not out.is_file() or not (status := out.stat()).st_size or status.st_mtime_ns % _STAMP_SPAN == _stamp(status):
        return
    if set(_header(out)) - {"problem"} != set(columns) - {"problem"}:
        raise FoldwiseError(
            f"{quoted(out, most=200)} exists, and predict did not write it or it has changed since. "
            "Move or delete it, or choose another --out."
        )


def stamp(out: Path) -> None:
    """Marks a file as predict's own, in the last digits of its time of modification. Any edit wipes that out."""
    with suppress(OSError):
        status = out.stat()
        os.utime(out, ns=(status.st_atime_ns, status.st_mtime_ns // _STAMP_SPAN * _STAMP_SPAN + _stamp(status)))


def _stamp(status: os.stat_result) -> int:
    """In steps of 100 ns, as Windows counts, and never 0, which a coarse clock gives by itself."""
    return (zlib.crc32(b"%d" % status.st_size) % (_STAMP_SPAN // 100 - 1) + 1) * 100


def _reserved(folder: Path) -> Collection[str]:
    if not is_bundle(folder):
        return ()
    return (MANIFEST, *FILES, *(name for name in TABLES if _looks_as_written(folder / name)))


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
