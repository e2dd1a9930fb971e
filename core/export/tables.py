"""The tables that are exported on request."""

from typing import Literal

import numpy as np
import pandas as pd
from scipy.sparse import issparse

from core.evaluation.engine import noting_warnings
from core.evaluation.evaluate import Evaluation
from core.evaluation.segments import answers
from core.export.output.extract import Extract, check_size, csv_file, parquet_file, row_bytes
from core.export.output.files import guard_note_on, to_csv
from core.pipeline.columns import all_unique
from core.pipeline.dataset import Dataset
from core.pipeline.stages import finished, fit_steps
from core.pipeline.table_phase import blaming, run_table_phase
from core.progress import Progress, silent
from core.recipe.recipe import Recipe
from core.steps._base import Transform
from core.steps._memory import check_fits
from core.steps.catalog import STEPS
from core.table.table import Table

Format = Literal["csv", "parquet"]


def cleaned_file(table: Table, recipe: Recipe, format: Format) -> bytes:
    """The table as it was read, after the table steps. It keeps its labels, its gaps, and rows without a target."""
    cleaned = run_table_phase(table, recipe)
    check_size(cleaned.rows, row_bytes(cleaned))
    return (parquet_file if format == "parquet" else csv_file)(Extract(cleaned))


def transformed_file(dataset: Dataset, recipe: Recipe, format: Format, progress: Progress = silent) -> bytes:
    """Every row after the steps, which are fitted on the training rows. No row is resampled or dropped."""
    steps = [step.but(enabled=step.enabled and isinstance(STEPS[step.kind], Transform)) for step in recipe.steps]
    others = np.setdiff1d(np.arange(dataset.table.rows), dataset.train)
    with noting_warnings([]):
        flow = finished(fit_steps(dataset, recipe.but(steps=steps), dataset.train), None)
        with blaming("The transformed table"):
            check_fits(dataset.table.rows, len(flow.types), "Export the pickle, which keeps the columns sparse.")
        # The training rows as the model got them: a target encoding gives them codes from other folds.
        parts = [flow.X, *([flow.transform(dataset, others)] if len(others) else [])]
    frames = (pd.DataFrame(part.toarray(), columns=list(flow.types)) if issparse(part) else part for part in parts)
    values = pd.concat(frames, ignore_index=True).astype(dict.fromkeys(flow.named("numeric", "sparse"), float))
    rows = np.concatenate([dataset.train, others])
    about = _identities(dataset, recipe, rows)
    if target := dataset.target:
        split = np.select([np.isin(rows, dataset.train), np.isin(rows, dataset.test)], ["training", "test"], "unused")
        about = about.assign(**{all_unique(["split"], [*about, target.name])[0]: split})
        about[target.name] = target.labels(target.y[rows])
    return _file(about, values, rows, format)


def transformed_with_notes(
    dataset: Dataset, recipe: Recipe, format: Format, progress: Progress = silent
) -> tuple[bytes, list[str]]:
    data = transformed_file(dataset, recipe, format, progress)
    return data, list(filter(None, [guard_note_on(f"transformed.{format}", data)]))


def predictions_file(dataset: Dataset, recipe: Recipe, evaluation: Evaluation, format: Format) -> bytes:
    found = evaluation.out_of_fold()
    return _file(
        _identities(dataset, recipe, found.rows), answers(found, dataset).reset_index(drop=True), found.rows, format
    )


def _identities(dataset: Dataset, recipe: Recipe, rows: np.ndarray) -> pd.DataFrame:
    """Each row's number in the file, its ids and its weight."""
    table = dataset.table
    roles = [*recipe.with_role("id"), *recipe.with_role("group"), *recipe.with_role("weight")]
    names = dict.fromkeys([*table.names("identifier"), *roles])
    ids = table.frame[list(names)].iloc[rows].reset_index(drop=True)
    ids.insert(0, all_unique(["row"], ids.columns)[0], table.frame.index[rows] + 1)
    return ids


def _file(about: pd.DataFrame, values: pd.DataFrame, rows: np.ndarray, format: Format) -> bytes:
    frame = pd.concat([about, values.set_axis(all_unique(values.columns, about.columns), axis=1)], axis=1)
    frame = frame.iloc[np.argsort(rows)]
    return frame.to_parquet(index=False) if format == "parquet" else to_csv(frame)
