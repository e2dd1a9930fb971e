"""What the pages show once a winner, another model or a threshold is in the recipe."""

import pytest

from core.evaluation.evaluate import evaluate
from tests.pages.test_modelling_pages import cancer


def in_sidebar(app):
    return app.test.sidebar.metric[0].value


def afresh(app):
    return evaluate(app.work.workspace.dataset, app.recipe).summary("accuracy")


def test_the_winner_stays_adopted_under_a_threshold_and_the_sidebar_follows():
    app = cancer(search={"space": {"model.C": [0.0001, 0.01]}}).open("evaluate")
    before = in_sidebar(app)
    app.open("compare", "Tune").click("Start the search").click("Adopt the winner")
    assert before != in_sidebar(app) == afresh(app)
    cut = app.open("decide").test.slider[0].value
    assert in_sidebar(app.click(f"Use {cut:g} as the threshold")) == afresh(app)
    assert "Allows for the choice of the parameters and the threshold." in app.text
    assert app.open("compare", "Tune").widget("button", "The winner is in the recipe").disabled
    assert in_sidebar(app.open("understand")) == afresh(app)
    shipped = app.open("export").work.tasks.result("export").recipe
    assert shipped == app.recipe.but(search=None)
    assert in_sidebar(app.open("encode", "Scale or transform").set("selectbox", "Method", "Robust")) == "–"


@pytest.mark.parametrize("small", [True, False])
def test_the_sidebar_follows_a_model_from_compare(small, monkeypatch):
    app = cancer().open("evaluate")
    before, app.choices["compare:models"] = in_sidebar(app), ["logistic", "tree"]
    if not small:
        monkeypatch.setattr("ui.components.jobs.QUICK_CELLS", 0)
    app = app.open("compare") if small else app.open("compare").click("Compare the models")
    app.set("selectbox", "Go on with", "Decision tree").click("Put it in the recipe")
    assert before != in_sidebar(app) == afresh(app)


def test_a_penalty_stays_adopted_under_a_threshold():
    app = cancer().open("selection").tab("selection:section", "Penalty paths")
    app.click(next(each.label for each in app.test.button if each.label.startswith("Make ")))
    assert in_sidebar(app) == afresh(app)
    app.click(f"Use {app.open('decide').test.slider[0].value:g} as the threshold")
    app.open("selection").tab("selection:section", "Penalty paths")
    assert app.widget("button", "This is the recipe's model").disabled
