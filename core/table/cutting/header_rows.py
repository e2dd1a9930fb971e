"""A header of several rows: groups above their columns, or descriptions below the names."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from core.phrases import listed, quoted
from core.portable.headers import FILLERS, header_labels, joined_names
from core.table.cutting.rows import GAPS, Row, looks_like_value, value_columns
from core.table.rules import Guess

NO_ANSWER = re.compile(r"\W*(unknown|unbekannt|pending|error|tb[acd]|n\.? ?[da]\.?|not? .*)\W*", re.I)
_ESTIMATE = re.compile(r"\W*([^\W\d]+\W+)?\d[\d\W]*\w{0,3}")
_YEAR = re.compile(r"(19|20)\d\d(-\d\d){0,2}")


class Stack(NamedTuple):
    """Header rows whose labels are joined."""

    rows: list[Row]
    names: list[str]
    guess: Guess


def stacked_header(rows: list[Row], at: int, is_header: bool, wanted: bool) -> Stack | None:
    """Around the row that would be the header on its own, or else the first of the data."""
    if any(_has_import_ids(row.cells) for row in rows[at + 1 : at + 3]):
        return None
    width = max(len(row.raw) for row in rows[max(at - 2, 0) : at + 3])
    alone = _flaws(_labels(rows[at], len(rows[at].raw)))
    found = []
    for top, end in _windows(rows, at):
        header = [_labels(row, width) for row in rows[top:end]]
        if _is_stack(header, rows[top:end], rows[end:], wanted or (is_header and end == at + 1)):
            if end + 1 < len(rows) and rows[end - 1].touches(rows[end]) and _names_index(header, rows[end]):
                header, end = [*header, _labels(rows[end], width)], end + 1
            found.append((joined_names(header), rows[top:end]))
    if not found:
        return None
    names, stack = min(found, key=lambda each: _flaws(each[0]))
    needed = _flaws(names[: len(rows[at].raw)]) < alone or stack[-1] is not rows[at]
    examples = [name for name in dict.fromkeys(names) if name and name not in rows[at].cells]
    if not examples and not needed:
        return None
    guess = Guess(
        "header_rows",
        f"the header seems to run over lines {stack[0].line} to {stack[-1].line}",
        "their labels were joined into names" + (f" such as {quoted(examples[-1])}" if examples else ""),
        "Join the header's rows",
        "Use one row",
        sure=needed,
    )
    return Stack(stack, names, guess)


def _windows(rows: list[Row], at: int) -> Iterator[tuple[int, int]]:
    """Runs of two or three rows, the shorter first. A survey's may have too many blanks to have been found."""
    surveyed = (i for i, row in enumerate(rows[1 : min(at + 2, 10)], 1) if _fillers(row.cells))
    for anchor in dict.fromkeys([*surveyed, at]):
        for depth in (2, 3):
            for top in range(max(anchor - depth + 1, 0), min(anchor + 1, len(rows) - depth)):
                if all(upper.touches(lower) for upper, lower in pairwise(rows[top : top + depth])):
                    yield top, top + depth


def _labels(row: Row, width: int) -> list[str]:
    return header_labels([row.cell(at) for at in range(width)])


def _fillers(labels: list[str]) -> int:
    return sum(label.lower() in FILLERS for label in labels)


def _flaws(names: list[str]) -> int:
    """How many are blank, repeated or say nothing."""
    return len(names) - len({name for name in names if name and name.lower() not in FILLERS})


def _is_stack(header: list[list[str]], rows: list[Row], body: list[Row], known: bool) -> bool:
    """It is `known` if nothing needs to show that the last of the rows is no data."""
    *uppers, lower = header
    if not lower[max(len(row.cells) for row in rows) - 1] and len(header) > 2:
        return False
    if any(_is_title(row, labels, rows[-1]) for row, labels in zip(rows, uppers, strict=False)):
        return False
    fillers = [at for at, label in enumerate(lower) if label.lower() in FILLERS]
    surveyed = bool(fillers) and (len(fillers) > 1 or not lower[0])
    surveyed &= not any(row.cell(at) == lower[at] for row in body for at in fillers)
    if not surveyed and not _spans(uppers[-1], lower) and not (body and _names_index(header, body[0])):
        return False
    valued = value_columns(body[len(body) // 2 :])
    over_values = [lower[at] for at in valued if at < len(lower) and lower[at] not in GAPS]
    values = [label for label in over_values if looks_like_value(label)]
    years = all(map(_YEAR.fullmatch, values)) and not any(_YEAR.fullmatch(body[-1].cell(at)) for at in valued)
    if values and not years:
        return known and len(set(lower)) < len(lower) and _is_cycle(values)
    excused = any(map(NO_ANSWER.fullmatch, over_values)) or (
        len(set(over_values)) == 1 < len(over_values) and not _names_index(header, body[0])  # as `absent` may be
    )
    return surveyed or known or (bool(over_values) and not excused)


def _is_cycle(labels: list[str]) -> bool:
    """As `1, 2, 3, 1, 2, 3` is."""
    kinds = list(dict.fromkeys(labels))
    return len(labels) > len(kinds) > 2 and labels == kinds * (len(labels) // len(kinds))


def _is_title(row: Row, labels: list[str], lower: Row) -> bool:
    filled = [label for label in labels if label]
    stands_first = next(i for i, cell in enumerate(lower.cells) if cell) >= len(row.cells) - 1
    if row.is_caption or row.padded > lower.padded or (len(filled) < 2 and stands_first):
        return True
    # As `Exported, 2024-07-01` does. Years that head groups have blanks between them, or repeat.
    return any(map(looks_like_value, filled)) and len(set(filled)) == len(row.cells)


def _spans(upper: list[str], lower: list[str]) -> bool:
    """Whether some label stands over two different ones, or each row names a column that the other does not."""
    filled = [(bool(above), bool(below)) for above, below in zip(upper, lower, strict=True)]
    if (True, False) in filled and (False, True) in filled[filled.index((True, False)) :]:
        return True
    pairs = zip(pairwise(upper), pairwise(lower), strict=True)
    return any(left and right in ("", left) and a and b and a != b for (left, right), (a, b) in pairs)


def _names_index(header: list[list[str]], row: Row) -> bool:
    """Whether the row is the one in which pandas names its index, whose columns have no labels but those of levels."""
    count = len(row.cells)
    if row.filled < count or count >= len(header[-1]) or any(map(looks_like_value, row.cells)):
        return False
    unlabelled = not any(label for labels in header for label in labels[:count])
    full = bool(header[-1][0]) and all(all(labels[1:]) for labels in header)
    return unlabelled or (count == 1 and full and any(len(set(labels)) < len(labels) for labels in header))


def described_header(first: list[list[str]], valued: list[int], alone: bool, wanted: bool) -> tuple[int, Guess] | None:
    """How many of the `first` rows below the names describe the columns, as in a survey's export.

    The first is `alone` if no other row has one of its cells.
    """
    ids = [i for i, cells in enumerate(first[:2]) if _has_import_ids(cells)]
    if ids:
        count, what = ids[-1] + 1, "questions and import ids" if ids[-1] else "import ids"
    elif alone and _are_descriptions(first[0], [first[0][at] for at in valued], first[1], wanted):
        count, what = 1, "descriptions of the columns"
    else:
        return None
    return count, Guess(
        "header_rows",
        f"the names are followed by {what} ({listed(filter(None, first[0]), most=2)})",
        "those were taken as part of the header",
        "Leave them out",
        "Read them as data",
        check=not ids,
    )


def _questions(cells: list[str]) -> int:
    return sum("?" in cell[1:] or "？" in cell for cell in cells)


def _has_import_ids(cells: list[str]) -> bool:
    return any(cell.startswith(('{"ImportId"', "{'ImportId'")) for cell in cells)


def _are_descriptions(cells: list[str], over_values: list[str], following: list[str], wanted: bool) -> bool:
    if not all(cells) or len(cells) < 2 or len(set(over_values)) < len(over_values):
        return False
    if any(cell in GAPS or NO_ANSWER.fullmatch(cell) or _ESTIMATE.fullmatch(cell) for cell in over_values):
        return False
    questions = 0 if _questions(following) else _questions(cells)
    if not over_values:
        return questions * 2 > len(cells)
    phrases = sum(" " in cell for cell in cells)
    return wanted or questions > 0 or len(over_values) > 2 or (len(over_values) > 1 and phrases == len(cells))
