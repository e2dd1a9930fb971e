import numpy as np
import pandas as pd
import pytest
from scipy.interpolate import barycentric_interpolate
from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.impute import IterativeImputer, KNNImputer

from core.errors import FoldwiseError
from core.evaluation.evaluate import evaluate
from core.pipeline.dataset import dataset_of
from core.pipeline.imputers import compare_imputers
from core.pipeline.stages import fit_steps
from tests.support import read, recipe, step, transformed

GAPS = read("A,B,C,D\n1,2,3,4\n5,6,,8\n10,11,12,\n")


def test_the_published_gaps_example():
    filled = transformed(GAPS, step("impute", strategy="mean"))
    assert (filled["C"][1], filled["D"][2]) == (7.5, 6)
    assert len(transformed(GAPS, table=[step("drop_missing_rows")])) == 1
    assert list(transformed(GAPS, step("drop_missing_columns", max_share=0))) == ["A", "B"]


@pytest.mark.parametrize(
    ("settings", "pandas_settings"),
    [
        (step("drop_missing_rows"), {}),
        (step("drop_missing_rows", how="thresh", thresh=7), {"thresh": 7}),
        (
            step("drop_missing_rows", ["sex", "body_mass_g"], how="all"),
            {"subset": ["sex", "body_mass_g"], "how": "all"},
        ),
    ],
)
def test_dropping_rows_equals_pandas(penguins, settings, pandas_settings):
    assert transformed(penguins, table=[settings]).index.equals(penguins.frame.dropna(**pandas_settings).index)


def test_filling_numbers_and_categories_at_once(penguins):
    filled = transformed(penguins, step("impute", strategy="most_frequent"))
    assert (filled["sex"][3], filled["body_mass_g"][3]) == tuple(penguins.frame[["sex", "body_mass_g"]].mode().iloc[0])
    assert filled["body_mass_g"].dtype == float
    with pytest.raises(FoldwiseError, match="“none” is not a number"):
        transformed(penguins, step("impute", strategy="constant", fill_value="none"))


def test_gaps_can_be_marked_or_become_a_category(penguins):
    marked = transformed(penguins, step("missing_indicator"), step("missing_category"))
    assert marked["sex: missing"].equals(penguins.frame["sex"].isna().astype(float))
    assert (marked["sex"] == "(missing)").sum() == 11
    assert "island: missing" not in marked


def test_a_step_that_would_repeat_a_column_is_refused_by_name(penguins):
    with pytest.raises(FoldwiseError, match=r"Step 2.*would make “bill_length_mm: missing”.* a second time"):
        transformed(penguins, step("missing_indicator"), step("missing_indicator"))


def test_knn_and_iterative_equal_scikit_learn():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(200, 3)), columns=list("abc")).mask(
        random.random((200, 3)) < [0.1, 0.1, 0]
    )
    table = read(frame)
    np.testing.assert_allclose(transformed(table, step("impute_knn")), KNNImputer().fit_transform(frame))
    expected = IterativeImputer(random_state=0).fit_transform(frame)
    np.testing.assert_allclose(transformed(table, step("impute_iterative")), expected)
    in_other_units = transformed(read(frame.assign(c=frame["c"] * 1024)), step("impute_knn"))
    np.testing.assert_allclose(in_other_units["a"], KNNImputer().fit_transform(frame)[:, 0])


def series(seed=0):
    random = np.random.default_rng(seed)
    x = random.permutation(np.cumsum(random.uniform(0.5, 2, 40))).round(3)
    y = np.sin(x / 3).round(5)
    gaps = np.isin(np.argsort(np.argsort(x)), [0, 8, 9, 20, 30, 39])
    return x, y, gaps, read(pd.DataFrame({"x": x, "y": np.where(gaps, np.nan, y)}))


def test_linear_interpolation_equals_numpy_even_along_a_column_that_is_no_feature():
    x, y, gaps, table = series()
    order = np.argsort(x[~gaps])
    filled = transformed(table, step("interpolate", order_by="x"), roles={"x": "ignore"})
    np.testing.assert_allclose(filled["y"], np.interp(x, x[~gaps][order], y[~gaps][order]))
    in_file_order = transformed(table, step("interpolate", ["y"]))
    np.testing.assert_allclose(in_file_order["y"], table.frame["y"].interpolate(limit_direction="both"))


@pytest.mark.parametrize("points", [2, 3])
def test_polynomial_interpolation_equals_scipys_lagrange(points):
    x, y, gaps, table = series()
    filled = transformed(table, step("interpolate", ["y"], order_by="x", method="polynomial", points=points))["y"]
    known = pd.Series(y[~gaps], x[~gaps]).sort_index()
    for row in np.flatnonzero(gaps & (x > x.min()) & (x < x.max())):
        near = pd.concat([known[known.index < x[row]].tail(points), known[known.index > x[row]].head(points)])
        polynomial = barycentric_interpolate(near.index.to_numpy(), near.to_numpy(), x[row])
        assert filled.iloc[row] == pytest.approx(float(polynomial))


def test_interpolation_stays_within_its_side_of_a_split():
    table = read(pd.DataFrame({"v": [0, 100, np.nan, 100, 4, 100, 6, 100], "y": range(8)}))
    made = recipe(target="y", steps=[step("interpolate")])
    assert list(fit_steps(dataset_of(table, made), made, np.array([4, 0, 2, 6])).X["v"]) == [4, 0, 2, 6]


def test_the_target_cannot_give_the_order():
    with pytest.raises(FoldwiseError, match="not the target"):
        transformed(series()[3], step("interpolate", order_by="x"), target="x")


def test_outliers_are_capped_or_blanked_at_the_training_rows_bounds():
    values = np.append(np.arange(20.0), [90, -70])
    table = read(pd.DataFrame({"v": values, "w": 1.0}))
    q1, q3 = np.percentile(values, [25, 75])
    low, high = q1 - 1.5 * (q3 - q1), q3 + 1.5 * (q3 - q1)
    np.testing.assert_allclose(transformed(table, step("cap_outliers"))["v"], np.clip(values, low, high))
    blanked = transformed(table, step("impute"), step("blank_outliers"))
    assert list(blanked.isna().sum()) == [2, 0]


def test_outlying_rows_leave_training_but_are_still_judged():
    random = np.random.default_rng(0)
    x = np.append(random.uniform(size=95), [50] * 5)
    table = read(pd.DataFrame({"x": x, "y": np.minimum(x, 1) + random.normal(0, 0.01, 100)}))
    made = recipe(target="y", steps=[step("drop_outliers")], split={"test_size": 0})
    assert len(transformed(table, step("drop_outliers"), target="y", split={"test_size": 0})) == 95
    judged = evaluate(dataset_of(table, made), made).out_of_fold()
    assert sorted(judged.rows) == list(range(100))
    assert judged.predicted[judged.rows >= 95] == pytest.approx(50, rel=0.05)


def test_comparing_imputers_scores_hidden_training_values(penguins):
    dataset = dataset_of(penguins, recipe(target="species"))
    found = compare_imputers(dataset, "body_mass_g")
    values = penguins.frame["body_mass_g"].iloc[found.rows].reset_index(drop=True)
    assert set(found.rows) == set(dataset.train)
    assert found.rmse("Mean") == pytest.approx(
        np.sqrt(((values[found.hidden] - values.drop(found.hidden).mean()) ** 2).mean())
    )
    assert max(found.rmse("k-NN"), found.rmse("Iterative")) < 0.7 * found.rmse("Mean")
