"""Editing the recipe's search."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from core.evaluation.engine import with_model
from core.evaluation.metrics import label_of, metrics_for
from core.evaluation.yardstick import Yardstick
from core.pipeline.dataset import Dataset
from core.recipe.recipe import Recipe
from core.recipe.search import Axis, Search, Space
from core.tuning.axis_text import parsed, written
from core.tuning.search import planned, with_suited_search
from core.tuning.space import Dimension, dimensions, usual_axis
from core.tuning.strategies import METHODS
from ui.components.widgets import Bound, editing

_OfSpace = Callable[[str, Any, Callable[[Space, Any], Space]], Bound]
_HOW = (
    "A list, such as 1, 10, 100, or a range, such as 1 to 100, log, 5 points. Strategies that draw use all of a range."
)


def search_form(dataset: Dataset, recipe: Recipe) -> None:
    search = recipe.search
    assert search is not None

    def bound(key: str, value: Any, change: Callable[[Search, Any], Search]) -> Bound:
        def changed(present: Recipe, new: Any) -> Recipe:
            suited = with_suited_search(dataset, with_model(present, dataset)).search or search
            return present.but(search=change(suited, new))

        return editing(f"search:{key}", value, changed)

    def of(field: str, value: Any) -> Bound:
        return bound(field, value, lambda present, new: present.but(**{field: new}))

    def of_space(number: int, key: str, value: Any, change: Callable[[Space, Any], Space]) -> Bound:
        def changed(present: Search, new: Any) -> Search:
            spaces = (change(space, new) if i == number else space for i, space in enumerate(present.space))
            return present.but(space=list(filter(None, spaces)))

        return bound(f"{number}:{key}", value, changed)

    of("kind", search.kind).selectbox("Strategy", list(METHODS), format_func=lambda kind: METHODS[kind].label)
    st.caption(METHODS[search.kind].help)
    metrics = [metric.name for metric in metrics_for(dataset.needing_target())]
    of("metric", search.metric).selectbox(
        "Judged by", metrics, format_func=partial(label_of, yardstick=Yardstick.of(recipe))
    )
    known = dimensions(recipe, dataset.schema) | planned(dataset, recipe).plan.dimensions
    for number, space in enumerate(search.space):
        _space_form(space, known, partial(of_space, number))
    with st.expander("More options", type="compact"):
        if METHODS[search.kind].draws:
            of("candidates", search.candidates).optional_number("Candidates", 1, 10_000, none="The usual", whole=True)
        if search.kind.startswith("halving"):
            of("factor", float(search.factor)).number("Keep one candidate in", 1.1, 20.0, step=0.5, format="%g")
        of("seconds", search.seconds).optional_number("Time budget, in seconds", 1, none="None")
        of("seed", search.seed).optional_number("Seed", 0, 2**32 - 1, none="The recipe's", whole=True)


def _space_form(space: Space, known: dict[str, Dimension], bound: _OfSpace) -> None:
    def varying(present: Space, paths: list[str]) -> Space:
        return {path: present.get(path) or usual_axis(known[path]) for path in paths}

    bound("paths", list(space), varying).multiselect(
        "Parameters to vary", list(known), format_func=lambda path: known[path].label, wrap=True
    )
    for path, axis in space.items():
        _axis_form(path, known[path], axis, bound)


def _axis_form(path: str, dimension: Dimension, axis: Axis, bound: _OfSpace) -> None:
    if dimension.numeric or not isinstance(axis, list):
        bound(path, written(axis), lambda space, text: space | {path: parsed(text, dimension)}).text(
            dimension.label, help=_HOW
        )
    else:
        by_label = {dimension.param.show(value): value for value in dimension.options}
        bound(
            path,
            [label for value in axis if (label := dimension.param.show(value)) in by_label],
            lambda space, labels: space | {path: [by_label[label] for label in labels] or axis},
        ).multiselect(dimension.label, list(by_label), wrap=True)
    if dimension.param.when:
        where = " and ".join(
            f"{other} is {' or '.join(map(str, values))}" for other, values in dimension.param.when.items()
        )
        st.caption(f"Tried only where {where}.")
