"""A diagram of which rows train, validate and test."""

import numpy as np
import pandas as pd

from core.figures.lettering import ticks
from core.figures.palette import BLUE, GREY, ORANGE, PALETTE, faded
from core.figures.style import Chart, blank
from core.phrases import counted, quoted
from core.pipeline.dataset import Dataset
from core.pipeline.periods import moment, period
from core.pipeline.schemes import described
from core.recipe.recipe import Recipe

_MOST_FOLDS, _MOST_CELLS = 10, 150
_PARTS = {"Unused": faded(GREY, 0.15), "Trains": BLUE, "Validates": ORANGE, "Tests": PALETTE[2]}


def split_diagram(dataset: Dataset, recipe: Recipe) -> Chart:
    folds, structure = dataset.folds(recipe.cv, []), dataset.structure
    rows = {f"Fold {i + 1}": (train, check, 2) for i, (train, check) in enumerate(folds[:_MOST_FOLDS])}
    if len(dataset.test):
        rows["Test"] = dataset.train, dataset.test, 3
    parts = np.zeros((len(rows), dataset.table.rows), dtype=np.int8)
    for part, (train, check, code) in zip(parts, rows.values(), strict=True):
        part[train], part[check] = 1, code
    if structure.times is not None:
        order, along = (
            np.argsort(structure.times, kind="stable"),
            f"Rows, in the order of {recipe.with_role('time')[0]}",
        )
    else:  # side by side, since in the file's order they would be a blur
        order = np.lexsort([*(parts[::-1] == 2).astype(np.int8) * -1, (parts == 3).any(axis=0)])
        along = "Rows, gathered by fold"
    cells = np.unique(np.linspace(0, len(order) - 1, _MOST_CELLS, dtype=int))
    drawn = blank(along, height=150 + 24 * len(rows), legend="")
    scale = [[(i + end) / 4, colour] for i, colour in enumerate(_PARTS.values()) for end in (0, 1)]
    look = {"zmin": -0.5, "zmax": 3.5, "colorscale": scale, "showscale": False, "ygap": 4, "hoverinfo": "skip"}
    drawn.add_heatmap(z=parts[:, order[cells]], x=np.linspace(0, len(order), len(cells) + 1), **look)
    for name, colour in _PARTS.items():
        drawn.add_scatter(x=[None], y=[None], mode="markers", marker={"color": colour, "symbol": "square"}, name=name)
    drawn.update_yaxes(**ticks(rows), autorange="reversed").update_layout(
        legend={"orientation": "h", "y": 1, "yanchor": "bottom"}
    )
    numbers = pd.DataFrame(
        [(name, len(a), len(b)) for name, (a, b, _) in rows.items()], columns=["split", "training", "held out"]
    )
    for time in recipe.with_role("time"):
        numbers["trains on"] = [period(dataset, time, train) for train, _, _ in rows.values()]
        numbers["is judged on"] = [period(dataset, time, check) for _, check, _ in rows.values()]
        edges = np.unique([0, *(np.argmax(part[order] > 1) for part in parts), len(order) - 1])
        times = dataset.table.frame[time].iloc[order[edges]]
        drawn.update_xaxes(tickmode="array", tickvals=edges, ticktext=[moment(each, times) for each in times])
    title = "Which rows train, validate and test"
    return Chart(drawn, split_sentence(dataset, recipe, len(folds)), numbers, title=title)


def split_sentence(dataset: Dataset, recipe: Recipe, folds: int) -> str:
    test = f"{counted(len(dataset.test), 'row')} are" if len(dataset.test) else "No row is"
    said = [
        f"{counted(len(dataset.train), 'training row')} are cross-validated, with "
        f"{described(recipe.cv, dataset.structure, folds)}.",
        f"{test} held out for the test.",
        *(f"Each group of {quoted(name)} stays on one side." for name in recipe.with_role("group")),
    ]
    for name in recipe.with_role("time"):
        tested = f", and the test rows from {period(dataset, name, dataset.test)}" if len(dataset.test) else ""
        said.append(
            f"Only rows that are earlier by {quoted(name)} train: the training rows run from "
            f"{period(dataset, name, dataset.train)}{tested}."
        )
    if dataset.structure.times is not None and recipe.split.gap:
        said.append(f"Training stops {recipe.split.gap:g} (days, or the column's unit) before the rows that judge it.")
    return " ".join(said)
