"""Curves as arrays of complex points, x + iy with y down. The last axis runs along a curve."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from math import comb
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import ndimage
from scipy.spatial import ConvexHull

Curve = NDArray[np.complex128]
Values = NDArray[np.float64]
Carry = Callable[[Curve], Curve]
"""Takes points from one frame to another."""


def as_curve(pairs: ArrayLike) -> Curve:
    """Points [..., 2 or more] as complex numbers."""
    pairs = np.asarray(pairs, np.float64)
    return pairs[..., 0] + 1j * pairs[..., 1]


def as_pairs(curve: Curve) -> Values:
    return np.stack([curve.real, curve.imag], -1)


def unit(vectors: Any) -> Any:
    """A complex number, or an array of them, at length 1."""
    return vectors / (np.abs(vectors) + 1e-12)


def through(points: ArrayLike, count: int = 24) -> Curve:
    """`count` points of the Catmull-Rom spline through `points`."""
    points = np.asarray(points, complex)
    return np.vecdot(_catmull_rom(points.shape[-1], count), points[..., None, :])


def arc(points: ArrayLike, degree: int = 3, count: int = 20) -> Curve:
    """The Bézier curve from the first of `points` to the last that best fits those between."""
    points = np.asarray(points, complex)
    return np.vecdot(_bezier_fit(points.shape[-1], degree, count), points[..., None, :])


def circle(centre: ArrayLike, radius: ArrayLike, count: int = 28) -> Curve:
    turn = np.exp(2j * np.pi * np.arange(count) / count)
    return np.asarray(centre)[..., None] + np.asarray(radius)[..., None] * turn


def tangents(curve: Curve) -> Curve:
    steps = curve[..., 1:] - curve[..., :-1]
    return unit(
        np.concatenate([steps[..., :1], steps[..., 1:] + steps[..., :-1], steps[..., -1:]], -1)
    )


def ribbon(curve: Curve, widths: Values | float) -> Curve:
    """The outline of a stroke along `curve`. All run the same way round, so overlaps add."""
    side = 0.5j * tangents(curve) * widths
    return np.concatenate([curve + side, (curve - side)[..., ::-1]], -1)


def between(upper: Curve, lower: Curve) -> Curve:
    """The outline of the area between two curves that run the same way."""
    return np.concatenate([upper, lower[..., ::-1]], -1)


@cache
def taper(count: int, peak: float = 0.5, power: float = 0.7) -> Values:
    """A brush's pressure: 0 at both ends, and 1 at the share `peak` of the way."""
    along = np.linspace(0, 1, count) ** (np.log(0.5) / np.log(peak))
    return np.abs(np.sin(np.pi * along)) ** power


def evened(loop: Curve, spacing: float, softness: float = 0.0) -> Curve:
    """A closed `loop` with evenly spaced points, smoothed over the length `softness`."""
    closed = np.append(loop, loop[0])
    lengths = np.append(0, np.abs(np.diff(closed)).cumsum())
    count = max(8, round(lengths[-1] / spacing))
    loop = np.interp(np.arange(count) * lengths[-1] / count, lengths, closed)
    return softened(loop, softness / spacing) if softness else loop


def softened(loop: Curve, sigma: float) -> Curve:
    """A closed `loop` smoothed over `sigma` points. A second pass undoes the shrinking."""
    once = ndimage.gaussian_filter1d(loop, sigma, mode="wrap")
    return once + 0.6 * ndimage.gaussian_filter1d(loop - once, sigma, mode="wrap")


def hull(points: Curve) -> Curve:
    """The convex outline of `points`."""
    return points[ConvexHull(as_pairs(points), qhull_options="QJ").vertices]


def area(loop: Curve) -> float:
    """Positive where `loop` runs clockwise as seen."""
    return float((loop.conj() * np.roll(loop, -1)).imag.sum() / 2)


@cache
def _catmull_rom(knots: int, count: int) -> Values:
    eye = np.eye(knots)
    padded = np.vstack([2 * eye[0] - eye[1], eye, 2 * eye[-1] - eye[-2]])
    place = np.linspace(0, knots - 1, count)
    span = np.minimum(place.astype(int), knots - 2)
    t = (place - span)[:, None]
    a, b, c, d = (padded[span + offset] for offset in range(4))
    return b + t * (c - a + t * (2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a))) / 2


@cache
def _bezier_fit(knots: int, degree: int, count: int) -> Values:
    def basis(samples: int) -> Values:
        t = np.linspace(0, 1, samples)
        return np.stack(
            [comb(degree, k) * t**k * (1 - t) ** (degree - k) for k in range(degree + 1)], 1
        )

    firmness = np.diag([100.0, *[1.0] * (knots - 2), 100.0])
    return basis(count) @ np.linalg.pinv(firmness @ basis(knots)) @ firmness
