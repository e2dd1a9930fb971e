"""Each rule for dates, its look-alikes, and new rows. The right answers are the dates that the cells were made from."""

import io
from datetime import datetime
from typing import get_args

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from core.export.scoring.score import score_source
from core.table.cutting.cells import TextColumn
from core.table.inference.as_dates import as_dates, pass_for_numbers
from core.table.inference.draft import Draft, Habits
from core.table.notation.calendar import Calendar
from core.table.options import ReadOptions, ValueRule
from core.table.source import Source
from tests.export.test_new_rows import need_time_zones
from tests.support import INPUTS, bundle_of, notes_of, pipeline_of, read, recipe, step
from tests.table.journey import Journey

RELEASED = dict.fromkeys(get_args(ValueRule), False)
DAY_ZERO = pd.Timestamp("1899-12-30")


def column(cells, name="x", **options):
    return read(pd.DataFrame({name: list(cells), "n": range(len(cells))}), header_row=1, **options)


def values(cells, name="x", **options):
    return list(column(cells, name, **options).frame[name])


def taken(table):
    return {note.rule: note.check for note in table.notes if note.rule}


def days(*texts):
    return list(pd.to_datetime(list(texts), format="ISO8601"))


def drawn(start, end, count=40, seed=0, freq="D"):
    return pd.DatetimeIndex(np.random.default_rng(seed).choice(pd.date_range(start, end, freq=freq), count))


def serials(times):
    return [f"{each:.10g}" for each in (times - DAY_ZERO) / pd.Timedelta(days=1)]


class Trained:
    """A bundle without a model, which gives back the moment that it read."""

    def __init__(self, cells, name="x", **options):
        self.name, self.table = name, column(cells, name, **options)
        since = step("formula", name="since", expression=f'[{name}] - date("2000-01-01")')
        made = recipe(read=options, table=[since], roles={name: "ignore"})
        self.bundle = bundle_of(self.table, made)
        self.front = pipeline_of(self.bundle)["front"]

    def pickled(self, cells):
        return list(self.front.transform(pd.DataFrame({self.name: cells, "n": 1}))[self.name])

    def scored(self, cells):
        """Each row's date, or its problem."""
        rows = pd.DataFrame({self.name: cells, "n": 1})
        data = rows.to_parquet() if rows[self.name].dtype.kind == "M" else rows.to_csv(index=False).encode()
        self.result = score_source(self.bundle.shipped, Source("new", data))
        found = pd.Timestamp("2000-01-01") + pd.to_timedelta(self.result.frame["since"], unit="D").dt.round("s")
        return list(found.astype(object).where(found.notna(), self.result.frame.get("problem")))

    def assert_reads(self, cells, expected):
        assert self.pickled(cells) == self.scored(cells) == list(expected)
        assert self.pickled(cells[-1:]) == self.scored(cells[-1:]) == list(expected)[-1:]


SPELLINGS = {
    "date_spellings": [
        ("4. März 2024", "2024-03-04"),
        ("1er août 2024", "2024-08-01"),
        ("4 de diciembre de 2024", "2024-12-04"),
        ("04-okt-24", "2024-10-04"),
        ("4 марта 2024 г.", "2024-03-04"),
        ("2024년 3월 4일", "2024-03-04"),
        ("2024. 03. 04.", "2024-03-04"),
        ("24.3.2024.", "2024-03-24"),
        ("2024-Mar-04", "2024-03-04"),
        ("Mar-04-24", "2024-03-04"),
        ("Mon 25/03/2024", "2024-03-25"),
        ("March 4, 2024 at 3:05\u202fPM", "2024-03-04 15:05"),
        ("2024-03-04 3:05 p.m.", "2024-03-04 15:05"),
        ("2024-03-04 3pm", "2024-03-04 15:00"),
        ("04MAR2024:15:05:09", "2024-03-04 15:05:09"),
        ("[04/Mar/2024:15:05:09 +0100]", "2024-03-04 15:05:09"),
        ("Mon Mar  4 15:05:09 2024", "2024-03-04 15:05:09"),
        ("20240304T150509Z", "2024-03-04 15:05:09"),
        ("2024:03:04 15:05:09", "2024-03-04 15:05:09"),
        ("04-MAR-24 03.05.09.000000 PM", "2024-03-04 15:05:09"),
        ("2024-03-04 15:05:09,250", "2024-03-04 15:05:09.25"),
    ],
    "months": [
        *((text, "2021-04-01") for text in ("04/2021", "4-2021", "2021/04", "2021M04", "2021 Apr", "2021年4月")),
        *((text, "2021-04-01") for text in ("2021-Q2", "2021Q2", "Q2 2021", "2Q2021", "April, 2021")),
        ("Apr-98", "1998-04-01"),
    ],
}


@pytest.mark.parametrize(("rule", "cell", "date"), [(r, *each) for r, cases in SPELLINGS.items() for each in cases])
def test_a_spelling_is_read_unless_its_rule_is_off(rule, cell, date):
    trained = Trained([cell] * 3)
    assert list(trained.table.frame["x"][:1]) == trained.pickled([cell]) == days(date)
    assert rule in taken(trained.table)
    assert values([cell] * 3, rules={rule: False}) == [cell] * 3


def test_a_month_that_training_never_named():
    Trained(["4. März 2024", "5. Januar 2024"]).assert_reads(["1. Mai 2024"], days("2024-05-01"))


def test_the_afternoon_after_a_comma():
    assert values(["1/13/2024,1:05 PM", "1/13/2024,12:05 AM"]) == days("2024-01-13 13:05", "2024-01-13 00:05")


# Zones

CLOCKS = drawn("2024-01-02", "2024-12-20", 60, freq="D") + pd.to_timedelta(np.arange(60) % 16 + 6, unit="h")
WINTER = pd.date_range("2024-01-02 06:00", periods=40, freq="25h")
WINTER = WINTER[WINTER.hour > 3]


def iso(times):
    return [each.isoformat() for each in times]


def utc(times):
    return list(times.tz_convert("UTC").strftime("%Y-%m-%dT%H:%M:%SZ"))


@pytest.mark.parametrize("zone", ["Australia/Brisbane", "Europe/Berlin", "Europe/London", "America/New_York", "+05:30"])
def test_times_keep_their_own_clock_however_new_rows_write_them(zone):
    need_time_zones()
    trained = Trained(iso(CLOCKS.tz_localize(zone)))
    assert list(trained.table.frame["x"]) == list(CLOCKS)
    assert taken(trained.table) == {"local_time": False}
    clocks = pd.to_datetime(["2025-01-15 23:30", "2025-07-15 00:30"])
    zoned = clocks.tz_localize(zone)
    for cells in (iso(clocks), clocks, iso(zoned), zoned, utc(zoned), zoned.tz_convert("UTC")):
        trained.assert_reads(cells, clocks)
    assert trained.pickled([utc(zoned)[0], None, iso(zoned)[1]]) == [clocks[0], pd.NaT, clocks[1]]
    assert trained.pickled([np.nan]) == [pd.NaT]


def test_zoned_parquet():
    need_time_zones()
    table = read(pd.DataFrame({"x": CLOCKS.tz_localize("America/Chicago"), "n": 1}).to_parquet())
    assert list(table.frame["x"]) == list(CLOCKS)


def test_a_winter_does_not_tell_the_clock_in_summer():
    trained = Trained(iso(WINTER.tz_localize("Europe/Berlin")))
    trained.assert_reads(utc(WINTER.tz_localize("Europe/Berlin")), WINTER)
    trained.assert_reads(["2024-07-01T12:00:00+02:00"], days("2024-07-01 12:00"))
    assert "“+02:00” keep the hour" in " ".join(trained.result.warnings)
    assert "is in UTC" in trained.scored(["2024-07-01T10:00:00Z", "2024-07-01 12:00"])[0]
    with pytest.raises(ValueError, match="a time in UTC"):
        trained.pickled(["2024-07-01T10:00:00Z"])


def test_many_offsets_tell_no_zone_and_may_change_the_order():
    cells = ["2024-03-04T09:00+09:00", "2024-03-04T08:00+01:00", "2024-03-04T07:00-05:00", "2024-03-05T07:00+00:00"]
    trained = Trained(cells)
    trained.assert_reads(cells, days(*(cell[:16] for cell in cells)))
    assert taken(trained.table) == {"local_time": True}
    assert "to order by them, use UTC" in notes_of(trained.table)
    assert "is in UTC" in trained.scored(["2024-03-04T00:00Z", cells[0]])[0]
    with pytest.raises(ValueError, match="a time in UTC"):
        trained.pickled(["2024-03-04T00:00Z"])


def test_columns_in_different_zones_do_not_share_their_calls():
    zoned = {name: CLOCKS.tz_localize(name) for name in ("Europe/Berlin", "America/New_York")}
    table = read(pd.DataFrame({name: iso(times) for name, times in zoned.items()}))
    found = pipeline_of(bundle_of(table, recipe()))["front"].transform(
        pd.DataFrame({name: utc(times) for name, times in zoned.items()})
    )
    assert [list(found[name]) for name in zoned] == [list(CLOCKS)] * 2


@pytest.mark.parametrize(("cells", "rules"), [(iso, RELEASED), (utc, {})])
def test_utc_where_the_rule_is_off_or_training_had_it(cells, rules):
    zoned = WINTER.tz_localize("+10:00")
    trained = Trained(cells(zoned), rules=rules)
    assert not taken(trained.table)
    trained.assert_reads(iso(zoned), WINTER - pd.Timedelta(hours=10))


def test_a_released_recipe_gives_the_calendar_of_a_released_bundle():
    calendar = column(iso(WINTER.tz_localize("+10:00")), rules=RELEASED).spellings["x"].calendar
    assert calendar.but(years=None) == Calendar()


@pytest.mark.parametrize(
    ("style", "hours"),
    [
        ("%Y/%m/%d %I:%M:%S %p GMT+1", 1),
        ("%Y-%m-%d %H:%M GMT-3:30", -3.5),
        ("%Y-%m-%d %H:%M UTC+05:30", 5.5),
        ("%m/%d/%Y %I:%M %p EST", -5),
        ("%d.%m.%Y %H:%M (MEZ)", 1),
        ("%a %b %d %H:%M:%S CET %Y", 1),
        ("%a %b %d %H:%M:%S -0800 %Y", -8),
        ("%a %b %d %Y %H:%M:%S GMT+0100 (Central European Standard Time)", 1),
        ("%Y-%m-%dT%H:%M+01:00[Europe/Berlin]", 1),
        ("%Y-%m-%d %H:%M:%S +0900 JST", 9),
    ],
)
def test_zone_names(style, hours):
    cells, moments = list(WINTER.strftime(style)), WINTER - pd.Timedelta(hours=hours)
    trained = Trained(cells)
    assert taken(trained.table) == {"zone_names": False, "local_time": False}
    trained.assert_reads(cells, WINTER)
    trained.assert_reads(utc(moments.tz_localize("UTC")), WINTER)
    assert values(cells, rules={"local_time": False}) == list(moments)
    assert values(cells, rules=RELEASED) == cells


def test_a_place_tells_the_zone_and_a_name_of_several_zones_does_not():
    trained = Trained(cells := WINTER.strftime("%Y-%m-%d %H:%M Europe/Berlin"))
    trained.assert_reads(cells, WINTER)
    trained.assert_reads(["2024-07-01T10:00Z"], days("2024-07-01 12:00"))
    for name in ("IST", "CST"):
        trained = Trained(cells := WINTER.strftime(f"%Y-%m-%d %H:%M {name}"))
        trained.assert_reads(cells, WINTER)
        assert "is in UTC" in trained.scored(["2024-01-09T10:00Z", cells[0]])[0]


def test_a_pickle_does_not_turn_the_sign_of_a_zone_name_that_it_never_saw():
    with pytest.raises(ValueError, match="not written as in training"):
        Trained(["2024/01/09 10:00Z", "2024/01/10 10:00Z"]).pickled(["2024/01/09 11:00 GMT+1"])


# Two-digit years


@pytest.mark.parametrize(
    ("name", "start", "end"),
    [
        ("date_of_birth", "1940", "2006"),
        ("DOB", "1930", "2026"),
        ("Geburtsdatum", "1921", "1946"),
        ("birthDate", "2012", "2025"),
        ("hired", "1958", "1999"),
        ("x", "1950", "1966"),
        ("x", "1961", "2031"),
        ("x", "1995", "2032"),
        ("expiry", "2025", "2034"),
        ("maturity", "2030", "2080"),
        ("valid_until", "2045", "2060"),
    ],
)
@pytest.mark.parametrize("style", ["%d/%m/%y", "%d-%b-%y", "%a %d %b, %y"])
def test_century(name, start, end, style):
    times = drawn(start, end, 80)
    assert values(times.strftime(style), name) == list(times)
    assert values(times.strftime(style), name, rules=RELEASED) == list(
        pd.to_datetime(times.strftime(style), format=style)
    )


def test_a_century_in_doubt_is_offered():
    table = column(["13/01/20", "13/01/45", "13/01/33"])
    (note,) = (note for note in table.notes if note.check)
    assert list(table.frame["x"].dt.year) == [2020, 2045, 2033]
    turned = values(["13/01/20", "13/01/45", "13/01/33"], columns=note.fix.applied_to(ReadOptions()).columns)
    assert [each.year for each in turned] == [2020, 1945, 1933]


@pytest.mark.parametrize("style", ["%d/%m/%y", "%d/%m/%Y"])
def test_a_new_row_born_before_all_in_training(style):
    Trained(drawn("1972", "2001").strftime(style), "born").assert_reads(
        ["25/03/25", "25/03/55"], days("2025-03-25", "1955-03-25")
    )


# The order

DAILY = pd.date_range("2024-03-01", periods=33)
SERIES = {
    "daily": DAILY,
    "within a month": DAILY[:20],
    "descending": DAILY[::-1],
    "shuffled": DAILY[np.random.default_rng(0).permutation(33)],
    "repeated": DAILY.repeat(3),
    "weekly": pd.date_range("2022-01-03", periods=30, freq="7D"),
    "monthly": pd.date_range("2015-01-01", periods=60, freq="MS"),
    "month ends": pd.date_range("2015-01-01", periods=60, freq="ME"),
    "scattered": drawn("2021", "2025"),
    "over decades": drawn("2003", "2025", 200),
}


@pytest.mark.parametrize("series", SERIES)
@pytest.mark.parametrize("style", ["%y-%m-%d", "%y/%m/%d %H:%M", "%y.%m.%d", "%d-%m-%y", "%m/%d/%y"])
def test_the_order_of_three_short_numbers(series, style):
    times = SERIES[series]
    table = column(times.strftime(style))
    assert list(table.frame["x"]) == list(times)
    assert ("year_first" in taken(table)) == style.startswith("%y")


@pytest.mark.parametrize(
    "times",
    [
        pd.date_range("2005-12-31", periods=20, freq="YE"),
        pd.date_range("2005-01-01", periods=20, freq="YS"),
        drawn("2005", "2024", 150, freq="SMS"),
        drawn("2005", "2024", 150, freq="MS") + pd.to_timedelta(np.arange(150) % 5, unit="D"),
        pd.DatetimeIndex(sorted(drawn("2022", "2025"), key=lambda day: day.strftime("%d-%m-%y"))),
    ],
    ids=["year ends", "new years", "twice a month", "early in the month", "sorted as text"],
)
def test_days_that_could_pass_for_years(times):
    assert values(times.strftime("%d-%m-%y")) == list(times)


def test_year_first_can_be_reversed_and_holds_for_new_rows():
    cells = DAILY.strftime("%y-%m-%d")
    assert values(cells, rules={"year_first": False}) == list(pd.to_datetime(cells, format="%d-%m-%y"))
    trained = Trained(cells)
    trained.assert_reads(["24-05-06", "25-01-02"], days("2024-05-06", "2025-01-02"))
    assert "year first or last" in trained.scored(["06-05-24", "2024-05-06"])[0]


def test_another_column_shows_that_the_year_is_first():
    table = read(pd.DataFrame({"a": DAILY.strftime("%y-%m-%d"), "b": "23-05-17"}))
    assert table.frame["b"][0] == pd.Timestamp("2023-05-17")


@pytest.mark.parametrize("times", [pd.date_range("2021-01", periods=30, freq="MS"), DAILY[:11]], ids=["months", "days"])
def test_month_first_by_even_steps(times):
    cells = times.strftime("%m/%d/%Y")
    assert values(cells) == values(times.strftime("%d/%m/%Y")) == list(times)
    assert taken(column(cells)) == {"month_first": True}
    assert values(cells, rules=RELEASED) == list(pd.to_datetime(cells, format="%d/%m/%Y"))


# Months

MONTHS = pd.date_range("2021-01", periods=30, freq="MS")


@pytest.mark.parametrize("style", ["%b-%y", "%b %y", "%y-%b", "%B '%y", "%b%y", "%Y-%m"])
@pytest.mark.parametrize(
    "times", [MONTHS, MONTHS[:4], drawn("2012", "2024", freq="MS"), pd.date_range("2001", "2025", freq="MS")], ids=len
)
def test_months(times, style):
    assert values(times.strftime(style)) == list(times)


@pytest.mark.parametrize("trained_as", ["%b-%y", "%Y-%m"])
def test_months_as_a_spreadsheet_saves_them(trained_as):
    trained = Trained(MONTHS.strftime(trained_as))
    for style in ("%b-%y", "%y-%b", "%Y-%m-%d"):
        assert trained.scored(MONTHS.strftime(style)) == list(MONTHS)
    trained.assert_reads(MONTHS.strftime(trained_as), MONTHS)


def test_a_month_that_a_spreadsheet_took_for_a_day():
    assert "training had months" in Trained(MONTHS.strftime("%b-%y")).scored(["2026-01-21", "Jan-21"])[0]


@pytest.mark.parametrize(
    "cells",
    [
        drawn("2023", "2023-12-31").strftime("%b-%d"),
        drawn("2023", "2023-12-31").strftime("%d-%b"),
        pd.date_range("2023", "2023-12-31").strftime("%b %d"),
        DAILY[:20].strftime("%b-%d"),
        [f"{year}-{year % 100 + 1:02}" for year in range(2001, 2012)],
        [f"{year}-{year % 100 + 1:02}" for year in range(2001, 2014)],
        [f"{number}/2021" for number in range(1, 15)],
        ["SET-10", "SET-55", "OUT-12"],
        ["2010/11", "2011/12", "2012/13"],
        ["1.2.10", "1.2.11", "1.3.12", "2.1.13"],
        ["1.2.3", "1.2.10", "2.0.1", "13.1.11"],
    ],
    ids=lambda cells: f"{cells[0]} {len(cells)}",
)
def test_look_alikes_are_kept_as_written(cells):
    table = column(cells)
    assert list(table.frame["x"]) == list(cells)
    assert not any(note.check for note in table.notes)


def test_days_or_years_in_doubt_are_settled_by_the_name_or_offered():
    cells = ["Dec-19", "Dec-20", "Dec-21"]
    (note,) = column(cells).notes
    expected = days("2019-12", "2020-12", "2021-12")
    assert values(cells) == cells
    assert values(cells, columns=note.fix.applied_to(ReadOptions()).columns) == values(cells, "period") == expected


def short(times):
    return [f"{day.day}.{day.month}.{day:%y}" for day in times]


@pytest.mark.parametrize("times", [DAILY, MONTHS, drawn("1999", "2024")], ids=len)
def test_short_dates(times):
    trained = Trained(cells := short(times))
    assert "short_dates" in taken(trained.table)
    trained.assert_reads(cells, times)
    assert values(cells, "app_version") == values(cells, rules=RELEASED) == cells


# Serial numbers

BILLED = drawn("2023-02", "2023-12") + pd.to_timedelta(np.arange(40) % 4 * 6, unit="h")


def with_serials(times, count, style="%d/%m/%Y %H:%M"):
    return [*times[:-count].strftime(style), *serials(times[-count:])]


@pytest.mark.parametrize("count", [1, 10, 30])
@pytest.mark.parametrize("style", ["%d/%m/%Y %H:%M", "%Y-%m-%d %H:%M"])
def test_serial_dates(count, style):
    trained = Trained(cells := with_serials(BILLED, count, style))
    assert list(trained.table.frame["x"]) == list(BILLED)
    for new in (cells, serials(BILLED), list(map(float, serials(BILLED))), BILLED):
        trained.assert_reads(new, BILLED)
    assert "is not a date" in trained.scored(["12345", cells[0]])[0]
    with pytest.raises(ValueError, match="no serial date"):
        trained.pickled([12345])
    assert values(cells, rules=RELEASED)[-1] in (cells[-1], pd.NaT)


@pytest.mark.parametrize("style", ["%d/%m/%Y", "%Y-%m-%d"])
@pytest.mark.parametrize("cells", [[45000], [45000.5], ["45000"], [datetime(2023, 3, 15), 45000]], ids=str)
def test_serial_numbers_in_new_rows_alone(style, cells):
    trained = Trained(DAILY.strftime(style))
    assert trained.scored(list(map(str, cells)))[-1].date() == datetime(2023, 3, 15).date()
    with pytest.raises(ValueError, match="45000"):
        trained.pickled(cells)


def test_notes_are_plain_data():
    for cells in (with_serials(BILLED, 10), DAILY.strftime("%y-%m-%d"), short(MONTHS), MONTHS.strftime("%b-%y")):
        assert {type(note.check) for note in column(cells).notes} == {bool}


def test_numbers_of_another_period_are_no_dates():
    table = column([*DAILY.strftime("%Y-%m-%d"), "2024", "12345"])
    assert table.frame["x"].isna().sum() == 2
    assert not taken(table)


def before_numbers(cells, name):
    draft = Draft(name, TextColumn.of(pa.array(list(cells))), ReadOptions(), Habits())
    typed = pass_for_numbers(draft) and as_dates(draft, forced=False)
    return list(pd.to_datetime(typed.values)) if typed else draft.notes


@pytest.mark.parametrize(
    ("name", "cells", "expected"),
    [
        ("x", with_serials(BILLED, 39, "%Y-%m-%d")[::-1], BILLED[::-1]),
        ("InvoiceDate", [cell.replace(".", ",") for cell in serials(BILLED)], BILLED),
        ("period", MONTHS.strftime("%Y%m"), MONTHS),
        ("x", MONTHS.strftime("%m.%Y"), MONTHS),
        ("x", MONTHS.strftime("%Y.%m"), MONTHS),
        ("salary", serials(BILLED), []),
        ("salary", [*map(str, range(20_000, 70_000, 1000)), "2023-03-04"], []),
        ("date", list(map(str, range(19_000, 19_040))), []),
        ("x", MONTHS.strftime("%Y%m"), []),
        ("date", ["45000", *DAILY.strftime("%Y%m%d")], []),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_dates_that_pass_for_numbers(name, cells, expected):
    assert before_numbers(cells, name) == list(expected)


def workbook(cells):
    pd.DataFrame({"x": cells, "y": BILLED.month}).to_excel(file := io.BytesIO(), index=False)
    return file.getvalue()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "target"),
    [
        ("kiosk_local_time.csv", "queue"),
        ("members_birth_dates.csv", "fees"),
        ("greenhouse_yy_mm_dd.csv", "soil_c"),
        ("gas_by_month.csv", "therms"),
        ("form_timestamps.csv", "budget"),
        ("invoices_serial_dates.xlsx", "amount"),
    ],
)
def test_all_readers_agree(name, target, tmp_path):
    journey = Journey(tmp_path, name, (INPUTS / name).read_bytes(), target).assert_all_agree()
    assert journey.table.names("datetime")


@pytest.mark.slow
def test_all_readers_agree_on_typed_cells(tmp_path):
    need_time_zones()
    zoned = pd.DataFrame({"x": CLOCKS.tz_localize("Europe/London"), "y": CLOCKS.hour + 0.5}).to_parquet()
    mixed = workbook([*BILLED[:20], *map(float, serials(BILLED[20:]))])
    for name, data, times in (("t.parquet", zoned, CLOCKS), ("t.xlsx", mixed, BILLED)):
        (folder := tmp_path / name).mkdir()
        journey = Journey(folder, name, data, "y", task="regression", model={"kind": "linear"}).assert_all_agree()
        assert list(journey.table.frame["x"]) == list(times)
