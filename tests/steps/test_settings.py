"""No choice, flag or number of a step or a model is ignored."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import issparse

from core.evaluation.predictions import class_scores
from core.models.catalog import MODELS
from core.recipe.params import Choice, Flag, Number
from core.steps.catalog import STEPS, phase_of
from tests.steps.cases import DEFAULTS, ROWS, TABLE, UNSUITED, lightened
from tests.support import exported, read, step

# To select from, and to balance: noise, columns that are nearly constant or copies, and two unequal classes.
WIDE_ROWS = ROWS.join(pd.DataFrame(np.random.default_rng(0).gamma(1, size=(len(ROWS), 9)).round(2)).add_prefix("noise"))
WIDE_ROWS = WIDE_ROWS.assign(
    seldom=np.where(ROWS.index % 10, 0, ROWS["age"]),
    country="fr",
    shade=ROWS["colour"],
    label=np.where(ROWS["label"] == "high", "high", "other"),
)
WIDE = read(WIDE_ROWS)

# What a setting needs of the others to matter on these tables, beyond its `when`.
COMPANY = {
    ("drop_constant", "judges"): {"max_share": 0.7},
    ("drop_missing_rows", "how"): {"thresh": 8},
    ("drop_near_duplicates", "differing"): {"tolerance": 1},
    ("drop_near_duplicates", "tolerance"): {"differing": 1},
    ("drop_outliers", "rule"): {"factor": 2},
    ("filter_rows", "low"): {"column": "age"},
    ("filter_rows", "high"): {"column": "age"},
    ("select_recursive", "random_state"): {"estimator": "forest", "n_features_to_select": 8},
    ("select_sequential", "direction"): {"n_features_to_select": 5},
    ("select_sequential", "estimator"): {"n_features_to_select": 5},
    ("select_sequential", "random_state"): {"n_features_to_select": 5},
    ("select_univariate", "score_func"): {"k": 6},
    ("select_univariate", "random_state"): {"score_func": "mutual_info", "k": 6},
}
EARLIER = {("drop_constant", "judges"): [step("one_hot")]}
# Where the usual two values do not suit these tables.
NUMBERS = {
    ("drop_missing_rows", "thresh"): (2, 8),
    ("drop_near_duplicates", "tolerance"): (0, 1),
    ("filter_rows", "low"): (10, 20),
    ("filter_rows", "high"): (50, 60),
    ("gaussian_mixture", "sample"): (20, 80),
    ("history", "delay"): (0, 10),  # the rows are three days apart
    ("kmeans", "sample"): (20, 80),
    ("lda", "n_components"): (1, 2),
    ("pca", "n_components"): (1, 2),
    ("svd", "n_components"): (1, 2),
    ("quantile", "n_quantiles"): (5, 50),
    ("select_forest", "n_estimators"): (1, 30),
    ("select_forest", "threshold"): (0.02, 0.1),
    ("select_l1", "C"): (0.1, 10),
}
UNSEEN = {
    ("polynomial", "max_terms"): "it only refuses",
    ("select_l1", "random_state"): "it orders the solver's updates, which end at the same columns",
}


def values_of(kind, param, present):
    if isinstance(param, Choice):
        return [value for value in param.options if (kind, value) not in UNSUITED]
    if isinstance(param, Flag):
        return True, False
    if (kind, param.name) in NUMBERS:
        return NUMBERS[kind, param.name]
    if param.sweep:
        return param.sweep[0], param.sweep[-1]
    if not isinstance(present, int | float):
        return 2, 3
    others = (present / 2, present * 2, present + 1)
    return present, next(value for value in others if value != present and param.allows(value))


def with_params(made, kind, params):
    if kind not in STEPS:
        return made.but(model=made.model.but(params=params))
    *earlier, last = getattr(made, phase_of(kind))
    return made.but(**{phase_of(kind): [*earlier, last.but(params=params)]})


def settings():
    """For each parameter, recipes that differ in nothing else."""
    for name, made in DEFAULTS.items():
        kind, task, _ = name.split("-")
        if kind in STEPS:
            params, base = STEPS[kind].params, getattr(made, phase_of(kind))[0].params
        else:
            entry = MODELS[made.model.kind]
            taken = entry.params_for("regression" if made.target == "amount" else "classification")
            params, base = [each for each in entry.params if each.name in taken], made.model.params
        for param in params:
            if not isinstance(param, Choice | Flag | Number) or (kind, param.name) in UNSEEN:
                continue
            others = base | {other: values[0] for other, values in param.when.items()}
            others |= COMPANY.get((kind, param.name), {})
            values = values_of(kind, param, others.get(param.name, param.default))
            label = f"{kind}-{task}-{param.name}"
            light = lightened(label, made).but(steps=[*EARLIER.get((kind, param.name), ()), *made.steps])
            recipes = {each: with_params(light, kind, others | {param.name: each}) for each in values}
            yield pytest.param(kind, param.name, recipes, id=label)


def numbers_of(pipeline, rows):
    """All that the pickle gives its model, and all that the model answers, on these rows and on some strange ones."""
    rows = pd.concat([rows, rows.head(3).assign(colour="mauve", age=[1e4, -50, 0.5], size=8)], ignore_index=True)
    given = pipeline[:-1].transform(rows)
    answers = class_scores(pipeline, rows) if hasattr(pipeline, "classes_") else pipeline.predict(rows)
    return np.append(given.toarray() if issparse(given) else np.asarray(given, float), answers)


def handed_over(pipeline, name):
    """The values that the pickle's estimators have for a parameter of this name."""
    return [value for path, value in pipeline.get_params().items() if path.endswith(f"__{name}")]


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:Found unknown categories")
@pytest.mark.parametrize(("kind", "name", "recipes"), list(settings()))
def test_each_value_of_a_setting_changes_the_numbers_or_reaches_scikit_learn(kind, name, recipes):
    table, rows = (WIDE, WIDE_ROWS) if kind in STEPS and STEPS[kind].topic in ("select", "balance") else (TABLE, ROWS)
    pipelines = {value: exported(table, made) for value, made in recipes.items()}
    numbers = {value: numbers_of(pipeline, rows) for value, pipeline in pipelines.items()}
    for pair in combinations(recipes, 2):
        one, other = (numbers[value] for value in pair)
        if one.shape == other.shape and np.allclose(one, other, rtol=1e-9, atol=1e-12, equal_nan=True):
            # Such as a solver's seed, or a limit that is not reached.
            handed = [handed_over(pipelines[value], name) for value in pair]
            assert pair[0] in handed[0] and pair[1] in handed[1] and handed[0] != handed[1], pair
