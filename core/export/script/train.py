"""Putting `train.py` together."""

import subprocess
from textwrap import indent
from typing import Literal

from sklearn.pipeline import Pipeline

from core.export.output.manifest import MANIFEST
from core.export.script.fitting import fit_code
from core.export.script.further import further_code
from core.export.script.literals import Code, Writer
from core.export.script.splits import inner_folds_code, role_lines, rows_of, split_lines
from core.export.script.table import reading_code, table_code, target_code
from core.export.script.validation import score_code
from core.models.catalog import chosen_model
from core.pipeline.dataset import Dataset
from core.pipeline.plan import plan
from core.pipeline.stages import order_columns
from core.recipe.recipe import Recipe

_HEAD = '''"""Rebuilds the split and the pipeline, prints the scores, and saves it: python train.py FILE --out DIR"""

import argparse
import pickle
import re
from hashlib import sha256
from pathlib import Path

import numpy as np
import pandas as pd
'''
# A bundle's other files describe its pickle, so only the same script on the same file may replace that.
_ARGUMENTS = """\
parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("file", type=Path)
parser.add_argument("--out", type=Path, default=Path())
{parsing}
same_file = sha256(path.read_bytes()).hexdigest().startswith({digest!r}){others}
if (out / "columns.json").exists() and not (same_file and out.samefile(Path(__file__).parent)):
    parser.error("--out holds a bundle that was made from another file or script. Choose another folder.")
"""
_SAVING = f"""\
out.mkdir(parents=True, exist_ok=True)
(out / "pipeline.pkl").write_bytes(pickled := pickle.dumps(pipeline))
if (out / "columns.json").exists() and (manifest := out / "{MANIFEST}").exists():
    manifest.write_text(re.sub(r'(?<="pipeline.pkl": ")\\w+', sha256(pickled).hexdigest(), manifest.read_text()))"""


def train_script(
    dataset: Dataset, recipe: Recipe, rows: Literal["all", "train"] = "all", with_model: bool = True
) -> str:
    write, target = Writer(), dataset.target
    model = chosen_model(recipe.model, target.task) if target and with_model else None
    constants, loading, front = table_code(dataset, recipe, write)
    fitting = fit_code(dataset, recipe, model, write)
    further = further_code(dataset.table, recipe, write)
    functions = [*further.functions, fitting.source]

    reading = reading_code(dataset.table, write)
    before, after = role_lines(dataset, recipe, write)
    digest = dataset.table.origin.sha256[:32]
    body = [
        _ARGUMENTS.format(digest=digest, parsing=further.parsing, others=further.same_files),
        *reading,
        *further.lines,
    ]
    body += [*loading[:1], *before, *loading[1:], f"X, y = rows[FEATURES], {target_code(dataset, write)}", *after]
    if "inner_folds_of(" in fitting.source or "=folds_within" in fitting.source:
        source, lines = inner_folds_code(dataset, write)
        functions.append(source)
        body += lines
    on_train = rows == "train" and target is not None
    if model or on_train:
        body += ["", *split_lines(dataset, recipe.split, write)]
    if model:
        source, lines = score_code(dataset, recipe, model, fitting, write)
        functions.append(source)
        body += lines
    fitted = f"{fitting.fit}({rows_of(dataset, '{}_train' if on_train else '{}')})"
    if not target and (answers := plan(recipe, dataset.schema, order_columns(dataset, recipe)).answers):
        body += [f"fitted = {fitted}", f"print(fitted.transform(X)[{write(answers[-1])}].value_counts().to_string())"]
        fitted = "fitted"
    body += [f"pipeline = {write.call(Pipeline, [*front, Code(f'*{fitted}.steps')])}", _SAVING]
    sections = [
        _HEAD + "\n".join(sorted(write.preamble.imports)),
        *write.preamble.modules.values(),
        "\n".join(constants),
        *functions,
        "def main():\n" + indent("\n".join(body), "    "),
        'if __name__ == "__main__":\n    main()',
    ]
    return _formatted("\n\n\n".join(sections))


def _formatted(source: str) -> str:
    from ruff import find_ruff_bin

    for command in (["check", "--select", "I,F401", "--fix-only"], ["format"]):
        arguments = [find_ruff_bin(), *command, "--isolated", "--no-cache", "--quiet", "--line-length", "120", "-"]
        source = subprocess.run(arguments, input=source.encode(), capture_output=True, check=True).stdout.decode()
    return source
