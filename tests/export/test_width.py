"""Scoring handles the columns of a wide table together."""

import io

import numpy as np
import pandas as pd
import pytest

from core.export.output.files import guarded, to_csv
from core.table.cutting import pieces
from core.table.options import ReadOptions


def test_formulas_are_guarded_in_their_own_cells_of_a_wide_table():
    frame = pd.DataFrame(np.full((3, 300), "-1.5\u00a0€"), dtype="str").add_prefix("c").assign(c5=1.5, c6=np.nan)
    frame.loc[0, "c0"], frame.loc[2, "c7"], frame.loc[1, "c299"], frame.loc[1, "c8"] = "=a", "-b", "@c", np.nan
    back = pd.read_csv(io.BytesIO(to_csv(frame)))
    changed = back.compare(frame).xs("self", axis=1, level=1).stack().dropna()
    assert changed.to_dict() == {(0, "c0"): "'=a", (1, "c299"): "'@c", (2, "c7"): "'-b"}
    assert guarded(frame) == {"c0": 1, "c7": 1, "c299": 1}


@pytest.mark.parametrize(
    ("frame", "written"),
    [
        (pd.DataFrame(), b"\n"),
        (pd.DataFrame({"a": [1]}), b"a\n1\n"),
        (pd.DataFrame({"=a": pd.Series([], dtype="str")}), b"'=a\n"),
    ],
)
def test_a_table_without_text_or_rows_is_written(frame, written):
    assert to_csv(frame) == written


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_a_wide_file_comes_in_fewer_pieces_than_a_tall_one_of_as_many_cells(suffix, tmp_path, monkeypatch):
    monkeypatch.setattr(pieces, "PIECE_BYTES", 100_000)
    monkeypatch.setattr(pieces, "PIECE_CELLS", 50_000)
    counts = []
    for columns in (100, 1000):
        frame = pd.DataFrame(np.ones((400_000 // columns, columns), int)).add_prefix("c")
        path = tmp_path / f"rows.{suffix}"
        path.write_bytes(frame.to_parquet(index=False) if suffix == "parquet" else to_csv(frame))
        counts.append(len(list(pieces.pieces(path, ReadOptions()))))
    assert counts == [8, 2]
