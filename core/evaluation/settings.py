"""The parameters of a recipe that can be varied, each under a path such as `model.C` or `pca.n_components`."""

from dataclasses import dataclass
from typing import Any

from core.models.catalog import MODELS, chosen_model
from core.phrases import unique
from core.recipe.params import Choice, Flag, Number, Param
from core.recipe.recipe import Model, Recipe, Step, Task
from core.steps._base import StepEntry
from core.steps._columns import Schema
from core.steps.catalog import STEPS


@dataclass(frozen=True)
class Tunable:
    path: str
    label: str
    param: Param
    owner: Model | int
    """The model, or a position among the recipe's steps."""

    @property
    def log(self) -> bool:
        return isinstance(self.param, Number) and self.param.log

    @property
    def is_number(self) -> bool:
        return isinstance(self.param, Number)

    @property
    def values(self) -> tuple[Any, ...]:
        """Those worth trying, if any are known."""
        if self.param.sweep or not isinstance(self.param, Choice | Flag):
            return self.param.sweep
        return tuple(self.param.options) if isinstance(self.param, Choice) else (False, True)

    def set(self, recipe: Recipe, value: Any) -> Recipe:
        if isinstance(self.owner, Model):
            model = recipe.model or self.owner
            return recipe.but(model=model.but(params=model.params | {self.param.name: value}))
        step = recipe.steps[self.owner]
        changed = step.but(params=step.params | {self.param.name: value})
        return recipe.spliced("steps", self.owner, self.owner + 1, changed)


def step_names(recipe: Recipe) -> list[str]:
    """How paths name the recipe's steps. A second of one kind is `scale-2`, and so on."""
    names: list[str] = []
    for step in recipe.steps:
        names.append(unique(step.kind, names, "{}-{}"))
    return names


def tunables(recipe: Recipe, task: Task, idle: bool = False) -> dict[str, Tunable]:
    """Those that matter as the recipe stands, or also the `idle` ones."""
    model = chosen_model(recipe.model, task)
    entry = MODELS[model.kind]
    params, known = entry.resolve(model.params), entry.params_for(task)
    found = [
        Tunable(f"model.{param.name}", param.label, param, model)
        for param in entry.params
        if param.name in known and (idle or param.applies(params))
    ]
    for position, (name, step) in enumerate(zip(step_names(recipe), recipe.steps, strict=True)):
        about = STEPS[step.kind]
        params = about.resolve(step.params)
        found += [
            Tunable(f"{name}.{param.name}", f"{about.label}: {param.label.lower()}", param, position)
            for param in about.params
            if step.enabled and (idle or param.applies(params))
        ]
    return {tunable.path: tunable for tunable in found}


def swaps_for(step: Step, schema: Schema) -> list[StepEntry]:
    """The entries that could stand in the step's place, its own among them."""
    own = STEPS[step.kind]
    alike = [entry for entry in STEPS if own.job and entry.job == own.job] or [own]
    return [entry for entry in alike if not entry.tasks or schema.task in entry.tasks]


def swapped(step: Step, kind: str) -> Step:
    return step if kind == step.kind else step.but(kind=kind, params={})
