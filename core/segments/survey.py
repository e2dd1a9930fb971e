"""Whether a table has real groups, and how many."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score, pairwise_distances, silhouette_score
from threadpoolctl import threadpool_limits

from core.evaluation.engine import noting_warnings
from core.pipeline.dataset import Dataset
from core.pipeline.table_phase import blaming
from core.portable.common_space import common_space
from core.progress import Progress, silent
from core.projection.space import given_to, sampled
from core.recipe.recipe import Recipe, Selector, Step
from core.segments.shuffling import Shuffler
from core.steps.segment import check_rows

MOST_ROWS, MOST_TRIED = 1000, 8
SHUFFLES, RESAMPLES = 8, 6
STABLE = 0.85
_SPREADS, _LEAST_LEAD, _CLEAR_LEAD, _TIE = 4, 0.02, 0.04, 0.015


@dataclass(frozen=True)
class Survey:
    scores: pd.DataFrame
    """By the number of segments: the `silhouette`, that of the `shuffled` columns, the most that `chance` gives, and
    the `stability`."""
    rows: int
    of_rows: int

    @property
    def beyond_chance(self) -> pd.Series:
        return self.scores["silhouette"] > self.scores["chance"]

    @property
    def real(self) -> pd.Series:
        """For each number of segments that is stable and clearly beyond chance, its lead over the shuffled columns."""
        lead = self.scores["silhouette"] - self.scores["shuffled"]
        return lead[self.beyond_chance & (lead >= _CLEAR_LEAD) & (self.scores["stability"] >= STABLE)]

    @property
    def has_groups(self) -> bool:
        return not self.real.empty

    @property
    def suggested(self) -> int:
        """The finest of those that lead most. With no groups, the most stable way to slice the table."""
        if not self.has_groups:
            return int(self.scores["stability"].idxmax())
        return int(self.real.index[self.real >= self.real.max() - _TIE].max())

    @property
    def verdict(self) -> str:
        if self.has_groups:
            best = self.scores.loc[self.suggested]
            return (
                f"This table has real groups, and {self.suggested} segments suit it best: their silhouette is "
                f"{best['silhouette']:.2f}, against {best['shuffled']:.2f} for the same columns shuffled."
            )
        why = (
            "its rows fall apart a little more clearly than the same columns shuffled, but too faintly or unsteadily"
            if self.beyond_chance.any()
            else "its rows fall apart no more clearly than the same columns shuffled"
        )
        return f"This table has no real groups: {why}. Segments can still divide it, as slices of one cloud."

    def doubt(self, count: int) -> str | None:
        """About so many segments, in a table that has groups."""
        if not self.has_groups or count in self.real.index:
            return None
        if count not in self.scores.index:
            return f"More than {self.scores.index[-1]} segments were not compared with chance."
        if self.beyond_chance[count] and self.scores["stability"][count] < STABLE:
            return f"{count} segments are not stable: other rows of the same kind would be divided otherwise."
        return f"{count} segments are hardly clearer than those of the shuffled columns."


def survey(
    dataset: Dataset, earlier: Recipe, columns: Selector | tuple[str, ...], progress: Progress = silent
) -> Survey:
    """Of these columns in the training rows, after the steps of `earlier`."""
    seed = dataset.schema.seed
    drawn = sampled(None, len(dataset.train), MOST_ROWS, seed)
    rows = dataset.train if len(drawn) == len(dataset.train) else dataset.train[drawn]
    flow, _, names = given_to(Step(kind="kmeans", columns=columns), dataset, earlier, rows)
    with blaming("Segmenting the training rows" if dataset.target else "Segmenting"):
        return Survey(scores_of(flow.X[names], seed, progress), len(rows), len(dataset.train))


def scores_of(X: pd.DataFrame, seed: int, progress: Progress = silent) -> pd.DataFrame:
    check_rows(X, 2)
    with threadpool_limits(1), noting_warnings([]):
        space, shuffler = common_space(X), Shuffler(X, seed)
        places = space.transform(X).to_numpy()
        counts = range(2, max(min(MOST_TRIED, len(X) // 5, len(np.unique(places, axis=0))), 2) + 1)
        found = [_clusters(places, count, seed, 5).labels_ for count in counts]
        stability = [_stability(places, labels, count, seed) for count, labels in zip(counts, found, strict=True)]
        others = []
        for done in range(SHUFFLES):
            progress((done + 2) / (SHUFFLES + 2), "Comparing with shuffled columns")
            other = space.transform(shuffler.shuffled()).to_numpy()
            others.append(_silhouettes(other, [_clusters(other, count, seed, 2).labels_ for count in counts]))
        shuffled, spread = np.mean(others, axis=0), np.std(others, axis=0, ddof=1)
        # So few shuffles may by luck agree, so no number's spread counts as less than the mean one.
        chance = shuffled + np.maximum(_SPREADS * np.maximum(spread, spread.mean()), _LEAST_LEAD)
        scores = {"silhouette": _silhouettes(places, found), "shuffled": shuffled, "chance": chance}
    return pd.DataFrame(scores | {"stability": stability}, pd.Index(counts, name="segments"))


def _clusters(places: np.ndarray, count: int, seed: int, starts: int) -> KMeans:
    return KMeans(count, n_init=starts, random_state=seed).fit(places)


def _silhouettes(places: np.ndarray, divisions: list[np.ndarray]) -> list[float]:
    distances = pairwise_distances(places)
    return [silhouette_score(distances, each, metric="precomputed") if each.any() else 0.0 for each in divisions]


def _stability(places: np.ndarray, labels: np.ndarray, count: int, seed: int) -> float:
    """The mean adjusted Rand index between these segments and those learned from a bootstrap sample."""
    draws = np.random.default_rng(seed).integers(len(places), size=(RESAMPLES, len(places)))
    again = (_clusters(places[rows], count, seed, 3).predict(places) for rows in draws)
    return float(np.mean([adjusted_rand_score(labels, each) for each in again]))
