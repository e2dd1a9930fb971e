"""What scoring has seen so far: unseen levels, drift, and how right it was. Its size does not grow with the rows."""

from collections import Counter
from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy.stats import chi2

from core.evaluation.evaluate import shown
from core.evaluation.metrics import METRICS, Scores, is_called_for, label_of, score, why_no_value
from core.evaluation.predictions import Predictions
from core.evaluation.yardstick import USUAL, Yardstick, with_yardstick
from core.explore.distribution import ANOTHER_PERIOD, MOVED, SHIFTED
from core.export.schema import MOST_LEVELS, BundleSchema
from core.export.scoring.periods import Period
from core.phrases import counted, figure, listed, quoted
from core.pipeline.target import Target
from core.recipe.recipe import Recipe, Task

MOST_JUDGED = 500_000
_MOST_NAMED, _MOST_NOTES = 1000, 100


class Tally:
    def __init__(self, schema: BundleSchema, periods: Mapping[str, Period], recipe: Recipe | None = None) -> None:
        self.yardstick, self._headline = (Yardstick.of(recipe), recipe.metric) if recipe else (USUAL, None)
        self._weightless = 0
        self.schema, self.rows, self.unread, self.unlabelled = schema, 0, 0, 0
        self.first_problem, self._first_unread = "", 0
        self._notes: dict[str, bool] = {}
        self._bins: dict[str, np.ndarray] = {}
        self._periods, self._outside = periods, {name: np.zeros(2, int) for name in periods}
        self._unseen: dict[str, Counter[str]] = {}
        self._strangers: Counter[str] = Counter()
        self._far: Counter[str] = Counter()
        self._judged: Predictions | None = None
        self._share, self._random = 1.0, np.random.default_rng(0)

    def note(self, text: str, routine: bool = False) -> None:
        if len(self._notes) < _MOST_NOTES:
            self._notes[text] = routine

    def routine(self) -> tuple[str, ...]:
        """Those of the warnings that only say how the file was read, and hold no doubt."""
        return tuple(text for text, routine in self._notes.items() if routine)

    def count(self, typed: pd.DataFrame, problems: pd.Series) -> None:
        """From the rows that could be read, and each row's problem if it has one."""
        if len(found := problems.dropna()) and not self.unread:
            self.first_problem, self._first_unread = found.iloc[0], self.rows + found.index[0] + 1
        self.rows, self.unread = self.rows + len(problems), self.unread + len(found)
        for name, column in self.schema.columns.items():
            if column.shares:
                self._bins[name] = self._bins.get(name, 0) + column.binned(typed[name])
            if period := self._periods.get(name):
                self._outside[name] += period.outside(typed[name])
            if column.span:
                low, high = column.span
                far = np.abs(typed[name] - (low + high) / 2) > 1.5 * (high - low)
                self._far[name] += int((far & (typed[name] < period.start) if period else far).sum())
            if column.levels is not None and len(column.levels) < MOST_LEVELS:
                unseen = typed[name][~typed[name].isin(column.levels)].value_counts()
                self._strangers[name] += int(unseen.sum())
                both = self._unseen.get(name, Counter()) + Counter(unseen.head(_MOST_NAMED).to_dict())
                self._unseen[name] = Counter(dict(both.most_common(_MOST_NAMED)))

    def judge(self, found: Predictions) -> None:
        """Past `MOST_JUDGED` rows it keeps a random share of them. A row without a usable weight does not count."""
        if found.weights is not None:
            usable = np.isfinite(found.weights) & (found.weights >= 0)
            self._weightless += int((~usable).sum())
            found = found.taking(usable & (found.weights > 0))
        found = found.taking(self._random.random(len(found.rows)) < self._share)
        self._judged = Predictions.pooled([self._judged, found]) if self._judged else found
        while len(self._judged.rows) > MOST_JUDGED:
            self._judged = self._judged.taking(self._random.random(len(self._judged.rows)) < 0.5)
            self._share /= 2

    def scores(self) -> Scores:
        """Those worth showing."""
        about = self.schema.target
        if about is None or self._judged is None or not len(self._judged.rows):
            return {}
        task: Task = "classification" if about.names else "regression"
        target = Target(about.name, task, self._judged.actual, about.names, about.names, about.positive)
        found = score(self._judged, with_yardstick(target, self.yardstick))
        return {name: value for name, value in found.items() if is_called_for(name, self.yardstick, self._headline)}

    @property
    def _weighing(self) -> str:
        if self.yardstick.weight is None or self._judged is None:
            return ""
        return ", unweighted" if self._judged.weights is None else self.yardstick.weighing

    def score_table(self) -> pd.DataFrame:
        scores = {name: value for name, value in self.scores().items() if not METRICS[name].average}
        found = [(label_of(name, self.yardstick), value) for name, value in scores.items()]
        return pd.DataFrame(found, columns=["Metric", f"On this file{self._weighing}"]).replace(np.inf, np.nan)

    def verdict(self) -> str | None:
        if not (scores := self.scores()) or self._judged is None:
            return None
        main = ", ".join(
            f"{name} {shown(value)}" + (f" ({level})" if (level := self.yardstick.level(name)) else "")
            for name, value in list(scores.items())[:6]
            if not METRICS[name].average
        )
        return (
            f"On {'a sample of ' * (self._share < 1)}{counted(len(self._judged.rows), 'row')} with a known "
            f"target{self._weighing}: {main}."
        )

    def drift(self) -> pd.DataFrame:
        """Each column's population stability index, less what chance gives on so few rows; the largest first."""
        rows = []
        for name, counts in self._bins.items():
            before = np.array(self.schema.columns[name].shares)
            index, calm = _stability_index(before, counts), "stable"
            if period := self._periods.get(name):
                calm = ANOTHER_PERIOD if index >= SHIFTED else calm
                index = _stability_index(*period.rebinned(before, counts, self._outside[name]))
            verdict = "moved" if index >= MOVED else "shifted a little" if index >= SHIFTED else calm
            rows.append((name, index, verdict, before[-1], counts[-1] / counts.sum()))
        table = pd.DataFrame(rows, columns=["column", "index", "verdict", "missing in training", "missing here"])
        return table.sort_values("index", ascending=False, kind="stable", ignore_index=True)

    def warnings(self) -> tuple[str, ...]:
        """What was found in the rows, and then how they were read."""
        said = []
        if self.unread:
            said.append(
                f"{self.unread:,} of {counted(self.rows, 'row')} could not be read, and got a reason under "
                f"“problem” in place of an answer. The first is data row {self._first_unread:,}: {self.first_problem}."
            )
        for name, levels in self._unseen.items():
            if levels:
                named = listed(level for level, _ in levels.most_common())
                said.append(
                    f"{quoted(name)} has levels that training never saw, in "
                    f"{counted(self._strangers[name], 'row')}: {named}."
                )
        for name, rows in (+self._far).items():
            low, high = map(figure, self.schema.columns[name].span or ())
            said.append(
                f"{quoted(name)} lies far outside its training range, {low} to {high}, in {counted(rows, 'row')}."
            )
        if self.unlabelled:
            said.append(
                f"{counted(self.unlabelled, 'row')} with a missing or unknown target did not count in the scores."
            )
        said += self._about_the_scores()
        drift = self.drift()
        if self.rows - self.unread >= 30 and len(moved := drift["column"][drift["index"] >= MOVED]):
            said.append(
                f"These columns have moved from the training data, so the scores may not hold: {listed(moved)}."
            )
        return (*said, *self._notes)

    def _about_the_scores(self) -> list[str]:
        said, weight = [], self.yardstick.weight
        if weight is not None and self._judged and self._judged.weights is None:
            said.append(f"The file has no column {quoted(weight)}, so its scores are unweighted, unlike the model's.")
        if self._weightless:
            said.append(
                f"{counted(self._weightless, 'row')} with a missing, negative or unreadable weight in {quoted(weight)} "
                "did not count in the scores."
            )
        if self._judged and self._judged.scores is None:
            spoiled = [name for name, value in self.scores().items() if value == np.inf and METRICS[name].special]
            said += [why_no_value(name, self.yardstick, "on this file") for name in spoiled]
        return said


def _stability_index(before: np.ndarray, counts: np.ndarray) -> float:
    used = (before > 0) | (counts > 0)
    old, new = before[used].clip(1e-4), (counts[used] + 5 * before[used].clip(1e-4)) / (counts.sum() + 5)
    chance = chi2.isf(0.001, max(used.sum() - 1, 1)) / counts.sum()
    return max(float((new - old) @ np.log(new / old)) - chance, 0)
