"""A worker process: reads pickled calls from its parent's pipe, and answers with progress and a result."""

import gc
import importlib
import os
import pickle
import queue
import sys
import threading
import traceback
from typing import IO, Any

from core.errors import FoldwiseError
from core.jobs.processes import KEEP, end_children, receive, send


def main(warm: list[str]) -> None:
    answers = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # a library's print must not end up in the pipe
    calls: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(calls,), daemon=True).start()
    for module in warm:
        importlib.import_module(module)
    gc.freeze()  # the libraries' objects never die, so the collector need not walk them at every turn
    gc.set_threshold(20_000)
    kept: tuple[Any, ...] = ()
    while True:
        if (message := calls.get()).startswith(KEEP):
            kept = ()  # freed before the next is unpacked
            kept = pickle.loads(memoryview(message)[len(KEEP) :])
        else:
            _run(message, kept, answers)
        del message


def _listen(calls: "queue.SimpleQueue[bytes]") -> None:
    """The pipe closes when the server ends, however it ends, and the worker goes with it."""
    with os.fdopen(os.dup(sys.stdin.fileno()), "rb") as pipe:
        while (call := receive(pipe)) is not None:
            calls.put(call)
            del call  # or this thread would hold a user's rows for as long as it waits
    end_children(os.getpid())
    os._exit(0)


def _run(call: bytes, kept: tuple[Any, ...], answers: IO[bytes]) -> None:
    def answer(*message: Any) -> None:
        send(answers, pickle.dumps(message, protocol=5))

    class Listener:
        def __call__(self, share: float, doing: str) -> None:
            answer("progress", (share, doing))

        def keep(self, piece: object) -> None:
            answer("piece", piece)

    try:
        function, args = pickle.loads(call)
        answer("done", function(*kept, *args, progress=Listener()))
    except FoldwiseError as error:
        answer("failed", str(error))
    except MemoryError:
        answer("failed", "The machine ran out of memory. Use fewer rows or columns, or a lighter model.")
    except Exception as error:
        traceback.print_exc()
        answer("failed", f"The work failed unexpectedly ({type(error).__name__}). The server's log has the details.")


if __name__ == "__main__":
    main(sys.argv[1:])
