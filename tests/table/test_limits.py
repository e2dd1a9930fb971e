"""Small files cannot take the machine, and a refusal names its cause. Each goes through `inspect` and `predict`."""

import bz2
import gzip
import io
import lzma
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest

from core.errors import FoldwiseError, TooLarge
from core.export.scoring.new_rows import as_written
from core.export.usage import usage
from core.table import limits
from core.table.cutting.pieces import pieces
from core.table.options import ReadOptions
from core.table.read import cut
from core.table.source import Source
from tests.capped import capped
from tests.support import FAULTS, bundle_of, notes_of, read, recipe
from tests.table.hostile import (
    TEXT,
    encrypted_parquet,
    gzipped,
    ods,
    parquet,
    patched,
    repeated,
    xls,
    xlsb,
    xlsx,
    zipped,
)

LONG, MANY = "word " * 6000, 300_000
ZIPPED = zipped({"a.csv": TEXT})
GRID = {(row, column): row * (column + 2) + 0.5 for row in range(20) for column in range(2)}
ADDRESSED = {f"{'AB'[column]}{row + 1}": value for (row, column), value in GRID.items()}
CELLS, UNPACKS, MEMORY = "cells, and the limit for a file of", "which is the limit for a file of", "GB of memory, which"
ENCRYPTED = "<manifest:file-entry><manifest:encryption-data/></manifest:file-entry>"


def beside_x(column, **options):
    return parquet(pa.table({"x": np.arange(len(column)) % 9, "held": column}), store_schema=False, **options)


def in_lists(values, each):
    return pa.ListArray.from_arrays(np.arange(0, len(values) + 1, each, dtype=np.int32), values)


def chained_texts():
    column = pa.chunked_array([pa.array([LONG] * 100)] * 120)
    return beside_x(column, use_dictionary=False, column_encoding={"held": "DELTA_BYTE_ARRAY"}, compression="zstd")


UNOPENABLE = {
    "encrypted.zip": (lambda: patched(ZIPPED, 6, "<H", 1), "zip archive is encrypted"),
    "deflate64.zip": (lambda: patched(ZIPPED, 8, "<H", 9), "compressed with Deflate64"),
    "half.zip": (lambda: ZIPPED[:200], "it is cut short"),
    "flipped.zip": (lambda: patched(ZIPPED, 14, "<I", 1), "it is damaged"),
    "half.gz": (lambda: gzip.compress(TEXT)[:200], "it is cut short"),
    "nested.zip": (lambda: zipped({"a.zip": ZIPPED}), "holds another archive"),
    "nested.gz": (lambda: gzip.compress(gzip.compress(TEXT)), "holds another archive"),
    "a.bz2": (lambda: bz2.compress(TEXT), "packed with bzip2"),
    "a.xz": (lambda: lzma.compress(TEXT), "packed with xz"),
    "half.xlsx": (lambda: xlsx(ADDRESSED)[:600], "it is cut short"),
    "encrypted.xlsx": (
        lambda: xls({}).replace("Workbook".ljust(16, "\0").encode("utf-16-le"), "EncryptedPackage".encode("utf-16-le")),
        "workbook is encrypted",
    ),
    "encrypted.xls": (lambda: xls(GRID, first=b"\x2f\0\6\0\1\0\1\0\1\0"), "workbook is encrypted"),
    "encrypted.ods": (lambda: ods(3, 3, manifest=ENCRYPTED), "workbook is encrypted"),
    "encrypted.parquet": (lambda: encrypted_parquet(plain_footer=False), "Parquet file is encrypted"),
    "encrypted_column.parquet": (lambda: encrypted_parquet(plain_footer=True), "Parquet file is encrypted"),
    "half.parquet": (lambda: beside_x(np.arange(99))[:400], "cut short"),
}
BOMBS = {
    "rows.gz": (lambda: gzipped(b"1,1\n" * 2**22, 100), "the limit for a file of"),
    "one_line.gz": (lambda: gzipped(b"a" * 2**24, 100), "limit"),
    "lying.zip": (lambda: patched(zipped({"a": bytes(2**24)}, zipfile.ZIP_LZMA), 22, "<I", 100), "it is damaged"),
    "large.zip": (lambda: patched(ZIPPED, 22, "<I", 2**31), UNPACKS),
    "bzip2.zip": (
        lambda: patched(zipped({"a": bz2.compress(b"a" * 2**24) * 300}, zipfile.ZIP_STORED), 8, "<H", 12),
        "limit",
    ),
    "one_wide_line.csv": (
        lambda: b"x" + b"".join(b",c%d" % i for i in range(19_000)) + b"\n" + b"1\n" * MANY,
        CELLS,
    ),
    "separators.csv": (lambda: b"x,y\n1,2" + b"," * 3_000_000 + b"\n3,4\n", "3,000,002 columns"),
    "long_cell.csv": (
        lambda: TEXT + b"1," + b"a" * 50_000_000 + b"\n",
        "Line 202 is longer than the limit of 16,777,216",
    ),
    "long_quoted_cell.csv": (
        lambda: TEXT + b'1,"' + (b"a" * 999 + b"\n") * 20_000 + b'"\n',
        "A cell in the row at line 202 is longer than the limit",
    ),
    "open_quote.csv": (lambda: TEXT + b'1,"' + (b"a" * 999 + b"\n") * 20_000, "Line 202 has a stray quote"),
    "nulls.parquet": (lambda: parquet(pa.table({"x": pa.nulls(2**20, pa.int8())}), 100, compression="zstd"), CELLS),
    "long_lists.parquet": (
        lambda: parquet(pa.table({"x": [1], "held": in_lists(pa.nulls(2**20, pa.int8()), 2**20)}), 25),
        "with the items of their lists",
    ),
    "fixed.parquet": (lambda: beside_x(repeated(bytes(30_000), 10_000, pa.binary(30_000))), UNPACKS),
    "chained.parquet": (chained_texts, UNPACKS),
    "shared.xlsx": (lambda: xlsx({f"A{row}": None for row in range(1, 100_000)}, LONG), MEMORY),
    "corners.xlsb": (lambda: xlsb(GRID | {(1_048_575, 16_383): 1}), MEMORY),
    "corners.xls": (lambda: xls(GRID | {(65_535, 65_535): 1}), MEMORY),
    "repeats.ods": (lambda: ods(1_000_000, 16_000), MEMORY),
    "spaces.ods": (lambda: ods(1_000_000, 1, LONG), MEMORY),
}
REPEATS = {
    "texts.parquet": (FAULTS / "repeated_long_texts.parquet").read_bytes,
    "binary.parquet": lambda: beside_x(repeated(b"\xff" * 30_000, MANY)),
    "lists.parquet": lambda: beside_x(in_lists(repeated(LONG, MANY), 1), row_group_size=MANY // 2),
    "records.parquet": lambda: beside_x(pa.StructArray.from_arrays([repeated(LONG, MANY)], ["a"])),
}


def outcomes(folder, files, **more):
    bundle_of(read(TEXT), recipe(target="y", task="regression")).write(folder / "bundle")
    commands = {}
    for name, make in files.items():
        (folder / name).write_bytes(make())
        commands[f"inspect {name}"] = ["inspect", folder / name]
        commands[f"predict {name}"] = ["predict", folder / "bundle", folder / name, "--out", folder / f"{name}.csv"]
    return capped(commands | more)


def assert_refused(folder, cases):
    found = outcomes(folder, {name: make for name, (make, _) in cases.items()})
    assert not {name: each for name, each in found.items() if cases[name.split()[1]][1] not in each.refusal}


@pytest.mark.slow
def test_a_file_that_cannot_be_opened_is_refused_with_the_cause(tmp_path):
    assert_refused(tmp_path, UNOPENABLE)


@pytest.mark.parametrize("name", UNOPENABLE)
def test_an_upload_is_refused_alike(name):
    with pytest.raises(FoldwiseError, match=UNOPENABLE[name][1]):
        read(UNOPENABLE[name][0]())


@pytest.mark.slow
def test_a_small_file_that_stands_for_a_huge_one_is_refused_with_the_limit(tmp_path):
    assert_refused(tmp_path, BOMBS)


@pytest.mark.slow
def test_repeats_and_far_cells_are_read_lean(tmp_path):
    files = REPEATS | {
        "stray.xlsx": (FAULTS / "stray_cell.xlsx").read_bytes,
        "digits.csv": lambda: b"x,y\n" + (b"1," + b"1" * 100_000 + b"x\n") * 5,
        "corners.xlsx": lambda: xlsx(ADDRESSED | {"XFD1048576": 7}),
    }
    fit = ["fit", tmp_path / "texts.parquet", "--target", "x", "--out", tmp_path / "fitted"]
    found = outcomes(tmp_path, files, fit=fit)
    for name in REPEATS:
        assert found[f"inspect {name}"].inspected["rows"] == MANY
        assert "Written out row by row, the file's texts come to more than 256 MB" in found[f"predict {name}"].refusal
    assert [column["name"] for column in found["inspect texts.parquet"].inspected["columns"]] == ["x", "terms"]
    assert found["inspect digits.csv"].inspected["rows"] == 5
    assert found["fit"].code == 0, found["fit"].err
    stray, corners = found["inspect stray.xlsx"].inspected, found["inspect corners.xlsx"].inspected
    assert (stray["rows"], len(stray["columns"]), corners["rows"], len(corners["columns"])) == (200, 3, 20, 2)
    assert "Left out 1 cell far from the table: Z1048576 (“x”)." in stray["notes"]
    assert "Left out 1 cell far from the table: XFD1048576 (“7”)." in corners["notes"]


def workbook(**cells):
    book = openpyxl.Workbook()
    for row in [["x", "y"], *([i, i % 5] for i in range(30))]:
        book.active.append(row)
    for address, value in cells.items():
        book.active[address] = value
    book.save(file := io.BytesIO())
    return file.getvalue()


def test_a_far_row_under_the_tables_own_columns_is_a_row():
    table = read(workbook(A600000=70, B600000=2))
    assert table.frame.iloc[-1].tolist() == [70, 2] and table.rows == 31
    assert "Skipped 599,968 blank rows." in notes_of(table)


def test_a_cell_near_the_table_keeps_its_column_when_a_far_one_goes():
    table = read(workbook(E5="near", XFD3="far", XFD900="farther"))
    assert list(table.frame) == ["x", "y", "Unnamed: 4"] and table.rows == 30
    assert table.frame["Unnamed: 4"].dropna().to_dict() == {3: "near"}
    assert "Left out 2 cells far from the table: XFD3 (“far”) and XFD900 (“farther”)." in notes_of(table)


def test_the_bundles_script_leaves_out_a_far_cell_too(tmp_path, monkeypatch):
    (tmp_path / "t.csv").write_bytes(data := workbook(D10100="far"))
    bundle_of(table := read(data), recipe(target="y", task="regression")).write(tmp_path / "bundle")
    (tmp_path / "bundle" / "pipeline.pkl").rename(tmp_path / "pipeline.pkl")
    monkeypatch.chdir(tmp_path)
    exec(usage(table, predicts=True).careful, script := {})
    assert len(script["predictions"]) == table.rows == 30


@pytest.mark.parametrize("data", [xls(GRID), xlsb(GRID), xlsx(ADDRESSED)], ids=["xls", "xlsb", "xlsx"])
def test_each_kind_of_workbook_is_read(data):
    assert read(data).frame.to_numpy().ravel().tolist() == list(GRID.values())


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
def test_each_method_of_zip_is_read(method):
    pd.testing.assert_frame_equal(read(zipped({"a.csv": TEXT}, method)).frame, read(TEXT).frame)


def test_repeated_names_are_numbered_past_those_that_are_given():
    assert list(read("x,x,x.2,x,x.1,x.1\n1,2,3,4,5,6\n", header_row=1).frame) == [
        "x",
        "x.3",
        "x.2",
        "x.4",
        "x.1",
        "x.1.1",
    ]


def test_line_breaks_in_cells_do_not_count_as_rows(monkeypatch):
    monkeypatch.setattr(limits, "MAX_CELLS", 20)
    assert read("a,b\n" + '1,"x\ny\nz"\n' * 10).rows == 10
    with pytest.raises(TooLarge, match="11 rows of 2 columns make 22 cells"):
        read("a,b\n" + "1,2\n" * 11)


@pytest.mark.parametrize("options", [{}, {"use_dictionary": False}, {"row_group_size": 2}])
def test_parquet_columns_come_back_as_they_were_stored(options, tmp_path):
    texts = ["b", None, "a", " b"]
    table = pa.table(
        {
            "text": texts,
            "large": pa.array(texts, pa.large_string()),
            "view": pa.array(texts, pa.string_view()),
            "level": pa.array(texts).dictionary_encode().cast(pa.dictionary(pa.int8(), pa.string())),
            "json": pa.array(["1", "2", None, "1"], pa.json_()),
            "empty": pa.nulls(4, pa.string()),
            "bytes": [b"\xff", None, b"a", b""],
            "list": pa.array([texts, None, [], ["c"]], pa.large_list(pa.large_string())),
            "views": pa.array([texts, None, [], ["c"]], pa.list_(pa.string_view())),
            "record": [{"a": text} for text in texts],
            "map": pa.array([[("k", text)] for text in texts], pa.map_(pa.string(), pa.string())),
        }
    )
    (path := tmp_path / "t.parquet").write_bytes(gzip.compress(parquet(table, **options)))
    for source in (Source.from_path(path), *(piece for piece, _ in pieces(path, ReadOptions()))):
        cells = cut(source, ReadOptions())
        assert cells.arrow.spelled_out().to_pylist() == table.to_pylist()
        assert [kind.pyarrow_dtype for kind in as_written(cells).dtypes] == table.schema.types
        for name in ("text", "large", "view", "level"):
            assert [cells.columns[name].cell(row) for row in range(4)] == ["b", "", "a", "b"]
