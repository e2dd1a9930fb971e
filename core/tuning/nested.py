"""Nested cross-validation: the whole search runs inside each outer fold, so its score is fair."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from core.errors import FoldwiseError
from core.evaluation.comparison import Comparison, with_each_model
from core.evaluation.engine import CvResult, FoldResult, Request, fit_and_score, pool_for, with_model
from core.evaluation.evaluate import baseline_scores
from core.evaluation.significance import overlap
from core.evaluation.yardstick import USUAL, Yardstick, judged_for
from core.pipeline.dataset import Dataset
from core.progress import Progress, part_of, silent
from core.recipe.recipe import Recipe
from core.recipe.search import Search
from core.tuning.search import planned, search_on


@dataclass(frozen=True)
class Nested:
    comparison: Comparison
    metric: str
    winners: dict[str, list[str]]
    """What each outer fold's search chose."""
    yardstick: Yardstick = USUAL

    def chosen(self) -> pd.DataFrame:
        table = pd.DataFrame(self.winners)
        return table.set_axis(table.index + 1).reset_index(names="Outer fold")


def nested(
    dataset: Dataset, recipes: Mapping[str, Recipe], outer: int = 5, inner: int = 2, progress: Progress = silent
) -> Nested:
    """Each recipe has its own search. The outer folds, and the metric, are those of the first."""
    first, notes = next(iter(recipes.values())), list[str]()
    dataset = judged_for(dataset, first)
    plain = first.cv.but(scheme="kfold", repeats=1)
    folds, results = dataset.folds(plain.but(folds=outer), notes), {}
    winners: dict[str, list[str]] = {name: [] for name in recipes}
    with pool_for(dataset) as pool:
        for number, (name, recipe) in enumerate(recipes.items()):
            done = []
            for fold, (train, check) in enumerate(folds):
                at, pieces = number * len(folds) + fold, len(recipes) * len(folds)
                stretch = part_of(progress, at / pieces, (at + 1) / pieces, f"{name}, outer fold {fold + 1}: ")
                try:
                    found = search_on(
                        pool, dataset.within(train, check), recipe.but(cv=plain.but(folds=inner)), stretch
                    )
                    ((_, (result,)),) = pool.map(fit_and_score, [Request((found.best.recipe,), train, check)])
                    winners[name].append(found.described(found.best.params))
                    seconds = sum(trial.seconds for trial in found.trials)
                    done.append(FoldResult(result.scores, seconds=seconds, error=result.error))
                except FoldwiseError as error:
                    if len(recipes) == 1:
                        raise
                    winners[name].append("")
                    done.append(FoldResult(error=str(error)))
            results[name] = CvResult(recipe, tuple(done))
    notes += [f"{name} failed. {each.error}" for name, each in results.items() if each.error]
    baseline = tuple(baseline_scores(dataset.needing_target(), *fold) for fold in folds)
    comparison = Comparison(results, baseline, overlap(folds), tuple(notes))
    return Nested(comparison, planned(dataset, first).metric, winners, Yardstick.of(first))


def nested_with_others(
    dataset: Dataset, recipe: Recipe, kinds: Sequence[str], outer: int, inner: int, progress: Progress = silent
) -> Nested:
    """The recipe's own search, and the same strategy over each other model's default space."""
    own, search = (
        with_model(recipe, dataset).model,
        (recipe.search or Search()).but(metric=planned(dataset, recipe).metric),
    )
    assert own is not None
    recipes = with_each_model(dataset, recipe, list(dict.fromkeys([own.kind, *kinds])))
    searches = {
        name: each.but(search=search.but(space=()) if i else search) for i, (name, each) in enumerate(recipes.items())
    }
    return nested(dataset, searches, outer, inner, progress)
