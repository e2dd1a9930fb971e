"""Totals rows that the sums prove, wherever they are, and rows that only share their labels."""

from itertools import product

import pandas as pd
import pytest

from core.recipe.recipe import Recipe
from core.storage.project import reopened
from core.table.read import read_table
from core.table.source import Source
from tests.support import read, recipe
from tests.table.books import workbook

HEADER = ["shop", "w", "v", "y"]
ROWS = [["ab"[n % 2], w, v, 2 * w + v] for n in range(24) for w, v in [(n * 7 % 19 + 1, n * n % 23 + 2)]]
FIRST, SECOND = ROWS[:10], ROWS[10:]


def total(rows, label="Total"):
    return [label, *(sum(row[i] for row in rows) for i in (1, 2, 3))]


def saved(rows, how="text"):
    if how == "workbook":
        return workbook(data=[HEADER, *rows])
    if how == "parquet":
        return pd.DataFrame(rows, columns=HEADER).to_parquet()
    return pd.DataFrame(rows, columns=HEADER, dtype=object).to_csv(index=False).encode()


TOTAL = total(ROWS)
AVERAGE = ["Average", *(round(each / len(ROWS), 1) for each in TOTAL[1:])]
SUBTOTALS = [*FIRST, total(FIRST, "Subtotal"), *SECOND, total(SECOND, "Subtotal")]
FILES = {
    "total": [*ROWS, TOTAL],
    "unlabelled": [*ROWS, total(ROWS, None)],
    "average": [*ROWS, TOTAL, AVERAGE],
    "average first": [*ROWS, AVERAGE, TOTAL],
    "two exports": [*FIRST, total(FIRST), HEADER, *SECOND, total(SECOND)],
    "one of two has a total": [*FIRST, total(FIRST), *SECOND],
    "subtotals": [*SUBTOTALS, total(ROWS, "Grand total")],
    "subtotals and a bare sum": [*SUBTOTALS, total(ROWS, None)],
    "first": [TOTAL, *ROWS],
    "first, under any name": [total(ROWS, "England"), *ROWS],
    "first, and subtotals": [TOTAL, *SUBTOTALS],
    "named subtotals": [*FIRST, total(FIRST, "North Total"), *SECOND, total(SECOND, "South Total")],
}


@pytest.mark.parametrize(
    ("what", "how"),
    # A Parquet column cannot hold a header among its numbers.
    [each for each in product(FILES, ("text", "workbook", "parquet")) if each != ("two exports", "parquet")],
)
def test_proven_totals_are_left_out_and_one_click_brings_them_back(what, how):
    table = read(data := saved(FILES[what], how))
    assert table.frame.to_numpy().tolist() == ROWS
    note = next(note for note in table.notes if note.text.startswith("Left out") and "totals" in note.text)
    kept = read_table(Source("t", data), note.fix.applied_to(recipe().read))
    assert kept.rows == len([row for row in FILES[what] if row is not HEADER])


@pytest.mark.parametrize("label", ["Total", "Total Recall", "All", "average"])
@pytest.mark.parametrize("at", [0, 2, 12, 24])
def test_a_real_row_with_such_a_label_stays_beside_a_total(label, at):
    rows = [*ROWS[:at], [label, 3, 4, 10], *ROWS[at:]]
    assert read(saved(rows)).rows == 25
    assert read(saved([*rows, total(rows, "Grand total")])).frame.to_numpy().tolist() == rows


def test_a_first_total_that_does_not_add_up_is_pointed_out():
    table = read(data := saved([["Total", 900, 900, 900], *ROWS]))
    (note,) = table.notes
    assert (table.rows, read_table(Source("t", data), note.fix.applied_to(recipe().read)).rows) == (25, 24)


def test_a_first_total_may_stand_below_units_or_have_a_twin_at_the_end():
    assert read(saved([[None, "kg", "m", "EUR"], TOTAL, *ROWS])).frame.to_numpy().tolist() == ROWS
    assert read(saved([TOTAL, *ROWS, TOTAL])).frame.to_numpy().tolist() == ROWS


def test_a_film_among_subtotals_stays():
    first = [["Total Recall", 3, 4, 10], *FIRST]
    data = saved([*first, total(first), *SECOND, total(SECOND)])
    assert read(data).frame.to_numpy().tolist() == [*first, *SECOND]


@pytest.mark.parametrize("sign", [1, -1])
def test_totals_far_down_a_long_file(sign):
    rows = [[shop, sign * w, sign * v, sign * y] for shop, w, v, y in ROWS] * 20
    assert read(saved([*rows, total(rows), *rows, total(rows)])).rows == 960
    assert read(saved([*rows, total(rows[:5]), *rows])).rows == 961


def test_a_year_that_repeats_or_a_count_that_starts_is_no_sum():
    pairs = "".join(f"{who},{year},{year % 7 + len(who)}\n" for year in range(2000, 2020) for who in ("Women", "All"))
    assert read(f"who,year,rate\n{pairs}").rows == 40
    assert read("id,rank,firm\n1,1,Shell\n2,2,BP\n3,3,Total\n4,4,Eni\n5,5,Aral\n").rows == 5


def test_subtotals_that_do_not_add_up_are_pointed_out():
    data = saved([*FIRST, ["Subtotal", 1, 2, 3], *SECOND, ["Total", 4, 5, 6]])
    options = recipe().read
    for note in read(data).notes:
        options = note.fix.applied_to(options)
    assert (read(data).rows, read_table(Source("t", data), options).rows) == (26, 24)


def test_a_first_row_of_unknowns_or_nulls_is_data():
    assert read(saved([[None, "unknown", "unknown", None], *ROWS])).rows == 25
    assert read(saved([[None] * 4, *ROWS], "parquet")).rows == 25


@pytest.mark.parametrize(
    ("what", "how", "drop", "rows"),
    [
        ("total", "parquet", [], 25),
        ("average", "text", [], 26),
        ("average", "text", ["totals"], 25),
        ("two exports", "text", [], 27),
        ("two exports", "text", ["totals"], 27),
        ("subtotals", "text", ["totals"], 26),
        ("named subtotals", "text", ["totals"], 26),
    ],
)
def test_stored_work_keeps_the_rows_that_it_had(what, how, drop, rows):
    data, written = saved(FILES[what], how), {"version": 1, "read": {"drop": drop}, "target": "y"}
    assert reopened({"version": 1, "name": "t", "at": 0, "recipes": [written]}, Source("t", data)).table.rows == rows
    assert read_table(Source("t", data), Recipe.from_data(written | {"seen": {"w": "numeric"}}).read).rows == rows
