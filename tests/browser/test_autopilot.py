"""From a target to the best model's pickle."""

import pickle

import pytest

from tests.support import raw_example


@pytest.mark.slow
def test_start_watch_stop_refresh_take_and_download(server, visit, tmp_path):
    user = visit(server)
    user.click("Diabetes")
    user.click("Find the best model")
    user.sees("R² against the time spent")
    user.page.get_by_text("models tried, R²").first.wait_for()
    user.click("Stop, and keep the best so far")
    user.sees_chart("It was stopped early")
    user.page.reload()
    user.sees("The autopilot tried")
    user.click("Use the best model")
    user.sees("Allows for the choice")
    user.press(user.main.get_by_role("link", name="Download the pipeline"))
    user.sees("Checked: a fresh process")
    path = user.download(user.main.get_by_role("button", name="Download pipeline.pkl"), tmp_path)
    rows = raw_example("diabetes")
    assert pickle.loads(path.read_bytes()).score(rows, rows["progression"]) > 0.45
