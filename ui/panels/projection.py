"""A projection on screen: its points, what lies over them, and the rows that the user selects."""

import streamlit as st

from core.explore.association import plottable
from core.figures.projection import Look, points, with_regions
from core.pipeline.dataset import Dataset
from core.projection.regions import decision_regions
from core.projection.space import Projection
from core.recipe.recipe import Recipe
from core.table.table import Table
from ui.components.jobs import computed
from ui.components.widgets import pick_many, pick_or_none, toggle
from ui.panels.picked_rows import show_with_rows
from ui.panels.segment_colours import usual_colour
from ui.state.session import session
from ui.state.work import view


def look_at(found: Projection, dataset: Dataset, table: Table, method: str) -> Look:
    """Draws the controls of the picture. `table` is the dataset's, with any segments."""
    names, target = list(found.training.coordinates), dataset.target
    with st.container(horizontal=True, vertical_alignment="bottom"):
        colour = pick_or_none(
            "Colour by",
            plottable(table),
            "projection:colour",
            target.name if target else usual_colour(table),
            "Nothing",
            width=170,
        )
        axes = names[:3] if method in ("tsne", "columns") else names[:2]
        if len(names) > 2 and method not in ("tsne", "columns"):
            label = "Axes: two, or three for 3D"
            axes = pick_many(label, names, f"axes:{method}", axes, max_selections=3, width=230) or axes
        biplot = found.weights is not None and len(axes) == 2 and toggle("Biplot", "projection:biplot")
        why = "Shown with their classes, so this counts as a look at the test rows."
        held_out = bool(found.held_out and len(found.held_out.rows)) and toggle(
            "Held-out rows", "projection:held out", help=why
        )
        can_shade = bool(target and target.classes and len(axes) == 2 and found.held_out)
        regions = can_shade and toggle("Decision regions", "projection:regions")
    if held_out:
        session().work.test_looks.add(f"{method}:{dataset.digest}")
    return Look(tuple(axes), colour, held_out, biplot, regions, name_classes=method in ("tsne", "umap"))


def picture(found: Projection, dataset: Dataset, table: Table, recipe: Recipe, look: Look, name: str) -> None:
    chart, target = view(points, found, table, look), dataset.target
    if target and look.regions:
        regions = computed("regions", "Decision regions", decision_regions, dataset, recipe, found, list(look.axes))
        chart = with_regions(chart, regions, target.names, look.held_out) if regions else chart
    show_with_rows(chart, name, table)
    if len(look.axes) == 3:
        st.caption("Drag to turn it.")
