"""Resampling the training rows, so that a rare class weighs more. Other rows are never resampled."""

from typing import Any

import numpy as np

from core.errors import FoldwiseError
from core.memory import check_room
from core.phrases import quoted
from core.recipe.params import SEED, Number, Params
from core.steps._base import Fitting, Sampler, Stage


def _settings(params: Params, fitting: Fitting) -> dict[str, Any]:
    ratio = params["sampling_strategy"]
    if ratio != "auto" and len(fitting.schema.classes) > 2:
        raise FoldwiseError("a ratio needs two classes. Leave it at auto, which makes all classes equal in size.")
    return {"sampling_strategy": ratio, "random_state": fitting.seed(params)}


def check_resampled(params: Params, y: np.ndarray, numbers: float) -> None:
    """Each class grows to the size of the commonest, with so many `numbers` in a row."""
    sizes, ratio = np.unique(y, return_counts=True)[1], params["sampling_strategy"]
    rows = int(sizes.clip(min=sizes.max() * (1 if ratio == "auto" else ratio)).sum())
    check_room(rows * (numbers + 1) * 8, f"its {rows:,} training rows", "Down-sample, or use class weights.")


def _over(params: Params, fitting: Fitting) -> Any:
    from imblearn.over_sampling import RandomOverSampler

    return RandomOverSampler(**_settings(params, fitting))


def _under(params: Params, fitting: Fitting) -> Any:
    from imblearn.under_sampling import RandomUnderSampler

    return RandomUnderSampler(**_settings(params, fitting))


def _smote(params: Params, fitting: Fitting) -> Any:
    from imblearn.over_sampling import SMOTE

    classes, sizes = np.unique(np.asarray(fitting.y), return_counts=True)
    if sizes.min() < 2:
        rare = quoted(fitting.schema.classes[classes[sizes.argmin()]])
        raise FoldwiseError(f"the class {rare} has one training row, and so no neighbour. Up-sample instead.")
    return SMOTE(k_neighbors=min(params["k_neighbors"], int(sizes.min()) - 1), **_settings(params, fitting))


_RATIO = Number(
    "sampling_strategy",
    "Rare rows for each common one",
    "auto",
    0.001,
    1,
    words={"auto": "as many"},
    sweep=(0.5, 0.75, 1),
)
_COMMON: dict[str, Any] = {
    "topic": "balance",
    "stage": Stage.BALANCE,
    "tasks": ("classification",),
    "takes": (),
    "job": "sampler",
}

ENTRIES = [
    Sampler(
        kind="oversample",
        label="Up-sample",
        help="Repeats training rows of the rarer classes. No information is lost, and fitting takes longer.",
        params=(_RATIO, SEED),
        build=_over,
        **_COMMON,
    ),
    Sampler(
        kind="undersample",
        label="Down-sample",
        help="Drops training rows of the commoner classes. Fast, and fine when rows are plentiful.",
        params=(_RATIO, SEED),
        adds_rows=False,
        build=_under,
        **_COMMON,
    ),
    Sampler(
        kind="smote",
        needs_scaling=True,
        label="SMOTE",
        help="Makes up training rows between neighbours of a rare class. It needs scaled columns.",
        params=(Number("k_neighbors", "Neighbours", 5, 1, 100, whole=True, sweep=(1, 3, 5, 9)), _RATIO, SEED),
        synthesises=True,
        build=_smote,
        **_COMMON,
    ),
]
