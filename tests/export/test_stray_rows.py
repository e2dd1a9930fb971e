"""The reader, `predict`, the README's script and train.py leave out the same rows, and no real one."""

import io
import pickle
from datetime import datetime

import numpy as np
import pandas as pd
import pytest

from core.export.scoring.score import score_source
from core.export.scoring.stream import score_path
from core.export.script.train import train_script
from core.table.cutting import pieces
from core.table.source import Source
from tests.export.test_script import variables_of
from tests.support import bundle_of, pipeline_of, prepared, read, recipe
from tests.table.books import workbook
from tests.table.test_totals import FILES, HEADER, ROWS, TOTAL, saved, total

LINEAR = {"target": "y", "task": "regression", "model": {"kind": "linear"}, "cv": {"folds": 2}}
UNITS, FOOTER = [None, "kg", "m", "EUR"], ["Source: survey 2024", None, None, None]


def trained(data, **options):
    return bundle_of(read(data, **options), recipe(**LINEAR, read=options))


def right(rows):
    return pytest.approx([2 * w + v for _, w, v, *_ in rows], abs=1e-6)


@pytest.fixture
def by_readme(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(bundle, data):
        bundle.write(tmp_path)
        (tmp_path / "t.csv").write_bytes(data)
        exec(bundle.usage.careful, script := {})
        return list(script["predictions"])

    return run


def by_predict(bundle, data):
    return list(score_source(bundle.shipped, Source("new", data)).frame["prediction"])


@pytest.fixture
def by_train(tmp_path, monkeypatch):
    def run(data, **options):
        script = train_script(*prepared(read(data, **options), **LINEAR, read=options))
        (tmp_path / "data").write_bytes(data)
        return variables_of(script, tmp_path / "data", tmp_path / "o", monkeypatch)

    return run


@pytest.mark.slow
@pytest.mark.parametrize(
    ("data", "options"),
    [
        *((saved(rows), {}) for rows in FILES.values()),
        *((saved(FILES[what], how), {}) for what in ("unlabelled", "average") for how in ("parquet", "workbook")),
        (saved(FILES["two exports"], "workbook"), {}),
        (saved([UNITS, *ROWS, TOTAL, FOOTER]), {"drop": ["footer"]}),
        (saved([*ROWS, ["Total", 1, 2, 3]]), {"drop": ["totals"]}),
    ],
    ids=range(len(FILES) + 7),
)
def test_all_leave_out_the_training_files_stray_rows(data, options, by_readme, by_train):
    bundle = trained(data, **options)
    assert by_predict(bundle, data) == right(ROWS)
    assert by_readme(bundle, data) == right(ROWS)
    assert list(by_train(data, **options)["y"]) == right(ROWS)


def test_a_totals_row_above_a_footer_that_stays_is_left_out(by_readme, by_train):
    data = saved([*ROWS, TOTAL, [None] * 4, FOOTER])
    assert list(by_train(data)["y"]) == right(ROWS)
    bundle = trained(data)
    for found in (by_readme(bundle, data), by_predict(bundle, data)):
        assert found[:-1] == right(ROWS)


@pytest.mark.parametrize(
    ("options", "rows"),
    [
        ({"keep": ["totals"]}, FILES["subtotals"]),
        ({"drop": ["totals"], "keep": ["subtotals"]}, FILES["subtotals"][:-1]),
    ],
)
def test_all_keep_what_was_brought_back(options, rows, by_readme):
    bundle = trained(data := saved(FILES["subtotals"]), **options)
    assert by_predict(bundle, data) == right(rows)
    assert by_readme(bundle, data) == right(rows)


@pytest.fixture(
    scope="module", params=[ROWS, [UNITS, *ROWS, TOTAL], FILES["unlabelled"]], ids=["clean", "total", "sum"]
)
def bundle(request):
    return trained(saved(request.param))


@pytest.mark.parametrize(
    "rows",
    [
        [*ROWS, ["Total", 7, 2, 16]],
        [*ROWS[:3], total(ROWS[:3], None)],
        [*ROWS[:9], total(ROWS[:9], None)],
        [total(ROWS, None), *ROWS],
        [*ROWS[:2], total(ROWS[:2]), *ROWS[2:]],
        [*ROWS, ["Average", 7, 2, 16]],
        [TOTAL],
        [["Total", 7, 2, 16], *ROWS],
    ],
    ids=["a firm", "a sum", "a longer sum", "the trained sum", "by chance", "a level", "one row", "a first firm"],
)
def test_no_row_that_may_be_a_case_is_lost(bundle, rows, by_readme):
    assert by_predict(bundle, saved(rows)) == right(rows)
    assert by_readme(bundle, saved(rows)) == right(rows)


NEW = ROWS[3:]


@pytest.mark.parametrize(
    "rows",
    [
        [*NEW, total(NEW)],
        [*NEW, total(NEW, "Summe"), ["Average", 1, 2, 3]],
        [*NEW[:4], total(NEW[:4]), HEADER, *NEW[4:], total(NEW[4:])],
        [*NEW[:4], total(NEW[:4], "North Total"), *NEW[4:], total(NEW[4:], "South Total"), total(NEW, "Grand Total")],
        [total(NEW), *NEW],
        [total(NEW, "All"), *NEW[:4], total(NEW[:4]), *NEW[4:], total(NEW[4:])],
    ],
    ids=["a total", "an average", "two exports", "subtotals", "first", "first and subtotals"],
)
def test_a_new_files_own_totals_and_headers_are_left_out(bundle, rows, by_readme, tmp_path, monkeypatch):
    assert by_predict(bundle, saved(rows)) == right(NEW)
    assert by_readme(bundle, saved(rows)) == right(NEW)
    monkeypatch.setattr(pieces, "PIECE_BYTES", 90)
    score_path(bundle.shipped, tmp_path / "t.csv", tmp_path / "out.csv")
    assert list(pd.read_csv(tmp_path / "out.csv")["prediction"]) == right(NEW)


def test_only_the_training_files_own_units_are_left_out(by_readme):
    bundle = trained(saved([UNITS, *ROWS]))
    data = b"v,shop,w\nm,,kg\n1,a,2\n"
    assert by_predict(bundle, data) == by_readme(bundle, data) == pytest.approx([5])
    found = score_source(bundle.shipped, Source("new", saved([[None, "unknown", "unknown", None], *ROWS]))).frame
    assert "unknown" in found["problem"][0]
    assert list(found["prediction"][1:]) == right(ROWS)


def test_totals_with_a_decimal_comma(by_readme):
    def german(rows):
        frame = pd.DataFrame(rows, columns=HEADER)
        return frame.assign(**frame[HEADER[1:]] / 4).to_csv(index=False, sep=";", decimal=",").encode()

    bundle, data = trained(german(ROWS)), german([*NEW, total(NEW)])
    assert list(np.multiply(by_predict(bundle, data), 4)) == right(NEW)
    assert list(np.multiply(by_readme(bundle, data), 4)) == right(NEW)


def test_a_scored_parquet_file_keeps_its_columns_beside_their_answers():
    data = saved(FILES["subtotals"], "parquet")
    found = score_source(trained(data).shipped, Source("new", data)).frame
    assert list(found["y"]) == right(ROWS) == list(found["prediction"])
    assert len(pd.read_parquet(io.BytesIO(data))) > len(found)


@pytest.mark.slow
@pytest.mark.parametrize("name", [2023, 0.5, datetime(2024, 1, 1), datetime(2024, 1, 1, 9, 30)], ids=str)
def test_a_workbooks_column_may_be_named_by_a_number_or_a_date(name, by_readme, by_train, tmp_path):
    header = ["shop", "w", name, "y"]
    data = workbook(data=[header, *ROWS[:9], header, *ROWS[9:]])
    script = by_train(data)
    assert list(pickle.loads((tmp_path / "o" / "pipeline.pkl").read_bytes()).predict(script["raw"])) == right(ROWS)
    assert by_readme(trained(data), data) == right(ROWS)
    assert list(pipeline_of(trained(data)).predict(pd.DataFrame(ROWS, columns=header))) == right(ROWS)
