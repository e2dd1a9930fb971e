"""A short recipe cannot take the machine, and one that is past a limit does not lock its project."""

import json

import numpy as np
import pandas as pd
import pytest

from core.errors import FoldwiseError, TooLarge
from core.pipeline.fit import fit_recipe
from core.recipe.history import History
from core.recipe.recipe import Recipe
from core.storage.project import open_project, project_bytes
from core.table.source import Source
from core.workspace import Workspace
from foldwise import commands
from foldwise.cli import main
from tests.capped import capped
from tests.pages.driver import App
from tests.support import FAULTS, prepared, read, recipe, step, transformed
from tests.table.hostile import patched, zipped

GENES = Source.from_path(FAULTS / "genes.csv")
CUBED = step("polynomial", degree=3)
ALLOWED = step("polynomial", degree=3, max_terms=20_000)
RANDOM = np.random.default_rng(0)


def tables():
    long = pd.DataFrame({"a": RANDOM.normal(size=40_000).round(4), "y": RANDOM.normal(size=40_000).round(4)})
    rare = pd.DataFrame(RANDOM.choice(["u", "v"], (8000, 130))).add_prefix("c")
    rare["y"] = [f"k{i // 5}" if i < 995 else "common" for i in range(8000)]
    return {
        "long": long,
        "rare": rare,
        "words": pd.DataFrame({"a": ["word", "text"] * 150, "y": range(300)}),
    }


def model(kind, **params):
    return {"model": {"kind": kind, "params": params}}


def steps(*given):
    return {"steps": given}


def joining(source, name):
    return step("formula", expression="+".join([f"[{source}]"] * 400), name=name)


def search(kind, space, **more):
    return model("knn") | {"search": {"kind": kind, "space": space, **more}}


RECIPES = {
    "polynomial": ("genes", steps(CUBED), "17,295 columns (39.6 MB), and the limit is 10,000"),
    "twice squared": ("genes", steps(step("polynomial"), step("polynomial")), "the limit is 20,000"),
    "bins": ("genes", steps(step("polynomial"), step("bin", n_bins=100, encode="onehot-dense")), "108,000 columns"),
    "splines": ("genes", steps(step("polynomial"), step("spline", n_knots=100)), "110,160 columns"),
    "kernel": ("long", steps(step("kernel_pca")), "the limit is 15,000 rows"),
    "discriminant": ("genes", steps(ALLOWED, step("lda", shrinkage=0.5)), "matrix of 17,295 × 17,295"),
    "iterative": ("genes", steps(ALLOWED, step("impute_iterative")), "matrix of 17,295 × 17,295"),
    "target codes": ("rare", steps(step("target_encode")), "26,000 columns"),
    "joins": ("words", {"table": [joining("a", "b"), joining("b", "c")]}, "10,000 in a row or 100 MB in all"),
    "halving": ("genes", search("halving_grid", {"model.p": [1, 2]}, factor=1.0000001), "the limit is 100"),
    "grid": ("genes", search("greedy", {"model.n_neighbors": list(range(1, 20_000))}), "the limit is 10,000"),
    "range": ("genes", search("random", {"model.n_neighbors": {"low": 1, "high": 1e300}}), "too large to draw"),
}


@pytest.mark.slow
def test_a_recipe_that_explodes_is_refused_with_the_limit(tmp_path):
    paths = {"genes": FAULTS / "genes.csv"}
    for name, frame in tables().items():
        frame.to_csv(paths.setdefault(name, tmp_path / f"{name}.csv"), index=False)
    fits = {}
    for name, (table, fields, _) in RECIPES.items():
        (path := tmp_path / f"{name}.json").write_text(json.dumps({"version": 1, "target": "y", **fields}))
        fits[name] = ["fit", paths[table], "--recipe", path, "--out", tmp_path / "bundle"]
    found = capped(fits)
    assert not {name: each for name, each in found.items() if RECIPES[name][2] not in each.refusal}


@pytest.fixture
def little_memory(monkeypatch):
    for module in ("core.memory", "core.models.sizes"):
        monkeypatch.setattr(f"{module}.memory", lambda: 1024**2)


NUMBERS = pd.DataFrame(RANDOM.normal(size=(1000, 3)), columns=["a", "b", "y"])
TEXTS = read(NUMBERS.assign(a=["word " * 100, "text " * 100] * 500))
RARE = read(NUMBERS.assign(y=[f"k{i // 10}" if i < 300 else "common" for i in range(1000)]))
WIDE = read(pd.DataFrame(RANDOM.normal(size=(60, 250))).add_prefix("c").assign(y=[f"k{i % 30}" for i in range(60)]))
LONG, EASY = read(NUMBERS), read(NUMBERS.assign(y=NUMBERS["a"] > 0))
FREE_TEXT = read(TEXTS.frame, columns={"a": {"kind": "text"}})


@pytest.mark.parametrize(
    ("table", "fields", "what"),
    [
        (LONG, model("forest"), "its 100 trees"),
        (LONG, model("knn", n_neighbors=10**9), "the 800 neighbours of each row"),
        (LONG, model("boosting", max_leaf_nodes=10**6, min_samples_leaf=1), "the histograms of 2 columns"),
        (LONG, steps(step("kernel_pca")), "the kernel matrix of 1,000 rows"),
        (WIDE, model("logistic"), "the coefficients of 250 columns for 30 classes"),
        (WIDE, model("logistic", solver="newton-cholesky"), "its matrix of 7,500 × 7,500"),
        (WIDE, model("linear_discriminant", shrinkage="auto"), "its matrix of 250 × 250"),
        (WIDE, steps(step("drop_correlated")), "the correlations of 250 columns"),
        (LONG, steps(step("spline", n_knots=20)), "1,000 rows × 44 columns"),
        (RARE, steps(step("oversample")), "its 17,360 training rows"),
        (RARE, steps(step("smote")), "its 17,360 training rows"),
        (TEXTS, steps(step("missing_category")), "the texts of “a”"),
        (TEXTS, steps(step("impute", strategy="most_frequent")), "the texts of “a”"),
        (FREE_TEXT, steps(step("tfidf")), "the texts of “a”"),
        (TEXTS, {"table": [step("formula", expression="length([a])", name="n")]}, "its text, row by row"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_work_that_needs_more_than_the_memory_is_refused(table, fields, what, little_memory):
    with pytest.raises(TooLarge, match=f"{what}.* would take .*, and the limit on this machine is"):
        dataset, made = prepared(table, target="y", **fields)
        fit_recipe(dataset, made, dataset.train)


def test_a_forest_of_small_trees_is_not_taken_for_a_large_one(little_memory):
    dataset, made = prepared(EASY, target="y", **model("forest", n_estimators=30))
    assert len(fit_recipe(dataset, made, dataset.train).pipeline[-1].estimators_) == 30


def test_too_many_folds_of_too_many_rows_are_refused(little_memory):
    dataset, made = prepared(LONG, target="y", cv={"folds": 100, "repeats": 100})
    with pytest.raises(TooLarge, match="800 rows for each of 10,000 folds"):
        dataset.folds(made.cv, [])


def test_more_terms_can_be_asked_for():
    table = read(GENES.data)
    assert transformed(table, ALLOWED, target="y").shape[1] == 17_295


def nested(depth):
    return '{"version": 1, "steps": [{"kind": "pca", "params": {"whiten": ' + "[" * depth + "]" * depth + "}}]}"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        *((nested(depth), "nested more than 20 deep") for depth in (30, 300, 100_000)),
        ('{"version": 1, "metric": ' + "9" * 5000 + "}", "thousands of digits"),
        (json.dumps({"version": 1, "steps": [{"kind": "scale"}] * 2001}), "2,001 steps, and the limit is 2,000"),
        *(
            (json.dumps({"version": 1, "steps": [step("pca", n_components=huge)]}), "n_components must be at most")
            for huge in (1e300, 10**400)
        ),
    ],
    ids=lambda each: each[:25],
)
def test_an_outsize_recipe_is_refused_with_the_cause(text, cause):
    with pytest.raises(FoldwiseError, match=cause):
        Workspace(GENES, Recipe.from_json(text))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (zipped({"project.json": "[" * 100_000, "data": ""}), "nested too deeply"),
        (patched(zipped({"project.json": "{}", "data": ""}), 6, "<H", 1), "encrypted"),
        (patched(zipped({"data": "", "project.json": "{}"}), 22, "<I", 2**30), "limit for a file of"),
    ],
    ids=["deep", "encrypted", "large"],
)
def test_an_outsize_project_is_refused_with_the_cause(data, cause):
    with pytest.raises(FoldwiseError, match=cause):
        open_project(data)


def test_a_stored_step_past_a_limit_is_switched_off_with_those_that_need_it():
    stored = Workspace(GENES)
    earlier = recipe(target="y", steps=[CUBED])
    stored.history = History(
        (earlier, recipe(target="y", steps=[step("scale"), CUBED, step("pca", n_components=100)])), 1
    )
    opened = open_project(project_bytes(stored))
    assert [each.enabled for each in opened.recipe.steps] == [True, False, False]
    assert "17,295 columns" in opened.held_back and opened.held_back.count("It has been switched off.") == 2
    opened.undo()
    assert opened.recipe.steps == (earlier.steps[0].but(enabled=False),)
    opened.commit(recipe(target="y"))
    assert opened.held_back is None


def test_the_page_says_what_was_switched_off():
    assert "It has been switched off." in App(GENES, History((recipe(target="y", steps=[CUBED]),))).text


def run_out(*given, **named):
    raise MemoryError


def test_running_out_of_memory_is_a_message_on_the_command_line(monkeypatch, capsys):
    monkeypatch.setattr(commands, "inspect", run_out)
    assert main(["inspect", "any.csv"]) == 2
    assert "ran out of memory" in capsys.readouterr().err


def test_running_out_of_memory_is_a_message_in_the_app(monkeypatch):
    app = App(GENES, recipe(target="y"))
    app.session.inputs.acts.append(run_out)
    assert "ran out of memory" in app.settle().errors
    monkeypatch.setattr("ui.panels.steps.step_preview", run_out)
    assert "ran out of memory" in app.open("encode", "Bin and expand").errors


def test_running_out_of_memory_in_a_step_names_the_step(monkeypatch):
    monkeypatch.setattr("sklearn.decomposition.PCA._fit", run_out)
    with pytest.raises(TooLarge, match=r"Step 1 \(PCA\) cannot apply: The machine ran out of memory"):
        transformed(LONG, step("pca"))
