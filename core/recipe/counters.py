"""A column that looks like a row counter stays a number where a recipe has a use for it."""

import re

from core.formula.compiler import reference
from core.recipe.recipe import SINGLE_ROLES, Recipe
from core.table.read import read_cells, type_cells
from core.table.source import Source
from core.table.table import Table


def with_counters_in_use(recipe: Recipe, table: Table) -> Recipe:
    """For a recipe from elsewhere, and the table that its options read. Its own word on a counter stands."""
    read = recipe.read
    for rule, name in table.guesses:
        if rule == "row_counter" and name and read.wants(rule, name) is None and _uses(recipe, name):
            read = read.with_rules({rule: False}, name)
    return recipe if read is recipe.read else recipe.but(read=read)


def read_by(recipe: Recipe, source: Source) -> Table:
    """The table that a fit by this recipe would start from."""
    cells = read_cells(source, recipe.read)
    table = type_cells(source, cells, recipe.read)
    kept = with_counters_in_use(recipe, table)
    return table if kept is recipe else type_cells(source, cells, kept.read)


def _uses(recipe: Recipe, name: str) -> bool:
    if name == recipe.target or recipe.seen.get(name) == "numeric" or recipe.roles.get(name) in SINGLE_ROLES:
        return True
    for step in (*recipe.table, *recipe.steps):
        formula = str(step.params.get("expression", ""))
        named = [*(() if isinstance(step.columns, str) else step.columns), *step.params.values()]
        if name in named or reference(name) in formula or name in re.findall(r"\w+", formula):
            return True
    return False
