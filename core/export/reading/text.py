"""Reading delimited text."""

from dataclasses import replace

from core.export.reading import grid
from core.table.cutting.cells import Origin
from core.table.cutting.margins import ATTRIBUTE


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
    if not origin.margins:
        return _parsing(origin, source, rows)
    encoding = origin.encoding or "utf-8-sig"
    if source == "path":
        lines = [f"with open(path, encoding={encoding!r}) as file:"]
    else:
        lines = [f"with io.TextIOWrapper({source}, {encoding!r}) as file:"]
    lines += ["    text = file.read()"]
    if origin.arff:
        lines += [f"""names = [name.strip("'\\"").replace("\\\\", "") for name in re.findall({ATTRIBUTE!r}, text)]"""]
    lines += ["# Take away what stands around the table."]
    lines += [f'text = re.sub({pattern!r}, "", text)' for pattern in origin.margins]
    source = 'io.StringIO(text.lstrip("\\n"))'
    if not origin.arff:
        return [*lines, *_parsing(replace(origin, encoding=None, compression=None), source, rows)]
    arguments = _text_arguments(replace(origin, encoding=None, compression=None, padded_quotes=True))
    return [
        *lines,
        f'as_arff = {arguments!r} | {{"names": names, "index_col": False}} if names else {{}}',
        f"{rows} = pd.read_csv({source}, dtype=str, keep_default_na=False, **as_arff)",
        rf'{rows} = {rows}.replace(r"^\s*\?\s*$", "", regex=True)',
    ]


def _parsing(origin: Origin, source: str, rows: str) -> list[str]:
    width, arguments = len(origin.names), _text_arguments(origin)
    if origin.long_rows:
        arguments["engine"] = "python"
    call, cells = grid.call("read_csv", origin, source, **arguments), "dtype=str, keep_default_na=False"
    if not origin.long_rows:
        return [f"{rows} = {call}, {cells})"]
    cells += f", on_bad_lines=lambda row: None if any(row[{width}:]) else row[:{width}]"
    if origin.row_names or origin.stacked or not origin.header_line:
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
        "quotechar": None if origin.quote == '"' else origin.quote,
        "escapechar": origin.escape,
        "skipinitialspace": origin.padded_quotes or None,
        "compression": "gzip" if origin.compression == "gzip" else None,
    }
    return {name: value for name, value in arguments.items() if value is not None}
