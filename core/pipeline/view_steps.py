"""Steps that come from looking at the table: a filter on its rows, and what suits one of its columns."""

from collections.abc import Sequence
from dataclasses import replace

from core.explore.row_rule import RowRule, Rules
from core.formula.compiler import reference
from core.pipeline.dataset import Dataset
from core.pipeline.drafts import first_draft
from core.pipeline.ruled import filter_steps
from core.pipeline.table_phase import TYPE_OF
from core.recipe.params import Column
from core.recipe.recipe import Recipe, Step
from core.steps._columns import ColumnType
from core.steps.catalog import STEPS, phase_of
from core.table.table import Table

_MOST_SEARCHED = 20
_FOR_GAPS = ("impute", "missing_category", "missing_indicator", "drop_missing_rows")
_FOR_TYPE: dict[ColumnType, tuple[str, ...]] = {
    "numeric": ("cap_outliers", "function", "scale", "bin", "compare"),
    "categorical": ("merge_levels", "one_hot", "ordinal", "target_encode", "text_part"),
    "datetime": ("date_parts", "encode_dates"),
    "text": ("tfidf", "text_part"),
}


def search_rules(table: Table, text: str, columns: Sequence[str]) -> Rules:
    """For a search that found its text in these columns, rules of which any holds. None, if no step could say it."""
    only_words = all(table.kinds[name] in ("categorical", "identifier", "text") for name in columns)
    return tuple(RowRule(name, contains=text) for name in columns if only_words and len(columns) <= _MOST_SEARCHED)


def with_filter(recipe: Recipe, seen: Table, prepared: Table, every: Rules, some: Rules = ()) -> Recipe:
    """With steps that keep the rows of `seen` in which `every` rule holds, and one of `some`.

    `seen` is the `prepared` table, or the one that was read. The steps go last, unless an earlier one has replaced a
    column that was seen as it was read: then they go before the column changes.
    """
    columns, position, table = {rule.column for rule in (*every, *some)}, len(recipe.table), prepared
    if seen.digest != prepared.digest:
        names = {old: new for new, old in prepared.file_names.items()}
        if columns <= names.keys():
            every, some = (tuple(replace(rule, column=names[rule.column]) for rule in each) for each in (every, some))
        else:
            changes = (how for how in prepared.derivations if (how.inputs[0] if how.renames else how.name) in columns)
            position, table = next(changes).step[0] - 1, seen
    steps = filter_steps([every], table) + (filter_steps([(rule,) for rule in some], table) if some else [])
    return recipe.spliced("table", position, position, *steps)


def steps_for(table: Table, name: str, dataset: Dataset) -> list[Step]:
    """Drafts of the steps that suit a column of the prepared table. Only a feature gets those that learn."""
    sort = TYPE_OF[table.kinds[name]]
    kinds = [*(_FOR_GAPS if table.column(name).hasnans else ()), *_FOR_TYPE[sort], "formula", "filter_rows"]
    if table.kinds[name] == "boolean":
        kinds.remove("text_part")
    task = dataset.target.task if dataset.target else None
    drafts = []
    for kind in (*kinds, "drop_columns"):
        entry, step = STEPS[kind], first_draft(kind, table, None)
        takes = entry.types(entry.resolve(step.params))
        barred = (phase_of(kind) == "steps" and name not in dataset.types) or (entry.tasks and task not in entry.tasks)
        if barred or (takes and sort not in takes):
            continue
        own = {param.name: name for param in entry.params if isinstance(param, Column) and param.name == "column"}
        if kind == "formula":
            own = {"expression": reference(name), "name": ""}
        drafts.append(step.but(columns=(name,) if takes else "all", params=step.params | own))
    return drafts
