"""What the advisor has checked and what it has not, so that finding nothing claims no more than that."""

from dataclasses import dataclass

from core.advice.leaks.arithmetic import MOST_PAIRED, MOST_TERMS
from core.advice.leaks.search import FEWEST_ROWS, MOST_JUDGED
from core.advice.sample import MOST_COLUMNS, MOST_ROWS, Sample
from core.phrases import listed, quoted
from core.pipeline.dataset import Dataset
from core.recipe.recipe import Recipe

ALL_CLEAR = "The advisor's checks found nothing. They cannot tell whether a column is known at the moment you predict."


@dataclass(frozen=True)
class Scope:
    checked: tuple[str, ...]
    unchecked: tuple[str, ...]


def scope(dataset: Dataset, recipe: Recipe) -> Scope:
    checked, unchecked = [], ["Whether a column is known at the moment you predict. Only you can say."]
    if len(dataset.train) < FEWEST_ROWS:
        unchecked.append(f"Columns that give the target away. That takes {FEWEST_ROWS} training rows.")
    else:
        checked += [
            "A column that all but repeats the target, or is cut from it.",
            "A target that is a sum, a difference, a product or a ratio of columns, or is cut from one.",
            "A value or a gap that settles a class.",
        ]
        if recipe.too_late:
            checked.append("Features from which a column that comes too late can be worked out.")
        unchecked += _beyond_the_search(dataset)
    dates = dataset.table.names("datetime")
    if timed := [name for name in recipe.with_role("time") if name in dates]:
        checked.append(f"Dates that are later than {quoted(timed[0])}.")
    elif dates:
        if not recipe.with_role("time"):
            checked.append("Drift along a date.")
        unchecked.append(f"Whether a date, such as {quoted(dates[-1])}, comes too late. That takes a time role.")
    checked.append("Ids, repeated entities and their second names, and copies or near copies across the split.")
    checked.append(
        "Whatever reads the order of the rows, since this file is sorted by its target."
        if Sample(dataset).is_sorted
        else "A file that is sorted by its target."
    )
    checked.append(
        "Filters on the target, a rare class, a skewed number and unsuited steps; with a score, signal and overfitting."
    )
    return Scope(tuple(checked), tuple(unchecked))


def _beyond_the_search(dataset: Dataset) -> list[str]:
    left = [f"Formulas with conditions or of over {MOST_TERMS} columns, and leaks that are only partial."]
    if (columns := len(dataset.types)) > MOST_PAIRED:
        left.append(
            f"Of {columns:,} columns, only the likeliest {MOST_PAIRED} were tried in pairs"
            f"{f', {MOST_JUDGED} value by value' * (columns > MOST_JUDGED)}"
            f"{f', and {MOST_COLUMNS} in sums and products' * (columns > MOST_COLUMNS)}."
        )
    if texts := [name for name, sort in dataset.types.items() if sort == "text"]:
        left.append(f"The words in {listed(texts, 3)}.")
    if len(dataset.train) > MOST_ROWS:
        left.append(f"Leaks that do not show in a sample of {MOST_ROWS:,} training rows.")
    return left
