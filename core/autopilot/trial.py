"""One candidate, fitted on each fold."""

import pickle
import time
from collections.abc import Sequence
from dataclasses import astuple, dataclass, field, replace
from operator import add
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from sklearn.compose import TransformedTargetRegressor
from sklearn.dummy import DummyClassifier
from threadpoolctl import threadpool_limits

from core.autopilot.course import Course
from core.errors import FoldwiseError
from core.evaluation.engine import noting_warnings
from core.models.catalog import MODELS, needs_of
from core.phrases import duration, in_bytes
from core.pipeline.fitter import Fitter
from core.pipeline.flow import Flow
from core.pipeline.model import fit_model
from core.pipeline.table_phase import blaming
from core.portable.class_scores import class_scores
from core.progress import Progress, silent
from core.recipe.recipe import Member, Model

BEHIND = "It was far behind"
OVERRAN = "It would overrun"
_LADDER = np.unique(np.geomspace(10, 10_000, 21).round(-1).astype(int))
_WORTH_RACING, _FAR = 0.25, 0.1
_MOST_BYTES = 100 * 2**20


@dataclass(frozen=True)
class Candidate:
    preparation: str
    """What its steps are called."""
    member: Member

    @property
    def model(self) -> Model:
        return self.member.model

    def but(self, **changes: Any) -> "Candidate":
        """With another model's fields."""
        return replace(self, member=self.member.but(model=self.model.but(**changes)))

    def with_params(self, **params: Any) -> "Candidate":
        entry = MODELS[self.model.kind]
        return self.but(params=entry.changed(entry.resolve(self.model.params | params)))

    @property
    def rounds(self) -> int:
        """A booster's; otherwise 0."""
        entry = MODELS[self.model.kind]
        return entry.resolve(self.model.params)[entry.rounds] if entry.rounds else 0

    def with_rounds(self, rounds: int) -> "Candidate":
        name = MODELS[self.model.kind].rounds
        return self.with_params(**{name: int(rounds)}) if name else self


@dataclass(frozen=True)
class Cost:
    fit_seconds: float = 0
    """On one fold."""
    predict_seconds: float = 0
    """For 1,000 rows."""
    size: float = 0
    """Of the pickle, in bytes."""
    width: float = 0
    """The numbers that are stored for a row after the steps."""

    def __add__(self, other: "Cost") -> "Cost":
        return Cost(*map(add, astuple(self), astuple(other)))

    def __mul__(self, share: float) -> "Cost":
        return Cost(*(each * share for each in astuple(self)))


@dataclass(frozen=True, eq=False)
class Contender:
    """A candidate as it could be shipped. One fit of a booster gives several, which differ in their rounds."""

    candidate: Candidate
    answers: np.ndarray = field(repr=False)
    cost: Cost


@dataclass(frozen=True, eq=False)
class Trial:
    candidate: Candidate
    contenders: tuple[Contender, ...] = ()
    """The best first; none if there is a `problem`."""
    score: float = np.nan
    problem: str = ""
    seconds: float = 0
    ended: float = 0
    """In seconds from the start of the search."""
    blend_score: float = np.nan
    """Of the best blend at that moment."""

    @property
    def best(self) -> Contender:
        return self.contenders[0]


@dataclass(frozen=True)
class Order:
    candidate: Candidate
    seconds: float
    """What it may take."""
    leader: np.ndarray | None = field(default=None, repr=False)
    """The best model's loss in each row."""


def run_trial(course: Course, order: Order, progress: Progress = silent) -> Trial:
    start = time.perf_counter()
    try:
        with threadpool_limits(1), noting_warnings([]):
            contenders = _contenders(course, order, start)
        trial = Trial(order.candidate, contenders, course.judge.score(contenders[0].answers))
    except FoldwiseError as error:
        trial = Trial(order.candidate, problem=str(error))
    return replace(trial, seconds=time.perf_counter() - start)


def _contenders(course: Course, order: Order, start: float) -> tuple[Contender, ...]:
    """A booster's later folds stop at about twice the rounds that have been best so far."""
    judge, candidate = course.judge, order.candidate
    rounds = [*map(int, _LADDER[candidate.rounds * 0.85 > _LADDER]), candidate.rounds]
    answers = np.empty((len(rounds), *judge.guess.shape))
    losses, costs = np.empty((len(rounds), len(judge.rows))), []
    for fold, part in enumerate(judge.parts):
        began, done = time.perf_counter(), slice(part.stop)
        answers[: len(rounds), part], of_steps, of_model = _fitted(course, candidate, fold, rounds)
        costs.append([of_steps + of_model * ((each or 1) / (rounds[-1] or 1)) for each in rounds])
        losses[: len(rounds), part] = [judge.row_losses(each[part], part) for each in answers[: len(rounds)]]
        means = [judge.mean(each[done], done) for each in losses[: len(rounds)]]
        if not np.isfinite(means[best := int(np.argmin(np.nan_to_num(means, nan=np.inf)))]):
            raise FoldwiseError(f"{judge.label} has no value for its predictions.")
        if (size := costs[0][best].size) > min(_MOST_BYTES, course.room / 20):
            raise FoldwiseError(f"Its pickle would take {in_bytes(size)}.")
        left, took, longest = len(judge.parts) - fold - 1, time.perf_counter() - began, rounds[-1] or 1
        rounds = rounds[: best + (4 if fold == 0 else 3)]
        if left and (needed := time.perf_counter() - start + left * took * (rounds[-1] or 1) / longest) > order.seconds:
            raise FoldwiseError(f"{OVERRAN}: its folds need about {duration(needed)}.")
        if left and took > _WORTH_RACING and order.leader is not None:
            gain = max(judge.mean(judge.guess_losses[done] - order.leader[done], done), 0)
            if judge.least_gap(losses[best, done] - order.leader[done], done) > _FAR * gain:
                raise FoldwiseError(f"{BEHIND} after {fold + 1} of {len(judge.parts)} folds.")
    kept = [at for at in (best, best - 2, best + 2) if 0 <= at < len(rounds) and np.isfinite(means[at])]
    return tuple(
        Contender(
            candidate.with_rounds(rounds[at]),
            answers[at].copy(),
            replace(costs[0][at], fit_seconds=float(np.median([each[at].fit_seconds for each in costs]))),
        )
        for at in kept
    )


def _fitted(course: Course, candidate: Candidate, fold: int, rounds: Sequence[int]) -> tuple[list[Any], Cost, Cost]:
    """The answers after each number of rounds, and what the steps and the model cost."""
    flow, X, of_steps = _prepared(course, candidate, fold)
    start, model = time.perf_counter(), candidate.with_rounds(rounds[-1]).model
    fitted = fit_model(flow, model.but(sample=None), None, candidate.member.target_transform)[0]
    between = time.perf_counter()
    with blaming("The fitted model"):
        answers = _answers(fitted, model, X, rounds, len(flow.schema.classes))
    predicting, size = time.perf_counter() - between, 0 if fold else len(pickle.dumps(fitted, protocol=5))
    return answers, of_steps, Cost(between - start, predicting * min(1000 / X.shape[0], 1), size)


def _answers(fitted: Any, model: Model, X: Any, rounds: Sequence[int], classes: int) -> list[np.ndarray]:
    after_rounds = MODELS[model.kind].after_rounds
    if after_rounds is None or isinstance(fitted, DummyClassifier):
        return [class_scores(fitted, X, np.arange(classes)) if classes else fitted.predict(X)] * len(rounds)
    if isinstance(fitted, TransformedTargetRegressor):
        on_scale = after_rounds(fitted.regressor_, X, rounds)
        return [fitted.transformer_.inverse_transform(each.reshape(-1, 1)).ravel() for each in on_scale]
    found = list(after_rounds(fitted, X, rounds))
    return [each @ np.eye(classes)[fitted.classes_] for each in found] if classes else found


_PREPARED: WeakKeyDictionary[Course, dict[object, tuple[Flow, Any, Cost]]] = WeakKeyDictionary()
"""A worker's, for as long as it keeps the course."""


def _prepared(course: Course, candidate: Candidate, fold: int) -> tuple[Flow, Any, Cost]:
    """A fold's training rows and held-out rows after the candidate's steps, which many candidates share."""
    steps, model, known = candidate.member.steps, candidate.model, _PREPARED.setdefault(course, {})
    key = fold, model.sample, needs_of(model), *(step.model_dump_json() for step in steps)
    if (found := known.get(key)) is None:
        fitter, check = Fitter(course.dataset, course.training_rows(fold, model.sample)), course.folds[fold][1]
        start = time.perf_counter()
        flow = fitter.flow(course.recipe.but(steps=(*course.recipe.steps, *steps), model=model))
        between, X = time.perf_counter(), fitter.transformed(check)
        predicting = (time.perf_counter() - between) * min(1000 / len(check), 1)
        size, width = len(pickle.dumps(flow.parts, protocol=5)), max(X.size / len(check), len(course.types))
        found = flow, X, Cost(between - start, predicting, size, width)
        if sum(8 * (flow.X.size + X.size) for flow, X, _ in [*known.values(), found]) < course.room / 4:
            known[key] = found
    return found
