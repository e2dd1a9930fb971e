"""Following a column through its renamings."""

from collections.abc import Iterable
from itertools import takewhile

from core.portable.selection.groups import source_of
from core.recipe.params import Column
from core.recipe.recipe import Recipe, Step
from core.steps.catalog import STEPS
from core.table.table import Table

Renames = list[tuple[str, str]]
"""Each old name with its new one, in order."""
_KIND = "rename_column"


def renamed(recipe: Recipe, table: Table, old: str, new: str) -> Recipe:
    """With a step that renames a column of the prepared table. A second thought changes that step."""
    table.column(old)
    end = start = len(recipe.table)
    if end and recipe.table[-1].enabled and recipe.table[-1].kind == _KIND and renames(recipe)[-1][1] == old:
        start, old = end - 1, renames(recipe)[-1][0]
    steps = [] if new.strip() == old else [Step(kind=_KIND, params={"column": old, "name": new.strip()})]
    return recipe.spliced("table", start, end, *steps)


def renames(recipe: Recipe) -> Renames:
    params = [step.params for _, step in recipe.active("table") if step.kind == _KIND]
    return [(str(each.get("column")), str(each.get("name"))) for each in params]


def followed(name: str, through: Iterable[tuple[str, str]]) -> str:
    for old, new in through:
        name = new if name == old else name
    return name


def final_names(table: Table, recipe: Recipe) -> dict[str, str]:
    """What the recipe's roles call the columns of a table that some of its table steps have made."""
    to_come = renames(recipe)[sum(how.renames for how in table.derivations) :]
    return {name: followed(name, to_come) for name in table.kinds}


def names_after(before: Recipe, after: Recipe, columns: Iterable[str]) -> dict[str, str]:
    """What `after` calls each of the columns that `before` gives."""
    was, now = renames(before), renames(after)
    same = len(list(takewhile(lambda pair: pair[0] == pair[1], zip(was, now, strict=False))))
    way = [*((new, old) for old, new in reversed(was[same:])), *now[same:]]
    return {name: followed(name, way) for name in columns}


def with_names(recipe: Recipe, names: dict[str, str]) -> Recipe:
    """Wherever it names a column after its table steps. `names` has every column, changed or not."""

    def name_of(name: str) -> str:
        stem = source_of(name, names)  # `island=Dream` follows `island`
        return names.get(stem, stem) + name[len(stem) :]

    def in_step(step: Step) -> Step:
        named = [param.name for param in STEPS[step.kind].params if isinstance(param, Column)]
        params = {key: name_of(value) for key, value in step.params.items() if key in named and isinstance(value, str)}
        columns = step.columns if isinstance(step.columns, str) else tuple(map(name_of, step.columns))
        return step.but(columns=columns, params=step.params | params)

    members = [member.but(steps=list(map(in_step, member.steps))) for member in recipe.members]
    return recipe.but(
        model=recipe.model and recipe.model.but(members=members),
        target=recipe.target and name_of(recipe.target),
        auc_within=recipe.auc_within and name_of(recipe.auc_within),
        roles={name_of(name): role for name, role in recipe.roles.items()},
        also_features=list(map(name_of, recipe.also_features)),
        kept_sources=list(map(name_of, recipe.kept_sources)),
        known=list(map(name_of, recipe.known)),
        too_late=list(map(name_of, recipe.too_late)),
        steps=list(map(in_step, recipe.steps)),
    )
