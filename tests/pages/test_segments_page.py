"""The Segments page, and segments on the other pages."""

import numpy as np
import pandas as pd
import pytest

from core.table.source import Source
from tests.pages.driver import App
from tests.segments.tables import CUSTOMERS
from tests.support import recipe, step


def app_on(rows, **fields):
    return App(Source("t.csv", rows.to_csv(index=False).encode()), recipe(**fields))


def test_it_opens_on_the_suggested_segments_and_a_name_brings_them_into_the_recipe():
    app = app_on(CUSTOMERS).open("segments")
    assert "real groups, and 3 segments suit it best" in app.text and not app.recipe.steps
    app.set("text_input", "Name of segment 3", "Rich")
    assert list(app.recipe.steps[0].params["names"]) == ["Rich"] and "**`Rich`**" in app.text
    app.set("text_input", "Name of segment 1", "Rich")
    assert "Another segment is called" in app.errors
    app.set("selectbox", "Method", "gaussian_mixture").set("number_input", "Segments", 4)
    assert app.recipe.steps[0].kind == "gaussian_mixture" and app.recipe.steps[0].params["n_components"] == 4
    assert "**`Rich`**" in app.click("Use the suggested 3").text
    kept = app.recipe
    assert "Group 3" in app.set("selectbox", "Method", "hdbscan").text and app.recipe == kept
    for page in ("plots", "projections"):
        app.choices.update({"plot:column": "age", "plot:against": "spend"})
        assert app.open(page).widget("selectbox", "Colour by").value == "segment"
        assert "Rich" in app.test.get("plotly_chart")[0].proto.spec


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (CUSTOMERS.head(6), "6 rows are too few"),
        (pd.DataFrame({"a": [1] * 30, "b": "x"}), "every row has the same value"),
        (CUSTOMERS[["remark"]].assign(more=CUSTOMERS["remark"] + " too"), "no column of numbers, dates or categories"),
    ],
)
def test_a_table_that_cannot_have_segments_gets_a_clear_message(rows, message):
    assert message in app_on(rows).open("segments").test.info[0].value


def test_it_says_when_there_are_no_real_groups_and_adds_the_step_before_the_encodings():
    rows = pd.DataFrame(np.random.default_rng(0).normal(size=(80, 3)), columns=["a", "b", "y"])
    app = app_on(rows, target="y", steps=[step("impute"), step("scale")]).open("segments")
    assert "no real groups" in app.test.warning[0].value
    app.set("number_input", "Segments", 5).click("Add to recipe")
    assert [each.kind for each in app.recipe.steps] == ["impute", "kmeans", "scale"]
    assert app.recipe.steps[1].params == {"n_clusters": 5}
    assert len(app.tab("segments:section", "How many").test.get("plotly_chart")) == 2


def test_the_suggested_recipe_keeps_named_segments_and_an_edit_that_drops_them_says_so():
    app = app_on(CUSTOMERS, target="spend", steps=[step("kmeans", names={"Young": 1})])
    app.click("Use the suggested recipe")
    assert [each.kind for each in app.recipe.steps] == ["kmeans", "encode_dates", "impute", "scale", "one_hot"]
    app.test.menu_button[0].click("Remove")
    assert "The segments `Young` have left the recipe" in app.settle().text
