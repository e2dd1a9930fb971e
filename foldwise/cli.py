"""The command line's arguments, and how a user's mistake is reported."""

import argparse
import io
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from core.errors import FoldwiseError, minding_memory
from core.jobs.cluster import VARIABLE
from foldwise import commands
from foldwise.kept import kept


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise FoldwiseError(f"{message}. See `{self.prog} --help`.")


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="foldwise", description="With no command, starts the app on 127.0.0.1.")
    parser.add_argument("--port", type=int, metavar="N", help="the app's port (default: 8501, or the next free one)")
    parser.set_defaults(run=lambda given: commands.serve(given.port))
    choices = parser.add_subparsers(metavar="COMMAND")

    inspect = choices.add_parser("inspect", help="print a file's columns, kinds and reading notes as JSON")
    inspect.add_argument("file", type=Path, metavar="FILE")
    inspect.add_argument("--recipe", type=Path, metavar="FILE", help="read with this recipe's options")
    inspect.set_defaults(run=lambda given: commands.inspect(given.file, given.recipe))

    fit = choices.add_parser("fit", help="evaluate, refit on all rows, and write the bundle")
    fit.add_argument("file", type=Path, metavar="FILE")
    what = fit.add_mutually_exclusive_group(required=True)
    what.add_argument("--target", metavar="COLUMN", help="predict this column with the suggested recipe")
    what.add_argument("--recipe", type=Path, metavar="FILE", help="follow this recipe")
    fit.add_argument("--auto", type=float, metavar="SECONDS", help="find the best model that this time allows")
    fit.add_argument("--out", type=Path, metavar="DIR", required=True)
    fit.add_argument("--rows", choices=["all", "train"], default="all", help="what the pickle is fitted on")
    fit.add_argument("--steps-only", action="store_true", help="leave the model out of the pickle")
    fit.add_argument(
        "--tables", choices=["csv", "parquet"], help="also write the cleaned, transformed and out-of-fold tables"
    )
    fit.add_argument(
        "--verify",
        action=argparse.BooleanOptionalAction,
        default=True,
        help="check the pickle in a process that cannot import Foldwise (default: yes)",
    )
    fit.set_defaults(
        run=lambda given: commands.fit(
            given.file,
            given.target,
            given.recipe,
            given.out,
            given.rows,
            given.steps_only,
            given.tables,
            given.verify,
            given.auto,
            given.further,
        )
    )

    predict = choices.add_parser("predict", help="score a file, or a folder of files, with a bundle that you trust")
    predict.add_argument("bundle", type=Path, metavar="DIR")
    predict.add_argument("file", type=Path, metavar="FILE")
    predict.add_argument("--out", type=Path, metavar="FILE", required=True)
    predict.add_argument("--encoding", metavar="NAME", help="of the text, if it is not to be detected")
    predict.add_argument("--explain", action="store_true", help="add each feature's effect on the answer")
    predict.add_argument("--reasons", type=int, default=0, metavar="N", help="add the N largest effects in words")
    predict.add_argument(
        "--interval", type=float, metavar="LEVEL", help="add bounds, or the possible classes, at a level such as 0.9"
    )
    predict.set_defaults(
        run=lambda given: commands.predict(
            given.bundle,
            given.file,
            given.out,
            given.encoding,
            given.explain,
            given.reasons,
            given.interval,
            given.further,
        )
    )

    for each, why in (
        (fit, "a further table that the recipe looks into; repeat it for each"),
        (predict, "a newer table in place of one that the bundle carries; `past` is the training table"),
    ):
        each.add_argument("--with", dest="further", action="append", default=[], metavar="NAME=FILE", help=why)

    keeping = choices.add_parser("kept", help="list, save or delete the work that the app keeps in the data folder")
    act = keeping.add_mutually_exclusive_group()
    act.add_argument("--delete", nargs="+", metavar="ID", help="delete these workspaces for good, or `all`")
    act.add_argument("--save", metavar="ID", help="write this workspace to --out as a project")
    keeping.add_argument("--out", type=Path, metavar="FILE", help="such as work.foldwise")
    keeping.set_defaults(run=lambda given: kept(given.delete, given.save, given.out))

    scheduler = choices.add_parser("scheduler", help="start a Dask scheduler that can take Foldwise's fits")
    scheduler.add_argument("--host", default="127.0.0.1", help="the address that it listens on (default: 127.0.0.1)")
    scheduler.add_argument("--port", type=int, default=8786, metavar="N", help="(default: 8786)")
    scheduler.set_defaults(run=lambda given: commands.scheduler(given.host, given.port))

    worker = choices.add_parser("worker", help="start Dask workers that can run Foldwise's fits")
    worker.add_argument("address", metavar="SCHEDULER", help="such as tcp://127.0.0.1:8786")
    worker.add_argument("--host", default="127.0.0.1", help="the address that they listen on (default: 127.0.0.1)")
    worker.add_argument(
        "--processes", type=int, default=os.cpu_count() or 1, metavar="N", help="(default: one for each core)"
    )
    worker.set_defaults(run=lambda given: commands.worker(given.address, given.host, given.processes))

    for each in (parser, fit, predict):
        why = f"run fits and folders on this Dask cluster (default: ${VARIABLE}, or else this machine)"
        each.add_argument("--scheduler", metavar="ADDRESS", default=argparse.SUPPRESS, help=why)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        given = _parser().parse_args(argv)
        if "scheduler" in given:
            os.environ[VARIABLE] = given.scheduler  # so that the app's workers have it too
        with minding_memory():
            given.run(given)
    except FoldwiseError as error:
        print("foldwise:", *str(error).splitlines(), file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0
