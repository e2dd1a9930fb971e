"""Encodings that look up numbers for each level: ordinal, threshold, count and binary."""

from collections.abc import Callable
from dataclasses import replace
from operator import itemgetter, methodcaller
from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer

from core.errors import FoldwiseError
from core.parts import calling
from core.phrases import counted, listed, quoted
from core.portable.chaining import chained
from core.portable.ordering import natural_order
from core.recipe.params import Flag, Number, Numbers, Params, Texts
from core.steps._base import Fitting, Stage, Transform
from core.steps._levels import MAX_CATEGORIES, MIN_FREQUENCY, MISSING, own_order
from core.steps._memory import check_fits

UNSEEN = "(never seen)"
Codes = Callable[[str, pd.Series, Params, Fitting], pd.DataFrame]
"""From a column's name and its levels' counts, the new columns' values for each level, `MISSING` and `UNSEEN`."""

_ORDER = Texts(
    "categories",
    "Levels, lowest first",
    [],
    of_levels=True,
    help="Click them in order. Those left out follow, sorted by name. Your own bins keep their order.",
)


def _looking_up(codes: Codes) -> Callable[[Params, Fitting], Any]:
    def build(params: Params, fitting: Fitting) -> Any:
        levels, sources, look_ups = {}, list[str](), {}
        for name in fitting.columns:
            table = codes(name, fitting.X[name].astype(object).fillna(MISSING).value_counts(), params, fitting)
            check_fits(
                fitting.schema.rows, len(sources) + table.shape[1], "Choose an encoding that makes fewer columns."
            )
            levels[name] = list(table.index)
            for output, values in table.astype(float).items():
                sources.append(name)
                look_ups[str(output)] = methodcaller("map", values.to_dict())
            becomes = table.iloc[:, 0] if table.shape[1] == 1 else table.map("{:g}".format).agg(" ".join, axis=1)
            fitting.records.append(pd.DataFrame({"column": name, "level": table.index, "becomes": becomes.to_numpy()}))
        copying = itemgetter(sources), methodcaller("set_axis", list(look_ups), axis=1)  # a column for each output
        return Pipeline(
            [
                ("levels", calling("astype", object)),
                ("gaps", calling("fillna", MISSING)),
                ("unseen", calling("where", methodcaller("isin", levels), UNSEEN)),
                ("codes", FunctionTransformer(chained(*copying, methodcaller("apply", look_ups, by_row=False)))),
            ]
        )

    return build


def _ordered(name: str, counts: pd.Series, params: Params, fitting: Fitting, whole: bool = True) -> list[str]:
    """The user's order if it speaks of this column, else the column's own, else by name.

    With `whole`, the levels that the user's order leaves out follow it.
    """
    levels = [
        level for level in own_order(fitting.X[name]) or sorted(counts.index, key=natural_order) if level != MISSING
    ]
    given = params["categories"]
    if set(given).isdisjoint(levels):
        return levels
    rest = [level for level in levels if level not in given]
    if counts.index.isin(rest).any():
        fate = "They follow it, in this order" if whole else "They have no code of their own"
        fitting.notes.append(
            f"The order for {quoted(name)} leaves out levels that training rows have: {listed(rest)}. {fate}. "
            "Add them to the order to place them."
        )
    return [*given, *rest] if whole else given


def _ordinal(name: str, counts: pd.Series, params: Params, fitting: Fitting) -> pd.DataFrame:
    if params["values"] and len(params["values"]) != len(params["categories"]):
        raise FoldwiseError(
            f"it has {counted(len(params['values']), 'value')} for {counted(len(params['categories']), 'level')}. "
            "Choose the levels, and give one value for each."
        )
    # Whoever sets the code of a level never seen has said what a level left out becomes.
    unplaced = params["unknown_value"] != -1
    levels = _ordered(name, counts, params, fitting, whole=not (unplaced or params["values"]))
    rare = _rare(counts.reindex(levels, fill_value=0), params)
    common = [level for level in levels if level not in rare]
    codes: dict[str, Any] = {level: common_code for common_code, level in enumerate(common)}
    codes |= dict.fromkeys(sorted(rare, key=natural_order), len(common))
    if params["values"] and levels is params["categories"]:
        codes = dict(zip(levels, params["values"], strict=True))
        codes |= {level: None for level in counts.index if level not in (*codes, MISSING) and not unplaced}
    codes = {MISSING: params["encoded_missing_value"]} | codes | {UNSEEN: params["unknown_value"]}
    return pd.DataFrame({name: pd.Series(codes, dtype=float)})


def _rare(counts: pd.Series, params: Params) -> set[str]:
    """By scikit-learn's rule: under `min_frequency`, then the rarest until `max_categories` is enough."""
    least, most = params["min_frequency"] or 0, params["max_categories"]
    rare = set(counts.index[counts < (least * counts.sum() if least < 1 else least)])
    if most is not None and len(counts) - len(rare) + 1 > most:
        rare |= set(counts.sort_values(kind="stable").index[: len(counts) - (most - 1)])
    return rare


def _threshold(name: str, counts: pd.Series, params: Params, fitting: Fitting) -> pd.DataFrame:
    levels = _ordered(name, counts, params, fitting)
    if len(levels) > 100:
        raise FoldwiseError(f"{listed([name])} has {len(levels):,} levels, and 100 is the most. Encode it as ordinal.")
    ranks = pd.Series(range(len(levels)), levels, dtype=float).reindex(list(dict.fromkeys([*levels, MISSING, UNSEEN])))
    steps = levels[:-1] or levels or [MISSING]
    return pd.DataFrame(
        {f"{name}: over {level}": (ranks > i).where(ranks.notna()) for i, level in enumerate(steps)}, dtype=float
    )


def _count(name: str, counts: pd.Series, params: Params, fitting: Fitting) -> pd.DataFrame:
    return (
        (counts / (counts.sum() if params["normalize"] else 1))
        .reindex([*counts.index, UNSEEN], fill_value=0)
        .to_frame(name)
    )


def _binary(name: str, counts: pd.Series, params: Params, fitting: Fitting) -> pd.DataFrame:
    levels = sorted(counts.index, key=natural_order)
    numbers, bits = np.append(np.arange(len(levels)) + 1, 0), len(levels).bit_length()
    return pd.DataFrame({f"{name}: bit {bit + 1}": numbers >> bit & 1 for bit in range(bits)}, [*levels, UNSEEN])


_COMMON: dict[str, Any] = {"topic": "encode", "stage": Stage.ENCODE, "takes": ("categorical",), "bakes": True}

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
        build=_looking_up(_ordinal),
        **_COMMON,
    ),
    Transform(
        kind="threshold_encode",
        label="Threshold encode",
        help="One column of 0 and 1 for each step up ordered levels, so the steps need not be equal in size.",
        params=(_ORDER,),
        makes_gaps=True,
        build=_looking_up(_threshold),
        **_COMMON,
    ),
    Transform(
        kind="count_encode",
        job="encoder",
        label="Count encode",
        help="Replaces a level with how often it occurs in training. One column, however many levels.",
        params=(Flag("normalize", "As a share of the rows", False),),
        gapless=True,
        build=_looking_up(_count),
        **_COMMON,
    ),
    Transform(
        kind="binary_encode",
        job="encoder",
        label="Binary encode",
        help="Writes each level's number in bits: 10 columns for 1,000 levels. It suits trees.",
        gapless=True,
        build=_looking_up(_binary),
        **_COMMON,
    ),
]
