"""How often each of the user's columns survives the recipe's steps across the folds."""

import pandas as pd

from core.evaluation.engine import noting_warnings
from core.pipeline.dataset import Dataset
from core.pipeline.stages import fit_steps
from core.progress import Progress, silent
from core.recipe.recipe import Recipe


def times_chosen(dataset: Dataset, recipe: Recipe, progress: Progress = silent) -> pd.DataFrame:
    """A column counts as chosen in a fold if anything made from it is left there, such as one of its levels."""
    folds, counts = dataset.folds(recipe.cv, []), pd.Series(0, list(dataset.types))
    with noting_warnings([]):
        for done, (train, _) in enumerate(folds):
            progress(done / len(folds), f"Fold {done + 1} of {len(folds)}")
            flow = fit_steps(dataset, recipe, train)
            columns = flow.following(flow.plan.all_numeric()).columns
            counts += counts.index.isin(set().union(*(columns.ancestors[name] for name in columns.types)))
    table = pd.DataFrame({"column": counts.index, "chosen in": counts.to_numpy(), "of folds": len(folds)})
    return table.sort_values("chosen in", ascending=False, kind="stable", ignore_index=True)
