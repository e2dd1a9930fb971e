"""What a workbook knows beyond its values: number formats, merged cells and hidden sheets."""

from pathlib import Path

import openpyxl
import pytest
import xlwt
from openpyxl.chart import BarChart, Reference
from openpyxl.worksheet.cell_range import CellRange

from core.table.options import ReadOptions
from core.table.read import read_cells, read_table
from core.table.source import Source
from tests.table.books import book_of, saved
from tests.table.hostile import zipped
from tests.table.journey import Journey

INPUTS = Path(__file__).parents[1] / "inputs"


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


def read(book, **options):
    return read_table(Source("book", saved(book)), ReadOptions(**options))


def values(table, name):
    return table.frame[name].astype(object).where(table.frame[name].notna(), None).tolist()


def merging(book, *ranges):
    """Without openpyxl's own way, which makes an object for each cell."""
    for each in ranges:
        book.active.merged_cells.add(CellRange(each))
    return book


def guess(table, rule):
    (note,) = (note for note in table.notes if note.rule == rule)
    return note


def orchard(sheet="Data"):
    """Under a title: three plots of eight trees, four trees of no known plot, and a remark in a block of cells."""
    rows = [["Harvest"], [], ["plot", "age", "crop"]]
    for tree in range(28):
        plot = {0: "Hill", 8: "Mill", 20: "Pond"}.get(tree)
        rows.append([plot, tree * 7 % 11 + 2, 10.5 * (tree // 4) + tree % 3])
    return merging(book_of(**{sheet: rows}), "A1:C2", "A4:A11", "A12:A19", "A24:A1048576", "F5:G9")


PLOTS = ["Hill"] * 8 + ["Mill"] * 8 + [None] * 4 + ["Pond"] * 8


def test_a_merged_label_holds_for_its_rows_and_real_gaps_stay():
    table = read(orchard())
    assert values(table, "plot") == PLOTS
    note = guess(table, "merged_cells")
    assert table.origin.merged == ("plot",) and not note.check
    undone = read_table(Source("book", saved(orchard())), note.fix.applied_to(ReadOptions()))
    assert undone.frame["plot"].count() == 3 and undone.origin.merged == ()


def test_a_merged_number_is_pointed_out():
    rows = [["shop", "rent", "sales"], ["a", 900, 1], ["b", None, 2], ["c", None, 3], ["d", 0, 4], ["e", None, 5]]
    table = read(merging(book_of(Data=rows), "B2:B3", "B5:B6"))
    assert values(table, "rent") == [900, 900, None, 0, 0]
    assert guess(table, "merged_cells").check


@pytest.mark.parametrize("merged", [[], ["A1:A2"], ["A3:B3"], ["A4:A5"], ["A2:A3"], ["A6:A9"]])
def test_merges_that_fill_nothing(merged):
    rows = [["shop", "kind", "sales"], [None, "x", 1], ["b", None, 2], [None, "y", 3], [None, "x", 4], ["e", "y", 5]]
    table = read(merging(book_of(Data=rows), *merged))
    assert values(table, "shop") == [None, "b", None, None, "e"] and values(table, "kind")[1] is None
    assert not any("merged" in note.text for note in table.notes)


def test_merged_cells_beside_a_far_cell_and_in_an_xls_file():
    book = orchard()
    book.active["XFD900000"] = "far"
    assert values(read(book), "plot") == PLOTS
    old = xlwt.Workbook()
    sheet = old.add_sheet("Data")
    for row, cells in enumerate([["age", "plot"], [3], [4], [5]]):
        for at, cell in enumerate(cells):
            sheet.write(row, at, cell)
    sheet.write_merge(1, 2, 1, 1, "Hill")
    assert values(read(old), "plot") == ["Hill", "Hill", None]


@pytest.mark.slow
def test_scripts_and_scoring_agree_on_merged_cells_also_on_a_sheet_of_another_name(tmp_path):
    journey = Journey(tmp_path, "orchard.xlsx", saved(orchard()), "crop").assert_all_agree()
    journey.path.write_bytes(saved(orchard("May")))
    journey.assert_all_agree()


TABLE = [["branch", "staff"], ["Exeter", 3], ["Truro", 5], ["Wells", 8]]
LISTS = [["answer", "points"], ["yes", 1], ["no", 0], ["maybe", 2]]
REMARKS = [["Staff by branch"], ["Counted in May."], [], ["Contact", "the office"], ["Do not edit."]]
GLOSSARY = [["column", "meaning"], ["branch", "The town"], ["staff", "People on the payroll"]]


@pytest.mark.parametrize("state", ["hidden", "veryHidden"])
@pytest.mark.parametrize("rows", [TABLE, TABLE[:2]])
def test_a_hidden_sheet_is_passed_over(state, rows):
    book = book_of(Lists=LISTS, Data=rows)
    book["Lists"].sheet_state, book.active = state, 1
    assert (table := read(book)).origin.sheet == "Data"
    assert read(book, **dict(guess(table, "visible_sheet").fix.applied_to(ReadOptions()))).origin.sheet == "Lists"
    assert read(book, sheet="Lists").origin.sheet == "Lists"


@pytest.mark.parametrize("rows", [[], REMARKS])
def test_a_hidden_sheet_is_read_if_no_other_holds_a_table(rows):
    book = book_of(Data=TABLE, Title=rows)
    book["Data"].sheet_state = "hidden"
    assert read(book).origin.sheet == "Data"


@pytest.mark.parametrize("rows", [TABLE, TABLE[:2]])
def test_a_chart_sheet_is_passed_over(rows):
    book, chart = book_of(Data=rows), BarChart()
    chart.add_data(Reference(book["Data"], 2, 2, 2, 4))
    book.create_chartsheet("Chart", 0).add_chart(chart)
    assert read(book).origin.sheet == "Data"


@pytest.mark.parametrize("covers", [{"Blatt1": REMARKS}, {"README": GLOSSARY}, {"x": REMARKS, "1. Notes": GLOSSARY}])
def test_cover_sheets_are_passed_over(covers):
    book = book_of(**covers, Data=TABLE, Lists=LISTS)
    assert (table := read(book)).origin.sheet == "Data" and guess(table, "cover_sheet")
    assert read(book, rules={"cover_sheet": False}, header_row=1).origin.sheet == next(iter(covers))


@pytest.mark.parametrize(
    "sheets",
    [
        {"Notes": [["élève", "note"], ["Ana", 14], ["Luc", 9], ["Zoé", 17]], "Data": TABLE},
        {"Words": GLOSSARY, "Data": TABLE},
        {"Weights": [["kg"], [3.5], [4.1], [2.9]], "Data": TABLE},
        {"Reviews": [["review"], *([f"word{each}"] for each in range(300))], "Data": TABLE},
        {"README": GLOSSARY, "More": REMARKS},
    ],
)
def test_tables_that_only_look_like_covers_are_read(sheets):
    table = read(book_of(**sheets))
    assert table.origin.sheet == next(iter(sheets)) and not any(note.rule for note in table.notes)


@pytest.mark.slow
def test_scripts_and_scoring_agree_past_a_hidden_sheet(tmp_path):
    data = (INPUTS / "audit_hidden_sheet.xlsx").read_bytes()
    assert len(Journey(tmp_path, "audit.xlsx", data, "score").assert_all_agree().predictions) == 30
