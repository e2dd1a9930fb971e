"""One choice changes no other."""

import json

import pytest

from core.pipeline.dataset import dataset_of
from core.pipeline.suggest import with_role, with_target
from core.recipe.recipe import Recipe
from core.storage.applying import applied_to, stamped
from core.storage.project import manifest, reopened
from core.table.source import Source
from core.workspace import Workspace
from tests.support import read, real, recipe, step

HIGH = step("formula", name="high", expression="[Ozone] > 60")
CHILD = step("formula", name="child", expression="[age] < 18")


def opened(frame, **fields):
    return Workspace(Source("t.csv", frame.to_csv(index=False).encode()), recipe(**fields))


def edit(workspace, edited):
    workspace.commit(workspace.steadied(edited))
    return workspace.dataset


def test_a_derived_target_leaves_the_rows_alone_and_gives_its_sources_back():
    air = real("datasets", "airquality")
    workspace, complete = opened(air, table=[step("drop_missing_rows"), HIGH]), air.dropna()
    dataset = edit(workspace, with_target(workspace.recipe, workspace.prepared, "high"))
    assert dataset.table.rows == len(complete) == 111
    assert dataset.target.y.tolist() == (complete["Ozone"] > 60).tolist()
    assert list(dataset.types) == list(air.drop(columns="Ozone"))
    assert "Ozone" in edit(workspace, with_target(workspace.recipe, workspace.prepared, "Temp")).types


@pytest.mark.parametrize("roles", [{}, {"age": "ignore"}])
@pytest.mark.parametrize("order", [1, -1])
def test_a_targets_source_tells_duplicates_apart_even_if_it_is_ignored(roles, order):
    people = real("carData", "TitanicSurvival")
    made = recipe(table=[step("drop_duplicates"), CHILD][::order], roles=roles, target="child")
    assert len(people.drop_duplicates()) == 434
    assert Workspace(opened(people).source, made).prepared.rows == 434


@pytest.mark.parametrize(
    ("table", "kind", "column", "kept"),
    [
        (("carData", "TitanicSurvival"), "drop_duplicates", "age", "drop_duplicates"),
        (("datasets", "airquality"), "drop_missing_rows", "Ozone", "dropna"),
    ],
)
def test_ignoring_a_column_or_taking_it_back_picks_no_other_rows(table, kind, column, kept):
    frame = real(*table)
    workspace = opened(frame, table=[step(kind)])
    ignoring = edit(workspace, with_role(workspace.recipe, "ignore", [column]))
    assert list(ignoring.table.frame.index) == list(getattr(frame, kept)().index)

    workspace = opened(frame, table=[step(kind)], roles={column: "ignore"})
    without = list(getattr(frame.drop(columns=column), kept)().index)
    assert list(workspace.prepared.frame.index) == without
    assert list(edit(workspace, with_role(workspace.recipe, "ignore", [])).table.frame.index) == without


def test_a_role_that_changes_no_row_leaves_the_step_as_it_is_and_ids_stay_aside():
    workspace = opened(real("datasets", "airquality"), table=[step("drop_missing_rows")])
    edit(workspace, with_role(workspace.recipe, "ignore", ["Wind"]))
    assert workspace.recipe.table[0].columns == "all"
    workspace = opened(real("carData", "TitanicSurvival").reset_index(), table=[step("drop_duplicates")])
    assert edit(workspace, with_role(workspace.recipe, "id", ["index"])).table.rows == 434


def test_what_was_decided_for_one_target_or_role_does_not_wait_for_the_next():
    made = recipe(table=[HIGH], target="high", kept_sources=["Ozone"], dismissed=["target_leak:Temp"])
    table = opened(real("datasets", "airquality"), table=[HIGH]).prepared
    assert with_target(made, table, "Wind") == recipe(table=[HIGH], target="Wind")
    grouped = recipe(roles={"Month": "group"}, also_features=["Month"])
    assert with_role(grouped, "group", []) == recipe()


def test_a_source_is_a_feature_only_if_the_recipe_names_it():
    table = read(real("datasets", "airquality"))
    assert "Ozone" not in dataset_of(table, recipe(table=[HIGH], target="high")).types
    assert "Ozone" in dataset_of(table, recipe(table=[HIGH], target="high", kept_sources=["Ozone"])).types


@pytest.mark.parametrize("kept", [[], ["Ozone"]])
def test_a_saved_recipe_keeps_its_decision_on_a_source_that_also_feeds_a_feature(kept):
    measured = step("formula", name="measured", expression="not is_missing([Ozone])")
    workspace = opened(real("datasets", "airquality"), table=[HIGH, measured], target="high", kept_sources=kept)
    saved = Recipe.from_json(stamped(workspace.recipe, workspace.dataset).to_json())
    assert applied_to(workspace, saved).recipe == workspace.recipe
    assert reopened(manifest(workspace), workspace.source).recipe == workspace.recipe


@pytest.mark.parametrize(("roles", "is_feature"), [({}, True), ({"Ozone": "ignore"}, False)])
def test_work_saved_before_kept_sources_has_the_features_that_it_had(roles, is_feature):
    air = real("datasets", "airquality")
    old = {"version": 1, "target": "high", "roles": roles, "table": [HIGH]}
    project = {"version": 1, "name": "air.csv", "at": 1, "recipes": [{"version": 1}, old]}
    assert ("Ozone" in reopened(project, opened(air).source).dataset.types) == is_feature
    seen = {name: "numeric" for name in air if name not in roles}
    assert ("Ozone" in dataset_of(read(air), Recipe.from_json(json.dumps(old | {"seen": seen}))).types) == is_feature


def test_a_filter_that_makes_the_other_class_rarer_leaves_the_positive_one():
    loans = real("modeldata", "credit_data")
    assert loans.query("Records == 'yes'")["Status"].value_counts().idxmin() == "good"
    workspace = opened(loans, target="Status", model={"kind": "logistic", "threshold": 0.2})
    target = edit(
        workspace, workspace.recipe.but(table=[step("filter_rows", column="Records", keep="in", levels=["yes"])])
    ).target
    assert (target.names[target.positive], workspace.recipe.threshold) == ("bad", 0.2)


@pytest.mark.parametrize("model", [None, {"kind": "linear"}])
def test_a_filter_that_leaves_few_values_leaves_the_regression(model):
    workspace = opened(real("modeldata", "ames").iloc[:, -30:], target="TotRms_AbvGrd", model=model)
    few = step("filter_rows", column="TotRms_AbvGrd", keep="between", low=0, high=10)
    assert edit(workspace, workspace.recipe.but(table=[few])).target.task == "regression"


def test_a_derived_column_takes_its_role_to_its_new_name_and_away():
    twice = step("formula", name="twice", expression="[Wind] * 2")
    workspace = opened(real("datasets", "airquality"), table=[HIGH, twice], target="high", roles={"twice": "ignore"})
    smog, double = (
        step("formula", **each["params"] | {"name": name}) for each, name in ((HIGH, "smog"), (twice, "double"))
    )
    assert edit(workspace, workspace.recipe.but(table=[smog, twice])).target.name == "smog"
    assert "double" not in edit(workspace, workspace.recipe.but(table=[smog, double])).types
    edit(workspace, workspace.recipe.but(table=[smog]))
    assert workspace.recipe == recipe(table=[smog], target="smog")


def test_a_saved_threshold_cuts_the_same_class_in_another_file():
    loans = real("modeldata", "credit_data")
    workspace = opened(loans, target="Status", model={"kind": "logistic", "threshold": 0.2})
    target = dataset_of(read(loans.query("Records == 'yes'")), stamped(workspace.recipe, workspace.dataset)).target
    assert target.names[target.positive] == "bad"
