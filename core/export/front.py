"""The steps of an exported pipeline that come before the fitted ones: from raw rows to the typed features.

`core.export.script.table` prints these same steps.
"""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby
from operator import attrgetter, itemgetter, methodcaller
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.pipeline import FeatureUnion, Pipeline
from sklearn.utils import check_array

from core.export.typers import Typer, typers
from core.export.typers.any_case import in_trained_case, lookup, trained_texts
from core.export.typers.cells import GAPS_AT
from core.export.typers.levels import AS_TEXT
from core.phrases import unique
from core.pipeline.plan import STARTING
from core.portable.carrying import carrying
from core.portable.chaining import Function, chained
from core.portable.giving import giving
from core.portable.picking import pick
from core.recipe.recipe import Recipe
from core.steps.catalog import STEPS
from core.table.fetching import Fetch
from core.table.notation.spelling import FORMULA_START
from core.table.table import Derivation, Table

Steps = list[tuple[str, Any]]

_NO_TEXT = r"[-+.:e \d]*\d|True|False"
"""A name that pandas may hold as a number, a date or a boolean."""


class Computing(NamedTuple):
    """A step that learns nothing, with the columns that its function gives."""

    name: str
    columns: list[str]
    function: Function


class Fetching(NamedTuple):
    """A step that looks into a table, with the columns that it gives."""

    name: str
    columns: list[str]
    how: Fetch
    number: int
    """Of the recipe's step."""


def raw_steps(table: Table, features: list[str], recipe: Recipe, starts: Steps) -> Steps:
    """`front`, then a step for each table step that computes a feature, and after those `features`.

    The last of them ends with `starts`.
    """
    columns, derivations = table.traced(features)
    types = FeatureUnion([], verbose_feature_names_out=False).set_output(transform="pandas")
    # The parts give DataFrames as it is, and `set_output` would only slow them.
    types.transformer_list = [(name, _typing(table, typer)) for name, typer in typers(table, columns).items()]
    steps = [*_steps(naming(table, columns)), ("types", types)]
    # For `feature_names_in_`. Rows that went through the union would leave an index in it that needs pyarrow.
    for _, step in steps:
        step.fit((table.as_read or table).frame[columns].head(1))
    guard = history_guard(recipe, columns)
    steps += [("order", pick(columns, *renumbering(derivations, guard))), *_steps(guard)]
    if not derivations:
        return [("front", Pipeline([*steps, *starts]))]
    last = Pipeline([*pick(features).steps, *starts])
    stored: list[pd.Series] = []
    made = [_deriving_step(each, table, stored) for each in deriving(columns, derivations, guard)]
    return [("front", Pipeline(steps)), *made, ("features", last)]


def _deriving_step(step: Computing | Fetching, table: Table, stored: list[pd.Series]) -> tuple[str, Any]:
    if isinstance(step, Computing):
        return step.name, giving(step.columns, step.function)
    before = sum(how.step[0] < step.number for how in table.derivations)
    return step.name, carrying(step.how, table.looked_into(step.how, before).frame, step.columns, stored)


def _typing(table: Table, typer: Typer) -> Pipeline:
    calls, columns = typer
    if any(texts := [trained_texts(table, name) for name in columns]):
        calls = [in_trained_case(columns, list(map(lookup, texts))), *calls[len(AS_TEXT) :]]
    return pick(columns, *calls)


def _steps(computing: Sequence[Computing]) -> Steps:
    return [(name, giving(columns, function)) for name, columns, function in computing]


def renamings(table: Table, columns: list[str]) -> list[Function]:
    """What gives these columns our names, where pandas or our own CSV files would give them others."""
    wanted, kinds = set(columns), (table.as_read or table).kinds
    spelled = {raw: name for raw, name in table.origin.spelled.items() if name in wanted}
    spelled |= {f"'{name}": name for name in columns if re.match(FORMULA_START, name) and f"'{name}" not in kinds}
    calls: list[Function] = []
    if any(re.fullmatch(_NO_TEXT, name) for name in (*columns, *spelled)):
        calls.append(methodcaller("rename", columns=str))
    if spelled:
        calls.append(methodcaller("rename", columns=spelled))
    return calls


def naming(table: Table, columns: list[str]) -> list[Computing]:
    calls = renamings(table, columns)
    return [Computing("names", columns, chained(*calls, itemgetter(columns)))] if calls else []


def renumbering(derivations: list[Derivation], guard: list[Computing]) -> list[Function]:
    """The rows keep their index, unless a step puts values in place by it, and so needs one without repeats."""
    return [methodcaller("reset_index", drop=True)] if derivations or guard else []


def history_guard(recipe: Recipe, columns: list[str]) -> list[Computing]:
    """A step that refuses a single row, with the reason, if a step looks at a row's neighbours."""
    kinds = [step.kind for _, step in recipe.active("steps")]
    if not (labels := [STEPS[kind].label for kind in kinds if STEPS[kind].in_order]):
        return []
    reason = f"the step {labels[0]}, which needs the neighbouring rows. Score the row together with its history"
    check = partial(check_array, ensure_min_samples=2, ensure_2d=False, estimator=reason)
    return [Computing("history", columns, itemgetter(chained(len, partial(np.ones, dtype=bool), check)))]


def deriving(columns: list[str], derivations: list[Derivation], guard: list[Computing]) -> list[Computing | Fetching]:
    """A step for each table step that computes columns, named by its kind."""
    steps: dict[str, Computing | Fetching] = {}
    for ((number, kind), fetch), made in groupby(derivations, attrgetter("step", "fetch")):
        formulas = {how.name: how.function for how in made}
        columns = list(dict.fromkeys([*columns, *formulas]))
        name = unique(kind, [*steps, *(each.name for each in guard)], "{}-{}")
        if fetch:
            steps[name] = Fetching(name, columns, fetch.only(formulas), number)
        else:
            steps[name] = Computing(name, columns, chained(*_assigning(formulas, columns)))
    return list(steps.values())


def _assigning(formulas: dict[str, Function], columns: list[str]) -> Iterator[Function]:
    spare = unique("self", columns, "{}-{}")  # the one name that `assign` cannot take
    yield methodcaller("assign", **{spare if name == "self" else name: each for name, each in formulas.items()})
    if "self" in formulas:
        yield itemgetter([spare if name == "self" else name for name in columns])
        yield methodcaller("set_axis", columns, axis=1)


def is_guarded(pipeline: Pipeline) -> bool:
    """Whether it refuses a single row."""
    step = unfolded(pipeline).named_steps.get("history")
    return step is not None and not hasattr(step, "settings_")


def unfolded(pipeline: Any) -> Any:
    """With the front's parts as steps of their own, as the first bundles have them."""
    if isinstance(pipeline, Pipeline) and pipeline.steps[0][0] == "front":
        return Pipeline([*pipeline[0].steps, *pipeline.steps[1:]])
    return pipeline


def around_features(pipeline: Pipeline) -> tuple[Steps, Steps]:
    """The steps that make the typed features of raw rows, and the fitted ones after them."""
    steps: Steps = []
    for name, step in unfolded(pipeline).steps:
        steps += step.steps if name == "features" and isinstance(step, Pipeline) else [(name, step)]
    cut = [name for name, _ in steps].index(STARTING[-1]) + 1
    return steps[:cut], steps[cut:]


def gaps_among(pipeline: Pipeline, name: str, texts: list[str]) -> list[str]:
    """Those of the texts that an exported pipeline takes for gaps, as it does its training file's own odd cells."""
    types = unfolded(pipeline).named_steps.get("types")
    if hasattr(types, "transformers_"):  # as in the first bundles
        steps = [typer["gaps"] for _, typer, columns in types.transformers_ if name in columns]
    else:
        picks = [typer for _, typer in getattr(types, "transformer_list", [])]
        steps = [typer[1 + GAPS_AT] for typer in picks if name in typer.get_feature_names_out()]
    cells = pd.Series(texts, dtype=object)
    return [text for step in steps for text in cells[step.func(cells).isna()]]
