"""The Evaluate page's section on intervals and sets."""

import pytest

from core.examples import EXAMPLES
from core.storage.pinned_figure import harmless
from tests.pages.driver import App
from tests.support import recipe


@pytest.mark.parametrize(("target", "task"), [("body_mass_g", "regression"), ("island", "classification")])
def test_the_coverage_follows_the_level_and_the_test_rows_wait_to_be_asked_for(target, task):
    app = App(EXAMPLES["penguins"].source(), recipe(target=target)).open("evaluate")
    app.tab(key := f"evaluate:{task}", "How sure")
    assert "The 90%" in app.text and "out-of-fold rows" in app.text and "test row" not in app.text
    assert [each.label for each in app.test.segmented_control] == ["Level"]
    assert all(harmless(chart.proto.spec) for chart in app.test.get("plotly_chart"))
    app.tab(key, "Scores").click("Show the test scores")
    app.choices.update({"predictions": "test", "sure:level": 0.8, "sure:segment": "sex"})
    app.tab(key, "How sure")
    assert "The 80%" in app.text and "of 69 test rows" in app.text and "`sex`" in app.text
