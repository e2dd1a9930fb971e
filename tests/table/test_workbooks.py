"""What a workbook knows beyond its values: number formats, merged cells and hidden sheets."""

import io
from pathlib import Path

import openpyxl
import xlwt

from core.table.options import ReadOptions
from core.table.read import read_cells
from core.table.source import Source
from tests.table.hostile import zipped

INPUTS = Path(__file__).parents[1] / "inputs"


def saved(book):
    book.save(file := io.BytesIO())
    return file.getvalue()


def book_of(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


def percent_columns(data, **options):
    cells = read_cells(Source("book", data), ReadOptions(**options))
    return [name for name, column in cells.columns.items() if column.percent]


def test_percent_cells_are_marked_and_keep_their_stored_values():
    cells = read_cells(Source.from_path(INPUTS / "promotions_percent.xlsx"), ReadOptions())
    assert [name for name, column in cells.columns.items() if column.percent] == ["discount"]
    stored = [row[2] for row in openpyxl.load_workbook(INPUTS / "promotions_percent.xlsx").active.values][1:]
    assert [float(cells.row(row)[2]) for row in range(cells.rows)] == stored


FORMATS = {"0%": True, "0.00%": True, "0.0 %;[Red]-0.0 %": True, '0.0"%"': False, r"0\%": False, "0.0_%": False}


def test_a_percent_sign_that_does_not_multiply_marks_nothing():
    book = book_of(Data=[list(FORMATS), *([row / 8] * len(FORMATS) for row in range(5))])
    old = xlwt.Workbook()
    sheet = old.add_sheet("Data")
    for at, (number_format, column) in enumerate(zip(FORMATS, book["Data"].columns, strict=True)):
        for row, cell in enumerate(column):
            cell.number_format = number_format
            sheet.write(row, at, cell.value, xlwt.easyxf(num_format_str=number_format))
    expected = [name for name, multiplies in FORMATS.items() if multiplies]
    assert percent_columns(saved(book)) == percent_columns(saved(old)) == expected


def test_percent_goes_by_the_numbers_of_the_sheet_that_is_read():
    rows = [["one", "words", "sparse", 2024], *([0.5, "low", None, 0.25] for _ in range(6)), [0.1, 7, 0.3, 0.5]]
    book = book_of(First=rows, Second=rows)
    second = book["Second"]
    for cell in (second["A2"], *second["B"][:-1], *second["C"], *second["D"][1:]):
        cell.number_format = "0%"
    second["XFD900000"] = "far"
    assert percent_columns(saved(book)) == []
    assert percent_columns(saved(book), sheet="Second", header_row=1) == ["sparse", "2024"]


def test_percent_cells_of_an_ods_file():
    def cells(kind, value, times=1):
        said = f'office:value-type="{kind}" office:value="{value}" table:number-columns-repeated="{times}"'
        return f"<table:table-cell {said}/>"

    def table(name, row):
        names = (
            f'<table:table-cell office:value-type="string"><text:p>{x}</text:p></table:table-cell>' for x in "abcd"
        )
        body = f'<table:table-row table:number-rows-repeated="3">{row}</table:table-row>'
        return (
            f'<table:table table:name="{name}"><table:table-row>{"".join(names)}</table:table-row>{body}</table:table>'
        )

    spaces = (f'xmlns:{x}="urn:oasis:names:tc:opendocument:xmlns:{x}:1.0"' for x in ("table", "office", "text"))
    tables = table("S", cells("float", 2, 2) + cells("percentage", 0.25, 2)) + table("T", cells("percentage", 1, 4))
    members = {"mimetype": "application/vnd.oasis.opendocument.spreadsheet", "META-INF/manifest.xml": "<m/>"}
    assert percent_columns(zipped(members | {"content.xml": f"<r {' '.join(spaces)}>{tables}</r>"})) == ["c", "d"]
