"""Which columns a step works on, and where each came from."""

from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass

from core.errors import FoldwiseError
from core.phrases import joined, listed
from core.recipe.recipe import Step
from core.selection.groups import source_of
from core.steps._base import ColumnType


@dataclass(frozen=True)
class Columns:
    types: Mapping[str, ColumnType]
    ancestors: Mapping[str, frozenset[str]]
    """For each column there is or was, itself and all that it was made from."""

    def select(self, step: Step, takes: tuple[ColumnType, ...]) -> list[str]:
        """The step's columns as they are now. The name of a column that is gone stands for what was made of it."""
        takeable = [name for name, sort in self.types.items() if sort in takes]
        if step.columns == "sparse" and "sparse" not in takes:
            raise FoldwiseError(_DENSE)
        if isinstance(step.columns, str):
            if step.columns not in ("all", *takes):
                raise FoldwiseError(f"it takes {joined(takes)} columns, not {step.columns} ones. Choose other columns.")
            wanted = {"all": takes, "numeric": ("numeric", "sparse")}.get(step.columns, (step.columns,))
            return [name for name in takeable if self.types[name] in wanted]

        # A level's own column, such as `island=Dream`, may be absent from a fold that lacks the level.
        if unknown := [n for n in step.columns if n not in self.ancestors and n.split("=")[0] not in self.ancestors]:
            raise FoldwiseError(f"there is no column {listed(unknown)} at that point. Choose other columns.")
        present, gone = set(step.columns), set(step.columns) - set(self.types)
        chosen = [name for name in self.types if name in present or not gone.isdisjoint(self.ancestors[name])]
        if "sparse" not in takes and "numeric" in takes and any(self.types[name] == "sparse" for name in chosen):
            raise FoldwiseError(_DENSE)
        if wrong := [name for name in chosen if name in present and self.types[name] not in takes]:
            raise FoldwiseError(
                f"it takes {joined(takes)} columns, and {listed(wrong[:1])} is {self.types[wrong[0]]} at that point. "
                "Choose other columns, or change the order of the steps."
            )
        return [name for name in chosen if self.types[name] in takes]

    def after(self, inputs: list[str], outputs: Mapping[str, ColumnType]) -> "Columns":
        """An output named after an input, such as `island=Dream` or `born: year`, comes from it; others from all."""
        used = set(inputs)
        everything = frozenset().union(*(self.ancestors[name] for name in inputs))
        ancestors = dict(self.ancestors)
        for name in outputs:
            if name not in used:
                source = source_of(name, used)
                ancestors[name] = (self.ancestors[source] if source in used else everything) | {name}
        return Columns({**outputs, **{name: sort for name, sort in self.types.items() if name not in used}}, ancestors)


_DENSE = "with these settings it would make sparse columns dense. Choose other columns, or scale without centring."


def unique(name: str, taken: Container[str], pattern: str) -> str:
    candidate, copy = name, 1
    while candidate in taken:
        copy += 1
        candidate = pattern.format(name, copy)
    return candidate


def all_unique(names: Iterable[str], beside: Iterable[str]) -> list[str]:
    """The names, numbered where they would repeat each other or one of those beside them."""
    taken, given = set(beside), []
    for name in names:
        given.append(unique(name, taken, "{} ({})"))
        taken.add(given[-1])
    return given
