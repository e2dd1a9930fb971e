"""Applying a saved recipe to another file, such as next month's."""

from collections.abc import Container, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from core.errors import FoldwiseError
from core.phrases import listed, quoted
from core.pipeline.dataset import Dataset
from core.pipeline.further import tables_named
from core.pipeline.table_phase import step_title
from core.recipe.counters import with_counters_in_use
from core.recipe.recipe import FurtherTable, Recipe, Step
from core.steps.catalog import STEPS
from core.storage.pinning import pinned
from core.table.options import ColumnOptions, Kind
from core.table.table import Table
from core.workspace import Workspace


@dataclass(frozen=True)
class Applied:
    recipe: Recipe
    """As much of it as works on this file."""
    misfits: tuple[str, ...]


def stamped(recipe: Recipe, dataset: Dataset) -> Recipe:
    """As it is saved: with the columns that it has been used on, the reader's guesses, and its threshold's class."""
    table, target = dataset.table.as_read or dataset.table, dataset.target
    if recipe.threshold is not None and recipe.positive is None and target and target.positive is not None:
        recipe = recipe.but(positive=target.names[target.positive])
    seen = {name: table.kinds[name] for name in dataset.table.traced(dataset.types)[0]}
    tables = {name: about.but(sha256=None) for name, about in recipe.tables.items() if name in tables_named(recipe)}
    for name, other in dataset.table.further.items():
        about = tables.get(name, FurtherTable())
        tables[name] = about.but(read=pinned(recipe.but(read=about.read), other))
    told = {name: about for name, about in tables.items() if about != FurtherTable()}
    return recipe.but(read=pinned(recipe, table), tables=told, seen=seen)


def with_features(recipe: Recipe, table: Table, seen: Mapping[str, Kind]) -> Recipe:
    """A stored recipe, with the features that it had: `seen` holds their kinds.

    The first release read a workbook's durations as text, and Parquet's range index not at all.
    """
    timed = [name for name, each in table.spellings.items() if each.durations and table.origin.format == "workbook"]
    read, roles = recipe.read, dict(recipe.roles)
    for name in timed:
        if seen.get(name, "numeric") != "numeric":
            read = read.with_column(name, kind=seen[name])
    for name in (*timed, *table.origin.range_index):
        if name not in seen and name != recipe.target and table.kinds[name] != "identifier":
            roles.setdefault(name, "ignore")
    return recipe.but(read=read, roles=roles)


def unlike(recipe: Recipe, table: Table) -> list[str]:
    """How a table differs from the one that the recipe was saved with."""
    said = []
    if gone := [name for name in recipe.seen if name not in table.kinds]:
        said.append(f"The recipe was saved with {listed(gone, 12)}, which this file lacks.")
    for name, kind in recipe.seen.items():
        if table.kinds.get(name, kind) != kind:
            said.append(f"{quoted(name)} was {kind} when the recipe was saved, and is {table.kinds[name]} here.")
    return said


def applied_to(workspace: Workspace, saved: Recipe) -> Applied:
    """Takes the recipe over a part at a time, and says what was left out. It changes nothing in the workspace."""
    for place in saved.places():
        STEPS[place.step.kind].resolve(place.step.params)
    table = workspace.table
    with suppress(FoldwiseError):  # options that do not fit are named below
        saved = with_counters_in_use(saved, workspace.prepared_by(Recipe(read=saved.read)))
        if saved.seen:
            saved = with_features(saved, workspace.prepared_by(Recipe(read=saved.read)), saved.seen)
            table = workspace.prepared_by(Recipe(read=saved.read))
    taking, saved = _Taking(workspace, unlike(saved, table)), saved.but(seen={}, tables=_tables(workspace, saved))
    if not taking.takes(None, **dict(saved)):
        taking.table_part(saved)
        taking.target_part(saved)
        for number, step in enumerate(saved.steps, len(saved.table) + 1):
            taking.step(number, step)
    told = [name for name, own in saved.read.columns.items() if own.but(rules={}, spellings=()) != ColumnOptions()]
    gone = [name for name in told if name not in taking.columns]
    unread = [f"The recipe has reading options for {quoted(name)}, which the file lacks." for name in gone]
    return Applied(taking.recipe, (*taking.misfits, *unread))


def _tables(workspace: Workspace, saved: Recipe) -> dict[str, FurtherTable]:
    """The workspace's own files, read as the recipe reads those of their names."""
    own = workspace.recipe.tables
    sheets = {name: about for name, about in saved.tables.items() if about.same_file}
    return sheets | own | {name: own[name].but(read=each.read) for name, each in saved.tables.items() if name in own}


class _Taking:
    """A recipe that grows by whatever works on the workspace's file."""

    def __init__(self, workspace: Workspace, misfits: list[str]) -> None:
        self._workspace, self.misfits = workspace, misfits
        self.recipe = Recipe(read=workspace.recipe.read, tables=workspace.recipe.tables)

    @property
    def columns(self) -> Container[str]:
        return self._workspace.prepared_by(self.recipe).kinds

    def takes(self, otherwise: str | None, fitted: bool = True, **changes: Any) -> bool:
        """If the changes do not work, says `otherwise` and the reason. Unless `fitted`, they only have to split."""
        try:
            changed = self.recipe.but(**changes)
            (self._workspace.trial_of if fitted else self._workspace.dataset_of)(changed)
        except FoldwiseError as error:
            self.misfits += [] if otherwise is None else [f"{otherwise} {error}".strip()]
            return False
        self.recipe = changed
        return True

    def table_part(self, saved: Recipe) -> None:
        self.takes("The reading options are left out.", read=saved.read)
        self.takes("The reading options of the further tables are left out.", tables=saved.tables)
        for step in saved.table:
            if not self.takes("", False, table=(*self.recipe.table, step)):
                self.recipe = self.recipe.but(table=(*self.recipe.table, step.but(enabled=False)))
        for name, role in saved.roles.items():
            # Weights are checked with the target, so they wait for it. If they then fail, they are still no feature.
            given = "ignore" if role == "weight" and name in self.columns else role
            self.takes(f"The {role} role is left out.", False, roles=self.recipe.roles | {name: given})
        for name in saved.too_late:
            self.takes("An answer is left out.", False, too_late=(*self.recipe.too_late, name))
        self.recipe = self.recipe.but(known=[name for name in saved.known if name in self.columns])
        self.recipe = self.recipe.but(
            also_features=saved.also_features, kept_sources=saved.kept_sources, dismissed=saved.dismissed, cv=saved.cv
        )

    def target_part(self, saved: Recipe) -> None:
        aimed = saved.target and self.takes("The target is left out.", False, target=saved.target, task=saved.task)
        for name in (name for name in saved.with_role("weight") if name in self.columns):
            self.takes("The weight role is left out.", False, roles=self.recipe.roles | {name: "weight"})
        if aimed:
            for field in ("positive", "split", "auc_within", "model", "target_transform", "metric"):
                fitted = field in ("model", "target_transform", "metric")
                self.takes(f"Its {field} is left out.", fitted, **{field: getattr(saved, field)})
            self.recipe = self.recipe.but(search=saved.search, threshold_rule=saved.threshold_rule, tuned=saved.tuned)

    def step(self, number: int, step: Step) -> None:
        """Whole, or without the columns that the file lacks, or else switched off."""
        earlier = self.recipe.steps
        if self.takes(None, steps=(*earlier, step)):
            return
        named = step.columns if isinstance(step.columns, tuple) else ()
        gone = [name for name in named if name not in self.columns]
        rest = tuple(name for name in named if name not in gone)
        if gone and rest and self.takes(None, steps=(*earlier, step.but(columns=rest))):
            title = step_title(number, step)
            self.misfits += [f"{title} goes on without {quoted(name)}, which the file lacks." for name in gone]
        elif not self.takes("", steps=(*earlier, step)):
            self.recipe = self.recipe.but(steps=(*earlier, step.but(enabled=False)))
