"""Which of a column's two levels means yes."""

from collections.abc import Collection

from core.table.inference.as_levels import BOOLEAN_PAIRS

_USUAL = (*BOOLEAN_PAIRS, ("0", "1"), ("0.0", "1.0"))
_OTHERS = (
    ("nein", "ja"), ("nee", "ja"), ("nej", "ja"), ("nei", "ja"), ("n", "j"), ("non", "oui"), ("n", "o"),
    ("no", "sí"), ("no", "sì"), ("no", "si"), ("não", "sim"), ("nao", "sim"), ("n", "s"), ("nie", "tak"),
    ("ne", "ano"), ("nie", "áno"), ("ne", "da"), ("nu", "da"), ("nem", "igen"), ("ei", "kyllä"), ("hayır", "evet"),
    ("hayir", "evet"), ("tidak", "ya"), ("нет", "да"), ("не", "да"), ("ні", "так"), ("όχι", "ναι"), ("لا", "نعم"),
    ("לא", "כן"), ("नहीं", "हाँ"), ("नहीं", "हां"), ("否", "是"), ("いいえ", "はい"), ("아니요", "예"), ("아니오", "예"),
    ("falso", "verdadero"), ("falso", "verdadeiro"), ("falso", "vero"), ("onwaar", "waar"), ("falskt", "sant"),
    ("fałsz", "prawda"), ("ложь", "истина"), ("off", "on"),
)  # fmt: skip
WORDS = {word: word == yes for no, yes in (*_USUAL, *_OTHERS) for word in (no, yes)}
"""What each word means, in a column that is known to hold a yes and a no."""


def truth_of(levels: Collection[str], declared: bool = False) -> dict[str, bool] | None:
    """What each word means, in lower case; None unless the levels are a no and a yes.

    In a column that is `declared` boolean, a yes or a `no` is enough, and its other level is the opposite.
    """
    if len(levels) > 20:  # more than two words have spellings
        return None
    words = {level.lower() for level in levels}
    pairs = [pair for pair in (*_USUAL, *_OTHERS) if words <= set(pair)]
    if declared and not pairs and not all(map(str.isdigit, words)):  # 1 and 2 may run either way
        yeses = words & {yes for _, yes in _USUAL}
        pairs = [(no, yes) for yes in yeses for no in words - yeses]
        if not yeses and "no" in words:  # as in a tick box
            pairs = [("no", yes) for yes in words - {"no"}]
    if not pairs:
        return None
    return {word: word == yes for no, yes in (*_USUAL, *pairs) for word in (no, yes)}
