"""The Autopilot page, and a blend on the other pages."""

import pytest

from core.examples import EXAMPLES
from core.table.source import Source
from tests.models.test_blend import ROWS, blend
from tests.pages.driver import App
from ui.panels import piloting

SOURCE = Source("t.csv", ROWS.to_csv(index=False).encode())


def test_it_asks_before_it_races_on_a_leak(monkeypatch):
    started = []
    monkeypatch.setattr(piloting, "_start", lambda workspace, seconds: started.append(seconds))
    app = App(EXAMPLES["churn"].source(), EXAMPLES["churn"].recipe())
    app.set("selectbox", "Time budget", 30).click("Find the best model")
    assert not started and "Answer each finding first" in app.text and "exit_survey" in app.text
    app.open("compare", "Autopilot").click("Leave `exit_survey` out")
    assert app.recipe.roles["exit_survey"] == "ignore" and not started
    app.click("Find the best model anyway")
    assert started == [30]


def test_with_no_finding_one_click_starts_it(monkeypatch):
    started = []
    monkeypatch.setattr(piloting, "_start", lambda workspace, seconds: started.append(seconds))
    App(EXAMPLES["diabetes"].source(), EXAMPLES["diabetes"].recipe()).click("Find the best model")
    assert started == [60]


@pytest.mark.slow
def test_a_blend_is_edited_and_undone_like_any_model():
    app = App(SOURCE, made := blend("big")).open("evaluate")
    assert "Logistic regression 75%, Histogram boosting 25%" in app.text
    app.set("number_input", "Weight", 1.0).set("selectbox", "Method", "Robust").set("selectbox", "Its model", "knn")
    first, second = app.recipe.members
    assert (first.weight, first.steps[0].params, first.model.kind) == (1, {"method": "robust"}, "knn")
    assert second == made.members[1]
    app.widget("menu_button", "Add a step").click("Fill gaps")
    assert [each.kind for each in app.settle().recipe.members[0].steps] == ["impute", "scale"]
    app.set("selectbox", "Member", 1).widget("menu_button", "Change the members").click("Remove it")
    assert app.settle().recipe.model.kind == "knn" and len(app.recipe.steps) == 2
    assert len(app.click("Undo").recipe.members) == 2


@pytest.mark.slow
def test_the_modelling_pages_take_a_blend():
    app = App(SOURCE, blend("big"), choices={"compare:models": ["blend", "tree"]})
    for page in ("advisor", "compare", "understand", "decide", "export", "score"):
        assert not app.open(page).errors, page
    assert "2. Histogram boosting" in app.work.tasks.result("export").bundle.files["report.html"].decode()
