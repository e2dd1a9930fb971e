"""A bundle's segments, for its report, `metrics.json` and the terminal."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from core.pipeline.check import tried
from core.pipeline.dataset import Dataset
from core.recipe.recipe import Recipe
from core.segments.editing import active_segments, before
from core.segments.found import Segments, segments_of
from core.segments.survey import Survey, survey


@dataclass(frozen=True)
class Segmented:
    survey: Survey
    found: Segments

    @classmethod
    def of(cls, dataset: Dataset, recipe: Recipe, rows: np.ndarray) -> "Segmented | None":
        """As the pickle has them, if that is fitted on these rows. None if no step makes any."""
        if (place := active_segments(recipe)) is None:
            return None
        if not any(each.number == place.number and each.inputs for each in tried(dataset, recipe).steps):
            return None
        earlier = before(recipe, place.position)
        return cls(survey(dataset, earlier, place.step.columns), segments_of(dataset, earlier, place.step, rows=rows))

    @property
    def verdict(self) -> str:
        return " ".join(
            filter(None, [self.survey.verdict, self.survey.doubt(len(self.found.names)), *self.found.warnings])
        )

    def to_data(self) -> dict[str, Any]:
        profiles = [
            {"name": name, "rows": each.rows, "share": each.share, "apart": each.sentence, "rule": each.rule_sentence}
            for name, each in zip(self.found.names, self.found.profiles, strict=True)
        ]
        return {
            "real_groups": self.survey.has_groups,
            "suggested": self.survey.suggested if self.survey.has_groups else None,
            "verdict": self.verdict,
            "by_count": self.survey.scores.reset_index().to_dict("records"),
            "profiles": profiles,
            "notes": list(self.found.notes),
        }
