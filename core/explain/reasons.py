"""A row's largest effects, in words."""

from typing import Any

import numpy as np
import pandas as pd

from core.explain.explainer import Effects
from core.phrases import figure, shortened
from core.table.profile import iso

_MOST_OF_THEM = 2 / 3
_OF_NUMBERS = ["low", "high", "below average", "above average"]
_OF_DATES = ["early", "late", "rather early", "rather late"]


def reasons(found: Effects, count: int) -> pd.DataFrame:
    """`reason_1` and so on, the largest effect first. A column without an effect is no reason."""
    effects = found.effects.to_numpy()
    order = np.argsort(-np.abs(effects), axis=1, kind="stable")[:, :count]
    words = np.full((len(effects), count), None, dtype=object)
    for position in np.unique(order):
        name = found.effects.columns[position]
        rows, ranks = np.nonzero((order == position) & (effects[:, [position]] != 0))
        said = _described(name, found.values[name].iloc[rows], found.typical[name])
        words[rows, ranks] = [
            f"{what}: {signed(size)}" for what, size in zip(said, effects[rows, position], strict=True)
        ]
    return pd.DataFrame(words, columns=[f"reason_{rank + 1}" for rank in range(count)], dtype="str")


def signed(effect: float) -> str:
    """Two significant digits below 1, which is as far as a probability's effect can be trusted."""
    size = abs(effect)
    return ("-" if effect < 0 else "+") + (figure(round(size)) if 100 <= size < 1e15 else f"{size:.{2 + (size >= 1)}g}")


def written(value: Any) -> str:
    if pd.isna(value):
        return "missing"
    if isinstance(value, pd.Timestamp):
        return str(iso(value))
    if isinstance(value, float):
        return figure(value) if abs(value) >= 10_000 else f"{value:.6g}"
    return shortened(" ".join(str(value).split()), 40)


def _described(name: str, values: pd.Series, typical: pd.Series) -> list[str]:
    """A number is low in the lowest third of the typical rows, and high in the highest."""
    known, texts = typical.dropna().sort_values(), [written(value) for value in values]
    if values.dtype.kind not in "fM" or known.empty or (known.nunique() <= 2 and known.isin([0, 1]).all()):
        return [f"{name} is {text}" for text in texts]
    below, up_to = (known.searchsorted(values, side) / len(known) for side in ("left", "right"))
    middle = (below + up_to) / 2
    cases = [middle < 1 - _MOST_OF_THEM, middle > _MOST_OF_THEM, values < known.mean(), values > known.mean()]
    levels = np.select(cases, _OF_DATES if values.dtype.kind == "M" else _OF_NUMBERS, "average")
    return [
        f"{name} is {text}" if gap else f"{name} {text} is {level}"
        for text, level, gap in zip(texts, levels, values.isna(), strict=True)
    ]
