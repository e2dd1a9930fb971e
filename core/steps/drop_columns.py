"""Dropping columns by name."""

import pandas as pd

from core.steps._base import ANY, Stage, Transform

ENTRIES = [
    Transform(
        kind="drop_columns",
        label="Drop columns",
        help="Drops columns at this point in the recipe, also ones that earlier steps made.",
        topic="derive",
        stage=Stage.SELECT,
        takes=ANY,
        make=lambda params, inputs: "drop",
        learned=lambda fitted, columns: pd.DataFrame({"dropped": columns}),
        outputs=lambda params, inputs: (),
    )
]
