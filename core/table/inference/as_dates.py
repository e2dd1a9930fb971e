"""Deciding whether a column holds dates, and in which order they are written."""

import numpy as np

from core.errors import FoldwiseError
from core.phrases import listed, quoted
from core.table.inference.draft import Draft, Habits, Typed
from core.table.notation import dates
from core.table.notation.spelling import Spelling
from core.table.options import DateOrder


def as_dates(draft: Draft, forced: bool) -> Typed | None:
    texts = draft.texts
    if not forced and not (dates.look_like_dates(texts[:50]).any() and draft.share(dates.look_like_dates(texts)) > 0.5):
        return None
    evidence = dates.order_evidence(texts)
    told = draft.options.date_order or draft.file_options.date_order
    if evidence and len(evidence) > 1 and not told:
        problem = f"its dates are not all in one order (see {listed(evidence.values())})"
        if forced:
            raise FoldwiseError(f"{quoted(draft.name)} cannot be read: {problem}. Mend the file, or set a date order.")
        draft.say(f"{problem}, so it was kept as written. Mend the file, or set a date order.", check=True)
        return None
    shown = next(iter(evidence)) if evidence and not told else None
    order = None if evidence is None else told or shown or draft.habits.date_order or "day"

    found = dates.read_dates(texts, order)
    odd = np.isnat(found.values)
    if odd.any():
        if odd.all() and draft.options.kind == "datetime":
            raise FoldwiseError(
                f"{quoted(draft.name)} cannot be dates: it holds {listed(texts[:3].to_pylist())}. "
                "Choose another kind, or write the dates as 2024-03-31."
            )
        if not forced and not draft.few(odd):
            message = f"it is mostly dates, but not in {draft.describe(odd)}, so it was kept as written."
            draft.say(message, check=True, fix=draft.fix("Read it as dates", kind="datetime"))
            return None
        draft.say(f"not a date, and so read as missing: {draft.describe(odd)}.", check=True)

    if order and not told:
        _note_order(draft, order, evidence[shown] if evidence and shown else None)
    if not forced and dates.are_compact(texts):
        draft.say("read as dates written YYYYMMDD.", fix=draft.fix("Read it as numbers", kind="numeric"))
    if found.short_years:
        draft.say("two-digit years were taken to lie from 1969 to 2068.")
    if found.zoned:
        draft.say("times with a zone were converted to UTC.")
    used = draft.note_markers(~draft.is_value)
    missing = (*draft.gaps, *texts.filter(odd).to_pylist())
    spelling = Spelling("datetime", missing, found.repairs, date_order=order)
    values = draft.by_row(found.values, np.datetime64("NaT", "us"))
    return Typed(values, spelling, shows=Habits(date_order=shown, markers=used))


def _note_order(draft: Draft, order: DateOrder, proof: str | None) -> None:
    if proof:
        draft.say(f"dates were read with the {order} first, as {quoted(proof)} shows.")
        return
    draft.in_doubt = True
    other = "month" if order == "day" else "day"
    draft.say(
        f"dates such as {quoted(draft.texts[0].as_py())} could have the day or the month first. They were read "
        f"with the {order} first{', to match the other columns' if draft.habits.date_order else ''}.",
        check=True,
        fix=draft.fix(f"Read the {other} first", date_order=other),
    )
