"""Reading and editing a blend's members."""

from collections.abc import Callable

import pandas as pd

from core.errors import FoldwiseError
from core.models.blend import shares_of
from core.models.catalog import member_label, model_settings
from core.phrases import percent
from core.pipeline.suggest import usual_position
from core.pipeline.suiting import members_of
from core.recipe.recipe import Member, Model, Recipe, Step
from core.steps._base import StepEntry, Transform
from core.steps.catalog import STEPS, summary


def members_table(model: Model) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Member": f"{number}. {member_label(member)}",
            "Share": percent(share),
            "Its steps": " → ".join(f"{STEPS[step.kind].label} ({summary(step)})" for _, step in member.active())
            or "only the default ones",
            "Settings": ", ".join(model_settings(member.model, member.target_transform)) or "The defaults",
        }
        for number, (member, share) in enumerate(zip(model.members, shares_of(model), strict=True), 1)
    )


def member_steps() -> list[StepEntry]:
    """Those that a member can have of its own."""
    return [entry for entry in STEPS if isinstance(entry, Transform) and not entry.in_order]


def with_member(recipe: Recipe, position: int, change: Callable[[Member], Member | None]) -> Recipe:
    """With the member at this position changed or, for None, removed. A blend of one becomes that model."""
    members = list(recipe.members)
    if not (recipe.model and position < len(members)):
        raise FoldwiseError("That member is no longer in the blend. Undo brings it back.")
    changed = change(members[position])
    members[position : position + 1] = [changed] if changed else []
    edited = recipe.but(model=recipe.model.but(members=members))
    return member_alone(edited, 0) if len(members) == 1 and not changed else edited


def with_new_member(recipe: Recipe, position: int) -> Recipe:
    """With a copy of the member at this position, at the end."""
    members = (*recipe.members, *recipe.members[position : position + 1])
    return recipe.but(model=recipe.model and recipe.model.but(members=members))


def member_alone(recipe: Recipe, position: int) -> Recipe:
    """With that member as the model, and its steps after the recipe's."""
    if not (recipe.model and position < len(recipe.members)):
        raise FoldwiseError("That member is no longer in the blend. Undo brings it back.")
    member = members_of(recipe.model, recipe.target_transform)[position]
    model = member.model.but(calibration=recipe.model.calibration)
    return recipe.but(steps=(*recipe.steps, *member.steps), model=model, target_transform=member.target_transform)


def with_own_step(member: Member, step: Step) -> Member:
    """In its usual place among the member's."""
    position = usual_position(Recipe(steps=member.steps), step)
    return member.but(steps=(*member.steps[:position], step, *member.steps[position:]))
