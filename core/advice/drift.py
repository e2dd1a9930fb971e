"""A date along which the data change, under a split that takes no notice of it."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import stats

from core.advice.finding import Finding, giving_role
from core.advice.sample import Sample, as_numbers, blocks, explained
from core.phrases import percent, quoted
from core.recipe.recipe import Recipe

PERIODS = 5
TARGET_DRIFT, FEATURE_DRIFT = 0.02, 0.1
"""The share of variance that must lie between the periods."""
_CHANCE = 0.001


def time_orders(sample: Sample, recipe: Recipe) -> Iterator[Finding]:
    table = sample.dataset.table
    if recipe.with_role("time"):
        return
    dates = [name for name in table.names("datetime")[:10] if sample.frame[name].notna().mean() > 0.95]
    found = list(filter(None, (_drift(sample, name) for name in dates)))
    yield from sorted(found, key=lambda each: -each.strength)[:1]  # there is one time role


def _drift(sample: Sample, name: str) -> Finding | None:
    table, target = sample.dataset.table, sample.dataset.needing_target()
    known = sample.frame[name].notna().to_numpy()
    period = np.unique(blocks(as_numbers(sample.frame[name])[known], PERIODS), return_inverse=True)[1]
    if len(period) < 30 or period.max() < 2:
        return None
    # A part of the date, or a row counter, follows it by construction.
    numbers = sample.numbers.loc[
        known, [each for each in sample.numbers.columns[:200] if name not in table.sources(each)]
    ]
    numbers = numbers.loc[:, ~_parts_of(sample.frame[name][known], numbers)]
    ranks = numbers.loc[:, numbers.max() > numbers.min()].rank(pct=True).fillna(0.5)
    ranks = ranks.loc[:, [not (each.is_monotonic_increasing and each.is_unique) for _, each in ranks.items()]]
    aims = sample.outcomes[known]
    series = {target.name: aims - aims.mean(axis=0)} | {
        n: (each - each.mean()).to_numpy()[:, None] for n, each in ranks.items()
    }
    shares = {each: explained(period, centred) for each, centred in series.items()}
    # The shares that chance passes once in a thousand tables.
    floors = [
        (stats.chi2.isf(_CHANCE / tests, period.max()) - period.max()) / len(period) for tests in (1, len(series))
    ]
    drifting = {
        each: share
        for each, share in shares.items()
        if share > (max(TARGET_DRIFT, floors[0]) if each == target.name else max(FEATURE_DRIFT, floors[1]))
    }
    if not drifting:
        return None
    what = target.name if target.name in drifting else max(drifting, key=drifting.__getitem__)
    message = (
        f"{'The target ' * (what == target.name)}{quoted(what)} changes along {quoted(name)}: "
        f"{percent(drifting[what])} "
        "of its variance lies between early and late rows. A random split lets the model learn from the future, "
        f"which it cannot do in use.{sample.note}"
    )
    starts = sample.frame[name][known].groupby(period).min().dt.strftime("from %Y-%m-%d")
    values, measure = _plotted(sample, what)
    evidence = pd.Series(pd.Series(values[known]).groupby(period).mean().to_numpy(), starts.to_numpy(), name=measure)
    edit = giving_role(name, "time")
    return Finding("time_order", (name,), message, evidence, "Split by time", edit, drifting[what])


def _parts_of(dates: pd.Series, numbers: pd.DataFrame) -> np.ndarray:
    """Which of the numbers the file itself has taken from the date."""
    on = dates.dt
    parts = on.year, on.quarter, on.month, on.isocalendar().week, on.day_of_year, on.year * 100 + on.month
    values = numbers.to_numpy(float)
    return np.any([(values == part.to_numpy(float)[:, None]).mean(axis=0) > 0.9 for part in parts], axis=0)


def _plotted(sample: Sample, name: str) -> tuple[np.ndarray, str]:
    target = sample.dataset.needing_target()
    if name == target.name and target.classes:
        shown = int(np.bincount(sample.y).argmax()) if target.positive is None else target.positive
        return sample.y == shown, f"Share of {target.names[shown]}"
    return as_numbers(sample.frame[name]), f"Mean {name}"
