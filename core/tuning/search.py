"""Running a recipe's search on its training rows."""

import time
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace

import numpy as np
from sklearn.utils import resample

from core.errors import FoldwiseError
from core.evaluation.choosing import scores_by_part
from core.evaluation.engine import cross_validate_each, pool_for
from core.evaluation.metrics import METRICS, chosen_metric, metrics_for
from core.evaluation.timing import Timing, timing
from core.evaluation.yardstick import Yardstick, judged_for, with_yardstick, yardstick_of
from core.jobs.pool import WORTH_STARTING, Pool, cores
from core.models.catalog import chosen_model, ensemble_size
from core.phrases import counted, duration
from core.pipeline.dataset import Dataset
from core.pipeline.fitter import family
from core.pipeline.schemes import comparable
from core.pipeline.splits import Fold
from core.progress import Progress, publish, silent
from core.recipe.recipe import Recipe
from core.recipe.search import Search
from core.tuning.results import Searched, TrialResult
from core.tuning.space import Candidate, applied, default_space, dimensions_of
from core.tuning.strategies import METHODS, Plan, draws


def planned(dataset: Dataset, recipe: Recipe) -> Searched:
    """The recipe's search, or the default one, checked and with no trial yet."""
    search, target, schema = recipe.search or Search(), dataset.needing_target(), dataset.schema
    spaces = search.space or (default_space(recipe, schema),)
    dimensions = {
        path: dimension for space in spaces for path, dimension in dimensions_of(space, recipe, schema).items()
    }
    if not all(spaces):
        raise FoldwiseError("The search varies nothing. Choose a parameter.")
    fewest = 2 * comparable(recipe.cv).folds * max(len(target.classes), 1)
    plan = Plan(
        search, spaces, dimensions, schema.seed if search.seed is None else search.seed, len(dataset.train), fewest
    )
    yardstick = Yardstick.of(recipe)
    metric = chosen_metric(search.metric or recipe.metric, with_yardstick(target, yardstick))
    return Searched(plan, metric, (), (), yardstick)


@dataclass(frozen=True)
class Estimate:
    candidates: int
    fits: int
    seconds: float
    exact: bool

    @property
    def sentence(self) -> str:
        about = "" if self.exact else "About "
        work = f"{counted(self.candidates, 'candidate')}, {counted(self.fits, 'fit')}"
        return f"{about}{work}, roughly {duration(self.seconds)}."


def estimate(dataset: Dataset, recipe: Recipe, pace: Timing | None = None) -> Estimate:
    plan, pace = planned(dataset, recipe).plan, pace or timing(dataset, recipe)
    recipes, folds = _rehearsed(dataset, recipe, plan), len(dataset.folds(comparable(recipe.cv), []))
    steps = {(each.model_dump_json(include={"steps"}), share) for each, share in recipes}
    task, work = dataset.needing_target().task, dict[tuple[str, float], float]()
    for each, share in recipes:  # of ensembles that differ only in size, the largest alone is fitted
        model = each.model or chosen_model(None, task)
        key = each.but(model=family(model)).digest(), share
        work[key] = max(work.get(key, 0), share * ensemble_size(model))
    fits = sum(work.values()) / ensemble_size(chosen_model(recipe.model, task))
    seconds = folds * (pace.steps * sum(share for _, share in steps) + pace.model * fits)
    seconds = min(seconds, seconds / cores() + WORTH_STARTING, plan.search.seconds or np.inf)
    exact = plan.search.kind in ("grid", "random")
    return Estimate(len({each.digest() for each, _ in recipes}), len(recipes) * folds, seconds, exact)


def _rehearsed(dataset: Dataset, recipe: Recipe, plan: Plan) -> list[tuple[Recipe, float]]:
    """What the strategy would try, each with its share of the rows, if scores came at random."""
    random = np.random.default_rng(0)
    found: dict[tuple[str, int | None], tuple[Candidate, float]] = {}

    def objective(candidates: Sequence[Candidate], rows: int | None = None) -> list[float]:
        keys = [(repr(sorted(params.items())), rows) for params in candidates]
        for key, params in zip(keys, candidates, strict=True):
            found.setdefault(key, (params, random.random()))
        return [found[key][1] for key in keys]

    if plan.search.kind == "tpe":
        objective(plan.drawn(draws(plan.search)))
    else:
        METHODS[plan.search.kind].run(plan, objective)
    bare = recipe.bare()
    tried = [
        (applied(bare, params, dataset.schema)[0], (rows or plan.rows) / plan.rows)
        for (_, rows), (params, _) in found.items()
    ]
    return list({(each.digest(), share): (each, share) for each, share in tried}.values())


def search(dataset: Dataset, recipe: Recipe, progress: Progress = silent) -> Searched:
    """Each trial is published as it ends, so that a cancelled search keeps those that did."""
    dataset = judged_for(dataset, recipe)
    with pool_for(dataset) as pool:
        return search_on(pool, dataset, recipe, progress)


def search_on(pool: Pool, dataset: Dataset, recipe: Recipe, progress: Progress = silent) -> Searched:
    """The pool may hold the same table with another split. Both are `judged_for` one recipe."""
    objective = _Objective(pool, dataset, recipe, progress)
    with suppress(_OutOfTime):
        METHODS[objective.plan.search.kind].run(objective.plan, objective)
    trials, notes = tuple(objective.trials.values()), tuple(dict.fromkeys(objective.notes))
    found = Searched(objective.plan, objective.metric, trials, notes, yardstick_of(dataset.needing_target()))
    why = found.why_no_value()
    if np.isnan(found.best.scores[found.metric].mean):
        raise FoldwiseError(why or f"{found.label} has no value for any candidate. Search by another metric.")
    return replace(found, notes=(*notes, why)) if why else found


class _OutOfTime(Exception):
    pass


class _Objective:
    def __init__(self, pool: Pool, dataset: Dataset, recipe: Recipe, progress: Progress) -> None:
        empty = planned(dataset, recipe)
        self.plan, self.metric, self.started = empty.plan, empty.metric, time.perf_counter()
        self.trials: dict[tuple[str, int], TrialResult] = {}
        self.notes: list[str] = []
        if recipe.threshold is not None:
            self.notes.append(
                f"Candidates of this model cut at its threshold, {recipe.threshold:g}, which moves metrics such "
                "as accuracy and F1. Choose the threshold afresh for the winner."
            )
        self._pool, self._dataset, self._recipe, self._progress = pool, dataset, recipe.bare(), progress
        self._folds, self._fits = dataset.folds(comparable(recipe.cv), self.notes), 0
        self._expected = len(_rehearsed(dataset, recipe, self.plan)) * len(self._folds)
        # Enough candidates in a piece of work to make up for fitting its steps, and few enough to see results come.
        self._batch = 1
        with suppress(FoldwiseError):  # the recipe as it stands may fail where its candidates work
            pace = timing(dataset, recipe)
            self._batch = int(np.clip(max(0.5, 10 * pace.steps) / pace.model, 1, 50))

    def __call__(self, candidates: Sequence[Candidate], rows: int | None = None) -> list[float]:
        size, keys = rows or self.plan.rows, []
        new: dict[tuple[str, int], tuple[Recipe, Candidate]] = {}
        for candidate in candidates:
            recipe, params = applied(self._recipe, candidate, self._dataset.schema)
            keys.append(key := (recipe.digest(), size))
            if key not in self.trials:
                new.setdefault(key, (recipe, params))
        if new:
            self._try(new, self._folds if rows is None else self._subsampled(rows / self.plan.rows))
        return [METRICS[self.metric].merit(self.trials[key].scores[self.metric].mean) for key in keys]

    def _try(self, new: dict[tuple[str, int], tuple[Recipe, Candidate]], folds: list[Fold]) -> None:
        keys, first = list(new), len(self.trials) + 1
        names = [metric.name for metric in metrics_for(self._dataset.needing_target())]

        def report(share: float, doing: str) -> None:
            fits, budget = self._fits + round(share * len(new) * len(folds)), self.plan.search.seconds or np.inf
            spent = time.perf_counter() - self.started
            if spent > budget and share < 1 and any(not trial.error for trial in self.trials.values()):
                self.notes.append(f"The time budget ended the search after {counted(len(self.trials), 'trial')}.")
                raise _OutOfTime
            self._progress(
                max(fits / self._expected, spent / budget), f"{fits:,} of {max(self._expected, fits):,} fits"
            )

        report(0, "")
        recipes = [recipe for recipe, _ in new.values()]
        results = cross_validate_each(self._pool, recipes, folds, report, self._batch, keep=len(folds) == 1)
        with closing(results):
            for i, result in results:
                scores = {name: result.cv(name) for name in names}
                (_, params), (_, rows) = new[keys[i]], keys[i]
                trial = TrialResult(first + i, params, result.recipe, rows, scores, result.seconds, result.error)
                if held_out := result.folds[0].predictions:
                    trial = replace(trial, parts=tuple(scores_by_part(held_out, self._dataset)))
                self.trials[keys[i]] = trial
                publish(self._progress, trial)
        self._fits += len(new) * len(folds)

    def _subsampled(self, share: float) -> list[Fold]:
        """As scikit-learn's halving does it."""

        def some(rows: np.ndarray) -> np.ndarray:
            return resample(rows, replace=False, random_state=self.plan.seed, n_samples=max(int(share * len(rows)), 1))

        return [(some(train), some(check)) for train, check in self._folds]


def with_suited_search(dataset: Dataset, recipe: Recipe) -> Recipe:
    """With its own search if that still suits its model, steps and target, and otherwise with the default space."""
    search = recipe.search or Search()
    for each in (search, search.but(space=()), search.but(space=(), metric=None)):
        try:
            found = planned(dataset, recipe.but(search=each))
            return recipe.but(search=each.but(space=found.plan.spaces, metric=found.metric))
        except FoldwiseError as error:
            failure = error
    raise failure
