"""Each feature's effect on a row's answer, for any fitted pipeline."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from core.errors import FoldwiseError
from core.evaluation.engine import noting_warnings
from core.explain.blends import Blender, Steps, through
from core.explain.shapley import Design, design
from core.phrases import counted, listed
from core.pipeline.table_phase import blaming
from core.portable.class_scores import class_scores, has_classes
from core.portable.selection.groups import source_of
from core.progress import Progress, silent
from core.steps.catalog import STEPS

MOST_FEATURES = 500
_CELLS_AT_ONCE, _BLENDS_AT_ONCE = 8_000_000, 60_000
_WORTH_A_PROBE = 8
"""From so many rows on, it pays to find out whether they can be blended after the steps."""
_BATCHES_A_PROBE = 30
"""That probe then takes no more memory than a batch."""


@dataclass(frozen=True)
class Effects:
    """For each row, the base and the effects add up to the answer."""

    effects: pd.DataFrame = field(repr=False)
    base: np.ndarray = field(repr=False)
    """The mean answer for the typical rows."""
    values: pd.DataFrame = field(repr=False)
    typical: pd.DataFrame = field(repr=False)
    measure: str
    """What an answer is: a prediction, or a class's probability or score."""
    of: np.ndarray = field(repr=False)
    """Whose it is, for each row: the target's name, or the class."""

    @property
    def answers(self) -> np.ndarray:
        return self.base + self.effects.to_numpy().sum(axis=1)

    def whose(self) -> list[str]:
        """The commonest first."""
        return pd.Series(self.of).value_counts().index.tolist()

    def only_of(self, name: str) -> "Effects":
        return self.taking(np.flatnonzero(self.of == name))

    def taking(self, rows: Sequence[int] | np.ndarray) -> "Effects":
        at = np.asarray(rows)
        effects, values = self.effects.iloc[at], self.values.iloc[at]
        return replace(self, effects=effects, base=self.base[at], values=values, of=self.of[at])


@dataclass(frozen=True)
class Explainer:
    steps: Steps
    """Fitted, from the typed features to what the model takes."""
    model: Any
    typical: pd.DataFrame
    names: Sequence[str]
    """Of the model's classes, or only the target's."""
    positive: int | None = None
    """The position of the class whose score is explained. Without one, it is each row's predicted class."""

    def explain(self, features: pd.DataFrame, rows: np.ndarray | None = None, progress: Progress = silent) -> Effects:
        """Of the rows at these positions, or of all. The others count only as neighbours to fill gaps from."""
        check_explainable(features.shape[1])
        rows = np.arange(len(features)) if rows is None else rows
        typical, done, found = _like(self.typical, features), 0, []
        with blaming("The pipeline"), noting_warnings([]):
            filled, partners, steps = self._with_gaps_filled(features, typical)
            feature, prepared = _features_of(filled, features), through(steps, partners)
            plan, bases = design(features.shape[1], len(typical)), self._scores(prepared).mean(axis=0)
            width = max(filled.shape[1], prepared.size // len(partners))
            at_once = max(min(_CELLS_AT_ONCE // width, _BLENDS_AT_ONCE) // len(plan.own), 1)
            for some in _in_parts(rows, _BATCHES_A_PROBE * at_once):
                for part in self._batches(Blender.of(filled.iloc[some], partners, feature, steps), plan, at_once):
                    found.append(part)
                    done += len(part[0])
                    progress(done / len(rows), f"{done:,} of {counted(len(rows), 'row')} explained")
        effects, classes = (np.concatenate(each) for each in zip(*found, strict=True))
        values, of = features.iloc[rows].reset_index(drop=True), np.array(self.names, dtype=object)[classes]
        return Effects(
            pd.DataFrame(effects, columns=features.columns), bases[classes], values, typical, self._measure, of
        )

    def explain_the_typical(self, like: pd.DataFrame) -> Effects:
        """In the types of some features. They have no neighbours, so their gaps are left to the later steps."""
        return replace(self, steps=_each_row_alone(self.steps)).explain(_like(self.typical, like))

    def centred(self, sets: int, features: pd.DataFrame, weights: np.ndarray | None) -> "Explainer":
        """Of so many sets of typical rows, with the one whose mean answer is nearest to that of these real rows."""
        size, best = len(self.typical) // sets, sets // 2
        # A step that refuses a made-up row says so when effects are asked for.
        with suppress(FoldwiseError), blaming("The pipeline"), noting_warnings([]):
            both = pd.concat([self.typical, features], ignore_index=True)
            made_up, real = np.split(self._scores(through(_each_row_alone(self.steps), both)), [len(self.typical)])
            gaps = made_up.reshape(sets, size, -1).mean(axis=1) - np.average(real, axis=0, weights=weights)
            best = int(np.abs(gaps).sum(axis=1).argmin())
        return replace(self, typical=self.typical.iloc[best * size : (best + 1) * size].reset_index(drop=True))

    def _batches(self, blender: Blender, plan: Design, at_once: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """The effects for so many rows at a time, and the class that each row's are on."""
        classes = self._explained_classes(blender)
        blender = blender.past_the_steps() if blender.rows >= _WORTH_A_PROBE else blender
        for rows in _in_parts(np.arange(blender.rows), at_once):
            X, places = blender.distinct(rows, plan)
            yield plan.effects(self._scores(X)[places, classes[rows, None]]), classes[rows]

    @property
    def _measure(self) -> str:
        if not has_classes(self.model):
            return "prediction"
        return "probability" if hasattr(self.model, "predict_proba") else "score"

    def _scores(self, X: Any) -> np.ndarray:
        return self.model.predict(X).reshape(-1, 1) if self._measure == "prediction" else class_scores(self.model, X)

    def _explained_classes(self, blender: Blender) -> np.ndarray:
        if self._measure == "prediction" or self.positive is not None:
            return np.full(blender.rows, self.positive or 0)
        X = through(blender.steps, blender.stacked.head(blender.rows))
        return pd.Index(self.model.classes_).get_indexer(self.model.predict(X))

    def _with_gaps_filled(self, features: pd.DataFrame, typical: pd.DataFrame) -> tuple[Any, Any, Steps]:
        """Both past the last step that looks at neighbours, since a blend has none; and the steps that are left."""
        cut = max((at + 1 for at, (name, _) in enumerate(self.steps) if _looks_around(name)), default=0)
        filled = through(self.steps[:cut], features)
        return filled, through(_each_row_alone(self.steps[:cut]), typical)[filled.columns], self.steps[cut:]


def check_explainable(features: int) -> None:
    if features > MOST_FEATURES:
        raise FoldwiseError(
            f"The model has {features:,} features, and effects are limited to {MOST_FEATURES}. "
            "Give the role “ignore” to those that it does not need."
        )


def _looks_around(step: str) -> bool:
    """A fitted step is named by its kind, with a number if there are several."""
    return any(entry.in_order and entry.kind == step.split("-")[0] for entry in STEPS)


def _each_row_alone(steps: Steps) -> Steps:
    return [step for step in steps if not _looks_around(step[0])]


def _in_parts(rows: np.ndarray, most: int) -> list[np.ndarray]:
    return np.array_split(rows, -(-len(rows) // most))


def _like(typical: pd.DataFrame, features: pd.DataFrame) -> pd.DataFrame:
    """In the same types, so that the steps take both alike."""
    return typical[features.columns].astype(features.dtypes.to_dict())


def _features_of(filled: pd.DataFrame, features: pd.DataFrame) -> np.ndarray:
    positions = features.columns.get_indexer([source_of(name, features.columns) for name in filled])
    if (positions < 0).any():
        raise FoldwiseError(
            f"it makes {listed(filled.columns[positions < 0])} of several columns before it interpolates, so their "
            "effects cannot be told apart. Move the step Interpolate to the start."
        )
    return positions
