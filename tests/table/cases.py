"""One column, as the app reads it and as a bundle does."""

import numpy as np
import pandas as pd

from core.table.options import ReadOptions
from tests.support import bundle_of, pipeline_of, read, recipe


def table_of(cells, name="x", others=None, sep=",", **options):
    frame = pd.DataFrame({name: cells, "kind": [f"k{i % 2}" for i in range(len(cells))], **(others or {})})
    return read(frame.to_csv(index=False, sep=sep), header_row=1, separator=sep, **options)


def rules_of(table):
    """Those that were followed."""
    return [note.rule for note in table.notes if note.rule]


def offers_of(table):
    """Those that were only offered."""
    switches = [note.fix.changes["rules"] for note in table.notes if note.fix and "rules" in note.fix.changes]
    return [rule for switch in switches for rule, wanted in switch.items() if wanted]


def reversed_by_click(table, rule):
    """The options after the button beside the rule's note."""
    (note,) = [note for note in table.notes if note.rule == rule]
    return {"columns": note.fix.applied_to(ReadOptions()).columns}


def typing_of(table, name="x"):
    """The exported pipeline's own typing, as a function of the column's cells."""
    front = pipeline_of(bundle_of(table, recipe()))["front"]
    others = {other: np.nan for other in table.kinds if other != name}
    return lambda cells: list(front.transform(pd.DataFrame({name: cells, **others}))[name])
