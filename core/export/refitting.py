"""What a copy of the pickle does not learn again, for the bundle's README."""

from collections.abc import Iterator
from typing import Any

from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline

from core.markdown import prose
from core.phrases import quoted
from core.pipeline.dataset import Dataset
from core.pipeline.fit import Fitted
from core.pipeline.table_phase import step_title
from core.portable.selection.selector import refuses_refit
from core.recipe.recipe import Recipe
from core.steps._base import RowFilter, Transform
from core.steps.catalog import STEPS

_ALL = "`sklearn.base.clone(pipeline).fit(rows, y)` learns every step and the model anew, and so does cross-validation."
_BUT = (
    "`sklearn.base.clone(pipeline).fit(rows, y)` learns the pipeline anew, except as follows. `train.py` learns it all."
)
_WEIGHTED = """\
This hands them to each part that takes `sample_weight`:

    from sklearn import clone, config_context
    from sklearn.utils.validation import has_fit_parameter


    def refit(pipeline, rows, y, weights):
        copy = clone(pipeline)
        for name, step in (each for each in copy.steps if each[1] != "passthrough"):
            parts = [part for part in (step, *step.get_params().values()) if hasattr(part, "set_fit_request")]
            takers = [part for part in parts if has_fit_parameter(part, "sample_weight")]
            with config_context(enable_metadata_routing=bool(takers)):
                for part in takers:
                    part.set_fit_request(sample_weight=True)
                fit = step.fit if name == "model" else step.fit_transform
                rows = fit(rows, y, sample_weight=weights) if takers else fit(rows, y)
        return copy

Imputers, encoders and quantile scalers take none, so only `train.py` repeats the weighted fit exactly."""


def refitting(dataset: Dataset, recipe: Recipe, fitted: Fitted) -> str:
    exceptions = [*_of_steps(dataset, recipe, fitted), *_of_model(dataset, recipe, fitted.pipeline)]
    text = "\n".join([_BUT, "", *(f"- {each}" for each in exceptions)]) if exceptions else _ALL
    return f"{text}\n\n{_with_weights(recipe)}" if dataset.schema.weighted else text


def _with_weights(recipe: Recipe) -> str:
    (name,) = recipe.with_role("weight")
    return prose(f"It was fitted with the weights in {quoted(name)}, which a plain refit goes without. ") + _WEIGHTED


def _of_steps(dataset: Dataset, recipe: Recipe, fitted: Fitted) -> Iterator[str]:
    for number, step in recipe.active("table"):
        if isinstance(STEPS[step.kind], RowFilter):
            yield f"{step_title(number, step)} is not in the pickle: filter the rows first."
        elif number in {how.step[0] for how in dataset.table.traced(dataset.types)[1] if how.fetch}:
            yield f"{step_title(number, step)} keeps the rows that it carries."
    owned = [("", fitted.steps), *((f" of member {number}", own) for number, own in enumerate(fitted.members, 1))]
    for whose, each in ((whose, each) for whose, steps in owned for each in steps if each.inputs):
        entry, title = STEPS[each.step.kind], step_title(each.number, each.step) + whose
        if not isinstance(entry, Transform):
            yield f"{title} changes the training rows, which scikit-learn cannot do. A refit goes without it."
        elif entry.frozen:
            yield f"{title} stays frozen in {entry.frozen}. It never saw the target."
        elif refuses_refit(each.transformer):
            yield f"{title} saw the target, and no scikit-learn class can repeat it. So a refit stops with an error."
        elif entry.inner_folds and dataset.structure.governed:
            yield f"{title} is refitted on inner folds that know nothing of the group or the time."


def _of_model(dataset: Dataset, recipe: Recipe, pipeline: Pipeline) -> Iterator[str]:
    if recipe.model is None or pipeline.steps[-1][0] != "model":
        return
    parts: list[Any] = list(pipeline[-1].get_params().values())
    if not recipe.members and any(isinstance(part, FrozenEstimator) for part in parts):
        yield "The model's cut at one half stays frozen. It never saw any rows."
    if recipe.model.sample or any(member.model.sample for member in recipe.members):
        yield "The model is refitted on all rows, not on a sample."
    if recipe.model.calibration:
        yield "Calibration refits only the model in its folds, which are stratified whatever the roles."
