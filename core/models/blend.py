"""The blend: a weighted mean of models that each have steps of their own."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from sklearn.ensemble import VotingClassifier, VotingRegressor

from core.models._base import CLASS_WEIGHT, ModelEntry
from core.recipe.params import Number
from core.recipe.recipe import Member, Model

BLEND = "blend"
MOST_MEMBERS = 50

ENTRIES = [
    ModelEntry(
        kind=BLEND,
        label="Blend",
        help="The weighted mean of several models, each with steps of its own. Their errors partly cancel.",
        estimators={"classification": VotingClassifier, "regression": VotingRegressor},
        params=(
            replace(CLASS_WEIGHT, help="For each member that takes class weights."),
            Number("power", "Tweedie power", 1.5, 1, 3, help="Of the Tweedie deviance that judges it.", advanced=True),
        ),
        make=lambda params, task, seed: None,
        for_classes=("class_weight",),
        for_numbers=("power",),
        splits_values=True,
    )
]


def shares_of(model: Model) -> list[float]:
    total = sum(member.weight for member in model.members)
    return [member.weight / total for member in model.members]


def member_name(number: int, member: Member) -> str:
    """In the pickle."""
    return f"{member.model.kind}-{number}"


def vote_of(model: Model, members: Sequence[Any], classes: bool) -> Any:
    """Unfitted, over an estimator for each member."""
    named = [(member_name(i + 1, each), members[i]) for i, each in enumerate(model.members)]
    weights = [each.weight for each in model.members]
    return (
        VotingClassifier(named, voting="soft", weights=weights) if classes else VotingRegressor(named, weights=weights)
    )
