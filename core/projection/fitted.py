"""Views of the recipe's own projection steps, fitted on the training rows; and of two plain columns."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse

from core.errors import FoldwiseError
from core.evaluation.engine import noting_warnings
from core.phrases import listed
from core.pipeline.dataset import Dataset
from core.pipeline.fitted_step import unwrapped
from core.pipeline.flow import Flow
from core.pipeline.frames import row_major, with_same_moments
from core.pipeline.table_phase import blaming, step_title
from core.progress import Progress, silent
from core.projection.space import (
    MOST_DRAWN,
    Points,
    Projection,
    Rebuilt,
    given_to,
    left_out,
    sampled,
    scale_notes,
    space_of,
    trustworthiness,
)
from core.recipe.recipe import Recipe, Step
from core.steps._base import TrainingData, Transform
from core.steps._columns import Inputs
from core.steps.catalog import STEPS

_MOST_AXES, _AXES_KEPT, _LONG = 50, 10, 50_000


def project(dataset: Dataset, recipe: Recipe, step: Step, progress: Progress = silent) -> Projection:
    """Of a step that follows all of the recipe's. It shows more axes than the step keeps, to help choose how many."""
    progress(0.1, "Preparing the columns")
    entry, seed = STEPS[step.kind], dataset.schema.seed
    drawn = sampled(dataset.structure.of(dataset.train).classes, len(dataset.train), MOST_DRAWN, seed)
    rows = dataset.train[drawn] if entry.slow else dataset.train
    flow, planned, inputs = given_to(step, dataset, recipe, rows)
    notes = (
        [] if step.kind in ("lda", "svd") else scale_notes(flow, inputs)
    )  # LDA does not depend on the columns' scales
    if len(rows) < len(dataset.train):
        notes.append(f"This view is fitted on a sample of {len(rows):,} rows. As a step, it is fitted on them all.")
        planned = replace(planned, schema=replace(flow.schema, rows=len(rows)))

    progress(0.3, "Projecting; UMAP's first run compiles for about a minute" if step.kind == "umap" else "Projecting")
    most = min(_MOST_AXES, len(inputs), flow.X.shape[0])
    axes = {"pca": most, "svd": most, "lda": None, "kernel_pca": _AXES_KEPT}.get(step.kind)
    shown = step if step.kind == "umap" else step.but(params=step.params | {"n_components": axes})
    with noting_warnings([]), blaming(step_title(None, step)):
        model, prefix = _fitted(flow, shown, planned, inputs)
        if _is_approximate(step, flow.X.shape[0], len(inputs)):
            _take_axes(model, _fitted(flow, step, planned, inputs)[0])
        space = _matrix(flow, dataset, dataset.train[drawn], inputs)
        places = _placed(model, space, inputs)
        names = [f"{prefix}{axis + 1}" for axis in range(places.shape[1])]
        training, others = Points(dataset.train[drawn], pd.DataFrame(places, columns=names)), _held_out(dataset)
        places = _placed(model, _matrix(flow, dataset, others, inputs), inputs) if len(others) else places[:0]
        held_out = Points(others, pd.DataFrame(places, columns=names))
    if not names or not np.isfinite(getattr(model, "explained_variance_ratio_", 0)).all():
        raise FoldwiseError("The columns do not vary enough to be projected.")
    progress(0.9, "Measuring the view")
    return Projection(
        training,
        len(dataset.train),
        trustworthiness(space, training.coordinates, seed),
        held_out,
        getattr(model, "explained_variance_ratio_", None),
        _weights(step.kind, model, inputs, names),
        model.singular_values_ if step.kind == "svd" else None,
        _rebuilt(model, space, inputs, step.params.get("n_components", 2)) if step.kind in ("pca", "svd") else None,
        tuple(notes),
        left_out(flow, inputs),
    )


def _fitted(flow: Flow, step: Step, planned: Inputs, inputs: list[str]) -> tuple[Any, str]:
    """The step's transformer, and how its axes' names start. Unlike `Flow.then`, this does not place every row."""
    entry = STEPS[step.kind]
    assert isinstance(entry, Transform) and entry.axes and entry.check
    entry.check_usable(flow.schema.task)
    model = entry.make(params := entry.resolve(step.params), planned)
    frame = None if issparse(flow.X) else flow.X[inputs]
    entry.check(params, TrainingData(frame, flow.y, len(inputs), planned.schema))
    if step.kind == "pca" and frame is not None and len(frame) >= max(_LONG, 10 * len(inputs)):
        model.fit(with_same_moments(frame))
    else:
        model.fit(_among(flow, flow.X, inputs) if frame is None else row_major(frame), flow.y)
    return unwrapped(model), entry.axes


def _is_approximate(step: Step, rows: int, columns: int) -> bool:
    """Whether scikit-learn may take its randomised solver, whose axes depend on how many are asked for."""
    tall = columns <= 1000 and rows >= 10 * columns
    return step.kind == "svd" or (step.kind == "pca" and not tall and max(rows, columns) > 500)


def _take_axes(model: Any, own: Any) -> None:
    """The first axes become the step's own, so that the view has the very coordinates that the step gives."""
    count = min(len(model.components_), len(own.components_))
    for name in ("components_", "explained_variance_", "explained_variance_ratio_", "singular_values_"):
        getattr(model, name)[:count] = getattr(own, name)[:count]


def _placed(model: Any, space: Any, columns: list[str]) -> np.ndarray:
    rows = space if issparse(space) else pd.DataFrame(space, columns=columns)
    return np.asarray(model.transform(rows))[:, :_AXES_KEPT]


def two_columns(dataset: Dataset, recipe: Recipe, names: list[str], progress: Progress = silent) -> Projection:
    flow = space_of(dataset, recipe)
    drawn = sampled(dataset.structure.of(dataset.train).classes, len(dataset.train), MOST_DRAWN, dataset.schema.seed)
    if absent := [name for name in names if name not in flow.types]:
        raise FoldwiseError(f"The recipe's steps drop {listed(absent)}. Choose other columns.")
    training, held_out = (_points(flow, dataset, each, names) for each in (dataset.train[drawn], _held_out(dataset)))
    space = _matrix(flow, dataset, training.rows, flow.named("numeric"))
    return Projection(
        training, len(dataset.train), trustworthiness(space, training.coordinates, dataset.schema.seed), held_out
    )


def _held_out(dataset: Dataset) -> np.ndarray:
    return dataset.test[: MOST_DRAWN // 4]


def _matrix(flow: Flow, dataset: Dataset, rows: np.ndarray, names: list[str]) -> Any:
    X = flow.transform(dataset, rows)
    return X[names].to_numpy(float) if isinstance(X, pd.DataFrame) else _among(flow, X, names)


def _among(flow: Flow, matrix: Any, names: list[str]) -> Any:
    return matrix if len(names) == len(flow.types) else matrix[:, pd.Index(flow.types).get_indexer(names)]


def _points(flow: Flow, dataset: Dataset, rows: np.ndarray, names: list[str]) -> Points:
    return Points(rows, pd.DataFrame(_matrix(flow, dataset, rows, names) if len(rows) else [], columns=names))


def _weights(kind: str, model: Any, columns: list[str], axes: list[str]) -> pd.DataFrame | None:
    """PCA's loadings (each vector times the root of its eigenvalue), SVD's vectors, or LDA's coefficients."""
    if kind == "lda":
        values = model.scalings_
    elif kind in ("pca", "svd"):
        values = model.components_.T * (np.sqrt(model.explained_variance_) if kind == "pca" else 1)
    else:
        return None
    return pd.DataFrame(values[:, : len(axes)], columns, axes)


def _rebuilt(model: Any, space: Any, columns: list[str], wanted: Any) -> Rebuilt:
    shares = np.cumsum(model.explained_variance_ratio_)
    rank = (
        len(shares)
        if wanted is None
        else int(np.searchsorted(shares, wanted, "right")) + 1
        if wanted < 1
        else int(wanted)
    )
    vectors, centre = model.components_[:rank], getattr(model, "mean_", 0)
    rows = space[:500]
    original = rows.toarray() if issparse(rows) else rows
    rebuilt = (original - centre) @ vectors.T @ vectors + centre
    frames = (pd.DataFrame(each[:30, :40], columns=columns[:40]) for each in (original, rebuilt))
    return Rebuilt(len(vectors), len(original), float(np.sqrt(np.mean((original - rebuilt) ** 2))), *frames)
