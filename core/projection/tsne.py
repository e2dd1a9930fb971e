"""t-SNE, on openTSNE. It is a view and never a step: it has no rule for placing a new row."""

import logging
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from core.errors import FoldwiseError
from core.pipeline.dataset import Dataset
from core.progress import Progress, silent
from core.projection.space import MOST_DRAWN, Projection, remarks, sampled, space_of
from core.recipe.recipe import Recipe

MOST_ROWS = MOST_DRAWN
_EARLY, _LATE, _REPORT_EVERY = 125, 275, 25


@dataclass(frozen=True)
class Tsne:
    perplexity: float = 30
    seed: int = 0


def tsne(dataset: Dataset, recipe: Recipe, settings: Tsne, progress: Progress = silent) -> Projection:
    progress(0.02, "Preparing the columns")
    flow = space_of(dataset, recipe)
    kept = sampled(dataset.structure.of(dataset.train).classes, len(flow.X), MOST_ROWS, settings.seed)
    X, notes = flow.X[flow.named("numeric")].iloc[kept].to_numpy(float), remarks(flow)
    if len(X) < 5 or not np.ptp(X, axis=0).any():
        raise FoldwiseError("t-SNE needs at least 5 rows, and a numeric column that varies.")
    perplexity = min(settings.perplexity, (len(X) - 1) / 3)
    if perplexity < settings.perplexity:
        notes.append(f"{len(X)} rows allow a perplexity of {perplexity:.1f} at most, which was used.")
    coordinates = pd.DataFrame(embed(X, perplexity, settings.seed, progress), columns=["t-SNE 1", "t-SNE 2"])
    return Projection(dataset.train[kept], coordinates, len(flow.X), notes=tuple(notes))


def embed(X: np.ndarray, perplexity: float, seed: int, progress: Progress = silent) -> np.ndarray:
    from openTSNE import TSNE

    logging.getLogger("openTSNE").setLevel(logging.ERROR)
    reports = iter(range(_REPORT_EVERY, _EARLY + _LATE + 1, _REPORT_EVERY))

    def report(*_: Any) -> None:
        done = next(reports, _EARLY + _LATE)
        progress(0.1 + 0.9 * done / (_EARLY + _LATE), f"Iteration {done} of {_EARLY + _LATE}")

    progress(0.05, "Finding each row's neighbours")
    model = TSNE(
        perplexity=perplexity,
        early_exaggeration_iter=_EARLY,
        n_iter=_LATE,
        initialization="pca" if np.linalg.matrix_rank(X[:500] - X[0]) > 1 else "random",
        neighbors="exact",
        negative_gradient_method="bh",
        random_state=seed,
        callbacks=report,
        callbacks_every_iters=_REPORT_EVERY,
    )
    return np.array(model.fit(X))
