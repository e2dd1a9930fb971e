"""The pickle behaves as any scikit-learn pipeline does: it prints, names its columns, and forgets under `clone`."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.model_selection import cross_val_score
from sklearn.utils import estimator_html_repr

from core.pipeline.dataset import dataset_of
from core.pipeline.fit import fit_recipe
from core.pipeline.plan import plan
from core.pipeline.stages import fit_steps
from core.steps._base import Sampler
from core.steps.catalog import STEPS
from tests.steps.cases import DEFAULTS, EVERY_SETTING, ROWS, TABLE, recipe_for
from tests.steps.rows import make_rows
from tests.support import assert_same_predictions, bundle_of, exported, pipeline_of, read, recipe, step

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

# Next year's rows: other numbers, a new level, one that is gone, gaps in another column, and none in one that had them.
LATER = make_rows(seed=1).replace({"colour": {"green": "teal"}}).fillna({"weight": 20})
LATER.loc[::17, "age"] = np.nan
# With a model that has one exact solution. The models have their own test.
OF_STEPS = {
    name: made.but(model={"kind": "ridge"}) for name, made in EVERY_SETTING.items() if name.split("-")[0] in STEPS
}


def refitted(pipeline, made, rows=LATER):
    dataset = dataset_of(read(rows), made)
    kept = rows.loc[dataset.table.frame.index]
    return clone(pipeline).fit(kept.drop(columns=made.target), kept[made.target])


def answers(pipeline, rows=LATER):
    return pipeline.decision_function(rows) if hasattr(pipeline, "classes_") else pipeline.predict(rows)


def is_frozen(made):
    return any(getattr(STEPS[each.kind], "frozen", None) for each in made.steps)


def cannot_refit(made):
    """Whole columns are a notion of ours, and so is the fewest columns that score best."""
    (first,) = made.steps or [None]
    if first is None or not (STEPS[first.kind].tasks and STEPS[first.kind].topic == "select"):
        return False
    return first.params.get("judges") == "columns" or first.kind == "select_sequential"


def those(rule):
    found = {name: made for name, made in OF_STEPS.items() if rule(made)}
    marked = [pytest.param(found[name], id=name, marks=() if name in DEFAULTS else pytest.mark.slow) for name in found]
    return pytest.mark.parametrize("made", marked)


def keeps_its_past(made):
    return any(STEPS[each.kind].topic == "history" for each in made.table)


@those(keeps_its_past)
def test_a_copy_keeps_the_past_that_it_carries_and_learns_the_rest_anew(made):
    copy = refitted(stale := exported(TABLE, made), made)
    pd.testing.assert_frame_equal(copy[:2].transform(LATER), stale[:2].transform(LATER))
    assert not np.allclose(answers(copy), answers(stale))
    assert "keeps the rows that it carries" in bundle_of(TABLE, made).files["README.md"].decode()


@those(lambda made: not (is_frozen(made) or cannot_refit(made) or keeps_its_past(made)))
def test_a_copy_fitted_on_other_rows_predicts_as_a_fresh_fit_on_them(made):
    stale = exported(TABLE, made)
    unsampled = made.but(steps=[each for each in made.steps if not isinstance(STEPS[each.kind], Sampler)])
    expected = answers(exported(read(LATER), unsampled))
    assert not np.allclose(answers(stale), expected)
    assert_same_predictions(answers(refitted(stale, made)), expected, 1e-6)


@pytest.mark.parametrize(
    "steps",
    [
        [step("one_hot"), step("scale"), step("select_univariate", k=6), step("pca", n_components=0.9)],
        [step("missing_indicator"), step("impute"), step("polynomial", ["size", "age"]), step("select_l1", C=1)],
        [step("one_hot"), step("spline", ["colour=teal", "size"]), step("scale", ["colour"])],
        [step("pca"), step("bin", ["PC1"], encode="onehot-dense"), step("scale", ["PC1", "PC2"])],
        [step("tfidf"), step("svd", ["remark"]), step("scale", method="maxabs")],
        [step("select_sequential", n_features_to_select=2, cv=3)],
        [step("select_forest", judges="columns", columns=["size", "weight", "age"], n_estimators=5)],
    ],
    ids=lambda steps: "+".join(each["kind"] for each in steps),
)
def test_so_does_one_whose_steps_take_columns_that_depend_on_the_rows(steps):
    made = recipe_for("regression", steps=steps, model={"kind": "ridge"})
    assert_same_predictions(answers(refitted(exported(TABLE, made), made)), answers(exported(read(LATER), made)), 1e-6)


@those(is_frozen)
def test_what_stays_frozen_never_saw_the_target(made):
    """With the target shuffled, the step gives the same. A refit keeps it, and learns the rest anew."""
    shuffled = ROWS.assign(**{made.target: ROWS[made.target].to_numpy()[::-1]})
    one, other = (exported(read(rows), made) for rows in (ROWS, shuffled))
    pd.testing.assert_frame_equal(*(pd.DataFrame(each[:-1].transform(LATER)) for each in (one, other)))
    assert_same_predictions(answers(refitted(other, made, ROWS)), answers(one), 1e-6)
    assert not np.allclose(answers(other), answers(one))


@pytest.mark.parametrize("kind", ["cap_outliers", "blank_outliers", "impute_knn"])
def test_frozen_bounds_and_units_go_by_name_when_a_refit_brings_other_columns(kind):
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.standard_t(2, (200, 3)) * [1, 100, 10_000], columns=list("abc")).round(3)
    made = recipe(target="y", steps=[step("select_univariate", k=2), step(kind)], model={"kind": "boosting"})
    stale = exported(read(X.assign(y=X["a"].rank() + X["b"].rank())), made)
    again = clone(stale).fit(X, X["b"].rank() + X["c"].rank())
    before, after = (each[: list(each.named_steps).index(kind) + 1].transform(X) for each in (stale, again))
    assert (list(before), list(after)) == (["a", "b"], ["b", "c"])
    pd.testing.assert_series_equal(after["b"], before["b"])
    pd.testing.assert_series_equal(after["c"], X["c"])


@those(cannot_refit)
def test_a_selection_that_scikit_learn_cannot_repeat_refuses_to_be_fitted_again(made):
    with pytest.raises(ValueError, match=r"saw the target.*Refit with train.py"):
        refitted(exported(TABLE, made), made)


def test_the_readme_names_each_step_that_a_refit_does_not_learn_again():
    steps = [step("scale"), step("count_encode"), step("select_univariate", judges="columns"), step("oversample")]
    readme = bundle_of(TABLE, recipe_for("classification", steps=steps)).files["README.md"].decode()
    assert "Step 2 (Count encode) stays frozen in the counts" in readme
    assert "Step 3 (Select by a test) saw the target" in readme
    assert "Step 4 (Up-sample) changes the training rows" in readme
    assert "Step 1" not in readme


def test_cross_validating_the_pickle_of_a_selection_from_noise_gives_chance():
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(100, 300)).round(3)).add_prefix("c")
    y = np.arange(100) % 2
    made = recipe(target="y", steps=[step("select_univariate", k=20, judges="columns")], cv={"folds": 2})
    pipeline = pipeline_of(bundle_of(read(X.assign(y=y)), made))
    assert cross_val_score(pipeline, X, y).mean() == pytest.approx(0.5, abs=0.12)
    assert cross_val_score(pipeline[-1], pipeline[:-1].transform(X), y).mean() > 0.72


@pytest.mark.parametrize("made", [DEFAULTS[name] for name in OF_STEPS if name in DEFAULTS], ids=lambda made: "")
def test_it_prints_and_names_its_steps_and_columns(made):
    dataset, pipeline = dataset_of(TABLE, made), exported(TABLE, made)
    assert repr(pipeline).startswith("Pipeline(steps=[('front'")
    assert "front" in estimator_html_repr(pipeline)
    assert set(pipeline.feature_names_in_) <= set(ROWS) - {made.target}
    assert (
        tuple(pipeline[:-1].get_feature_names_out()) == fit_recipe(dataset, made, np.arange(dataset.table.rows)).columns
    )
    own = [name for name in pipeline.named_steps if not name.startswith("default_")]
    named = [each.kind for each in made.steps if each.kind != "tfidf"] or ["merge"]
    assert own == ["front", *named, "model"] or made.table


def test_a_plan_is_the_same_whatever_the_rows_and_holds_nothing_fitted():
    made = recipe_for("regression", steps=[step("impute"), step("one_hot"), step("select_univariate"), step("pca")])
    dataset = dataset_of(TABLE, made)
    planned = plan(made, dataset.schema, {})
    for rows in (dataset.train, dataset.test):
        followed = fit_steps(dataset, made, rows).plan
        assert followed.columns == planned.columns
        assert [part.name for part in followed.parts] == ["finite", "impute", "one_hot", "select_univariate", "pca"]
        assert not [name for part in followed.parts for name in vars(part.transformer) if name.endswith("_")]
