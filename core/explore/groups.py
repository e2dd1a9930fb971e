"""Each level of a column, with its size and the target's rate or mean."""

import numpy as np
import pandas as pd

from core.explore.difference import difference
from core.explore.levels import Levels, every_level, levels_of
from core.explore.links import Link, link
from core.table.table import Table


def group_summary(table: Table, by: str, of: str | None, level: str | None = None) -> pd.DataFrame:
    """With `level`, the share of rows in which `of` has it, with Wilson's 95% interval; else its mean, with t's."""
    from scipy.special import stdtrit
    from statsmodels.stats.proportion import proportion_confint

    levels = _groups(table.column(by))
    summary = pd.DataFrame({"level": levels.names, "rows": levels.counts}).query("rows > 0").set_index("level")
    if of is not None:
        found = difference(_outcome(table.column(of), level), levels)
        rows, means = found.rows, found.means
        if level is None:
            with np.errstate(all="ignore"):  # one row has no interval
                reach = stdtrit(rows - 1, 0.975) * np.sqrt(found.squares / (rows - 1) / rows)
            low, high = means - reach, means + reach
        else:
            hits = np.rint(means * rows)
            means, (low, high) = hits / rows, proportion_confint(hits, rows, method="wilson")
        estimates = {"mean" if level is None else "rate": means, "95% from": low, "95% to": high}
        summary = summary.join(pd.DataFrame(estimates, index=list(found.names)))
    summary = summary.rename_axis("level").reset_index()
    return summary if levels.ordered else summary.sort_values("rows", ascending=False, kind="stable", ignore_index=True)


def group_link(table: Table, by: str, of: str, level: str | None = None) -> Link:
    """Whether the summary's rates or means differ."""
    levels, outcome = _groups(table.column(by)), _outcome(table.column(of), level)
    if level is None:
        return link(outcome, levels)
    known = ~np.isnan(outcome)
    return link(Levels(by, levels.names, levels.codes[known]), Levels(of, ("no", "yes"), outcome[known].astype(int)))


def _groups(column: pd.Series) -> Levels:
    return levels_of(column, most=50, ranges=10) if column.dtype.kind in "fM" else every_level(column)


def _outcome(column: pd.Series, level: str | None) -> np.ndarray:
    if level is None:
        return column.to_numpy(float)
    hit = column == (float(level) if column.dtype.kind == "f" else level)
    return np.where(column.isna(), np.nan, hit)
