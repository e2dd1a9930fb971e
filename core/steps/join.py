"""Columns from a further table. A join never multiplies or drops rows."""

from dataclasses import replace
from operator import itemgetter

from core.errors import FoldwiseError
from core.phrases import counted, listed, quoted, unique
from core.portable.joining import Join
from core.recipe.params import Choice, Column, Columns, Number, Params, TableName
from core.steps._base import ANY, Derive
from core.steps._keys import column_of, further_table, matchings, shown, ticks_for
from core.steps._matches import matches_of
from core.table.table import Derivation, Table

_TIMES = ("datetime", "numeric")
_REPEATS = {
    None: "Not chosen",
    "mean": "Take the mean",
    "sum": "Add them up",
    "min": "Take the least",
    "max": "Take the greatest",
    "first": "Take the first row",
    "last": "Take the last row",
}


def join_of(params: Params, table: Table) -> Join:
    """As asked, whether or not its keys repeat."""
    called, time = params["table"], params["time"]
    other, on = further_table(table, called), params["on"]
    other_on, other_time = params["other_on"] or on, time and (params["other_time"] or time)
    if not on and not time:
        raise FoldwiseError("it needs a key, a column whose values are in both tables. Choose one.")
    if time in on or other_time in other_on:
        raise FoldwiseError("the time is among the keys. Take it out of them, or join on it without “as of”.")
    matching = matchings(table, on, other, other_on, called)
    ticks = ticks_for(table, time, other, other_time, called) if time else None
    matched_by = [*other_on, *([other_time] if time else [])]
    sources = [column_of(other, name, called).name for name in params["columns"] or other.kinds]
    columns: dict[str, str | None] = {}
    for name in (name for name in sources if name not in matched_by):
        taken = {*table.kinds, *columns}
        columns[unique(f"{name} ({called})", {*taken, *other.kinds}, "{} {}") if name in taken else name] = name
    if params["repeats"] not in (None, "first", "last") or not columns:
        columns[unique(f"rows in {called}", {*table.kinds, *other.kinds}, "{} {}")] = None
    kinds: dict[str, str] = {name: other.kinds[name] for name in (*matched_by, *sources)}
    how = Join(called, kinds, on, other_on, matching, columns, params["repeats"])
    as_of = {"time": time, "other_time": other_time, "days": params["days"], "delay": params["delay"], "ticks": ticks}
    return replace(how, **as_of) if time else how


def repeats_in(how: Join, other: Table) -> str | None:
    """What must be summed up, if the join does not say how. Rows that are alike in all that is joined need not be."""
    if how.repeats or not any(how.columns.values()):
        return None
    rows = how.keyed(other.frame).drop_duplicates()
    if not len(repeated := rows.loc[rows.duplicated(how.other_inputs), how.other_inputs].drop_duplicates()):
        return None
    key = ", ".join(map(shown, other.frame[how.other_inputs].iloc[repeated.index[0]]))
    return (
        f"{counted(len(repeated), 'key')} of {quoted(how.table)}, such as {quoted(key)}, "
        f"{'has' if len(repeated) == 1 else 'have'} several rows, and a join never multiplies rows."
    )


def _join(params: Params, table: Table) -> list[Derivation]:
    how = join_of(params, table)
    if repeats := repeats_in(how, other := table.further[how.table]):
        dated = [] if how.time else other.names("datetime")
        later = f" Sums take in later rows too: to avoid that, join as of {listed(dated)}, or use History."
        raise FoldwiseError(
            f'{repeats} Add a key, or choose what to do if a key has several rows (in a recipe, "repeats": mean, sum, '
            f"min, max, first or last).{later if dated else ''}"
        )
    return [
        Derivation(name, other.kinds[source] if source else "numeric", tuple(how.inputs), itemgetter(name), fetch=how)
        for name, source in how.columns.items()
    ]


def _remark(params: Params, table: Table) -> str | None:
    found = matches_of(join_of(params, table), table)
    if not found.matched:
        raise FoldwiseError(f"{found.sentence()} {found.why_not or 'Choose other keys.'}")
    return None if found.matched == found.rows else " ".join(filter(None, [found.sentence(), found.why_not]))


ENTRIES = [
    Derive(
        kind="join",
        label="Join",
        help="Adds the columns of a further table, by a key or as of a time. A row without a match gets gaps.",
        topic="join",
        params=(
            TableName("table", "Table", None),
            Columns("on", "Key here", [], ANY, "None"),
            Columns("other_on", "Key there", [], ANY, "The same names", other=True),
            Column(
                "time",
                "As of",
                None,
                _TIMES,
                "No time: by the key alone",
                help="Takes the latest matching row that is not later than this.",
            ),
            Column("other_time", "Time there", None, _TIMES, "The same name", other=True, needs="time"),
            Number(
                "delay", "Delay, in days", 0.0, 0, needs="time", help="How long after its time a row there is known."
            ),
            Number("days", "No older than … days", None, 0, words={None: "any age"}, needs="time", advanced=True),
            Choice(
                "repeats",
                "If a key has several rows",
                None,
                _REPEATS,
                help="Numbers are summed up as chosen, categories by the commonest, and dates by the latest.",
            ),
            Columns("columns", "Columns to add", [], ANY, "All", other=True),
        ),
        headline=("table", "on", "time"),
        derive=_join,
        remark=_remark,
    )
]
