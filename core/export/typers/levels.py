"""The calls for categories, booleans, identifiers and free text."""

import re
from functools import partial
from operator import methodcaller

import pandas as pd

from core.export.typers.aliases import aliases_of, yes_and_no
from core.export.typers.cells import own_markers, replacing
from core.portable.chaining import Function
from core.table.notation.spelling import FORMULA_START, GUARD, Spelling

AS_TEXT: list[Function] = [
    methodcaller("astype", "str"),
    methodcaller("map", str.strip, na_action="ignore"),
    methodcaller("astype", object),
    methodcaller("copy"),  # into one block, which pandas masks in one go
]
"""How the calls start."""


def as_levels(column: pd.Series, spelling: Spelling, computed_on: bool) -> list[Function]:
    answers = yes_and_no(column, spelling)
    aliases = {
        text: level
        for text, level in aliases_of(column, spelling).items()
        if not any(re.match(words, text) and level == meant for words, meant in answers)
    }
    calls = list(AS_TEXT)
    if _may_be_guarded(column, spelling, computed_on):
        calls.append(replacing(*GUARD))
    if aliases:
        respell = methodcaller("mask", methodcaller("isin", list(aliases)), methodcaller("map", aliases))
        calls.append(methodcaller("apply", respell))
    calls.append(methodcaller("mask", methodcaller("isin", list(spelling.missing))))
    if answers:  # a Categorical maps each distinct text only once
        saying = [methodcaller("map", partial(re.sub, *answer), na_action="ignore") for answer in answers]
        calls += [methodcaller("astype", "category"), *saying, methodcaller("astype", object)]
    return calls


def _may_be_guarded(column: pd.Series, spelling: Spelling, computed_on: bool) -> bool:
    """Whether to take off the apostrophe that our own CSV files put before a formula.

    To an encoder, an unseen level is the same either way. A column that had such apostrophes in training keeps them.
    """
    levels, own = column.cat.categories, own_markers(spelling)

    def starts(pattern: str) -> bool:
        texts = (*own, *spelling.aliases)
        return any(re.match(pattern, text) for text in texts) or bool(levels.str.match(pattern).any())

    return (computed_on or spelling.kind == "text" or starts(FORMULA_START)) and not starts(GUARD[0])
