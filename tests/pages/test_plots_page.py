"""The Plots page's colour, split and options."""

from dataclasses import replace

import pytest

from core.examples import EXAMPLES
from core.examples.coupons import coupons_csv
from core.figures import plots
from core.figures.plots import Plot
from core.table.source import Source
from tests.pages.driver import App
from tests.support import recipe
from ui.panels.plotting import open_plot


@pytest.fixture
def drawn(monkeypatch):
    """The plots that the page has asked for."""
    asked, draw = [], plots.draw
    monkeypatch.setattr(plots, "draw", lambda table, plot: asked.append(plot) or draw(table, plot))
    return asked


def showing(app, plot):
    app.session.inputs.acts.append(lambda: open_plot(plot))
    return app.settle()


def test_the_sentence_follows_the_colour_and_the_split(drawn):
    app = App(EXAMPLES["penguins"].source(), recipe()).open("plots")
    app.set("selectbox", "Column", "bill_length_mm").set("selectbox", "Against", "bill_depth_mm")
    app.set("selectbox", "Colour by", "species").set("selectbox", "Split by", "sex").set("toggle", "Log y", True)
    assert (drawn[-1].colour, drawn[-1].split, drawn[-1].log, drawn[-1].log_against) == ("species", "sex", False, True)
    assert "By `species` and `sex`, r runs from" in app.text
    app.set("selectbox", "Against", "island").set("button_group", "Chart", "density")
    assert app.widget("selectbox", "Colour by").disabled
    assert "`island` accounts for" in app.text


def test_opening_a_plot_shows_just_that_one(drawn):
    app = App(Source("coupons.csv", coupons_csv(500)), recipe()).open("plots")
    for plot in (
        Plot("histogram", "Distance", bins=4, log=True, log_rows=True, stacked=False, shares=True, colour="Date"),
        Plot("pivot", "Discount_rate", "Date", value="Distance", summary="max", split="Merchant_id"),
        Plot("pivot", "Discount_rate", "Date", shares=True, share_of="row"),
        Plot("time", "Date", "Distance", summary="sum", period="week", colour="Discount_rate"),
        Plot("histogram", "Distance"),
    ):
        assert showing(app, plot).errors == ""
        assert replace(drawn[-1], stacked=plot.stacked) == plot
