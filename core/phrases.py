"""Pieces of sentences. Users' own text always goes through `quoted`, which is how the pages recognise it."""

from collections.abc import Container, Iterable, Sequence
from itertools import takewhile

WHOLE_NAME = 200
"""Enough letters for a product of several columns."""


def shortened(text: str, most: int) -> str:
    """Cut in the middle, since long names often differ only at their end."""
    end = most // 3
    return text if len(text) <= most else f"{text[: most - 1 - end]}…{text[len(text) - end :]}"


def told_apart(labels: Sequence[str], seen: int = 24) -> list[str]:
    """For a place that shows only so many letters of each: those that start alike lose what they share."""
    alike: dict[str, list[str]] = {}
    for label in labels:
        alike.setdefault(label[:seen], []).append(label)
    start, short = seen // 3, dict[str, str]()
    for first, *others in (group for group in alike.values() if len(set(group)) > 1):
        shared = len(list(takewhile(lambda letters: len(set(letters)) == 1, zip(first, *others, strict=False))))
        cut = max(first.rfind(mark, shared - start, shared) + 1 for mark in " _") or shared - start // 2
        short |= {label: f"{label[:start]}…{label[cut:]}" for label in (first, *others)}
    found = [short.get(label, label) for label in labels]
    return found if len(set(found)) == len(set(labels)) else list(labels)


def quoted(value: object, most: int = 80) -> str:
    text = " ".join(str(value).splitlines()).replace("“", '"').replace("”", '"')
    return f"“{shortened(text, most)}”"


def joined(parts: Iterable[str], most: int = 5) -> str:
    """`a, b and c`, or `a, b and 7 more`."""
    words = list(parts)
    if len(words) > most:
        words = [*words[:most], f"{len(words) - most:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def listed(values: Iterable[object], most: int = 5, longest: int = 80) -> str:
    return joined((quoted(value, longest) for value in values), most)


def unique(name: str, taken: Container[str], pattern: str) -> str:
    candidate, copy = name, 1
    while candidate in taken:
        copy += 1
        candidate = pattern.format(name, copy)
    return candidate


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def figure(value: float) -> str:
    """A number as a sentence would give it: four significant digits, and large ones in full."""
    return f"{value:,.0f}" if 9999.5 <= abs(value) < 1e15 else f"{value:.4g}"


def percent(share: float) -> str:
    """Never rounds some to none, or nearly all to all."""
    if 0 < share < 0.001 or 0.999 < share < 1:
        return "under 0.1%" if share < 0.5 else "over 99.9%"
    return f"{share:.0%}" if 0.0995 <= share < 0.99 or share in (0, 1) else f"{share:.1%}"


def duration(seconds: float) -> str:
    for size, unit in ((86_400, "day"), (3600, "hour"), (60, "minute")):
        if seconds >= 1.5 * size:
            return counted(round(seconds / size), unit)
    return counted(max(round(seconds), 1), "second")


def in_bytes(size: float) -> str:
    for power, unit in ((4, "TB"), (3, "GB"), (2, "MB"), (1, "kB")):
        if (count := size / 1024**power) >= 1:
            return f"{count:,.{1 if count < 100 else 0}f}".removesuffix(".0") + f" {unit}"
    return counted(round(size), "byte")


def p_value(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"
