"""Fitting a step that keeps or drops the user's columns whole, wherever their encodings are held."""

from collections.abc import Iterable
from dataclasses import replace
from operator import itemgetter
from typing import TYPE_CHECKING

from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from core.parts import calling
from core.pipeline.fitted_step import FittedStep
from core.recipe.params import Params
from core.selection.groups import source_of
from core.steps._base import Schema, Transform

if TYPE_CHECKING:
    from core.pipeline.flow import Block, Flow


def after_judging(flow: "Flow", inputs: Iterable[str]) -> Schema:
    categories = [name for name in inputs if flow.types[name] == "categorical"]
    return replace(flow.schema, judged=(*flow.schema.judged, *categories))


def selected(flow: "Flow", fitted: FittedStep, entry: Transform, params: Params) -> "Flow":
    """A wide encoding is judged by its input, which waits in the frame. `train.py` has no more than that either."""
    chosen, origin = set(fitted.inputs), {name: name for name in flow.types}
    for block in flow.blocks:
        inputs = set(block.inputs)
        origin |= {name: source_of(name, inputs) for name in block.names}
    wanted = {origin[name] for name in chosen}
    judged = [name for name in flow.X.columns if name in wanted]
    fitting = flow.fitting(judged)
    dropping = entry.build(params | {"sources": flow.schema.sources}, fitting)
    dropped = wanted - set(dropping.transform(fitting.X.head(0)))

    gone = {name for name in flow.types if origin[name] in dropped}
    outputs = tuple(name for name in fitted.inputs if name not in gone)
    return replace(
        flow.through(entry.kind, calling("drop", columns=[name for name in judged if name in gone])),
        schema=after_judging(flow, fitted.inputs),
        blocks=tuple(_without(block, gone) for block in flow.blocks),
        columns=replace(flow.columns, types={name: sort for name, sort in flow.types.items() if name not in gone}),
        steps=(*flow.steps, replace(fitted, outputs=outputs, transformer=dropping, records=tuple(fitting.records))),
        notes=(*flow.notes, *fitting.notes),
    )


def _without(block: "Block", names: set[str]) -> "Block":
    if names.isdisjoint(block.names):
        return block
    positions = [i for i, name in enumerate(block.names) if name not in names]
    return replace(
        block,
        part=make_pipeline(block.part, FunctionTransformer(itemgetter((slice(None), positions)))),
        matrix=block.matrix[:, positions],
        names=tuple(block.names[i] for i in positions),
    )
