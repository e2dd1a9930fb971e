"""A view fills, scales and encodes what the recipe does not, and the recipe then gives the same coordinates."""

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA

from core.pipeline.stages import fit_steps
from core.projection.fitted import project
from core.projection.preparing import preparing_steps
from core.recipe.recipe import Step
from tests.support import prepared, read, step


def mixed(rows=300, categories=1, levels=4):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "price": random.normal(200_000, 50_000, rows).round(),
            "age": np.where(random.random(rows) < 0.1, np.nan, random.integers(18, 80, rows)),
            "share": random.random(rows).round(3),
            "y": random.choice(list("pqr"), rows),
        }
    )
    names = [f"level {each}" for each in range(levels)]
    return frame.join(pd.DataFrame({f"kind{at}": random.choice(names, rows) for at in range(categories)}))


def viewed(frame, projection, **fields):
    """The steps that the view adds, and the view, which the recipe with those steps must match."""
    dataset, given = prepared(read(frame), target="y", **fields)
    steps = preparing_steps(dataset, given, projection.columns)
    found = project(dataset, earlier := given.but(steps=(*given.steps, *steps)), projection)
    flow = fit_steps(dataset, earlier.but(steps=(*earlier.steps, projection)), dataset.train)
    for points in (found.training, found.held_out):
        shown = points.coordinates.iloc[:, :2]
        np.testing.assert_allclose(flow.transform(dataset, points.rows)[list(shown)], shown, atol=1e-8)
    return steps, found


def two(kind, columns="all"):
    return Step(kind=kind, columns=columns, params={"n_components": 2})


def test_the_view_is_that_of_filled_scaled_and_encoded_columns():
    steps, found = viewed(frame := mixed(), two("pca"))
    assert [(each.kind, each.columns) for each in steps] == [("impute", "all"), ("scale", "all"), ("one_hot", "all")]
    assert (found.notes, found.left_out) == ((), ())
    rows = frame.iloc[found.training.rows]
    numbers = rows[["price", "age", "share"]].fillna(rows["age"].median())
    space = ((numbers - numbers.mean()) / numbers.std(ddof=0)).join(pd.get_dummies(rows["kind0"], dtype=float))
    np.testing.assert_allclose(found.training.coordinates.iloc[:, :2], PCA(2).fit_transform(space), atol=1e-8)


@pytest.mark.parametrize("kind", ["pca", "svd", "lda", "kernel_pca"])
def test_many_levels_are_pooled_so_that_every_column_counts(kind):
    frame = mixed(700, categories=12, levels=30).assign(day=pd.date_range("2020", periods=700))
    steps, found = viewed(frame, two(kind))
    assert (steps[0].kind, steps[-1].params, found.left_out) == ("encode_dates", {"max_categories": 16}, ())


def test_too_many_categories_for_one_hot_are_counted_and_ids_are_left_out():
    steps, found = viewed(mixed(60, categories=101, levels=2), two("pca"))
    assert ([each.kind for each in steps], found.left_out) == (["impute", "count_encode", "scale"], ())
    assert viewed(mixed(2500, levels=1500), two("pca"))[1].left_out == ("kind0",)


@pytest.mark.parametrize(
    ("own", "added"),
    [
        ([step("impute"), step("scale"), step("one_hot")], []),
        ([step("impute"), step("power")], [("one_hot", "all")]),
        ([step("impute"), step("one_hot"), step("scale", ["age"])], [("scale", ("price", "share"))]),
        ([step("scale"), step("one_hot"), step("impute") | {"enabled": False}], [("impute", "all")]),
    ],
    ids=str,
)
def test_only_what_the_recipe_leaves_undone(own, added):
    steps, found = viewed(mixed(), two("pca"), steps=own)
    assert ([(each.kind, each.columns) for each in steps], found.notes) == (added, ())


def test_only_the_chosen_columns():
    steps, _ = viewed(mixed(), two("pca", ("price", "share")))
    assert [(each.kind, each.columns) for each in steps] == [("scale", ("price", "share"))]


@pytest.mark.parametrize("last", [[], [step("scale", "sparse", with_mean=False)]], ids=str)
def test_after_a_wide_encoding(last):
    assert viewed(mixed(categories=8, levels=30), two("svd"), steps=[step("one_hot"), *last])[1].left_out == ()
