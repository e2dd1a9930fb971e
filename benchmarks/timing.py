"""Timing ours beside a peer, in turns within one run, so that the ratio holds on any machine."""

import time
from collections.abc import Callable


def side_by_side(ours: Callable[[], object], theirs: Callable[[], object], rounds: int = 3) -> tuple[float, float]:
    """The best time of each, in seconds."""
    times: tuple[list[float], list[float]] = [], []
    for _ in range(rounds):
        for work, taken in zip((ours, theirs), times, strict=True):
            start = time.perf_counter()
            work()
            taken.append(time.perf_counter() - start)
    return min(times[0]), min(times[1])


def report(what: str, times: tuple[float, float], target: float | None = None) -> None:
    ours, theirs = times
    verdict = "" if target is None else f"; target {target:g}×: {'met' if theirs / ours >= target else 'MISSED'}"
    print(f"{what}: {theirs / ours:,.2f}× ({ours:.3f} s against {theirs:.3f} s{verdict})")


def at_most(what: str, amounts: tuple[float, float], target: float, unit: str = "s") -> None:
    """For a target on how much more ours may take."""
    ours, theirs = amounts
    verdict = "met" if ours / theirs <= target else "MISSED"
    print(
        f"{what}: {ours / theirs:.2f}× ({ours:.2f} {unit} against {theirs:.2f} {unit}; at most {target:g}×: {verdict})",
        flush=True,
    )
