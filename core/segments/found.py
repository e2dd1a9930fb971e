"""The segments that a step gives, or the dense groups of a view, with their profiles and their map."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.cluster import HDBSCAN
from sklearn.decomposition import PCA

from core.evaluation.engine import noting_warnings
from core.explore.association import plottable
from core.phrases import listed, percent
from core.pipeline.dataset import Dataset
from core.pipeline.flow import Flow
from core.pipeline.table_phase import blaming
from core.portable.common_space import LEVEL_WEIGHT, common_space
from core.portable.segment_names import Division
from core.progress import Progress, silent
from core.projection.space import MOST_DRAWN, Points, Projection, given_to, sampled
from core.recipe.recipe import Recipe, Selector, Step
from core.segments.assigning import Assigner
from core.segments.profiles import Profile, Trait, profile, traits_of
from core.steps.catalog import STEPS
from core.steps.segment import MOST_SEGMENTS, check_rows
from core.table.table import digest_of

TYPICAL_ROWS, MEANS_KEPT = 3, 20
NO_GROUP = "In no group"


@dataclass(frozen=True, eq=False, repr=False)
class Segments:
    names: tuple[str, ...]
    codes: np.ndarray
    """For each row of the dataset's table, its segment's position, or -1 if a view has left it out."""
    profiles: tuple[Profile, ...]
    traits: tuple[Trait, ...]
    of_target: tuple[Trait, ...]
    map: Projection
    notes: tuple[str, ...]
    division: Division | None = None
    """A step's own, by which a name finds its segment."""
    lost: tuple[str, ...] = ()
    """The names that have found none."""

    @property
    def digest(self) -> str:
        return digest_of(self.names, self.map.digest, self.codes[self.map.training.rows].tobytes())

    @property
    def column(self) -> pd.Categorical:
        return pd.Categorical.from_codes(self.codes, self.names)

    def named_by(self, step: Step) -> "Segments":
        """As this step, which differs only in its names, would name them. It takes no new fit."""
        assert self.division is not None
        params = STEPS[step.kind].resolve(step.params)
        names = tuple(self.division.names(params["names"], params["named_at"]))
        return replace(self, names=names, lost=tuple(name for name in params["names"] if name not in names))

    @property
    def warnings(self) -> list[str]:
        which = "those" if self.lost[1:] else "the one"
        return [f"No segment is now like {which} that you named {listed(self.lost)}."] if self.lost else []

    def places(self) -> dict[str, dict[str, Any]]:
        """Their means in the columns that best tell them apart, by which names follow them through edits and refits."""
        assert self.division is not None
        rows, means = self.division.rows, self.division.means
        spreads = rows.std().where(rows.nunique() > 2, 1 / LEVEL_WEIGHT)
        found = {}
        for name in (means.std() / spreads).nlargest(MEANS_KEPT).index:
            digits = 3 - int(np.floor(np.log10(spreads[name])))
            found[name] = {"spread": float(f"{spreads[name]:.7g}"), "means": means[name].round(digits).tolist()}
        return found


def segments_of(
    dataset: Dataset, earlier: Recipe, step: Step, progress: Progress = silent, rows: np.ndarray | None = None
) -> Segments:
    """Of a step that follows all those of `earlier`. It learns from, and describes, the training rows or `rows`."""
    progress(0.1, "Learning the segments")
    rows = dataset.train if rows is None else rows
    assigner = Assigner.of(dataset, earlier, step, rows)
    segmenter, flow = assigner.segmenter, assigner.flow
    progress(0.4, "Putting every row into one")
    codes = assigner.codes(dataset.table)
    progress(0.7, "Describing them")
    drawn = rows[sampled(None, len(rows), MOST_DRAWN, dataset.schema.seed)]
    places = segmenter.space_.transform(flow.transform(dataset, drawn)[assigner.columns]).to_numpy()
    found = _described(
        dataset, flow, _columns_in(segmenter.space_), tuple(segmenter.names_), codes, rows, drawn, places
    )
    return replace(found, notes=assigner.notes, division=segmenter.division_).named_by(step)


def dense_groups(
    dataset: Dataset, earlier: Recipe, columns: Selector | tuple[str, ...], least: float, progress: Progress = silent
) -> Segments | str:
    """By HDBSCAN, on the rows that a map can show, or why there are none. A group has the share `least` of them."""
    progress(0.2, "Looking for dense groups")
    drawn = dataset.train[sampled(None, len(dataset.train), MOST_DRAWN, dataset.schema.seed)]
    flow, _, names = given_to(Step(kind="kmeans", columns=columns), dataset, earlier, drawn)
    with blaming("HDBSCAN"), noting_warnings([]):
        check_rows(flow.X[names], 2)
        places = (space := common_space(flow.X[names])).transform(flow.transform(dataset, drawn)[names]).to_numpy()
        size = max(round(least * len(drawn)), 3)
        labels = HDBSCAN(size, min_samples=min(size, 15), copy=True).fit_predict(places)
    if not 0 < (count := labels.max() + 1) <= MOST_SEGMENTS:
        return (
            f"HDBSCAN finds {count} groups, which is too many to describe. Ask for larger ones."
            if count
            else f"HDBSCAN finds no dense groups of {size:,} rows or more. There may be smaller ones, or none."
        )
    ranks = np.argsort(np.argsort(-np.bincount(labels[labels >= 0]), kind="stable"))
    codes = np.full(dataset.table.rows, -1, dtype=np.int8)
    codes[drawn] = np.append(ranks, count)[labels]
    titles = [f"Group {number}" for number in range(1, count + 1)] + ([NO_GROUP] if labels.min() < 0 else [])
    notes = [f"{percent(np.mean(labels < 0))} of the rows lie between the groups."] if labels.min() < 0 else []
    if len(drawn) < len(dataset.train):
        notes.append(f"This view is of a sample of {len(drawn):,} of the {len(dataset.train):,} rows.")
    return replace(
        _described(dataset, flow, _columns_in(space), tuple(titles), codes, drawn, drawn, places), notes=tuple(notes)
    )


def _columns_in(space: Any) -> list[str]:
    return [name for _, _, names in space["fill"].transformers for name in names]


def _described(
    dataset: Dataset,
    flow: Flow,
    inputs: list[str],
    names: tuple[str, ...],
    codes: np.ndarray,
    rows: np.ndarray,
    drawn: np.ndarray,
    places: np.ndarray,
) -> Segments:
    """The profiles are of `rows`. The map and the typical rows are of those `drawn`, which lie at these `places`."""
    sources = {source for name in inputs for source in flow.columns.ancestors[name]}
    columns = [name for name in plottable(dataset.table) if name in sources and name in dataset.types]
    whole, target = len(rows) == dataset.table.rows, dataset.target
    table, own = (dataset.table, codes) if whole else (dataset.table.taking(rows, "described"), codes[rows])
    traits = traits_of(table, columns, own, len(names))
    of_target = traits_of(table, [target.name], own, len(names), bool(target.classes)) if target else []
    if target and target.positive is not None:
        of_target = [each for each in of_target if each.level == target.names[target.positive]] or of_target
    gaps = dataset.table.frame[columns].iloc[drawn].isna().sum(axis=1).to_numpy()
    profiles = [
        profile(table, own, segment, traits, drawn[_typical(places, gaps, np.flatnonzero(codes[drawn] == segment))])
        for segment in range(len(names))
    ]
    axes = PCA(min(2, places.shape[1]), random_state=0)
    points = Points(drawn, pd.DataFrame(axes.fit_transform(places)).rename(columns=lambda axis: f"PC{axis + 1}"))
    seen = Projection(points, len(rows), {}, shares=axes.explained_variance_ratio_)
    return Segments(names, codes, tuple(profiles), tuple(traits), tuple(of_target), seen, ())


def _typical(places: np.ndarray, gaps: np.ndarray, own: np.ndarray) -> np.ndarray:
    """The nearest to the middle. A filled gap lies in the middle by no merit of its own, so such rows come last."""
    if not len(own):
        return own
    distances = np.linalg.norm(places[own] - places[own].mean(axis=0), axis=1)
    return own[np.lexsort([distances, gaps[own] > np.median(gaps[own])])[:TYPICAL_ROWS]]
