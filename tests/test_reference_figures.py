"""Published results, reproduced through recipes.

Wine, breast cancer and digits: Raschka, Liu and Mirjalili, Machine Learning with PyTorch and Scikit-Learn.
"""

import numpy as np
import pytest
from sklearn.manifold import trustworthiness

from core.evaluation import curves, sweeps
from core.evaluation.evaluate import evaluate, fit_and_predict
from core.evaluation.settings import tunables
from core.pipeline.dataset import dataset_of
from core.pipeline.fit import fit_steps
from core.projection.linear import project
from core.projection.tsne import Tsne, tsne
from tests.support import example, recipe, step

WINE = recipe(
    target="cultivar", split={"test_size": 0.3, "seed": 0}, steps=[step("scale", "numeric", method="standard")]
)
CANCER = recipe(
    target="diagnosis",
    positive="M",
    split={"test_size": 0.2, "seed": 1},
    cv={"folds": 10, "shuffle": False},
    steps=[step("scale", "numeric", method="standard")],
    model={"kind": "logistic"},
)


@pytest.fixture(scope="module")
def wine():
    return dataset_of(example("wine"), WINE)


@pytest.fixture(scope="module")
def cancer():
    return dataset_of(example("breast_cancer"), CANCER)


def test_wine_pca(wine):
    assert list(np.bincount(wine.y(wine.train))) == [41, 50, 33]
    flow = fit_steps(wine, WINE.but(steps=[*WINE.steps, step("pca")]), wine.train)
    assert list(flow.steps[-1].learned()["share of variance"][:3]) == pytest.approx([0.3695, 0.1843, 0.1182], abs=5e-5)
    assert flow.steps[-1].transformer.explained_variance_[:3] == pytest.approx([4.8427, 2.4160, 1.5485], abs=1e-4)
    assert list(flow.X.iloc[0, :2].abs()) == pytest.approx([2.3830, 0.4546], abs=5e-5)
    assert project(wine, WINE, "pca").shares[:3] == pytest.approx([0.3695, 0.1843, 0.1182], abs=5e-5)


def test_wine_lda(wine):
    assert project(wine, WINE, "lda").shares == pytest.approx([0.6616, 0.3384], abs=5e-5)


def test_wine_five_neighbours(wine):
    found = fit_and_predict(wine, WINE.but(model={"kind": "knn"}), wine.train, [wine.train, wine.test], [])
    assert [np.mean(each.actual == each.predicted) for each in found] == pytest.approx([0.9677, 0.9630], abs=5e-5)


def test_breast_cancer_pipeline(cancer):
    found = evaluate(cancer, CANCER.but(steps=[*CANCER.steps, step("pca", n_components=2)]))
    published = [0.935, 0.935, 0.957, 0.957, 0.935, 0.956, 0.978, 0.933, 0.956, 0.956]
    assert found.cv("accuracy").folds == pytest.approx(published, abs=5e-4)
    summary = [found.cv("accuracy").mean, found.cv("accuracy").std, found.test.scores["accuracy"]]
    assert summary == pytest.approx([0.950, 0.014, 0.956], abs=5e-4)


def test_breast_cancer_learning_curve(cancer):
    found = sweeps.learning_curve(cancer, CANCER)
    means = dict(zip(found.values, (spread.mean for spread in found.validation("accuracy")), strict=True))
    assert [means[rows] for rows in (40, 245, 409)] == pytest.approx([0.945, 0.971, 0.980], abs=0.003)


def test_breast_cancer_validation_curve(cancer):
    tunable = tunables(CANCER, "classification")["model.C"]
    found = sweeps.validation_curve(cancer, CANCER, tunable, [0.001, 0.01, 0.1, 1, 10, 100])
    means = [spread.mean for spread in found.validation("accuracy")]
    assert means == pytest.approx([0.886, 0.943, 0.976, 0.980, 0.972, 0.956], abs=0.003)
    assert "at 1." in sweeps.validation_sentence(found, "accuracy")


def test_breast_cancer_test_metrics(cancer):
    found = evaluate(cancer, CANCER.but(model={"kind": "svm"}, cv={"folds": 2}))
    assert curves.confusion(found.test.predictions, found.target).counts.tolist() == [[71, 1], [2, 40]]
    scores = [found.test.scores[name] for name in ("precision", "recall", "f1")]
    assert scores == pytest.approx([0.976, 0.952, 0.964], abs=5e-4)


def test_digits_tsne():
    made = recipe(target="digit", split={"test_size": 0})
    digits = dataset_of(example("digits"), made)
    found = tsne(digits, made, Tsne(seed=123))
    assert trustworthiness(digits.X(found.rows), found.coordinates) == pytest.approx(0.995, abs=0.005)
