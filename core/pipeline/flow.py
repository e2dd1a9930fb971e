"""Fitting a plan: training rows on their way through its parts."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse
from sklearn.base import clone

from core.errors import FoldwiseError
from core.phrases import listed
from core.pipeline.dataset import Dataset
from core.pipeline.fitted_step import FittedStep, unwrapped
from core.pipeline.frames import fit_on_codes, picked
from core.pipeline.lineage import Lineage
from core.pipeline.plan import Part, Plan
from core.pipeline.splits import Fold, inner_folds
from core.pipeline.table_phase import blaming, step_title
from core.pipeline.wide import in_frame, merge, pieces
from core.portable.folds import Structure
from core.portable.learner import plain
from core.portable.weighted_steps import fit_step
from core.recipe.params import Params
from core.recipe.recipe import Step
from core.steps._base import Sampler, TrainingData, Transform
from core.steps._columns import ColumnType, Names, Schema, pattern_for
from core.steps.catalog import STEPS


@dataclass(frozen=True)
class Flow:
    """Immutable, so that recipes that start alike can share the fitting of their first steps."""

    X: Any = field(repr=False)
    """A DataFrame or, once merged, a sparse matrix."""
    y: np.ndarray | None = field(repr=False)
    plan: Plan = field(repr=False)
    """As far as it is fitted."""
    known: Lineage = field(repr=False)
    """Without the columns that wait to be made."""
    parts: tuple[tuple[str, Any], ...] = ()
    """Fitted, and plain scikit-learn."""
    records: Mapping[str, FittedStep] = field(default_factory=dict, repr=False)
    notes: tuple[str, ...] = ()
    structure: Structure | None = field(default=None, repr=False)
    """Of these rows, if a group or time role governs inner folds."""
    weights: np.ndarray | None = field(default=None, repr=False)
    """Of these rows, under a weight role."""

    @classmethod
    def of(cls, dataset: Dataset, rows: np.ndarray, orders: Mapping[str, ColumnType] | None = None) -> "Flow":
        """Before any of the recipe's steps."""
        start, X = Plan.of(dataset.schema, orders or {}), dataset.X(rows, list(orders or {}))
        lineage = Lineage(dataset.types, {name: frozenset([name]) for name in dataset.table.kinds})
        structure = dataset.structure.of(rows, copies_as_groups=True)
        flow = cls(
            X, dataset.y(rows), replace(start, parts=()), lineage, structure=structure if structure.governed else None
        )
        flow = replace(flow, weights=dataset.target.weights_of(rows) if dataset.target else None)
        numbers = X[flow.named("numeric")]
        if infinite := list(numbers.columns[np.isinf(numbers.to_numpy(float)).any(axis=0)]):
            return replace(flow, notes=(f"Infinite values count as missing in {listed(infinite)}.",)).following(start)
        *earlier, finite = start.parts
        flow = flow.following(replace(start, parts=tuple(earlier)))
        return replace(flow, plan=start, parts=(*flow.parts, (finite.name, clone(finite.estimator).fit(flow.X))))

    def following(self, plan: Plan) -> "Flow":
        """After the further parts of a plan that starts with this one's, each fitted on these rows."""
        flow = replace(self, plan=plan)
        for part in plan.parts[len(self.plan.parts) :]:
            flow = flow._after_step(part, part.step) if part.step else flow._after(part)
        return self if plan is self.plan else flow

    def then(self, number: int | None, step: Step, last: bool = False) -> "Flow":
        named = () if isinstance(step.columns, str) or not STEPS[step.kind].takes else step.columns
        flow, title = self, step_title(number, step)
        if absent := [
            name for name in named if name not in self.known.ancestors and name not in self.columns.ancestors
        ]:
            # Some rows may lack a level, and so its own column, such as `island=Dream`.
            if unknown := [name for name in absent if name.split("=")[0] not in self.columns.ancestors]:
                with blaming(title):
                    raise FoldwiseError(f"there is no column {listed(unknown)} at that point. Choose other columns.")
            flow = replace(
                self, notes=(*self.notes, f"{title} names {listed(absent)}, but no training row has that level.")
            )
        return flow.following(self.plan.then(number, step, last))

    @property
    def schema(self) -> Schema:
        return self.plan.schema

    @property
    def orders(self) -> list[str]:
        return list(self.plan.orders)

    @property
    def columns(self) -> Lineage:
        return self._waiting_made[1] if self.plan.waiting else self.known

    @property
    def types(self) -> Mapping[str, ColumnType]:
        return self.columns.types

    @property
    def steps(self) -> tuple[FittedStep, ...]:
        return tuple((self._waiting_made[2] if self.plan.waiting else self.records).values())

    @cached_property
    def complete(self) -> frozenset[str]:
        """The frame's columns that cannot have gaps, whatever rows come."""
        open_to_gaps = Names([column.name for column in self.plan.columns if not column.complete])
        return frozenset(name for name, type in self.types.items() if type != "sparse" and name not in open_to_gaps)

    def named(self, *types: ColumnType) -> list[str]:
        return [name for name, type in self.types.items() if type in types]

    def values(self, name: str) -> pd.Series:
        """One column, wherever it is held."""
        if self.types[name] != "sparse":
            return self.X[name].reset_index(drop=True)
        matrix = self._waiting_made[0] if self.plan.waiting else self.X
        return pd.Series(matrix[:, [self.named("sparse").index(name)]].toarray().ravel(), name=name)

    def transform(self, dataset: Dataset, rows: np.ndarray) -> Any:
        """Other rows, through the fitted parts."""
        return self.applied_to(dataset.X(rows, self.orders))

    def applied_to(self, X: Any) -> Any:
        for name, part in self.parts:
            with blaming(f"The fitted step {name}"):
                X = X if isinstance(part, str) else part.transform(X)
        return X

    @cached_property
    def _waiting_made(self) -> tuple[Any, Lineage, Mapping[str, FittedStep]]:
        """For the pages: the sparse columns as they would be if they were made now."""
        rule = re.compile(pattern_for(in_frame(self.plan.waiting), in_frame(self.plan.columns)))
        dense = {name: type for name, type in self.known.types.items() if not rule.match(name)}
        if len(dense) == len(self.known.types):  # a selection has dropped them all
            return None, self.known, self.records
        made = self._merged(Part("merge", merge(self.plan.waiting, in_frame(self.plan.columns))))
        return made.X, replace(made.known, types={**dense, **made.known.types}), made.records

    def _after(self, part: Part) -> "Flow":
        """A part that is no step of the catalog."""
        if part.name.startswith("merge"):
            return self._merged(part)
        if hasattr(part.transformer, "needed") and not part.transformer.needed(self.X, self.y):
            return self
        fitted = clone(part.estimator)
        flow = self._with(part, fitted, fitted.fit_transform(self.X, self.y))
        names = getattr(flow.X, "columns", self.known.types)
        return replace(flow, known=replace(self.known, types={name: self.known.types[name] for name in names}))

    def _merged(self, part: Part) -> "Flow":
        fitted, waiting = clone(part.estimator), [each for each in self.plan.parts if each.waits]
        if not self.X.shape[1]:
            return self
        try:
            with blaming("The wide encoding"):
                X = fit_on_codes(fitted, fitted["join"], self.X, self.y, self.weights)
                made, names = pieces(fitted)
        except FoldwiseError:
            for each in waiting:  # to say which step it was
                assert each.step
                with blaming(step_title(each.number, each.step)):
                    clone(each.transformer).fit(self.X, self.y)
            raise
        lineage, records = self.known, dict(self.records)
        for name, transformer, inputs, outputs in made:
            lineage, known = lineage.after(inputs, dict.fromkeys(outputs, "sparse")), records[name]
            records[name] = replace(
                known,
                inputs=(*known.inputs, *inputs),
                outputs=(*known.outputs, *outputs),
                transformers=(*known.transformers, (unwrapped(transformer), inputs)),
            )
        lineage = replace(lineage, types=dict.fromkeys(names, "sparse"))
        return replace(self._with(part, fitted, X), known=lineage, records=records)

    def _after_step(self, part: Part, step: Step) -> "Flow":
        entry, record = STEPS[step.kind], FittedStep(part.number, step)
        columns = getattr(part.transformer, "columns", None) if isinstance(entry, Sampler) else part.columns
        inputs = list(self.known.types) if columns is None else picked(columns, self.X)
        if part.transformer == "passthrough" or not (inputs or part.columns):
            return self._with(part, "passthrough", self.X)._recording(part, record)
        X = self.X if columns is None else self.X[inputs]
        unknown = part.waits and columns is None
        frame = None if unknown or (issparse(X) and isinstance(entry, Transform)) else X
        data = TrainingData(frame, self.y, None if unknown else len(inputs), self.schema)
        with blaming(step_title(part.number, step)):
            params = entry.resolve(step.params)
            if entry.check and inputs:
                entry.check(params, data)
            if self.weights is not None and entry.ignores_weights(params):
                data.notes.append(f"{step_title(part.number, step)} learns without the weights: each row counts once.")
            record = replace(record, inputs=() if part.waits else tuple(inputs), records=tuple(data.records))
            flow = replace(self, notes=(*self.notes, *data.notes))
            if part.waits:
                return flow._recording(part, record)
            if isinstance(entry, Sampler):
                return flow._resampled(part, entry, params, record)
            assert isinstance(entry, Transform)
            if self.schema.trial and entry.stand_in:
                return flow._transformed(replace(part, transformer=entry.stand_in(params, data)), entry, record)
            flow = flow._transformed(part, entry, record)
            if entry.verify and inputs:
                entry.verify(params, flow.records[part.name].transformer)
            return flow

    def _transformed(self, part: Part, entry: Transform, record: FittedStep) -> "Flow":
        if self.structure and entry.inner_folds and hasattr(part.transformer, "folds"):
            part = replace(part, transformer=clone(part.transformer).set_params(folds=partial(_folds, self.structure)))
        fitted, y, picks = clone(part.estimator), self.y, part.columns is not None
        if entry.tasks and entry.renames and len(self.schema.classes) > 2:  # its columns are named after the classes
            y = np.asarray(self.schema.classes)[y]
        fit = partial(fit_on_codes, fitted) if entry.takes_codes else fit_step
        X = fit(fitted, self.X, y, self.weights)
        outputs: dict[str, ColumnType] = dict.fromkeys(record.inputs, "sparse")
        if not issparse(X):
            if len(twice := X.columns[X.columns.duplicated()]):
                raise FoldwiseError(
                    f"it would make {listed(twice, 3)} a second time. Choose other columns, or remove it."
                )
            made = X.dtypes.iloc[: X.shape[1] - len(self.known.types) + len(record.inputs)]
            outputs = {name: self._type(name, dtype) for name, dtype in made.items()}
        record = replace(record, outputs=tuple(outputs))
        if record.inputs:
            record = replace(record, transformers=((unwrapped(fitted, picks), record.inputs),))
        if part.name.startswith("default_impute"):
            record = replace(record, needed=bool(self.X[list(record.inputs)].isna().to_numpy().any()))
        flow = self._with(part, fitted, X)._recording(part, record)
        return replace(flow, known=self.known.after(record.inputs, outputs))

    def _resampled(self, part: Part, entry: Sampler, params: Params, record: FittedStep) -> "Flow":
        sampler, structure, weights = clone(part.transformer), None, None
        if entry.synthesises:
            X, y = sampler.fit_resample(self.X, self.y)
        elif self.weights is not None:
            X, y = sampler.fit_resample(self.X, self.y, self.weights)
            structure, weights = self.structure and self.structure.of(sampler.sample_indices_), sampler.weights_
        else:
            positions = np.arange(self.X.shape[0])[:, None]  # which is all that it needs to rebalance
            kept, y = sampler.fit_resample(positions if entry.balances else self.X, self.y)
            rows = kept.ravel() if entry.balances else sampler.sample_indices_
            X, structure = getattr(self.X, "iloc", self.X)[rows], self.structure and self.structure.of(rows)
        if entry.verify:
            entry.verify(params, sampler)
        record = replace(record, outputs=record.inputs, transformers=((sampler, record.inputs),))
        if entry.balances:
            sizes = partial(np.bincount, minlength=len(self.schema.classes))
            before, after = np.asarray(self.y), np.asarray(y)
            table = {"class": list(map(str, self.schema.classes)), "rows": sizes(before), "become": sizes(after)}
            if weights is not None:
                table |= {"weight": sizes(before, self.weights), "becomes": sizes(after, weights)}
            record = replace(record, records=(pd.DataFrame(table),))
        return replace(self._with(part, sampler, X), y=y, structure=structure, weights=weights)._recording(part, record)

    def _with(self, part: Part, fitted: Any, X: Any) -> "Flow":
        return replace(self, X=X, parts=(*self.parts, (part.name, plain(fitted))))

    def _recording(self, part: Part, record: FittedStep) -> "Flow":
        return replace(self, records={**self.records, part.name: record})

    def _type(self, name: str, dtype: Any) -> ColumnType:
        if dtype.kind in "fiub":
            return "numeric"
        if dtype.kind == "M":
            return "datetime"
        return "text" if self.known.types.get(name) == "text" else "categorical"


def _folds(structure: Structure, y: Sequence[Any], count: int, seed: int) -> list[Fold]:
    return inner_folds(structure, count, seed)
