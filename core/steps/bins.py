"""Cutting numbers into ranges."""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import Binarizer, KBinsDiscretizer, StandardScaler

from core.errors import FoldwiseError
from core.parts import calling
from core.phrases import counted, figure
from core.recipe.params import SEED, Choice, Number, Numbers, Params, Texts
from core.steps._base import Fitting, Stage, Transform
from core.steps._memory import check_fits


def _build_bins(params: Params, fitting: Fitting) -> Any:
    bins = min(params["n_bins"], len(fitting.X))
    if params["encode"] == "onehot-dense":
        check_fits(fitting.schema.rows, bins * len(fitting.columns), "Use fewer bins, or codes.")
    binning = KBinsDiscretizer(**params | {"n_bins": bins, "random_state": fitting.seed(params)})
    spans = fitting.X.max() - fitting.X.min()
    # It would merge all bins that are under 1e-8 wide.
    return make_pipeline(StandardScaler(with_mean=False), binning) if ((spans > 0) & (spans < 1e-5)).any() else binning


def _bin_name(output: str, fitting: Fitting) -> str:
    """`age=bin 1` for `age_0.0`."""
    column, _, code = output.rpartition("_")
    return output if output in fitting.types else f"{column}=bin {float(code) + 1:.0f}"


def _learned_bins(fitted: Any, columns: Sequence[str]) -> pd.DataFrame:
    units, fitted = (fitted[0].scale_, fitted[1]) if isinstance(fitted, Pipeline) else (1, fitted)
    edges = [", ".join(map(figure, each[1:-1])) for each in fitted.bin_edges_ * units]
    return pd.DataFrame({"column": columns, "bins": fitted.n_bins_, "edges between them": edges})


def _build_cut(params: Params, fitting: Fitting) -> Any:
    edges = [f"{edge:.15g}" for edge in params["edges"]]
    if not edges:
        raise FoldwiseError("it has no edges. Give at least one.")
    ranges = [f"under {edges[0]}", *(f"{low} to under {high}" for low, high in pairwise(edges)), f"{edges[-1]} or more"]
    labels = params["labels"] or ranges
    if len(labels) != len(ranges):
        raise FoldwiseError(
            f"its edges make {len(ranges)} bins, but it has {counted(len(labels), 'label')}. Give one for each."
        )
    fitting.records.append(pd.DataFrame({"values": ranges, "become": labels}))
    cut = partial(pd.cut, bins=[-np.inf, *params["edges"], np.inf], labels=labels, right=False)
    return calling("apply", cut)  # ordered categories, which is how an encoder knows the order


def _build_binarize(params: Params, fitting: Fitting) -> Any:
    above = (params["threshold"] < fitting.X).mean().to_numpy()
    fitting.records.append(pd.DataFrame({"column": fitting.columns, "share above the threshold": above}))
    return Binarizer(**params)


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
        build=_build_bins,
        learned=_learned_bins,
        rename=_bin_name,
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
        build=_build_cut,
        **_COMMON,
    ),
    Transform(
        kind="binarize",
        label="Binarise",
        help="1 above a threshold and 0 otherwise, for when only passing it matters.",
        params=(Number("threshold", "Threshold", 0.0),),
        headline=("threshold",),
        needs_complete=True,
        build=_build_binarize,
        **_COMMON,
    ),
]
