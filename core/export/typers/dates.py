"""The calls for dates."""

from operator import methodcaller

import numpy as np
import pandas as pd

from core.export.typers.cells import PLAIN, TRIM, as_text_unless, gaps, own_markers, replacing
from core.portable.chaining import Function
from core.table.notation.spelling import Spelling


def as_dates(spelling: Spelling) -> list[Function]:
    repairs = [replacing(*repair) for repair in spelling.repairs]
    cells = as_text_unless("datetime") if repairs or own_markers(spelling) else PLAIN
    dates = methodcaller("apply", pd.to_datetime, format="mixed" if repairs else "ISO8601", utc=True)
    return [cells, gaps(spelling), TRIM, *repairs, dates, methodcaller("apply", np.asarray, dtype="datetime64[us]")]
