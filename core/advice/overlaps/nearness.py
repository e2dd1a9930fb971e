"""Whether test rows lie nearer to training rows than the table's shape explains. No test row's target is read."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from core.advice.sample import Sample, outcomes
from core.portable.near_duplicates import as_points

TOLERANCES = (0, 0.02, 0.05, 0.1, 0.2, 0.4)
"""In standard deviations."""
CROWD = 8
"""A row with more near copies than this lies in a cluster, or has common values."""
_MOST_COLUMNS, _MOST_TRAINING, _MOST_TESTED, _MOST_CELLS = 30, 5000, 400, 25_000_000


@dataclass(frozen=True)
class Near:
    """The terms are those of the step `drop_near_duplicates`."""

    columns: tuple[str, ...]
    tolerance: float
    differing: int
    tested: int
    pairs: np.ndarray
    """The test rows that have a near copy and, below them, the copies."""
    chance: float

    @property
    def excess(self) -> float:
        return len(self.pairs.T) - self.chance


def near_copies(sample: Sample) -> Near | None:
    names = _compared(sample)
    worded = any(sample.dataset.types[name] == "text" for name in names)
    if len(names) < 3 and not worded:
        return None
    train, test = _neighbourhood(sample, names)
    if len(train) < 30 or not len(test):
        return None
    random, most = np.random.default_rng(0), min(_MOST_TESTED, _MOST_CELLS // len(train) // len(names))
    test = random.permutation(test)[:most]
    points = as_points(sample.dataset.table.frame[names].iloc[np.append(train, test)], sample.frame)
    known, tested = np.split(points.clip(-1e30, 1e30).astype(np.float32), [len(train)])
    found = [
        Near(tuple(names), tolerance, differing, len(test), np.array([test[copied], train[copies]]), chance)
        for tolerance, differing, copied, copies, chance in _beyond_chance(_largest_differences(tested, known), worded)
    ]
    if not found:
        return None
    best = _best(found)
    asked = random.permutation(len(train))[:most]
    return best if _flatters(best, known, asked, outcomes(sample.dataset, train)) else None


def _best(found: list[Near]) -> Near:
    """The strictest that takes in nearly all the copies; or the next tolerance, for the rest, if it costs nothing."""
    most = max(each.excess for each in found)
    best, *later = (each for each in found if each.excess >= 0.97 * most)
    wider = later[0] if later and best.tolerance and later[0].differing == best.differing else best
    return wider if wider.excess > best.excess - 0.5 else best


def _compared(sample: Sample) -> list[str]:
    """The most varied features, but for those in which even a copy differs, such as a serial number or a time stamp."""
    frame = sample.frame[list(sample.dataset.types)[:200]]
    counts = {name: column.nunique(dropna=False) for name, column in frame.items()}

    def is_stamp(name: str) -> bool:
        if counts[name] < len(frame):
            return False
        values = frame[name].to_numpy()
        return frame[name].dtype.kind == "M" or (values.dtype.kind == "f" and bool((values.round() == values).all()))

    varied = sorted(
        (name for name in counts if counts[name] > 1 and not is_stamp(name)), key=lambda name: -counts[name]
    )
    return [name for name in counts if name in varied[:_MOST_COLUMNS]]


def _neighbourhood(sample: Sample, names: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """Of a long table, the rows on one side of some columns' medians: a random sample would part the copies."""
    (train, test), frame = sample.sides, sample.dataset.table.frame
    numbers_first = sorted(names, key=lambda name: frame[name].dtype.kind not in "fM")
    for turn, name in enumerate(numbers_first * 4):
        if len(train) <= _MOST_TRAINING:
            break
        column = frame[name]
        values = column.to_numpy() if column.dtype.kind in "fM" else column.array.codes
        taken = values[train]
        middle = np.sort(taken[:: len(taken) // 1000])[500]
        side = np.less_equal if turn % 2 else np.greater_equal
        if (kept := side(taken, middle)).sum() >= _MOST_TRAINING / 4:
            train, test = train[kept], test[side(values[test], middle)]
    return train[:_MOST_TRAINING], test


def _largest_differences(rows: np.ndarray, others: np.ndarray) -> np.ndarray:
    """For each row and each other, the four largest differences between their cells, the largest first."""
    largest, columns = np.zeros((4, len(rows), len(others)), np.float32), np.ascontiguousarray(others.T)
    size = max(30_000 // len(others), 1)  # so many rows stay in the processor's cache
    for start in range(0, len(rows), size):
        part = largest[:, start : start + size]
        for mine, theirs in zip(rows[start : start + size].T, columns, strict=True):
            difference = np.abs(mine[:, None] - theirs)
            for place in part:
                smaller = np.minimum(place, difference)
                np.maximum(place, difference, out=place)
                difference = smaller
    return largest


def _beyond_chance(largest: np.ndarray, worded: bool) -> Iterator[tuple[float, int, np.ndarray, np.ndarray, float]]:
    """Each tolerance and count of differing cells that gives too many copies: the rows, their copies, and chance.

    Rows that are near by chance have more neighbours a little further off, or with one more differing cell. Copies
    stand alone. Chance does not write the same free text twice, so rows that are `worded` need only be no crowd.
    """
    nearest, fewest = largest[:2].min(axis=2), max(5, 0.02 * largest.shape[1])
    for differing in (0, 1):
        for tolerance in TOLERANCES:
            if np.count_nonzero(nearest[differing] <= tolerance) < fewest:
                continue
            near = _within(largest[differing], tolerance)
            crowded, copied = near > CROWD, np.flatnonzero((near > 0) & (near <= CROWD))
            if 3 * crowded.sum() > len(copied):
                break
            cells = [_within(largest[differing + more], tolerance) for more in (1, 2)]
            reach = [_within(largest[differing], times * tolerance) for times in (2, 4)]
            chance = crowded.sum() + max(
                _expected((one - near)[~crowded], (two - one)[~crowded]) for one, two in (cells, reach)
            )
            if worded and not differing:
                chance = crowded.sum()
            if len(copied) >= max(fewest, 3 * chance + 3 * np.sqrt(chance)):
                yield tolerance, differing, copied, largest[differing][copied].argmin(axis=1), float(chance)


def _within(differences: np.ndarray, tolerance: float) -> np.ndarray:
    return (differences <= tolerance).view(np.uint8).sum(axis=1, dtype=np.int16).astype(int)


def _expected(ring: np.ndarray, outer: np.ndarray) -> float:
    """How many rows would have a neighbour inside a ring, if neighbours thinned out as they do from the outer ring."""
    thinning = min(ring.sum() / max(outer.sum() - ring.sum(), 1), 1)
    return float(-np.expm1(-thinning * ring).sum())


def _flatters(near: Near, points: np.ndarray, asked: np.ndarray, aims: np.ndarray) -> bool:
    """Whether a training row's near copy tells its target far better than its other nearest rows do."""
    largest = _largest_differences(points[asked], points)[near.differing]
    largest[np.arange(len(asked)), asked] = np.inf
    counts, errors = _within(largest, near.tolerance), []
    for place in np.flatnonzero((counts > 0) & (counts <= CROWD))[:200]:
        row, copies = asked[place], largest[place] <= near.tolerance
        distances = np.minimum(np.abs(points - points[row]), 2).sum(axis=1)
        distances[copies], distances[row] = np.inf, np.inf
        errors.append(
            [((aims[rows] - aims[row]) ** 2).sum(axis=1).mean() for rows in (copies, distances.argsort()[:5])]
        )
    if len(errors) < 5:
        return False
    by_copies, by_others = np.mean(errors, axis=0)
    gain = (by_others - by_copies) * near.pairs.shape[1] / near.tested
    return bool(3 * by_copies <= by_others and gain > 0.005 * aims.var(axis=0).sum())
