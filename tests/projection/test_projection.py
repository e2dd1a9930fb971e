import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA, KernelPCA, TruncatedSVD
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import StandardScaler

from core.figures.projection import Look, points
from core.pipeline.dataset import dataset_of
from core.pipeline.stages import fit_steps
from core.projection.fitted import project
from core.projection.space import sampled
from core.projection.tsne import Tsne, tsne
from core.recipe.recipe import Step
from tests.steps.rows import make_rows
from tests.support import INPUTS, ROOT, bundle_of, example, pipeline_of, read, recipe, step

SCALED = recipe(target="cultivar", steps=[step("scale")])


@pytest.fixture(scope="module")
def wine():
    return dataset_of(example("wine"), SCALED)


def test_views_use_training_rows_and_warn_of_unscaled_columns(wine):
    found = project(wine, SCALED.but(steps=()), Step(kind="pca"))
    assert sorted(found.training.rows) == sorted(wine.train)
    assert "“proline” outweighs" in found.notes[0]
    assert not project(wine, SCALED, Step(kind="pca")).notes


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (step("pca", whiten=True), PCA(2, whiten=True)),
        (step("lda", shrinkage=0.3), LinearDiscriminantAnalysis(solver="eigen", shrinkage=0.3)),
        (step("kernel_pca", gamma=0.05), KernelPCA(2, kernel="rbf", gamma=0.05)),
    ],
    ids=["pca", "lda", "kernel_pca"],
)
def test_held_out_rows_are_placed_by_axes_fitted_on_the_training_rows(wine, ours, theirs):
    found, scaler = project(wine, SCALED, Step(**ours)), StandardScaler().fit(wine.X(wine.train))
    theirs.fit(scaler.transform(wine.X(wine.train)), wine.y(wine.train))
    expected = theirs.transform(scaler.transform(wine.X(wine.test)))
    np.testing.assert_allclose(found.held_out.coordinates.iloc[:, :2].abs(), np.abs(expected), atol=1e-6)


def test_the_reconstruction_error_is_scikit_learns(wine):
    X = StandardScaler().fit_transform(wine.X(wine.train))
    pca = PCA(0.8).fit(X)
    found = project(wine, SCALED, Step(kind="pca", params={"n_components": 0.8})).rebuilt
    assert (found.rank, found.error) == pytest.approx(
        (pca.n_components_, np.sqrt(np.mean((X - pca.inverse_transform(pca.transform(X))) ** 2)))
    )


def test_svd_takes_sparse_columns_as_a_view_and_as_a_step():
    rows = make_rows()[["remark", "amount"]]
    made = recipe(
        target="amount", split={"test_size": 0}, steps=[step("tfidf"), step("svd", n_components=3), step("scale")]
    )
    expected = TruncatedSVD(3, random_state=0).fit(TfidfVectorizer().fit_transform(rows["remark"].fillna("")))
    found = project(dataset_of(read(rows), made), made.but(steps=made.steps[:-1]), made.steps[1])
    assert found.singular_values[:3] == pytest.approx(expected.singular_values_)
    assert list(pipeline_of(bundle_of(read(rows), made))[:-1].transform(rows.head(1))) == ["SV1", "SV2", "SV3"]


def test_each_point_knows_its_row_in_two_and_three_dimensions(wine):
    found = project(wine, SCALED, Step(kind="pca"))
    for axes, kind in ((("PC1", "PC2"), "scatter"), (("PC1", "PC2", "PC3"), "scatter3d")):
        trace = points(found, wine.table, Look(axes, "cultivar")).figure.data[1]
        rows = wine.table.frame.iloc[[told[0] - 1 for told in trace.customdata]]
        assert (trace.type, set(rows["cultivar"])) == (kind, {2})
        assert [float(told[2]) for told in trace.customdata] == list(rows["alcohol"])
        assert trace.hovertemplate.startswith("Row %{customdata[0]}<br>cultivar: %{customdata[1]}<br>alcohol: ")
    chart = points(found, wine.table, Look(("PC1", "PC2"), "cultivar"))
    assert list(chart.marks.rows[1]) == list(rows.index)


def test_the_fullest_view_stays_under_300_kb():
    random = np.random.default_rng(0)
    rows = pd.DataFrame({name: random.normal(1e9, 1, 8000) for name in "abc"})
    rows = rows.assign(
        **{name: random.choice(["<длинное имя уровня>", "ещё одно имя & уровня"], 8000) for name in "def"}
    )
    dataset = dataset_of(read(rows), recipe(target="d"))
    found = project(dataset, recipe(target="d"), Step(kind="pca", params={"n_components": 3}))
    chart = points(found, dataset.table, Look(("PC1", "PC2", "PC3"), "e", held_out=True))
    assert sum(len(trace.x) for trace in chart.figure.data) == pytest.approx(5000, abs=2)
    assert len(chart.figure.to_json().encode()) < 300_000


def test_perplexity_adapts_to_twelve_rows_and_progress_is_reported():
    dataset, shares = dataset_of(read((INPUTS / "tomatoes_twelve_rows.csv").read_bytes()), recipe()), []
    views = tsne(dataset, recipe(), Tsne((2, 30), axes=3), lambda share, doing: shares.append(share))
    assert [np.isfinite(found.training.coordinates.to_numpy()).sum() for found in views.values()] == [36, 36]
    assert "perplexity of 3.7" in views[30].notes[-1]
    assert (shares, shares[-1]) == (sorted(shares), 1)


@pytest.mark.slow
def test_tsne_does_not_load_umaps_libraries():
    script = """
import sys, numpy as np
from core.projection.tsne import Tsne, embed
embed(np.random.default_rng(0).normal(size=(30, 3)), 5, Tsne())
sys.exit("pynndescent" in sys.modules or "numba" in sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", script], cwd=ROOT, check=False).returncode == 0


def test_a_sample_keeps_the_classes_shares_and_loses_none():
    classes = np.repeat([0, 1, 2], [9000, 999, 1])
    assert list(np.bincount(classes[sampled(classes, 10_000, 1000, 0)])) == [900, 99, 1]


def test_a_view_takes_the_columns_that_its_step_names(wine):
    names = ["alcohol", "proline", "hue"]
    found = project(wine, SCALED, Step(**step("pca", names)))
    theirs = PCA().fit(StandardScaler().fit_transform(wine.X(wine.train)[names]))
    assert set(found.weights.index) == set(names)
    np.testing.assert_allclose(found.shares, theirs.explained_variance_ratio_)


@pytest.mark.parametrize(
    "steps",
    [
        [step("pca", ["size", "weight"], n_components=1), step("lda")],
        [step("tfidf"), step("svd", "sparse")],
        [step("tfidf"), step("svd")],
    ],
)
def test_a_view_shows_the_axes_that_its_step_gives_the_model(steps):
    frame = make_rows()
    made = recipe(target="label", roles={"amount": "ignore"}, steps=steps)
    dataset = dataset_of(read(frame), made)
    shown = project(dataset, made.but(steps=made.steps[:1]), made.steps[1]).training.coordinates.iloc[:, 0]
    given = fit_steps(dataset, made, dataset.train).values(shown.name)
    np.testing.assert_allclose(shown.abs(), given.abs(), rtol=0.02, atol=1e-3)
