"""The search strategies. Each proposes candidates to an objective, and goes on from their merits."""

import math
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from sklearn.model_selection import ParameterGrid, ParameterSampler

from core.errors import FoldwiseError
from core.recipe.search import Range, Search, Space, Strategy
from core.tuning.space import Candidate, Dimension, counts, distribution, points, settled

MOST_CANDIDATES = 10_000
MOST_HALVINGS = 100
_DRAWS, _TPE_DRAWS, _HALVING_DRAWS = 20, 32, 200
_TPE_AT_ONCE = 4


class Objective(Protocol):
    def __call__(self, candidates: Sequence[Candidate], rows: int | None = None) -> list[float]:
        """Each one's merit, higher being better, on all the rows or on so many."""


@dataclass(frozen=True)
class Plan:
    search: Search
    spaces: tuple[Space, ...]
    dimensions: dict[str, Dimension]
    seed: int
    rows: int
    fewest_rows: int
    """What gives every fold two rows of each class."""

    def grid(self, spaces: Sequence[Space] | None = None) -> list[Candidate]:
        grids = [
            {path: points(axis, self.dimensions[path]) for path, axis in each.items()} for each in spaces or self.spaces
        ]
        _check_candidates("The grid has", sum(math.prod(map(len, each.values())) for each in grids))
        return list(ParameterGrid(grids))

    def drawn(self, count: int) -> list[Candidate]:
        laws = [
            {path: distribution(axis, self.dimensions[path]) for path, axis in each.items()} for each in self.spaces
        ]
        if not any(isinstance(axis, Range) for each in self.spaces for axis in each.values()):
            size = sum(math.prod(map(len, each.values())) for each in laws)
            if size > sys.maxsize:
                raise FoldwiseError(
                    f"The lists have over {sys.maxsize:.0e} combinations. Give a range in place of one."
                )
            count = min(count, size)
        found = []
        for draw in ParameterSampler(laws, count, random_state=self.seed):
            space = next(each for each in self.spaces if each.keys() == draw.keys())
            found.append({path: settled(value, space[path], self.dimensions[path]) for path, value in draw.items()})
        return found


def _check_candidates(what: str, count: int) -> None:
    if count > MOST_CANDIDATES:
        raise FoldwiseError(
            f"{what} {count:,} candidates, and the limit is {MOST_CANDIDATES:,}. "
            "Use fewer values, or a strategy that draws them."
        )


def _grid(plan: Plan, objective: Objective) -> None:
    objective(plan.grid())


def _random(plan: Plan, objective: Objective) -> None:
    objective(plan.drawn(plan.search.candidates or _DRAWS))


def _halving_grid(plan: Plan, objective: Objective) -> None:
    _halve(plan, objective, plan.grid(), None)


def _halving_random(plan: Plan, objective: Objective) -> None:
    """As scikit-learn's, but on a large table it starts with more rows, not with thousands of candidates."""
    affordable = max(plan.rows // plan.fewest_rows, 1)
    count = plan.search.candidates or min(affordable, _HALVING_DRAWS)
    _halve(plan, objective, plan.drawn(count), plan.fewest_rows if count == affordable else None)


def _halve(plan: Plan, objective: Objective, candidates: list[Candidate], first: float | None) -> None:
    factor = plan.search.factor
    needed = 1 + math.floor(math.log(len(candidates), factor))
    first = min(first or max(plan.fewest_rows, plan.rows // factor ** (needed - 1)), plan.rows)
    if (turns := min(needed, 1 + math.floor(math.log(plan.rows // first, factor)))) > MOST_HALVINGS:
        raise FoldwiseError(f"Halving would take {turns:,} rounds, and the limit is {MOST_HALVINGS}. Raise the factor.")
    for turn in range(turns):
        merits = objective(candidates, min(int(factor**turn * first), plan.rows))
        candidates = [candidates[i] for i in np.argsort(merits)[-math.ceil(len(candidates) / factor) :]]


def _tpe(plan: Plan, objective: Objective) -> None:
    import optuna

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=plan.seed))

    def suggested(trial: Any, name: str, axis: Any, dimension: Dimension) -> Any:
        if isinstance(axis, Range) and counts(axis, dimension):
            return trial.suggest_int(name, math.ceil(axis.low), max(int(axis.high), math.ceil(axis.low)), log=axis.log)
        if isinstance(axis, Range):
            return trial.suggest_float(name, axis.low, axis.high, log=axis.log)
        places = list(range(len(axis)))
        return axis[
            trial.suggest_int(name, 0, places[-1]) if dimension.numeric else trial.suggest_categorical(name, places)
        ]

    def candidate(trial: Any) -> Candidate:
        which = trial.suggest_categorical("space", list(range(len(plan.spaces))))
        axes = plan.spaces[which].items()
        return {path: suggested(trial, f"{which} {path}", axis, plan.dimensions[path]) for path, axis in axes}

    for left in range(draws(plan.search), 0, -_TPE_AT_ONCE):
        trials = [study.ask() for _ in range(min(left, _TPE_AT_ONCE))]
        for trial, merit in zip(trials, objective([candidate(each) for each in trials]), strict=True):
            study.tell(trial, *([merit] if np.isfinite(merit) else [None, optuna.trial.TrialState.FAIL]))


def draws(search: Search) -> int:
    return search.candidates or _TPE_DRAWS


def _coarse_to_fine(plan: Plan, objective: Objective) -> None:
    """The grid, then twice a finer one between the winner's neighbours."""
    spaces = list(plan.spaces)
    plan.grid()  # the limit is on all spaces together
    for turn in range(3):
        grids = [(space, each) for space in spaces for each in plan.grid([space])]
        space, best = grids[int(np.argmax(objective([each for _, each in grids])))]
        around: Space = {
            path: _around(best[path], axis, plan.dimensions[path], 5 - 2 * turn) for path, axis in space.items()
        }
        spaces = [around]


def _around(best: Any, axis: Any, dimension: Dimension, count: int) -> list[Any]:
    numbers = sorted(value for value in points(axis, dimension) if is_number(value))
    if not dimension.numeric or not is_number(best) or len(numbers) < 2:
        return [best]
    log = (axis.log if isinstance(axis, Range) else dimension.log) and numbers[0] > 0
    at, finer = numbers.index(best), [best]
    for neighbour in {*numbers[max(at - 1, 0) : at + 2]} - {best}:
        low, high = sorted((best, neighbour))
        finer += points(Range(low=low, high=high, log=log, points=max(count // 2 + 2, 3)), dimension)
    return sorted(set(finer))


def _greedy(plan: Plan, objective: Objective) -> None:
    """Each parameter in turn, with the others held, until a round changes nothing."""
    axes = [len(points(axis, plan.dimensions[path])) for space in plan.spaces for path, axis in space.items()]
    _check_candidates("A round has", sum(axes))
    for space in plan.spaces:
        values = {path: points(axis, plan.dimensions[path]) for path, axis in space.items()}
        best = {path: each[len(each) // 2 if plan.dimensions[path].numeric else 0] for path, each in values.items()}
        for _ in range(3):
            before = best
            for path, each in values.items():
                candidates = [best, *(best | {path: value} for value in each)]
                best = candidates[int(np.argmax(objective(candidates)))]
            if best == before:
                break


def is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


@dataclass(frozen=True)
class Method:
    label: str
    help: str
    run: Callable[[Plan, Objective], None]
    draws: bool = False


METHODS: dict[Strategy, Method] = {
    "grid": Method("Grid", "Tries every combination. Thorough, and best for two or three parameters.", _grid),
    "random": Method("Random", "Draws candidates. It covers many parameters better than a grid does.", _random, True),
    "halving_grid": Method(
        "Halving, on a grid", "Starts every combination on few rows, and gives the better ones more.", _halving_grid
    ),
    "halving_random": Method(
        "Halving, at random", "Starts many draws on few rows, and gives the better ones more.", _halving_random, True
    ),
    "tpe": Method("TPE (Optuna)", "Draws more often where the scores so far were good.", _tpe, True),
    "coarse_to_fine": Method("Coarse to fine", "A grid, then two finer ones around the winner.", _coarse_to_fine),
    "greedy": Method("Greedy", "One parameter at a time. Few fits, but blind to how parameters act together.", _greedy),
}
