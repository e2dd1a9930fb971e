"""Projections onto a few axes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA, KernelPCA, TruncatedSVD
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from core.errors import FoldwiseError, TooLarge
from core.memory import check_crossed, check_room
from core.phrases import counted
from core.portable.adapted_steps import Adapted, within_the_classes, within_the_rows
from core.portable.placing import UMAPPlacer
from core.recipe.entry import Extra
from core.recipe.params import SEED, SHRINKAGE, Choice, Flag, Number, Params
from core.steps._base import Stage, TrainingData, Transform
from core.steps._columns import Inputs
from core.steps._memory import check_fits

KERNEL_MOST_ROWS = 15_000


def _check_count(params: Params, data: TrainingData, most_for_rows: int) -> None:
    wanted = params["n_components"] or 0
    if data.width is not None and wanted > data.width:
        raise FoldwiseError(
            f"it asks for {wanted} components, but gets only {counted(data.width, 'numeric column')}. "
            "Ask for fewer, or encode the categories first."
        )
    if wanted > max(most_for_rows, 1):
        data.notes.append(f"These rows give only {counted(most_for_rows, 'component')}, not {wanted}.")


def _make_pca(params: Params, inputs: Inputs) -> Any:
    return Adapted(PCA(**params | {"random_state": inputs.schema.seed_of(params)}), within_the_rows)


def _make_svd(params: Params, inputs: Inputs) -> Any:
    return Adapted(TruncatedSVD(**params | {"random_state": inputs.schema.seed_of(params)}), within_the_rows)


def _check_svd(params: Params, data: TrainingData) -> None:
    rows = data.schema.rows if data.X is None else len(data.X)
    _check_count(params, data, rows)
    check_fits(max(data.schema.rows, data.width or 0), min(params["n_components"], rows), "Ask for fewer components.")


def _make_lda(params: Params, inputs: Inputs) -> Any:
    classes, wanted = len(inputs.schema.classes), params["n_components"]
    if wanted is not None and wanted >= classes:
        raise FoldwiseError(f"{classes} classes give at most {counted(classes - 1, 'axis', 'axes')}. Ask for fewer.")
    solver = "svd" if params["shrinkage"] is None else "eigen"
    return Adapted(LinearDiscriminantAnalysis(solver, **params), within_the_classes)


def _check_lda(params: Params, data: TrainingData) -> None:
    if params["shrinkage"] is not None:
        check_crossed(data.X.shape[1], "Switch shrinkage off, or select columns first.")
    _check_count(params, data, len(pd.unique(data.y)) - 1)


def _check_kernel(params: Params, data: TrainingData) -> None:
    if (rows := data.schema.rows) > KERNEL_MOST_ROWS:
        raise TooLarge(
            f"the kernel matrix of {rows:,} rows would take {rows**2 * 8 / 1024**3:,.1f} GB, and the limit is "
            f"{KERNEL_MOST_ROWS:,} rows. Use PCA, or filter the rows."
        )
    check_room(rows**2 * 8, f"the kernel matrix of {rows:,} rows", "Use PCA, or filter the rows.", copies=3)


def _check_umap(params: Params, data: TrainingData) -> None:
    check_fits(data.schema.rows, params["n_components"], "Ask for fewer components.")


def _extents(fitted: Any, columns: Sequence[str]) -> pd.DataFrame:
    places = fitted.embedding_
    return pd.DataFrame({"axis": np.arange(places.shape[1]) + 1, "from": places.min(axis=0), "to": places.max(axis=0)})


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
    "unweighted": True,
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
        make=_make_pca,
        learned=_shares,
        check=lambda params, data: _check_count(params, data, len(data.X)),
        axes="PC",
        **_COMMON,
    ),
    Transform(
        kind="svd",
        label="Truncated SVD",
        help="Like PCA without centring, so it also takes sparse columns, such as TF-IDF's.",
        params=(_COUNT, SEED),
        takes=("numeric", "sparse"),
        make=_make_svd,
        learned=_shares,
        check=_check_svd,
        axes="SV",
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
        make=_make_lda,
        learned=_shares,
        check=_check_lda,
        axes="LD",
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
        make=lambda params, inputs: KernelPCA(**params | {"random_state": inputs.schema.seed_of(params)}),
        learned=_eigenvalues,
        check=_check_kernel,
        axes="KPC",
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
        extra=Extra("umap", "umap-learn", "umap"),
        slow=True,
        make=lambda params, inputs: UMAPPlacer(**params | {"random_state": inputs.schema.seed_of(params)}),
        check=_check_umap,
        learned=_extents,
        axes="UMAP",
        stand_in=lambda params, data: PCA(min(params["n_components"], *data.X.shape)),
        frozen="the whole map",
        **_COMMON,
    ),
]
