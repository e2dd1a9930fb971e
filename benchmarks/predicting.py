"""The pickle's `predict` on typed rows, against the same pipeline by hand. CPU time, with one thread."""

import pickle
import time
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from threadpoolctl import threadpool_limits

from benchmarks.timing import at_most
from core.export.bundle import build_bundle
from core.pipeline.dataset import dataset_of
from core.recipe.recipe import Recipe
from core.table.read import read_table
from core.table.source import Source

NUMBERS = [f"number {i}" for i in range(10)]
LEVELS = {f"category {i}": ["north", "east", "south", "west", "abroad"] for i in range(4)} | {"member": ["no", "yes"]}
RECIPE = {
    "version": 1,
    "target": "y",
    "steps": [{"kind": "impute"}, {"kind": "scale"}, {"kind": "one_hot"}],
    "model": {"kind": "logistic"},
    "cv": {"folds": 2},
}


def table(rows: int) -> pd.DataFrame:
    """As pandas types a CSV file. 3% of the cells are gaps."""
    random = np.random.default_rng(0)
    columns = {name: random.normal(size=rows).round(4) for name in NUMBERS}
    columns |= {name: random.choice(levels, rows) for name, levels in LEVELS.items()}
    y = np.where(columns[NUMBERS[0]] + random.normal(size=rows) > 0, "up", "down")
    frame = pd.DataFrame(columns).sample(frac=1, axis=1, random_state=0)
    return frame.mask(random.random(frame.shape) < 0.03).assign(y=y)


def by_hand() -> Pipeline:
    numbers = make_pipeline(SimpleImputer(strategy="median"), StandardScaler())
    levels = make_pipeline(SimpleImputer(strategy="most_frequent"), OneHotEncoder(handle_unknown="ignore"))
    columns = ColumnTransformer([("numbers", numbers, NUMBERS), ("levels", levels, list(LEVELS))])
    return make_pipeline(columns, LogisticRegression())


def main() -> None:
    rows = table(100_000)
    training, recipe = rows.head(5000), Recipe.from_data(RECIPE)
    read = read_table(Source("rows.csv", training.to_csv(index=False).encode()))
    ours = pickle.loads(build_bundle(dataset_of(read, recipe), recipe).pickled())
    theirs = by_hand().fit(training.drop(columns="y"), training["y"])
    for count, rounds in ((1, 100), (len(rows), 5)):
        X = rows.drop(columns="y").head(count).copy()
        works = [partial(work, X) for work in (ours.predict, theirs.predict, ours["front"].transform)]
        with threadpool_limits(1):
            whole, peer, front = np.min([list(map(_milliseconds, works)) for _ in range(rounds)], axis=0)
        at_most(f"predict, rows: {count:,}", (whole, peer), 2, "ms")
        print(f"  the front alone: {front / peer:.2f}× ({front:.2f} ms)")


def _milliseconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return (time.process_time() - start) * 1000
