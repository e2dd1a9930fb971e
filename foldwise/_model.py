"""A bundle in Python: `foldwise.load`, and what it and `foldwise.fit` return."""

import json
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import pandas as pd
from sklearn.pipeline import Pipeline

from core.errors import FoldwiseError, minding_memory
from core.export.output.destination import Destination
from core.export.output.manifest import FILES, INTERVALS
from core.export.scoring.extras import Extras
from core.export.scoring.score import Scorer, whole, with_answers
from core.export.shipped import Shipped
from core.export.summary import as_html, as_text, summary
from core.phrases import quoted
from core.recipe.recipe import Recipe
from foldwise._read import Data, Location, path_of, source_of, sources_of, warn_of


class Model:
    """A fitted pipeline, with its recipe and its scores. `foldwise.fit` and `foldwise.load` make one."""

    def __init__(self, shipped: Shipped, files: Mapping[str, bytes]) -> None:
        self._shipped, self._files = shipped, files

    @property
    def pipeline(self) -> Pipeline:
        """The scikit-learn pipeline, which takes raw rows and needs no Foldwise."""
        return self._shipped.pipeline

    @property
    def recipe(self) -> Recipe:
        """What was fitted, with a search's winner in it."""
        return self._shipped.recipe

    @cached_property
    def metrics(self) -> dict[str, Any]:
        """`metrics.json` as a dict. It is empty if the bundle has lost that file."""
        try:
            return dict(json.loads(self._files.get("metrics.json", b"{}")))
        except (TypeError, ValueError) as error:
            raise FoldwiseError("The bundle's metrics.json is damaged. Restore it, or delete it.") from error

    @property
    def findings(self) -> list[dict[str, Any]]:
        """What the advisor found: `kind`, `columns`, `message`, `fix`, and whether it is `serious` and `dismissed`."""
        return self.metrics.get("findings", [])

    def predict(
        self,
        data: Data,
        encoding: str | None = None,
        *,
        explain: bool = False,
        reasons: int = 0,
        interval: float | None = None,
        tables: Mapping[str, Data] | None = None,
    ) -> pd.DataFrame:
        """The rows with their answers, as `foldwise predict` writes them.

        A row that cannot be read has no `prediction`, and its reason under `problem`. That, unseen levels and
        drift also give a warning.

        Args:
            data: A path, or a DataFrame, which keeps its index and its types.
            encoding: Of a text file, if it is not to be detected.
            explain: Adds `effect_base` and `effect_<column>` for each feature, which add up to the answer.
            reasons: Adds so many of the largest effects in words, as `reason_1` and so on.
            interval: A level such as 0.9. Adds `lower` and `upper` or, for classes, `possible`.
            tables: Newer tables, in place of those that the pipeline carries. The training table's name is `past`.
        """
        with minding_memory():
            model = self._shipped.with_tables(sources_of(tables))
            scorer = Scorer(model, Extras(explain, reasons, interval))
            (scored,) = scorer.frames(whole(source_of(data)), encoding)
        warn_of(model.notes[len(self._shipped.notes) :])
        routine = scorer.tally.routine()
        warn_of(each for each in scorer.tally.warnings() if each not in routine)
        if not isinstance(data, pd.DataFrame):
            return scored
        rows = data if scorer.places is None else data.iloc[scorer.places]
        added = scored.iloc[:, scored.shape[1] - scorer.added :].set_axis(rows.index)
        return with_answers(rows, added, self._shipped.schema)

    def save(self, folder: Location) -> None:
        """Writes the bundle, whole or not at all. It replaces an earlier bundle, but no file of yours."""
        warn_of(Destination(path_of(folder)).write(self._files)[1])

    def __repr__(self) -> str:
        return as_text(summary(self._shipped, self.metrics))

    def _repr_html_(self) -> str:
        return as_html(summary(self._shipped, self.metrics))


def load(folder: Location) -> Model:
    """Opens the bundle in a folder. Its pickle is code: load only one whose source you trust."""
    path = path_of(folder)
    shipped = Shipped.from_folder(path)
    try:
        files = {name: (path / name).read_bytes() for name in FILES if (path / name).is_file()}
    except OSError as error:
        raise FoldwiseError(f"Cannot open {quoted(error.filename, most=200)}: {error.strerror}.") from error
    if shipped.intervals is None:  # or saving would vouch for a stale or damaged file
        files.pop(INTERVALS, None)
    warn_of(shipped.notes)
    return Model(shipped, files)
