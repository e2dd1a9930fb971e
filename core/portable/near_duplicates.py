"""Rows that are nearly the same."""

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

FAR_APART = 1000.0
"""Between two levels, and between a gap and a number."""


def as_points(rows: pd.DataFrame, spread_of: pd.DataFrame) -> np.ndarray:
    """Numbers and dates in standard deviations; texts far apart, unless they differ only by case or spacing."""
    points = np.empty(rows.shape)
    for position, (name, column) in enumerate(rows.items()):
        if column.dtype.kind in "fiuM":
            values, usual = _finite_numbers(column), _finite_numbers(spread_of[name])
            usual = usual[~np.isnan(usual)]
            centre, spread = (usual.mean(), usual.std()) if len(usual) else (0, 0)
            points[:, position] = np.where(np.isnan(values), -FAR_APART, (values - centre) / (spread or 1))
        else:
            codes, levels = pd.factorize(column)
            plain = pd.factorize(np.array(["".join(str(level).casefold().split()) for level in levels], object))[0]
            points[:, position] = np.append(plain, -1)[codes] * FAR_APART
    return points


def _finite_numbers(column: pd.Series) -> np.ndarray:
    if column.dtype.kind == "M":
        column = (column - pd.Timestamp(0, tz=column.dt.tz).as_unit("s")).dt.total_seconds()
    values = column.to_numpy(float)
    return np.where(np.abs(values) < 1e150, values, np.nan)  # larger ones have no square


def unlike_earlier_rows(columns: list[str], tolerance: float, differing: int, rows: pd.DataFrame) -> np.ndarray:
    """False for a row that agrees with an earlier one, to within `tolerance`, in all but `differing` cells: 0 or 1."""
    points, keep = as_points(rows[columns], rows), np.ones(len(rows), bool)
    for left_out in np.array_split(np.arange(len(columns)), min(len(columns), 30)) if differing else [np.arange(0)]:
        row, other = _close_pairs(np.delete(points, left_out, axis=1), tolerance)
        alike = (np.abs(points[:, left_out][row] - points[:, left_out][other]) > tolerance).sum(axis=1) <= differing
        keep[np.maximum(row, other)[alike]] = False
    return keep


def _close_pairs(points: np.ndarray, tolerance: float) -> tuple[np.ndarray, np.ndarray]:
    """Each row with the first that equals it, and each such first with its nearest dozen within the tolerance."""
    same = pd.factorize(pd.util.hash_pandas_object(pd.DataFrame(points + 0.0), index=False))[0]
    firsts = np.unique(same, return_index=True)[1]
    row, other = np.arange(len(points)), firsts[same]
    if tolerance:
        tree = KDTree(points[firsts], balanced_tree=False)
        distances, nearest = tree.query(points[firsts], 12, p=np.inf, distance_upper_bound=tolerance)
        found = np.isfinite(distances)
        row, other = np.append(row, firsts[found.nonzero()[0]]), np.append(other, firsts[nearest[found]])
    return row[row != other], other[row != other]
