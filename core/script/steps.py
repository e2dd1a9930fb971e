"""The recipe's steps and model as source, from the parts that fitting them compiles."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.compose import ColumnTransformer, make_column_selector
from sklearn.pipeline import FeatureUnion
from sklearn.preprocessing import FunctionTransformer

from core.errors import FoldwiseError
from core.evaluation.engine import noting_warnings
from core.parts import calling
from core.pipeline.check import on_trial, some_rows
from core.pipeline.columns import unique
from core.pipeline.dataset import Dataset
from core.pipeline.fitted_step import FittedStep
from core.pipeline.flow import STARTING, Flow
from core.pipeline.selecting import after_judging
from core.pipeline.stages import finished, in_running_order, order_columns
from core.recipe.recipe import Model, Recipe
from core.script import kit
from core.script.literals import Code, Writer
from core.script.model import model_code
from core.selection.groups import source_of
from core.steps._base import ColumnType, Sampler, TrainingRows, Transform
from core.steps._selecting import judges_whole
from core.steps.catalog import STEPS

_ROWS = 10_000
_DTYPES: dict[ColumnType, list[str]] = {"numeric": ["number"], "datetime": ["datetime"]}


@dataclass(frozen=True)
class _Compiled:
    flow: Flow
    steps: list[FittedStep]
    adapting: set[int]
    """The numbers of the steps whose parameters depend on the rows that they get."""


def pipeline_parts(dataset: Dataset, recipe: Recipe, model: Model | None, write: Writer) -> list[tuple[str, Code]]:
    with noting_warnings([]):
        compiled = _compile(dataset, recipe, model)
    parts = list(_Parts(compiled, dataset, write, governs_inner_folds(dataset, recipe)))
    if model:
        parts.append(("model", model_code(compiled.flow, model, dataset, recipe, write)))
    names: list[str] = []
    for name, _ in parts:
        names.append(unique(name, names, "{}-{}"))
    return [(name, code) for name, (_, code) in zip(names, parts, strict=True)]


def governs_inner_folds(dataset: Dataset, recipe: Recipe) -> bool:
    return dataset.structure.governed or recipe.cv.scheme == "bootstrap"


def _compile(dataset: Dataset, recipe: Recipe, model: Model | None) -> _Compiled:
    """Steps that drop columns keep them all here, so that the columns of every fold are among these."""
    flow, adapting = Flow.of(on_trial(dataset), some_rows(dataset, _ROWS), order_columns(dataset, recipe)), set()
    few_of_a_class = bool(dataset.schema.classes) and np.bincount(np.asarray(flow.y)).min() < 100
    for number, step in in_running_order(recipe):
        entry = STEPS[step.kind]
        inputs = (
            [] if isinstance(entry, Sampler) else flow.columns.select(step, entry.types(entry.resolve(step.params)))
        )
        ready, inputs = flow.ready_for(inputs) if entry.needs_complete else (flow, inputs)
        if isinstance(entry, Transform) and entry.only_drops:
            if judges_whole(step.params):
                chosen = set(inputs)
                inputs = [name for name in ready.types if name in chosen]
                ready = replace(ready, schema=after_judging(ready, inputs))
            kept = FittedStep(number, step, tuple(inputs), tuple(inputs), given=ready.types)
            flow = replace(ready, steps=(*ready.steps, kept))
            continue
        if isinstance(entry, Transform | Sampler) and not entry.bakes and _adapts(ready, entry, step.params, inputs):
            adapting.add(number)
        counts_classes = entry.inner_folds or (isinstance(entry, Sampler) and entry.synthesises)
        if (counts_classes and few_of_a_class) or (entry.inner_folds and governs_inner_folds(dataset, recipe)):
            adapting.add(number)
        flow = flow.then(number, step)
    flow = finished(flow, model)
    return _Compiled(flow, [each for each in flow.steps if each.inputs], adapting)


def _adapts(flow: Flow, entry: Transform | Sampler, params: Mapping[str, Any], inputs: list[str]) -> bool:
    """Whether half of the rows give another transformer than all of them."""
    if any(flow.types[name] == "sparse" for name in inputs) or (not inputs and isinstance(entry, Transform)):
        return False
    rows = np.arange(flow.X.shape[0])
    try:
        built = [
            entry.build(entry.resolve(params), flow.keeping(some).fitting(inputs))
            for some in (rows, rows[::2], rows[1::2])
        ]
    except FoldwiseError:
        return True
    return len({Writer()(each) for each in built}) > 1


class _Parts:
    def __init__(self, compiled: _Compiled, dataset: Dataset, write: Writer, governed: bool) -> None:
        self._governed = governed
        self._compiled, self._dataset, self._write = compiled, dataset, write
        self._clashing = any(each.numbered for each in compiled.steps)
        self._unsure: set[str] = set()
        """The columns that a fold may lack."""
        self._waiting: list[FittedStep] = []
        """Wide encodings, whose inputs wait in the frame until it is made one sparse matrix."""

    def __iter__(self) -> Iterator[tuple[str, Code]]:
        own = dict(self._compiled.flow.parts)
        yield from ((name, Code(self._write(own[name]))) for name in STARTING if name in own)
        for position, fitted in enumerate(self._compiled.steps):
            entry = STEPS[fitted.step.kind]
            if fitted.place == "block":
                self._waiting.append(fitted)
                continue
            if fitted.place == "matrix":
                yield from self._merge()
            yield from ((entry.kind, code) for code in self._step(fitted, self._compiled.steps[position + 1 :]))
            dropping = isinstance(entry, Transform) and entry.only_drops
            self._unsure |= set(fitted.outputs) if dropping else set(fitted.outputs) - set(fitted.inputs)
        yield from self._merge()
        if "dense" in own:
            yield "dense", Code(self._write(own["dense"]))

    def _step(self, fitted: FittedStep, later: list[FittedStep]) -> Iterator[Code]:
        write, entry = self._write, STEPS[fitted.step.kind]
        params = entry.resolve(fitted.step.params)
        carried = entry.bakes or fitted.number in self._compiled.adapting or self._names_unsure(fitted)
        if isinstance(entry, Sampler):
            yield write.call(kit.Resampled, entry.build, params) if carried else Code(write(fitted.transformer))
        elif isinstance(entry, TrainingRows):
            yield write.call(kit.Resampled, entry.resample, params, self._columns(fitted))
        elif isinstance(entry, Transform) and judges_whole(params):
            yield write.call(kit.Selected, entry.build, params | {"sources": self._dataset.types}, self._judged(fitted))
            self._unsure |= {name for each in self._waiting for name in each.inputs}
        elif fitted.place == "matrix":
            yield from self._on_matrix(fitted)
        elif isinstance(entry, Transform):
            aside = {name: f"(aside) {name}" for name in fitted.numbered}
            back = fitted.numbered | {other: name for name, other in aside.items()}
            yield from [write.call(calling, "rename", columns=aside)] if aside else []
            yield self._on_frame(fitted, entry, carried, later)
            yield from [write.call(calling, "rename", columns=back)] if aside else []

    def _names_unsure(self, fitted: FittedStep) -> bool:
        """Whether its transformer names a column that a fold may lack, so that each fold must build its own."""
        names = [name for name in fitted.inputs if name in self._unsure]
        written = Writer()(fitted.transformer) if names and fitted.place == "frame" and fitted.transformer else ""
        return isinstance(STEPS[fitted.step.kind], Transform) and any(self._write(name) in written for name in names)

    def _on_frame(self, fitted: FittedStep, entry: Transform, carried: bool, later: list[FittedStep]) -> Code:
        write, made = self._write, set(fitted.outputs) - set(fitted.inputs)
        named = (
            each
            for each in later
            if each.number and (judges_whole(each.step.params) or not isinstance(each.step.columns, str))
        )
        more: dict[str, Any] = {}
        if entry.rename and (self._clashing or any(made.intersection(each.inputs) for each in named)):
            more["rename"] = entry.rename
        if entry.cross_fit and self._governed:
            more["cross_fit"] = entry.cross_fit
        if carried or more:
            build = entry.build if carried else Code(f"lambda params, rows: {write(fitted.transformer)}")
            return write.call(kit.Learned, build, entry.resolve(fitted.step.params), self._columns(fitted), **more)
        if entry.kind == "drop_columns":
            return write.call(kit.on, self._columns(fitted), "drop")
        served = later[0] if fitted.number is None and later and _out_of_turn(later[0]) else fitted
        return write.call(kit.on, self._columns(served), fitted.transformer)

    def _on_matrix(self, fitted: FittedStep) -> Iterator[Code]:
        """A fold's vocabulary sets the matrix's width, so columns count from where the wide ones start."""
        if len(fitted.inputs) < len(fitted.given):
            wide = slice(list(fitted.given).index(fitted.inputs[0]), None)
            yield self._write.call(
                ColumnTransformer, [("wide", fitted.transformer, wide)], remainder="passthrough", sparse_threshold=1
            )
            return
        yield Code(self._write(fitted.transformer))
        if fitted.outputs != fitted.inputs:
            yield self._write.call(FunctionTransformer, pd.DataFrame, kw_args={"columns": list(fitted.outputs)})

    def _merge(self) -> Iterator[tuple[str, Code]]:
        waiting, self._waiting = self._waiting, []
        if waiting:
            numbers = ("numbers", "passthrough", self._write.call(make_column_selector, dtype_include="number"))
            unsure = any(self._unsure.intersection(each.inputs) for each in waiting)
            pieces = [piece for each in waiting for piece in (_column_by_column(each) if unsure else [each])]
            wide = [
                (f"{each.step.kind}-{i}", each.transformer, self._by_name(each)) for i, each in enumerate(pieces, 1)
            ]
            yield "merge", self._write.call(ColumnTransformer, [numbers, *wide], sparse_threshold=1)
            if unsure:
                yield "sparse", self._write.call(FunctionTransformer, sparse.csr_matrix)

    def _judged(self, fitted: FittedStep) -> Code:
        """All columns but those that the step leaves alone. A wide encoding is judged by its input."""
        chosen, waiting = set(fitted.inputs), [name for each in self._waiting for name in each.inputs]
        aside = [name for name, sort in fitted.given.items() if name not in chosen and sort != "sparse"]
        sources = {*waiting, *self._dataset.types}
        judged = {source_of(name, sources) for name in chosen}
        aside += [name for name in waiting if name not in judged]
        levels = {source_of(name, self._dataset.types) for name in aside} - judged  # a fold may have more of them
        either = "|".join([*map(re.escape, aside), *(f"{re.escape(name)}=.*" for name in sorted(levels))])
        return self._write.call(make_column_selector, *[f"(?s)^(?!(?:{either})$)"] * bool(aside))

    def _columns(self, fitted: FittedStep) -> Any:
        """By type where the step takes all of some types, so that it includes whatever a fold's earlier steps make."""
        chosen, types = set(fitted.inputs), {fitted.given[name] for name in fitted.inputs}
        by_type = isinstance(fitted.step.columns, str) or fitted.number is None
        others = [name for name, sort in fitted.given.items() if sort in types and name not in chosen]
        if not by_type or others or types == {"text"}:
            return self._by_name(fitted)
        if types <= set(_DTYPES):
            kinds = [kind for sort in _DTYPES if sort in types for kind in _DTYPES[sort]]
            return self._write.call(make_column_selector, dtype_include=kinds[0] if len(kinds) == 1 else kinds)
        aside = [name for name, sort in fitted.given.items() if sort in {"text", "categorical"} - types]
        aside += [name for each in self._waiting for name in each.inputs]
        pattern = {"pattern": f"^(?!(?:{'|'.join(map(re.escape, aside))})$)"} if aside else {}
        without = [kind for sort in _DTYPES if sort not in types for kind in _DTYPES[sort]]
        return self._write.call(make_column_selector, **pattern, **({"dtype_exclude": without} if without else {}))

    def _by_name(self, fitted: FittedStep) -> Any:
        chosen = set(fitted.inputs)
        if chosen.isdisjoint(self._unsure):
            return list(fitted.inputs)
        # What is made of a column starts with its name, and a fold may make more of it, such as another level.
        own = self._dataset.types
        made_of = {name: stem if (stem := source_of(name, own)) in own else None for name in fitted.given}
        split = {source for name, source in made_of.items() if name not in chosen}
        sources = dict.fromkeys(source for name in fitted.inputs if (source := made_of[name]) and source not in split)
        exact = [name for name in fitted.inputs if made_of[name] not in sources]
        either = [*(re.escape(name) + "(?:[=:].*)?" for name in sources), *map(re.escape, exact)]
        return self._write.call(make_column_selector, f"(?s)^(?:{'|'.join(either)})$")


def _out_of_turn(fitted: FittedStep) -> bool:
    """Whether filling some of its columns has moved them. Filling them all keeps the order in which it takes them."""
    chosen = set(fitted.inputs)
    as_they_lie = tuple(name for name in fitted.given if name in chosen)
    return fitted.place == "frame" and as_they_lie not in ((), fitted.inputs)


def _column_by_column(fitted: FittedStep) -> list[FittedStep]:
    """A union names each of its columns, so it needs taking apart where a fold may lack one."""
    if not isinstance(fitted.transformer, FeatureUnion):
        return [fitted]
    pairs = zip(fitted.inputs, fitted.transformer.transformer_list, strict=True)
    return [replace(fitted, inputs=(name,), transformer=part) for name, (_, part) in pairs]
