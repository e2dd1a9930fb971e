"""The rule `letter_case`: one word typed in several ways is one level."""

import re

import numpy as np

from core.phrases import listed
from core.table.rules import Guess

_GENOTYPE = re.compile(r"(?i)(?:([a-z])[/|]?\1++[\s/;]?)+")
_INITIALS = ({"m", "f"}, {"m", "w"}, {"y", "n"}, {"j", "n"}, {"t", "f"}, {"l", "r"})


def letter_case(twins: dict[str, str], levels: list[str], counts: np.ndarray) -> Guess:
    """`twins` has the commonest spelling for each of the others."""
    groups: dict[str, list[str]] = {}
    for text, usual in twins.items():
        groups.setdefault(usual, [usual]).append(text)
    rows, words = dict(zip(levels, counts.tolist(), strict=True)), {level.lower() for level in levels}
    doubtful = [group for group in groups.values() if not _is_one_word(group, words)]
    meant = [group for group in doubtful if not _is_rare_slip(group, rows)]
    example = (meant or doubtful or list(groups.values()))[0]
    evidence = f"it has spellings that differ only by case, such as {listed(example)}"
    sure = 2 * len(meant) < len(groups) and not _are_random_codes(levels, words)
    if not sure:
        evidence += ". Case may carry meaning there"
    elif doubtful:
        evidence += ". Case may carry meaning there, but the column as a whole suggests typing slips"
    return _merging(evidence, sure=sure, check=bool(doubtful))


def mixed_answers(twins: dict[str, str]) -> Guess:
    return _merging(f"it writes a yes or a no in several ways, such as {listed(next(iter(twins.items())))}")


def _merging(evidence: str, sure: bool = True, check: bool = False) -> Guess:
    done = "each word was given its commonest spelling"
    return Guess("letter_case", evidence, done, "Merge the spellings", "Keep them apart", sure, check)


def _is_one_word(spellings: list[str], words: set[str]) -> bool:
    """Pass and PASS, ok and OK, or m and M beside f; not Aa and aa, a and A, mW and MW, or Mbps and MBps."""
    word = spellings[0].lower()
    lower, upper = word in spellings, any(map(str.isupper, spellings))
    if len(word) == 1:
        return len(words) <= 4 and any(word in pair and pair <= words for pair in _INITIALS)
    if word in ("ja", "no", "si", "sí", "da", "ne", "ok"):
        return True
    if _GENOTYPE.fullmatch(word):
        return False
    letters, usual = sum(map(str.isalpha, word)), all(map(_is_usual, spellings))
    if letters <= 3:
        return usual and (letters == 3 or (lower and upper))
    return usual or lower or upper or len(spellings) > 3


def _is_rare_slip(spellings: list[str], rows: dict[str, int]) -> bool:
    """A rare allele or prefix is none."""
    others = sum(rows[text] for text in spellings[1:])
    rare = others <= 0.05 * rows[spellings[0]] or (others == 1 and rows[spellings[0]] >= 5)
    is_word = len(spellings[0]) > 4 or all(map(_is_usual, spellings))
    return rare and is_word and not _GENOTYPE.fullmatch(spellings[0])


def _are_random_codes(levels: list[str], words: set[str]) -> bool:
    """Such as `aB3x`: of one length, often in no usual case, and mostly without a twin."""
    odd = sum(not _is_usual(level) for level in levels)
    return len(set(map(len, levels))) == 1 and odd > 0.1 * len(levels) and len(words) > max(len(levels) / 2, 10)


def _is_usual(text: str) -> bool:
    return text in (text.lower(), text.upper(), text.title(), text.capitalize())
