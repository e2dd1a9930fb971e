"""The handful of most telling facts about a table. Each allows for how many were looked for."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain
from typing import NamedTuple

from core.explore.association import measured, plottable
from core.explore.levels import Levels
from core.explore.links import Link, link
from core.explore.oddities import Fact, FactKind, oddities
from core.explore.opening import made_of_each_other
from core.explore.scatter import Pairs
from core.explore.screening import MODERATE, MOST_COLUMNS, MOST_ROWS, STRICT, Pair, Screen, screen
from core.explore.twins import TWINS, are_twins
from core.phrases import counted, listed, percent, quoted
from core.table.table import Table
from core.table.threads import for_each_column

MOST_FACTS = 6
_FEW_GAPS = 0.01
_SLACK = 0.03
"""How far a strength in the sample may be from that in all rows."""
_TURNS: tuple[FactKind, ...] = ("target", "link", "gaps", "twins", "code", "far", "skew", "dominant")
"""Each kind gives its best fact in turn, until there are enough."""


@dataclass(frozen=True)
class FirstLook:
    facts: tuple[Fact, ...]
    method: str
    """What was looked at, as plain text."""


def first_look(
    table: Table, training: Table, features: Sequence[str], target: str | None, as_levels: Collection[str]
) -> FirstLook:
    """Links are found in the `training` rows, and those to the target are also measured there."""
    suited = set(plottable(table))
    names = [name for name in dict.fromkeys([*filter(None, [target]), *features]) if name in suited]
    found = screen(training, names, target, as_levels)
    examined = names if len(names) <= MOST_COLUMNS else list(dict.fromkeys([*found.values, *names]))[:MOST_COLUMNS]
    odd, pairs = _oddities(table, examined, target, as_levels), found.pairs(made_of_each_other(table))
    linked = [pair for pair, each in pairs.items() if MODERATE - _SLACK <= each.beyond_chance < TWINS + _SLACK]
    alike = [pair for pair, each in pairs.items() if each.strength >= TWINS - _SLACK or found.seem_twins(pair, each)]
    exactly = cache(lambda pair: _exactly(table, pair, ()))
    waiting: dict[FactKind, Iterator[Fact]] = {
        "target": _to_target(training, found, as_levels),
        "link": _pairs(exactly, linked, "link"),
        "twins": _pairs(exactly, alike, "twins"),
        "gaps": _gaps(table),
    }
    waiting |= {kind: iter([fact for fact in odd if fact.kind == kind][:2]) for kind in _TURNS if kind not in waiting}
    of_target = next((fact.kind for fact in odd if fact.columns == (target,)), None)
    turns = list(dict.fromkeys([_TURNS[0], of_target or _TURNS[0], *_TURNS]))
    return FirstLook(_in_turns([waiting[kind] for kind in turns]), _method(table, training, len(names)))


def _in_turns(kinds: list[Iterator[Fact]]) -> tuple[Fact, ...]:
    facts: list[Fact] = []
    for _ in range(MOST_FACTS // 2):
        for waiting in kinds:
            if len(facts) < MOST_FACTS and (fact := next(waiting, None)):
                facts.append(fact)
    return tuple(facts)


def _method(table: Table, training: Table, columns: int) -> str:
    rows = "training rows" if training.rows < table.rows else "rows"
    said = [f"The search allows for the many comparisons among {counted(columns, 'column')}."]
    if columns > MOST_COLUMNS:
        said.append(f"Apart from gaps and links to a target, it covers {MOST_COLUMNS} of them.")
    if training.rows > MOST_ROWS:
        said.append(f"Links are picked on a sample of {MOST_ROWS:,} {rows}; no figure or chart is of a sample.")
    return " ".join(said)


def _oddities(table: Table, names: Sequence[str], target: str | None, as_levels: Collection[str]) -> list[Fact]:
    """The target's first, and then the most telling."""

    def of(name: str) -> list[Fact]:
        found = oddities(table.frame[name], name in as_levels)
        return _unlike([fact for fact in found if fact.p * len(names) < STRICT])

    facts = chain.from_iterable(for_each_column(of, names, table.rows))
    return sorted(facts, key=lambda fact: (fact.columns != (target,), -fact.size))


def _unlike(facts: list[Fact]) -> list[Fact]:
    """Of one column's, without those that an earlier one may explain, as a code does a far value or a long tail."""
    kept = facts[:1]
    for fact in facts[1:]:
        if fact.odd and all(each.odd and (each.odd[1] < fact.odd[0] or fact.odd[1] < each.odd[0]) for each in kept):
            kept.append(fact)
    return kept


def _gaps(table: Table) -> Iterator[Fact]:
    gaps = (table.rows - table.frame.count()).sort_values(ascending=False, kind="stable")
    gaps = gaps[gaps > 0]
    if len(gaps) and (share := gaps.iloc[0] / table.rows) >= _FEW_GAPS:
        said = f"{quoted(gaps.index[0])} is missing in {counted(int(gaps.iloc[0]), 'row')} ({percent(share)})."
        if len(gaps) > 1:
            said += f" {counted(len(gaps) - 1, 'other column has', 'other columns have')} gaps too."
        yield Fact("gaps", tuple(gaps.index[:5]), said, share)


def _to_target(training: Table, found: Screen, as_levels: Collection[str]) -> Iterator[Fact]:
    shown: list[str] = []
    for name in found.to_target():
        if found.target is None or (found.strengths.loc[shown, name] >= TWINS - _SLACK).any():
            continue
        exact = _exactly(training, (name, found.target), as_levels)
        if exact.link.size != "negligible":
            shown.append(name)
            figures = f"{exact.figure}, {counted(training.rows, 'training row')}"
            said = f"{exact.how}: {exact.link.words} to the target ({figures})."
            said += " Is it known before the outcome is?" if exact.twins else ""
            yield Fact("target", (name, found.target), said, exact.link.strength)


def _pairs(exactly: Callable[[Pair], "_Exact"], pairs: list[Pair], kind: FactKind) -> Iterator[Fact]:
    """Those that are of this kind in all rows too, each of two new columns."""
    shown: set[str] = set()
    for pair in filter(shown.isdisjoint, pairs):
        exact = exactly(pair)
        if exact.twins == (kind == "twins") and exact.link.beyond_chance >= MODERATE:
            shown.update(pair)
            said = f"{exact.how}: {exact.link.words} ({exact.figure})."
            if exact.twins:
                said = f"{listed(pair)} say nearly the same ({exact.figure}). One of them may be enough."
            yield Fact(kind, pair, said, exact.link.strength)


class _Exact(NamedTuple):
    link: Link
    twins: bool
    how: str
    """The columns go together, as a clause."""
    figure: str


def _exactly(table: Table, pair: Pair, as_levels: Collection[str]) -> _Exact:
    """In all of the table's rows."""
    a, b = (measured(table, name, as_levels) for name in pair)
    found, (one, other) = link(a, b), map(quoted, pair)
    figure = f"{found.measure} = {found.strength:.2f}"
    if isinstance(a, Levels):
        how = f"{other} differs by {one}"
    elif isinstance(b, Levels):
        how = f"{one} differs by {other}"
    else:
        r = Pairs.of(a, b).correlation
        how, figure = f"{other} {'rises' if r > 0 else 'falls'} with {one}", f"r = {r:.2f}"
    return _Exact(found, are_twins(a, b, found), how, figure)
