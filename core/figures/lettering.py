"""Users' text in charts: it stays text, and gets the room that it needs."""

import html
from collections.abc import Collection, Iterable, Sequence
from typing import Any

import numpy as np

from core.figures.labels import fitted
from core.phrases import shortened

MOST_LINES = 4
LINE = 16
"""The height of a label's line, in pixels."""


def text(value: object, most: int = 40) -> str:
    """One line. Names that stand side by side go through `texts`, which keeps them apart."""
    return _escaped(shortened(" ".join(str(value).split()), most))


def texts(values: Iterable[object], most: int = 40, lines: int = MOST_LINES) -> list[str]:
    """Wrapped at `most` letters, and cut past `lines`. Names that differ get labels that differ."""
    names = list(map(str, values))
    labels = fitted(names, most, lines)
    return ["<br>".join(map(_escaped, labels[name])) for name in names]


def _escaped(line: str) -> str:
    """Plotly reads some HTML, `$…$` and `%{…}` in labels; this keeps a user's text from being any of them."""
    return html.escape(line, quote=False).replace("$", "&#36;").replace("%{", "%&#123;")


def ticks(
    names: Iterable[object], most: int = 28, at: Sequence[float] | np.ndarray | None = None, lines: int = MOST_LINES
) -> dict[str, Any]:
    """An axis with a name at 0, 1, 2… Unlike a category axis, it reads no name as a number or a date."""
    labels = texts(names, most, lines)
    positions = np.arange(len(labels)) if at is None else at
    axis = {"tickmode": "array", "tickvals": positions, "ticktext": labels, "showgrid": False, "zeroline": False}
    # On a slant, labels of several lines would print over each other.
    return axis | ({"autotickangles": [0, 90]} if lines_in(labels) > 1 else {})


def lines_in(labels: Iterable[str]) -> int:
    """Of the tallest."""
    return max((label.count("<br>") + 1 for label in labels), default=1)


def rows_height(labels: Sequence[str], row: int = 26) -> int:
    """The pixels that these take one below the other, with at least `row` for each."""
    return len(labels) * max(row, LINE * lines_in(labels) + 4)


def grid_axes(columns: Collection[object], rows: Collection[object]) -> tuple[dict[str, Any], dict[str, Any], int]:
    """The two axes of a grid of cells, and its figure's height. The more names there are, the fewer lines each gets."""
    across = ticks(columns, 18 if len(columns) <= 8 else 28, lines=int(np.clip(28 // max(len(columns), 1), 1, 4)))
    down = ticks(rows, 28 if len(rows) <= 14 else 36, lines=int(np.clip(40 // max(len(rows), 1), 1, 4)))
    upright = max((len(line) for label in across["ticktext"] for line in label.split("<br>")), default=0)
    return across, down, 100 + 6 * min(upright, 28) + rows_height(down["ticktext"], 30 if len(rows) <= 20 else 20)
