"""What every catalog entry has, be it a step or a model."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from importlib.metadata import packages_distributions
from importlib.util import find_spec
from typing import Any, Generic, TypeVar

from core.errors import FoldwiseError
from core.phrases import quoted
from core.recipe.params import Param, Params


@dataclass(frozen=True)
class Extra:
    """A library that is installed on request, and that a pickle with the entry then needs too."""

    name: str
    package: str
    module: str

    @property
    def installed(self) -> bool:
        return find_spec(self.module) is not None

    def distribution(self) -> str:
        """The installed package. XGBoost comes under two names."""
        return packages_distributions()[self.module][0]

    @property
    def lacking(self) -> str:
        return f'it needs {self.package}. Install it from the clone with: pip install ".[{self.name}]"'

    def check(self) -> None:
        if not self.installed:
            raise FoldwiseError(self.lacking)


@dataclass(frozen=True, kw_only=True)
class Entry:
    kind: str
    """The name in recipes."""
    label: str
    help: str
    """One line on when to use it."""
    params: tuple[Param, ...] = ()
    extra: Extra | None = None

    def param(self, name: str) -> Param:
        for param in self.params:
            if param.name == name:
                return param
        known = ", ".join(param.name for param in self.params) or "none"
        raise FoldwiseError(f"{self.label} has no parameter {quoted(name)}. Its parameters are: {known}.")

    def resolve(self, given: Mapping[str, Any]) -> Params:
        """Every parameter's value, checked, with the default where none is given."""
        params = {param.name: param.default for param in self.params}
        for name, value in given.items():
            param = self.param(name)
            if not param.allows(value):
                raise FoldwiseError(f"In {self.label}, {name} {param.objection(value)}, but it is {quoted(value)}.")
            params[name] = param.normal(value)
        return params

    def changed(self, params: Params) -> Params:
        """The values worth saving: those that matter and are not the default."""
        return {p.name: params[p.name] for p in self.params if p.applies(params) and params[p.name] != p.default}


E = TypeVar("E", bound=Entry)


class Catalog(Generic[E]):
    def __init__(self, noun: str, entries: Iterable[E]) -> None:
        self._noun = noun
        self._entries = {entry.kind: entry for entry in entries}

    def __getitem__(self, kind: str) -> E:
        if kind not in self._entries:
            raise FoldwiseError(f"There is no {self._noun} {quoted(kind)}. Choose among: {', '.join(self._entries)}.")
        return self._entries[kind]

    def __iter__(self) -> Iterator[E]:
        return iter(self._entries.values())

    def __contains__(self, kind: str) -> bool:
        return kind in self._entries
