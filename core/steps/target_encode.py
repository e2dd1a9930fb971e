"""Each level as the target's mean in it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import KFold, StratifiedKFold
from sklearn.preprocessing import TargetEncoder

from core.phrases import quoted
from core.recipe.params import SEED, Number, Params
from core.steps._base import Fitting, Stage, Transform
from core.steps._levels import level_name
from core.steps._memory import check_fits


def _classes(fitting: Fitting) -> np.ndarray:
    assert fitting.y is not None
    return np.unique(fitting.y) if fitting.schema.classes else np.arange(0)


def _build(params: Params, fitting: Fitting) -> Any:
    assert fitting.y is not None
    classes, folds = _classes(fitting), min(params["cv"], len(fitting.y))
    if len(classes) > 2:
        way_out = "It makes a column for each class: choose fewer columns, or count-encode them."
        check_fits(fitting.schema.rows, len(fitting.columns) * len(fitting.schema.classes), way_out)
    target_type = "continuous" if not len(classes) else "multiclass" if len(classes) > 2 else "binary"
    stratified = len(classes) and np.bincount(fitting.y)[classes].min() >= folds
    cv = (StratifiedKFold if stratified else KFold)(folds, shuffle=True, random_state=fitting.seed(params))
    if target_type == "binary":
        fitting.notes.append(
            f"Target encoding gives each level its share of the class {quoted(fitting.schema.classes[classes[-1]])}, "
            "which says as much as the other's would."
        )
    return TargetEncoder(target_type=target_type, smooth=params["smooth"], cv=cv)


def _cross_fit(params: Params, fitting: Fitting) -> np.ndarray:
    """Codes from other groups, or from earlier rows alone. The earliest rows have no past, and get the prior."""
    assert fitting.y is not None and fitting.folds is not None
    classes = _classes(fitting)
    kind = "binary" if len(classes) else "continuous"
    aims = [fitting.y == each for each in (classes if len(classes) > 2 else classes[-1:])] or [fitting.y]
    codes = np.empty((len(fitting.y), len(fitting.columns), len(aims)))
    codes[:] = np.mean(aims, axis=1)
    for fit, check in fitting.folds(params["cv"], fitting.seed(params)):
        for position, aim in enumerate(aims):
            if kind == "binary" and len(np.unique(aim[fit])) < 2:
                codes[check, :, position] = aim[fit].mean()
            else:
                encoder = TargetEncoder(target_type=kind, smooth=params["smooth"]).fit(fitting.X.iloc[fit], aim[fit])
                codes[check, :, position] = encoder.transform(fitting.X.iloc[check])
    return codes.reshape(len(codes), -1)


def _rename(output: str, fitting: Fitting) -> str:
    """`town: Adelie` for `town_0`."""
    column, _, position = output.rpartition("_")
    return f"{column}: {fitting.schema.classes[int(position)]}" if len(_classes(fitting)) > 2 else output


def _learned(fitted: Any, columns: Sequence[str]) -> pd.DataFrame:
    each = len(fitted.encodings_) // len(columns)
    titles = ["becomes"] if each == 1 else [f"becomes, for class {i + 1}" for i in range(each)]
    means = np.atleast_1d(fitted.target_mean_)
    return pd.concat(
        [
            pd.DataFrame(
                {"column": name, "level": [*map(level_name, levels), "(never seen)"]}
                | {title: [*fitted.encodings_[i * each + k], means[k]] for k, title in enumerate(titles)}
            )
            for i, (name, levels) in enumerate(zip(columns, fitted.categories_, strict=True))
        ],
        ignore_index=True,
    )


ENTRIES = [
    Transform(
        kind="target_encode",
        job="encoder",
        label="Target encode",
        help="Replaces a level with the target's mean in it, for many levels. No row's own target goes into its code.",
        topic="encode",
        stage=Stage.ENCODE,
        params=(
            Number(
                "smooth",
                "Smoothing",
                "auto",
                0,
                words={"auto": "from the data"},
                help="How many rows' worth of the overall mean is mixed into each level.",
                sweep=(0, 1, 5, 20, 100),
            ),
            Number("cv", "Inner folds", 5, 2, 20, whole=True, advanced=True),
            SEED,
        ),
        takes=("categorical",),
        tasks=("classification", "regression"),
        gapless=True,
        takes_codes=True,
        build=_build,
        learned=_learned,
        rename=_rename,
        inner_folds=True,
        cross_fit=_cross_fit,
    )
]
