import io
import os
import pickle
from importlib.util import find_spec

import numpy as np
import pytest

from core.errors import FoldwiseError
from core.pipeline.check import try_recipe
from core.pipeline.dataset import dataset_of
from core.projection.fitted import project
from core.recipe import entry
from core.recipe.recipe import Recipe
from tests.support import bundle_of, raw_example, read, recipe, step

MADE = recipe(
    target="species",
    steps=[step("scale"), step("umap", n_neighbors=8)],
    cv={"folds": 2},
    split={"test_size": 0},
    model={"kind": "knn"},
)


@pytest.mark.slow
@pytest.mark.skipif(not (find_spec("umap") or os.environ.get("CI")), reason="needs the umap extra")
@pytest.mark.filterwarnings("ignore::ImportWarning")
def test_umap_as_a_view_and_as_a_step(monkeypatch):
    monkeypatch.setenv("NUMBA_DISABLE_JIT", "1")  # compiling takes minutes, and on these few rows gains nothing
    penguins = read(raw_example("penguins").iloc[::8])
    assert Recipe.from_json(MADE.to_json()) == MADE
    assert project(dataset_of(penguins, MADE), MADE, MADE.steps[1]).trust[2] > 0.9
    bundle = bundle_of(penguins, MADE)
    assert b"umap-learn==" in bundle.files["requirements.txt"]
    assert "also needs umap-learn" in " ".join(bundle.notes)

    class WithoutFoldwise(pickle.Unpickler):
        def find_class(self, module, name):
            assert module.split(".")[0] not in ("core", "foldwise")
            return super().find_class(module, name)

    rows = raw_example("penguins").iloc[4::8].assign(island="Atlantis")
    answers = WithoutFoldwise(io.BytesIO(bundle.pickled())).load().predict(rows)
    assert np.mean(answers == rows["species"]) > 0.75


def test_without_the_extra_the_message_says_how_to_get_it(penguins, monkeypatch):
    monkeypatch.setattr(entry, "find_spec", lambda name: None)
    with pytest.raises(FoldwiseError, match=r"pip install .*\[umap\]"):
        try_recipe(dataset_of(penguins, MADE), MADE)
