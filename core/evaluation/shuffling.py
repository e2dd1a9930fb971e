"""Shuffling a column after the steps, which spares sending all the other columns through them for each shuffle."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse

from core.pipeline.flow import Flow


@dataclass(frozen=True)
class Prepared:
    """Rows as the model takes them, in arrays or sparse matrices."""

    intact: Any
    shuffled: list[Any]
    """For each repeat, rows that hold all the chosen columns shuffled, each in its own order."""
    made_of: list[np.ndarray]
    """For each chosen column, which of the model's columns were made of it."""

    @classmethod
    def of(cls, flow: Flow, X: pd.DataFrame, orders: Mapping[str, Sequence[np.ndarray]]) -> Self | None:
        """None unless these shuffles give the same after the steps as before, which fails if a step mixes columns."""
        sources = [[name for name in flow.columns.ancestors[made] if name in orders] for made in flow.types]
        if not orders or any(len(each) > 1 for each in sources):
            return None
        source = np.array([each[0] if each else None for each in sources], dtype=object)
        made_of = [source == name for name in orders]
        rows, repeats = np.arange(len(X)), max(map(len, orders.values()))
        cells = {name: X[name].array.take(np.concatenate([rows, *each])) for name, each in orders.items()}
        others = X.drop(columns=list(orders)).iloc[np.tile(rows, 1 + repeats)].reset_index(drop=True)
        found = flow.applied_to(pd.concat([others, pd.DataFrame(cells)], axis=1)[X.columns])
        values = found.tocsr() if sparse.issparse(found) else np.ascontiguousarray(found, dtype=float)
        parts: list[Any] = [values[start : start + len(X)] for start in range(0, values.shape[0], len(X))]
        intact, *shuffled = parts
        chosen = np.any(made_of, axis=0)
        for own, its_orders in [*zip(made_of, orders.values(), strict=True), (~chosen, [rows] * repeats)]:
            before = intact[:, own]
            if not all(_same(each[:, own], before[order]) for each, order in zip(shuffled, its_orders, strict=True)):
                return None
        if sparse.issparse(intact):  # so that no copy has to pass over the other columns twice
            shuffled = [_only(each, chosen).copy() for each in shuffled]
            for each in shuffled:
                each.eliminate_zeros()
        return cls(intact, shuffled, made_of)

    def copies(self, at_once: int) -> Iterator[Any]:
        """The rows as they are, and then in each shuffle of each column, so many copies below each other."""
        none = np.zeros(self.intact.shape[1], dtype=bool)
        changes = [(none, self.intact), *((own, each) for own in self.made_of for each in self.shuffled)]
        for start in range(0, len(changes), at_once):
            part = changes[start : start + at_once]
            if sparse.issparse(self.intact):
                yield sparse.vstack([_only(self.intact, ~own) + _only(each, own) for own, each in part], format="csr")
            else:
                values = np.tile(self.intact, (len(part), 1))
                for copy, (own, each) in zip(np.split(values, len(part)), part, strict=True):
                    copy[:, own] = each[:, own]
                yield values


def _same(one: Any, other: Any) -> bool:
    return not (one != other).nnz if sparse.issparse(one) else np.array_equal(one, other, equal_nan=True)


def _only(matrix: Any, columns: np.ndarray) -> Any:
    """With zeros in the other columns."""
    return sparse.csr_matrix((matrix.data * columns[matrix.indices], matrix.indices, matrix.indptr), matrix.shape)
