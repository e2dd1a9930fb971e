"""Cutting numbers into ranges."""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import Binarizer, KBinsDiscretizer

from core.errors import FoldwiseError
from core.phrases import counted, figure
from core.portable.adapted_steps import Adapted, workable_bins
from core.recipe.params import SEED, Choice, Number, Numbers, Params, Texts
from core.steps._base import Stage, TrainingData, Transform
from core.steps._columns import ANYTHING, Inputs, column_wise
from core.steps._memory import check_fits


def _make_bins(params: Params, inputs: Inputs) -> Any:
    return Adapted(KBinsDiscretizer(**params | {"random_state": inputs.schema.seed_of(params)}), workable_bins)


def _check_bins(params: Params, data: TrainingData) -> None:
    if params["encode"] == "onehot-dense":
        check_fits(data.schema.rows, min(params["n_bins"], len(data.X)) * data.X.shape[1], "Use fewer bins, or codes.")


def _bin_names(params: Params, inputs: Inputs) -> dict[str, str]:
    """`age=bin 1` for `age_0.0`."""
    codes = range(params["n_bins"] if params["encode"] == "onehot-dense" else 0)
    return {rf"_{code}\.0$": f"=bin {code + 1}" for code in codes}


def _learned_bins(fitted: Any, columns: Sequence[str]) -> pd.DataFrame:
    units, fitted = (fitted[0].scale_, fitted[1]) if isinstance(fitted, Pipeline) else (1, fitted)
    edges = [", ".join(map(figure, each[1:-1])) for each in fitted.bin_edges_ * units]
    return pd.DataFrame({"column": columns, "bins": fitted.n_bins_, "edges between them": edges})


def _ranges(edges: Sequence[float]) -> list[str]:
    written = [f"{edge:.15g}" for edge in edges]
    between = (f"{low} to under {high}" for low, high in pairwise(written))
    return [f"under {written[0]}", *between, f"{written[-1]} or more"]


def _labels(params: Params) -> tuple[str, ...]:
    if not params["edges"]:
        raise FoldwiseError("it has no edges. Give at least one.")
    labels, bins = params["labels"] or _ranges(params["edges"]), len(params["edges"]) + 1
    if len(labels) != bins:
        raise FoldwiseError(
            f"its edges make {bins} bins, but it has {counted(len(labels), 'label')}. Give one for each."
        )
    return tuple(labels)


def _make_cut(params: Params, inputs: Inputs) -> Any:
    cut = partial(pd.cut, bins=[-np.inf, *params["edges"], np.inf], labels=list(_labels(params)), right=False)
    return column_wise(pd.DataFrame.apply, func=cut)  # ordered categories, which is how an encoder knows the order


def _learned_cut(fitted: Any, columns: Sequence[str]) -> pd.DataFrame:
    settings = fitted.kw_args["func"].keywords
    return pd.DataFrame({"values": _ranges(settings["bins"][1:-1]), "become": settings["labels"]})


def _describe_binarize(params: Params, data: TrainingData) -> None:
    above = data.X.gt(params["threshold"]).mean().to_numpy()
    data.records.append(pd.DataFrame({"column": data.X.columns, "share above the threshold": above}))


_COMMON: dict[str, Any] = {"topic": "expand", "stage": Stage.RESHAPE}

ENTRIES = [
    Transform(
        kind="bin",
        label="Bin",
        help="Cuts a number into ranges learned from the training rows. As one-hot, it lets a linear model bend.",
        params=(
            Choice(
                "strategy",
                "Edges",
                "quantile",
                {"quantile": "Equal counts", "uniform": "Equal widths", "kmeans": "By k-means"},
            ),
            Number("n_bins", "Bins", 5, 2, 1000, whole=True, sweep=(2, 3, 5, 8, 13, 21)),
            Choice("encode", "As", "ordinal", {"ordinal": "Codes", "onehot-dense": "One-hot"}),
            SEED,
        ),
        headline=("strategy", "n_bins"),
        needs_complete=True,
        make=_make_bins,
        learned=_learned_bins,
        check=_check_bins,
        outputs=lambda params, inputs: (f"=bin {ANYTHING}" if params["encode"] == "onehot-dense" else "",),
        renames=_bin_names,
        **_COMMON,
    ),
    Transform(
        kind="cut",
        label="Bin at your own edges",
        help="Cuts a number into categories at edges that mean something, such as ages 18 and 65.",
        params=(
            Numbers("edges", "Edges", [0], rising=True, help="A value on an edge goes into the upper bin."),
            Texts("labels", "Labels", [], help="One more than there are edges, lowest first."),
        ),
        headline=("edges",),
        makes_gaps=True,
        make=_make_cut,
        learned=_learned_cut,
        levels=lambda params, column: _labels(params),
        **_COMMON,
    ),
    Transform(
        kind="binarize",
        label="Binarise",
        help="1 above a threshold and 0 otherwise, for when only passing it matters.",
        params=(Number("threshold", "Threshold", 0.0),),
        headline=("threshold",),
        needs_complete=True,
        make=lambda params, inputs: Binarizer(**params),
        check=_describe_binarize,
        **_COMMON,
    ),
]
