"""What to try next: the opening, then more rows for the leaders, and their neighbours in settings and steps."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from core.autopilot import preparations as ways
from core.autopilot.blending import Shares
from core.autopilot.course import Course
from core.autopilot.portfolio import opening, scales, suiting
from core.autopilot.trial import OVERRAN, Candidate, Contender, Trial
from core.models.catalog import MODELS

_PENALTIES = (0.0003, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100, 300, 1000, 3000)
_LEAVES, _LEAF_ROWS = (2, 3, 4, 6, 10, 16, 31, 63, 127), (2, 5, 10, 20, 40, 80, 160)
_COLUMNS, _L2 = (0.05, 0.1, 0.2, 0.35, 0.6, 1.0), (0, 1, 5, 20, 80)
_FOREST = {"min_samples_leaf": (1, 2, 4, 8, 16, 32), "max_features": (0.1, 0.2, 0.35, 0.6, 0.9)}
_LADDERS: dict[str, Mapping[str, Sequence[float]]] = {
    "logistic": {"C": _PENALTIES},
    **{kind: {"alpha": _PENALTIES} for kind in ("ridge", "poisson", "gamma", "tweedie")},
    **{
        kind: {"alpha": (0.0003, 0.001, 0.002, 0.005, 0.01, 0.02, 0.05)}
        for kind in ("penalised_linear", "penalised_logistic")
    },
    "boosting": {
        "max_leaf_nodes": _LEAVES,
        "min_samples_leaf": _LEAF_ROWS,
        "max_features": _COLUMNS,
        "l2_regularization": _L2,
    },
    "forest": _FOREST,
    "extra_trees": _FOREST,
    "neural_net": {"alpha": _PENALTIES, "hidden_layer_sizes": (32, 64, 128)},
    "lightgbm": {
        "num_leaves": _LEAVES,
        "min_child_samples": _LEAF_ROWS,
        "colsample_bynode": _COLUMNS,
        "reg_lambda": _L2,
    },
    "xgboost": {"max_depth": (1, 2, 3, 4, 6, 8, 10), "colsample_bynode": _COLUMNS, "reg_lambda": _L2},
    "catboost": {"max_depth": (2, 4, 6, 8), "reg_lambda": (1, 3, 10, 30)},
}
_SMOOTH, _FOR_TREES = (ways.SCALED, ways.EVENED, ways.RANKS, ways.SPLINES), (ways.RAW, ways.TARGET_CODES, ways.COUNTS)
_GROWTH, _DRAWS, _MOST_ROUNDS = 4, 60, 3000
_OPENING_SHARE = 0.6
"""Of the budget. On samples it is half of that, since they must grow."""


class Moves:
    def __init__(self, course: Course) -> None:
        self._course, self._steps = course, ways.preparations(course)
        self._waiting, self._scales = opening(course, self._steps), scales(course)
        self._seen: set[str] = set()
        self._random = np.random.default_rng(course.dataset.schema.seed)

    def next(self, trials: Sequence[Trial], shares: Shares, left: float) -> Candidate | None:
        """None if nothing new fits into the seconds that are `left`. A slow opening has to give way."""
        opened, later = self._opening(trials), [self._grown(shares, left), self._tuned(trials, shares, left)]
        spent = 1 - left / self._course.seconds
        gives_way = spent > (_OPENING_SHARE / 2 if self._course.first_rows else _OPENING_SHARE)
        for each in chain(*later, opened) if gives_way else chain(opened, self._shrunk(trials), *later):
            if candidate := self._if_new(each):
                return candidate
        return next(filter(None, map(self._if_new, self._shrunk(trials))), None)

    def _if_new(self, candidate: Candidate) -> Candidate | None:
        suited = suiting(self._course, candidate)
        if suited is None or (key := suited.member.model_dump_json()) in self._seen:
            return None
        self._seen.add(key)
        return suited

    def _opening(self, trials: Sequence[Trial]) -> Iterator[Candidate]:
        """Once a booster was still gaining at its last round, the others learn faster."""
        faster = any(trial.contenders and _cut_short(trial.best, trials) for trial in trials)
        while self._waiting:
            each = self._waiting.pop(0)
            yield each.with_params(learning_rate=2 * _rate(each)) if faster and each.rounds else each

    def _shrunk(self, trials: Sequence[Trial]) -> Iterator[Candidate]:
        for trial in (each for each in trials if each.problem.startswith(OVERRAN)):
            if (rows := min(trial.candidate.model.sample or self._course.rows, self._course.rows) // _GROWTH) >= 500:
                yield trial.candidate.but(sample=int(round(rows, -2)))

    def _grown(self, shares: Shares, left: float) -> Iterator[Candidate]:
        """A member gets its share of what a fit of the blend may take."""
        course = self._course
        for each, share in shares.items():
            if (sample := each.candidate.model.sample) is None:
                continue
            longer = 1.5 if each.candidate.rounds else 1
            seconds = min(course.fit_seconds * max(share, 0.25), 0.7 * left / len(course.folds))
            times = (seconds / (each.cost.fit_seconds * longer)) ** (1 / MODELS[each.candidate.model.kind].growth)
            rows = min(sample * (min(times, _GROWTH) // 1), course.most_rows(each.cost.width))
            if rows >= min(2 * sample, course.rows):
                grown = each.candidate.with_rounds(min(int(each.candidate.rounds * longer), _MOST_ROUNDS))
                yield grown.but(sample=None if rows >= course.rows else int(rows))

    def _tuned(self, trials: Sequence[Trial], shares: Shares, left: float) -> Iterator[Candidate]:
        """A member is varied as often as its share, for each second that this takes."""
        if not shares:
            return
        members = list(shares)
        odds = np.array([(share + 0.05) / each.cost.fit_seconds**0.5 for each, share in shares.items()])
        for at in self._random.choice(len(members), _DRAWS, p=odds / odds.sum()):
            parent = members[at]
            candidate = self._varied(parent, _cut_short(parent, trials))
            longer = max(candidate.rounds / (parent.candidate.rounds or 1), 1)
            if parent.cost.fit_seconds * longer * len(self._course.folds) < left:
                yield candidate

    def _varied(self, parent: Contender, cut_short: bool) -> Candidate:
        """One or two things differ."""
        candidate, kind = parent.candidate, parent.candidate.model.kind
        params, ladders = MODELS[kind].resolve(candidate.model.params), _LADDERS[kind]
        others = [way for way in (_FOR_TREES if MODELS[kind].splits_values else _SMOOTH) if way in self._steps]
        options = [*ladders, *(["steps"] if others[1:] else []), *(["scale"] if self._scales else [])]
        options += ["native_categories"] if kind == "boosting" and "categorical" in self._course.types.values() else []
        options += ["loss"] if kind == "boosting" and self._course.judge.metric == "mae" else []
        for what in self._random.choice(options, min(int(self._random.integers(1, 3)), len(options)), replace=False):
            if what == "steps":
                way = self._another(others, candidate.preparation)
                candidate = Candidate(way, candidate.member.but(steps=self._steps[way]))
            elif what == "scale":
                scale = self._another([None, *self._scales], candidate.member.target_transform)
                candidate = replace(candidate, member=candidate.member.but(target_transform=scale))
            elif what in ladders:
                candidate = candidate.with_params(**{what: self._beside(ladders[what], params[what])})
            else:
                both = ("squared_error", "absolute_error") if what == "loss" else (False, True)
                candidate = candidate.with_params(**{what: self._another(both, params[what])})
        return self._with_room(candidate, parent, cut_short) if candidate.rounds else candidate

    def _with_room(self, booster: Candidate, parent: Contender, cut_short: bool) -> Candidate:
        """With rounds to spare. One that was still gaining learns faster if it cannot learn longer."""
        rate, rounds = _rate(booster), booster.rounds
        room = self._course.fit_seconds / 2 / parent.cost.fit_seconds
        if rounds <= 60 and room > 4 and rate > 0.02:
            rate, rounds = rate / 2, rounds * 2
        elif cut_short and room < 2:
            rate = min(rate * 1.5, 0.3)
        rounds = min(int(round(rounds * float(np.clip(room, 1, 2)), -1)), _MOST_ROUNDS)
        return booster.with_params(learning_rate=round(rate, 4)).with_rounds(rounds)

    def _another(self, options: Sequence[Any], present: Any) -> Any:
        others = [each for each in options if each != present]
        return others[self._random.integers(len(others))]

    def _beside(self, ladder: Sequence[float], value: float) -> float:
        lower, higher = [each for each in ladder if each < value], [each for each in ladder if each > value]
        return self._another([*lower[-1:], *higher[:1]], value)


def _rate(booster: Candidate) -> float:
    return MODELS[booster.model.kind].resolve(booster.model.params)["learning_rate"]


def _cut_short(contender: Contender, trials: Sequence[Trial]) -> bool:
    """Whether it is a booster with all the rounds that its trial had."""
    return any(
        contender in trial.contenders and contender.candidate.rounds == trial.candidate.rounds > 0 for trial in trials
    )
