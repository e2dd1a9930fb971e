"""Applying a saved recipe to another file, such as next month's."""

from dataclasses import dataclass
from typing import Any

from core.errors import FoldwiseError
from core.phrases import listed, quoted
from core.pipeline.dataset import Dataset
from core.pipeline.table_phase import step_title
from core.recipe.recipe import Recipe
from core.steps.catalog import STEPS
from core.table.table import Table
from core.workspace import Workspace


@dataclass(frozen=True)
class Fitting:
    recipe: Recipe
    """As much of it as works on this file."""
    misfits: tuple[str, ...]


def stamped(recipe: Recipe, dataset: Dataset) -> Recipe:
    """As it is saved: with the columns that it has been used on."""
    table = dataset.table.as_read or dataset.table
    return recipe.but(seen={name: table.kinds[name] for name in dataset.table.traced(dataset.sorts)[0]})


def unlike(recipe: Recipe, table: Table) -> list[str]:
    """How a table differs from the one that the recipe was saved with."""
    said = []
    if gone := [name for name in recipe.seen if name not in table.kinds]:
        said.append(f"The recipe was saved with {listed(gone, 12)}, which this file lacks.")
    for name, kind in recipe.seen.items():
        if table.kinds.get(name, kind) != kind:
            said.append(f"{quoted(name)} was {kind} when the recipe was saved, and is {table.kinds[name]} here.")
    return said


def fitted_to(workspace: Workspace, saved: Recipe) -> Fitting:
    """Takes the recipe over a part at a time, and says what was left out. It changes nothing in the workspace."""
    for place in saved.places():
        STEPS[place.step.kind].resolve(place.step.params)
    misfits, saved = unlike(saved, workspace.table), saved.but(seen={})
    recipe = Recipe(read=workspace.recipe.read)

    def taken(what: str | None, whole: bool = True, **changes: Any) -> bool:
        nonlocal recipe
        try:
            changed = recipe.but(**changes)
            (workspace.trial_of if whole else workspace.dataset_of)(changed)
        except FoldwiseError as error:
            misfits.extend([f"{what} {error}".strip()] if what is not None else [])
            return False
        recipe = changed
        return True

    if not taken(None, **dict(saved)):
        if not taken(None, read=saved.read):
            taken("The reading options are left out.", read=saved.read)
        for step in saved.table:
            if not taken("", False, table=(*recipe.table, step)):
                recipe = recipe.but(table=(*recipe.table, step.but(enabled=False)))
        for name, role in saved.roles.items():
            taken(f"The {role} role is left out.", False, roles=recipe.roles | {name: role})
        recipe = recipe.but(also_features=saved.also_features, dismissed=saved.dismissed, cv=saved.cv)
        if saved.target and taken("The target is left out.", False, target=saved.target, task=saved.task):
            for field in ("positive", "split", "auc_within", "model", "metric"):
                taken(f"Its {field} is left out.", field in ("model", "metric"), **{field: getattr(saved, field)})
            recipe = recipe.but(search=saved.search)
        for number, step in enumerate(saved.steps, len(saved.table) + 1):
            if taken(None, steps=(*recipe.steps, step)):
                continue
            gone = (
                [n for n in step.columns if n not in workspace.prepared_by(recipe).kinds]
                if isinstance(step.columns, tuple)
                else []
            )
            rest = step.but(columns=tuple(name for name in step.columns if name not in gone)) if gone else step
            if rest.columns and rest != step and taken(None, steps=(*recipe.steps, rest)):
                misfits += [
                    f"{step_title(number, step)} goes on without {quoted(name)}, which the file lacks." for name in gone
                ]
            elif not taken("", steps=(*recipe.steps, step)):
                recipe = recipe.but(steps=(*recipe.steps, step.but(enabled=False)))
    known = workspace.prepared_by(recipe).kinds
    misfits += [
        f"The recipe has reading options for {quoted(name)}, which the file lacks."
        for name in saved.read.columns
        if name not in known
    ]
    return Fitting(recipe, tuple(misfits))
