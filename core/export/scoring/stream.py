"""Scoring files on disk a piece at a time. The output appears whole or not at all."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path

import pandas as pd

from core.errors import FoldwiseError
from core.export.output.files import guard_note, guarded, to_arrow, to_csv
from core.export.output.ownership import check_not_inputs, check_replaceable, check_was_scored, stamp
from core.export.scoring.extras import NO_EXTRAS, Extras
from core.export.scoring.score import Scorer, whole
from core.export.shipped import Shipped
from core.jobs.pool import Pool
from core.partials import atomically, check_writable, clear_abandoned, making, writing
from core.phrases import counted, quoted
from core.progress import Progress, silent
from core.table.cutting.pieces import pieces
from core.table.source import Source

_TABLES = (
    ".csv", ".tsv", ".txt", ".data", ".gz", ".zip", ".parquet", ".xlsx", ".xls", ".ods",
    ".jsonl", ".ndjson", ".feather", ".arrow", ".dta", ".sav", ".zsav", ".sas7bdat", ".xpt", ".json",
)  # fmt: skip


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


def score_path(
    model: Shipped,
    path: Path,
    out: Path,
    encoding: str | None = None,
    extras: Extras = NO_EXTRAS,
    progress: Progress = silent,
) -> Written:
    """The output is Parquet if its name says so, and CSV otherwise."""
    try:
        return _written(Scorer(model, extras, progress), path, out, encoding, progress)
    except _LateProblem:
        return _written(Scorer(model, extras, progress, with_problems=True), path, out, encoding, progress)


def _written(scorer: Scorer, path: Path, out: Path, encoding: str | None, progress: Progress) -> Written:
    altered: Counter[str] = Counter()
    with atomically(out) as file:
        frames = _scored(scorer, path, encoding, progress)
        first = next(frames)
        check_was_scored(out, first.columns)
        if out.suffix == ".parquet":
            import pyarrow.parquet as pq

            table = to_arrow(first)
            with pq.ParquetWriter(file, table.schema) as writer:
                writer.write_table(table)
                for frame in frames:
                    writer.write_table(to_arrow(frame, table.schema))
        else:
            for number, frame in enumerate(chain([first], frames)):
                file.write(to_csv(frame, header=not number))
                altered += guarded(frame, header=not number)
    stamp(out)
    tally = scorer.tally
    return Written(
        out, tally.rows, (*tally.warnings(), *filter(None, [guard_note(altered)])), tally.verdict(), tally.unread
    )


def _scored(scorer: Scorer, path: Path, encoding: str | None, progress: Progress) -> Iterator[pd.DataFrame]:
    step, columns, added = scorer.model.reads_other_rows, None, 0
    # Where every row needs its neighbours, the file must fit in memory.
    for frame in scorer.frames(whole(_whole(path, step)) if step else partial(pieces, path), encoding):
        if columns is None:
            columns, added = frame.columns, scorer.added
        if scorer.added > added:
            raise _LateProblem
        if not frame.columns.isin(columns).all():
            raise FoldwiseError("A column without a name is empty at first, and has values later. Give it a name.")
        yield frame.reindex(columns=columns, fill_value="")
        progress(0, f"{counted(scorer.tally.rows, 'row')} scored")


def _whole(path: Path, step: str) -> Source:
    try:
        return Source.from_path(path)
    except FoldwiseError as error:
        raise FoldwiseError(
            f"{error} The step {step} needs the neighbouring rows, so the file cannot be streamed."
        ) from error


def outputs_of(source: Path, out: Path) -> dict[Path, Path]:
    """Where a file's scored rows go, or those of each table in a folder. Raises if that is onto an input."""
    if not source.is_dir():
        check_not_inputs([out], [source])
        return {source: out}
    paths = sorted(path for path in source.iterdir() if path.suffix.lower() in _TABLES and path.name[0] != ".")
    if not paths:
        raise FoldwiseError(f"{quoted(source)} holds no table. It takes files that end in {', '.join(_TABLES)}.")
    names = [path.name if path.suffix in (".csv", ".parquet") else f"{path.name}.csv" for path in paths]
    if len(set(names)) < len(names):
        raise FoldwiseError(f"Two files would both be written as {quoted(max(names, key=names.count))}. Rename one.")
    outputs = [out / name for name in names]
    check_not_inputs([out, *outputs], [source, *paths])
    return dict(zip(paths, outputs, strict=True))


@contextmanager
def claiming(outputs: Sequence[Path], bundle: Path) -> Iterator[None]:
    """Checks that these files of one folder can and may be written. Clears what killed processes leave, ours too."""
    folder, names = outputs[0].parent, {path.name for path in outputs}
    with writing(folder):
        check_replaceable(outputs, bundle)
    clear_abandoned(folder, names)
    check_writable(folder, outputs[0].name)
    with writing(folder), making(folder):
        try:
            yield
        finally:
            clear_abandoned(folder, names)


def score_paths(
    model: Shipped,
    outputs: Mapping[Path, Path],
    encoding: str | None = None,
    extras: Extras = NO_EXTRAS,
    progress: Progress = silent,
) -> list[Written]:
    """On this machine's cores or on the cluster, whose workers must see both folders."""
    work = [(path.absolute(), out.parent.resolve() / out.name, encoding, extras) for path, out in outputs.items()]
    done: dict[int, Written] = {}
    progress(0, f"0 of {counted(len(work), 'file')} scored")
    with Pool(model) as pool, closing(pool.map(_one_of_many, work)) as results:
        for position, written in results:
            done[position] = written
            progress(len(done) / len(work), f"{len(done):,} of {counted(len(work), 'file')} scored")
    return [done[position] for position in sorted(done)]


def _one_of_many(model: Shipped, work: tuple[Path, Path, str | None, Extras]) -> Written:
    try:
        return score_path(model, *work)
    except FoldwiseError as error:
        return Written(work[1], error=f"{quoted(work[0].name)}: {error}")
