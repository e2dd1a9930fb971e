"""The colours of all charts."""

from collections.abc import Iterable

import numpy as np
from plotly.colors import hex_to_rgb, sample_colorscale, unlabel_rgb

from core.explore.levels import MISSING, OTHER, Levels
from core.portable.ordering import natural_order

# Okabe and Ito's palette for colour blindness, then some of Paul Tol's. All hold up on white and on near-black.
PALETTE = (
    "#0f80c4", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00",
    "#c9bd2e", "#7c6fd6", "#44aa99", "#aa4499", "#8a8a2e", "#a0623a",
)  # fmt: skip
BLUE, ORANGE = PALETTE[:2]
RED, GREY = "#d55e00", "#8b929c"
# Opaque, because Plotly picks the colour of a cell's text as if the page behind it were white.
AMOUNT = [[0, "#dde9f2"], [1, "#0b62a0"]]
SIGNED = [[0, "#b84f00"], [0.5, "#dfe2e6"], [1, "#0b62a0"]]
GUIDE = {"color": GREY, "dash": "dash", "width": 1.5}


def colours(names: Iterable[str]) -> dict[str, str]:
    """By natural order among all of a column's levels, so that a class has one colour on every page."""
    real = sorted((name for name in names if name not in (MISSING, OTHER)), key=natural_order)
    return {MISSING: GREY, OTHER: "#b5aa9a", **{name: PALETTE[i % len(PALETTE)] for i, name in enumerate(real)}}


def level_colours(levels: Levels) -> dict[str, str]:
    if not levels.ordered:
        return colours(levels.names)
    real = [name for name in levels.names if name != MISSING]
    shades = sample_colorscale("Viridis", list(np.linspace(0.2, 0.9, len(real)))) if real else []
    hexes = ["#{:02x}{:02x}{:02x}".format(*map(int, unlabel_rgb(shade))) for shade in shades]
    return {MISSING: GREY, **dict(zip(real, hexes, strict=True))}


def faded(colour: str, opacity: float) -> str:
    return "rgba({},{},{},{})".format(*hex_to_rgb(colour), opacity)
