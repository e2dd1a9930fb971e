"""t-SNE, on openTSNE. It is a view and never a step: it has no rule for placing a new row."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

from core.errors import FoldwiseError
from core.pipeline.dataset import Dataset
from core.progress import Progress, part_of, silent
from core.projection.space import (
    MOST_DRAWN,
    Points,
    Projection,
    left_out,
    sampled,
    scale_notes,
    space_of,
    trustworthiness,
)
from core.recipe.recipe import Recipe

MOST_ROWS = MOST_DRAWN
_REPORT_EVERY = 25


@dataclass(frozen=True)
class Tsne:
    perplexities: tuple[float, ...] = (30,)
    learning_rate: float | None = None
    start: Literal["pca", "random"] = "pca"
    seed: int = 0
    axes: int = 2
    thorough: bool = False

    @property
    def iterations(self) -> tuple[int, int]:
        """With early exaggeration, and after it."""
        return (250, 750) if self.thorough else (100, 200)


def tsne(dataset: Dataset, recipe: Recipe, settings: Tsne, progress: Progress = silent) -> dict[float, Projection]:
    """A view for each perplexity."""
    progress(0.02, "Preparing the columns")
    flow = space_of(dataset, recipe)
    kept = sampled(dataset.structure.of(dataset.train).classes, len(dataset.train), MOST_ROWS, settings.seed)
    rows, names = dataset.train[kept], [f"t-SNE {axis + 1}" for axis in range(settings.axes)]
    X, views = flow.transform(dataset, rows)[flow.named("numeric")].to_numpy(float), {}
    if len(X) < 5 or not np.ptp(X, axis=0).any():
        raise FoldwiseError("t-SNE needs at least 5 rows, and a numeric column that varies.")
    for done, wanted in enumerate(settings.perplexities):
        perplexity, notes = min(wanted, (len(X) - 1) / 3), scale_notes(flow, flow.named("numeric"))
        if perplexity < wanted:
            notes.append(f"{len(X)} rows allow a perplexity of {perplexity:.1f} at most, which was used.")
        stage = part_of(progress, done / len(settings.perplexities), (done + 1) / len(settings.perplexities))
        places = pd.DataFrame(embed(X, perplexity, settings, stage), columns=names)
        views[wanted] = Projection(
            Points(rows, places),
            len(dataset.train),
            trustworthiness(X, places, settings.seed),
            notes=tuple(notes),
            left_out=left_out(flow, flow.named("numeric")),
        )
    return views


def embed(X: np.ndarray, perplexity: float, settings: Tsne, progress: Progress = silent, jobs: int = 1) -> np.ndarray:
    from openTSNE import TSNE
    from openTSNE.affinity import PerplexityBasedNN
    from openTSNE.nearest_neighbors import Sklearn

    (early, late), total = settings.iterations, sum(settings.iterations)
    reports = iter(range(_REPORT_EVERY, total + 1, _REPORT_EVERY))

    def report(*_: Any) -> None:
        done = next(reports, total)
        progress(0.1 + 0.9 * done / total, f"Iteration {done} of {total}")

    progress(0.05, "Finding each row's neighbours")
    # Asked for by name, the index would make openTSNE import UMAP's pynndescent, which takes many seconds.
    neighbours = Sklearn(X, min(len(X) - 1, int(3 * perplexity)), n_jobs=jobs)
    spans = np.linalg.matrix_rank(X[:500] - X[0]) >= settings.axes
    model = TSNE(
        settings.axes,
        learning_rate=settings.learning_rate or "auto",
        early_exaggeration_iter=early,
        n_iter=late,
        theta=0.5 if settings.thorough else 0.8,
        initialization=settings.start if spans else "random",
        negative_gradient_method="bh",
        n_jobs=jobs,
        random_state=settings.seed,
        callbacks=report,
        callbacks_every_iters=_REPORT_EVERY,
    )
    return np.array(
        model.fit(X, affinities=PerplexityBasedNN(perplexity=perplexity, knn_index=neighbours, n_jobs=jobs))
    )
