"""Putting `train.py` together."""

import subprocess
from collections.abc import Iterator
from types import SimpleNamespace
from typing import Literal

import numpy as np
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import FixedThresholdClassifier, StratifiedKFold
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer

from core.export.cases_code import strays_function
from core.export.manifest import MANIFEST
from core.export.usage import reading_lines
from core.models.catalog import chosen_model
from core.pipeline import calibration, splits
from core.pipeline.dataset import Dataset
from core.pipeline.fitter import CALIBRATION_FOLDS
from core.recipe.recipe import Model, Recipe
from core.script import kit
from core.script.literals import Code, Writer
from core.script.steps import governs_inner_folds, pipeline_parts
from core.script.table import table_code, target_code
from core.script.validation import group_levels, score_lines, split_lines
from core.steps._base import Sampler
from core.steps.catalog import STEPS

_HEAD = '''"""Rebuilds the split and the pipeline, prints the scores, and saves pipeline.pkl.

Usage: python train.py FILE --out DIR
"""

import argparse
import hashlib
import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
'''
_ARGUMENTS = """
parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("file", type=Path)
parser.add_argument("--out", type=Path, default=Path())
arguments = parser.parse_args()
path = arguments.file
"""
_FIT = '''
def {name}(X, y):
    """Every step, fitted on these rows alone."""
    return {fitted}

'''
_INNER_FOLDS = '''
def structure_of(part):
    return structure.of(rows.index.get_indexer(part.index.get_level_values(0)), copies_as_groups=True)


def folds_within(part):
    """A step's inner folds keep to the group and the time as well."""
    return partial({inner_folds}, found) if (found := structure_of(part)).governed else None
'''
_GUARD = """
# A bundle's other files describe its pickle, so only the same script on the same file may replace that.
if in_bundle := (arguments.out / "columns.json").exists():
    same_file = hashlib.sha256(path.read_bytes()).hexdigest() == {digest!r}
    if not (same_file and arguments.out.samefile(Path(__file__).parent)):
        parser.error("--out holds a bundle that was made from another file or script. Choose another folder.")
"""
_SAVING = f"""arguments.out.mkdir(parents=True, exist_ok=True)
pickled = pickle.dumps(pipeline)
(arguments.out / "pipeline.pkl").write_bytes(pickled)
if in_bundle and (manifest := arguments.out / "{MANIFEST}").exists():
    record = json.loads(manifest.read_bytes())
    record["sha256"]["pipeline.pkl"] = hashlib.sha256(pickled).hexdigest()
    manifest.write_text(json.dumps(record, indent=2))
"""


def train_script(
    dataset: Dataset, recipe: Recipe, rows: Literal["all", "train"] = "all", with_model: bool = True
) -> str:
    write, target = Writer(), dataset.target
    model = chosen_model(recipe.model, target.task) if target and with_model else None
    constants, loading, front = table_code(dataset, recipe, write)
    fitting, inner = _fit_function(dataset, recipe, model, write)
    before, after = group_levels(dataset, recipe, write)
    body = [*loading[:1], *before, *loading[1:], f"X, y = rows[FEATURES], {target_code(dataset, write)}", *after]
    scoring = ""
    if target:
        body += [
            "",
            "# Hold out the test rows, and cut the rest into folds.",
            *split_lines(dataset, recipe, write, inner),
        ]
    if model:
        scoring, lines = score_lines(dataset, recipe, model, write)
        body += ["", "# Everything that learns is fitted anew inside each fold.", *lines]
    if write.carrier.carries(kit.Training):
        known = {name: value for name, value in vars(dataset.schema).items() if name != "sources"}
        constants.append(f"SETTING = {write.call(SimpleNamespace, **known)}")
        constants += ["folds_within = None"] * (not inner)
    fitted = "fit(X.iloc[train], y.iloc[train])" if rows == "train" and target else "fit(X, y)"
    body += [
        "",
        "# The pickle takes raw rows.",
        f"pipeline = {write.call(make_pipeline, *front, Code(fitted))}",
        _SAVING,
    ]
    imports, reading = reading_lines(dataset.table, "raw")
    sections = [
        _HEAD + "\n".join([*(f"import {module}" for module in imports), *sorted(write.carrier.imports)]),
        *write.carrier.modules.values(),
        *write.carrier.definitions,
        "\n".join(constants),
        "\n".join(strays_function(dataset.table)),
        fitting,
        scoring,
        _ARGUMENTS + _GUARD.format(digest=dataset.table.origin.sha256),
        "\n".join([*reading, *body]),
    ]
    return _formatted("\n\n\n".join(sections))


def _fit_function(dataset: Dataset, recipe: Recipe, model: Model | None, write: Writer) -> tuple[str, bool]:
    """Its source, and whether it cuts inner folds by our own rules."""
    steps, carrier = pipeline_parts(dataset, recipe, model, write), write.carrier
    entries = [STEPS[step.kind] for _, step in recipe.active("steps")]
    if samples := carrier.carries(kit.Resampled) or any(isinstance(entry, Sampler) for entry in entries):
        carrier.imports.add("from imblearn.pipeline import Pipeline as SamplingPipeline")
        steps += [] if model else [("end", write.call(FunctionTransformer))]
    fitted = f"{write.call(Code('SamplingPipeline') if samples else Pipeline, steps)}.fit(X, y)"
    if samples or any(map(carrier.carries, (kit.Learned, kit.Selected, kit.Built))):
        fitted = write.call(kit.plain, Code(fitted))

    governed, classes = governs_inner_folds(dataset, recipe), dataset.structure.classes
    own_folds = governed and any(entry.inner_folds for entry in entries)
    if model and model.calibration and classes is not None:
        own_folds = governed or np.bincount(classes[dataset.train]).min() < 4 * CALIBRATION_FOLDS
    last = list(_around(dataset, model, own_folds, write)) if model else []
    source = _FIT.format(name="fit_steps" if last else "fit", fitted=fitted)
    if last:
        source += "\n    ".join(["def fit(X, y):", "model = fit_steps(X, y)", *last, "return model\n"])
    if own_folds:
        carrier.imports.add("from functools import partial")
        source += _INNER_FOLDS.format(inner_folds=write(splits.inner_folds))
    return source, bool(own_folds)


def _around(dataset: Dataset, model: Model, own_folds: bool, write: Writer) -> Iterator[str]:
    seed, target = dataset.schema.seed, dataset.needing_target()
    if model.calibration:
        if own_folds:
            yield f"inner = {write.call(splits.inner_folds, Code('structure_of(X)'), CALIBRATION_FOLDS, seed)}"
        else:
            splitter = write.call(StratifiedKFold, CALIBRATION_FOLDS, shuffle=True, random_state=seed)
            yield f"inner = {splitter}.split(X, y)"
        arguments = map(Code, ("fit_steps(X.iloc[a], y.iloc[a])", "X.iloc[b]", "model.classes_"))
        yield f"unseen = [({write.call(calibration.raw_scores, *arguments)}, y.iloc[b].to_numpy()) for a, b in inner]"
        yield f"model = {write.call(calibration.calibrated, Code('model'), model.calibration, Code('unseen'))}"
    if model.threshold is not None:
        cut = {"threshold": model.threshold, "pos_label": target.classes[target.positive or 0]}
        frozen = write.call(FrozenEstimator, Code("model"))
        yield f"model = {write.call(FixedThresholdClassifier, frozen, **cut)}.fit(X, y)"


def _formatted(source: str) -> str:
    from ruff import find_ruff_bin

    for command in (["check", "--select", "I,F401", "--fix-only"], ["format"]):
        arguments = [find_ruff_bin(), *command, "--isolated", "--no-cache", "--quiet", "--line-length", "110", "-"]
        source = subprocess.run(arguments, input=source.encode(), capture_output=True, check=True).stdout.decode()
    return source
