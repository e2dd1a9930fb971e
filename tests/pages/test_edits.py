"""Only the user edits the recipe, each edit is the one that they made, and the pages show it."""

import pytest

from core.examples import EXAMPLES
from core.recipe.recipe import Recipe
from core.table.source import Source
from tests.pages.driver import App
from tests.support import real, recipe, step
from ui.state.work import edit

MASS, BILL = step("scale", ["body_mass_g"]), step("scale", ["bill_length_mm"], method="robust")


def penguins(**fields):
    return App(EXAMPLES["penguins"].source(), recipe(target="species", **fields))


def air(**fields):
    return App(Source("air.csv", real("datasets", "airquality").to_csv(index=False).encode()), recipe(**fields))


def change(app, number, action):
    app.test.sidebar.menu_button[number - 1].click(action)
    return app.settle()


def test_nothing_but_an_act_may_edit():
    with pytest.raises(RuntimeError, match="Only the handler"):
        edit(lambda _: Recipe())


def test_a_click_that_comes_with_the_typing_adds_what_was_typed():
    app = air().open("derive").set("text_input", "Formula", "[Wind] * 2")
    app.widget("text_input", "Formula").set_value("[Temp] - 32")
    assert app.click("Add to recipe").recipe.table[0].params["expression"] == "[Temp] - 32"


def test_a_number_that_comes_with_a_choice_was_typed_before_it():
    app = penguins(model={"kind": "tree"}).open("evaluate")
    app.widget("number_input", "Folds").set_value(4)
    app.set("selectbox", "Model", "knn").click("Undo")
    assert (app.recipe.cv.folds, app.recipe.model.kind) == (4, "tree")


def test_two_edits_in_one_run_are_both_made():
    app = penguins(steps=[MASS]).open("encode", "Scale or transform")
    app.widget("selectbox", "Method").set_value("Min-max")
    app.set("multiselect", "Columns", ["bill_depth_mm"])
    assert app.recipe.steps == recipe(steps=[step("scale", ["bill_depth_mm"], method="minmax")]).steps


def test_work_on_follows_its_step_and_never_lands_on_another():
    app = (
        penguins(steps=[step("impute"), MASS, BILL])
        .open("encode", "Scale or transform")
        .set("selectbox", "Work on", "2")
    )
    assert change(app, 2, "Move down").widget("selectbox", "Work on").value == "3"
    assert change(app, 1, "Remove").widget("selectbox", "Work on").value == "2"
    app.set("selectbox", "Method", "Min-max")
    assert app.recipe.steps == recipe(steps=[BILL, step("scale", ["body_mass_g"], method="minmax")]).steps
    assert change(app, 2, "Remove").widget("selectbox", "Work on").value == "new"


def test_the_roles_of_one_table_do_not_reach_the_next():
    app = penguins().set("multiselect", "Ignore", ["island"]).click("Wine")
    assert (app.recipe.roles, app.errors, app.widget("multiselect", "Ignore").value) == ({}, "", [])
    assert app.click("Back to `penguins.csv`").recipe.roles == {"island": "ignore"}


def test_missing_values_are_those_of_the_rows_and_columns_that_the_recipe_leaves():
    twice = step("formula", name="twice", expression="[Solar.R] * 2")
    app = air(table=[step("filter_rows", column="Month", keep="between", low=5, high=5), twice]).open("missing")
    may = real("datasets", "airquality").query("Month == 5")
    assert f"{len(may)} of 153 rows" in app.text
    assert f"{may.isna().any(axis=1).sum()} of {len(may)} rows (23%) have a gap, in 3 columns" in app.text


def test_a_second_projection_takes_the_place_of_the_first_or_follows_it():
    app = penguins(steps=[step("scale"), step("pca", n_components=3)]).open("projections")
    assert "This is step 2" in app.text
    assert "This is step" not in app.set("segmented_control", "Method", "lda").text
    app.set("toggle", "Prepare the columns", False)
    assert [each.kind for each in app.click("Add to recipe").recipe.steps] == ["scale", "lda"]
    app.click("Undo").set("segmented_control", "The recipe has a projection", False).click("Add to recipe")
    assert [each.kind for each in app.recipe.steps] == ["scale", "pca", "lda"]


def test_a_new_target_keeps_what_suits_it_and_names_what_does_not():
    model = {"kind": "naive_bayes", "calibration": "sigmoid"}
    app = penguins(model=model, metric="balanced_accuracy", roles={"body_mass_g": "ignore"})
    before = app.recipe
    assert app.set("selectbox", "Target: the column to predict", "sex").recipe == before.but(target="sex")
    assert "Removed" not in app.text
    said = app.set("selectbox", "Target: the column to predict", "body_mass_g").text
    assert "the ignore role of `body_mass_g`, the model Naive Bayes and the metric Balanced accuracy" in said


def sexes():
    return App(EXAMPLES["penguins"].source(), recipe(target="sex", steps=[step("scale")], cv={"folds": 2}))


def test_a_threshold_is_that_of_the_cost_that_comes_with_the_click():
    def used(app):
        next(each for each in app.test.button if each.label.endswith("as the threshold")).click()
        return app.settle().recipe

    patient, quick = sexes().open("decide"), sexes().open("decide")
    patient.set("number_input", "A false alarm costs", 9.0)
    quick.widget("number_input", "A false alarm costs").set_value(9.0)
    assert used(quick) == used(patient)
    assert quick.recipe.threshold_rule.false_positive == 9


def test_a_search_is_of_the_values_that_come_with_the_click():
    app = sexes().open("compare", "Tune")
    app.widget("text_input", "C").set_value("20, 30")
    trials = app.click("Start the search").work.tasks.result("search").trials
    assert sorted(trial.params["model.C"] for trial in trials) == [20, 30]


def test_coming_back_to_a_table_remembers_the_looks_at_its_test_rows():
    app = sexes().open("evaluate").click("Show the test scores").open("load").click("Wine")
    assert not app.work.test_looks
    assert "1 time" in app.click("Back to `penguins.csv`").open("evaluate").text
