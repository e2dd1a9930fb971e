"""Checking a pickle where it will live: in a fresh process that cannot import Foldwise."""

import pickle
import subprocess
import sys
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse

from core.errors import FoldwiseError
from core.evaluation.engine import noting_warnings
from core.phrases import counted, quoted
from core.pipeline.dataset import Dataset
from core.pipeline.fit import Fitted
from core.pipeline.stages import columns_taken
from core.portable.history import History
from core.recipe.recipe import Recipe
from core.table.cutting.cells import Cells, TextColumn
from core.table.table import Derivation, Table

ROWS = 1000
_METHODS = ("predict", "predict_proba", "decision_function")
_SCRIPT = """
import pickle, sys
sys.modules.update(dict.fromkeys(["core", "ui", "pages", "foldwise", "streamlit"]))
import pandas as pd
pickled, columns, methods = pickle.load(sys.stdin.buffer)
pipeline, rows = pickle.loads(pickled), pd.DataFrame(columns)
if len(methods) > 1:  # the steps before the model are slow on many columns, and the same for each
    pipeline, rows = pipeline[-1], pipeline[:-1].transform(rows)
pickle.dump([getattr(pipeline, method)(rows) for method in methods], sys.stdout.buffer)
"""


@dataclass(frozen=True)
class Probe:
    """Some of the file's rows, both as its cells and as the app typed them."""

    raw: dict[str, list[str | float]]
    table: Table

    @classmethod
    def of(cls, cells: Cells, table: Table) -> "Probe":
        rows = np.unique(np.linspace(0, table.rows - 1, max(min(ROWS, 500_000 // len(table.kinds)), 20), dtype=int))
        raw = {name: _raw(each, rows, table.kinds[name] == "numeric") for name, each in cells.columns.items()}
        return cls(raw, table.taking(rows, "probe"))

    @property
    def digest(self) -> str:
        return self.table.digest


def _raw(column: TextColumn, rows: np.ndarray, numeric: bool) -> list[str | float]:
    """As text, apart from the numbers that the file stores as such."""
    codes = column.codes[rows]
    cells = zip(column.values.take(codes).to_pylist(), column.stored_as("f")[codes], strict=True)
    return [float(text) if numeric and stored else text for text, stored in cells]


def verify(pickled: bytes, fitted: Fitted, dataset: Dataset, recipe: Recipe, probe: Probe) -> str:
    """Returns a sentence on what was checked. Raises if the pickle fails, or disagrees with the app."""
    features = columns_taken(dataset, recipe)
    table = _derived(probe.table, dataset.table, features)
    methods = [name for name in _METHODS if hasattr(fitted.pipeline, name)][:2] or ["transform"]
    with noting_warnings([]):
        own = [getattr(fitted.pipeline, name)(table.frame[features].reset_index(drop=True)) for name in methods]
    done = subprocess.run(
        [sys.executable, "-P", "-c", _SCRIPT],
        input=pickle.dumps((pickled, probe.raw, methods)),
        capture_output=True,
        check=False,
    )
    if done.returncode:
        reason = (done.stderr.decode(errors="replace").strip().splitlines() or ["It ended without a word."])[-1]
        raise FoldwiseError(
            f"The pickle fails outside Foldwise, so it is not offered: {quoted(reason, 300)} Try other steps."
        )
    if not all(_same(ours, theirs) for ours, theirs in zip(own, pickle.loads(done.stdout), strict=True)):
        raise FoldwiseError("The pickle answers otherwise than the app does, so it is not offered. Try other steps.")
    what = "segmented" if fitted.answers else "prepared" if methods == ["transform"] else "predicted"
    return (
        f"Checked: a fresh process that cannot import Foldwise loaded the pickle, and {what} "
        f"{counted(table.rows, 'raw row')} just as the app does."
    )


def _derived(rows: Table, prepared: Table, features: list[str]) -> Table:
    """Some of the file's rows with the app's own features, which a filter may have kept them from."""
    rows, needed = replace(rows, further=prepared.further, file=prepared.file), prepared.traced(features, past=True)[1]
    with np.errstate(all="ignore"):
        return rows.deriving([_among(how, prepared) for how in needed], "probe")


def _among(how: Derivation, prepared: Table) -> Derivation:
    """Rows from all over a file are not in its order, so a lag in that order takes them as the pickle would."""
    if not isinstance(lag := how.fetch, History) or lag.time:
        return how
    past = lag.carried(prepared.looked_into(lag, prepared.derivations.index(how)).frame)
    return replace(how, function=lambda frame: lag.answers(frame, past)[how.name], fetch=None)


def _same(one: Any, other: Any) -> bool:
    if isinstance(one, pd.DataFrame) and one.select_dtypes(exclude="number").shape[1]:
        return list(one) == list(other) and all(_same(one[name], other[name]) for name in one)
    one, other = (each.toarray() if issparse(each) else np.asarray(each) for each in (one, other))
    if one.shape != other.shape:
        return False
    return bool(
        np.allclose(one, other, rtol=1e-6, atol=1e-8, equal_nan=True)
        if one.dtype.kind == "f"
        else pd.Series(one.ravel()).equals(pd.Series(other.ravel()))
    )
