"""Scoring new rows with a bundle. The app uses only one that it made itself, never an uploaded pickle."""

import pickle
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pydantic import ValidationError
from scipy.sparse import issparse

from core.errors import FoldwiseError, first_line
from core.evaluation.engine import noting_warnings
from core.evaluation.predictions import Predictions, class_scores
from core.export.schema import Schema
from core.export.tally import Tally
from core.phrases import listed, quoted
from core.pipeline.columns import all_unique
from core.pipeline.table_phase import blaming
from core.progress import Progress, silent
from core.recipe.recipe import Recipe
from core.steps.catalog import STEPS
from core.table.cells import Cells
from core.table.options import ColumnOptions, ReadOptions
from core.table.read import read_cells, type_cells
from core.table.source import Source
from core.table.spelling import Spelling
from core.table.table import Table


@dataclass(frozen=True)
class Shipped:
    """The three files of a bundle that scoring needs."""

    pickled: bytes = field(repr=False)
    recipe: Recipe
    schema: Schema
    digest: str

    @classmethod
    def from_folder(cls, folder: Path) -> "Shipped":
        try:
            recipe = Recipe.from_json((folder / "recipe.json").read_bytes())
            schema = Schema.model_validate_json((folder / "columns.json").read_bytes())
            return cls((folder / "pipeline.pkl").read_bytes(), recipe, schema, str(folder))
        except OSError as error:
            raise FoldwiseError(
                f"Cannot open {quoted(error.filename, most=200)}: {error.strerror}. Name a bundle's folder."
            ) from error
        except ValidationError as error:
            raise _damaged(str(folder), error) from error

    @cached_property
    def pipeline(self) -> Any:
        try:
            return pickle.loads(self.pickled)
        except (pickle.UnpicklingError, EOFError, AttributeError, ImportError, ValueError) as error:
            raise _damaged(self.digest, error) from error

    @property
    def needs_history(self) -> str | None:
        """The label of a step that looks at a row's neighbours, if there is one."""
        entries = (STEPS[place.step.kind] for place in self.recipe.places() if place.step.enabled)
        return next((entry.label for entry in entries if entry.in_order), None)


def _damaged(where: str, error: Exception) -> FoldwiseError:
    return FoldwiseError(
        f"The bundle in {quoted(where)} is damaged, or from other library versions ({first_line(error)}). "
        "Install its requirements.txt, or fit it again."
    )


@dataclass(frozen=True)
class Scored:
    frame: pd.DataFrame
    """The file's own columns as they were written, then the pipeline's."""
    warnings: tuple[str, ...]
    added: int = 0
    """How many of the columns are the pipeline's."""
    drift: pd.DataFrame = field(default_factory=pd.DataFrame)
    scores: pd.DataFrame = field(default_factory=pd.DataFrame)
    routine: tuple[str, ...] = ()


def score_file(folder: Path, source: Source) -> Scored:
    return score_source(Shipped.from_folder(folder), source)


def score_source(model: Shipped, source: Source, encoding: str | None = None, progress: Progress = silent) -> Scored:
    scorer = Scorer(model)
    frame, tally = scorer.score(source, scorer.options.but(encoding=encoding or scorer.options.encoding)), scorer.tally
    return Scored(frame, tally.warnings(), scorer.added, tally.drift(), tally.score_table(), tally.routine())


def score_row(model: Shipped, row: Mapping[str, Any]) -> pd.DataFrame:
    if step := model.needs_history:
        raise FoldwiseError(f"The step {step} needs the neighbouring rows, so one row cannot be scored. Score a file.")
    return _answers(model, pd.DataFrame([{name: np.nan if value is None else value for name, value in row.items()}]))[1]


class Scorer:
    """Scores one file, whole or a piece at a time."""

    def __init__(self, model: Shipped) -> None:
        self.model, self.tally, self.added = model, Tally(model.schema), 0
        self.options = _options(model.recipe.read, model.schema)
        columns = model.schema.columns
        self._parsed = {name for name, column in columns.items() if column.kind in ("numeric", "datetime")}
        self._expected = {n: Spelling(c.kind, decimal=c.decimal, date_order=c.date_order) for n, c in columns.items()}
        if target := model.schema.target:
            self._expected.setdefault(target.name, Spelling("numeric", decimal=target.decimal))
        self._used: dict[tuple[str, str], str] = {}

    def score(self, source: Source, options: ReadOptions) -> pd.DataFrame:
        schema = self.model.schema
        cells = _cells_with(list(schema.columns), source, options)
        written = pd.DataFrame({name: each.values.take(each.codes).to_pandas() for name, each in cells.columns.items()})
        table = type_cells(source, cells, options, self._expected)
        self._read_alike(table)
        # Categories go in as written: the pipeline knows the training file's gaps and spellings.
        rows = pd.DataFrame({name: (table.frame if name in self._parsed else written)[name] for name in schema.columns})
        typed, added = _answers(self.model, rows)
        for note in table.notes:
            if (not note.columns or self._parsed.intersection(note.columns)) and (note.check or not self.tally.rows):
                self.tally.note(self.placed(note.text), routine=not note.check)
        self.tally.count(typed)
        if schema.target and schema.target.name in written and "prediction" in added:
            self._judge(table.frame[schema.target.name], written[schema.target.name], added)
        self.added = added.shape[1]
        return pd.concat([written.set_axis(all_unique(written.columns, added.columns), axis=1), added], axis=1)

    def placed(self, message: str) -> str:
        return f"Counting from data row {self.tally.rows + 1:,}: {message}" if self.tally.rows else message

    def _read_alike(self, table: Table) -> None:
        """Later pieces settle their doubts as the earlier ones did, and may not contradict them."""
        for name in self._parsed:
            for what in ("decimal", "date_order"):
                if (used := getattr(table.spellings[name], what)) is None:
                    continue
                if self._used.setdefault((name, what), used) != used and "year" not in (used, self._used[name, what]):
                    raise FoldwiseError(
                        f"{quoted(name)} is written in another way here than it seemed to be in the rows before. "
                        f'Give its "{what}" under "read" in the recipe.json of the bundle.'
                    )
                self._expected[name] = replace(self._expected[name], **{what: used})

    def _judge(self, typed: pd.Series, written: pd.Series, added: pd.DataFrame) -> None:
        target, predicted = self.model.schema.target, added["prediction"].to_numpy()
        assert target is not None
        if target.names:
            actual = _positions(target.names, typed, written)
            predicted = pd.Index(self.model.pipeline.classes_).get_indexer(predicted)
            known, scores = actual >= 0, added.iloc[:, 1:].to_numpy()
        else:
            actual, scores = typed.to_numpy() if typed.dtype.kind == "f" else np.full(len(typed), np.nan), None
            known = np.isfinite(actual)
        self.tally.unlabelled += int((~known).sum())
        if scores is None or scores.shape[1] == len(target.names):
            probabilities = hasattr(self.model.pipeline, "predict_proba")
            self.tally.judge(
                Predictions(np.zeros(len(actual), np.int8), actual, predicted, scores, probabilities).taking(known)
            )


def _positions(names: tuple[str, ...], typed: pd.Series, written: pd.Series) -> np.ndarray:
    """Each row's class, or -1. It may be spelled in another case, or as 1.0 for 1."""
    known = {name.casefold(): i for i, name in enumerate(names)} | {name: i for i, name in enumerate(names)}
    found = written.map(known).fillna(written.str.casefold().map(known))
    if typed.dtype.kind == "f":
        found = found.fillna(typed.map("{:.15g}".format).map(known))
    return found.fillna(-1).to_numpy(int)


def _answers(model: Shipped, rows: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The rows as the pipeline types them, and what it makes of them."""
    pipeline = model.pipeline
    front = list(pipeline.named_steps).index("order") + 1 if "order" in pipeline.named_steps else 1
    with blaming("The pipeline"), noting_warnings([]):
        typed = pipeline[:front].transform(rows)
        if not hasattr(pipeline, "predict"):
            prepared = pipeline[front:].transform(typed)
            if issparse(prepared):
                prepared = pd.DataFrame(prepared.toarray(), columns=model.schema.outputs).rename(columns=str)
            return typed, prepared.reset_index(drop=True)
        prepared, last = pipeline[front:-1].transform(typed), pipeline[-1]
        answers = {"prediction": last.predict(prepared)}
        if hasattr(last, "classes_"):
            word = "probability" if hasattr(last, "predict_proba") else "score"
            answers |= {
                f"{word}_{label}": each
                for label, each in zip(last.classes_, class_scores(last, prepared).T, strict=True)
            }
    return typed, pd.DataFrame(answers)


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
