"""Choices side by side, before any is made: what each encoding would give, and what each scaler would do."""

from contextlib import suppress
from dataclasses import replace

import pandas as pd

from core.errors import FoldwiseError
from core.pipeline.dataset import Dataset
from core.pipeline.flow import Flow
from core.pipeline.preview import Shape, shape_of
from core.pipeline.suggest import suggested_encoding
from core.progress import Progress, silent
from core.recipe.recipe import Step
from core.steps._columns import ColumnType
from core.steps.catalog import STEPS

_SCALERS = {
    "Standard": Step(kind="scale"),
    "Min-max": Step(kind="scale", params={"method": "minmax"}),
    "Max-abs": Step(kind="scale", params={"method": "maxabs"}),
    "Robust": Step(kind="scale", params={"method": "robust"}),
    "Yeo-Johnson": Step(kind="power"),
    "Box-Cox": Step(kind="power", params={"method": "box-cox"}),
    "Quantile, uniform": Step(kind="quantile"),
    "Quantile, normal": Step(kind="quantile", params={"output_distribution": "normal"}),
}


def encoding_widths(dataset: Dataset) -> pd.DataFrame:
    """For each categorical feature, the columns that each encoding would make of it in the training rows."""
    X, schema, rows = dataset.X(dataset.train), dataset.schema, []
    for name, known in schema.levels.items():
        levels, with_gaps = X[name].nunique(), X[name].nunique(dropna=False)
        row = {
            "Column": name,
            "Levels": levels,
            "Suggested": STEPS[suggested_encoding(known, schema)].label,
            "One-hot": with_gaps,
            "Ordinal": 1,
            "Threshold": max(levels - 1, 1),
            "Count": 1,
            "Binary": with_gaps.bit_length(),
        }
        rows.append(row | ({"Target": len(schema.classes) if len(schema.classes) > 2 else 1} if schema.task else {}))
    return pd.DataFrame(rows)


def compare_scalers(dataset: Dataset, column: str, progress: Progress = silent) -> dict[str, Shape | None]:
    """The column's training values as they are and after each scaler; None where one cannot take them."""
    alone: dict[str, ColumnType] = {column: "numeric"}
    flow = Flow.of(replace(dataset, types=alone, schema=replace(dataset.schema, sources=alone)), dataset.train)
    rows = len(dataset.train)
    shapes: dict[str, Shape | None] = {"As it is": shape_of(flow.values(column), rows)}
    for done, (name, step) in enumerate(_SCALERS.items()):
        progress(done / len(_SCALERS), name)
        shapes[name] = None
        with suppress(FoldwiseError):
            shapes[name] = shape_of(flow.then(None, step).values(column), rows)
    return shapes
