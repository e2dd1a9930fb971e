"""LightGBM, XGBoost and CatBoost. `.ci/libraries` installs them; the other tests show that nothing needs them."""

import importlib
import pickle

import numpy as np
import pytest
from sklearn.base import clone

import foldwise
from core.autopilot.course import Course
from core.autopilot.portfolio import opening
from core.autopilot.preparations import preparations
from core.autopilot.trial import Order, run_trial
from core.errors import FoldwiseError
from core.evaluation.evaluate import evaluate
from core.export.bundle import build_bundle
from core.export.script.train import train_script
from core.models.catalog import MODELS, chosen_model, models_for
from core.recipe import entry
from core.recipe.recipe import Model
from tests.export.test_script import variables_of
from tests.models.test_blend import ROWS
from tests.support import prepared, read

pytestmark = pytest.mark.main_job
KINDS = {"lightgbm": "LGBM", "xgboost": "XGB", "catboost": "CatBoost"}
AWKWARD = ROWS[["a", "b", "w", "amount", "band"]].rename(columns={"a": 'a [m], "x"', "b": "b < 3"})
AWKWARD.loc[::9, "b < 3"] = np.nan


def ready(kind, target, **fields):
    pytest.importorskip(kind, reason="needs the extra `boosters`")
    roles = dict.fromkeys({"amount", "band"} - {target}, "ignore") | {"w": "weight"}
    model = {"kind": kind, "params": {"n_estimators": 12}}
    return prepared(read(AWKWARD), **{"target": target, "roles": roles, "model": model, "cv": {"folds": 2}} | fields)


@pytest.mark.parametrize("target", ["amount", "band"])
@pytest.mark.parametrize("kind", KINDS)
def test_the_pickle_and_the_script_answer_as_the_library_does(kind, target, tmp_path, monkeypatch):
    dataset, made = ready(kind, target)
    bundle, method = build_bundle(dataset, made), "predict" if target == "amount" else "predict_proba"
    library = getattr(
        importlib.import_module(kind), KINDS[kind] + ("Regressor" if target == "amount" else "Classifier")
    )
    own = {
        "lightgbm": {"reg_lambda": 1, "verbose": -1},
        "xgboost": {},
        "catboost": {"max_depth": 6, "reg_lambda": 3, "verbose": 0, "allow_writing_files": False},
    }[kind]
    X = AWKWARD.iloc[:, :2].to_numpy()
    direct = library(n_estimators=12, learning_rate=0.1, random_state=0, **own)
    expected = getattr(direct.fit(X, dataset.target.y, sample_weight=AWKWARD["w"]), method)(X)

    pipeline = pickle.loads(bundle.pickled())
    assert getattr(pipeline, method)(AWKWARD) == pytest.approx(expected, abs=1e-5)
    assert set(clone(pipeline).fit(AWKWARD, AWKWARD[target]).predict(AWKWARD[:1]).shape) == {1}
    assert f"\n{kind}" in bundle.files["requirements.txt"].decode()
    AWKWARD.to_csv(tmp_path / "rows.csv", index=False)
    theirs = variables_of(train_script(dataset, made), tmp_path / "rows.csv", tmp_path, monkeypatch)["pipeline"]
    assert getattr(theirs, method)(AWKWARD) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("target", ["amount", "band"])
@pytest.mark.parametrize("kind", KINDS)
def test_its_saved_bundle_scores_new_rows_and_says_why(kind, target, tmp_path):
    _, made = ready(kind, target)
    foldwise.fit(AWKWARD, recipe=made).save(tmp_path / "bundle")
    model = foldwise.load(tmp_path / "bundle")
    scored = model.predict(AWKWARD[:20], reasons=1)
    assert list(scored["prediction"]) == list(model.pipeline.predict(AWKWARD[:20]))
    assert scored.filter(like="reason").notna().any(axis=1).all()


@pytest.mark.parametrize("target", ["amount", "band"])
@pytest.mark.parametrize("kind", KINDS)
def test_the_autopilot_tries_it_and_its_first_rounds_are_a_shorter_fit(kind, target):
    dataset, made = ready(kind, target, model=None)
    course = Course.of(dataset, made, 60)
    candidate = next(each for each in opening(course, preparations(course)) if each.model.kind == kind)
    shortest = min(
        run_trial(course, Order(candidate.with_rounds(40), 60)).contenders, key=lambda each: each.candidate.rounds
    )
    assert shortest.candidate.rounds < 40
    found = evaluate(dataset, made.but(model=shortest.candidate.model)).out_of_fold()
    assert shortest.answers == pytest.approx(found.predicted if found.scores is None else found.scores, abs=1e-5)


def test_without_the_extra_they_are_not_offered_and_a_recipe_says_how_to_get_them(monkeypatch):
    monkeypatch.setattr(entry, "find_spec", lambda name: None)
    assert {each.kind for each in MODELS} - {each.kind for each in models_for("regression")} >= set(KINDS)
    with pytest.raises(FoldwiseError, match=r'LightGBM cannot run: .* pip install "\.\[boosters\]"'):
        chosen_model(Model(kind="lightgbm"), "regression")
