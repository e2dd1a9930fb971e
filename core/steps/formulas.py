"""Columns computed row by row: from a formula, or from a form that writes one."""

from collections.abc import Callable
from dataclasses import replace
from operator import itemgetter, methodcaller

from core.errors import FoldwiseError
from core.formula.compiler import compile_formula, literal, reference
from core.portable.chaining import chained
from core.recipe.params import Choice, Column, Formula, Number, Params, Text, Texts
from core.steps._base import Derive
from core.steps._named import named_column
from core.table.table import Derivation, Table

_NAME = Text("name", "New column's name", "", help="Left blank, it is named after its formula.")
_DAYS = {float(i): f"{i + 1} {day}" for i, day in enumerate(("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"))}
"""Numbered, so that they sort."""
_CYCLES = {"month": 12, "weekday": 7, "hour": 24}
_PARTS = {
    "year": "Year",
    "month": "Month",
    "day": "Day",
    "weekday": "Weekday",
    "weekend": "Weekend",
    "hour": "Hour",
    **{f"{part}_cycle": f"{part.capitalize()}, as sine and cosine" for part in _CYCLES},
}


def _from_template(template: str, name: str) -> Callable[[Params, Table], list[Derivation]]:
    """A derivation from a formula and a name in which `{param}` stands for the parameter's value."""

    def derive(params: Params, table: Table) -> list[Derivation]:
        columns = {
            key: reference(named_column(params, key, table))
            for key in ("column", "other", "start", "end")
            if key in params
        }
        texts = {key: literal(params[key]) for key in ("separator",) if key in params}
        formula = template.format_map(params | columns | texts)
        return [compile_formula(params["name"] or name.format_map(params), formula, table)]

    return derive


def _formula(params: Params, table: Table) -> list[Derivation]:
    return [compile_formula(params["name"] or params["expression"].strip()[:60], params["expression"], table)]


def _text_part(params: Params, table: Table) -> list[Derivation]:
    formula = "part({column}, {separator}, {position})"
    return _from_template(
        f"to_number({formula})" if params["to"] == "number" else formula, "{column}: part {position}"
    )(params, table)


def _date_parts(params: Params, table: Table) -> list[Derivation]:
    column = named_column(params, "column", table)
    if not params["parts"]:
        raise FoldwiseError("no part is chosen. Choose at least one.")
    date, made = reference(column), []
    for part in params["parts"]:
        of, name = part.removesuffix("_cycle"), f"{column}: {part}"
        if part.endswith("_cycle"):
            angle = f"2 * pi * {of}({date}) / {_CYCLES[of]}"
            made += [compile_formula(f"{column}: {of} {wave}", f"{wave}({angle})", table) for wave in ("sin", "cos")]
        elif part == "weekend":
            made.append(compile_formula(name, f"weekday({date}) >= 5", table))
        else:
            made.append(compile_formula(name, f"{part}({date})", table, _DAYS if part == "weekday" else None))
    return made


def _within_days(params: Params, table: Table) -> list[Derivation]:
    formula = "not is_missing({end}) and 0 <= days_between({start}, {end}) <= {days}"
    (how,) = _from_template(formula, "within {days} days")(params, table)
    return [replace(how, known_after=params["days"])]


def _merge_levels(params: Params, table: Table) -> list[Derivation]:
    column = named_column(params, "column", table)
    if table.kinds[column] in ("numeric", "datetime") or not params["levels"] or not params["into"]:
        raise FoldwiseError("it needs a categorical column, some of its levels, and their new name.")
    renaming = methodcaller("mask", methodcaller("isin", params["levels"]), params["into"])
    return [
        Derivation(
            column, "categorical", (column,), chained(itemgetter(column), methodcaller("astype", object), renaming)
        )
    ]


_NUMBER, _DATE, _WORDS = ("numeric",), ("datetime",), ("categorical", "text")
_SPAN = (Column("start", "From", None, _DATE), Column("end", "To", None, _DATE))

ENTRIES = [
    Derive(
        kind="formula",
        label="Formula",
        help="Computes a column from others in the same row. A condition, such as [delay] > 15, can be the target.",
        params=(Formula("expression", "Formula", ""), _NAME),
        headline=("name", "expression"),
        derive=_formula,
    ),
    Derive(
        kind="arithmetic",
        label="Ratio, product, sum or difference",
        help="Combines two numeric columns. A ratio often says more than either of its parts.",
        params=(
            Column("column", "Column", None, _NUMBER),
            Choice("operator", "Operation", "/", {"/": "Divided by", "*": "Times", "+": "Plus", "-": "Minus"}),
            Column("other", "Other column", None, _NUMBER),
            _NAME,
        ),
        headline=("column", "operator", "other"),
        derive=_from_template("{column} {operator} {other}", "{column} {operator} {other}"),
    ),
    Derive(
        kind="compare",
        label="Above or below a value",
        help="True or false for each row, such as a label made from an amount. A gap stays a gap.",
        params=(
            Column("column", "Column", None, _NUMBER),
            Choice(
                "operator", "Is", ">", {">": "Above", ">=": "At least", "<": "Below", "<=": "At most", "==": "Equal to"}
            ),
            Number("value", "Value", 0.0),
            _NAME,
        ),
        headline=("column", "operator", "value"),
        derive=_from_template("{column} {operator} {value!r}", "{column} {operator} {value:g}"),
    ),
    Derive(
        kind="date_parts",
        label="Parts of a date",
        help="Adds parts of a date as columns. Sine and cosine put December next to January, and 23:00 next to 0:00.",
        params=(Column("column", "Date", None, _DATE), Texts("parts", "Parts", ["weekday", "weekend"], _PARTS)),
        headline=("column", "parts"),
        derive=_date_parts,
    ),
    Derive(
        kind="days_between",
        label="Days between two dates",
        help="A duration, such as an age or a waiting time.",
        params=(*_SPAN, _NAME),
        headline=("start", "end"),
        derive=_from_template("days_between({start}, {end})", "days from {start} to {end}"),
    ),
    Derive(
        kind="within_days",
        label="Within so many days",
        help="Whether one date follows another in time, such as a purchase after an offer. No second date is false.",
        params=(*_SPAN, Number("days", "Days, at most", 15, 0, whole=True), _NAME),
        headline=("name", "days"),
        derive=_within_days,
    ),
    Derive(
        kind="text_part",
        label="Part of a text",
        help="Splits a text and takes one piece, such as the domain of an address.",
        params=(
            Column("column", "Column", None, _WORDS),
            Text("separator", "Split at", ":"),
            Number("position", "Piece, from 1", 1, 1, 100, whole=True),
            Choice("to", "As", "text", {"text": "Text", "number": "A number"}),
            _NAME,
        ),
        headline=("column", "position"),
        derive=_text_part,
    ),
    Derive(
        kind="discount_rate",
        label="Discount as a rate",
        help="The share of the price that is paid, from a rate (0.95) or from spend:saving (150:20 is 1 − 20/150).",
        params=(Column("column", "Column", None, _WORDS), Text("separator", "Between spend and saving", ":"), _NAME),
        headline=("column",),
        derive=_from_template(
            "fill(1 - to_number(part({column}, {separator}, 2)) / to_number(part({column}, {separator}, 1)), "
            "to_number({column}))",
            "{column}: rate",
        ),
    ),
    Derive(
        kind="merge_levels",
        label="Merge or rename levels",
        help="Gives some levels of a column one new name.",
        params=(
            Column("column", "Column", None, ("categorical",)),
            Texts("levels", "Levels", [], of_levels=True),
            Text("into", "New name", ""),
        ),
        headline=("column", "into"),
        replaces=True,
        derive=_merge_levels,
    ),
]
