"""The segment steps, their names, and what they ship."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import KMeans
from sklearn.datasets import load_wine
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture
from sklearn.preprocessing import scale

import foldwise
from core.errors import FoldwiseError
from core.export.tables import transformed_file
from core.pipeline.check import try_recipe
from core.pipeline.stages import fit_steps
from core.pipeline.suggest import with_step
from core.projection.preparing import preparing_steps
from core.recipe.recipe import Step
from core.segments.assigning import segment_column
from core.segments.editing import with_name
from foldwise.cli import main
from tests.export.test_script import variables_of
from tests.segments.tables import CUSTOMERS, KINDS, PENGUINS, SPECIES, customers, found_in
from tests.support import exported, prepared, read, real, recipe, step, transformed

both_kinds = pytest.mark.parametrize("kind", ["kmeans", "gaussian_mixture"])
DIRECT = {
    "kmeans": KMeans(3, n_init=10, random_state=0),
    "gaussian_mixture": GaussianMixture(3, covariance_type="tied", n_init=3, reg_covar=0.05, random_state=0),
}


def segments(rows, kind="kmeans", columns="all", **params):
    return transformed(read(rows), step(kind, columns, **params))["segment"]


@both_kinds
def test_it_finds_the_cultivars_and_the_species_as_scikit_learn_does(kind):
    wine, cultivars = load_wine(return_X_y=True, as_frame=True)
    measures = PENGUINS.iloc[:, 1:5].dropna()
    for rows, truth, least in ((wine, cultivars, 0.89), (measures, SPECIES[measures.index], 0.79)):
        ours, theirs = segments(rows, kind), DIRECT[kind].fit_predict(scale(rows))
        assert adjusted_rand_score(theirs, ours) > 0.98
        assert adjusted_rand_score(truth, ours) > least


@pytest.mark.parametrize(("kind", "least"), [("kmeans", 0.74), ("gaussian_mixture", 0.95)])
def test_the_island_the_sex_and_the_year_do_not_hide_the_species(kind, least):
    assert adjusted_rand_score(SPECIES, segments(PENGUINS, kind)) > least


@both_kinds
def test_mixed_columns_with_gaps_stay_as_they_are_and_the_largest_segment_is_the_first(kind):
    table = read(CUSTOMERS)
    after = transformed(table, step(kind))
    assert adjusted_rand_score(KINDS, after["segment"]) > 0.97
    assert list(after["segment"].value_counts().index) == ["Segment 1", "Segment 2", "Segment 3"]
    pd.testing.assert_frame_equal(after[list(CUSTOMERS)], table.frame)


@pytest.mark.parametrize("seed", range(3))
def test_no_unit_and_no_wild_value_changes_the_segments(seed):
    rows = customers(seed=seed)[0]
    other = rows.assign(age=rows["age"] * 1e6 - 5, spend=rows["spend"] / 1e9)
    assert list(segments(other)) == list(segments(rows))
    other.loc[7, "spend"] = 1e6
    assert adjusted_rand_score(segments(other), segments(rows)) > 0.97


def test_a_large_table_is_learned_from_a_sample_and_every_row_is_assigned(monkeypatch):
    monkeypatch.setattr("core.portable.segmenting.ROWS_AT_ONCE", 70)
    monkeypatch.setattr("core.segments.assigning.ROWS_AT_ONCE", 70)
    found = found_in(CUSTOMERS, sample=100)
    assert found.notes == ("The segments are learned from a sample of 100 rows. Every row gets one.",)
    assert list(found.column) == list(segments(CUSTOMERS, sample=100))
    assert adjusted_rand_score(KINDS, found.codes) > 0.97


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (CUSTOMERS.head(7), "7 rows are too few for 3 segments, which take 10"),
        (pd.DataFrame({"a": [1] * 30, "b": "x"}), "every row has the same value in “a” and “b”"),
        (pd.DataFrame({"a": ["x", "y"] * 15}), "only 2 different rows, too few for 3 segments"),
    ],
)
def test_rows_that_will_not_do_get_a_clear_message(rows, message):
    with pytest.raises(FoldwiseError, match=rf"Step 1 \(k-means\) cannot apply: .*{message}"):
        segments(rows)


def named():
    found, made = found_in(CUSTOMERS), Step(kind="kmeans")
    for segment, name in enumerate(["Students", "=Retired", "Big <b>spenders</b>"]):
        made = with_name(made, found, segment, name)
    return made


def test_a_name_stays_with_its_rows_when_the_sizes_the_seed_or_the_method_change():
    naming, (later, kinds) = named().params, customers(600, seed=1)
    fewer = (kinds != 0) | (later.index % 5 == 0)  # the largest segment becomes the smallest
    expected = np.array(list(naming["names"]))[kinds[fewer]]
    for kind in DIRECT:
        assert np.mean(segments(later[fewer], kind, **naming, random_state=5) == expected) > 0.97


def test_a_name_that_fits_no_segment_is_not_used_and_that_is_said():
    naming = named().params
    found = found_in(CUSTOMERS[KINDS != 2], n_clusters=2, **naming)
    assert found.names == ("Students", "=Retired")
    assert found.warnings == ["No segment is now like the one that you named “Big <b>spenders</b>”."]
    other_columns = found_in(CUSTOMERS.assign(a=CUSTOMERS.index % 7), columns=["a", "spend"], **naming)
    assert other_columns.names == ("Segment 1", "Segment 2", "Segment 3")


@pytest.mark.parametrize("seed", range(4))
def test_after_any_edit_a_name_is_only_on_a_segment_with_mostly_the_same_rows(seed):
    random, rows = np.random.default_rng(seed), real("modeldata", "credit_data").sample(700, random_state=seed)
    first, made = found_in(rows, n_clusters=4), Step(kind="kmeans", params={"n_clusters": 4})
    for segment in range(4):
        made = with_name(made, first, segment, "abcd"[segment])
    then, kept = np.array(list("abcd"))[first.codes], 0
    for count, columns, least_age in (
        (2, "all", 0),
        (6, "all", 0),
        (4, "all", 26),
        (4, random.choice(rows.columns, 4).tolist(), 0),
    ):
        some = (rows["Age"] >= least_age).to_numpy()
        now = found_in(rows[some], columns=columns, **made.params | {"n_clusters": count})
        for name in set(now.names) & set("abcd"):
            one, other, kept = then[some] == name, np.asarray(now.column == name), kept + 1
            assert (one & other).sum() / (one | other).sum() > 0.5
    assert kept >= 3


def test_a_name_may_go_by_number_and_no_two_segments_share_one():
    assert found_in(CUSTOMERS, names={"Few": 3, "Segment 2": 1}).names == ("Segment 2", "Segment 2 (unnamed)", "Few")
    with pytest.raises(FoldwiseError, match="Another segment is called “Students”"):
        with_name(named(), found_in(CUSTOMERS), 2, " Students")
    assert list(with_name(named(), found_in(CUSTOMERS), 1, "").params["names"]) == ["Students", "Big <b>spenders</b>"]
    with pytest.raises(FoldwiseError, match="names must be an object of names"):
        segments(CUSTOMERS, names=["a", "b"])


@pytest.mark.filterwarnings("ignore:“plan” has levels that training never saw")
def test_with_no_target_the_pickle_the_script_and_predict_name_new_rows_alike(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    made = recipe(steps=[step("impute", "numeric"), named().model_dump(), step("scale"), step("one_hot")])
    (new, kinds), names = customers(50, seed=2), np.array(list(named().params["names"]))
    new.loc[0, ["plan", "joined"]] = "gold", np.nan
    CUSTOMERS.to_csv("t.csv", index=False)
    new.to_csv("new.csv", index=False)
    (tmp_path / "recipe.json").write_text(made.to_json(), encoding="utf-8")
    assert main(["fit", "t.csv", "--recipe", "recipe.json", "--out", "bundle", "--tables", "csv"]) == 0
    said = capsys.readouterr().out
    assert "This table has real groups" in said and "“Students”, " in said and "segmented 300 raw rows" in said

    expected = exported(read(CUSTOMERS), made).transform(new)["segment"]
    assert list(expected) == list(names[kinds])
    scored = foldwise.load("bundle").predict(new)
    pd.testing.assert_frame_equal(scored, new.assign(segment=expected))
    assert main(["predict", "bundle", "new.csv", "--out", "scored.csv"]) == 0
    assert list(pd.read_csv("scored.csv")) == [*new, "segment"]
    assert list(pd.read_csv("scored.csv")["segment"].str.lstrip("'")) == list(expected)

    variables_of((tmp_path / "bundle" / "train.py").read_text("utf-8"), tmp_path / "t.csv", "again", monkeypatch)
    theirs = pickle.loads((tmp_path / "again" / "pipeline.pkl").read_bytes())
    assert [theirs.transform(new.iloc[[row]])["segment"].item() for row in range(5)] == list(expected[:5])
    assert "Students" in capsys.readouterr().out

    report = (tmp_path / "bundle" / "report.html").read_text("utf-8")
    assert "<h3>Big &lt;b&gt;spenders&lt;/b&gt;: " in report and "<b>spenders" not in report
    profiles = json.loads((tmp_path / "bundle" / "metrics.json").read_bytes())["segments"]["profiles"]
    sizes = pd.read_csv("bundle/transformed.csv")["segment"].value_counts()
    assert [each["rows"] for each in profiles] == list(sizes)


def test_with_no_target_later_steps_pass_the_segments_by_unless_they_name_them():
    table = read(CUSTOMERS)
    assert "segment" in transformed(table, step("kmeans"), step("one_hot"), step("pca"), step("drop_columns"))
    assert "segment=Segment 1" in transformed(table, step("kmeans"), step("one_hot", ["segment"]))
    dataset, made = prepared(table, steps=[step("kmeans")])
    assert "segment" in transformed(table, *made.steps, *preparing_steps(dataset, made))
    assert b"Segment 1" in transformed_file(dataset, made, "csv")
    with pytest.raises(FoldwiseError, match=r"Step 2 .* cannot stand beside the sparse columns"):
        try_recipe(*prepared(table, steps=[step("kmeans"), step("tfidf")]))
    texts = recipe(roles={"plan": "ignore", "joined": "ignore"}, steps=[step("tfidf"), step("svd")])
    assert (
        list(fit_steps(*prepared(table, **dict(with_step(texts, Step(kind="kmeans")))), np.arange(300)).X)[-1]
        == "segment"
    )


def test_a_step_that_finds_no_column_does_not_stop_the_export():
    made = recipe(steps=[step("drop_columns", ["plan"]), step("kmeans", "categorical")])
    assert "segments" not in foldwise.fit(CUSTOMERS, recipe=made, verify=False).metrics


def test_a_column_that_is_already_called_segment_is_kept():
    rows = CUSTOMERS.rename(columns={"plan": "segment"})
    scored = foldwise.fit(rows, recipe=recipe(steps=[step("kmeans")]), verify=False).predict(rows)
    pd.testing.assert_frame_equal(scored[list(rows)], rows)
    assert adjusted_rand_score(KINDS, scored["segment (2)"]) > 0.97


def test_with_a_target_the_pages_column_is_that_of_the_training_rows_and_covers_all():
    rows = CUSTOMERS.assign(y=np.where(CUSTOMERS.index % 10, KINDS * 1.5 + CUSTOMERS.index % 7, np.nan))
    dataset, made = prepared(table := read(rows), target="y", steps=[step("drop_outliers"), step("kmeans")])
    column = segment_column(dataset, made.but(steps=made.steps[:1]), made.steps[1], table)
    trained = transformed(table, *made.steps, target="y")["segment"]
    assert column.count() == len(rows) > len(trained)
    assert list(column[trained.index]) == list(trained)
