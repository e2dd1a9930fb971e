"""The walk-through on a survey: from its answers to named segments on a slide."""

import html

import pytest

from tests.support import real


@pytest.mark.slow
def test_from_a_survey_to_an_image_and_a_report(server, visit, tmp_path):
    user = visit(server)
    user.upload("survey.csv", real("psych", "bfi").to_csv(index=False).encode())
    user.press(user.main.get_by_role("link", name="Find segments"))
    user.sees_chart("Means and shares in 2,800 rows")
    user.type("Name of segment 1", "Outgoing")
    user.type("Name of segment 2", "Reserved")
    user.sees("This is step 1 of the recipe")
    user.click("Save")
    svg = html.unescape(user.download(user.page.get_by_role("button", name="SVG"), tmp_path).read_text("utf-8"))
    assert "Outgoing" in svg and "Reserved" in svg and "no real groups" in svg
    user.page.keyboard.press("Escape")
    user.sees("Next: name and pin the segments")
    user.click("Pin")
    user.page.get_by_label("Note", exact=True).fill("Two kinds of respondent")
    user.click("Pin to the report")
    user.sees("Next: export the pipeline")
    user.go("Report")
    report = user.download(user.main.get_by_role("button", name="Download the report"), tmp_path).read_text("utf-8")
    assert "Two kinds of respondent" in report and "<h3>Outgoing: " in report
    assert report.count("no real groups") >= 2  # under the pin, and above the segments
