"""Editing the recipe's search."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from core.evaluation.metrics import METRICS, metrics_for
from core.pipeline.dataset import Dataset
from core.recipe.recipe import Recipe
from core.recipe.search import Axis, Space
from core.tuning.axis_text import parsed, written
from core.tuning.search import planned
from core.tuning.space import Dial, dials, usual_axis
from core.tuning.strategies import METHODS
from ui.widgets import editing

_HOW = (
    "A list, such as 1, 10, 100, or a range, such as 1 to 100, log, 5 points. Strategies that draw use all of a range."
)


def search_form(dataset: Dataset, recipe: Recipe) -> None:
    search = recipe.search
    assert search is not None

    def of(field: str, make: Callable[[Any], Any] = lambda value: value) -> Callable[[Recipe, Any], Recipe]:
        return lambda recipe, value: recipe.but(search=search.but(**{field: make(value)}))

    st.selectbox(
        "Strategy",
        list(METHODS),
        format_func=lambda kind: METHODS[kind].label,
        **editing("search:kind", search.kind, of("kind")),
    )
    st.caption(METHODS[search.kind].help)
    metrics = [metric.name for metric in metrics_for(dataset.needing_target())]
    st.selectbox(
        "Judged by",
        metrics,
        format_func=lambda name: METRICS[name].label,
        **editing("search:metric", search.metric, of("metric")),
    )
    known = dials(recipe, dataset.setting) | planned(dataset, recipe).plan.dials
    for number, space in enumerate(search.space):

        def replacing(make: Callable[[Any], Space], number: int = number) -> Callable[[Recipe, Any], Recipe]:
            return of(
                "space",
                lambda value: [
                    each for each in (*search.space[:number], make(value), *search.space[number + 1 :]) if each
                ],
            )

        _space_form(space, known, f"search:{number}", replacing)
    with st.expander("More options", type="compact"):
        if METHODS[search.kind].draws:
            state = editing("search:candidates", search.candidates, of("candidates"))
            st.number_input("Candidates", 1, 10_000, None, 10, placeholder="The usual", **state)
        if search.kind.startswith("halving"):
            state = editing("search:factor", float(search.factor), of("factor"))
            st.number_input("Keep one candidate in", 1.1, 20.0, step=0.5, format="%g", **state)
        state = editing("search:seconds", search.seconds and float(search.seconds), of("seconds"))
        st.number_input("Time budget, in seconds", 1.0, None, None, 30.0, "%g", placeholder="None", **state)
        st.number_input(
            "Seed", 0, 2**32 - 1, None, placeholder="The recipe's", **editing("search:seed", search.seed, of("seed"))
        )


def _space_form(space: Space, known: dict[str, Dial], key: str, replacing: Callable[..., Any]) -> None:
    def varying(paths: list[str]) -> Space:
        return {path: space.get(path) or usual_axis(known[path]) for path in paths}

    state = editing(f"{key}:paths", list(space), replacing(varying))
    st.multiselect(
        "Parameters to vary",
        list(known),
        format_func=lambda path: known[path].label,
        select_all=False,
        wrap=True,
        **state,
    )
    for path, axis in space.items():
        _axis_form(
            known[path], axis, f"{key}:{path}", lambda make, path=path: replacing(lambda new: space | {path: make(new)})
        )


def _axis_form(dial: Dial, axis: Axis, key: str, replacing: Callable[..., Any]) -> None:
    if dial.numeric or not isinstance(axis, list):
        st.text_input(dial.label, help=_HOW, **editing(key, written(axis), replacing(lambda text: parsed(text, dial))))
    else:
        by_label = {dial.param.show(value): value for value in dial.options}
        chosen = [label for label, value in by_label.items() if value in axis]
        state = editing(key, chosen, replacing(lambda labels: [by_label[label] for label in labels] or axis))
        st.multiselect(dial.label, list(by_label), select_all=False, wrap=True, **state)
    if dial.param.when:
        where = " and ".join(f"{other} is {' or '.join(map(str, values))}" for other, values in dial.param.when.items())
        st.caption(f"Tried only where {where}.")
