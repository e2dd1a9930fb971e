"""From the advisor's question to the exported report."""

import pytest
from playwright.sync_api import expect

from tests.advice.trips import source, trips


@pytest.mark.slow
def test_an_answer_outlasts_undo_and_a_refresh_and_reaches_the_report(server, visit, tmp_path):
    user = visit(server)
    user.upload("trips.csv", source(trips()).data)
    user.choose("Target", "late")
    user.go("Advisor")
    user.sees_chart("with delay and")
    user.click("No, it comes later")
    user.sees("delay comes later")
    user.click("Undo")
    user.sees("with delay and")
    expect(user.main.get_by_text("delay comes later")).to_have_count(0)
    user.click("Redo")
    user.sees("delay comes later")
    user.page.reload()
    user.sees("delay comes later")
    user.go("Export")
    report = user.download(user.main.get_by_role("button", name="The report"), tmp_path).read_text("utf-8")
    assert "“delay”: no, it comes later" in report
    assert "“length”: not answered" in report
