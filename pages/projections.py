"""The training rows on two or three axes. Every method but t-SNE can join the recipe."""

import streamlit as st

from core.explore.opening import opening_columns
from core.figures import axes
from core.pipeline.check import columns_before
from core.projection.fitted import project, two_columns
from core.projection.space import projection_position
from core.steps.catalog import STEPS, about
from ui.components import charts
from ui.components.jobs import computed, is_small, quickly
from ui.components.text import contained
from ui.components.widgets import pick_many, sections, switch
from ui.panels.projection import look_at, picture
from ui.panels.projection_form import caveats, preparation, projection_form
from ui.panels.segment_colours import with_recipes_segments
from ui.panels.tsne import tsne_form, tsne_views
from ui.state.work import need_table, need_target, view

heading = st.container(horizontal=True, vertical_alignment="center")
heading.title("Projections", width="stretch")
workspace = need_table()
dataset, recipe = workspace.dataset, workspace.recipe
before = recipe.bare().but(steps=recipe.steps[: projection_position(recipe)], model=None)

methods = {entry.kind: entry.label for entry in about("project")} | {"tsne": "t-SNE", "columns": "Two columns"}
with heading:
    method = switch("Method", methods, "projection:method", label_visibility="collapsed")
left, result = st.columns([1, 3.2], gap="medium")
form, found = left.container(border=True), None

with result, contained():
    if method == "tsne":
        with form:
            before = before.but(steps=(*before.steps, *preparation(recipe, len(before.steps))))
            settings = tsne_form()
        tsne_views(dataset, recipe, before, settings)
    elif method == "columns":
        types = view(columns_before, dataset, before, len(before.steps))
        numbers = [name for name, sort in types.items() if sort == "numeric"]
        own, training = [name for name in numbers if name in dataset.types], workspace.training_part(workspace.prepared)
        telling = view(opening_columns, training, own, recipe.target, workspace.class_columns, 2)
        usual = telling if len(telling) == 2 else numbers[:2]
        with form:
            st.caption("Columns as the recipe's steps leave them, up to any projection.")
            chosen = pick_many("Columns", numbers, "projection:columns", usual, max_selections=3)
        found = quickly(method, "The view", two_columns, dataset, before, chosen) if chosen else None
    else:
        with form:
            step, earlier = projection_form(method)
        before = before.but(steps=earlier)
        if STEPS[method].tasks:
            need_target()
        if STEPS[method].slow:
            unasked = is_small(dataset) and method != "umap"
            found = computed(
                f"{method}:{dataset.digest}",
                methods[method],
                project,
                dataset,
                before,
                step,
                unasked=unasked,
                ask="Project the rows",
            )
        else:
            found = quickly(method, methods[method], project, dataset, before, step)

    if found:
        caveats(found)
        made_of = {"pca": "Loadings", "svd": "Vectors", "lda": "Coefficients"}.get(method)
        held = {"pca": "Explained variance", "svd": "Singular values", "lda": "Discriminability"}.get(method)
        offered = ["Points", *filter(None, [held, made_of]), *["Reconstruction"] * bool(found.rebuilt)]
        section = sections(f"projection:{method}", *offered) if len(offered) > 1 else "Points"
        if section == "Points":
            table = with_recipes_segments(dataset.table)
            picture(found, dataset, table, recipe, look_at(found, dataset, table, method), method)
        elif section == "Singular values" and found.singular_values is not None:
            charts.show(axes.singular_values(found.singular_values), "singular-values")
        elif section == held and found.shares is not None:
            charts.show(
                axes.explained(found.shares, "the variance" if method == "pca" else "the separation"), "explained"
            )
        elif section == made_of and found.weights is not None:
            charts.show(axes.weights(found.weights, section), "weights")
        elif found.rebuilt:
            charts.show(axes.reconstruction(found.rebuilt), "reconstruction")
