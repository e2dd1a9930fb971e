"""The functions of `train.py` that build the pipeline and fit it."""

from typing import NamedTuple

from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer

from core.export.script.literals import Code, Writer
from core.export.script.model import changes_rows
from core.export.script.splits import rows_of
from core.export.script.steps import NUMBERS, pipeline_parts
from core.pipeline.dataset import Dataset
from core.pipeline.model import CALIBRATION_FOLDS, wrapped
from core.portable.adapted_blend import AdaptedBlend
from core.portable.adapted_model import AdaptedModel
from core.portable.flattening import flattened
from core.portable.learner import Learner, plain
from core.portable.weighted_pipeline import fit_pipeline
from core.portable.wrappers import fit_wrappers, held_out_scores
from core.recipe.recipe import Model, Recipe

_LONGEST_STEP = 115
_FIT = '''

def {name}({rows}):
    """Every step, fitted on these rows alone, as plain scikit-learn."""
    return {plain}({fitted})
'''


class FitCode(NamedTuple):
    source: str
    fit: str
    """What to call with X, y and any weights, for a fitted pipeline that is plain scikit-learn."""
    stock: bool
    """Whether `build_pipeline()` predicts as it is, so that `cross_validate` can take it."""


def fit_code(dataset: Dataset, recipe: Recipe, model: Model | None, write: Writer) -> FitCode:
    steps = pipeline_parts(dataset, recipe, model, write)
    adapted = not {AdaptedModel.__module__, AdaptedBlend.__module__}.isdisjoint(write.preamble.modules)
    weighted, rows = dataset.schema.weighted, rows_of(dataset)
    ours = weighted or adapted or changes_rows(recipe) or Learner.__module__ in write.preamble.modules
    if resamples := changes_rows(recipe) and not weighted:
        write.preamble.imports.add("from imblearn.pipeline import Pipeline as SamplingPipeline")
    if changes_rows(recipe):
        steps += [] if model else [("end", write.call(FunctionTransformer))]

    wrapping, result = [], None
    if model and model.calibration and not ours:  # around the steps too, so that its folds refit them
        result = write.call(Pipeline, [("model", wrapped(Code("steps"), model, dataset.schema))])
    elif model and (model.calibration or (adapted and model.threshold is not None)):
        wrapping = _wrapping_lines(dataset, model, write)
    elif model:
        steps[-1] = "model", Code(write(wrapped(steps[-1][1], model, dataset.schema)))

    source = _build_function(steps, resamples, result, write)
    if not ours:
        return FitCode(source, "build_pipeline().fit", True)
    fitted = f"{write(fit_pipeline)}(build_pipeline(), {rows})" if weighted else "build_pipeline().fit(X, y)"
    source += _FIT.format(name="fit_steps" if wrapping else "fit", rows=rows, plain=write(plain), fitted=fitted)
    if wrapping:
        source += "\n    ".join([f"\n\ndef fit({rows}):", *wrapping])
    return FitCode(source, "fit", not (weighted or adapted or wrapping))


def _build_function(steps: list[tuple[str, Code]], resamples: bool, result: str | None, write: Writer) -> str:
    codes = [code for each in (steps, *write.members.values()) for _, code in each]
    lines = [f"numbers = {write(NUMBERS)}"] if any(code.startswith("on(numbers,") for code in codes) else []
    for variable, own in write.members.items():
        lines += _pipeline_lines(f"{variable} = {write(Pipeline)}([", own, "])", write)
    start, end = ("steps =", [f"return {result}"]) if result else ("return", [])
    opening, closing = (
        (f"SamplingPipeline({write(flattened)}([", "]))") if resamples else (f"{write(Pipeline)}([", "])")
    )
    lines += _pipeline_lines(f"{start} {opening}", steps, closing, write)
    return "\n    ".join(["def build_pipeline():", *lines, *end]) + "\n"


def _pipeline_lines(opening: str, steps: list[tuple[str, Code]], closing: str, write: Writer) -> list[str]:
    """A line for each step, as people write them. A long one is made beforehand, where the formatter lays it out."""
    before, listed = [], []
    for name, code in steps:
        pieces = code.split("\n")
        if max(map(len, pieces)) > _LONGEST_STEP:
            before.append(f"{(variable := name.replace('-', '_'))} = {code}")
            pieces = [variable]
        between = " " if sum(map(len, pieces)) < _LONGEST_STEP - len(name) else "\n" + " " * 12
        listed.append(f"    ({write(name)}, {between.join(pieces)}),")
    return [*before, opening, *listed, f"{closing}  # fmt: skip"]


def _wrapping_lines(dataset: Dataset, model: Model, write: Writer) -> list[str]:
    lines, arguments = (
        [f"pipeline = fit_steps({rows_of(dataset)})"],
        [wrapped(Code("pipeline[-1]"), model, dataset.schema)],
    )
    if model.calibration:
        fitted, weights = f"fit_steps({rows_of(dataset, '{}.iloc[a]')})", ["w.iloc[b]"] * dataset.schema.weighted
        inner = map(Code, (fitted, "X.iloc[b]", "y.iloc[b]", "pipeline.classes_", *weights))
        folds = f"inner_folds_of(X, {CALIBRATION_FOLDS}, {dataset.schema.seed})"
        lines += [
            "def held_out():",
            f"    for a, b in {folds}:",
            f"        yield {write.call(held_out_scores, *inner)}",
        ]
        arguments.append(Code("held_out()"))
    return [*lines, f"pipeline.steps[-1] = 'model', {write.call(fit_wrappers, *arguments)}", "return pipeline"]
