"""The files of other tools: JSON records, Feather, Stata, SPSS and SAS."""

import gzip
import io
import json
import struct
from datetime import date, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pyarrow as pa
import pyreadstat
import pytest

from core.errors import FoldwiseError, TooLarge
from core.table import limits
from core.table.cutting import typed
from core.table.options import ReadOptions
from core.table.read import read_table
from core.table.source import Source, format_of
from foldwise.cli import main
from tests.table.hostile import repeated, zipped
from tests.table.journey import Journey

HOUSES = Path(__file__).parent / "formats" / "houses.sas7bdat.gz"
"""Written by the `readstat` program, as no Python library writes this format."""
ROWS = np.arange(40)
FLATS = pd.DataFrame(
    {
        "town": [["Köln", "Lyon", None, "Bari", "Lyon"][row % 5] for row in ROWS],
        "area": np.where(ROWS % 9 == 4, np.nan, 30.125 + ROWS * 7 % 23),
        "rooms": ROWS % 4 + 1,
        "built": [date(1990, 1, 1) + timedelta(days=int(row) * 97) for row in ROWS],
        "seen": [datetime(2024, 3, 1, 8) + timedelta(hours=int(row) * 5) for row in ROWS],
        "rent": 400 + ROWS % 4 * 110.5 + ROWS * 7 % 23,
    }
)


def by_pyreadstat(function, frame, **options):
    with TemporaryDirectory() as folder:
        getattr(pyreadstat, function)(frame, path := Path(folder, "file"), **options)
        return path.read_bytes()


def sav(frame, **options):
    return by_pyreadstat("write_sav", frame, **options)


def by_pandas(method, frame, **options):
    getattr(frame, method)(file := io.BytesIO(), **options)
    return file.getvalue()


def arrow(table, new=pa.ipc.new_file, times=1):
    with new(file := io.BytesIO(), table.schema, options=pa.ipc.IpcWriteOptions(compression="zstd")) as writer:
        for _ in range(times):
            writer.write_table(table)
    return file.getvalue()


def records(frame):
    return [{name: None if pd.isna(cell) else cell for name, cell in row.items()} for row in frame.to_dict("records")]


def stata(frame, version):
    frame = frame.assign(built=pd.to_datetime(frame["built"]), town=frame["town"].fillna(""))
    return by_pandas("to_stata", frame, write_index=False, version=version, convert_dates={"built": "td"})


WRITERS = {
    "jsonl": lambda frame: "".join(json.dumps(row, default=str) + "\r\n" for row in records(frame)).encode(),
    "json": lambda frame: json.dumps(records(frame), default=str, indent=2, ensure_ascii=False).encode("utf-16"),
    "feather": lambda frame: by_pandas("to_feather", frame.astype({"town": "category"})),
    "arrow": lambda frame: arrow(pa.Table.from_pandas(frame), pa.ipc.new_stream),
    "dta": lambda frame: stata(frame, 118),
    "old.dta": lambda frame: stata(frame, 114),
    "sav": sav,
    "zsav": lambda frame: sav(frame, compress=True),
    "xpt": lambda frame: by_pyreadstat("write_xport", frame),
}
PACKERS = {"": bytes, "gzip": gzip.compress, "zip": lambda data: zipped({"inside": data})}


def read(data, **options):
    return read_table(Source("misnamed.csv", data.encode() if isinstance(data, str) else data), ReadOptions(**options))


def values(table, name):
    return table.frame[name].astype(object).where(table.frame[name].notna(), None).tolist()


@pytest.mark.parametrize("suffix", WRITERS)
def test_each_format_reads_as_the_same_table_in_csv(suffix):
    table, plain = read(WRITERS[suffix](FLATS)), read(FLATS.to_csv(index=False))
    assert table.kinds == plain.kinds and table.origin.typed
    pd.testing.assert_frame_equal(table.frame, plain.frame)
    assert not any(note.check for note in table.notes)


def test_sas_data():
    table = read(HOUSES.read_bytes())
    assert table.origin.format == "sas" and values(table, "town")[:4] == ["Köln", "Lyon", None, "Bari"]
    assert values(table, "size") == [None if row == 3 else row * 1.25 for row in range(32)]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("suffix", "packing"),
    [
        *((each, "") for each in WRITERS),
        *((x, y) for x in ("jsonl", "feather", "arrow", "sav") for y in ("gzip", "zip")),
    ],
)
def test_scripts_and_scoring_agree(tmp_path, suffix, packing):
    journey = Journey(tmp_path, f"flats.{suffix}", PACKERS[packing](WRITERS[suffix](FLATS)), "rent").assert_all_agree()
    needs = (journey.folder / "requirements.txt").read_text("utf-8")
    assert ("pyreadstat==" in needs) == suffix.endswith(("dta", "sav", "xpt"))
    np.testing.assert_allclose(journey.scored(WRITERS[suffix](FLATS[:1]), "one")["prediction"], journey.predictions[:1])
    np.testing.assert_allclose(journey.scored(FLATS.to_csv(index=False))["prediction"], journey.predictions)


@pytest.mark.slow
def test_a_folder_of_all_formats_is_scored(tmp_path):
    journey = Journey(tmp_path, "flats.csv", FLATS.to_csv(index=False), "rent")
    (folder := tmp_path / "new").mkdir()
    for suffix, write in WRITERS.items():
        (folder / f"flats.{suffix}").write_bytes(write(FLATS))
    assert main(["predict", str(journey.folder), str(folder), "--out", str(tmp_path / "out")]) == 0
    for suffix in WRITERS:
        scored = pd.read_csv(tmp_path / "out" / f"flats.{suffix}.csv")
        np.testing.assert_allclose(scored["prediction"], journey.predictions)


@pytest.mark.slow
def test_scripts_and_scoring_agree_on_sas_data(tmp_path):
    Journey(tmp_path, "houses.sas7bdat", gzip.decompress(HOUSES.read_bytes()), "price").assert_all_agree()


LOOSE = [
    {"code": 404848931130078087, "n": 1, "zip": "01067", "tags": ["a"], "ok": True},
    {"n": "2.5", "code": None, "zip": "10115", "tags": None, "late": "x\u2028y"},
    {"code": 10**25, "n": 3.5, "zip": "01067", "tags": {"b": 1}, "ok": False},
]


def test_records_may_differ_in_keys_and_types():
    table = read("\ufeff" + "\n\n".join(json.dumps(each, ensure_ascii=False) for each in LOOSE))
    assert {name: values(table, name) for name in table.frame} == {
        "code": ["404848931130078087", None, str(10**25)],
        "n": [1, 2.5, 3.5],
        "zip": ["01067", "10115", "01067"],
        "ok": ["true", None, "false"],
        "late": [None, "x\u2028y", None],
    }
    assert any(note.columns == ("tags",) and note.check and "left out" in note.message for note in table.notes)


@pytest.mark.slow
def test_scripts_and_scoring_agree_on_loose_records_and_keep_nested_values(tmp_path):
    rows = [LOOSE[row % 3] | {"y": row % 3 * 10 + row % 4} for row in range(30)]
    journey = Journey(tmp_path, "loose.jsonl", "\n".join(map(json.dumps, rows)), "y").assert_all_agree()
    assert journey.scored()["tags"][2] == '{"b": 1}'


@pytest.mark.parametrize(
    "text",
    ['{"a": 1}\t5\n{"a": 2}\t6\n', "{id},{name}\n1,a\n", "[mm],[kg]\n1,2\n", "$FL2,x\n1,2\n" * 9, "ARROW1,b\n1,2\n"],
)
def test_text_that_only_starts_like_another_format(text):
    assert format_of(text.encode()) == "text"


def test_feather_with_views_lists_and_a_named_index():
    columns = {"word": pa.array(["a", "b", "a"], pa.string_view()), "list": pa.array([[1], [], [2]])}
    table = read(arrow(pa.table(columns)))
    assert list(table.frame) == ["word"] and values(table, "word") == ["a", "b", "a"]
    indexed = pd.DataFrame({"x": [1.5, 2.5]}, pd.RangeIndex(2020, 2022, name="year"))
    assert values(read(by_pandas("to_feather", indexed)), "year") == [2020, 2021]


SURVEY = pd.DataFrame(
    {
        "sex": ROWS % 2 + 1,
        "age": np.where(ROWS % 8 == 3, 99, 20 + ROWS * 7 % 31),
        "trust": ROWS % 5 + 1,
        "income": np.where(ROWS % 10 == 6, -7, 1000 + ROWS * 13 % 17 * 50),
        "dose": ROWS % 3 + 1,
        "spend": (ROWS % 2) * 100.5 + ROWS * 7 % 31 + ROWS % 3 * 40 + ROWS % 5 * 9 + ROWS * 13 % 17,
    }
)
LABELS = {
    "sex": {1: "männlich", 2: "weiblich"},
    "age": {98: "don't know", 99: "refused"},
    "trust": {1: "none", 5: "full"},
    "dose": {1: "10 mg", 2: "20 mg", 3: "50 mg"},
}


def survey(frame=SURVEY, labels=LABELS):
    return sav(frame, variable_value_labels=labels, missing_ranges={"income": [{"lo": -9, "hi": -1}]})


def undone(table, rule):
    (note,) = (note for note in table.notes if note.rule == rule)
    return dict(note.fix.applied_to(ReadOptions()))


@pytest.mark.parametrize("data", [survey(), by_pandas("to_stata", SURVEY, value_labels=LABELS, version=118)], ids="ab")
def test_labels_name_categories_and_leave_amounts_alone(data):
    table = read(data)
    assert values(table, "sex")[:3] == ["männlich", "weiblich", "männlich"]
    assert values(table, "trust") == SURVEY["trust"].tolist()
    assert values(table, "age") == [None if age == 99 else age for age in SURVEY["age"]]
    assert any(note.check and "99 (“refused”) in “age”" in note.text for note in table.notes)
    assert values(read(data, **undone(table, "value_labels")), "sex") == SURVEY["sex"].tolist()
    assert values(read(data, **undone(table, "missing_codes")), "age") == SURVEY["age"].tolist()


def test_values_that_the_file_declares_missing_are_gaps():
    assert values(read(survey()), "income") == [None if each < 0 else each for each in SURVEY["income"]]
    frame = pd.DataFrame({"x": [1, "a", 3], "word": ["u", "v", "u"]})
    options = {"missing_user_values": {"x": ["a"]}, "variable_value_labels": {"x": {"a": "refused"}}}
    assert values(read(by_pyreadstat("write_dta", frame, **options)), "x") == [1, None, 3]
    options = {"missing_ranges": {"word": ["v"]}, "variable_value_labels": {"word": {"u": "urban", "v": "void"}}}
    assert values(read(sav(frame[["word"]], **options)), "word") == ["urban", None, "urban"]


@pytest.mark.parametrize(
    ("codes", "labels"),
    [
        ([18, 40, 61, 75, 99], {99: "99 or older"}),
        ([1, 2, 3, 8, 9], {1: "low", 9: "high"}),
        ([-3, -2, 0, 1, 3], {-3: "left", 3: "right"}),
        ([0, 5, 99, 120, 400], {0: "nothing", 99: "offer"}),
        ([0, 1, 2, 3], {0: "0", 1: "1", 2: "2", 3: "three or more"}),
    ],
)
def test_labelled_amounts_that_are_answers(codes, labels):
    table = read(sav(pd.DataFrame({"x": codes}), variable_value_labels={"x": labels}))
    assert values(table, "x") == codes and not any(note.rule for note in table.notes)


def test_a_code_without_a_label_among_many_is_a_category():
    labels = {"x": {1: "north", 2: "south", 3: "east", 4: "east", 5: "west"}}
    table = read(sav(pd.DataFrame({"x": [1, 2, 3, 4, 5, 6]}), variable_value_labels=labels))
    assert values(table, "x") == ["north", "south", "east", "east", "west", "6"]


@pytest.mark.parametrize("suffix", WRITERS)
def test_a_file_that_is_cut_short_is_refused(suffix):
    data = WRITERS[suffix](FLATS)
    with pytest.raises(FoldwiseError, match=r"^The (JSON|Feather|Arrow|Stata|SPSS|SAS) file (is cut|cannot be read)"):
        read(data[: len(data) * 3 // 8 * 2 + 2])


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b'{"a": 1}\n\n{"a": 2,}\n', "line 3, column"),
        (b'{"a": 1}\n[2]\n', "Item 2"),
        (b'{\n "rows": [{"a": 1}]\n}', "over several lines"),
        (b'{"a": {"0": 1, "1": 2}}', 'orient="records"'),
        (b'{"a": "K\xf6ln"}\n', "Save it as UTF-8"),
        (b'{"a": ' + b"[" * 100_000, "recursion"),
        (b"\x1c" + bytes(7) + b"ENCRYPTEDSAV" + bytes(200), "encrypted"),
        (bytes(12) + b"\xc2\xea\x81\x63" + bytes(200), "catalog"),
        (b"**COMPRESSED** " * 9, "CPORT"),
        (sav(FLATS[["area"]][:0]), "no rows"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_refusal_names_its_cause(data, cause):
    with pytest.raises(FoldwiseError, match=cause):
        read(data)


def test_without_the_extra_the_message_says_what_to_install(monkeypatch):
    monkeypatch.setattr(typed, "find_spec", lambda name: None)
    with pytest.raises(FoldwiseError, match=r'SPSS file needs pyreadstat.*pip install "\.\[stats\]"'):
        read(sav(FLATS))
    assert read(WRITERS["feather"](FLATS)).rows == 40


def test_sizes_are_checked_before_the_work(monkeypatch):
    claiming = sav(FLATS, compress=True).replace(struct.pack("<i", 40), struct.pack("<i", 9_000_000), 1)
    claiming = claiming.replace(struct.pack("<qq", 1, 40), struct.pack("<qq", 1, 9_000_000))
    with pytest.raises(TooLarge, match="9,000,000 rows of 6 columns"):
        read(claiming)
    with pytest.raises(TooLarge, match="1,000,000,000 rows"):
        read(arrow(pa.table({"x": pa.nulls(10**9)})))
    with pytest.raises(TooLarge, match="10,000 rows of 10,000 columns"):
        read("".join(f'{{"{row}":1}}\n' for row in range(10_000)))
    monkeypatch.setattr(limits, "FREE_CELLS", 100)
    monkeypatch.setattr(limits, "CELLS_PER_BYTE", 0)
    with pytest.raises(TooLarge, match="17 rows of 6 columns"):
        read(WRITERS["xpt"](FLATS))


@pytest.mark.slow
def test_a_small_feather_file_cannot_take_the_machine():
    bomb = arrow(pa.table({"x": np.zeros(2**24)}), times=100)
    assert len(bomb) < 1_000_000
    with pytest.raises(TooLarge, match=r"Feather file takes more than 1\.\d GB"):
        read(bomb)
    assert read(arrow(pa.table({"x": repeated("a" * 100_000, 1_000_000)}))).rows == 1_000_000
