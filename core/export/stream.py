"""Scoring files on disk a piece at a time. The output appears whole or not at all."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pandas as pd

from core.errors import FoldwiseError
from core.export.files import atomically, guard_note, guarded, to_arrow, to_csv
from core.export.score import Scorer, whole
from core.export.shipped import Shipped
from core.jobs.pool import Pool
from core.phrases import quoted
from core.table.pieces import pieces
from core.table.source import Source

_TABLES = (".csv", ".tsv", ".txt", ".data", ".gz", ".zip", ".parquet", ".xlsx", ".xls", ".ods")


@dataclass(frozen=True)
class Written:
    out: Path
    rows: int = 0
    warnings: tuple[str, ...] = ()
    verdict: str | None = None
    unread: int = 0
    error: str | None = None


class _LateProblem(Exception):
    """A row cannot be read, and the pieces before it were written without the column that says so."""


def score_path(model: Shipped, path: Path, out: Path, encoding: str | None = None) -> Written:
    """The output is Parquet if its name says so, and CSV otherwise."""
    try:
        return _written(Scorer(model), path, out, encoding)
    except _LateProblem:
        return _written(Scorer(model, with_problems=True), path, out, encoding)


def _written(scorer: Scorer, path: Path, out: Path, encoding: str | None) -> Written:
    altered: Counter[str] = Counter()
    with atomically(out) as file:
        frames = _scored(scorer, path, encoding)
        if out.suffix == ".parquet":
            import pyarrow.parquet as pq

            first = to_arrow(next(frames))
            with pq.ParquetWriter(file, first.schema) as writer:
                writer.write_table(first)
                for frame in frames:
                    writer.write_table(to_arrow(frame, first.schema))
        else:
            for number, frame in enumerate(frames):
                file.write(to_csv(frame, header=not number))
                altered += guarded(frame, header=not number)
    tally = scorer.tally
    return Written(
        out, tally.rows, (*tally.warnings(), *filter(None, [guard_note(altered)])), tally.verdict(), tally.unread
    )


def _scored(scorer: Scorer, path: Path, encoding: str | None) -> Iterator[pd.DataFrame]:
    step, columns, added = scorer.model.needs_history, None, 0
    # Where every row needs its neighbours, the file must fit in memory.
    for frame in scorer.frames(whole(_whole(path, step)) if step else partial(pieces, path), encoding):
        if columns is None:
            columns, added = frame.columns, scorer.added
        if scorer.added > added:
            raise _LateProblem
        if not frame.columns.isin(columns).all():
            raise FoldwiseError("A column without a name is empty at first, and has values later. Give it a name.")
        yield frame.reindex(columns=columns, fill_value="")


def _whole(path: Path, step: str) -> Source:
    try:
        return Source.from_path(path)
    except FoldwiseError as error:
        raise FoldwiseError(
            f"{error} The step {step} needs the neighbouring rows, so the file cannot be streamed."
        ) from error


def score_folder(bundle: Path, folder: Path, out: Path, encoding: str | None = None) -> list[Written]:
    """Each table in the folder, on this machine's cores or on the cluster, whose workers must see both folders."""
    paths = sorted(path for path in folder.iterdir() if path.suffix.lower() in _TABLES and path.name[0] != ".")
    if not paths:
        raise FoldwiseError(f"{quoted(folder)} holds no table. It takes files that end in {', '.join(_TABLES)}.")
    names = [path.name if path.suffix in (".csv", ".parquet") else f"{path.name}.csv" for path in paths]
    if len(set(names)) < len(names):
        raise FoldwiseError(f"Two files would both be written as {quoted(max(names, key=names.count))}. Rename one.")
    work = [(path.resolve(), (out / name).resolve(), encoding) for path, name in zip(paths, names, strict=True)]
    with Pool(Shipped.from_folder(bundle)) as pool:
        return [written for _, written in sorted(pool.map(_one_of_many, work))]


def _one_of_many(model: Shipped, work: tuple[Path, Path, str | None]) -> Written:
    try:
        return score_path(model, *work)
    except FoldwiseError as error:
        return Written(work[1], error=f"{quoted(work[0].name)}: {error}")
