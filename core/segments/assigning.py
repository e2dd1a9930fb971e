"""A recipe's segment step, and the column that it gives any of the table's rows."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from core.evaluation.engine import noting_warnings
from core.phrases import unique
from core.pipeline.dataset import Dataset
from core.pipeline.flow import Flow
from core.pipeline.table_phase import blaming, step_title
from core.portable.ordering import natural_order
from core.portable.segmenting import ROWS_AT_ONCE, Segmenter
from core.progress import Progress, silent
from core.projection.space import given_to
from core.recipe.recipe import Recipe, Step
from core.steps._base import TrainingData, Transform
from core.steps.catalog import STEPS
from core.steps.segment import COLUMN
from core.table.notation.spelling import Spelling
from core.table.table import Table, digest_of

_QUICK_COLUMNS, _QUICK_CELLS = 100, 15_000_000


def is_quick(dataset: Dataset, earlier: Recipe) -> bool:
    """Whether segments after these steps take at most a few seconds."""
    width, slow = len(dataset.types), any(STEPS[step.kind].slow for _, step in earlier.active("steps"))
    return width <= _QUICK_COLUMNS and width * dataset.table.rows <= _QUICK_CELLS and not slow


@dataclass(frozen=True)
class Assigner:
    flow: Flow
    """Up to the step."""
    columns: list[str]
    segmenter: Segmenter
    notes: tuple[str, ...]

    @classmethod
    def of(cls, dataset: Dataset, earlier: Recipe, step: Step, rows: np.ndarray) -> "Assigner":
        """It learns just what the step does on these rows, after all the steps of `earlier`."""
        entry = STEPS[step.kind]
        assert isinstance(entry, Transform) and entry.check
        flow, planned, columns = given_to(step, dataset, earlier, rows)
        data = TrainingData(flow.X[columns], None, len(columns), flow.schema)
        with blaming(step_title(None, step)), noting_warnings([]):
            entry.check(params := entry.resolve(step.params), data)
            return cls(flow, columns, entry.make(params, planned).learn_segments(data.X), tuple(data.notes))

    def codes(self, table: Table) -> np.ndarray:
        """Each row's segment, as its position by size."""
        space, model = self.segmenter.space_, self.segmenter.model_
        with noting_warnings([]), threadpool_limits(1), ThreadPoolExecutor(2) as threads:
            X = self.flow.applied_to(table.frame[list(dict.fromkeys([*self.flow.schema.sources, *self.flow.orders]))])
            pieces = (X[self.columns].iloc[start : start + ROWS_AT_ONCE] for start in range(0, len(X), ROWS_AT_ONCE))
            found = list(threads.map(lambda piece: model.predict(space.transform(piece)), pieces))
        return np.argsort(self.segmenter.by_size_).astype(np.int8)[np.concatenate(found)]


def segment_column(
    dataset: Dataset, earlier: Recipe, step: Step, table: Table, progress: Progress = silent
) -> pd.Series:
    """For every row of the prepared table, as the training rows have taught the step."""
    progress(0.3, "Putting every row into one")
    assigner = Assigner.of(dataset, earlier, step, dataset.train)
    return pd.Series(pd.Categorical.from_codes(assigner.codes(table), assigner.segmenter.names_), table.frame.index)


def column_name(table: Table) -> str:
    return unique(COLUMN, table.kinds, "{} ({})")


def with_segments(table: Table, segments: pd.Series, why: object) -> Table:
    """`segments` is indexed as the table is, and may have more rows."""
    name, levels = column_name(table), sorted(segments.cat.categories, key=natural_order)
    frame = table.frame.copy(deep=False)
    frame[name] = segments.cat.reorder_categories(levels)
    spellings = table.spellings | {name: Spelling("categorical")}
    return replace(table, frame=frame, spellings=spellings, digest=digest_of(table.digest, why))
