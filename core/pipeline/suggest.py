"""Recipes that follow from a few decisions: a target's consequences, and a sound first recipe."""

from typing import Literal

from core.models.catalog import MODELS
from core.pipeline.dataset import Dataset
from core.pipeline.plan import DEFAULT_MOST_LEVELS
from core.pipeline.target import possible_tasks
from core.recipe.params import Choice
from core.recipe.recipe import SINGLE_ROLES, Model, Recipe, Role, Step, Task
from core.steps._base import Stage
from core.steps._columns import Schema
from core.steps.catalog import STEPS, phase_of
from core.table.table import Table


def with_target(recipe: Recipe, table: Table, name: str | None, task: Task | None = None) -> Recipe:
    """With another target or task, and without what only made sense for the old one."""
    roles = {column: role for column, role in recipe.roles.items() if column != name}
    if name != recipe.target:
        recipe = recipe.but(kept_sources=(), dismissed=(), known=(), too_late=())
    model, wanted = recipe.model, None if name is None else task or possible_tasks(table, name)[0]
    parts = [model, *(member.model for member in model.members)] if model else []
    if (wanted and any(wanted not in MODELS[each.kind].estimators for each in parts)) or (
        parts[1:] and name != recipe.target
    ):
        model = None
    model = model and model.but(calibration=model.calibration if wanted == "classification" else None, threshold=None)
    recipe = recipe.but(threshold_rule=None, target_transform=None)
    return recipe.but(
        target=name, task=task, positive=None, roles=roles, model=model, metric=None, search=None, auc_within=None
    )


def with_role(recipe: Recipe, role: Role, names: list[str]) -> Recipe:
    """With exactly these columns in the role."""
    others = {column: given for column, given in recipe.roles.items() if given != role}
    roles = others | dict.fromkeys(names, role)
    asked = [name for name in recipe.also_features if roles.get(name) in SINGLE_ROLES]
    return recipe.but(roles=roles, also_features=asked)


def with_column_role(recipe: Recipe, table: Table, name: str, role: Role | Literal["target"] | None) -> Recipe:
    """With this role for the column, and no other. It takes over a role that only one column can have."""
    if name in recipe.roles:
        held = recipe.roles[name]
        recipe = with_role(recipe, held, [other for other in recipe.with_role(held) if other != name])
    if role == "target":
        return with_target(recipe, table, name)
    if name == recipe.target:
        recipe = with_target(recipe, table, None)
    if role is None:
        return recipe
    return with_role(recipe, role, [name] if role in SINGLE_ROLES else [*recipe.with_role(role), name])


def with_group_folds(recipe: Recipe) -> Recipe:
    """New work stratifies its group folds. A recipe that does not say so keeps the folds that it always had."""
    return recipe.but(cv=recipe.cv.but(stratify_groups=bool(recipe.with_role("group"))))


def with_kept_sources(recipe: Recipe, names: list[str]) -> Recipe:
    """With exactly these of a derived target's sources as features, even if they were ignored."""
    roles = {column: role for column, role in recipe.roles.items() if column not in names or role != "ignore"}
    return recipe.but(roles=roles, kept_sources=names)


def suggested_encoding(levels: int, schema: Schema) -> str:
    """One-hot while it stays narrow. Target encoding makes a column for each class, so it needs few of those."""
    if levels <= DEFAULT_MOST_LEVELS:
        return "one_hot"
    return "target_encode" if schema.task and len(schema.classes) <= 10 else "count_encode"


def suggested(dataset: Dataset, recipe: Recipe) -> Recipe:
    """Explicit steps that make the table fit for a penalised linear model, and that model."""
    X, types = dataset.X(dataset.train), set(dataset.types.values())
    steps = []
    if "datetime" in types:
        steps.append(Step(kind="encode_dates"))
    if X.select_dtypes(["number", "datetime"]).isna().to_numpy().any():
        steps.append(Step(kind="impute", columns="numeric", params={"strategy": "median"}))
    levels = dataset.schema.levels
    many = tuple(name for name, count in levels.items() if suggested_encoding(count, dataset.schema) != "one_hot")
    if many:
        steps.append(Step(kind=suggested_encoding(levels[many[0]], dataset.schema), columns=many))
    if many or types & {"numeric", "datetime"}:
        steps.append(Step(kind="scale", columns="numeric", params={"method": "standard"}))
    if len(levels) > len(many):
        steps.append(Step(kind="one_hot", columns="categorical"))
    model = dataset.target and (Model(kind="logistic") if dataset.target.classes else _ridge(len(dataset.train)))
    cv = recipe.cv.but(stratify_groups=bool(dataset.schema.classes))  # also for a group role that is added by hand
    return recipe.but(steps=tuple(steps), model=model, cv=cv)


def only_segments(recipe: Recipe) -> bool:
    return all(STEPS[step.kind].topic == "segment" for step in recipe.steps)


def suggested_after_segments(dataset: Dataset, recipe: Recipe) -> Recipe:
    """Segments prepare nothing for a model, so a recipe that has no other steps keeps them."""
    made = suggested(dataset, recipe)
    return made.but(steps=(*recipe.steps, *made.steps)) if only_segments(recipe) else made


def _ridge(rows: int) -> Model:
    """Its penalty counts as so many rows with no effect. That steadies rare levels, and barely moves the rest."""
    return Model(kind="ridge", params={} if rows < 200 else {"alpha": 3 if rows < 1000 else 10})


def usual_position(recipe: Recipe, step: Step) -> int:
    """Where a new step goes within its phase."""
    if phase_of(step.kind) == "table":
        return len(recipe.table)
    stage = STEPS[step.kind].stage
    # Filling or encoding chosen columns must come before the step that would otherwise do it to them all.
    ahead = stage in (Stage.FILL, Stage.ENCODE, Stage.SPREAD) and not isinstance(step.columns, str)
    earlier = [i for i, other in enumerate(recipe.steps) if STEPS[other.kind].stage <= stage - ahead]
    position = earlier[-1] + 1 if earlier else 0
    if stage == Stage.SEGMENT and recipe.target is None:  # texts count only once they are a few dense axes
        after = [i + 1 for i, other in enumerate(recipe.steps) if other.kind == "svd"]
        return max([position, *after])
    # No column can be dropped whole once a step has merged them into one sparse matrix.
    merging = [i for i, other in enumerate(recipe.steps) if other.columns == "sparse" and stage == Stage.SELECT]
    return min([position, *merging])


def with_step(recipe: Recipe, step: Step) -> Recipe:
    position = usual_position(recipe, step)
    return recipe.spliced(phase_of(step.kind), position, position, step)


def kept_sparse(step: Step) -> Step:
    """The step with every setting that would make sparse columns dense changed to one that does not."""
    entry = STEPS[step.kind]
    params = entry.resolve(step.params)
    for param in entry.params:
        if params[param.name] in param.densifies:
            options = param.options if isinstance(param, Choice) else (True, False)
            params[param.name] = next(option for option in options if option not in param.densifies)
    return step.but(params=entry.changed(params))
