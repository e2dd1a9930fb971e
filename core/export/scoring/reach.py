"""Whether new rows are within reach of the tables that the pickle carries."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from core.export.carried import Carrier, carriers, in_days, title_of
from core.phrases import counted, quoted
from core.portable.history import PAST, History
from core.portable.joining import Join
from core.steps._keys import shown
from core.steps.history import by_key


class Reach:
    """Counts the rows that a join finds no match for, and those whose past the pickle lacks."""

    def __init__(self, pipeline: Any) -> None:
        self._carriers = {each.name: each for each in carriers(pipeline)}
        self._unmatched, self._late, self._seen, self._found = (Counter[str]() for _ in range(4))

    def watch(self, step: str, rows: pd.DataFrame) -> None:
        """Gets the rows that go into each step of the pickle."""
        if (carrier := self._carriers.get(step)) is None:
            return
        if isinstance(carrier.how, Join):
            self._unmatched[step] += int((carrier.how.matches(rows, carrier.rows) < 0).sum())
        elif carrier.how.table != PAST and carrier.how.key:
            self._seen[step] += len(rows)
            self._found[step] += int((by_key(carrier.how).matches(rows, carrier.rows) >= 0).sum())
        self._late[step] += _late(carrier, rows)

    def warnings(self) -> Iterator[str]:
        for step, count in (+self._unmatched).items():
            yield f"{counted(count, 'row has', 'rows have')} no match in {quoted(self._carriers[step].how.table)}."
        for table in {self._carriers[step].how.table: 0 for step in self._seen if not self._found[step]}:
            yield f"No row's key is in {quoted(table)}, so none has a history there."
        # Once for each table, by the step that misses the most.
        for table, step in {
            self._carriers[step].how.table: step for step, _ in (+self._late).most_common()[::-1]
        }.items():
            times = self._carriers[step].times
            assert times is not None
            yield (
                f"The pipeline knows {title_of(table)} up to {shown(times.max())}, and "
                f"{counted(self._late[step], 'row needs', 'rows need')} it for later times. Give a newer one on the "
                f"Predict page, or with {quoted(f'--with {table}=FILE')}."
            )


def _late(carrier: Carrier, rows: pd.DataFrame) -> int:
    """The rows that look further past the table's end than any of its own pauses was long."""
    how, times = carrier.how, carrier.times
    if times is None or times.empty:
        return 0
    times, own = (each.astype(float) if how.ticks else each for each in (times, rows[how.time]))
    pause = np.nan_to_num(in_days(times.drop_duplicates().sort_values().diff()).max())
    beyond = in_days(own - times.max())
    if isinstance(how, History) and how.with_new_rows:  # they carry the past on themselves, if they start in time
        return int((beyond > 0).sum()) if beyond[beyond > 0].min() - how.delay > pause else 0
    return int((beyond - how.delay > pause).sum())
