import pytest

from core.errors import FoldwiseError
from core.examples import EXAMPLES
from core.recipe.recipe import Recipe
from core.workspace import Workspace
from tests.support import recipe, step


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{", "not valid JSON"),
        ("[]", "not a recipe"),
        ('{"version": 2}', "version “2”"),
        ('{"version": 1, "targett": "y"}', "“targett”"),
        ('{"version": 1, "split": {"test_size": 2}}', "“split.test_size”"),
        ('{"version": 1, "steps": [{"params": {}}]}', "“steps.0.kind”"),
        ('{"version": 1, "roles": {"a": "boss"}}', "“roles.a”"),
    ],
)
def test_a_bad_recipe_names_the_place(text, cause):
    with pytest.raises(FoldwiseError, match=cause):
        Recipe.from_json(text)


@pytest.fixture
def workspace():
    return Workspace(EXAMPLES["penguins"].source(), recipe(target="species", steps=[step("scale")]))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"target": "beak"}, "no column called “beak”"),
        ({"positive": "Emperor"}, "“Emperor” is not in the target"),
        ({"task": "regression"}, "does not hold numbers"),
        ({"roles": {"island": "time"}}, "“island” cannot have the time role"),
        ({"steps": [step("polish")]}, "no step “polish”"),
        ({"steps": [step("scale", ["island"])]}, r"Step 1 \(Scale\).*“island” is categorical"),
        ({"steps": [step("scale", ["beak"])]}, "no column “beak”"),
        ({"steps": [step("scale", method="huge")]}, "must be one of standard"),
        ({"steps": [step("scale", size=1)]}, "no parameter “size”"),
        ({"steps": [step("scale"), step("pca", n_components=9)]}, r"Step 2 \(PCA\).*only 5 numeric columns"),
        ({"steps": [step("lda", n_components=3)]}, "at most 2 axes"),
        ({"steps": [step("lda")], "target": "body_mass_g"}, "needs a target for classification"),
        ({"steps": [step("drop_columns")]}, "No column is left"),
        ({"steps": [step("drop_missing_rows")]}, 'belongs under "table"'),
        ({"table": [step("scale")]}, 'belongs under "steps"'),
        ({"table": [step("drop_missing_rows", how="thresh", thresh=9)]}, "no rows"),
        ({"model": {"kind": "linear"}}, "cannot do classification"),
        ({"model": {"kind": "knn", "params": {"n_neighbors": 0}}}, "whole number from 1"),
        ({"read": {"columns": {"island": {"kind": "numeric"}}}}, "“island” cannot be numeric"),
    ],
)
def test_an_edit_that_cannot_work_names_the_cause_and_changes_nothing(workspace, change, cause):
    before = workspace.history
    with pytest.raises(FoldwiseError, match=cause):
        workspace.commit(workspace.recipe.but(**change))
    assert workspace.history is before


def test_undo_and_redo(workspace):
    first = workspace.recipe
    workspace.commit(second := first.but(read={"columns": {"year": {"kind": "categorical"}}}))
    assert workspace.table.kinds["year"] == "categorical"
    workspace.undo()
    assert (workspace.recipe, workspace.table.kinds["year"]) == (first, "numeric")
    workspace.redo()
    assert workspace.recipe == second
    workspace.undo()
    workspace.commit(first.but(steps=()))
    assert not workspace.history.can_redo
