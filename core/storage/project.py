"""A project file: a zip archive of the tables' files, the recipe's history and any pins. It holds no pickle."""

import io
import json
import zipfile
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from core.errors import FoldwiseError, first_line
from core.phrases import in_bytes, quoted
from core.recipe.history import MOST_REMEMBERED, History
from core.recipe.recipe import Recipe
from core.storage.applying import with_features
from core.storage.pins import MOST_PINS, Pin, Pins, renumbered
from core.table import archives
from core.table.limits import check_size
from core.table.options import RULES, Kind, ReadOptions
from core.table.read import read_cells, type_cells
from core.table.source import Source, unpack
from core.table.table import Table
from core.workspace import Workspace

VERSION = 4
_FIRST_NAME_AT = 30
_FIRST_CODE_PAGES = ("cp1252", "cp1251", "gb18030", "big5hkscs", "cp932")
SUFFIX = ".foldwise"
_MANIFEST, _DATA, _FURTHER, _PINS = "project.json", "data", "tables", "pins.jsonl"
_MOST_MANIFEST_BYTES = 64 * 1024**2


def manifest(workspace: Workspace) -> dict[str, Any]:
    history = workspace.history
    return {
        "version": VERSION,
        "name": workspace.source.name,
        "files": {file.digest: file.name for file in workspace.files_in_use},
        "at": history.at,
        "recipes": [each.to_data() for each in history.recipes],
    }


def reopened(described: Any, source: Source, files: Iterable[Source] = ()) -> Workspace:
    """From a manifest and its files."""
    return Workspace(source, history_in(described, source), files)


def history_in(described: Any, source: Source) -> History:
    if isinstance(described, dict) and described.get("version", VERSION) not in range(1, VERSION + 1):
        raise FoldwiseError(
            f"The project has format version {quoted(described['version'])}, and this Foldwise reads up to version "
            f"{VERSION}. Upgrade Foldwise."
        )
    match described:
        case {"version": version, "name": str(), "at": int(at), "recipes": list(recipes)} if (
            0 <= at < len(recipes) <= MOST_REMEMBERED
        ):
            history = History(tuple(map(Recipe.from_data, recipes)), at)
            if version == 1:
                return _from_version_1(history, source)
            return _from_version_2(history) if version == 2 else history
    raise _damaged("its list of recipes is not valid")


def _from_version_2(history: History) -> History:
    """A row counter was a number, unless its name was that of an id."""
    recipes = (each.but(read=each.read.with_rules({"row_counter": False})) for each in history.recipes)
    return History(tuple(recipes), history.at)


def _from_version_1(history: History, source: Source) -> History:
    """Stray rows were data unless they were dropped, and a derived target's source a feature unless it had a role."""
    if encoding := _first_encoding(source):
        recipes = (each.but(read=each.read.but(encoding=each.read.encoding or encoding)) for each in history.recipes)
        history = History(tuple(recipes), history.at)
    opened = Workspace(source, Recipe(read=history.present.as_first_released().read))

    def migrated(recipe: Recipe) -> Recipe:
        with suppress(FoldwiseError):  # a recipe far back in the history must not keep the project from opening
            if opened.prepared_by(Recipe(read=recipe.read)).origin.stray_texts:
                recipe = recipe.but(read=recipe.read.keeping_strays())
            table = opened.prepared_by(Recipe(read=recipe.read))
            recipe = with_features(recipe, table, _kinds_as_text(table, source, recipe.read))
            sources = opened.prepared_by(recipe).sources(recipe.target) if recipe.target and recipe.table else []
            recipe = recipe.but(kept_sources=[name for name in sources if name not in recipe.roles])
        return recipe

    def working(stored: Recipe) -> Recipe:
        """A wrong reading stays if the recipe rests on it, as a metric for five classes does where there are two."""
        with suppress(FoldwiseError):
            if not opened.prepared_by(Recipe(read=stored.read)).guesses:
                return migrated(stored.as_first_released().but(read=stored.read))
        with suppress(FoldwiseError):
            opened.trial_of(recipe := migrated(stored.as_first_released()))
            return recipe
        return migrated(stored.as_first_released().but(read=stored.read.but(rules=dict.fromkeys(RULES, False))))

    return History(tuple(map(working, history.recipes)), history.at)


def _first_encoding(source: Source) -> str | None:
    """The code page that version 1 chose, among the five that it knew. Its recipes spell names and levels by it."""
    import chardet

    if (content := unpack(source)).format != "text":
        return None
    known = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", *_FIRST_CODE_PAGES)
    found = chardet.detect(content.data, max_bytes=len(content.data), include_encodings=known, compat_names=False)
    return found["encoding"] if found["encoding"] in _FIRST_CODE_PAGES else None


def _kinds_as_text(table: Table, source: Source, options: ReadOptions) -> dict[str, Kind]:
    """Those that a workbook's durations had in version 1."""
    names = [name for name, spelling in table.spellings.items() if spelling.durations]
    if not names or table.origin.format != "workbook":
        return {}
    cells = read_cells(source, options)
    as_text = replace(cells, columns={name: replace(cells.columns[name], types=None) for name in names})
    return type_cells(source, as_text, options.with_rules({"durations": False})).kinds


def project_bytes(workspace: Workspace, pins: Pins = ()) -> bytes:
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as opened:
        opened.writestr(_MANIFEST, json.dumps(manifest(workspace), indent=1, ensure_ascii=False))
        opened.writestr(_DATA, workspace.source.data)
        for file in workspace.files_in_use:
            opened.writestr(f"{_FURTHER}/{file.digest}", file.data)
        if pins:
            opened.writestr(_PINS, "".join(f"{pin.model_dump_json()}\n" for pin in pins))
    return archive.getvalue()


def is_project(source: Source) -> bool:
    """By its name or, if it was renamed, by its first member."""
    return source.name.lower().endswith(SUFFIX) or source.data.startswith(_MANIFEST.encode(), _FIRST_NAME_AT)


def open_project(data: bytes) -> Workspace:
    if not data.startswith(archives.ZIP):
        raise _damaged("it is no zip archive")
    try:
        with archives.opened(io.BytesIO(data)) as archive:
            text = archives.member(archive, _MANIFEST, len(data)).read(_MOST_MANIFEST_BYTES + 1)
            content = archives.member(archive, _DATA, len(data)).read()
            if len(text) > _MOST_MANIFEST_BYTES:
                raise _damaged(f"its recipes take more than the limit of {in_bytes(_MOST_MANIFEST_BYTES)}")
            described = json.loads(text)
            source, files = Source(described["name"], content), list[Source]()
            for digest, name in dict(described.get("files", {})).items():  # none before version 4
                files.append(Source(str(name), archives.member(archive, f"{_FURTHER}/{digest}", len(data)).read()))
                check_size(sum(len(file.data) for file in files))
    except RecursionError as error:
        raise _damaged("its list of recipes is nested too deeply") from error
    except (KeyError, TypeError, ValueError) as error:
        raise _damaged(first_line(error)) from error
    return reopened(described, source, files)


def project_pins(data: bytes) -> tuple[Pins, bool]:
    """Those that can be read, and whether that is all of them."""
    try:
        with archives.opened(io.BytesIO(data)) as archive:
            if _PINS not in archive.namelist():
                return (), True
            text = archives.member(archive, _PINS, len(data)).read(_MOST_MANIFEST_BYTES)
    except (FoldwiseError, ValueError):
        return (), False
    most = 2 * MOST_PINS  # tabs that pin at once can pass the limit
    lines, pins = text.rstrip().split(b"\n", most), {}
    for line in lines[:most]:
        with suppress(ValueError):
            pin = Pin.model_validate_json(line)
            pins[pin.id] = pin
    return renumbered(pins.values()), len(pins) == len(lines)


def _damaged(reason: str) -> FoldwiseError:
    return FoldwiseError(f"The project is damaged, or is no Foldwise project ({reason}). Choose another copy of it.")
