"""One user's file and recipe. An edit is tried first, so the present recipe always works."""

from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from core.errors import FoldwiseError, TooLarge
from core.evaluation.metrics import chosen_metric
from core.explore.row_rule import RowRule, filtered, passing
from core.explore.searching import Found, search
from core.pipeline.check import Trial, try_recipe
from core.pipeline.dataset import FITTED_FIELDS, Dataset, split_table
from core.pipeline.fitter import checked_model
from core.pipeline.further import reading
from core.pipeline.suggest import with_group_folds
from core.pipeline.table_edits import MOST_TABLES
from core.pipeline.table_phase import run_table_phase, step_title
from core.recipe.counters import with_counters_in_use
from core.recipe.history import History
from core.recipe.recipe import Recipe
from core.steady import with_same_aim, with_same_roles, with_same_rows
from core.table.cutting.cells import Cells
from core.table.read import read_cells, read_table, type_cells
from core.table.source import Source
from core.table.table import Table

T = TypeVar("T")


class Memo:
    """Remembers the latest few results."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._results: OrderedDict[Hashable, Any] = OrderedDict()

    def get(self, key: Hashable, compute: Callable[[], T]) -> T:
        # Taken out and put back, never read in place: Streamlit may start a run while the last is winding down.
        result = self._results.pop(key, self)
        self._results[key] = result = compute() if result is self else result
        while len(self._results) > self._most:
            self._results.popitem(last=False)
        return result


class Workspace:
    def __init__(self, source: Source, recipe: Recipe | History | None = None, files: Iterable[Source] = ()) -> None:
        self.source = source
        self.files = {file.digest: file for file in files}
        """Those of the further tables. The recipe says which is which, so undo brings an earlier one back."""
        self.held_back: str | None = None
        """What was switched off in a stored recipe, and why."""
        self.views = Memo(64)
        """For small results, keyed by the digests that they depend on."""
        self._cells, self._tables, self._prepared, self._datasets = Memo(1), Memo(2), Memo(3), Memo(2)
        self._trials, self._subsets, self._found, self._further = Memo(4), Memo(4), Memo(3), Memo(MOST_TABLES + 1)
        self._derived: dict[str, Table] = {}
        if isinstance(recipe, History):
            self._go_to(recipe)
        else:
            recipe = recipe or Recipe()
            self.history = History((with_counters_in_use(recipe, self._table_of(recipe)),))
            self.trial_of(self.recipe)

    @property
    def recipe(self) -> Recipe:
        return self.history.present

    @property
    def table(self) -> Table:
        """As it was read."""
        return self._table_of(self.recipe)

    @property
    def cells(self) -> Cells:
        return self._cells_of(self.recipe)

    @property
    def further(self) -> dict[str, Table]:
        return self._further_of(self.recipe)

    @property
    def files_in_use(self) -> list[Source]:
        """By the present recipe, or by one that undo or redo may bring back."""
        named = {each.sha256 for recipe in self.history.recipes for each in recipe.tables.values()}
        return [file for digest, file in self.files.items() if digest in named]

    @property
    def prepared(self) -> Table:
        """After the recipe's table steps."""
        return self.prepared_by(self.recipe)

    @property
    def dataset(self) -> Dataset:
        return self.dataset_of(self.recipe)

    @property
    def trial(self) -> Trial:
        return self.trial_of(self.recipe)

    @property
    def class_columns(self) -> tuple[str, ...]:
        """The target, if its values are classes, since those may be numbers that charts must not treat as amounts."""
        target = self.dataset.target
        return (target.name,) if target and target.classes else ()

    def training_part(self, table: Table) -> Table:
        dataset = self.dataset
        return self._subsets.get((table.digest, dataset.digest), lambda: dataset.training_part(table))

    def filtered(self, table: Table, rules: tuple[RowRule, ...]) -> Table:
        return self._subsets.get((table.digest, rules), lambda: filtered(table, rules)) if rules else table

    def found(self, table: Table, rules: tuple[RowRule, ...], text: str, training: bool = False) -> Found:
        """The rows that pass the rules and hold the text, with no copy of them."""
        found = self._found.get((table.digest, rules, text), lambda: search(table, text, passing(table, rules)))
        if not training:
            return found
        dataset = self.dataset
        return self._found.get(
            (table.digest, rules, text, dataset.digest),
            lambda: Found(found.rows[dataset.is_training(table)[found.rows]], found.columns),
        )

    def commit(self, recipe: Recipe) -> None:
        """Raises `FoldwiseError`, and changes nothing, if the recipe cannot work on this file."""
        self.trial_of(recipe)
        self.history, self.held_back = self.history.then(recipe), None

    def steadied(self, edited: Recipe) -> Recipe:
        """An edit of the present recipe, with whatever it takes to change no other choice."""
        if edited.with_role("group") != self.recipe.with_role("group"):
            edited = with_group_folds(edited)
        edited = with_same_rows(self.prepared_by(self.recipe, 0) if edited.tables else self.table, self.recipe, edited)
        edited = with_same_roles(self.recipe, edited, self.prepared_by)
        return with_same_aim(self.recipe, edited, self.dataset_of)

    def undo(self) -> None:
        self._go_to(self.history.undone())

    def redo(self) -> None:
        self._go_to(self.history.redone())

    def _go_to(self, history: History) -> None:
        """A stored recipe may be past a newer limit, or this machine's. The step goes off, with those that need it."""
        recipe, reasons = history.present, list[str]()
        while True:
            try:
                self.trial_of(recipe)
                break
            except FoldwiseError as error:
                blamed = [each for each in recipe.places() if step_title(each.number, each.step) == error.culprit]
                if not (blamed and blamed[0].step.enabled and (reasons or isinstance(error, TooLarge))):
                    raise type(error)(" ".join([*reasons, str(error)])) from error
                _, phase, position, step = blamed[0]
                recipe = recipe.spliced(phase, position, position + 1, step.but(enabled=False))
                reasons.append(f"{error} It has been switched off.")
        self.history, self.held_back = history.replacing(recipe) if reasons else history, " ".join(reasons) or None

    def prepared_by(self, recipe: Recipe, upto: int | None = None) -> Table:
        """After its table steps, or those before the position `upto`."""
        table, further, upto = self._table_of(recipe), self._further_of(recipe), len(recipe.table[:upto])
        key = (
            table.digest,
            upto,
            tuple((name, each.digest) for name, each in further.items()),
            recipe.model_dump_json(include={"table", "roles", "target"} if recipe.table else set()),
        )
        table = replace(table, further=further) if further else table
        return self._prepared.get(key, lambda: run_table_phase(table, recipe, upto, self._derived))

    def dataset_of(self, recipe: Recipe) -> Dataset:
        return self._datasets.get(recipe.digest(*FITTED_FIELDS), lambda: split_table(self.prepared_by(recipe), recipe))

    def trial_of(self, recipe: Recipe) -> Trial:
        dataset, plain = self.dataset_of(recipe), recipe.bare().with_threshold(None)
        if dataset.target:
            checked_model(recipe.model, dataset.target, recipe.target_transform)
            chosen_metric(recipe.metric, dataset.target)
        return self._trials.get(plain.digest(), lambda: try_recipe(dataset, plain))

    def _further_of(self, recipe: Recipe) -> dict[str, Table]:
        found = {}
        for name, about in recipe.tables.items():
            if file := self.source if about.same_file else self.files.get(about.sha256 or ""):
                with reading(name):
                    found[name] = self._further.get(about.model_dump_json(), partial(read_table, file, about.read))
        return found

    def _cells_of(self, recipe: Recipe) -> Cells:
        layout = recipe.read.layout_only()
        return self._cells.get(layout.model_dump_json(), lambda: read_cells(self.source, layout))

    def _table_of(self, recipe: Recipe) -> Table:
        options = recipe.read
        return self._tables.get(
            options.model_dump_json(), lambda: type_cells(self.source, self._cells_of(recipe), options)
        )
