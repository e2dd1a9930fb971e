"""Downloads of a table's rows: what other programs find in them, and what Foldwise does."""

import io

import numpy as np
import openpyxl
import pandas as pd
import pyarrow.parquet as pq
import pytest

from core.errors import TooLarge
from core.explore.sorting import Order
from core.export.output import excel
from core.export.output.excel import excel_file
from core.export.output.extract import Extract, csv_file, parquet_file
from core.table.options import ReadOptions
from core.table.read import read_table
from core.table.source import Source
from tests.support import EXPECTED, INPUTS
from tests.table.journey import Journey

WRITERS = {"csv": csv_file, "xlsx": excel_file, "parquet": parquet_file}
MIXED = (
    "code,note,count,share,day,moment\n"
    "007,<r>bold</r>,1200,0.30000000000000004,2024-01-31,2024-01-31 09:30:00\n"
    '012,"a, ""b""",,-1e-07,,2024-02-01 00:00:00\n'
    "100,,123456789012,12345678901.5,1999-12-31,\n"
    ",two words,-3,inf,2024-02-29,2024-02-29 23:59:59\n"
)


def read_excel(file):
    return pd.read_excel(file, engine="openpyxl")


def table_of(text, name="t.csv"):
    return read_table(Source(name, text.encode() if isinstance(text, str) else text))


def values(table):
    frame = table.frame.astype(object)
    return list(frame), frame.where(frame.notna(), None).to_numpy().tolist()


def test_a_csv_has_every_digit_and_nothing_more():
    assert csv_file(Extract(table_of(MIXED))).decode() == MIXED.replace("1e-07", "1e-7")


@pytest.mark.parametrize("suffix", WRITERS)
def test_a_download_is_read_back_as_the_same_table(suffix):
    table = table_of(MIXED)
    again = table_of(WRITERS[suffix](Extract(table)), f"t.{suffix}")
    assert values(again) == values(table)
    assert again.kinds == table.kinds


@pytest.mark.parametrize("name", [name for name, case in EXPECTED.items() if "refuse" not in case][::3])
def test_so_is_that_of_an_awkward_file(name):
    table = read_table(Source.from_path(INPUTS / name))
    for suffix, write in WRITERS.items():
        assert values(table_of(write(Extract(table)), f"t.{suffix}")) == values(table), suffix


@pytest.mark.parametrize(
    ("given", "written"),
    [
        ("a;b\nx;1.200,50\ny;3\n", "a;b\nx;1200,5\ny;3\n"),
        ("a;b\nx;1.5\ny;3\n", "a;b\nx;1.5\ny;3\n"),
        ("a\tb\nx;z\t1,5\ny\t\n", "a\tb\nx;z\t1,5\ny\t\n"),
        ('a,b\nx,"1,5"\ny,"2,25"\n', 'a,b\nx,"1,5"\ny,"2,25"\n'),
        ("a b\n1 2.5\n3 4.5\n", "a,b\n1,2.5\n3,4.5\n"),
        ("a;b\nx;1,2340\ny;5\n", "a;b\nx;1,2340\ny;5\n"),
    ],
)
def test_a_csv_follows_the_separator_and_the_decimal_mark(given, written):
    table = table_of(given)
    assert csv_file(Extract(table)).decode() == written
    assert values(table_of(written)) == values(table)


def test_a_workbook_keeps_text_as_text_and_dates_as_dates():
    table = table_of("=name,code,day,n\n=1+1,007,2024-01-31,2\n@a,012,2024-02-01,\n{=2},1e3,2024-02-02,4\n")
    rows = list(openpyxl.load_workbook(io.BytesIO(excel_file(Extract(table)))).active.iter_rows())
    assert [[cell.value for cell in row[:2]] for row in rows] == [
        ["=name", "code"], ["=1+1", "007"], ["@a", "012"], ["{=2}", "1e3"],
    ]  # fmt: skip
    assert {cell.data_type for row in rows for cell in row[:2]} == {"s"}
    assert (rows[1][2].value, rows[1][2].number_format) == (pd.Timestamp("2024-01-31"), "yyyy-mm-dd")
    assert [row[3].value for row in rows[1:]] == [2, None, 4]


def test_dates_that_excel_cannot_count_go_as_text():
    table = table_of("day,n\n1850-06-01,1\n1900-02-28,2\n2024-01-01,3\n")
    assert values(table_of(excel_file(Extract(table)), "t.xlsx")) == values(table)


def test_parquet_has_the_plainest_types():
    schema = pq.read_schema(io.BytesIO(parquet_file(Extract(table_of(MIXED)))))
    assert [str(each).partition("[")[0] for each in schema.types] == [
        "large_string", "large_string", "int64", "double", "date32", "timestamp",
    ]  # fmt: skip


@pytest.mark.parametrize("suffix", WRITERS)
def test_some_rows_come_in_their_order(suffix):
    extract = Extract(table_of(MIXED), np.array([0, 1, 3]), Order("count"))
    read = {"csv": pd.read_csv, "xlsx": read_excel, "parquet": pd.read_parquet}[suffix]
    assert read(io.BytesIO(WRITERS[suffix](extract)))["count"].fillna(0).tolist() == [-3, 1200, 0]


def test_excel_refuses_what_a_sheet_cannot_hold(monkeypatch):
    table = table_of(f"note,n\n{'x' * 32_768},1\nshort,2\n")
    with pytest.raises(TooLarge, match="32,767 characters, and “note” has more"):
        excel_file(Extract(table))
    assert len(read_excel(io.BytesIO(excel_file(Extract(table, np.array([1])))))) == 1
    with pytest.raises(TooLarge, match="1,048,575 rows, not 1,048,576"):
        excel_file(Extract(table, np.ones(2**20, int)))
    monkeypatch.setattr(excel, "MOST_COLUMNS", 1)
    with pytest.raises(TooLarge, match="columns, not 2"):
        excel_file(Extract(table))


def test_a_csv_guards_formulas_and_reading_offers_to_undo_that(tmp_path):
    marks = ["=1+1", "@ann", "+44 20 7946", "-5", "'tis"]
    table = table_of("mark,y\n" + "".join(f"{marks[n % 5]},{n % 5 * 10 + n / 50}\n" for n in range(40)))
    data = csv_file(Extract(table))
    assert [line.partition(",")[0] for line in data.decode().splitlines()[1:6]] == [
        "'=1+1", "'@ann", "'+44 20 7946", "-5", "'tis",
    ]  # fmt: skip
    as_written = table_of(data)
    assert as_written.frame["mark"][0] == "'=1+1"
    (offer,) = (note.fix for note in as_written.notes if note.check)
    read = offer.applied_to(ReadOptions()).model_dump(mode="json", exclude_defaults=True)
    journey = Journey(tmp_path, "t.csv", data, "y", read=read, cv={"folds": 2}).assert_all_agree()
    assert values(journey.table) == values(table)


@pytest.mark.parametrize(
    ("given", "written"), [("utf-8", "utf-8"), ("utf-8-sig", "utf-8-sig"), ("utf-16", "utf-8-sig")]
)
def test_a_csv_has_a_byte_order_mark_unless_its_input_was_plain_utf_8(given, written):
    text = "Größe;Ort\n1,5;Köln\n2,5;Zürich\n"
    assert csv_file(Extract(read_table(Source("t.csv", text.encode(given))))) == text.encode(written)


@pytest.mark.parametrize("suffix", ["xlsx", "parquet"])
def test_truth_values_and_counters_have_their_own_types(suffix):
    rows = "".join(
        f"{n + 1},{n:03},{10**15 + n},{n % 2 == 0},{'YN'[n % 2]},{['True', 'False', ''][n % 3]}\n" for n in range(40)
    )
    table = table_of(f"row_id,padded_id,long_id,picked,answer,partly\n{rows}")
    assert table.names("identifier") == ["row_id", "padded_id", "long_id"]
    data = WRITERS[suffix](Extract(table))
    if suffix == "xlsx":
        third = list(openpyxl.load_workbook(io.BytesIO(data)).active.values)[3]
    else:
        third = pq.read_table(io.BytesIO(data)).to_pylist()[2].values()
    assert list(map(repr, third)) == ["3", "'002'", "'1000000000000002'", "True", "'Y'", "None"]
    again = table_of(data, f"t.{suffix}")
    assert (values(again), again.kinds) == (values(table), table.kinds)
