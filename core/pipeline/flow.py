"""Training rows on their way through a recipe's steps, and the fitted parts that they leave behind."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from operator import itemgetter
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import FeatureUnion, Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer

from core.errors import FoldwiseError
from core.parts import calling
from core.phrases import listed
from core.pipeline.columns import Columns, all_unique, unique
from core.pipeline.dataset import Dataset
from core.pipeline.fitted_step import FittedStep
from core.pipeline.frames import coded
from core.pipeline.selecting import selected
from core.pipeline.splits import inner_folds
from core.pipeline.table_phase import blaming, step_title
from core.portable.folds import Structure
from core.recipe.params import Params
from core.recipe.recipe import Step
from core.steps._base import ColumnType, Fitting, Sampler, Schema, TrainingRows, Transform
from core.steps._selecting import judges_whole
from core.steps.balance import check_resampled
from core.steps.catalog import STEPS

DEFAULT_MOST_LEVELS = 50
STARTING = ("row_order", "finite")
"""The parts that come before any step."""


@dataclass(frozen=True)
class Block:
    """A wide encoding's sparse output. It waits beside the frame, which keeps its inputs, until the two are merged."""

    part: Any
    matrix: Any
    names: tuple[str, ...]
    inputs: tuple[str, ...] = ()


@dataclass(frozen=True)
class Flow:
    """Immutable, so that recipes that start alike can share the fitting of their first steps."""

    X: Any = field(repr=False)
    """A DataFrame or, once merged with the blocks, a sparse matrix."""
    y: np.ndarray | None = field(repr=False)
    columns: Columns = field(repr=False)
    schema: Schema = field(repr=False)
    blocks: tuple[Block, ...] = ()
    parts: tuple[tuple[str, Any], ...] = ()
    steps: tuple[FittedStep, ...] = ()
    complete: frozenset[str] = frozenset()
    """The columns that cannot have gaps, whatever rows come."""
    notes: tuple[str, ...] = ()
    orders: tuple[str, ...] = ()
    structure: Structure | None = field(default=None, repr=False)
    """Of these rows, if a group or time role governs inner folds."""

    @classmethod
    def of(cls, dataset: Dataset, rows: np.ndarray, orders: Sequence[str] = ()) -> "Flow":
        """The columns that steps order rows by travel in the index, where no other step can change them."""
        columns = Columns(dataset.types, {name: frozenset([name]) for name in dataset.table.kinds})
        flow = cls(dataset.X(rows, orders), dataset.y(rows), columns, dataset.schema, orders=tuple(orders))
        if (structure := dataset.structure.of(rows, copies_as_groups=True)).governed:
            flow = replace(flow, structure=structure)
        if orders:
            indexing = calling("set_index", list(orders), append=True, drop=False)
            flow = flow.through(
                "row_order", make_pipeline(indexing, FunctionTransformer(itemgetter(list(dataset.types))))
            )
        part, numbers = calling("replace", [np.inf, -np.inf], np.nan), flow.X[flow.named("numeric")]
        if infinite := list(numbers.columns[np.isinf(numbers.to_numpy(float)).any(axis=0)]):
            return replace(
                flow.through("finite", part), notes=(f"Infinite values count as missing in {listed(infinite)}.",)
            )
        return flow._with_part("finite", part, flow.X)

    @property
    def types(self) -> Mapping[str, ColumnType]:
        return self.columns.types

    def named(self, *types: ColumnType) -> list[str]:
        return [name for name, sort in self.types.items() if sort in types]

    def values(self, name: str) -> pd.Series:
        """One column, wherever it is held."""
        blocks = [Block(None, self.X, tuple(self.types))] if sparse.issparse(self.X) else self.blocks
        for block in blocks:
            if name in block.names:
                return pd.Series(block.matrix[:, [block.names.index(name)]].toarray().ravel(), name=name)
        return self.X[name].reset_index(drop=True)

    def through(self, name: str, part: Any) -> "Flow":
        """After a part that needs no fitting."""
        return self._with_part(name, part, part.transform(self.X))

    def transform(self, dataset: Dataset, rows: np.ndarray) -> Any:
        """Other rows, through the fitted parts."""
        return self.applied_to(dataset.X(rows, self.orders))

    def applied_to(self, X: Any) -> Any:
        for name, part in self.parts:
            with blaming(f"The fitted step {name}"):
                X = part.transform(X)
        return X

    def then(self, number: int | None, step: Step) -> "Flow":
        """After one more step, fitted on these rows."""
        entry = STEPS[step.kind]
        with blaming(step_title(number, step)):
            if not isinstance(entry, Transform | TrainingRows | Sampler):
                raise FoldwiseError('it runs before the split, so it belongs under "table" in the recipe.')
            params = entry.resolve(step.params)
            entry.check(self.schema.task)
            if isinstance(entry, Sampler):
                return self._balanced(number, step, entry, params)
            takes = entry.types(params)
            if sparse.issparse(self.X) and ("sparse" not in takes or judges_whole(params)):
                raise FoldwiseError("it comes after a step on sparse columns, which it cannot take. Move it up.")
            inputs = self.columns.select(step, takes)
            if not inputs:
                return replace(self, steps=(*self.steps, FittedStep(number, step)))
            flow, inputs = self.ready_for(inputs) if entry.needs_complete else (self, inputs)
            fitted = FittedStep(number, step, tuple(inputs), given=flow.types)
            if isinstance(entry, TrainingRows):
                return flow._resampled(fitted, entry, params)
            if judges_whole(params):
                return selected(flow, fitted, entry, params)
            if any(self.types[name] == "sparse" for name in inputs):
                return flow.merged()._on_matrix(fitted, entry, params)
            return flow._on_frame(fitted, entry, params)

    def ready_for(self, inputs: list[str]) -> tuple["Flow", list[str]]:
        """Filled, and the inputs in the step's order: filling moves columns, and a whole frame goes as it lies."""
        flow = self.filled(inputs)
        whole = isinstance(flow.X, pd.DataFrame) and set(inputs) == set(flow.X.columns)
        return flow, list(flow.X.columns) if whole else inputs

    def filled(self, columns: Iterable[str]) -> "Flow":
        """With a default step that fills whatever gaps these numeric columns have or may have."""
        open_to_gaps = tuple(name for name in columns if name not in self.complete and self.types[name] == "numeric")
        if not open_to_gaps:
            return self
        flow = self.then(None, Step(kind="impute", columns=open_to_gaps, params={"strategy": "median"}))
        needed = bool(self.X[list(open_to_gaps)].isna().to_numpy().any())
        return replace(flow, steps=(*flow.steps[:-1], replace(flow.steps[-1], needed=needed)))

    def all_numeric(self) -> "Flow":
        """With default steps for whatever text, dates and categories are left."""
        flow = self
        defaults: dict[ColumnType, Step] = {
            "text": Step(kind="drop_columns"),
            "datetime": Step(kind="encode_dates"),
            "categorical": Step(kind="one_hot", params={"max_categories": DEFAULT_MOST_LEVELS}),
        }
        for sort, step in defaults.items():
            if left := flow.named(sort):
                flow = flow.then(None, step.but(columns=tuple(left)))
        return flow

    def merged(self) -> "Flow":
        """As one sparse matrix, which can hold neither gaps nor anything but numbers."""
        if not self.blocks:
            return self
        flow = self.all_numeric()
        flow = flow.filled(flow.types)
        dense = flow.named("numeric")
        numbers = FunctionTransformer(itemgetter(dense)), calling("to_numpy", "float64")
        rest = make_pipeline(*numbers, FunctionTransformer(sparse.csr_matrix))
        blocks = [Block(rest, rest.transform(flow.X), tuple(dense)), *flow.blocks]
        union = FeatureUnion([(f"block-{i}", block.part) for i, block in enumerate(blocks)])
        types: dict[str, ColumnType] = {name: "sparse" for block in blocks for name in block.names}
        X = sparse.hstack([block.matrix for block in blocks], format="csr")
        return replace(flow._with_part("merge", union, X), blocks=(), columns=replace(flow.columns, types=types))

    def _with_part(self, name: str, part: Any, X: Any) -> "Flow":
        return replace(self, X=X, parts=(*self.parts, (unique(name, dict(self.parts), "{}-{}"), part)))

    def fitting(self, inputs: Sequence[str]) -> Fitting:
        X = None if sparse.issparse(self.X) else self.X[list(inputs)]
        folds = partial(inner_folds, self.structure) if self.structure else None
        types = {name: self.types.get(name, "categorical") for name in inputs}  # or the input of a wide encoding
        return Fitting(X, self.y, types, self.schema, folds=folds)

    def _resampled(self, fitted: FittedStep, entry: TrainingRows, params: Params) -> "Flow":
        fitting = self.fitting(fitted.inputs)
        flow = self.keeping(entry.resample(params, fitting))
        done = replace(fitted, outputs=fitted.inputs, records=tuple(fitting.records))
        return replace(flow, steps=(*self.steps, done))

    def _balanced(self, number: int | None, step: Step, entry: Sampler, params: Params) -> "Flow":
        assert self.y is not None
        before = self.all_numeric().merged() if entry.synthesises else self
        before = flow = before.filled(before.types) if entry.synthesises else before
        sampler = entry.build(params, before.fitting(()))
        if entry.adds_rows:
            check_resampled(params, self.y, before.X.size / len(self.y))
        if len(np.unique(self.y)) > 1 and entry.synthesises:
            X, y = sampler.fit_resample(before.X if sparse.issparse(before.X) else before.X.astype(float), self.y)
            flow = replace(before, X=X, y=y, structure=None)
        elif len(np.unique(self.y)) > 1:
            flow = before.keeping(sampler.fit_resample(np.arange(len(self.y))[:, None], self.y)[0].ravel())
        sizes = (np.bincount(np.asarray(y), minlength=len(self.schema.classes)) for y in (self.y, flow.y))
        record = pd.DataFrame(
            dict(zip(("class", "rows", "become"), (map(str, self.schema.classes), *sizes), strict=True))
        )
        done = FittedStep(number, step, tuple(flow.types), tuple(flow.types), sampler, (record,))
        return replace(flow, steps=(*flow.steps, replace(done, place="matrix") if sparse.issparse(flow.X) else done))

    def keeping(self, rows: np.ndarray) -> "Flow":
        return replace(
            self,
            X=self.X[rows] if sparse.issparse(self.X) else self.X.iloc[rows],
            structure=self.structure and self.structure.of(rows),
            y=None if self.y is None else self.y[rows],
            blocks=tuple(replace(block, matrix=block.matrix[rows]) for block in self.blocks),
        )

    def _on_matrix(self, fitted: FittedStep, entry: Transform, params: Params) -> "Flow":
        """A step that takes sparse columns gives one column for one or, if it renames them, a few dense axes."""
        fitting, chosen = self.fitting(fitted.inputs), set(fitted.inputs)
        positions = [i for i, name in enumerate(self.types) if name in chosen]
        inputs = tuple(name for name in self.types if name in chosen)
        part = ColumnTransformer(
            [(entry.kind, entry.build(params, fitting), positions)], remainder="passthrough", sparse_threshold=1
        )
        flow = self._with_part(entry.kind, part, part.fit_transform(self.X, self.y))
        done, rest = (
            replace(
                fitted,
                inputs=inputs,
                transformer=part.named_transformers_[entry.kind],
                given=self.types,
                place="matrix",
            ),
            set(self.types) - chosen,
        )
        if entry.rename is None:
            return flow._recording(done, fitting, dict.fromkeys(inputs, "sparse"))
        axes = all_unique((entry.rename(name, fitting) for name in entry.names(done.transformer)), rest)
        if rest:
            return flow._recording(done, fitting, dict.fromkeys(axes, "sparse"))
        flow = flow._ending_with(FunctionTransformer(pd.DataFrame, kw_args={"columns": axes}))
        return replace(flow._recording(done, fitting, dict.fromkeys(axes, "numeric")), complete=frozenset(axes))

    def _on_frame(self, fitted: FittedStep, entry: Transform, params: Params) -> "Flow":
        inputs, chosen = list(fitted.inputs), set(fitted.inputs)
        fitting, rest = self.fitting(inputs), [name for name in self.X.columns if name not in chosen]
        transformer = entry.build(params, fitting)
        X, levels = coded(self.X, inputs) if entry.takes_codes else (self.X, None)

        def renamed(made: Iterable[str]) -> list[str]:
            names = (entry.rename(name, fitting) if entry.rename else name for name in made)
            return all_unique(names, [*rest, *self.named("sparse")])

        if entry.sparse and entry.sparse(params, fitting):
            part = make_pipeline(FunctionTransformer(itemgetter(inputs)), transformer)
            matrix = sparse.csr_matrix(part.fit_transform(X, self.y))
            if levels:
                transformer.categories_ = levels
            block = Block(part, matrix, tuple(renamed(entry.names(transformer))), fitted.inputs)
            flow = replace(self, blocks=(*self.blocks, block))
            return flow._recording(
                replace(fitted, transformer=transformer, place="block"), fitting, dict.fromkeys(block.names, "sparse")
            )

        # The prefixes keep a new column apart from an old one of the same name, until `renamed` has numbered it.
        part = ColumnTransformer([(entry.kind, transformer, inputs)], remainder="passthrough") if rest else transformer
        flow = self._with_part(entry.kind, part, part.set_output(transform="pandas").fit_transform(X, self.y))
        transformer = part.named_transformers_[entry.kind] if rest else part
        if levels:
            transformer.categories_ = levels
            flow.X.columns = part.get_feature_names_out()
        made = flow.X.columns[: flow.X.shape[1] - len(rest)]
        if entry.cross_fit and fitting.folds:
            flow.X[made] = entry.cross_fit(params, fitting)
        own = [name.removeprefix(f"{entry.kind}__") if rest else name for name in made]
        outputs = renamed(own)
        flow = flow._named([*own, *rest], [*outputs, *rest])
        types = {name: self._sort(name, dtype) for name, dtype in zip(outputs, flow.X.dtypes, strict=False)}
        gapless = (entry.gapless or entry.needs_complete or chosen <= self.complete) and not entry.makes_gaps
        flow = replace(flow, complete=(self.complete - chosen).union(outputs if gapless else ()))
        return flow._recording(replace(fitted, transformer=transformer), fitting, types)

    def _named(self, own: list[str], wanted: list[str]) -> "Flow":
        """With these names for the latest part's columns. They go by its `own` names, unless those repeat."""
        *_, (_, part) = self.parts
        if len(set(own)) < len(own):
            return self._ending_with(calling("set_axis", wanted, axis=1))
        if list(self.X.columns) != own:
            part.set_params(verbose_feature_names_out=False)
        flow = replace(self, X=self.X.set_axis(own, axis=1))
        changes = {old: new for old, new in zip(own, wanted, strict=True) if old != new}
        return flow._ending_with(calling("rename", columns=changes)) if changes else flow

    def _ending_with(self, naming: Any) -> "Flow":
        *earlier, (name, part) = self.parts
        both = Pipeline([("transform", part), ("names", naming)])
        return replace(self, X=naming.transform(self.X), parts=(*earlier, (name, both)))

    def _sort(self, name: str, dtype: Any) -> ColumnType:
        if dtype.kind in "fiub":
            return "numeric"
        return "datetime" if dtype.kind == "M" else "text" if self.types.get(name) == "text" else "categorical"

    def _recording(self, fitted: FittedStep, fitting: Fitting, outputs: Mapping[str, ColumnType]) -> "Flow":
        return replace(
            self,
            columns=self.columns.after(list(fitted.inputs), outputs),
            steps=(*self.steps, replace(fitted, outputs=tuple(outputs), records=tuple(fitting.records))),
            notes=(*self.notes, *fitting.notes),
        )
