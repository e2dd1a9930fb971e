"""The rows that a chart can place: those with a value on each of its axes, above zero on a log axis."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.explore.row_rule import RowRule, Rules, present


@dataclass(frozen=True)
class Drawable:
    frame: pd.DataFrame
    rules: Rules
    """What tells these rows from the rest."""
    absent: int
    """How many rows lack a finite value."""
    not_positive: int
    """How many more are at or below zero on a log axis."""


def drawable(frame: pd.DataFrame, axes: Sequence[str], logged: Collection[str]) -> Drawable:
    known, positive, rules = np.ones(len(frame), dtype=bool), np.ones(len(frame), dtype=bool), []
    for name in axes:
        values = frame[name].to_numpy()
        finite = np.isfinite(values)
        fit = finite & (values > 0) if name in logged else finite
        known &= finite
        positive &= fit
        if fit.any() and not fit.all():
            rules.append(_rule(name, values, fit, name in logged))
    kept, with_values = int(positive.sum()), int(known.sum())
    rows = frame if kept == len(frame) else frame[positive]
    return Drawable(rows, tuple(rules), len(frame) - with_values, with_values - kept)


def _rule(name: str, values: np.ndarray, fit: np.ndarray, log: bool) -> RowRule:
    if values.dtype.kind == "f" and np.isinf(values).any():
        return RowRule(name, low=float(values[fit].min()), high=float(values[fit].max()))
    return RowRule(name, low=0.0, ends="neither") if log else present(name)


def scaled(values: np.ndarray, log: bool) -> np.ndarray:
    """Where values lie along their axis."""
    return np.log10(values) if log else values


def unscaled(places: np.ndarray, log: bool) -> np.ndarray:
    return 10.0 ** np.clip(places, -323, 308) if log else places
