"""A rule keeps the same rows as a view, as a filter step and as a column."""

from datetime import date, datetime

import numpy as np
import pandas as pd
import pytest

from core.explore.levels import MISSING, levels_of
from core.explore.row_rule import RowRule, passing, rule_of
from core.pipeline.ruled import column_step, dropping_step, filter_steps, formula_of
from core.pipeline.table_phase import run_table_phase
from core.recipe.recipe import Recipe
from tests.support import read


@pytest.fixture(scope="module")
def table():
    random, rows = np.random.default_rng(0), 400
    frame = pd.DataFrame(
        {
            "amount [€]": random.lognormal(size=rows) - 1,
            "few": random.choice([0.1 + 0.2, 1, 2, -3], rows),
            "tied": np.minimum(random.poisson(0.4, rows) * random.integers(1, 30, rows), 40),
            "town": random.choice(['St "Ives"', "Bath", "O'Hare", *(f"t{i}" for i in range(20))], rows),
            "odd": random.choice([MISSING, "a", "b"], rows),
            "member": random.choice(["Yes", "No"], rows),
            "when": pd.Timestamp("2023-11-01") + pd.to_timedelta(random.integers(0, 200 * 24, rows), "h"),
        }
    )
    return read(frame.mask(random.random(frame.shape) < 0.1))


def assert_steps_keep(table, choices, expected):
    made = run_table_phase(table, Recipe(table=[column_step("in", choices, table)]))
    assert list(made.frame["in"]) == list(map(str, expected))
    kept = run_table_phase(table, Recipe(table=filter_steps(choices, table)))
    assert list(kept.frame.index) == list(np.flatnonzero(expected))
    rest = run_table_phase(table, Recipe(table=[dropping_step(choices, table)]))
    assert list(rest.frame.index) == list(np.flatnonzero(~expected))


@pytest.mark.parametrize("name", ["amount [€]", "few", "tied", "town", "odd", "member", "when"])
def test_each_level_has_a_rule(table, name):
    levels = levels_of(table.column(name))
    for code in range(len(levels.names)):
        rule, inside = rule_of(levels, code), levels.codes == code
        assert list(rule.mask(table)) == list(inside)
        assert_steps_keep(table, [(rule,)], inside)


RULES = [
    (RowRule("town", contains='T "i'), lambda rows: rows["town"] == 'St "Ives"'),
    (RowRule("town", contains="T1", negated=True), lambda rows: ~rows["town"].astype(str).str.contains("t1")),
    (RowRule("member", ("Yes", MISSING)), lambda rows: rows["member"] != "No"),
    (RowRule("member", ("No",), negated=True), lambda rows: rows["member"] != "No"),
    (RowRule("few", ("1", "-3")), lambda rows: rows["few"].isin([1, -3])),
    (RowRule("few", (MISSING,), negated=True), lambda rows: rows["few"].notna()),
    (RowRule("amount [€]", low=-0.5, high=1e-7, negated=True), lambda rows: ~rows["amount [€]"].between(-0.5, 1e-7)),
    (RowRule("town", ("Bath", "t3", "t4"), negated=True), lambda rows: ~rows["town"].isin(["Bath", "t3", "t4"])),
    (RowRule("odd", ("a",)), lambda rows: rows["odd"] == "a"),
    (RowRule("odd", (MISSING,), negated=True), lambda rows: rows["odd"].isin(["a", "b"])),
    (RowRule("tied", low=0, ends="neither"), lambda rows: rows["tied"] > 0),
    (RowRule("when", high=date(2024, 1, 31)), lambda rows: rows["when"] < "2024-02-01"),
    (RowRule("when", low=datetime(2023, 12, 1, 13), high=date.max), lambda rows: rows["when"] >= "2023-12-01 13:00"),
]


@pytest.mark.parametrize(("rule", "expected"), RULES)
def test_a_rule_keeps_what_pandas_does(table, rule, expected):
    assert list(rule.mask(table)) == list(expected(table.frame))
    assert_steps_keep(table, [(rule,)], expected(table.frame))


@pytest.mark.parametrize("seed", range(12))
def test_rules_together_and_as_choices(table, seed):
    random = np.random.default_rng(seed)
    choices = [tuple(RULES[i][0] for i in random.choice(range(1, len(RULES)), 2)) for _ in range(seed % 3 + 1)]
    assert_steps_keep(table, choices, np.any([passing(table, rules) for rules in choices], axis=0))


def test_a_formula_says_no_more_than_it_must(table):
    rules = (
        RowRule("few", (MISSING,), negated=True),
        RowRule("tied", (MISSING,), negated=True),
        RowRule("few", (), 0, 2),
    )
    assert formula_of([rules], table) == "not is_missing([tied]) and 0 <= [few] <= 2"


def test_a_simple_rule_goes_into_the_form(table):
    steps = filter_steps([(RowRule("town", ("Bath",)), RowRule("tied"), RowRule("few", low=1))], table)
    assert [step.params for step in steps] == [
        {"column": "town", "keep": "in", "levels": ["Bath"]},
        {"column": "few", "keep": "between", "low": 1, "high": None},
    ]
