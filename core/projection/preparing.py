"""The steps that a projection needs before it, where the recipe has none that does their job."""

from collections.abc import Sequence

from core.errors import FoldwiseError
from core.phrases import joined
from core.pipeline.check import tried
from core.pipeline.dataset import Dataset
from core.pipeline.flow import Flow
from core.pipeline.plan import DEFAULT_MOST_LEVELS
from core.recipe.recipe import Recipe, Step
from core.steps._base import Stage
from core.steps._columns import ColumnType
from core.steps.catalog import STEPS
from core.steps.one_hot import SPARSE_PAST

_DOES = {
    "encode_dates": "turns dates into numbers",
    "impute": "fills gaps",
    "count_encode": "replaces levels with their counts",
    "scale": "scales the numbers",
    "one_hot": "one-hot encodes the categories",
}
_MOST_CELLS = 30_000_000
_IDS_PAST = 1000
"""A column of more levels names things, and is left as it is."""


def preparing_steps(dataset: Dataset, earlier: Recipe, columns: str | Sequence[str] = "all") -> tuple[Step, ...]:
    """To follow all steps of `earlier`, for a projection of these columns. None of them sees the target."""
    steps: list[Step] = []

    def flow() -> Flow:
        return tried(dataset, earlier.but(steps=(*earlier.steps, *steps)))

    def named(*types: ColumnType) -> list[str]:
        return [name for name in flow().named(*types) if name not in flow().plan.answers]

    def numbers() -> list[str]:
        return [name for name in flow().named("numeric") if isinstance(columns, str) or name in columns]

    def add(kind: str, names: list[str], **params: str | int) -> None:
        """`all` where that says the same, so that the step reads well and suits the next file."""
        takes = STEPS[kind].types(STEPS[kind].resolve(params))
        if names:
            steps.append(Step(kind=kind, columns="all" if names == named(*takes) else names, params=params))

    try:
        if columns == "all":
            add("encode_dates", flow().named("datetime"))
        if _may_have_gaps(dataset, flow(), numbers()):
            add("impute", numbers(), strategy="median")
        counts = {name: dataset.schema.levels.get(name, 2) for name in named("categorical")}
        levels = {name: count for name, count in counts.items() if columns == "all" and count <= _IDS_PAST}
        if not (most := _most_levels(list(levels.values()), dataset.schema.rows)):
            add("count_encode", list(levels))
        scaled = _scaled(flow())
        add("scale", [name for name in numbers() if name not in scaled])
        if most and levels:
            add("one_hot", list(levels), **({"max_categories": most} if most < max(levels.values()) else {}))
        flow()
    except FoldwiseError:  # no such step can follow one on sparse columns
        return ()
    return tuple(steps)


def described(steps: Sequence[Step]) -> str:
    """What they do, as a clause."""
    pooling = [step.params["max_categories"] for step in steps if "max_categories" in step.params]
    return joined(_DOES[step.kind] for step in steps) + (f", in at most {pooling[0]} columns each" if pooling else "")


def _may_have_gaps(dataset: Dataset, flow: Flow, names: list[str]) -> bool:
    """The flow is of a few rows, so the table's own gaps count too, unless a step has filled them."""
    open_to_gaps = [name for name in names if name not in flow.complete]
    sources = {source for name in open_to_gaps for source in flow.columns.ancestors[name] if source in dataset.types}
    sources -= {name for fitted in flow.steps if STEPS[fitted.step.kind].job == "imputer" for name in fitted.inputs}
    return any(frame.isna().to_numpy().any() for frame in (flow.X[open_to_gaps], dataset.table.frame[list(sources)]))


def _most_levels(counts: list[int], rows: int) -> int:
    """How many each column may keep for one-hot to stay dense, as a projection needs it. 0 if not even two."""
    room = min(_MOST_CELLS // rows, SPARSE_PAST)
    limits = range(DEFAULT_MOST_LEVELS, 1, -1)
    return next((most for most in limits if sum(min(count, most) for count in counts) <= room), 0)


def _scaled(flow: Flow) -> set[str]:
    """The columns that a step has put on a common scale or made of 0 and 1, and what was made of those alone."""
    scaled: set[str] = set()
    for fitted in flow.steps:
        entry = STEPS[fitted.step.kind]
        if (
            entry.job == "scaler"
            or entry.stage in (Stage.SCALE, Stage.SPREAD, Stage.PROJECT)
            or (entry.stage == Stage.EXPAND and scaled.issuperset(fitted.inputs))
        ):
            scaled.update(fitted.outputs)
    return scaled
