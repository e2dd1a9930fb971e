"""The view of a long table, whose PCA is fitted on its moments."""

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA

from core.projection.fitted import project
from core.recipe.recipe import Step
from tests.support import prepared, read


def test_it_has_the_coordinates_of_scikit_learns_pca_on_all_rows():
    random = np.random.default_rng(0)
    rows = pd.DataFrame(random.gamma(2, size=(60_000, 4)) @ random.normal(size=(4, 4)) + [0, 50, -3, 1e4])
    dataset, made = prepared(read(rows.round(4).add_prefix("x")))
    found = project(dataset, made, Step(kind="pca", params={"n_components": 2}))
    X = dataset.X(dataset.train).to_numpy()
    theirs = PCA(svd_solver="full").fit(X)
    np.testing.assert_allclose(found.shares, theirs.explained_variance_ratio_, rtol=1e-8)
    np.testing.assert_allclose(found.training.coordinates, theirs.transform(X[found.training.rows]), atol=1e-7)
