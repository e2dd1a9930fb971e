"""New rows that are written otherwise than the training file, or cannot be read at all."""

import io
import json
import pickle
import re
from datetime import datetime, time
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from core.errors import FoldwiseError
from core.export.deliver import deliver
from core.export.output.files import to_csv, to_parquet
from core.export.scoring.one_row import score_row
from core.export.scoring.score import score_source
from core.export.scoring.stream import score_path
from core.export.script.train import train_script
from core.figures.tables import answers_first, displayable
from core.table.cutting import pieces
from core.table.source import Source
from foldwise.cli import main
from tests.export.test_same_rows import as_workbook
from tests.export.test_script import variables_of
from tests.support import FAULTS, bundle_of, pipeline_of, prepared, read, recipe, step

N = np.arange(1, 31)
nan = np.nan


def doubling(cells, values=N, save=None, **options):
    """A bundle whose right answer is twice the value of `x`."""
    rows = pd.DataFrame({"x": cells, "y": 2 * np.asarray(values, float)})
    made = recipe(target="y", task="regression", read=options, model={"kind": "linear"}, cv={"folds": 2})
    return bundle_of(read(save(rows) if save else rows, **options), made)


def scored(bundle, data):
    data = data.to_csv(index=False) if isinstance(data, pd.DataFrame) else data
    return score_source(bundle.shipped, Source("new", data.encode() if isinstance(data, str) else data))


def answers(bundle, data):
    return pytest.approx(list(scored(bundle, data).frame["prediction"]), nan_ok=True, abs=1e-6)


def predict(bundle, folder, data, out="out.csv"):
    bundle.write(folder)
    (folder / "new").write_bytes(data)
    return main(["predict", str(folder), str(folder / "new"), "--out", str(folder / out)])


@pytest.mark.parametrize(
    ("trained", "same", "other"),
    [
        ("{} kg", ["500 kg", "500kg", "500"], ["500 g", "500 lb", "$500", "500%"]),
        ("{} m", ["500 m"], ["500 mm", "500 km", "500 m²"]),
        ("${}", ["$500", "500 USD"], ["€500", "A$500"]),
        ("${} CAD", ["$500 CAD", "500"], ["$500 AUD"]),
        ("{}", ["500"], ["500 g", "500%", "lots"]),
    ],
)
def test_another_unit_gets_no_answer(trained, same, other):
    bundle = doubling([trained.format(n) for n in N])
    found = scored(bundle, pd.DataFrame({"x": [*same, *other]})).frame
    assert list(found["prediction"]) == pytest.approx([1000] * len(same) + [nan] * len(other), nan_ok=True)
    assert [cell in reason for cell, reason in zip(other, found["problem"].dropna(), strict=True)] == [True] * len(
        other
    )
    pipeline = pipeline_of(bundle)
    assert pipeline.predict(pd.DataFrame({"x": same})) == pytest.approx(1000)
    for cell in other:
        with pytest.raises(ValueError):
            pipeline.predict(pd.DataFrame({"x": [cell]}))


def test_one_currency_format_is_read_where_training_had_none_and_two_are_not():
    bundle = doubling(N)
    assert answers(bundle, "x\n$5\n$7\n") == [10, 14]
    assert answers(bundle, "x\n$5\n€7\n8\n") == [nan, nan, 16]


def test_unreadable_cells_are_counted_and_a_file_of_them_is_refused(tmp_path, capsys):
    bundle = doubling(N)
    assert predict(bundle, tmp_path, ("id,x\n" + "a,much\n" * 9 + "b,4\n").encode()) == 0
    found, said = pd.read_csv(tmp_path / "out.csv"), capsys.readouterr()
    assert list(found["prediction"]) == pytest.approx([nan] * 9 + [8], nan_ok=True)
    assert list(found["problem"].fillna("")) == ["“much” in “x” is not a number"] * 9 + [""]
    assert "9 of 10 rows could not be read" in said.err
    assert predict(bundle, tmp_path, b"id,x\na,much\nb,little\n", "none.csv") == 2
    assert "No row can be scored" in capsys.readouterr().err
    assert not (tmp_path / "none.csv").exists()
    assert list(scored(bundle, "id,x\na,NA\nb,4\n").frame) == ["id", "x", "prediction"]


def test_a_mended_file_that_is_scored_again_has_no_problem():
    bundle = doubling(N)
    mended = scored(bundle, "x,id\n1,a\nzz,b\n").frame.assign(x=[1, 4])
    found = scored(bundle, mended).frame
    assert list(found) == ["x", "id", "prediction (2)", "problem (2)", "prediction"]
    assert list(found["prediction"]) == pytest.approx([2, 8])
    assert list(scored(bundle, "x,problem\n1,mine\n").frame) == ["x", "problem", "prediction"]


@pytest.mark.parametrize(("formula", "huge"), [("[x]", "-1e39"), ("[x] * [x]", "1e25")])
def test_a_number_too_large_for_a_tree_stops_only_its_row(formula, huge):
    table = [step("formula", name="z", expression=formula)]
    made = recipe(target="y", task="regression", table=table, model={"kind": "tree"}, cv={"folds": 2})
    found = scored(bundle_of(read(pd.DataFrame({"x": N, "y": 10.5 * (N > 15)})), made), column([1, huge, "1e15"])).frame
    assert list(found["prediction"]) == pytest.approx([0, nan, 10.5], nan_ok=True)
    assert found["problem"][1] == f"“{huge}” in “x” is too large for the pipeline"
    assert scored(doubling(N), column([huge])).frame["prediction"][0] == pytest.approx(2 * float(huge))


def test_an_odd_cell_that_training_took_for_a_gap_stays_one():
    bundle = doubling([*N[:-1], "ca. 7"])
    assert answers(bundle, "x,id\nca. 7,a\nca. 8,b\n") == [
        *pipeline_of(bundle).predict(pd.DataFrame({"x": [nan]})),
        nan,
    ]


@pytest.mark.parametrize("out", ["out.csv", "out.parquet"])
@pytest.mark.parametrize("classes", [(0, 1), (False, True), ("no", "yes")])
def test_a_problem_late_in_a_streamed_file_leaves_labels_as_they_are(classes, out, tmp_path, monkeypatch):
    monkeypatch.setattr(pieces, "PIECE_BYTES", 300)
    rows = pd.DataFrame({"x": N, "y": [classes[int(n > 15)] for n in N]})
    bundle = bundle_of(read(rows), recipe(target="y", model={"kind": "tree"}, cv={"folds": 2}))
    (path := tmp_path / "new.csv").write_text("x,problem\n" + "1,a\n" * 100 + "some,b\n30,c\n")
    assert score_path(bundle.shipped, path, tmp_path / out).unread == 1
    found = pq.read_table(tmp_path / out).to_pydict() if "parquet" in out else pd.read_csv(tmp_path / out, dtype=str)
    assert [str(each) for each in found["prediction"] if pd.notna(each)] == [str(classes[0])] * 100 + [str(classes[1])]
    assert list(np.flatnonzero(pd.notna(found["problem"]))) == [100]


def test_a_streamed_file_loses_its_stray_rows_and_repeats_none(tmp_path, monkeypatch):
    monkeypatch.setattr(pieces, "PIECE_BYTES", 300)
    bundle = doubling(N, save=lambda rows: "A title\n\n" + rows.to_csv(index=False), header_row=3, drop=["footer"])
    text = "id,x\n" + "".join(f"row {n},{n}\n" for n in range(100)) + "Total,4950\n"
    (path := tmp_path / "new.csv").write_text(text)
    score_path(bundle.shipped, path, tmp_path / "out.csv")
    assert list(pd.read_csv(tmp_path / "out.csv")["prediction"]) == answers(bundle, text) == list(range(0, 200, 2))


def monthly(written):
    days = pd.date_range("2021-01-13", periods=30, freq="11D")
    rows = pd.DataFrame({"day": days.strftime(written), "y": days.month + 0.5})
    return bundle_of(read(rows), by_part("month"))


def by_part(part):
    table = [step("formula", name=part, expression=f"{part}([day])")]
    return recipe(target="y", task="regression", table=table, roles={"day": "ignore"}, model={"kind": "linear"})


def test_dates_keep_the_trained_order_whatever_another_column_shows():
    bundle = monthly("%d/%m/%Y")
    assert answers(bundle, "day,sent\n03/04/2021,12/25/2021\n") == [4.5]
    assert answers(bundle, "day,id\n03/04/2021,a\n25/12/2021,b\n12/25/2021,c\n31/02/2021,d\n") == [4.5, 12.5, nan, nan]
    assert pipeline_of(bundle).predict(pd.DataFrame({"day": ["03/04/21"]})) == pytest.approx([4.5])


def test_a_date_whose_order_nothing_shows_gets_no_answer():
    found = scored(monthly("%Y-%m-%d"), "day,id\n03/04/2021,a\n2021-04-03,b\n05/05/2021,c\n").frame
    assert list(found["prediction"]) == pytest.approx([nan, 4.5, 5.5], nan_ok=True)
    assert "day or the month first" in found["problem"][0]
    assert answers(monthly("%Y-%m-%d"), "day,id\n03.04.2021,a\n") == [4.5]


def test_numbers_keep_the_trained_mark_whatever_another_column_shows():
    assert answers(doubling([f"{n},5" for n in N], N + 0.5), "x;other\n1,234;0.5\n") == [2.468]
    whole_in_german = doubling(
        N, save=lambda rows: rows.assign(y=rows["y"] + 0.5).to_csv(index=False, sep=";", decimal=",")
    )
    assert answers(whole_in_german, "x;id\n1.234;a\n") == [2468.5]
    assert pipeline_of(whole_in_german).predict(pd.DataFrame({"x": ["1.234"]})) == pytest.approx([2468.5])


def column(cells, separator=","):
    return pd.DataFrame({"x": cells, "day": cells, "id": "a"}).to_csv(index=False, sep=separator)


RATES = 1.001 + N / 4


@pytest.mark.parametrize("rows", [1, 2, 30])
@pytest.mark.parametrize(
    ("trained", "written", "values", "stray"),
    [
        ("{:.3f}".format, "{:.3f}".format, RATES, "2,5"),
        ("{:.3f}".format, "{:.3f}".format, RATES, "2,500"),
        (None, "{:.3f}".format, RATES, "2,5"),
        ("{:,.1f}".format, "{:,.0f}".format, 1000 + N * 250, "2,5"),
        (lambda n: f"{n},0", lambda n: f"{n / 1000:.3f}", 1000 + N * 250, "2.5"),
    ],
    ids=["a comma", "a comma and three digits", "trained on Parquet", "thousands", "German thousands"],
)
def test_a_stray_number_changes_no_other_row(trained, written, values, stray, rows):
    bundle = (
        doubling(list(map(trained, values)), values) if trained else doubling(values, values, pd.DataFrame.to_parquet)
    )
    assert answers(bundle, column([*map(written, values[:rows]), stray])) == [*2 * values[:rows], nan]


def test_a_stray_number_changes_no_other_column_and_needs_no_range_to_be_known():
    wide = np.r_[0.5, N[1:] * 1000.0]
    rows = pd.DataFrame({"x": wide, "n": N % 7 + 0.5, "y": 2 * wide})
    bundle = bundle_of(read(rows), recipe(target="y", model={"kind": "linear"}, cv={"folds": 2}))
    cells = [f"{rate:.3f}" for rate in RATES]
    assert answers(bundle, pd.DataFrame({"x": cells, "n": [*N[1:], "2,5"]})) == list(2 * RATES)
    assert answers(bundle, pd.DataFrame({"x": [*cells, "2,5"], "n": 1})) == [*2 * RATES, nan]
    assert answers(bundle, pd.DataFrame({"x": [*cells[:3], "2,5"], "n": 1})) == [nan, nan, nan, 5]


def test_a_stray_number_changes_no_later_piece_of_a_streamed_file(tmp_path, monkeypatch):
    monkeypatch.setattr(pieces, "PIECE_BYTES", 300)
    (path := tmp_path / "new.csv").write_text(column(["2,5", *[1] * 200, "1,234"]))
    score_path(doubling(N * 99 + 0.5, N * 99 + 0.5).shipped, path, tmp_path / "out.csv")
    assert list(pd.read_csv(tmp_path / "out.csv")["prediction"][1:]) == pytest.approx([2] * 200 + [2468])


def test_the_trained_range_shows_a_file_that_was_saved_with_another_mark():
    bundle, commas = doubling(RATES, RATES), [f"{rate:.3f}".replace(".", ",") for rate in RATES]
    assert answers(bundle, column(commas)) == list(2 * RATES)
    assert answers(bundle, column([*commas, "2.5"])) == [*2 * RATES, nan]
    assert answers(bundle, column(commas[:1], ";")) == [2 * RATES[0]]
    assert answers(bundle, column(["5,000", "4"])) == [nan, 8]
    assert answers(doubling(1000.5 + N, 1000.5 + N), column(["1.001", "1.002", "1.003", "4"])) == [nan] * 3 + [8]


def test_a_stray_date_changes_no_other_row_and_dates_in_doubt_get_no_answer():
    bundle, firsts = monthly("%d/%m/%Y"), [f"01/{month:02}/2021" for month in range(1, 13)]
    assert answers(bundle, column([*firsts, "03/25/2021"])) == [*np.arange(1.5, 13), nan]
    assert answers(bundle, column(["02/01/2021", "01/02/2021", "03/25/2021"])) == [nan, nan, 3.5]
    march = [f"03/{day:02}/2021" for day in range(1, 32)]
    assert answers(bundle, column(march)) == [3.5] * 31
    assert answers(bundle, column(march[-1:])) == [3.5]
    assert answers(bundle, column([*march, "25/03/2021"])) == [3.5] * 31 + [nan]
    assert answers(bundle, column(march[:13])) == [nan, nan, 3.5] + [nan] * 10


def test_a_workbooks_numbers_and_its_text_are_each_read_as_they_are():
    table = read(as_workbook(pd.DataFrame({"x": [1.234, "2,5", 3.5, "1.000,5"], "y": range(4)})))
    assert list(table.frame["x"]) == [1.234, 2.5, 3.5, 1000.5]
    assert list(read(pd.DataFrame({"x": [1.234, 5.678]}).to_parquet(), decimal=",").frame["x"]) == [1.234, 5.678]


@pytest.mark.parametrize(
    ("levels", "resaved"),
    [
        (["no", "yes"], [False, True]),
        (["nein", "ja"], [False, True]),
        (["Nein", "Ja"], ["NO", "Yes"]),
        (["нет", "да"], [0, 1]),
        (["No", "Yes"], ["nein", "JA"]),
        ([False, True], ["non", "oui"]),
        ([False, True], [0, 1]),
        ([0, 1], [False, True]),
        (["1,5", "2,5"], [1.5, 2.5]),
        (["9:30", "10:30"], [time(9, 30), time(10, 30)]),
        (["Köln", "Zürich"], ["Ko\u0308ln", "Zu\u0308rich"]),
    ],
    ids=str,
)
def test_levels_are_known_as_other_programs_save_them(levels, resaved):
    bundle = doubling(levels * 15, [1, 2] * 15, columns={"x": {"kind": "categorical"}} if "1,5" in levels else {})
    rows = pd.DataFrame({"x": resaved, "id": ["a", "b"]})
    for saved in (rows, rows.to_parquet(), as_workbook(rows)):
        assert answers(bundle, saved) == [2, 4]
    assert pipeline_of(bundle).predict(rows) == pytest.approx([2, 4])


def need_time_zones():
    try:
        pa.scalar(0, pa.timestamp("s", "Europe/Paris")).cast(pa.string())
    except pa.ArrowInvalid:
        pytest.skip("Arrow finds no time zones here, as under Wine")


def test_a_time_zone_that_the_machine_lacks_is_named():
    pq.write_table(
        pa.table({"x": [1, 2], "at": pa.array([0, 1], pa.timestamp("ms", "Mars/Tharsis"))}), file := io.BytesIO()
    )
    with pytest.raises(FoldwiseError, match="“at” is in the time zone “Mars/Tharsis”"):
        read(file.getvalue())


@pytest.mark.parametrize(
    ("written", "typed"),
    [
        (["9:30", "11:05:07"], pa.array([time(9, 30), time(11, 5, 7)])),
        (["09:30:00", "11:05:07.500000"], pa.array([time(9, 30), time(11, 5, 7, 500_000)], pa.time32("ms"))),
        (["2024-01-02", "2024-01-03"], pa.array([datetime(2024, 1, 2), datetime(2024, 1, 3)], pa.timestamp("ns"))),
        (
            ["2024-01-02 01:00:00+01:00", "2024-01-02 10:30:00+01:00"],
            pa.array([datetime(2024, 1, 2), datetime(2024, 1, 2, 9, 30)], pa.timestamp("us", "Europe/Paris")),
        ),
        (["12345678901", "20000000000"], pa.array([12345678901.0, 2e10])),
        (["0.1", "0.2"], pa.array([0.1, 0.2], pa.float32())),
    ],
    ids=["times", "milliseconds", "days", "zoned", "long floats", "float32"],
)
def test_a_level_is_the_same_as_text_and_in_parquet(written, typed):
    if getattr(typed.type, "tz", None):
        need_time_zones()
    kind, rows = {"x": {"kind": "categorical"}}, pd.DataFrame({"x": pd.arrays.ArrowExtensionArray(typed)})
    assert answers(doubling(written * 15, [1, 2] * 15, columns=kind), rows.to_parquet()) == [2, 4]
    bundle = doubling(rows["x"].array.take([0, 1] * 15), [1, 2] * 15, pd.DataFrame.to_parquet, columns=kind)
    assert answers(bundle, column(written)) == [2, 4]
    assert pipeline_of(bundle).predict(pa.table({"x": typed}).to_pandas()) == pytest.approx([2, 4])


def test_two_letters_take_no_other_languages_yes_and_no():
    said = scored(doubling(["N", "S"] * 15, [1, 2] * 15), column(["NE", "O", "S"])).warnings
    assert "never saw, in 2 rows" in said[0]


def test_a_workbooks_number_whose_unit_is_in_doubt_gets_no_answer():
    percents = doubling([f"{n}%" for n in N])
    assert answers(percents, as_workbook(pd.DataFrame({"x": [0.074, "7.4%", 0]}))) == [14.8, 14.8, 0]
    percents = doubling([f"{n}%" for n in (0.05, *N[1:])], [0.05, *N[1:]])
    assert answers(percents, as_workbook(pd.DataFrame({"x": [0.074, "7.4%", 0]}))) == [nan, 14.8, 0]
    assert answers(percents, as_workbook(pd.DataFrame({"x": [0.5, 7.4, 20]}))) == [1, 14.8, 40]
    hours = pd.to_timedelta(N, "h")
    with pytest.raises(FoldwiseError, match="days or seconds"):
        scored(doubling(hours, N, pd.DataFrame.to_parquet), as_workbook(pd.DataFrame({"x": hours})))


def test_durations_are_seconds_whatever_their_unit():
    bundle = doubling(pd.to_timedelta(N, "h").as_unit("s"), N * 3600, pd.DataFrame.to_parquet)
    rows = pd.DataFrame({"x": pd.to_timedelta([90, 1500], "min")})
    for saved in (*(rows.astype(f"timedelta64[{unit}]").to_parquet() for unit in ("s", "ms", "ns")), rows):
        assert answers(bundle, saved) == [10_800, 180_000]
    assert pipeline_of(bundle).predict(rows) == pytest.approx([10_800, 180_000])
    with pytest.raises(FoldwiseError, match="No row can be scored"):
        scored(doubling(N), rows.to_parquet())


@pytest.mark.parametrize("cells", [700_000, 9])
def test_parquet_comes_back_with_its_types_and_its_null_rows(cells, tmp_path, monkeypatch):
    need_time_zones()
    monkeypatch.setattr(pieces, "PIECE_CELLS", cells)
    columns = {
        "x": pa.array([1.5, None], pa.float32()),
        "id": pa.array([2**60 + 1, None]),
        "day": pa.array([datetime(2999, 1, 1).date(), None]),
        "at": pa.array([datetime(2024, 1, 1, 9), None], pa.timestamp("ms", "Europe/Paris")),
        "took": pa.array([5, None], pa.duration("ms")),
        "tags": pa.array([["a", "b"], None]),
        "price": pa.array([Decimal("1.10"), None]),
        "kind": pa.array([" =a", None]).dictionary_encode(),
        "ok": pa.array([True, None]),
    }
    pq.write_table(pa.concat_tables([pa.table(columns)] * 60), file := io.BytesIO())
    bundle = doubling(N)
    assert predict(bundle, tmp_path, file.getvalue(), "out.parquet") == 0
    in_app = scored(bundle, file.getvalue())
    for found in (pq.read_table(tmp_path / "out.parquet"), pq.read_table(io.BytesIO(to_parquet(in_app.frame)))):
        assert found.drop_columns("prediction").equals(pq.read_table(file))
        assert found.to_pandas()["prediction"].tolist() == pytest.approx([3, 31] * 60)
    assert list(pd.read_csv(io.BytesIO(to_csv(in_app.frame)), dtype=str)["id"][:1]) == [str(2**60 + 1)]
    assert len(displayable(answers_first(in_app.frame, in_app.added))) == 120


def test_a_workbook_comes_back_with_its_types():
    rows = pd.DataFrame({"x": [1.5, 2], "n": [1, 2], "day": pd.to_datetime(["2024-03-04", None]), "ok": [True, False]})
    found = pd.read_parquet(io.BytesIO(to_parquet(scored(doubling(N), as_workbook(rows)).frame)))
    pd.testing.assert_frame_equal(found.drop(columns="prediction"), rows)


@pytest.mark.parametrize("index", [pd.RangeIndex(1, 31, name="x"), pd.Index(N**2, name="x")], ids=["a range", "stored"])
def test_a_named_index_is_a_column_in_the_script_too(index, tmp_path, monkeypatch):
    data = pd.DataFrame({"y": 2.0 * index}, index).to_parquet()
    dataset, made = prepared(read(data), target="y", task="regression", model={"kind": "linear"}, cv={"folds": 2})
    (tmp_path / "rows").write_bytes(data)
    pipeline = variables_of(train_script(dataset, made), tmp_path / "rows", tmp_path, monkeypatch)["pipeline"]
    assert pipeline.predict(pd.DataFrame({"x": [7]})) == pytest.approx([14])


@pytest.mark.parametrize(
    ("trained", "later", "town"),
    [
        ("cp1252", "utf-8", "Köln"),
        ("cp1252", "cp1252", "Köln"),
        ("utf-8", "cp1252", "Köln"),
        ("cp1250", "cp1250", "Plzeň"),
        ("cp1250", "utf-16", "Plzeň"),
        ("cp1252", "cp1252", "5 €"),
        ("utf-8", "cp1252", "Peña"),
        ("cp1251", "cp1251", "Уфа"),
    ],
)
def test_one_row_in_the_trained_encoding_or_another(trained, later, town, tmp_path, monkeypatch):
    rows = pd.DataFrame({"town": [town, "Bonn"] * 9, "n": range(18), "y": [5.5, 1.5] * 9})
    made = recipe(target="y", task="regression", read={"encoding": trained}, model={"kind": "tree"}, cv={"folds": 2})
    bundle = bundle_of(read(rows.to_csv(index=False).encode(trained), encoding=trained), made)
    data = f"town,n\n{town},1\n".encode(later)
    assert answers(bundle, data) == [5.5]
    if later in (trained, "utf-8"):
        monkeypatch.chdir(tmp_path)
        bundle.write(tmp_path)
        (tmp_path / "t.csv").write_bytes(data)
        exec(bundle.usage.careful, script := {})
        assert list(script["predictions"]) == [5.5]


def test_a_lone_carriage_return_stays_in_its_cell(tmp_path):
    data = (FAULTS / "carriage_returns.csv").read_bytes()
    assert predict(bundle_of(read(data), recipe(target="y", cv={"folds": 2})), tmp_path, data) == 0
    given = pd.read_csv(FAULTS / "carriage_returns.csv")
    assert given["c0"].str.contains("\r").any()
    found = pd.read_csv(tmp_path / "out.csv")
    assert list(found["c0"].str.removeprefix("'")) == list(given["c0"].str.strip())


def test_the_guard_against_formulas_says_when_it_acted_and_is_read_back(tmp_path, capsys):
    bundle = doubling([f"{-n} kg" for n in N], -N)
    assert predict(bundle, tmp_path, b"x,phone,-neg\n-5 kg,+44 20 7946,1\n") == 0
    assert "3 cells in “x”, “phone” and “-neg” got a leading apostrophe" in capsys.readouterr().err
    once = (tmp_path / "out.csv").read_bytes()
    assert once.startswith(b"x,phone,'-neg,prediction\n'-5 kg,'+44 20 7946,1,")
    again = scored(bundle, once).frame.iloc[0]
    assert (again["phone"], again["-neg"], again["prediction"]) == ("+44 20 7946", "1", pytest.approx(-10))


def test_a_file_without_a_header_can_be_scored_again():
    table = read("".join(f"{n},{2 * n}.5\n" for n in N), header_row=0)
    made = recipe(target="V1", read={"header_row": 0}, model={"kind": "linear"}, cv={"folds": 2})
    bundle = bundle_of(table, made)
    assert answers(bundle, to_csv(scored(bundle, "4,0\n5,0\n").frame)) == [8.5, 10.5]


def test_a_date_in_2999_is_exported_and_scored():
    days = [*(f"20{n:02}-03-04" for n in N[:10]), *["2999-12-31"] * 19, "1492-10-12"]
    rows = pd.DataFrame({"day": days, "y": [int(day[:4]) + 0.5 for day in days]})
    past_9999 = [step("formula", name="later", expression="[day] + 3000000")]
    deliver(*prepared(read(rows), target="y", task="regression", table=past_9999, cv={"folds": 2}))
    bundle = bundle_of(read(rows), by_part("year"))
    assert answers(bundle, "day,id\n9999-12-31,a\n") == [9999.5]
    assert str(bundle.shipped.schema.columns["day"].typical.date()) in days
    assert score_row(bundle.shipped, {"day": datetime(2999, 12, 31)})["prediction"][0] == pytest.approx(2999.5)


@pytest.mark.parametrize(("flags", "checked"), [([], True), (["--verify"], True), (["--no-verify"], False)])
def test_fit_checks_its_pickle_unless_told_not_to_and_says_what_it_altered(flags, checked, tmp_path, capsys):
    (path := tmp_path / "rows.csv").write_text("shop,-x,y\n" + "".join(f"a,{n},{n}.5\n" for n in N) + "Total,465,480\n")
    assert main(["fit", str(path), "--target", "y", "--out", str(tmp_path), "--tables", "csv", *flags]) == 0
    said = capsys.readouterr().out
    assert ("fresh process" in said) == checked
    assert 'Bring it back with "read": {"keep":["totals"]}' in said
    assert "In transformed.csv, some text got a leading apostrophe" in said and "In out-of-fold.csv" not in said
    assert list(pd.read_csv(tmp_path / "transformed.csv")["y"]) == list(N + 0.5)


def test_a_bundle_from_other_versions_must_still_give_its_check_rows_answers(tmp_path, capsys):
    bundle = doubling(N)
    assert not set(json.loads(bundle.files["columns.json"])["check"]["rows"]["x"]) & set(N)
    bundle.files["requirements.txt"] = re.sub(rb"pandas==.*", b"pandas==2.0.1", bundle.files["requirements.txt"])
    assert predict(bundle, tmp_path, b"x\n4\n") == 0

    changed = pipeline_of(bundle)
    changed[-1].intercept_ += 0.01
    without = {key: value for key, value in json.loads(bundle.files["columns.json"]).items() if key != "check"}
    for name, data in (("pipeline.pkl", pickle.dumps(changed)), ("columns.json", json.dumps(without).encode())):
        bundle.files[name], before = data, bundle.files[name]
        assert predict(bundle, tmp_path, b"x\n4\n") == 2
        assert "pip install pandas==2.0.1" in capsys.readouterr().err
        bundle.files[name] = before
