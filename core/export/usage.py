"""The lines that show how to use a pickle. Whatever comes from the user's file appears in them as a literal."""

import platform
from collections.abc import Sequence
from importlib.metadata import version

from core.table.cells import Origin
from core.table.table import Table

_PICKLE_NEEDS = ("scikit-learn", "pandas", "numpy", "scipy")
_READER_NEEDS = {"workbook": ("python-calamine",), "parquet": ("pyarrow",), "text": ()}


def requirements(table: Table, extras: Sequence[str] = ()) -> str:
    pins = [f"{name}=={version(name)}" for name in (*_PICKLE_NEEDS, *extras, *_READER_NEEDS[table.origin.format])]
    return "\n".join([f"# Made with Python {platform.python_version()}", *pins, ""])


def usage(table: Table, predicts: bool) -> str:
    """A whole script that reads a file laid out as the table's was, and runs the pipeline on it."""
    imports, reading = reading_lines(table.origin)
    last = "predictions = pipeline.predict(rows)" if predicts else "prepared = pipeline.transform(rows)"
    lines = [
        *(f"import {module}" for module in sorted([*imports, "pickle"])),
        "",
        "import pandas as pd",
        "",
        'with open("pipeline.pkl", "rb") as file:',
        "    pipeline = pickle.load(file)",
        "",
        f"path = {table.name!r}",
        *reading,
        last,
    ]
    return "\n".join(lines) + "\n"


def reading_lines(origin: Origin, variable: str = "rows") -> tuple[list[str], list[str]]:
    """The modules to import, and the lines that read the file at `path` into the variable."""
    unpacking = origin.compression if origin.format != "text" or origin.member else None
    source = {"gzip": "gzip.open(path)", "zip": f"zipfile.ZipFile(path).open({origin.member!r})", None: "path"}
    return {"gzip": ["gzip"], "zip": ["zipfile"], None: []}[unpacking], _reading(origin, source[unpacking], variable)


def _reading(origin: Origin, source: str, rows: str) -> list[str]:
    if origin.format == "parquet":
        return [f'{rows} = pd.read_parquet({source}, dtype_backend="numpy_nullable")']
    arguments: dict[str, object] = {}
    above = (origin.header_line or origin.first_line) - 1
    if origin.format == "workbook":
        arguments |= {"sheet_name": origin.sheet, "engine": "calamine"}
    else:
        arguments |= _text_arguments(origin)
    if origin.skipped_lines:
        arguments["skiprows"] = [*range(above), *(line - 1 for line in origin.skipped_lines)]
    elif above:
        arguments["skiprows"] = above
    if not origin.header_line:
        arguments["header"] = None
    written = [source, *(f"{name}={value!r}" for name, value in arguments.items())]
    if origin.ragged and not origin.row_names:
        written.append(f"usecols=range({len(origin.names)})")
    reader = "read_excel" if origin.format == "workbook" else "read_csv"
    lines = [
        "# Read every cell as text: the pipeline knows how this file writes numbers, dates and gaps.",
        f"{rows} = pd.{reader}({', '.join(written)}, dtype=str, keep_default_na=False)",
    ]
    if origin.row_names:
        lines.append(f"{rows} = {rows}.reset_index(names={origin.names[0]!r})")
    if origin.blank_rows:
        lines.append(f'{rows} = {rows}[{rows}.fillna("").map(str.strip).ne("").any(axis=1)]  # without blank rows')
    if origin.dropped:
        lines.append(f"{rows} = {rows}.drop({rows}.index[{list(origin.dropped)}])  # units, totals or a footer")
    return lines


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
