"""History of an outcome: the target, or a column that is known only after its row has been scored.

Earlier rows' outcomes make fair features once they are known. So the rows must be split by that same time, and the
delay must be long enough. The pickle takes such values from the past that it carries, never from the rows it scores.
"""

from dataclasses import replace

import numpy as np

from core.errors import FoldwiseError
from core.phrases import figure, quoted
from core.pipeline.renaming import followed
from core.pipeline.table_phase import blaming, step_title
from core.portable.history import PAST, History
from core.recipe.recipe import Recipe
from core.table.table import Derivation, Table, as_floats


def outcomes_in(table: Table, recipe: Recipe) -> set[str]:
    """Of the table after the recipe's table steps."""
    target = [recipe.target] if recipe.target else []
    in_time = {*recipe.kept_sources, *recipe.with_role("time"), *recipe.with_role("group")}
    late = {*target, *recipe.too_late}
    own = {name for name in table.kinds if name in late or not late.isdisjoint(table.sources(name))}
    return own | {source for name in target for source in table.sources(name) if source not in in_time}


def least_delay(table: Table, recipe: Recipe, name: str, time: str) -> tuple[float, str]:
    """How long an outcome takes to be known, as far as the table and the recipe tell, and the reason."""
    found = [(0.0, "")]
    if recipe.split.gap:
        found.append((recipe.split.gap, "the split leaves that gap before the rows that it judges"))
    for how in table.traced([name])[1]:
        found.append((how.known_after, f"it takes so many days to tell {quoted(how.name)}"))
    if table.kinds[name] == table.kinds[time] == "datetime":
        found.append((_latest(table, name, time), f"{quoted(name)} comes up to so many days after {quoted(time)}"))
    return max(found)


def _latest(table: Table, name: str, time: str) -> float:
    return float(np.nanmax(as_floats(table.frame[name]) - as_floats(table.frame[time]), initial=0))


def with_outcomes_from_the_past(table: Table, recipe: Recipe) -> Table:
    """Raises if a history could see an outcome before it is known."""
    if not any(_looks_back(how) for how in table.derivations):
        return table
    outcomes, made = outcomes_in(table, recipe), list(table.derivations)
    for position, how in enumerate(made):
        if (history := _looks_back(how)) is None:
            continue
        renames = [(each.inputs[0], each.name) for each in made[position:] if each.renames]
        final = {name: followed(name, renames) for name in (*history.inputs, how.name)}
        recalled = [final[name] for name in history.inputs if name not in (*history.key, history.time)]
        if final[how.name] in (recipe.target, *table.sources(recipe.target or "")):
            continue
        with blaming(step_title(how.step[0], recipe.table[how.step[0] - 1])):
            _check_time(final[str(history.time)], table, recipe)
            if outcomes.isdisjoint(recalled):
                continue
            _check(history, final, [name for name in recalled if name in outcomes], table, recipe)
        history = replace(history, with_new_rows=False)
        made[position] = replace(how, inputs=tuple(history.inputs), fetch=history)
    return replace(table, derivations=tuple(made))


def _looks_back(how: Derivation) -> History | None:
    """A lag has no delay, so that of an outcome stays what it is computed from: no feature."""
    history = how.fetch
    return history if isinstance(history, History) and history.table == PAST and not history.is_lag else None


def _check_time(time: str, table: Table, recipe: Recipe) -> None:
    """Of the dates that a target is computed from, only the earliest can be when the row is scored."""
    dates = [name for name in table.sources(recipe.target or "") if table.kinds[name] == "datetime"]
    if time not in dates or time in (*recipe.with_role("time"), *recipe.kept_sources):
        return
    for earlier in (name for name in dates if _latest(table, time, name) > _latest(table, name, time)):
        raise FoldwiseError(
            f"the target is computed from {quoted(time)}, which comes after {quoted(earlier)}, so a history up to then "
            f"gives it away. Take {quoted(earlier)} as the time of each row."
        )


def _check(history: History, final: dict[str, str], outcomes: list[str], table: Table, recipe: Recipe) -> None:
    time, first = final[str(history.time)], quoted(outcomes[0])
    what = f"the target {first}" if outcomes[0] == recipe.target else f"{first}, which is known only afterwards,"
    if recipe.with_role("time") != [time]:
        raise FoldwiseError(
            f"history of {what} needs the time role on {quoted(time)}, so that only earlier rows train. Give it that "
            "role first, or take the history of another column."
        )
    dated_by = final[str(history.other_time)]
    values = [name for name in outcomes if name != dated_by]
    if dated_by != time and values:
        raise FoldwiseError(f"history of {what} must take the rows at their own time, {quoted(time)}, with a delay.")
    for name in values:
        least, reason = least_delay(table, recipe, name, time)
        if history.delay < least:
            raise FoldwiseError(
                f"history of {quoted(name)} needs a delay of at least {figure(least)}, since {reason}. Raise the delay."
            )
        dates = [each for each in table.sources(name) if table.kinds[each] == table.kinds[time] == "datetime"]
        if not history.delay and (later := [each for each in dates if _latest(table, each, time) > 0]):
            raise FoldwiseError(
                f"{quoted(name)} is computed from {quoted(later[0])}, which comes after {quoted(time)}. Give the "
                "history a delay: the days that it takes to be known."
            )
