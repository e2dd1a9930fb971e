"""Wide encodings. A frame cannot hold them, so their inputs wait in it until all is merged into one sparse matrix."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any, NamedTuple

from scipy.sparse import csr_matrix
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import Pipeline

from core.phrases import unique
from core.steps._columns import Column, column_wise, selector

_NUMBERS = "numbers"


@dataclass(frozen=True, eq=False)
class Branch:
    """One of the transformers that the merge runs side by side."""

    name: str
    transformer: Any
    inputs: tuple[Column, ...] = ()
    """If it works on columns that are sparse already."""


@dataclass(frozen=True, kw_only=True)
class Waiting(Column):
    """Sparse columns that are not yet made."""

    branch: Branch | None
    """None for dense numbers that go into the matrix as they are."""
    held: Column | None = None
    """The frame's column that it is made of, unless its branch has inputs."""


def in_frame(columns: Sequence[Column]) -> list[Column]:
    """The columns of the frame that these are, or are to be made of."""
    found: dict[str, Column] = {}
    for column in columns:
        if not isinstance(column, Waiting):
            found[column.name] = column
        elif column.held:
            found[column.held.name] = column.held
        elif column.branch:
            found |= {each.name: each for each in in_frame(column.branch.inputs)}
    return list(found.values())


def merge(columns: Sequence[Column], frame: Sequence[Column]) -> Pipeline:
    """From the frame to a sparse matrix of these columns."""
    parts: dict[str, tuple[Any, Any]] = {}
    for branch, alike in groupby(columns, lambda column: getattr(column, "branch", None)):
        name, transformer = (branch.name, branch.transformer) if branch else (_NUMBERS, "passthrough")
        held = in_frame(list(alike))
        if branch and branch.inputs:
            earlier = merge(branch.inputs, held)
            (first, *others) = earlier["join"].transformers
            alone = not others and first[0] != _NUMBERS  # which spares two levels of nesting
            transformer = Pipeline([*([first[:2]] if alone else earlier.steps), ("then", transformer)])
        parts[unique(name, parts, "{}.{}")] = transformer, selector(held, frame)
    side_by_side = [(name, *part) for name, part in parts.items()]
    joining = ColumnTransformer(side_by_side, sparse_threshold=1, verbose_feature_names_out=False)
    return Pipeline([("join", joining), ("sparse", column_wise(csr_matrix))])


class Piece(NamedTuple):
    """A fitted branch."""

    name: str
    transformer: Any
    inputs: Sequence[str]
    outputs: Sequence[str]


def pieces(fitted: Pipeline) -> tuple[list[Piece], list[str]]:
    """Of a fitted merge: the steps in it, each after those that it builds on; and the names of its columns."""
    found, names = list[Piece](), list[str]()
    for name, transformer, columns in fitted["join"].transformers_:
        if name != "remainder" and len(columns):
            found += _pieces_of(name, transformer, columns)
            names += found[-1].outputs
    return [piece for piece in found if piece.name != _NUMBERS], names


def _pieces_of(name: str, transformer: Any, inputs: Sequence[str]) -> list[Piece]:
    earlier: list[Piece] = []
    if isinstance(transformer, Pipeline) and "then" in transformer.named_steps:
        if "join" in transformer.named_steps:
            earlier, inputs = pieces(transformer)
        else:
            earlier = _pieces_of(transformer.steps[0][0], transformer[0], inputs)
            inputs = earlier[-1].outputs
        transformer = transformer["then"]
    outputs = list(transformer.get_feature_names_out(inputs))
    return [*earlier, Piece(name.partition(".")[0], transformer, inputs, outputs)]
