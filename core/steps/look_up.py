"""Encodings that look up numbers for each level: ordinal, threshold, count and binary."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from core.errors import FoldwiseError
from core.phrases import counted, listed, quoted
from core.portable.look_ups import BinaryEncoder, CountEncoder, OrderEncoder, ThresholdEncoder, levels_in_order
from core.recipe.params import Flag, Number, Numbers, Params, Texts
from core.steps._base import Stage, TrainingData, Transform
from core.steps._columns import ANYTHING, Inputs
from core.steps._levels import MAX_CATEGORIES, MIN_FREQUENCY
from core.steps._memory import check_fits

_NARROWER = "Choose an encoding that makes fewer columns."
_ORDER = Texts(
    "categories",
    "Levels, lowest first",
    [],
    of_levels=True,
    help="Click them in order. Those left out follow, sorted by name. Your own bins keep their order.",
)


def _make_ordinal(params: Params, inputs: Inputs) -> Any:
    if params["values"] and len(params["values"]) != len(params["categories"]):
        raise FoldwiseError(
            f"it has {counted(len(params['values']), 'value')} for {counted(len(params['categories']), 'level')}. "
            "Choose the levels, and give one value for each."
        )
    return OrderEncoder(**params).set_params(categories=tuple(params["categories"]), values=tuple(params["values"]))


def _note_left_out(params: Params, data: TrainingData) -> None:
    if not params["categories"]:
        return
    uncoded = params.get("unknown_value", -1) != -1 or params.get("values")
    fate = "They have no code of their own" if uncoded else "They follow it, in this order"
    for name, column in data.X.items():
        if column.isin(left_out := levels_in_order(column, params["categories"])[1]).any():
            data.notes.append(
                f"The order for {quoted(name)} leaves out levels that training rows have: {listed(left_out)}. {fate}. "
                "Add them to the order to place them."
            )


def _check_thresholds(params: Params, data: TrainingData) -> None:
    counts = {name: sum(map(len, levels_in_order(data.X[name], params["categories"]))) for name in data.X}
    for name, count in counts.items():
        if count > 100:
            raise FoldwiseError(f"{listed([name])} has {count:,} levels, and 100 is the most. Encode it as ordinal.")
    check_fits(data.schema.rows, sum(max(count - 1, 1) for count in counts.values()), _NARROWER)
    _note_left_out(params, data)


def _check_bits(params: Params, data: TrainingData) -> None:
    check_fits(data.schema.rows, sum(int(count).bit_length() for count in data.X.nunique(dropna=False)), _NARROWER)


def _learned(fitted: Any, columns: Sequence[str]) -> pd.DataFrame:
    tables = []
    for name, codes in fitted.codes_.items():
        becomes = codes.iloc[:, 0] if codes.shape[1] == 1 else codes.map("{:g}".format).agg(" ".join, axis=1)
        tables.append(pd.DataFrame({"column": name, "level": codes.index, "becomes": becomes.to_numpy()}))
    return pd.concat(tables, ignore_index=True)


_COMMON: dict[str, Any] = {"topic": "encode", "stage": Stage.ENCODE, "takes": ("categorical",), "learned": _learned}

ENTRIES = [
    Transform(
        kind="ordinal",
        job="encoder",
        label="Ordinal encode",
        help="Numbers the levels 0, 1, 2… Right for ordered levels, and fine for trees; it can mislead linear models.",
        params=(
            _ORDER,
            Numbers("values", "Their values", [], help="One for each level above, in place of 0, 1, 2…"),
            replace(MAX_CATEGORIES, advanced=True),
            replace(MIN_FREQUENCY, advanced=True),
            Number("unknown_value", "Code of a level never seen", -1, words={None: "a gap"}, advanced=True),
            Number("encoded_missing_value", "Code of a gap", -1, words={None: "stays a gap"}, advanced=True),
        ),
        makes_gaps=True,
        unweighted=lambda params: bool(params["max_categories"] or params["min_frequency"]),
        make=_make_ordinal,
        check=_note_left_out,
        frozen="each level's code",
        **_COMMON,
    ),
    Transform(
        kind="threshold_encode",
        label="Threshold encode",
        help="One column of 0 and 1 for each step up ordered levels, so the steps need not be equal in size.",
        params=(_ORDER,),
        makes_gaps=True,
        make=lambda params, inputs: ThresholdEncoder(tuple(params["categories"])),
        check=_check_thresholds,
        outputs=lambda params, inputs: (f": over {ANYTHING}",),
        frozen="the levels and their order",
        **_COMMON,
    ),
    Transform(
        kind="count_encode",
        job="encoder",
        label="Count encode",
        help="Replaces a level with how often it occurs in training. One column, however many levels.",
        params=(Flag("normalize", "As a share of the rows", False),),
        gapless=True,
        make=lambda params, inputs: CountEncoder(**params),
        frozen="the counts",
        **_COMMON,
    ),
    Transform(
        kind="binary_encode",
        job="encoder",
        label="Binary encode",
        help="Writes each level's number in bits: 10 columns for 1,000 levels. It suits trees.",
        gapless=True,
        make=lambda params, inputs: BinaryEncoder(),
        check=_check_bits,
        outputs=lambda params, inputs: (f": bit {ANYTHING}",),
        frozen="each level's bits",
        **_COMMON,
    ),
]
