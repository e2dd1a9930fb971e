"""Amounts that would pass for labels. Each rule proposes how to rewrite them as plain numbers."""

import re
from collections import Counter
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core.phrases import counted, listed, quoted
from core.table.inference.draft import Draft
from core.table.notation import numbers
from core.table.notation.numbers import MONEY, POWER
from core.table.notation.spelling import Repair, matching, repaired
from core.table.rules import Guess

_DIGITS = "[.,]?\\d[\\d.,'’ \u00a0\u202f]*"
_OTHER_MONEY = r"[¢-¥฿₠-₿]|Rs\.?|Rp\.?|RM|KSh|Kč|S/\.?|SEK|NOK|DKK|PLN|CZK|HUF|ZAR|BRL|MXN|NZD|SGD|HKD|AED|TRY|KRW|NGN"
_AMOUNT = rf"[-+−(]? ?(?:{MONEY})? ?[-−(]?{_DIGITS}"
_ROUGHLY = re.compile(rf"\W{{0,4}}(?:{MONEY}|{_OTHER_MONEY})?\W{{0,4}}(?>{_DIGITS})(\D{{1,20}}(\d{{1,3}}\D{{0,4}})?)?")
_SPACE = "[ \u00a0\u202f]"


class Rewriting(NamedTuple):
    guess: Guess
    rewrites: tuple[Repair, ...]


def could_be_amounts(draft: Draft) -> bool:
    """Whether any rule could apply. Nearly every column fails this at a glance."""
    if numbers.plain_numbers(draft.texts) is not None:
        return False
    if sum(_ROUGHLY.fullmatch(text) is not None for text in draft.sample) <= 0.3 * len(draft.sample):
        return False
    return not matching(draft.texts, rf"{_AMOUNT}\)?({MONEY}|%)?").all() or bool(draft.text.among(["-"]).any())


_FLAG = r"[bcdefnprsuz]{1,3}"
_NOTE_MARK = r"\*{1,3}|[†‡]|\[\w{1,2}\]|\((?:[a-z]|\d)\)"


def flags(draft: Draft) -> Rewriting | None:
    """Eurostat's `78.4 e` and `:`, and footnote marks such as `12*` and `12[3]`."""
    lettered, marked = matching(draft.texts, f"{_AMOUNT} {_FLAG}"), matching(draft.texts, f"{_AMOUNT}%?({_NOTE_MARK})")
    colons = matching(draft.texts, f":( ?{_FLAG})?")
    letters = {text.split()[-1] for text in draft.texts.filter(lettered)[:1000].to_pylist()}
    # Letters on most cells, or beside a currency or other letters, are units, and `12 b` among whole numbers a house.
    units = matching(draft.texts, rf"{_AMOUNT}\pL+")
    is_unit = letters == {"s"} or draft.share(lettered) > 0.8 or bool((units & ~lettered).any()) or _is_money(draft)
    is_unit &= not (colons.any() and len(letters) > 1)
    if is_unit or not (colons.any() or letters - {"b", "c"} or matching(draft.texts, r".*\d[.,]\d.*").any()):
        lettered[:] = False
    if not (found := lettered | marked | colons).any() or (draft.share(marked) > 0.9 and len(draft.texts) < 8):
        return None
    guess = Guess(
        "flags",
        f"cells such as {draft.first(found)} have a statistical flag or a footnote mark",
        "the marks were taken off" + ", and a colon read as missing" * bool(colons.any()),
        "Take the marks off",
        "Keep the marks",
    )
    letter = ((rf"([0-9]) +{_FLAG}$", r"\1"),) if lettered.any() or (colons.any() and not is_unit) else ()
    return Rewriting(guess, ((f"^:( ?{_FLAG})?$", ""), *letter, (rf"([0-9%]) ?(?:{_NOTE_MARK})$", r"\1")))


_DASH = "[-–—]{1,2}"
_NOTHING = f"(?:{MONEY}){_SPACE}*{_DASH}|{_DASH}{_SPACE}*(?:{MONEY})|(?i:free|gratis|kostenlos|gratuit)"


def zero_dash(draft: Draft) -> Rewriting | None:
    """An accountant's `$ -` is nothing, as is `free`, and `73,-` has no cents."""
    zeros, whole = matching(draft.texts, _NOTHING), matching(draft.texts, rf"{_AMOUNT}[.,]{_DASH}\D{{0,5}}")
    if not (zeros | whole).any() or (not whole.any() and len(draft.texts) < 6 and not numbers.units_in(draft.texts)):
        return None
    found, meant = (zeros, "nothing") if zeros.any() else (whole, "no cents")
    guess = Guess(
        "zero_dash",
        f"prices and accounts write {draft.first(found)} for {meant}",
        "that was read as a zero",
        "Read it as zero",
        "Do not read it as zero",
        instead="that was not read as a zero",
    )
    return Rewriting(
        guess, ((f"^(?:{_NOTHING})$", "0"), (rf"([0-9])\.{_DASH}", r"\1.0"), (f"([0-9]),{_DASH}", r"\1,0"))
    )


def bare_dash(draft: Draft) -> Rewriting | None:
    """The `zero_dash` rule for the accounting format without a currency, where a dash stands for every zero."""
    if not draft.text.among(["-"]).any() or "-" in (*draft.file_options.missing, *draft.options.also_missing):
        return None
    grouped = matching(draft.texts, r"\(?-?\d{1,3}([,.']\d{3})+[.,]\d\d\)?").any()
    bracketed = bool(matching(draft.texts, r"\([\d.,]+\)").any())
    if not (grouped or bracketed) or matching(draft.texts, "0([.,]0+)?").any():
        return None
    evidence = "it is written as accounts are, with “-” and no zero"
    labels = "the dashes were read as 0", "Read dashes as 0", "Read them as missing"
    guess = Guess("zero_dash", evidence, *labels, bracketed, check=True, instead="the dashes were read as missing")
    return Rewriting(guess, (("^-$", "0"),))


_BOUND = "[<>]=?|[≤≥]"
_UNDETECTED = "(?i:< ?(?:lod|loq|dl|mdl|rl)|bdl|bql|not detected|trace|tr?)"


def limits(draft: Draft) -> Rewriting | None:
    """`<0.5` or `20+` among measurements. With few plain numbers beside them, they are the names of bands."""
    bounded = matching(draft.texts, rf"({_BOUND}) ?{_AMOUNT}\D{{0,12}}|{_DIGITS}\+")
    none = _UNDETECTED
    if matching(draft.texts, f"<.*|{none}").any():  # alone, these may be short for no data
        none += r"|(?i:n\.?[dn]\.?)"
    undetected = matching(draft.texts, none)
    plain = matching(draft.texts, rf"{_AMOUNT}\D{{0,12}}") & ~bounded
    if not (bounded | undetected).any() or plain.sum() < (1 if draft.wants("limits") else max(5, bounded.sum() / 2)):
        return None
    done = ["the limit itself stands for each"] if bounded.any() else []
    done += ["0 stands for a trace or none"] if undetected.any() else []
    guess = Guess(
        "limits",
        f"{_cells(draft, bounded | undetected)} such as {draft.first(bounded | undetected)} only give a limit",
        ", and ".join(done),
        "Use the limits",
        "Keep them as written",
        check=True,
    )
    return Rewriting(guess, ((f"^(?:{none})$", "0"), (f"^(?:{_BOUND}) ?", ""), (r"([0-9])\+$", r"\1")))


_POWERS = {
    3: r"[Kk]|[Tt]housand|Tsd\.?",
    5: r"[Ll]akhs?|[Ll]acs?",
    6: r"MM?|[Mm]n|[Mm]ill?\.?|[Mm]illions?|Mio\.?",
    7: r"[Cc]r|[Cc]rores?",
    9: r"B|[Bb]n|[Bb]illions?|Mrd\.?",
    12: r"[Tt]n|[Tt]rillions?",
    4: "万",
    8: "[亿億]",
}
_OF_MONEY = {6: "m", 9: "b", 12: "[Tt]"}
"""Without a currency, these are metres, a house and tonnes."""
_OTHER_LETTERS = re.compile(r"(?i)temp|kelvin|cct|(\b|_)(age|term|conc)|tenor|maturity|molar|gold|[ck]arat|seat|resol")
"""Names under which K and M are kelvins, carats, months, moles and the like."""


def short_amounts(draft: Draft) -> Rewriting | None:
    """`$56.7M`, `12k` and `3 million`. A few whole numbers with one letter, such as `4K` or `12B`, are names."""
    money = _is_money(draft)
    if not (money or draft.wants("short_amounts")) and _OTHER_LETTERS.search(draft.name):
        return None
    words = dict(_POWERS)
    if money or matching(draft.texts, r".*\d ?bn").any():
        words |= {power: f"{_POWERS[power]}|{own}" for power, own in _OF_MONEY.items()}
    if not matching(draft.texts, f"(?:₹|INR).*|.*(?:{_POWERS[5]}|[Cc]rores?)").any():  # else Cr is a credit
        del words[7]
    end = rf"\)?(?:{_SPACE}?(?:{MONEY}))?\+?"
    found = {power: matching(draft.texts, f"{_AMOUNT}(?:{word}){end}") for power, word in words.items()}
    short = np.logical_or.reduce(list(found.values()))
    if not short.any() or not draft.few(matching(draft.texts, rf"{_DIGITS}\pL") & ~short):
        return None
    texts, sizes = draft.texts.filter(short), [power for power, each in found.items() if each.any()]
    if not money and sizes == [3] and matching(texts, r".*\d K").all():  # kelvins
        return None
    telling = money or matching(texts, r".*(\d[.,]\d|\pL\pL|[万亿億]).*").any()
    if not (telling or draft.wants("short_amounts") or (len(texts) >= 6 and sizes != [9])):
        return None
    rewrites = tuple((f"([0-9]){_SPACE}?(?:{word})({end})$", rf"\1{POWER}{power}\2") for power, word in words.items())
    rewrites += ((r"\+$", ""),)
    example = np.fmax(*(numbers.parse_numbers(repaired(texts[:1], rewrites)[0], mark) for mark in ",."))[0]
    guess = Guess(
        "short_amounts",
        f"amounts such as {quoted(texts[0].as_py())} are shortened",
        "they were written out" + f" (as {example:,.15g})" * (not re.search(r"[.,]\d{3}", texts[0].as_py())),
        "Write them out",
        "Keep them as written",
        check=not money and not matching(texts, r".*\pL\pL\.?").any(),
    )
    return Rewriting(guess, rewrites)


_UNIT = r"[\pL°][\pL°/·.%]{0,11}(?:[23²³]|/100 ?\pL{0,2})?(?: \pL{1,8}\.?)?"
_NO_UNIT = re.compile(r"(?i)st|nd|rd|th\b.*|e\d?|[ap]\.?m\.?")


def own_unit(draft: Draft) -> Rewriting | None:
    """One unit or currency on nearly every cell, whatever it is. `2wd` and `4wd` are too few to be amounts."""
    if all(re.fullmatch(rf"{_AMOUNT}\W*|\d+:\d+", text) for text in draft.sample):
        return None
    parts = pc.extract_regex(draft.texts, f"^(?:(?P<before>{_OTHER_MONEY}) ?)?{_AMOUNT}(?P<after>{_UNIT})?$")
    before, after = (pc.struct_field(parts, side).fill_null("") for side in ("before", "after"))
    leads = pc.any(pc.not_equal(before, "")).as_py()
    written, rows = before if leads else after, Counter[str]()
    for unit, count in zip(written[:1000].to_pylist(), draft.counts[:1000], strict=True):
        rows[unit] += int(count) * bool(unit)
    unit = rows.most_common(1)[0][0]
    if not unit or _NO_UNIT.fullmatch(unit):
        return None
    stem = re.escape(unit.removesuffix("s") if len(unit) > 3 else unit)
    alike = f"(?i:{stem}s?)" if len(unit) > 2 else stem  # but mW is not MW
    texts = draft.texts.filter(found := matching(written, alike))
    gap = " " * bool(matching(texts[:1], r".*\d \D.*")[0])
    # A unit that needs no rule is read anyway, and would be taken for this one.
    if numbers.units_in(draft.texts.filter(~found)) or np.isfinite(
        numbers.parse_numbers(pa.array([f"1{gap}{unit}"]), ".")[0]
    ):
        return None
    spaced = bool(matching(texts, r".*\d \D.*|\D+ \d.*").any())
    measured = len(texts) >= (3 if spaced else 6) or matching(texts, r".*\d[.,]\d.*").any()
    serial = len(unit) == 1 and not (spaced or leads) and matching(texts, r"\d{3,}\pL").all() and draft.counts.max() < 2
    if not draft.wants("own_unit") and (draft.share(found) < 0.8 or serial or not measured):
        return None
    guess = Guess(
        "own_unit",
        f"{'every' if found.all() else 'nearly every'} cell is a number with {quoted(unit)}",
        "that was taken for its unit",
        "Read it as numbers",
        "Keep it as written",
    )
    return Rewriting(guess, ((f"^{alike} ?", "") if leads else (f"([0-9]){_SPACE}*{alike}$", r"\1"),))


def placeholder(draft: Draft) -> Rewriting | None:
    """A phrase such as `on request` in place of an amount, in too many rows for a slip."""
    words = ~matching(draft.texts, r"(?s).*\d.*|(?i:[-+]?inf(inity)?)")
    amounts, phrases = draft.texts.filter(~words), draft.texts.filter(words)[:100].to_pylist()
    if not phrases or len({phrase.lower() for phrase in phrases}) > max(min(5, len(amounts) // 4), 1):
        return None
    measured = len(amounts) > 12 or (len(amounts) > 5 and not matching(amounts, r"\d+").all())
    if not draft.wants("placeholder") and (draft.few(words) or not measured):
        return None
    guess = Guess(
        "placeholder",
        f"{_cells(draft, words)} hold {listed(phrases)}, among {counted(len(amounts), 'different number')}",
        "those cells were read as missing",
        "Read them as missing",
        "Keep it as written",
        check=True,
    )
    return Rewriting(guess, ((f"^(?i:{'|'.join(map(re.escape, phrases))})$", ""),))


RULES = (flags, zero_dash, bare_dash, limits, short_amounts, own_unit, placeholder)
"""Each sees the texts as the ones before it left them."""


def _is_money(draft: Draft) -> bool:
    return bool(matching(draft.texts, f"[-(]?(?:{MONEY}).*|.*(?:{MONEY})").any())


def _cells(draft: Draft, among: np.ndarray) -> str:
    return counted(int(draft.counts[among].sum()), "cell")
