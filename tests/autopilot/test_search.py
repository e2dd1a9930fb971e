"""The autopilot's search, and the recipe that it ends with."""

import json
import time
from functools import partial

import numpy as np
import pandas as pd
import psutil
import pytest

import foldwise
from core.autopilot import course as courses
from core.autopilot import outcome, search
from core.autopilot.course import Course
from core.autopilot.outcome import concluded
from core.autopilot.portfolio import opening
from core.autopilot.preparations import preparations
from core.autopilot.search import autopilot
from core.autopilot.trial import Order, run_trial
from core.errors import FoldwiseError
from core.evaluation.engine import noting_warnings
from core.evaluation.evaluate import evaluate
from core.examples import EXAMPLES
from core.pipeline.check import try_recipe
from core.recipe.recipe import Recipe
from foldwise import _fit
from foldwise.cli import main
from tests.support import prepared, read, step

AMPLE = 3600


def rows_of(count=240, seed=0):
    """A straight line, a valley that no line finds, and columns of every kind, with gaps."""
    random = np.random.default_rng(seed)
    rows = pd.DataFrame(random.normal(size=(count, 3)).round(3), columns=["a", "b", "c"])
    rows["town"] = random.choice(list("pqrs"), count)
    signal = rows["a"] + 3 * (rows["b"].abs() > 0.7) + (rows["town"] == "p") + random.normal(0, 0.6, count)
    return rows.assign(
        a=rows["a"].mask(rows.index % 13 == 0),
        shop=[f"shop {each}" for each in random.integers(30, size=count)],
        day=pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(count), unit="D"),
        remark=[" ".join(random.choice(["late", "fine", "broken", "fast", "rude", "kind"], 7)) for _ in signal],
        w=random.integers(1, 4, count),
        amount=np.exp(signal / 2).round(3),
        big=np.where(signal > 2, "yes", "no"),
        band=pd.cut(signal, [-9, 0.5, 2.5, 9], labels=["low", "mid", "top"]).astype(str),
    )


ROWS = rows_of()
TABLE = read(ROWS, columns={"remark": {"kind": "text"}})


def ready(target, table=TABLE, roles=None, features=("a", "b", "c", "town"), **fields):
    unused = dict.fromkeys(set(table.kinds) - {*features, target}, "ignore")
    return prepared(table, target=target, roles=unused | (roles or {}), **{"cv": {"folds": 2}} | fields)


class Pieces(list):
    def __call__(self, share, doing):
        pass

    keep = list.append


QUANTILE = {"kind": "quantile", "params": {"quantile": 0.8}}
CASES = {
    "two classes": ("big", {}, "roc_auc"),
    "three classes in groups": ("band", {"roles": {"shop": "group"}}, "log_loss"),
    "a number in time, with weights": ("amount", {"roles": {"day": "time", "w": "weight"}}, "r2"),
    "a metric that needs a threshold": ("big", {"metric": "f1"}, "f1"),
    "each class alike": ("band", {"metric": "balanced_accuracy"}, "balanced_accuracy"),
    "a quantile": ("amount", {"model": QUANTILE}, "quantile_loss"),
    "a deviance": ("amount", {"model": {"kind": "tweedie", "params": {"power": 1.8}}}, "tweedie_deviance"),
}


@pytest.mark.parametrize("case", CASES)
def test_its_recipe_scores_as_the_search_said_with_no_search(case, here):
    target, fields, metric = CASES[case]
    dataset, made = ready(target, **fields)
    found = autopilot(dataset, made, AMPLE, most=4)
    assert found.metric == metric
    for pick in {each.recipe.to_json(): each for each in (found.best, found.simple)}.values():
        saved = Recipe.from_json(pick.applied_to(made).to_json())
        assert (saved.roles, saved.split, saved.cv, saved.search) == (made.roles, made.split, made.cv, None)
        evaluation = evaluate(dataset, saved)
        assert evaluation.label(metric) == found.label
        assert evaluation.cv(metric).mean == pytest.approx(pick.naive)
        assert evaluation.estimate(metric).mean == pytest.approx(pick.estimate)
        assert evaluation.baseline(metric).mean == pytest.approx(found.baseline)
    assert (found.best.recipe.threshold is not None) == (metric == "f1")


@pytest.mark.parametrize("target", ["amount", "big", "band"])
def test_each_preparation_works_on_columns_of_every_kind(target):
    dataset, made = ready(target, features=("a", "b", "town", "shop", "day", "remark"))
    course = Course.of(dataset, made, AMPLE)
    ways = preparations(course)
    assert len(ways) >= 6
    for steps in ways.values():
        with noting_warnings([]):
            assert try_recipe(dataset, made.but(steps=steps)).steps
    assert {each.model.kind for each in opening(course, ways)} >= {"boosting", "extra_trees", "forest", "neural_net"}


def test_it_tunes_and_blends_to_beat_the_suggested_recipe(here):
    dataset, made = ready("big")
    course = Course.of(dataset, made, AMPLE)
    opened = len(opening(course, preparations(course)))
    found = autopilot(dataset, made, AMPLE, most=opened + 6)
    assert len({(each.model, each.preparation, each.settings) for each in found.entries}) > opened
    assert found.has_signal and len(found.best.recipe.members) > 1
    assert sum(each.weight for each in found.entries) == pytest.approx(1)
    plain = evaluate(dataset, made.but(steps=[step("scale")])).test.scores["roc_auc"]
    assert evaluate(dataset, found.best.recipe).test.scores["roc_auc"] > plain + 0.05
    assert found.simple.recipe.model.kind != "logistic"


def test_it_never_touches_the_test_rows_and_a_dropped_column_stays_out(here):
    dataset, made = ready("amount", features=("a", "b", "c", "big"), steps=[step("drop_columns", ["big"]), step("pca")])
    spoiled = ROWS.copy()
    spoiled.loc[dataset.test, ["amount", "a", "b"]] = [1000, np.nan, 1e6]
    other = ready("amount", read(spoiled), features=("a", "b", "c", "big"))[0]
    one, two = (autopilot(each, made, AMPLE, most=3).best for each in (dataset, other))
    assert (one.recipe.model, one.estimate) == (two.recipe.model, two.estimate)
    assert one.recipe.steps[0] == made.steps[0] and made.steps[1] not in one.recipe.steps


def test_a_stopped_search_is_concluded_from_what_it_had_published(here):
    dataset, made = ready("big")
    found = autopilot(dataset, made, AMPLE, most=3, progress=(pieces := Pieces()))
    again = concluded(Course.of(dataset, made, AMPLE), pieces)
    assert (again.best.recipe, again.best.estimate) == (found.best.recipe, found.best.estimate)
    assert len(concluded(Course.of(dataset, made, AMPLE), pieces[:1]).entries) == 1


def test_known_folds_give_the_same_evaluation(here, monkeypatch):
    monkeypatch.setattr(outcome, "_SLOW", 0)
    dataset, made = ready("band", cv={"folds": 3})
    best = autopilot(dataset, made, AMPLE, most=3).best
    quick, whole = (evaluate(dataset, best.recipe, explain=True, known=known) for known in (best.folds, ()))
    assert (len(quick.shuffled), len(whole.shuffled)) == (1, 3)
    assert quick.cv("log_loss").folds == pytest.approx(whole.cv("log_loss").folds)
    assert quick.test.scores == whole.test.scores


def test_a_long_table_gets_growing_samples_and_says_so(here, monkeypatch):
    monkeypatch.setattr(courses, "_CELLS_A_SECOND", 1)
    monkeypatch.setattr(courses, "_JUDGED_ROWS", 500)
    monkeypatch.setattr("core.autopilot.moves.opening", lambda *given: opening(*given)[:1])
    dataset, made = ready("amount", read(rows_of(15_000)[["a", "b", "shop", "amount"]]), {"shop": "group"}, ["a", "b"])
    course, pieces = Course.of(dataset, made, AMPLE), Pieces()
    found = autopilot(dataset, made, AMPLE, most=3, progress=pieces)
    assert [trial.candidate.model.sample for trial in pieces[:2]] == [1000, 4000]
    assert found.notes[0].startswith("Only 3 models finished. More time")
    assert "samples" in found.notes[1] and "1,000 held-out rows in 1 fold" in found.notes[2]
    small, large, groups = course.training_rows(0, 1000), course.training_rows(0, 4000), dataset.structure.groups
    assert set(small) < set(large) and set(groups[large]).isdisjoint(groups[course.judge.rows])


def test_little_memory_means_fewer_workers_and_rows(monkeypatch):
    course = Course.of(*ready("amount", read(rows_of(8000)[["a", "b", "amount"]]), features=["a", "b"]), AMPLE)
    monkeypatch.setattr(courses, "memory", lambda: 64 * 2**30)
    assert course.workers > 8 and course.first_rows is None
    monkeypatch.setattr(courses, "memory", lambda: 16 * 2**20)
    assert course.workers == 1 and course.first_rows < course.rows


def test_a_column_of_many_levels_reaches_the_boosters_as_codes_whose_rows_take_little_room():
    rows = rows_of(3000)[["a", "amount"]].assign(street=[f"s{at % 300}" for at in range(3000)])
    course = Course.of(*ready("amount", read(rows), features=["a", "street"]), AMPLE)
    boosters = [each.with_rounds(10) for each in opening(course, preparations(course)) if each.model.kind == "boosting"]
    assert boosters[0].preparation == "target codes" and "plain columns" in {each.preparation for each in boosters}
    assert run_trial(course, Order(boosters[0], AMPLE)).best.cost.width == 2


def test_a_trial_ends_early_if_it_would_overrun_or_is_far_behind(monkeypatch):
    course = Course.of(*ready("amount"), AMPLE)
    first = opening(course, preparations(course))[0]
    assert run_trial(course, Order(first, 1e-9)).problem.startswith("It would overrun")
    monkeypatch.setattr("core.autopilot.trial._WORTH_RACING", 0)
    own = course.judge.row_losses(run_trial(course, Order(first, AMPLE)).best.answers)
    assert not run_trial(course, Order(first, AMPLE, own)).problem
    assert run_trial(course, Order(first, AMPLE, own / 100)).problem == "It was far behind after 1 of 2 folds."


def troubled(course, order, progress=None):
    """For a real worker."""
    if order.candidate.model.kind == "neural_net":
        time.sleep(AMPLE)
    if order.candidate.model.kind == "forest":
        psutil.Process().kill()
    return run_trial(course, order)


@pytest.mark.slow
def test_a_candidate_that_hangs_or_kills_its_worker_is_listed_and_skipped(monkeypatch):
    def some(*given):
        by_kind = {each.model.kind: each for each in reversed(opening(*given))}
        return [by_kind[kind] for kind in ("logistic", "neural_net", "forest", "boosting")]

    def order(candidate, *given):
        return Order(candidate, 0 if candidate.model.kind == "neural_net" else AMPLE)

    monkeypatch.setattr("core.autopilot.moves.opening", some)
    monkeypatch.setattr(search, "run_trial", troubled)
    monkeypatch.setattr(search, "Order", order)
    monkeypatch.setattr(search, "_GRACE", 0.5)
    before = {each.pid for each in psutil.Process().children() if "popen_loky" in " ".join(each.cmdline())}
    problems = {each.model: each.problem for each in autopilot(*ready("big"), AMPLE, most=4).entries}
    assert problems["Logistic regression"] is problems["Histogram boosting"] is None
    assert "it was stopped after" in problems["Neural net"] and "ended before it finished" in problems["Random forest"]
    assert {each.pid for each in psutil.Process().children() if "popen_loky" in " ".join(each.cmdline())} <= before


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--auto", "0.0001"], "too short to fit one model on this table. Give it 10 seconds or more"),
        (["--auto", "0"], "must be a number of seconds above 0"),
        (["--auto", "nan"], "must be a number of seconds above 0"),
        (["--auto", "10", "--steps-only"], "cannot go with the steps only"),
    ],
)
def test_a_budget_that_will_not_do_gets_one_clear_line(flags, message, here, tmp_path, capsys):
    ROWS[["a", "b", "big"]].to_csv(tmp_path / "t.csv", index=False)
    assert main(["fit", str(tmp_path / "t.csv"), "--target", "big", "--out", str(tmp_path / "out"), *flags]) == 2
    said = capsys.readouterr().err
    assert message in said and said.count("\n") == 1


def test_the_command_prints_findings_first_and_its_recipe_refits_to_the_same_model(here, monkeypatch, tmp_path, capsys):
    before = []

    def short(*given, **named):
        before.append(capsys.readouterr().out)
        return autopilot(*given, most=3, **named)

    monkeypatch.setattr(_fit, "autopilot", short)
    (file := tmp_path / "t.csv").write_bytes(EXAMPLES["churn"].content())
    (given := tmp_path / "r.json").write_text(
        EXAMPLES["churn"].recipe().but(cv={"folds": 2}).to_json(), encoding="utf-8"
    )
    fit = ["fit", str(file), "--no-verify", "--recipe"]
    out = tmp_path / "auto"
    assert main([*fit, str(given), "--auto", str(AMPLE), "--out", str(out)]) == 0
    assert "Finding (target_leak)" in before[0] and "The autopilot tried 3 models" in capsys.readouterr().out
    metrics = json.loads((out / "metrics.json").read_bytes())
    auto = metrics["auto"]
    assert "target_leak" in [each["kind"] for each in metrics["findings"]]
    assert auto["estimate"] == pytest.approx(metrics["estimate"][auto["metric"]]["mean"])
    assert auto["estimate"] <= auto["naive"] and auto["seconds"] > 0 and len(auto["leaderboard"]) == 3
    assert Recipe.from_data(auto["simplest"]["recipe"]).model.members == ()
    assert "<h3>Autopilot</h3>" in (out / "report.html").read_text(encoding="utf-8")

    assert main([*fit, str(out / "recipe.json"), "--out", str(tmp_path / "again")]) == 0
    first, second = (
        foldwise.load(tmp_path / name).pipeline.predict_proba(pd.read_csv(file)) for name in ("auto", "again")
    )
    assert len(before) == 1 and first == pytest.approx(second)


def test_on_noise_python_is_told_that_there_is_no_signal(here, monkeypatch):
    monkeypatch.setattr(_fit, "autopilot", partial(autopilot, most=3))
    noise = ROWS[["b", "c"]].assign(y=np.random.default_rng(1).choice(["no", "yes"], len(ROWS)))
    with pytest.warns(UserWarning, match="found no signal"):
        model = foldwise.fit(noise, target="y", auto=AMPLE, verify=False)
    assert model.metrics["auto"]["signal"] is False and not model.recipe.members
    with pytest.raises(FoldwiseError, match="number of seconds"):
        foldwise.fit(noise, target="y", auto=True)
