"""Each rule of the layout: the files that it reads, their look-alikes, and its switch."""

import bz2
import gzip
import io
import time

import numpy as np
import pandas as pd
import pytest

from core.errors import FoldwiseError
from core.table.cutting import pieces
from core.table.options import ReadOptions
from core.table.read import cut, read_table
from core.table.source import Source
from tests.support import assert_same_predictions, notes_of, read
from tests.table.books import workbook
from tests.table.journey import Journey
from tests.table.test_layout import lines, zipped

N = np.arange(30)
CLEAN = pd.DataFrame({"town": ["Alder", "Birch", "Cedar"] * 10, "size": N * 7 % 11 + 0.5, "price": N * N % 13 + 0.25})
TEXT, ALIGNED = CLEAN.to_csv(index=False), CLEAN.to_string(index=False) + "\n"
HEADER, *LINES = TEXT.splitlines()
SPACED = [line.replace(",", " ") for line in LINES]
ROWS = CLEAN.to_numpy().tolist()
QUESTIONS = ["Where do you live?", "How large is your home?", "What did it cost?"]
IDS = [f'{{"ImportId":"QID{n}"}}' for n in (1, 2, 3)]
ARFF = (
    "% It's a survey\n@RELATION homes\n@attribute town {Alder,Birch}\n@ATTRIBUTE 'size' REAL\n@attribute price real\n"
)


def grid(*header, rows=ROWS, **how):
    return pd.DataFrame([*header, *rows]).to_csv(index=False, header=False, **how)


def taken(table):
    return {note.rule for note in table.notes} - {None}


CASES = {
    "a fence": ("code_fence", f"```csv\n{TEXT}```\n"),
    "a fence in prose": (
        "code_fence",
        f'Sure, here it is, as asked:\n\n```\n{TEXT}```\n\n"Enjoy, and, well, ask, again',
    ),
    "an open fence": ("code_fence", f"~~~\n{TEXT}"),
    "a fence, crlf, utf-16": ("code_fence", f"```\n{TEXT}```".replace("\n", "\r\n").encode("utf-16")),
    "a fence in gzip": ("code_fence", gzip.compress(f"```\n{TEXT}```".encode())),
    "a fenced comment": ("comment_lines", "Here:\n```\n" + lines("# homes", "# town size price", *SPACED, "```")),
    "a pipe table": (
        "markdown_table",
        lines("Here, then:", "", "| town | size | price |", "|:--|--:|---|")
        + lines(*(f"| {line.replace(',', ' | ')} |" for line in LINES), "", "Ask again, if need be."),
    ),
    "a bare pipe table": ("markdown_table", lines(HEADER, "--- | --- | ---", *LINES).replace(",", "|")),
    "all in single quotes": ("single_quotes", CLEAN.to_csv(index=False, quoting=1, quotechar="'")),
    "text in single quotes": ("single_quotes", CLEAN.to_csv(index=False, quoting=2, quotechar="'", sep=";")),
    "padded single quotes": ("single_quotes", CLEAN.to_csv(index=False, quoting=2, quotechar="'").replace(",", ", ")),
    "spaced single quotes": ("single_quotes", CLEAN.to_csv(index=False, quoting=2, quotechar="'", sep=" ")),
    "comments": ("comment_lines", lines("# Homes, sold", "# Provisional values", "#") + ALIGNED),
    "percent signs": ("comment_lines", lines("% Homes; sold, or not", '% "as is', "") + ALIGNED),
    "slashes": ("comment_lines", lines("// Homes, sold", "// in 2024") + ALIGNED + "// the end\n"),
    "comments over tabs": ("comment_lines", "#key: a, b\n" * 9 + CLEAN.to_csv(index=False, sep="\t")),
    "a commented header": ("comment_lines", lines("# Homes, sold", "# town size price", "# ----", *SPACED)),
    "commented units": ("comment_lines", lines("# town size price", "# (name) (m2) (k)", *SPACED)),
    "arff": ("arff", ARFF + lines("@data", "% 30 rows, don't edit", *LINES[:9], "%", *LINES[9:], *["% the end"] * 90)),
    "arff in a zip": ("arff", zipped(a=ARFF + lines("@DATA", *(f"'{line}".replace(",", "', ", 1) for line in LINES)))),
    "qualtrics": ("header_rows", grid(list(CLEAN), QUESTIONS, IDS)),
    "questions": ("header_rows", grid(list(CLEAN), QUESTIONS, sep=";")),
    "descriptions": ("header_rows", grid(list(CLEAN), ["Name of town", "Floor area", "Sale price"])),
    "qualtrics in a workbook": ("header_rows", workbook(data=[list(CLEAN), QUESTIONS, IDS, *ROWS])),
    "qualtrics in parquet": ("header_rows", pd.read_csv(io.StringIO(grid(list(CLEAN), QUESTIONS, IDS))).to_parquet()),
    "responses": ("header_rows", grid(list(CLEAN), ["", "Response", "Open-Ended Response"])),
}


@pytest.mark.parametrize("case", CASES)
def test_it_reads_as_the_clean_table_and_one_click_reverses_that(case):
    rule, data = CASES[case]
    table = read(data)
    pd.testing.assert_frame_equal(table.frame, read(TEXT).frame)
    (note,) = [note for note in table.notes if note.rule == rule]
    pd.testing.assert_frame_equal(read(data, rules=dict.fromkeys(taken(table), True)).frame, table.frame)
    try:
        as_it_stands = read(data, **dict(note.fix.applied_to(ReadOptions())))
    except FoldwiseError:
        return
    assert rule not in taken(as_it_stands)
    assert as_it_stands.origin != table.origin


def test_rules_that_are_on_leave_a_clean_table_alone():
    table = read(TEXT, rules=dict.fromkeys([*(rule for rule, _ in CASES.values()), "numbered_header"], True))
    assert table.frame.equals(read(TEXT).frame)
    assert not table.notes


@pytest.mark.slow
@pytest.mark.parametrize("case", CASES)
def test_every_reader_agrees_and_scores_one_plain_row(case, tmp_path):
    journey = Journey(tmp_path, "homes", CASES[case][1], "price").assert_all_agree()
    assert len(journey.predictions) == 30
    assert_same_predictions(journey.predictions[:1], journey.scored(lines(HEADER, LINES[0]))["prediction"])


WIDE = [[town, size, price, size * 3 % 7, price * 5 % 9] for town, size, price in ROWS]
JOINED = ["town", "Flat size", "Flat price", "House size", "House price"]
LEVELS = pd.DataFrame(WIDE).set_index(0).rename_axis("town")
LEVELS.columns = pd.MultiIndex.from_product([["Flat", "House"], ["size", "price"]])
LOWER = ["size", "price"] * 2


def excel(frame):
    frame.to_excel(file := io.BytesIO())
    return file.getvalue()


STACKS = {
    "spans": (grid(["town", "Flat", "", "House", ""], ["", *LOWER], rows=WIDE), JOINED),
    "named below": ("Sales\n\n" + grid(["", "Flat", "", "House", ""], ["town", *LOWER], rows=WIDE, sep=";"), JOINED),
    "a short upper row": ("town,Flat,,House\n" + grid(["", *LOWER], rows=WIDE), JOINED),
    "a workbook": (workbook(data=[["Sales"], ["town", "Flat", None, "House"], [None, *LOWER], *WIDE]), JOINED),
    "pandas": (LEVELS.to_csv(), JOINED),
    "pandas with named levels": (LEVELS.rename_axis(columns=["home", "what"]).to_csv(), JOINED),
    "pandas' workbook": (excel(LEVELS), JOINED),
    "saved again by pandas": (
        grid(["town", "Flat", "Unnamed: 2", "House", "Unnamed: 4"], ["", *LOWER], rows=WIDE),
        JOINED,
    ),
    "three rows": (
        grid(["", "Sold", "", "Let", ""], ["", "Flat", "", "Flat", ""], ["town", *LOWER], rows=WIDE),
        ["town", "Sold Flat size", "Sold Flat price", "Let Flat size", "Let Flat price"],
    ),
    "years below": (
        grid(["town", "Flat", "", "House", ""], ["", *["2023", "2024"] * 2], rows=WIDE),
        ["town", "Flat 2023", "Flat 2024", "House 2023", "House 2024"],
    ),
    "years above": (
        grid(["", "2023", "", "2024", ""], ["town", *LOWER], rows=WIDE),
        ["town", "2023 size", "2023 price", "2024 size", "2024 price"],
    ),
    "a survey": (
        grid(["Home", "Size", "Price", "Rate it", ""], ["", "Svar", "Svar", "Light", "Noise"], rows=WIDE),
        ["Home", "Size", "Price", "Rate it Light", "Rate it Noise"],
    ),
}


@pytest.mark.parametrize("case", STACKS)
def test_the_labels_of_several_rows_are_joined(case):
    data, names = STACKS[case]
    table = read(data)
    assert (table.names(), table.frame.to_numpy().tolist()) == (names, WIDE)
    assert read(data, rules={"header_rows": True}).frame.equals(table.frame)
    assert read(data, rules={"header_rows": False}).names() != names


@pytest.mark.slow
@pytest.mark.parametrize("case", STACKS)
def test_every_reader_joins_them(case, tmp_path):
    data, names = STACKS[case]
    journey = Journey(tmp_path, "homes", data, names[-1]).assert_all_agree()
    one_row = [grid(names, rows=WIDE[:1]), *([lines(*data.splitlines()[:-29])] if isinstance(data, str) else [])]
    for new in one_row:
        assert_same_predictions(journey.predictions[:1], journey.scored(new)["prediction"])


def test_pandas_names_its_index_in_a_row_of_its_own():
    pivot = CLEAN.pivot_table(index="size", columns="town", values=["price"])
    table = read(pivot.to_csv())
    assert (table.rows, table.names()) == (len(pivot), ["size", "price Alder", "price Birch", "price Cedar"])
    table = read(lines("Price,Close,High", "Ticker,ACME,ACME", "Date,,", *LINES))
    assert (table.rows, table.names()) == (30, ["Date", "Close", "High"])


def test_each_row_may_name_its_own_columns():
    assert read(lines("town,size,", ",,price", *LINES)).frame.equals(read(TEXT).frame)


def test_a_survey_of_words_alone():
    answers = [[f"R{n}", town, "Bus" * (n % 2), "Car" * (n % 3 == 0), ""] for n, town in enumerate(CLEAN["town"])]
    table = read(grid(["Who", "Town", "Travel", "", ""], ["", "Response", "Bus", "Car", "Bike"], rows=answers))
    assert (table.rows, table.names()) == (30, ["Who", "Town", "Travel Bus", "Travel Car", "Travel Bike"])
    assert read(grid(["Q1", "Q2"], ["Who are you?", "Where from?"], rows=[row[:2] for row in answers])).rows == 30


def test_groups_over_names_that_suffice_are_only_offered():
    text = lines("Where,Figures,") + TEXT
    (offer,) = [note for note in read(text).notes if note.fix]
    assert read(text).names() == list(CLEAN)
    assert read(text, **dict(offer.fix.applied_to(ReadOptions()))).names() == [
        "Where town",
        "Figures size",
        "Figures price",
    ]


SPECTRA = np.random.default_rng(0).random((30, 5)).round(3).tolist()
SCALES = {
    "wavelengths": ["900", "925", "950", "975", "1000"],
    "descending fractions": ["3999.6", "3997.7", "3995.8", "3993.8", "3991.9"],
    "bands": ["443", "490", "560", "665", "842"],
    "days": ["2024-03-01", "2024-03-04", "2024-03-05", "2024-03-06", "2024-03-07"],
    "american days": ["1/22/20", "1/29/20", "2/5/20", "2/12/20", "2/19/20"],
    "bare days": ["20240131", "20240229", "20240331", "20240430", "20240531"],
    "hours": ["00:00", "06:00", "12:00", "18:00", "24:00"],
}


@pytest.mark.parametrize("scale", SCALES)
@pytest.mark.parametrize("first", [[], ["grain"]])
def test_a_scale_is_a_header(scale, first):
    names, rows = [*first, *SCALES[scale]], [["rye"] * len(first) + row for row in SPECTRA]
    for data in (grid(names, rows=rows), "Flour\n" + grid(names, rows=rows, sep=" "), workbook(data=[names, *rows])):
        table = read(data)
        assert (table.names(), table.frame.to_numpy().tolist()) == (names, rows)
    assert read(grid(names, rows=rows), rules={"numbered_header": False}).rows == 31


@pytest.mark.slow
@pytest.mark.parametrize("save", [lambda rows: grid(rows=rows), lambda rows: workbook(data=rows)], ids=["text", "book"])
def test_every_reader_takes_the_scale(save, tmp_path):
    names = [900.5, 925.5, 950.5, 975.5, 1000.5]
    journey = Journey(tmp_path, "flour", save([names, *SPECTRA]), "1000.5").assert_all_agree()
    assert_same_predictions(journey.predictions[:1], journey.scored(save([names, SPECTRA[0]]))["prediction"])


ALIKE = {
    "apostrophes": lines("who,n", "O'Neil,1", "d'Arc,2", "'tis,3", "the girls',4"),
    "a quoted title": lines("song,n", "'Heroes',1", "Changes,2", "Fame,3", "Kooks,4"),
    "guarded cells": lines("phone,n", "'+44 1,1", "'+44 2,2", "'+44 3,3"),
    "feet": lines("height,depth", "5',6'", "7',2'", "4',3'"),
    "a fence in a cell": lines("n,answer", '1,"Try', "```", "a", "b", "```", 'or so"', "2,no", "3,yes"),
    "a number sign for a name": lines("#,town,size", "1,Alder,5", "2,Birch,3", "3,Cedar,9"),
    "a number sign in a name": lines("# of rooms,town", "two,Alder", "one,Birch", "six,Cedar"),
    "a percent sign for a name": lines("%,town", "5,Alder", "7,Birch", "2,Cedar"),
    "colours": lines("code,name", "#f00,red", "#0f0,green", "#00f,blue"),
    "a handle": lines("@relation,n", "@ann,1", "@bob,2"),
    "a case without numbers": lines(HEADER, "Damson,not known,on request", *LINES),
    "estimates": lines(HEADER, "Upper Damson,ca. 5,about 7", *LINES),
    "repeated names": lines("town,score,score", "Damson,unknown,pending", *LINES),
    "repeated names over words": lines("who,tag,tag", "Ann,red,big", "Bob,blue,small", "Cy,green,thin"),
    "requests and responses": lines("kind,reply", "Response,Answer", "Request,Answer", "Response,None"),
    "questions as data": lines("asked,by", "Why so?,Ann", "How so?,Bob", "Who is?,Cy"),
}


@pytest.mark.parametrize("case", ALIKE)
def test_a_look_alike_is_read_as_pandas_reads_it(case):
    cells = cut(source := Source("t", ALIKE[case].encode()), ReadOptions())
    expected = pd.read_csv(io.StringIO(ALIKE[case]), dtype=str, keep_default_na=False)
    assert [list(cells.columns), *map(cells.row, range(cells.rows))] == [list(expected), *expected.to_numpy().tolist()]
    assert read_table(source).rows == len(expected)


@pytest.mark.parametrize("top", ["Sales,,", "Year:,2024,", "Exported,2024-07-01,", "Made by Ann, in May"])
def test_a_title_does_not_name_an_unnamed_index(top):
    assert read(lines(top, ",size,price", *LINES)).names() == ["Unnamed: 0", "size", "price"]


@pytest.mark.parametrize(
    "rows",
    [
        [[2, 4, 6], *([n % 7, n % 5 + 3, n * n % 9] for n in N)],
        [[n, n + 10, n + 20] for n in (900, *N)],
        [[1e6, 3e6, 4e6, 9e6, 2e7], *SPECTRA],
    ],
    ids=["by chance", "as all rows are", "a growing total"],
)
def test_an_evenly_spaced_row_of_data_is_data(rows):
    assert read(grid(rows=rows)).rows == 31


def test_an_exact_scale_is_a_header_over_values_of_its_own_size():
    rows = (np.array(SPECTRA)[:, :4] * 50).round(1).tolist()
    assert read("10,20,30,40\n" + grid(rows=rows)).names() == ["10", "20", "30", "40"]


def test_an_apostrophe_that_breaks_single_quotes_is_named():
    with pytest.raises(FoldwiseError, match=r"Line 3 has a stray quote \('\)"):
        read(lines("'who','n'", "'Ann','2'", "'O'Neil','1'"))


def test_a_comma_in_a_title_is_no_separator():
    assert read("Homes, as sold\n\n" + ALIGNED).frame.equals(read(TEXT).frame)


def test_a_comment_is_no_header():
    assert read("# key, value, unit, remark\n" * 300 + ALIGNED).names() == list(CLEAN)
    assert read(lines("# Provisional values", *SPACED)).names() == ["V0", "V1", "V2"]
    assert read(lines("# From: a buoy", "#YY size price", "#yr m m", *SPACED)).names() == ["#YY", "size", "price"]
    assert read(lines("# size price", *(f"{n + 1} {n % 7} {n % 4}" for n in N))).names() == ["#", "size", "price"]


@pytest.mark.parametrize("cell", ["'Alder, Upper'", "'Alder''s, Upper'", r"'Alder\'s, Upper'"])
def test_single_quotes_guard_a_separator(cell):
    table = read(lines(HEADER, *LINES[:3], f"{cell},1,2", *LINES[3:]))
    assert table.frame["town"][3] == ("Alder's, Upper" if "s" in cell else "Alder, Upper")


ODD_ARFF = lines(
    "@relation r", "@attribute 'home town' string", r"@attribute 'it\'s' {a,b}", "@attribute y real", "@data"
)
ODD_ROWS = [r"'Alder, 5%',a,1.5", "?,b,2.5", r"'Ann\'s',?,4"] * 9


def test_arff_has_quotes_and_gaps():
    frame = read(ODD_ARFF + lines(*ODD_ROWS)).frame[:3].astype(object).fillna("gap")
    assert frame.to_dict("list") == {
        "home town": ["Alder, 5%", "gap", "Ann's"],
        "it's": ["a", "b", "gap"],
        "y": [1.5, 2.5, 4],
    }


@pytest.mark.slow
def test_every_reader_takes_arffs_quotes_and_gaps_and_its_script_a_plain_copy(tmp_path):
    journey = Journey(tmp_path, "a.arff", ODD_ARFF + lines(*ODD_ROWS), "y").assert_all_agree()
    journey.table.frame.iloc[:, ::-1].to_csv(journey.path, index=False)
    journey.assert_all_agree()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (ARFF + "@data\n{0 Alder, 2 5}\n", "sparse ARFF"),
        (ARFF + "@attribute bag relational\n@attribute x real\n@end bag\n@data\na,1,2,'1'\n", "relational ARFF"),
        (ARFF, "lacks its @attribute or @data"),
        (ARFF + "@data\n", "no rows"),
        (ARFF + lines("@data", *LINES, "a,1,2,3"), "Line 37 has 4 fields"),
        ('```json\n[\n{"a": 1}\n]\n```', "JSON"),
    ],
    ids=range(6),
)
def test_a_refusal_names_the_cause(text, cause):
    with pytest.raises(FoldwiseError, match=cause):
        read(text)


@pytest.mark.parametrize("case", ["a fence", "a pipe table"])
def test_a_second_table_is_pointed_out(case):
    table = read(CASES[case][1] + "\nAnd another:\n\n" + CASES[case][1])
    assert table.rows == 30
    assert any(note.check and "several" in note.text for note in table.notes)


def test_commas_in_aligned_numbers_are_no_separator():
    table = read(lines("town size price", *(line.replace(".", ",") for line in SPACED)))
    pd.testing.assert_frame_equal(table.frame, read(TEXT).frame)


def test_long_cells_do_not_slow_the_search_for_the_separator():
    started = time.process_time()
    assert read(lines("Genes", "n,gene", *(f"{n},{'ACGT' * 7000}" for n in range(4)), '4,"lost, then found"')).rows == 5
    assert time.process_time() - started < 5


def test_a_backslash_may_escape_a_separator_or_be_part_of_a_path():
    assert (
        read(lines(HEADER, *(line.replace(",", r"\, Upper,", 1) for line in LINES))).frame["town"][0] == "Alder, Upper"
    )
    paths = [f"C:\\\\host\\{town}\\" for town in CLEAN["town"]]
    assert list(read(lines("path,n", *(f"{path},1" for path in paths))).frame["path"]) == paths


def test_a_large_file_in_another_archive_is_refused_by_its_kind(tmp_path, monkeypatch):
    monkeypatch.setattr(pieces, "PIECE_BYTES", 100)
    (path := tmp_path / "rows").write_bytes(bz2.compress(TEXT.encode()))
    with pytest.raises(FoldwiseError, match="bzip2"):
        next(pieces.pieces(path, ReadOptions()))


def test_polish_is_read_and_a_word_shown():
    towns = ["Gdańsk", "Łódź", "Kraków", "Białystok", "Toruń"] * 6
    table = read(CLEAN.assign(town=towns).to_csv(index=False).encode("cp1250"))
    assert list(table.frame["town"]) == towns
    assert "“Gdańsk”" in notes_of(table)
