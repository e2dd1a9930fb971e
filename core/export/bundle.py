"""Building the bundle's files, and writing them."""

import hashlib
import io
import json
import pickle
import zipfile
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Literal

import numpy as np
from sklearn.pipeline import Pipeline

from core.evaluation.engine import noting_warnings
from core.evaluation.evaluate import Evaluation, evaluate, evaluation_digest
from core.evaluation.sureness.judging import Sureness, sureness
from core.explain.explainer import MOST_FEATURES
from core.explain.training_rows import explainer_for
from core.export.carried import holdings
from core.export.front import raw_steps
from core.export.output.destination import Destination, with_manifest
from core.export.output.manifest import INTERVALS
from core.export.readme import readme
from core.export.schema import BundleSchema
from core.export.shipped import Shipped, check_of
from core.export.usage import Usage, requirements, usage
from core.models.catalog import MODELS
from core.pipeline.dataset import Dataset
from core.pipeline.fit import Fitted, fit_recipe
from core.pipeline.plan import STARTING
from core.pipeline.stages import columns_taken
from core.progress import Progress, part_of, silent
from core.recipe.entry import Entry
from core.recipe.recipe import Recipe
from core.steps._base import Transform
from core.steps.catalog import STEPS


@dataclass(frozen=True)
class Contents:
    """What the pickle is fitted on, and whether it ends in the model."""

    rows: Literal["all", "train"] = "all"
    model: bool = True

    def rows_of(self, dataset: Dataset) -> np.ndarray:
        return dataset.train if self.rows == "train" else np.arange(dataset.table.rows)


@dataclass(frozen=True)
class Bundle:
    files: dict[str, bytes] = field(repr=False)
    usage: Usage
    columns: tuple[str, ...]
    """Those that the pickle needs."""
    rows: int
    evaluation: Evaluation | None
    notes: tuple[str, ...]
    fitted: Fitted | None = field(default=None, repr=False)
    """The app's own pipeline, from typed rows."""
    sureness: Sureness | None = field(default=None, repr=False)
    holdings: str | None = None
    """Which of the user's rows the pickle holds."""

    @cached_property
    def shipped(self) -> Shipped:
        recipe, schema = (
            Recipe.from_json(self.files["recipe.json"]),
            BundleSchema.model_validate_json(self.files["columns.json"]),
        )
        digest = hashlib.sha256(self.pickled()).hexdigest()
        return Shipped(self.pickled(), recipe, schema, digest, intervals=self.files.get(INTERVALS))

    def pickled(self) -> bytes:
        return self.files["pipeline.pkl"]

    def zipped(self) -> bytes:
        archive = io.BytesIO()
        with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as opened:
            for name, data in with_manifest(self.files).items():
                opened.writestr(name, data)
        return archive.getvalue()

    def write(self, folder: Path) -> None:
        Destination(folder).write(self.files)


def build_bundle(
    dataset: Dataset,
    recipe: Recipe,
    evaluation: Evaluation | None = None,
    progress: Progress = silent,
    contents: Contents | None = None,
    fitted: Fitted | None = None,
) -> Bundle:
    """Evaluate, unless `evaluation` already is of this data and recipe, then refit, unless that is `fitted`."""
    if dataset.target is None:
        evaluation = None
    elif evaluation is None or evaluation.digest != evaluation_digest(dataset, recipe):
        evaluation = evaluate(dataset, recipe, part_of(progress, 0, 0.8))
    progress(0.8, "Fitting the pickle")
    contents = contents or Contents()
    predicts = contents.model and dataset.target is not None
    table, columns = dataset.table.as_read or dataset.table, dataset.table.traced(columns_taken(dataset, recipe))[0]
    rows, fitted = contents.rows_of(dataset), fitted or final_fit(dataset, recipe, contents)
    notes = list(evaluation.notes if evaluation else dataset.notes)

    extras = _extras(recipe, predicts)
    notes += [f"This pickle also needs {name}, and the Python version that it was made with." for name in extras]
    code = usage(table, predicts, fitted.answers)
    metrics = evaluation.to_data() if evaluation else {"cv": {}, "test": {}, "notes": [*notes, *fitted.notes]}
    schema = BundleSchema.of(table, columns).describing(dataset.table, rows, dataset.target)
    if not predicts:
        schema = schema.but(outputs=fitted.columns, answers=fitted.answers or None)
    elif len(dataset.types) <= MOST_FEATURES:
        schema = schema.with_typical_rows(explainer_for(fitted.pipeline.steps, dataset, rows).typical)
    data = pickled(dataset, recipe, fitted)
    schema = schema.but(check=check_of(pipeline := pickle.loads(data), schema))
    sure = sureness(evaluation, dataset) if evaluation and predicts else None
    metrics |= {"intervals": sure.to_data(dataset)} if sure else {}
    texts = {
        "recipe.json": recipe.to_json(),
        "requirements.txt": requirements([table, *dataset.table.further.values()], [*extras, *_script_needs(recipe)]),
        "metrics.json": json.dumps(metrics, indent=2, ensure_ascii=False, allow_nan=False) + "\n",
        "columns.json": schema.model_dump_json(indent=1, exclude_none=True) + "\n",
        "README.md": readme(dataset, recipe, fitted, pipeline, schema, len(rows), code, evaluation, sure),
    }
    if sure:
        texts[INTERVALS] = sure.calibration.model_dump_json(exclude_none=True) + "\n"
    files = {"pipeline.pkl": data, **{name: text.encode() for name, text in texts.items()}}
    said = tuple(dict.fromkeys([*notes, *fitted.notes]))
    return Bundle(files, code, tuple(columns), len(rows), evaluation, said, fitted, sure, holdings(pipeline))


def final_fit(dataset: Dataset, recipe: Recipe, contents: Contents) -> Fitted:
    warned: list[str] = []
    with noting_warnings(warned):
        fitted = fit_recipe(dataset, recipe, contents.rows_of(dataset), contents.model)
    return replace(fitted, notes=(*warned, *fitted.notes))


def pickled(dataset: Dataset, recipe: Recipe, fitted: Fitted) -> bytes:
    """The fitted pipeline, behind a front that takes raw rows."""
    starts = [part for part in fitted.pipeline.steps if part[0] in STARTING]
    steps = raw_steps(dataset.table, columns_taken(dataset, recipe), recipe, starts)
    return pickle.dumps(Pipeline([*steps, *fitted.pipeline.steps[len(starts) :]]), protocol=5)


def _extras(recipe: Recipe, predicts: bool) -> list[str]:
    """The further packages that the pickle needs."""
    entries: list[Entry] = [STEPS[step.kind] for _, step in recipe.active("steps")]
    if predicts and recipe.model:
        entries += [STEPS[step.kind] for member in recipe.members for _, step in member.active()]
        entries += [MODELS[model.kind] for model in (recipe.model, *(member.model for member in recipe.members))]
    return sorted({entry.extra.distribution() for entry in entries if entry.extra})


def _script_needs(recipe: Recipe) -> list[str]:
    """What `train.py` imports beyond what the pickle needs."""
    resamples = any(not isinstance(STEPS[step.kind], Transform) for _, step in recipe.active("steps"))
    return ["imbalanced-learn"] if resamples else []
