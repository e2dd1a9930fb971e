"""Comparing imputers: hide values that are known, and see how close each method comes."""

import warnings
from dataclasses import dataclass, field, replace

import numpy as np

from core.errors import FoldwiseError
from core.phrases import quoted
from core.pipeline.dataset import Dataset
from core.pipeline.flow import Flow
from core.progress import Progress, silent
from core.recipe.recipe import Step

MOST_ROWS = 10_000
MOST_COLUMNS = 30
HIDDEN_SHARE = 0.2

_METHODS = {
    "Mean": Step(kind="impute", params={"strategy": "mean"}),
    "Median": Step(kind="impute", params={"strategy": "median"}),
    "Most frequent": Step(kind="impute", params={"strategy": "most_frequent"}),
    "k-NN": Step(kind="impute_knn"),
    "Iterative": Step(kind="impute_iterative"),
    "Interpolation, file order": Step(kind="interpolate"),
}


@dataclass(frozen=True)
class Comparison:
    column: str
    rows: np.ndarray = field(repr=False)
    """The training rows used, as positions in the table."""
    hidden: np.ndarray = field(repr=False)
    """Positions among those rows."""
    of_rows: int
    truth: np.ndarray = field(repr=False)
    guesses: dict[str, np.ndarray] = field(repr=False)

    def rmse(self, method: str) -> float:
        return float(np.sqrt(np.mean((self.guesses[method] - self.truth) ** 2)))

    def mae(self, method: str) -> float:
        return float(np.mean(np.abs(self.guesses[method] - self.truth)))


def compare_imputers(dataset: Dataset, column: str, progress: Progress = silent) -> Comparison:
    """On training rows, with the numeric features most correlated with the column; the target takes no part."""
    random = np.random.default_rng(dataset.schema.seed)
    rows = np.sort(random.permutation(dataset.train)[:MOST_ROWS])
    flow = Flow.of(dataset, rows)
    values = flow.X[column].to_numpy()
    known = np.flatnonzero(~np.isnan(values))
    if len(known) < 5:
        raise FoldwiseError(f"{quoted(column)} has fewer than 5 known values in the training rows. Choose another.")
    hidden = np.sort(random.choice(known, max(int(len(known) * HIDDEN_SHARE), 2), replace=False))
    flow = replace(flow, X=flow.X.assign(**{column: np.where(np.isin(np.arange(len(rows)), hidden), np.nan, values)}))

    guesses = {}
    with warnings.catch_warnings(action="ignore", category=UserWarning), np.errstate(all="ignore"):
        closeness = flow.X[flow.named("numeric")].corrwith(flow.X[column]).abs().fillna(0)
        helpers = tuple({column, *closeness.nlargest(MOST_COLUMNS).index})
        for done, (name, step) in enumerate(_METHODS.items()):
            progress(done / len(_METHODS), name)
            filled = flow.then(None, step.but(columns=helpers))
            filled = filled.following(filled.plan.filled(filled.plan.columns))
            guesses[name] = filled.X[column].to_numpy()[hidden]
    return Comparison(column, rows, hidden, len(dataset.train), values[hidden], guesses)
