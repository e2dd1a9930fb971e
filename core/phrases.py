"""Pieces of sentences. Users' own text always goes through `quoted`, which is how the pages recognise it."""

from collections.abc import Iterable


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def quoted(value: object, most: int = 80) -> str:
    text = " ".join(str(value).splitlines()).replace("“", '"').replace("”", '"')
    return f"“{shortened(text, most)}”"


def joined(parts: Iterable[str], most: int = 5) -> str:
    """`a, b and c`, or `a, b and 7 more`."""
    words = list(parts)
    if len(words) > most:
        words = [*words[:most], f"{len(words) - most:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def listed(values: Iterable[object], most: int = 5) -> str:
    return joined(map(quoted, values), most)


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def figure(value: float) -> str:
    """A number as a sentence would give it: four significant digits, and large ones in full."""
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e15 else f"{value:.4g}"
