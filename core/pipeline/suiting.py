"""Whether a model and a target transform suit the target, and each other. None of it fits anything."""

from collections import defaultdict

from core.models._base import ModelEntry
from core.models.catalog import MODELS, chosen_model, member_title, models_for
from core.models.domains import POSITIVE, Domain
from core.models.target_scales import SCALES
from core.phrases import joined, quoted
from core.pipeline.target import Target
from core.recipe.recipe import Member, Model, TargetTransform


def model_objection(model: Model, target: Target) -> str | None:
    """Why the model cannot learn this target, and a way out."""
    entry = MODELS[model.kind]
    for number, member in enumerate(model.members, 1):
        own = member.model
        if objection := model_objection(own, target) or transform_objection(member.target_transform, own, target):
            return f"{member_title(number, member)}: {objection}"
    if target.weights is not None and not entry.takes_weights:
        return f"{entry.label} cannot take row weights. Choose another model, or do without the weight role."
    if target.classes and model.params.get("loss", "squared_error") != "squared_error":
        return f"{_with_loss(model)} needs a number to predict. Remove the loss, or set the task to regression."
    if (domain := domain_of(model)) and (objection := domain.objection(target.name, target.y)):
        what = "loss" if "loss" in model.params else "power" if "power" in model.params else "model"
        return f"{_with_loss(model)} {objection} Choose another {what}, or filter those rows out."
    return None


def members_of(model: Model, transform: TargetTransform | None) -> tuple[Member, ...]:
    """With what the blend and the recipe hand down to those that can take it and have none of their own."""

    def inheriting(member: Member) -> Member:
        own, weighing = member.model, {"class_weight": "balanced"} if model.params.get("class_weight") else {}
        takes = any(param.name == "class_weight" for param in MODELS[own.kind].params)
        return member.but(
            model=own.but(params=weighing | own.params if takes else own.params, sample=own.sample or model.sample),
            target_transform=member.target_transform or (None if domain_of(own) else transform),
        )

    return tuple(map(inheriting, model.members))


def usable_models(target: Target) -> tuple[list[ModelEntry], str]:
    """The task's models that can learn this target, and sentences on why the others cannot."""
    usable, left_out = [], defaultdict(list)
    for entry in models_for(target.task, len(target.classes)):
        if model_objection(model := Model(kind=entry.kind), target) is None:
            usable.append(entry)
        elif domain := domain_of(model):
            left_out["a target of 0 or less" if domain is POSITIVE else "a negative target"].append(entry.label)
        else:
            left_out["row weights"].append(entry.label)
    return usable, " ".join(f"{joined(names)} cannot take {what}." for what, names in left_out.items())


def transform_objection(transform: TargetTransform | None, model: Model | None, target: Target) -> str | None:
    if transform is None:
        return None
    if target.classes:
        return (
            f"A target transform needs a number to predict, and {quoted(target.name)} is taken as classes. "
            "Remove the transform, or set the task to regression."
        )
    if domain_of(model := chosen_model(model, target.task)):
        return f"{_with_loss(model)} has a log scale of its own. Remove the target transform, or change the model."
    if objection := SCALES[transform].domain.objection(target.name, target.y):
        others = " or ".join(transforms_for(target))
        way_out = f"Use {others}, or filter" if others else "Filter"
        return f"The target transform {transform} {objection} {way_out} those rows out."
    return None


def transforms_for(target: Target) -> list[TargetTransform]:
    """Of a number."""
    return [name for name, scale in SCALES.items() if not scale.domain.objection(target.name, target.y)]


def domain_of(model: Model) -> Domain | None:
    """Only a model with a log link has one."""
    entry = MODELS[model.kind]
    return entry.domain(entry.resolve(model.params)) if entry.domain else None


def _with_loss(model: Model) -> str:
    label = MODELS[model.kind].label
    return f"{label} with the loss {model.params['loss']}" if "loss" in model.params else label
