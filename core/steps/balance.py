"""Resampling the training rows, so that a rare class weighs more. Other rows are never resampled."""

from typing import Any

import numpy as np

from core.errors import FoldwiseError
from core.memory import check_room
from core.phrases import quoted
from core.portable.resampling import AdaptedSampler
from core.portable.weighted_resampling import WeightedSampler
from core.recipe.params import SEED, Number, Params
from core.steps._base import Sampler, Stage, TrainingData
from core.steps._columns import Inputs


def _settings(params: Params, inputs: Inputs) -> dict[str, Any]:
    ratio = params["sampling_strategy"]
    if ratio != "auto" and len(inputs.schema.classes) > 2:
        raise FoldwiseError("a ratio needs two classes. Leave it at auto, which makes all classes equal in size.")
    return params | {"random_state": inputs.schema.seed_of(params)}


def _over(params: Params, inputs: Inputs) -> Any:
    from imblearn.over_sampling import RandomOverSampler

    sampler = RandomOverSampler(**_settings(params, inputs))
    return WeightedSampler(sampler, grows=True) if inputs.schema.weighted else AdaptedSampler(sampler)


def _under(params: Params, inputs: Inputs) -> Any:
    from imblearn.under_sampling import RandomUnderSampler

    sampler = RandomUnderSampler(**_settings(params, inputs))
    return WeightedSampler(sampler, grows=False) if inputs.schema.weighted else AdaptedSampler(sampler)


def _smote(params: Params, inputs: Inputs) -> Any:
    from imblearn.over_sampling import SMOTE

    if inputs.schema.weighted:
        raise FoldwiseError("the rows that it makes up would have no weight. Up-sample instead, or use class weights.")
    return AdaptedSampler(SMOTE(**_settings(params, inputs)))


def _check_room(params: Params, data: TrainingData) -> None:
    """Each class grows to the size of the commonest."""
    sizes, ratio = np.unique(np.asarray(data.y), return_counts=True)[1], params["sampling_strategy"]
    rows = int(sizes.clip(min=sizes.max() * (1 if ratio == "auto" else ratio)).sum())
    numbers = data.X.size / sizes.sum()
    check_room(rows * (numbers + 1) * 8, f"its {rows:,} training rows", "Down-sample, or use class weights.")


def _check_neighbours(params: Params, data: TrainingData) -> None:
    classes, sizes = np.unique(np.asarray(data.y), return_counts=True)
    if sizes.min() < 2:
        rare = quoted(data.schema.classes[classes[sizes.argmin()]])
        raise FoldwiseError(f"the class {rare} has one training row, and so no neighbour. Up-sample instead.")
    _check_room(params, data)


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
        make=_over,
        check=_check_room,
        **_COMMON,
    ),
    Sampler(
        kind="undersample",
        label="Down-sample",
        help="Drops training rows of the commoner classes. Fast, and fine when rows are plentiful.",
        params=(_RATIO, SEED),
        make=_under,
        **_COMMON,
    ),
    Sampler(
        kind="smote",
        needs_scaling=True,
        label="SMOTE",
        help="Makes up training rows between neighbours of a rare class. It needs scaled columns.",
        params=(Number("k_neighbors", "Neighbours", 5, 1, 100, whole=True, sweep=(1, 3, 5, 9)), _RATIO, SEED),
        synthesises=True,
        make=_smote,
        check=_check_neighbours,
        **_COMMON,
    ),
]
