"""The lines that show how to use a pickle. Whatever comes from the user's file appears in them as a literal."""

import platform
import re
from collections.abc import Sequence
from importlib.metadata import version
from types import ModuleType
from typing import NamedTuple

from core.export.reading import grid, text, typed, workbook
from core.portable import strays
from core.table.cutting.cells import MIDNIGHT, Origin
from core.table.table import Table

PICKLE_NEEDS = ("scikit-learn", "pandas", "numpy", "scipy")


def requirements(tables: Sequence[Table], extras: Sequence[str] = ()) -> str:
    readers = dict.fromkeys(name for table in tables for name in _reader(table.origin).needs(table.origin))
    pins = [f"{name}=={version(name)}" for name in (*PICKLE_NEEDS, *extras, *readers)]
    return "\n".join([f"# Made with Python {platform.python_version()}", *pins, ""])


class Usage(NamedTuple):
    """Whole scripts that read a file laid out as the table's was, and run the pipeline on it."""

    short: str
    careful: str
    """It leaves out stray rows. If the table had any, the short one is this too."""


def usage(table: Table, predicts: bool, answers: Sequence[str] = ()) -> Usage:
    imports, reading = reading_lines(table)
    strayed = "".join(f", {name}={value!r}" for name, value in stray_arguments(table).items())
    last = "predictions = pipeline.predict(rows)" if predicts else "prepared = pipeline.transform(rows)"
    if answers:
        last = f"segments = pipeline.transform(rows)[{answers[-1]!r}]"
    start = [*(f"import {module}" for module in sorted(imports)), "import pandas as pd"]
    loading = ['pipeline = pd.read_pickle("pipeline.pkl")', f"path = {table.name!r}"]
    careful = [
        *start,
        "",
        grid.definitions(strays),
        "",
        "",
        *loading,
        *reading,
        f"rows = without_strays(rows{strayed})",
        last,
    ]
    short = [*start, *loading, *(line for line in reading if not line.startswith("#")), last]
    return Usage(*("\n".join(lines) + "\n" for lines in (careful if had_strays(table) else short, careful)))


def had_strays(table: Table) -> bool:
    return bool(table.origin.stray_texts or table.origin.blank_rows or table.origin.long_rows)


def reading_lines(table: Table, variable: str = "rows") -> tuple[list[str], list[str]]:
    """The modules to import, and the lines that read the file at `path` into the variable."""
    origin = table.origin
    unpacking = origin.compression if origin.format != "text" or origin.member or origin.margins else None
    source = {"gzip": "gzip.open(path)", "zip": f"zipfile.ZipFile(path).open({origin.member!r})", None: "path"}
    imports = {"gzip": ["gzip"], "zip": ["zipfile"], None: []}[unpacking] + ["io", "re"] * bool(origin.margins)
    return imports, _reader(origin).lines(origin, source[unpacking], variable)


def stray_arguments(table: Table) -> dict[str, object]:
    """Those of `without_strays`, for a file that was written as the table's was."""
    origin, keep, suffix = table.origin, list[str](table.origin.kept), ""
    tells_headers = len(origin.names) > 1 or table.names("numeric", "datetime") or origin.stray_texts
    if not (origin.has_names and tells_headers) and "headers" not in keep:
        keep.append("headers")
    if origin.typed:
        keep, suffix = [*keep, "blanks"], ".0"
    elif origin.format == "workbook" and not any(MIDNIGHT in name for name in origin.names):
        suffix = MIDNIGHT
    commas = origin.format == "text" and any(each.decimal == "," for each in table.spellings.values())
    known = {position: _as_in_pandas(texts, origin) for position, texts in origin.stray_texts.items()}
    arguments = {"known": known, "keep": tuple(keep), "decimal": "," if commas else None, "suffix": suffix}
    return {name: value for name, value in arguments.items() if value}


def _as_in_pandas(texts: dict[str, str], origin: Origin) -> dict[str, str]:
    if origin.typed:
        exponent = re.compile(r"-?[0-9.]+(e[-+][0-9]+)|-?0\.0000[0-9]+")
        written = {name: str(float(cell)) if exponent.fullmatch(cell) else cell for name, cell in texts.items()}
        return {name: cell.removesuffix(".0") for name, cell in written.items()}
    return texts if origin.has_names else {name.removeprefix("V"): cell for name, cell in texts.items()}


def _reader(origin: Origin) -> ModuleType:
    return {"text": text, "workbook": workbook}.get(origin.format, typed)
