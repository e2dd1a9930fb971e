"""A target that is arithmetic on a few columns: a total and its parts, a rate, the days between two dates."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.advice.finding import Finding, figures, leak, to_ignore
from core.advice.leaks.formula import Formula
from core.advice.leaks.regression import HOLDS_IN, forward, sparse_fit, spread, typical
from core.advice.leaks.terms import Numbers, Term, clock_times, each_as, matrix, pairs, rates
from core.advice.sample import Sample
from core.phrases import figure, quoted
from core.recipe.recipe import Recipe

CLOSE, CLOSE_IF_PLAIN = 0.05, 0.12
"""How far a formula may be off, as a share of the target's spread; more, if all its coefficients are 1 or −1."""
ALONE_HOLDS_IN, COARSE_HOLDS_IN = 0.85, 0.95
"""Last year's figure is often this year's, and a target of a few values often equals a formula by chance."""
MOST_TERMS, MOST_PAIRED = 30, 20
_EXACT = 0.003
_MOST_ROWS, _FEWEST_ROWS, _ROWS_A_TERM, _MOST_GAPPY, _MOST_LATE = 500, 24, 4, 6, 4


@dataclass(frozen=True)
class _Tested:
    formula: Formula
    errors: np.ndarray
    """In all the rows that it speaks of."""
    error: float
    """The typical one, as a share of the target's spread."""
    allowed: float

    @property
    def cost(self) -> float:
        """A formula with more columns, more terms or cruder figures must be much closer."""
        formula = self.formula
        crooked = sum(abs(each) not in (0.5, 1, 2) for each in formula.coefficients) + (formula.left.pattern != "{}")
        return max(self.error, 1e-6) * 3 ** len(formula.columns) * 2 ** len(formula.terms) * 1.5**crooked


def formula_leak(sample: Sample, names: Sequence[str]) -> Finding | None:
    target = sample.dataset.needing_target().name
    if len(sample.dataset.schema.classes) == 2 or not (found := _best(sample, sample.amounts, target, names)):
        return None
    columns, sentence, evidence = _told(sample, found)
    return leak(columns, f"{sentence} A model only has to do the arithmetic.{sample.note}", evidence, 1)


def late_parts(sample: Sample, recipe: Recipe) -> Iterator[Finding]:
    """Features from which a column that comes too late can be worked out. One of them is then late too."""
    names = sample.likeliest if recipe.too_late else []
    for late in (name for name in recipe.too_late[-_MOST_LATE:] if name in sample.frame):
        found = _best(sample, sample.amounts | sample.amounts_of([late]), late, names)
        if found and found.error <= _EXACT:  # a timetable comes close to the true time, and is known
            columns, sentence, evidence = _told(sample, found)
            message = f"{sentence} So the model can work out {quoted(late)}, which comes too late.{sample.note}"
            yield to_ignore("late_parts", columns, message, evidence)
            names = [name for name in names if name not in columns]


def _best(sample: Sample, amounts: Numbers, target: str, names: Sequence[str]) -> _Tested | None:
    names = [name for name in names if name in amounts and _varies(amounts[name])]
    if target not in amounts or not names:
        return None
    found: list[_Tested] = []
    for tested in _formulas(amounts, target, names, sample.dataset.table.names("datetime")):
        found.append(tested)
        if tested.error < 1e-9 and len(tested.formula.columns) == 1:
            break
    return min(found, key=lambda each: each.cost, default=None)


def _varies(values: np.ndarray) -> bool:
    """A column that is 1 or empty varies too, since a gap may count as 0."""
    return bool(np.ptp(np.nan_to_num(values)))


def _told(sample: Sample, found: _Tested) -> tuple[tuple[str, ...], str, pd.Series]:
    """Its columns, a sentence, and its counts."""
    formula, errors = found.formula.in_order(list(sample.frame)), found.errors
    within = 1e-3 * found.allowed
    how = "exactly"
    if found.error > 1e-5 or np.mean(errors <= within) < np.mean(errors <= found.allowed) - 0.1:
        within = float(f"{1.5 * np.quantile(errors[errors <= found.allowed], 0.99):.1g}")
        how = f"to within {figure(100 * within)}%" if formula.left.is_log else f"to within {figure(within)}"
    right = int((errors <= within).sum())
    which = " in which it can be worked out" if len(errors) < len(sample.rows) else ""
    sentence = f"{formula.text}, {how}, in {right:,} of {len(errors):,} training rows{which}."
    evidence = figures("Training rows", {"The formula holds": right, "It does not": len(errors) - right})
    return formula.columns, sentence, evidence


def _formulas(amounts: Numbers, target: str, names: Sequence[str], dates: Sequence[str]) -> Iterator[_Tested]:
    """Sought among all rows, and then among those where a likely column has no gap."""
    y = amounts[target]
    values, counts = np.unique(y, return_counts=True)
    # A value that many rows share, such as a floor of 0, would pass for a formula or hide one.
    varied = ~np.isnan(y) & ((y != values[counts.argmax()]) | (counts.max() <= len(y) / 5))
    for known in _complete_rows(amounts, names):
        rows = np.random.default_rng(0).permutation(np.flatnonzero(known & varied))
        if len(rows) >= _FEWEST_ROWS:
            sought = rows[: min(_MOST_ROWS, len(rows) * 2 // 3)]
            fresh = varied & ~np.isin(np.arange(len(y)), sought)
            numbers = {name: amounts[name][sought] for name in (target, *names)}
            yield from filter(None, (_tested(each, amounts, fresh) for each in _sought(numbers, target, names, dates)))


def _complete_rows(amounts: Numbers, names: Sequence[str]) -> Iterator[np.ndarray]:
    """All rows; then those without a gap in more and more of the likeliest columns, each time that they are fewer."""
    last = known = np.ones(len(amounts[names[0]]), bool)
    yield known
    for name in names[:_MOST_GAPPY]:
        if (fewer := known & ~np.isnan(amounts[name])).sum() >= 2 * _FEWEST_ROWS:
            known = fewer
        if known.sum() < 0.85 * last.sum():
            yield (last := known)


def _sought(numbers: Numbers, target: str, names: Sequence[str], dates: Sequence[str]) -> Iterator[Formula]:
    """Dates are only added and subtracted."""
    singles, names = each_as("{}", names), [name for name in names if name not in dates]
    logs = each_as("log({})", names)
    paired = singles + pairs(likeliest(numbers, target, names), "{} × {}", "{} / {}", "{0} / ({0} + {1})")
    forms = (
        ("{}", singles + clock_times(names, numbers), MOST_TERMS),
        ("log({})", logs, 6),
        ("log({})", logs + singles + rates(names, numbers), 6),
        ("log((1 + {}))", singles, 1),
        ("{}", logs + each_as("log((1 + {}))", names), 3),
        ("{}", paired, 6),
        ("1 / {}", paired, 5),
    )
    for pattern, terms, most in forms:
        left = Term(pattern, (target,))
        known = ~np.isnan(y := left.of(numbers))
        if known.mean() < 0.9 or not terms:
            continue
        rows, y = {name: values[known] for name, values in numbers.items()}, y[known]
        close = max(CLOSE_IF_PLAIN * spread(y), _rounding(y))
        if fit := sparse_fit(np.nan_to_num(matrix(terms, rows)), y, min(most, len(y) // _ROWS_A_TERM), close):
            chosen, coefficients, constant = fit
            yield Formula(left, tuple(terms[each] for each in chosen), tuple(coefficients), constant).rounded(rows)


def likeliest(numbers: Numbers, target: str, names: Sequence[str]) -> list[str]:
    """The columns whose pairs are tried: those that help a linear fit most, and then those that tell most alone."""
    if len(names) <= MOST_PAIRED:
        return list(names)
    helping = forward(np.nan_to_num(matrix(each_as("{}", names), numbers)), numbers[target], MOST_PAIRED // 2)
    return list(dict.fromkeys([*(names[each] for each in helping), *names]))[:MOST_PAIRED]


def _rounding(y: np.ndarray) -> float:
    """How far rounding to the target's smallest step can put it, if that step is small beside its spread."""
    steps = np.diff(np.unique(y))
    return 0.55 * float(steps.min()) if len(steps) and steps.min() <= spread(y) / 2 else 0


def _tested(formula: Formula, amounts: Numbers, fresh: np.ndarray) -> _Tested | None:
    """It must hold in rows that it was not sought in. Those with a gap count only if it holds with 0 in the gap."""
    left, errors = formula.left.of(amounts), np.abs(formula.errors(amounts))
    known, complete = ~np.isnan(left), ~np.isnan(matrix(formula.terms, amounts)).any(axis=0)
    if (fresh & known).sum() < _FEWEST_ROWS // 3 or not (scale := spread(y := left[fresh & known])):
        return None
    counts = np.unique(amounts[formula.left.columns[0]], return_counts=True)[1]
    coarse = np.sort(counts)[-11:-1].sum() > 0.9 * (counts.sum() - counts.max())
    share = COARSE_HOLDS_IN if coarse else HOLDS_IN if len(formula.columns) > 1 else ALONE_HOLDS_IN
    close = scale * (CLOSE_IF_PLAIN if formula.is_plain else CLOSE * min(1, 5 / len(formula.terms)))
    close = min(close, CLOSE) if formula.left.is_log else close  # a spread of logarithms can be a hundredfold
    for allowed, needed in ((close, share), (_rounding(y), COARSE_HOLDS_IN)):
        gaps_fit = 2 * (errors[known & ~complete] <= allowed).sum() >= (known & ~complete).sum()
        rows = known if gaps_fit else known & complete
        tried = errors[rows & fresh]
        if allowed and len(tried) >= _FEWEST_ROWS // 3 and np.mean(tried <= allowed) >= needed:
            return _Tested(formula, errors[rows], typical(tried) / scale, allowed)
    return None
