"""The edits that keep an entity's rows on one side of the split."""

from core.advice.finding import giving_role, ignoring
from core.formula.compiler import reference
from core.recipe.recipe import Recipe, Step


def regrouped(name: str, others: list[str], spent: list[str], recipe: Recipe, stays: bool = False) -> Recipe:
    """`others` are ignored, and so are `spent`, which lose their roles. If it `stays`, it is still a feature."""
    kept = (name,) if stays and name not in recipe.roles else ()
    recipe = recipe.but(roles={each: role for each, role in recipe.roles.items() if each not in spent})
    recipe = giving_role(name, "group")(ignoring([*others, *spent])(recipe))
    return recipe.but(also_features=(*recipe.also_features, *kept))


def regrouped_with_gaps(names: list[str], group: str, recipe: Recipe) -> Recipe:
    """By the first of the names. Rows that lack it keep their present group."""
    name = f"{names[0]} or {group}"
    step = Step(kind="formula", params={"expression": f"fill({reference(names[0])}, {reference(group)})", "name": name})
    return regrouped(name, names, [group], recipe.but(table=(*recipe.table, step)))
