"""The options of each kind of chart."""

from dataclasses import replace

from core.explore.scatter import Trend
from core.figures.plots import Plot
from ui.components.widgets import kept, switch, toggle

_TRENDS: dict[Trend, str] = {"lowess": "LOWESS", "linear": "Linear", "none": "None"}


def with_options(plot: Plot) -> Plot:
    """Draws the options that this kind of chart has, and returns the plot with their values."""
    if plot.kind == "histogram":
        bins = kept("plot:bins", None).optional_number("Bins", 1, 500, none="Automatic", whole=True, width=160)
        log = toggle("Log scale", f"plot:log:{plot.column}")
        return replace(plot, bins=bins, log=log, log_rows=toggle("Log counts", "plot:log rows"))
    if plot.kind in ("density", "violin"):
        smoothing = kept("plot:smoothing", 1.0).select_slider(
            "Smoothing", [0.25, 0.5, 1.0, 2.0, 4.0], format_func="{:g}×".format, width=200
        )
        return replace(plot, smoothing=smoothing)
    if plot.kind == "mosaic":
        why = "Blue tiles have more rows than independence would give, and orange ones fewer."
        return replace(plot, shaded=toggle("Shade by residuals", "plot:shaded", help=why))
    if plot.kind == "scatter":
        return replace(plot, trend=switch("Trend", _TRENDS, "plot:trend"))
    return plot
