"""From a worst row, or a scored one, to its explanation and the What if form."""

import pandas as pd
import pytest

from core.table.source import Source
from tests.pages.driver import App
from tests.support import raw_example, recipe, step


@pytest.fixture
def houses():
    return raw_example("houses").head(120)


def opened(houses, **fields):
    return App(Source("houses.csv", houses.to_csv(index=False).encode()), recipe(cv={"folds": 2}, **fields))


def predicted(app):
    return float(app.widget("metric", "Predicted `price`").value.replace(",", ""))


def test_a_worst_row_is_explained_and_opens_in_the_form_with_the_files_own_values(houses):
    renaming = step("rename_column", column="age", name="years")
    app = opened(houses, target="price", table=[renaming]).open("understand").tab("understand:section", "Worst rows")
    listed = app.test.dataframe[0].value
    number = listed.index[3]
    app.set("selectbox", "Why this row?", number)
    assert f"is {listed['prediction'][number]:,.0f}, against" in app.text

    app.click("What if this row were different?")
    row, pipeline = houses.iloc[[number - 1]], app.work.tasks.result("export").bundle.shipped.pipeline
    before, after = pipeline.predict(pd.concat([row, row.assign(age=3)]))
    assert predicted(app) == round(before)
    app.open("score").set("text_input", "`age`", "3")
    assert predicted(app) == round(after)
    assert app.widget("metric", "Predicted `price`").delta == f"{after - before:+,.0f} from the start"
    assert "years 3 is low" in app.text
    assert predicted(app.click("Start over")) == round(before)


def test_several_classes_are_summed_up_one_at_a_time(houses):
    app = opened(houses, target="condition", steps=[step("scale")]).open("score")
    app.test.file_uploader[0].upload("new.csv", houses.head(40).to_csv(index=False).encode())
    counts = (
        app.settle().set("toggle", "Each column's effect", True).test.dataframe[0].value["prediction"].value_counts()
    )
    app.set("selectbox", "Effects among the rows predicted as", counts.index[1])
    assert f"Over {counts.iloc[1]} scored row" in app.text


def test_a_scored_file_gets_the_columns_asked_for_and_its_unread_row_no_explanation(houses):
    app = opened(houses, target="waterfront").open("score")
    new = houses.head(4).assign(age=["1", "old", "3", "4"], district="Nowhere")
    app.test.file_uploader[0].upload("new.csv", new.to_csv(index=False).encode())
    app.settle().set("selectbox", "Reasons in words", 1).set("toggle", "Each column's effect", True)
    scored = app.set("selectbox", "Possible classes at", 0.9).test.dataframe[0].value
    assert {"possible", "reason_1", "effect_base", "effect_price"} < set(scored)
    assert "Over 3 scored rows" in app.text

    label = "Why this row? Click one above, or enter its number"
    assert "Row 2 could not be read" in app.set("number_input", label, 2).text
    assert app.widget("button", "What if this row were different?").disabled
    app.set("number_input", label, 3).click("What if this row were different?")
    assert app.widget("selectbox", "`district`").value == "Nowhere"
    assert app.widget("metric", "Probability of `yes`").value == f"{scored['probability_yes'][3]:.4g}"
