"""A search's trials, finished or so far, and what they say."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from core.errors import FoldwiseError
from core.evaluation.choosing import leads, picked_by_the_others, record_of
from core.evaluation.comparison import adopting
from core.evaluation.evaluate import shown
from core.evaluation.metrics import METRICS, Scores, Spread, is_called_for, label_of, why_no_value
from core.evaluation.yardstick import USUAL, Yardstick
from core.models.catalog import chosen_model
from core.phrases import counted, figure, listed, quoted
from core.pipeline.columns import all_unique
from core.pipeline.target import Target
from core.recipe.params import Number
from core.recipe.recipe import Recipe
from core.recipe.search import Range
from core.tuning.space import Candidate
from core.tuning.strategies import Plan, is_number

ALLOWING = (
    "To allow for the choice, each fold judges the candidate that the other folds would pick. "
    "Nested cross-validation and the test rows are stricter still."
)


@dataclass(frozen=True)
class TrialResult:
    number: int
    """In the order proposed, which settles ties."""
    params: Candidate
    recipe: Recipe = field(repr=False)
    rows: int
    scores: dict[str, Spread] = field(repr=False)
    seconds: float
    error: str | None
    parts: tuple[Scores, ...] = field(default=(), repr=False)
    """With a single fold, the scores on parts of it."""

    def on(self, fold: int) -> Scores:
        return self.parts[fold] if self.parts else {name: each.folds[fold] for name, each in self.scores.items()}

    def by_fold(self, metric: str) -> tuple[float, ...]:
        return Spread(tuple(part[metric] for part in self.parts)).folds or self.scores[metric].folds


@dataclass(frozen=True)
class Searched:
    plan: Plan
    metric: str
    trials: tuple[TrialResult, ...]
    notes: tuple[str, ...] = ()
    yardstick: Yardstick = USUAL

    @property
    def label(self) -> str:
        return label_of(self.metric, self.yardstick)

    @property
    def _tabled(self) -> list[str]:
        return [name for name in self.best.scores if is_called_for(name, self.yardstick, self.metric)]

    def why_no_value(self) -> str | None:
        spoiled = sum(trial.scores[self.metric].spoiled for trial in self.trials)
        return why_no_value(self.metric, self.yardstick, f"in {counted(spoiled, 'trial')}") if spoiled else None

    @property
    def finalists(self) -> list[TrialResult]:
        """Those that worked, on as many rows as any did."""
        working = sorted((trial for trial in self.trials if not trial.error), key=lambda trial: trial.number)
        most = max((trial.rows for trial in working), default=0)
        return [trial for trial in working if trial.rows == most]

    @property
    def best(self) -> TrialResult:
        return self.best_by(self.metric)

    def best_by(self, metric: str) -> TrialResult:
        if not self.finalists:
            reason = next((trial.error for trial in self.trials), "None was finished.")
            raise FoldwiseError(f"No candidate worked. {reason}")
        return max(self.finalists, key=lambda trial: METRICS[metric].merit(trial.scores[metric].mean))

    @cached_property
    def optimism(self) -> Scores:
        """For each metric, how much better the winner does on each fold than the other folds' pick."""
        best, finalists = self.best, self.finalists
        picks = picked_by_the_others(METRICS[self.metric].sign * np.array([t.by_fold(self.metric) for t in finalists]))
        fair = [finalists[pick].on(fold) for fold, pick in enumerate(picks)]
        return leads([best.on(fold) for fold in range(len(picks))], fair)

    @property
    def estimate(self) -> float:
        """The winner's score, allowing for its having been picked."""
        return self.best.scores[self.metric].mean - self.optimism[self.metric]

    def adopted_by(self, recipe: Recipe, target: Target) -> Recipe:
        """With the winner, and the record by which its scores allow for the search."""
        model = chosen_model(self.best.recipe.model, target.task)
        searched = [path.removeprefix("model.") for path in self.best.params if path.startswith("model.")]
        return adopting(recipe, self.best.recipe).but(tuned=record_of(target, model, searched, self.optimism))

    @cached_property
    def labels(self) -> dict[str, str]:
        """What the pages call each path."""
        names = all_unique(
            (dimension.label for dimension in self.plan.dimensions.values()), ("Trial", "Rows", "Seconds")
        )
        return dict(zip(self.plan.dimensions, names, strict=True))

    def show(self, path: str, value: Any) -> str:
        if is_number(value):
            return figure(value)
        param = self.plan.dimensions[path].param
        return param.show(param.normal(value)) if param.allows(value) else str(value)

    def described(self, params: Candidate) -> str:
        return ", ".join(f"{self.labels[path]} = {self.show(path, value)}" for path, value in params.items())

    def sentence(self, recipe: Recipe | None = None) -> str:
        """Beside the scores of a `recipe`, it says if those are at another threshold."""
        best, label = self.best, self.label
        found = f"Of {counted(len(self.trials), 'trial')}, the best {label} is {shown(self.estimate)}"
        found += self.yardstick.weighing
        if (plain := shown(best.scores[self.metric].mean)) != shown(self.estimate):
            found += f", allowing for its having been picked ({plain} without)"
        found += f". The winner has {quoted(self.described(best.params), 300)}."
        if recipe and recipe.threshold != (cut := best.recipe.threshold):
            found += f" The search cut at {'the usual threshold' if cut is None else f'{cut:g}'}, unlike the recipe."
        return found

    def table(self) -> pd.DataFrame:
        """The best first, and failures last."""
        others = [name for name in self._tabled if name != self.metric and not METRICS[name].average]
        numeric = {path: all(is_number(t.params.get(path, 0)) for t in self.trials) for path in self.plan.dimensions}

        def row(trial: TrialResult) -> dict[str, Any]:
            params = {path: v if numeric[path] else self.show(path, v) for path, v in trial.params.items()}
            own = trial.scores[self.metric]
            return {
                "Trial": trial.number,
                **{label: params.get(path) for path, label in self.labels.items()},
                self.label: own.mean,
                "± spread": own.std,
                "Rows": trial.rows,
                "Seconds": trial.seconds,
                **{label_of(name, self.yardstick): trial.scores[name].mean for name in others},
            }

        merit = METRICS[self.metric].merit
        ranked = sorted(
            self.trials, key=lambda t: (bool(t.error), -t.rows, -merit(t.scores[self.metric].mean), t.number)
        )
        return pd.DataFrame(map(row, ranked))

    def failures(self) -> pd.DataFrame:
        failed = [(t.number, self.described(t.params), t.error) for t in self.trials if t.error]
        return pd.DataFrame(failed, columns=["Trial", "Parameters", "Reason"])

    def winners(self) -> pd.DataFrame:
        """Which candidate each metric would pick."""
        picked = {name: self.best_by(name) for name in self._tabled}
        return pd.DataFrame(
            {
                "Metric": label_of(name, self.yardstick),
                "Best score": trial.scores[name].mean,
                "Trial": trial.number,
                "Parameters": self.described(trial.params),
                "The same winner": trial.scores[name].mean == self.best.scores[name].mean,
            }
            for name, trial in picked.items()
            if not np.isnan(trial.scores[name].mean)
        )

    def edge_warning(self) -> str | None:
        edges = [path for path, value in self.best.params.items() if is_number(value) and self._on_edge(path, value)]
        if not edges:
            return None
        named = listed(self.labels[path] for path in edges)
        return f"The winner lies on the edge of the range of {named}. A better value may lie beyond."

    def _on_edge(self, path: str, value: float) -> bool:
        param, axes = self.plan.dimensions[path].param, [space[path] for space in self.plan.spaces if path in space]
        ends = [end for axis in axes for end in ((axis.low, axis.high) if isinstance(axis, Range) else axis)]
        numbers: list[Any] = sorted(filter(is_number, ends))
        if not isinstance(param, Number) or len(set(numbers)) < 2 or value in (param.low, param.high):
            return False
        scale: Any = np.log if numbers[0] > 0 and any(getattr(axis, "log", param.log) for axis in axes) else float
        place = (scale(value) - scale(numbers[0])) / (scale(numbers[-1]) - scale(numbers[0]))
        margin = 1e-9 + (0.03 if any(isinstance(axis, Range) for axis in axes) else 0)
        return place < margin or (place > 1 - margin and None not in ends)

    def to_data(self) -> dict[str, Any]:
        """What `metrics.json` has under `search`."""

        def known(trial: TrialResult) -> float | None:
            return mean if np.isfinite(mean := trial.scores[self.metric].mean) else None

        trials = sorted(self.trials, key=lambda trial: trial.number)
        return {
            "kind": self.plan.search.kind,
            "metric": self.metric,
            "best_params": self.best.params,
            "best_score": known(self.best),
            "estimate": self.estimate if np.isfinite(self.estimate) else None,
            "trials": [{"params": t.params, "score": known(t), "rows": t.rows, "error": t.error} for t in trials],
            "notes": list(filter(None, [ALLOWING, self.edge_warning(), *self.notes])),
        }
