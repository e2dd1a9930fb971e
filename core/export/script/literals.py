"""Python source for the objects that a pipeline is made of. Text from a user's file goes through `repr` alone."""

import inspect
import keyword
import operator
import sys
from functools import partial, reduce
from types import BuiltinMethodType, MethodDescriptorType, MethodType, MethodWrapperType
from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer

from core.export.script.pasting import Preamble, is_portable
from core.portable.chaining import chained
from core.portable.naming import numbered, renamed
from core.portable.picking import pick

_UNNAMED = ("func", "steps", "transformers", "transformer_list", "estimator", "estimators", "selector")
"""First parameters that are plain without their name."""


class Code(str):
    """Source that is already written, and is to stand as it is."""


class Writer:
    def __init__(self) -> None:
        self.preamble = Preamble()
        self.constants: dict[tuple[str, ...], str] = {}
        """Lists of columns that the script has a name for."""
        self.members: dict[str, list[tuple[str, Code]]] = {}
        """The variable that holds each member of a blend, with its steps."""

    def call(self, function: Any, /, *args: Any, **kwargs: Any) -> Code:
        # Python refuses a keyword as an argument's name, and normalises one that is not ASCII.
        plain = {key for key in kwargs if key.isascii() and key.isidentifier() and not keyword.iskeyword(key)}
        named = [f"{key}={self(value)}" for key, value in kwargs.items()]
        if len(plain) < len(kwargs):
            named = [f"**{self(kwargs)}"]
        return Code(f"{self(function)}({', '.join([*map(self, args), *named])})")

    def __call__(self, thing: Any) -> str:
        match thing:
            case Code():
                return thing
            case np.datetime64() | np.timedelta64():
                return repr(thing)
            case np.generic():
                return self(thing.item())
            case float() if not np.isfinite(thing):
                return "np.nan" if np.isnan(thing) else "np.inf" if thing > 0 else "-np.inf"
            case str() if "'" not in thing and '"' not in thing:
                return f'"{repr(thing)[1:-1]}"'
            case None | str() | int() | float():
                return repr(thing)
            case pd.Timestamp():
                return f"pd.Timestamp({thing.isoformat()!r})"
            case pd.CategoricalDtype():
                levels = Code(f"pd.Index({self(list(thing.categories))}, dtype=object)")
                return self.call(Code("pd.CategoricalDtype"), levels, ordered=thing.ordered)
            case list():
                return f"[{', '.join(map(self, thing))}]"
            case tuple():
                return f"({', '.join(map(self, thing))}{',' * (len(thing) == 1)})"
            case dict():
                return "{" + ", ".join(f"{self(key)}: {self(value)}" for key, value in thing.items()) + "}"
            case slice():
                return self.call(slice, thing.start, thing.stop)
            case partial():
                return self.call(partial, thing.func, *thing.args, **thing.keywords)
            case operator.methodcaller() | operator.itemgetter() | operator.attrgetter():
                args, kwargs = _arguments(thing)
                return self.call(type(thing), *args, **kwargs)
            case Pipeline(steps=[*steps, ("names", FunctionTransformer(inverse_func=naming))]) if naming:
                transformer = steps[0][1] if len(steps) == 1 else Pipeline(steps)
                name, argument = _arguments(_links(naming)[-1])[0]
                if name == "replace":
                    return self.call(renamed, transformer, argument)
                return self.call(numbered, transformer, argument(""))
            case MethodWrapperType(__self__=MethodType(__self__=Pipeline() as chain)) if chain[0].feature_names_out:
                first, *calls = _links(thing)
                picked = self.call(pick, *_arguments(first)[0], *calls)
                return f'{picked}.set_output(transform="default").transform.__call__'
            case MethodWrapperType():
                return self.call(chained, *_links(thing))
            case BuiltinMethodType(__self__=str(text)):
                return f"{text!r}.{thing.__name__}"
            case MethodDescriptorType():
                return thing.__qualname__
            case _ if hasattr(thing, "__qualname__") or isinstance(thing, np.ufunc):
                return self._named(thing)
        return self._estimator(thing)

    def applied(self, function: Any, to: str) -> str:
        """The function's result as an ordinary expression, for where nothing needs to be pickled."""
        if isinstance(function, MethodWrapperType):
            return reduce(lambda value, link: self.applied(link, value), _links(function), to)
        match function:
            case operator.methodcaller():
                (name, *args), kwargs = _arguments(function)
                return self.call(Code(f"{to}.{name}"), *args, **kwargs)
            case operator.itemgetter():
                return f"{to}[{self(_arguments(function)[0][0])}]"
            case operator.attrgetter():
                return f"{to}.{_arguments(function)[0][0]}"
            case partial():
                return self.call(function.func, *function.args, Code(to), **function.keywords)
        return f"(~{to})" if function is operator.invert else self.call(function, Code(to))

    def _named(self, thing: Any) -> str:
        name, module = getattr(thing, "__qualname__", thing.__name__), getattr(thing, "__module__", None) or "numpy"
        package = module.split(".")[0]
        if is_portable(module):
            self.preamble.paste(module)
            return name
        if package == "builtins":
            return name
        if package == "re":  # `operator` has a `sub` too
            self.preamble.imports.add("import re")
            return f"re.{name}"
        if package == "pandas" and name.startswith("NDFrame."):
            return f"pd.Series.{thing.__name__}"
        if package in ("numpy", "pandas"):
            return f"{'np' if package == 'numpy' else 'pd'}.{name}"
        public = module.removeprefix("_").split("._")[0]
        while "." in public and hasattr(sys.modules[parent := public.rpartition(".")[0]], name):
            public = parent
        self.preamble.imports.add(f"from {public} import {name}")
        if name == "IterativeImputer":
            self.preamble.imports.add("from sklearn.experimental import enable_iterative_imputer  # noqa: F401")
        return name

    def _estimator(self, thing: Any) -> str:
        """An estimator or a splitter, with the parameters that differ from its defaults."""
        defaults = {name: each.default for name, each in inspect.signature(type(thing)).parameters.items()}
        given = (
            thing.get_params(deep=False) if hasattr(thing, "get_params") else {n: getattr(thing, n) for n in defaults}
        )
        unset = dict.fromkeys(given) | defaults  # a booster takes further keywords, and CatBoost names only those given
        changed = {
            name: given[name] for name in [*defaults, *given] if name in given and not _same(given[name], unset[name])
        }
        first = next(iter(defaults), None)
        leading = [changed.pop(first)] if first in changed and first in _UNNAMED else []
        return self.call(type(thing), *leading, **changed)


def _arguments(getter: Any) -> tuple[tuple[Any, ...], dict[str, Any]]:
    maker, args = getter.__reduce__()[:2]
    return ((*maker.args, *args), maker.keywords) if isinstance(maker, partial) else (args, {})


def _links(chain: Any) -> list[Any]:
    return [step.func for _, step in chain.__self__.__self__.steps]


def _same(value: Any, default: Any) -> bool:
    """The types go first, since an estimator's repr is slow."""
    return type(value) is type(default) and repr(value) == repr(default)
