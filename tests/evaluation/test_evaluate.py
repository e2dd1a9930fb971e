import numpy as np
import pytest
from sklearn import metrics
from sklearn.compose import TransformedTargetRegressor, make_column_transformer
from sklearn.decomposition import PCA
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier, RandomForestRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import KFold, StratifiedKFold, cross_val_predict, cross_validate, train_test_split
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC, SVR
from sklearn.tree import DecisionTreeClassifier

from core.evaluation import curves
from core.evaluation.evaluate import evaluate
from core.pipeline.dataset import dataset_of
from tests.support import example, raw_example, recipe, step

FOLDS = StratifiedKFold(5, shuffle=True, random_state=0)


def evaluated(key, **fields):
    made = recipe(**fields)
    return evaluate(dataset_of(example(key), made), made)


def notebook_split(key, target, stratify=True):
    X = raw_example(key)
    y = X.pop(target)
    return train_test_split(X, y, test_size=0.2, random_state=0, stratify=y if stratify else None)


@pytest.mark.parametrize(
    ("model", "estimator"),
    [
        ({"kind": "logistic"}, LogisticRegression()),
        ({"kind": "knn"}, KNeighborsClassifier()),
        ({"kind": "svm"}, SVC()),
        ({"kind": "tree"}, DecisionTreeClassifier(random_state=0)),
        ({"kind": "forest", "params": {"n_estimators": 10}}, RandomForestClassifier(10, random_state=0)),
        ({"kind": "boosting", "params": {"max_iter": 10}}, HistGradientBoostingClassifier(max_iter=10)),
    ],
    ids=lambda each: each["kind"] if isinstance(each, dict) else "",
)
def test_binary_scores_equal_a_notebooks(model, estimator):
    ours = evaluated("breast_cancer", target="diagnosis", positive="M", steps=[step("scale")], model=model)
    X, X_test, y, y_test = notebook_split("breast_cancer", "diagnosis")
    names = ["accuracy", "balanced_accuracy", "precision", "recall", "f1", "roc_auc", "average_precision"]
    pipeline = make_pipeline(StandardScaler(), estimator)
    theirs = cross_validate(pipeline, X, y == "M", cv=FOLDS, scoring=names)
    pipeline.fit(X, y == "M")
    for name in names:
        assert ours.cv(name).folds == pytest.approx(theirs[f"test_{name}"]), name
        assert ours.test.scores[name] == pytest.approx(metrics.get_scorer(name)(pipeline, X_test, y_test == "M"))
    assert ours.baseline("accuracy").folds == pytest.approx(
        cross_validate(DummyClassifier(), X, y, cv=FOLDS)["test_score"]
    )


def test_multiclass_scores_with_gaps_and_categories_equal_a_notebooks():
    steps = [step("impute", strategy="median"), step("scale"), step("one_hot")]
    ours = evaluated("penguins", target="island", steps=steps)
    X, _, y, _ = notebook_split("penguins", "island")
    numbers = make_pipeline(SimpleImputer(strategy="median"), StandardScaler())
    prepare = make_column_transformer((OneHotEncoder(handle_unknown="ignore"), ["species", "sex"]), remainder=numbers)
    names = ["accuracy", "balanced_accuracy", "f1_macro", "roc_auc_ovr"]
    theirs = cross_validate(make_pipeline(prepare, LogisticRegression()), X, y, cv=FOLDS, scoring=names)
    for name in names:
        assert ours.cv(name).folds == pytest.approx(theirs[f"test_{name}"]), name


@pytest.mark.parametrize(
    ("model", "estimator"),
    [
        ({"kind": "linear"}, LinearRegression()),
        ({"kind": "knn"}, KNeighborsRegressor()),
        ({"kind": "svm"}, TransformedTargetRegressor(SVR(), transformer=StandardScaler())),
        ({"kind": "svm", "params": {"scale_target": False}}, SVR()),
        ({"kind": "forest", "params": {"n_estimators": 10}}, RandomForestRegressor(10, random_state=0)),
    ],
    ids=lambda each: each["kind"] if isinstance(each, dict) else "",
)
def test_regression_scores_equal_a_notebooks(model, estimator):
    ours = evaluated("diabetes", target="progression", model=model)
    X, _, y, _ = notebook_split("diabetes", "progression", stratify=False)
    scoring = {"r2": "r2", "rmse": "neg_root_mean_squared_error", "mae": "neg_mean_absolute_error"}
    theirs = cross_validate(estimator, X, y, cv=KFold(5, shuffle=True, random_state=0), scoring=scoring)
    for name in scoring:
        assert ours.cv(name).folds == pytest.approx(theirs[f"test_{name}"] * (1 if name == "r2" else -1))


def test_the_curves_and_the_confusion_matrix_speak_of_the_named_class():
    ours = evaluated(
        "breast_cancer", target="diagnosis", positive="B", steps=[step("scale"), step("pca", n_components=1)]
    )
    X, _, y, _ = notebook_split("breast_cancer", "diagnosis")
    pipeline = make_pipeline(StandardScaler(), PCA(1), LogisticRegression())
    benign = cross_val_predict(pipeline, X, y, cv=FOLDS, method="predict_proba")[:, 0]
    pooled = ours.out_of_fold()
    (roc,), (precision,) = (make(pooled, ours.target) for make in (curves.roc_curves, curves.precision_recall_curves))
    assert (roc.name, roc.area) == ("B", pytest.approx(metrics.roc_auc_score(y == "B", benign)))
    assert precision.area == pytest.approx(metrics.average_precision_score(y == "B", benign))
    expected = metrics.confusion_matrix(y, np.where(benign > 0.5, "B", "M"))
    assert curves.confusion(pooled, ours.target).counts.tolist() == expected.tolist()
    assert ours.baseline("recall").mean == 1
