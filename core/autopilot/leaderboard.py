"""The trials, as they are listed."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd

from core.autopilot.blending import Shares
from core.autopilot.trial import Cost, Trial
from core.evaluation.metrics import METRICS
from core.models.catalog import MODELS, model_settings


@dataclass(frozen=True)
class Entry:
    trial: int
    model: str
    preparation: str
    settings: str
    score: float
    """As it was found, with no allowance for the choice."""
    weight: float
    """In the result."""
    seconds: float
    """When it ended."""
    blend_score: float
    fit_seconds: float
    predict_seconds: float
    bytes: float
    problem: str | None

    def to_data(self) -> dict[str, Any]:
        return {
            name: None if isinstance(value, float) and not np.isfinite(value) else value
            for name, value in asdict(self).items()
        }


def entries(metric: str, trials: Sequence[Trial], shares: Shares) -> tuple[Entry, ...]:
    """The best first, and those that were skipped last."""
    listed = []
    for number, trial in enumerate(trials, 1):
        shown = next((each for each in trial.contenders if each in shares), None) or next(iter(trial.contenders), None)
        candidate = shown.candidate if shown else trial.candidate
        cost = shown.cost if shown else Cost(np.nan, np.nan, np.nan)
        listed.append(
            Entry(
                number,
                MODELS[candidate.model.kind].label,
                candidate.preparation,
                ", ".join(model_settings(candidate.model, candidate.member.target_transform)),
                trial.score,
                shares.get(shown, 0.0) if shown else 0.0,
                round(trial.ended, 2),
                trial.blend_score,
                round(cost.fit_seconds, 3),
                round(cost.predict_seconds, 4),
                round(cost.size, 0),
                trial.problem or None,
            )
        )
    return tuple(sorted(listed, key=lambda each: (each.problem is not None, -METRICS[metric].merit(each.score))))


def table_of(listed: Sequence[Entry], label: str) -> pd.DataFrame:
    """Of the trials that were finished. `label` is the metric's."""
    return pd.DataFrame(
        {
            "Trial": each.trial,
            "Model": each.model,
            "Preparation": each.preparation,
            label: each.score,
            "Weight": each.weight or np.nan,
            "ms for 1,000 rows": round(1000 * each.predict_seconds),
            "kB": round(each.bytes / 1024),
            "Settings": each.settings,
        }
        for each in listed
        if not each.problem
    )


def skipped(listed: Sequence[Entry]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Trial": each.trial,
            "Model": each.model,
            "Preparation": each.preparation,
            "Why": each.problem,
            "Settings": each.settings,
        }
        for each in listed
        if each.problem
    )
