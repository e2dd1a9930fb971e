from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

from benchmarks.faults import clean
from core.advice.overlaps.copies import copied_rows
from core.advice.overlaps.entities import repeated_entities
from core.advice.sample import Sample
from core.pipeline.dataset import dataset_of
from tests.export.test_script import assert_all_agree
from tests.support import prepared, read, real, recipe, step

ROWS = clean("diabetes")
FEATURES = list(ROWS.columns.drop("y"))


def found_in(table, made):
    sample = Sample(dataset_of(table, made))
    return [*repeated_entities(sample, made), *copied_rows(sample, made)]


def kinds(frame, target="y", **fields):
    return [each.kind for each in found_in(read(frame), recipe(target=target, **fields))]


def jittered(rows, random):
    return rows[FEATURES] + random.normal(0, 0.03, (len(rows), len(FEATURES))) * ROWS[FEATURES].std().to_numpy()


def one_cell(rows, random):
    return np.eye(len(FEATURES), dtype=bool)[random.integers(len(FEATURES), size=len(rows))]


CHANGES = {
    "jitter": jittered,
    "rounding": lambda rows, random: (rows[FEATURES] / ROWS[FEATURES].std()).round(1) * ROWS[FEATURES].std(),
    "a gap": lambda rows, random: rows[FEATURES].mask(one_cell(rows, random)),
    "a changed cell": lambda rows, random: rows[FEATURES].mask(one_cell(rows, random), rows[FEATURES] * 1.5),
}


def with_copies(change="jitter"):
    """The copies come last."""
    copies = ROWS.sample(100, random_state=0)
    return pd.concat([ROWS, CHANGES[change](copies, np.random.default_rng(0)).assign(y=copies["y"])], ignore_index=True)


def assert_the_fix_leaves(frame, originals, kind="near_copies"):
    table, made = read(frame), recipe(target="y")
    (found,) = found_in(table, made)
    assert found.kind == kind
    assert list(dataset_of(table, found.fixed(made)).table.frame.index) == list(range(originals))
    assert found_in(table, found.fixed(made)) == []


@pytest.mark.parametrize("change", CHANGES)
def test_near_copies_are_found_and_the_fix_drops_just_them(change):
    assert_the_fix_leaves(with_copies(change), len(ROWS))


def test_copies_with_another_number_and_time_stamp():
    frame = pd.concat([ROWS, ROWS.head(100)], ignore_index=True)
    order = np.random.default_rng(0).permutation(len(frame))
    frame = frame.assign(ticket=order * 17, at=pd.Timestamp("2024-01-01") + pd.to_timedelta(order, "h"))
    assert_the_fix_leaves(frame, len(ROWS))


def test_texts_that_differ_by_case_and_spacing():
    random = np.random.default_rng(0)
    words = random.choice(["good", "bad", "late", "very", "box", "fine", "torn", "cheap"], (300, 9))
    frame = pd.DataFrame({"review": [" ".join(each) for each in words], "y": random.choice(["p", "q"], 300)})
    copies = frame.head(80).assign(review=frame["review"].str.upper().str.replace(" ", "  ", n=1))
    assert_the_fix_leaves(pd.concat([frame, copies]), 300)


def test_the_count_is_that_of_the_test_rows_with_a_planted_copy_in_training():
    dataset, made = prepared(read(with_copies()), target="y")
    origin = np.append(ROWS.index, ROWS.sample(100, random_state=0).index)
    (found,) = copied_rows(Sample(dataset), made)
    assert found.evidence["Found"] == np.isin(origin[dataset.test], origin[dataset.train]).sum()


def test_copies_are_found_in_a_table_too_long_to_compare_whole():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(30_000, 7)), columns=[*"abcdef", "y"])
    copies = frame.head(3000) + random.normal(0, 0.004, (3000, 7))
    assert kinds(pd.concat([frame, copies]).round(3)) == ["near_copies"]


def shapes():
    random = np.random.default_rng(0)
    noise, cluster = random.normal(size=(800, 6)), random.integers(25, size=800)
    yield "few values", random.integers(3, size=(800, 6)).astype(float)
    yield "sparse counts", random.poisson(0.15, (800, 20)).astype(float)
    yield "tight clusters", random.normal(size=(25, 6))[cluster] + 0.01 * noise
    yield "correlated", noise[:, :1] + 0.01 * noise
    yield "a slow walk", noise.cumsum(axis=0)
    yield "long tails", np.exp(3 * noise)


@pytest.mark.parametrize("X", [pytest.param(X, id=name) for name, X in shapes()])
def test_rows_that_the_tables_shape_brings_near_are_no_finding(X):
    assert kinds(pd.DataFrame(X).add_prefix("x").assign(y=np.sin(X.sum(axis=1)) + X[:, 0]).round(4)) == []


def test_copies_whose_targets_differ_flatter_nothing():
    for frame in (with_copies(), pd.concat([ROWS, ROWS.head(150)])):
        assert kinds(frame.assign(y=np.random.default_rng(0).permutation(frame["y"]))) == []
    assert kinds(real("mlmRev", "ScotsSec"), "attain") == []


def test_a_rare_class_that_was_copied_before_the_split_is_found():
    frame = ROWS.assign(y=np.where(ROWS["y"] > 250, "high", "usual"))
    assert_the_fix_leaves(pd.concat([frame, frame[frame["y"] == "high"]]), len(ROWS), "duplicates")


def test_copies_that_a_step_on_other_columns_leaves_are_reported():
    frame = pd.concat([ROWS, ROWS.head(100)]).assign(line=lambda rows: [f"r{each}" for each in range(len(rows))])
    assert kinds(frame, table=[step("drop_duplicates", ["line"])]) == ["duplicates"]
    assert kinds(frame, table=[step("drop_duplicates")]) == []


def test_an_overlap_is_reported_once_and_the_next_after_its_fix():
    table, made, seen = read(pd.concat([with_copies(), ROWS.head(100)])), recipe(target="y"), []
    while found := found_in(table, made):
        seen.append([each.kind for each in found])
        made = found[0].fixed(made)
    assert seen == [["duplicates"], ["near_copies"]]
    named = ROWS.assign(patient=[f"p{each}" for each in ROWS.index])
    assert kinds(pd.concat([named, named.head(150)])) == ["duplicates"]
    assert kinds(pd.concat([named, named.assign(**jittered(ROWS, np.random.default_rng(0)))])) == ["group_overlap"]


def test_no_test_rows_target_is_read():
    dataset, made = prepared(read(with_copies()), target="y")
    y, frame = dataset.target.y.copy(), dataset.table.frame.copy()
    y[dataset.test] = frame.loc[dataset.test, "y"] = 0
    spoiled = replace(dataset, target=replace(dataset.target, y=y), table=replace(dataset.table, frame=frame))
    (one,), (other,) = (copied_rows(Sample(each), made) for each in (dataset, spoiled))
    assert one.message == other.message


@pytest.mark.parametrize(("tolerance", "differing"), [(0, 1), (0.1, 0), (0.4, 0), (0.2, 1)])
def test_the_step_drops_the_rows_that_comparing_every_pair_does(tolerance, differing):
    table = read(with_copies())
    X = table.frame[FEATURES] / table.frame[FEATURES].std(ddof=0)
    apart = sum(cdist(X[[name]], X[[name]]) > tolerance for name in X)
    dataset, _ = prepared(
        table, table=[step("drop_near_duplicates", FEATURES, tolerance=tolerance, differing=differing)]
    )
    assert list(dataset.table.frame.index) == list(np.flatnonzero(~np.tril(apart <= differing, -1).any(axis=1)))


@pytest.mark.slow
def test_train_py_drops_the_same_rows(tmp_path, monkeypatch):
    random = np.random.default_rng(0)
    rows = with_copies("a gap").assign(ward=random.choice(["a b", "A  b", "AB", None], len(ROWS) + 100))
    rows["at"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(rows["y"], "D")
    near = step("drop_near_duplicates", [*FEATURES, "ward", "at"], tolerance=0.05, differing=1)
    made = recipe(target="y", table=[near], roles={"at": "ignore"}, cv={"folds": 2})
    assert len(ROWS) < dataset_of(read(rows), made).table.rows < len(rows) - 50
    assert_all_agree(read(rows), rows, made, tmp_path, monkeypatch)
