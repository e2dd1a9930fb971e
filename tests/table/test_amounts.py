"""The rules for amounts, times, codes, tick boxes and sentinels: where each fires, and where it must not."""

import datetime
import io

import numpy as np
import pandas as pd
import pytest

from tests.support import assert_same_predictions, exported, notes_of, read, recipe
from tests.table.cases import offers_of, reversed_by_click, rules_of, table_of, typing_of
from tests.table.journey import Journey

nan = np.nan
MANY = [f"{i}.5" for i in range(1, 15)]
VALUES = [i + 0.5 for i in range(1, 15)]

AMOUNTS = [
    ("short_amounts", ["$150K", "$24.6M", "$1.2B", "$900", "-$3k"], [150e3, 24.6e6, 1.2e9, 900, -3e3]),
    ("short_amounts", ["£5m", "£1.25bn", "(£20k)", "£1,234k"], [5e6, 1.25e9, -20e3, 1234e3]),
    ("short_amounts", ["5,6 Mio. €", "120 Tsd. €", "1.234,5 Mio. €"], [5.6e6, 120e3, 1234.5e6]),
    ("short_amounts", ["1.2k", "950", "3M", "12k"], [1200, 950, 3e6, 12e3]),
    ("short_amounts", ["3 million", "1.5 billion", "800 thousand"], [3e6, 1.5e9, 8e5]),
    ("short_amounts", ["₹5.5 Lakh", "₹1.2 Cr", "₹80,000"], [5.5e5, 1.2e7, 8e4]),
    ("short_amounts", ["1.2万", "3500", "2亿"], [12e3, 3500, 2e8]),
    ("short_amounts", ["$22.2 m", "$33.9 b", "$5 m"], [22.2e6, 33.9e9, 5e6]),
    ("short_amounts", ["5.4 m", "23.5 bn", "7 m"], [5.4e6, 23.5e9, 7e6]),
    ("own_unit", ["1.67m", "1.8m", "2m"], [1.67, 1.8, 2]),
    ("zero_dash", ["4,907.95", "-", "(12.50)"], [4907.95, 0, -12.5]),
    ("limits", [*MANY, "<0.1", "ND", "n.n."], [*VALUES, 0.1, 0, 0]),
    ("sentinel", [*MANY, "-999.25"], [*VALUES, nan]),
    ("sentinel", [*MANY, *["-200"] * 3], [*VALUES, nan, nan, nan]),
    ("sentinel", ["1", "3", "5", "-9", "-9"], [1, 3, 5, nan, nan]),
    ("time_of_day", ["15:30 Uhr", "9:45 Uhr"], [15.5, 9.75]),
    ("time_of_day", ["10h30", "9h45"], [10.5, 9.75]),
    ("own_unit", ["125.5 bhp", "80 bhp", "", "74bhp", "90 BHP"], [125.5, 80, nan, 74, 90]),
    ("own_unit", ["1,197 CC", "12,498.5 CC", "998 CC"], [1197, 12498.5, 998]),
    ("own_unit", ["5,5 µg/m³", "12,25 µg/m³", "3 µg/m³"], [5.5, 12.25, 3]),
    ("own_unit", ["1 bedroom", "2 bedrooms", "3 bedrooms"], [1, 2, 3]),
    ("own_unit", ["850 sq ft", "1200 sq ft", "990 sq ft"], [850, 1200, 990]),
    ("own_unit", ["5.4 l/100km", "7 l/100km", "6.1 l/100km"], [5.4, 7, 6.1]),
    ("own_unit", ["273.5 K", "280 K", "301.2 K"], [273.5, 280, 301.2]),
    ("own_unit", ["Rs. 500", "Rs. 1,250.50", "Rs. 80"], [500, 1250.5, 80]),
    ("own_unit", ["₱500.25", "₱1,250", "₱80"], [500.25, 1250, 80]),
    ("flags", ["78.4 e", ":", "80.8", ": c", "53.9 bep"], [78.4, nan, 80.8, nan, 53.9]),
    ("flags", ["1200", ":", "1350 p", "990"], [1200, nan, 1350, 990]),
    ("flags", ["12,5 p", "13,25", "9,5 e"], [12.5, 13.25, 9.5]),
    ("flags", ["1,200.5[3]", "14*", "15", "16 (p)"], [1200.5, 14, 15, 16]),
    ("zero_dash", ["$(8,554.82)", "$1,944.80", "$-", "$ -"], [-8554.82, 1944.8, 0, 0]),
    ("zero_dash", ["73,- €", "12,50 €", "1.200,– €", "- €"], [73, 12.5, 1200, 0]),
    ("zero_dash", ["73,-", "12,-", "8,-"], [73, 12, 8]),
    ("zero_dash", ["CHF 1'200.–", "CHF 12.50"], [1200, 12.5]),
    ("zero_dash", ["Free", "$4.99", "$0.99"], [0, 4.99, 0.99]),
    ("limits", [*MANY, "<0.5", "< 0.5", ">100", "≤0.1", "<LOD"], [*VALUES, 0.5, 0.5, 100, 0.1, 0]),
    ("limits", [*MANY, "T", "T", "trace"], [*VALUES, 0, 0, 0]),
    ("limits", ["0", "1", "2", "3", "4", "5+", "5+"], [0, 1, 2, 3, 4, 5, 5]),
    ("placeholder", [*MANY, *["on request"] * 20, "On Request", "sold?"], [*VALUES, *[nan] * 22]),
    ("sentinel", [*MANY, "-999", "-999.0", "-9999"], [*VALUES, nan, nan, nan]),
    ("sentinel", ["1", "2", "5", "99", "99"], [1, 2, 5, nan, nan]),
    ("sentinel", ["-12.5", "3", "24", "-99.9", "9999.9", "9999.9"], [-12.5, 3, 24, -99.9, nan, nan]),
    ("sentinel", ["0", "52000", "99", "-999"], [0, 52000, 99, nan]),
    ("tick_box", ["1", "", "", "1", "NA"], [1, 0, 0, 1, 0]),
    ("tick_box", ["1.0", "", "", "1.0", ""], [1, 0, 0, 1, 0]),
    ("tick_box", ["3", "", "", "3", ""], [3, 0, 0, 3, 0]),
    ("durations", ["4:44:07", "2:13:35", "26:00:00.5", ""], [17047, 8015, 93600.5, nan]),
    ("durations", ["1:02:03", "0:59:00", "2:00:00", "3:00:00", "DNF", "DNS"], [3723, 3540, 7200, 10800, nan, nan]),
    ("durations", ["1h 30m", "2 hrs 5 mins", "45m", "1h05min", "1 day 2 hours"], [5400, 7500, 2700, 3900, 93600]),
    ("durations", ["PT1H30M", "PT45S"], [5400, 45]),
    ("durations", ["1 days 02:00:00", "0 days 00:00:30", "2 days, 0:00:01"], [93600, 30, 172801]),
    ("minutes", ["59:30", "1:02:11", "19:05"], [3570, 3731, 1145]),
    ("minutes", ["1:23.45", "1:19,5", "2:01"], [83.45, 79.5, 121]),
    ("minutes", ["23:50", "24:10:00", "31:05:00"], [1430, 1450, 1865]),
    ("time_of_day", ["15:30", "09:45", "0:00", "23:15:00"], [15.5, 9.75, 0, 23.25]),
    ("time_of_day", ["3:30 PM", "12:15 am", "12:30 PM", "9 am", "11:45:00 p.m."], [15.5, 0.25, 12.5, 9, 23.75]),
]


@pytest.mark.parametrize(("rule", "cells", "values"), AMOUNTS, ids=lambda each: str(each[-2:]))
def test_amounts_in_the_app_and_in_the_pickle(rule, cells, values):
    table = table_of(cells)
    assert rule in rules_of(table)
    typing = typing_of(table)
    for found in (table.frame["x"], typing(cells), typing(values), [typing([cell])[0] for cell in cells[-2:]]):
        np.testing.assert_allclose(found, values[-len(found) :], rtol=1e-12)


@pytest.mark.parametrize(("rule", "cells", "values"), AMOUNTS, ids=lambda each: str(each[-2:]))
def test_one_click_reverses_a_rule_and_the_next_takes_it_again(rule, cells, values):
    table = table_of(cells, **reversed_by_click(table_of(cells), rule))
    assert rule not in rules_of(table)
    assert rule in offers_of(table)
    assert table.kinds["x"] != "numeric" or not np.allclose(table.frame["x"], values, equal_nan=True)


LABELS = [
    ("x", ["2wd", "4wd"]),
    ("x", ["4th", "5th", "6th", "7th", "8th", "9th", "10th"]),
    ("x", ["4K", "8K", "2K"]),
    ("x", ["<=50K", ">50K"]),
    ("x", ["12A", "12B", "14B", "3C", "9K", "20M", "4B", "7B", "8B"]),
    ("x", ["1B", "2B", "3B", "4", "5", "6"]),
    ("x", ["12 b", "14", "16", "3 b", "7 c"]),
    ("x", ["<18", "18-25", "26-40", ">65"]),
    ("x", ["150:20", "30:5", "0.95", "200:30"]),
    ("x", ["2:1", "0:0", "3:2"]),
    ("x", ["Room 1", "Room 2", "Room 3", "Room 4"]),
    ("x", ["1", "2", "3", "other"]),
    ("x", ["5 mW", "7 MW", "9 mW", "11 MW"]),
    ("x", ["26.4 h", "66.2 d", "3.5 d", "7 h"]),
    ("x", [*(f"{i}00m" for i in range(1, 10)), "3 km"]),
    ("balance", ["737.43 Cr", "711.19", "12.50 Cr", "80.00"]),
    ("tenor", ["3M", "6M", "12M"]),
    ("seat", ["17K", "28M", "3K", "4M", "12K", "9M"]),
    ("x", ["5 kg", "700 g", "2 kg"]),
]


@pytest.mark.parametrize(("name", "cells"), LABELS, ids=str)
def test_labels_stay_labels(name, cells):
    table = table_of(cells * 3, name)
    assert list(table.frame[name]) == cells * 3
    assert rules_of(table) == offers_of(table) == []


NUMBERS = [
    ("price", ["199", "499", "999", "999", "299"]),
    ("balance", ["-999", "-450", "1200", "3000"]),
    ("x", ["2024", "2024", "2024", "2024", ""]),
    ("lines_of_code", ["12000", "35000", "9000"]),
    ("income by zip", ["52000", "35000", "91000"]),
    ("IncomeTaxCode", ["172", "243", "1500"]),
    ("otherTaxCode", ["237.5", "305.25", "412"]),
    ("c_section", ["12.5", "8.3", "12.5", "8.3"]),
    ("zip_size", ["52000", "35000", "91000"]),
    ("age_at_diagnosis", ["51.5", "60.25", "51.5", "60.25"]),
    ("diagonal", ["15.6", "13.3", "15.6", "13.3"]),
    ("heading", ["008.45", "120.00", "359.90"]),
    ("x", ["2.50", "3.10", "4.75"]),
]


@pytest.mark.parametrize(("name", "cells"), NUMBERS, ids=str)
def test_numbers_stay_numbers(name, cells):
    table = table_of(cells, name)
    np.testing.assert_array_equal(table.frame[name], pd.to_numeric(pd.Series(cells)))
    assert rules_of(table) == offers_of(table) == []


CODES = [
    ("dotted_codes", "x", ["008.45", "250.00", "250.0", "401.9"]),
    ("dotted_codes", "x", ["1.1", "1.2", "1.10", "2.1"]),
    ("dotted_codes", "icd9", ["428.0", "401.9", "250.01"]),
    ("dotted_codes", "diag_1", ["428", "401.9", "V45", "250.83"]),
    ("named_codes", "zip_code", ["94110", "30301", "98101"]),
    ("named_codes", "CustomerPostcode", ["2000", "3141"]),
    ("named_codes", "PLZ", ["80331", "10115", "20095"]),
    ("named_codes", "region_code", ["3", "28", "41"]),
    ("choice_lists", "x", ["1", "1,2", "1,2,4", "3"]),
    ("choice_lists", "x", ["1", "1,2", "2,4", "1,3", "3"]),
]


@pytest.mark.parametrize(("rule", "name", "cells"), CODES, ids=str)
def test_codes_are_kept_as_written(rule, name, cells):
    table = table_of(cells * 3, name)
    assert (table.kinds[name], list(table.frame[name]), rules_of(table)) == ("categorical", cells * 3, [rule])
    assert typing_of(table, name)(cells) == cells
    assert offers_of(table_of(cells * 3, name, **reversed_by_click(table, rule))) == [rule]


def test_a_dot_before_zeros_groups_thousands_where_small_numbers_have_none():
    assert list(table_of(["17.400 €", "950 €", "22.650 €"]).frame["x"]) == [17_400, 950, 22_650]
    assert list(table_of(["1.790 €", "1.859 €", "2 €"]).frame["x"]) == [1.79, 1.859, 2]
    assert list(table_of(["17.4", "950", "22.651"]).frame["x"]) == [17.4, 950, 22.651]


def test_kelvins_are_no_thousands():
    assert list(table_of([f"{kelvins}K" for kelvins in range(300, 310)] * 2, "temp").frame["temp"][:2]) == [300, 301]


def test_the_rest_of_the_file_tells_a_list_of_choices_from_a_decimal():
    cells = ["1,3", "2", "2,4"]
    assert list(table_of(cells, others={"km": ["1.5", "2.25", "3"]}).frame["x"]) == cells
    assert list(table_of(cells, others={"km": ["1,5", "2,25", "3,0"]}).frame["x"]) == [1.3, 2, 2.4]
    assert list(table_of(cells, sep=";").frame["x"]) == [1.3, 2, 2.4]
    assert list(table_of(["1,5", "2", "3,5", "4,5"]).frame["x"]) == [1.5, 2, 3.5, 4.5]


@pytest.mark.parametrize(
    ("name", "cells", "rule"),
    [
        ("x", ["2.5", "2.50", "3.75", "4"] * 3, "dotted_codes"),
        ("x", ["20", "150", "290", "999", "999"], "sentinel"),
        ("x", ["$20", "$150", "$9,999.00", "$9,999.00"], "sentinel"),
        ("x", ["19", "29", "49", "99", "999", "999"], "sentinel"),
        ("duration", ["1:30", "2:15", "0:45"], "minutes"),
    ],
)
def test_a_reading_in_doubt_is_only_offered(name, cells, rule):
    table = table_of(cells, name)
    assert (offers_of(table), table.frame[name].dtype, table.frame[name].isna().sum()) == ([rule], float, 0)
    assert rule in rules_of(table_of(cells, name, columns={name: {"rules": {rule: True}}}))


@pytest.mark.parametrize(
    ("tick", "blank"), [("x", "no"), ("Yes", "No"), ("TRUE", "FALSE"), ("Wifi", "no"), ("✓", "no")]
)
def test_a_ticked_word_is_a_yes_and_a_blank_a_no(tick, blank):
    table = table_of([tick, "", "", tick, ""], "wifi")
    assert (table.kinds["wifi"], list(table.frame["wifi"][:2])) == ("boolean", [tick, blank])
    typing = typing_of(table, "wifi")
    assert typing([tick, "", None, "ja", "FALSE", "✓"]) == [tick, blank, blank, tick, blank, tick]
    assert typing([True, False]) == typing([1, nan]) == [tick, blank]


def test_a_stored_guess_holds_where_the_next_file_shows_less():
    assert table_of(["1"] * 6).spellings["x"].blank is None
    assert table_of(["1"] * 6, rules={"tick_box": True}).spellings["x"].blank == "0"
    assert list(table_of(["4K", "8K"], rules={"short_amounts": True}).frame["x"]) == [4000, 8000]


def test_a_spreadsheets_times_get_the_pickles_answers():
    assert typing_of(table_of(["15:30", "09:45"]))([datetime.time(15, 30), "3:30:00 PM"]) == [15.5, 15.5]
    assert typing_of(table_of(["45:30", "19:05"]))(["45:30:00", datetime.time(19, 5), "1:02:00"]) == [2730, 1145, 3720]


def test_several_rules_mend_one_column_and_each_says_so():
    table = table_of([*(f"{cell} ppm" for cell in MANY), "<0.5 ppm", *["no sample"] * 3])
    np.testing.assert_array_equal(table.frame["x"], [*VALUES, 0.5, nan, nan, nan])
    assert set(rules_of(table)) == {"limits", "own_unit", "placeholder"}
    assert "“x”: 1 cell" in notes_of(table)


def rows_with(cells, values):
    random = np.random.default_rng(0)
    chosen = np.r_[np.arange(len(cells)), random.integers(len(cells), size=40)]
    y = np.nan_to_num(pd.Series(values).rank().to_numpy())[chosen] + random.normal(size=len(chosen))
    return pd.DataFrame({"x": np.array(cells)[chosen], "n": random.normal(size=len(chosen)).round(2), "y": y.round(3)})


@pytest.mark.slow
@pytest.mark.parametrize(("rule", "cells", "values"), AMOUNTS, ids=lambda each: str(each[-2:]))
def test_every_reader_agrees_on_them(rule, cells, values, tmp_path):
    rows = rows_with(cells, values)
    journey = Journey(tmp_path, "t.csv", rows.to_csv(index=False), "y").assert_all_agree()
    assert rule in rules_of(journey.table)
    typed = journey.table.frame.to_csv(index=False)
    assert_same_predictions(journey.predictions, journey.scored(typed)["prediction"])


def percent_workbook(rows):
    with pd.ExcelWriter(file := io.BytesIO(), engine="openpyxl") as writer:
        rows.to_excel(writer, index=False)
        for cell in writer.book.active["A"][1:]:
            cell.number_format = "0.0%"
    return file.getvalue()


@pytest.mark.parametrize("trained", ["t.csv", "t.xlsx"])
def test_a_percentage_is_the_same_in_a_workbook_and_in_its_csv(trained, tmp_path):
    rows = rows_with([0.05, 0.125, 0.57, 0, 1], [1, 2, 3, 0, 4])
    signed = rows.assign(x=rows["x"].map("{:.1%}".format))
    files = {
        "t.csv": signed.to_csv(index=False),
        "t.xlsx": percent_workbook(rows),
        "bare.csv": rows.to_csv(index=False),
    }
    journey = Journey(tmp_path, trained, files[trained], "y")
    for name, data in files.items():
        assert_same_predictions(journey.predictions, journey.scored(data, f"new-{name}")["prediction"])
    for frame in (rows, signed):
        assert_same_predictions(journey.predictions, journey.pipeline.predict(frame))


def test_a_small_percentage_with_its_sign_is_no_fraction(tmp_path):
    journey = Journey(tmp_path, "t.csv", rows_with(["5%", "20%", "57%"], [5, 20, 57]).to_csv(index=False), "y")
    new = pd.DataFrame({"x": ["0.5%", "0%", "5%", "0.5"], "n": 0.0})
    assert list(journey.pipeline["front"].transform(new)["x"]) == [0.5, 0, 5, 50]
    assert_same_predictions(journey.pipeline.predict(new), journey.scored(new.to_csv(index=False))["prediction"])


def test_where_the_ranges_overlap_the_whole_column_tells_fractions(tmp_path):
    rows = rows_with([f"{n}%" for n in range(1, 143, 3)], range(48))
    journey = Journey(tmp_path, "t.csv", rows.to_csv(index=False), "y").assert_all_agree()
    whole = journey.table.frame
    for frame in (whole, whole.assign(x=whole["x"] / 100), whole[:1]):
        assert_same_predictions(journey.predictions[: len(frame)], journey.pipeline.predict(frame))
        assert_same_predictions(
            journey.predictions[: len(frame)], journey.scored(frame.to_csv(index=False))["prediction"]
        )


def test_a_workbooks_laps_and_hours_are_the_same_in_its_csv():
    assert typing_of(table_of(["00:17:53", "00:21:05"]))(["17:53"]) == [1073]
    assert typing_of(table_of(["1 day, 11:46:00", "8:30:00"], "worked"), "worked")(["35:46"]) == [128_760]


def test_a_time_that_comes_as_a_part_of_a_day_is_refused():
    with pytest.raises(ValueError):
        typing_of(table_of(["15:30", "09:45"]))([0.645833])


def test_a_code_is_known_with_its_zeros_back_and_with_a_decimal_comma():
    assert typing_of(table_of(["2134", "60614"] * 3, "zip"), "zip")(["02134", "60614,0"]) == ["2134", "60614"]


@pytest.mark.parametrize(
    "cells", [["5%", "57%"], ["15:30", "9:45"], ["13/01/2024 10:00+10:00", "14/01/2024 11:00+10:00"]]
)
def test_no_chain_of_calls_is_printed_as_the_pipeline_that_it_is(cells):
    """scikit-learn's `repr` takes exponential time on those."""
    types = exported(table_of(cells), recipe())["front"]["types"]
    assert not any("Pipeline" in repr(step.func) for _, typer in types.transformer_list for _, step in typer.steps)


def test_two_columns_of_percentages_each_keep_their_own_range():
    table = table_of(["0.2%", "0.9%", "5%"], others={"y": ["5%", "20%", "57%"]})
    assert (typing_of(table)([0.5, 0.3]), typing_of(table, "y")([0.5, 0.3])) == ([0.5, 0.3], [50, 30])


def test_a_new_cell_that_a_rule_cannot_mend_is_named_as_it_was_written(tmp_path):
    journey = Journey(tmp_path, "t.csv", rows_with([f"{cell} bhp" for cell in MANY], VALUES).to_csv(index=False), "y")
    problems = journey.scored("x,n\n90 bhp,1\n66 kW,1\nlots 5 bhp,1\n")["problem"]
    assert list(problems.fillna("")) == ["", "“66 kW” in “x” is not a number", "“lots 5 bhp” in “x” is not a number"]


def test_a_tick_box_is_a_target_of_two_classes():
    assert sorted(read("n,sold\n" + "1,1\n2,\n" * 5).frame["sold"].unique()) == [0, 1]
