import numpy as np

from core.pipeline.dataset import dataset_of
from core.projection.linear import project
from core.projection.space import sampled
from core.projection.tsne import Tsne, tsne
from tests.support import INPUTS, example, read, recipe, step


def test_views_use_training_rows_and_warn_of_unscaled_columns():
    made = recipe(target="cultivar")
    dataset = dataset_of(example("wine"), made)
    found = project(dataset, made, "pca")
    assert sorted(found.rows) == sorted(dataset.train)
    assert "“proline” outweighs" in found.notes[0]
    assert not project(dataset, made.but(steps=[step("scale")]), "pca").notes


def test_perplexity_adapts_to_twelve_rows_and_progress_is_reported():
    dataset, shares = dataset_of(read((INPUTS / "tomatoes_twelve_rows.csv").read_bytes()), recipe()), []
    found = tsne(dataset, recipe(), Tsne(), lambda share, doing: shares.append(share))
    assert np.isfinite(found.coordinates.to_numpy()).sum() == 24
    assert "perplexity of 3.7" in found.notes[-1]
    assert shares == sorted(shares)
    assert shares[-1] == 1


def test_a_sample_keeps_the_classes_shares_and_loses_none():
    classes = np.repeat([0, 1, 2], [9000, 999, 1])
    assert list(np.bincount(classes[sampled(classes, 10_000, 1000, 0)])) == [900, 99, 1]
