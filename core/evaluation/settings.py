"""The parameters of a recipe that can be varied, each under a path such as `model.C` or `pca.n_components`."""

from dataclasses import dataclass
from typing import Any

from core.models.catalog import MODELS, chosen_model
from core.pipeline.columns import unique
from core.recipe.params import Number, Param
from core.recipe.recipe import Model, Recipe, Task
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

    def set(self, recipe: Recipe, value: Any) -> Recipe:
        if isinstance(self.owner, Model):
            model = recipe.model or self.owner
            return recipe.but(model=model.but(params=model.params | {self.param.name: value}))
        step = recipe.steps[self.owner]
        changed = step.but(params=step.params | {self.param.name: value})
        return recipe.spliced("steps", self.owner, self.owner + 1, changed)


def tunables(recipe: Recipe, task: Task) -> dict[str, Tunable]:
    """Those that matter as the recipe stands. A second step of one kind is `scale-2`, and so on."""
    model = chosen_model(recipe.model, task)
    entry = MODELS[model.kind]
    params, known = entry.resolve(model.params), entry.params_for(task)
    found = [
        Tunable(f"model.{param.name}", param.label, param, model)
        for param in entry.params
        if param.name in known and param.applies(params)
    ]
    names: list[str] = []
    for position, step in enumerate(recipe.steps):
        names.append(unique(step.kind, names, "{}-{}"))
        about = STEPS[step.kind]
        params = about.resolve(step.params)
        found += [
            Tunable(f"{names[-1]}.{param.name}", f"{about.label}: {param.label.lower()}", param, position)
            for param in about.params
            if step.enabled and param.applies(params)
        ]
    return {tunable.path: tunable for tunable in found}
