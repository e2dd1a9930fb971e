"""The exceptions that users are meant to read."""

from collections.abc import Iterator
from contextlib import contextmanager


class FoldwiseError(Exception):
    """Something the user can put right. The message is plain text that names the cause and a way out."""

    culprit: str | None = None
    """The title of the step or model that it came from."""


class TooLarge(FoldwiseError):
    """The work is past a limit on size, and may be sound otherwise."""


OUT_OF_MEMORY = "The machine ran out of memory. Use fewer rows or columns, or a lighter model."


@contextmanager
def minding_memory() -> Iterator[None]:
    """For what no limit foresaw."""
    try:
        yield
    except MemoryError as error:
        raise TooLarge(OUT_OF_MEMORY) from error


def first_line(error: BaseException) -> str:
    """What a library's exception says, cut to fit into a message of ours."""
    lines = str(error).strip().splitlines()
    return lines[0][:300] if lines else type(error).__name__
