"""The dates of new rows."""

from collections import Counter
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np

from core.table.inference.draft import Draft
from core.table.inference.evidence import Evidence, compared
from core.table.notation import dates
from core.table.notation.spelling import Spelling


def of_dates(draft: Draft, trained: Spelling) -> Evidence:
    @cache
    def read(order: Any) -> np.ndarray:
        if order is None and shown is not None:
            return np.where(read("day") == read("month"), read("day"), np.datetime64("NaT", "us"))
        return dates.read_dates(draft.texts, order).values

    shown = dates.order_evidence(draft.texts)
    if shown is None:
        return Evidence(read)
    if not shown:
        twofold = ~np.isnat(read("day")) & (read(None) != read(trained.date_order or "day"))
        return Evidence(read, twofold=twofold if twofold.any() else None)
    if list(shown) == [trained.date_order]:
        return Evidence(read, Counter({order: int(draft.counts.sum()) for order in shown}))
    orders = sorted(
        dict.fromkeys([*shown, "day", "month"]), key=lambda order: draft.counts[np.isnat(read(order))].sum()
    )
    one = trained.date_order or orders[0]
    other = next(order for order in orders if order != one)
    found, days = compared(draft, read, one, other), read(other)[~np.isnat(read(other))]
    return replace(found, one_month=list(found.proofs) == [other] and bool(np.ptp(days) < np.timedelta64(31, "D")))


def date_problems(draft: Draft, trained: Spelling, values: np.ndarray, doubtful: np.ndarray) -> dict[str, str]:
    odd = draft.texts.filter(np.isnat(values))
    problems = dict.fromkeys(odd.to_pylist(), "is not a date")
    if len(odd):  # to compile the patterns takes longer than to read a column
        one, other = (dates.read_dates(odd, order).values for order in ("day", "month"))
        misfits = odd.filter(~np.isnat(one) | ~np.isnat(other)).to_pylist()
        problems |= dict.fromkeys(misfits, "does not fit the order of the other dates")
    return problems | dict.fromkeys(draft.texts.filter(doubtful).to_pylist(), "could have the day or the month first")
