"""A recipe as unfitted estimators. Planning sees no rows, so it cannot leak, and a plan can be printed or copied."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from operator import methodcaller
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import OrdinalEncoder

from core.errors import FoldwiseError
from core.models.catalog import MODELS, takes_categories
from core.phrases import unique
from core.pipeline.columns import chosen_by, kept_apart, outputs_of, with_members
from core.pipeline.table_phase import blaming, step_title
from core.pipeline.wide import Branch, Waiting, in_frame, merge
from core.portable.adapted_steps import Adapted, filling_empty_numbers
from core.portable.columns import on
from core.portable.naming import numbered, renamed
from core.recipe.params import Params
from core.recipe.recipe import Model, Recipe, Step
from core.steps._base import Sampler, Transform
from core.steps._columns import Column, ColumnType, Inputs, Schema, column_wise, selector
from core.steps._selecting import judges_whole
from core.steps.catalog import STEPS

DEFAULT_MOST_LEVELS = 50
MOST_CODES = 250
"""Boosting has a bin for each level, and 255 at most."""
STARTING = ("row_order", "finite")
"""The parts that come before any step."""
_DEFAULTS: dict[ColumnType, Step] = {
    "text": Step(kind="drop_columns"),
    "datetime": Step(kind="encode_dates"),
    "categorical": Step(kind="one_hot", params={"max_categories": DEFAULT_MOST_LEVELS}),
}
_MOVE_UP = "it comes after a step on sparse columns, {}. Move it up."
_BESIDE_SPARSE = (
    "with no target, the pipeline gives each row's segment, which cannot stand beside the sparse columns of a wide "
    "encoding. Leave the encoding out, or put it and a Truncated SVD of all columns before the segments."
)


@dataclass(frozen=True, eq=False)
class Part:
    """One named step of the pipeline."""

    name: str
    transformer: Any
    columns: Any = None
    """Names or a selector, unless it gets all that there is."""
    number: int | None = None
    """None for a default step."""
    step: Step | None = None
    axes: str | None = None
    renames: dict[str, str] = field(default_factory=dict)
    numbering: dict[str, str] = field(default_factory=dict)
    """Replacements that keep its columns' names apart from those of others."""
    gives_frame: bool = False
    waits: bool = False
    """Whether the merge is to run it. Its transformer is then a merge of its own columns alone."""

    @property
    def named(self) -> Any:
        """The transformer, with its columns' readable names."""
        named = numbered(self.transformer, self.axes) if self.axes else self.transformer
        for replacements in filter(None, [self.renames, self.numbering]):
            named = renamed(named, replacements)
        return named

    @property
    def estimator(self) -> Any:
        if self.columns is not None:
            return on(self.columns, self.named)
        return self.named.set_output(transform="pandas") if self.gives_frame else self.named


@dataclass(frozen=True)
class Plan:
    """Immutable: each method gives a plan that starts with this one's parts."""

    schema: Schema = field(repr=False)
    columns: tuple[Column, ...] = field(repr=False)
    """After the last part."""
    parts: tuple[Part, ...] = ()
    orders: Mapping[str, ColumnType] = field(default_factory=dict)
    coded: tuple[str, ...] = ()
    """The columns of levels' numbers that the model is to take as categories."""

    @classmethod
    def of(cls, schema: Schema, orders: Mapping[str, ColumnType]) -> "Plan":
        """The columns that steps order rows by travel in the index, where no other step can change them."""
        columns = tuple(Column(name, type, frozenset([name])) for name, type in schema.sources.items())
        plan = cls(schema, columns, orders=orders)
        if orders:
            indexing = column_wise(pd.DataFrame.set_index, keys=list(orders), append=True, drop=False)
            features = on(list(schema.sources), "passthrough").set_params(remainder="drop")
            plan = plan._with(
                Part("row_order", Pipeline([("index", indexing), ("features", features)]), gives_frame=True)
            )
        return plan._with(Part("finite", column_wise(methodcaller("replace", [np.inf, -np.inf], np.nan))))

    def of_type(self, *types: ColumnType) -> list[Column]:
        return [column for column in self.columns if column.type in types]

    @cached_property
    def waiting(self) -> list[Column]:
        return [column for column in self.columns if isinstance(column, Waiting)]

    @property
    def answers(self) -> list[str]:
        """The columns of segments, if there is no target."""
        return [column.name for column in self.columns if column.is_answer]

    @property
    def is_matrix(self) -> bool:
        return bool(self.of_type("sparse")) and not self.waiting

    def then(self, number: int | None, step: Step, last: bool = False) -> "Plan":
        """If the `last` step rebalances, wide encodings are merged before it, so they learn from no copies."""
        entry, part = STEPS[step.kind], Part(step.kind, "passthrough", number=number, step=step)
        with blaming(step_title(number, step)):
            if not isinstance(entry, Transform | Sampler):
                raise FoldwiseError('it runs before the split, so it belongs under "table" in the recipe.')
            params = entry.resolve(step.params)
            entry.check_usable(self.schema.task)
            if isinstance(entry, Sampler) and entry.balances:
                plan = self.merged() if last or self._past_frames else self
                plan = plan.as_numbers() if entry.synthesises else plan
                return plan._with(replace(part, transformer=entry.make(params, plan._inputs(()))))
            plan, chosen = self.ready_for(step)
            if not chosen:
                return plan._with(part)
            if isinstance(entry, Sampler):
                sampler = entry.make(params, plan._inputs(chosen)).set_params(columns=plan._selector(chosen))
                return plan._with(replace(part, transformer=sampler))
            plan = plan._transforming(part, entry, params, chosen)
            if plan.answers and plan.waiting:
                raise FoldwiseError(_BESIDE_SPARSE)
            return plan

    def ready_for(self, step: Step) -> tuple["Plan", list[Column]]:
        """With the default steps that this one needs before it; and its columns."""
        entry = STEPS[step.kind]
        takes = entry.types(params := entry.resolve(step.params))
        on_sparse = "sparse" in takes and not judges_whole(params)
        if self._past_frames and not on_sparse:
            raise FoldwiseError(_MOVE_UP.format("which it cannot take"))
        plan = replace(self, columns=with_members(self.columns, step))
        chosen = chosen_by(step, plan.columns, takes)
        if entry.needs_complete and any(column.type == "numeric" and not column.complete for column in chosen):
            # Filling moves columns to the front. Some of the frame's keep their order if all of them are filled.
            plan = plan.filled(chosen, all_of_them=len(chosen) < len(plan.columns))
        if on_sparse and any(column.type == "sparse" for column in chosen):
            plan = plan._all_waiting()
        names = {column.name for column in chosen}
        return plan, [column for column in plan.columns if column.name in names]

    def filled(self, columns: Iterable[Column], all_of_them: bool = False) -> "Plan":
        """With a default step that fills whatever gaps these numeric columns may have."""
        chosen = [each for each in columns if each.type == "numeric" and (all_of_them or not each.complete)]
        return self._by_default(Step(kind="impute", params={"strategy": "median"}), chosen)

    def all_numeric(self) -> "Plan":
        """With default steps for whatever text, dates and categories are left."""
        plan = self
        for type, step in _DEFAULTS.items():
            plan = plan._by_default(step, [column for column in plan.of_type(type) if not column.is_answer])
        return plan

    def merged(self) -> "Plan":
        """As one sparse matrix, if anything is waiting. That can hold neither gaps nor anything but numbers."""
        if not self.waiting:
            return self
        plan = self._all_waiting()
        columns = [Column(each.name, "sparse", each.sources, each.certain, True) for each in plan.columns]
        return plan._with(Part("merge", merge(plan.columns, in_frame(plan.columns))), columns)

    def as_numbers(self) -> "Plan":
        """With nothing but numbers, and no gaps."""
        plan = self.all_numeric().merged()
        return plan.filled(plan.columns)

    def encoded_for(self, model: Model | None) -> "Plan":
        """With nothing but numbers. Beside sparse columns, even a model that takes categories gets them one-hot."""
        if self.answers:
            return self
        chosen = [column for column in self.of_type("categorical") if column.certain and not column.is_family]
        if not (model and takes_categories(model) and chosen) or self.waiting:
            return self.all_numeric().merged()
        encoder = OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=np.nan, max_categories=MOST_CODES)
        codes = [Column(column.name, "numeric", column.sources) for column in chosen]
        plan = self._on_frame(Part("level_codes", encoder), chosen, [*codes, *self._without(chosen)]).all_numeric()
        return self.all_numeric().merged() if plan.waiting else replace(plan, coded=tuple(each.name for each in codes))

    def finished(self, model: Model | None) -> "Plan":
        """With default steps for what the model cannot take: text, dates, categories and gaps. They never scale.

        A blend's members each get their own, and segments need none.
        """
        if (model and model.members) or self.answers:
            return self
        plan, entry = self.encoded_for(model), model and MODELS[model.kind]
        if plan.is_matrix:
            dense = Part("dense", column_wise(methodcaller("toarray")))
            return plan._with(dense) if entry and not entry.takes_sparse else plan
        if entry and entry.takes_gaps and not all(column.complete for column in plan.columns):
            return plan._with(Part("fill_empty", Adapted(column_wise(None), filling_empty_numbers)))
        return plan.filled(plan.columns)

    @property
    def _past_frames(self) -> bool:
        """Whether a step has worked on sparse columns. All columns then count as sparse."""
        return self.is_matrix or any(
            isinstance(each, Waiting) and (each.branch is None or each.branch.inputs) for each in self.columns
        )

    def _all_waiting(self) -> "Plan":
        plan = self.all_numeric()
        plan = plan.filled(plan.columns)
        dense = [
            Waiting(each.name, "sparse", each.sources, each.certain, True, branch=None, held=each)
            for each in plan.of_type("numeric")
        ]
        return replace(plan, columns=(*dense, *plan.of_type("sparse")))

    def _by_default(self, step: Step, chosen: Sequence[Column]) -> "Plan":
        entry = STEPS[step.kind]
        assert isinstance(entry, Transform)
        part = Part(f"default_{step.kind}", None, step=step)
        return self._transforming(part, entry, entry.resolve(step.params), chosen) if chosen else self

    def _transforming(self, part: Part, entry: Transform, params: Params, chosen: Sequence[Column]) -> "Plan":
        if judges_whole(params):
            return self._selecting(part, entry, params, chosen)
        if any(column.type == "sparse" for column in chosen):
            return self._on_sparse(part, entry, params, chosen)
        if entry.wide and entry.wide(params, self._inputs(chosen)):
            return self._widening(part, entry, params, chosen)
        part, made = self._made(part, entry, params, chosen)
        return self._on_frame(part, chosen, [*made, *self._without(chosen)])

    def _made(
        self, part: Part, entry: Transform, params: Params, chosen: Sequence[Column]
    ) -> tuple[Part, list[Column]]:
        inputs = self._inputs(chosen)
        made, numbering = kept_apart(outputs_of(entry, params, inputs), inputs, self._without(chosen))
        transformer, renames = entry.make(params, inputs), entry.renames(params, inputs) if entry.renames else {}
        return replace(part, transformer=transformer, axes=entry.axes, renames=renames, numbering=numbering), made

    def _on_frame(self, part: Part, chosen: Sequence[Column], columns: Sequence[Column]) -> "Plan":
        whole = len(chosen) == len(in_frame(self.columns)) and not isinstance(part.transformer, str)
        return self._with(replace(part, columns=None if whole else self._selector(chosen), gives_frame=True), columns)

    def _selecting(self, part: Part, entry: Transform, params: Params, chosen: Sequence[Column]) -> "Plan":
        """A wide encoding is judged by its input, which waits in the frame."""
        judged = in_frame(chosen)
        part, made = self._made(part, entry, params, judged)
        unsure = {column.name: column for column in made}
        others = [column for column in self._without(chosen) if not isinstance(column, Waiting)]
        for each in self.waiting:
            assert isinstance(each, Waiting) and each.held
            others.append(replace(each, held=unsure.pop(each.held.name, each.held)))
        return self._on_frame(part, judged, [*unsure.values(), *others])

    def _widening(self, part: Part, entry: Transform, params: Params, chosen: Sequence[Column]) -> "Plan":
        part, waiting = replace(part, name=self._free(part.name)), list[Column]()
        for some in ([column] for column in chosen) if entry.column_by_column else [chosen]:
            own, made = self._made(part, entry, params, some)
            branch = Branch(part.name, own.named)
            waiting += [
                Waiting(each.name, "sparse", each.sources, False, True, branch=branch, held=held)
                for each, held in zip(made, some, strict=True)
            ]
        return self._with_waiting(part, chosen, waiting, [*self._without(chosen), *waiting])

    def _on_sparse(self, part: Part, entry: Transform, params: Params, chosen: Sequence[Column]) -> "Plan":
        """A step that takes sparse columns gives one column for one, or a few dense axes."""
        part, made = self._made(replace(part, name=self._free(part.name)), entry, params, chosen)
        if not (rest := self._without(chosen)):
            made = made if entry.axes else [replace(column, type="sparse") for column in made]
            return self.merged()._with(replace(part, gives_frame=bool(entry.axes)), made)
        joint = {each.branch for each in chosen if isinstance(each, Waiting) and not each.held}
        if self.is_matrix or any(getattr(each, "branch", None) in joint for each in rest):
            raise FoldwiseError(_MOVE_UP.format("so it must take all the columns that that one gives"))
        branch = Branch(part.name, part.named, tuple(chosen))
        waiting: list[Column] = [
            Waiting(each.name, "sparse", each.sources, False, True, branch=branch) for each in made
        ]
        return self._with_waiting(part, (), waiting, [*waiting, *rest])

    def _with_waiting(self, part: Part, held: Sequence[Column], made: list[Column], columns: list[Column]) -> "Plan":
        alone, picked = merge(made, in_frame(self.columns)), self._selector(held) if held else None
        return self._with(Part(part.name, alone, picked, part.number, part.step, waits=True), columns)

    def _with(self, part: Part, columns: Sequence[Column] | None = None) -> "Plan":
        parts = (*self.parts, replace(part, name=self._free(part.name)))
        return replace(self, parts=parts, columns=self.columns if columns is None else tuple(columns))

    def _free(self, name: str) -> str:
        return unique(name, {part.name for part in self.parts}, "{}-{}")

    def _without(self, columns: Sequence[Column]) -> list[Column]:
        names = {column.name for column in columns}
        return [column for column in self.columns if column.name not in names]

    def _inputs(self, columns: Sequence[Column]) -> Inputs:
        return Inputs(tuple(columns), self.schema, self.orders)

    def _selector(self, chosen: Sequence[Column]) -> Any:
        return selector(chosen, in_frame(self.columns))


def plan(recipe: Recipe, schema: Schema, orders: Mapping[str, ColumnType]) -> Plan:
    """Of the recipe's own steps. `finished` adds the default ones."""
    planned = Plan.of(schema, orders)
    for number, step, last in in_running_order(recipe):
        planned = planned.then(number, step, last)
    return planned


class Turn(NamedTuple):
    number: int
    step: Step
    last: bool
    """Whether it rebalances the rows and no step follows."""


def in_running_order(recipe: Recipe) -> list[Turn]:
    """Rebalancing waits for every step that validates within its rows, where a copy would validate its original."""
    steps = list(recipe.active("steps"))
    after = max((i + 1 for i, (_, step) in enumerate(steps) if STEPS[step.kind].inner_folds), default=0)
    steps[:after] = sorted(steps[:after], key=lambda each: _balances(each[1]))
    return [Turn(number, step, i == len(steps) - 1 and _balances(step)) for i, (number, step) in enumerate(steps)]


def _balances(step: Step) -> bool:
    entry = STEPS[step.kind]
    return isinstance(entry, Sampler) and entry.balances
