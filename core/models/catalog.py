"""Every model."""

from collections import defaultdict
from collections.abc import Iterable

from core.errors import FoldwiseError
from core.models import amounts, blend, boosters, distances, generative, linear, nets, penalised, trees
from core.models._base import ModelEntry
from core.models.blend import BLEND, MOST_MEMBERS, shares_of
from core.models.target_scales import transform_settings
from core.phrases import percent
from core.recipe.entry import Catalog
from core.recipe.recipe import Member, Model, TargetTransform, Task

MODELS: Catalog[ModelEntry] = Catalog(
    "model",
    (
        entry
        for module in (linear, distances, trees, generative, penalised, amounts, nets, boosters, blend)
        for entry in module.ENTRIES
    ),
)


def models_for(task: Task, classes: int = 2) -> list[ModelEntry]:
    """Those that can be chosen by their name alone: not the blend, nor one whose library is not installed."""
    suited = (each for each in MODELS if task in each.estimators and (classes <= 2 or each.takes_several_classes))
    return [each for each in suited if each.kind != BLEND and (each.extra is None or each.extra.installed)]


def model_label(model: Model | None, task: Task) -> str:
    return MODELS[chosen_model(model, task).kind].label


def chosen_model(model: Model | None, task: Task) -> Model:
    """The recipe's model, checked against the task, or the usual first model if it names none."""
    if model is None:
        return Model(kind=models_for(task)[0].kind)
    entry = MODELS[model.kind]
    if task not in entry.estimators:
        others = ", ".join(each.kind for each in models_for(task))
        change = "Change the task" if task == "regression" else 'If the target is a count, set the task to "regression"'
        raise FoldwiseError(f"{entry.label} cannot do {task}. {change}, or choose among: {others}.")
    entry.resolve(model.params)
    if entry.extra and not entry.extra.installed:
        raise FoldwiseError(f"{entry.label} cannot run: {entry.extra.lacking}")
    if model.kind == BLEND or model.members:
        return model.but(members=_checked_members(model, task))
    if task == "classification" and "scale_target" in model.params:  # released work has it, whatever its task
        return model.but(params={name: value for name, value in model.params.items() if name != "scale_target"})
    return model


def _checked_members(model: Model, task: Task) -> list[Member]:
    if model.kind != BLEND:
        raise FoldwiseError(f'{MODELS[model.kind].label} has no members. Remove them, or make its kind "{BLEND}".')
    if not 1 <= len(model.members) <= MOST_MEMBERS:
        raise FoldwiseError(f'A blend needs from 1 to {MOST_MEMBERS} "members", and this one has {len(model.members)}.')
    for number, member in enumerate(model.members, 1):
        own, title = member.model, member_title(number, member)
        if own.kind == BLEND:
            raise FoldwiseError(f"{title} is a blend itself. List its members among the others.")
        if own.calibration or own.threshold is not None:
            raise FoldwiseError(f"{title} has a calibration or a threshold. Give that to the blend.")
        if task == "classification" and not MODELS[own.kind].probabilities:
            raise FoldwiseError(f"{title} gives no probabilities to blend. Choose another model for it.")
    return [member.but(model=chosen_model(member.model, task)) for member in model.members]


def member_label(member: Member) -> str:
    """With what most sets it apart from others of its kind."""
    label, kinds = MODELS[member.model.kind].label, {step.kind for _, step in member.active()}
    return f"{label} on splines" if "spline" in kinds else f"{label} on ranks" if "quantile" in kinds else label


def member_title(number: int, member: Member) -> str:
    return f"Member {number} ({MODELS[member.model.kind].label})"


def takes_categories(model: Model) -> bool:
    return bool(model.params.get("native_categories"))


def needs_of(model: Model) -> tuple[bool, ...]:
    """Models that agree in this get the same default steps."""
    entry = MODELS[model.kind]
    return entry.takes_gaps, entry.takes_sparse, takes_categories(model), bool(model.members)


def ensemble_size(model: Model) -> int:
    """Its members, if a smaller ensemble is the start of a larger one; otherwise 1."""
    entry = MODELS[model.kind]
    size = model.params.get(entry.sized_by, entry.param(entry.sized_by).default) if entry.sized_by else 1
    return size if isinstance(size, int) else 1


def labelled_settings(
    model: Model, names: Iterable[str], transform: TargetTransform | None = None
) -> dict[str, object]:
    """Those of the named parameters that apply, and then the model's options, in the forms' words."""
    entry = MODELS[model.kind]
    params, options = (
        entry.resolve(model.params),
        model.model_dump(exclude={"kind", "params", "members"}, exclude_none=True),
    )
    shown = {each.label: each.show(params[each.name]) for each in map(entry.param, names) if each.applies(params)}
    return {**shown, **{name.capitalize(): value for name, value in options.items()}, **transform_settings(transform)}


def model_settings(model: Model, transform: TargetTransform | None = None) -> list[str]:
    """What the recipe sets. Members of one sort count together."""
    shares = defaultdict[str, float](float)
    for member, share in zip(model.members, shares_of(model), strict=True):
        shares[member_label(member)] += share
    return [
        *(f"{label} {percent(share)}" for label, share in sorted(shares.items(), key=lambda each: -each[1])),
        *(f"{label} = {value}" for label, value in labelled_settings(model, model.params, transform).items()),
    ]


def switched(model: Model, kind: str) -> Model:
    """Another model with its defaults. Class weights go along where they can, since they say what the user wants."""
    weights = model.params.get("class_weight")
    takes = weights and "class_weight" in MODELS[kind].params_for("classification")
    return Model(kind=kind, params={"class_weight": weights} if takes else {})
