"""A bundle's pickle at work, and the check that other library versions have not changed its answers."""

import json
import pickle
import re
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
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
from sklearn.pipeline import Pipeline

from core.errors import FoldwiseError, first_line
from core.evaluation.engine import noting_warnings
from core.evaluation.sureness.calibration import Calibration
from core.explain.blends import through
from core.export.carried import carriers
from core.export.front import is_guarded, unfolded
from core.export.output.manifest import INTERVALS, MANIFEST, PICKLE, Manifest
from core.export.output.swap import stages
from core.export.renewing import renewed
from core.export.schema import BundleSchema, Check, ColumnSchema, date_of
from core.export.usage import PICKLE_NEEDS
from core.phrases import quoted
from core.pipeline.table_phase import blaming
from core.portable.class_scores import class_scores, has_classes
from core.recipe.recipe import Recipe
from core.steps.catalog import STEPS
from core.table.source import Source

_CHECK_ROWS, _CHECK_ANSWERS = 12, 20
_EDITED = 'recipe.json has changed since the fit. Its "read" options apply, and the rest does once you fit it again.'


@dataclass(frozen=True)
class Shipped:
    """What scoring needs of a bundle."""

    pickled: bytes = field(repr=False)
    recipe: Recipe
    schema: BundleSchema
    digest: str
    versions: Mapping[str, str] = field(default_factory=dict)
    """Of the libraries that the pickle was made with, as far as they are known."""
    notes: tuple[str, ...] = ()
    intervals: bytes | None = field(default=None, repr=False)
    """That file, if the manifest vouches for it. Any other may be left from an earlier fit."""
    had_intervals: bool = False
    """Whether the manifest lists it."""

    @classmethod
    def from_folder(cls, folder: Path) -> "Shipped":
        """Raises, before anything is unpickled, if a file that scoring reads is damaged or foreign."""
        try:
            files = {name: (folder / name).read_bytes() for name in (PICKLE, "columns.json", "recipe.json")}
            pins = path.read_text("utf-8", "replace") if (path := folder / "requirements.txt").exists() else ""
            intervals = path.read_bytes() if (path := folder / INTERVALS).is_file() else b""
            manifest = Manifest.in_folder(folder)  # last, so that a fit which comes between the reads is noticed
        except OSError as error:
            way_out = (
                "A fit was cut off, or is still writing. Fit again." if stages(folder) else "Name a bundle's folder."
            )
            raise FoldwiseError(
                f"Cannot open {quoted(error.filename or folder, most=200)}: {error.strerror}. {way_out}"
            ) from error
        for name in (PICKLE, "columns.json"):
            if manifest and not manifest.matches(name, files[name]):
                raise _misfit(folder / name, f"its hash is not the one in {MANIFEST}")
        try:
            schema = BundleSchema.model_validate_json(files["columns.json"])
        except ValidationError as error:
            raise _misfit(folder / "columns.json", error.errors()[0]["msg"]) from error
        try:
            recipe = Recipe.from_json(files["recipe.json"])
        except FoldwiseError as error:
            raise FoldwiseError(f"Cannot use {quoted(folder / 'recipe.json', most=200)}. {error}") from error
        if schema.target and recipe.target != schema.target.name:
            raise _misfit(folder / "recipe.json", f"its target is not {quoted(schema.target.name)}")
        versions = dict(re.findall(rf"(?m)^({'|'.join(PICKLE_NEEDS)})==(\S+)", pins))
        edited = (
            manifest and "recipe.json" in manifest.sha256 and not manifest.matches("recipe.json", files["recipe.json"])
        )
        vouched = intervals if manifest and manifest.matches(INTERVALS, intervals) else None
        had = manifest is not None and INTERVALS in manifest.sha256
        return cls(files[PICKLE], recipe, schema, str(folder), versions, (_EDITED,) if edited else (), vouched, had)

    @cached_property
    def calibration(self) -> Calibration:
        """Only this raises if `intervals.json` is amiss, since plain predictions do not need it."""
        path = Path(self.digest, INTERVALS)
        if self.intervals is None and self.had_intervals:
            raise _misfit(path, f"it is missing, or its hash is not the one in {MANIFEST}")
        if self.intervals is None:
            recipe = " ".join(str(Path(self.digest, "recipe.json")).splitlines())
            recipe = recipe if re.fullmatch(r"[\w./\\:-]+", recipe) else f'"{recipe}"'
            raise FoldwiseError(
                "This bundle has no intervals: an earlier Foldwise made it, or it has lost its manifest. To get them, "
                f"run `foldwise fit FILE --recipe {recipe} --out DIR` on its training file."
            )
        try:
            return Calibration.model_validate_json(self.intervals)
        except ValidationError as error:
            raise _misfit(path, error.errors()[0]["msg"]) from error

    @cached_property
    def pipeline(self) -> Any:
        """Raises if it is from other library versions, unless it still gives its check rows' answers."""
        pins = {name: made for name, made in self.versions.items() if made != version(name)}
        try:
            with warnings.catch_warnings(record=True) as raised:
                warnings.simplefilter("always")
                pipeline = pickle.loads(self.pickled)
        except Exception as error:  # a damaged pickle can fail in any way
            raise (self._unfit(pins, "does not load") if pins else _damaged(self.digest, error)) from error
        for each in raised:
            if isinstance(each.message, InconsistentVersionWarning):
                pins["scikit-learn"] = each.message.original_sklearn_version
        if pins and self.schema.check is None:
            raise self._unfit(pins, "has no check rows to be tried on")
        if pins and not _passes(pipeline, self.schema):
            raise self._unfit(pins, "now gives its check rows other answers")
        if reason := _disagreement(unfolded(pipeline), self.schema):
            raise _misfit(Path(self.digest, PICKLE), reason)
        if is_guarded(pipeline) and not self._ordered_step:
            raise _misfit(Path(self.digest, "recipe.json"), "it lacks the pickle's step that needs neighbouring rows")
        return pipeline

    def _unfit(self, pins: Mapping[str, str], why: str) -> FoldwiseError:
        return FoldwiseError(
            f"The bundle in {quoted(self.digest)} was made with other library versions, and {why}. Run "
            f"`pip install {' '.join(f'{name}=={made}' for name, made in pins.items())}`, or fit its recipe.json again."
        )

    def with_tables(self, newer: Mapping[str, Source]) -> "Shipped":
        """With these in place of the tables that its pickle carries."""
        if not newer:
            return self
        pipeline, doubts = renewed(self.pipeline, self.recipe, newer)
        return replace(self, pickled=pickle.dumps(pipeline, 5), versions={}, notes=(*self.notes, *doubts))

    @property
    def needs_neighbours(self) -> str | None:
        """The label of the step for which it refuses a single row, if there is one."""
        return self._ordered_step if self._ordered_step and is_guarded(self.pipeline) else None

    @property
    def reads_other_rows(self) -> str | None:
        """The label of a step in which rows that are scored together see each other, if there is one."""
        looking = [each for each in carriers(self.pipeline) if getattr(each.how, "with_new_rows", False)]
        return STEPS[looking[0].name.split("-")[0]].label if looking else self.needs_neighbours

    @property
    def _ordered_step(self) -> str | None:
        entries = [STEPS[place.step.kind] for place in self.recipe.places() if place.step.enabled]
        return next((entry.label for entry in reversed(entries) if entry.follows_an_order), None)


def _damaged(folder: str, error: Exception) -> FoldwiseError:
    return FoldwiseError(
        f"{quoted(Path(folder, PICKLE), most=200)} is damaged, or from other library versions ({first_line(error)}). "
        "Install the bundle's requirements.txt, or fit it again."
    )


def _misfit(path: Path, reason: str) -> FoldwiseError:
    return FoldwiseError(
        f"{quoted(path, most=200)} is damaged, or does not belong to this bundle: {reason}. "
        "Restore it, or move it away and fit again."
    )


def _disagreement(pipeline: Any, schema: BundleSchema) -> str | None:
    """What shows a foreign pickle, where no manifest does."""
    if not isinstance(pipeline, Pipeline):
        return "it holds no pipeline"
    if set(getattr(pipeline.named_steps.get("types"), "feature_names_in_", schema.columns)) != set(schema.columns):
        return "it takes other columns than columns.json names"
    predicts = hasattr(pipeline, "predict")
    if predicts and schema.outputs:
        return "it has a model, and by columns.json it has none"
    if predicts and schema.target and has_classes(pipeline) != bool(schema.target.names):
        return "it is for another target than columns.json names"
    return None


def answers(
    pipeline: Any, schema: BundleSchema, rows: pd.DataFrame, watch: Callable[[str, Any], None] | None = None
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The rows as the pipeline types them, and what it makes of them. `watch` is shown what goes into each step."""
    pipeline = unfolded(pipeline)
    front = list(pipeline.named_steps).index("order") + 1 if "order" in pipeline.named_steps else 1
    with blaming("The pipeline"), noting_warnings([]):
        try:
            typed = pipeline[:front].transform(rows)
        except KeyError as error:
            raise ValueError(f"{PICKLE} takes other columns than columns.json names: {error}") from error
        predicts = hasattr(pipeline, "predict")
        prepared = typed
        for step in pipeline.steps[front : -1 if predicts else None]:
            if watch:
                watch(step[0], prepared)
            prepared = through([step], prepared)
        if not predicts:
            if issparse(prepared):
                prepared = pd.DataFrame(prepared.toarray(), columns=schema.outputs).rename(columns=str)
            return typed, (prepared[list(schema.answers)] if schema.answers else prepared).reset_index(drop=True)
        last = pipeline[-1]
        found = {"prediction": last.predict(prepared)}
        if has_classes(last):
            word = "probability" if hasattr(last, "predict_proba") else "score"
            scores = class_scores(last, prepared).T
            found |= {f"{word}_{label}": each for label, each in zip(last.classes_, scores, strict=True)}
    return typed, pd.DataFrame(found)


def check_of(pipeline: Any, schema: BundleSchema) -> Check | None:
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


def _answers_to(pipeline: Any, schema: BundleSchema, rows: Mapping[str, list[Any]]) -> dict[str, list[Any]]:
    gaps = [None] * _CHECK_ROWS
    frame = pd.DataFrame({name: [np.nan if v is None else v for v in rows.get(name, gaps)] for name in schema.columns})
    found = answers(pipeline, schema, frame)[1].iloc[:, :_CHECK_ANSWERS]
    return {
        str(name): json.loads(column.to_json(orient="values", double_precision=15)) for name, column in found.items()
    }


def _passes(pipeline: Any, schema: BundleSchema) -> bool:
    assert schema.check is not None
    try:
        now = pd.DataFrame(_answers_to(pipeline, schema, schema.check.rows))
        pd.testing.assert_frame_equal(now, pd.DataFrame(schema.check.answers), rtol=1e-6, atol=1e-12)
    except Exception:  # under other versions, a pickle can fail in any way
        return False
    return True
