"""A bundle's pickle at work, and the check that other library versions have not changed its answers."""

import json
import pickle
import re
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from importlib.metadata import version
from itertools import cycle, islice, pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pydantic import ValidationError
from scipy.sparse import issparse
from sklearn.exceptions import InconsistentVersionWarning

from core.errors import FoldwiseError, first_line
from core.evaluation.engine import noting_warnings
from core.evaluation.predictions import class_scores
from core.export.schema import Check, ColumnSchema, Schema, date_of
from core.export.usage import PICKLE_NEEDS
from core.phrases import quoted
from core.pipeline.table_phase import blaming
from core.recipe.recipe import Recipe
from core.steps.catalog import STEPS

_CHECK_ROWS, _CHECK_ANSWERS = 12, 20


@dataclass(frozen=True)
class Shipped:
    """What scoring needs of a bundle."""

    pickled: bytes = field(repr=False)
    recipe: Recipe
    schema: Schema
    digest: str
    versions: Mapping[str, str] = field(default_factory=dict)
    """Of the libraries that the pickle was made with, as far as they are known."""

    @classmethod
    def from_folder(cls, folder: Path) -> "Shipped":
        try:
            recipe = Recipe.from_json((folder / "recipe.json").read_bytes())
            schema = Schema.model_validate_json((folder / "columns.json").read_bytes())
            pins = path.read_text("utf-8", "replace") if (path := folder / "requirements.txt").exists() else ""
            versions = dict(re.findall(rf"(?m)^({'|'.join(PICKLE_NEEDS)})==(\S+)", pins))
            return cls((folder / "pipeline.pkl").read_bytes(), recipe, schema, str(folder), versions)
        except OSError as error:
            raise FoldwiseError(
                f"Cannot open {quoted(error.filename, most=200)}: {error.strerror}. Name a bundle's folder."
            ) from error
        except ValidationError as error:
            raise _damaged(str(folder), error) from error

    @cached_property
    def pipeline(self) -> Any:
        """Raises if it is from other library versions, unless it still gives its check rows' answers."""
        pins = {name: made for name, made in self.versions.items() if made != version(name)}
        try:
            with warnings.catch_warnings(record=True) as raised:
                warnings.simplefilter("always")
                pipeline = pickle.loads(self.pickled)
        except (pickle.UnpicklingError, EOFError, AttributeError, ImportError, ValueError, TypeError) as error:
            raise (self._unfit(pins, "does not load") if pins else _damaged(self.digest, error)) from error
        for each in raised:
            if isinstance(each.message, InconsistentVersionWarning):
                pins["scikit-learn"] = each.message.original_sklearn_version
        if pins and self.schema.check is None:
            raise self._unfit(pins, "has no check rows to be tried on")
        if pins and not _passes(pipeline, self.schema):
            raise self._unfit(pins, "now gives its check rows other answers")
        return pipeline

    def _unfit(self, pins: Mapping[str, str], why: str) -> FoldwiseError:
        return FoldwiseError(
            f"The bundle in {quoted(self.digest)} was made with other library versions, and {why}. Run "
            f"`pip install {' '.join(f'{name}=={made}' for name, made in pins.items())}`, or fit its recipe.json again."
        )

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


def answers(pipeline: Any, schema: Schema, rows: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The rows as the pipeline types them, and what it makes of them."""
    front = list(pipeline.named_steps).index("order") + 1 if "order" in pipeline.named_steps else 1
    with blaming("The pipeline"), noting_warnings([]):
        typed = pipeline[:front].transform(rows)
        if not hasattr(pipeline, "predict"):
            prepared = pipeline[front:].transform(typed)
            if issparse(prepared):
                prepared = pd.DataFrame(prepared.toarray(), columns=schema.outputs).rename(columns=str)
            return typed, prepared.reset_index(drop=True)
        prepared, last = pipeline[front:-1].transform(typed), pipeline[-1]
        found = {"prediction": last.predict(prepared)}
        if hasattr(last, "classes_"):
            word = "probability" if hasattr(last, "predict_proba") else "score"
            scores = class_scores(last, prepared).T
            found |= {f"{word}_{label}": each for label, each in zip(last.classes_, scores, strict=True)}
    return typed, pd.DataFrame(found)


def check_of(pipeline: Any, schema: Schema) -> Check | None:
    """The rows are made up from each column's tenths or levels alone. None if the pipeline cannot take them."""
    random = np.random.default_rng(0)
    made = {name: cells for name, column in schema.columns.items() if (cells := _made_up(column))}
    order = {name: random.permutation(_CHECK_ROWS) for name in made}
    rows = {name: [cells[i] for i in order[name]] for name, cells in made.items()}
    try:
        return Check(rows=rows, answers=_answers_to(pipeline, schema, rows))
    except FoldwiseError:
        return None


def _made_up(column: ColumnSchema) -> list[Any]:
    edges = column.edges or ()
    between: list[Any] = [low + 0.37 * (high - low) for low, high in pairwise(edges)] or list(edges)
    cells = [str(date_of(days)) for days in between] if column.kind == "datetime" else between or column.levels
    return [*islice(cycle(cells), _CHECK_ROWS - 1), None] if cells else []


def _answers_to(pipeline: Any, schema: Schema, rows: Mapping[str, list[Any]]) -> dict[str, list[Any]]:
    gaps = [None] * _CHECK_ROWS
    frame = pd.DataFrame({name: [np.nan if v is None else v for v in rows.get(name, gaps)] for name in schema.columns})
    found = answers(pipeline, schema, frame)[1].iloc[:, :_CHECK_ANSWERS]
    return {
        str(name): json.loads(column.to_json(orient="values", double_precision=15)) for name, column in found.items()
    }


def _passes(pipeline: Any, schema: Schema) -> bool:
    assert schema.check is not None
    try:
        now = pd.DataFrame(_answers_to(pipeline, schema, schema.check.rows))
        pd.testing.assert_frame_equal(now, pd.DataFrame(schema.check.answers), rtol=1e-6, atol=1e-12)
    except Exception:  # under other versions, a pickle can fail in any way
        return False
    return True
