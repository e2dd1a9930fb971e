"""What a released version stored opens whole, and keeps its answers."""

import io
import json
import shutil
from dataclasses import replace
from datetime import datetime, time, timedelta
from importlib.metadata import version
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

from core.export.bundle import build_bundle
from core.export.scoring.score import score_source
from core.recipe.recipe import Recipe
from core.storage.applying import applied_to, stamped
from core.storage.kept import Kept
from core.storage.project import open_project, reopened
from core.storage.store import Store
from core.table.read import read_table
from core.table.source import Source
from core.workspace import Workspace
from foldwise.cli import main
from tests.support import FAULTS, bundle_of, read, recipe, step

RELEASED = Path(__file__).with_name("released-5564a0a")
CASES = ["penguins", "diabetes", "coupons"]


def assert_scored_as_then(found, case, tolerance):
    then = pd.read_csv(RELEASED / case / "scored.csv")
    answers = list(then.loc[:, "prediction":])
    pd.testing.assert_frame_equal(found[answers], then[answers], rtol=0, atol=tolerance, check_dtype=False)


def pins_unmet(case):
    pins = (RELEASED / case / "bundle" / "requirements.txt").read_text().split()
    return [pin for pin in pins if "==" in pin and version(pin.split("==")[0]) != pin.split("==")[1]]


def refitted(workspace):
    bundle = build_bundle(workspace.dataset, workspace.recipe)
    return bundle, score_source(bundle.shipped, workspace.source).frame


@pytest.mark.parametrize("case", CASES)
def test_a_bundle_scores_as_it_did_or_says_which_versions_to_install(case, tmp_path, capsys):
    folder, out = RELEASED / case, tmp_path / "scored.csv"
    status = main(["predict", str(folder / "bundle"), str(folder / "data.csv"), "--out", str(out)])
    if unmet := pins_unmet(case):
        assert status == 2
        assert unmet[0] in capsys.readouterr().err
    else:
        pd.testing.assert_frame_equal(pd.read_csv(out), pd.read_csv(folder / "scored.csv"), rtol=1e-9)


@pytest.mark.parametrize("case", CASES)
def test_a_recipe_gives_the_predictions_and_scores_that_it_did(case):
    folder = RELEASED / case
    saved = Recipe.from_json((folder / "bundle" / "recipe.json").read_bytes())
    bundle, found = refitted(Workspace(Source.from_path(folder / "data.csv"), saved))
    assert_scored_as_then(found, case, 1e-3)
    then, now = json.loads((folder / "bundle" / "metrics.json").read_bytes()), json.loads(bundle.files["metrics.json"])
    # A lasso's descent stops at a tolerance of 1e-4, and the released one started from another point.
    expected = pytest.approx(then["test"], abs=1e-3, rel=1e-4 if saved.model.kind == "penalised_linear" else 0)
    assert {name: now["test"][name] for name in then["test"]} == expected


@pytest.mark.parametrize("kept", [False, True], ids=["a project", "a kept workspace"])
def test_work_opens_with_its_history(kept, tmp_path):
    folder = RELEASED / "penguins"
    if kept:
        store = Store(shutil.copytree(folder / "kept" / "workspaces", tmp_path / "workspaces"), 30)
        _, workspace = Kept.opened(store, "released-penguins", "browser")
    else:
        workspace = open_project((folder / "project.foldwise").read_bytes())
    assert [len(each.places()) for each in workspace.history.recipes] == [0, 1, 7]
    assert not workspace.recipe.read.keep
    assert_scored_as_then(refitted(workspace)[1], "penguins", 1e-3)
    workspace.undo()
    assert "ratio" in workspace.dataset.types


@pytest.mark.parametrize(("read", "rows"), [({}, 22), ({"drop": ["units"]}, 21)])
def test_stored_work_keeps_its_stray_rows_and_new_work_leaves_them_out(read, rows):
    data = ("shop,x,y\n,kg,€\n" + "".join(f"a,{n},{n}.5\n" for n in range(20)) + "Total,190,200\n").encode()
    source, written = Source("t.csv", data), {"version": 1, "read": read, "target": "y"}
    project = {"name": "t.csv", "at": 1, "recipes": [{"version": 1}, written]}
    old, new = (reopened(project | {"version": each}, source) for each in (1, 2))
    assert (old.table.rows, new.table.rows) == (rows, 20)
    old.undo()
    assert old.table.rows == 22
    assert read_table(source, Recipe.from_data(written | {"seen": {"x": "numeric"}}).read).rows == rows
    assert read_table(source, Recipe.from_json(stamped(new.recipe, new.dataset).to_json()).read).rows == 20


@pytest.mark.parametrize(
    ("values", "level"),
    [
        ([time(9, 30), time(10)], "09:30:00.000000"),
        ([datetime(2024, 1, 2), datetime(2024, 1, 3)], "2024-01-02 00:00:00.000000"),
        ([12345678901.0, 2e10], "1.2345678901e+10"),
    ],
    ids=["a time", "a timestamp", "a long float"],
)
def test_a_parquet_level_keeps_the_name_that_stored_work_knows_it_by(values, level):
    data = pd.DataFrame({"x": values * 10, "y": range(20)}).to_parquet()
    chosen = [step("filter_by_formula", expression=f'[x] == "{level}"')]
    saved = recipe(read={"columns": {"x": {"kind": "categorical"}}}, table=chosen)
    assert list(Workspace(Source("t.parquet", data), saved).prepared.frame["y"]) == list(range(0, 20, 2))


@pytest.mark.parametrize("kind", ["numeric", "categorical"])
def test_a_bundle_that_counted_a_durations_unit_answers_in_that_unit_and_else_asks_for_a_new_fit(kind):
    seconds = np.array([30, 900, 7200] * 10)
    made = recipe(target="y", task="regression", read={"columns": {"x": {"kind": kind}}}, model={"kind": "tree"})
    counts = pd.DataFrame({"x": seconds * 10**6, "y": seconds + 0.5})
    shipped = bundle_of(read(counts, columns={"x": {"kind": kind}}), made).shipped
    first = shipped.schema.but(columns={"x": shipped.schema.columns["x"].but(units=None)})

    def scored(unit):
        rows = pd.DataFrame({"x": pd.to_timedelta([*seconds, None], "s").as_unit(unit)})
        return score_source(replace(shipped, schema=first), Source("new", rows.to_parquet()))

    found = scored("us").frame
    assert list(found["prediction"][:-1]) == list(seconds + 0.5)
    assert found["x"][0] == timedelta(seconds=30)
    for unit in ("ms", "ns") if kind == "numeric" else ():
        assert scored(unit).frame["problem"][:-1].str.endswith("Fit the bundle again").all()


def with_durations(minutes):
    book = openpyxl.Workbook()
    for row in [["x", "z", "y"], *([timedelta(minutes=each), n % 7, n + 0.5] for n, each in enumerate(minutes))]:
        book.active.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


YEARS = pd.DataFrame({"z": np.arange(30) % 7, "y": np.arange(30) + 0.5}, pd.RangeIndex(1990, 2020, name="x"))


@pytest.mark.parametrize(
    ("data", "then"),
    [
        (with_durations([5, 90, 1620] * 10), {"x": "categorical", "z": "numeric"}),
        (with_durations(range(1500, 1530)), {"z": "numeric"}),
        (YEARS.to_parquet(), {"z": "numeric"}),
    ],
    ids=["durations as categories", "durations as an identifier", "a range index"],
)
def test_stored_work_keeps_its_features_and_new_work_gets_the_typed_ones(data, then, tmp_path):
    written = {"version": 1, "target": "y", "cv": {"folds": 2}}
    old, new = (reopened({"version": n, "name": "t", "at": 0, "recipes": [written]}, Source("t", data)) for n in (1, 2))
    now = {"x": "numeric", "z": "numeric"}
    assert (old.dataset.types, new.dataset.types) == (then, now)
    for saved, features in ((written | {"seen": then}, then), (stamped(new.recipe, new.dataset).to_data(), now)):
        applied = applied_to(new, Recipe.from_data(saved))
        assert (new.dataset_of(applied.recipe).types, applied.misfits) == (features, ())
    (file := tmp_path / "t").write_bytes(data)
    (path := tmp_path / "saved.json").write_text(json.dumps(written | {"seen": then}))
    assert main(["fit", str(file), "--recipe", str(path), "--out", str(tmp_path), "--no-verify"]) == 0
    assert json.loads((tmp_path / "recipe.json").read_bytes())["seen"] == then


def test_stored_work_keeps_polynomial_terms_that_new_work_must_ask_for():
    written = {"version": 1, "target": "y", "steps": [step("polynomial", degree=3)]}
    genes = Source.from_path(FAULTS / "genes.csv")
    old, new = (reopened({"version": n, "name": "t", "at": 0, "recipes": [written]}, genes) for n in (1, 2))
    assert (old.recipe.steps[0].enabled, new.recipe.steps[0].enabled) == (True, False)
    assert Recipe.from_data(written | {"seen": {"y": "numeric"}}).steps == old.recipe.steps
