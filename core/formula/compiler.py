"""From a formula's text to a derivation. Python's parser finds the structure; only what is listed here compiles."""

import ast
import re
import warnings
from collections.abc import Mapping
from copy import copy
from dataclasses import replace
from difflib import get_close_matches
from itertools import pairwise
from typing import Any

import numpy as np

from core.errors import FoldwiseError, TooLarge
from core.formula.expression import alias, evaluating_on
from core.formula.functions import FUNCTIONS, compared, days_after, days_between, if_else, negated, or_false, settled
from core.formula.truth import truth_of
from core.formula.values import AS_CONDITION, Misuse, Value, alike, folded, looked_up
from core.memory import check_room
from core.phrases import in_bytes, quoted
from core.portable.chaining import Function
from core.table.options import Kind
from core.table.profile import text_bytes
from core.table.table import Derivation, Table

MOST_CHARACTERS = 2000
MOST_DEPTH = 10
MOST_READS = 5000
FREE_TEXT, MOST_JOINED = 100 * 1024**2, 10_000
"""Joined texts may have the first size in all, or the second in an average row."""
_TOO_DEEP = f"the formula is nested too deeply, as the limit is {MOST_DEPTH}. Make a part of it a column of its own."

_ATOMS = re.compile(r"""\[(?:[^\]]|\]\])+\](?!\])|"(?:[^"]|"")*"|'(?:[^']|'')*'""")
_ARITHMETIC = {
    ast.Add: "add",
    ast.Sub: "sub",
    ast.Mult: "mul",
    ast.Div: "truediv",
    ast.FloorDiv: "floordiv",
    ast.Mod: "mod",
    ast.Pow: "pow",
}
_COMPARISONS = {
    ast.Eq: "eq",
    ast.NotEq: "ne",
    ast.Lt: "lt",
    ast.LtE: "le",
    ast.Gt: "gt",
    ast.GtE: "ge",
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


def compile_formula(name: str, text: str, table: Table, levels: Mapping[Any, str] | None = None) -> Derivation:
    """A column, in which whatever rests on a gap is a gap. With `levels`, each value gives way to its level."""
    compiler = _Compiler(text, table, filtering=False)
    value = settled(compiler.compile(compiler.parse(), 0))
    kind = "categorical" if levels else _KINDS[value.type]
    if value.type == "condition":
        levels = {True: "True", False: "False"}
    if levels:
        value = looked_up(value, "text", levels)
    finish = {"text": ".astype('object')", "date": ".astype('datetime64[us]')"}.get(value.type, "")
    return Derivation(name, kind, tuple(compiler.inputs), compiler.function(value.then(value.type, finish)))


def compile_filter(text: str, table: Table) -> tuple[list[str], Function]:
    """The columns that it reads, and which rows to keep. A row is in or out, so here a test of a gap is false."""
    compiler = _Compiler(text, table, filtering=True)
    value = compiler.compile(compiler.parse(), 0)
    try:
        return list(compiler.inputs), compiler.function(or_false(value.being("condition")))
    except Misuse as misuse:
        raise FoldwiseError(str(misuse)) from None


class _Compiler:
    def __init__(self, text: str, table: Table, filtering: bool) -> None:
        self.text, self.table, self.filtering = text.strip(), table, filtering
        self.atoms = {found.start(): found[0] for found in _ATOMS.finditer(self.text)}
        self.inputs: dict[str, str] = {}
        """The columns that it reads, each with its name in the expression."""

    def function(self, value: Value) -> Function:
        results = value.code.count("(")  # pandas keeps that of every call until the end
        way_out = "Make an inner part of it a column of its own."
        check_room(results * self.table.rows * 8, f"its {results:,} intermediate columns", way_out, copies=2)
        return evaluating_on(list(self.inputs), value.code)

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
            raise self.error(at, at + 12, _syntax_problem(error.msg)) from None
        except (RecursionError, MemoryError):
            raise self.error(0, 12, _TOO_DEEP) from None

    def error(self, start: int, end: int, problem: str) -> FoldwiseError:
        return FoldwiseError(f"at character {start + 1}, {quoted(self.text[start:end])}: {problem}")

    def compile(self, node: ast.expr, depth: int) -> Value:
        try:
            if depth > MOST_DEPTH:
                raise Misuse(_TOO_DEEP)
            value = self._value(node, depth + 1)
        except Misuse as misuse:
            raise self.error(node.col_offset, node.end_col_offset or 0, str(misuse)) from None
        self._check_size(value, joins=isinstance(node, ast.BinOp))
        return value

    def _check_size(self, value: Value, joins: bool) -> None:
        if value.reads > MOST_READS:
            raise TooLarge(
                f"the formula would read its columns and constants {value.reads:,} times, as a choice needs its "
                f"condition twice, and the limit is {MOST_READS:,}. Make an inner part of it a column of its own."
            )
        size = value.size * self.table.rows
        if joins and size > FREE_TEXT and value.size > MOST_JOINED:
            raise TooLarge(
                f"the joined text would have {value.size:,.0f} characters in a row and {in_bytes(size)} in all, and "
                f"the limit is {MOST_JOINED:,} in a row or {in_bytes(FREE_TEXT)} in all. Join fewer or shorter texts."
            )
        check_room(size, "its text, row by row,", "Use a column of shorter texts.")

    def _value(self, node: ast.expr, depth: int) -> Value:
        def each(*nodes: ast.expr) -> list[Value]:
            return [self.compile(inner, depth) for inner in nodes]

        match node:
            case ast.Constant(value=bool(flag)):
                return Value.constant("condition", flag)
            case ast.Constant(value=int(number) | float(number)) if abs(number) < 1e300:
                return Value.constant("number", float(number))
            case ast.Constant(value=int() | float()):
                raise Misuse("this number is too large, as the limit is 1e300.")
            case ast.Name(id=word):
                return self._named(word, self.atoms.get(node.col_offset, ""))
            case ast.UnaryOp(op=ast.Not(), operand=operand):
                return negated(each(operand)[0].being("condition"))
            case ast.UnaryOp(op=ast.USub() | ast.UAdd() as sign, operand=operand):
                value, factor = each(operand)[0].being("number"), -1 if isinstance(sign, ast.USub) else 1
                if value.literal is not None:
                    return Value.constant("number", factor * value.literal)
                return value.then("number", f".mul({factor})")
            case ast.BinOp(op=op) if type(op) in _ARITHMETIC:
                return _arithmetic(op, each(*_run_of(node)))
            case ast.BoolOp(op=op, values=operands):
                join = "and_" if isinstance(op, ast.And) else "or_"
                return folded("condition", join, *(value.being("condition") for value in each(*operands)))
            case ast.Compare(left=left, ops=ops, comparators=others) if all(type(op) in _COMPARISONS for op in ops):
                pairs = zip(ops, pairwise(alike(*each(left, *others))), strict=True)
                tests = [compared(_COMPARISONS[type(op)], *pair) for op, pair in pairs]
                return self._tested(folded("condition", "and_", *tests) if tests[1:] else tests[0])
            case ast.IfExp(test=test, body=body, orelse=orelse):
                return if_else(*each(test, body, orelse))
            case ast.Call(func=ast.Name(id=word), args=args, keywords=[]):
                if word.lower() not in FUNCTIONS:
                    raise Misuse(f"there is no such function.{_suggestion(word, FUNCTIONS)}")
                builtin = FUNCTIONS[word.lower()]
                if len(args) != builtin.arguments:
                    raise Misuse(f"write it as {quoted(builtin.usage)}.")
                within = copy(self)  # these two ask after gaps, and so must see them in a filter too
                within.filtering &= word.lower() not in ("fill", "is_missing")
                value = builtin.compile(*(within.compile(arg, depth) for arg in args))
                return self._tested(value) if word.lower() == "contains" else value
        raise Misuse("this is no part of the formula language. See the list of functions.")

    def _tested(self, test: Value) -> Value:
        return or_false(test) if self.filtering else test

    def _named(self, word: str, atom: str) -> Value:
        if len(atom) != len(word):
            if word.lower() in _WORDS:
                return _WORDS[word.lower()]
            raise Misuse("a column's name goes in square brackets and a text in quotes, with an operator between two.")
        inner = atom[1:-1].replace(atom[-1] * 2, atom[-1])
        if atom[0] != "[":
            return Value.constant("text", inner)
        if inner not in self.table.kinds:
            raise Misuse(f"there is no such column.{_suggestion(inner, self.table.kinds)}")
        return _column(self.table, inner, self.inputs.setdefault(inner, alias(inner, len(self.inputs))))


def _syntax_problem(said: str) -> str:
    """From what Python's parser says."""
    causes = {
        "too many nested": _TOO_DEEP,
        "was never closed": "the formula is incomplete, as this bracket is never closed.",
        "unmatched": "this closes a bracket that was never opened.",
        "leading zeros": "a number cannot start with 0. Take the zeros off, or put a code in quotes.",
        "expected 'else'": "write a choice as a if condition else b.",
    }
    unknown = "the formula is incomplete here, or a value or an operator is missing or spare."
    return next((cause for start, cause in causes.items() if start in said), unknown)


def _column(table: Table, name: str, code: str) -> Value:
    kind = table.kinds[name]
    if kind in ("numeric", "datetime"):
        return Value("number" if kind == "numeric" else "date", code)
    text = Value("text", f"{code}.astype('str')", size=text_bytes(table.frame[name]) / table.rows)
    if (meanings := truth_of(table.frame[name].cat.categories, declared=kind == "boolean")) is None:
        return text
    truth = looked_up(text.then("text", ".str.lower()"), "condition", meanings).then("condition", AS_CONDITION)
    return truth if kind == "boolean" else replace(text, truth=truth)


def _arithmetic(op: ast.operator, values: list[Value]) -> Value:
    """Of a run of one operator. Beside dates, numbers are days."""
    if isinstance(op, ast.Add) and all(value.type == "text" for value in values):
        return folded("text", "add", *values)
    dates = [value for value in values if value.type == "date"]
    adding = isinstance(op, ast.Add) and len(dates) == 1
    subtracting = isinstance(op, ast.Sub) and values[0].type == "date" and len(dates) <= 2
    if not (adding or subtracting):
        result = folded("number", _ARITHMETIC[type(op)], *(value.being("number") for value in values))
        return settled(result) if isinstance(op, ast.Div | ast.FloorDiv | ast.Pow) else result
    days = [value.being("number") for value in values if value.type != "date"]
    if len(dates) == 2:
        span = days_between(dates[1], dates[0])
        return folded("number", "sub", span, *days) if days else span
    return days_after(dates[0], folded("number", _ARITHMETIC[type(op)], Value.constant("number", 0.0), *days))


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
