"""Published results, reproduced through recipes.

Wine, breast cancer and digits: Raschka, Liu and Mirjalili, Machine Learning with PyTorch and Scikit-Learn.
Sonar: Bowles, Machine Learning in Python, with the scaling moved inside the folds.
"""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.manifold import trustworthiness
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import StandardScaler

from core.evaluation import curves, sweeps
from core.evaluation.evaluate import evaluate
from core.evaluation.paths import penalty_path
from core.evaluation.settings import tunables
from core.pipeline.dataset import dataset_of
from core.pipeline.fit import fit_recipe
from core.pipeline.stages import fit_steps
from core.projection.fitted import project
from core.projection.regions import decision_regions
from core.projection.tsne import Tsne, tsne
from core.recipe.recipe import Step
from core.table.read import read_table
from core.table.source import Source
from tests.support import bundle_of, example, held_out_predictions, pipeline_of, read, recipe, step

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
    assert project(wine, WINE, Step(kind="pca")).shares[:3] == pytest.approx([0.3695, 0.1843, 0.1182], abs=5e-5)


def test_wine_lda(wine):
    assert project(wine, WINE, Step(kind="lda")).shares == pytest.approx([0.6616, 0.3384], abs=5e-5)


def test_wine_five_neighbours(wine):
    found = [
        held_out_predictions(wine, WINE.but(model={"kind": "knn"}), wine.train, rows)
        for rows in (wine.train, wine.test)
    ]
    assert [np.mean(each.actual == each.predicted) for each in found] == pytest.approx([0.9677, 0.9630], abs=5e-5)


def test_breast_cancer_pipeline(cancer):
    found = evaluate(cancer, CANCER.but(steps=[*CANCER.steps, step("pca", n_components=2)]))
    published = [0.935, 0.935, 0.957, 0.957, 0.935, 0.956, 0.978, 0.933, 0.956, 0.956]
    assert found.cv("accuracy").folds == pytest.approx(published, abs=5e-4)
    summary = [found.cv("accuracy").mean, found.cv("accuracy").std, found.test.scores["accuracy"]]
    assert summary == pytest.approx([0.950, 0.014, 0.956], abs=5e-4)


@pytest.mark.slow
def test_breast_cancer_learning_curve(cancer):
    found = sweeps.learning_curve(cancer, CANCER)
    means = dict(zip(found.values, (spread.mean for spread in found.validation("accuracy")), strict=True))
    assert [means[rows] for rows in (40, 245, 409)] == pytest.approx([0.945, 0.971, 0.980], abs=0.003)


def test_breast_cancer_validation_curve(cancer):
    tunable = tunables(CANCER, "classification")["model.C"]
    found = sweeps.validation_curve(cancer, CANCER, tunable, [0.001, 0.01, 0.1, 1, 10, 100])
    means = [spread.mean for spread in found.validation("accuracy")]
    assert means == pytest.approx([0.886, 0.943, 0.976, 0.980, 0.972, 0.956], abs=0.003)
    assert "with C at 1," in sweeps.validation_sentence(found, "accuracy")


def test_breast_cancer_test_metrics(cancer):
    found = evaluate(cancer, CANCER.but(model={"kind": "svm"}, cv={"folds": 2}))
    assert curves.confusion(found.test.predictions, found.target).counts.tolist() == [[71, 1], [2, 40]]
    scores = [found.test.scores[name] for name in ("precision", "recall", "f1")]
    assert scores == pytest.approx([0.976, 0.952, 0.964], abs=5e-4)


@pytest.mark.slow
def test_digits_tsne():
    made = recipe(target="digit", split={"test_size": 0})
    digits = dataset_of(example("digits"), made)
    found = tsne(digits, made, Tsne(seed=123))[30]
    assert trustworthiness(digits.X(found.training.rows), found.training.coordinates) == pytest.approx(0.995, abs=0.005)
    assert found.trust[2] == pytest.approx(0.995, abs=0.005)
    assert project(digits, made, Step(kind="pca")).trust[2] == pytest.approx(0.830, abs=0.005)


def accuracies(dataset, made):
    found = [held_out_predictions(dataset, made, dataset.train, rows) for rows in (dataset.train, dataset.test)]
    return [np.mean(each.actual == each.predicted) for each in found]


def test_wine_loadings(wine):
    loadings = project(wine, WINE, Step(kind="pca")).weights["PC1"]
    assert list(loadings[["alcohol", "malic_acid"]] * np.sign(loadings["alcohol"])) == pytest.approx(
        [0.3020, -0.5441], abs=5e-5
    )


@pytest.mark.parametrize(("kind", "errors"), [("pca", (2, 4)), ("lda", (0, 0))])
def test_wine_errors_on_two_axes(wine, kind, errors):
    found = project(wine, WINE, Step(kind=kind))
    made = WINE.but(model={"kind": "logistic", "params": {"multi_class": "ovr"}})
    assert decision_regions(wine, made, found, list(found.training.coordinates)[:2]).errors == errors


def test_wine_l1(wine):
    def fitted(C):
        made = WINE.but(model={"kind": "logistic", "params": {"solver": "liblinear", "l1_ratio": 1, "C": C}})
        return made, fit_recipe(wine, made, wine.train).pipeline[-1].estimators_

    made, models = fitted(1)
    assert accuracies(wine, made) == [1, 1]
    direct = OneVsRestClassifier(LogisticRegression(l1_ratio=1, solver="liblinear", random_state=0))
    direct.fit(StandardScaler().fit_transform(wine.X(wine.train)), wine.y(wine.train))
    np.testing.assert_allclose([each.coef_ for each in models], [each.coef_ for each in direct.estimators_])
    # The figure on record is 6, 8 and 7, but with the same intercepts scikit-learn itself keeps these.
    assert [np.count_nonzero(each.coef_) for each in direct.estimators_] == [7, 9, 7]
    assert [each.intercept_[0] for each in models] == pytest.approx([-1.264, -1.216, -2.370], abs=0.02)
    assert models[0].coef_[0, -1] == pytest.approx(2.510, abs=0.02)
    assert not np.any([each.coef_ for each in fitted(0.01)[1]])


def test_wine_backward_selection(wine):
    made = WINE.but(
        steps=[*WINE.steps, step("select_sequential", n_features_to_select=3, random_state=1)], model={"kind": "knn"}
    )
    flow = fit_steps(wine, made, wine.train)
    scores = flow.steps[-1].learned().set_index("columns")["accuracy"]
    assert (list(scores.index[scores == 1]), scores[3]) == ([11, 12], pytest.approx(0.9355, abs=5e-5))
    assert list(flow.types) == ["alcohol", "alcalinity_of_ash", "flavanoids"]
    assert accuracies(wine, made) == pytest.approx([0.9435, 0.9630], abs=5e-5)


def test_wine_forest_importance(wine):
    made = WINE.but(steps=[step("select_forest", n_estimators=500, random_state=1, threshold=0.1)])
    kept = fit_steps(wine, made, wine.train).steps[-1].learned().query("kept")
    assert list(kept["column"]) == [
        "proline",
        "flavanoids",
        "color_intensity",
        "od280/od315_of_diluted_wines",
        "alcohol",
    ]
    assert list(kept["importance"]) == pytest.approx([0.1855, 0.1748, 0.1439, 0.1362, 0.1185], abs=5e-5)


def test_svd_of_one_to_twelve():
    dataset = dataset_of(read(pd.DataFrame(np.arange(1, 13).reshape(3, 4), columns=list("abcd"))), recipe())
    found = project(dataset, recipe(), Step(kind="svd", params={"n_components": 1}))
    assert found.singular_values == pytest.approx([25.436836, 1.722612, 0], abs=1e-6)
    assert list(found.training.coordinates["SV1"].abs()) == pytest.approx([5.258707, 13.183625, 21.108544], abs=1e-6)
    assert found.rebuilt.rebuilt.iloc[0, 0] == pytest.approx(2.122507, abs=1e-6)


SONAR = recipe(target="V60", positive="M", split={"test_size": 0}, cv={"folds": 10, "scheme": "interleaved"})


@pytest.fixture(scope="module")
def sonar(sonar_path):
    return dataset_of(read_table(Source.from_path(sonar_path)), SONAR)


def numbered(names):
    return [int(name[1:]) for name in names]


def test_sonar_elastic_net(sonar):
    path = penalty_path(sonar, SONAR, "squares", 0.8)
    error, auc = path.curves["error"], path.curves["auc"]
    assert path.alphas[0] == pytest.approx(0.541069, abs=1e-6)
    assert (error.pooled[error.best] * 208, path.alphas[error.best]) == pytest.approx((42, 0.014371), abs=1e-6)
    assert (auc.pooled[auc.best], path.alphas[auc.best]) == pytest.approx((0.8678, 0.017718), abs=1e-4)
    is_mine = (sonar.target.y[path.rows] == sonar.target.positive)[np.argsort(-path.scores[:, auc.best, 0])]
    assert [is_mine[:top].sum() for top in (53, 105, 157)] == [49, 85, 107]

    order = numbered(path.entry_order()["column"])
    assert (order[:12], len(order)) == ([10, 48, 11, 44, 35, 51, 20, 3, 21, 45, 43, 15], 58)
    sizes = path.by_size(int(np.abs(path.alphas - 0.020371).argmin()))
    assert (numbered(sizes.index[:6]), len(sizes)) == ([48, 30, 11, 29, 35, 3], 39)
    assert list(sizes[:6]) == pytest.approx([0.2267, -0.2216, 0.2121, 0.1750, -0.1716, 0.1663], abs=0.001)

    as_model = evaluate(sonar, SONAR.but(model=path.model(error.best))).out_of_fold()
    assert np.sum(as_model.actual != as_model.predicted) == 42


@pytest.mark.slow
def test_sonar_logistic(sonar):
    path = penalty_path(sonar, SONAR, "logistic", 0.8)
    error, auc = path.curves["error"], path.curves["auc"]
    assert path.alphas[0] == pytest.approx(0.269921 * 0.93, abs=1e-6)
    assert numbered(path.entry_order()["column"])[:13] == [10, 48, 11, 44, 35, 51, 20, 3, 50, 21, 43, 47, 15]
    sizes = path.by_size(49)
    assert (len(sizes), sizes["V30"], sizes["V48"]) == pytest.approx((40, -1.199, 0.964), abs=0.005)
    assert (error.pooled[49] * 208, error.pooled.min() * 208) == pytest.approx((43, 43), abs=1)
    assert (auc.best, auc.pooled[auc.best]) == (54, pytest.approx(0.8858, abs=0.001))

    pipeline = pipeline_of(bundle_of(sonar.table, SONAR.but(model=path.model(49), cv={"folds": 2})))
    average_row = sonar.X(sonar.train).mean().to_frame().T
    assert -pipeline.decision_function(average_row)[0] == pytest.approx(0.569, abs=0.005)  # it scores for R
