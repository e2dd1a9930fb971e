"""A column under another name is the same column."""

import numpy as np
import pytest

from core.advice.worth import worth_of_steps
from core.errors import FoldwiseError
from core.export.scoring.score import score_source
from core.pipeline.renaming import renamed
from core.table.source import Source
from core.workspace import Workspace
from tests.export.test_script import assert_all_agree
from tests.steps.rows import make_rows
from tests.support import assert_same_predictions, bundle_of, exported, recipe, step

ROWS = make_rows().assign(shop=lambda rows: np.arange(len(rows)) // 3 % 12)
SOURCE = Source("rows.csv", ROWS.to_csv(index=False).encode())
STEPS = [step("impute", ["size"]), step("one_hot", ["colour"]), step("drop_columns", ["colour=red"])]


def edit(workspace, edited):
    workspace.commit(workspace.steadied(edited))


def rename(workspace, **names):
    for old, new in names.items():
        edit(workspace, renamed(workspace.recipe, workspace.prepared, old, new))
    return workspace


@pytest.mark.parametrize(
    "aim",
    [
        {"target": "label", "roles": {"shop": "group", "remark": "ignore"}, "model": {"kind": "logistic"}},
        {"target": "amount", "roles": {"day": "time"}, "also_features": ["day"], "model": {"kind": "ridge"}},
    ],
)
def test_renaming_every_column_changes_no_prediction(aim, tmp_path, monkeypatch):
    table = [step("arithmetic", column="size", other="weight", name="ratio"), step("drop_duplicates")]
    workspace = Workspace(SOURCE, made := recipe(table=table, steps=STEPS, **aim))
    names = workspace.prepared.names()
    rename(workspace, **{name: f"new {name}" for name in names})
    assert workspace.prepared.names() == [f"new {name}" for name in names]
    assert workspace.recipe.steps[2].columns == ("new colour=red",)
    assert_all_agree(workspace.table, ROWS, workspace.recipe, tmp_path, monkeypatch)
    before, after = (exported(workspace.table, each).predict(ROWS) for each in (made, workspace.recipe))
    assert_same_predictions(before, after)


def test_a_file_with_the_old_names_is_scored_against_its_target_and_checked_for_drift():
    workspace = rename(Workspace(SOURCE, recipe(target="label", model={"kind": "logistic"})), label="class", size="cm")
    found = score_source(bundle_of(workspace.table, workspace.recipe).shipped, SOURCE)
    accuracy = found.scores.set_index("Metric")["On this file"]["Accuracy"]
    assert accuracy == (found.frame["prediction"] == ROWS["label"]).mean()
    assert "size" in set(found.drift["column"])


def test_no_renaming_hides_a_leak():
    made = recipe(target="amount", table=[step("formula", expression="[amount] * 2", name="twice")])
    workspace = rename(Workspace(SOURCE, made), amount="paid out", twice="double")
    assert "Left out as computed from the target: “double”." in workspace.dataset.notes
    made = recipe(target="big", table=[step("compare", column="amount", value=9, name="big")])
    workspace = rename(Workspace(SOURCE, made), amount="paid out", big="large")
    assert "Left out as sources of the target: “paid out”." in workspace.dataset.notes


def test_a_column_that_is_ignored_under_a_later_name_is_no_reason_to_keep_a_duplicate():
    source = Source("t.csv", b"a,b\n1,1\n1,2\n2,7\n")
    workspace = rename(Workspace(source, recipe(table=[step("drop_duplicates")], roles={"b": "ignore"})), b="c")
    assert (workspace.recipe.roles, workspace.prepared.rows) == ({"c": "ignore"}, 2)


def test_roles_and_steps_follow_when_the_step_is_changed_switched_off_or_taken_back():
    workspace = Workspace(SOURCE, made := recipe(target="amount", roles={"shop": "group"}, steps=STEPS))
    rename(workspace, shop="branch", branch="store")
    assert (len(workspace.recipe.table), workspace.recipe.roles) == (1, {"store": "group"})
    moved = workspace.recipe.table[0].but(params={"column": "size", "name": "store"})
    edit(workspace, workspace.recipe.but(table=[moved]))
    assert (workspace.recipe.roles, workspace.recipe.steps[0].columns) == ({"shop": "group"}, ("store",))
    edit(workspace, workspace.recipe.but(table=[moved.but(enabled=False)]))
    assert workspace.recipe.steps == made.steps
    assert rename(Workspace(SOURCE, made), size="cm", cm="size").recipe == made


def test_two_columns_can_swap_their_names():
    workspace = Workspace(SOURCE, made := recipe(target="amount", steps=STEPS, model={"kind": "ridge"}))
    rename(rename(workspace, size="spare", weight="size"), spare="weight")
    assert workspace.recipe.steps[0].columns == ("weight",)
    assert_same_predictions(*(exported(workspace.table, each).predict(ROWS) for each in (made, workspace.recipe)))


def test_the_worth_of_a_derived_column_is_found_under_its_new_name():
    made = recipe(target="amount", model={"kind": "ridge"}, table=[step("arithmetic", column="size", other="weight")])
    workspace = rename(Workspace(SOURCE, made), **{"size / weight": "ratio", "size": "cm"})
    _, without = worth_of_steps(workspace.dataset, workspace.recipe).comparison.results.values()
    assert without.recipe.steps[0].columns == ("ratio",)


@pytest.mark.parametrize(("name", "problem"), [("age", "already a column called “age”"), (" ", "new name")])
def test_a_name_that_is_taken_or_blank_is_refused(name, problem):
    with pytest.raises(FoldwiseError, match=problem):
        rename(Workspace(SOURCE), size=name)
