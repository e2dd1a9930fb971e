"""Many choices of rows as few: neighbouring bins become one range, and levels one list."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Literal

from core.explore.row_rule import RowRule, Rules

_ENDS: dict[tuple[bool, bool], Literal["both", "left", "right", "neither"]] = {
    (True, True): "both",
    (True, False): "left",
    (False, True): "right",
    (False, False): "neither",
}


def merged(choices: Iterable[Rules]) -> tuple[Rules, ...]:
    """The same rows pass one of these."""
    found = list(dict.fromkeys(choices))
    for at in range(max(map(len, found), default=0)):
        alike: dict[tuple[Rules, Rules], list[RowRule]] = {}
        for rules in found:
            if at < len(rules):
                alike.setdefault((rules[:at], rules[at + 1 :]), []).append(rules[at])
        found = [rules for rules in found if at >= len(rules)]
        found += [(*before, rule, *after) for (before, after), rules in alike.items() for rule in _united(rules)]
    return tuple(found)


def _united(rules: list[RowRule]) -> list[RowRule]:
    united: list[RowRule] = []
    for rule in rules:
        for other in list(united):
            if both := _either(other, rule) or _either(rule, other):
                united.remove(other)
                rule = both
        united.append(rule)
    return united


def _either(first: RowRule, second: RowRule) -> RowRule | None:
    if first.column != second.column or any(rule.negated or rule.contains for rule in (first, second)):
        return None
    if first.levels and second.levels and not (first.bounds or second.bounds):
        return replace(first, levels=tuple(dict.fromkeys([*first.levels, *second.levels])))
    if first.levels or second.levels or first.high is None or first.high != second.low:
        return None
    if first.ends in ("left", "neither") and second.ends in ("right", "neither"):
        return None  # neither holds the value between them
    ends = _ENDS[first.ends in ("both", "left"), second.ends in ("both", "right")]
    return replace(first, high=second.high, ends=ends)
