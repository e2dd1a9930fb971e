"""The modules of `core.portable` that a script uses, as source."""

import ast
import inspect
import sys

from core import portable


def is_portable(module: str) -> bool:
    return module.startswith(f"{portable.__name__}.")


class Preamble:
    """What a script needs before its own code."""

    def __init__(self) -> None:
        self.imports: set[str] = set()
        self.modules: dict[str, str] = {}
        """The source of each, after those that it imports."""

    def paste(self, module: str) -> None:
        if module in self.modules:
            return
        source = inspect.getsource(sys.modules[module])
        docstring, *statements = ast.parse(source).body
        imports = [node for node in statements if isinstance(node, ast.Import | ast.ImportFrom)]
        for node in imports:
            if isinstance(node, ast.ImportFrom) and is_portable(str(node.module)):
                self.paste(str(node.module))
            else:
                self.imports.add(ast.unparse(node))
        start = [docstring, *imports][-1].end_lineno
        self.modules[module] = "\n".join(source.splitlines()[start:]).strip()
