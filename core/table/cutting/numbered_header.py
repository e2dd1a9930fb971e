"""A header of wavelengths, depths or dates, which looks like a row of data."""

import re
from itertools import pairwise

import numpy as np

from core.phrases import quoted
from core.table.cutting.rows import Row
from core.table.rules import Guess

_DATE = re.compile(r"\d[-/:年]\d|\d\.\d\d?\.\d|\d[- ][a-z]{3}|[a-z]{3} \d|^(19|20)\d\d[01]\d[0-3]\d$", re.IGNORECASE)
_BEYOND_CHANCE = 8
"""So many numbers are not evenly spaced by chance."""
_MOST_BAND = 20_000
"""Larger numbers that are merely in order may be a growing total."""
_DRIFT = 0.15
"""By how much rounding, or a spectrometer, makes even steps differ."""


def numbered_header(row: Row, below: list[Row], valued: set[int], wanted: bool) -> Guess | None:
    columns = sorted(at for at in valued if at < 100 and row.cell(at))
    names, body = [row.cell(at) for at in columns], [[other.cell(at) for at in columns] for other in below[:30]]
    if len(names) < 2 or len(set(names)) < len(names) or not body:
        return None
    if not (what := _dates_over_numbers(names, body) or _scale(names, body, wanted)):
        return None
    return Guess(
        "numbered_header",
        f"line {row.line} holds {what} from {quoted(names[0])} to {quoted(row.cell(max(valued)) or names[-1])}, "
        "unlike the rows below",
        "it was taken as the header",
        "Use it as the header",
        "Read it as data",
        check=len(names) < 4 or what == "numbers in order",
    )


def _dates_over_numbers(names: list[str], body: list[list[str]]) -> str | None:
    dated = all(map(_DATE.search, names)) and not any(_DATE.search(cell) for cells in body for cell in cells)
    return "dates or times" if dated else None


def _scale(names: list[str], body: list[list[str]], wanted: bool) -> str | None:
    scale = _numbers(names)
    if len(scale) < 3 or not _in_order(scale):
        return None
    rows = np.ma.masked_invalid([_numbers(cells) for cells in body])
    least, most = rows.min(axis=0), rows.max(axis=0)
    apart = ((scale < 2 * least - most) | (scale > 2 * most - least)).filled(False).mean() if len(body) > 3 else 0
    uneven = _unevenness(scale)
    if uneven > _DRIFT:
        ordered = np.mean([_in_order(row) for row in rows.data])
        are_bands = apart == 1 and len(scale) > 3 and np.abs(scale).max() < _MOST_BAND
        return "numbers in order" if are_bands and ordered < 0.5 else None
    if np.mean([_unevenness(row) <= uneven + 1e-6 for row in rows.data]) > 0.3:
        return None
    kinds = np.median([len(set(column)) for column in zip(*body, strict=True)])
    by_chance = len(scale) < _BEYOND_CHANCE and (uneven > 1e-6 or kinds ** (len(scale) - 2) < 500)
    return "evenly spaced numbers" if apart > 0.5 or not by_chance or wanted else None


def _numbers(cells: list[str]) -> np.ndarray:
    plain = re.compile(r"-?[0-9]{1,15}([.,][0-9]+)?([eE][-+]?[0-9]{1,2})?")
    return np.array([float(cell.replace(",", ".")) if plain.fullmatch(cell) else np.nan for cell in cells])


def _in_order(numbers: np.ndarray) -> bool:
    return all(a < b for a, b in pairwise(numbers)) or all(a > b for a, b in pairwise(numbers))


def _unevenness(numbers: np.ndarray) -> float:
    """How far a step differs from the usual one, as a share of that."""
    steps = np.diff(numbers)
    return float(np.abs(steps / np.median(steps) - 1).max()) if _in_order(numbers) else np.inf
