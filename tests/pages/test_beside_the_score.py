"""The advisor checks the data behind the page, and its serious findings stand beside every score."""

import threading
from urllib.parse import unquote

import pandas as pd
import pytest

from core.advice import advisor
from core.advice.finding import Finding, figures, ignoring
from core.table.source import Source
from tests.pages.driver import App
from tests.support import raw_example, recipe, step
from ui.state.background import MOST_KEPT, Background

ROWS = raw_example("breast_cancer").iloc[::4, [0, 1, 2, -1]].set_axis(["a", "b*", "c", "y"], axis=1)
WARNING = "This score may be too good: columns give the target away together (`a` and `b*`)."


@pytest.fixture
def checks(monkeypatch):
    """The thread of each check. It finds a formula, for as long as both columns are features."""
    threads, names = [], ("a", "b*")

    def check_data(dataset, _):
        threads.append(threading.current_thread().name)
        found = Finding("target_leak", names, "They add up.", figures("R²", {"Both": 1}), "Ignore", ignoring(names))
        return [found] if set(names) <= set(dataset.types) else []

    monkeypatch.setattr(advisor, "check_data", check_data)
    return threads


def opened(**more):
    made = recipe(target="y", steps=[step("scale")], cv={"folds": 2}, search={"kind": "random", "candidates": 2})
    return App(Source("rows.csv", ROWS.to_csv(index=False).encode()), made, **more)


def warnings(app):
    return [each.value for each in app.test.main.warning if "too good" in each.value]


def badge(app):
    return next(each.proto for each in app.test.sidebar.get("page_link") if each.proto.label.startswith("Advisor"))


def test_a_finding_stands_beside_every_score_until_it_is_dismissed_and_is_looked_for_once(checks):
    app = opened(choices={"compare:models": ["logistic"], "scale:worth": True, "selection:section": "Penalty paths"})
    for page in ("evaluate", "compare", "decide", "understand", "selection"):
        assert warnings(app.open(page)) == [WARNING], page
    assert warnings(app.open("encode", "Scale or transform")) == [WARNING]
    assert warnings(app.open("compare", "Tune").click("Start the search")) == [WARNING]
    assert warnings(app.open("export")) == [f"{WARNING}\n- They add up."]
    app.open("score").test.file_uploader[0].upload("new.csv", ROWS.to_csv(index=False).encode())
    assert warnings(app.settle()) == [WARNING]
    assert any("May be too good" in each.value for each in app.test.sidebar.markdown)
    assert "`a` and `b*`" in [each.value for each in app.test.sidebar.caption]
    app.open("evaluate").set("selectbox", "Model", "tree").open("advisor").click("Leave it as it is").open("evaluate")
    assert "too good" not in app.text
    assert len(checks) == 1


def test_the_page_is_drawn_while_the_checks_run_and_its_pins_and_images_get_their_finding(checks, monkeypatch):
    app, drawn, check_data = opened().open("evaluate"), threading.Event(), advisor.check_data
    app.session.panels.clear()
    monkeypatch.setattr("ui.components.pictures.install", drawn.set)  # it comes after the page
    monkeypatch.setattr(advisor, "check_data", lambda *given: check_data(*given) if drawn.wait(30) else [])
    app.test.run()
    assert warnings(app) == [WARNING]
    assert "checking" not in app.text + badge(app).label
    line = WARNING.replace("`a`", "“a”").replace("`b*`", "“b*”")
    assert any(f'data-about="{line}"' in unquote(each.proto.body) for each in app.test.get("html"))
    assert app.click("Pin to the report").work.pins[0].about == line


def test_one_column_of_a_formula_can_be_left_out(checks):
    app = opened().open("advisor")
    next(each for each in app.test.main.menu_button if each.label == "Leave out only one").click("`b*`")
    assert app.settle().recipe.roles == {"b*": "ignore"}
    assert badge(app).label == "Advisor :blue-badge[2 open questions]"


def test_a_check_that_fails_is_no_all_clear(monkeypatch):
    monkeypatch.setattr(advisor, "check_data", lambda *given: pd.Series([1, 2]).item())
    app = opened()
    assert "could not check" in badge(app).label
    monkeypatch.setattr(App, "errors", "")  # the driver refuses an unexpected failure
    assert "The advisor could not check the data" in app.open("evaluate").test.main.error[0].value
    assert app.test.main.get("plotly_chart")
    assert not app.open("advisor").test.success


def test_work_that_is_overtaken_is_passed_over_and_few_results_are_kept():
    background, begun, release, done = Background(), threading.Event(), threading.Event(), []
    first = background.started("first", lambda: begun.set() or release.wait(30))
    assert begun.wait(30)
    for key in ("second", "third"):
        last = background.started(key, lambda key=key: done.append(key))
    release.set()
    last.result(30)
    assert done == ["third"]
    assert background.started("first", list) is first
    for key in range(MOST_KEPT):
        background.started(key, list).result(30)
    assert background.started("first", list) is not first


def test_the_stratify_toggle_tells_the_truth_under_a_group_role():
    rows = ROWS.assign(ward=[i % 20 for i in range(len(ROWS))])
    made = recipe(target="y", roles={"ward": "group"}, cv={"folds": 2})
    app = App(Source("rows.csv", rows.to_csv(index=False).encode()), made).open("evaluate")
    assert not app.widget("toggle", "Stratify").value
    assert app.set("toggle", "Stratify", True).recipe.cv == made.cv.but(stratify_groups=True)
    assert not app.set("toggle", "Stratify", False).recipe.cv.stratify
