"""The recipe's `search`: which parameters to vary, over what, and how."""

from typing import Any, Literal, Self

from pydantic import Field, FiniteFloat, JsonValue, field_validator, model_validator

from core.table.options import Frozen

Strategy = Literal["grid", "random", "halving_grid", "halving_random", "tpe", "coarse_to_fine", "greedy"]


class Range(Frozen):
    low: float = Field(allow_inf_nan=False)
    high: float = Field(allow_inf_nan=False)
    log: bool = False
    points: int = Field(5, ge=2, le=1000)
    """How many evenly spaced values a grid takes from it."""

    @model_validator(mode="after")
    def _rises(self) -> Self:
        if self.low >= self.high or (self.log and self.low <= 0):
            raise ValueError("a range must rise, and a log range must lie above 0")
        return self


Axis = Range | list[JsonValue]
Space = dict[str, Axis]
"""For each parameter's path, such as `model.C`, its values."""


class Search(Frozen):
    kind: Strategy = "grid"
    metric: str | None = None
    """By default, the recipe's headline metric."""
    space: tuple[Space, ...] = ()
    """Each is searched on its own. With none, the catalog's default for the recipe is."""
    candidates: int | None = Field(None, ge=1, le=10_000)
    """How many to draw, for the strategies that draw."""
    factor: float = Field(3, gt=1, le=20)
    """Halving keeps one candidate in so many, and gives those so many times the rows."""
    seed: int | None = Field(None, ge=0, lt=2**32)
    seconds: float | None = Field(None, gt=0)
    """The time budget."""

    @field_validator("space", mode="before")
    @classmethod
    def _one_or_several(cls, space: Any) -> Any:
        return [space] if isinstance(space, dict) else space


class Tuned(Frozen):
    """A record of the search whose winner was adopted, so that scores can allow for its having been picked."""

    target: str
    """A digest of the values that it was picked on."""
    kind: str
    params: dict[str, JsonValue] = {}
    """Those of the model's that were searched."""
    optimism: dict[str, FiniteFloat] = {}
    """For each metric, the winner's score less what the picking scores on folds that had no say in it."""
