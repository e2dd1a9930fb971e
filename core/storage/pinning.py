"""The reading options that a recipe is saved with, so that the next file is read as this one was."""

import json
from collections import Counter, defaultdict

from core.recipe.recipe import Recipe
from core.table.notation.spelling import Spelling
from core.table.options import ReadOptions, Rule
from core.table.table import Table

_MOST_LEVELS = 1000
_QUOTES = (('"', '"'), ('"', '\\"'), ("'", "'"))
"""Around a text among the parameters as JSON, and in a formula there."""


def pinned(recipe: Recipe, table: Table) -> ReadOptions:
    """With each guess that was taken, each column's unit, and the spelling of the levels that the recipe names."""
    read, taken = recipe.read, defaultdict[str | None, dict[Rule, bool]](dict)
    for rule, column in table.guesses:
        taken[column][rule] = True
    params = json.dumps([list(place.step.params.values()) for place in recipe.places()], ensure_ascii=False)
    columns = dict(read.columns)  # all at once, since each change of the options validates every column
    for name, spelling in table.spellings.items():
        own = read.of(name)
        implied = {rule: wanted for rule, wanted in _implied(spelling).items() if read.wants(rule, name) is None}
        named = _named(table, name, params, recipe) if spelling.kind in ("categorical", "boolean") else []
        if implied or taken[name] or named:
            columns[name] = own.but(
                rules=dict([*own.rules.items(), *(implied | taken[name]).items()]), spellings=named or own.spellings
            )
    return read.but(rules=read.rules | taken[None], columns=columns)


def _implied(spelling: Spelling) -> dict[Rule, bool]:
    """What this file left no doubt of, and another might."""
    if spelling.durations:
        return {"time_of_day": spelling.hours}
    if spelling.percentages:
        return {"percent_cells": False}
    return {"month_first": True} if spelling.date_order == "month" else {}


def _named(table: Table, name: str, params: str, recipe: Recipe) -> list[str]:
    """A tick box's mark is one too, as the next file may lack it."""
    levels, blank = table.frame[name].cat.categories, table.spellings[name].blank
    if blank:
        return [level for level in levels if level != blank]
    if len(levels) > _MOST_LEVELS or not ('"' in params or name == recipe.target):
        return []
    cases = Counter(level.casefold() for level in levels)
    return [
        level
        for level in levels
        if cases[level.casefold()] == 1
        and level.lower() != level.upper()
        and (
            any(f"{mark}{level}{end}" in params for mark, end in _QUOTES)
            or (name, level) == (recipe.target, recipe.positive)
        )
    ]
