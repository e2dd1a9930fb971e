"""Fitting names into a few short lines, so that no two of them come to look alike."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import zip_longest

Lines = tuple[str, ...]

_PIECES = re.compile(r"[^ _/=*-]*[_/=*-]* ?")
"""A line may end after a space, or after a sign that joins words."""
_ODD_SPACE = re.compile(r"^ +| +$| {2,}")
_MOST_PLACES, _SCRAP = 5, 8


def fitted(names: Iterable[str], width: int, lines: int) -> dict[str, Lines]:
    """Each name's lines. One that is too long keeps its start, its end, and whatever sets it apart from the others."""
    whole = _visible(list(dict.fromkeys(names)))
    places = {name: [0, len(each)] for name, each in whole.items()}
    labels = {name: _cut(each, places[name], width, lines) for name, each in whole.items()}
    for _ in range(_MOST_PLACES - 2):
        for group in _alike(labels):
            letters = zip_longest(*(whole[name] for name in group))
            parting = next((at for at, each in enumerate(letters) if len(set(each)) > 1), 0)
            for name in group:
                places[name] = sorted({*places[name], parting})
                labels[name] = _cut(whole[name], places[name], width, lines)
    while groups := _alike(labels):
        for group in groups:
            for number, name in enumerate(group, 1):
                labels[name] = (*labels[name][:-1], f"{labels[name][-1]} #{number}")
    return labels


def wrapped(text: str, width: int) -> Lines:
    lines = [""]
    for piece in _PIECES.findall(text):
        for part in [piece] if columns(piece.rstrip()) <= width else piece:
            if lines[-1] and columns(lines[-1] + part.rstrip()) > width:
                lines.append("")
            lines[-1] += part
    return tuple(filter(None, map(str.strip, lines))) or ("",)


def columns(text: str) -> int:
    """Its width, in Latin letters."""
    return len(text) if text.isascii() else sum(1 + (unicodedata.east_asian_width(each) in "WF") for each in text)


def _visible(names: list[str]) -> dict[str, str]:
    """White space and unseen characters are spelled out only where nothing else tells two names apart."""
    shown = {name: " ".join(name.split()) for name in names}
    seen = {name: unicodedata.normalize("NFC", "".join(filter(str.isprintable, each))) for name, each in shown.items()}
    for group in _alike(seen):
        for name in group:
            spaced = _ODD_SPACE.sub(lambda spaces: "·" * len(spaces[0]), name)
            shown[name] = "".join(each if each.isprintable() else ascii(each)[1:-1] for each in spaced)
    return shown


def _alike(labels: Mapping[str, object]) -> list[list[str]]:
    groups = defaultdict(list)
    for name, label in labels.items():
        groups[label].append(name)
    return [group for group in groups.values() if len(group) > 1]


def _whole_words(text: str, start: int, place: int, stop: int) -> tuple[int, int]:
    """The stretch around a place, less a short piece of a word at either end."""
    starts = (at for at in range(start, min(start + _SCRAP, place + 1)) if at == 0 or text[at - 1] in " _")
    stops = (at for at in range(stop, max(stop - _SCRAP, place + 1), -1) if at >= len(text) or text[at] in " _")
    return next(starts, start), next(stops, stop)


def _cut(text: str, places: list[int], width: int, lines: int) -> Lines:
    """As much around each place as the lines hold."""
    if len(text) <= (width + 1) * lines and len(found := wrapped(text, width)) <= lines:
        return found
    for size in range(min(width * lines, len(text)) // len(places), 0, -1):
        kept, end = "", 0
        for place in places:
            start = max(min(place - size // 2, len(text) - size), 0)
            start, stop = _whole_words(text, start, place, start + size)
            kept += "…" * (start > end) + text[max(start, end) : stop]
            end = max(stop, end)
        if len(found := wrapped(kept, width)) <= lines:
            return found
    return (text[: max(width - 1, 1)] + "…",)
