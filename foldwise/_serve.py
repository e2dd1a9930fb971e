"""`foldwise.app`, and the server that the command shares."""

import atexit
import os
import sys
from contextlib import suppress
from multiprocessing.connection import wait as wait_for
from typing import TYPE_CHECKING

import psutil

from core.errors import FoldwiseError
from core.jobs.processes import end_children, end_with
from ui.components.navigation import SCRIPT

if TYPE_CHECKING:
    from core.table.source import Source
    from foldwise._read import Data


class App:
    """A running app. It ends with `stop`, or with the Python that started it."""

    def __init__(self, source: "Source | None", port: int | None) -> None:
        from joblib.externals.loky.backend import get_context

        self._process = get_context("loky").Process(target=_serve_for, args=(os.getpid(), source, port))
        self._process.start()
        atexit.register(self.stop)
        self.url = f"http://127.0.0.1:{self._port()}"
        """Its address."""

    def stop(self) -> None:
        """Ends the app. Its work stays on disk, as after any other end."""
        if not self._ended(0):
            end_children(self._process.pid, and_itself=True)
        self._process.join()

    def wait(self) -> None:
        """Returns once the app has ended. Ctrl+C ends it."""
        with suppress(KeyboardInterrupt):
            while not self._ended(0.5):
                pass
        self.stop()

    def _ended(self, within: float) -> bool:
        return bool(wait_for([self._process.sentinel], within))

    def _port(self) -> int:
        """Streamlit chooses it, unless it was given."""
        while not self._ended(0.1):
            with suppress(psutil.Error):
                for each in psutil.Process(self._process.pid).net_connections("tcp"):
                    if each.status == psutil.CONN_LISTEN:
                        return int(each.laddr.port)
        raise FoldwiseError("The app did not start, perhaps because its port is in use. Choose another port.")

    def __repr__(self) -> str:
        return f"Foldwise at {self.url}" + (" (ended)" if self._ended(0) else "")


def app(data: "Data | None" = None, *, port: int | None = None, wait: bool | None = None) -> App:
    """Starts the app on 127.0.0.1, in a process of its own.

    Args:
        data: A path or a DataFrame, which the app's plain address then opens.
        port: By default 8501, or the next free one.
        wait: Whether to return only once the app has ended. By default a script waits, and a notebook or a prompt
            does not.
    """
    from foldwise._read import source_of

    _check(port)
    started = App(None if data is None else source_of(data), port)
    interactive = hasattr(sys, "ps1") or "ipykernel" in sys.modules
    if wait or (wait is None and not interactive):
        started.wait()
    return started


def serve(port: int | None) -> None:
    """In this process, until it is stopped."""
    from streamlit.web.cli import main as streamlit

    _check(port)
    flags = [] if port is None else ["--server.port", str(port)]
    streamlit(["run", str(SCRIPT), *flags], prog_name="foldwise")


def _check(port: int | None) -> None:
    if port is not None and port not in range(1, 65536):
        raise FoldwiseError(f"The port (--port) must be from 1 to 65535, but it is {port!r}.")


def _serve_for(parent: int, source: "Source | None", port: int | None) -> None:
    from ui.state.keeping import open_at_start

    end_with(parent)
    open_at_start(source)
    serve(port)
