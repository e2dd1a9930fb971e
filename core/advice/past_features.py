"""Which history features are worth having.

Many are screened cheaply, by how much of the recipe's out-of-fold errors they explain. Each that passes is then
cross-validated in the recipe, on top of those kept before it. The test rows have no say.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.errors import FoldwiseError
from core.evaluation.comparison import compare
from core.evaluation.engine import with_model
from core.evaluation.evaluate import evaluate, shown
from core.evaluation.metrics import METRICS, Spread, chosen_metric
from core.evaluation.predictions import Predictions
from core.evaluation.significance import corrected_gap, overlap
from core.evaluation.yardstick import judged_for
from core.explore.amounts import amounts_among
from core.phrases import counted
from core.pipeline.dataset import Dataset, split_table
from core.pipeline.looking_drafts import looking_draft, windows_of
from core.pipeline.table_phase import run_table_step
from core.progress import Progress, part_of, silent
from core.recipe.params import Params
from core.recipe.recipe import CrossValidation, Recipe, Step
from core.steps.catalog import STEPS
from core.table.table import Table

MOST_KEYS, _MOST_KEPT, _MOST_FAILED = 4, 6, 3
_BLOCKS, _BINS, _SHRINKING, _SURE = 10, 10, 20, 3


@dataclass(frozen=True)
class Kept:
    name: str
    step: Step
    score: Spread
    """With it, and with those kept before it."""


@dataclass(frozen=True)
class Suggested:
    tried: int
    metric: str
    without: Spread
    kept: tuple[Kept, ...]
    ratio: float

    def table(self) -> pd.DataFrame:
        """What each adds to those before it, and what all do together."""
        scores = [self.without, *(each.score for each in self.kept)]
        pairs = {each.name: (each.score, before) for each, before in zip(self.kept, scores, strict=False)}
        pairs |= {"All together": (scores[-1], self.without)} if len(self.kept) > 1 else {}
        rows = []
        for name, (having, lacking) in pairs.items():
            gap = corrected_gap(having, lacking, self.metric, self.ratio)
            rows.append((name, gap.verdict, gap.mean, gap.low, gap.high, having.mean, lacking.mean))
        return pd.DataFrame(rows, columns=["step", "verdict", "gain", "low", "high", "with it", "without it"])

    def sentence(self) -> str:
        tried = counted(self.tried, "history feature")
        if not self.kept:
            return f"None of {tried} measurably helps this model. Other keys, or another model, may find one."
        return (
            f"Of {tried}, {len(self.kept)} {'is' if len(self.kept) == 1 else 'are'} worth having: "
            f"{METRICS[self.metric].label} goes from {shown(self.without.mean)} to {shown(self.kept[-1].score.mean)}."
        )


def suggest_history(
    table: Table, recipe: Recipe, keys: list[str], delay: float, progress: Progress = silent
) -> Suggested:
    """From the table after the recipe's table steps. `delay` is how long the target takes to be known."""
    if not recipe.with_role("time"):
        raise FoldwiseError("This needs a time role, so that a feature is judged on later rows than it learned from.")
    dataset = split_table(table, recipe)
    recipe = with_model(recipe.bare(), dataset).with_threshold(None).but(cv=_with_several_folds(recipe.cv))
    first = evaluate(dataset, recipe, part_of(progress, 0, 0.15, "As it is: "))
    folds, ratio = [fold.predictions for fold in first.folds], overlap(dataset.folds(recipe.cv, []))
    errors, metric = _Errors(folds, len(dataset.schema.classes)), _judged_by(dataset, folds[0])
    lines, steps, binned = dataset.table.frame.index[errors.rows], dict[str, Step](), dict[str, np.ndarray]()
    asked = list(_candidates(table, dataset, recipe, keys, delay))
    for position, step in enumerate(asked):
        progress(0.15 + 0.2 * position / len(asked), f"Screening {position + 1} of {len(asked)}")
        with suppress(FoldwiseError):  # such as one that the recipe has already
            made = _with(table, recipe, step)[0]
            new = made.derivations[-1].name
            steps[new], binned[new] = step, _binned(made.frame[new].loc[lines])
    best, kept, turn = first.cv(metric), list[Kept](), 0
    while len(kept) < _MOST_KEPT and turn - len(kept) < _MOST_FAILED and (name := errors.best_explained(binned)):
        bins, (wider, more), turn = binned.pop(name), _with(table, recipe, steps[name]), turn + 1
        ends = (1 - 0.65 * 0.75**each for each in (turn - 1, turn))
        share = part_of(progress, next(ends), next(ends), f"Try {turn}, with {len(kept)} kept: ")
        score = compare(judged_for(split_table(wider, more), more), {"": more}, share).results[""].cv(metric)
        if corrected_gap(score, best, metric, ratio).verdict == "helps":
            errors.take_out(bins)
            table, recipe, best = wider, more, score
            kept.append(Kept(name, steps[name], score))
    return Suggested(len(steps), metric, first.cv(metric), tuple(kept), ratio)


def _with_several_folds(cv: CrossValidation) -> CrossValidation:
    return CrossValidation(folds=max(cv.folds, 5) if cv.scheme == "kfold" else 5)


def _judged_by(dataset: Dataset, found: Predictions) -> str:
    """For classes, a metric that moves with every score, as accuracy does not."""
    if dataset.needing_target().positive is not None:
        return "roc_auc"
    has_probabilities = found.scores is not None and found.probabilities
    return "log_loss" if has_probabilities else chosen_metric(None, dataset.needing_target())


def _with(table: Table, recipe: Recipe, step: Step) -> tuple[Table, Recipe]:
    recipe = recipe.but(table=(*recipe.table, step))
    return run_table_step(table, recipe, len(recipe.table), step), recipe


def _candidates(table: Table, dataset: Dataset, recipe: Recipe, keys: list[str], delay: float) -> Iterator[Step]:
    (time,), target, entry = recipe.with_role("time"), dataset.needing_target(), STEPS["history"]
    windows: list[float | None] = [*windows_of(table, time), None]
    made = {how.name for how in table.derivations if how.fetch}
    amounts = amounts_among(table, [name for name in dataset.types if name not in made and name != time])[:2]
    outcomes: list[Params] = [{"gives": "mean"}]
    if target.classes:
        common = np.argsort(-np.bincount(target.y[dataset.train]))[:3] if target.positive is None else [target.positive]
        outcomes = [{"gives": "share", "value": target.names[position]} for position in common]
    found: list[Params] = []
    for key in (*([name] for name in keys[:MOST_KEYS]), *([keys[:2]] if keys[1:] else []), []):
        own: Params = {"key": key, "time": time}
        found += [
            own | each | {"column": target.name, "days": days, "delay": delay} for each in outcomes for days in windows
        ]
        if not target.classes:
            found.append(own | {"gives": "last", "column": target.name, "delay": delay})
        if key:
            found += _of_rows(own, windows, amounts)
    for name, other in table.further.items():
        own = entry.resolve(looking_draft("history", table, recipe, name).params)
        if own["other_time"] or time in other.kinds:
            found += _of_rows(own, windows, amounts_among(other, [*other.kinds])[:3])
    for params in found:
        yield Step(kind="history", params=entry.changed(entry.resolve(params)))


def _of_rows(own: Params, windows: list[float | None], amounts: list[str]) -> Iterator[Params]:
    yield own | {"gives": "since_last", "days": None}
    yield from (own | {"days": days} for days in windows)
    for column in amounts:
        yield from (
            own | {"gives": gives, "column": column, "days": windows[len(windows) // 2]} for gives in ("mean", "sum")
        )


def _binned(values: pd.Series) -> np.ndarray:
    """Tenths by rank, and the gaps apart."""
    return np.nan_to_num(np.ceil(values.rank(pct=True).to_numpy() * _BINS)).astype(np.uint8)


class _Errors:
    """What the recipe's model gets wrong in the rows that validate it, in blocks of time."""

    def __init__(self, folds: list[Predictions], classes: int) -> None:
        pooled, errors = Predictions.pooled(folds), [_missed(each, classes) for each in folds]
        self.rows, self._left = pooled.rows, np.concatenate([each - each.mean(axis=0) for each in errors])
        self._weights = np.ones(len(self.rows)) if pooled.weights is None else pooled.weights / pooled.weights.mean()
        self._blocks = np.arange(len(self.rows)) * _BLOCKS // len(self.rows)

    def best_explained(self, binned: dict[str, np.ndarray]) -> str | None:
        """The feature that explains the most, of those whose gain stands out from its spread over the blocks."""
        gains = {name: self._gains(bins) for name, bins in binned.items()}
        sure = {
            name: each.mean() for name, each in gains.items() if each.mean() * _BLOCKS**0.5 > _SURE * each.std(ddof=1)
        }
        return max(sure, key=sure.__getitem__, default=None)

    def take_out(self, bins: np.ndarray) -> None:
        sums, counts = (each.sum(axis=0) for each in self._totals(bins))
        self._left = self._left - (sums / (counts + _SHRINKING))[bins]

    def _gains(self, bins: np.ndarray) -> np.ndarray:
        """For each block, the squared error that it saves by the other blocks' mean errors in each bin."""
        sums, counts = self._totals(bins)
        means = (sums.sum(axis=0) - sums) / (counts.sum(axis=0) - counts + _SHRINKING)
        return (2 * means * sums - counts * means**2).sum(axis=(1, 2))

    def _totals(self, bins: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """By block, bin and class."""
        cells, shape = self._blocks * (_BINS + 1) + bins, (_BLOCKS, _BINS + 1, -1)
        totals = [np.bincount(cells, self._weights * each, _BLOCKS * (_BINS + 1)) for each in (1, *self._left.T)]
        return np.column_stack(totals[1:]).reshape(shape), totals[0].reshape(shape)


def _missed(found: Predictions, classes: int) -> np.ndarray:
    if not classes:
        errors = found.actual - found.predicted
        return np.clip(errors, *np.quantile(errors, [0.01, 0.99]))[:, None]
    said = found.scores if found.probabilities and found.scores is not None else np.eye(classes)[found.predicted]
    return np.eye(classes)[found.actual] - said
