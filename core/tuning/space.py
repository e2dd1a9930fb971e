"""What a search may vary, and the recipe that each candidate stands for."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import stats

from core.errors import FoldwiseError
from core.evaluation.settings import step_names, swapped, swaps_for, tunables
from core.models.catalog import MODELS, chosen_model, models_for
from core.phrases import quoted
from core.recipe.params import MOST_WHOLE, Choice, Flag, Number, Param
from core.recipe.recipe import Model, Recipe
from core.recipe.search import Axis, Range, Space
from core.steps._columns import Schema
from core.steps.catalog import STEPS

Candidate = dict[str, Any]
"""A value for each of some paths."""


@dataclass(frozen=True)
class Dimension:
    """One hyperparameter of a search space."""

    label: str
    param: Param
    usual: tuple[Any, ...]

    @property
    def numeric(self) -> bool:
        return isinstance(self.param, Number)

    @property
    def options(self) -> tuple[Any, ...]:
        """Every value of a choice or a flag."""
        return tuple(self.param.options) if isinstance(self.param, Choice) else (True, False)

    @property
    def whole(self) -> bool:
        return isinstance(self.param, Number) and self.param.whole

    @property
    def log(self) -> bool:
        return isinstance(self.param, Number) and self.param.log


def dimensions(recipe: Recipe, schema: Schema) -> dict[str, Dimension]:
    """Every parameter of the model and the steps. `kind` swaps one for another, and `enabled` switches a step."""
    assert schema.task is not None
    found = {
        path: Dimension(each.label, each.param, each.values)
        for path, each in tunables(recipe, schema.task, idle=True).items()
        if isinstance(each.param, Number | Choice | Flag)
    }
    for name, step in zip(step_names(recipe), recipe.steps, strict=True):
        label, others = STEPS[step.kind].label, {entry.kind: entry.label for entry in swaps_for(step, schema)}
        found[f"{name}.enabled"] = Dimension(f"{label}: on or off", Flag("enabled", label, True), (True, False))
        if len(others) > 1:
            found[f"{name}.kind"] = Dimension(
                f"{label}: or another", Choice("kind", label, step.kind, others), tuple(others)
            )
    suited = (
        each for each in models_for(schema.task, len(schema.classes)) if each.takes_weights or not schema.weighted
    )
    models = {entry.kind: entry.label for entry in suited}
    return found | {"model.kind": Dimension("Model", Choice("kind", "Model", None, models), tuple(models))}


def default_space(recipe: Recipe, schema: Schema) -> Space:
    """The model's main parameters or, if it has none, those of the first step that has."""
    assert schema.task is not None
    known = dimensions(recipe, schema)
    paths = [f"model.{name}" for name in MODELS[chosen_model(recipe.model, schema.task).kind].searched]
    paths = paths or [path for path, each in known.items() if each.param.sweep][:1] or [next(iter(known))]
    return {path: usual_axis(known[path]) for path in paths}


def usual_axis(dimension: Dimension) -> Axis:
    values = dimension.usual or (dimension.param.default,)
    if dimension.log and len(values) > 1 and np.allclose(values, np.geomspace(values[0], values[-1], len(values))):
        return Range(low=values[0], high=values[-1], log=True, points=len(values))
    return list(values)


def dimensions_of(space: Space, recipe: Recipe, schema: Schema) -> dict[str, Dimension]:
    """For each of the space's paths, checked. Where it swaps the model, that model's parameters count too."""
    known, kinds = dimensions(recipe, schema), space.get("model.kind")
    for kind in kinds if isinstance(kinds, list) else []:
        if known["model.kind"].param.allows(kind):
            known = dimensions(recipe.but(model=Model(kind=str(kind))), schema) | known
    for path, axis in space.items():
        if path not in known:
            raise FoldwiseError(
                f"The search varies {quoted(path)}, which this recipe lacks. It has: {', '.join(known)}."
            )
        if isinstance(axis, Range) and not known[path].numeric:
            raise FoldwiseError(f"The search gives {quoted(path)} a range, but it is no number. List its values.")
        if isinstance(axis, Range) and max(-axis.low, axis.high) > (MOST_WHOLE if known[path].whole else 1e300):
            raise FoldwiseError(f"The search gives {quoted(path)} a range that is too large to draw from. Narrow it.")
        if axis == []:
            raise FoldwiseError(f"The search gives {quoted(path)} no value. Give it some, or remove it.")
    return {path: known[path] for path in space}


def points(axis: Axis, dimension: Dimension) -> list[Any]:
    if not isinstance(axis, Range):
        return list(axis)
    spaced = (np.geomspace if axis.log else np.linspace)(axis.low, axis.high, axis.points)
    return list(dict.fromkeys(settled(float(f"{value:.6g}"), axis, dimension) for value in spaced))


def distribution(axis: Axis, dimension: Dimension) -> Any:
    """As scikit-learn's `ParameterSampler` takes it."""
    if not isinstance(axis, Range):
        return list(axis)
    if counts(axis, dimension) and not axis.log:
        return stats.randint(int(np.ceil(axis.low)), int(axis.high) + 1)
    return stats.loguniform(axis.low, axis.high) if axis.log else stats.uniform(axis.low, axis.high - axis.low)


def counts(axis: Range, dimension: Dimension) -> bool:
    """A range below 1 is of shares, even where the parameter also takes counts."""
    return dimension.whole and axis.high > 1


def settled(value: Any, axis: Axis, dimension: Dimension) -> Any:
    if not isinstance(axis, Range):
        return value
    return round(float(value)) if counts(axis, dimension) else float(value)


def applied(recipe: Recipe, candidate: Candidate, schema: Schema) -> tuple[Recipe, Candidate]:
    """The recipe with these values, and those of them that matter: gamma does not, to a linear kernel."""
    assert schema.task is not None
    model, names = chosen_model(recipe.model, schema.task), step_names(recipe)
    if (kind := candidate.get("model.kind", model.kind)) != model.kind:
        model = Model(kind=str(kind))
    parts: dict[str, Any] = {"model": model}
    for name, step in zip(names, recipe.steps, strict=True):
        step = swapped(step, str(candidate.get(f"{name}.kind", step.kind)))
        parts[name] = step.but(enabled=bool(candidate.get(f"{name}.enabled", step.enabled)))
    idle = set()
    for name, part in parts.items():
        entry = MODELS[part.kind] if name == "model" else STEPS[part.kind]
        given = {param.name: candidate[path] for param in entry.params if (path := f"{name}.{param.name}") in candidate}
        params = {param.name: param.default for param in entry.params} | part.params | given
        used = {k: v for k, v in given.items() if entry.param(k).applies(params) and getattr(part, "enabled", True)}
        idle |= {path for path in candidate if path.startswith(f"{name}.")} - {
            f"{name}.{k}" for k in (*used, "kind", "enabled")
        }
        usual = {k for k, v in used.items() if v == entry.param(k).default and k not in part.params}
        parts[name] = part.but(params=part.params | {k: v for k, v in used.items() if k not in usual})
    changed = recipe.but(model=parts["model"], steps=[parts[name] for name in names])
    return changed, {path: value for path, value in candidate.items() if path not in idle}
