"""One set of checks over every entry of the catalogs."""

import io
import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from core.figures import before_after
from core.models.catalog import MODELS
from core.pipeline.dataset import dataset_of
from core.pipeline.preview import preview_step
from core.recipe.params import Choice, Flag
from core.recipe.recipe import Recipe
from core.steps.catalog import STEPS, phase_of, summary
from tests.steps.rows import ELSEWHERE, SETTINGS, make_rows
from tests.support import (
    assert_same_predictions,
    exported,
    held_out_predictions,
    pickle_of,
    read,
    recipe,
    run_without_foldwise,
    step,
)

UNSUITED = {
    ("penalised_linear", "classification"): "it takes two classes only; see the sonar figures",
    ("filter_rows", "missing"): "it would leave too few rows",
    ("filter_rows", "between"): "the column chosen above is not numeric",
}


ROWS = make_rows()
TABLE = read(ROWS)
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
    for entry in MODELS:
        for task in entry.estimators:
            if (entry.kind, task) in UNSUITED:
                continue
            few = {
                name: 10 for name in ("n_estimators", "max_iter") if name in entry.params_for(task) and entry.takes_gaps
            }
            for name, params in variants(entry, few):
                model = {"kind": entry.kind, "params": params}
                yield f"{entry.kind}-{task[:5]}-{name}", recipe_for(task, steps=[step("scale")], model=model)


def lightened(name, made):
    """Finishing dates and text takes most of a fit's time, so only defaults have them, and settings that use them."""
    kind = name.split("-")[0]
    takes = STEPS[kind].types(STEPS[kind].resolve({})) if kind in STEPS else ()
    if name.endswith("default") or made.table or kind == "interpolate" or {"text", "datetime"} & set(takes):
        return made
    return made.but(roles=made.roles | dict.fromkeys(["day", "paid", "remark"], "ignore"))


EVERY_SETTING = {name: lightened(name, made) for name, made in cases()}
DEFAULTS = {name: made for name, made in EVERY_SETTING.items() if name.endswith("default")}
every_setting = pytest.mark.parametrize(
    "made",
    [
        pytest.param(made, id=name, marks=() if name in DEFAULTS else pytest.mark.slow)
        for name, made in EVERY_SETTING.items()
    ],
)


def needs_history(made):
    return any(STEPS[place.step.kind].in_order for place in made.places())


@pytest.mark.parametrize("made", EVERY_SETTING.values(), ids=EVERY_SETTING)
def test_json_round_trip(made):
    assert Recipe.from_json(made.to_json()) == made
    assert all(isinstance(summary(place.step), str) for place in made.places())


@every_setting
def test_learns_from_training_rows_only(made):
    """Whatever the test rows hold, the model says the same of the training rows."""
    dataset = dataset_of(TABLE, made)
    frame = dataset.table.frame.copy()
    held_out = np.isin(np.arange(len(frame)), dataset.test)
    for name in dataset.table.names("numeric"):
        frame[name] = frame[name].mask(held_out, frame[name] * 50 + 1000)
    frame["colour"] = frame["colour"].mask(held_out, "blue")
    y = np.where(held_out, dataset.target.y[0], dataset.target.y)
    spoiled = replace(dataset, table=replace(dataset.table, frame=frame), target=replace(dataset.target, y=y))

    clean, other = (held_out_predictions(each, made, each.train, each.train) for each in (dataset, spoiled))
    np.testing.assert_array_equal(clean.predicted, other.predicted)
    np.testing.assert_array_equal(clean.scores, other.scores)


@every_setting
def test_the_pickle_is_plain_agrees_with_the_app_and_takes_gaps_and_unseen_values(made):
    pipeline = exported(TABLE, made)
    dataset = dataset_of(TABLE, made)
    everyone = np.arange(dataset.table.rows)
    in_app = held_out_predictions(dataset, made, everyone, everyone)
    kept = dataset.table.frame.index
    raw = ROWS.drop(columns=["label", "amount"])
    predicted = pipeline.predict(raw.iloc[:, ::-1].assign(extra=1))
    if not (needs_history(made) and len(kept) < len(raw)):
        assert_same_predictions(predicted[kept], dataset.target.labels(in_app.predicted))

    strange = raw.head(3).assign(colour="mauve", age=[1e4, np.inf, 0.5], remark="never heard before", day="1999-12-31")
    answers = pipeline.predict(pd.concat([strange, strange.assign(age=np.nan), pd.DataFrame(np.nan, [0], raw.columns)]))
    assert pd.notna(answers).all()
    if needs_history(made):
        with pytest.raises(ValueError, match="neighbouring rows"):
            pipeline.predict(raw.head(1))
        return
    odd = [(raw["colour"] == "3").idxmax(), (raw["colour"] == "0.9").idxmax(), raw.isna().sum(axis=1).idxmax()]
    for row in odd:  # alone, these rows get other dtypes
        alone = pd.read_csv(io.StringIO(raw.loc[[row]].to_csv(index=False)))
        assert_same_predictions(pipeline.predict(alone), predicted[[row]])


@pytest.mark.parametrize(
    "made",
    [made for name, made in DEFAULTS.items() if name.split("-")[0] in STEPS and made.steps],
    ids=lambda made: made.steps[0].kind,
)
def test_says_what_it_learned_and_has_a_before_and_after(made):
    preview = preview_step(dataset_of(TABLE, made), made, 0)
    assert len(preview.learned)
    assert preview.changes
    for name in preview.changes:
        assert before_after.one_column(preview, name).figure.data


@pytest.mark.slow
def test_every_entry_predicts_in_a_process_without_foldwise(tmp_path):
    expected = {}
    for name, made in DEFAULTS.items():
        (tmp_path / f"{name}.pkl").write_bytes(content := pickle_of(TABLE, made))
        expected[name] = pickle.loads(content).predict(ROWS)
    ROWS.to_csv(tmp_path / "rows.csv", index=False)
    script = """
import pathlib, pickle, pandas as pd
rows = pd.read_csv("rows.csv")
found = {path.stem: pickle.loads(path.read_bytes()).predict(rows) for path in pathlib.Path().glob("*.pkl")}
pathlib.Path("found").write_bytes(pickle.dumps(found))
"""
    run_without_foldwise(script, tmp_path)
    found = pickle.loads((tmp_path / "found").read_bytes())
    assert found.keys() == expected.keys()
    for name in expected:
        assert_same_predictions(found[name], expected[name])


@pytest.mark.parametrize("entry", [*STEPS, *MODELS], ids=lambda entry: entry.kind)
def test_defaults_and_sweeps_are_allowed_values(entry):
    assert entry.help.endswith(".")
    for param in entry.params:
        assert all(param.allows(value) for value in (param.default, *param.sweep))
        assert all(entry.param(other).allows(value) for other, values in param.when.items() for value in values)
