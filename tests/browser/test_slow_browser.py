"""Only the user edits the recipe, however slow the browser and however quick the user."""

from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from core.examples import EXAMPLES
from core.storage.kept import Kept
from core.storage.project import project_bytes
from core.storage.store import Store
from core.table.source import Source
from core.workspace import Workspace
from tests.browser.driver import Visitor
from tests.support import real, recipe, step
from ui.components.navigation import PAGES

pytestmark = pytest.mark.slow

# No value is the first, the least or the empty one of its widget.
UNUSUAL = recipe(
    read={"header_row": 1, "missing": ["?"], "decimal": "."},
    target="sex",
    positive="male",
    roles={"year": "ignore"},
    table=[step("filter_rows", column="body_mass_g", keep="between", low=2800, high=6200)],
    steps=[
        step("cap_outliers", ["bill_depth_mm"], factor=2.5),
        step("impute", "numeric", strategy="median"),
        step("scale", "numeric", method="robust"),
        step("bin", ["flipper_length_mm"], n_bins=4),
        step("one_hot", "categorical"),
        step("select_univariate", k=4),
        step("pca", n_components=3),
    ],
    model={"kind": "logistic", "params": {"C": 3.0}, "sample": 200},
    split={"test_size": 0.25, "seed": 7},
    cv={"folds": 3},
    metric="f1",
    search={"kind": "random", "candidates": 4, "seconds": 60, "seed": 3},
)

# Throttling leaves an open socket alone. This holds the browser's reports back, and lets them go all at once.
IN_BUNCHES = """every => {
    const send = WebSocket.prototype.send, held = [];
    WebSocket.prototype.send = function (report) { held.push([this, report.slice()]) };
    setInterval(() => held.splice(0).forEach(([socket, report]) => send.call(socket, report)), every);
}"""


@pytest.fixture
def cold(browser, server):
    """A browser with an empty cache, which has just opened a project."""
    context = browser.browser.new_context(viewport={"width": 1366, "height": 800}, reduced_motion="reduce")

    def opened(source, made, slowdown=1, latency=0, bunched=False):
        user = Visitor(context, server)
        user.upload(source.name, project_bytes(Workspace(source, made)), "work.foldwise")
        devtools = context.new_cdp_session(user.page)
        devtools.send("Network.enable")
        devtools.send("Emulation.setCPUThrottlingRate", {"rate": slowdown})
        conditions = {"offline": False, "latency": latency, "downloadThroughput": -1, "uploadThroughput": -1}
        devtools.send("Network.emulateNetworkConditions", conditions)
        if bunched:
            user.page.evaluate(IN_BUNCHES, latency)
        return user

    yield opened
    context.close()


def history(user):
    """Every recipe that there has been, as the server has kept them."""
    user.go("Load")
    token = parse_qs(urlsplit(user.page.url).query)["work"][0]
    return list(Kept.opened(Store.configured(), token, "the test")[0].history.recipes)


def at_rest(user):
    expect(user.main.get_by_test_id("stProgress")).to_have_count(0)
    user.settle()


def test_a_cold_and_throttled_look_at_every_page_and_tab_changes_nothing(cold):
    user, tabs = cold(EXAMPLES["penguins"].source(), UNUSUAL, slowdown=4, latency=1500), 0
    for page in sorted(PAGES.values(), key=lambda page: page.key != "evaluate"):  # its widgets are then not yet loaded
        user.go(page.title)
        at_rest(user)
        for label in user.main.get_by_role("tablist").first.get_by_role("tab").all_inner_texts()[1:]:
            user.tab(label)
            tabs += 1
        at_rest(user)
    assert tabs > 25
    assert history(user) == [UNUSUAL]


@pytest.mark.parametrize("latency", [0, 1500])
def test_quick_edits_during_running_jobs_are_made_once_each_and_in_order(cold, latency):
    ames = Source("ames.csv", real("modeldata", "ames").to_csv(index=False).encode())
    first = recipe(target="Sale_Price", steps=[step("scale")])
    user = cold(ames, first, latency=latency, bunched=bool(latency))
    page, main = user.page, user.main

    def choose(label, option):
        (box := main.get_by_role("combobox", name=label).first).click()
        box.fill(option)
        page.get_by_role("option", name=option, exact=True).click()

    user.go("Evaluate")
    main.get_by_text("Validation", exact=True).click()
    choose("Model", "Random forest")
    expect(main.get_by_text("Trees", exact=True)).to_be_visible()
    expect(main.get_by_test_id("stProgress")).to_be_visible()
    main.get_by_label("Folds", exact=True).fill("4")
    page.keyboard.press("Enter")
    main.get_by_text("Shuffle the folds").click()
    choose("Model", "Ridge")
    page.get_by_role("link", name="Load", exact=True).click()
    user.sees("Model: Ridge")

    user.go("Clean and derive")
    main.get_by_label("Formula", exact=True).fill("[Lot_Area] / 2")
    main.get_by_role("button", name="Add to recipe").dblclick()
    user.sees("This step is in the recipe")

    user.go("Encode and scale", "Encode")
    where = main.get_by_role("button", name="Add to recipe").bounding_box()
    choose("Columns", "Street")
    choose("Columns", "Alley")
    page.mouse.click(where["x"] + 20, where["y"] + 10)  # with the list still open
    user.sees("This step is in the recipe")

    expected = [first]
    for change in (
        {"model": {"kind": "forest"}},
        {"cv": {"folds": 4}},
        {"cv": {"folds": 4, "shuffle": False}},
        {"model": {"kind": "ridge"}},
        {"table": [{"kind": "formula", "params": {"expression": "[Lot_Area] / 2"}}]},
        {"steps": [step("scale"), step("one_hot", ["Street", "Alley"])]},
    ):
        expected.append(expected[-1].but(**change))
    assert history(user) == expected
