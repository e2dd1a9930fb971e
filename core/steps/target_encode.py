"""Each level as the target's mean in it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import KFold, StratifiedKFold
from sklearn.preprocessing import TargetEncoder

from core.phrases import quoted
from core.portable.target_codes import CrossFitted
from core.portable.weighted_target_codes import WeightedCrossFitted
from core.recipe.params import SEED, Number, Params
from core.steps._base import Stage, TrainingData, Transform
from core.steps._columns import ANYTHING, Inputs, pattern_of
from core.steps._levels import level_name
from core.steps._memory import check_fits


def _make(params: Params, inputs: Inputs) -> Any:
    classes, seed = len(inputs.schema.classes), inputs.schema.seed_of(params)
    folds = (StratifiedKFold if classes else KFold)(params["cv"], shuffle=True, random_state=seed)
    target_type = {0: "continuous", 1: "binary", 2: "binary"}.get(classes, "multiclass")
    learner = WeightedCrossFitted if inputs.schema.weighted else CrossFitted
    return learner(TargetEncoder(target_type=target_type, smooth=params["smooth"], cv=folds))


def _check(params: Params, data: TrainingData) -> None:
    classes = np.unique(np.asarray(data.y)) if data.schema.classes else np.arange(0)
    if len(classes) > 2:
        way_out = "It makes a column for each class: choose fewer columns, or count-encode them."
        check_fits(data.schema.rows, data.X.shape[1] * len(data.schema.classes), way_out)
    elif len(classes):
        data.notes.append(
            f"Target encoding gives each level its share of the class {quoted(data.schema.classes[classes[-1]])}, "
            "which says as much as the other's would."
        )


def _readable(params: Params, inputs: Inputs) -> dict[str, str]:
    """`town: Adelie` for `town_Adelie`. Rows with only two of the classes give one column, `town: share`."""
    if len(inputs.schema.classes) <= 2:
        return {}
    names, labels = ("|".join(pattern_of(str(name)) for name in each) for each in (inputs.names, inputs.schema.classes))
    labels += r"|\d+"  # a blend that is fitted again hands its members the classes' positions
    return {rf"^({names})_({labels})\Z": r"\1: \2", rf"^({names})\Z": r"\1: share"}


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
        make=_make,
        learned=_learned,
        check=_check,
        outputs=lambda params, inputs: (f": {ANYTHING}" if len(inputs.schema.classes) > 2 else "",),
        renames=_readable,
        inner_folds=True,
    )
]
