"""One way to time things, and the tables that the results go in."""

from __future__ import annotations

import statistics
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

_SECONDS, _LEAST, _MOST = 0.7, 3, 25
_MEMORY_CAP_MB = 1500


@dataclass(frozen=True)
class Timing:
    task: str
    ms: float
    target: float | None = None
    """How many times faster than the baseline this should be."""


def timed(task: str, work: Callable[[int], object], target: float | None = None) -> Timing:
    """The median wall time after one warm-up. `work` gets a new count each time, to beat caches."""
    work(0)
    times: list[float] = []
    while len(times) < _LEAST or (sum(times) < _SECONDS and len(times) < _MOST):
        start = time.perf_counter()
        work(len(times) + 1)
        times.append(time.perf_counter() - start)
    return Timing(task, 1000 * statistics.median(times), target)


def against(timing: Timing, baseline: Timing) -> tuple[str, ...]:
    """The task, its time, its speed over the baseline's, and how that stands to its target."""
    speed, target = baseline.ms / timing.ms, timing.target
    verdict = "" if target is None else f"{target:g}×, {'met' if speed >= target else 'missed'}"
    return timing.task, f"{timing.ms:.0f}", f"{speed:.{1 if speed >= 1 else 2}f}×", verdict


def against_cap(peak_mb: float) -> str:
    return f"under {_MEMORY_CAP_MB} MB, {'met' if peak_mb < _MEMORY_CAP_MB else 'missed'}"


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Markdown, a row at a time as each is measured."""
    print(f"\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)
