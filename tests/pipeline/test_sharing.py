"""The short cuts that a fit takes give what the long way gives."""

import gc
import weakref

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

from core.pipeline.chain import training_chain
from core.pipeline.flow import Flow
from core.pipeline.frames import row_major
from core.pipeline.preview import preview_step
from core.pipeline.stages import fit_steps
from core.projection.fitted import project
from tests.support import prepared, read, recipe, step


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    "encoder",
    [
        step("one_hot"),
        step("one_hot", ["a"], drop="first", min_frequency=4),
        step("one_hot", max_categories=3),
        step("target_encode"),
    ],
    ids=["one-hot", "pooled", "the commonest", "target"],
)
def test_an_encoder_fitted_on_codes_is_the_one_that_the_library_fits_on_text(encoder, seed):
    random = np.random.default_rng(seed)
    levels = ["b", "B", "a10", "a9", "é", "北", "zero", None]
    rows = pd.DataFrame({name: random.choice(levels[: 8 - (name == "b")], 30) for name in "ab"})
    rows = rows.assign(x=random.normal(size=30), y=random.choice(list("pqr"[: 2 + seed % 2]), 30))
    kinds = {name: {"kind": "categorical"} for name in "ab"}
    dataset, made = prepared(read(rows, columns=kinds), target="y", steps=[encoder])
    flow = fit_steps(dataset, made, dataset.train)
    fitted, X = flow.steps[0], dataset.X(dataset.train)[list(flow.steps[0].inputs)].astype(object)
    theirs = clone(fitted.transformer)
    y = dataset.target.labels(dataset.y(dataset.train)).astype(str) if len(dataset.schema.classes) > 2 else flow.y
    np.testing.assert_array_equal(flow.X[list(fitted.outputs)], theirs.fit_transform(X, y))
    assert repr(vars(fitted.transformer)) == repr(vars(theirs))


@pytest.mark.filterwarnings("ignore:Bins whose width")
def test_the_pages_fit_each_step_once_and_let_go_with_the_dataset(penguins, monkeypatch):
    dataset, made = prepared(penguins, target="species", steps=[step("impute"), step("scale"), step("one_hot")])
    fitted, then = [], Flow.then
    monkeypatch.setattr(Flow, "then", lambda flow, n, each, last: fitted.append(each.kind) or then(flow, n, each, last))
    preview_step(dataset, made, 2)
    preview_step(dataset, made, 1)
    preview_step(dataset, recipe(target="species", steps=[step("impute"), step("bin")]), 1)
    project(dataset, made, recipe(steps=[step("pca")]).steps[0])
    assert fitted == ["impute", "scale", "one_hot", "bin"]

    other = made.but(steps=[step("impute", strategy="median"), *made.steps[1:]])
    flow = training_chain(dataset).flow(dataset, other)
    assert flow.X.equals(fit_steps(dataset, other, dataset.train).X)
    held = weakref.ref(flow)
    del flow, dataset
    gc.collect()
    assert held() is None


def test_a_long_frame_is_gathered_by_rows_unchanged():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(4500, 130))).assign(n=np.arange(4500), gap=np.nan)
    gathered = row_major(frame)
    assert gathered.to_numpy().flags.c_contiguous
    pd.testing.assert_frame_equal(gathered, frame.astype(float))
