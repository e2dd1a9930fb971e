"""A date that lies after the row's own time, and so was not yet written down then."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from core.advice.finding import Finding, figures, to_ignore
from core.advice.sample import Sample
from core.phrases import duration, listed, percent, quoted
from core.recipe.recipe import Recipe
from core.table.notation.calendar import Clock
from core.table.notation.zones import ahead

LATER = 0.05
"""The share of a column's dates that must be later."""
_FEWEST_ROWS, _MOST_TERMS = 5, 3


def later_dates(sample: Sample, recipe: Recipe) -> Iterator[Finding]:
    table, features = sample.dataset.table, sample.dataset.types
    dates = table.names("datetime")
    for time in (name for name in recipe.with_role("time") if name in dates):
        for name in (name for name in dates if name != time and time not in table.sources(name)):
            used = tuple(each for each in features if each == name or name in table.sources(each))
            if used and (found := _later(sample, name, time, _wait(sample, name, time), used)):
                yield found


def _wait(sample: Sample, name: str, time: str) -> pd.Series:
    """Where the row's time is a whole day, an hour of that day is not later."""
    dates, now = sample.frame[name], sample.frame[time]
    if (now == now.dt.normalize()).all():
        return (dates.dt.normalize() - now).dropna()
    own, other = (_offsets(sample.dataset.table.spellings[each].calendar.clock) for each in (name, time))
    if own and other and own != other:  # each keeps the hour on its own clock
        dates = dates - (ahead(np.array(own)).max() - ahead(np.array(other)).min())
    return (dates - now).dropna()


def _offsets(clock: Clock | None) -> tuple[str, ...] | None:
    """None for times that had no zone."""
    return clock.offsets if clock else ("Z",)


def _later(sample: Sample, name: str, time: str, wait: pd.Series, used: tuple[str, ...]) -> Finding | None:
    later = wait[wait > pd.Timedelta(0)]
    # A due date, which is always one of a few terms away, was fixed at the start.
    is_set = wait.nunique() <= _MOST_TERMS and len(later) == len(sample.rows)
    if is_set or len(later) < max(_FEWEST_ROWS, LATER * len(wait)):
        return None
    made = [each for each in used if each != name]
    message = (
        f"{quoted(name)} is later than the row's own time, {quoted(time)}, in {len(later):,} of the {len(wait):,} "
        f"training rows that have it ({percent(len(later) / len(wait))}), typically by "
        f"{duration(later.median().total_seconds())}. Unless it is planned ahead, it is not known at that time."
        f"{f' The model sees it through {listed(made)}.' * bool(made)}{sample.note}"
    )
    evidence = figures("Training rows", {"Later": len(later), "Not later": len(wait) - len(later)})
    return to_ignore("later_date", used, message, evidence, len(later) / len(wait))
