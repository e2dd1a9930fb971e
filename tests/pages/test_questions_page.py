"""Answering the advisor's questions."""

from core.advice.scope import ALL_CLEAR
from tests.advice.trips import source, trips
from tests.pages.driver import App
from tests.support import recipe


def test_the_questions_come_until_they_are_answered_and_only_then_is_the_page_green():
    app = App(source(trips()), recipe(target="late", cv={"folds": 3})).open("advisor")
    assert "**Is** `delay` **known" in app.text
    assert ALL_CLEAR in [each.value for each in app.test.info]
    assert not app.test.success
    assert "Known when you predict? `delay`" in " ".join(each.value for each in app.test.sidebar.caption)
    assert "Is `delay` known at the moment" in " ".join(each.value for each in app.open("export").test.info)

    app.open("advisor").click("No, it comes later")
    assert app.recipe.too_late == ("delay",)
    assert "**Is** `delay`" not in app.text
    before = {name: app.work.tasks.latest(name) for name in ("questions", "evaluate")}
    app.click("Yes, it is known")
    assert app.recipe.known == ("length",)
    assert all(app.work.tasks.latest(name) is task for name, task in before.items())
    assert [each.value for each in app.test.success] == [ALL_CLEAR]

    app.click("Take back")
    assert (app.recipe.known, app.recipe.too_late) == ((), ("delay",))
    assert "**Is** `length` **known" in app.text
    assert not app.test.success


def test_a_dismissed_finding_is_no_all_clear():
    rows = trips().assign(copy=lambda rows: rows["late"] * 2)
    app = App(source(rows), recipe(target="late", cv={"folds": 3})).open("advisor").click("Keep it")
    assert [each.value[:18] for each in (*app.test.info, *app.test.success)] == ["No finding is open"]


def test_a_late_column_does_not_look_like_a_feature_in_its_menu():
    app = App(source(trips(30)), recipe(target="late", too_late=["delay"])).open("table")
    assert app.widget("selectbox", "Role").options[0] == "Too late"
