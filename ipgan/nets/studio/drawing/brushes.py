"""The prints that tools leave. Each spans -1 to 1, and runs along x."""

from __future__ import annotations

from functools import cache

import numpy as np
from matplotlib.path import Path

from ....vector.canvas import Canvas, path_of
from ....vector.curves import Curve, Values, ribbon, taper

_KINDS = 11
"""How many different prints each tool has."""


def scattered(reach: float, spacing: float, rng: np.random.Generator) -> Curve:
    """Points that cover the square out to `reach` evenly but not regularly, in a random order."""
    line = np.arange(-reach, reach + spacing, spacing)
    grid = (line + 1j * line[:, None]).ravel()
    return rng.permutation(grid + spacing * (rng.random((len(grid), 2)) - 0.5).view(complex)[:, 0])


def dab(
    canvas: Canvas,
    centres: Curve,
    axes: Curve,
    widths: Values | float,
    colours: Values,
    opacity: float,
    clip: Path | None = None,
) -> None:
    """Touches of a loaded flat brush, in `colours` [N, 3], with the tracks of its bristles."""
    ridges = np.where(np.arange(len(colours)) % 3, 0.07, -0.09)[:, None]
    both = np.stack([colours, colours + ridges * (0.25 + 0.6 * colours)], 1).reshape(-1, 3)
    widths = np.broadcast_to(widths, centres.shape)
    canvas.stamp(
        _bristles(), centres.repeat(2), axes.repeat(2), widths.repeat(2), both, opacity, clip
    )


@cache
def _bristles() -> tuple[Path, ...]:
    """By turns, the body of a dab and the ridges in it."""
    rng, prints = np.random.default_rng(1), []
    across, along = np.linspace(-1, 1, 7), np.linspace(-1, 1, 3)
    for _ in range(_KINDS):
        tail = 1 - 0.2 * across**2 - rng.uniform(0.05, 0.45, 7) * (np.arange(7) % 2)
        tail = tail + rng.uniform(-0.2, 0.2) * across + 0.8j * across
        body = np.concatenate(
            [tail, [0.1 + 1j, -0.75 + 0.9j, -1 + 0.4j, -0.97 - 0.5j], [-0.7 - 0.95j, -1j]]
        )
        places = np.array([[-0.55], [0.05], [0.55]]) + rng.uniform(-0.18, 0.18, (3, 1))
        ridges = (
            along * rng.uniform(0.5, 0.9, (3, 1)) + rng.uniform(-0.1, 0.2, (3, 1)) + 1j * places
        )
        ridges = np.column_stack([ridges, ridges[:, 1] + 1j * rng.uniform(0.12, 0.26, 3)])
        bend = rng.uniform(-0.6, 0.6)
        prints += [path_of(part + 1j * bend * part.real**2) for part in (body, ridges)]
    return tuple(prints)


@cache
def hatches(count: int, weight: float) -> tuple[Path, ...]:
    """Runs of `count` quick parallel strokes, which cover about the share `weight` of the way."""
    rng, along = np.random.default_rng(count), np.linspace(-1, 1, 5)
    prints = []
    for _ in range(_KINDS):
        length, slip, lean, place, press = rng.uniform(-1, 1, (5, count, 1))
        across = (2 * np.arange(count)[:, None] + 1 + 0.35 * place) / count - 1
        x = along * (0.8 + 0.2 * length) + 0.15 * slip + 0.25 * across
        line = x + 1j * (across + 0.45 * lean * along / count + 0.22 * x**2)
        width = taper(5, 0.35) * weight * (2 + 0.6 * press) / count
        prints.append(path_of(ribbon(line, width)))
    return tuple(prints)


@cache
def chisels() -> tuple[Path, ...]:
    """Passes of a marker's chisel tip."""
    rng, along = np.random.default_rng(2), np.linspace(-0.9, 0.9, 6)
    prints = []
    for bend, lift in rng.uniform((-0.5, 0.35), (0.5, 1), (_KINDS, 2)):
        line, side = along + 1j * bend * along**2, (0.1 + 1j) * np.linspace(1, lift, 6)
        prints.append(path_of(np.append(line + side, (line - side)[::-1])))
    return tuple(prints)
