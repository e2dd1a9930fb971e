"""Every model."""

from collections.abc import Iterable

from core.errors import FoldwiseError
from core.models import amounts, distances, generative, linear, penalised, trees
from core.models._base import ModelEntry
from core.models.target_scales import transform_settings
from core.recipe.entry import Catalog
from core.recipe.recipe import Model, TargetTransform, Task

MODELS: Catalog[ModelEntry] = Catalog(
    "model",
    [*linear.ENTRIES, *distances.ENTRIES, *trees.ENTRIES, *generative.ENTRIES, *penalised.ENTRIES, *amounts.ENTRIES],
)


def models_for(task: Task, classes: int = 2) -> list[ModelEntry]:
    return [entry for entry in MODELS if task in entry.estimators and (classes <= 2 or entry.takes_several_classes)]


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
    if task == "classification" and "scale_target" in model.params:  # released work has it, whatever its task
        return model.but(params={name: value for name, value in model.params.items() if name != "scale_target"})
    return model


def ensemble_size(model: Model) -> int:
    """Its members, if a smaller ensemble is the start of a larger one; otherwise 1."""
    entry = MODELS[model.kind]
    size = model.params.get(entry.members, entry.param(entry.members).default) if entry.members else 1
    return size if isinstance(size, int) else 1


def labelled_settings(
    model: Model, names: Iterable[str], transform: TargetTransform | None = None
) -> dict[str, object]:
    """Those of the named parameters that apply, and then the model's options, in the forms' words."""
    entry = MODELS[model.kind]
    params, options = entry.resolve(model.params), model.model_dump(exclude={"kind", "params"}, exclude_none=True)
    shown = {each.label: each.show(params[each.name]) for each in map(entry.param, names) if each.applies(params)}
    return {**shown, **{name.capitalize(): value for name, value in options.items()}, **transform_settings(transform)}


def model_settings(model: Model, transform: TargetTransform | None = None) -> list[str]:
    """What the recipe sets."""
    return [f"{label} = {value}" for label, value in labelled_settings(model, model.params, transform).items()]


def switched(model: Model, kind: str) -> Model:
    """Another model with its defaults. Class weights go along where they can, since they say what the user wants."""
    weights = model.params.get("class_weight")
    takes = weights and "class_weight" in MODELS[kind].params_for("classification")
    return Model(kind=kind, params={"class_weight": weights} if takes else {})
