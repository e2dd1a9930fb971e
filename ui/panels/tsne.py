"""The t-SNE view."""

from typing import Literal

import streamlit as st

from core.pipeline.dataset import Dataset
from core.projection.tsne import MOST_ROWS, Tsne, tsne
from core.recipe.recipe import Recipe
from ui.components import charts
from ui.components.jobs import computed, is_small
from ui.components.widgets import kept, pick_many, switch, toggle
from ui.panels.projection import look_at, picture
from ui.panels.projection_form import caveats
from ui.panels.segment_colours import with_recipes_segments

_STARTS: dict[Literal["pca", "random"], str] = {"pca": "PCA", "random": "Random"}


def tsne_form() -> Tsne:
    st.caption(
        "t-SNE is a view and never a step: it has no rule for placing a new row. Neighbours stay together, but the "
        f"sizes of clusters and their distances mean little. Past {MOST_ROWS:,} rows it takes a stratified sample."
    )
    why = "About how many neighbours each row attends to. Choose up to three, to see them side by side."
    perplexities = pick_many(
        "Perplexity", [2, 5, 10, 20, 30, 50, 100, 200], "tsne:perplexities", [30], max_selections=3, help=why
    )
    solid = toggle("Three axes", "tsne:3d")
    thorough = toggle("Thorough", "tsne:thorough", help="1,000 iterations in place of 300, with finer approximations.")
    with st.expander("More options", type="compact"):
        rate = kept("tsne:rate", None).optional_number("Learning rate", 1, none="from the rows")
        start = switch("Start", _STARTS, "tsne:start")
        seed = kept("tsne:seed", 0).number("Seed", 0, 10**6)
    return Tsne(tuple(sorted(perplexities)) or (30,), rate, start, seed, 3 if solid else 2, thorough)


def tsne_views(dataset: Dataset, recipe: Recipe, before: Recipe, settings: Tsne) -> None:
    """`before` has the steps that the view starts from."""
    name = f"tsne:{dataset.digest}"  # a view of other rows could not even be drawn as outdated
    views = computed(name, "t-SNE", tsne, dataset, before, settings, unasked=is_small(dataset), ask="Draw the map")
    if not views:
        return
    caveats(*views.values())
    table = with_recipes_segments(dataset.table)
    look = look_at(next(iter(views.values())), dataset, table, "tsne")
    for column, (perplexity, found) in zip(st.columns(len(views)), views.items(), strict=True):
        with column, charts.saying(f"The perplexity is {perplexity}."):
            st.markdown(f"**Perplexity {perplexity}**")
            picture(found, dataset, table, recipe, look, f"t-sne-{perplexity}")
