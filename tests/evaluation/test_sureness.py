"""Intervals and sets cover what they promise, on rows that had no part in them."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm
from statsmodels.stats.proportion import proportion_confint

from core.errors import FoldwiseError
from core.evaluation.evaluate import evaluate
from core.evaluation.sureness.calibration import Calibration
from core.evaluation.sureness.held_out import HeldOut
from core.evaluation.sureness.judging import sureness
from core.evaluation.sureness.width import Width
from tests.support import prepared, read, real


def made_up(rows, noise=lambda frame: 1, seed=0):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.uniform(size=(rows, 4)).round(4), columns=list("abcx"))
    frame["kind"] = random.choice(list("uvw"), rows)
    frame["day"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(np.arange(rows), "D")
    frame["gappy"] = frame["c"].mask(random.uniform(size=rows) < 1 / 3) * random.uniform(size=rows)
    return frame.assign(y=5 * frame["a"] - 3 * frame["b"] + noise(frame) * random.normal(size=rows))


def tried(frame, target="y", **fields):
    dataset, made = prepared(read(frame), target=target, **fields)
    evaluation = evaluate(dataset, made)
    return dataset, evaluation, sureness(evaluation, dataset)


NOISES = {
    "x": lambda frame: 0.1 + 3 * frame["x"],
    "kind": lambda frame: np.where(frame["kind"] == "v", 3, 1),
    "gappy": lambda frame: np.where(frame["gappy"].isna(), 3, 1),
    "day": lambda frame: np.exp(np.linspace(0, 2, len(frame))),
}


@pytest.mark.parametrize("column", NOISES)
def test_the_noisiest_third_is_covered_where_a_column_sets_only_the_noise(column):
    frame = made_up(3000, NOISES[column])
    dataset, _, sure = tried(frame, split={"test_size": 0.7})
    judged = sure.judged(dataset, 0.9, on_test=True)
    noise = np.asarray(NOISES[column](frame))[judged.predictions.rows]
    noisiest = noise >= np.quantile(noise, 0.7)
    assert sure.calibration.width.columns[0] == column
    assert judged.overall.coverage == pytest.approx(0.9, abs=0.025) and judged.covered[noisiest].mean() > 0.85
    assert judged.sizes[noisiest].mean() > 1.7 * judged.sizes[~noisiest].mean()


def test_real_tables_are_covered_at_the_level():
    tables = {"price": real("mosaicData", "SaratogaHouses"), "wage": real("ISLR", "Wage").drop(columns="logwage")}
    reached = []
    for target, frame in tables.items():
        dataset, _, sure = tried(frame, target, split={"test_size": 1 / 3})
        judged = sure.judged(dataset, 0.9, on_test=True)
        reached.append(judged.overall.coverage)
        assert judged.bounds.min() >= 0
    assert 0.88 <= np.mean(reached) <= 0.92


def test_a_small_table_gets_plain_conformal_bounds():
    dataset, evaluation, sure = tried(made_up(39)[["a", "b", "y"]], split={"test_size": 0})
    misses = np.sort(evaluation.out_of_fold().actual - evaluation.out_of_fold().predicted)
    bounds = sure.calibration.interval(dataset.X(np.arange(1)), np.zeros(1), 0.9)
    assert np.ravel(bounds) == pytest.approx([misses[1], misses[-2]], abs=0.01)
    sure.calibration.check(0.95)
    with pytest.raises(FoldwiseError, match=r"takes 199 held-out rows.* had 39 rows\. Ask for 0\.95 or less"):
        sure.calibration.check(0.99)
    assert sure.judged(dataset, 0.95) is None and sure.judged(dataset, 0.9).overall.rows == 39


def test_skewed_misses_get_lopsided_bounds_that_are_nested_and_hold_the_prediction():
    misses = np.exp(norm.ppf(np.arange(1, 2000) / 2000)) - 2
    calibration, one = Calibration.of(misses, np.ones(1999), Width()), np.ones(1)
    levels = np.array([0.05, 0.3, 0.6, 0.9, 0.99])
    lower, upper = np.hstack([calibration.around(0 * one, one, level) for level in levels])
    assert (lower[3], upper[3]) == pytest.approx(np.quantile(misses, [0.05, 0.95]), rel=0.01)
    assert [((low <= misses) & (misses <= high)).mean() for low, high in zip(lower, upper, strict=True)] == (
        pytest.approx(levels, abs=0.002)
    )
    assert (np.diff([0, *lower]) <= 0).all() and (np.diff([0, *upper]) >= 0).all()


def test_a_target_that_is_never_negative_has_no_bound_below_zero_or_its_prediction():
    calibration = Calibration.of(np.linspace(-2, 2, 199), np.ones(199), Width(), floor=0)
    lower, upper = calibration.around(np.array([-5.0, 1, 5]), np.ones(3), 0.99)
    assert lower == pytest.approx([-5, 0, 3]) and upper == pytest.approx([0, 3, 7])
    assert tried(made_up(60))[2].calibration.floor is None


def test_beyond_the_range_that_was_seen_an_interval_widens_but_does_not_narrow():
    width = tried(made_up(600, NOISES["x"])[["a", "b", "x", "y"]])[2].calibration.width
    rows = pd.DataFrame({"a": 0.5, "b": 0.5, "x": [-9, 0, 1, 1.3, 9, 1e300]})
    sizes = width.of(rows, np.ones(6))
    assert sizes[0] == sizes[1] < sizes[2] < sizes[3] < sizes[4] == sizes[5] < 2.01 * sizes[2]


def test_on_a_log_scale_the_width_keeps_up_with_any_prediction():
    frame = made_up(1500, lambda frame: 0.3)
    _, _, sure = tried(frame.assign(y=np.exp(frame["y"])), target_transform="log")
    predicted = np.array([0.1, 10, 1e6])
    found = np.column_stack(sure.calibration.interval(frame.head(3), predicted, 0.9)) / predicted[:, None]
    np.testing.assert_allclose(found, [np.exp(0.3 * norm.ppf([0.05, 0.95]))] * 3, rtol=0.06)


def test_a_target_that_is_mostly_zero_is_covered_on_fresh_rows():
    random = np.random.default_rng(2)
    x = random.normal(size=12_000)
    y = np.where(random.random(len(x)) < 1 / (1 + np.exp(1.5 - x)), random.gamma(2, 500, len(x)), 0)
    dataset, _, sure = tried(pd.DataFrame({"x": x, "y": y}), model={"kind": "tweedie"}, split={"test_size": 0.8})
    judged = sure.judged(dataset, 0.9, on_test=True)
    assert judged.covered[judged.predictions.actual == 0].all()
    assert judged.covered.mean() == pytest.approx(0.9, abs=0.02)


def test_whole_weights_count_as_repeated_rows():
    random = np.random.default_rng(0)
    weights = random.integers(1, 6, 3000)
    scores = random.normal(size=3000) * weights
    found = Calibration.of(scores, weights.astype(float), Width()).around(np.zeros(1), np.ones(1), 0.8)
    assert np.ravel(found) == pytest.approx(np.quantile(np.repeat(scores, weights), [0.1, 0.9]), rel=0.01)


def test_under_a_weight_role_the_weighted_share_is_covered():
    frame = made_up(2400, lambda frame: np.where(frame["x"] > 0.7, 4, 1))[["a", "b", "x", "y"]]
    frame["x"] = np.where(frame["x"] > 0.7, 8, 1)
    dataset, _, sure = tried(frame, roles={"x": "weight"}, split={"test_size": 0.5})
    judged = sure.judged(dataset, 0.9, on_test=True)
    weighted = np.average(judged.covered, weights=frame["x"][judged.predictions.rows])
    assert judged.overall.coverage == pytest.approx(weighted) and weighted == pytest.approx(0.9, abs=0.03)
    assert judged.covered.mean() > 0.94


@pytest.mark.parametrize("role", [None, "group", "time"])
@pytest.mark.parametrize(
    "cv",
    [{"folds": 2}, {"scheme": "holdout"}, {"scheme": "bootstrap", "rounds": 6}, {"folds": 3, "repeats": 2}],
    ids=str,
)
def test_every_scheme_keeps_groups_together_and_times_in_order(cv, role):
    frame = made_up(600, NOISES["x"])[["a", "b", "x", "y"]].assign(unit=np.arange(600) // 10)
    dataset, evaluation, sure = tried(frame, cv=cv, roles={"unit": role or "ignore"})
    held_out, judged = HeldOut(evaluation, dataset), sure.judged(dataset, 0.8)
    parts = pd.Series(held_out.parts).groupby(frame["unit"].to_numpy()[held_out.predictions.rows])
    assert judged.overall.coverage == pytest.approx(0.8, abs=0.1)
    assert len(set(judged.predictions.rows)) == judged.overall.rows
    assert role is None or (parts.nunique() == 1).all()
    assert role != "time" or (parts.first().is_monotonic_increasing and len(sure.folds) == held_out.parts.max())


def test_leaving_one_out_gives_intervals():
    dataset, _, sure = tried(made_up(30)[["a", "y"]], cv={"scheme": "leave_one_out"})
    assert sure.calibration.rows == 24 == sure.judged(dataset, 0.8).overall.rows


def with_actuals(outcome, change):
    return replace(outcome, predictions=replace(outcome.predictions, actual=change(outcome.predictions.actual)))


@pytest.mark.parametrize("roles", [{}, {"day": "time"}], ids=str)
def test_no_row_has_a_say_in_its_own_bounds_nor_a_later_or_a_test_row_in_any(roles):
    dataset, evaluation, sure = tried(made_up(600, NOISES["x"]), roles=roles)
    changed = [with_actuals(fold, lambda y: 9 * y) for fold in evaluation.folds]
    folds = [*evaluation.folds[:3], changed[3], (changed if roles else evaluation.folds)[4]]
    other = sureness(replace(evaluation, folds=tuple(folds)), dataset)
    np.testing.assert_array_equal(other.folds[-2].bounds(0.9), sure.folds[-2].bounds(0.9))
    assert (other.folds[-1].bounds(0.9) != sure.folds[-1].bounds(0.9)).all()
    other = sureness(replace(evaluation, test=with_actuals(evaluation.test, lambda y: 9 * y)), dataset)
    assert other.calibration == sure.calibration


def test_error_bars_are_wilsons_and_widen_where_groups_miss_together():
    random = np.random.default_rng(0)
    frame = made_up(800, lambda frame: 0.1)[["a", "b", "kind", "y"]].assign(unit=np.arange(800) // 20)
    frame["y"] += random.normal(size=40)[frame["unit"]]
    dataset, _, sure = tried(frame, roles={"unit": "ignore"})
    judged = sure.judged(dataset, 0.8)
    kinds = frame["kind"].to_numpy()[judged.predictions.rows]
    for row in judged.by_segment(dataset.table.column("kind")).itertuples():
        own = judged.covered[kinds == row.segment]
        assert (row.low, row.high) == pytest.approx(proportion_confint(own.sum(), len(own), method="wilson"))
    dataset, _, sure = tried(frame, roles={"unit": "group"})
    grouped = sure.judged(dataset, 0.8).overall
    assert grouped.high - grouped.low > 3 * (judged.overall.high - judged.overall.low)


@pytest.mark.parametrize(
    ("edges", "fields"),
    [([0, 2], {}), ([0, 2], {"model": {"kind": "ridge"}}), ([1], {"model": {"kind": "logistic", "threshold": 0.15}})],
    ids=["probabilities", "decision scores", "threshold"],
)
def test_sets_cover_at_the_level_and_hold_the_predicted_class(edges, fields):
    frame = made_up(2400, lambda frame: 2)[["a", "b", "y"]]
    frame["y"] = np.array(list("pqr"))[np.digitize(frame["y"], edges)]
    dataset, _, sure = tried(frame, split={"test_size": 0.5}, **fields)
    judged = sure.judged(dataset, 0.9, on_test=True)
    assert judged.overall.coverage == pytest.approx(0.9, abs=0.025) and 1 < judged.overall.size < len(edges) + 1
    least = sure.judged(dataset, 0.1, on_test=True)
    assert (least.sizes == 1).all() and (least.bounds.argmax(axis=1) == least.predictions.predicted).all()


def test_one_wild_row_leaves_the_other_intervals_as_they_were():
    dataset, evaluation, sure = tried(made_up(800, NOISES["x"]))
    wild = with_actuals(evaluation.folds[0], lambda y: np.array([1e30, *y[1:]]))
    other = sureness(replace(evaluation, folds=(wild, *evaluation.folds[1:])), dataset)
    before, after = (each.judged(dataset, 0.9, on_test=True).overall.size for each in (sure, other))
    assert after == pytest.approx(before, rel=0.05)


def test_odd_columns_and_exact_answers_give_finite_bounds():
    frame = made_up(300)
    odd = {"same": 1.5, "tiny": frame["x"] * 1e-310, "huge": (frame["x"] - 0.5) * 1e300, "inf": [np.inf, 1, 2] * 100}
    frame = frame[["kind"]].assign(**odd, y=frame["kind"].map({"u": 0.5, "v": 1.5, "w": 7}))
    steps = [{"kind": "drop_columns", "columns": ["tiny", "huge"]}]
    dataset, evaluation, sure = tried(frame, task="regression", model={"kind": "tree"}, steps=steps)
    assert sure.judged(dataset, 0.9).overall.coverage == 1 and sure.judged(dataset, 0.9).overall.size == 0
    folds = [with_actuals(fold, lambda y: y + (np.arange(len(y)) % 9 == 0) * y) for fold in evaluation.folds]
    judged = sureness(replace(evaluation, folds=tuple(folds)), dataset).judged(dataset, 0.95)
    assert np.isfinite(judged.bounds).all() and judged.overall.coverage > 0.9
