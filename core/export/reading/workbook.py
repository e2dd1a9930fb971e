"""Reading a workbook's sheet."""

from core.export.reading import grid
from core.table.cutting.cells import MIDNIGHT, Origin


def needs(origin: Origin) -> list[str]:
    return ["python-calamine"]


def lines(origin: Origin, source: str, rows: str) -> list[str]:
    call = grid.call("read_excel", origin, source, sheet_name=origin.sheet, engine="calamine")
    trim = "" if any(MIDNIGHT in name for name in origin.names) else f'.replace("{MIDNIGHT}", "")'
    return [
        "# Read every cell as it is stored: the pipeline knows how this file writes gaps.",
        f"{rows} = {call}, dtype=object, keep_default_na=False)",
        *grid.naming(origin, rows),
        "# A name may be a number or a date.",
        f"{rows} = {rows}.rename(columns=lambda name: str(name){trim})",
    ]
