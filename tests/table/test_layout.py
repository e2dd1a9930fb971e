import gzip
import io
import zipfile

import numpy as np
import pandas as pd
import pytest

from core.errors import FoldwiseError
from core.table import limits
from core.table.read import read_table
from core.table.source import Source
from tests.support import bundle_of, notes_of, pipeline_of, read, recipe
from tests.table.books import workbook

TOWNS = ["Alder", "Birch", "Cedar"] * 4
CLEAN = pd.DataFrame(
    {"town": TOWNS, "size": [i * 1.5 + 1 for i in range(12)], "price": [i * i % 7 + 0.25 for i in range(12)]}
)
TEXT = CLEAN.to_csv(index=False)
HEADER, *LINES = TEXT.splitlines()


def lines(*parts):
    return "\n".join(parts) + "\n"


def zipped(**members):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as opened:
        for name, data in members.items():
            opened.writestr(name, data)
    return archive.getvalue()


GRID = [list(CLEAN.columns), *CLEAN.to_numpy().tolist()]
SAVED = {
    "semicolons and decimal commas": CLEAN.to_csv(index=False, sep=";", decimal=","),
    "tabs": CLEAN.to_csv(index=False, sep="\t"),
    "bars": CLEAN.to_csv(index=False, sep="|"),
    "all quoted": CLEAN.to_csv(index=False, quoting=1),
    "padded quotes": CLEAN.to_csv(index=False, quoting=1).replace('","', '", "'),
    "spaces after commas": TEXT.replace(",", ", "),
    "crlf": TEXT.replace("\n", "\r\n"),
    "cr": TEXT.replace("\n", "\r"),
    "no last line end": TEXT.rstrip(),
    "byte-order mark": TEXT.encode("utf-8-sig"),
    "utf-16": TEXT.encode("utf-16"),
    "sep line": "sep=;\n" + TEXT.replace(",", ";"),
    "titles": lines("House prices", "Exported 2024-07-01, all towns", "") + TEXT,
    "padded titles": lines("House prices,,", "Year:,2024,", ",,") + TEXT,
    "comments": lines("# made by a script", "# units: none, none, none") + TEXT,
    "two header rows": lines("Where,Figures,") + TEXT,
    "blank rows": lines("", HEADER, "", *LINES[:5], ",,", "", *LINES[5:], ",,", ""),
    "trailing separators": TEXT.replace("\n", ",,\n"),
    "trailing separators on rows only": lines(HEADER, *(line + "," for line in LINES)),
    "an empty first column": lines(*("," + line for line in (HEADER, *LINES))),
    "aligned": CLEAN.to_string(index=False),
    "single spaces": TEXT.replace(",", " "),
    "gzip": gzip.compress(TEXT.encode()),
    "zip": zipped(**{"data/t.csv": TEXT, "__MACOSX/data/._t.csv": "x"}),
    "parquet": CLEAN.to_parquet(),
    "gzipped parquet": gzip.compress(CLEAN.to_parquet()),
    "workbook": workbook(cover=[["Prices"]], data=[["Prices"], [], *GRID]),
    "workbook with a margin": workbook(data=[[], *([None, *row] for row in GRID)]),
}


@pytest.mark.parametrize("how", SAVED)
def test_a_file_saved_another_way_reads_the_same_and_its_bundle_can_read_it(how, tmp_path, monkeypatch):
    table = read(SAVED[how])
    pd.testing.assert_frame_equal(table.frame, read(TEXT).frame)

    bundle = bundle_of(table, recipe(target="price", cv={"folds": 2}))
    bundle.write(tmp_path)
    (tmp_path / "t.csv").write_bytes(SAVED[how].encode() if isinstance(SAVED[how], str) else SAVED[how])
    monkeypatch.chdir(tmp_path)
    exec(bundle.usage.careful, script := {})
    assert script["predictions"] == pytest.approx(pipeline_of(bundle).predict(CLEAN))


def test_aligned_columns_may_hold_single_spaces():
    table = read(
        "city         people   area\nNew York     8.3      783\nSan Jose     1.0      466\nBoston       0.7      232\n"
    )
    assert list(table.frame["city"]) == ["New York", "San Jose", "Boston"]


def test_a_gap_in_aligned_columns_is_not_shifted():
    rows = [f"a{i}   {i}   {i + 1}" for i in range(9)]
    with pytest.raises(FoldwiseError, match="Line 11"):
        read(lines("k    x   y", *rows, "b        7"))


def test_no_header(sonar_path):
    table = read_table(Source.from_path(sonar_path))
    assert (table.rows, table.names()[0], table.names()[-1]) == (208, "V0", "V60")
    assert (
        table.frame.iloc[:, :60].to_numpy().tolist()
        == pd.read_csv(sonar_path, header=None).iloc[:, :60].to_numpy().tolist()
    )


def test_no_header_among_categories():
    table = read(lines(*["p,x,s", "e,x,y", "e,b,s", "p,x,y"] * 3))
    assert (table.rows, table.names()) == (12, ["V0", "V1", "V2"])


@pytest.mark.parametrize("names", [["land", "2019", "2020", "2021"], ["0", "1", "2", "3"]])
def test_numbers_as_names(names):
    first = "x" if names[0] == "land" else "5"
    assert read(lines(",".join(names), *(f"{first},{i * 7},{i + 3},{i % 4}" for i in range(8)))).names() == names


def test_the_header_can_be_overridden():
    assert read(TEXT, header_row=0).rows == 13
    assert read(lines("a,b,c", HEADER, *LINES), header_row=2).names() == list(CLEAN.columns)


def test_blank_and_repeated_names_are_mended_as_pandas_does():
    text = lines(",a,a,a.1,b", "1,2,3,4,5", "6,7,8,9,0")
    assert read(text).names() == list(pd.read_csv(io.StringIO(text)).columns)


def test_quoted_line_breaks_and_escaped_quotes():
    table = read('id,remark\n1,"two\nlines"\n2,"say ""hi"", then"\n3,5" pipe\n')
    assert list(table.frame["remark"]) == ["two\nlines", 'say "hi", then', '5" pipe']
    assert "line 2" in notes_of(table)


@pytest.mark.parametrize("line", [4, 400])
def test_an_over_long_row_is_reported_by_line_and_can_be_skipped(line):
    rows = [HEADER, *LINES * 40]
    rows[line - 1] += ",9"
    with pytest.raises(FoldwiseError, match=f"Line {line} has 4 fields"):
        read(lines(*rows))
    table = read(lines(*rows), skip_long_rows=True)
    assert table.rows == 479
    assert f"line {line}" in notes_of(table)


@pytest.mark.parametrize("quoted_lines", [[4], [400], [400, 402]])
def test_a_stray_quote_is_reported_by_line(quoted_lines):
    rows = [HEADER, *LINES * 40]
    for line in quoted_lines:
        rows[line - 1] = '"' + rows[line - 1]
    with pytest.raises(FoldwiseError, match=f"Line {quoted_lines[0]} has a stray quote"):
        read(lines(*rows))


STRAYS = {
    "totals": TEXT + "Total,111,29\n",
    "totals, one of them a mean": TEXT + "Total,111,2.3\n",
    "totals without a label": TEXT + f",{CLEAN['size'].sum()},{CLEAN['price'].sum()}\n",
    "units": lines(HEADER, ",m²,k€", *LINES),
    "units in brackets": lines(HEADER, "(name),(acres),(1000s)", *LINES),
    "header again": lines(HEADER, *LINES[:6], HEADER, *LINES[6:]),
}


@pytest.mark.parametrize("what", STRAYS)
def test_a_proven_stray_row_is_left_out_and_one_click_brings_it_back(what):
    table = read(STRAYS[what])
    pd.testing.assert_frame_equal(table.frame, read(TEXT).frame)
    (note,) = [note for note in table.notes if note.text.startswith("Left out") and what[:5] in note.text]
    kept = read_table(file := Source("t.csv", STRAYS[what].encode()), options := note.fix.applied_to(recipe().read))
    assert kept.rows == 13
    (note,) = [note for note in kept.notes if note.text.startswith("Kept as data")]
    assert read_table(file, note.fix.applied_to(options)).rows == 12


@pytest.mark.parametrize(
    "text",
    [
        TEXT + "Total,7,2\n",
        TEXT + f"Alder,{CLEAN['size'].sum()},{CLEAN['price'].sum()}\n",
        lines(HEADER, "Alder,unknown,unknown", *LINES),
        lines(HEADER, "Damson,unknown,pending", *LINES),
        lines(HEADER, ",ca. 5,ca. 7", *LINES),
        TEXT + "Source: the land registry\n",
    ],
    ids=["a firm called Total", "a sum by chance", "no numbers", "a new town", "estimates", "a footer"],
)
def test_a_row_that_may_be_data_is_pointed_out_and_one_click_drops_it(text):
    table = read(text)
    (note,) = [note for note in table.notes if note.text.startswith("Kept as data") and note.check]
    assert table.rows == 13
    dropped = read_table(Source("t.csv", text.encode()), note.fix.applied_to(recipe().read))
    pd.testing.assert_frame_equal(dropped.frame, read(TEXT).frame)


def test_two_quick_clicks_bring_back_both_rows():
    text = STRAYS["units"] + "Total,111,29\n"
    first, second = (note.fix for note in read(text).notes if note.text.startswith("Left out"))
    assert read_table(Source("t.csv", text.encode()), second.applied_to(first.applied_to(recipe().read))).rows == 14


def test_a_row_that_sums_the_others_by_chance_stays():
    assert read("id,x\na,1\nb,2\nc,3\nd,6\n").rows == 4
    assert read(pd.DataFrame({"size": 2 ** np.arange(20), "bytes": 8 * 2 ** np.arange(20)})).rows == 20


def test_totals_of_losses_and_of_numbers_with_units_are_proven():
    assert read("shop,gain\na,-5\nb,-7\nc,2\nTotal,-10\n").rows == 3
    assert read("shop,load\na,5 kg\nb,7 kg\nc,2 kg\nTotal,14 kg\n").rows == 3


@pytest.mark.parametrize(
    ("text", "options"),
    [
        *((text, {}) for text in STRAYS.values()),
        (TEXT + "Total,111,29\nSource: the land registry\n", {"drop": ["footer"]}),
        (lines(HEADER, *LINES[:3], "Alder,1,2,3", *LINES[3:]), {"skip_long_rows": True}),
        (lines(HEADER, "Alder,1,2,3", *LINES), {"skip_long_rows": True}),
        (workbook(data=[GRID[0], [None, "m²", "k€"], *GRID[1:], ["Total", 111, 29]]), {}),
    ],
    ids=[*STRAYS, "a footer", "a long row", "a long first row", "a workbook"],
)
def test_the_bundles_script_leaves_out_stray_rows_and_no_others(text, options, tmp_path, monkeypatch):
    bundle = bundle_of(read(text, **options), recipe(target="price", cv={"folds": 2}))
    bundle.write(tmp_path)
    monkeypatch.chdir(tmp_path)
    longer, is_text = pd.concat([CLEAN, CLEAN]), isinstance(text, str)
    for rows, saved in (
        (CLEAN, text.encode() if is_text else text),
        (longer, longer.to_csv(index=False).encode() if is_text else workbook(data=[*GRID, *GRID[1:]])),
        (CLEAN[:2], CLEAN[:2].to_csv(index=False).encode() if is_text else workbook(data=GRID[:3])),
    ):
        (tmp_path / "t.csv").write_bytes(saved)
        exec(bundle.usage.careful, script := {})
        assert list(script["predictions"]) == pytest.approx(list(pipeline_of(bundle).predict(rows)))


def test_clean_tables_raise_no_doubt(penguins):
    assert not [note for table in (read(TEXT), penguins) for note in table.notes if note.check]


def test_a_sheet_can_be_chosen():
    data = workbook(first=GRID, second=[["x", "y"], [1, 2], [3, 5], [4, 4]])
    assert "second" in notes_of(read(data))
    assert read(data, sheet="second").names() == ["x", "y"]
    with pytest.raises(FoldwiseError, match="no sheet called “third”"):
        read(data, sheet="third")


def test_any_encoding_can_be_chosen():
    data = "město,n\nPlzeň,1\nTřebíč,2\n".encode("cp1250")
    assert list(read(data, encoding="cp1250").frame["město"]) == ["Plzeň", "Třebíč"]
    with pytest.raises(FoldwiseError, match="not valid utf-8"):
        read(data, encoding="utf-8")
    with pytest.raises(FoldwiseError, match="no encoding"):
        read(data, encoding="klingon")


def test_an_accent_far_into_the_file_is_seen():
    text = "name,n\n" + "plain,1\n" * 40_000 + "Gießen,2\n"
    assert read(text.encode()).frame["name"].iloc[-1] == "Gießen"
    # One byte is too little for chardet, so the note shows the word as it was read, and offers the usual encoding.
    (doubt,) = read(text.encode("cp1252")).notes
    assert doubt.check
    assert "“Gie" in doubt.text
    assert read(text.encode("cp1252"), **doubt.fix.changes).frame["name"].iloc[-1] == "Gießen"


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b" \n\n", "empty"),
        (b"\xef\xbb\xbf", "no rows"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "not a table"),
        (b"%PDF-1.4\n" + bytes(range(256)), "not a table"),
        (b'{"a": [1, 2]}', "JSON"),
        (b"<!DOCTYPE html><html></html>", "HTML"),
        (b"Dear all of you\nThis is a letter and no table at all\nWith kind regards\n", "not a table"),
        (zipped(a="x", b="y"), "one table"),
        (gzip.compress(TEXT.encode())[:-20] + bytes(4), "cannot be unpacked"),
        (CLEAN.to_parquet()[:-30], "damaged"),
        (zipped(**{"xl/workbook.xml": "rubbish"}), "workbook"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_table_is_refused_with_the_cause(data, cause):
    with pytest.raises(FoldwiseError, match=cause):
        read(data)


def test_too_many_columns():
    with pytest.raises(FoldwiseError, match="20,001 columns, and the limit is 20,000"):
        read(lines(",".join(f"c{i}" for i in range(20_001)), ",".join("1" * 20_001)))


def test_a_file_over_the_limit_is_refused_before_it_is_read(tmp_path):
    with (path := tmp_path / "huge.csv").open("wb") as file:
        file.truncate(limits.MAX_BYTES + 1)
    with pytest.raises(FoldwiseError, match="limit of 1 GB"):
        Source.from_path(path)


@pytest.mark.parametrize(
    "pack", [gzip.compress, lambda data: zipped(a=data), lambda data: gzip.compress(data) + gzip.compress(b"1")]
)
def test_unpacking_is_bounded(pack, monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(FoldwiseError, match="unpacks to more than"):
        read(pack(TEXT.encode() * 50))
