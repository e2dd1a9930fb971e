"""From a formula's text to a derivation. Python's parser finds the structure; only what is listed here compiles."""

import ast
import operator
import re
import warnings
from collections.abc import Mapping
from difflib import get_close_matches
from itertools import pairwise
from operator import attrgetter, itemgetter, methodcaller

import numpy as np
import pandas as pd

from core.errors import FoldwiseError
from core.formula.functions import FUNCTIONS, days_between, if_else
from core.formula.values import Misuse, Value, alike, folded
from core.parts import chained
from core.phrases import quoted
from core.table.as_levels import BOOLEAN_PAIRS
from core.table.options import Kind
from core.table.table import Derivation

MOST_CHARACTERS = 2000
MOST_DEPTH = 10

_ATOMS = re.compile(r"""\[(?:[^\]]|\]\])+\](?!\])|"(?:[^"]|"")*"|'(?:[^']|'')*'""")
_ARITHMETIC = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
}
_COMPARISONS = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}
_WORDS = {
    "true": Value.constant("condition", True),
    "false": Value.constant("condition", False),
    "pi": Value.constant("number", np.pi),
}
_KINDS: dict[str, Kind] = {"number": "numeric", "text": "categorical", "date": "datetime", "condition": "boolean"}


def reference(column: str) -> str:
    """A column as a formula names it."""
    return "[" + column.replace("]", "]]") + "]"


def literal(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def compile_formula(name: str, text: str, kinds: Mapping[str, Kind]) -> Derivation:
    compiler = _Compiler(text, kinds)
    value = compiler.compile(compiler.parse(), 0)
    finish = {
        "number": [methodcaller("where", np.isfinite)],
        "text": [methodcaller("replace", "", np.nan), methodcaller("astype", object)],
        "date": [methodcaller("astype", "datetime64[us]")],
        "condition": [methodcaller("map", {True: "True", False: "False"}), methodcaller("astype", object)],
    }[value.type]
    return Derivation(name, _KINDS[value.type], tuple(compiler.inputs), chained(value.function, *finish))


class _Compiler:
    def __init__(self, text: str, kinds: Mapping[str, Kind]) -> None:
        self.text, self.kinds = text.strip(), kinds
        self.atoms = {found.start(): found[0] for found in _ATOMS.finditer(self.text)}
        self.inputs: dict[str, None] = {}

    def parse(self) -> ast.expr:
        if not self.text or len(self.text) > MOST_CHARACTERS:
            raise FoldwiseError(f"a formula must have from 1 to {MOST_CHARACTERS:,} characters.")
        # Names and texts are masked at their own length, so the parser sees none of them and positions still hold.
        masked = _ATOMS.sub(lambda found: "_" * len(found[0]), self.text)
        masked = re.sub(r"\s", " ", masked)
        if odd := re.search(r"[^A-Za-z0-9_ .,()+\-*/%<>=!]|(?<![<>=!])=(?!=)", masked):
            hints = {"^": "write ** for a power", "=": "write == to compare", "&": "write and", "|": "write or"}
            unclosed = "this is never closed" if odd[0] in "[\"'" else "this character has no meaning here"
            raise self.error(odd.start(), odd.end(), f"{hints.get(odd[0], unclosed)}.")
        try:
            with warnings.catch_warnings(action="ignore"):
                return ast.parse(masked, mode="eval").body
        except SyntaxError as error:
            at = min((error.offset or len(masked)) - 1, len(masked) - 1)
            raise self.error(
                at, at + 12, "the formula is incomplete, or a bracket or an operator is missing."
            ) from None
        except (RecursionError, MemoryError):
            raise self.error(0, 12, "the formula is nested too deeply.") from None

    def error(self, start: int, end: int, problem: str) -> FoldwiseError:
        return FoldwiseError(f"at character {start + 1}, {quoted(self.text[start:end])}: {problem}")

    def compile(self, node: ast.expr, depth: int) -> Value:
        try:
            if depth > MOST_DEPTH:
                raise Misuse("the formula is nested too deeply. Make a part of it a column of its own.")
            return self._value(node, depth + 1)
        except Misuse as misuse:
            raise self.error(node.col_offset, node.end_col_offset or 0, str(misuse)) from None

    def _value(self, node: ast.expr, depth: int) -> Value:
        def each(*nodes: ast.expr) -> list[Value]:
            return [self.compile(inner, depth) for inner in nodes]

        match node:
            case ast.Constant(value=bool(flag)):
                return Value.constant("condition", flag)
            case ast.Constant(value=int(number) | float(number)) if abs(number) < 1e300:
                return Value.constant("number", float(number))
            case ast.Name(id=word):
                return self._named(word, self.atoms.get(node.col_offset, ""))
            case ast.UnaryOp(op=ast.Not(), operand=operand):
                return each(operand)[0].being("condition").then("condition", operator.invert)
            case ast.UnaryOp(op=ast.USub() | ast.UAdd() as sign, operand=operand):
                value, factor = each(operand)[0].being("number"), -1 if isinstance(sign, ast.USub) else 1
                if value.literal is not None:
                    return Value.constant("number", factor * value.literal)
                return value.then("number", methodcaller("mul", factor))
            case ast.BinOp(op=op) if type(op) in _ARITHMETIC:
                values = each(*_run_of(node))
                if isinstance(op, ast.Sub) and [value.type for value in values] == ["date", "date"]:
                    return days_between(*values[::-1])
                if isinstance(op, ast.Add) and all(value.type == "text" for value in values):
                    return folded("text", operator.add, *values)
                return folded("number", _ARITHMETIC[type(op)], *(value.being("number") for value in values))
            case ast.BoolOp(op=op, values=operands):
                join = operator.and_ if isinstance(op, ast.And) else operator.or_
                return folded("condition", join, *(value.being("condition") for value in each(*operands)))
            case ast.Compare(left=left, ops=ops, comparators=others) if all(type(op) in _COMPARISONS for op in ops):
                values = alike(*each(left, *others))
                tests = [
                    folded("condition", _COMPARISONS[type(op)], *pair)
                    for op, pair in zip(ops, pairwise(values), strict=True)
                ]
                known = [value.then("condition", pd.notna) for value in values if value.literal is None]
                return folded("condition", operator.and_, *tests, *known * any(isinstance(op, ast.NotEq) for op in ops))
            case ast.IfExp(test=test, body=body, orelse=orelse):
                return if_else(*each(test, body, orelse))
            case ast.Call(func=ast.Name(id=word), args=args, keywords=[]):
                if word.lower() not in FUNCTIONS:
                    raise Misuse(f"there is no such function.{_suggestion(word, FUNCTIONS)}")
                builtin = FUNCTIONS[word.lower()]
                if len(args) != builtin.arguments:
                    raise Misuse(f"write it as {quoted(builtin.usage)}.")
                return builtin.compile(*each(*args))
        raise Misuse("this is no part of the formula language. See the list of functions.")

    def _named(self, word: str, atom: str) -> Value:
        if len(atom) != len(word):
            if word.lower() in _WORDS:
                return _WORDS[word.lower()]
            raise Misuse("a column's name goes in square brackets and a text in quotes, with an operator between two.")
        inner = atom[1:-1].replace(atom[-1] * 2, atom[-1])
        if atom[0] != "[":
            return Value.constant("text", inner)
        if inner not in self.kinds:
            raise Misuse(f"there is no such column.{_suggestion(inner, self.kinds)}")
        self.inputs[inner] = None
        kind, column = self.kinds[inner], itemgetter(inner)
        if kind in ("numeric", "datetime"):
            return Value("number" if kind == "numeric" else "date", column)
        text = Value("text", chained(column, methodcaller("astype", "str")))
        if kind != "boolean":
            return text
        yes = methodcaller("isin", [*(yes for _, yes in BOOLEAN_PAIRS), "1"])
        return Value("condition", chained(text.function, attrgetter("str"), methodcaller("lower"), yes), column=column)


def _run_of(node: ast.BinOp) -> list[ast.expr]:
    """The operands of `a + b + c`, which the parser nests, side by side."""
    operands: list[ast.expr] = []
    left: ast.expr = node
    while isinstance(left, ast.BinOp) and type(left.op) is type(node.op):
        operands.append(left.right)
        left = left.left
    return [left, *reversed(operands)]


def _suggestion(word: str, known: Mapping[str, object]) -> str:
    containing = [name for name in known if word.casefold() in re.split(r"[\W_]+", name.casefold())]
    close = containing or get_close_matches(word, list(known), n=1)
    return f" Did you mean {quoted(close[0])}?" if close else ""
