"""Explore a table, model it without leaks, and export the pipeline.

    model = foldwise.fit("penguins.csv", target="species")
    model.save("bundle")
    foldwise.load("bundle").predict("new.csv")

`read` shows how a table is understood, and `app` opens it in the browser. A mistake raises `FoldwiseError`.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from core.errors import FoldwiseError

if TYPE_CHECKING:
    from core.recipe.recipe import Recipe
    from foldwise._fit import fit
    from foldwise._model import Model, load
    from foldwise._read import Table, read
    from foldwise._serve import App, app

__all__ = ["App", "FoldwiseError", "Model", "Recipe", "Table", "app", "fit", "load", "read"]

# Imported on first use, so that no command waits for another's libraries.
_MODULES = {
    "fit": "_fit",
    "Model": "_model",
    "load": "_model",
    "Recipe": "_read",
    "Table": "_read",
    "read": "_read",
    "App": "_serve",
    "app": "_serve",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
