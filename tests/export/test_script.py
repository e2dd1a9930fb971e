"""The app, the pickle and train.py agree, on random recipes that between them hold the whole catalog."""

import ast
import os
import pickle
import subprocess
import sys
import warnings
from collections import Counter
from contextlib import suppress
from functools import cache

import numpy as np
import pandas as pd
import pytest

from core.errors import FoldwiseError
from core.evaluation.evaluate import evaluate
from core.export.bundle import Contents, build_bundle
from core.export.script.train import train_script
from core.pipeline.check import try_recipe
from core.pipeline.dataset import dataset_of
from core.pipeline.suggest import suggested, with_step
from core.pipeline.suiting import domain_of
from core.recipe.params import Choice
from core.recipe.recipe import Step
from core.steps.catalog import STEPS
from tests.steps.cases import ABOVE_ZERO
from tests.steps.rows import ELSEWHERE, SETTINGS, make_rows
from tests.support import (
    ROOT,
    STOCK_MODELS,
    PlainUnpickler,
    assert_same_predictions,
    pipeline_of,
    read,
    recipe,
    run_without_foldwise,
    step,
)

SEED = int(os.environ.get("FOLDWISE_TEST_SEED", "0"))
ROWS = make_rows(120).assign(
    shop=lambda rows: [f"shop {i % 23}" for i in rows.index],
    big=lambda rows: np.where(rows["amount"] > 10, "yes", "no"),
)
TABLE = read(ROWS)
TARGETS = ("amount", "label", "big")
SCHEMES = [
    {},
    {"scheme": "holdout"},
    {"scheme": "interleaved"},
    {"scheme": "bootstrap", "rounds": 2},
    {"stratify": False},
]


def drawn_step(entry, random):
    base = Step(**SETTINGS.get(entry.kind, step(entry.kind)))
    choices = {each.name: list(each.options) for each in entry.params if isinstance(each, Choice)}
    params = base.params | {name: options[random.integers(len(options))] for name, options in choices.items()}
    quick = {
        "select_sequential": {"estimator": "knn"},
        "select_recursive": {"estimator": "linear"},
        "select_l1": {"C": 3},
        "svd": {"n_components": 1},
    }
    return base.but(params=params | quick.get(entry.kind, {}))


@cache
def random_recipes():
    """One for each model. The steps are dealt out among them, each to the first that can take it."""
    random, recipes = np.random.default_rng(SEED), []
    for entry in STOCK_MODELS:
        suited = [
            name for name in TARGETS if ("regression" if name == "amount" else "classification") in entry.estimators
        ]
        target = str(random.choice([name for name in suited if name != "label" or entry.takes_several_classes]))
        few = {
            name: 5
            for name in ("n_estimators", "max_iter")
            if entry.splits_values and name in entry.params_for("regression")
        }
        model = {"kind": entry.kind, "params": few, "sample": 40 if random.random() < 0.15 else None}
        model |= (
            {"calibration": "sigmoid"}
            if target == "big" and not any(each.model.calibration for each in recipes) and not entry.linear
            else {}
        )
        model |= {"threshold": 0.3} if target == "big" and random.random() < 0.5 else {}
        roles = (
            dict.fromkeys(set(TARGETS) - {target}, "ignore")
            | [{}, {"shop": "group"}, {"day": "time"}][random.integers(3)]
        )
        unused = dict.fromkeys(
            ["paid", *(name for name in ("day", "remark", "shop") if random.random() < 0.7)], "ignore"
        )
        cv = {"folds": 2} | SCHEMES[random.integers(len(SCHEMES)) * ("calibration" not in model)]
        recipes.append(
            recipe(target=target, roles=unused | roles, model=model, cv=cv, split={"seed": int(random.integers(99))})
        )
        if domain_of(recipes[-1].model):
            recipes[-1] = recipes[-1].but(table=[ABOVE_ZERO])
    entries, turn = [entry for entry in STEPS if entry.kind not in ELSEWHERE], 0
    for entry in (entries[i] for i in random.permutation(len(entries))):
        for turn in range(turn + 1, turn + 100):  # noqa: B020
            with suppress(FoldwiseError):
                made = with_step(recipes[turn % len(recipes)], drawn_step(entry, random))
                needed = {"tfidf": "remark", "encode_dates": "day"}.get(entry.kind)
                made = made.but(
                    roles={name: role for name, role in made.roles.items() if (name, role) != (needed, "ignore")}
                )
                dataset = dataset_of(TABLE, made)
                trial = try_recipe(dataset, made)
                if any(each.kind == "select_l1" for each in made.steps):  # it refuses a fold in which nothing tells
                    evaluate(dataset, made)
                if dataset.table.rows > 60 and not any(trial.idle(place.number) for place in made.places()):
                    recipes[turn % len(recipes)] = made
                    break
    return recipes


@pytest.mark.slow
def test_the_random_recipes_hold_the_whole_catalog():
    assert {place.step.kind for made in random_recipes() for place in made.places()} == {e.kind for e in STEPS} - set(
        ELSEWHERE
    )


def variables_of(source, file, out, monkeypatch):
    """Those of the script's `main`, as it ends."""
    ending = '\n\nif __name__ == "__main__":\n    main()\n'
    assert source.endswith(ending)
    (script := file.with_name("train.py")).write_text(source.replace(ending, "    return locals()\n"), encoding="utf-8")
    monkeypatch.setattr(sys, "argv", ["train.py", str(file), "--out", str(out)])
    namespace = {"__name__": __name__, "__file__": str(script)}
    exec(compile(script.read_bytes(), script, "exec"), namespace)
    return namespace["main"]()


def run_script(source, rows, folder, monkeypatch):
    """The script's variables, and its pickle."""
    rows.to_csv(folder / "rows.csv", index=False)
    assert "core" not in source.replace("score", "").replace("Score", "")
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        found = variables_of(source, folder / "rows.csv", folder, monkeypatch)
    with (folder / "pipeline.pkl").open("rb") as file:
        return found, PlainUnpickler(file).load()


def assert_all_agree(table, rows, made, folder, monkeypatch):
    dataset = dataset_of(table, made)
    bundle = build_bundle(dataset, made)
    found, theirs = run_script(train_script(dataset, made), rows, folder, monkeypatch)
    for name, scores in found["cv"].items():
        assert list(scores) == pytest.approx(bundle.evaluation.cv(name).folds, rel=1e-5, abs=1e-6, nan_ok=True), name
        estimate = found.get("estimate", found["cv"].mean())[name]
        assert estimate == pytest.approx(bundle.evaluation.estimate(name).mean, rel=1e-5, abs=1e-6, nan_ok=True), name
    assert list(found["X"].index.get_indexer(found["X_train"].index)) == list(dataset.train)
    if len(dataset.test):
        assert list(found["X"].index.get_indexer(found["X_test"].index)) == list(dataset.test)
        expected = {name: bundle.evaluation.test.scores[name] for name in found["tested"]}
        assert found["tested"] == pytest.approx(expected, rel=1e-5, abs=1e-6, nan_ok=True)
    ours = pipeline_of(bundle)
    assert theirs.steps[-1][0] == "model"
    for method in (name for name in ("predict", "predict_proba") if hasattr(ours, name)):
        assert_same_predictions(getattr(theirs, method)(rows), getattr(ours, method)(rows), 1e-3)
    if not any(STEPS[place.step.kind].in_order for place in made.places()):
        in_app = bundle.fitted.pipeline.predict(dataset.X(np.arange(dataset.table.rows)))
        assert_same_predictions(ours.predict(rows)[dataset.table.frame.index], in_app)
    return bundle


@pytest.mark.slow
def test_the_app_the_pickle_and_the_script_agree_and_another_python_does_too(tmp_path, monkeypatch, subtests):
    expected = {}
    for made in random_recipes():
        with subtests.test(made.model.kind + " " + " ".join(place.step.kind for place in made.places())):
            bundle = assert_all_agree(TABLE, ROWS, made, tmp_path, monkeypatch)
            (tmp_path / f"{made.model.kind}.ours").write_bytes(bundle.pickled())
            expected[made.model.kind] = pipeline_of(bundle).predict(ROWS)
    with subtests.test("another Python"):
        if not (python := os.environ.get("FOLDWISE_TEST_OTHER_PYTHON")):
            (pytest.fail if os.environ.get("CI") else pytest.skip)("needs another Python in FOLDWISE_TEST_OTHER_PYTHON")
        script = f"""
import pathlib, pickle, sys, pandas as pd
assert sys.version_info[:2] != {sys.version_info[:2]}
rows = pd.read_csv("rows.csv")
found = {{path.stem: pickle.loads(path.read_bytes()).predict(rows) for path in pathlib.Path().glob("*.ours")}}
pickle.dump(found, sys.stdout.buffer)
"""
        done = subprocess.run([python, "-I", "-c", script], cwd=tmp_path, capture_output=True, check=False)
        assert done.returncode == 0, done.stderr.decode()
        found = pickle.loads(done.stdout)
        for kind, predictions in expected.items():
            assert_same_predictions(found[kind], predictions)


AWKWARD = {
    "steps name what earlier steps made": {
        "steps": [
            step("one_hot", ["colour"]),
            step("scale", ["colour", "size"]),
            step("pca", ["size", "age"]),
            step("drop_columns", ["PC2"]),
        ]
    },
    "a default fill moves columns before a step that goes by their order": {
        "steps": [step("one_hot"), step("select_forest", n_estimators=5)]
    },
    "a date is encoded beside its parts": {"table": [step("date_parts", column="day", parts=["year", "weekday"])]},
    "two steps give their axes the same names": {
        "steps": [
            step("one_hot", ["colour"]),
            step("pca", ["size", "age"], n_components=1),
            step("pca", ["colour", "weight"], n_components=2),
            step("drop_columns", ["PC2"]),
        ]
    },
}


@pytest.mark.parametrize("case", AWKWARD)
def test_they_agree_where(case, tmp_path, monkeypatch):
    roles = dict.fromkeys(["label", "big", "paid", "remark"], "ignore")
    made = recipe(target="amount", roles=roles, cv={"folds": 2}, **AWKWARD[case])
    assert_all_agree(TABLE, ROWS, made, tmp_path, monkeypatch)


def few_rows(classes):
    """In the order of time."""
    random = np.random.default_rng(0)
    x = (pd.factorize(np.array(classes))[0] + random.normal(size=len(classes))).round(2)
    days = np.arange(len(classes))
    return pd.DataFrame({"x": x, "z": random.normal(size=len(x)).round(2), "day": days, "shop": days % 7, "y": classes})


BY_TIME, LATE = {"roles": {"day": "time"}}, ["no"] * 30 + ["yes", "no", "no"] * 20
SCANT = {
    "a fold has fewer rows than neighbours": (
        ["yes", "no"] * 30,
        {"model": {"kind": "knn", "params": {"n_neighbors": 25, "weights": "distance"}}, **BY_TIME},
    ),
    "a fold has one class": (LATE, BY_TIME),
    "a fold has one class, under a threshold": (LATE, {"model": {"kind": "svm", "threshold": -0.4}, **BY_TIME}),
    "a calibration's fold has one class": (
        ["no"] * 12 + ["yes", "no", "no"] * 26,
        {"model": {"kind": "svm", "calibration": "sigmoid", "threshold": 0.3}, "cv": {"folds": 2}, **BY_TIME},
    ),
    "a calibration meets a rare class late in time": (
        ["a", "b"] * 25 + ["rare"] + ["a", "b"] * 15 + ["rare", "a", "b"] * 2,
        {"model": {"kind": "logistic", "calibration": "isotonic"}, "cv": {"folds": 2}, **BY_TIME},
    ),
    "a class has one row, and there are too few for the folds": (
        ["a", "b", "a", "a"] * 5 + ["alone"],
        {"model": {"kind": "naive_bayes", "calibration": "sigmoid"}},
    ),
    "leaving a row out leaves one class": (
        ["no"] * 9 + ["yes"],
        {"cv": {"scheme": "leave_one_out"}, "split": {"test_size": 0}},
    ),
    "groups are repeated": (["yes", "no"] * 30, {"roles": {"shop": "group"}, "cv": {"folds": 9, "repeats": 2}}),
    "groups are stratified": (["a", "b", "b", "c"] * 20, {"roles": {"shop": "group"}, "cv": {"stratify_groups": True}}),
    "stratified groups are repeated": (
        ["yes", "no", "no"] * 25,
        {"roles": {"shop": "group"}, "cv": {"folds": 3, "repeats": 2, "stratify_groups": True}},
    ),
    "time has a gap": (["yes", "no"] * 30, {"split": {"gap": 3}, "cv": {"scheme": "holdout"}, **BY_TIME}),
    "a calibration has rows to spare": (
        ["yes", "no"] * 70,
        {"steps": [step("scale")], "model": {"kind": "svm", "calibration": "sigmoid", "threshold": 0.4}},
    ),
    "least squares cuts at one half": (["yes", "no"] * 30, {"model": {"kind": "penalised_linear"}}),
    "the penalty is by the row": (["a", "b", "c"] * 20, {"model": {"kind": "penalised_logistic", "sample": 30}}),
}


@pytest.mark.parametrize("case", SCANT)
def test_they_agree_on_few_rows_where(case, tmp_path, monkeypatch):
    classes, fields = SCANT[case]
    rows = few_rows(classes)
    assert_all_agree(read(rows), rows, recipe(target="y", **fields), tmp_path, monkeypatch)


@pytest.mark.parametrize("gaps", [0, 0.05])
@pytest.mark.parametrize("target", ["price", "churned"])
def test_the_suggested_recipe_on_a_clean_table_takes_at_most_100_lines(target, gaps, tmp_path, monkeypatch):
    random, count = np.random.default_rng(0), 300
    numbers = ["age", "income", "tenure", "balance", "visits", "rating", "distance", "discount", "price"]
    categories = {
        "region": ["north", "south", "east", "west"],
        "plan": ["basic", "plus", "pro"],
        "channel": ["web", "shop", "phone"],
        "device": ["laptop", "tablet", "mobile"],
        "segment": ["home", "business"],
        "churned": ["yes", "no"],
    }
    rows = pd.DataFrame({name: random.normal(50, 10, count).round(2) for name in numbers})
    rows = rows.assign(**{name: random.choice(levels, count) for name, levels in categories.items()})
    rows = rows.mask((random.random(rows.shape) < gaps) & rows.columns.isin(["income", "region"]))
    table, made = read(rows), recipe(target=target)
    made = suggested(dataset := dataset_of(table, made), made)
    assert_all_agree(table, rows, made, tmp_path, monkeypatch)
    source = train_script(dataset, made)
    assert all(call in source for call in ("def main(", "train_test_split(", "cross_validate("))
    assert len(source.splitlines()) <= 100


@pytest.mark.parametrize(
    "later",
    [[step("oversample")], [step("undersample"), step("scale")], [step("drop_outliers"), step("svd", ["remark"])]],
    ids=lambda steps: "+".join(each["kind"] for each in steps),
)
def test_they_agree_where_the_rows_change_after_a_wide_encoding(later, tmp_path, monkeypatch):
    roles = dict.fromkeys(["amount", "label", "paid", "day"], "ignore")
    made = recipe(target="big", roles=roles, steps=[step("tfidf"), *later], model={"kind": "ridge"}, cv={"folds": 2})
    assert_all_agree(TABLE, ROWS, made, tmp_path, monkeypatch)


@pytest.mark.parametrize(
    "earlier", [[step("missing_indicator")], [step("one_hot"), step("pca")]], ids=["marks", "axes"]
)
def test_they_agree_where_a_step_on_all_columns_comes_before_resampling(earlier, tmp_path, monkeypatch):
    roles = dict.fromkeys(["amount", "label", "paid", "day", "remark"], "ignore")
    made = recipe(target="big", roles=roles, steps=[*earlier, step("smote")], model={"kind": "ridge"}, cv={"folds": 2})
    assert_all_agree(TABLE, ROWS, made, tmp_path, monkeypatch)


def test_portable_modules_can_stand_in_one_script():
    names = Counter()
    for path in (ROOT / "core" / "portable").rglob("*.py"):
        for node in ast.parse(path.read_text(encoding="utf-8")).body:
            targets = getattr(node, "targets", [node])
            names.update(getattr(each, "name", None) or getattr(each, "id", None) for each in targets)
    assert "Learner" in names
    assert [name for name, count in names.items() if name and count > 1] == []


def test_the_script_runs_without_foldwise_and_a_files_text_stays_text(tmp_path):
    trap = "\"\"\"'); raise SystemExit('ran') #\n{x}\\"
    rows = pd.DataFrame({trap: [trap, "b", "c"] * 10, "x": np.arange(30.0) % 7, "y": [trap, "no"] * 15})
    table = read(rows)
    filtering = [
        step("merge_levels", column=trap, levels=["c"], into=trap),
        step("filter_rows", column=trap, keep="not_in", levels=["d"]),
    ]
    made = recipe(target="y", table=filtering, cv={"folds": 2})
    assert trap in table.kinds
    (tmp_path / "train.py").write_text(train_script(dataset := dataset_of(table, made), made), encoding="utf-8")
    rows.to_csv(tmp_path / "rows.csv", index=False)
    command = "import runpy; sys.argv[1:] = ['rows.csv', '--out', 'o']; runpy.run_path('train.py', None, '__main__')"
    printed = run_without_foldwise(command, tmp_path)
    found = evaluate(dataset, made)
    expected = [found.cv("accuracy").mean, found.cv("accuracy").std, found.test.scores["accuracy"]]
    assert list(map(float, printed.splitlines()[1].split()[1:])) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("target", [None, "big"])
def test_the_steps_alone_on_the_training_rows(target, tmp_path, monkeypatch):
    roles = dict.fromkeys(["day", "paid", "remark", "shop"], "ignore")
    made = recipe(target=target, roles=roles, steps=[step("drop_outliers"), step("scale")], cv={"folds": 2})
    dataset = dataset_of(TABLE, made)
    bundle = build_bundle(dataset, made, contents=Contents("train", model=False))
    ours = pipeline_of(bundle).transform(ROWS)
    assert list(ours) == list(bundle.shipped.schema.outputs) and "colour=red" in ours
    assert bundle.rows == len(dataset.train)
    theirs = run_script(train_script(dataset, made, "train", False), ROWS, tmp_path, monkeypatch)[1].transform(ROWS)
    assert theirs.to_numpy() == pytest.approx(ours.to_numpy())


def test_a_gap_mark_that_one_fold_lacks(tmp_path, monkeypatch):
    rows = ROWS[["age", "colour", "amount"]].assign(age=ROWS["age"].mask(ROWS.index == 7))
    steps = [step("missing_indicator"), step("impute", strategy="constant")]
    made = recipe(target="amount", steps=steps, cv={"folds": 2}, split={"test_size": 0})
    assert_all_agree(read(rows), rows, made, tmp_path, monkeypatch)
