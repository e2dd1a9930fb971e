"""What a recipe settles about its scores. Every candidate of a comparison or a search is held to the same."""

from dataclasses import dataclass, field, fields, replace
from typing import Any, Self

from core.models.catalog import MODELS
from core.phrases import quoted
from core.pipeline.dataset import Dataset
from core.pipeline.target import Target
from core.recipe.recipe import Recipe

_METRIC_OF_LOSS = {
    "poisson": "poisson_deviance",
    "gamma": "gamma_deviance",
    "tweedie": "tweedie_deviance",
    "quantile": "quantile_loss",
    "absolute_error": "mae",
}


@dataclass(frozen=True)
class Yardstick:
    own: str | None = None
    """The metric that the model minimises, unless that is the squared error."""
    power: float = 1.5
    quantile: float = 0.5
    weight: str | None = None
    """The column with the weight role."""

    @classmethod
    def of(cls, recipe: Recipe) -> Self:
        found = cls(weight=next(iter(recipe.with_role("weight")), None))
        if recipe.model is None:
            return found
        params: dict[str, Any] = MODELS[recipe.model.kind].resolve(recipe.model.params)
        if recipe.members:  # a blend has its members' loss, if they agree on one
            first, *others = (cls.of(recipe.but(model=member.model)) for member in recipe.members)
            found = first if all(each == first for each in others) else found
            return replace(found, power=params["power"]) if "power" in recipe.model.params else found
        loss = params.get("loss", recipe.model.kind)
        quantile = params["quantile"] if loss == "quantile" else found.quantile
        return replace(found, own=_METRIC_OF_LOSS.get(loss), power=params.get("power", found.power), quantile=quantile)

    def level(self, metric: str) -> str:
        """What follows the name of a metric that has a power or a quantile."""
        levels = {"tweedie_deviance": f"at power {self.power:g}", "quantile_loss": f"at {self.quantile:g}"}
        return levels.get(metric, "")

    @property
    def weighing(self) -> str:
        """What follows a score in a sentence."""
        return "" if self.weight is None else f", weighted by {quoted(self.weight)}"


USUAL = Yardstick()


@dataclass(frozen=True)
class _Judged(Target):
    """The yardstick travels with the target, which reaches every place that scores."""

    yardstick: Yardstick = field(kw_only=True)
    lowest: float = field(kw_only=True)


def with_yardstick(target: Target, yardstick: Yardstick) -> Target:
    given = {each.name: getattr(target, each.name) for each in fields(Target)}
    return _Judged(**given, yardstick=yardstick, lowest=lowest_of(target))


def judged_for(dataset: Dataset, recipe: Recipe) -> Dataset:
    """Whatever is scored on it is held to this recipe's yardstick."""
    return replace(dataset, target=with_yardstick(dataset.needing_target(), Yardstick.of(recipe)))


def yardstick_of(target: Target) -> Yardstick:
    return target.yardstick if isinstance(target, _Judged) else USUAL


def lowest_of(target: Target) -> float:
    return target.lowest if isinstance(target, _Judged) else float(target.y.min())
