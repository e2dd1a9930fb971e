"""How long a row's effects take on real tables, and how close they come to those of many more walks.

`python -m benchmarks.effects svm knn` times other models.
"""

import json
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from unittest.mock import patch

import numpy as np

from benchmarks.leaks import opened
from core.explain import shapley
from core.explain.training_rows import explainer_for, features_at
from core.explain.typical import ROWS
from core.pipeline.dataset import Dataset, dataset_of
from core.pipeline.fit import fit_recipe
from core.pipeline.suggest import suggested
from core.recipe.recipe import Model, Recipe

TABLES = json.loads(Path(__file__).with_name("tables.json").read_text(encoding="utf-8"))
MANY, FINER, TOO_SLOW_FOR_MANY = 100, 20, 0.2


def recipes(kinds: Sequence[str]) -> Iterator[tuple[str, Dataset, Recipe]]:
    for entry in TABLES:
        table, recipe = opened(entry)
        recipe = suggested(dataset_of(table, recipe), recipe)
        for kind in kinds:
            made = recipe if kind == "suggested" else recipe.but(model=Model(kind=kind))
            yield f"{entry['name']}, {kind}", dataset_of(table, made), made


def measured(dataset: Dataset, recipe: Recipe) -> tuple[float, float, float]:
    """Seconds for one row, and for each of many; and a row's largest error over its largest effect, as means."""
    steps = fit_recipe(dataset, recipe, dataset.train).pipeline.steps
    explainer = explainer_for(steps, dataset, dataset.train)

    def timed(rows: np.ndarray) -> tuple[np.ndarray, float]:
        shapley.design.cache_clear()
        start = time.perf_counter()
        found = explainer.explain(features_at(steps, dataset, recipe, rows)).effects.to_numpy()
        return found, (time.perf_counter() - start) / len(rows)

    if (one := timed(dataset.test[:1])[1]) > TOO_SLOW_FOR_MANY:
        return one, np.nan, np.nan
    found, each = timed(dataset.test[:MANY])
    with patch.object(shapley, "BLENDS", FINER * len(shapley.design(len(dataset.types), ROWS).own)):
        finer = timed(dataset.test[:8])[0]
    return one, each, np.abs(found[:8] - finer).max(axis=1).mean() / np.abs(finer).max(axis=1).mean()


def main(kinds: Sequence[str] = ("suggested", "boosting", "forest")) -> None:
    for name, dataset, recipe in recipes(kinds):
        one, each, error = measured(dataset, recipe)
        verdict = "met" if one < 1 else "MISSED"
        print(
            f"{name}: one row {one:.2f} s (under 1 s: {verdict}); {1 / each:,.0f} rows a second; "
            f"the worst effect is off by {error:.1%} of the largest",
            flush=True,
        )


if __name__ == "__main__":
    main(*[sys.argv[1:]] if sys.argv[1:] else ())
