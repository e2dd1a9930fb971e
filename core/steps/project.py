"""Linear projections onto a few axes."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from core.errors import FoldwiseError
from core.phrases import counted
from core.recipe.params import SEED, Flag, Number, Params
from core.steps._base import Fitting, Stage, Transform


def _axis_name(output: str) -> str:
    """`PC1` for `pca0`."""
    method, number = re.findall(r"([a-z]+)(\d+)", output)[0]
    return f"{'PC' if method == 'pca' else 'LD'}{int(number) + 1}"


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
    components = _components(params["n_components"], fitting, fitting.X.shape[0])
    return PCA(components, whiten=params["whiten"], random_state=fitting.seed(params))


def _build_lda(params: Params, fitting: Fitting) -> Any:
    classes, wanted = len(fitting.setting.classes), params["n_components"]
    if wanted is not None and wanted >= classes:
        raise FoldwiseError(f"{classes} classes give at most {counted(classes - 1, 'axis', 'axes')}. Ask for fewer.")
    return LinearDiscriminantAnalysis(n_components=_components(wanted, fitting, len(pd.unique(fitting.y)) - 1))


def _learned(fitted: Any, columns: Sequence[str]) -> pd.DataFrame:
    shares = fitted.explained_variance_ratio_
    names = [_axis_name(name) for name in fitted.get_feature_names_out()][: len(shares)]
    return pd.DataFrame({"axis": names, "share of variance": shares, "cumulative": np.cumsum(shares)})


ENTRIES = [
    Transform(
        kind="pca",
        label="PCA",
        help="Replaces columns with the uncorrelated directions along which they vary most. Scale first.",
        topic="project",
        stage=Stage.PROJECT,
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
                sweep=(1, 2, 3, 5, 8, 13, 21, 34),
            ),
            Flag("whiten", "Whiten", False, help="Scales each component to variance 1.", advanced=True),
            SEED,
        ),
        headline=("n_components",),
        needs_complete=True,
        build=_build_pca,
        learned=_learned,
        rename=lambda output, fitting: _axis_name(output),
    ),
    Transform(
        kind="lda",
        label="LDA",
        help="Replaces columns with the directions that best separate the classes: at most one fewer than there are.",
        topic="project",
        stage=Stage.PROJECT,
        params=(Number("n_components", "Axes", None, 1, whole=True, words={None: "all"}, sweep=(1, 2, 3, 5, 8)),),
        headline=("n_components",),
        needs_complete=True,
        tasks=("classification",),
        build=_build_lda,
        learned=_learned,
        rename=lambda output, fitting: _axis_name(output),
    ),
]
