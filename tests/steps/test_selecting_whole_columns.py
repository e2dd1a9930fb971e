"""A new selection step judges everything that reaches the model, and counts in the user's columns."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats
from sklearn import feature_selection as fs
from sklearn.metrics import mutual_info_score

from core.errors import FoldwiseError
from core.figures.selection import chosen
from core.pipeline.dataset import dataset_of
from core.pipeline.drafts import first_draft
from core.pipeline.fit import fit_recipe
from core.pipeline.preview import preview_selection
from core.pipeline.stages import fit_steps
from core.pipeline.suggest import suggested, with_step
from core.portable.selection.groups import basis, explained
from core.recipe.recipe import Step
from core.steps.catalog import about
from tests.export.test_script import assert_all_agree
from tests.steps.rows import make_rows
from tests.support import prepared, read, real, recipe, step

ROWS = make_rows(300).assign(
    shop=lambda rows: [f"shop {i % 60}" for i in rows.index],
    **{f"noise {n}": lambda rows, n=n: [f"n{i % (70 + n)}" for i in rows.index] for n in range(3)},
)
ROWS["amount"] += 6 * ROWS["shop"].str.endswith(("1", "2", "3")) + 5 * ROWS["remark"].str.contains("torn", na=False)
ROWS["story"] = ROWS["remark"].to_numpy()[::-1]


def whole(kind, columns="all", **params):
    return step(kind, columns, judges="columns", **params)


def sources(columns):
    return {name.split("=")[0].split(":")[0] for name in columns}


def scores(frame, target, one_step):
    dataset, made = prepared(read(frame), target=target, split={"test_size": 0}, steps=[one_step])
    return fit_steps(dataset, made, dataset.train).steps[-1].learned().set_index("column").iloc[:, 0]


@pytest.mark.parametrize("encoded", [False, True])
def test_ames_keeps_the_ten_columns_that_explain_most_and_the_model_gets_no_other(encoded):
    ames = real("modeldata", "ames")
    dataset, made = prepared(read(ames), target="Sale_Price")
    made = suggested(dataset, made) if encoded else made
    made = with_step(made, first_draft("select_univariate", dataset.table, made.target))
    X, y = dataset.X(dataset.train), dataset.y(dataset.train)
    designs = {
        name: pd.get_dummies(X[name].astype(object), drop_first=True) if X[name].dtype == "category" else X[name]
        for name in X
    }
    fits = pd.Series(
        {name: sm.OLS(y, sm.add_constant(each.astype(float))).fit().rsquared_adj for name, each in designs.items()}
    )

    fitted = fit_recipe(dataset, made, dataset.train)
    assert sources(fitted.columns) == set(fits.nlargest(10).index) > {"Neighborhood", "Gr_Liv_Area"}
    preview = preview_selection(dataset, made, len(made.steps) - 1)
    assert chosen(preview.learned).sentence.startswith(f"It keeps 10 of {ames.shape[1] - 1} columns")
    assert f" {fitted.pipeline[-1].n_features_in_} columns will go on" in preview.notes[0]


def test_a_step_of_single_numbers_names_what_it_lets_pass(penguins):
    dataset, made = prepared(penguins, target="species", steps=[step("select_univariate", k=2)])
    assert "2 columns, which it lets pass: “island” and “sex”" in preview_selection(dataset, made, 0).notes[0]


def test_the_scores_of_a_category_are_the_textbook_ones():
    people = real("carData", "TitanicSurvival").dropna()
    table = pd.crosstab(people["passengerClass"], people["survived"])
    chi2 = stats.chi2_contingency(table).statistic
    found = scores(people, "survived", whole("select_univariate", score_func="chi2"))
    assert found["passengerClass"] == pytest.approx((chi2 - 2) / 2)
    found = scores(people, "survived", whole("select_univariate", score_func="mutual_info"))
    assert found["passengerClass"] == pytest.approx(mutual_info_score(None, None, contingency=table))
    twins = people.assign(deck=people["passengerClass"].map({"1st": "A", "2nd": "B", "3rd": "B"}))
    found = scores(twins, "survived", whole("drop_correlated"))
    assert found["deck"] == pytest.approx(1)
    assert found["sex"] == pytest.approx(abs(people["age"].corr(people["sex"] == "male")))


def test_numbers_rank_among_categories_as_they_do_alone(penguins):
    birds = penguins.frame.dropna()
    numbers = birds.select_dtypes("number")
    alone = numbers.columns[np.argsort(-fs.f_classif(numbers, birds["species"])[0])]
    assert [name for name in scores(birds, "species", whole("select_univariate")).index if name in alone] == list(alone)


@pytest.mark.parametrize("entry", about("select"), ids=lambda entry: entry.kind)
def test_every_method_scores_each_of_the_users_columns_once(entry):
    dataset, made = prepared(
        read(ROWS), target="amount", steps=[step("missing_indicator"), step("one_hot"), step("tfidf")]
    )
    made = with_step(made, first_draft(entry.kind, dataset.table, "amount"))
    fitted = fit_recipe(dataset, made, dataset.train)
    learned = next(each for each in fitted.steps if each.step.kind == entry.kind).learned()
    if "subset" in learned:
        assert learned["columns"].max() == len(dataset.types)
        assert sources(fitted.columns) == set(learned["subset"][learned["kept"]].item().split(", "))
    else:
        assert sorted(learned["column"]) == sorted(dataset.types)
        assert sources(fitted.columns) == set(learned["column"][learned["kept"]])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("steps", "model"),
    [
        ([whole("select_univariate", k=4)], "tree"),
        ([step("one_hot"), step("tfidf"), whole("select_univariate", k=5)], "tree"),
        ([step("one_hot"), step("tfidf"), whole("select_univariate", k=1)], "boosting"),
        (
            [step("missing_indicator"), step("one_hot", ["colour"]), whole("select_recursive", n_features_to_select=4)],
            "ridge",
        ),
        ([step("one_hot"), whole("select_univariate", ["size", "age", "shop", "noise 1"], k=2)], "tree"),
        ([step("encode_dates"), step("target_encode", ["shop"]), whole("select_l1"), step("scale")], "ridge"),
        (
            [step("one_hot"), whole("drop_correlated", max_correlation=0.7), whole("select_forest", n_estimators=5)],
            "tree",
        ),
    ],
)
def test_the_app_the_pickle_and_the_script_select_alike(steps, model, tmp_path, monkeypatch):
    made = recipe(target="amount", roles={"label": "ignore"}, steps=steps, model={"kind": model}, cv={"folds": 2})
    assert_all_agree(read(ROWS), ROWS, made, tmp_path, monkeypatch)


def test_it_goes_in_before_a_step_that_merges_the_columns_and_is_refused_after_one():
    made = recipe(target="amount", steps=[step("tfidf"), step("scale", "sparse", method="maxabs")])
    dataset, new = dataset_of(read(ROWS), made), Step(**whole("select_univariate"))
    assert with_step(made, new).steps[1] == new
    with pytest.raises(FoldwiseError, match="Move it up"):
        fit_steps(dataset, made.but(steps=(*made.steps, new)), dataset.train)


def test_the_adjusted_r2_of_a_long_table_is_that_of_least_squares():
    random = np.random.default_rng(0)
    levels, moment = np.eye(4)[np.sort(random.integers(4, size=25_001))], random.normal(size=25_001).round(2)
    y = levels @ [0, 1, 2, 0] + moment + random.normal(size=25_001)
    expected = sm.OLS(y, np.column_stack([levels, moment]), hasconst=True).fit().rsquared_adj
    values = np.column_stack([levels, 202401011230 + 100 * moment, np.full(len(y), 0.1)])
    assert explained(values, basis(y[:, None])) == pytest.approx(expected)
