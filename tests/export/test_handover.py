"""The README and the report open on what someone else needs to know."""

from datetime import date, timedelta
from html import unescape

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import mean_absolute_error, mean_absolute_percentage_error

import foldwise
from core.evaluation.plainly import amount
from core.figures.splits import split_diagram
from core.table.notation.spelling import Spelling
from tests.support import prepared, raw_example, read, run_without_foldwise

HOUSES = raw_example("houses").head(400).assign(sold=pd.date_range("2020-01-01", periods=400))
JOB = {"target": "price", "roles": {"sold": "time"}, "model": {"kind": "ridge"}, "cv": {"folds": 3}}


@pytest.fixture(scope="module")
def bundle(tmp_path_factory):
    folder = tmp_path_factory.mktemp("handover")
    HOUSES.assign(price=HOUSES.price.map("${:,}".format)).to_csv(folder / "houses.csv", index=False)
    (model := foldwise.fit(folder / "houses.csv", recipe=JOB, rows="train", verify=False)).save(folder)
    actual, predicted = HOUSES.price[320:], model.pipeline.predict(HOUSES[320:])
    miss, share = mean_absolute_error(actual, predicted), mean_absolute_percentage_error(actual, predicted)
    assert model.metrics["test"]["percentage_error"] == pytest.approx(100 * share)
    return folder, f"typically off by ${round(miss, -2):,.0f} ({share:.0%})"


def test_the_readme_opens_with_the_target_the_model_the_score_the_date_and_five_lines(bundle):
    folder, miss = bundle
    top, using, *_ = (folder / "README.md").read_text("utf-8").split("\n## ")
    top = top.replace("`", "")
    assert all(each in top for each in ("Predicts:** price", "Model:** Ridge", miss, "R² is 0."))
    assert any(f"on {date.today() - timedelta(days)}, to 320 rows" in top for days in (0, 1))
    lines = [line[4:] for line in using.splitlines() if line.startswith("    ")]
    assert len(lines) == 5
    assert run_without_foldwise("\n".join([*lines, "print(len(predictions))"]), folder) == "400\n"


def test_the_report_opens_on_the_miss_the_baseline_the_held_out_rows_and_what_is_open(bundle):
    folder, miss = bundle
    top = unescape((folder / "report.html").read_text("utf-8").split("<body>")[1].split("<h2>")[0])
    guess = np.abs(HOUSES.price[320:] - HOUSES.price[:320].mean()).mean()
    assert miss in top and f"Always guessing the mean would be off by ${round(guess, -3):,.0f}" in top
    assert "80 rows of 400 that were held out from training: the latest by “sold”, from 2020-11-16 to 2021-02-03" in top
    assert "nobody has confirmed" in top


def test_both_say_so_if_the_test_rows_score_clearly_worse(bundle, tmp_path):
    later = HOUSES.assign(price=HOUSES.price.mask(HOUSES.index >= 320, HOUSES.price * 2))
    foldwise.fit(later, recipe=JOB, verify=False).save(tmp_path)
    for name in ("README.md", "report.html"):
        said = ["score clearly worse" in (each / name).read_text("utf-8") for each in (bundle[0], tmp_path)]
        assert said == [False, True]


def test_a_time_split_shows_its_dates():
    chart = split_diagram(*prepared(read(HOUSES), **JOB))
    assert "run from 2020-01-01 to 2020-11-15, and the test rows from 2020-11-16 to 2021-02-03" in chart.sentence
    assert chart.figure.layout.xaxis.ticktext == (
        "2020-01-01",
        "2020-03-21",
        "2020-06-09",
        "2020-08-28",
        "2020-11-16",
        "2021-02-03",
    )


@pytest.mark.parametrize(
    ("value", "spelling", "said"),
    [
        (31800.399, Spelling("numeric"), "31,800"),
        (19_049, Spelling("numeric", units=("€",)), "€19,000"),
        (0.012345, Spelling("numeric", units=("kg",)), "0.0123 kg"),
        (2.5, Spelling("numeric", units=("%",)), "2.5 percentage points"),
        (95.01, Spelling("numeric", durations=True), "95 seconds"),
    ],
)
def test_an_error_is_in_the_targets_units(value, spelling, said):
    assert amount(value, spelling) == said
