import numpy as np
import pandas as pd
import pytest

from core.errors import FoldwiseError
from core.table.options import ReadOptions
from tests.support import FAULTS, bundle_of, notes_of, pipeline_of, read, recipe

nan = np.nan


def column(cells, others=None, **options):
    frame = pd.DataFrame({"x": cells, "kind": [f"k{i % 2}" for i in range(len(cells))], **(others or {})})
    return read(frame, header_row=1, **options)


def through_the_pickle(table, cells):
    """The cells after the exported pipeline's own typing."""
    pipeline = pipeline_of(bundle_of(table, recipe()))
    return pipeline["front"][:2].transform(pd.DataFrame({"x": cells, "kind": "k0"}))["x"]


NUMBERS = [
    (["1,5", "2,25", "-3"], [1.5, 2.25, -3]),
    (["1.234,5", "12.345.678,25", "7"], [1234.5, 12345678.25, 7]),
    (["1,234.5", "12,345,678", "7"], [1234.5, 12345678, 7]),
    (["1 234,5", "12\u00a0345,25", "7"], [1234.5, 12345.25, 7]),
    (["1'234.5", "2'000'000", "7"], [1234.5, 2e6, 7]),
    (["12,34,567", "1,23,45,678.5", "7"], [1234567, 12345678.5, 7]),
    (["$1,200.50", "-$3", "($4.25)"], [1200.5, -3, -4.25]),
    (["12,50 €", "7 €", "3,00- €"], [12.5, 7, -3]),
    (["7.4%", "12 %", "0"], [7.4, 12, 0]),
    (["5.5 kg", "12 kg", "3kg"], [5.5, 12, 3]),
    (["  1.5 ", "\t2", "+3"], [1.5, 2, 3]),
    (["１２．５", "３", "−4"], [12.5, 3, -4]),
    (["1e3", "1.5E-2", ".5"], [1000, 0.015, 0.5]),
    (["1", "?", "null", "NA", "-", "", "#DIV/0!", "2"], [1, nan, nan, nan, nan, nan, nan, 2]),
    (["1", "inf", "-inf"], [1, np.inf, -np.inf]),
    (["0.1234567890123456789", "0", "01.5"], [0.1234567890123456789, 0, 1.5]),
]


@pytest.mark.parametrize(("cells", "values"), NUMBERS, ids=lambda each: str(each[0]))
def test_numbers(cells, values):
    table = column(cells)
    np.testing.assert_array_equal(table.frame["x"], values)
    np.testing.assert_array_equal(through_the_pickle(table, cells), values)
    np.testing.assert_array_equal(through_the_pickle(table, values), values)


DATES = [
    ["2024-03-04", "2024-12-25"],
    ["2024/3/4", "2024/12/25"],
    ["04/03/2024", "25/12/2024"],
    ["3/4/2024", "12/25/2024"],
    ["04.03.24", "25.12.24"],
    ["4 Mar 2024", "25 December 2024"],
    ["March 4, 2024", "Wed, Dec 25, 2024"],
    ["04-Mar-24", "25-DEC-24"],
    ["04MAR2024", "25DEC2024"],
    ["20240304", "20241225"],
    ["20240304.0", "20241225.0"],
    ["2024年3月4日", "2024年12月25日"],
    ["2024-03-04T00:00:00Z", "2024-12-25T00:00:00+02:00"],
    ["3/4/2024 12:00 AM", "12/25/2024"],
    ["2024-03-04", "25/12/2024"],
]


@pytest.mark.parametrize("cells", DATES, ids=str)
def test_dates(cells):
    table = column([*cells, "null", ""])
    expected = [pd.Timestamp("2024-03-04"), pd.Timestamp("2024-12-25"), pd.NaT, pd.NaT]
    assert list(table.frame["x"]) == expected
    assert list(through_the_pickle(table, [*cells, "null", None])) == expected
    assert list(through_the_pickle(table, cells[:1])) == expected[:1]
    assert list(through_the_pickle(table, expected)) == expected


def test_the_twelve_hour_clock():
    cells = [f"1/13/2024 {hour}:05:09 {half}" for half in ("AM", "PM") for hour in (12, *range(1, 12))]
    assert list(column(cells).frame["x"].dt.hour) == list(range(24))


def test_an_ambiguous_date_names_its_column_and_one_click_turns_it():
    cells = ["01/02/2024", "03/04/2024"]
    (note,) = column(cells).notes
    assert note.check
    assert note.columns == ("x",)
    assert column(cells).frame["x"][0] == pd.Timestamp("2024-02-01")
    turned = column(cells, columns=note.fix.applied_to(ReadOptions()).columns)
    assert turned.frame["x"][0] == pd.Timestamp("2024-01-02")


def test_another_column_settles_the_order():
    table = column(["01/02/2024", "03/04/2024"], {"end": ["01/20/2024", "03/05/2024"]})
    assert table.frame["x"][0] == pd.Timestamp("2024-01-02")


def test_a_column_never_mixes_orders():
    table = column(["13/01/2024", "01/13/2024", "02/03/2024"])
    assert table.kinds["x"] == "categorical"
    assert "not all in one order" in notes_of(table)


@pytest.mark.parametrize(("trained", "reason"), [("2024-03-04", "not ISO8601"), ("4 Mar 2024", "order unknown")])
def test_a_pickle_does_not_guess_an_order_that_training_never_settled(trained, reason):
    with pytest.raises(ValueError, match=reason):
        through_the_pickle(column([trained, "2024-12-25"]), ["03/04/2024"])


def test_an_ambiguous_number_names_its_column():
    cells = ["1,234", "5,678", "12"]
    assert list(column(cells).frame["x"]) == [1234, 5678, 12]
    assert [note.columns for note in column(cells).notes if note.check] == [("x",)]
    assert list(column(cells, decimal=",").frame["x"]) == [1.234, 5.678, 12]
    assert list(column(cells, {"y": ["1,5", "2", "3"]}).frame["x"]) == [1.234, 5.678, 12]


def test_a_point_is_thousands_only_beside_decimal_commas():
    assert not column(["1.234", "5.678"]).notes
    table = column(["1.234", "5.678"], {"y": ["1,5", "2"]})
    assert list(table.frame["x"]) == [1234, 5678]
    assert [note.columns for note in table.notes if note.check] == [("x",)]


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (["$5", "€6", "$7"], "mixes “$” and “€”"),
        (["5%", "0.06", "7%"], "only some"),
        (["1.5", "2,5", "3.25", "4,75"], "decimal points and commas"),
        (["007", "12", "130"], "leading zeros"),
        (["404848931130078087", "844823397496037515"], "long codes"),
        (["0", "1", "2", "3+"] * 5, "“3+”"),
    ],
)
def test_what_is_not_safely_a_number_is_kept_as_written(cells, cause):
    table = column(cells)
    assert list(table.frame["x"]) == cells
    assert cause in notes_of(table)


def test_odd_cells_are_named():
    cells = [f"{i}.5" for i in range(40)]
    cells[6], cells[20] = "ca. 7", "7 or 8"
    table = column(cells)
    assert table.frame["x"].isna().sum() == 2
    assert "“ca. 7” and “7 or 8”; the first in data row 7" in notes_of(table)
    assert through_the_pickle(table, cells).equals(table.frame["x"])


def test_na_is_a_gap_among_categories_only_where_numbers_use_it():
    cells = ["NA", "ZA", "None", "null"]
    assert list(column(cells).frame["x"].isna()) == [False, False, False, True]
    numbers = {"n": ["1", "NA", "3", "4"]}
    table = column(cells, numbers)
    assert list(table.frame["x"].isna()) == [True, False, False, True]
    assert "“x”: read “NA” and “null” as missing" in notes_of(table)
    assert not column(cells, numbers, columns={"x": {"missing": []}}).frame["x"].isna().any()


@pytest.mark.parametrize("key", ["missing", "also_missing"])
def test_a_columns_second_marker_leaves_the_first_a_gap(key):
    table = read((FAULTS / "two_markers.csv").read_bytes(), columns={"a": {key: ["-999"]}})
    expected = pd.read_csv(FAULTS / "two_markers.csv", na_values=["-999"])["a"]
    np.testing.assert_array_equal(table.frame["a"], expected)


def test_a_columns_markers_add_to_the_files_or_replace_them_among_categories():
    cells = ["a", "null", "none given", "unknown"]

    def gaps(**own):
        return list(column(cells, missing=["unknown"], columns={"x": own}).frame["x"].isna())

    assert gaps(also_missing=["none given"]) == [False, True, True, True]
    assert gaps(missing=["none given"]) == [False, False, True, False]


def test_a_marker_of_the_users_own():
    table = column(["1", "-999", "-999.0", "4"], missing=["-999"])
    np.testing.assert_array_equal(table.frame["x"], [1, nan, nan, 4])
    np.testing.assert_array_equal(through_the_pickle(table, [1, -999]), [1, nan])


@pytest.mark.parametrize("cells", [["TRUE", "false", "", "True"], ["yes", "No", "NA", "Yes"], ["Y", "N", "?", "Y"]])
def test_booleans_with_gaps(cells):
    table = column(cells)
    assert table.kinds["x"] == "boolean"
    assert (table.frame["x"].nunique(), table.frame["x"].isna().sum()) == (2, 1)


def test_near_twins_are_pointed_out_and_merged_in_the_pickle_too():
    cells = ["New York", "new york", "New  York", "New York", "Rome"]
    (note,) = (note for note in column(cells).notes if note.check)
    merged = column(cells, columns=note.fix.applied_to(ReadOptions()).columns)
    assert list(merged.frame["x"]) == ["New York"] * 4 + ["Rome"]
    assert list(through_the_pickle(merged, cells)) == ["New York"] * 4 + ["Rome"]


def test_kinds():
    rows = range(30)
    frame = pd.DataFrame(
        {
            "customer_id": [1000 + i for i in rows],
            "ShopID": [i % 3 for i in rows],
            "paid": [i * 3 for i in rows],
            "year": [1990 + i for i in rows],
            "version": [f"1.2.{10 + i % 3}" for i in rows],
            "review": [f"it was rather good on day {i}" for i in rows],
        }
    )
    assert list(read(frame).kinds.values()) == [
        "identifier",
        "categorical",
        "numeric",
        "numeric",
        "categorical",
        "text",
    ]


@pytest.mark.parametrize("kind", ["numeric", "datetime", "boolean"])
def test_a_kind_that_cannot_hold_is_refused(kind):
    with pytest.raises(FoldwiseError, match="“x” cannot be"):
        column(["red", "green", "blue"], columns={"x": {"kind": kind}})


def test_a_long_column_of_ids_has_the_type_that_pandas_would_give_it():
    ids = [f"id{number}" for number in range(60_000)]
    column = read(pd.DataFrame({"id": ids})).frame["id"]
    assert column.dtype == pd.CategoricalDtype(ids)
    assert column.tolist() == ids
