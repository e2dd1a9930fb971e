"""Figures of a row's past. They look backwards only, over all of a table's rows, whatever a filter has kept."""

from operator import itemgetter
from typing import Any

from core.errors import FoldwiseError
from core.formula.compiler import compile_filter
from core.formula.truth import truth_of
from core.phrases import joined, quoted
from core.portable.history import PAST, History
from core.portable.joining import Join
from core.recipe.params import Choice, Column, Columns, Formula, Number, Params, TableName, Text
from core.steps._base import ANY, Derive
from core.steps._keys import column_of, further_table, matchings, sort_of, ticks_for
from core.steps._matches import matches_of
from core.steps._named import named_column
from core.table.table import Derivation, Table

GIVES = {
    "count": "Count",
    "sum": "Sum",
    "mean": "Mean",
    "min": "Minimum",
    "max": "Maximum",
    "share": "Share",
    "distinct": "Distinct values",
    "last": "Last value",
    "since_last": "Days since the last",
    "since_first": "Days since the first",
}
OF_ROWS = ("count", "since_last", "since_first")
"""These need no column. With one, they pass over the rows in which it is missing."""
OF_NUMBERS = ("sum", "mean", "min", "max")
_TIMES = ("datetime", "numeric")


def _history(params: Params, table: Table) -> list[Derivation]:
    called = params["table"] or PAST
    other = table if called == PAST else further_table(table, called)
    key, other_key = params["key"], params["other_key"] or params["key"]
    if params["time"] is None:
        raise FoldwiseError("it needs the time of each row. Choose a column of dates or numbers.")
    time, other_time = params["time"], params["other_time"] or params["time"]
    if time in key or other_time in other_key:
        raise FoldwiseError("the time is among the keys, so no row would have a past. Take it out of them.")
    matching, column = matchings(table, key, other, other_key, called), params["column"]
    ticks = ticks_for(table, time, table.whole_for([other_time]) if other is table else other, other_time, called)
    tested, where = compile_filter(params["where"], other) if params["where"].strip() else ([], None)
    ones = _ones(params, other, called)
    read = [*other_key, other_time, *([column] if column else []), *tested]
    how = History(
        params["name"] or history_name(params, ticks is None),
        params["gives"],
        called,
        {name: other.kinds[name] for name in read},
        key,
        other_key,
        matching,
        time,
        other_time,
        column,
        ones,
        where,
        params["days"],
        params["delay"],
        ticks=ticks,
        with_new_rows=other is table,
    )
    return [_derivation(how)]


def _remark(params: Params, table: Table) -> None:
    """Many a row has no past in another table, but if none has, the keys are amiss."""
    how = _history(params, table)[0].fetch
    assert isinstance(how, History)
    if how.table != PAST and how.key:
        found = matches_of(by_key(how), table)
        if not found.matched:
            raise FoldwiseError(f"{found.sentence()} {found.why_not or 'Choose other keys.'}")


def by_key(how: History) -> Join:
    """Finds the rows whose key is in the table at all."""
    return Join(how.table, {name: how.kinds[name] for name in how.other_key}, how.key, how.other_key, how.matching, {})


class _Days(Number):
    def headline(self, value: float | None) -> str:
        return "" if value is None else f"window {value:g}"


def _derivation(how: History) -> Derivation:
    kind: Any = "categorical" if how.gives_kind == "boolean" else how.gives_kind
    return Derivation(how.name, kind, tuple(how.inputs), itemgetter(how.name), fetch=how)


def _ones(params: Params, other: Table, called: str) -> list[Any] | None:
    """The column's values that stand for 1, unless it is taken as it is. Raises if it does not suit the figure."""
    gives, name, value = params["gives"], params["column"], params["value"].strip()
    if name is None:
        if gives not in OF_ROWS:
            raise FoldwiseError(f"the {GIVES[gives].lower()} is of a column, and none is chosen. Choose one.")
        return None
    column = column_of(other, name, called)
    sort = sort_of(column)
    if sort == "dates" and gives not in (*OF_ROWS, "distinct"):
        raise FoldwiseError(f"{quoted(name)} holds dates. Choose another column, or the days since the last row.")
    if sort == "numbers" and gives == "share":
        try:
            return [float(value or "1")]
        except ValueError:
            raise FoldwiseError(f"{quoted(name)} holds numbers, and {quoted(value)} is none. Give a number.") from None
    if sort != "text" or gives not in (*OF_NUMBERS, "share"):
        return None
    levels = list(column.cat.categories)
    if gives == "share" and value:
        if not (
            same := [value] if value in levels else [each for each in levels if each.casefold() == value.casefold()]
        ):
            raise FoldwiseError(f"{quoted(name)} is never {quoted(value)}. Choose one of its values.")
        return same
    if truths := truth_of(levels, other.kinds[name] == "boolean"):
        return [level for level in levels if truths[level.lower()]]
    way_out = "Say whose share it is." if gives == "share" else "Choose another, or the share of one of its values."
    raise FoldwiseError(f"{quoted(name)} holds neither numbers nor a yes and a no. {way_out}")


def history_name(params: Params, dated: bool) -> str:
    """Such as `sum of amount by user, last 30 days`."""
    gives, rows = params["gives"], params["column"] or params["table"] or "rows"
    what = {
        "share": f"share of {rows}{' = ' + params['value'] if params['value'] else ''}",
        "distinct": f"distinct {rows}",
        "last": f"last {rows}",
        "since_last": f"{'days' if dated else 'time'} since last{'' if rows == 'rows' else f' {rows}'}",
        "since_first": f"{'days' if dated else 'time'} since first{'' if rows == 'rows' else f' {rows}'}",
    }.get(gives, f"{gives} of {rows}")
    by = f" by {joined(params['key'])}" if params["key"] else ""
    where = f" where {params['where'].strip()[:40]}" if params["where"].strip() else ""
    window = "" if params["days"] is None else f", last {_length(params['days'], dated)}"
    return f"{what}{where}{by}{window}"


def _length(days: float, dated: bool) -> str:
    if not dated:
        return f"{days:g}"
    count, unit = (days, "day") if days >= 1 else (days * 24, "hour")
    return unit if count == 1 else f"{count:g} {unit}s"


def _lag(params: Params, table: Table) -> list[Derivation]:
    column = named_column(params, "column", table)
    time, group = (params[key] and named_column(params, key, table) for key in ("order_by", "within"))
    if table.kinds[column] != "numeric":
        raise FoldwiseError(f"{quoted(column)} is not numeric. Choose another column.")
    key = [group] if group else []
    how = History(
        params["name"] or f"{column}: {params['gives']} {params['periods']}",
        params["gives"],
        PAST,
        {name: table.kinds[name] for name in (column, time, group) if name},
        key,
        key,
        matchings(table, key, table, key, PAST),
        time,
        time,
        column,
        periods=params["periods"],
        ticks=ticks_for(table, time, table.whole_for([time]), time, PAST) if time else None,
        with_new_rows=True,
    )
    return [_derivation(how)]


ENTRIES = [
    Derive(
        kind="history",
        label="History",
        help="A figure of the earlier rows with the same key, such as what this customer spent in the last 30 days.",
        topic="history",
        params=(
            TableName("table", "Look into", None, "This table"),
            Choice("gives", "Gives", "count", GIVES),
            Column("column", "Of", None, ANY, "The rows themselves", other=True),
            Text("value", "Share of the value", "", when={"gives": ("share",)}, help="Left blank, a yes or a 1."),
            Columns("key", "For each", [], ANY, "The whole table"),
            Column("time", "Time of each row", None, _TIMES),
            _Days(
                "days",
                "Over the last … days",
                None,
                1e-9,
                words={None: "all the past"},
                help="If the time is a number, this and the delay are in its unit.",
            ),
            Number("delay", "Delay, in days", 0.0, 0, help="How long after a row's time its value becomes known."),
            Formula("where", "Only rows where", "", other=True, advanced=True),
            Columns("other_key", "Key of the rows looked into", [], ANY, "The same names", other=True, advanced=True),
            Column("other_time", "Time of the rows looked into", None, _TIMES, "The same", other=True, advanced=True),
            Text("name", "New column's name", "", advanced=True),
        ),
        headline=("table", "gives", "column", "key", "days"),
        derive=_history,
        remark=_remark,
    ),
    Derive(
        kind="lag",
        label="Lag or difference",
        help="A column's value some rows earlier, or its change since then.",
        topic="history",
        params=(
            Column("column", "Column", None, ("numeric",)),
            Choice("gives", "Gives", "lag", {"lag": "The earlier value", "difference": "The change since"}),
            Number("periods", "Rows back", 1, 1, whole=True),
            Column("order_by", "Along", None, _TIMES, "The file's order"),
            Column("within", "Within each", None, ("categorical", "numeric"), "The whole table"),
            Text("name", "New column's name", ""),
        ),
        headline=("column", "gives"),
        derive=_lag,
    ),
]
