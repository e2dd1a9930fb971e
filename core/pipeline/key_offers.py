"""The keys by which a further table may be joined, judged by their values and their names."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from core.errors import FoldwiseError
from core.explore.sampling import sample_of
from core.phrases import joined
from core.recipe.params import Params
from core.steps.catalog import STEPS
from core.steps.join import join_of
from core.table.table import Table

_ROWS, _MOST_COLUMNS, _MOST_PAIRS, _MOST_OFFERS = 2000, 60, 300, 5
_ENOUGH = 0.1
Pair = tuple[str, str]


@dataclass(frozen=True)
class KeyOffer:
    table: str
    pairs: tuple[Pair, ...]
    as_of: Pair | None = None
    share: float = 0
    """Of some rows, those that it finds a match for."""
    distinct: float = 0
    """The other table's keys for each of its rows. At 1, none repeats."""

    @property
    def params(self) -> Params:
        on, other_on = [own for own, _ in self.pairs], [theirs for _, theirs in self.pairs]
        params: Params = {"table": self.table, "on": on, "other_on": other_on if other_on != on else []}
        if self.as_of:
            params |= {"time": self.as_of[0], "other_time": None if len(set(self.as_of)) == 1 else self.as_of[1]}
        return STEPS["join"].changed(STEPS["join"].resolve(params))

    @property
    def label(self) -> str:
        keys = joined(" = ".join(dict.fromkeys(pair)) for pair in self.pairs)
        as_of = f"as of {self.as_of[0]}" if self.as_of else ""
        return ", ".join(filter(None, [keys, as_of]))


def key_offers(table: Table, other: Table, name: str, time: str | None = None) -> list[KeyOffer]:
    """The likeliest first. `time` is this table's time, if it has been said."""
    own = table.names()[:_MOST_COLUMNS]
    rows = replace(sample_of(table, own, _ROWS), further={name: other})
    pairs = sorted(product(_keylike(rows), _keylike(other)), key=lambda pair: not _alike(pair, name))
    singles = [
        _tried(rows, KeyOffer(name, (pair,))) for pair in pairs[:_MOST_PAIRS] if _may_pair(pair, rows, other, name)
    ]
    singles = [each for each in singles if each.share >= _ENOUGH and _is_telling(each, rows)]
    singles.sort(
        key=lambda each: (rows.kinds[each.pairs[0][0]] in ("numeric", "datetime"), -each.share * each.distinct)
    )
    offers = [*singles, *(_narrowed(rows, each, singles) for each in singles[:1])]
    dates = sorted(
        product(rows.names("datetime"), other.names("datetime")),
        key=lambda pair: (pair[0] != time, not _alike(pair, name)),
    )
    by_key = [each.pairs for each in singles if each.distinct < 1 and other.kinds[each.pairs[0][1]] != "datetime"]
    if dates and (by_key or not any(each.distinct == 1 for each in singles)):
        offers.append(_tried(rows, KeyOffer(name, by_key[0] if by_key else (), dates[0])))
    ranked = sorted(
        (each for each in dict.fromkeys(offers) if each.share >= _ENOUGH),
        key=lambda each: (
            each.distinct < 0.9 and not each.as_of,
            not all(_alike(pair, name) for pair in each.pairs),
            -round(each.share - 0.05 * bool(each.as_of), 2),
        ),
    )
    apart = [each for each in ranked if each.distinct >= 0.9 or each.as_of]
    by_text = [each for each in ranked if each.pairs and other.kinds[each.pairs[0][1]] not in ("numeric", "datetime")]
    return (list(dict.fromkeys([*apart, *by_text])) or ranked)[:_MOST_OFFERS]


def _keylike(table: Table) -> list[str]:
    """No measurements."""
    numbers = table.frame[table.names("numeric")[:_MOST_COLUMNS]].head(_ROWS)
    whole = numbers.columns[(numbers.fillna(0) % 1 == 0).all()]
    return [name for name, kind in table.kinds.items() if kind != "numeric" or name in whole][:_MOST_COLUMNS]


def _alike(pair: Pair, table: str) -> bool:
    """As `user_id` is to `UserID`, to `user`, and to the `id` of the table `users`."""
    own, theirs, called = (re.sub(r"[\W_]+", "", each.casefold()) for each in (*pair, table))
    if theirs in ("id", "code", "key", "no"):
        theirs = called.removesuffix("s") if own != theirs else theirs
    short, long = sorted((own, theirs), key=len)
    return short == long or (len(short) > 3 and short in long)


def _may_pair(pair: Pair, rows: Table, other: Table, name: str) -> bool:
    """Any two columns of small numbers share values, so those need names that are alike."""
    kinds = rows.kinds[pair[0]], other.kinds[pair[1]]
    if _alike(pair, name) or kinds == ("datetime", "datetime"):
        return True
    return (
        kinds[1] not in ("numeric", "datetime")
        and kinds[0] != "datetime"
        and not other.frame[pair[1]].duplicated().any()
    )


def _is_telling(offer: KeyOffer, rows: Table) -> bool:
    (pair,) = offer.pairs
    return _alike(pair, offer.table) or (
        offer.share >= 0.5 and (rows.kinds[pair[0]] != "numeric" or offer.share > 0.95)
    )


def _tried(rows: Table, offer: KeyOffer) -> KeyOffer:
    with suppress(FoldwiseError):
        how = replace(join_of(STEPS["join"].resolve(offer.params), rows).only(()), repeats=None)
        other = rows.further[offer.table].frame
        carried = how.carried(other)
        keys, keyed = len(carried[how.other_inputs[0]]), len(other[how.other_inputs].dropna())
        return replace(
            offer, share=float(np.mean(how.matches(rows.frame, carried) >= 0)), distinct=keys / max(keyed, 1)
        )
    return offer


def _narrowed(rows: Table, offer: KeyOffer, singles: list[KeyOffer]) -> KeyOffer:
    """With further keys, for as long as they tell the other table's rows apart and lose few matches."""
    while offer.distinct < 1:
        used = [set(names) for names in zip(*offer.pairs, strict=True)]
        spare = [
            pair for each in singles[:12] for pair in each.pairs if pair[0] not in used[0] and pair[1] not in used[1]
        ]
        tried = [_tried(rows, KeyOffer(offer.table, (*offer.pairs, pair))) for pair in spare]
        better = [each for each in tried if each.distinct > offer.distinct and each.share >= 0.7 * offer.share]
        if not better:
            break
        offer = max(better, key=lambda each: each.distinct)
    return offer
