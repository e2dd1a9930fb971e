"""What the sentences of the Plots page's charts have in common."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from core.explore.difference import difference
from core.explore.drawable import scaled, unscaled
from core.explore.facets import Facets, Group
from core.explore.levels import MISSING, OTHER, Levels
from core.explore.links import Link, chi_squared, eta
from core.phrases import counted, figure, joined, p_value, percent, quoted


def spread_sentence(column: pd.Series) -> str:
    """Of finite values."""
    values = column.to_numpy(float)
    low, q1, median, q3, high = np.quantile(values, [0, 0.25, 0.5, 0.75, 1])
    if low == high:
        return f"{quoted(column.name)} is {figure(low)} in {counted(len(values), 'row')}."
    lean = (values.mean() - median) / values.std()
    tail = ", and has a long upper tail" if lean > 0.2 else ", and has a long lower tail" if lean < -0.2 else ""
    return (
        f"{quoted(column.name)} runs from {figure(low)} to {figure(high)}{tail}. Half of the values lie between "
        f"{figure(q1)} and {figure(q3)}, around a median of {figure(median)}."
    )


def difference_sentence(column: pd.Series, levels: Levels, log: bool = False) -> str:
    found = difference(scaled(column.to_numpy(), log), levels.unfolded)
    if np.isnan(found.eta_squared):
        return f"There is nothing to compare: {quoted(column.name)} or {quoted(levels.column)} does not vary here."
    low, high, means = int(found.means.argmin()), int(found.means.argmax()), unscaled(found.means, log)
    figures = [f"η² = {found.eta_squared:.3f}"]
    figures += [] if np.isnan(found.cohens_d) else [f"Cohen's d = {abs(found.cohens_d):.2f}"]
    figures += [] if np.isnan(found.anova_p) else [p_value(found.anova_p)]
    overall, shown, name = eta(found), ", ".join(figures), on_scale(column, log)
    if not overall.is_real:
        return f"{as_drawn(levels)} and {name} have {overall.words} ({shown})."
    return (
        f"{as_drawn(levels)} accounts for {percent(found.eta_squared)} of the variance of {name}: "
        f"{overall.words} ({shown}).{chance_sentence(overall)} The {'geometric mean' if log else 'mean'} is highest "
        f"for {level_name(levels, found.names[high], figure(means[high]))} and lowest for "
        f"{level_name(levels, found.names[low], figure(means[low]))}."
    )


def differences_sentence(column: pd.Series, facets: Facets, log: bool = False) -> str:
    """In brief, how the number differs by the colour and by the panel."""
    said, places = "", scaled(column.to_numpy(), log and bool(facets.columns))
    for levels in reversed(facets.columns):
        found = difference(places, levels.unfolded)
        if eta(found).is_real:
            high, low = (level_name(levels, found.names[at]) for at in (found.means.argmax(), found.means.argmin()))
            said += (
                f" {as_drawn(levels)} accounts for {percent(found.eta_squared)} of the variance"
                f"{' of the log' if log else ''}, with {high} highest on average and {low} lowest."
            )
        else:
            said += f" The mean differs by {as_drawn(levels)} no more than by chance."
    return said


def link_sentence(one: Levels, other: Levels) -> str:
    found = chi_squared(one, other).link
    if np.isnan(found.strength):
        return ""
    return (
        f" {as_drawn(one)} and {as_drawn(other)} have {found.words} (Cramér's V = {found.strength:.3f}, "
        f"{p_value(found.p)})."
    )


def range_sentence(measure: str, facets: Facets, found: Sequence[tuple[Group, float]]) -> str:
    """The lowest and the highest that a measure is, taken group by group."""
    known = sorted((each for each in found if np.isfinite(each[1])), key=lambda each: each[1])
    if len(known) < 2:
        return ""
    low, high = (f"{value:.3f} ({whose(group)})" for group, value in (known[0], known[-1]))
    return f" By {joined(map(as_drawn, reversed(facets.columns)))}, {measure} runs from {low} to {high}."


def whose(group: Group, *more: str) -> str:
    """A mark by its levels: its own, then its colour's and its panel's."""
    return ", ".join(map(quoted, (*more, *reversed(group.levels))))


def level_name(levels: Levels, name: str, *asides: str) -> str:
    """Statistics take every level, so a sentence may name one that the chart folds."""
    asides += () if name in levels.names else (f"drawn in {OTHER}",)
    return quoted(name) + (f" ({', '.join(asides)})" if asides else "")


def on_scale(column: pd.Series, log: bool) -> str:
    return f"log {quoted(column.name)}" if log else quoted(column.name)


def folding_sentence(on_axes: Sequence[Levels], facets: Facets) -> str:
    """Of a column that is folded in two ways, it says which is where."""
    places = [
        *(("On the axis", each) for each in on_axes),
        ("For the colour", facets.colour),
        ("For the split", facets.split),
    ]
    uses, said = [(place, levels) for place, levels in places if levels], []
    for place, levels in uses:
        if levels.folded:
            twice = any(other.column == levels.column and other.folded != levels.folded for _, other in uses)
            rarer = f"{counted(levels.folded, 'rarer level')} of {quoted(levels.column)}"
            said.append(f" {f'{place}, the' if twice else 'The'} chart draws {rarer} as {OTHER}.")
    return "".join(dict.fromkeys(said))


def off_the_log_sentence(marks: int, noun: str) -> str:
    return f" The log scale leaves out {counted(marks, noun)} at or below zero." if marks else ""


def as_drawn(levels: Levels) -> str:
    """The column's name, and that it is cut up if it is, since a statistic is then of the pieces."""
    pieces = sum(name != MISSING for name in levels.names)
    return f"{quoted(levels.column)} in {counted(pieces, 'range')}" if levels.ordered else quoted(levels.column)


def chance_sentence(found: Link) -> str:
    if found.by_chance < found.strength / 2 or found.measure == "|r|":
        return ""
    return f" With so many levels for the rows, chance alone gives {found.measure} = {found.by_chance:.2f}."
