"""Projections onto a few axes."""

import re
from collections.abc import Sequence
from functools import partial, reduce
from itertools import repeat
from operator import attrgetter, call, methodcaller
from typing import Any

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA, KernelPCA, TruncatedSVD
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.preprocessing import FunctionTransformer

from core.errors import FoldwiseError, TooLarge
from core.memory import check_crossed, check_room
from core.phrases import counted
from core.portable.chaining import chained
from core.recipe.params import SEED, SHRINKAGE, Choice, Flag, Number, Params
from core.steps._base import Extra, Fitting, Stage, Transform
from core.steps._memory import check_fits

KERNEL_MOST_ROWS = 15_000


def _axes(prefix: str) -> Any:
    """A `rename` that makes `PC1` of `pca0`."""
    return lambda output, fitting: f"{prefix}{int(re.findall(r'[0-9]+', output)[-1]) + 1}"


def _components(wanted: Any, fitting: Fitting, most_for_rows: int) -> Any:
    if wanted is None or wanted < 1:
        return wanted
    if wanted > len(fitting.columns):
        raise FoldwiseError(
            f"it asks for {wanted} components, but gets only {counted(len(fitting.columns), 'numeric column')}. "
            "Ask for fewer, or encode the categories first."
        )
    if wanted > most_for_rows:
        fitting.notes.append(f"These rows give only {counted(most_for_rows, 'component')}, not {wanted}.")
    return min(wanted, most_for_rows)


def _build_pca(params: Params, fitting: Fitting) -> Any:
    components = _components(params["n_components"], fitting, len(fitting.X))
    return PCA(components, whiten=params["whiten"], random_state=fitting.seed(params))


def _build_svd(params: Params, fitting: Fitting) -> Any:
    rows = fitting.schema.rows if fitting.X is None else len(fitting.X)
    components = _components(params["n_components"], fitting, rows)
    check_fits(max(fitting.schema.rows, len(fitting.columns)), components, "Ask for fewer components.")
    return TruncatedSVD(components, random_state=fitting.seed(params))


def _build_lda(params: Params, fitting: Fitting) -> Any:
    classes, wanted, shrinkage = len(fitting.schema.classes), params["n_components"], params["shrinkage"]
    if wanted is not None and wanted >= classes:
        raise FoldwiseError(f"{classes} classes give at most {counted(classes - 1, 'axis', 'axes')}. Ask for fewer.")
    if shrinkage is not None:
        check_crossed(len(fitting.columns), "Switch shrinkage off, or select columns first.")
    return LinearDiscriminantAnalysis(
        solver="svd" if shrinkage is None else "eigen",
        shrinkage=shrinkage,
        n_components=_components(wanted, fitting, len(pd.unique(fitting.y)) - 1),
    )


def _build_kernel(params: Params, fitting: Fitting) -> Any:
    if (rows := fitting.schema.rows) > KERNEL_MOST_ROWS:
        raise TooLarge(
            f"the kernel matrix of {rows:,} rows would take {rows**2 * 8 / 1024**3:,.1f} GB, and the limit is "
            f"{KERNEL_MOST_ROWS:,} rows. Use PCA, or filter the rows."
        )
    check_room(rows**2 * 8, f"the kernel matrix of {rows:,} rows", "Use PCA, or filter the rows.", copies=3)
    return KernelPCA(**params | {"random_state": fitting.seed(params)})


def _build_umap(params: Params, fitting: Fitting) -> Any:
    check_fits(fitting.schema.rows, params["n_components"], "Ask for fewer components.")
    if fitting.schema.trial:  # only the columns matter, and UMAP would compile for a minute
        return PCA(min(params["n_components"], *fitting.X.shape))
    from umap import UMAP

    neighbours = max(min(params["n_neighbors"], len(fitting.X) - 1), 2)
    adapted = params | {"n_neighbors": neighbours, "random_state": fitting.seed(params)}
    umap = UMAP(**adapted, n_jobs=1, compatibility_layout=True)
    places = umap.fit(fitting.X).embedding_
    axes = np.arange(places.shape[1]) + 1
    fitting.records.append(pd.DataFrame({"axis": axes, "from": places.min(axis=0), "to": places.max(axis=0)}))
    # UMAP cannot be told to return a DataFrame, so it is fitted here and its output is wrapped.
    both = partial(map, call, (umap.transform, attrgetter("index")))
    placing = (repeat, both, partial(reduce, pd.DataFrame), methodcaller("add_prefix", "umap"))
    return FunctionTransformer(chained(*placing))


def _shares(fitted: Any, columns: Sequence[str]) -> pd.DataFrame:
    shares = fitted.explained_variance_ratio_
    table = {"axis": np.arange(len(shares)) + 1, "share of variance": shares, "cumulative": np.cumsum(shares)}
    return pd.DataFrame(
        table | ({"singular value": fitted.singular_values_} if isinstance(fitted, TruncatedSVD) else {})
    )


def _eigenvalues(fitted: Any, columns: Sequence[str]) -> pd.DataFrame:
    return pd.DataFrame({"axis": np.arange(len(fitted.eigenvalues_)) + 1, "eigenvalue": fitted.eigenvalues_})


_SWEEP = (1, 2, 3, 5, 8, 13, 21, 34)
_COUNT = Number("n_components", "Components", 2, 1, whole=True, sweep=_SWEEP)
_COMMON: dict[str, Any] = {
    "topic": "project",
    "stage": Stage.PROJECT,
    "headline": ("n_components",),
    "needs_complete": True,
}

ENTRIES = [
    Transform(
        kind="pca",
        needs_scaling=True,
        label="PCA",
        help="Replaces columns with the uncorrelated directions along which they vary most. Scale first.",
        params=(
            Number(
                "n_components",
                "Components",
                None,
                1,
                whole=True,
                or_share=True,
                words={None: "all"},
                help="A count, or a share of the variance to keep, such as 0.95.",
                sweep=_SWEEP,
            ),
            Flag("whiten", "Whiten", False, help="Scales each component to variance 1."),
            SEED,
        ),
        build=_build_pca,
        learned=_shares,
        rename=_axes("PC"),
        **_COMMON,
    ),
    Transform(
        kind="svd",
        label="Truncated SVD",
        help="Like PCA without centring, so it also takes sparse columns, such as TF-IDF's.",
        params=(_COUNT, SEED),
        takes=("numeric", "sparse"),
        build=_build_svd,
        learned=_shares,
        rename=_axes("SV"),
        **_COMMON,
    ),
    Transform(
        kind="lda",
        label="LDA",
        help="Replaces columns with the directions that best separate the classes: at most one fewer than there are.",
        params=(
            Number("n_components", "Axes", None, 1, whole=True, words={None: "all"}, sweep=(1, 2, 3, 5, 8)),
            SHRINKAGE,
        ),
        tasks=("classification",),
        build=_build_lda,
        learned=_shares,
        rename=_axes("LD"),
        **_COMMON,
    ),
    Transform(
        kind="kernel_pca",
        needs_scaling=True,
        label="Kernel PCA",
        help="PCA on a centred kernel matrix, which can unfold curved structure. The pickle holds the training rows.",
        params=(
            _COUNT,
            Choice(
                "kernel", "Kernel", "rbf", {"rbf": "RBF", "poly": "Polynomial", "cosine": "Cosine", "linear": "Linear"}
            ),
            Number(
                "gamma",
                "Gamma",
                None,
                1e-10,
                1e10,
                log=True,
                words={None: "1 / columns"},
                when={"kernel": ("rbf", "poly")},
                sweep=(0.001, 0.01, 0.1, 1, 10),
            ),
            Number("degree", "Degree", 3, 1, 10, whole=True, when={"kernel": ("poly",)}),
            SEED,
        ),
        slow=True,
        build=_build_kernel,
        learned=_eigenvalues,
        rename=_axes("KPC"),
        **_COMMON,
    ),
    Transform(
        kind="umap",
        needs_scaling=True,
        label="UMAP",
        help="Keeps neighbours together, and can place new rows. Its first run compiles for about a minute.",
        params=(
            _COUNT,
            Number("n_neighbors", "Neighbours", 15, 2, 500, whole=True, sweep=(5, 15, 50)),
            Number("min_dist", "Least distance", 0.1, 0, 1),
            SEED,
        ),
        extra=Extra("umap", "umap-learn"),
        slow=True,
        bakes=True,
        build=_build_umap,
        rename=_axes("UMAP"),
        **_COMMON,
    ),
]
