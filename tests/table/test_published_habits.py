"""Habits of published files that lie between the rules."""

import pandas as pd
import pyreadstat
import pytest

from tests.support import notes_of, read
from tests.table.cases import table_of
from tests.table.journey import Journey

ROWS = "".join(f"{1850 + i},{i % 12 + 1},{i}.5\n" for i in range(30))


def test_a_first_row_of_excuses_is_no_header():
    table = read("name,maths,physics,\nann,absent,absent,ill\n" + "".join(f"bo,{i},{i * 2},\n" for i in range(40)))
    assert (table.names()[:3], table.rows) == (["name", "maths", "physics"], 41)


def test_a_sentence_above_aligned_text_is_no_header():
    titles = (
        "Oxford\nEstimated data is marked with a star after the value\nSunshine is taken from a sensor on the roof\n"
    )
    table = read(titles + ("yyyy,mm,tmax\n" + ROWS).replace(",", "   "))
    assert (table.names(), table.rows) == (["yyyy", "mm", "tmax"], 30)


def test_an_empty_comment_below_the_header_is_no_row():
    assert read("# Source: the office\n#\n# year,month,heat\n#\n" + ROWS).rows == 30


@pytest.mark.parametrize(
    "cells",
    [
        ["Ja", "ja", "J", "Nein", "nein", "N"],
        ["Oui", "oui", "O", "Non", "N"],
        ["Sí", "si", "No"],
        ["1", "0", "yes", "no"],
    ],
    ids=str,
)
def test_a_yes_and_a_no_in_many_spellings_are_two_levels(cells):
    column = table_of(cells * 3).frame["x"]
    yes = [cell[0] in "JjOoSs1y" for cell in cells * 3]
    assert pd.crosstab(column, pd.Series(yes)).astype(bool).sum().tolist() == [1, 1]
    assert column.nunique() == 2


def test_the_note_on_an_encoding_shows_each_foreign_letter():
    data = ("town,n\n" + "Málaga,1\nA Coruña,2\n" * 5).encode("cp1252")
    assert all(word in notes_of(read(data)) for word in ("laga", "A Coru"))


def test_an_spss_duration_goes_on_past_a_day(tmp_path):
    rows = pd.DataFrame({"elapsed": [3600.0 * hours for hours in range(2, 62, 2)], "y": [i + 0.5 for i in range(30)]})
    pyreadstat.write_sav(rows, str(path := tmp_path / "made.sav"), variable_format={"elapsed": "TIME11"})
    journey = Journey(tmp_path, "t.sav", path.read_bytes(), "y").assert_all_agree()
    assert list(journey.table.frame["elapsed"]) == list(rows["elapsed"])
