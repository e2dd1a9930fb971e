"""t-SNE and backward selection against scikit-learn's: `python -m benchmarks.projections`."""

import os
import time
from collections.abc import Iterator

import numpy as np
from sklearn.datasets import load_breast_cancer, load_digits, make_classification
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.manifold import TSNE, trustworthiness
from sklearn.model_selection import StratifiedKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.timing import report, side_by_side
from core.portable.selection.sequential import by_neighbours, search_subsets
from core.projection.tsne import Tsne, embed

ROWS, SAME_QUALITY = 10_000, 0.001


def tables() -> Iterator[tuple[str, np.ndarray, int]]:
    random, digits = np.random.default_rng(0), load_digits().data
    yield "digits with noise", digits[random.integers(len(digits), size=ROWS)] + random.normal(0, 2, (ROWS, 64)), 0
    clusters = make_classification(ROWS, 30, n_informative=12, n_classes=8, class_sep=2.5, random_state=1)[0]
    yield "clusters", clusters, 1


def compare_tsne(name: str, X: np.ndarray, seed: int) -> None:
    """At equal quality: scikit-learn gets the fewest iterations with which it is as trustworthy."""
    start = time.perf_counter()
    places = embed(X, 30, Tsne(seed=seed), jobs=os.cpu_count() or 1)
    ours, trust = time.perf_counter() - start, trustworthiness(X, places)
    for iterations in (300, 400, 500, 750, 1000):
        start = time.perf_counter()
        places = TSNE(max_iter=iterations, random_state=seed).fit_transform(X)
        theirs, reached = time.perf_counter() - start, trustworthiness(X, places)
        if reached >= trust - SAME_QUALITY:
            break
    what = f"t-SNE on {name}, against {iterations} iterations; trustworthiness {trust:.4f} against {reached:.4f}"
    report(what, (ours, theirs))


def compare_selection() -> None:
    X, y = load_breast_cancer(return_X_y=True)
    splits, judge = list(StratifiedKFold(5).split(X, y)), make_pipeline(StandardScaler(), KNeighborsClassifier())
    times = side_by_side(
        lambda: search_subsets(
            [by_neighbours(X, np.arange(X.shape[1]), y, split, True) for split in splits], X.shape[1], False, 10
        ),
        lambda: SequentialFeatureSelector(judge, n_features_to_select=10, direction="backward").fit(X, y),
        rounds=1,
    )
    report("Backward selection, 30 columns to 10, against SequentialFeatureSelector", times, 2)


def main() -> None:
    compare_selection()
    for table in tables():
        compare_tsne(*table)


if __name__ == "__main__":
    main()
