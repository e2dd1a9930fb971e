"""The answer for one row that is typed in, and how an edit has changed it."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import pandas as pd

from core.errors import FoldwiseError
from core.explain.explainer import Effects
from core.export.schema import BundleSchema
from core.export.scoring.extras import Extras
from core.export.scoring.reach import Reach
from core.export.scoring.score import for_the_pickle
from core.export.scoring.tally import Tally
from core.export.scoring.why import why
from core.export.shipped import Shipped, answers
from core.progress import silent

_TYPES = {"numeric": float, "datetime": pd.Timestamp}


@dataclass(frozen=True)
class Start:
    """The row that a form starts at."""

    name: str = "typical training values"
    values: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def at(cls, name: str, typed: pd.DataFrame, position: int) -> Self:
        """From rows with the file's own columns."""
        row = typed.iloc[[position]].astype(object).iloc[0]
        return cls(name, {str(column): None if pd.isna(value) else value for column, value in row.items()})

    def row_for(self, schema: BundleSchema) -> dict[str, Any]:
        """With a typical value for a column that it lacks, or has in another kind."""
        row = {}
        for name, column in schema.columns.items():
            value = self.values.get(name, column.typical)
            row[name] = value if value is None or isinstance(value, _TYPES.get(column.kind, str)) else column.typical
        return row


@dataclass(frozen=True)
class Answer:
    answer: pd.DataFrame
    measure: str = "prediction"
    of: str = ""
    number: float | None = None
    """The prediction, or the probability or score of the class `of`."""
    change: float | None = None
    effects: Effects | None = None
    doubts: tuple[str, ...] = ()


def score_row(model: Shipped, row: Mapping[str, Any]) -> pd.DataFrame:
    return _typed_and_scored(model, row)[1]


def answer_to(
    model: Shipped, row: Mapping[str, Any], before: Mapping[str, Any] | None, level: float | None = None
) -> Answer:
    typed, answer = _typed_and_scored(model, row, reach := Reach(model.pipeline))
    target = model.schema.target
    if target is None or "prediction" not in answer:
        return Answer(answer)
    measure, of, column = "prediction", target.name, "prediction"
    if target.names:
        classes = list(model.pipeline.classes_)
        binary = len(classes) == 2 and target.positive is not None
        position = target.positive if binary else classes.index(answer["prediction"].iloc[0])
        assert position is not None
        column = answer.columns[1 + position]
        measure, _, of = column.partition("_")
    number = float(answer[column].iloc[0])
    change = None if before is None else number - float(score_row(model, before)[column].iloc[0])
    tally = Tally(model.schema, {})
    tally.count(typed, pd.Series([None], dtype="str"))
    effects, doubts, extras = None, [*tally.warnings(), *reach.warnings()], Extras(interval=level)
    with _noting_refusal(doubts):
        extras.check(model)
        answer = extras.beside(answer, model, typed, silent)[0]
    with _noting_refusal(doubts):
        effects = why(model, typed, 0)
    return Answer(answer, measure, of, number, change, effects, tuple(doubts))


@contextmanager
def _noting_refusal(doubts: list[str]) -> Iterator[None]:
    """The answer stands, even where a bundle has too few rows for its interval or too many features for effects."""
    try:
        yield
    except FoldwiseError as error:
        doubts.append(str(error))


def _typed_and_scored(
    model: Shipped, row: Mapping[str, Any], reach: Reach | None = None
) -> tuple[pd.DataFrame, pd.DataFrame]:
    if step := model.needs_neighbours:
        raise FoldwiseError(f"The step {step} needs the neighbouring rows, so one row cannot be scored. Score a file.")
    rows = pd.DataFrame([{name: np.nan if value is None else value for name, value in row.items()}])
    for name, column in model.schema.columns.items():
        if column.fractions and name in rows and rows[name].dtype.kind in "if":
            rows[name] = for_the_pickle(rows[name].to_numpy(float), column.spelling)
    return answers(model.pipeline, model.schema, rows, reach.watch if reach else None)
