"""Further tables in workspaces, in projects, and under a saved recipe."""

import io
import json
import zipfile
from pathlib import Path

import pandas as pd
import pytest

from core.errors import FoldwiseError
from core.pipeline.table_edits import with_file, with_sheet, without_table
from core.recipe.recipe import Recipe
from core.storage.applying import applied_to, stamped
from core.storage.kept import Kept, Standing
from core.storage.project import open_project, project_bytes
from core.storage.slot import Damaged
from core.storage.store import Store
from core.table.source import Source
from core.workspace import Workspace
from tests.history.tables import log
from tests.support import step

MAIN = Source("rows.csv", log().to_csv(index=False).encode())
OLD, NEW = (Source("users.csv", b"user,age\nann,%d\nbob,52\ncy,17\n" % age) for age in (30, 31))
JOIN = step("join", table="users", on=["user"])


def add(workspace, file):
    workspace.files[file.digest] = file
    workspace.commit(with_file(workspace.recipe, file, workspace.source))


def joined():
    add(workspace := Workspace(MAIN, Recipe(target="y")), OLD)
    workspace.commit(workspace.recipe.but(table=[JOIN]))
    return workspace


def ann(workspace):
    return workspace.prepared.frame.query("user == 'ann'")["age"].iloc[0]


@pytest.fixture
def store(tmp_path, monkeypatch):
    monkeypatch.setenv("FOLDWISE_DATA_DIR", str(tmp_path))
    return Store.configured()


def test_a_project_holds_the_tables_and_undo_brings_an_earlier_one_back():
    add(workspace := joined(), NEW)
    opened = open_project(project_bytes(workspace))
    assert opened.history == workspace.history and ann(opened) == 31
    opened.undo()
    assert ann(opened) == 30


def test_a_project_of_format_3_opens_and_is_saved_as_4():
    stored = (Path(__file__).parents[1] / "storage" / "formats" / "project-3.foldwise").read_bytes()
    workspace = open_project(stored)
    rows = workspace.table.frame
    wanted = rows.sort_values("day").groupby("shop", observed=True)["n"].shift()
    pd.testing.assert_series_equal(workspace.prepared.frame["n: lag 1"], wanted.sort_index(), check_names=False)
    old, new = (
        json.loads(zipfile.ZipFile(io.BytesIO(each)).read("project.json"))
        for each in (stored, project_bytes(workspace))
    )
    assert old["version"] == 3 and new == old | {"version": 4, "files": {}}


def test_a_project_that_has_lost_a_table_says_so():
    whole, cut = zipfile.ZipFile(io.BytesIO(project_bytes(joined()))), io.BytesIO()
    with zipfile.ZipFile(cut, "w") as archive:
        for name in ("project.json", "data"):
            archive.writestr(name, whole.read(name))
    with pytest.raises(FoldwiseError, match="project is damaged"):
        open_project(cut.getvalue())


def test_another_tab_gets_the_table_and_a_file_that_no_undo_reaches_is_deleted(store):
    kept = Kept.new(store, workspace := joined(), set(), "mine")
    other_kept, other = Kept.opened(store, kept.token, "mine")
    add(workspace, NEW)
    assert (kept.save(workspace, set()), other_kept.save(other, set())) == (Standing.SAVED, Standing.BEHIND)
    other_kept.catch_up(other)
    assert ann(other) == 31
    workspace.undo()
    workspace.commit(workspace.recipe.but(split={"seed": 3}))
    kept.save(workspace, set())
    assert [path.read_bytes() for path in kept.slot.folder.glob("*.table")] == [OLD.data]


def test_a_damaged_table_is_never_read_and_comes_back_with_its_file(store):
    kept = Kept.new(store, joined(), set(), "mine")
    next(kept.slot.folder.glob("*.table")).write_bytes(NEW.data)
    with pytest.raises(Damaged, match=r"kept copy of “users\.csv” is damaged"):
        Kept.opened(store, kept.token, "mine")
    kept.slot.mend_file(OLD)
    assert ann(Kept.opened(store, kept.token, "mine")[1]) == 30


@pytest.mark.parametrize(
    ("file", "said"),
    [
        (Source("users.csv", b"who,age\nann,3\n"), "has no column “user”"),
        (Source("empty.csv", b" "), "The table “empty” cannot be read"),
        (MAIN, "the main table's own file"),
    ],
)
def test_a_file_that_will_not_do_loses_no_work(file, said):
    before = (workspace := joined()).history
    with pytest.raises(FoldwiseError, match=said):
        add(workspace, file)
    with pytest.raises(FoldwiseError, match="Step 1 looks into “users”"):
        without_table(workspace.recipe, "users")
    assert workspace.history == before and ann(workspace) == 30


def test_a_saved_recipe_takes_the_workspaces_tables_and_waits_for_those_that_it_lacks():
    saved = Recipe.from_json(stamped((first := joined()).recipe, first.dataset).to_json())
    assert "sha256" not in saved.to_json()
    lacking = applied_to(workspace := Workspace(MAIN), saved)
    assert "no table called “users”" in lacking.misfits[0] and not lacking.recipe.table[0].enabled
    add(workspace, NEW)
    workspace.commit((applied := applied_to(workspace, saved)).recipe)
    assert not applied.misfits and ann(workspace) == 31


def test_another_sheet_needs_no_second_file():
    with pd.ExcelWriter(book := io.BytesIO()) as writer:
        log().to_excel(writer, sheet_name="rows", index=False)
        pd.read_csv(io.BytesIO(OLD.data)).to_excel(writer, sheet_name="users", index=False)
    workspace = Workspace(Source("book.xlsx", book.getvalue()))
    workspace.commit(with_sheet(workspace.recipe, "users", None).but(table=[JOIN]))
    assert ann(open_project(project_bytes(workspace))) == 30 and not workspace.files
