"""The columns that say how sure an answer is."""

import pandas as pd

from core.errors import FoldwiseError
from core.export.shipped import Shipped


def check_interval(model: Shipped, level: float) -> None:
    """Raises, before any row is read, if this bundle cannot give this level."""
    raise FoldwiseError("This bundle has no intervals. Fit its recipe.json again.")


def bounds(model: Shipped, features: pd.DataFrame, answers: pd.DataFrame, level: float) -> pd.DataFrame:
    """`lower` and `upper` for a number, or `possible` for classes, with the index of `answers`."""
    raise NotImplementedError
