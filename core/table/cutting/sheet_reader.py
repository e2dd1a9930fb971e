"""A script that reads one sheet with calamine. It imports nothing of ours, and so starts at once.

calamine lays out the whole rectangle around a sheet's cells, and aborts the process if that does not fit. So it gets a
process of its own, and an .xlsx sheet that is mostly empty has its rows and columns moved together first.
"""

import io
import pickle
import re
import sys
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any
from xml.etree import ElementTree

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

_CELL = re.compile(rb"<(?:\w+:)?c[\s/>]")
_ADDRESS = re.compile(rb"""(<(?:\w+:)?c\s(?:[^>]*?\s)?r=["'])([A-Z]{1,3})([1-9]\d*)""")
_CORNER = re.compile(rb"""<(?:\w+:)?dimension ref=["']\w+:([A-Z]{1,3})(\d+)""")
_NUMBER = re.compile(rb"""<(?:\w+:)?c(?=\s)(?![^<>]*\st=["'][^n])[^<>]*\sr=["']([A-Z]+)[^<>]*(?<!/)>(?!</)""")
_LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[[^]]*]')
"""The parts of a number format in which a percent sign is only shown, and does not multiply."""
_TABLE, _OFFICE = (f"{{urn:oasis:names:tc:opendocument:xmlns:{each}:1.0}}" for each in ("table", "office"))
_SMALL = 1_000_000
"""A rectangle of so many cells is not worth shrinking."""

Moved = tuple[list[int], list[int]]
"""Where each row and each column was, from 0."""


def read(data: bytes | str, among: list[str] | None, names_only: bool) -> dict[str, Any]:
    """The fields of a `Sheet`, from a workbook's bytes or its path."""
    data, moved = (data, None) if names_only or isinstance(data, str) else _moved_together(data)
    book = CalamineWorkbook.from_object(data if isinstance(data, str) else io.BytesIO(data))
    sheets = list(book.sheet_names)
    if names_only or not set(among or ()) <= set(sheets):
        return {"sheets": sheets}

    def place(axis: int, index: int) -> int:
        return moved[axis][index] if moved else index

    # A sheet of a row or two is a cover page, unless there is nothing better.
    heights = {}
    for name in among or sheets:
        sheet, merged = _loaded(book, name)
        heights[name] = place(0, sheet.end[0]) - place(0, sheet.start[0]) + 1 if sheet.start else 0
        if heights[name] > 2:
            break
    else:
        sheet, merged = _loaded(book, name := max(heights, key=heights.__getitem__))
    (_, left), (bottom, right) = sheet.start or (0, 0), sheet.end or (0, -1)
    grid = enumerate(sheet.iter_rows() if sheet.start else ())  # it starts at the first row, but the first used column
    rows = {place(0, index) + 1: cells for index, cells in grid if cells.count("") < len(cells)}
    del sheet
    columns = {
        place(1, index): [sys.intern(cell) if type(cell) is str else cell for cell in cells]
        for index, cells in enumerate(zip(*rows.values(), strict=True), left)
        if cells.count("") < len(cells)
    }
    ends = (place(0, bottom) + 1, place(1, right) + 1) if rows else (0, 0)
    shown = {place(1, index): count for index, count in _percent_cells(data, name).items()}
    percent = {at for at in shown if 2 * shown[at] > sum(type(cell) in (int, float) for cell in columns.get(at, ()))}
    visible = [each.name for each in book.sheets_metadata if each.visible == SheetVisibleEnum.Visible]
    found = {"name": name, "lines": list(rows), "columns": columns, "ends": ends, "percent": percent, "merged": merged}
    return {"sheets": sheets, "visible": visible, **found}


def _loaded(book: CalamineWorkbook, name: str) -> tuple[Any, list[tuple[int, int, int]]]:
    """The sheet, and its cells that are merged down. Their places are as they were before any moving."""
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
    except (CalamineError, OSError):  # it has no ranges for .ods, and damaged ones need not keep us from the values
        return book.get_sheet_by_name(name, load_merged_cells=False), []
    return sheet, [(left, top + 1, bottom + 1) for (top, left), (bottom, _) in sheet.merged_cell_ranges if top < bottom]


def _percent_cells(data: bytes | str, name: str) -> Counter[int]:
    """How many numbers each column shows as percentages. calamine gives no formats."""
    with suppress(Exception):  # the values can be read without them
        assert isinstance(data, bytes)
        if not data.startswith(b"PK"):
            return Counter(_xls_percents(data, name))
        archive = zipfile.ZipFile(io.BytesIO(data))
        return Counter((_ods_percents if "content.xml" in archive.namelist() else _xlsx_percents)(archive, name))
    return Counter()


def _is_percent(number_format: str) -> bool:
    return "%" in _LITERAL.sub("", number_format)


def _xlsx_percents(archive: zipfile.ZipFile, name: str) -> dict[int, int]:
    def found(member: str, path: str) -> list[dict[str, str]]:
        elements = ElementTree.fromstring(archive.read(f"xl/{member}")).iterfind(path)
        return [{key.rpartition("}")[2]: value for key, value in each.items()} for each in elements]

    own = {each["numFmtId"]: each["formatCode"] for each in found("styles.xml", "{*}numFmts/*")}
    formats = {"9": "0%", "10": "0.00%"} | own
    used = (formats.get(each.get("numFmtId", ""), "") for each in found("styles.xml", "{*}cellXfs/*"))
    if not (styles := [b"%d" % style for style, each in enumerate(used) if _is_percent(each)]):
        return {}
    link = next(each["id"] for each in found("workbook.xml", "{*}sheets/*") if each["name"] == name)
    target = next(each["Target"] for each in found("_rels/workbook.xml.rels", "*") if each["Id"] == link)
    text = archive.read("xl/" + target.removeprefix("/").removeprefix("xl/"))
    styled = re.finditer(rb""" s=["'](?:%b)["']""" % b"|".join(styles), text)  # far quicker than to match each cell
    cells = (_NUMBER.match(text, text.rfind(b"<", 0, each.start())) for each in styled)
    counts = Counter(cell[1] for cell in cells if cell)
    return {_position(letters): count for letters, count in counts.items()}


def _xls_percents(data: bytes, name: str) -> Iterator[int]:
    import xlrd

    book = xlrd.open_workbook(file_contents=data, formatting_info=True, on_demand=True, logfile=io.StringIO())
    styles = {each.xf_index for each in book.xf_list if _is_percent(book.format_map[each.format_key].format_str or "")}
    for row in book.sheet_by_name(name).get_rows() if styles else ():
        yield from (at for at, cell in enumerate(row) if cell.xf_index in styles and cell.ctype == xlrd.XL_CELL_NUMBER)


def _ods_percents(archive: zipfile.ZipFile, name: str) -> Counter[int]:
    counts, text, inside = Counter[int](), archive.read("content.xml"), False
    for event, element in ElementTree.iterparse(io.BytesIO(text), ("start", "end")) if b'="percentage"' in text else ():
        if element.tag == _TABLE + "table":
            inside = element.get(_TABLE + "name") == name
        elif element.tag == _TABLE + "table-row" and event == "end":
            end, rows = 0, int(element.get(_TABLE + "number-rows-repeated", 1))
            for cell in element if inside else ():
                start, end = end, end + int(cell.get(_TABLE + "number-columns-repeated", 1))
                if cell.get(_OFFICE + "value-type") == "percentage":
                    counts.update(dict.fromkeys(range(start, end), rows))
            element.clear()
    return counts


def _moved_together(data: bytes) -> tuple[bytes, Moved | None]:
    """All sheets get the same new numbers, so that it does not matter which member is which sheet."""
    if not data.startswith(b"PK"):
        return data, None
    archive = zipfile.ZipFile(io.BytesIO(data))
    names = [name for name in archive.namelist() if re.fullmatch(r"xl/worksheets/[^/]+\.xml", name)]
    if not any(_mostly_empty(archive, name) for name in names):
        return data, None
    rows, letters = {1}, {b"A"}
    for text in map(archive.read, names):
        cells = sum(1 for _ in _CELL.finditer(text))
        for found in _ADDRESS.finditer(text):
            letters.add(found[2])
            rows.add(int(found[3]))
            cells -= 1
        if cells:  # one without an address follows the one before, wherever that goes
            return data, None
    new_row = {row: new for new, row in enumerate(sorted(rows), 1)}
    new_letters = {each: column_letters(new).encode() for new, each in enumerate(sorted(letters, key=_position))}

    def renamed(found: re.Match[bytes]) -> bytes:
        return b"%b%b%d" % (found[1], new_letters[found[2]], new_row[int(found[3])])

    with zipfile.ZipFile(shrunk := io.BytesIO(), "w") as written:
        for name in dict.fromkeys(archive.namelist()):
            text = archive.read(name)
            if name not in names and b"sheetData>" in text and _CELL.search(text):  # a sheet in an unusual place
                return data, None
            written.writestr(name, _ADDRESS.sub(renamed, text) if name in names else text)
    return shrunk.getvalue(), ([row - 1 for row in new_row], list(map(_position, new_letters)))


def _mostly_empty(archive: zipfile.ZipFile, name: str) -> bool:
    """Whether the sheet's rectangle has more cells than the sheet has bytes."""
    with archive.open(name) as member:
        corners: Iterable[Any] = _CORNER.findall(member.read(4096))
    size = archive.getinfo(name).file_size
    if not corners or size < _SMALL:
        corners = (found.group(2, 3) for found in _ADDRESS.finditer(archive.read(name)))
    height, columns = 0, {b"A"}
    for letters, row in corners:
        height = max(height, int(row))
        columns.add(letters)
    return height * (max(map(_position, columns)) + 1) > max(size, _SMALL)


def _position(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters))) - 1


def column_letters(position: int) -> str:
    """`A` for 0, and `AA` for 26."""
    return (column_letters(position // 26 - 1) if position >= 26 else "") + chr(65 + position % 26)


if __name__ == "__main__":
    pickle.dump(read(*pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
