"""The training rows on two axes. PCA and LDA can join the recipe."""

import streamlit as st

from core.explore.association import plottable
from core.figures.projection import explained_variance, points
from core.pipeline.suggest import with_step
from core.projection.linear import project
from core.projection.tsne import MOST_ROWS, Tsne, tsne
from core.recipe.recipe import Step
from core.steps.catalog import STEPS
from ui import charts
from ui.jobs import computed, is_small, quickly
from ui.navigation import link, next_step
from ui.state import edit, need_table
from ui.text import warn
from ui.widgets import kept, pick_or_none, switch

st.title("Projections")
workspace = need_table()
dataset, recipe = workspace.dataset, workspace.recipe
target = dataset.target
steps_only = recipe.but(model=None)

controls = st.container(horizontal=True, vertical_alignment="bottom")
with controls:
    method = switch("Method", {"pca": "PCA", "lda": "LDA", "tsne": "t-SNE"}, "projection:method")
    colour = pick_or_none(
        "Colour by", plottable(dataset.table), "projection:colour", recipe.target, "Nothing", width=260
    )

if method == "tsne":
    with controls:
        why = "About how many neighbours each row attends to."
        perplexity = st.number_input("Perplexity", 2, 500, help=why, width=150, **kept("tsne:perplexity", 30))
        seed = st.number_input("Seed", 0, 10**6, width=130, **kept("tsne:seed", 0))
    found = computed(
        f"tsne:{dataset.digest}", "t-SNE", tsne, dataset, steps_only, Tsne(perplexity, seed), unasked=is_small(dataset)
    )
    if found:
        warn(*found.notes)
        charts.show(points(found, dataset.table, colour), "t-sne")
    st.caption(
        "t-SNE is a view and never a step: it has no rule for placing a new row. It keeps neighbours together, but "
        f"the sizes of clusters and the gaps between them mean little. Past {MOST_ROWS:,} rows it takes a sample."
    )
elif method == "lda" and not (target and target.classes):
    st.info("LDA separates classes, so it needs a target for classification.")
    link("load", "Choose one on the Load page")
elif found := quickly(method, STEPS[method].label, project, dataset, steps_only, method):
    warn(*found.notes)
    left, right = st.columns([3, 2], gap="medium")
    with left:
        charts.show(points(found, dataset.table, colour), method)
    with right:
        charts.show(
            explained_variance(found, "the variance" if method == "pca" else "the separation"), f"{method}-variance"
        )

    with st.container(border=True, horizontal=True, vertical_alignment="bottom"):
        if any(step.kind == method for step in recipe.steps):
            st.markdown(f"{STEPS[method].label} is in the recipe. Change it in the sidebar.")
        else:
            most = len(found.shares) if found.shares is not None else 1
            count = st.number_input(
                "Axes to keep", 1, most, width=160, **kept(f"{method}:axes", min(2, most), range(1, most + 1))
            )
            step = Step(kind=method, params={"n_components": count})
            st.button(
                "Add to recipe",
                type="primary",
                icon=":material/add:",
                on_click=edit,
                args=(lambda r: with_step(r, step),),
            )
            st.caption(STEPS[method].help)

next_step("evaluate", "evaluate a model")
