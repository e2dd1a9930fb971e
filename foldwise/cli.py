"""The command line's arguments, and how a user's mistake is reported."""

import argparse
import io
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from core.errors import FoldwiseError
from foldwise import commands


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
    fit.add_argument("--out", type=Path, metavar="DIR", required=True)
    fit.set_defaults(run=lambda given: commands.fit(given.file, given.target, given.recipe, given.out))

    predict = choices.add_parser("predict", help="score a file with a bundle that you trust")
    predict.add_argument("bundle", type=Path, metavar="DIR")
    predict.add_argument("file", type=Path, metavar="FILE")
    predict.add_argument("--out", type=Path, metavar="FILE", required=True)
    predict.set_defaults(run=lambda given: commands.predict(given.bundle, given.file, given.out))
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        given = _parser().parse_args(argv)
        given.run(given)
    except FoldwiseError as error:
        print("foldwise:", *str(error).splitlines(), file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0
