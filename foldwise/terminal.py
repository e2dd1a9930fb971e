"""What a long command owes to whoever runs it: a sign of progress, and a tidy end when it is told to stop."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

from core.progress import Progress, silent

QUIET_SECONDS = 2.0
_STOPS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)]


@contextmanager
def shown_progress(with_bar: bool = True) -> Iterator[Progress]:
    """One line on stderr, which is wiped at the end. Programs and short runs see nothing."""
    if not (sys.stderr and sys.stderr.isatty()):
        yield silent
        return
    from tqdm import tqdm

    layout = "{percentage:3.0f}% |{bar:20}| {elapsed}  {desc}" if with_bar else "{elapsed}  {desc}"
    bar = tqdm(
        total=1, bar_format=layout, delay=QUIET_SECONDS, leave=False, dynamic_ncols=True, miniters=0, mininterval=0
    )
    ended = threading.Event()

    def report(share: float, doing: str) -> None:
        bar.n = min(max(bar.n, share), 1)
        bar.set_description_str(doing, refresh=False)
        bar.update(0)

    def tick() -> None:
        """The clock goes on through a long fit that reports nothing."""
        while not ended.wait(0.5):
            bar.update(0)

    ticker = threading.Thread(target=tick, daemon=True)
    ticker.start()
    try:
        yield report
    finally:
        ended.set()
        ticker.join()
        bar.close()


@contextmanager
def tidy_when_stopped() -> Iterator[None]:
    """A signal to stop unwinds the stack, as Ctrl+C does. One that is ignored, as under nohup, stays so.

    Python handles a signal only between its own instructions, so this is not for hours inside a library's fit.
    """
    in_main = threading.current_thread() is threading.main_thread()
    stops = [each for each in _STOPS if in_main and signal.getsignal(each) == signal.SIG_DFL]

    def stop(number: int, frame: FrameType | None) -> None:
        for each in stops:
            signal.signal(each, signal.SIG_IGN)
        raise SystemExit(128 + number)

    for each in stops:
        signal.signal(each, stop)
    try:
        yield
    finally:
        for each in stops:
            signal.signal(each, signal.SIG_DFL)
