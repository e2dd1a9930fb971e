"""One thing that the advisor has found."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Literal

import pandas as pd

from core.phrases import listed
from core.recipe.recipe import Phase, Recipe, Role, Step

Kind = Literal[
    "target_leak", "later_date", "late_parts", "target_filter", "sorted_file", "group_overlap", "second_name",
    "duplicates", "near_copies", "time_order", "identifier", "no_signal", "imbalance", "overfit", "unscaled",
    "false_order", "too_wide", "skewed_target", "unshuffled",
]  # fmt: skip
KINDS: dict[Kind, str] = {
    "target_leak": "A column gives the target away",
    "later_date": "A date lies after the row's own time",
    "late_parts": "Features rebuild a column that comes too late",
    "target_filter": "Rows are picked by their target",
    "sorted_file": "The file is sorted by its target",
    "group_overlap": "The same entities train and test",
    "second_name": "An entity has a second name",
    "duplicates": "Copies of training rows are tested",
    "near_copies": "Near copies of training rows are tested",
    "time_order": "The data drift over time",
    "identifier": "An id is a feature",
    "no_signal": "No better than the baseline",
    "imbalance": "One class is most of the rows",
    "overfit": "The model learns its rows by heart",
    "unscaled": "The columns are not on one scale",
    "false_order": "Levels are given an order that they lack",
    "too_wide": "One-hot encoding explodes",
    "skewed_target": "The target is learned better on another scale",
    "unshuffled": "The folds follow a sorted file",
}
"""Each kind's title, the gravest first. Those up to an id are serious: they flatter the score. The others waste it."""
FLATTERING = tuple(KINDS)[: list(KINDS).index("identifier") + 1]
_OF_TIMING = "target_leak", "later_date"
IGNORE = "Leave it out", "Leave them out"


@dataclass(frozen=True, eq=False)
class Finding:
    kind: Kind
    columns: tuple[str, ...]
    message: str
    evidence: pd.Series = field(repr=False)
    """A few labelled figures. Its name says what they measure."""
    remedy: str | None = None
    """The fix in a few words, if there is one."""
    edit: dict[str, Any] | Callable[[Recipe], Recipe] = field(default_factory=dict, repr=False)
    """The recipe's fields after the fix or, for a finding that outlasts edits of the steps, what makes it."""
    strength: float = 0
    """From 0 to 1. It orders findings of one kind."""

    @property
    def title(self) -> str:
        several = self.kind == "target_leak" and len(self.columns) > 1
        return "Columns give the target away together" if several else KINDS[self.kind]

    @property
    def fix_label(self) -> str:
        """The remedy, with the columns that it speaks of."""
        words = {"Leave it out": "Leave {} out", "Leave them out": "Leave {} out", "Make it the group": "Split by {}"}
        return words[self.remedy].format(listed(self.columns, 2, 24)) if self.remedy in words else self.remedy or ""

    @property
    def dismissal(self) -> str:
        return ("Keep it", "Keep them")[len(self.columns) > 1] if self.remedy in IGNORE else "Leave it as it is"

    @property
    def flatters(self) -> bool:
        return self.kind in FLATTERING

    @property
    def key(self) -> str:
        """What the recipe remembers of a dismissed finding."""
        return ":".join([self.kind, *self.columns[: self.flatters]])

    def is_dismissed(self, recipe: Recipe) -> bool:
        """To say that its columns are known at the moment of predicting dismisses a leak too."""
        return self.key in recipe.dismissed or (self.kind in _OF_TIMING and set(self.columns) <= set(recipe.known))

    def brought_back(self, recipe: Recipe) -> Recipe:
        recipe = recipe.but(dismissed=[each for each in recipe.dismissed if each != self.key])
        doubted = self.columns if self.is_dismissed(recipe) else ()
        return recipe.but(known=[name for name in recipe.known if name not in doubted])

    def is_mended_by(self, dropped: set[str]) -> bool:
        if self.kind in ("target_leak", "late_parts"):
            return not dropped.isdisjoint(self.columns)
        return self.remedy in IGNORE and dropped.issuperset(self.columns)

    def fixed(self, recipe: Recipe) -> Recipe:
        return self.edit(recipe) if callable(self.edit) else recipe.but(**self.edit)

    def to_data(self, recipe: Recipe) -> dict[str, Any]:
        found = {"kind": self.kind, "columns": list(self.columns), "message": self.message}
        return found | {"fix": self.remedy, "serious": self.flatters, "dismissed": self.is_dismissed(recipe)}


def figures(measure: str, values: dict[str, float]) -> pd.Series:
    return pd.Series(values, name=measure, dtype=float)


def leak(columns: tuple[str, ...], message: str, evidence: pd.Series, strength: float) -> Finding:
    return to_ignore("target_leak", columns, message, evidence, strength)


def to_ignore(kind: Kind, columns: Sequence[str], message: str, evidence: pd.Series, strength: float = 0) -> Finding:
    """One that is mended by doing without its columns."""
    return Finding(kind, tuple(columns), message, evidence, IGNORE[len(columns) > 1], ignoring(columns), strength)


def giving_role(name: str, role: Role) -> Callable[[Recipe], Recipe]:
    return partial(_with_role, name, role)


def ignoring(names: Iterable[str]) -> Callable[[Recipe], Recipe]:
    return partial(_without, tuple(names))


def _without(names: tuple[str, ...], recipe: Recipe) -> Recipe:
    for name in names:
        recipe = _with_role(name, "ignore", recipe)
    return recipe


def switching_off(steps: Iterable[Step]) -> Callable[[Recipe], Recipe]:
    return partial(_switched_off, list(steps))


def _switched_off(steps: list[Step], recipe: Recipe) -> Recipe:
    def off(phase: Phase) -> list[Step]:
        return [step.but(enabled=False) if step in steps else step for step in recipe.phase(phase)]

    return recipe.but(table=off("table"), steps=off("steps"))


def _with_role(name: str, role: Role, recipe: Recipe) -> Recipe:
    """The column is then no feature, also if it had been asked for. A group or time column keeps its role."""
    roles = recipe.roles if role == "ignore" and name in recipe.roles else recipe.roles | {name: role}
    return recipe.but(roles=roles, also_features=tuple(each for each in recipe.also_features if each != name))
