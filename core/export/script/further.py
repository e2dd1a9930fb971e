"""The part of `train.py` that reads the further tables."""

from textwrap import indent
from typing import NamedTuple

from core.export.script.literals import Code, Writer
from core.export.script.table import reading_code
from core.export.typers import typers
from core.portable.picking import pick
from core.recipe.recipe import Recipe
from core.table.table import Table

_PLAIN = "path, out = vars(parser.parse_args()).values()"
_WITH_TABLES = """\
parser.add_argument("--with", action="append", default=[], metavar="NAME=FILE", help="unless it lies beside FILE")
path, out, given = vars(parser.parse_args()).values()
paths = {paths}
paths |= {{name: Path(file) for name, _, file in (each.partition("=") for each in given)}}
if lacking := [name for name, file in paths.items() if not file.is_file()]:
    parser.error(f"The table {{lacking[0]}} is not found. Give it with --with {{lacking[0]}}=FILE.")"""


class FurtherCode(NamedTuple):
    functions: list[str]
    parsing: str
    """It defines `path` and `out`."""
    same_files: str
    """The rest of the condition that all files are those of the bundle."""
    lines: list[str]
    """They define `tables`."""


def further_code(table: Table, recipe: Recipe, write: Writer) -> FurtherCode:
    if not table.further:
        return FurtherCode([], _PLAIN, "", [])
    functions, paths, tables, same = [], {}, {}, ""
    for number, (name, other) in enumerate(table.further.items(), 1):
        read = {
            column for how in table.derivations if how.fetch and how.fetch.table == name for column in how.fetch.kinds
        }
        typed = [
            Code(f"{write.call(pick, columns, *calls)}.transform(raw)")
            for calls, columns in typers(other, [column for column in other.kinds if column in read]).values()
        ]
        body = [*reading_code(other, write), f"return pd.concat({write(typed)}, axis=1)"]
        functions.append(f"def read_table_{number}(path):\n" + indent("\n".join(body), "    "))
        in_same_file = name in recipe.tables and recipe.tables[name].same_file
        paths[name] = Code("path" if in_same_file else f"path.parent / {other.name!r}")
        tables[name] = Code(f"read_table_{number}(paths[{name!r}])")
        same += f" and sha256(paths[{name!r}].read_bytes()).hexdigest().startswith({other.origin.sha256[:32]!r})"
    return FurtherCode(functions, _WITH_TABLES.format(paths=write(paths)), same, [f"tables = {write(tables)}"])
