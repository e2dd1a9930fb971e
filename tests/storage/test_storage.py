import io
import json
import zipfile
from pathlib import Path

import pytest

from core.errors import FoldwiseError
from core.examples import EXAMPLES
from core.recipe.recipe import Recipe
from core.storage.applying import applied_to, stamped
from core.storage.project import open_project, project_bytes
from core.table.source import Source
from core.workspace import Workspace
from tests.support import raw_example, recipe, step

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
        ({"version": 5}, "format version “5”.*Upgrade"),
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
