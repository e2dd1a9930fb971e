"""What the advisor has checked and what it has not, so that finding nothing claims no more than that."""

from dataclasses import dataclass

from core.advice.sample import MOST_ROWS
from core.pipeline.dataset import Dataset
from core.recipe.recipe import Recipe

ALL_CLEAR = "The advisor's checks found nothing. They cannot tell whether a column is known at the moment you predict."


@dataclass(frozen=True)
class Scope:
    checked: tuple[str, ...]
    unchecked: tuple[str, ...]


def scope(dataset: Dataset, recipe: Recipe) -> Scope:
    checked = ["One column that gives the target away.", "Repeated entities and rows."]
    unchecked = ["Whether a column is known at the moment you predict."]
    if len(dataset.train) > MOST_ROWS:
        unchecked.append(f"Leaks outside a sample of {MOST_ROWS:,} training rows.")
    return Scope(tuple(checked), tuple(unchecked))
