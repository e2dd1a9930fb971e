"""A formula that was recovered from the rows, with round coefficients where they fit, and in words."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from core.advice.leaks.regression import REACH, spread, typical
from core.advice.leaks.terms import Numbers, Term, columns_of, matrix

_DIGITS = (1, 2, 3, 4, 5, 7, 10)
"""All of them are shown, so that the counts hold for the formula as it is written."""


@dataclass(frozen=True)
class Formula:
    """`left` is the sum of the terms, each times its coefficient, and the constant."""

    left: Term
    terms: tuple[Term, ...]
    coefficients: tuple[float, ...]
    constant: float

    @property
    def columns(self) -> tuple[str, ...]:
        return columns_of(self.terms)

    @property
    def is_plain(self) -> bool:
        """Whether it adds and subtracts whole terms, or multiplies and divides by them, as no fit does by chance."""
        return len(self.columns) > 1 and all(abs(each) == 1 for each in self.coefficients)

    def errors(self, numbers: Numbers) -> np.ndarray:
        """A gap among the terms counts as 0, as it does in a spreadsheet's sum."""
        return self.left.of(numbers) - self.coefficients @ np.nan_to_num(matrix(self.terms, numbers)) - self.constant

    def in_order(self, names: Sequence[str]) -> "Formula":
        """With its terms in the order of these columns."""
        turned = [
            replace(term, columns=tuple(sorted(term.columns, key=names.index))) if "×" in term.pattern else term
            for term in self.terms
        ]
        parts = sorted(zip(turned, self.coefficients, strict=True), key=lambda each: names.index(each[0].columns[0]))
        terms, coefficients = zip(*parts, strict=True)
        return replace(self, terms=terms, coefficients=coefficients)

    def rounded(self, numbers: Numbers) -> "Formula":
        """With the roundest figures that fit these rows about as well."""
        errors = np.abs(self.errors(numbers))
        allowed = max(1.3 * typical(errors), 1e-7 * spread(self.left.of(numbers)))
        fitting = np.mean(errors <= REACH * allowed)
        for digits in _DIGITS:
            tried = replace(self, coefficients=tuple(_round(each, digits) for each in self.coefficients), constant=0)
            constant = float(np.median(tried.errors(numbers)))
            if replace(tried, constant=constant)._is_product:
                constants = [float(np.log(_round(np.exp(constant), each))) for each in _DIGITS]
            else:
                constants = [_to_digits(constant, each) for each in _DIGITS]
            for each in (0, *constants):
                errors = np.abs(replace(tried, constant=each).errors(numbers))
                if typical(errors) <= allowed and np.mean(errors <= REACH * allowed) >= fitting - 0.01:
                    return replace(tried, constant=each)
        return self

    @property
    def _is_product(self) -> bool:
        return self.left.is_log and all(term.is_log for term in self.terms) and abs(self.constant) < 100

    @property
    def text(self) -> str:
        if not self._is_product:
            return f"{self.left.text} = {sum_text(self.terms, self.coefficients, self.constant)}"
        powers = list(zip(self.terms, self.coefficients, strict=True))
        above, below = ([_power(term, sign * each) for term, each in powers if sign * each > 0] for sign in (1, -1))
        factor = number(np.exp(self.constant))
        above = [factor, *above] if factor != "1" or not above else above
        return f"{self.left.factor} = {' / '.join([' × '.join(above), *below])}"


def sum_text(terms: Sequence[Term], coefficients: Sequence[float], constant: float = 0) -> str:
    parts = sorted(zip(coefficients, (term.text for term in terms), strict=True), key=lambda each: each[0] < 0)
    sizes = {number(abs(each)) for each, _ in parts}
    if len(parts) > 1 and len(sizes) == 1 and sizes != {"1"}:
        parts = [(abs(parts[0][0]), f"({sum_text(terms, np.sign(coefficients).tolist())})")]
    signed = [(each, _times(abs(each), text)) for each, text in parts]
    if constant:
        signed.insert(0 if signed[0][0] < 0 < constant else len(signed), (constant, number(abs(constant))))
    return " ".join(f"{'−' if each < 0 else '+'} {text}" for each, text in signed).removeprefix("+ ")


def _times(size: float, text: str) -> str:
    if number(size) == "1":
        return text
    divides = 0 < size < 1 and len(number(1 / size)) <= len(number(size)) - 2
    return f"{text} / {number(1 / size)}" if divides else f"{number(size)} × {text}"


def _power(term: Term, exponent: float) -> str:
    return term.factor + {"1": "", "2": "²", "3": "³"}.get(number(exponent), f"^{number(exponent)}")


def number(value: float) -> str:
    return f"{value:{',' if abs(value) >= 1e4 else ''}.{_DIGITS[-1]}g}"


def _to_digits(value: float, digits: int) -> float:
    return float(f"{value:.{digits}g}")


def _round(value: float, digits: int) -> float:
    """To so many digits, of itself or of what it divides by."""
    if not value:
        return 0
    own, divisor = _to_digits(value, digits), _to_digits(1 / value, digits)
    whole = abs(value) < 1 and divisor == round(divisor)
    return min(own, 1 / divisor, key=lambda each: abs(each - value)) if whole else own
