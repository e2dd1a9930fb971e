"""The columns that fitting has given, and where each came from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from core.portable.selection.groups import source_of
from core.steps._columns import ColumnType


@dataclass(frozen=True)
class Lineage:
    types: Mapping[str, ColumnType]
    ancestors: Mapping[str, frozenset[str]]
    """For each column there is or was, itself and all that it was made from."""

    def after(self, inputs: Sequence[str], outputs: Mapping[str, ColumnType]) -> "Lineage":
        """An output named after an input, such as `island=Dream` or `born: year`, comes from it; others from all."""
        used = set(inputs)
        everything = frozenset().union(*(self.ancestors[name] for name in inputs))
        ancestors = dict(self.ancestors)
        for name in outputs:
            if name not in used:
                source = source_of(name, used)
                ancestors[name] = (self.ancestors[source] if source in used else everything) | {name}
        return Lineage({**outputs, **{name: type for name, type in self.types.items() if name not in used}}, ancestors)
