"""Recipes that follow from a few decisions: a target's consequences, and a sound first recipe."""

from core.models.catalog import MODELS, chosen_model
from core.pipeline.dataset import Dataset
from core.pipeline.fit import DEFAULT_MOST_LEVELS
from core.pipeline.target import possible_tasks
from core.recipe.recipe import Recipe, Role, Step, Task
from core.steps._base import Stage
from core.steps.catalog import STEPS, phase_of
from core.table.table import Table


def with_target(recipe: Recipe, table: Table, name: str | None, task: Task | None = None) -> Recipe:
    """With another target or task, and without what only made sense for the old one."""
    roles = {column: role for column, role in recipe.roles.items() if column != name}
    model = recipe.model
    if model and name is not None and (task or possible_tasks(table, name)[0]) not in MODELS[model.kind].estimators:
        model = None
    return recipe.but(target=name, task=task, positive=None, roles=roles, model=model)


def with_role(recipe: Recipe, role: Role, names: list[str]) -> Recipe:
    """With exactly these columns in the role."""
    others = {column: given for column, given in recipe.roles.items() if given != role}
    return recipe.but(roles=others | dict.fromkeys(names, role))


def suggested(dataset: Dataset, recipe: Recipe) -> Recipe:
    """Explicit steps that make the table fit for a linear model, and that model."""
    X, sorts = dataset.X(dataset.train), set(dataset.sorts.values())
    steps = []
    if "datetime" in sorts:
        steps.append(Step(kind="encode_dates"))
    if sorts & {"numeric", "datetime"}:
        if X.select_dtypes(["number", "datetime"]).isna().to_numpy().any():
            steps.append(Step(kind="impute", columns="numeric", params={"strategy": "median"}))
        steps.append(Step(kind="scale", columns="numeric", params={"method": "standard"}))
    if levels := [name for name, sort in dataset.sorts.items() if sort == "categorical"]:
        many = X[levels].nunique().max() > DEFAULT_MOST_LEVELS
        pooling = {"max_categories": DEFAULT_MOST_LEVELS} if many else {}
        steps.append(Step(kind="one_hot", columns="categorical", params=pooling))
    model = chosen_model(None, dataset.target.task) if dataset.target else None
    return recipe.but(steps=tuple(steps), model=model)


def usual_position(recipe: Recipe, step: Step) -> int:
    """Where a new step goes within its phase."""
    if phase_of(step.kind) == "table":
        return len(recipe.table)
    stage = STEPS[step.kind].stage
    # Filling or encoding chosen columns must come before the step that would otherwise do it to them all.
    ahead = stage in (Stage.FILL, Stage.ENCODE, Stage.SPREAD) and not isinstance(step.columns, str)
    earlier = [i for i, other in enumerate(recipe.steps) if STEPS[other.kind].stage <= stage - ahead]
    return earlier[-1] + 1 if earlier else 0


def with_step(recipe: Recipe, step: Step) -> Recipe:
    position = usual_position(recipe, step)
    return recipe.spliced(phase_of(step.kind), position, position, step)
