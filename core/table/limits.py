"""How large a file may be, and how much larger once it is read. `packed` is the size of the file as it was given."""

from core.errors import FoldwiseError, TooLarge
from core.memory import check_room
from core.phrases import counted, in_bytes

MAX_BYTES = 1024**3
MAX_UNPACKED_BYTES = 2 * 1024**3
MAX_COLUMNS = 20_000
MAX_CELLS = 2**29
MAX_LINE = 2**24

# Any file may grow to the first of each pair. Past that it must have a size of its own to show for it.
FREE_BYTES, MOST_GROWTH = 256 * 1024**2, 250
FREE_CELLS, CELLS_PER_BYTE = 20_000_000, 100

_FEWER = "Keep fewer rows or columns."


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise TooLarge(f"The file is larger than the limit of {in_bytes(MAX_BYTES)}. {_FEWER}")


def check_width(columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise FoldwiseError(
            f"The table has {columns:,} columns, and the limit is {MAX_COLUMNS:,}. "
            "Keep fewer columns, or swap rows and columns if each column is a case."
        )


def check_unpacked(size: int, packed: int, streamed: bool = False, what: str = "The file unpacks") -> None:
    """What is `streamed` is never in memory all at once."""
    if size > (most := max(FREE_BYTES, MOST_GROWTH * packed)):
        raise TooLarge(
            f"{what} to more than {in_bytes(most)}, which is the limit for a file of {in_bytes(packed)}. "
            "Keep fewer rows or columns, or give the table as a plain CSV file."
        )
    if size > MAX_UNPACKED_BYTES and not streamed:
        raise TooLarge(f"{what} to more than the limit of {in_bytes(MAX_UNPACKED_BYTES)}. {_FEWER}")


def most_cells(packed: int, streamed: bool = False) -> int:
    most = max(FREE_CELLS, CELLS_PER_BYTE * packed)
    return most if streamed else min(most, MAX_CELLS)


def check_cells(rows: int, columns: int, packed: int, streamed: bool = False, in_lists: int = 0) -> None:
    """Each item of a list counts as a cell."""
    cells = rows * columns + in_lists
    table = f"{counted(rows, 'row')} of {counted(columns, 'column')}"
    if cells > (most := most_cells(packed, streamed)):
        raise TooLarge(
            f"The file's {table} make {cells:,} cells{', with the items of their lists' if in_lists else ''}, "
            f"and the limit for a file of {in_bytes(packed)} is {most:,}. {_FEWER}"
        )
    if not streamed:
        check_room(cells * 8, f"The file's {table}", _FEWER, copies=3)


def piece_factor(columns: int) -> int:
    """How many times larger the pieces of a wide file are, since each piece costs some time for each column."""
    return min(max(columns // 200, 1), 4)
