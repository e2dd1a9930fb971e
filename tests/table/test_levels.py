"""One word typed in several ways is one level, unless case may carry meaning."""

import string

import numpy as np
import pandas as pd
import pytest

from core.table.options import ReadOptions
from tests.support import INPUTS, prepared, read
from tests.table.journey import Journey
from tests.table.test_values import column

OFF, ON = {"rules": {"letter_case": False}}, {"rules": {"letter_case": True}}


def levels(table):
    return set(table.frame["x"].cat.categories)


def typed(spellings):
    """A column that has the first spelling of each word most often."""
    words = [word.split("=") for word in spellings.split(",")]
    return [text for word in words for text in [word[0], *word] * 3], {word[0] for word in words}


@pytest.mark.parametrize(
    "spellings",
    [
        "Pass=pass=PASS,fail=Fail",
        "OK=ok=Ok,NG=ng",
        "M=m,F=f,X",
        "New York=New york,Rome",
        "McDonald=MCDONALD,Wendy",
        "pAsS=PaSS=paSS=PAss,FaIl=fAIL=faIL=FAiL",
        "Köln=KÖLN,Москва=москва",
        "A1=a1,B2=b2",
        "yes=Yes,no=NO,maybe",
    ],
)
def test_a_word_in_several_cases_has_its_commonest_spelling(spellings):
    cells, expected = typed(spellings)
    table = column([*cells, ""])
    (note,) = table.notes
    assert (levels(table), table.frame["x"].isna().sum()) == (expected, 1)
    assert (note.rule, note.check) == ("letter_case", False)
    assert levels(column(cells, **dict(note.fix.applied_to(ReadOptions()).model_dump(include={"columns"})))) == {*cells}


@pytest.mark.parametrize(
    "spellings",
    ["AA=Aa=aa", "AaBb=AABB=aabb", "AB=Ab=aB=ab", "CDe=cde=cDE", "A=a,B=b,F=f", "mW=MW,kW", "5 mW=5 MW", "Mbps=MBps"],
)
def test_it_is_only_offered_where_case_may_carry_meaning(spellings):
    cells, merged = typed(spellings)
    (note,) = (table := column(cells)).notes
    assert levels(table) == set(cells)
    assert (note.check, note.fix.label) == (True, "Merge the spellings")
    assert levels(column(cells, **ON)) == merged


def test_random_codes_stay_apart():
    random = np.random.default_rng(0)
    codes = ["".join(random.choice(list(string.ascii_letters), 6)) for _ in range(50)] + ["abcdef", "ABCDEF"]
    assert levels(column(codes * 3)) == set(codes)


@pytest.mark.parametrize(("usual", "rare", "slip"), [("A", "a", True), ("AA", "Aa", False), ("MW", "mW", False)])
def test_a_rare_spelling_is_a_slip_but_for_an_allele_or_a_prefix(usual, rare, slip):
    table = column([usual] * 50 + [rare] * 2 + ["other"] * 30)
    assert (rare not in levels(table), table.notes[0].check) == (slip, True)


@pytest.mark.parametrize(
    "spellings", ["yes=Yes=YES=Y,no=N", "Y=yes,no", "TRUE=yes,FALSE=f", "true=True=TRUE=tRUE,false=False=FALSE"]
)
def test_a_yes_and_a_no_in_many_spellings_are_a_boolean(spellings):
    cells, expected = typed(spellings)
    table = column([*cells, "NA"])
    assert (table.kinds["x"], levels(table), table.frame["x"].isna().sum()) == ("boolean", expected, 1)
    target = prepared(table, target="x")[0].target
    assert target.names[target.positive] == cells[0]
    before = column(cells, **OFF)
    assert (before.kinds["x"], levels(before)) == ("categorical", set(cells))


@pytest.mark.parametrize("words", ["yes no T", "N T F", "Y N F", "yes no None", "no N F"])
def test_other_words_are_no_yes_and_no(words):
    table = column(words.split() * 5)
    assert (table.kinds["x"], levels(table)) == ("categorical", set(words.split()))


def test_merge_and_booleans_do_not_need_the_rule():
    assert levels(column(["Aa", "Aa", "aa", "b.", "b", "b"], columns={"x": {"merge": True}}, **OFF)) == {"Aa", "b"}
    assert levels(column(["yes", "yes", "YES", "no"], **OFF)) == {"yes", "no"}


def test_spacing_is_still_only_pointed_out():
    table = column(["New York", "New York", "new york", "New  York", "Rome"])
    assert levels(table) == {"New York", "New  York", "Rome"}
    assert [note.fix.label for note in table.notes] == ["Merge them", "Keep them apart"]


@pytest.mark.parametrize("save", [pd.DataFrame.to_csv, pd.DataFrame.to_parquet])
@pytest.mark.slow
def test_every_reader_merges_alike(save, tmp_path):
    rows = pd.read_csv(INPUTS / "welds_result_spellings.csv")
    rows["shift"] = rows["shift"].mask(rows.index % 4 == 0, rows["shift"].str.upper())
    rows["checked"] = np.resize(["yes", "Y", "no", "N", "YES", None, "yes"], len(rows))
    journey = Journey(tmp_path, "welds", save(rows, index=False), "result").assert_all_agree()
    assert [name.lower() for name in sorted(journey.pipeline.classes_, key=str.lower)] == ["fail", "pass"]
    assert list(read(save(rows, index=False)).frame.nunique()[["shift", "checked"]]) == [2, 2]
