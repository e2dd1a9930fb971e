"""Filters that pick rows by the answer, which new rows do not have."""

from collections.abc import Iterator

import numpy as np

from core.advice.finding import Finding, figures, switching_off
from core.formula.compiler import reference
from core.phrases import quoted
from core.pipeline.dataset import Dataset
from core.pipeline.renaming import names_after
from core.pipeline.table_phase import step_title
from core.recipe.recipe import Recipe, Step


def target_filters(dataset: Dataset, recipe: Recipe) -> Iterator[Finding]:
    """Choosing whole classes sets the task, and a row without a target is left out anyway: neither counts."""
    target = dataset.needing_target()
    steps = {
        number: step
        for number, step in recipe.active("table")
        if step.kind in ("filter_rows", "filter_by_formula")
        for name in names_after(recipe, recipe.but(table=recipe.table[: number - 1]), [target.name]).values()
        if _reads(step, name, by_class=bool(target.classes))
    }
    if not steps:
        return
    y = target.y[dataset.train]
    kept = (
        figures("Training rows", dict(zip(target.names, np.bincount(y, minlength=len(target.names)), strict=True)))
        if target.classes
        else figures("The target in the training rows", {"Lowest": y.min(), "Highest": y.max()})
    )
    message = (
        f"{step_title(*next(iter(steps.items())))} picks rows by the target {quoted(target.name)}, test rows too. New "
        "rows cannot be picked so, and the score does not hold for them. Keep the step only if it drops mistakes."
    )
    fix = switching_off(steps.values())
    yield Finding("target_filter", (target.name,), message, kept, "Switch the filter off", fix)


def _reads(step: Step, name: str, by_class: bool) -> bool:
    if step.kind == "filter_rows":
        bounded = step.params.get("keep") == "between" and any(
            step.params.get(end) is not None for end in ("low", "high")
        )
        return step.params.get("column") == name and bounded and not by_class
    formula = str(step.params.get("expression")).replace(f"is_missing({reference(name)})", "")
    others = formula.replace(reference(name), "")
    return others != formula and not (by_class and "[" not in others)
