"""Fitting several recipes on the same rows, doing once what they have in common."""

import copy
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from core.errors import FoldwiseError
from core.models.catalog import MODELS, chosen_model, needs_of
from core.pipeline.blend import fit_blend
from core.pipeline.chain import Chain
from core.pipeline.dataset import Dataset
from core.pipeline.fitted_step import FittedStep
from core.pipeline.flow import Flow
from core.pipeline.frames import row_major
from core.pipeline.model import CALIBRATION_FOLDS, fit_model, unwrapped, wrapped
from core.pipeline.splits import inner_folds
from core.pipeline.stages import finished
from core.pipeline.suiting import model_objection, transform_objection
from core.pipeline.target import Target
from core.portable.wrappers import HeldOut, fit_wrappers, held_out_scores
from core.recipe.recipe import Model, Recipe, TargetTransform


@dataclass(frozen=True)
class Fit:
    flow: Flow
    estimator: Any
    notes: tuple[str, ...]
    members: tuple[tuple[FittedStep, ...], ...] = ()
    """The steps of each of a blend's."""


class _Finished(NamedTuple):
    steps: Flow
    needs: object
    flow: Flow


class Fitter:
    """Remembers the latest recipe's steps and ensemble, so recipes that are alike should follow one another."""

    def __init__(self, dataset: Dataset, rows: np.ndarray) -> None:
        self.dataset, self.rows = dataset, rows
        self._chain = Chain(rows)
        self._latest: _Finished | None = None
        self._transformed: dict[bytes, Any] = {}
        self._ensemble: tuple[Any, Any] = (None, None)

    def flow(self, recipe: Recipe) -> Flow:
        """After the recipe's steps and the default ones."""
        target, steps = self.dataset.target, self._chain.flow(self.dataset, recipe)
        model = chosen_model(recipe.model, target.task) if target else None
        needs = model and needs_of(model)
        if not (self._latest and self._latest.steps is steps and self._latest.needs == needs):
            self._latest, self._transformed, self._ensemble = None, {}, (None, None)
            self._latest = _Finished(steps, needs, finished(steps, model))
        return self._latest.flow

    def fit(self, recipe: Recipe, labelled: bool = False) -> Fit:
        """The estimator answers in class positions, or if `labelled` in the target's own labels."""
        target = self.dataset.needing_target()
        model, flow = checked_model(recipe.model, target, recipe.target_transform), self.flow(recipe)
        how = flow, model, target if labelled else None, recipe.target_transform
        estimator, notes, members = fit_blend(*how) if model.members else (*self._estimator(*how), ())
        schema = flow.schema if labelled else replace(flow.schema, classes=tuple(range(len(target.classes))))
        held_out = self._held_out(recipe.but(model=unwrapped(model)), flow) if model.calibration else ()
        estimator = fit_wrappers(wrapped(estimator, model, schema), held_out)
        return Fit(flow, estimator, (*flow.notes, *notes), members)

    def transformed(self, rows: np.ndarray) -> Any:
        """Other rows, through the latest recipe's fitted steps."""
        assert self._latest
        key = rows.tobytes()
        if key not in self._transformed:
            self._transformed[key] = row_major(self._latest.flow.transform(self.dataset, rows))
        return self._transformed[key]

    def _estimator(
        self, flow: Flow, model: Model, labelled_as: Target | None, transform: TargetTransform | None
    ) -> tuple[Any, list[str]]:
        """A smaller forest is the first trees of a larger one with the same seed."""
        entry = MODELS[model.kind]
        if entry.sized_by is None:
            return fit_model(flow, model, labelled_as, transform)
        key, size = (family(model), labelled_as is None, transform), entry.resolve(model.params)[entry.sized_by]
        known, largest = self._ensemble
        if known == key and len(getattr(largest, "estimators_", ())) >= size:
            smaller = copy.copy(largest).set_params(**{entry.sized_by: size})
            smaller.estimators_ = largest.estimators_[:size]
            return smaller, []
        estimator, notes = fit_model(flow, model, labelled_as, transform)
        self._ensemble = key, estimator
        return estimator, notes

    @cached_property
    def _inner(self) -> list[tuple["Fitter", np.ndarray]]:
        structure = self.dataset.structure.of(self.rows, copies_as_groups=True)
        folds = inner_folds(structure, CALIBRATION_FOLDS, self.dataset.schema.seed)
        return [(Fitter(self.dataset, self.rows[fit]), self.rows[check]) for fit, check in folds]

    def _held_out(self, recipe: Recipe, flow: Flow) -> Iterator[HeldOut]:
        """The whole recipe is fitted again in each inner fold, so no resampled copy of a row validates its original."""
        target, classes, scored = self.dataset.needing_target(), np.unique(np.asarray(flow.y)), 0
        for fitter, check in self._inner:
            estimator = fitter.fit(recipe).estimator
            found = held_out_scores(
                estimator, fitter.transformed(check), target.y[check], classes, target.weights_of(check)
            )
            scored += len(found[0])
            yield found
        if not scored:
            raise FoldwiseError("There are too few rows of each class to calibrate. Switch calibration off.")


def family(model: Model) -> Model:
    """What ensembles that differ only in size have in common."""
    size = MODELS[model.kind].sized_by
    return model.but(params={name: value for name, value in model.params.items() if name != size})


def checked_model(model: Model | None, target: Target, transform: TargetTransform | None = None) -> Model:
    model = chosen_model(model, target.task)
    if objection := model_objection(model, target) or transform_objection(transform, model, target):
        raise FoldwiseError(objection)
    if model.calibration and not target.classes:
        raise FoldwiseError("Calibration needs a target of classes. Switch it off.")
    if model.threshold is not None and target.positive is None:
        raise FoldwiseError("A threshold needs a target of two classes. Remove it.")
    if model.threshold is not None and gives_probabilities(model) and not 0 <= model.threshold <= 1:
        raise FoldwiseError(f"The threshold {model.threshold:g} is no probability. Give one from 0 to 1.")
    return model


def gives_probabilities(model: Model) -> bool:
    return bool(model.calibration) or MODELS[model.kind].probabilities
