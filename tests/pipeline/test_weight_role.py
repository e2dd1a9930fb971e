"""The weight role through the edits that a user makes."""

import numpy as np
import pytest

from core.errors import FoldwiseError
from core.pipeline.renaming import renamed
from core.pipeline.suggest import with_column_role, with_target
from core.storage.applying import applied_to
from core.storage.project import open_project, project_bytes
from core.table.source import Source
from core.workspace import Workspace
from tests.steps.rows import make_rows
from tests.support import recipe

ROWS = make_rows()[["size", "age", "amount", "label"]].assign(exposure=lambda rows: 0.5 + rows.index % 7 / 4)
SAVED = recipe(target="amount", roles={"exposure": "weight"})


def opened(rows=ROWS):
    return Workspace(Source("t.csv", rows.to_csv(index=False).encode()))


def edited(workspace, made):
    workspace.commit(workspace.steadied(made))
    return workspace.dataset


def test_it_outlasts_a_new_name_another_target_a_project_file_and_undo():
    workspace = opened()
    assert "exposure" not in edited(workspace, SAVED).types
    edited(workspace, workspace.recipe.but(also_features=["exposure"]))
    edited(workspace, renamed(workspace.recipe, workspace.prepared, "exposure", "years"))
    dataset = edited(workspace, with_target(workspace.recipe, workspace.prepared, "label"))
    assert "years" in dataset.types
    np.testing.assert_array_equal(dataset.target.weights, ROWS["exposure"])
    dataset = edited(workspace, with_column_role(workspace.recipe, workspace.prepared, "age", "weight"))
    assert (workspace.recipe.roles, workspace.recipe.also_features) == ({"age": "weight"}, ())
    workspace = open_project(project_bytes(workspace))
    workspace.undo()
    np.testing.assert_array_equal(workspace.dataset.target.weights, ROWS["exposure"])


@pytest.mark.parametrize(("name", "task"), [("age", None), ("amount", "classification")])
def test_another_target_or_task_clears_the_target_transform(name, task):
    assert with_target(SAVED.but(target_transform="sqrt"), opened().table, name, task).target_transform is None


@pytest.mark.parametrize(("value", "said"), [(-1, "is negative in 1 row"), (np.nan, "is missing in 1 row")])
def test_bad_weights_are_refused_and_cost_another_file_only_the_role(value, said):
    workspace = opened(ROWS.assign(exposure=ROWS["exposure"].mask(ROWS.index == 3, value)))
    with pytest.raises(FoldwiseError, match=said):
        workspace.commit(SAVED)
    applied = applied_to(workspace, SAVED.but(target_transform="yeo-johnson"))
    assert (applied.recipe.target, applied.recipe.target_transform) == ("amount", "yeo-johnson")
    assert applied.recipe.roles == {"exposure": "ignore"}
    assert [said in each and each.startswith("The weight role is left out.") for each in applied.misfits] == [True]


def test_another_file_keeps_the_role_where_something_else_does_not_fit():
    applied = applied_to(opened(), SAVED.but(roles=SAVED.roles | {"gone": "group"}))
    assert applied.recipe.roles == {"exposure": "weight"}
