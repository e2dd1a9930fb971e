"""A damaged or mixed bundle is refused by the file's name, and one that was edited as the manual allows is not."""

import hashlib
import io
import json
import pickle
import runpy
import shutil
import sys
import zipfile
from pathlib import Path

import pandas as pd
import pytest

from core.export.output.manifest import MANIFEST
from tests.export.folders import ROWS, files_of, furnish, put, refusal, run, snapshot
from tests.support import bundle_of, read, recipe, step

PREDICT = "predict b new.csv --out scored.csv"


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    furnish()
    put("tree")


def predictions():
    assert run(PREDICT) == 0
    return list(pd.read_csv("scored.csv")["prediction"])


@pytest.mark.parametrize("name", ["pipeline.pkl", "columns.json"])
@pytest.mark.parametrize("fault", ["foreign", "cut", "one bit", "absent"])
def test_a_changed_file_is_named_before_anything_is_unpickled(name, fault, monkeypatch, capsys):
    own, foreign = files_of("tree")[name], files_of("knn")[name]
    faults = {"foreign": foreign, "cut": own[: len(own) // 2], "one bit": own[:-9] + bytes([own[-9] ^ 1]) + own[-8:]}
    Path("b", name).unlink()
    if fault in faults:
        Path("b", name).write_bytes(faults[fault])
    monkeypatch.setattr(pickle, "loads", None)
    assert f"{name}”" in refusal(PREDICT, capsys)


@pytest.mark.parametrize(
    ("name", "text"),
    [(MANIFEST, '{"sha256": {'), ("recipe.json", "{"), ("recipe.json", '{"version": 1, "target": "x"}')],
)
def test_a_broken_manifest_or_a_broken_or_foreign_recipe_is_named(name, text, capsys):
    Path("b", name).write_text(text)
    assert f"{name}”" in refusal(PREDICT, capsys)


def test_a_recipe_that_hides_the_pickles_need_for_neighbours_is_refused(capsys):
    made = recipe(target="y", steps=[step("interpolate", ["x"])], cv={"folds": 2})
    bundle_of(read(ROWS), made).write(Path("b"))
    Path("b/recipe.json").write_text(made.but(steps=[]).to_json())
    assert "recipe.json” is damaged, or does not belong" in refusal(PREDICT, capsys)


def test_the_files_that_scoring_does_not_need_may_be_edited_or_removed():
    Path("b/README.md").write_text("mine")
    Path("b/requirements.txt").write_text("flask\n")
    for name in ("report.html", "metrics.json", "train.py"):
        Path("b", name).unlink()
    assert predictions() == [8.5, 14.5]


def test_the_recipes_reading_options_may_be_edited(capsys):
    Path("new.csv").write_text('x,kind\n"4,000",a\n')
    Path("b/recipe.json").write_text(json.dumps({"version": 1, "target": "y", "read": {"decimal": ","}}))
    assert predictions() == [8.5]
    assert "Note: recipe.json has changed since the fit" in capsys.readouterr().err


def test_train_py_rebuilds_only_its_own_bundles_pickle_from_the_same_file(monkeypatch, capsys):
    def train(file, out):
        monkeypatch.setattr(sys, "argv", ["train.py", file, "--out", out])
        runpy.run_path("b/train.py", run_name="__main__")

    put("knn", "other")
    Path("later.csv").write_text(ROWS.replace(".5", "0.5"))
    before = snapshot()
    for file, out in (("rows.csv", "other"), ("later.csv", "b")):
        with pytest.raises(SystemExit):
            train(file, out)
        assert "holds a bundle" in capsys.readouterr().err
    assert snapshot() == before
    train("later.csv", "new")
    train("rows.csv", "b")
    assert Path("b/pipeline.pkl").read_bytes() != files_of("tree")["pipeline.pkl"]
    assert predictions() == [8.5, 14.5]
    put("knn")
    assert Path("b/pipeline.pkl").read_bytes() == files_of("knn")["pipeline.pkl"]


def test_the_zip_has_the_hashes_of_its_files():
    bundle = bundle_of(read(ROWS), recipe(target="y", cv={"folds": 2}))
    shutil.rmtree("b")
    zipfile.ZipFile(io.BytesIO(bundle.zipped())).extractall("b")
    hashes = {name: hashlib.sha256(data).hexdigest() for name, data in bundle.files.items()}
    assert json.loads(Path("b", MANIFEST).read_bytes()) == {"version": 1, "sha256": hashes}
    assert predictions() == pytest.approx([8.5, 14.5], abs=0.1)


def foreign(rows=ROWS, **fields):
    return bundle_of(read(rows), recipe(cv={"folds": 2}, **fields)).pickled()


@pytest.mark.parametrize(
    "made",
    [
        lambda: foreign(ROWS.replace("x,", "z,"), target="y"),
        lambda: foreign(target="y", roles={"kind": "ignore"}),
        lambda: foreign("x,kind,y\n" + "".join(f"{n},{'ab'[n % 2]},{'uvw'[n % 3]}\n" for n in range(30)), target="y"),
        lambda: pickle.dumps({"not": "a pipeline"}),
        lambda: files_of("tree")["pipeline.pkl"][:999],
        lambda: b"\x80\x05K\x01K\x01\x85K\x02a.",
    ],
    ids=["other columns", "fewer columns", "another task", "no pipeline", "cut", "garbled"],
)
def test_without_a_manifest_a_pickle_that_cannot_be_the_bundles_is_named(made, capsys):
    Path("b", MANIFEST).unlink()
    Path("b/pipeline.pkl").write_bytes(made())
    assert "pipeline.pkl” is damaged, or" in refusal(PREDICT, capsys)
