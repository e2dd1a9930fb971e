"""A column that numbers the rows is an identifier in new work, and stays a number in work that has a use for it."""

import json

import numpy as np
import pandas as pd
import pytest

import foldwise
from core.recipe.recipe import Recipe
from core.storage.applying import applied_to, stamped
from core.storage.project import manifest, reopened
from core.table.read import read_table
from core.table.source import Source
from core.workspace import Workspace
from tests.support import read, recipe, step

COUNT = np.arange(200)
SOME_DROPPED = COUNT[np.random.default_rng(0).random(200) < 0.8]
SHUFFLED = np.random.default_rng(0).permutation(200)


def rows(name, values):
    random = np.random.default_rng(1)
    x = random.normal(size=len(values)).round(3)
    return pd.DataFrame({name: values, "size": x, "y": (x + random.normal(size=len(values))).round(3)})


def source(name="Order", values=COUNT + 1):
    return Source("t.csv", rows(name, values).to_csv(index=False).encode())


@pytest.mark.parametrize(
    ("name", "values", "doubted"),
    [
        ("rownames", COUNT + 1, False),
        ("rownames", COUNT * 3 + 61_617, False),
        ("rownames", [f"1978.{each}" for each in COUNT + 1], False),
        ("Order", COUNT + 1, False),
        ("Order", COUNT[:12] + 1, False),
        ("Obs", SOME_DROPPED, False),
        ("X", COUNT + 1, False),
        ("", SHUFFLED, False),
        ("index", SHUFFLED, False),
        ("ticket_no", COUNT[:30] + 1, True),
        ("Teilnehmer", COUNT, True),
        ("Teilnehmer", SOME_DROPPED + 1, True),
    ],
)
def test_a_counter_is_an_identifier_with_a_way_back(name, values, doubted):
    table = read_table(source(name, values))
    first = table.names()[0]
    (note,) = [note for note in table.notes if first in note.columns]
    assert (table.kinds[first], note.rule, note.check) == ("identifier", "row_counter", doubted)
    again = read_table(source(name, values), note.fix.applied_to(Recipe().read))
    assert list(again.frame[first]) == list(map(float, values))


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("year", COUNT + 1820),
        ("Jahr", COUNT + 1820),
        ("age", COUNT[:111]),
        ("dose_mg", COUNT),
        ("TimeStep", COUNT),
        ("day number", COUNT + 1),
        ("t", COUNT),
        ("Woche", COUNT[:52] + 1),
        ("Menge", COUNT * 2),
        ("Menge", COUNT / 2),
        ("Menge", SHUFFLED),
        ("order", COUNT % 5),
        ("index", SHUFFLED * 7 + 100),
        ("Order", COUNT[:8]),
    ],
)
def test_a_measurement_stays_a_number(name, values):
    table = read(rows(name, values))
    assert (table.kinds[name], table.guesses) == ("numeric", [])


def test_the_rule_can_be_asked_for():
    assert read(rows("Woche", COUNT[:52]), rules={"row_counter": True}).names("identifier") == ["Woche"]


@pytest.mark.parametrize(
    "fields",
    [
        {"target": "Order"},
        {"target": "y", "roles": {"Order": "time"}},
        {"target": "y", "seen": {"Order": "numeric", "size": "numeric"}, "read": {"keep": []}},
        {"target": "y", "steps": [step("scale", ["Order"])]},
        {"target": "y", "table": [step("filter_by_formula", expression="[Order] > 20")]},
        {"target": "y", "table": [step("filter_rows", column="Order", keep="between", low=5)]},
    ],
    ids=str,
)
def test_a_recipe_that_uses_it_keeps_it_a_number(fields):
    given, fresh = recipe(**fields), Workspace(source())
    applied = applied_to(fresh, given)
    assert (fresh.table.kinds["Order"], applied.misfits) == ("identifier", ())
    assert fresh.prepared_by(applied.recipe).kinds["Order"] == "numeric"
    assert Workspace(source(), given).table.kinds["Order"] == "numeric"
    assert foldwise.read(rows("Order", COUNT + 1), given).kinds["Order"] == "numeric"


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_fit_leaves_it_out_unless_it_is_the_target():
    frame = rows("Order", COUNT + 1)
    model = foldwise.fit(frame, "y", verify=False)
    assert list(model.recipe.seen) == ["size"]
    assert len(model.pipeline.predict(frame[["size"]])) == 200
    assert foldwise.fit(frame, "Order", verify=False).pipeline.predict(frame).mean() == pytest.approx(100.5)


@pytest.mark.parametrize("version", [1, 2])
def test_an_earlier_project_keeps_it_as_a_feature(version):
    described = {"version": version, "name": "t.csv", "at": 0, "recipes": [{"version": 1, "target": "y"}]}
    opened = reopened(described, source())
    assert list(opened.dataset.types) == list(reopened(manifest(opened), source()).dataset.types) == ["Order", "size"]


def test_new_work_keeps_it_an_identifier_in_a_project_and_in_the_next_file():
    first = Workspace(source(), recipe(target="y"))
    assert list(reopened(json.loads(json.dumps(manifest(first))), source()).dataset.types) == ["size"]
    saved = Recipe.from_json(stamped(first.recipe, first.dataset).to_json())
    assert list(Workspace(source(values=COUNT + 201), saved).dataset.types) == ["size"]
