"""The same rows, however they are saved, get one answer from the Predict page, the command line and the pickle."""

import gzip
import io
import random
import zipfile
from contextlib import suppress
from datetime import datetime, timedelta
from functools import cache

import numpy as np
import pandas as pd
import pytest

from core.export.scoring.score import score_source
from core.table.source import Source
from foldwise.cli import main
from tests.support import bundle_of, pipeline_of, read, recipe, step

TOWNS = {"Köln": 0.0, "Zürich": 5.0, "à côté, sud": -3.0, "=Ulm": 9.0}
CODES = {"007": 0.0, "042": 2.0}
DATES = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%d %b %Y", "%B %d, %Y", "%Y%m%d", "%Y/%m/%d %H:%M"]


def rows_of(count, seed):
    """Values that only their own column's habit settles: 1.234, 1234 and 3 April."""
    rng = random.Random(seed)
    rows = pd.DataFrame(
        {
            "rate": [rng.randrange(1001, 9999, 2) / 1000 for _ in range(count)],
            "load": [float(rng.randrange(1000, 9000)) for _ in range(count)],
            "-gain": [rng.randrange(-900_001, 900_000, 2) / 100 for _ in range(count)],
            "day": [datetime(2021, rng.randint(1, 12), 1) + timedelta(rng.randrange(28)) for _ in range(count)],
            "town": [list(TOWNS)[i % 4] for i in range(count)],
            "code": [rng.choice(list(CODES)) for _ in range(count)],
            "paid": [rng.random() < 0.5 for _ in range(count)],
        }
    )
    rows.loc[0, ["rate", "day"]] = 0.125, datetime(2021, 1, 25)
    return rows


def truth(rows):
    numbers = 2 * rows["rate"] + rows["load"] / 100 + rows["-gain"] / 1000 + 3 * rows["day"].dt.month + rows["paid"]
    return (numbers + rows["town"].map(TOWNS) + rows["code"].map(CODES)).round(5)


def spelled(rows, decimal=".", grouping="", dates=DATES[0], unit="", truths=("True", "False")):
    marks = str.maketrans({".": decimal, ",": {"": "", "mark": "." if decimal == "," else ","}.get(grouping, grouping)})
    cells = rows.astype(object)
    for name, places in (("rate", 3), ("load", 0), ("-gain", 2), ("y", 5)):
        if name in rows:
            cells[name] = rows[name].map(f"{{:,.{places}f}}".format).str.translate(marks)
    return cells.assign(
        load=cells["load"] + unit,
        day=rows["day"].dt.strftime(dates),
        paid=np.where(rows["paid"], *truths),
    )


def as_text(cells, sep=",", encoding="utf-8", title="", ending="\n", quoting=0, wrapper=None):
    data = (title + cells.to_csv(index=False, sep=sep, quoting=quoting)).replace("\n", ending).encode(encoding)
    if wrapper == "zip":
        with zipfile.ZipFile(archive := io.BytesIO(), "w") as opened:
            opened.writestr("rows.csv", data)
        return archive.getvalue()
    return gzip.compress(data) if wrapper else data


def as_workbook(rows):
    with pd.ExcelWriter(file := io.BytesIO(), engine="openpyxl") as book:
        rows.to_excel(book, index=False)
        for cell in (cell for row in book.book.active for cell in row if cell.data_type == "f"):
            cell.data_type = "s"
    return file.getvalue()


def drawn(rng):
    spelling = {
        "decimal": rng.choice(".,"),
        "grouping": rng.choice(["", "mark", "mark", " ", "'"]),
        "dates": rng.choice(DATES),
        "truths": rng.choice([("True", "False"), ("TRUE", "FALSE"), ("true", "false")]),
    }
    layout = {
        "sep": rng.choice(",;\t|"),
        "encoding": rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
        "title": rng.choice(["", "", "Loads by day\n\n"]),
        "ending": rng.choice(["\n", "\r\n", "\r"]),
        "quoting": rng.choice([0, 1]),
        "wrapper": rng.choice([None, None, "gzip", "zip"]),
    }
    return spelling, layout


GERMAN = {"decimal": ",", "grouping": "mark", "dates": "%d.%m.%Y", "unit": " kg"}
AMERICAN = {"grouping": "mark", "dates": "%m/%d/%Y", "truths": ("TRUE", "FALSE")}
TRAINING = {
    "plain": (lambda rows: as_text(spelled(rows)), {}),
    "German": (
        lambda rows: as_text(spelled(rows, **GERMAN), ";", "cp1252", "Bericht\n\n"),
        {"encoding": "cp1252", "separator": ";", "header_row": 3, "decimal": ",", "date_order": "day"},
    ),
    "American": (lambda rows: as_text(spelled(rows, **AMERICAN), "\t", "utf-16"), {}),
    "workbook": (as_workbook, {}),
    "Parquet": (lambda rows: rows.set_index("code").to_parquet(), {}),
}
TYPED = {
    "workbook": as_workbook,
    "Parquet": lambda rows: rows.to_parquet(),
    "Parquet of other widths": lambda rows: rows.astype(
        {"load": "int32", "day": "datetime64[ns]", "town": "category", "paid": "boolean"}
    ).to_parquet(),
    "Parquet with dates and an index": lambda rows: rows.assign(day=rows["day"].dt.date).set_index("town").to_parquet(),
    "gzipped Parquet": lambda rows: gzip.compress(rows.to_parquet()),
}


def exact(**options):
    """A recipe that fits exactly, so that the right answers are known without Foldwise."""
    return recipe(
        target="y",
        read=options,
        table=[step("formula", name="month", expression="month([day])")],
        roles={"day": "ignore"},
        steps=[step("scale")],
        model={"kind": "linear"},
        cv={"folds": 2},
    )


@cache
def trained(how):
    rows, (save, options) = rows_of(60, 0), TRAINING[how]
    bundle = bundle_of(read(save(rows.assign(y=truth(rows))), **options), exact(**options))
    return bundle, bundle.shipped, pipeline_of(bundle)


def assert_one_answer(how, rows, data, folder):
    bundle, shipped, _ = trained(how)
    expected = pytest.approx(list(truth(rows)), abs=1e-3)
    assert list(score_source(shipped, Source("new", data)).frame["prediction"]) == expected
    bundle.write(folder)
    (folder / "new").write_bytes(data)
    assert main(["predict", str(folder), str(folder / "new"), "--out", str(folder / "out.csv")]) == 0
    assert list(pd.read_csv(folder / "out.csv")["prediction"]) == expected
    return expected


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("how", TRAINING)
def test_text_in_any_spelling(how, seed, tmp_path):
    spelling, layout = drawn(rng := random.Random(f"{how} {seed}"))
    rows = rows_of(rng.choice([1, 2, 12]), seed + 1)
    cells = spelled(rows, **spelling).sample(frac=1, axis=1, random_state=seed)
    expected = assert_one_answer(how, rows, as_text(cells, **layout), tmp_path)
    with suppress(ValueError):  # the pickle alone refuses another spelling than its own, and never misreads it
        assert list(trained(how)[2].predict(cells)) == expected


@pytest.mark.parametrize("saved", TYPED)
@pytest.mark.parametrize("how", TRAINING)
def test_typed_files(how, saved, tmp_path):
    rows = rows_of(6, 1)[1:]
    expected = assert_one_answer(how, rows, TYPED[saved](rows), tmp_path)
    assert list(trained(how)[2].predict(rows)) == expected


@pytest.mark.parametrize("how", TRAINING)
def test_one_doubtful_row_in_the_training_spelling_and_our_own_output(how, tmp_path, monkeypatch):
    rows = rows_of(4, 1)[3:].assign(rate=1.234, day=datetime(2021, 4, 3), **{"-gain": -5000.0})
    expected = assert_one_answer(how, rows, TRAINING[how][0](rows), tmp_path)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "new").rename("t.csv")
    exec(trained(how)[0].usage.careful, script := {})
    assert list(script["predictions"]) == expected

    assert list(trained(how)[2].predict(pd.read_csv("out.csv", dtype=str))) == expected
    assert_one_answer(how, rows, (tmp_path / "out.csv").read_bytes(), tmp_path)
