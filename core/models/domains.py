"""Which numbers a transform or a loss can take as its target."""

from dataclasses import dataclass

import numpy as np

from core.phrases import counted, quoted

LARGEST = 1e60
"""No prediction that could overflow is larger, so that its error can be squared, and squared again for a spread."""


@dataclass(frozen=True)
class Domain:
    words: str
    low: float = -LARGEST
    takes_low: bool = False

    def objection(self, name: str, y: np.ndarray) -> str | None:
        """What follows the name of the transform or the model, if the target has other numbers."""
        if outside := int(np.sum(y < self.low if self.takes_low else y <= self.low)):
            lowest = f"the lowest is {y.min():g}"
            return f"needs a target {self.words}, and {quoted(name)} is not in {counted(outside, 'row')}: {lowest}."
        if y.max() > LARGEST:
            return f"takes no target past {LARGEST:g}, and {quoted(name)} reaches {y.max():g}."
        return None


POSITIVE = Domain("above 0", 0)
NOT_NEGATIVE = Domain("of 0 or more", 0, takes_low=True)
