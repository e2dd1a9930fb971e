"""Building the bundle's files, and writing them."""

import io
import json
import pickle
import zipfile
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from sklearn.pipeline import Pipeline

from core.evaluation.evaluate import Evaluation, evaluate, evaluation_digest, noting_warnings
from core.export.files import write_atomically
from core.export.front import derived_parts, front_parts, history_guard
from core.export.schema import Schema
from core.export.usage import requirements, usage
from core.pipeline.dataset import Dataset
from core.pipeline.fit import fit_recipe, order_columns
from core.progress import Progress, part_of, silent
from core.recipe.recipe import Recipe
from core.steps.catalog import STEPS

_README = """\
# A pipeline made with Foldwise

`pipeline.pkl` is a scikit-learn pipeline that takes raw rows. It does not need Foldwise.
A pickle is code: load only one whose source you trust.

    pip install -r requirements.txt

{usage}

`columns.json` lists the columns that it needs; their order does not matter, and others are ignored.
`recipe.json` rebuilds it (`foldwise fit FILE --recipe recipe.json --out DIR`), and `metrics.json` holds its scores.
"""


@dataclass(frozen=True)
class Bundle:
    files: dict[str, bytes] = field(repr=False)
    usage: str
    columns: tuple[str, ...]
    """Those that the pickle needs."""
    rows: int
    evaluation: Evaluation | None
    notes: tuple[str, ...]

    def pickled(self) -> bytes:
        return self.files["pipeline.pkl"]

    def zipped(self) -> bytes:
        archive = io.BytesIO()
        with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as opened:
            for name, data in self.files.items():
                opened.writestr(name, data)
        return archive.getvalue()

    def write(self, folder: Path) -> None:
        for name, data in self.files.items():
            write_atomically(folder / name, data)


def build_bundle(
    dataset: Dataset, recipe: Recipe, evaluation: Evaluation | None = None, progress: Progress = silent
) -> Bundle:
    """Evaluate, unless `evaluation` already is of this data and recipe, then refit on all rows."""
    if dataset.target is None:
        evaluation = None
    elif evaluation is None or evaluation.digest != evaluation_digest(dataset, recipe):
        evaluation = evaluate(dataset, recipe, part_of(progress, 0, 0.8))
    progress(0.8, "Fitting on all rows")
    wanted = list(dict.fromkeys([*dataset.sorts, *order_columns(dataset, recipe)]))
    table, (columns, derivations) = dataset.table.as_read or dataset.table, dataset.table.traced(wanted)
    rows = dataset.table.rows
    notes = list(evaluation.notes if evaluation else dataset.notes)
    with noting_warnings(notes):
        fitted = fit_recipe(dataset, recipe, np.arange(rows))
    front = [*front_parts(table, columns), *history_guard(recipe), *derived_parts(derivations, wanted)]
    pipeline = Pipeline([*front, *fitted.pipeline.steps])

    extras = sorted({extra.package for _, step in recipe.active("steps") if (extra := STEPS[step.kind].extra)})
    notes += [f"This pickle also needs {name}, and the Python version that it was made with." for name in extras]
    code = usage(table, predicts=dataset.target is not None)
    indented = "\n".join(f"    {line}".rstrip() for line in code.splitlines())
    metrics = evaluation.to_data() if evaluation else {"cv": {}, "test": {}, "notes": notes}
    texts = {
        "recipe.json": recipe.to_json(),
        "requirements.txt": requirements(table, extras),
        "metrics.json": json.dumps(metrics, indent=2, ensure_ascii=False, allow_nan=False) + "\n",
        "columns.json": Schema.of(table, columns).model_dump_json(indent=2, exclude_none=True) + "\n",
        "README.md": _README.format(usage=indented),
    }
    files = {
        "pipeline.pkl": pickle.dumps(pipeline, protocol=5),
        **{name: text.encode() for name, text in texts.items()},
    }
    said = tuple(dict.fromkeys([*notes, *fitted.notes]))
    return Bundle(files, code, tuple(columns), rows, evaluation, said)
