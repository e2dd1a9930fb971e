"""Catching a fault of ours that reaches the user worded as a mistake of theirs, in the server or in a worker."""

import sys
import traceback
from contextlib import contextmanager
from functools import partial
from unittest.mock import patch

from core.errors import FoldwiseError
from core.jobs.runner import Runner


def _noting(log):
    def noted(error, *args):
        Exception.__init__(error, *args)
        if isinstance(cause := sys.exception(), TypeError | IndexError):
            with log.open("a", encoding="utf-8") as file:
                print(*traceback.format_exception(cause), f"was worded as: {error}", file=file)

    return patch.object(FoldwiseError, "__init__", noted)


def _in_a_worker(log, function, *args, **named):
    with _noting(log):
        return function(*args, **named)


@contextmanager
def refusing_disguises(log):
    """Fails if a FoldwiseError is made of a TypeError or an IndexError, even one that no page shows."""
    submit = Runner.submit

    def watched(runner, function, *args, **named):
        return submit(runner, partial(_in_a_worker, log, function), *args, **named)

    log.touch()
    with _noting(log), patch.object(Runner, "submit", watched):
        yield
    found = log.read_text(encoding="utf-8")
    assert not found, found
