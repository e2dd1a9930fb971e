"""The first look and what the pages open on, against reading the table: on the coupon rows, and on 10,000 columns."""

import numpy as np
import pandas as pd

from benchmarks.coupons import ROWS, recipe
from benchmarks.timing import at_most, side_by_side
from core.examples.coupons import coupons_csv
from core.explore.first_look import first_look
from core.explore.opening import opening_pair
from core.figures.first_look import small_chart
from core.pipeline.drafts import first_derivation, first_draft
from core.recipe.recipe import Recipe
from core.table.source import Source
from core.workspace import Workspace


def measure(name: str, source: Source, given: Recipe) -> None:
    workspace = Workspace(source, given)
    table, dataset, classes = workspace.prepared, workspace.dataset, workspace.class_columns

    def look() -> None:
        training = dataset.training_part(table)
        for fact in first_look(table, training, list(dataset.types), given.target, classes).facts:
            small_chart(training if fact.kind == "target" else table, fact, classes)

    def openings() -> None:
        opening_pair(workspace.training_part(table), list(dataset.types), given.target, classes)
        first_draft(first_derivation(dataset), table, given.target, dataset.types)

    for what, work, most in (("The first look", look, 0.25), ("Choosing a chart and a draft", openings, 0.1)):
        at_most(f"{what}, against opening {name}", side_by_side(work, lambda: Workspace(source, given)), most)


def main() -> None:
    coupons = Source("coupons.csv", coupons_csv(ROWS))
    measure("the coupons", coupons, Recipe())
    measure("the coupons with a target", coupons, recipe())
    wide = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 10_000)).round(3)).add_prefix("gene")
    measure("10,000 columns", Source("wide.csv", wide.to_csv(index=False).encode()), Recipe(target="gene0"))


if __name__ == "__main__":
    main()
