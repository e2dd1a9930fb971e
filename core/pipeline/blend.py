"""Fitting a blend. Each member goes on from the recipe's steps with its own."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from sklearn.pipeline import Pipeline

from core.errors import FoldwiseError
from core.models.blend import vote_of
from core.models.catalog import member_title
from core.pipeline.fitted_step import FittedStep
from core.pipeline.flow import Flow
from core.pipeline.model import fit_model
from core.pipeline.stages import finished
from core.pipeline.suiting import members_of
from core.pipeline.table_phase import step_title
from core.pipeline.target import Target
from core.portable.voting import with_fitted_members
from core.recipe.recipe import Member, Model, Step, TargetTransform
from core.steps._base import Sampler, Transform
from core.steps.catalog import STEPS


class FittedBlend(NamedTuple):
    estimator: Any
    notes: list[str]
    steps: tuple[tuple[FittedStep, ...], ...]
    """Each member's own."""


def fit_blend(flow: Flow, model: Model, labelled_as: Target | None, transform: TargetTransform | None) -> FittedBlend:
    """Without its calibration and threshold. `flow` has the rows after the recipe's steps."""
    assert flow.y is not None
    pipelines, notes, steps = [], [], []
    for number, member, own in member_flows(flow, members_of(model, transform)):
        with in_member(number, member):
            estimator, said = fit_model(own, member.model, None, member.target_transform)
        pipelines.append(Pipeline([*own.parts[len(flow.parts) :], ("model", estimator)]))
        notes += [f"{member_title(number, member)}: {note}" for note in (*own.notes[len(flow.notes) :], *said)]
        steps.append(tuple(each for name, each in own.records.items() if name not in flow.records))
    vote, labels = (
        vote_of(model, pipelines, bool(flow.schema.classes)),
        labelled_as.labels(flow.y) if labelled_as else flow.y,
    )
    return FittedBlend(with_fitted_members(vote, pipelines, flow.X, labels), notes, tuple(steps))


def member_flows(flow: Flow, members: tuple[Member, ...]) -> Iterator[tuple[int, Member, Flow]]:
    """The rows as each member's model takes them. Neighbours with the same steps share their fit."""
    steps, after_steps = tuple[Step, ...](), flow
    for number, member in enumerate(members, 1):
        with in_member(number, member):
            if member.steps != steps:
                steps, after_steps = member.steps, flow
                for position, step in member.active():
                    _check_own_step(position, step, flow)
                    after_steps = after_steps.then(position, step)
            own = finished(after_steps, member.model)
        yield number, member, own


def _check_own_step(number: int, step: Step, flow: Flow) -> None:
    entry = STEPS[step.kind]
    if not isinstance(entry, Transform) or entry.in_order:
        raise FoldwiseError(f"{step_title(number, step)} works on whole rows, so it belongs among the recipe's steps.")
    copying = [
        each for each in flow.records.values() if isinstance(own := STEPS[each.step.kind], Sampler) and own.balances
    ]
    if entry.inner_folds and copying:
        raise FoldwiseError(
            f"{step_title(number, step)} validates within its rows, which {STEPS[copying[0].step.kind].label} has "
            "rebalanced before. Use the blend's class weights instead."
        )


@contextmanager
def in_member(number: int, member: Member) -> Iterator[None]:
    """A member numbers its own steps, so its failure is not that of the recipe's step with that number."""
    try:
        yield
    except FoldwiseError as error:
        raise type(error)(f"{member_title(number, member)}: {error}") from error
