"""Effects for the rows of the open table."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from core.evaluation.engine import noting_warnings, pool_for
from core.explain.blends import Steps, through
from core.explain.explainer import Effects, Explainer, check_explainable
from core.explain.typical import typical_rows
from core.pipeline.dataset import Dataset
from core.pipeline.fitter import Fitter
from core.pipeline.plan import STARTING
from core.pipeline.stages import order_columns
from core.progress import Progress, part_of, silent
from core.recipe.recipe import Recipe

SUMMARY_ROWS = 200


def effects_on_some_rows(dataset: Dataset, recipe: Recipe, progress: Progress = silent) -> Effects:
    """By the model that is fitted on all training rows, for a random sample of them."""
    check_explainable(len(dataset.types))
    progress(0, "Fitting")
    explained = sampled(dataset, dataset.train, SUMMARY_ROWS)
    return _by_a_fit(dataset, (recipe, dataset.train, dataset.train, explained), part_of(progress, 0.3, 1))


def effects_out_of_fold(dataset: Dataset, recipe: Recipe, rows: Sequence[int], progress: Progress = silent) -> Effects:
    """Each row by the model of the first fold that holds it out, so they add up to its out-of-fold prediction."""
    check_explainable(len(dataset.types))
    left, work = np.array(rows), []
    for train, check in dataset.folds(recipe.cv, []):
        if (held := np.isin(left, check)).any():
            work.append((recipe, train, check, left[held]))
            left = left[~held]
    done: dict[int, Effects] = {}
    progress(0, f"Fold 1 of {len(work)}")
    with pool_for(dataset) as pool:
        for position, found in pool.map(_by_a_fit, work):
            done[position] = found
            progress(len(done) / len(work), f"Fold {min(len(done) + 1, len(work))} of {len(work)}")
    parts = [done[position] for position in range(len(work))]
    together = replace(
        parts[0],
        effects=pd.concat([each.effects for each in parts], ignore_index=True),
        values=pd.concat([each.values for each in parts], ignore_index=True),
        base=np.concatenate([each.base for each in parts]),
        of=np.concatenate([each.of for each in parts]),
    )
    return together.taking(pd.Index(np.concatenate([each[-1] for each in work])).get_indexer(rows))


def sampled(dataset: Dataset, rows: np.ndarray, most: int) -> np.ndarray:
    """Under a weight role, a row is drawn as often as it counts."""
    weights, random = dataset.needing_target().weights_of(rows), np.random.default_rng(dataset.schema.seed)
    if weights is None:
        return np.sort(random.permutation(rows)[:most])
    return np.sort(random.choice(rows, most, p=weights / weights.sum()))


def effects_by(
    steps: Steps,
    dataset: Dataset,
    recipe: Recipe,
    typical: pd.DataFrame,
    among: np.ndarray,
    rows: np.ndarray,
    progress: Progress = silent,
) -> Effects:
    """By fitted steps that end in the model. `among` has the rows and their neighbours."""
    target, (*parts, (_, model)) = dataset.needing_target(), steps
    cut = [name for name, _ in parts].index(STARTING[-1]) + 1
    features = through(parts[:cut], dataset.X(among, list(order_columns(dataset, recipe))))
    classes = _class_positions(model, target.classes)
    positive = classes.index(target.positive) if target.positive in classes else None
    names = [target.names[each] for each in classes] or [target.name]
    explainer = Explainer(parts[cut:], model, typical, names, positive)
    return explainer.explain(features, pd.Index(among).get_indexer(rows), progress)


def _class_positions(model: Any, classes: Sequence[Any]) -> list[int]:
    return [classes.index(label) for label in getattr(model, "classes_", ())]


def _by_a_fit(
    dataset: Dataset, work: tuple[Recipe, np.ndarray, np.ndarray, np.ndarray], progress: Progress = silent
) -> Effects:
    recipe, train, among, rows = work
    with noting_warnings([]):
        fit = Fitter(dataset, train).fit(recipe, labelled=True)
    steps = [*fit.flow.parts, ("model", fit.estimator)]
    return effects_by(steps, dataset, recipe, typical_rows(dataset, train), among, rows, progress)
