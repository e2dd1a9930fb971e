import gc
import io
import weakref

import pandas as pd
import pytest

from core.examples import EXAMPLES
from core.jobs.runner import Runner
from core.table.source import Source
from tests.pages.driver import App
from tests.support import raw_example, recipe, step


def cancer(**fields):
    return App(
        EXAMPLES["breast_cancer"].source(), recipe(target="diagnosis", steps=[step("scale")], cv={"folds": 2}, **fields)
    )


def test_a_metric_a_tab_and_the_threshold_fit_nothing_and_a_restart_brings_it_all_back(monkeypatch):
    app = cancer().open("evaluate")
    monkeypatch.setattr(Runner, "submit", None)
    assert app.set("selectbox", "Metric", "recall").test.sidebar.metric[0].label == "Recall, cross-validated"
    for tab in ("Confusion matrix", "ROC and precision-recall", "Calibration", "Lift"):
        assert app.tab("evaluate:classification", tab).test.get("plotly_chart")
    before = app.open("decide").test.sidebar.metric[0].value
    app.test.slider[0].set_value(0.001)
    app.settle().click("Use 0.001 as the threshold").click("Show the test scores")
    assert before < app.test.sidebar.metric[0].value
    assert list(app.test.dataframe[0].value["Rows"]) == ["Out of fold, set by hand", "Test (fair)"]

    again = App(token=app.token).open("evaluate")
    assert again.work.workspace.history == app.work.workspace.history
    assert again.test.sidebar.metric[0].value == app.test.sidebar.metric[0].value
    assert "looked at 1 time" in again.text
    again.choices["compare:section"] = "Runs so far"
    assert again.open("compare").set("selectbox", "Run", 1).click("Bring its recipe back").recipe.model is None


def test_the_costs_stay_with_the_threshold_and_an_edit_that_reaches_it_says_so():
    app = cancer(positive="M").open("decide").set("number_input", "A missed `M` costs", 20.0)
    cut = app.test.slider[0].value
    app.click(f"Use {cut:g} as the threshold")

    app = App(token=app.token).open("decide")
    assert app.widget("number_input", "A missed `M` costs").value == 20
    assert app.widget("button", f"{cut:g} is in the recipe").disabled
    cost = app.test.dataframe[0].value["Cost a row"][0]
    sentence = f"set for costs of 1 a false alarm and 20 a miss. The cost a row is {cost:.3f} allowing for"
    assert sentence in app.open("export").text
    assert sentence in app.work.tasks.result("export").bundle.files["report.html"].decode()

    assert "was chosen before this change" in app.open("evaluate").set("text_input", "C", "0.001").text
    assert app.open("decide").test.slider[0].value == cut
    assert any(each.label.endswith("the rule's choice") for each in app.test.button)
    assert "set by hand or before a change" in app.open("evaluate").text
    assert "does not carry over" in app.open("evaluate").set("selectbox", "Model", "tree").text
    assert (app.recipe.threshold, app.recipe.threshold_rule.false_negative) == (None, 20)


def test_a_damaged_project_leaves_the_work_alone_and_a_saved_recipe_names_its_misfits():
    app = cancer()
    before = app.recipe
    app.test.file_uploader[0].upload("old.foldwise", b"PK\x03\x04 cut short")
    assert "it is cut short or damaged" in app.settle().errors
    saved = before.but(steps=[step("scale", ["mean radius", "gone"])], model={"kind": "knn"})
    app.tab("load:section", "Save, apply or delete").test.file_uploader[-1].upload("r.json", saved.to_json().encode())
    assert "without `gone`" in app.settle().text
    assert app.recipe == before
    assert app.click("Apply the rest").recipe == saved.but(steps=[step("scale", ["mean radius"])])


def test_the_advisor_fixes_dismisses_and_remembers():
    app = App(EXAMPLES["churn"].source(), recipe(target="left", model={"kind": "tree"}, cv={"folds": 2})).open(
        "evaluate"
    )
    assert "This score may be too good" in app.text
    assert app.open("advisor").click("Leave `exit_survey` out").recipe.roles == {"exit_survey": "ignore"}
    assert "Ignore: `exit_survey`" in [each.value for each in app.test.sidebar.caption]
    assert app.open("plots").widget("selectbox", "Column").value == "months_as_customer"  # no id, nor what is ignored
    app.open("advisor")
    as_it_is, fixed = (each.value for each in app.click("Try it").test.main.metric)
    assert fixed < "0.8" < as_it_is
    assert app.click("Leave it as it is").recipe.dismissed == ("group_overlap:customer_id",)
    assert "The same entities train and test" not in app.text
    assert "The same entities train and test" in app.click("Bring back").text


def test_a_search_is_edited_run_adopted_and_shipped_and_new_rows_are_scored():
    app = cancer().open("compare", "Tune").set("text_input", "C", "0.0001, 0.01").click("Start the search")
    assert "on the edge" in app.text
    for tab in ("Parallel coordinates", "Best so far", "Other metrics"):
        assert not app.tab("tune:results", tab).errors
    assert app.click("Adopt the winner").recipe.model.params == {"C": 0.01}
    assert "must be" in app.set("text_input", "C", "many").errors

    assert "a fresh process that cannot import Foldwise" in app.open("export").text
    assert b'"best_params"' in app.work.tasks.result("export").bundle.files["metrics.json"]
    app.open("score").test.file_uploader[0].upload("new.csv", raw_example("breast_cancer").head(40).to_csv().encode())
    assert app.settle().test.dataframe[0].value["prediction"].iloc[0] == "M"


def test_nested_cross_validation_and_the_transformed_table_run_when_asked():
    app = (
        cancer()
        .open("compare", "Tune")
        .set("text_input", "C", "0.01, 1")
        .tab("compare:section", "Nested cross-validation")
    )
    assert not app.test.dataframe
    app.set("number_input", "Outer folds", 3).click("Start nested cross-validation")
    assert len(app.test.dataframe[-1].value) == 3

    app.open("export").tab("export:section", "Tables").click("Transform the table")
    table = pd.read_csv(io.BytesIO(app.work.tasks.result("table")[0]))
    assert len(table) == 569
    assert table.loc[table["split"] == "training", "mean radius"].mean() == pytest.approx(0, abs=1e-6)


def test_a_model_that_would_take_long_says_so_and_offers_a_sample():
    rows = "".join(f"{number % 97},{number % 2}\n" for number in range(51_000))
    app = App(Source("long.csv", f"x,y\n{rows}".encode()), recipe(target="y", model={"kind": "svm"})).open("evaluate")
    assert "grows with the square" in app.text
    assert app.click("Train it on a sample of 10,000 rows").recipe.model.sample == 10_000
    assert "grows with the square" not in app.text


def test_a_preparation_page_weighs_a_step_before_it_is_added():
    app = App(EXAMPLES["wine"].source(), recipe(target="cultivar", model={"kind": "knn"}, cv={"folds": 2})).open(
        "encode", "Scale or transform"
    )
    app.set("toggle", "Is it worth it? Cross-validate this step and its alternatives", True)
    assert app.test.dataframe[-1].value["gain"].min() > 0.1
    assert len(app.click("Put it in the recipe").recipe.steps) == 1


def test_earlier_uploads_do_not_stay_in_memory():
    app, opened = App(), []
    for number in range(6):
        app.test.file_uploader[0].upload(f"{number}.csv", f"a{number},b\n1,2\n3,4\n".encode())
        opened.append(weakref.ref(app.settle().work.workspace.table))
        app.open("plots").open("derive").open("load")
    gc.collect()
    assert [bool(each()) for each in opened[:3]] == [False] * 3
