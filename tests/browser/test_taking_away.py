"""Titles, images, pins and the report, in a browser."""

import html
import json
import re
import struct

import pytest
from playwright.sync_api import expect

from core.examples import EXAMPLES
from core.storage.pins import new_pin
from core.storage.project import project_bytes
from core.workspace import Workspace
from tests.support import recipe

pytestmark = pytest.mark.slow
TITLE = "Heavy <b>birds</b> & $light$ ones " + "and many more words " * 6 + "to end"


def hostile_project():
    """Its pin was never through the app, and asks for an image in three ways."""
    workspace = Workspace(EXAMPLES["penguins"].source(), recipe())
    image = {"source": "stray.png", "sizex": 1, "sizey": 1}
    markup = '<span style="fill:url(stray.png)">red</span> <a href="stray.png">link</a></script><img src="stray.png">'
    layout = {"images": [image], "annotations": [{"text": markup}]}
    figure = json.dumps({"data": [{"type": "bar", "y": [1, 2]}], "layout": layout})
    pin = new_pin(figure, workspace.recipe, title=markup, sentence="![a](stray.png)", note=markup)
    return project_bytes(workspace, (pin.model_copy(update={"figure": figure}),))


def test_a_chart_is_titled_saved_pinned_and_reported(server, visit, tmp_path):
    user = visit(server)
    page, faults = user.page, []
    page.on("pageerror", faults.append)
    page.emulate_media(color_scheme="dark")
    user.upload("penguins.csv", hostile_project(), "work.foldwise")
    user.go("Projections")
    user.sees_chart("Each point is one")
    (area := user.main.locator(".nsewdrag").first).scroll_into_view_if_needed()
    box = area.bounding_box()
    page.mouse.move(box["x"] + 30, box["y"] + 30)
    page.mouse.down()
    for x, y in ((0.6, 0.1), (0.6, 0.8), (0.1, 0.8)):
        page.mouse.move(box["x"] + x * box["width"], box["y"] + y * box["height"], steps=3)
    page.mouse.up()
    user.sees("selected rows")

    user.click("Save")
    page.get_by_label("Title", exact=True).fill(TITLE)  # with no Enter before the click
    svg = user.download(page.get_by_role("button", name="SVG"), tmp_path).read_text(encoding="utf-8")
    assert TITLE in " ".join(html.unescape(re.sub("<[^>]*>", " ", svg)).split())
    assert "fill: rgb(255, 255, 255); fill-opacity: 1" in svg
    assert user.main.locator(".selectionlayer path").count() > 0
    assert "stroke-dasharray" not in svg
    assert len(set(re.findall(r'class="point\b[^>]*"opacity: ([\d.]+)', svg))) == 1
    user.click("Save")
    png = user.download(page.get_by_role("button", name="PNG"), tmp_path).read_bytes()
    assert (png[1:4], struct.unpack(">I", png[16:20])) == (b"PNG", (1920,))
    expect(title := user.main.locator(".gtitle")).to_contain_text("Heavy <b>birds</b> & $light$")
    assert title.bounding_box()["width"] < user.main.locator(".js-plotly-plot").bounding_box()["width"]
    user.click("Pin")
    page.get_by_label("Note", exact=True).fill("Two groups")
    user.click("Pin to the report")
    user.sees("selected rows")

    user.go("Report")
    page.reload()
    expect(page.get_by_label("Note", exact=True).last).to_have_value("Two groups")
    expect(user.main.locator(".gtitle")).to_have_count(2)
    report = user.download(page.get_by_role("button", name="Download the report"), tmp_path)
    page.set_content(report.read_text(encoding="utf-8"))
    expect(page.locator(".gtitle").last).to_contain_text("Heavy <b>birds</b>")
    expect(page.get_by_text("Two groups")).to_be_visible()
    assert page.locator("a, img, svg image").count() == 0
    assert faults == []
