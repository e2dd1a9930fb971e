"""Real tables, clean and with each of the advisor's faults planted at three strengths."""

import io
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from sklearn.datasets import load_iris

from core.advice.advisor import advise
from core.advice.finding import Finding
from core.evaluation.evaluate import evaluate
from core.examples import EXAMPLES
from core.pipeline.dataset import dataset_of
from core.recipe.recipe import Recipe
from core.table.options import ReadOptions
from core.table.read import read_table
from core.table.source import Source

TABLES = ("iris", "wine", "breast_cancer", "penguins", "digits", "diabetes")
PLANTED = "planted"
_SCALED = [{"kind": "scale"}]
Planted = tuple[pd.DataFrame, dict[str, Any]] | None
"""The table, whose target is `y`, and the rest of its recipe; None where the fault cannot be."""


@cache
def clean(name: str) -> pd.DataFrame:
    if name == "iris":
        iris = load_iris(as_frame=True)
        return iris.data.assign(y=iris.target_names[iris.target])
    frame = pd.read_csv(io.BytesIO(EXAMPLES[name].content())).rename(columns={EXAMPLES[name].target: "y"})
    return frame if name == "diabetes" else frame.assign(y="class " + frame["y"].astype(str))


def findings(frame: pd.DataFrame, fields: dict[str, Any], seed: int, scored: bool = False) -> list[Finding]:
    recipe = Recipe(**{"target": "y", "steps": _SCALED, "split": {"seed": seed}, **fields})
    options = ReadOptions(rules={"row_counter": False})  # or the reader would leave the advisor no counter to find
    dataset = dataset_of(read_table(Source("table.csv", frame.to_csv(index=False).encode()), options), recipe)
    return advise(dataset, recipe, evaluate(dataset, recipe) if scored else None)


def _numbers(frame: pd.DataFrame) -> np.ndarray:
    y = frame["y"]
    return y.to_numpy(float) if y.dtype.kind in "fi" else pd.factorize(y)[0].astype(float)


def _is_regression(frame: pd.DataFrame) -> bool:
    return frame["y"].dtype.kind in "fi"


def _leak(frame: pd.DataFrame, noise: float, random: np.random.Generator) -> Planted:
    """A jittered copy of the target, with a share of its rows taken from others."""
    y = _numbers(frame)
    copy = np.where(random.random(len(y)) < noise, random.permutation(y), y)
    return frame.assign(**{PLANTED: (copy + random.normal(0, 0.1, len(y))).round(3)}), {}


def _leak_by_gaps(frame: pd.DataFrame, noise: float, random: np.random.Generator) -> Planted:
    if frame["y"].nunique() != 2:
        return None
    missing = (_numbers(frame) == 0) ^ (random.random(len(frame)) < noise / 2)
    return frame.assign(**{PLANTED: np.where(missing, np.nan, random.normal(size=len(frame)).round(3))}), {}


def _identifier(frame: pd.DataFrame, style: float, random: np.random.Generator) -> Planted:
    """A counter, a counter in steps of seven, or shuffled numbers; none under a name that gives it away."""
    count = np.arange(len(frame))
    return frame.assign(**{PLANTED: [count + 1, 5000 + 7 * count, random.permutation(count) + 100][int(style)]}), {}


def _groups(frame: pd.DataFrame, visits: float, random: np.random.Generator) -> Planted:
    """Each row becomes an entity that is measured several times, a little differently."""
    who = random.permutation(np.repeat(random.permutation(len(frame))[:400], int(visits)))
    rows, numbers = frame.iloc[who].copy(), [name for name in frame.select_dtypes("number") if name != "y"]
    rows[numbers] = (
        rows[numbers] + random.normal(0, 0.05, (len(rows), len(numbers))) * rows[numbers].std().to_numpy()
    ).round(4)
    return rows.assign(**{PLANTED: who if random.random() < 0.5 else [f"p{each}" for each in who]}), {}


def _drift(frame: pd.DataFrame, correlation: float, random: np.random.Generator) -> Planted:
    y = _numbers(frame)
    when = correlation * (y - y.mean()) / y.std() + np.sqrt(1 - correlation**2) * random.normal(size=len(y))
    return frame.assign(**{PLANTED: pd.Timestamp("2024-01-01") + pd.to_timedelta(when.argsort().argsort(), "D")}), {}


def _duplicates(frame: pd.DataFrame, share: float, random: np.random.Generator) -> Planted:
    return pd.concat([frame, frame.sample(frac=share, random_state=random)]), {}


def _imbalance(frame: pd.DataFrame, share: float, random: np.random.Generator) -> Planted:
    if _is_regression(frame):
        return None
    common = frame["y"] == frame["y"].mode()[0]
    rare = frame[~common].sample(round(common.sum() * (1 - share) / share), random_state=random)
    return pd.concat([frame[common], rare.assign(y="rare")]), {}


def _no_signal(frame: pd.DataFrame, share: float, random: np.random.Generator) -> Planted:
    rows = frame.sample(round(min(len(frame), 600) * share), random_state=random)
    return rows.assign(y=random.permutation(rows["y"].to_numpy())), {}


def _overfit(frame: pd.DataFrame, noise: float, random: np.random.Generator) -> Planted:
    y = frame["y"].mask(random.random(len(frame)) < noise, random.permutation(frame["y"].to_numpy()))
    return frame.assign(y=y), {"model": {"kind": "tree"}}


def _unscaled(frame: pd.DataFrame, factor: float, random: np.random.Generator) -> Planted:
    name = frame.drop(columns="y").select_dtypes("number").std().idxmax()
    return frame.assign(**{name: frame[name] * factor}), {"steps": [], "model": {"kind": "knn"}}


def _levels(frame: pd.DataFrame, count: int, random: np.random.Generator) -> pd.DataFrame:
    words = np.array(["".join(random.choice(list("abcdefghijklmnop"), 6)) for _ in range(count)])
    return frame.assign(**{PLANTED: words[random.permutation(len(frame)) % count]})


def _false_order(frame: pd.DataFrame, levels: float, random: np.random.Generator) -> Planted:
    return _levels(frame, int(levels), random), {"steps": [{"kind": "ordinal"}, *_SCALED]}


def _too_wide(frame: pd.DataFrame, share: float, random: np.random.Generator) -> Planted:
    return _levels(frame, int(share * len(frame)), random), {"steps": [*_SCALED, {"kind": "one_hot"}]}


@dataclass(frozen=True)
class Fault:
    kind: str
    plant: Callable[[pd.DataFrame, float, np.random.Generator], Planted]
    strengths: tuple[float, ...]
    names_column: bool = True

    def trials(self, tables: tuple[str, ...], seed: int) -> Iterator[tuple[str, float, bool]]:
        """For each table and strength, whether the advisor finds it."""
        for table in tables:
            for strength in self.strengths:
                if planted := self.plant(clean(table), strength, np.random.default_rng(seed)):
                    found = findings(*planted, seed, scored=self.kind in ("no_signal", "overfit"))
                    right = (
                        not self.names_column or PLANTED in each.columns for each in found if each.kind == self.kind
                    )
                    yield table, strength, any(right)


FAULTS = {
    "a copy of the target": Fault("target_leak", _leak, (0, 0.02, 0.05)),
    "a gap that tells the target": Fault("target_leak", _leak_by_gaps, (0, 0.02, 0.05)),
    "an id": Fault("identifier", _identifier, (0, 1, 2)),
    "repeated entities": Fault("group_overlap", _groups, (2, 4, 8)),
    "drift": Fault("time_order", _drift, (0.4, 0.6, 0.9)),
    "copied rows": Fault("duplicates", _duplicates, (0.1, 0.25, 0.5), False),
    "a rare class": Fault("imbalance", _imbalance, (0.85, 0.9, 0.95), False),
    "a shuffled target": Fault("no_signal", _no_signal, (0.6, 0.8, 1), False),
    "noisy labels under a full tree": Fault("overfit", _overfit, (0.2, 0.35, 0.5), False),
    "a column in other units": Fault("unscaled", _unscaled, (30, 100, 1000), False),
    "ordinal codes for words": Fault("false_order", _false_order, (3, 6, 12)),
    "one-hot on many levels": Fault("too_wide", _too_wide, (0.25, 0.35, 0.45)),
}
