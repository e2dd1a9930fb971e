"""What can be asked for beside each answer: how sure it is, and why."""

from dataclasses import dataclass
from numbers import Integral

import pandas as pd

from core.errors import FoldwiseError
from core.explain.explainer import MOST_FEATURES, Effects
from core.explain.reasons import reasons
from core.export.scoring.bounds import bounds, check_interval
from core.export.scoring.why import explainer_of, features_of
from core.export.shipped import Shipped
from core.phrases import quoted
from core.pipeline.columns import all_unique
from core.progress import Progress


@dataclass(frozen=True)
class Extras:
    explain: bool = False
    reasons: int = 0
    interval: float | None = None

    def check(self, model: Shipped) -> None:
        """Raises if this bundle cannot give them."""
        if not isinstance(self.reasons, Integral) or not 0 <= self.reasons <= MOST_FEATURES:
            raise FoldwiseError(
                f"The number of reasons cannot be {quoted(self.reasons)}. Give a whole number up to {MOST_FEATURES}."
            )
        if self.interval is not None:
            check_interval(model, self.interval)
        if self.explain or self.reasons:
            explainer_of(model)

    def beside(
        self, answers: pd.DataFrame, model: Shipped, typed: pd.DataFrame, progress: Progress
    ) -> tuple[pd.DataFrame, Effects | None]:
        """The answers with these columns after them, and the effects if they were worked out."""
        if self == NO_EXTRAS:
            return answers, None
        features, found, parts = features_of(model, typed), None, [answers]
        if self.interval is not None:
            parts.append(bounds(model, features, answers, self.interval))
        if self.explain or self.reasons:
            found = explainer_of(model).explain(features, progress=progress)
            parts += [reasons(found, int(self.reasons))] if self.reasons else []
            parts += [_effect_columns(found)] if self.explain else []
        return pd.concat(parts, axis=1), found


NO_EXTRAS = Extras()


def _effect_columns(found: Effects) -> pd.DataFrame:
    names = all_unique((f"effect_{name}" for name in found.effects), ["effect_base"])
    return pd.concat([pd.Series(found.base, name="effect_base"), found.effects.set_axis(names, axis=1)], axis=1)
