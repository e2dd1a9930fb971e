"""The first look finds what was planted, with pandas' and SciPy's figures, and nothing in noise."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from core.explore.first_look import MOST_FACTS, first_look
from core.explore.opening import opening_columns, opening_groups, opening_pair
from core.explore.screening import screen
from core.figures.first_look import small_chart
from core.pipeline.dataset import dataset_of
from tests.support import read, real, recipe, step

TAME = [
    lambda random, rows: random.normal(size=rows).round(3),
    lambda random, rows: random.choice(list("abcd"), rows),
    lambda random, rows: random.integers(0, 100, rows),
    lambda random, rows: random.choice(["yes", "no"], rows),
    lambda random, rows: random.integers(1, 6, rows),
    lambda random, rows: random.normal(2, 1, rows).round(),
    lambda random, rows: random.choice([f"level {each}" for each in range(20)], rows),
    lambda random, rows: pd.Timestamp("2020") + pd.to_timedelta(random.integers(0, 900, rows), "D"),
]
WILD = [
    *TAME[:2],
    lambda random, rows: random.lognormal(size=rows).round(3),
    lambda random, rows: random.standard_t(3, rows).round(3),
    lambda random, rows: (random.random(rows) < 0.03) * random.exponential(size=rows).round(2),
    lambda random, rows: random.choice(list("abcde"), rows, p=[0.9, 0.04, 0.03, 0.02, 0.01]),
    lambda random, rows: np.where(random.random(rows) < 0.4, np.nan, random.exponential(size=rows).round(3)),
]


def noise(seed, rows=400, columns=24, makers=TAME):
    random = np.random.default_rng(seed)
    return pd.DataFrame({f"c{at}": makers[at % len(makers)](random, rows) for at in range(columns)})


def looked_at(frame, **fields):
    dataset = dataset_of(read(frame), given := recipe(**fields))
    table, classes = dataset.table, (given.target,) if dataset.schema.classes else ()
    training = dataset.training_part(table)
    look = first_look(table, training, list(dataset.types), given.target, classes)
    for fact in look.facts:
        chart = small_chart(training if fact.kind == "target" else table, fact, classes)
        assert chart.title and len(chart.figure.to_json()) < 50_000
    return look, training.frame


def facts(frame, **fields):
    return {(fact.kind, *fact.columns): fact.sentence for fact in looked_at(frame, **fields)[0].facts}


@pytest.mark.parametrize(("makers", "true"), [(TAME, set()), (WILD, {"gaps", "skew", "dominant"})])
def test_noise_shows_nothing_false(makers, true):
    false = 0
    for seed in range(20):
        table, target = read(noise(seed, (60, 300)[seed % 2], 42, makers)), (None, "c0", "c1")[seed % 3]
        found = first_look(table, table, table.names(), target, ("c1",) if target == "c1" else ())
        false += any(fact.kind not in true for fact in found.facts)
    assert false <= 1


def test_one_row_that_is_extreme_in_two_columns_is_no_link():
    frame = noise(0)
    frame.loc[7, ["c0", "c8"]] = 60
    assert frame["c0"].corr(frame["c8"]) > 0.85
    assert set(facts(frame)) == {("far", "c0"), ("far", "c8")}


@pytest.mark.parametrize("seed", range(3))
def test_planted_facts_are_found_with_the_right_figures(seed):
    frame, random = noise(seed), np.random.default_rng(100 + seed)
    frame["falls"] = (random.normal(size=400) - frame["c0"]).round(3)
    frame["twin"] = frame["c2"] * 2.54 + random.normal(size=400).round(1)
    frame["income"] = random.lognormal(10, 1, 400).round()
    frame["age"] = np.where(np.arange(400) % 20, random.integers(18, 80, 400), -1)
    frame.loc[:59, "c9"], frame.loc[3, "c8"] = None, 25
    found = facts(frame)
    assert len(found) == MOST_FACTS
    assert (
        f"falls with “c0”: a strong link (r = {frame['c0'].corr(frame['falls']):.2f})" in found["link", "c0", "falls"]
    )
    assert f"r = {frame['c2'].corr(frame['twin']):.2f}" in found["twins", "c2", "twin"]
    assert "60 rows (15%)" in found["gaps", "c9"]
    assert "is -1 in 20 rows, while its other values run from 18 to 79" in found["code", "age"]
    assert f"is 25. All other values are at most {frame['c8'].nlargest(2).iloc[1]:.4g}" in found["far", "c8"]
    assert f"median is {frame['income'].median():,.0f}" in found["skew", "income"]
    assert f"skewness {stats.skew(frame['income'], bias=False):.1f}" in found["skew", "income"]


def test_links_of_categories_and_dates_and_a_dominant_value():
    frame, random = noise(1), np.random.default_rng(5)
    frame["echo"] = frame["c1"].where(random.random(400) < 0.7, frame["c9"])
    frame["later"] = frame["c7"] + pd.to_timedelta(random.integers(0, 9, 400), "D")
    frame["plan"], frame["hours"] = (
        ["basic"] * 392 + ["gold"] * 8,
        np.where(np.arange(400) % 25, frame["c2"] + 400, 999),
    )
    found = facts(frame.drop(columns=["c9", "c2"]))
    cramer = stats.contingency.association(pd.crosstab(frame["c1"], frame["echo"]))
    assert f"Cramér's V = {cramer:.2f}" in found["link", "c1", "echo"]
    assert "“basic” in all but 8 of its 400" in found["dominant", "plan"]
    assert set(found) == {("link", "c1", "echo"), ("twins", "c7", "later"), ("dominant", "plan"), ("code", "hours")}


def test_ranges_of_a_number_repeat_it_and_hide_no_other_link():
    frame = noise(6, columns=3)
    frame["band"] = pd.cut(frame["c2"], [-1, 49, 99], labels=["low", "high"])
    frame["follows"] = (frame["c2"] + np.random.default_rng(0).normal(0, 40, 400)).round(1)
    assert set(facts(frame)) == {("twins", "c2", "band"), ("link", "c2", "follows")}
    assert opening_pair(read(frame), list(frame), None, ()) == ("c2", "follows")


def test_a_link_to_the_target_comes_from_the_training_rows_alone():
    frame = noise(2, 6500, 8)
    frame["y"] = (frame["c1"] == "a") * 2 + np.random.default_rng(3).normal(size=len(frame)).round(3)
    look, training = looked_at(frame, target="y")
    means = training.groupby("c1", observed=True)["y"].transform("mean")
    assert f"η = {means.std() / training['y'].std():.2f}, 5,200 training rows" in look.facts[0].sentence
    assert "sample of 5,000 training rows" in look.method
    held_out = ~frame.index.isin(training.index)
    frame.loc[held_out, "y"] = frame.loc[held_out, "c0"] * 3
    assert [fact for fact in looked_at(frame, target="y")[0].facts if len(fact.columns) == 2] == [look.facts[0]]


def test_the_last_of_very_many_columns_is_found_by_its_link_to_the_target():
    frame = noise(3, 120, 400, TAME[:1])
    frame["y"] = (frame["c399"] + frame["c0"].to_numpy()[::-1] / 2).round(3)
    look = looked_at(frame, target="y")[0]
    assert [fact.columns for fact in look.facts] == [("c399", "y")]
    assert "401 columns" in look.method


def test_what_the_recipe_made_or_ignores_is_no_news():
    frame = noise(4).assign(copy=lambda rows: rows["c2"])
    doubled = step("formula", expression="[c0] * 2", name="doubled")
    assert list(facts(frame)) == [("twins", "c2", "copy")]
    assert facts(frame, table=[doubled], roles={"copy": "ignore"}) == {}


@pytest.mark.parametrize(
    "frame",
    [
        pd.DataFrame({"a": [1.5], "b": ["x"]}),
        pd.DataFrame({"a": [np.nan] * 30, "b": [1.5] * 30, "c": [np.inf, -np.inf, 1e30] * 10}),
        pd.DataFrame(
            {"a": [f"a few words on row {each}" for each in range(30)], "b": [f"k{each}" for each in range(30)]}
        ),
    ],
)
def test_a_table_with_nothing_to_compare(frame):
    assert {kind for kind, *_ in facts(frame)} <= {"gaps", "dominant"}
    table = read(frame)
    assert opening_pair(table, table.names(), None, ()) == ("a", None)


def test_the_screen_gives_rank_correlations_and_cramers_v():
    frame = real("modeldata", "ames")[["Sale_Price", "Gr_Liv_Area", "Central_Air", "Foundation"]]
    found = screen(read(frame), list(frame), None).strengths
    assert found.iloc[0, 1] == pytest.approx(frame.iloc[:, :2].corr("spearman").iloc[0, 1], abs=0.002)
    assert found.iloc[2, 3] == pytest.approx(
        stats.contingency.association(pd.crosstab(frame["Central_Air"], frame["Foundation"])), abs=0.005
    )


def test_views_open_on_the_linked_columns_and_those_sit_together():
    frame, random = noise(5), np.random.default_rng(6)
    frame["near c8"] = (frame["c8"] + random.normal(0, 0.5, 400)).round(3)
    frame["y"] = (frame["c16"] + (frame["c17"] == "a") * 1.5 + random.normal(0, 0.3, 400)).round(3)
    table, features = read(frame), list(frame)[:-1]
    assert opening_pair(table, features, "y", ()) == ("c16", "y")
    assert opening_pair(table, features, None, ()) == ("c8", "near c8")
    assert opening_groups(table, features, "y", ()) == "c17"
    shown = opening_columns(table, list(frame), "y", (), 8)
    assert len(shown) == 8
    for block in (["c8", "near c8"], ["c16", "c17", "y"]):
        assert np.ptp([shown.index(name) for name in block]) == len(block) - 1
