"""Markdown in which users' text stays text. Only a code span turns all markup off."""

import re

_QUOTED = re.compile(r"“([^“”]*)”")
_RISKY = re.compile(r"[\[\]>*`$~|\\&@#]|<\S|^\W*_|_\W*$|:\S|www\.")


def code(value: object) -> str:
    """Markdown that shows the value as it is."""
    text = " ".join(str(value).splitlines()) or " "
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"


def prose(message: str) -> str:
    """Markdown for a plain sentence from core. What it quotes becomes a code span, as does any word with markup."""
    parts = _QUOTED.split(" ".join(message.splitlines()))
    pieces = [code(part) if quoted % 2 else _defused(part) for quoted, part in enumerate(parts)]
    markdown = ""
    for piece in pieces:  # two spans that touch would fuse their backticks, and then neither would be a span
        markdown += " " * (markdown[-1:] == piece[:1] == "`") + piece
    return markdown


def _defused(text: str) -> str:
    return re.sub(r"\S+", lambda word: code(word[0]) if _RISKY.search(word[0]) else word[0], text)
