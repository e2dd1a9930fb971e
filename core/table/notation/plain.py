"""Values as text, with every digit and nothing more. The grid, its search and a CSV all write them so."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

_MOST_WHOLE = 1e15
"""From here on a float may not be the whole number that it seems."""


def plain_texts(column: pd.Series, unit: str | None = None) -> pa.Array:
    """A gap is null. Dates go down to the `unit`, or else as far as these need."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes = column.array.codes
        return level_texts(column).take(pa.array(codes, mask=codes < 0))
    values = column.to_numpy()
    return date_texts(values, unit or date_unit(values)) if values.dtype.kind == "M" else number_texts(values)


def level_texts(column: pd.Series) -> pa.Array:
    levels = pa.array(column.cat.categories.astype("str"), pa.large_string())
    return levels.combine_chunks() if isinstance(levels, pa.ChunkedArray) else levels


def is_whole(values: np.ndarray) -> np.ndarray:
    return (values == np.floor(values)) & (np.abs(values) < _MOST_WHOLE)


def number_texts(values: np.ndarray) -> pa.Array:
    """The fewest digits that give each number back, with no thousands mark."""
    texts = pa.array(values, from_pandas=True).cast(pa.string())
    long = np.abs(values) >= 1e10  # Arrow gives these an exponent
    spelled = [repr(value).removesuffix(".0") for value in values[long].tolist()]
    return pc.replace_with_mask(texts, long, pa.array(spelled, pa.string())) if spelled else texts


def date_unit(values: np.ndarray) -> str:
    """The coarsest of NumPy's units that loses nothing of these dates."""
    known = values[~np.isnat(values)]
    return next((unit for unit in ("D", "s", "ms", "us") if (known.astype(f"M8[{unit}]") == known).all()), "ns")


def date_texts(values: np.ndarray, unit: str) -> pa.Array:
    """With the year first."""
    return pa.array(values.astype(f"M8[{unit}]"), from_pandas=True).cast(pa.string())
