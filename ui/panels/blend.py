"""A blend's members: what they are, and editing one."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from core.markdown import prose
from core.models.blend import shares_of
from core.models.catalog import MODELS, member_label, switched
from core.models.target_scales import SCALES
from core.phrases import percent
from core.pipeline.members import member_alone, member_steps, members_table, with_member, with_new_member, with_own_step
from core.pipeline.suiting import transforms_for, usable_models
from core.pipeline.target import Target
from core.recipe.params import Params
from core.recipe.recipe import Member, Model, Step
from core.steps.catalog import STEPS, summary
from ui.components.forms import params_form
from ui.components.widgets import Bound, button, menu, pick
from ui.state.work import edit

Changing = Callable[[Callable[[Member], Member | None]], None]


def members_list(model: Model) -> None:
    for _, member in members_table(model).iterrows():
        with st.container(gap=None):
            st.markdown(f"**{member['Member']}** :gray[{member['Share']}]")
            st.caption(prose(f"{member['Settings']}. Its steps: {member['Its steps']}."))


def members_form(model: Model, target: Target) -> None:
    shares = shares_of(model)
    position = pick(
        "Member",
        list(range(len(shares))),
        "member",
        format_func=lambda at: f"{at + 1}. ({percent(shares[at])}) {member_label(model.members[at])}",
    )
    member = model.members[position]

    def changing(change: Callable[[Member], Member | None]) -> None:
        edit(lambda recipe: with_member(recipe, position, change))

    with st.expander("Edit this member", type="compact"):
        _model_form(member, target, f"member:{position}", changing)
    with st.expander(f"Its steps ({len(member.steps)})", type="compact"):
        _steps_form(member, f"member:{position}", changing)
    actions: dict[str, Callable[[], object]] = {
        "Keep only this member": partial(edit, lambda recipe: member_alone(recipe, position)),
        "Add a copy of it": partial(edit, lambda recipe: with_new_member(recipe, position)),
    }
    if len(shares) > 1:
        actions["Remove it"] = partial(changing, lambda _: None)
    menu("Change the members", actions, f"members:{position}", type="tertiary")


def _model_form(member: Member, target: Target, key: str, changing: Changing) -> None:
    kind = member.model.kind

    def set_params(change: Callable[[Params], Params]) -> None:
        changing(
            lambda own: own.but(model=own.model.but(params=change(own.model.params))) if own.model.kind == kind else own
        )

    Bound(f"{key}:weight", float(member.weight), lambda new: changing(lambda own: own.but(weight=new))).number(
        "Weight", 0.001, step=0.05, format="%g", help="Its share is its weight over the sum of all the weights."
    )
    usable = [each.kind for each in usable_models(target)[0] if each.probabilities or not target.classes]
    Bound(f"{key}:kind", kind, lambda new: changing(lambda own: own.but(model=switched(own.model, new)))).selectbox(
        "Its model", list(dict.fromkeys([*usable, kind])), format_func=lambda each: MODELS[each].label
    )
    params_form(MODELS[kind], member.model.params, key, set_params, MODELS[kind].params_for(target.task))
    if not target.classes:
        Bound(
            f"{key}:transform",
            member.target_transform or "",
            lambda new: changing(lambda own: own.but(target_transform=new or None)),
        ).selectbox(
            "Its target transform",
            ["", *transforms_for(target)],
            format_func=lambda name: SCALES[name].label if name else "The recipe's",
        )
    Bound(
        f"{key}:sample",
        member.model.sample,
        lambda rows: changing(lambda own: own.but(model=own.model.but(sample=rows))),
    ).optional_number("Most rows that it learns from", 10, none="All", whole=True)


def _steps_form(member: Member, key: str, changing: Changing) -> None:
    for position, step in enumerate(member.steps):
        _step_form(position, step, f"{key}:{position}", changing)
    adding: dict[str, Callable[[], object]] = {
        entry.label: partial(changing, partial(with_own_step, step=Step(kind=entry.kind))) for entry in member_steps()
    }
    menu("Add a step", adding, f"{key}:add", type="tertiary", icon=":material/add:")


def _step_form(position: int, step: Step, key: str, changing: Changing) -> None:
    def replacing(change: Callable[[Step], list[Step]]) -> None:
        def changed(own: Member) -> Member:
            if [each.kind for each in own.steps[position : position + 1]] != [step.kind]:  # it has gone meanwhile
                return own
            return own.but(steps=(*own.steps[:position], *change(own.steps[position]), *own.steps[position + 1 :]))

        changing(changed)

    def set_params(change: Callable[[Params], Params]) -> None:
        replacing(lambda own: [own.but(params=change(own.params))])

    with st.container(border=True, gap="xsmall"):
        st.markdown(f"**{position + 1}\\. {STEPS[step.kind].label}**")
        st.caption(prose(summary(step)) if step.enabled else "switched off")
        params_form(STEPS[step.kind], step.params, key, set_params)
        button("Remove", key=f"{key}:remove", type="tertiary", on_click=replacing, args=(lambda _: [],))
