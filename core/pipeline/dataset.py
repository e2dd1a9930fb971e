"""A table as a recipe sees it: features, target, and the rows held out for the test."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from core.errors import FoldwiseError
from core.explore.levels import MISSING
from core.phrases import counted, listed, quoted
from core.pipeline.outcomes import with_outcomes_from_the_past
from core.pipeline.row_weights import checked_weights
from core.pipeline.schemes import scheme_folds
from core.pipeline.splits import Fold, hold_out
from core.pipeline.table_phase import TYPE_OF, run_table_phase
from core.pipeline.target import Target, is_known, possible_tasks, target_of
from core.portable.folds import Structure
from core.portable.group_codes import group_codes
from core.portable.history import PAST
from core.portable.time_splits import moments
from core.recipe.recipe import SINGLE_ROLES, UNFITTED_FIELDS, CrossValidation, Recipe, Role
from core.steps._columns import ColumnType, Schema
from core.steps._levels import RARE
from core.table.table import Table, digest_of

FITTED_FIELDS = ("steps", "model", "target_transform", "cv", *UNFITTED_FIELDS)
"""The parts of a recipe that a dataset does not depend on."""


@dataclass(frozen=True, eq=False)
class Dataset:
    table: Table
    """After the table steps, and without the rows that lack a target."""
    types: dict[str, ColumnType] = field(repr=False)
    """The features."""
    target: Target | None
    structure: Structure = field(repr=False)
    train: np.ndarray = field(repr=False)
    test: np.ndarray = field(repr=False)
    schema: Schema
    notes: tuple[str, ...]
    digest: str

    def X(self, rows: np.ndarray, also: Sequence[str] = ()) -> pd.DataFrame:
        """The features, and any other columns asked for. The index is each row's position in the file."""
        return self.table.frame[list(dict.fromkeys([*self.types, *also]))].iloc[rows]

    def y(self, rows: np.ndarray) -> np.ndarray | None:
        return None if self.target is None else self.target.y[rows]

    def needing_target(self) -> Target:
        if self.target is None:
            raise FoldwiseError("This needs a target. Choose the column to predict.")
        return self.target

    def folds(self, cv: CrossValidation, notes: list[str]) -> list[Fold]:
        """The folds of the training rows, as positions in the table."""
        lines = self.table.frame.index[self.train].to_numpy()
        folds = scheme_folds(self.structure.of(self.train), cv, self.schema.seed, lines, notes)
        return [(self.train[fit], self.train[check]) for fit, check in folds]

    def within(self, train: np.ndarray, test: np.ndarray) -> "Dataset":
        """With other rows as the training and test rows, such as an outer fold's."""
        return replace(self, train=train, test=test, digest=digest_of(self.digest, train.tobytes()))

    def is_training(self, table: Table) -> np.ndarray:
        """For each row of a table made from the same file."""
        return table.frame.index.isin(self.table.frame.index[self.train])

    def training_part(self, table: Table) -> Table:
        keep = self.is_training(table)
        if not keep.any():
            raise FoldwiseError("None of these rows is a training row. Widen the filter.")
        return table if keep.all() else table.taking(keep, self.digest)


def dataset_of(table: Table, recipe: Recipe) -> Dataset:
    """From the table as it was read."""
    return split_table(run_table_phase(table, recipe), recipe)


def split_table(table: Table, recipe: Recipe) -> Dataset:
    """From the table after the recipe's table steps."""
    for column, role in (*recipe.roles.items(), (recipe.target, "target")):
        if column is not None and column not in table.kinds:
            raise FoldwiseError(
                f"There is no column called {quoted(column)} for the {role} role. Choose another column for it, "
                f"or none. The table has {listed(table.kinds, 8)}."
            )
    if unknown := [name for name in recipe.too_late if name not in table.kinds]:
        raise FoldwiseError(
            f'There is no column called {quoted(unknown[0])}, which the recipe has under "too_late". Take that answer '
            f"back, or mend its spelling. The table has {listed(table.kinds, 8)}."
        )
    group, time, weight = _only(recipe, "group"), _only(recipe, "time"), _only(recipe, "weight")
    digest = digest_of(table.digest, recipe.digest(*FITTED_FIELDS))
    table, notes = _lean(with_outcomes_from_the_past(table, recipe)), list(table.remarks)
    target = None
    if recipe.target is not None:
        if recipe.target in recipe.roles:
            raise FoldwiseError(f"{quoted(recipe.target)} cannot be the target and have another role. Remove one.")
        possible_tasks(table, recipe.target)
        for name, what in ((recipe.target, "target"), (time, "time")):
            if name is not None and not (known := is_known(table.frame[name])).all():
                notes.append(f"Left out {counted(int((~known).sum()), 'row')} with no {what} in {quoted(name)}.")
                table = table.taking(known, ("known", name))
        if weight is not None and not (counts := checked_weights(table, weight) > 0).all():
            notes.append(f"Left out {counted(int((~counts).sum()), 'row')} with a weight of 0 in {quoted(weight)}.")
            table = table.taking(counts, ("counts", weight))
        target = target_of(table, recipe.target, recipe.task, recipe.positive)
        if weight is not None:
            target = replace(target, weights=table.frame[weight].to_numpy())
        if recipe.auc_within is not None and target.positive is not None:
            target = replace(target, within=pd.factorize(table.column(recipe.auc_within))[0])

    structure = Structure(
        table.rows,
        target.y if target and target.classes else None,
        None if group is None else group_codes(table.frame[group]),
        None if time is None else _times(table, time),
        recipe.split.gap,
    )
    if target is None:
        train, test = np.arange(table.rows), np.arange(0)
    else:
        if table.rows < 6:
            raise FoldwiseError(f"{counted(table.rows, 'row')} with a target is too few to model; 6 is the least.")
        train, test = hold_out(structure, recipe.split, notes)
        _note_rare_classes(target, notes)
    features = _features(table, recipe, notes)
    schema = _schema(table, features, target, recipe.split.seed)
    return Dataset(table, features, target, structure, train, test, schema, tuple(notes), digest)


def _lean(table: Table) -> Table:
    """Without the rows that no step looks into, or their timeline, since a dataset is sent to the workers."""
    used = {how.fetch.table for how in table.derivations if how.fetch}
    further = {name: other for name, other in table.further.items() if name in used}
    return replace(table, further=further, file=replace(table.file) if table.file and PAST in used else None)


def _schema(table: Table, features: dict[str, ColumnType], target: Target | None, seed: int) -> Schema:
    levels = {name: table.frame[name].cat.categories for name, type in features.items() if type == "categorical"}
    dates = [name for name, type in features.items() if type == "datetime"]
    return Schema(
        target.task if target else None,
        seed,
        target.classes if target else (),
        table.rows,
        {name: len(each) for name, each in levels.items()},
        features,
        positive=target.positive if target else None,
        with_gaps=frozenset(name for name in levels if table.frame[name].hasnans),
        reserved=frozenset(f"{name}={own}" for name in levels for own in (MISSING, RARE) if own in levels[name]),
        with_hours=frozenset(name for name in dates if table.frame[name].dt.hour.max() > 0),
        weighted=target is not None and target.weights is not None,
    )


def _only(recipe: Recipe, role: Role) -> str | None:
    names = recipe.with_role(role)
    if len(names) > 1:
        raise FoldwiseError(f"Only one column can have the {role} role, but {listed(names)} do. Keep one.")
    return names[0] if names else None


def _times(table: Table, name: str) -> np.ndarray:
    if table.kinds[name] not in ("datetime", "numeric"):
        raise FoldwiseError(f"{quoted(name)} cannot have the time role: it holds neither dates nor numbers.")
    return moments(table.frame[name])


def made_from(table: Table, columns: Iterable[str], among: Iterable[str]) -> list[str]:
    """Those that are one of the columns, or are computed from one."""
    given = set(columns)
    return [name for name in among if name in given or not given.isdisjoint(table.sources(name))] if given else []


def _features(table: Table, recipe: Recipe, notes: list[str]) -> dict[str, ColumnType]:
    asked = {name for name in recipe.also_features if recipe.roles.get(name) in SINGLE_ROLES}
    candidates = [name for name in table.kinds if name != recipe.target and (name not in recipe.roles or name in asked)]
    late = made_from(table, recipe.too_late, candidates)
    candidates = [name for name in candidates if name not in late]
    sources = [name for name in table.sources(recipe.target or "") if name in candidates and name not in asked]
    filled = table.frame[candidates].count()
    left_out = {
        "not known at the moment of predicting": [name for name in late if name in recipe.too_late],
        "computed from a column that comes too late": [name for name in late if name not in recipe.too_late],
        "identifiers": [name for name in candidates if table.kinds[name] == "identifier" and name not in asked],
        "empty": [name for name in candidates if not filled[name]],
        "computed from the target": [name for name in candidates if recipe.target in table.sources(name)],
        "sources of the target": [name for name in sources if name not in recipe.kept_sources],
    }
    notes += [f"Left out as {why}: {listed(names)}." for why, names in left_out.items() if names]
    unused = {name for names in left_out.values() for name in names}
    features = {name: TYPE_OF[table.kinds[name]] for name in candidates if name not in unused}
    if kept := [name for name in sources if name in features]:
        notes.append(
            f"Kept as features, though the target is computed from them: {listed(kept)}. They may give it away."
        )
    return features


def _note_rare_classes(target: Target, notes: list[str]) -> None:
    if target.classes and len(rare := np.flatnonzero(np.bincount(target.y) <= 5)):
        names = listed(target.names[position] for position in rare)
        notes.append(f"Too few rows to learn or judge reliably in the {'class' + 'es' * (len(rare) > 1)} {names}.")
