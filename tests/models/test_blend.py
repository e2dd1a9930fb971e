"""A blend is a model whose members have their own steps."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier, VotingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import foldwise
from core.errors import FoldwiseError
from core.evaluation.comparison import with_each_model
from core.evaluation.yardstick import Yardstick
from core.export.script.train import train_script
from core.pipeline.check import try_recipe
from core.pipeline.members import member_alone, with_member
from core.pipeline.renaming import renamed
from core.pipeline.suggest import with_target
from core.table.source import Source
from core.workspace import Workspace
from tests.export.test_script import assert_all_agree
from tests.support import exported, prepared, read, recipe, step


def rows_of(seed, count=150):
    random = np.random.default_rng(seed)
    rows = pd.DataFrame(random.normal(seed, 1, (count, 2)).round(3), columns=["a", "b"])
    rows["town"], rows["kind"] = random.choice(list("pqrst"), count), random.choice(["x", "y"], count)
    amount = np.exp((rows["a"] - seed + rows["town"].isin(["p", "s"]) + random.normal(size=count)) / 2).round(3)
    return rows.assign(
        amount=amount,
        big=np.where(amount > 1.2, "yes", "no"),
        band=pd.qcut(amount, 3, labels=["low", "mid", "top"]).astype(str),
        w=random.integers(1, 4, count),
        shop=np.arange(count) % 15,
    )


ROWS = rows_of(0)
FEATURES = ["a", "b", "town", "kind"]
TREES = {"kind": "boosting", "params": {"max_iter": 8, "min_samples_leaf": 5, "native_categories": True}}


def blend(target, own=(), roles=None, options=None, transform=None, **fields):
    linear = {"kind": "ridge" if target == "amount" else "logistic"}
    members = [
        {"weight": 3, "steps": [*own, step("scale")], "model": linear, "target_transform": transform},
        {"model": TREES},
    ]
    unused = dict.fromkeys(set(ROWS) - {*FEATURES, target}, "ignore") | (roles or {})
    model = {"kind": "blend", "members": members} | (options or {})
    return recipe(target=target, roles=unused, model=model, cv={"folds": 2}, **fields)


def test_it_answers_as_the_same_vote_built_by_hand():
    columns = make_column_transformer((StandardScaler(), ["a", "b"]), (OneHotEncoder(), ["town", "kind"]))
    trees = HistGradientBoostingClassifier(max_iter=8, min_samples_leaf=5, random_state=0)
    members = [("linear", make_pipeline(columns, LogisticRegression())), ("trees", trees)]
    X = ROWS[["town", "kind", "a", "b"]].astype({"town": "category", "kind": "category"})
    by_hand = VotingClassifier(members, voting="soft", weights=[3, 1]).fit(X, ROWS["band"])
    ours = exported(read(ROWS), blend("band"))
    assert ours.predict_proba(ROWS) == pytest.approx(by_hand.predict_proba(X), abs=1e-6)
    assert list(ours.predict(ROWS)) == list(by_hand.predict(X))
    strange = ROWS.head(2).assign(town=["elsewhere", None], a=np.nan)
    assert ours.predict_proba(strange).sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize("target", ["amount", "big", "band"])
def test_a_clone_of_its_pickle_learns_as_a_fresh_fit_does(target):
    """The selection picks the target's codes by their names, which the vote's own labels must not change."""
    own = [step("target_encode", ["town"]), step("pca", ["town", "a"], n_components=1)]
    made, later = blend(target, own, transform="log" if target == "amount" else None), rows_of(1)
    stale, fresh = exported(read(ROWS), made), exported(read(later), made)
    method = "predict" if target == "amount" else "predict_proba"
    again, expected = getattr(clone(stale).fit(later, later[target]), method)(later), getattr(fresh, method)(later)
    assert again == pytest.approx(expected, abs=1e-6)
    assert getattr(stale, method)(later) != pytest.approx(expected, abs=0.01)


IN_COMPANY = {
    "stock parts": blend("band"),
    "weights and transforms": blend("amount", roles={"w": "weight"}, transform="log", target_transform="sqrt"),
    "groups, target codes, a calibration and a threshold": blend(
        "big", [step("target_encode")], {"shop": "group"}, {"calibration": "sigmoid", "threshold": 0.4}
    ),
    "steps before it, class weights and a sample": blend(
        "big",
        options={"sample": 60, "params": {"class_weight": "balanced"}},
        steps=[step("drop_outliers"), step("one_hot", ["kind"])],
    ),
}


@pytest.mark.parametrize("case", IN_COMPANY)
def test_the_app_the_pickle_and_the_script_agree_with(case, tmp_path, monkeypatch):
    assert_all_agree(read(ROWS), ROWS, IN_COMPANY[case], tmp_path, monkeypatch)


def test_the_script_has_a_pipeline_for_each_member_and_a_stock_vote():
    script = train_script(*prepared(read(ROWS), **blend("big").to_data()))
    assert "logistic_1 = Pipeline([" in script and "boosting_2 = Pipeline([" in script
    assert "VotingClassifier(" in script and "class " not in script


def test_its_effects_add_up_and_it_has_intervals():
    model = foldwise.fit(ROWS, recipe=blend("amount"), verify=False)
    found = model.predict(ROWS.head(10), explain=True, interval=0.8)
    effects = found[["effect_base", *(f"effect_{name}" for name in FEATURES)]]
    assert list(effects.sum(axis=1)) == pytest.approx(list(model.pipeline.predict(ROWS.head(10))))
    assert effects["effect_town"].abs().mean() > effects["effect_kind"].abs().mean()
    assert (found["lower"] < found["upper"]).all()


def with_members(*members, **fields):
    return blend("big", **fields).but(model={"kind": "blend", "members": members})


@pytest.mark.parametrize(
    ("made", "message"),
    [
        (with_members(), 'needs from 1 to 50 "members"'),
        (blend("big", options={"kind": "forest"}), "Random forest has no members"),
        (with_members({"model": {"kind": "svm"}}), r"Member 1 \(Support vector machine\) gives no probabilities"),
        (with_members({"model": blend("big").model}), "is a blend itself"),
        (with_members({"model": TREES | {"threshold": 0.5}}), "Give that to the blend"),
        (blend("big", [step("oversample")]), r"Member 1 .*Step 1 .* belongs among the recipe's steps"),
        (blend("big", [step("scale", ["nowhere"])]), "Member 1 .*no column “nowhere”"),
        (blend("big", [step("target_encode")], steps=[step("oversample")]), "Use the blend's class weights"),
        (blend("big", transform="log"), "Member 1 .*needs a number to predict"),
    ],
)
def test_one_that_cannot_work_says_why(made, message):
    with pytest.raises(FoldwiseError, match=message):
        try_recipe(*prepared(read(ROWS), **made.to_data()))


def test_its_members_follow_a_renamed_column_and_go_with_the_target():
    workspace = Workspace(Source("t.csv", ROWS.to_csv(index=False).encode()), blend("big", [step("spline", ["a"])]))
    edited = workspace.steadied(renamed(workspace.recipe, workspace.prepared, "a", "age"))
    assert edited.members[0].steps[0].columns == ("age",)
    assert with_target(workspace.recipe, workspace.table, "band").model is None


def test_the_last_member_becomes_the_model():
    made = blend("amount", transform="log", steps=[step("impute")])
    alone = with_member(made, 1, lambda member: None)
    assert alone == member_alone(made, 0)
    assert ([each.kind for each in alone.steps], alone.model.kind) == (["impute", "scale"], "ridge")
    assert alone.target_transform == "log"


def test_it_is_judged_by_its_members_own_loss():
    member = {"model": {"kind": "boosting", "params": {"loss": "quantile", "quantile": 0.9}}}
    made = recipe(target="amount", model={"kind": "blend", "members": [member, member]})
    assert Yardstick.of(made) == Yardstick("quantile_loss", quantile=0.9)


def test_other_models_are_compared_with_it_on_the_suggested_steps():
    recipes = with_each_model(*prepared(read(ROWS), **blend("big").to_data()), ["blend", "knn"])
    assert recipes["Blend"].steps == ()
    assert [each.kind for each in recipes["k-nearest neighbours"].steps] == ["scale", "one_hot"]
