"""What a model's entry is made of."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from core.models.domains import Domain
from core.models.precision import Safeguard
from core.recipe.entry import Entry
from core.recipe.params import Choice, Number, Params
from core.recipe.recipe import Task

DECADES = (0.001, 0.01, 0.1, 1, 10, 100)

C = Number(
    "C", "C", 1.0, 1e-10, 1e10, log=True, help="Larger fits the training rows more closely.", sweep=DECADES
)  # fmt: skip
CLASS_WEIGHT = Choice(
    "class_weight",
    "Class weights",
    None,
    {None: "Equal", "balanced": "Balanced"},
    help="Balanced makes each class count the same, however few rows it has.",
    advanced=True,
)
QUANTILE = Number(
    "quantile", "Quantile", 0.5, 0.001, 0.999, help="The share of rows that should lie below the prediction."
)


@dataclass(frozen=True, kw_only=True)
class ModelEntry(Entry):
    estimators: Mapping[Task, Any]
    """The scikit-learn class for each task. It gets those of the parameters that it has."""
    takes_gaps: bool = False
    takes_sparse: bool = True
    takes_several_classes: bool = True
    takes_weights: bool = True
    probabilities: bool = True
    linear: bool = False
    needs_scaling: bool = False
    """Whether it measures distances or penalises coefficients, so that a column's unit sways it."""
    sums_losses: bool = False
    """Whether its penalty stands against the sum of the losses, so that the size of the weights sways it."""
    splits_values: bool = False
    """Whether only the order of a column's values matters to it, as to a tree."""
    sized_by: str | None = None
    """The parameter that counts a forest's trees, if a smaller one is the start of a larger one."""
    rounds: str | None = None
    """The parameter that counts a booster's rounds."""
    after_rounds: Callable[[Any, Any, Sequence[int]], Iterable[Any]] | None = None
    """From a fitted booster, rows and rising numbers of rounds: the probabilities or predictions after each."""
    growth: float = 1.1
    """Its time rises about as the number of rows to this power."""
    searched: tuple[str, ...] = ()
    """The parameters that a search varies by default."""
    restrained: Params = field(default_factory=dict)
    """Parameters that make it fit the training rows less closely."""
    adapt: Callable[[Params, int], tuple[Params, str | None]] | None = None
    """From the parameters and the number of rows in the table, parameters that will work, and a note if they differ."""
    fixed: Params = field(default_factory=dict)
    """The estimator's parameters whose own defaults will not do."""
    safeguard: Callable[[Params], Safeguard] | None = None
    """From the parameters, how to fit it where its own `fit` will not do, as when it would lose a column."""
    check_size: Callable[[Params, Any, Any, int], None] | None = None
    """From the parameters, the rows, their target and the number of classes, refuses a fit that would not fit."""
    make: Callable[[Params, Task, int], Any] | None = None
    """From the parameters, the task and the seed, the unfitted model, where it is more than one of `estimators`."""

    for_numbers: tuple[str, ...] = ()
    """The parameters that it has in regression, whether its estimator knows them or not, and only there."""
    for_classes: tuple[str, ...] = ()
    """With `make`, the parameters that it has only for classes."""
    domain: Callable[[Params], Domain | None] | None = None
    """From the parameters, the targets that it can take, if it has a log link."""

    def params_for(self, task: Task) -> list[str]:
        if self.make:
            idle = self.for_classes if task == "regression" else self.for_numbers
            return [param.name for param in self.params if param.name not in idle]
        known, for_numbers = set(self.estimators[task]().get_params()), set(self.for_numbers)
        known = known | for_numbers if task == "regression" else known - for_numbers
        return [param.name for param in self.params if param.name in known]

    def build(self, params: Params, task: Task, seed: int) -> Any:
        if self.make:
            return self.make(params, task, seed)
        estimator = self.estimators[task]()
        idle = [name for name in self.for_numbers if task != "regression" or not self.param(name).applies(params)]
        given = self.fixed | {name: value for name, value in params.items() if name not in idle}
        if given.get("random_state") is None:
            given["random_state"] = seed
        known = estimator.get_params()
        # The word "auto" of ours stands for the estimator's own default, which may differ between tasks.
        return estimator.set_params(
            **{k: v for k, v in given.items() if k in known and (k, v) != ("max_features", "auto")}
        )
