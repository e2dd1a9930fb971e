"""Every model."""

from core.errors import FoldwiseError
from core.models import distances, generative, linear, penalised, trees
from core.models._base import ModelEntry
from core.recipe.entry import Catalog
from core.recipe.recipe import Model, Task

MODELS: Catalog[ModelEntry] = Catalog(
    "model", [*linear.ENTRIES, *distances.ENTRIES, *trees.ENTRIES, *generative.ENTRIES, *penalised.ENTRIES]
)


def models_for(task: Task, classes: int = 2) -> list[ModelEntry]:
    return [entry for entry in MODELS if task in entry.estimators and (classes <= 2 or entry.takes_several_classes)]


def chosen_model(model: Model | None, task: Task) -> Model:
    """The recipe's model, checked against the task, or the usual first model if it names none."""
    if model is None:
        return Model(kind=models_for(task)[0].kind)
    entry = MODELS[model.kind]
    if task not in entry.estimators:
        others = ", ".join(each.kind for each in models_for(task))
        raise FoldwiseError(f"{entry.label} cannot do {task}. Change the task, or choose among: {others}.")
    entry.resolve(model.params)
    return model
