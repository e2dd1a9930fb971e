"""Blending and the correction for the choice, on made-up answers whose true worth is known."""

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize_scalar
from scipy.special import expit
from scipy.stats import sem
from sklearn.metrics import log_loss, roc_auc_score

from core.autopilot import bootstrap
from core.autopilot.blending import MOST_MEMBERS, Field
from core.autopilot.course import Course
from core.autopilot.leaderboard import Entry
from core.autopilot.outcome import concluded
from core.autopilot.trial import Candidate, Contender, Cost, Trial
from core.figures.autopilot import over_time
from core.recipe.recipe import Member, Model
from tests.support import prepared, read


def course_of(y, roles=None, **columns):
    rows = pd.DataFrame({"x": np.arange(len(y)) % 7, "y": y, **columns})
    return Course.of(*prepared(read(rows), target="y", roles=roles or {}, split={"test_size": 0}), 60)


def trials_of(course, answers, kinds=None, seconds=None):
    """`answers` are for all rows, in the table's order."""
    found = []
    for at, each in enumerate(answers):
        own = each[course.judge.rows]
        own = np.column_stack([1 - own, own]) if course.judge.target.classes else own
        model = Model(kind=kinds[at] if kinds else "boosting", params={} if kinds else {"random_state": at})
        candidate = Candidate("plain columns", Member(model=model))
        contender = Contender(candidate, own, Cost(seconds[at] if seconds else 0.01))
        found.append(Trial(candidate, (contender,), course.judge.score(own)))
    return found


@pytest.fixture(autouse=True)
def _fewer_draws(monkeypatch):
    monkeypatch.setattr(bootstrap, "_MOST_DRAWS", 12)


def test_two_models_get_the_weights_that_minimise_the_log_loss():
    random = np.random.default_rng(0)
    truth = random.normal(0, 2, 2000)
    y = (random.random(2000) < expit(truth)).astype(int)
    one, other = expit(truth + random.normal(0, 1, 2000)), expit(truth + random.normal(0, 1.6, 2000))
    course = course_of(y)
    shares = Field.of(course.judge, trials_of(course, [one, other]), 10).blend()
    best = minimize_scalar(lambda share: log_loss(y, share * one + (1 - share) * other), bounds=(0, 1)).x
    assert list(shares.values()) == pytest.approx([best, 1 - best], abs=0.1)


def test_a_blend_has_few_members_and_is_quick_enough_to_fit():
    random = np.random.default_rng(0)
    course = course_of(y := random.normal(size=500).round(3))
    answers = y + random.normal(size=(15, 500))
    assert len(Field.of(course.judge, trials_of(course, answers), 10).blend()) == MOST_MEMBERS
    assert len(Field.of(course.judge, trials_of(course, answers, seconds=[4] * 15), 10).blend()) == 2
    assert len(Field.of(course.judge, trials_of(course, answers, seconds=[40] * 15), 10).blend()) == 1


def test_on_noise_the_winner_flatters_itself_and_the_estimate_does_not():
    found = []
    for seed in range(20):
        random = np.random.default_rng(seed)
        course = course_of(random.integers(2, size=250))
        found.append(concluded(course, trials_of(course, expit(random.normal(0, 0.2, (40, 250))))))
    assert np.mean([each.best.naive for each in found]) > 0.56
    assert np.mean([each.best.estimate for each in found]) == pytest.approx(0.5, abs=0.025)
    assert sum(each.has_signal for each in found) <= 1


def test_with_a_signal_the_estimate_is_nearer_to_the_score_on_new_rows():
    misses = []
    for seed in range(12):
        random = np.random.default_rng(seed)
        truth = random.normal(size=10_200)
        y, answers = (
            (random.random(10_200) < expit(1.5 * truth)).astype(int),
            expit(truth + random.normal(0, 2, (60, 10_200))),
        )
        course = course_of(y[:200])
        best = concluded(course, trials_of(course, answers)).best
        members = best.recipe.members or [Member(model=best.recipe.model)]
        blend = sum(each.weight * answers[each.model.params["random_state"], 200:] for each in members)
        misses.append(np.array([best.naive, best.estimate]) - roc_auc_score(y[200:], blend))
    naive, estimate = np.mean(misses, axis=0)
    assert naive > 0.03 and abs(estimate) < naive / 2


def test_the_simplest_model_is_offered_unless_it_is_measurably_worse():
    random = np.random.default_rng(0)
    truth = random.normal(size=600)
    course = course_of((truth + random.normal(size=600)).round(3))

    def offered(*noises):
        trials = trials_of(
            course, [truth + random.normal(0, each, 600) for each in noises], ["extra_trees", "boosting", "lasso"]
        )
        found = concluded(course, trials)
        return found.simple.recipe.model.kind, found.simple_will_do

    assert offered(0.05, 0.05, 0.06) == ("lasso", True)
    assert offered(0.05, 0.06, 0.8) == ("boosting", True)
    assert offered(0.9, 1.2, 1.2) == ("extra_trees", False)


def test_the_rows_of_a_group_count_as_one_when_a_gap_is_weighed():
    random, groups = np.random.default_rng(0), np.arange(400) // 20
    by_group, y = random.normal(0.2, 1, 20), random.normal(size=400).round(3)
    alone, grouped = course_of(y).judge, course_of(y, {"shop": "group"}, shop=groups).judge
    gaps = by_group[groups]
    assert by_group.mean() - alone.least_gap(gaps[alone.rows]) == pytest.approx(1.96 * sem(gaps), rel=0.2)
    assert by_group.mean() - grouped.least_gap(gaps[grouped.rows]) == pytest.approx(1.96 * sem(by_group), rel=0.1)


def test_one_wild_miss_does_not_excuse_a_worse_model():
    random = np.random.default_rng(0)
    truth = random.normal(size=600)
    course = course_of((truth + random.normal(0, 0.5, 600)).round(3))
    wild = truth + random.normal(0, 0.5, 600)
    wild[7] = 100
    found = concluded(course, trials_of(course, [truth, wild], ["boosting", "lasso"]))
    assert (found.simple.recipe.model.kind, found.simple_will_do) == ("boosting", True)


@pytest.mark.parametrize(("baseline", "axis"), [(0.5, "y2"), (0.83, "y"), (2.0, "y2")])
def test_a_far_baseline_does_not_flatten_the_chart(baseline, axis):
    listed = [Entry(1, "Ridge", "scaled", "", score, 0, 1, score, 1, 1, 1, None) for score in (0.84, 0.86)]
    line = over_time(listed, "ROC AUC", baseline, 60).figure.data[-1]
    assert (line.y, line.yaxis) == ((baseline, baseline), axis)
