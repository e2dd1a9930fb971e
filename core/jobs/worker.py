"""A worker process: takes pickled calls from the server, and answers with progress and a result."""

import gc
import importlib
import multiprocessing
import pickle
import traceback
from collections.abc import Callable, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any, NamedTuple

from core.errors import OUT_OF_MEMORY, FoldwiseError
from core.jobs.processes import end_with

FORGET = b"forget"
"""The message on which a worker frees the table that it keeps."""


class Order(NamedTuple):
    """Call `function` with the kept table, if there is one, and then `args`."""

    function: Callable[..., Any]
    args: tuple[Any, ...]
    table: Any = None
    """One to keep, from this call on."""


def serve(line: Connection, server: int, warm: Sequence[str]) -> None:
    end_with(server)
    multiprocessing.current_process().daemon = False  # or joblib would give it no other cores
    for module in warm:
        importlib.import_module(module)
    gc.freeze()  # the libraries' objects never die, so the collector need not walk them at every turn
    gc.set_threshold(20_000)
    answers = _Answers(line)
    kept: list[Any] = []
    with suppress(EOFError, ConnectionError):  # the server has gone
        answers.send("ready", None)
        while True:
            _take(line, kept, answers)


class _Answers:
    """Also what a job gets as `progress`."""

    def __init__(self, line: Connection) -> None:
        self._line = line

    def __call__(self, share: float, doing: str) -> None:
        self.send("progress", (share, doing))

    def keep(self, piece: object) -> None:
        self.send("piece", piece)

    def send(self, kind: str, content: object) -> None:
        self._line.send_bytes(pickle.dumps((kind, content), protocol=5))


def _take(line: Connection, kept: list[Any], answers: _Answers) -> None:
    """One message. Nothing of it stays in memory afterwards but what is in `kept`."""
    message = line.recv_bytes()
    if message == FORGET:
        kept.clear()
        return
    order: Order = pickle.loads(message)
    del message
    if order.table is not None:
        kept.append(order.table)
    try:
        answers.send("done", order.function(*kept, *order.args, progress=answers))
    except FoldwiseError as error:
        answers.send("failed", str(error))
    except MemoryError:
        answers.send("failed", OUT_OF_MEMORY)
    except Exception as error:
        traceback.print_exc()
        name = type(error).__name__
        answers.send("failed", f"The work failed unexpectedly ({name}). The server's log has the details.")
