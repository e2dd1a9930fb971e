"""Choosing the model and how it is validated."""

import streamlit as st

from core.models.catalog import MODELS, chosen_model, models_for
from core.pipeline.target import Target
from core.recipe.recipe import Model, Recipe
from ui.forms import params_form
from ui.state import edit
from ui.text import code
from ui.widgets import editing


def model_form(recipe: Recipe, target: Target) -> None:
    model = chosen_model(recipe.model, target.task)
    entry = MODELS[model.kind]
    st.selectbox(
        "Model",
        list(dict.fromkeys([*(each.kind for each in models_for(target.task, len(target.classes))), model.kind])),
        format_func=lambda kind: MODELS[kind].label,
        **editing("model", model.kind, lambda recipe, kind: recipe.but(model=Model(kind=kind))),
    )
    st.caption(entry.help)
    params_form(
        entry,
        model.params,
        "model",
        lambda params: edit(lambda recipe: recipe.but(model=model.but(params=params))),
        only=entry.params_for(target.task),
    )


def validation_form(recipe: Recipe) -> None:
    split, cv = recipe.split, recipe.cv
    with st.expander("Validation", type="compact"):
        st.number_input(
            "Share held out for the test",
            0.0,
            0.9,
            step=0.05,
            **editing("test size", split.test_size, lambda r, size: r.but(split=r.split.but(test_size=round(size, 4)))),
        )
        st.number_input("Folds", 2, 100, **editing("folds", cv.folds, lambda r, n: r.but(cv=r.cv.but(folds=n))))
        timed, governed = bool(recipe.with_role("time")), bool(recipe.with_role("time") + recipe.with_role("group"))
        interleaved = cv.scheme == "interleaved" and not governed
        st.toggle(
            "Interleave the folds",
            disabled=governed,
            help="A group or time role decides the folds."
            if governed
            else "Row 1 goes into fold 1, row 2 into fold 2…",
            **editing(
                "interleave", interleaved, lambda r, on: r.but(cv=r.cv.but(scheme="interleaved" if on else "kfold"))
            ),
        )
        st.toggle(
            "Shuffle the folds",
            disabled=timed or interleaved,
            help="Under a time role, folds follow the time." if timed else None,
            **editing(
                "shuffle", cv.shuffle and not (timed or interleaved), lambda r, on: r.but(cv=r.cv.but(shuffle=on))
            ),
        )
        st.number_input(
            "Seed", 0, 2**32 - 1, **editing("seed", split.seed, lambda r, n: r.but(split=r.split.but(seed=n)))
        )
    for name in recipe.with_role("group"):
        st.caption(f"Each group of {code(name)} stays on one side of every split.")
    for name in recipe.with_role("time"):
        st.caption(f"Models train on rows that are earlier by {code(name)}.")
