"""A function of ours as the list of NumPy and pandas calls that it makes, which pickles without us.

The function is run once on stand-ins, which note each call. So it may not branch or loop on its arguments' values.
"""

import operator
from collections.abc import Callable
from functools import partial, reduce
from itertools import count, repeat
from typing import Any

from numpy.lib.mixins import NDArrayOperatorsMixin
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from core.portable.chaining import Function


class StandIn(NDArrayOperatorsMixin):
    """For an argument of the function, or for the result of one of its calls."""

    def __init__(self, calls: list[tuple[Any, ...]], number: int) -> None:
        self._calls, self._number = calls, number

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return noted(getattr, self, name)

    def __getitem__(self, key: Any) -> Any:
        return noted(operator.getitem, self, key)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return noted(operator.call, self, *args, **kwargs)

    def __array_ufunc__(self, function: Any, _: str, *args: Any, **kwargs: Any) -> Any:
        return noted(function, *args, **kwargs)

    def __array_function__(self, function: Any, _: Any, args: Any, kwargs: Any) -> Any:
        return noted(function, *args, **kwargs)

    def __bool__(self) -> bool:
        raise TypeError("A recorded function cannot branch on a value.")

    __iter__ = None


def noted(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """Just the call. It is for a function that is neither NumPy's nor a method, and so would not tell a stand-in."""
    calls = next((each._calls for each in args if isinstance(each, StandIn)), None)
    if calls is None:
        return function(*args, **kwargs)
    calls.append((partial(function, **kwargs) if kwargs else function, *args))
    return StandIn(calls, len(calls) + 1)


def recorded(function: Callable[[Any, Any], Any], known: Any) -> Function:
    """`function(rows, known)` as a function of the rows. Its result must be that of its last call."""
    calls: list[tuple[Any, ...]] = []
    function(StandIn(calls, 1), StandIn(calls, 0))
    # To play it back, a list starts with the constants and the two arguments, and each call's result is appended.
    given, places = [each for call in calls for each in call if not isinstance(each, StandIn)], count()
    getters = [
        operator.itemgetter(
            *(len(given) + each._number if isinstance(each, StandIn) else next(places) for each in call)
        )
        for call in calls
    ]
    results = _in_turn(
        repeat,
        partial(map, operator.call, getters),
        partial(map, partial(reduce, partial)),
        partial(map, operator.call),
    )
    itself = operator.methodcaller("__iadd__", [])
    starting = partial(repeat, times=1), list, partial(operator.add, [*given, known])
    appending = repeat, partial(map, operator.call, [itself, results]), partial(reduce, operator.iadd)
    return _in_turn(*starting, *appending, operator.itemgetter(-1))


def _in_turn(*functions: Any) -> Function:
    return make_pipeline(*map(FunctionTransformer, functions)).set_output(transform="default").transform.__call__
