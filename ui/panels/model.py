"""Choosing the model and how it is validated."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from core.markdown import code
from core.models.catalog import MODELS, chosen_model, switched
from core.models.target_scales import SCALES
from core.pipeline.schemes import in_effect
from core.pipeline.splits import is_stratified
from core.pipeline.suggest import with_group_folds
from core.pipeline.suiting import domain_of, transforms_for, usable_models
from core.pipeline.target import Target
from core.recipe.params import Params
from core.recipe.recipe import CrossValidation, Model, Recipe, Scheme
from ui.components.forms import params_form
from ui.components.widgets import Bound, editing
from ui.panels.blend import members_form
from ui.state.work import edit, need_table

_CALIBRATIONS = {"": "None", "sigmoid": "Sigmoid", "isotonic": "Isotonic"}
_SCHEMES: dict[Scheme, str] = {
    "kfold": "k-fold",
    "holdout": "One validation split",
    "interleaved": "Interleaved folds",
    "leave_one_out": "Leave one out",
    "bootstrap": "Bootstrap",
}


def model_form(recipe: Recipe, target: Target) -> None:
    model = chosen_model(recipe.model, target.task)
    entry = MODELS[model.kind]

    def changing(change: Callable[[Model], Model]) -> None:
        edit(lambda present: present.but(model=change(chosen_model(present.model, target.task))))

    def set_params(change: Callable[[Params], Params]) -> None:
        changing(lambda present: present.but(params=change(present.params)) if present.kind == model.kind else present)

    usable, left_out = usable_models(target)
    Bound("model", model.kind, lambda kind: changing(lambda present: switched(present, kind))).selectbox(
        "Model",
        list(dict.fromkeys([*(each.kind for each in usable), model.kind])),
        format_func=lambda kind: MODELS[kind].label,
        help=left_out or None,
    )
    st.caption(entry.help if target.weights is None else f"{entry.help}\n\n{left_out}")
    with st.container():  # so that the forms below keep their place, and stay open, when the model changes
        if model.members:
            members_form(model, target)
        params_form(entry, model.params, "model", set_params, entry.params_for(target.task))
        if model.threshold is not None:
            st.caption(f"It cuts at {model.threshold:g}, as set on the Decide page.")
        if not target.classes:
            _transform_form(recipe, model, target)
    with st.expander("Calibration and sample" if target.classes else "Sample", type="compact"):
        if target.classes:
            Bound(
                "calibration",
                model.calibration or "",
                lambda how: changing(lambda present: present.but(calibration=how or None, threshold=None)),
            ).selectbox(
                "Calibration",
                list(_CALIBRATIONS),
                format_func=_CALIBRATIONS.__getitem__,
                help="Makes probabilities mean what they say, at six times the fitting. Isotonic needs 1,000 "
                "rows or so.",
            )
        Bound("sample", model.sample, lambda rows: changing(lambda present: present.but(sample=rows))).optional_number(
            "Most rows to learn from",
            10,
            none="All",
            whole=True,
            help="For a slow model. The steps and the scores still use every row.",
        )


def _transform_form(recipe: Recipe, model: Model, target: Target) -> None:
    usable, has_own = transforms_for(target), domain_of(model) is not None
    why = (
        "For a skewed target. The model learns on this scale, and answers in the target's own units: with a typical "
        "value, which lies below the mean."
    )
    why += "".join(
        f" {each.label} needs a target {each.domain.words}." for name, each in SCALES.items() if name not in usable
    )
    editing(
        "target_transform",
        recipe.target_transform or "",
        lambda present, name: present.but(target_transform=name or None),
    ).selectbox(
        "Target transform",
        ["", *usable],
        format_func=lambda name: SCALES[name].label if name else "None",
        help="This model has a log scale of its own." if has_own else why,
        disabled=has_own,
    )


def _stratified(recipe: Recipe, stratify: bool) -> Recipe:
    return with_group_folds(recipe.but(cv=recipe.cv.but(stratify=stratify)))


def validation_form(recipe: Recipe) -> None:
    dataset = need_table().dataset
    structure, cv = dataset.structure, in_effect(recipe.cv, dataset.structure)
    timed = structure.times is not None

    def of(part: str, field: str, value: Any) -> Bound:
        def changed(recipe: Recipe, new: Any) -> Recipe:
            new = round(new, 6) if isinstance(new, float) else new
            return recipe.but(**{part: getattr(recipe, part).but(**{field: new})})

        return editing(f"{part}:{field}", value, changed)

    with st.expander("Validation", type="compact"):
        of("split", "test_size", float(recipe.split.test_size)).number(
            "Share held out for the test", 0.0, 0.9, step=0.05
        )
        of("cv", "scheme", cv.scheme).selectbox(
            "Scheme",
            [each for each in _SCHEMES if in_effect(CrossValidation(scheme=each), structure).scheme == each],
            format_func=_SCHEMES.__getitem__,
            help="A group or time role rules out some." if structure.governed else None,
        )
        if cv.scheme == "bootstrap":
            of("cv", "rounds", cv.rounds).number("Rounds", 2, 1000, step=10)
        elif cv.scheme != "leave_one_out":
            label = "Parts, of which one validates" if cv.scheme == "holdout" else "Folds"
            of("cv", "folds", cv.folds).number(label, 2, 100)
        if cv.scheme == "kfold" and not timed:
            of("cv", "repeats", cv.repeats).number("Repeats", 1, 100)
        if cv.scheme in ("kfold", "holdout") and not timed:
            of("cv", "shuffle", cv.shuffle or cv.repeats > 1).toggle("Shuffle the folds", disabled=cv.repeats > 1)
            if structure.classes is not None:
                limit = "" if structure.groups is None else ", as far as whole groups allow"
                editing("cv:stratify", is_stratified(structure, cv), _stratified).toggle(
                    "Stratify", help=f"Keeps each class's share in every fold{limit}."
                )
        if timed:
            why = "In days, or in a numeric time's own unit. Use the time that it takes for a row's target to be known."
            of("split", "gap", float(recipe.split.gap)).number(
                "Gap before the judged rows", 0.0, step=1.0, format="%g", help=why
            )
        of("split", "seed", recipe.split.seed).number("Seed", 0, 2**32 - 1)
    for name in recipe.with_role("group"):
        st.caption(f"Each group of {code(name)} stays on one side of every split.")
    for name in recipe.with_role("time"):
        st.caption(f"Models train on rows that are earlier by {code(name)}.")
