"""Finding one's way: the menus, the next step, each page's picture, old links, and the keyboard."""

from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from ui.components.navigation import PAGES

pytestmark = pytest.mark.slow
_WITHOUT_A_PICTURE = ("table", "history", "decide", "score", "export", "report")
_IS_MARKED = "section => getComputedStyle(section).backgroundColor != 'rgba(0, 0, 0, 0)'"


def test_on_a_laptop_each_page_has_its_picture_in_view_under_its_marked_section(server, visit):
    user = visit(server)
    user.page.set_viewport_size({"width": 1366, "height": 768})
    user.click("House prices")
    user.click("Use the suggested recipe")
    sections = user.page.get_by_test_id("stTopNavSection").filter(visible=True)
    for page in (page for page in PAGES.values() if page.key not in _WITHOUT_A_PICTURE):
        user.go(page.title)
        expect(user.main.get_by_test_id("stProgress")).to_have_count(0)
        (chart := user.main.locator(".js-plotly-plot").first).wait_for()
        user.page.mouse.move(1300, 700)
        user.settle()
        box = chart.bounding_box()
        assert box["y"] + box["height"] <= 768, page.title
        marked = [each.inner_text().split()[0] for each in sections.all() if each.evaluate(_IS_MARKED)]
        assert marked == page.section.split()
    expect(user.main.get_by_role("link", name="Advisor", exact=True)).to_be_visible()
    expect(user.page.get_by_role("link", name="Decide")).to_have_count(0)


def test_a_link_to_kept_work_opens_though_its_page_is_gone(server, visit):
    user = visit(server)
    user.click("Penguins")
    user.go("Plots")
    user.page.goto(f"{server.rstrip('/')}/tune?{urlsplit(user.page.url).query}")
    expect(user.sidebar.get_by_text("penguins.csv")).to_be_visible()
    assert not user.page.get_by_text("Page not found").count()


def test_from_an_example_to_the_pickle_by_keyboard_alone(server, visit, tmp_path):
    user = visit(server)
    keys = user.page.keyboard

    def tab_to(role, name):
        (wanted := user.page.get_by_role(role, name=name).first).wait_for()
        user.settle()
        for _ in range(150):
            keys.press("Tab")
            if wanted.evaluate("wanted => wanted.contains(document.activeElement)"):
                return
        pytest.fail(f"The Tab key does not reach {name}")

    def enter(role, name):
        tab_to(role, name)
        keys.press("Enter")
        user.settle()

    enter("button", "Penguins")
    tab_to("combobox", "Target")
    keys.press("Control+a")
    keys.type("sex")
    keys.press("ArrowDown")
    keys.press("Enter")
    expect(user.sidebar.get_by_text("sex", exact=True)).to_be_visible()
    enter("button", "Use the suggested recipe")
    enter("link", "Next: evaluate the model")
    user.sees_chart("always predicting")
    enter("link", "Next: answer the advisor")
    user.sees("known at the moment you predict")
    enter("button", "Deliver")
    user.page.get_by_role("menuitem", name="Export").wait_for()
    for _ in PAGES:
        if user.page.evaluate("document.activeElement.innerText") != "Export":
            keys.press("ArrowDown")
    keys.press("Enter")
    tab_to("button", "Download pipeline.pkl")
    with user.page.expect_download() as started:
        keys.press("Enter")
    assert started.value.suggested_filename == "pipeline.pkl"
