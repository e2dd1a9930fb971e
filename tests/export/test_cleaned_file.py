"""`fit --tables` writes the cleaned table, and a scored file's download is written as that file was."""

import io
from pathlib import Path

import pandas as pd
import pytest

from core.export.output.files import to_csv
from core.export.output.manifest import MANIFEST
from core.export.scoring.score import score_source
from core.table.source import Source
from tests.export.folders import FIT, ROWS, furnish, put, refusal, run
from tests.support import bundle_of, read, recipe, step


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    furnish()


def test_it_follows_the_input_and_the_other_outputs_stay_plain():
    german = ROWS.replace(",", ";").replace(".", ",") + "31;;\n"
    Path("rows.csv").write_bytes(german.encode())
    table = [step("filter_rows", column="x", keep="between", low=3), step("formula", name="half", expression="[x] / 2")]
    Path("r.json").write_bytes(recipe(target="y", table=table, cv={"folds": 2}).to_json().encode())
    assert run(f"{FIT} b --tables csv") == 0
    lines = Path("b/cleaned.csv").read_text("utf-8").splitlines()
    assert [*lines[:3], lines[-1]] == ["x;kind;y;half", "3;b;6,5;1,5", "4;a;8,5;2", "31;;;15,5"]
    assert run("predict b rows.csv --out scored.csv") == 0
    assert "prediction" in pd.read_csv("scored.csv") and "row" in pd.read_csv("b/transformed.csv")
    assert run(f"{FIT} b --tables parquet") == 0
    assert not Path("b/cleaned.csv").exists()
    assert pd.read_parquet("b/cleaned.parquet")["x"].tolist() == [*range(3, 30), 31]


def test_a_users_own_is_never_replaced(capsys):
    put("tree")
    Path("b/cleaned.csv").write_bytes(mine := b"row,x\n1,2\n")
    assert "overwrite “cleaned.csv”" in refusal(f"{FIT} b --tables csv", capsys)
    Path("b", MANIFEST).unlink()  # without one, a table whose first column is `row` passes for ours
    Path("b/report.html").unlink()
    put("linear")
    assert Path("b/cleaned.csv").read_bytes() == mine


def test_predict_does_not_write_over_it(capsys):
    put("tree", **{"cleaned.csv": b"x\n1\n"})
    assert "part of a bundle" in refusal("predict b new.csv --out b/cleaned.csv", capsys)


@pytest.mark.parametrize(
    ("new", "separator", "decimal"),
    [
        ("x;kind\n4,5;a\n7;b\n", ";", ","),
        ("x;kind\n4.5;a\n7;b\n", ";", "."),
        ("x;kind\n4;a\n7;b\n", ";", ","),
        ("x\tkind\tother\n4\ta\t1,5\n7\tb\t2,25\n", "\t", ","),
        ("x,kind\n4.5,a\n7,b\n", ",", "."),
    ],
)
def test_a_scored_download_follows_its_own_input(new, separator, decimal):
    bundle = bundle_of(read(ROWS), recipe(target="y"))
    scored = score_source(bundle.shipped, Source("new.csv", new.encode()))
    data = to_csv(scored.frame, style=scored.style)
    assert [line.rpartition(separator)[0] for line in data.decode().splitlines()] == new.splitlines()
    answers = pd.read_csv(io.BytesIO(data), sep=separator, decimal=decimal)["prediction"]
    assert answers.tolist() == pytest.approx(scored.frame["prediction"].tolist())
