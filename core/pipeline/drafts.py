"""New steps whose forms open on something that makes sense for the table."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from core.explore.amounts import amounts_among, sampled_values
from core.explore.sampling import sample_of
from core.formula.compiler import reference
from core.pipeline.check import columns_before
from core.pipeline.dataset import Dataset
from core.pipeline.suggest import usual_position
from core.pipeline.table_phase import types_of
from core.recipe.params import Column
from core.recipe.recipe import Recipe, Step
from core.steps._selecting import JUDGES
from core.steps.catalog import STEPS, phase_of
from core.table.table import Table

_ROWS, _MOST_COLUMNS, _MOST_NAMED = 2000, 100, 5
_RELATED, _SKEWED = 0.5, 1


def first_draft(kind: str, table: Table, target: str | None, among: Collection[str] | None = None) -> Step:
    """A new step that names columns where it must, or where all would not suit. It prefers those `among` these."""
    types = {name: sort for name, sort in types_of(table).items() if name != target}
    usable = [name for name in types if table.kinds[name] != "identifier" and (among is None or name in among)]
    amounts, params = amounts_among(table, usable), dict[str, Any]()
    preferred = dict.fromkeys([*(_gappy(table, usable) if kind == "filter_rows" else amounts), *usable, *types])
    for param in STEPS[kind].params:
        if param is JUDGES:
            params[param.name] = "columns"
        elif isinstance(param, Column) and not param.none:
            suited = [name for name in preferred if types[name] in param.types]
            params[param.name] = next(
                (name for name in suited if name not in params.values()), next(iter(suited), None)
            )
    columns: Sequence[str] = ()
    if kind == "impute":
        params["strategy"] = "median"
    elif kind == "formula":
        params["expression"] = _formula(table, usable, amounts)
    elif kind == "filter_by_formula":
        params["expression"] = _known(table, usable)
    elif kind == "drop_columns":
        columns = [*_gappy(table, usable), *usable, *types][:1]
    elif kind == "function":
        columns = long_tailed(table, usable)[:_MOST_NAMED]
    elif kind in ("bin", "cut", "binarize", "compare") and amounts:
        middle = float(f"{np.median(sampled_values(table, amounts[:1])[amounts[0]]):.3g}")
        cuts: dict[str, Any] = {"edges": [middle], "threshold": middle, "value": middle}
        params |= {param.name: cuts[param.name] for param in STEPS[kind].params if param.name in cuts}
        columns = () if kind == "compare" else amounts[:1]
    return Step(kind=kind, columns=tuple(columns) or "all", params=params)


def at_hand(dataset: Dataset, recipe: Recipe, kind: str) -> Collection[str]:
    """The features that a new step of this kind would find as the table has them."""
    if phase_of(kind) == "table":
        return dataset.types
    found = columns_before(dataset, recipe, usual_position(recipe, Step(kind=kind)))
    return {name for name, sort in dataset.types.items() if found.get(name) == sort}


def first_derivation(dataset: Dataset) -> str:
    """The kind of step that Clean and derive opens on."""
    if long_tailed(dataset.table, list(dataset.types)):
        return "formula"
    if "datetime" in dataset.types.values():
        return "date_parts"
    if _related(dataset.table, amounts_among(dataset.table, list(dataset.types))):
        return "formula"
    return "filter_rows" if _gappy(dataset.table, list(dataset.types)) else "drop_duplicates"


def first_encoding(dataset: Dataset) -> str:
    sorts = {"categorical": "one_hot", "datetime": "encode_dates", "text": "tfidf"}
    return next((kind for sort, kind in sorts.items() if sort in dataset.types.values()), "one_hot")


def first_filling(dataset: Dataset, with_gaps: Collection[str]) -> str:
    sorts = {dataset.types.get(name) for name in with_gaps}
    return "missing_category" if "categorical" in sorts and "numeric" not in sorts else "impute"


def long_tailed(table: Table, names: Sequence[str]) -> list[str]:
    """The amounts that a log would help, and that have no value below 0. The one that it helps most comes first."""
    from scipy.stats import skew

    gains = {}
    for name, values in sampled_values(table, amounts_among(table, names)).items():
        with np.errstate(all="ignore"):
            if values.min() >= 0 and (before := skew(values)) >= _SKEWED and table.frame[name].min() >= 0:
                gains[name] = before - abs(skew(np.log(values) if values.min() else np.log1p(values)))
    return sorted((name for name in gains if gains[name] > 0), key=lambda name: -gains[name])


def _formula(table: Table, names: list[str], amounts: list[str]) -> str:
    if tailed := long_tailed(table, names):
        return f"{'log' if table.frame[tailed[0]].min() > 0 else 'log1p'}({reference(tailed[0])})"
    if pair := _related(table, amounts):
        return f" {'/' if table.frame[pair[1]].min() > 0 else '-'} ".join(map(reference, pair))
    return f"{reference(amounts[0])} ** 2" if amounts else _known(table, names)


def _related(table: Table, amounts: list[str]) -> tuple[str, str] | None:
    """Two that rise together. Their ratio is what the one adds to the other."""
    closeness = np.triu(sample_of(table, amounts[:20], _ROWS).frame.corr().fillna(0).to_numpy(), 1)
    if closeness.max(initial=0) < _RELATED:
        return None
    one, other = np.unravel_index(closeness.argmax(), closeness.shape)
    return amounts[one], amounts[other]


def _known(table: Table, names: list[str]) -> str:
    return f"not is_missing({reference([*_gappy(table, names), *names, *table.names()][0])})"


def _gappy(table: Table, names: Sequence[str]) -> list[str]:
    """The columns with gaps, those with the fewest first."""
    sample = sample_of(table, names[:_MOST_COLUMNS], _ROWS)
    filled = sample.frame.count().sort_values(ascending=False, kind="stable")
    return list(filled.index[(filled > 0) & (filled < sample.rows)])
