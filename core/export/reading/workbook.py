"""Reading a workbook's sheet."""

from core.export.reading import grid
from core.table.cutting.cells import MIDNIGHT, Origin


def needs(origin: Origin) -> list[str]:
    return ["python-calamine"]


def lines(origin: Origin, source: str, rows: str) -> list[str]:
    call = grid.call("read_excel", origin, "book, sheet")
    trim = "" if any(MIDNIGHT in name for name in origin.names) else f'.replace("{MIDNIGHT}", "")'
    return [
        f'with pd.ExcelFile({source}, engine="calamine") as book:',
        f"    sheet = {origin.sheet!r} if {origin.sheet!r} in book.sheet_names else book.sheet_names[0]",
        "    # Read every cell as it is stored: the pipeline knows how this file writes gaps.",
        f"    {rows} = {call}, dtype=object, keep_default_na=False)",
        *(["    cells = book.book.get_sheet_by_name(sheet, load_merged_cells=True)"] if origin.merged else ()),
        *grid.naming(origin, rows),
        *(_spreading(rows) if origin.merged else ()),
        "# A name may be a number or a date.",
        f"{rows} = {rows}.rename(columns=lambda name: str(name){trim})",
    ]


def _spreading(rows: str) -> list[str]:
    """As `core.table.cutting.merged` does it."""
    return [
        "# A cell that is merged down holds for each of its rows.",
        f'above, held = cells.end[0] + 1 - len({rows}), {rows}.ne("").any(axis=1).tolist()',
        "for (top, left), (bottom, _) in cells.merged_cell_ranges:",
        f"    if top >= above and left < {rows}.shape[1]:",
        f"        for row in range(top - above + 1, min(bottom - above + 1, len({rows}))):",
        f'            if held[row] and {rows}.iat[row, left] == "":',
        f"                {rows}.iat[row, left] = {rows}.iat[top - above, left]",
    ]
