"""What the pages open on."""

import numpy as np
import pandas as pd

from core.examples import EXAMPLES
from core.table.source import Source
from tests.pages.driver import App
from tests.support import recipe


def penguins(**fields):
    return App(EXAMPLES["penguins"].source(), recipe(**fields))


def opened(app, kind):
    next(each for each in app.test.button if str(each.key).startswith(f"look:{kind}")).click()
    return app.settle()


def test_the_first_look_follows_the_target_and_opens_the_full_charts():
    app = penguins()
    assert "differs by `species`" in app.text
    assert "to the target" not in app.text
    app.set("selectbox", "Target: the column to predict", "body_mass_g")
    assert "`body_mass_g` rises with `flipper_length_mm`: a strong link to the target" in app.text
    opened(app, "link")
    assert app.test.title[0].value == "Plots"
    assert "body_mass_g" not in [app.widget("selectbox", label).value for label in ("Column", "Against")]
    assert opened(app.open("load"), "gaps").test.title[0].value == "Missing values"


def test_noise_says_so_and_a_far_value_opens_outliers():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 6)).round(3), columns=list("abcdef"))
    assert "Nothing stands out" in App(Source("t.csv", frame.to_csv(index=False).encode())).text
    frame.loc[4, "e"] = 70
    app = opened(App(Source("t.csv", frame.to_csv(index=False).encode())), "far")
    assert (app.test.title[0].value, app.widget("selectbox", "Column").value) == ("Clean and derive", "e")


def test_plots_open_on_the_closest_columns():
    app = penguins(target="body_mass_g").open("plots")
    assert app.widget("selectbox", "Column").value == "flipper_length_mm"
    assert app.tab("plots:section", "Group summaries").widget("selectbox", "For each level of").value == "species"


def test_a_projection_brings_its_preparation_as_one_edit():
    app = penguins(target="species").open("projections")
    assert "The view first fills gaps, scales the numbers and one-hot encodes the categories." in app.text
    assert not app.test.warning
    app.click("Add to recipe")
    assert [each.kind for each in app.recipe.steps] == ["impute", "scale", "one_hot", "pca"]
    assert "The view first" not in app.text
    assert app.click("Undo").recipe.steps == ()
    app.set("toggle", "Prepare the columns", False)
    assert "not on one scale" in app.text and "`island` and `sex`" in app.text
    assert [each.kind for each in app.click("Add to recipe").recipe.steps] == ["pca"]
