"""Group folds keep the classes' shares in new work, and stay as they were in a recipe that does not ask for it."""

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GroupKFold, StratifiedGroupKFold

from core.advice.finding import giving_role
from core.pipeline.dataset import Dataset, dataset_of
from core.pipeline.renaming import renamed
from core.pipeline.suggest import suggested, with_column_role
from core.portable.group_folds import stratified_group_folds
from core.table.source import Source
from core.tuning.nested import nested
from core.workspace import Workspace
from tests.support import read, recipe

GROUPED = recipe(target="ill", roles={"patient": "group"})


def visits(rows, patients):
    """Some patients come far more often, and the illness clusters in a few."""
    random = np.random.default_rng(0)
    groups = (random.random(rows) ** 2 * patients).astype(int)
    return (random.random(rows) < random.beta(0.2, 1.5, patients)[groups]).astype(int), groups


@pytest.fixture(scope="module")
def frame():
    classes, groups = visits(400, 60)
    return pd.DataFrame({"patient": groups * 7, "pulse": np.arange(400) % 37 + classes * 9, "ill": classes})


def checked(folds):
    return [check.tolist() for _, check in folds]


@pytest.mark.parametrize(
    ("cv", "splitter"),
    [
        ({}, GroupKFold(5, shuffle=True, random_state=0)),
        ({"stratify_groups": True, "stratify": False}, GroupKFold(5, shuffle=True, random_state=0)),
        ({"stratify_groups": True}, StratifiedGroupKFold(5, shuffle=True, random_state=0)),
        ({"stratify_groups": True, "shuffle": False}, StratifiedGroupKFold(5)),
    ],
)
def test_the_folds_are_scikit_learns(frame, cv, splitter):
    made = GROUPED.but(cv=cv, split={"test_size": 0})
    expected = splitter.split(frame, frame["ill"], frame["patient"])
    assert checked(dataset_of(read(frame), made).folds(made.cv, [])) == checked(expected)


@pytest.mark.parametrize(
    ("rows", "patients", "repeats", "splitter", "spread"),
    [(60_000, 20_000, 1, GroupKFold, 0.1), (3000, 100, 3, StratifiedGroupKFold, 1)],
)
def test_many_groups_and_repeats_get_even_folds_that_differ(rows, patients, repeats, splitter, spread):
    classes, groups = visits(rows, patients)
    folds = stratified_group_folds(classes, groups, 5, 0, repeats)
    assert np.array_equal(np.bincount(np.concatenate(checked(folds))), np.full(rows, repeats))
    assert len(set(map(tuple, checked(folds)))) == 5 * repeats
    for fit, check in folds:
        assert len(fit) + len(check) == rows
        assert not set(groups[fit]) & set(groups[check])
    stock = checked(splitter(5, shuffle=True, random_state=0).split(groups, classes, groups))
    for label in (0, 1):
        ours, theirs = (np.std([(classes[check] == label).sum() for check in each]) for each in (checked(folds), stock))
        assert ours <= spread * theirs + 1


def test_a_class_in_five_of_many_groups_is_in_each_fold():
    classes, groups = visits(30_000, 10_000)
    classes[np.unique(groups, return_index=True)[1][::1500][:5]] = 2
    assert [(classes[check] == 2).sum() for _, check in stratified_group_folds(classes, groups, 5, 0)] == [1] * 5


def test_no_fold_is_empty_however_few_the_rows():
    random = np.random.default_rng(0)
    for seed in range(150):
        groups, classes = random.integers(6, size=(2, random.integers(6, 14)))
        folds = stratified_group_folds(classes, groups, count := len(set(groups)), seed)
        assert [len(set(groups[check])) for _, check in folds] == [1] * count


def test_giving_the_role_or_taking_the_suggestion_asks_for_it_and_no_other_edit_does(frame):
    source = Source("visits.csv", frame.to_csv(index=False).encode())
    new, old = Workspace(source, recipe(target="ill")), Workspace(source, GROUPED)
    assert new.steadied(giving_role("patient", "group")(new.recipe)).cv.stratify_groups
    assert new.steadied(with_column_role(new.recipe, new.table, "patient", "group")).cv.stratify_groups
    assert suggested(old.dataset, GROUPED).cv.stratify_groups
    assert suggested(new.dataset, new.recipe).cv == new.recipe.cv.but(stratify_groups=True)
    assert old.steadied(GROUPED.but(model={"kind": "tree"})).cv == GROUPED.cv
    assert old.steadied(renamed(GROUPED, old.table, "patient", "person")).cv == GROUPED.cv


def test_nested_cross_validation_stratifies_outside_and_inside(frame, monkeypatch):
    asked, folds = [], Dataset.folds
    monkeypatch.setattr(Dataset, "folds", lambda dataset, cv, notes: asked.append(cv) or folds(dataset, cv, notes))
    search = {"kind": "random", "candidates": 2}
    made = GROUPED.but(cv={"stratify_groups": True, "scheme": "bootstrap"}, model={"kind": "tree"}, search=search)
    nested(dataset_of(read(frame), made), {"Tree": made}, outer=3, inner=2)
    assert {(cv.scheme, cv.folds, cv.stratify_groups) for cv in asked} == {("kfold", 3, True), ("kfold", 2, True)}
