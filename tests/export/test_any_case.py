"""New rows may write a category in another case, and a yes or a no in other words."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn import clone, config_context

from core.export.scoring.one_row import score_row
from core.export.script.train import train_script
from tests.export.test_front import typing_of
from tests.export.test_new_rows import scored
from tests.export.test_script import run_script
from tests.support import INPUTS, bundle_of, exported, pipeline_of, prepared, read, recipe, step
from tests.table.journey import Journey

ROWS = pd.DataFrame(
    {
        "town": np.resize(["Alder", "Groß Brook", "McCarrow", "Other", None], 60),
        "firm": np.resize(["other", "north", "Acme Ltd", "Acme  Ltd"], 60),
        "gene": np.resize(["AA", "Aa", "aa", "BB"], 60),
        "name": np.resize(["Nan", "Bo", "Al"], 60),
        "lift": np.resize(["Yes", "No", "No", "Yes", "No", "No", "No"], 60),
        "y": np.arange(60.0),
    }
)
FIELDS = {"target": "y", "model": {"kind": "linear"}, "cv": {"folds": 2}}
READ_AS = {
    "town": {"alder": "Alder", " aLDer": "Alder", "GROSS BROOK": "Groß Brook", "groß\xa0brook": "Groß Brook",
             "Groß  Brook": "Groß Brook", "mccarrow": "McCarrow", "OTHER": "Other", "NORTH": "NORTH", "dUNE": "dUNE",
             "null": "gap", " ": "gap", None: "gap"},
    "firm": {"OTHER": "other", "Other": "other", "Acme Ltd": "Acme Ltd", "Acme  Ltd": "Acme  Ltd"},
    "gene": {"AA": "AA", "Aa": "Aa", "aa": "aa", "aA": "aA", "bb": "bb"},
    "name": {"Nan": "Nan", "NaN": "gap", None: "gap"},
    "lift": {"TRUE": "Yes", "y": "Yes", "1.0": "Yes", "WAHR": "Yes", "yES": "Yes", "false": "No", "perhaps": "perhaps"},
}  # fmt: skip


@pytest.fixture(params=["bundle", "script"])
def pipeline(request, tmp_path, monkeypatch):
    dataset, made = prepared(table := read(ROWS), **FIELDS)
    if request.param == "bundle":
        return exported(table, made)
    return run_script(train_script(dataset, made), ROWS, tmp_path, monkeypatch)[1]


def typed(pipeline, name, cells):
    rows = ROWS.iloc[[0] * len(cells)].assign(**{name: pd.Series(cells).array})
    return list(typing_of(pipeline).transform(rows)[name].fillna("gap"))


def test_the_pickle_spells_each_level_as_it_was_trained(pipeline):
    for name, read_as in READ_AS.items():
        for dtype in ("str", object, "category"):
            assert typed(pipeline, name, pd.Series(list(read_as), dtype=dtype)) == list(read_as.values())
    for dtype in (bool, "boolean", object, "category", int, float, "Int8", "float32"):
        assert typed(pipeline, "lift", pd.Series([True, False]).astype(dtype)) == ["Yes", "No"]
    assert typed(pipeline, "lift", pd.Series([True, None], dtype="boolean")) == ["Yes", "gap"]
    assert typed(pipeline, "town", [np.nan]) == ["gap"]
    assert typed(pipeline, "town", []) == []


@pytest.mark.filterwarnings("ignore:When `set_output`")
def test_it_does_so_after_a_copy_a_refit_or_another_output_setting(pipeline):
    expected, shouted = pipeline.predict(ROWS), ROWS.assign(town=ROWS["town"].str.upper())
    assert pickle.loads(pickle.dumps(pipeline)).predict(shouted) == pytest.approx(expected)
    assert clone(pipeline).fit(ROWS, 2 * ROWS["y"]).predict(shouted) == pytest.approx(2 * expected)
    with config_context(transform_output="pandas"):
        assert pipeline.predict(shouted) == pytest.approx(expected)


def test_printing_the_pickle_leaves_out_the_nested_calls_which_would_take_minutes(pipeline):
    assert "Pipeline" not in repr(pipeline["front"]["types"]["categories"][1].func)


def test_a_merged_spelling_is_known_in_any_case():
    table = read(pd.DataFrame({"x": ["Rome", "Rome", "Rome.", "Ulm"], "n": 1}), columns={"x": {"merge": True}})
    rows = pd.DataFrame({"x": ["ROME.", "rome"], "n": 1})
    assert list(typing_of(exported(table, recipe())).transform(rows)["x"]) == ["Rome", "Rome"]


def test_formulas_see_the_trained_level_and_only_a_new_one_is_reported():
    rows = ROWS[["town"]].dropna().assign(y=lambda rows: 1.5 + 3 * (rows["town"] == "Alder"))
    formula = step("formula", name="home", expression='[town] == "Alder"')
    bundle = bundle_of(read(rows), recipe(**FIELDS, task="regression", table=[formula], roles={"town": "ignore"}))
    new = pd.DataFrame({"town": ["ALDER", "other", "DUNE"]})
    found = scored(bundle, new)
    assert list(found.frame["prediction"]) == pytest.approx([4.5, 1.5, 1.5])
    assert found.warnings[0] == "“town” has levels that training never saw, in 1 row: “DUNE”."
    assert pipeline_of(bundle).predict(new) == pytest.approx([4.5, 1.5, 1.5])
    assert score_row(bundle.shipped, {"town": "alder"})["prediction"][0] == pytest.approx(4.5)


def test_the_pickle_lists_no_identifier_and_the_script_no_level():
    rows = ROWS.assign(id=[f"person {n}" for n in range(60)])
    formula = step("formula", name="known", expression="is_missing([id])")
    dataset, made = prepared(table := read(rows), **FIELDS, table=[formula])
    assert b"person 7" not in pickle.dumps(exported(table, made))
    assert "McCarrow" not in train_script(dataset, made)


@pytest.mark.parametrize(("name", "target"), [("repairs_by_town", "bill"), ("flats_with_lift", "rent")])
@pytest.mark.slow
def test_resaved_rows_get_the_same_answers(name, target, tmp_path):
    journey = Journey(tmp_path, "rows.csv", (INPUTS / f"{name}.csv").read_bytes(), target).assert_all_agree()
    rows = pd.read_csv(new := INPUTS / f"{name}_new.csv")
    expected = pytest.approx(journey.predictions[: len(rows)])
    assert journey.pipeline.predict(rows) == expected
    assert journey.by_train_script().predict(rows) == expected
    assert journey.scored(new.read_bytes())["prediction"].to_numpy() == expected
