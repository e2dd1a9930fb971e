"""Least squares with few terms, chosen from many, that a minority of stray rows does not spoil."""

import numpy as np

HOLDS_IN = 0.6
"""The share of the rows that a fit is judged by. The others may be strays."""
REACH = 4
"""A row fits if it is off by no more than so many times the typical error."""
_ROUNDS, _MOST_COMPARED, _MOST_TWINS = 8, 450, 30
_CONSTANT = 1e-10
"""Centring leaves a constant a rounding error, which is at most this share of it."""


def forward(terms: np.ndarray, y: np.ndarray, most: int, weights: np.ndarray | None = None) -> list[int]:
    """Forward selection: the positions of the terms, a row each, in the order in which they cut the squared error."""
    root = np.ones(len(y)) if weights is None else weights
    basis = (root / np.linalg.norm(root))[None]
    terms, rest = terms * root, y * root
    raw = np.einsum("ij,ij->i", terms, terms)
    terms -= np.outer(terms @ basis[0], basis[0])
    rest = rest - basis[0] * (basis[0] @ rest)
    whole, error = np.einsum("ij,ij->i", terms, terms), rest @ rest
    left, chosen = np.where(whole > _CONSTANT**2 * raw, whole, 0), list[int]()
    while len(chosen) < most and rest @ rest > 1e-20 * error:
        gains = (terms @ rest) ** 2 / np.where(left > 1e-11 * whole, left, np.inf)
        if not gains.max() > 0:
            break
        best = int((gains >= gains.max() * (1 - 1e-9)).argmax())  # of equals the first, which is the plainest
        new = terms[best] - basis.T @ (basis @ terms[best])
        new /= np.linalg.norm(new)
        basis, rest, left = np.vstack([basis, new]), rest - new * (new @ rest), left - (terms @ new) ** 2
        left[best] = 0
        chosen.append(best)
    return chosen


def typical(errors: np.ndarray) -> float:
    """The size that all but the stray rows stay within."""
    position = min(int(HOLDS_IN * len(errors)), len(errors) - 1)
    return float(np.partition(np.abs(errors), position)[position])


def spread(y: np.ndarray) -> float:
    return typical(y - np.median(y))


def sparse_fit(terms: np.ndarray, y: np.ndarray, most: int, close: float) -> tuple[list[int], np.ndarray, float] | None:
    """The fewest terms that are typically off by `close` at most, with their coefficients and the constant."""
    if not (scale := spread(y)):
        return None
    twins = _twins(terms)
    makers = [*([each] for each in range(len(terms))), *twins]
    offered = np.vstack([terms, *(terms[first] - terms[second] for first, second in twins)])

    def choose(weights: np.ndarray) -> list[int]:
        return list(dict.fromkeys(each for pick in forward(offered, y, most, weights) for each in makers[pick]))

    damping = weights = 1 / np.maximum(np.abs(y - np.median(y)) / scale, 1)
    error = np.inf
    for _ in range(_ROUNDS):
        chosen = choose(weights)
        errors, before = _errors(terms[chosen], y, weights), error
        error = typical(errors)
        weights = damping * (np.abs(errors) <= error)
        if error < 1e-9 * scale or error > 0.7 * before:
            break
    if error > close or not chosen:
        return None
    allowed = max(REACH * error, 1e-7 * scale)
    weights = damping * (np.abs(errors) <= allowed)
    chosen = _pruned(terms, y, weights, chosen, allowed)
    again = choose(weights)[: len(chosen)]  # among the rows that fit, a first choice that was only near may be bettered
    chosen = min(chosen, again, key=lambda each: typical(_errors(terms[each], y, weights)))
    return chosen, *_solved(terms[chosen], y, weights)


def _twins(terms: np.ndarray) -> list[list[int]]:
    """Pairs that run closely together, as a start and an end do. Their difference may tell what neither does alone."""
    if len(terms) > _MOST_COMPARED:
        return []
    centred = terms - terms.mean(axis=1, keepdims=True)
    products = centred @ centred.T
    sums = np.add.outer(np.diag(products), np.diag(products))
    alike = np.triu(2 * products / np.where(sums > 0, sums, np.inf), 1).ravel()
    close = np.flatnonzero((alike > 0.8) & (alike < 1 - 1e-13))
    return [list(divmod(int(each), len(terms))) for each in close[np.argsort(-alike[close])[:_MOST_TWINS]]]


def _pruned(terms: np.ndarray, y: np.ndarray, weights: np.ndarray, chosen: list[int], allowed: float) -> list[int]:
    """A term stays only if the fit is clearly worse without it, so that the rounding of the figures keeps none."""

    def worth(positions: list[int]) -> tuple[float, float]:
        errors = _errors(terms[positions], y, weights)
        return typical(errors), float(np.mean(np.abs(errors) <= 2 * allowed))

    error, fitting = worth(chosen)
    for position in chosen[::-1] * 2:
        if position in chosen and (fewer := [each for each in chosen if each != position]):
            without = worth(fewer)
            if without[0] <= max(2 * error, allowed / REACH) and without[1] >= fitting - 0.02:
                chosen = fewer
    return chosen


def _solved(terms: np.ndarray, y: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, float]:
    """The coefficients and the constant."""
    squares = weights**2 / (weights**2).sum()
    centres, centre = terms @ squares, y @ squares
    centred = (terms.T - centres) * weights[:, None]
    sizes = np.linalg.norm(centred, axis=0)
    sizes[sizes <= _CONSTANT * np.linalg.norm(terms * weights, axis=1)] = np.inf
    coefficients = np.linalg.lstsq(centred / sizes, (y - centre) * weights, rcond=1e-10)[0] / sizes
    return coefficients, float(centre - coefficients @ centres)


def _errors(terms: np.ndarray, y: np.ndarray, weights: np.ndarray) -> np.ndarray:
    coefficients, constant = _solved(terms, y, weights)
    return y - coefficients @ terms - constant
