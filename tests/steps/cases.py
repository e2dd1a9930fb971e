"""A recipe for every entry of the catalogs, in each of its settings."""

from core.recipe.params import Choice, Flag
from core.steps.catalog import STEPS, phase_of
from tests.steps.rows import ELSEWHERE, SETTINGS, make_rows
from tests.support import (
    STOCK_MODELS,
    read,
    recipe,
    step,
)

UNSUITED = {
    ("penalised_linear", "classification"): "it takes two classes only; see the sonar figures",
    ("filter_rows", "missing"): "it would leave too few rows",
    ("filter_rows", "between"): "the column chosen above is not numeric",
}


ROWS = make_rows()
TABLE = read(ROWS)
ABOVE_ZERO = step("filter_rows", column="amount", keep="between", low=0.01)
"""For the models with a log link."""
ROLES = {"classification": ("label", "amount"), "regression": ("amount", "label")}


def recipe_for(task, **fields):
    target, other = ROLES[task]
    quick = {"kind": "linear"} if task == "regression" else {"kind": "logistic", "params": {"max_iter": 8}}
    return recipe(**{"target": target, "roles": {other: "ignore"}, "cv": {"folds": 2}, "model": quick, **fields})


def variants(entry, base):
    """The entry as it comes, and with each other value of each of its choices and flags."""
    yield "default", base
    for param in entry.params:
        options = param.options if isinstance(param, Choice) else (True, False) if isinstance(param, Flag) else ()
        enabling = {other: values[0] for other, values in param.when.items()}
        for value in options:
            if value != base.get(param.name, param.default) and (entry.kind, value) not in UNSUITED:
                yield f"{param.name}={value}", base | enabling | {param.name: value}


def cases():
    for entry in (entry for entry in STEPS if entry.kind not in ELSEWHERE):
        base = SETTINGS.get(entry.kind, step(entry.kind))
        for task in entry.tasks[: 1 if entry.topic == "select" else 2] or ["regression"]:
            for name, params in variants(entry, base["params"]):
                yield (
                    f"{entry.kind}-{task[:5]}-{name}",
                    recipe_for(task, **{phase_of(entry.kind): [base | {"params": params}]}),
                )
    for entry in STOCK_MODELS:
        for task in entry.estimators:
            if (entry.kind, task) in UNSUITED:
                continue
            few = {
                name: 10 for name in ("n_estimators", "max_iter") if name in entry.params_for(task) and not entry.linear
            }
            label = f"{entry.kind}_model" if entry.kind in STEPS else entry.kind
            table = [ABOVE_ZERO] if entry.domain and task == "regression" else []
            for name, params in variants(entry, few):
                if task == "regression" or params.keys().isdisjoint(entry.for_numbers):
                    model = {"kind": entry.kind, "params": params}
                    yield (
                        f"{label}-{task[:5]}-{name}",
                        recipe_for(task, table=table, steps=[step("scale")], model=model),
                    )


def lightened(name, made):
    """Finishing dates and text takes most of a fit's time, so only defaults have them, and settings that use them."""
    kind = name.split("-")[0]
    takes = STEPS[kind].types(STEPS[kind].resolve({})) if kind in STEPS else ()
    if name.endswith("default") or made.table or kind == "interpolate" or {"text", "datetime"} & set(takes):
        return made
    return made.but(roles=made.roles | dict.fromkeys(["day", "paid", "remark"], "ignore"))


EVERY_SETTING = {name: lightened(name, made) for name, made in cases()}
DEFAULTS = {name: made for name, made in EVERY_SETTING.items() if name.endswith("default")}
