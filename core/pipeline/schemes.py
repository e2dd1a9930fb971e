"""The validation schemes: from a recipe's `cv` to the folds of the training rows."""

import numpy as np

from core.errors import FoldwiseError
from core.memory import check_room
from core.pipeline.splits import Fold, folds_of
from core.portable.folds import Structure
from core.portable.leaving_out import bootstrap_folds, leaving_out
from core.recipe.recipe import CrossValidation

MOST_LEFT_OUT = 2000
_LEFT_TO_ROLES = ("interleaved", "leave_one_out", "bootstrap")


def in_effect(cv: CrossValidation, structure: Structure) -> CrossValidation:
    """The scheme as it runs on these rows. A role rules out some, and then the plain folds take their place."""
    timed, grouped = structure.times is not None, structure.groups is not None
    ruled_out = cv.scheme in _LEFT_TO_ROLES if timed else grouped and cv.scheme == "interleaved"
    scheme = "kfold" if ruled_out else cv.scheme
    return cv.but(scheme=scheme, repeats=cv.repeats if scheme == "kfold" and not timed else 1)


def comparable(cv: CrossValidation) -> CrossValidation:
    """For work that fits many recipes, and weighs their gaps against the folds' spread."""
    return CrossValidation(stratify_groups=cv.stratify_groups) if cv.scheme in ("leave_one_out", "bootstrap") else cv


def scheme_folds(
    structure: Structure, cv: CrossValidation, seed: int, lines: np.ndarray, notes: list[str]
) -> list[Fold]:
    """`lines` holds each row's position in the file."""
    wanted, cv = cv, in_effect(cv, structure)
    if (wanted.scheme, wanted.repeats) != (cv.scheme, cv.repeats) and wanted.scheme == "kfold":
        notes.append("Under a time role there is one way to cut the folds, so they are not repeated.")
    elif wanted.scheme != cv.scheme:
        notes.append("The group or time role rules out the chosen validation scheme, so plain folds were used.")
    count = cv.rounds if cv.scheme == "bootstrap" else cv.folds * cv.repeats
    what = f"Listing {structure.rows:,} rows for each of {count:,} folds"
    check_room(count * structure.rows * 8, what, "Use fewer folds, repeats or rounds.")
    units = np.arange(structure.rows) if structure.groups is None else structure.groups
    if cv.scheme == "interleaved":
        return _each_left_out(lines % cv.folds)
    if cv.scheme == "leave_one_out":
        if (count := len(np.unique(units))) > MOST_LEFT_OUT:
            raise FoldwiseError(
                f"Leaving one out would take {count:,} fits, and {MOST_LEFT_OUT:,} is the most. Use k-fold validation."
            )
        return _each_left_out(units)
    if cv.scheme == "bootstrap":
        if len(np.unique(units)) < 3:
            raise FoldwiseError("There are too few rows or groups for the bootstrap. Use k-fold validation.")
        return bootstrap_folds(units, cv.rounds, seed)
    folds = folds_of(structure, cv, seed, notes)
    return folds[-1:] if cv.scheme == "holdout" else folds


def _each_left_out(units: np.ndarray) -> list[Fold]:
    if len(np.unique(units)) < 2:
        raise FoldwiseError("The rows that are kept all fall into one fold. Change the folds.")
    return leaving_out(units)


def described(cv: CrossValidation, structure: Structure, folds: int) -> str:
    """Completes "over …"."""
    cv = in_effect(cv, structure)
    if cv.scheme == "leave_one_out":
        return f"{folds:,} {'rows' if structure.groups is None else 'groups'}, each left out once"
    if cv.scheme == "bootstrap":
        return f"{folds} bootstrap rounds, out of bag"
    if cv.scheme == "holdout":
        return "one validation split"
    return f"{cv.repeats} × {folds // cv.repeats} folds" if cv.repeats > 1 else f"{folds} folds"
