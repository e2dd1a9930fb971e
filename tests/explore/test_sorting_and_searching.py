"""The grid's order and its search, against pandas and plain Python."""

import numpy as np
import pandas as pd
import pytest

from core.explore.searching import search
from core.explore.sorting import Order, in_order
from core.figures.tables import page_table, unit_of_dates
from core.portable.ordering import natural_order
from core.table.options import ColumnOptions, ReadOptions
from core.table.read import read_table
from core.table.source import Source
from tests.support import read

ROWS = 300


@pytest.fixture(scope="module")
def table():
    random = np.random.default_rng(0)
    words = ["size 2", "Size 10", "size 02", "-3", "2.5", "10", "apple", "Äpfel", "B", "a1b20", "a1b3", "a.*"]
    columns = {
        "amount": random.choice([-np.inf, -2.5, -0.0, 0.0, 1e-9, 3, 2024, 1234567.125, np.inf], ROWS),
        "spread": random.normal(size=ROWS),
        "day": pd.Timestamp("1965-01-01") + pd.to_timedelta(random.integers(0, 40, ROWS) * 200, "D"),
        "moment": pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(0, 9, ROWS) * 12, "h"),
        "word": random.choice(words, ROWS),
        "user_id": random.integers(1, 2000, ROWS).astype(str),
        "long_id": [f"900719925474099{each}" for each in random.integers(20, 99, ROWS)],
    }
    frame = pd.DataFrame(columns).mask(random.random((ROWS, len(columns))) < 0.15).assign(empty=None)
    options = ReadOptions(columns={"word": ColumnOptions(kind="categorical")})
    return read_table(Source("t.csv", frame.to_csv(index=False).encode()), options)


def by_pandas(table, rows, order):
    column = table.frame[order.column].iloc[rows]
    if column.dtype == "category":
        column = column.cat.reorder_categories(sorted(column.cat.categories, key=natural_order))
    return column.sort_values(ascending=not order.descending, kind="stable").index.tolist()


@pytest.mark.parametrize("descending", [False, True])
def test_every_page_is_that_of_a_stable_sort_with_gaps_last(table, descending):
    random = np.random.default_rng(1)
    for name in table.kinds:
        order = Order(name, descending)
        for rows in (np.arange(ROWS), random.permutation(ROWS)[:77], np.arange(0)):
            wanted = by_pandas(table, rows, order)
            assert in_order(table, rows, order).tolist() == wanted, name
            for start in range(0, ROWS + 20, 19):
                assert in_order(table, rows, order, slice(start, start + 19)).tolist() == wanted[start : start + 19]


def whole_page(table):
    return page_table(table, np.arange(table.rows), {name: unit_of_dates(table, name) for name in table.kinds})


def test_a_page_shows_true_values_under_the_rows_numbers(table):
    page = whole_page(table)
    assert page.index.tolist() == list(range(1, ROWS + 1))
    assert {"2024", "1234567.125", "1e-9", "-inf"} <= set(page["amount"])
    assert [float(each) for each in page["spread"].dropna()] == table.frame["spread"].dropna().tolist()
    assert page["day"].dropna().tolist() == table.frame["day"].dropna().dt.strftime("%Y-%m-%d").tolist()
    assert "2024-01-02 00:00:00" in set(page["moment"])
    assert (page.isna().to_numpy() == table.frame.isna().to_numpy()).all()


@pytest.mark.parametrize("text", ["SIZE", "äp", ".*", "2024", "-0", "12:00", "inf", "nan", "e-9", "99", "absent"])
def test_the_search_finds_what_the_grid_shows(table, text):
    among = np.arange(ROWS) % 3 > 0
    holds = whole_page(table).map(lambda cell: isinstance(cell, str) and text.lower() in cell.lower())[among]
    found = search(table, text, among)
    assert (found.rows + 1).tolist() == holds.index[holds.any(axis=1)].tolist()
    assert list(found.columns) == holds.columns[holds.any()].tolist()


def test_the_search_takes_numbers_and_dates_as_the_file_writes_them():
    table = read("Tag;Betrag;Ort\n17.11.2023;1.399,05;a\n01.02.2023;12,5;12,5 km\n02.01.2023;7,25;c\n")
    found = {text: search(table, text, np.ones(3, dtype=bool)) for text in ("1.2.2023", "1.399,05", "1399.05", "12,5")}
    assert [each.rows.tolist() for each in found.values()] == [[1], [0], [0], [1]]
    assert found["12,5"].columns == ("Betrag", "Ort")
