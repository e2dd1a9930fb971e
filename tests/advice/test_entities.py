from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestRegressor
from sklearn.model_selection import GroupKFold, KFold, cross_val_score

from core.advice.advisor import advise
from core.advice.overlaps.entities import repeated_entities
from core.advice.sample import Sample
from core.pipeline.dataset import dataset_of
from tests.support import FAULTS, prepared, read, real, recipe, step


def found_in(table, made):
    return list(repeated_entities(Sample(dataset_of(table, made)), made))


def said(frame, target="y", **fields):
    return [(each.kind, *each.columns) for each in found_in(read(frame), recipe(target=target, **fields))]


def straddling(table, made, people):
    """The share of the test rows whose person is in training."""
    dataset = dataset_of(table, made)
    people = np.asarray(people)[dataset.table.frame.index]
    return np.isin(people[dataset.test], people[dataset.train]).mean()


def visits(effect=1.0, people=150):
    """Four rows of each person, who has two traits and an `effect` on the target that no column explains."""
    random = np.random.default_rng(0)
    who = random.permutation(np.arange(4 * people) % people)
    height, weight, own = random.normal(size=(3, people))[:, who]
    dose, noise = random.normal(size=(2, len(who)))
    columns = {"height": height, "weight": weight, "dose": dose, "y": height + dose + effect * own + 0.7 * noise}
    return pd.DataFrame({"patient_id": [f"p{each}" for each in who], **columns}).round(3)


@cache
def shop():
    return pd.read_csv(FAULTS / "shop_email.csv").drop(columns="exit_fee").query("customer_id < 'C1150'")


@pytest.mark.parametrize("roles", [{}, {"patient_id": "id"}, {"patient_id": "ignore"}])
def test_entities_are_found_though_the_target_varies_within_them(roles):
    frame = visits()
    table, made = read(frame), recipe(target="y", roles=roles)
    (found,) = found_in(table, made)
    assert (found.kind, found.columns) == ("group_overlap", ("patient_id",))
    assert straddling(table, found.fixed(made), frame["patient_id"]) == 0
    assert found_in(table, found.fixed(made)) == []


def test_the_two_skills_are_about_those_of_a_forest():
    frame = visits()
    (found,) = found_in(read(frame), recipe(target="y", roles={"patient_id": "id"}, split={"test_size": 0}))
    model = RandomForestRegressor(20, random_state=0)
    X, y = frame[["height", "weight", "dose"]], frame["y"].rank()
    met = cross_val_score(model, X, y, cv=KFold(shuffle=True, random_state=0)).mean()
    new = cross_val_score(model, X, y, cv=GroupKFold(), groups=frame["patient_id"]).mean()
    assert list(found.evidence) == pytest.approx([met, new], abs=0.06)


def test_entities_that_a_model_gains_nothing_from_are_no_finding():
    assert said(visits(effect=0)) == []
    assert said(visits()[["patient_id", "dose", "y"]], roles={"patient_id": "id"}) == []


def test_entities_are_told_by_their_shape_under_any_name():
    assert said(visits().rename(columns={"patient_id": "k"})) == [("group_overlap", "k")]


@pytest.mark.parametrize(
    ("package", "name", "target", "entity"),
    [
        ("lme4", "sleepstudy", "Reaction", "Subject"),
        ("nlme", "Milk", "protein", "Cow"),
        ("plm", "Grunfeld", "inv", "firm"),
        ("geepack", "ohio", "resp", "id"),
        ("datasets", "ChickWeight", "weight", "Chick"),
    ],
)
def test_real_panels(package, name, target, entity):
    assert said(real(package, name), target) == [("group_overlap", entity)]


@pytest.mark.parametrize(
    ("package", "name", "target"),
    [("modeldata", "ames", "Sale_Price"), ("MASS", "Cars93", "Price"), ("ggplot2", "mpg", "hwy")],
)
def test_real_categories_and_measurements_are_no_entities_even_without_their_names(package, name, target):
    frame = real(package, name)
    assert said(frame.rename(columns=lambda each: "y" if each == target else f"v{frame.columns.get_loc(each)}")) == []


def test_a_country_is_an_entity_only_where_it_has_a_row_for_each_year():
    assert said(frame := real("gapminder", "gapminder"), "lifeExp") == [("group_overlap", "country")]
    assert said(frame.drop(columns="year"), "lifeExp") == []


def test_under_a_time_role_only_a_target_that_never_changes_is_a_fault():
    frame = visits().assign(day=pd.date_range("2024-01-01", periods=600))
    assert said(frame, roles={"day": "time"}) == []
    frame["y"] = frame.groupby("patient_id")["y"].transform("first")
    arrival = frame["patient_id"].str[1:].astype(int)
    in_turn = frame.assign(day=arrival + 10 * frame.groupby("patient_id").cumcount())
    in_waves = frame.assign(day=frame.groupby("patient_id").cumcount())
    for rows, keeps_time in ((in_turn, True), (in_waves, False)):
        table, made = read(rows), recipe(target="y", roles={"day": "time"})
        (found,) = found_in(table, made)
        assert (found.fixed(made).roles["day"] == "time") == keeps_time
        assert straddling(table, found.fixed(made), rows["patient_id"]) == 0
        assert dataset_of(table, found.fixed(made)).folds(made.cv, [])


@pytest.mark.parametrize(
    "fields",
    [
        {},
        *({"roles": {name: role}} for name in ("customer_id", "email") for role in ("ignore", "id", "group")),
        {"steps": [step("drop_columns", ["customer_id"])]},
    ],
    ids=str,
)
def test_one_fix_deals_with_both_names_whatever_was_done_before(fields):
    table, made = read(shop()), recipe(target="churn", **fields)
    (found,) = [each for each in advise(dataset_of(table, made), made) if each.flatters]
    assert found.kind == ("second_name" if made.with_role("group") else "group_overlap")
    assert {*found.columns, *made.with_role("group")} == {"customer_id", "email"}
    made = found.fixed(made)
    assert list(dataset_of(table, made).types) == ["age", "income", "region", "tenure", "basket", "items"]
    assert straddling(table, made, shop()["customer_id"]) == 0
    assert not any(each.flatters for each in advise(dataset_of(table, made), made))


@pytest.mark.parametrize("flaw", ["gaps", "changes"])
def test_a_flawed_second_name_is_named_second_and_makes_a_poor_group(flaw):
    frame = shop()[["email", *shop().columns.drop("email")]]
    flawed = np.random.default_rng(0).random(len(frame)) < 0.08
    frame = frame.assign(email=frame["email"].mask(flawed, None if flaw == "gaps" else "new." + frame["email"]))
    assert said(frame, "churn") == [("group_overlap", "customer_id", "email")]
    table, made = read(frame), recipe(target="churn", roles={"email": "group"})
    (found,) = found_in(table, made)
    assert (
        straddling(table, made, frame["customer_id"]) > straddling(table, found.fixed(made), frame["customer_id"]) == 0
    )
    assert found_in(table, found.fixed(made)) == []


@pytest.mark.parametrize("gaps", [False, True])
def test_a_second_name_that_ties_a_persons_ids_together_becomes_the_group(gaps):
    frame, person = shop().copy(), shop()["customer_id"]
    unknown = gaps & (person < "C1020")
    frame["customer_id"] += np.where(unknown | (np.arange(len(frame)) % 2 == 0), "", "b")
    frame["email"] = frame["email"].mask(unknown)
    table, made = read(frame), recipe(target="churn", roles={"customer_id": "group"})
    (found,) = found_in(table, made)
    assert (found.kind, found.columns) == ("second_name", ("email",))
    assert straddling(table, made, person) > 0.4
    assert straddling(table, found.fixed(made), person) == 0
    assert not {"customer_id", "email"} & set(dataset_of(table, found.fixed(made)).types)
    assert found_in(table, found.fixed(made)) == []


def test_a_group_that_cuts_across_the_entities_gives_way_unless_it_names_entities_too():
    frame = visits().assign(batch=np.arange(600) % 8)
    assert said(frame, roles={"batch": "group"}) == [("group_overlap", "patient_id")]
    frame = frame.assign(device=np.arange(600) % 100)
    frame["y"] += np.random.default_rng(1).normal(size=100)[frame["device"]]
    assert said(frame, roles={"device": "group"}) == said(frame, roles={"patient_id": "group"}) == []


def test_a_column_that_is_mostly_zero_where_the_group_is_is_no_second_name():
    counts = np.where(np.arange(600) < 540, 0, np.arange(600) % 12)
    assert said(visits(effect=0).assign(spell=counts * 7, months=counts), roles={"spell": "group"}) == []


def test_no_test_rows_target_is_read():
    dataset, made = prepared(read(visits()), target="y")
    y, frame = dataset.target.y.copy(), dataset.table.frame.copy()
    y[dataset.test] = frame.loc[dataset.test, "y"] = 0
    spoiled = replace(dataset, target=replace(dataset.target, y=y), table=replace(dataset.table, frame=frame))
    (one,), (other,) = (repeated_entities(Sample(each), made) for each in (dataset, spoiled))
    assert one.message == other.message
