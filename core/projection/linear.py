"""PCA and LDA as views: the recipe's own steps, fitted on the training rows."""

from core.errors import FoldwiseError
from core.pipeline.dataset import Dataset
from core.progress import Progress, silent
from core.projection.space import MOST_DRAWN, Projection, remarks, sampled, space_of
from core.recipe.recipe import Recipe, Step

_MOST_AXES = 50


def project(dataset: Dataset, recipe: Recipe, kind: str, progress: Progress = silent) -> Projection:
    progress(0.1, "Preparing the columns")
    flow = space_of(dataset, recipe)
    numbers = flow.named("numeric")
    if not (flow.X[numbers].max() > flow.X[numbers].min()).any():
        raise FoldwiseError("No numeric column varies, so there is nothing to project.")
    progress(0.5, "Projecting")
    params = {"n_components": min(_MOST_AXES, len(numbers), len(flow.X))} if kind == "pca" else {}
    after = flow.then(None, Step(kind=kind, params=params))
    fitted = after.steps[-1]
    drawn = sampled(dataset.structure.of(dataset.train).classes, len(flow.X), MOST_DRAWN, dataset.setting.seed)
    coordinates = after.X[list(fitted.outputs[:10])].iloc[drawn].reset_index(drop=True)
    notes = remarks(flow) if kind == "pca" else []  # LDA does not depend on the columns' scales
    return Projection(
        dataset.train[drawn], coordinates, len(flow.X), fitted.transformer.explained_variance_ratio_, tuple(notes)
    )
