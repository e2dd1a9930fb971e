"""The lines that show how to use a pickle. Whatever comes from the user's file appears in them as a literal."""

import inspect
import platform
import re
from collections.abc import Sequence
from dataclasses import replace
from importlib.metadata import version

from core.portable import strays
from core.table.cutting.cells import MIDNIGHT, Origin
from core.table.table import Table

PICKLE_NEEDS = ("scikit-learn", "pandas", "numpy", "scipy")
_READER_NEEDS = {"workbook": ("python-calamine",), "parquet": ("pyarrow",), "text": ()}


def requirements(table: Table, extras: Sequence[str] = ()) -> str:
    pins = [f"{name}=={version(name)}" for name in (*PICKLE_NEEDS, *extras, *_READER_NEEDS[table.origin.format])]
    return "\n".join([f"# Made with Python {platform.python_version()}", *pins, ""])


def usage(table: Table, predicts: bool) -> str:
    """A whole script that reads a file laid out as the table's was, and runs the pipeline on it."""
    imports, reading = reading_lines(table)
    rules = inspect.getsource(strays).partition("import pandas as pd")[2].strip()
    strayed = "".join(f", {name}={value!r}" for name, value in stray_arguments(table).items())
    last = "predictions = pipeline.predict(rows)" if predicts else "prepared = pipeline.transform(rows)"
    lines = [
        *(f"import {module}" for module in sorted([*imports, "pickle"])),
        "",
        "import pandas as pd",
        "",
        rules,
        "",
        "",
        'with open("pipeline.pkl", "rb") as file:',
        "    pipeline = pickle.load(file)",
        "",
        f"path = {table.name!r}",
        *reading,
        f"rows = without_strays(rows{strayed})",
        last,
    ]
    return "\n".join(lines) + "\n"


def reading_lines(table: Table, variable: str = "rows") -> tuple[list[str], list[str]]:
    """The modules to import, and the lines that read the file at `path` into the variable."""
    origin = table.origin
    unpacking = origin.compression if origin.format != "text" or origin.member else None
    source = {"gzip": "gzip.open(path)", "zip": f"zipfile.ZipFile(path).open({origin.member!r})", None: "path"}
    imports = {"gzip": ["gzip"], "zip": ["zipfile"], None: []}[unpacking]
    return imports, _reading(origin, source[unpacking], variable)


def stray_arguments(table: Table) -> dict[str, object]:
    """Those of `without_strays`, for a file that was written as the table's was."""
    origin, keep, suffix = table.origin, list[str](table.origin.kept), ""
    tells_headers = len(origin.names) > 1 or table.names("numeric", "datetime") or origin.stray_texts
    if not (origin.has_names and tells_headers) and "headers" not in keep:
        keep.append("headers")
    if origin.format == "parquet":
        keep, suffix = [*keep, "blanks"], ".0"
    elif origin.format == "workbook" and not any(MIDNIGHT in name for name in origin.names):
        suffix = MIDNIGHT
    commas = origin.format == "text" and any(each.decimal == "," for each in table.spellings.values())
    known = {position: _as_in_pandas(texts, origin) for position, texts in origin.stray_texts.items()}
    arguments = {"known": known, "keep": tuple(keep), "decimal": "," if commas else None, "suffix": suffix}
    return {name: value for name, value in arguments.items() if value}


def _as_in_pandas(texts: dict[str, str], origin: Origin) -> dict[str, str]:
    if origin.format == "parquet":
        exponent = re.compile(r"-?[0-9.]+(e[-+][0-9]+)|-?0\.0000[0-9]+")
        written = {name: str(float(text)) if exponent.fullmatch(text) else text for name, text in texts.items()}
        return {name: text.removesuffix(".0") for name, text in written.items()}
    return texts if origin.has_names else {name.removeprefix("V"): text for name, text in texts.items()}


def _reading(origin: Origin, source: str, rows: str) -> list[str]:
    if origin.format == "parquet":
        return [
            f'{rows} = pd.read_parquet({source}, dtype_backend="numpy_nullable")',
            "# An index with a name is a column like any other.",
            f"named = [name for name in {rows}.index.names if name is not None and name not in {rows}]",
            f"{rows} = {rows}.reset_index(named).reset_index(drop=True)",
        ]
    if origin.format == "workbook":
        comment = "# Read every cell as it is stored: the pipeline knows how this file writes gaps."
    else:
        comment = "# Read every cell as text: the pipeline knows how this file writes numbers, dates and gaps."
    lines = _calls(origin, source, rows)
    if origin.encoding and not origin.encoding.startswith("utf"):
        as_utf8 = _calls(replace(origin, encoding=None), source, rows)
        lines = [
            "try:",
            *(f"    {line}" for line in as_utf8),
            "except UnicodeDecodeError:",
            *(f"    {line}" for line in lines),
        ]
    if origin.row_names:
        lines.append(f"{rows} = {rows}.reset_index(names={origin.names[0]!r})")
    if origin.format == "workbook":
        trim = "" if any(MIDNIGHT in name for name in origin.names) else f'.replace("{MIDNIGHT}", "")'
        lines += [
            "# A name may be a number or a date.",
            f"{rows} = {rows}.rename(columns=lambda name: str(name){trim})",
        ]
    return [comment, *lines]


def _calls(origin: Origin, source: str, rows: str) -> list[str]:
    workbook, width = origin.format == "workbook", len(origin.names)
    of_workbook: dict[str, object] = {"sheet_name": origin.sheet, "engine": "calamine"}
    arguments = of_workbook if workbook else _text_arguments(origin)
    if above := (origin.header_line or origin.first_line) - 1:
        arguments["skiprows"] = above
    if not origin.header_line:
        arguments["header"] = None
    if origin.long_rows:
        arguments["engine"] = "python"
    written = [source, *(f"{name}={value!r}" for name, value in arguments.items())]
    call = f"pd.{'read_excel' if workbook else 'read_csv'}({', '.join(written)}"
    cells = f"dtype={'object' if workbook else 'str'}, keep_default_na=False"
    if not origin.long_rows:
        spare = f", usecols=range({width})" if origin.ragged and not origin.row_names else ""
        return [f"{rows} = {call}{spare}, {cells})"]
    cells += f", on_bad_lines=lambda row: None if any(row[{width}:]) else row[:{width}]"
    if origin.row_names or not origin.header_line:
        return [f"{rows} = {call}, {cells})"]
    # With a header, pandas would take the spare cells of an over-long first row for an index.
    return [
        f"names = {call}, nrows=0, index_col=False).columns",
        f"{rows} = {call}, header=None, {cells})[1:].set_axis(names, axis=1)",
    ]


def _text_arguments(origin: Origin) -> dict[str, object]:
    separator = r"\s+" if origin.separator == " " else origin.separator or ","
    arguments = {
        "sep": None if separator == "," else separator,
        "engine": "python" if len(separator) > 1 and separator != r"\s+" else None,
        "encoding": None if origin.encoding == "utf-8-sig" else origin.encoding,
        "escapechar": origin.escape,
        "skipinitialspace": origin.padded_quotes or None,
        "compression": "gzip" if origin.compression == "gzip" else None,
    }
    return {name: value for name, value in arguments.items() if value is not None}
