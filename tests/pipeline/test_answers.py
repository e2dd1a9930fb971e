"""What the recipe does with `known` and `too_late`."""

import pytest

from core.advice.questions import with_answer
from core.errors import FoldwiseError
from core.evaluation.evaluate import evaluation_digest
from core.pipeline.renaming import renamed
from core.pipeline.suggest import with_role, with_target
from core.steady import notices
from core.storage.applying import applied_to
from core.storage.pins import new_pin
from core.storage.project import open_project, project_bytes
from core.workspace import Workspace
from tests.advice.trips import source, trips
from tests.support import assert_same_predictions, exported, recipe, step

ROWS = trips(60)
RATIO = step("arithmetic", column="delay", other="noise", name="ratio")


def opened(**fields):
    return Workspace(source(ROWS), recipe(target="late", **fields))


def edit(workspace, edited):
    workspace.commit(workspace.steadied(edited))
    return workspace.recipe


def test_a_late_column_and_what_is_made_of_it_are_left_out_as_if_ignored():
    fields = {"table": [RATIO], "steps": [step("scale", ["delay", "length"]), step("impute", ["ratio"])]}
    late, ignored = opened(too_late=["delay"], **fields), opened(roles={"delay": "ignore", "ratio": "ignore"}, **fields)
    assert list(late.dataset.types) == ["length", "noise"]
    assert late.dataset.notes == (
        "Left out as not known at the moment of predicting: “delay”.",
        "Left out as computed from a column that comes too late: “ratio”.",
    )
    early = ROWS[["length", "noise"]]
    assert_same_predictions(*(exported(each.table, each.recipe).predict(early) for each in (late, ignored)))


def test_no_role_makes_a_late_column_a_feature():
    workspace = opened(too_late=["delay"], roles={"delay": "ignore"})
    edit(workspace, with_role(workspace.recipe, "ignore", []))
    assert "delay" not in workspace.dataset.types
    assert "delay" not in opened(too_late=["delay"], roles={"delay": "time"}, also_features=["delay"]).dataset.types


def test_a_misspelt_late_column_is_refused():
    with pytest.raises(FoldwiseError, match='no column called “dlay”, which the recipe has under "too_late"'):
        opened(too_late=["dlay"])


def test_answers_follow_a_rename_and_stay_in_a_project():
    workspace = opened(table=[RATIO], too_late=["delay"], known=["length"])
    for old, new in (("delay", "wait"), ("length", "miles")):
        edit(workspace, renamed(workspace.recipe, workspace.prepared, old, new))
    again = open_project(project_bytes(workspace))
    assert (again.recipe.too_late, again.recipe.known) == (("wait",), ("miles",))
    assert list(again.dataset.types) == ["miles", "noise"]


@pytest.mark.parametrize("field", ["known", "too_late"])
def test_an_answer_goes_with_the_step_that_made_its_column(field):
    workspace = opened(table=[RATIO], **{field: ["ratio", "noise"]})
    assert getattr(edit(workspace, workspace.recipe.but(table=())), field) == ("noise",)
    workspace.undo()
    assert getattr(workspace.recipe, field) == ("ratio", "noise")


def test_another_target_clears_the_answers_and_says_so():
    workspace = opened(too_late=["delay"], known=["length"])
    before = workspace.recipe
    after = edit(workspace, asked := with_target(before, workspace.prepared, "delay"))
    assert (after.too_late, after.known) == ((), ())
    assert "the answers about “delay” and “length”" in " ".join(notices(before, asked, after))


def test_a_saved_recipe_keeps_the_answers_that_fit_the_file():
    applied = applied_to(opened(), recipe(target="late", too_late=["gone", "delay"], known=["length", "lost"]))
    assert (applied.recipe.too_late, applied.recipe.known) == (("delay",), ("length",))
    assert applied.recipe.target == "late"
    assert ["“gone”" in each for each in applied.misfits] == [True]


def test_a_yes_outdates_nothing():
    workspace = opened()
    before, digest = workspace.recipe, evaluation_digest(workspace.dataset, workspace.recipe)
    pin = new_pin('{"data": [], "layout": {}}', before, title="A chart", sentence="")
    after = edit(workspace, with_answer(before, "delay", True))
    assert evaluation_digest(workspace.dataset, after) == digest
    assert pin.context(after) == pin.context(before) != pin.context(with_answer(before, "delay", False))
