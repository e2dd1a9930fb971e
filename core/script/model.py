"""The model as source."""

from collections.abc import Iterator

import numpy as np

from core.models.catalog import MODELS
from core.pipeline.flow import Flow
from core.pipeline.model import safeguard, sampled_rows, unfitted
from core.pipeline.target import Target
from core.recipe.recipe import Model
from core.script import kit
from core.script.literals import Code, Writer


def model_parts(flow: Flow, model: Model, target: Target, write: Writer) -> Iterator[tuple[str, Code]]:
    entry, schema = MODELS[model.kind], flow.schema
    if model.sample:
        some = write.call(sampled_rows, Code("rows.y"), model.sample, schema.seed, bool(schema.classes))
        yield "sample", write.call(kit.Resampled, Code(f"lambda params, rows: {some}"), {})
    params = entry.resolve(model.params)
    params = entry.adapt(params, flow.X.shape[0])[0] if entry.adapt else params
    if entry.fit:
        yield "model", write.call(kit.Built, entry.fit, params, schema.task)
        return
    estimator, guard = Code(write(unfitted(model, params, schema))), safeguard(model, params, flow)
    if guard and guard.needed(flow.X, target.labels(np.asarray(flow.y))):
        fit = Code(f"lambda params, task, X, y: {write.call(guard.fit, estimator, Code('X'), Code('y'))}")
        estimator = write.call(kit.Built, fit, {}, schema.task)
    yield "model", estimator
