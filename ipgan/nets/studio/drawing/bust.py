"""A neck and two shoulders, in the person's own colours.

Shapes are given for the picture's right side, in crop units from the point under the chin.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from ....settings import OWN
from ....vector.canvas import Colour, path_of
from ....vector.curves import Curve, evened, through
from ...figures import Outfit
from ..bodies.builds import build_of
from ..bodies.paints import rgb
from ..colour import WHITE, luma, mix
from ..controller import BODY_PLACES, HEAD
from ..subject import Subject
from .neck import with_nape
from .pen import Pen, toned

Placing = Callable[[ArrayLike], Curve]
_NECK = (0.36 - 0.75j, 0.32 - 0.3j, 0.295 + 0.0j, 0.35 + 0.16j, 0.6 + 0.3j, 0.5 + 0.9j)
_TORSO = (0.35 + 0.1j, 0.6 + 0.21j, 0.87 + 0.33j, 1.03 + 0.6j, 1.1 + 1.1j, 1.14 + 1.8j, 1.14 + 3j)
_ARM = (0.76 + 0.7j, 0.75 + 1.1j, 0.77 + 1.8j, 0.77 + 3j)
_COLLAR = (0.31 - 0.02j, 0.43 + 0.14j, 0.32 + 0.52j, 0.02 + 0.35j, 0.21 + 0.21j)
_LAPEL = (0.36 + 0.09j, 0.56 + 0.38j, 0.45 + 0.47j, 0.53 + 0.57j, 0.0 + 1.35j, 0.24 + 0.6j)
_TIE = (0.06 + 0.34j, 0.09 + 0.41j, 0.04 + 0.5j, 0.11 + 1.0j, 0.0 + 1.3j)


def draw_bust(pen: Pen, subject: Subject, handles: Curve, outfit: Outfit) -> None:
    """`handles` are where the control points are in the picture."""
    canvas, palette = pen.canvas, subject.palette
    if outfit.clothes != OWN:
        clothes = rgb(outfit.clothes)
        shirt = palette.shirt if subject.has("jacket") else clothes
        palette = replace(palette, clothes=clothes, shirt=shirt)
    place = _placing(handles[HEAD:], subject, build_of(subject, outfit.build).bust)
    right, left = with_nape(place(_both(through(_NECK, 30))[::-1]), subject, pen.scale)
    neck = np.append(right, left[::-1])
    canvas.fill(neck, toned(palette.neck, -0.06))
    cast = subject.geometry.face + pen.scale * (0.02 + 0.075j)
    canvas.fill(cast, toned(palette.neck, -0.34), 0.75, path_of(neck))
    pen.outline(neck, palette.neck, 0.85)

    collar, jacket = subject.has("collar"), subject.has("jacket")
    depth = 0.36 if collar or jacket else float(np.clip(subject.neckline, 0.33, 0.52))
    bend = 0.21 + 0.22j if collar else 0.24 + 0.8j * depth
    neckline = (
        through((1j * depth, bend, _TORSO[0]), 10)
        if collar
        else through((-bend.conjugate(), 1j * depth, bend, _TORSO[0]), 16)[5:]
    )
    torso = place(_mirrored(np.append(neckline, through(_TORSO, 36))))
    within = path_of(torso)
    canvas.fill(torso, palette.clothes)
    for side, width in ((1, 0.3), (-1, 0.14)):
        edge = through(_TORSO, 20)
        pen.shade(
            place(side * edge.real + 1j * edge.imag),
            width * pen.scale,
            toned(palette.clothes, -0.45),
            0.45,
            within,
        )
    canvas.fill(cast + 0.06j * pen.scale, toned(palette.clothes, -0.4), 0.4, within)
    pen.line(place(_both(through(_ARM, 14))), palette.clothes, 1.1, peak=0.4)
    pen.outline(evened(torso, 0.01), palette.clothes)
    if jacket:
        _piece(
            pen,
            place(_mirrored(np.append(neckline, [0.37 + 0.15j, 0.27 + 0.62j, 1.35j]))),
            palette.shirt,
        )
        if palette.tie is not None:
            _piece(pen, place(_mirrored(np.array(_TIE))), palette.tie)
        for lapel in place(_both(np.array(_LAPEL))):
            _piece(pen, lapel, mix(palette.clothes, WHITE, 0.07))
    if collar:
        if not jacket:
            pen.line(place(np.linspace(0.38j, 3j, 12)), palette.clothes, 0.7, peak=0.15)
        for wing in place(_both(np.array(_COLLAR)) * (0.88 if jacket else 1) + 0.03j * jacket):
            _piece(pen, wing, mix(palette.shirt, WHITE, 0.14))
    elif not jacket:
        hem = place(_mirrored(neckline[::-1] * (1.18 + 0j) + 0.025j))
        pen.line(hem, palette.clothes, 0.7, 0.7, within)


def _piece(pen: Pen, corners: Curve, colour: Colour) -> None:
    shape = evened(corners, 0.006, 0.004)
    pen.canvas.fill(shape, colour)
    pen.outline(shape, colour if luma(colour) > 0.3 else 0.8 * colour, 0.6)


def _both(half: Curve) -> Curve:
    return np.stack([-half.conj(), half])


def _mirrored(half: Curve) -> Curve:
    return np.append(half, -half[::-1].conj())


def _placing(handles: Curve, subject: Subject, build: float) -> Placing:
    """Scales and moves the shapes onto `handles`, and lets each handle pull on what is near it."""
    places = np.array([complex(*place) for place in BODY_PLACES])
    spread = places - places.mean()
    scale = np.vdot(spread, handles).real / np.vdot(spread, spread).real
    origin = handles.mean() - scale * places.mean()
    pulls = handles - origin - scale * places
    turn = np.sin(subject.yaw)

    def place(points: ArrayLike) -> Curve:
        points = np.asarray(points, complex)
        x, y = points.real, points.imag
        # The chest turns a little with the head, which moves its middle more than its edges.
        x = x * build * (1 - 0.1 * turn**2 * np.clip(2 * y, 0, 1)) + 0.2 * turn * np.clip(
            3 * y - 0.4, 0, 1
        ) * np.exp(-4 * x**2)
        nearness = np.exp(-(np.abs(points[..., None] - places) ** 2) / 0.06)
        return (
            origin
            + scale * (x + 1j * y)
            + (nearness * pulls).sum(-1) / np.maximum(nearness.sum(-1), 1)
        )

    return place
