"""Turns the points in a body's file into curves. docs/bodies.md describes the notation."""

from __future__ import annotations

from itertools import pairwise

import numpy as np
from contourpy import contour_generator
from scipy.interpolate import CubicSpline

from ....vector.canvas import coverage
from ....vector.curves import Curve, Values, area, as_curve, circle, evened, ribbon, tangents

_SPACING = 0.6
"""Between the points of an outline, in the file's units."""
_STROKE_POINTS = 20
_CELLS = 320
"""Shapes are merged on a grid of this many cells a side."""
_LEAST_HOLE = 1.0
_CUFF_BULGE = 0.13
"""How far the cut end of a limb curves out, as a share of its width."""


def parsed(text: str, columns: int) -> tuple[Values, list[int]]:
    """The numbers [N, columns] of the points in `text`, and which points are corners."""
    words = text.split()
    rows = [[float(number) for number in word.rstrip("!").split(",")] for word in words]
    if not rows or any(len(row) != columns for row in rows) or not np.isfinite(rows).all():
        raise ValueError(f"each point of {text!r} needs {columns} numbers")
    return np.array(rows), [index for index, word in enumerate(words) if word.endswith("!")]


def loop(text: str) -> Curve:
    """A closed curve."""
    rows, corners = parsed(text, 2)
    first = corners[0] if corners else 0
    rows = np.vstack([rows[first:], rows[: first + 1]])
    if not corners:
        return as_curve(_spline(rows, "periodic"))[:-1]
    return np.concatenate([as_curve(run)[:-1] for run in _runs(rows, [c - first for c in corners])])


def strokes(texts: list[str]) -> Curve:
    """Open curves [N, P], which can be drawn together."""
    curves = np.zeros((len(texts), _STROKE_POINTS), complex)
    for index, text in enumerate(texts):
        curve = np.concatenate([as_curve(run) for run in _runs(*parsed(text, 2))])
        lengths = np.append(0, np.abs(np.diff(curve)).cumsum())
        curves[index] = np.interp(np.linspace(0, lengths[-1], _STROKE_POINTS), lengths, curve)
    return curves


def oval(text: str) -> Curve:
    ((x, y, across, down),), _ = parsed(text, 4)
    ring = circle(0, 1, int(np.clip(5 * max(across, down), 16, 96)))
    return complex(x, y) + across * ring.real + 1j * down * ring.imag


def limb(joints: Values, corners: list[int], rounded: bool) -> list[Curve]:
    """Shapes that together cover a limb through `joints` (x, y, width). Its root is round."""
    shapes = []
    for run in _runs(joints, corners):
        middle, widths = as_curve(run), run[:, 2]
        sides = ribbon(middle, widths).reshape(2, -1)
        left, right = sides[0], sides[1, ::-1]
        # One quadrilateral a step, as a single outline would cross itself inside a sharp bend.
        shapes += [*np.stack([left[:-1], left[1:], right[1:], right[:-1]], 1)]
        shapes.append(circle(middle[0], widths[0] / 2))
    ring = circle(0, widths[-1] / 2)
    end = ring if rounded else 2 * _CUFF_BULGE * ring.real + 1j * ring.imag
    return [*shapes, middle[-1] + tangents(middle)[-1] * end]


def merged(shapes: list[Curve]) -> list[Curve]:
    """The outlines of all that `shapes` cover: clockwise, and the other way round a hole."""
    if len(shapes) == 1:
        return [_clockwise(evened(shapes[0], _SPACING / 2, _SPACING / 4))]
    points = joined([_clockwise(shape) for shape in shapes])
    low, high = (complex(end(points.real), end(points.imag)) for end in (np.min, np.max))
    centre, half = (low + high) / 2, 0.52 * max((high - low).real, (high - low).imag)
    nodes = half * (2 * np.arange(_CELLS) + 1 - _CELLS) / _CELLS
    cover = coverage([(points - centre) / half], _CELLS)
    contours = contour_generator(nodes, nodes, cover).lines(0.5)
    lines = [as_curve(np.asarray(line))[:-1] for line in contours]
    spacing = min(_SPACING, half / 30)
    return [
        centre + evened(line, spacing, 0.6 * spacing)
        for line in lines
        if abs(area(line)) > _LEAST_HOLE
    ]


def joined(loops: list[Curve]) -> Curve:
    """One outline that fills as all of `loops` do: the way to each is also the way back."""
    return np.concatenate([part for each in loops for part in (each, each[:1], loops[0][:1])])


def _clockwise(shape: Curve) -> Curve:
    return shape if area(shape) > 0 else shape[::-1]


def _runs(rows: Values, corners: list[int]) -> list[Values]:
    """The smooth stretches from corner to corner."""
    if len(rows) < 2:
        raise ValueError("a curve needs two points or more")
    ends = sorted({0, *corners, len(rows) - 1})
    return [_spline(rows[start : end + 1], "natural") for start, end in pairwise(ends)]


def _spline(rows: Values, ends: str) -> Values:
    steps = np.abs(np.diff(as_curve(rows)))
    if not steps.all():
        raise ValueError("a curve gives the same point twice in a row")
    # Knots between evenly spaced and spaced by length neither loop nor bulge.
    knots = np.append(0, (steps**0.7).cumsum())
    places = np.linspace(0, knots[-1], max(3, round(steps.sum() / _SPACING / 1.5)))
    return CubicSpline(knots, rows, bc_type=ends)(places)
