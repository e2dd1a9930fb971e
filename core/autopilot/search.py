"""The search: keeping every worker busy with a trial until the budget is spent."""

import time
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from core.autopilot.blending import Field, Shares, blended
from core.autopilot.course import Course
from core.autopilot.moves import Moves
from core.autopilot.outcome import Found, concluded
from core.autopilot.trial import OVERRAN, Order, Trial, run_trial
from core.evaluation.evaluate import shown
from core.jobs.crew import Crew, Errand
from core.phrases import counted, duration
from core.pipeline.dataset import Dataset
from core.progress import Progress, publish, silent
from core.recipe.recipe import Recipe

_TO_CONCLUDE = 0.04
"""Of the budget."""
_GRACE, _TICK = 4, 0.02
_FEWEST_TRIALS, _TRIALS_A_SECOND = 30, 1


class _Started(NamedTuple):
    errand: Errand
    order: Order
    at: float


def autopilot(
    dataset: Dataset, recipe: Recipe, seconds: float, most: int | None = None, progress: Progress = silent
) -> Found:
    """It publishes each `Trial`, from which `concluded` makes the result of a search that was stopped.

    It ends early after the `most` trials, since more would only fit the folds' noise.
    """
    start, course = time.perf_counter(), Course.of(dataset, recipe, seconds)
    search = _Search(course, start, most or _FEWEST_TRIALS + int(_TRIALS_A_SECOND * seconds), progress)
    with Crew(course, course.workers, warm=[run_trial.__module__]) as crew:
        if order := search.next_order():  # here, while the workers start
            search.record(run_trial(course, order))
        search.keep_busy(crew)
    progress(1 - _TO_CONCLUDE, "Allowing for the choice")
    return replace(concluded(course, search.trials), seconds=search.now)


class _Search:
    def __init__(self, course: Course, start: float, most: int, progress: Progress) -> None:
        self.trials: list[Trial] = []
        self._course, self._start, self._orders_left, self._progress = course, start, most, progress
        self._end = course.seconds - min(course.seconds * _TO_CONCLUDE, 10)
        self._moves, self._shares = Moves(course), Shares()
        self._leader: np.ndarray | None = None
        self._score = np.nan

    @property
    def now(self) -> float:
        return time.perf_counter() - self._start

    def next_order(self) -> Order | None:
        left = self._end - self.now
        if left <= 0 or not self._orders_left or not (candidate := self._moves.next(self.trials, self._shares, left)):
            return None
        self._orders_left -= 1
        return Order(candidate, min(left, self._course.seconds / 2), self._leader)

    def keep_busy(self, crew: Crew) -> None:
        running: list[_Started] = []
        while self.now < self._end:
            while len(running) < crew.size and (order := self.next_order()):
                running.append(_Started(crew.submit(run_trial, order), order, self.now))
            if not running:
                return
            if over := self._first_over(running):
                running = [each for each in running if each is not over]
                self.record(self._trial_of(over))
        for each in running:
            self.record(self._trial_of(each))

    def _first_over(self, running: list[_Started]) -> _Started | None:
        """Waits for one that has ended or is overdue, until the search ends."""
        told = -1
        while (now := self.now) < self._end:
            for each in running:
                if not each.errand.active or now > each.at + each.order.seconds + _GRACE:
                    return each
            if int(now) > told:
                told, best = (
                    int(now),
                    f", {self._course.judge.label} {shown(self._score)} so far" if self._shares else "",
                )
                self._progress(now / self._course.seconds, f"{counted(len(self.trials), 'model')} tried{best}")
            time.sleep(_TICK)
        return None

    def _trial_of(self, started: _Started) -> Trial:
        errand, took = started.errand, self.now - started.at
        if errand.active:
            errand.cancel()
            return Trial(
                started.order.candidate, problem=f"{OVERRAN}: it was stopped after {duration(took)}.", seconds=took
            )
        return Trial(started.order.candidate, problem=errand.error, seconds=took) if errand.error else errand.result

    def record(self, trial: Trial) -> None:
        judge = self._course.judge
        if trial.contenders:
            losses = judge.row_losses(trial.best.answers)
            if self._leader is None or judge.mean(losses) < judge.mean(self._leader):
                self._leader = losses
            self._shares = Field.of(judge, [*self.trials, trial], self._course.fit_seconds).blend()
            self._score = judge.score(blended(self._shares))
        self.trials.append(trial := replace(trial, ended=self.now, blend_score=self._score))
        publish(self._progress, trial)
