"""A step under a weight role learns as from repeated rows, or says that it does not."""

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import issparse
from sklearn.model_selection import KFold
from sklearn.preprocessing import TargetEncoder

from core.errors import FoldwiseError
from core.pipeline.dataset import dataset_of
from core.pipeline.fit import fit_recipe
from core.pipeline.preview import preview_step
from core.pipeline.stages import finished, fit_steps
from core.pipeline.suggest import suggested
from core.portable.weighted_quantiles import weighted_quantile
from core.steps.catalog import STEPS
from tests.steps.cases import DEFAULTS, EVERY_SETTING, ROWS, recipe_for
from tests.support import read, recipe, step

# Heavy where `size` is large and `colour` is red, so that every statistic moves.
TIMES = 1 + ROWS.index % 2 + 4 * (ROWS["size"] > 10) + 5 * (ROWS["colour"] == "red")
TABLE = read(ROWS.assign(times=TIMES))
EVERY_ROW = np.arange(len(ROWS))
BY_CHANCE = {"oversample", "undersample", "smote", "select_forest"}
IN_EVERY_SETTING = {"impute", "scale", "bin", "spline", "cap_outliers", "count_encode", "select_l1", "drop_constant"}


def weighted(made):
    return made.but(roles=made.roles | {"times": "weight"})


def flows(made, table=TABLE):
    """Fitted on the weighted rows, and on the rows repeated."""
    dataset, plain = dataset_of(table, weighted(made)), made.but(roles=made.roles | {"times": "ignore"})
    rows = np.arange(dataset.table.rows)
    repeated = rows.repeat(dataset.target.weights.astype(int))
    return dataset, fit_steps(dataset, weighted(made), rows), fit_steps(dataset_of(table, plain), plain, repeated)


def assert_learn_the_same(dataset, *both):
    rows = np.arange(dataset.table.rows)
    ours, theirs = (finished(flow, None) for flow in both)
    assert list(ours.types) == list(theirs.types)
    found = [flow.transform(dataset, rows) for flow in (ours, theirs)]
    np.testing.assert_allclose(*(X.toarray() if issparse(X) else X for X in found), rtol=1e-7, atol=1e-7)
    assert ours.weights.sum() == theirs.X.shape[0]


def catalog():
    for name, made in EVERY_SETTING.items():
        if (kind := name.split("-")[0]) in STEPS and made.steps and kind not in BY_CHANCE and "=forest" not in name:
            unused = [] if kind in ("tfidf", "encode_dates") else ["day", "paid", "remark"]
            made = made.but(roles=made.roles | dict.fromkeys(unused, "ignore"))
            if name in DEFAULTS or kind in IN_EVERY_SETTING:
                yield pytest.param(made, id=name)


@pytest.mark.parametrize("made", list(catalog()))
def test_each_step_learns_as_from_repeated_rows_or_says_that_it_does_not(made):
    entry = STEPS[made.steps[0].kind]
    if entry.ignores_weights(entry.resolve(made.steps[0].params)):
        notes = fit_steps(dataset_of(TABLE, weighted(made)), weighted(made), EVERY_ROW).notes
        assert f"Step 1 ({entry.label}) learns without the weights: each row counts once." in notes
        return
    dataset, ours, theirs = flows(made)
    assert not any("without the weights" in note for note in ours.notes)
    if entry.in_order:  # it reads the neighbours, which the default fill after it would see repeated
        pd.testing.assert_frame_equal(ours.transform(dataset, EVERY_ROW), theirs.transform(dataset, EVERY_ROW))
    elif entry.kind == "quantile":  # the last bit of a quantile decides the rank of tied values
        np.testing.assert_allclose(*(flow.steps[-1].transformer.quantiles_ for flow in (ours, theirs)))
    else:
        assert_learn_the_same(dataset, ours, theirs)
    if getattr(entry, "selects", False):
        pd.testing.assert_frame_equal(ours.steps[-1].learned(), theirs.steps[-1].learned(), atol=1e-3)


SEVERAL = {
    "levels are pooled": [step("one_hot", max_categories=3)],
    "shares decide what is dropped": [
        step("drop_constant", max_share=0.5),
        step("drop_missing_columns", max_share=0.06),
    ],
    "sparse columns are scaled": [
        step("one_hot", max_categories=4),
        step("scale", method="robust", with_centering=False),
    ],
    "rows are dropped first": [step("drop_outliers", factor=0.5), step("impute"), step("scale")],
    "columns are eliminated": [step("one_hot"), step("select_recursive", n_features_to_select=3)],
    "whole columns are eliminated": [step("select_recursive", n_features_to_select=3, judges="columns")],
    "the smoothing is given": [step("target_encode", smooth=5)],
}


@pytest.mark.parametrize("case", SEVERAL)
def test_weights_equal_repeated_rows_where(case, monkeypatch):
    if "sparse" in case:
        monkeypatch.setattr("core.steps.one_hot.SPARSE_PAST", 2)
    assert_learn_the_same(*flows(recipe_for("regression", steps=SEVERAL[case])))


@pytest.mark.parametrize("suggest", [True, False], ids=["suggested", "default"])
def test_a_whole_recipe_predicts_as_from_repeated_rows(suggest):
    table = read(
        ROWS.assign(times=TIMES, town=[f"town {i % 60}" for i in ROWS.index]), columns={"town": {"kind": "categorical"}}
    )
    made = weighted(recipe_for("regression", model={"kind": "ridge"}))
    dataset = dataset_of(table, made)
    made = suggested(dataset, made) if suggest else made
    # The training rows' own target codes come from inner folds, which would part a row from its copies.
    made = made.but(
        steps=[each.but(kind="count_encode") if each.kind == "target_encode" else each for each in made.steps]
    )
    plain = made.but(roles=made.roles | {"times": "ignore"})
    ours = fit_recipe(dataset, made, EVERY_ROW).pipeline
    theirs = fit_recipe(dataset_of(table, plain), plain, EVERY_ROW.repeat(TIMES)).pipeline
    np.testing.assert_allclose(ours.predict(dataset.X(EVERY_ROW)), theirs.predict(dataset.X(EVERY_ROW)), rtol=1e-6)


def test_a_training_row_gets_its_target_code_from_the_weighted_rows_of_the_other_folds():
    _, ours, _ = flows(recipe_for("regression", steps=[step("target_encode", ["colour"])]))
    for fit, check in KFold(5, shuffle=True, random_state=0).split(ROWS):
        copies = ROWS.iloc[fit.repeat(TIMES[fit])]
        encoder = TargetEncoder(target_type="continuous").fit(copies[["colour"]], copies["amount"])
        np.testing.assert_allclose(ours.X["colour"].iloc[check], encoder.transform(ROWS.iloc[check][["colour"]])[:, 0])


@pytest.mark.parametrize("judges", ["numbers", "columns"])
def test_a_forest_selects_the_column_that_matters_in_the_heavy_rows(judges):
    rows = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 2)), columns=["light", "heavy"])
    few = rows.index < 50
    rows = rows.assign(y=rows["heavy"].where(few, rows["light"]), times=np.where(few, 30, 1), side=rows.index % 2 == 0)
    chosen = step("select_forest", keep="top", max_features=1, n_estimators=5, judges=judges)
    _, ours, _ = flows(recipe(target="y", steps=[chosen]), read(rows))
    assert ours.named("numeric") == ["heavy"]


@pytest.mark.parametrize(("kind", "level"), [("oversample", np.max), ("undersample", np.min)])
def test_rebalancing_evens_out_the_classes_weights_and_keeps_their_proportions_within_a_class(kind, level):
    made = weighted(recipe_for("classification", steps=[step(kind)]))
    flow = fit_steps(dataset_of(TABLE, made), made, EVERY_ROW)
    np.testing.assert_allclose(np.bincount(flow.y, flow.weights), level(TIMES.groupby(ROWS["label"]).sum()))
    factors = pd.Series(flow.weights / TIMES[flow.X.index].to_numpy()).groupby(flow.y)
    np.testing.assert_allclose(factors.min(), factors.max())


def test_huge_weights_make_no_column_look_constant():
    rows = ROWS[["amount"]].assign(stamp=1.7e12 + ROWS["age"], times=TIMES * 1e6)
    made = weighted(recipe(target="amount", steps=[step("scale")]))
    scaled = fit_steps(dataset_of(read(rows, columns={"stamp": {"kind": "numeric"}}), made), made, EVERY_ROW).X["stamp"]
    assert np.average(scaled**2, weights=TIMES) == pytest.approx(1)


def test_smote_is_refused_in_its_preview():
    made = weighted(recipe_for("classification", steps=[step("smote")]))
    with pytest.raises(FoldwiseError, match=r"SMOTE.*would have no weight. Up-sample instead"):
        preview_step(dataset_of(TABLE, made), made, 0)


@pytest.mark.parametrize("scale", [1, 1e-4])
def test_weighted_quantiles_are_those_of_repeated_values_even_if_the_weights_are_shares(scale):
    shares, values = np.linspace(0, 1, 23), ROWS["size"].to_numpy()
    expected = np.nanquantile(values.repeat(TIMES), shares)
    np.testing.assert_allclose(weighted_quantile(values, shares, TIMES.to_numpy() * scale), expected)
