"""Rules for looking at rows, as steps of a recipe."""

from collections.abc import Sequence
from datetime import datetime

from core.explore.levels import MISSING
from core.explore.row_rule import RowRule, Rules, present
from core.formula.compiler import literal, reference
from core.formula.truth import truth_of
from core.recipe.recipe import Step
from core.table.table import Table

_SIGNS = {"ge": ">=", "gt": ">", "le": "<=", "lt": "<"}


def filter_steps(choices: Sequence[Rules], table: Table) -> list[Step]:
    """Keep the rows that pass any of the choices. A rule that the form can hold goes into the form."""
    if len(choices) > 1:
        return [_by_formula(formula_of(choices, table))]
    return [_by_form(rule, table) or _by_formula(formula_of([(rule,)], table)) for rule in _testing(choices[0])]


def dropping_step(choices: Sequence[Rules], table: Table) -> Step:
    return _by_formula(f"not fill({formula_of(choices, table)}, false)")


def column_step(name: str, choices: Sequence[Rules], table: Table) -> Step:
    """True in the rows that pass any of the choices, and false in all others."""
    return Step(kind="formula", params={"name": name, "expression": f"fill({formula_of(choices, table)}, false)"})


def formula_of(choices: Sequence[Rules], table: Table) -> str:
    return _joined("or", [_joined("and", [_test(rule, table) for rule in _testing(rules)]) for rules in choices], True)


def _testing(rules: Rules) -> list[RowRule]:
    """Without those that say nothing, such as that a column is known where another rule bounds it."""
    implied = [present(rule.column) for rule in rules if rule.bounds and not rule.negated]
    return [rule for rule in dict.fromkeys(rules) if rule.is_a_test and rule not in implied]


def _by_formula(expression: str) -> Step:
    return Step(kind="filter_by_formula", params={"expression": expression})


def _by_form(rule: RowRule, table: Table) -> Step | None:
    kind = table.kinds[rule.column]
    params: dict[str, object]
    if rule.contains or (rule.levels and rule.bounds):
        return None
    if rule.levels == (MISSING,) and not _spells_missing(rule.column, table):
        params = {"keep": "present" if rule.negated else "missing"}
    elif kind not in ("numeric", "datetime"):
        params = {"keep": "not_in" if rule.negated else "in", "levels": list(rule.levels)}
    elif kind == "numeric" and rule.bounds and rule.ends == "both" and not rule.negated:
        params = {"keep": "between", "low": rule.low, "high": rule.high}
    else:
        return None
    return Step(kind="filter_rows", params={"column": rule.column, **params})


def _spells_missing(column: str, table: Table) -> bool:
    """Whether it has a level of that very name, which charts draw together with its gaps."""
    return table.kinds[column] not in ("numeric", "datetime") and MISSING in table.column(column).cat.categories


def _test(rule: RowRule, table: Table) -> str:
    name = reference(rule.column)
    if rule == present(rule.column) and not _spells_missing(rule.column, table):
        return f"not is_missing({name})"
    tests = [f"{name} {_SIGNS[test]} {_bound(bound)}" for test, bound in rule.bounds]
    if tests[1:]:
        (above, low), (_, high) = rule.bounds
        between = f"{_bound(low)} {_SIGNS[above].replace('>', '<')} {tests[1]}"
        tests = [f"{name} == {_bound(low)}" if low == high and rule.ends == "both" else between]
    if rule.levels:
        tests.append(_joined("or", [_is(level, rule.column, table) for level in rule.levels]))
    if rule.contains:
        tests.append(f"contains(lower({name}), {literal(rule.contains.lower())})")
    test = " and ".join(tests)
    return f"not fill({test}, false)" if rule.negated else test


def _is(level: str, column: str, table: Table) -> str:
    name, kind = reference(column), table.kinds[column]
    if level == MISSING:
        return _joined("or", [f"is_missing({name})", *[f"{name} == {literal(level)}"] * _spells_missing(column, table)])
    if kind == "numeric":
        return f"{name} == {_bound(float(level))}"
    meanings = truth_of(table.column(column).cat.categories, declared=True) if kind == "boolean" else None
    if meanings and (truth_of([level]) or {}).get(level.lower()) != meanings[level.lower()]:  # no usual yes or no
        return f"{name} == {str(meanings[level.lower()]).lower()}"
    return f"{name} == {literal(level)}"


def _bound(bound: float | datetime) -> str:
    if isinstance(bound, datetime):
        return f'date("{bound.isoformat(" ").removesuffix(" 00:00:00")}")'
    return repr(float(bound)).removesuffix(".0")


def _joined(word: str, tests: Sequence[str], outermost: bool = False) -> str:
    """`and` binds first, so only `or` needs brackets."""
    joined = f" {word} ".join(tests) or "true"
    return f"({joined})" if word == "or" and len(tests) > 1 and not outermost else joined
