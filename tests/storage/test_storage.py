import io
import json
import os
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import pytest

from core.errors import FoldwiseError
from core.examples import EXAMPLES
from core.recipe.recipe import Recipe
from core.storage.applying import applied_to, stamped
from core.storage.project import open_project, project_bytes
from core.storage.shelf import Shelf
from core.table.source import Source
from core.workspace import Workspace
from tests.support import ROOT, raw_example, recipe, step

FORMATS = Path(__file__).with_name("formats")


def worked():
    workspace = Workspace(EXAMPLES["penguins"].source(), recipe(target="species"))
    for steps in ([step("scale")], [step("scale"), step("pca")]):
        workspace.commit(workspace.recipe.but(steps=steps))
    workspace.undo()
    return workspace


def test_a_project_holds_the_data_and_the_history_and_no_pickle():
    data = project_bytes(workspace := worked())
    assert zipfile.ZipFile(io.BytesIO(data)).namelist() == ["project.json", "data"]
    assert (opened := open_project(data)).history == workspace.history
    assert opened.source == workspace.source


def test_every_released_format_opens():
    text = (FORMATS / "recipe-1.json").read_text(encoding="utf-8")
    assert Recipe.from_json(text).to_data() == json.loads(text)
    assert Workspace(EXAMPLES["penguins"].source(), Recipe.from_json(text)).trial.steps
    opened = open_project((FORMATS / "project-1.foldwise").read_bytes())
    assert (opened.table.rows, opened.recipe.model.threshold, opened.history.can_undo) == (12, 0.25, True)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 3}, "format version “3”.*Upgrade"),
        ({"at": 9}, "damaged"),
        ({"recipes": [{}, {}]}, "not a recipe"),
        (None, "damaged"),
    ],
)
def test_a_damaged_or_newer_project_says_so(change, message):
    whole = project_bytes(worked())
    with zipfile.ZipFile(io.BytesIO(whole)) as old, zipfile.ZipFile(changed := io.BytesIO(), "w") as new:
        new.writestr("project.json", json.dumps(json.loads(old.read("project.json")) | (change or {})))
        new.writestr("data", old.read("data"))
    with pytest.raises(FoldwiseError, match=message):
        open_project(changed.getvalue() if change else whole[:-300])


def test_a_workspace_is_private_expires_and_can_be_deleted(tmp_path):
    shelf = Shelf(tmp_path / "kept", 30)
    old, fresh = shelf.new(), shelf.new()
    for slot in (old, fresh):
        slot.save(workspace := worked(), {"looks": ["a"]})
    fresh.keep("evaluate", [1, 2])
    assert len(fresh.token) >= 32 and fresh.token not in str(fresh.folder)
    assert {path.stat().st_mode & 0o077 for path in (shelf.folder, *shelf.folder.rglob("*"))} == {0}
    os.utime(old.folder, (time.time() - 31 * 86_400,) * 2)
    shelf.sweep()
    assert old.load() is shelf.slot("../" + fresh.folder.name).load() is None
    loaded, extras = shelf.slot(fresh.token).load()
    assert (loaded.history, extras, list(fresh.results())) == (
        workspace.history,
        {"looks": ["a"]},
        [("evaluate", [1, 2])],
    )
    fresh.delete()
    assert list(shelf.folder.iterdir()) == []


def test_an_operator_can_switch_it_off(monkeypatch):
    assert Shelf.configured().days == 30
    monkeypatch.setenv("FOLDWISE_KEEP_DAYS", "0")
    assert Shelf.configured() is None


def test_a_process_killed_in_mid_save_loses_at_most_the_last_edit(tmp_path):
    script = f"""
import os, pathlib, signal
from core.storage.shelf import Shelf
from core.table.source import Source
from core.workspace import Workspace
slot = Shelf(pathlib.Path({str(tmp_path)!r}), 1).slot("token")
workspace = Workspace(Source("t.csv", b"a,b\\n1,2\\n3,4\\n"))
for seed in (1, 2, 3):
    workspace.commit(workspace.recipe.but(split={{"seed": seed}}))
    if seed == 3:  # dies with half of the bytes written
        os.fsync = lambda file: (os.ftruncate(file, 40), os.kill(os.getpid(), signal.SIGKILL))
    slot.save(workspace, {{}})
"""
    assert subprocess.run([sys.executable, "-c", script], cwd=ROOT, check=False).returncode == -9
    assert [each.split.seed for each in Shelf(tmp_path, 1).slot("token").load()[0].history.recipes] == [0, 1, 2]


def test_a_saved_recipe_on_next_months_file_names_the_columns_that_no_longer_fit():
    saved = recipe(
        target="species",
        roles={"year": "group"},
        table=[step("arithmetic", column="bill_length_mm", other="bill_depth_mm")],
        steps=[step("scale", ["body_mass_g", "bill_depth_mm"]), step("power", ["flipper_length_mm"]), step("one_hot")],
        model={"kind": "knn"},
    )
    assert applied_to(worked(), saved).recipe == saved
    rows = (
        raw_example("penguins")
        .drop(columns=["bill_depth_mm", "year"])
        .assign(flipper_length_mm=["long", "short"] * 172)
    )
    workspace = Workspace(Source("next.csv", rows.to_csv(index=False).encode()))
    found = applied_to(workspace, saved)
    assert len(found.misfits) == 4
    for misfit, column in zip(
        found.misfits, ["bill_depth_mm", "year", "bill_depth_mm", "flipper_length_mm"], strict=True
    ):
        assert f"“{column}”" in misfit
    assert [place.step.enabled for place in found.recipe.places()] == [False, True, False, True]
    assert (found.recipe.model, workspace.recipe) == (saved.model, recipe())
    workspace.commit(found.recipe)
    plain = worked()
    assert applied_to(workspace, stamped(plain.recipe, plain.dataset)).misfits == (
        "The recipe was saved with “bill_depth_mm” and “year”, which this file lacks.",
        "“flipper_length_mm” was numeric when the recipe was saved, and is categorical here.",
    )
