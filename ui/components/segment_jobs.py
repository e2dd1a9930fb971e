"""Where the work on segments runs."""

from collections.abc import Callable
from typing import Any, TypeVar

import streamlit as st

from core.pipeline.dataset import Dataset
from core.recipe.recipe import Recipe
from core.segments.assigning import is_quick
from ui.components.jobs import computed
from ui.state.work import view

T = TypeVar("T")


def worked_out(title: str, function: Callable[..., T], dataset: Dataset, earlier: Recipe, *args: Any) -> T | None:
    """Here if it takes a second or two, which a worker would double. Otherwise None until a worker is done."""
    if not is_quick(dataset, earlier):
        return computed(f"segments:{title}", title, function, dataset, earlier, *args)
    with st.spinner(title):
        return view(function, dataset, earlier, *args)
