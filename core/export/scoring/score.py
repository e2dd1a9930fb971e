"""Scoring new rows with a bundle. The app uses only one that it made itself, never an uploaded pickle."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from core.errors import FoldwiseError
from core.evaluation.predictions import Predictions
from core.explain.explainer import Effects
from core.export.front import gaps_among
from core.export.output.files import CsvStyle, guard_note, guarded
from core.export.schema import BundleSchema
from core.export.scoring.extras import NO_EXTRAS, Extras
from core.export.scoring.file_weights import weights_in
from core.export.scoring.new_rows import Pieces, as_written, cells_of, texts_of
from core.export.scoring.periods import periods
from core.export.scoring.reach import Reach
from core.export.scoring.tally import Tally
from core.export.shipped import Shipped, answers
from core.formula.truth import truth_of
from core.phrases import quoted
from core.pipeline.columns import all_unique
from core.progress import Progress, part_of, silent
from core.table.cutting.cells import Cells, TextColumn
from core.table.inference.as_trained import Reread, as_trained
from core.table.inference.kinds import habits_of
from core.table.notation.spelling import Spelling
from core.table.notes import Note, gathered
from core.table.options import ColumnOptions, ReadOptions
from core.table.source import Source

_NULLABLE = {"i": "Int64", "u": "Int64", "b": "boolean", "O": "str"}
"""So that a label stays what it is beside a row without one."""
_MOST_TAKEN = (3.4e38, 1e19)
"""If the pipeline fails, it is tried without numbers past each of these. Trees take no more than a float32 holds, and a
step may square or scale a number before they get it."""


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
    unread: int = 0
    """How many rows have a problem in place of an answer."""
    style: CsvStyle = field(default_factory=CsvStyle)
    """Of the file that was scored, which its download follows."""
    typed: pd.DataFrame | None = field(default=None, repr=False)
    """The columns that the pipeline takes, so that any row can be explained later."""
    effects: Effects | None = field(default=None, repr=False)
    """Of the rows that got an answer, if they were asked for."""

    def has_answer(self, position: int) -> bool:
        return not self.unread or pd.isna(self.frame.iloc[position, -1])


def score_source(
    model: Shipped, source: Source, encoding: str | None = None, extras: Extras = NO_EXTRAS, progress: Progress = silent
) -> Scored:
    scorer = Scorer(model, extras, progress)
    (frame,), tally = scorer.frames(whole(source), encoding), scorer.tally
    warnings = (*tally.warnings(), *filter(None, [guard_note(guarded(frame))]))
    figures = tally.drift(), tally.score_table(), tally.routine(), tally.unread
    return Scored(frame, warnings, scorer.added, *figures, scorer.style(), scorer.typed, scorer.effects)


def whole(source: Source) -> Pieces:
    return lambda layout: iter([(source, layout)])


class Scorer:
    """Scores one file, whole or a piece at a time."""

    def __init__(
        self, model: Shipped, extras: Extras = NO_EXTRAS, progress: Progress = silent, with_problems: bool = False
    ) -> None:
        """Unless `with_problems`, the column for them starts with the first piece that has one."""
        extras.check(model)
        self._extras, self._progress = extras, progress
        self.model, self.added, self._with_problems = model, 0, with_problems
        self.tally = Tally(model.schema, periods(model.schema, model.recipe), model.recipe)
        columns, target = model.schema.columns, model.schema.target
        self._parsed = {name: each.spelling for name, each in columns.items() if each.kind in ("numeric", "datetime")}
        self._trained = self._parsed | ({target.name: target.spelling} if target and target.name not in columns else {})
        self._options = _options(model.recipe.read, self._trained)
        self._spans = {name: each.span for name, each in columns.items() if each.span}
        self._used: dict[str, str] = {}
        self._reach = Reach(model.pipeline)
        self._latest: Cells | None = None
        self.places: np.ndarray | None = None
        """If the latest piece lost rows, where each of the others was."""
        self.typed: pd.DataFrame | None = None
        self.effects: Effects | None = None
        """These two are of the latest piece."""

    def frames(self, pieces: Pieces, encoding: str | None) -> Iterator[pd.DataFrame]:
        """The scored pieces. After the last it raises, if no row could be read."""
        try:
            yield from map(self.score, cells_of(self.model, pieces, encoding))
        except FoldwiseError as error:
            raise FoldwiseError(self._placed(str(error))) from error
        for warning in self._reach.warnings():
            self.tally.note(warning, routine=False)
        if self.tally.unread == self.tally.rows:
            raise FoldwiseError(
                f"No row can be scored. In the first, {self.tally.first_problem}. "
                "Write such cells as the training file did, or leave them blank."
            )

    def score(self, cells: Cells) -> pd.DataFrame:
        schema = self.model.schema
        written, cells = as_written(cells), _with_counted_durations(cells, schema)
        trained = {name: spelling for name, spelling in self._trained.items() if name in cells.columns}
        read = as_trained(cells, self._options, trained, self._spans)
        self._read_alike(read)
        for most in _MOST_TAKEN:
            try:
                typed, added = self._answers(cells, read)
                break
            except FoldwiseError:
                read = {name: _within(most, each, cells.columns[name]) for name, each in read.items()}
        else:
            typed, added = self._answers(cells, read)
        problems = self._problems(cells, read)
        usable = problems.isna().to_numpy()
        for note in gathered([*cells.notes, *(note for name in self._parsed for note in read[name].notes)]):
            if note.check or note.fix or not self.tally.rows:
                self.tally.note(self._placed(note.text), routine=not note.check)
        explaining = part_of(self._progress, 0, 1, f"After row {self.tally.rows:,}: " if self.tally.rows else "")
        self.tally.count(typed[usable], problems)
        if schema.target and schema.target.name in read and "prediction" in added:
            labels = pd.Series(read[schema.target.name].values), texts_of(cells.columns[schema.target.name])
            weights = weights_in(cells, self.model.recipe)
            self._judge(
                labels[0][usable], labels[1][usable], added[usable], None if weights is None else weights[usable]
            )
        added, effects = self._extras.beside(added, self.model, typed, explaining)
        self.typed, self.effects = typed, effects and effects.taking(np.flatnonzero(usable))
        if self._with_problems or self.tally.unread:
            nullable = {name: _NULLABLE[each.kind] for name, each in added.dtypes.items() if each.kind in _NULLABLE}
            added = added.astype(nullable)[usable].reindex(added.index)
            added[all_unique(["problem"], added.columns)[0]] = problems
        self.added, self.places, self._latest = added.shape[1], cells.places, cells
        return with_answers(written, added, schema)

    def style(self) -> CsvStyle:
        """How the scored file is written. If the pipeline's columns show no decimal mark, the others may."""
        if (cells := self._latest) is None or cells.origin.format != "text":
            return CsvStyle()
        marks = [mark for mark in self._used.values() if mark in (".", ",")]
        return CsvStyle.following(cells.origin, marks or [habits_of(cells).decimal])

    def _answers(self, cells: Cells, read: dict[str, Reread]) -> tuple[pd.DataFrame, pd.DataFrame]:
        # Categories go in as written: the pipeline knows the training file's gaps and spellings.
        rows = pd.DataFrame({name: self._cells(name, cells, read) for name in self.model.schema.columns})
        return answers(self.model.pipeline, self.model.schema, rows, self._reach.watch)

    def _cells(self, name: str, cells: Cells, read: dict[str, Reread]) -> Any:
        if name not in self._parsed:
            return texts_of(cells.columns[name])
        return for_the_pickle(read[name].values, self._parsed[name])

    def _problems(self, cells: Cells, read: dict[str, Reread]) -> pd.Series:
        """For each row, why it cannot be read, or a gap."""
        said = pd.Series("", range(cells.rows), dtype="str")
        for name in (name for name in self._parsed if read[name].problems):
            gaps = set(gaps_among(self.model.pipeline, name, list(read[name].problems)))
            reasons = {
                text: f"; {quoted(text)} in {quoted(name)} {reason}"
                for text, reason in read[name].problems.items()
                if text not in gaps
            }
            said += texts_of(cells.columns[name]).map(reasons).astype("str").fillna("")
        return said.str.removeprefix("; ").mask(said == "")

    def _placed(self, message: str) -> str:
        return f"Counting from data row {self.tally.rows + 1:,}: {message}" if self.tally.rows else message

    def _read_alike(self, read: dict[str, Reread]) -> None:
        """Later pieces settle their doubts as the earlier ones did, and may not contradict them."""
        for name, spelling in self._parsed.items():
            if (used := read[name].style) is None:
                continue
            what = _style_field(spelling)
            if self._used.setdefault(name, used) != used:
                raise FoldwiseError(
                    f"{quoted(name)} is written in another way here than it seemed to be in the rows before. "
                    f'Write it in one way, or give its "{what}" under "read" in the recipe.json of the bundle.'
                )
            self._trained[name] = replace(spelling, **{what: used})  # type: ignore[arg-type]

    def _judge(self, typed: pd.Series, written: pd.Series, added: pd.DataFrame, weights: np.ndarray | None) -> None:
        target, predicted = self.model.schema.target, added["prediction"].to_numpy()
        assert target is not None
        if target.names:
            actual = _positions(target.names, typed, written)
            predicted = pd.Index(self.model.pipeline.classes_).get_indexer(predicted)
            known, scores = actual >= 0, added.iloc[:, 1:].to_numpy()
        else:
            actual, scores = typed.to_numpy(), None
            known = np.isfinite(actual)
        self.tally.unlabelled += int((~known).sum())
        if scores is None or scores.shape[1] == len(target.names):
            probabilities = hasattr(self.model.pipeline, "predict_proba")
            self.tally.judge(
                Predictions(np.zeros(len(actual), np.int8), actual, predicted, scores, probabilities, weights).taking(
                    known
                )
            )


def for_the_pickle(values: np.ndarray, trained: Spelling) -> Any:
    """Typed values, so written that the pickle cannot take them for another unit."""
    if trained.durations:
        return pd.to_timedelta(values, unit="h" if trained.hours else "s")
    if not trained.fractions or not (small := abs(values) < trained.fractions.below).any():
        return values
    cells = values.astype(object)
    cells[small] = [f"{each:.12f}%".replace(".", trained.decimal or ".") for each in values[small]]
    return cells


def with_answers(rows: pd.DataFrame, added: pd.DataFrame, schema: BundleSchema) -> pd.DataFrame:
    # A file that was scored before has an outdated problem beside its outdated prediction.
    outdated = ["problem"] if "prediction" in rows and "problem" not in schema.columns else []
    return pd.concat([rows.set_axis(all_unique(rows.columns, [*added, *outdated]), axis=1), added], axis=1)


def _within(most: float, read: Reread, column: TextColumn) -> Reread:
    """With a problem in place of each larger number. An infinite one is a gap to the pipeline."""
    if read.values.dtype.kind != "f":
        return read
    huge = np.isfinite(read.values) & (np.abs(read.values) > most)
    problems = dict.fromkeys(texts_of(column)[huge], "is too large for the pipeline")
    return replace(read, values=np.where(huge, np.nan, read.values), problems=read.problems | problems)


def _with_counted_durations(cells: Cells, schema: BundleSchema) -> Cells:
    """Parquet's durations as counts of their unit, where the bundle was trained on such counts."""
    for stored in cells.arrow.schema if cells.arrow is not None else ():
        if pa.types.is_duration(stored.type) and (name := stored.name) in schema.columns:
            column, unit = cells.columns[name], stored.type.unit
            counts = pa.array(pd.to_timedelta(column.values.to_pandas())).cast(stored.type).cast(pa.int64())
            if schema.columns[name].could_count(counts.to_numpy(zero_copy_only=False)[column.codes]):
                counted = TextColumn(counts.cast(pa.string()).fill_null(""), column.codes)
                said = f"its durations were counted in {quoted(unit)}, as the training file's seem to have been."
                cells = replace(cells, columns=cells.columns | {name: counted})
                cells = cells.noting(Note(f"{said} Fit the bundle again to be sure.", (name,), check=True))
    return cells


def _positions(names: tuple[str, ...], typed: pd.Series, written: pd.Series) -> np.ndarray:
    """Each row's class, or -1. It may be spelled in another case, as TRUE for Yes, or as 1.0 for 1."""
    known = {name.casefold(): i for i, name in enumerate(names)} | {name: i for i, name in enumerate(names)}
    if len(names) == 2 and (truths := truth_of(names, declared=True)):
        own = {truths[name.lower()]: i for i, name in enumerate(names)}
        known = {word: own[truth] for word, truth in truths.items() if truth in own} | known
    found = written.map(known).fillna(written.str.casefold().map(known))
    if found.isna().any():
        found = found.fillna(typed.map("{:.15g}".format, na_action="ignore").map(known))
    return found.fillna(-1).to_numpy(int)


def _style_field(spelling: Spelling) -> str:
    return "date_order" if spelling.kind == "datetime" else "decimal"


def _options(training: ReadOptions, trained: Mapping[str, Spelling]) -> ReadOptions:
    """The user's own markers. A decimal mark or date order binds only if it says more than how training was written."""
    columns: dict[str, ColumnOptions] = {}
    for name, spelling in trained.items():
        own, what = training.of(name), _style_field(spelling)
        told = getattr(own, what) or getattr(training, what)
        columns[name] = own.but(**{what: None if told == getattr(spelling, what) else told})
    return ReadOptions(missing=training.missing, columns=columns)
