"""Effects for the rows of the open table."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from core.errors import FoldwiseError
from core.evaluation.engine import noting_warnings, pool_for
from core.explain.blends import Steps, through
from core.explain.explainer import Effects, Explainer, check_explainable
from core.explain.typical import DRAWS, typical_draws
from core.phrases import quoted
from core.pipeline.dataset import Dataset
from core.pipeline.fitter import Fitter
from core.pipeline.plan import STARTING
from core.pipeline.stages import order_columns
from core.progress import Progress, part_of, silent
from core.recipe.recipe import Recipe

SUMMARY_ROWS, _CENTRED_ON = 200, 5000


def effects_on_some_rows(
    dataset: Dataset, recipe: Recipe, of: str | None = None, progress: Progress = silent
) -> Effects:
    """By the model that is fitted on all training rows, for a random sample of them."""
    check_explainable(len(dataset.types))
    progress(0, "Fitting")
    explained = _sampled(dataset, dataset.train, SUMMARY_ROWS)
    return _by_a_fit(dataset, _Work(recipe, dataset.train, dataset.train, explained, of), part_of(progress, 0.3, 1))


def effects_out_of_fold(dataset: Dataset, recipe: Recipe, rows: Sequence[int], progress: Progress = silent) -> Effects:
    """Each row by the model of the first fold that holds it out, so they add up to its out-of-fold prediction."""
    check_explainable(len(dataset.types))
    left, work = np.array(rows), []
    for train, check in dataset.folds(recipe.cv, []):
        if (held := np.isin(left, check)).any():
            work.append(_Work(recipe, train, check, left[held]))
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
    return together.taking(pd.Index(np.concatenate([each.rows for each in work])).get_indexer(rows))


def _sampled(dataset: Dataset, rows: np.ndarray, most: int) -> np.ndarray:
    """Under a weight role, a row is drawn as often as it counts."""
    weights, random = dataset.needing_target().weights_of(rows), np.random.default_rng(dataset.schema.seed)
    if weights is None:
        return np.sort(random.permutation(rows)[:most])
    return np.sort(random.choice(rows, most, p=weights / weights.sum()))


def explainer_for(steps: Steps, dataset: Dataset, rows: np.ndarray, of: str | None = None) -> Explainer:
    """For steps that were fitted on these rows, and end in a model that answers in the target's labels.

    `of` names a class to explain in place of the usual one.
    """
    target, (*parts, (_, model)), cut = dataset.needing_target(), steps, _start(steps)
    classes = [target.classes.index(label) for label in getattr(model, "classes_", ())]
    wanted = target.positive if of is None else target.names.index(of)
    if of is not None and wanted not in classes:
        raise FoldwiseError(f"No training row is of the class {quoted(of)}. Choose another.")
    names, some = [target.names[each] for each in classes] or [target.name], rows[:: -(-len(rows) // _CENTRED_ON)]
    explainer = Explainer(
        parts[cut:], model, typical_draws(dataset, rows), names, classes.index(wanted) if wanted in classes else None
    )
    return explainer.centred(DRAWS, through(parts[cut - 1 : cut], dataset.X(some)), target.weights_of(some))


def features_at(steps: Steps, dataset: Dataset, recipe: Recipe, rows: np.ndarray) -> pd.DataFrame:
    """As the explainer takes them."""
    return through(steps[: _start(steps)], dataset.X(rows, list(order_columns(dataset, recipe))))


def _start(steps: Steps) -> int:
    return [name for name, _ in steps].index(STARTING[-1]) + 1


class _Work(NamedTuple):
    recipe: Recipe
    train: np.ndarray
    among: np.ndarray
    """The rows and their neighbours."""
    rows: np.ndarray
    of: str | None = None


def _by_a_fit(dataset: Dataset, work: _Work, progress: Progress = silent) -> Effects:
    with noting_warnings([]):
        fit = Fitter(dataset, work.train).fit(work.recipe, labelled=True)
    steps = [*fit.flow.parts, ("model", fit.estimator)]
    features, positions = (
        features_at(steps, dataset, work.recipe, work.among),
        pd.Index(work.among).get_indexer(work.rows),
    )
    return explainer_for(steps, dataset, work.train, work.of).explain(features, positions, progress)
