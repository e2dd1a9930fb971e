"""What parts a text file's columns: what CleverCSV finds, or else runs of spaces."""

import re
from collections import Counter

from core.table.cutting.rows import looks_like_value

SEPARATORS = {",": "comma", ";": "semicolon", "\t": "tab", "|": "bar", " ": "spaces"}
WIDE_GAPS = r"\s{2,}"
"""The separator of aligned columns whose cells hold single spaces."""


def sniff(lines: list[str], separator: str | None) -> tuple[str, str | None]:
    """The separator, unless it is given, and the escape character."""
    import clevercsv

    sample = "".join(line[:100_000] for line in lines if line.strip()).replace("\0", "")  # CleverCSV refuses NUL
    # Its time grows with the square of a cell's length.
    plain = "[^" + re.escape(f',;\t|"\\\r\n{separator or ""}') + "]"
    sample = re.sub(f"{plain}+", lambda run: run[0][:1000], sample)
    found = None
    if separator != " ":
        candidates = [separator] if separator else [mark for mark in SEPARATORS if mark != " "]
        found = clevercsv.Detector().detect(sample, delimiters=candidates) if sample else None
    escape = "\\" if found and found.escapechar == "\\" else None
    chosen = separator or (found.delimiter if found else "")
    if chosen == " ":
        return _spaces(lines) or " ", escape
    if not separator and chosen == "," and (spaces := _spaces(lines)) and _commas_part_nothing(lines, spaces):
        return spaces, escape
    return chosen or _spaces(lines) or ",", escape


def split_at_spaces(line: str, spaces: str) -> list[str]:
    return (
        re.split(WIDE_GAPS, line.strip()) if spaces == WIDE_GAPS else re.findall(r""""[^"]*"|'[^']*'(?!\S)|\S+""", line)
    )


def _spaces(lines: list[str]) -> str | None:
    """The kind of spacing that cuts most lines into the same number of cells, if one does."""
    filled = [line for line in lines if line.strip()]
    best, most = None, (0.75, 1)
    for spaces in (" ", WIDE_GAPS):
        widths = Counter(len(split_at_spaces(line, spaces)) for line in filled)
        for width, seen in widths.most_common(1):
            if width > 1 and (seen / len(filled), width) > most:
                best, most = spaces, (seen / len(filled), width)
    return best


def _commas_part_nothing(lines: list[str], spaces: str) -> bool:
    """Whether every comma stands between digits or in a title, by a header that is spaced as the numbers below are."""
    filled = [line for line in lines if line.strip()]
    last = split_at_spaces(filled[-1], spaces)
    header = next(
        (i for i, line in enumerate(filled) if "," not in line and len(split_at_spaces(line, spaces)) == len(last)),
        None,
    )
    if header is None or re.search(r"\D,|,\D", "".join(filled[header:])):
        return False
    titles = "".join(filled[:header])
    return not re.search(r"\D,|,\D", titles) or (not re.search(r",\S", titles) and any(map(looks_like_value, last)))
