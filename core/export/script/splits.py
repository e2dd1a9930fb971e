"""The split and the folds as source: scikit-learn's own calls where they give the app's rows."""

from typing import Any

import numpy as np
from sklearn import model_selection as ms

from core.export.script.literals import Code, Writer
from core.pipeline.dataset import Dataset
from core.pipeline.schemes import in_effect
from core.pipeline.splits import group_hold_out, is_stratified
from core.portable.folds import Structure, cut_folds, most_folds
from core.portable.group_codes import group_codes
from core.portable.group_folds import stratified_group_folds
from core.portable.leaving_out import bootstrap_folds, leaving_out
from core.portable.ordering import natural_order
from core.portable.rare_classes import can_stratify, hold_out_classes
from core.portable.time_splits import forward_folds, hold_out_latest, kept_apart, moments
from core.recipe.recipe import CrossValidation, Recipe, Split

_INNER_FOLDS = '''
def structure_of(X):
    return structure.of(row_index.get_indexer(X.index.get_level_values(0)), copies_as_groups=True)


def inner_folds_of(X, count, seed):
    """Folds within these rows. They keep to the group and the time, and keep a row's copies together."""
    return {cut_folds}(structure_of(X), count, seed)


def folds_within(y, count, seed):
    """The same for a step, which cuts its own if these rows have nothing to keep to."""
    return inner_folds_of(y, count, seed) if structure_of(y).governed else None
'''


def role_lines(dataset: Dataset, recipe: Recipe, write: Writer) -> tuple[list[str], list[str]]:
    """Lines for before and for after the table steps. They define `groups`, `times` and `w` as the app does."""
    before: list[str] = []
    after = [f"times = {write.call(moments, Code(f'rows[{name!r}]'))}" for name in recipe.with_role("time")]
    after += [f"w = rows[{name!r}]" for name in recipe.with_role("weight") if dataset.schema.weighted]
    for name in recipe.with_role("group"):
        column, own = dataset.table.frame[name], f"rows[{name!r}]"
        if column.dtype.kind not in "fM":
            levels, known = list(column.cat.categories), Code(f"{own}.dropna().unique()")
            keys = [key for key in (str, natural_order, float) if _is_sorted(levels, key)]
            if keys:
                after.append(f"levels = {write.call(sorted, known, key=keys[0])}")
            else:
                before.append(f"levels = {known}")
            own += ".map({level: i for i, level in enumerate(levels)})"
        after.append(f"groups = {write.call(group_codes, Code(own))}")
    return before, after


def _is_sorted(levels: list[str], key: Any) -> bool:
    try:
        return sorted(levels, key=key) == levels
    except ValueError:
        return False


def inner_folds_code(dataset: Dataset, write: Writer) -> tuple[str, list[str]]:
    """The source of `inner_folds_of`, and the lines that give it what it must know of the rows."""
    roles = {name: Code(name) for name in ("groups", "times") if getattr(dataset.structure, name) is not None}
    classes = [Code("np.unique(y, return_inverse=True)[1]")] if dataset.schema.classes else []
    structure = write.call(Structure, Code("len(y)"), *classes, **roles)
    lines = ["global row_index, structure", f"row_index, structure = X.index, {structure}"]
    return _INNER_FOLDS.format(cut_folds=write(cut_folds)), lines


def rows_of(dataset: Dataset, pattern: str = "{}") -> str:
    """The arguments that stand for some rows: X, y and any weights, each put into the pattern."""
    return ", ".join(map(pattern.format, "Xyw" if dataset.schema.weighted else "Xy"))


def split_lines(dataset: Dataset, split: Split, write: Writer) -> list[str]:
    """They define `X_train` and the like, the same for any test rows, and under a role the positions `train`."""
    structure, options = dataset.structure, {"test_size": split.test_size, "random_state": split.seed}
    if not split.test_size:
        return [
            f"{rows_of(dataset, '{}_train')} = {rows_of(dataset)}",
            *(["train = np.arange(len(y))"] if structure.governed else []),
        ]
    parts = rows_of(dataset, "{0}_train, {0}_test")
    if structure.times is not None:
        positions: str = write.call(hold_out_latest, Code("times"), split.test_size)
        positions = _kept_apart(positions, structure, "", write) or positions
    elif structure.groups is not None:
        splitter = group_hold_out(split)
        call = write.call(ms.GroupShuffleSplit, 1, test_size=splitter.test_size, random_state=split.seed)
        positions = f"next({call}.split(X, groups=groups))"
    elif structure.classes is None or _stratifies(structure.classes, split.test_size):
        stratify = {} if structure.classes is None else {"stratify": Code("y")}
        call = write.call(ms.train_test_split, Code(rows_of(dataset)), **options, **stratify)
        return [f"{parts} = {call}"]
    else:
        positions = write.call(hold_out_classes, Code("y"), split.test_size, split.seed)
    return [f"train, test = {positions}", f"{parts} = {rows_of(dataset, '{0}.iloc[train], {0}.iloc[test]')}"]


def _stratifies(classes: np.ndarray, test_size: float) -> bool:
    return np.bincount(classes).min() > 1 and can_stratify(classes, test_size)


def _kept_apart(fold: str, structure: Structure, among: str, write: Writer) -> str | None:
    """None where there is neither a gap nor a group to keep to."""
    groups = [] if structure.groups is None else [Code(f"groups{among}")]
    if not groups and not structure.gap:
        return None
    return write.call(kept_apart, Code(f"*{fold}"), Code(f"times{among}"), structure.gap, *groups)


def fold_lines(dataset: Dataset, recipe: Recipe, write: Writer, as_list: bool) -> list[str]:
    """They define `folds`: positions in `X_train` or, unless `as_list`, perhaps a splitter."""
    structure, seed = dataset.structure.of(dataset.train), recipe.split.seed
    cv, grouped = in_effect(recipe.cv, structure), structure.groups is not None
    units = Code("groups[train]" if grouped else "np.arange(len(y_train))")
    if cv.scheme == "interleaved":
        return [f"folds = {write.call(leaving_out, Code(f'X_train.index % {cv.folds}'))}"]
    if cv.scheme == "leave_one_out":
        return [f"folds = {write.call(leaving_out, units)}"]
    if cv.scheme == "bootstrap":
        return [f"folds = {write.call(bootstrap_folds, units, cv.rounds, seed)}"]

    count, last = min(cv.folds, most_folds(structure, cv.stratify)), "[-1:]" if cv.scheme == "holdout" else ""
    if structure.times is not None:
        lines = [f"folds = {write.call(forward_folds, Code('times[train]'), count)}{last}"]
        if apart := _kept_apart("fold", structure, "[train]", write):
            lines.append(f"folds = [{apart} for fold in folds]")
        return lines
    if grouped and is_stratified(structure, cv):
        classes = Code("np.unique(y_train, return_inverse=True)[1]")
        shuffling = seed if cv.shuffle or cv.repeats > 1 else None
        return [f"folds = {write.call(stratified_group_folds, classes, units, count, shuffling, cv.repeats)}{last}"]
    splitter = _splitter(structure, cv, count, seed, write)
    if not (grouped or last or as_list):
        return [f"folds = {splitter}"]
    split = "split(X_train, groups=groups[train])" if grouped else "split(X_train, y_train)"
    if grouped and cv.repeats > 1:
        return [f"splitter = {splitter}", f"folds = [fold for _ in range({cv.repeats}) for fold in splitter.{split}]"]
    return [f"folds = list({splitter}.{split}){last}"]


def _splitter(structure: Structure, cv: CrossValidation, count: int, seed: int, write: Writer) -> Code:
    stratified = is_stratified(structure, cv)
    if cv.repeats > 1 and structure.groups is not None:  # one generator shuffles each repeat anew
        return write.call(ms.GroupKFold, count, shuffle=True, random_state=Code(f"np.random.RandomState({seed})"))
    if cv.repeats > 1:
        repeated = ms.RepeatedStratifiedKFold if stratified else ms.RepeatedKFold
        return write.call(repeated, n_splits=count, n_repeats=cv.repeats, random_state=seed)
    shuffling = {"shuffle": True, "random_state": seed} if cv.shuffle else {}
    if structure.groups is not None:
        return write.call(ms.GroupKFold, count, **shuffling)
    return write.call(ms.StratifiedKFold if stratified else ms.KFold, count, **shuffling)
