"""`foldwise.fit`, and the run behind it, which the command shares."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from pandas.api.types import is_list_like

from core.advice.advisor import advise, check_data
from core.advice.finding import Finding
from core.autopilot.course import check_budget, starting_point
from core.autopilot.search import autopilot
from core.errors import FoldwiseError, minding_memory
from core.export.bundle import Contents
from core.export.deliver import Delivery, deliver
from core.export.verify import Probe
from core.phrases import quoted
from core.pipeline.dataset import Dataset, dataset_of
from core.pipeline.further import doubts_about, with_further
from core.pipeline.suggest import suggested
from core.progress import Progress, part_of, silent
from core.recipe.counters import with_counters_in_use
from core.recipe.recipe import Recipe
from core.storage.applying import unlike, with_features
from core.table.read import read_cells, type_cells
from core.table.source import Source
from core.table.table import Table
from foldwise._model import Model
from foldwise._read import Data, RecipeLike, recipe_of, source_of, sources_of, warn_of


def fit(
    data: Data,
    target: str | None = None,
    *,
    recipe: RecipeLike | None = None,
    tables: Mapping[str, Data] | None = None,
    auto: float | None = None,
    rows: Literal["all", "train"] = "all",
    steps_only: bool = False,
    verify: bool = True,
) -> Model:
    """Runs the recipe's search, evaluates, and fits the pipeline, as `foldwise fit` does.

    A doubt about how the table was read gives a warning, and so does a finding that may flatter the score.

    Args:
        data: The path of a table's file, such as CSV, Excel or Parquet, or a DataFrame.
        target: The column to predict. Without a `recipe`, the suggested one is used.
        recipe: A `Recipe`, a dict or the path of a recipe file.
        tables: The further tables that the recipe's joins and histories name, each a path or a DataFrame.
        auto: Seconds in which the autopilot finds the best model. It keeps the recipe's roles, table steps, split and
            metric.
        rows: What the pipeline is fitted on in the end: all rows, or the training rows.
        steps_only: Whether to leave the model out of the pipeline.
        verify: Whether to check the pickle in a process that cannot import Foldwise.
    """
    if target is None and recipe is None:
        raise FoldwiseError("Give a target, which is the column to predict, or a recipe.")
    if is_list_like(target):  # such as scikit-learn's y
        raise FoldwiseError(f"The target must be the name of one of the data's columns, not {type(target).__name__}.")
    if rows not in ("all", "train"):
        raise FoldwiseError(f'rows must be "all" or "train", but it is {quoted(rows)}.')
    given = recipe_of(recipe)
    if target is not None:
        if given.target not in (None, str(target)):
            raise FoldwiseError(f"The recipe's target is {quoted(given.target)}. Leave out the other target.")
        given = given.but(target=str(target))
    contents = Contents(rows, not steps_only)
    piloting = None if auto is None else Piloting(auto, lambda doubts: warn_of(each.message for each in doubts))
    with minding_memory():
        source, further = source_of(data), sources_of(tables)
        done = run(source, given, further, suggest=recipe is None, contents=contents, verify=verify, auto=piloting)
    warn_of([*(note.text for note in done.table.notes if note.check), *doubts_about(done.table.further)])
    warn_of(unlike(done.given, done.table))
    warn_of(each.message for each in _serious(done.delivery.findings, given) if each not in done.said_first)
    if done.delivery.piloted and not done.delivery.piloted.has_signal:
        warn_of([done.delivery.piloted.sentence()])
    return Model(done.delivery.bundle.shipped, done.delivery.bundle.files)


@dataclass(frozen=True)
class Piloting:
    seconds: float
    say_first: Callable[[list[Finding]], object]
    """Gets the advisor's serious findings before the search starts."""

    def __post_init__(self) -> None:
        check_budget(self.seconds)


@dataclass(frozen=True)
class Run:
    table: Table
    """As it was read."""
    given: Recipe
    dataset: Dataset
    delivery: Delivery
    said_first: Sequence[Finding] = ()


def run(
    source: Source,
    recipe: Recipe,
    further: Mapping[str, Source],
    *,
    suggest: bool,
    contents: Contents,
    verify: bool,
    auto: Piloting | None = None,
    progress: Progress = silent,
) -> Run:
    """With `suggest`, the suggested steps and model are added to the recipe."""
    if auto and not contents.model:
        raise FoldwiseError(
            "The autopilot finds a model, so it cannot go with the steps only. Leave out one of the two."
        )
    cells = read_cells(source, recipe.read)
    table = type_cells(source, cells, recipe.read)
    kept = with_counters_in_use(with_features(recipe, table, recipe.seen) if recipe.seen else recipe, table)
    if kept != recipe:
        recipe, table = kept, type_cells(source, cells, kept.read)
    progress(0.05, "Preparing the table")
    table = with_further(table, source, recipe, further)
    dataset = dataset_of(table, recipe)
    chosen = suggested(dataset, recipe) if suggest else recipe
    probe = Probe.of(cells, table) if verify else None
    if auto is None:
        return Run(
            table, recipe, dataset, deliver(dataset, chosen, contents, probe, progress=part_of(progress, 0.1, 1))
        )
    progress(0.07, "Asking the advisor")
    start = starting_point(dataset, chosen)
    checked = check_data(dataset, start)
    auto.say_first(doubts := _serious(advise(dataset, start, checked=checked), recipe))
    found = autopilot(dataset, chosen, auto.seconds, progress=part_of(progress, 0.1, 0.75, "Autopilot: "))
    rest, best = part_of(progress, 0.75, 1), found.best.applied_to(chosen)
    return Run(
        table,
        recipe,
        dataset,
        deliver(dataset, best, contents, probe, piloted=found, checked=checked, progress=rest),
        doubts,
    )


def _serious(findings: Sequence[Finding], recipe: Recipe) -> list[Finding]:
    return [each for each in findings if each.flatters and not each.is_dismissed(recipe)]
