"""Every step, collected from the modules beside this one."""

import importlib
import pkgutil
from pathlib import Path

from core.phrases import listed
from core.recipe.entry import Catalog
from core.recipe.recipe import Phase, Step
from core.steps._base import Derive, RowFilter, StepEntry, Topic

_MODULES = [found.name for found in pkgutil.iter_modules([str(Path(__file__).parent)]) if found.name[0] != "_"]

STEPS: Catalog[StepEntry] = Catalog(
    "step",
    (
        entry
        for name in _MODULES
        if name != "catalog"
        for entry in importlib.import_module(f".{name}", __package__).ENTRIES
    ),
)


def phase_of(kind: str) -> Phase:
    return "table" if isinstance(STEPS[kind], RowFilter | Derive) else "steps"


def about(topic: Topic) -> list[StepEntry]:
    return [entry for entry in STEPS if entry.topic == topic]


def summary(step: Step, whole: bool = False) -> str:
    """A step's main settings and its columns, in a few words. With `whole`, no formula or list of levels is cut."""
    entry = STEPS[step.kind]
    params = entry.resolve(step.params)
    shown = [entry.param(name) for name in entry.headline]
    settings = [
        (param.in_full if whole else param.headline)(params[param.name]) for param in shown if param.applies(params)
    ]
    if not isinstance(step.columns, str):
        settings.append(listed(step.columns, most=2))
    elif types := entry.types(params):
        only = step.columns if step.columns != "all" else types[0] if set(types[1:]) <= {"sparse"} else "all"
        settings.append(f"{only} columns")
    return ", ".join(filter(None, settings))
