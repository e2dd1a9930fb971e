"""What text files and workbooks share: where the header and the rows are."""

import inspect
from types import ModuleType

from core.portable import headers
from core.table.cutting.cells import Origin


def call(function: str, origin: Origin, source: str, **arguments: object) -> str:
    """Up to its last arguments, and so without its closing bracket."""
    if (above := (origin.header_line or origin.first_line) - 1 - origin.above) > 0:
        arguments["skiprows"] = above
    if not origin.header_line or origin.stacked:
        arguments["header"] = None
    if origin.stacked and origin.stacked[0] < len(origin.names):
        arguments["names"] = range(len(origin.names))
    written = [source, *(f"{name}={value!r}" for name, value in arguments.items())]
    if origin.ragged and not origin.row_names and not origin.long_rows:
        written.append(f"usecols=range({len(origin.names)})")
    return f"pd.{function}({', '.join(written)}"


def definitions(module: ModuleType) -> str:
    """The source of a portable module that imports only pandas, without its head."""
    return inspect.getsource(module).partition("import pandas as pd")[2].strip()


def naming(origin: Origin, rows: str) -> list[str]:
    """The lines that follow the call."""
    if origin.stacked:
        return [*definitions(headers).splitlines(), "", "", f"{rows} = under_header({rows}, {len(origin.stacked)})"]
    return [f"{rows} = {rows}.reset_index(names={origin.names[0]!r})"] if origin.row_names else []
