"""A column that exists only after the outcome: one of its values, or its being filled in, settles a class."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.advice.finding import Finding, figures, leak
from core.advice.sample import Sample
from core.phrases import figure, percent, quoted

COVERS, COVERS_IF_FILLED, COVERS_IF_RARE = 0.5, 0.25, 0.1
"""The share of a class that the rule must cover; less, if it is about a gap, a zero or a "none"; and less again, if it
is then flawless for a class of the minority."""
LIKELIER = 40
"""How many times as often the rule must hold in the class as outside it."""
RIGHT = 0.95
"""The share of the rule's rows that must be of the class."""
_FEWEST_ROWS, _MOST_VALUES = 20, 12
_Condition = tuple[str, bool, np.ndarray, list[np.ndarray]]
"""In words, whether it is about a gap or a zero, its rows, and the rows with the next numbers."""


@dataclass(frozen=True)
class _Rule:
    condition: str
    outcome: str
    about_absence: bool
    hits: int
    misses: int
    inside: int
    """The rows of the class."""
    outside: int

    @property
    def covers(self) -> float:
        return self.hits / self.inside

    @property
    def settles(self) -> bool:
        flawless = self.about_absence and not self.misses and self.inside < self.outside
        return (
            self.hits >= max(_FEWEST_ROWS // 2 if flawless else _FEWEST_ROWS, RIGHT * (self.hits + self.misses))
            and self.covers >= (COVERS_IF_RARE if flawless else COVERS_IF_FILLED if self.about_absence else COVERS)
            and self.covers * self.outside >= LIKELIER * max(self.misses, 0.5)
        )


def value_leak(sample: Sample, name: str) -> Finding | None:
    rules = [rule for rule in _rules(sample, name) if rule.settles]
    if not rules:
        return None
    rule = max(rules, key=lambda each: (each.covers - 2 * each.misses / each.outside, each.about_absence))
    rows, others = rule.hits + rule.misses, rule.inside + rule.outside - rule.hits - rule.misses
    message = (
        f"Where {quoted(name)} {rule.condition}, the target is {rule.outcome} in {rule.hits:,} of {rows:,} training "
        f"rows. They are {percent(rule.covers)} of all the rows with that outcome. If the column is only known once "
        f"the outcome is, the score is a lie.{sample.note}"
    )
    shares = {f"Where it {rule.condition}": rule.hits / rows, "Elsewhere": (rule.inside - rule.hits) / others}
    return leak((name,), message, figures(f"Share that is {rule.outcome}", shares), rule.covers)


def _rules(sample: Sample, name: str) -> Iterator[_Rule]:
    gaps, values = list(_gaps(sample.frame[name])), list(_values(sample.frame[name]))
    searches = [(*each, gaps + values) for each in _classes(sample)]
    # An island may rule a species out, but a gap has no such honest reason.
    searches += [(*each, gaps) for each in _each_against_the_rest(sample) if gaps]
    for codes, outcomes, conditions in searches:
        sizes = np.bincount(codes, minlength=len(outcomes))
        for condition, about_absence, holds, beside in conditions:
            counts = np.bincount(codes[holds], minlength=len(outcomes))
            best = int(counts.argmax())
            hits, inside = int(counts[best]), int(sizes[best])
            misses, outside = int(counts.sum()) - hits, len(codes) - inside
            elsewhere = (inside - hits) / max(len(codes) - hits - misses, 1)
            # The end of a slope, as the mildest grade is, settles a class too. But its neighbours nearly do as well.
            if not any((codes[rows] == best).mean() > (1 + elsewhere) / 2 for rows in beside):
                yield _Rule(condition, outcomes[best], about_absence, hits, misses, inside, outside)


def _classes(sample: Sample) -> Iterator[tuple[np.ndarray, list[str]]]:
    """A number that is often 0, as hours of work are, has two."""
    target = sample.dataset.needing_target()
    if target.classes:
        yield sample.y, [quoted(name) for name in target.names]
    if target.name in sample.amounts and len(target.classes) != 2:
        some = sample.amounts[target.name] != 0
        if some.mean() <= 0.95:
            yield some.astype(int), ["0", "not 0"]


def _each_against_the_rest(sample: Sample) -> Iterator[tuple[np.ndarray, list[str]]]:
    names = sample.dataset.needing_target().names
    if 2 < len(names) <= _MOST_VALUES:
        for code, name in enumerate(map(quoted, names)):
            yield (sample.y != code).astype(int), [name, f"not {name}"]


def _gaps(column: pd.Series) -> Iterator[_Condition]:
    if not (known := column.notna().to_numpy()).all():
        yield from (("is missing", True, ~known, []), ("is filled in", True, known, []))


def _values(column: pd.Series) -> Iterator[_Condition]:
    known = column.notna().to_numpy()
    codes, values = pd.factorize(column, sort=column.dtype.kind == "f")
    counts = np.bincount(codes[known], minlength=len(values))
    for code in np.argsort(-counts, kind="stable")[:_MOST_VALUES]:
        if counts[code] >= _FEWEST_ROWS:
            value = values[code]
            text = figure(value) if isinstance(value, float) else quoted(value)
            zero = isinstance(value, float) and value == 0 and len(values) > _MOST_VALUES
            yield f"is {text}", zero, codes == code, _beside(codes, counts, code) if isinstance(value, float) else []
            none = len(values) > 3 and counts[code] > known.sum() / 2
            yield f"is not {text}", zero or none, known & (codes != code), []


def _beside(codes: np.ndarray, counts: np.ndarray, code: int) -> list[np.ndarray]:
    """The nearest rows below and above, on each side that has enough of them."""
    sides = []
    for nearest in (np.arange(code)[::-1], np.arange(code + 1, len(counts))):
        enough = np.searchsorted(counts[nearest].cumsum(), _FEWEST_ROWS // 2)
        if enough < len(nearest):
            sides.append(np.isin(codes, nearest[: enough + 1]))
    return sides
