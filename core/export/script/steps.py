"""The plan as source."""

from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.compose import make_column_selector

from core.errors import FoldwiseError
from core.evaluation.engine import noting_warnings
from core.export.script.literals import Code, Writer
from core.export.script.model import model_code
from core.models.blend import member_name, vote_of
from core.pipeline.check import on_trial, some_rows
from core.pipeline.dataset import Dataset
from core.pipeline.flow import Flow
from core.pipeline.frames import picked
from core.pipeline.plan import Part, Plan, plan
from core.pipeline.stages import order_columns
from core.pipeline.suiting import members_of
from core.portable.adapted_blend import AdaptedBlend
from core.portable.adapted_model import AdaptedModel
from core.portable.columns import on
from core.portable.learner import Learner
from core.portable.selection.selector import GroupSelector
from core.recipe.recipe import Model, Recipe

_FOLDS_TRIED = 10
_ROWS = 10_000
NUMBERS = make_column_selector(dtype_include="number")
"""The script calls it `numbers`."""


def pipeline_parts(dataset: Dataset, recipe: Recipe, model: Model | None, write: Writer) -> list[tuple[str, Code]]:
    """A stock transformer stands without what adapts it to the rows, unless some fold needs that."""
    planned = plan(recipe, dataset.schema, order_columns(dataset, recipe))
    parts = _parts(planned.finished(model), 0, dataset, recipe, model, write)
    if model and model.members:
        return [*parts, ("model", _blend_code(planned, dataset, recipe, model, write))]
    return parts


def _blend_code(shared: Plan, dataset: Dataset, recipe: Recipe, model: Model, write: Writer) -> Code:
    """Each member is a variable, which `write.members` has the steps of."""
    for number, member in enumerate(members_of(model, recipe.target_transform), 1):
        planned = shared
        for position, step in member.active():
            planned = planned.then(position, step)
        own = member.model.but(calibration=model.calibration)  # whose folds fit each member too
        alone = recipe.but(model=own, target_transform=member.target_transform)
        parts = _parts(planned.finished(own), len(shared.parts), dataset, alone, own, write)
        write.members[member_name(number, member).replace("-", "_")] = parts
    vote = vote_of(model, list(map(Code, write.members)), bool(dataset.schema.classes))
    ours = {AdaptedModel.__module__, Learner.__module__} & set(write.preamble.modules)
    return write.call(AdaptedBlend, vote) if ours else Code(write(vote))


def _parts(
    planned: Plan, start: int, dataset: Dataset, recipe: Recipe, model: Model | None, write: Writer
) -> list[tuple[str, Code]]:
    """The plan's parts from `start` on, and the model unless it is a blend."""
    adapted = {part.name for part in planned.parts[start:] if hasattr(part.transformer, "needed")}
    needless = adapted - _needing(planned, dataset, recipe) if adapted and not (model and model.calibration) else set()
    parts = []
    for position, part in list(enumerate(planned.parts))[start:]:
        if (
            model
            and not model.members
            and _names_only_gaps(part)
            and not any(map(_reads_names, planned.parts[position:]))
        ):
            part = replace(part, renames={})
        if governs_inner_folds(dataset, recipe) and hasattr(part.transformer, "folds"):
            part = replace(part, transformer=clone(part.transformer).set_params(folds=Code("folds_within")))
        elif part.name in needless:
            if part.step is None:
                continue
            part = replace(part, transformer=part.transformer.estimator)
        if not part.waits:
            parts.append((part.name, _written(part, write)))
    if model and not model.members:
        with noting_warnings([]):
            flow = Flow.of(trial := on_trial(dataset), some_rows(dataset, _ROWS), planned.orders)
            flow = flow.following(replace(planned, schema=trial.schema))
        parts.append(("model", model_code(flow, model, dataset, recipe, write)))
    return parts


def governs_inner_folds(dataset: Dataset, recipe: Recipe) -> bool:
    return dataset.structure.governed or recipe.cv.scheme == "bootstrap"


def _names_only_gaps(part: Part) -> bool:
    """Whether its renaming merely gives `sex=(missing)` for `sex=nan`, which is not worth a script's lines."""
    return part.step is not None and part.step.kind == "one_hot"


def _reads_names(part: Part) -> bool:
    by_pattern = bool(getattr(part.columns, "pattern", None))
    return by_pattern or bool(part.numbering) or part.name == "merge" or isinstance(part.transformer, GroupSelector)


def _written(part: Part, write: Writer) -> Code:
    """With a line break where it may best be broken."""
    if part.columns is not None:
        return Code(f"{write(on)}({write(_columns(part.columns, write))},\n{write(part.named)})")
    return Code(write(part.named) + ('.set_output(transform="pandas")' if part.gives_frame else ""))


def _columns(columns: Any, write: Writer) -> Any:
    if isinstance(columns, list):
        return write.constants.get(tuple(columns), columns)
    return Code("numbers") if vars(columns) == vars(NUMBERS) else columns


def _needing(planned: Plan, dataset: Dataset, recipe: Recipe) -> set[str]:
    """The parts that adapt to the rows of one of the smallest folds."""
    last = max((i for i, part in enumerate(planned.parts) if hasattr(part.transformer, "needed")), default=None)
    if last is None:
        return set()
    folds = [train for train, _ in dataset.folds(recipe.cv, [])] if dataset.target else [dataset.train]
    trial, found = on_trial(dataset), set()
    planned = replace(planned, schema=trial.schema)
    for rows in sorted(folds, key=len)[:_FOLDS_TRIED]:
        flow = Flow.of(trial, some_rows(replace(trial, train=np.asarray(rows))), planned.orders)
        for position in range(len(flow.plan.parts), last + 1):
            try:
                with noting_warnings([]):
                    flow = flow.following(replace(planned, parts=planned.parts[:position]))
            except FoldwiseError:  # so few rows cannot tell
                return {part.name for part in planned.parts}
            part = planned.parts[position]
            X = flow.X if part.columns is None else flow.X[picked(part.columns, flow.X)]
            if hasattr(part.transformer, "needed") and X.shape[1] and part.transformer.needed(X, flow.y):
                found.add(part.name)
    return found
