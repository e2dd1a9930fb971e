"""The weights in a file of new rows. The pipeline does not need them, but the file's scores do."""

import numpy as np

from core.pipeline.renaming import followed, renames
from core.recipe.recipe import Recipe
from core.table.cutting.cells import Cells
from core.table.inference.as_trained import as_trained
from core.table.notation.spelling import Spelling


def weights_in(cells: Cells, recipe: Recipe) -> np.ndarray | None:
    """None if there is no such role or column. A cell that cannot be read is NaN."""
    if not (role := recipe.with_role("weight")):
        return None
    later = renames(recipe)
    for name in (name for name in cells.columns if followed(name, later) in role):
        return as_trained(cells, recipe.read, {name: Spelling("numeric", units=None)}, {})[name].values
    return None
