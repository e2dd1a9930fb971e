"""Copying our own functions into the script, with whatever they use and without what only the app needs."""

import ast
import copy
import importlib
import inspect
from functools import cache
from typing import Any

from pydantic import BaseModel

from core.script import kit
from core.script.pasting import Preamble, is_portable

_TAKEN = ("Path", "Pipeline", "fit", "main", "metrics", "row_index", "score", "sha256", "structure")
"""Names that the script itself uses."""
_PHRASES = {"quoted", "listed", "counted", "figure", "joined"}
_FOR_THE_APP = ("fitting.records.append", "fitting.notes.append", "notes.append", "check_", "_need")
"""How the calls start that the script does without."""


def is_ours(module: str) -> bool:
    """Once installed, `core` is `foldwise.core`."""
    return module.partition(".")[0] == __name__.partition(".")[0]


class Carrier(Preamble):
    def __init__(self) -> None:
        super().__init__()
        self.definitions: list[str] = []
        self._names: dict[tuple[str, str], str] = {}

    def carries(self, thing: Any) -> bool:
        return (thing.__module__, thing.__name__) in self._names

    def name_of(self, thing: Any) -> str:
        """What the script calls this function or class of ours."""
        return self._carried(thing.__module__, thing.__qualname__.split(".")[0])

    def _carried(self, module: str, name: str) -> str:
        if is_portable(module):
            self.paste(module)
            return name
        if (module, name) in self._names:
            return self._names[module, name]
        if name == "FoldwiseError":
            return "ValueError"
        node = _top_level(module).get(name)
        if node is None or (module == kit.__name__ and name in kit.PROVIDED):  # a builtin, or the script's own
            return name
        if isinstance(node, ast.ImportFrom) and is_ours(str(node.module)):
            return self._carried(str(node.module), name)
        if isinstance(node, ast.Import | ast.ImportFrom):
            self.imports.add(ast.unparse(node))  # what it imports besides is weeded out when the script is formatted
            return name
        own = name if name not in (*_TAKEN, *self._names.values()) else f"{name}_{module.rpartition('.')[2].strip('_')}"
        self._names[module, name] = own
        thing = getattr(importlib.import_module(module), name)
        if inspect.isclass(thing) and issubclass(thing, BaseModel):
            self.definitions.append(self._as_dataclass(thing))
        else:
            self.definitions.append(ast.unparse(self._renamed(_trimmed(node), module)))
        return own

    def _renamed(self, node: ast.stmt, module: str) -> ast.stmt:
        local = _bound_within(node) if isinstance(node, ast.FunctionDef | ast.ClassDef) else set()
        for each in ast.walk(node):
            if isinstance(each, ast.Name) and each.id not in local:
                each.id = self._carried(module, each.id)
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            node.name = self._names[module, node.name]
        return node

    def _as_dataclass(self, model: type[BaseModel]) -> str:
        self.imports.add("from dataclasses import dataclass")
        fields = [
            f"    {name}: {type(each.default).__name__} = {each.default!r}" for name, each in model.model_fields.items()
        ]
        return "\n".join(["@dataclass(frozen=True)", f"class {model.__name__}:", *fields])


@cache
def _top_level(module: str) -> dict[str, ast.stmt]:
    found: dict[str, ast.stmt] = {}
    for node in ast.parse(inspect.getsource(importlib.import_module(module))).body:
        match node:
            case ast.FunctionDef(name=name) | ast.ClassDef(name=name) | ast.Assign(targets=[ast.Name(id=name)]):
                found[name] = node
            case ast.Assign(targets=[ast.Tuple(elts=targets)], value=ast.Tuple(elts=values)):
                found |= {
                    ast.unparse(one): ast.Assign([one], value, lineno=0)
                    for one, value in zip(targets, values, strict=True)
                }
            case ast.AnnAssign(target=ast.Name(id=name) as target, value=ast.expr() as value):
                found[name] = ast.Assign([target], value, lineno=0)
            case ast.Import(names=aliases) | ast.ImportFrom(names=aliases):
                found |= {alias.asname or alias.name: node for alias in aliases}
    return found


def _bound_within(node: ast.stmt) -> set[str]:
    names = set()
    for each in ast.walk(node):
        match each:
            case ast.Name(id=name, ctx=ast.Store()) | ast.arg(arg=name) | ast.alias(name=name):
                names.add(name)
            case ast.FunctionDef(name=name) if each is not node:
                names.add(name)
    return names


def _trimmed(node: ast.stmt) -> ast.stmt:
    """Without annotations, assertions, notes for the user, and what only those used."""
    node, before = copy.deepcopy(node), ""
    while before != (before := ast.dump(node)) and isinstance(node, ast.FunctionDef | ast.ClassDef):
        read = {each.id for each in ast.walk(node) if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Load)}
        node = ast.fix_missing_locations(_Trimmer(read).visit(node))
    return node


class _Trimmer(ast.NodeTransformer):
    def __init__(self, read: set[str]) -> None:
        self._read = read

    def visit(self, node: ast.AST) -> Any:
        match node:
            case ast.Assert():
                return None
            case ast.Expr(value=ast.Call(func=called)) if ast.unparse(called).startswith(_FOR_THE_APP):
                return None
            case ast.Assign(targets=[ast.Name(id=name)]) if name not in self._read:
                return None
            case ast.FormattedValue(value=ast.Call(func=ast.Name(id=phrase), args=[first, *_])) if phrase in _PHRASES:
                node.value = first
            case ast.arg():
                node.annotation = None
            case ast.FunctionDef():
                node.returns = None
                for inner in ast.walk(node):
                    for field in ("body", "orelse"):
                        if isinstance(block := getattr(inner, field, None), list):
                            block[:] = filter(None, map(_unannotated, block))
        self.generic_visit(node)
        return None if isinstance(node, ast.If) and not node.body and not node.orelse else node


def _unannotated(node: ast.stmt) -> ast.stmt | None:
    if isinstance(node, ast.AnnAssign):
        return ast.Assign([node.target], node.value) if node.value else None
    return node
