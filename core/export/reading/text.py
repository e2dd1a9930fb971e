"""Reading delimited text."""

from dataclasses import replace

from core.export.reading import grid
from core.table.cutting.cells import Origin


def needs(origin: Origin) -> list[str]:
    return []


def lines(origin: Origin, source: str, rows: str) -> list[str]:
    calls = _calls(origin, source, rows)
    if origin.encoding and not origin.encoding.startswith("utf"):
        as_utf8 = _calls(replace(origin, encoding=None), source, rows)
        calls = [
            "try:",
            *(f"    {line}" for line in as_utf8),
            "except UnicodeDecodeError:",
            *(f"    {line}" for line in calls),
        ]
    comment = "# Read every cell as text: the pipeline knows how this file writes numbers, dates and gaps."
    return [comment, *calls, *grid.naming(origin, rows)]


def _calls(origin: Origin, source: str, rows: str) -> list[str]:
    width, arguments = len(origin.names), _text_arguments(origin)
    if origin.long_rows:
        arguments["engine"] = "python"
    call, cells = grid.call("read_csv", origin, source, **arguments), "dtype=str, keep_default_na=False"
    if not origin.long_rows:
        return [f"{rows} = {call}, {cells})"]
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
