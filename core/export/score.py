"""Scoring a new file with a bundle on disk. Only the command line does this: the app never loads a pickle."""

import pickle
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import ValidationError
from scipy.sparse import issparse

from core.errors import FoldwiseError, first_line
from core.evaluation.predictions import class_scores
from core.export.schema import Schema
from core.phrases import listed, quoted
from core.pipeline.columns import all_unique
from core.pipeline.table_phase import blaming
from core.recipe.recipe import Recipe
from core.table.cells import Cells
from core.table.options import ColumnOptions, ReadOptions
from core.table.read import read_cells, type_cells
from core.table.source import Source
from core.table.spelling import Spelling


@dataclass(frozen=True)
class Scored:
    frame: pd.DataFrame
    """The file's own columns as they were written, then the pipeline's."""
    warnings: tuple[str, ...]


def score_file(folder: Path, source: Source) -> Scored:
    pipeline, recipe, schema = _load(folder)
    options = _options(recipe.read, schema)
    cells = _cells_with(list(schema.columns), source, options)
    expected = {
        name: Spelling(c.kind, decimal=c.decimal, date_order=c.date_order) for name, c in schema.columns.items()
    }
    table = type_cells(source, cells, options, expected)

    written = pd.DataFrame({name: each.values.take(each.codes).to_pandas() for name, each in cells.columns.items()})
    # Categories go in as written: the pipeline knows the training file's gaps and spellings.
    parsed = {name for name, column in schema.columns.items() if column.kind in ("numeric", "datetime")}
    rows = pd.DataFrame({name: (table.frame if name in parsed else written)[name] for name in schema.columns})
    with blaming("The pipeline"):
        added = _answers(pipeline, rows)
    written.columns = all_unique(written.columns, beside=added.columns)
    doubts = [note for note in table.notes if not note.columns or parsed.intersection(note.columns)]
    return Scored(pd.concat([written, added], axis=1), tuple(note.text for note in doubts))


def _answers(pipeline: Any, rows: pd.DataFrame) -> pd.DataFrame:
    if not hasattr(pipeline, "predict"):
        prepared = pipeline.transform(rows)
        return (
            pd.DataFrame(prepared.toarray()).rename(columns=str)
            if issparse(prepared)
            else prepared.reset_index(drop=True)
        )
    prepared, model = pipeline[:-1].transform(rows), pipeline[-1]
    answers = {"prediction": model.predict(prepared)}
    if hasattr(model, "classes_"):
        word = "probability" if hasattr(model, "predict_proba") else "score"
        answers |= {
            f"{word}_{label}": scores
            for label, scores in zip(model.classes_, class_scores(model, prepared).T, strict=True)
        }
    return pd.DataFrame(answers)


def _load(folder: Path) -> tuple[Any, Recipe, Schema]:
    try:
        recipe = Recipe.from_json((folder / "recipe.json").read_bytes())
        schema = Schema.model_validate_json((folder / "columns.json").read_bytes())
        return pickle.loads((folder / "pipeline.pkl").read_bytes()), recipe, schema
    except OSError as error:
        raise FoldwiseError(
            f"Cannot open {quoted(error.filename, most=200)}: {error.strerror}. Name a bundle's folder."
        ) from error
    except (ValidationError, pickle.UnpicklingError, EOFError, AttributeError, ImportError, ValueError) as error:
        raise FoldwiseError(
            f"The bundle in {quoted(folder)} is damaged, or from other library versions ({first_line(error)}). "
            "Install its requirements.txt, or fit it again."
        ) from error


def _options(training: ReadOptions, schema: Schema) -> ReadOptions:
    """The user's own reading options, with each column of the kind that it had in training."""
    columns: dict[str, ColumnOptions] = {
        name: training.of(name).but(kind=column.kind if column.kind in ("numeric", "datetime") else "identifier")
        for name, column in schema.columns.items()
    }
    return training.but(columns=columns, skip_long_rows=False)


def _cells_with(needed: list[str], source: Source, options: ReadOptions) -> Cells:
    """Cut as the training file was or, if that does not yield the columns, as the reader sees fit."""
    attempts = [options.layout_only(), ReadOptions(drop=options.drop), ReadOptions(drop=options.drop, header_row=1)]
    failures = []
    for attempt in attempts:
        try:
            cells = read_cells(source, attempt)
        except FoldwiseError as error:
            failures.append(error)
            continue
        absent = [name for name in needed if name not in cells.columns]
        if not absent:
            return cells
        failures.append(
            FoldwiseError(f"The file lacks {listed(absent)}, which the pipeline needs. It has {listed(cells.columns)}.")
        )
    raise failures[0]
