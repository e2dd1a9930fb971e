"""New joins and histories that make sense for the tables at hand."""

import re

import numpy as np
import pandas as pd

from core.explore.amounts import amounts_among
from core.explore.sampling import sample_of
from core.pipeline.key_offers import key_offers
from core.pipeline.outcomes import least_delay, outcomes_in
from core.portable.joining import Join
from core.recipe.params import Params
from core.recipe.recipe import Recipe, Step
from core.steps.catalog import STEPS
from core.steps.history import OF_ROWS
from core.table.table import Table, as_floats

_ROWS, _MOST_COLUMNS, _FEWEST_CODES = 20_000, 100, 70
_NAMED_AS_KEY = re.compile(
    r"(?i:(^|[\W_])(id|code|key|no|number|user|cust(omer)?|client|patient|member|account|store|shop)$)|[a-z]I[dD]$"
)
_NAMED_AS_TIME = re.compile(r"(^|[\W_])(t|time|day|week|month|year|period|wave|visit|step)($|[\W_])", re.IGNORECASE)
_WINDOWS = (1, 7, 30, 90, 365, 1825)


def time_of(table: Table, recipe: Recipe) -> str | None:
    """The column that most likely says when each row happened."""
    late = outcomes_in(table, recipe.but(kept_sources=table.sources(recipe.target or "")))
    dates = sorted((name for name in table.names("datetime") if name not in late), key=lambda n: table.frame[n].hasnans)
    numbers = [name for name in table.names("numeric") if name not in late and _NAMED_AS_TIME.search(name)]
    return next((name for name in (*recipe.with_role("time"), *dates, *numbers) if name in table.kinds), None)


def keys_of(table: Table, recipe: Recipe) -> list[str]:
    """The columns that name someone or something that comes again.

    The group comes first, then those of the most values, and last whole numbers that may be codes.
    """
    barred = {*outcomes_in(table, recipe), *recipe.with_role("time"), *table.names("datetime", "text", "boolean")}
    keyed = (how.fetch.on if isinstance(how.fetch, Join) else how.fetch.key for how in table.derivations if how.fetch)
    said = {*recipe.with_role("group"), *(name for names in keyed for name in names)}
    fetched = {how.name for how in table.derivations if how.fetch}
    ranks = {}
    for name in [name for name in table.kinds if name not in barred][:_MOST_COLUMNS]:
        column, named = table.frame[name], table.kinds[name] != "numeric" or bool(_NAMED_AS_KEY.search(name))
        counts = column.value_counts(sort=False)
        counts = counts[counts > 0]
        if 1 < len(counts) <= 0.9 * counts.sum() and (
            named or name in said or (name not in fetched and _are_codes(counts))
        ):
            ranks[name] = name not in recipe.with_role("group"), not (named or name in said), -len(counts)
    return sorted(ranks, key=ranks.__getitem__)


def _are_codes(counts: pd.Series) -> bool:
    """Many whole numbers, each a few times at least, and with no bulge as measurements have."""
    even = counts.mean() >= 3 and counts.max() < 3 * counts.mean()
    return len(counts) >= _FEWEST_CODES and even and not (counts.index % 1).any()


def windows_of(table: Table, time: str) -> list[float]:
    """Up to three lengths, the shortest first, that the times resolve and their span has room for."""
    times = np.unique(as_floats(sample_of(table, [time], _ROWS).frame[time].dropna()))
    if len(times) < 3:
        return []
    pause, span = float(np.median(np.diff(times))), times[-1] - times[0]
    if table.kinds[time] == "numeric":
        lengths = [float(f"{max(span / part, 2 * pause):.1g}") for part in (40, 12, 4)]
    else:
        lengths = [days for days in (0.125, *_WINDOWS) if 2 * pause <= days <= max(span / 4, 7 * pause)]
    lengths = sorted(set(lengths))
    return lengths if len(lengths) <= 3 else [lengths[0], lengths[len(lengths) // 2], lengths[-1]]


def usual_delay(table: Table, recipe: Recipe, time: str, column: str) -> float:
    """For an outcome, what the recipe tells, or else a day: one is seldom known at once."""
    if column not in outcomes_in(table, recipe):
        return 0
    return least_delay(table, recipe, column, time)[0] or float(table.kinds[time] == "datetime")


def looking_draft(kind: str, table: Table, recipe: Recipe, other: str | None = None) -> Step:
    """A new join, history or lag. The first two look into the table `other`, if there is one."""
    time, keys = time_of(table, recipe), keys_of(table, recipe)
    offers = key_offers(table, table.further[other], other, time) if other in table.further and other else []
    if kind == "join":
        return Step(kind=kind, params=offers[0].params if offers else {"table": other})
    if kind == "lag":
        numbers = [name for name in table.names("numeric") if name not in (time, *outcomes_in(table, recipe))]
        column = next(iter([*amounts_among(table, numbers), *numbers]), None)
        params: Params = {"column": column, "order_by": time, "within": keys[0] if keys and time else None}
    else:
        windows = windows_of(table, time) if time else []
        params = {
            "table": other,
            "key": keys[:1],
            "time": time,
            "days": windows[len(windows) // 2] if windows else None,
        }
        if other in table.further and other:
            params |= _in_other(table.further[other], time, [each.pairs for each in offers])
    return Step(kind=kind, params=STEPS[kind].changed(STEPS[kind].resolve(params)))


def _in_other(other: Table, time: str | None, offered: list[tuple[tuple[str, str], ...]]) -> Params:
    other_time = time if time in other.kinds else time_of(other, Recipe())
    keys = ([pair for pair in pairs if pair[0] != time and other.kinds[pair[1]] != "datetime"] for pairs in offered)
    pairs = next(filter(None, keys), [])
    key, other_key = [own for own, _ in pairs], [theirs for _, theirs in pairs]
    return {
        "key": key,
        "other_key": other_key if other_key != key else [],
        "other_time": None if other_time == time else other_time,
    }


def followed_up(old: Step, new: Step, table: Table, recipe: Recipe) -> Step:
    """After an edit of a join or a history: another table brings its keys, a figure a column, an outcome its delay."""
    if new.kind not in ("join", "history"):
        return new
    was, now = (STEPS[new.kind].resolve(each.params) for each in (old, new))
    if was["table"] != now["table"]:
        return looking_draft(new.kind, table, recipe, now["table"])
    if new.kind == "join":
        return new
    other = table.further.get(now["table"], table)
    if was["gives"] != now["gives"] and now["gives"] not in OF_ROWS and now["column"] is None:
        late = outcomes_in(table, recipe) if other is table else set()
        usable = [name for name in other.kinds if name not in (*late, *now["key"], now["time"])]
        words = [name for name in usable if other.kinds[name] in ("categorical", "boolean")]
        of_words = now["gives"] in ("share", "distinct")
        now["column"] = next(iter([*(words if of_words else amounts_among(other, usable)), *usable]), None)
    if other is table and now["column"] not in (None, was["column"]) and now["time"] in table.kinds:
        now["delay"] = max(now["delay"], usual_delay(table, recipe, now["time"], now["column"]))
    return new.but(params=STEPS[new.kind].changed(now))
