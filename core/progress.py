"""How long work reports on itself, without knowing who listens."""

from collections.abc import Callable

Progress = Callable[[float, str], None]
"""Called with the share done, from 0 to 1, and a few words on what is under way."""


def silent(share: float, doing: str) -> None:
    """The listener for callers who want no report."""


def part_of(progress: Progress, start: float, end: float, prefix: str = "") -> Progress:
    """A listener for a stage that takes the stretch from `start` to `end` of the whole."""
    return lambda share, doing: progress(start + share * (end - start), prefix + doing)


def publish(progress: Progress, piece: object) -> None:
    """Hands a finished piece of the result to a listener that keeps them, so that it outlasts a cancellation."""
    if keep := getattr(progress, "keep", None):
        keep(piece)
