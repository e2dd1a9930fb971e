"""Where a table's gaps are."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from core.explore.links import LEVEL
from core.phrases import counted, percent, quoted
from core.table.table import Table

MOST_COLUMNS = 40
PATTERN_BANDS = 350


@dataclass(frozen=True, eq=False)
class Gaps:
    rows: int
    by_column: pd.Series
    """The number of gaps in each column that has any, the emptiest first."""
    by_row: pd.Series
    """The number of rows with 0, 1, 2… gaps."""
    pattern: pd.DataFrame
    """The share missing in each band of consecutive rows, under the band's first row number."""
    combinations: pd.DataFrame
    """The commonest sets of columns that are missing in one row: a flag for each column, indexed by the rows."""
    together: pd.DataFrame
    """The correlation (φ) between being missing in one column and in another."""

    @property
    def sentence(self) -> str:
        if self.by_column.empty:
            return "The table has no gaps."
        affected = self.rows - int(self.by_row.get(0, 0))
        return (
            f"{affected:,} of {counted(self.rows, 'row')} ({percent(affected / self.rows)}) have a gap, in "
            f"{counted(len(self.by_column), 'column')}. {quoted(self.by_column.index[0])} is the emptiest, with "
            f"{percent(self.by_column.iloc[0] / self.rows)} missing."
        )

    def closest(self, among: int) -> tuple[str, str] | None:
        """Of the emptiest columns, the pair with the highest φ that Fisher's test, corrected for the pairs, upholds."""
        from scipy.stats import hypergeom

        matrix, n = self.together.iloc[:among, :among], self.rows
        pairs = sorted(combinations(matrix.index, 2), key=lambda pair: -matrix.at[pair])
        for one, other in pairs:
            a, b = float(self.by_column[one]), float(self.by_column[other])
            both = round((matrix.at[one, other] * np.sqrt(a * (n - a) * b * (n - b)) + a * b) / n)
            if hypergeom.sf(both - 1, n, a, b) * len(pairs) < LEVEL:
                return one, other
        return None


def gaps_of(table: Table) -> Gaps:
    """The pattern, combinations and correlations cover the `MOST_COLUMNS` emptiest columns."""
    counts = table.rows - table.frame.count()
    by_column = counts[counts > 0].sort_values(ascending=False, kind="stable")
    everywhere = table.frame[list(by_column.index)].isna().to_numpy(bool)
    by_row = pd.Series(np.bincount(everywhere.sum(axis=1)))
    names, missing = list(by_column.index[:MOST_COLUMNS]), everywhere[:, :MOST_COLUMNS]

    starts = np.linspace(0, table.rows, min(table.rows, PATTERN_BANDS) + 1, dtype=int)
    pattern = np.add.reduceat(missing, starts[:-1], axis=0, dtype=np.int64) / np.diff(starts)[:, None]

    keys = np.zeros(table.rows, dtype=np.int64)
    for bit in range(len(names)):
        keys |= missing[:, bit].astype(np.int64) << bit
    seen = pd.Series(keys).value_counts()
    flags = (seen.index.to_numpy()[:, None] >> np.arange(len(names))) & 1
    return Gaps(
        table.rows,
        by_column,
        by_row[by_row > 0],
        pd.DataFrame(pattern, index=starts[:-1] + 1, columns=names),
        pd.DataFrame(flags[:15].astype(bool), index=seen.to_numpy()[:15], columns=names),
        _correlations(flags, seen.to_numpy() / table.rows, names),
    )


def _correlations(flags: np.ndarray, shares: np.ndarray, names: list[str]) -> pd.DataFrame:
    varying = np.ptp(flags, axis=0) > 0
    centred = flags[:, varying] - shares @ flags[:, varying]
    covariance = centred.T @ (centred * shares[:, None])
    spread = np.sqrt(np.diag(covariance))
    kept = [name for name, varies in zip(names, varying, strict=True) if varies]
    return pd.DataFrame(covariance / np.outer(spread, spread), index=kept, columns=kept)
