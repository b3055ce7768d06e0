"""Eyes and brows."""

from __future__ import annotations

import numpy as np
from matplotlib.path import Path

from ....vector.canvas import Colour, path_of
from ....vector.curves import Curve, arc, between, circle, ribbon, taper, unit
from ..analysis.marks import LOWER_LID, UPPER_LID
from ..analysis.view import both_sides
from ..colour import WHITE, luma, mix
from ..subject import Subject
from .pen import Pen, toned

_POINTS = 20
_PUPIL = np.array([0.05, 0.035, 0.04])


def draw_eyes(pen: Pen, subject: Subject, face: Path) -> None:
    mesh, child = subject.geometry.mesh, subject.attributes["child"]
    lids = mesh[both_sides([UPPER_LID, LOWER_LID])]
    widths = np.abs(lids[:, 0, 0] - lids[:, 0, -1])
    # Both irises are round and of one size, however the lids are foreshortened or stretched.
    full = widths.max() / max(np.cos(subject.yaw) ** 0.55, 0.62)
    right = unit(1j * (mesh[168] - mesh[152]))
    for side, (upper, lower), width in zip((-1, 1), lids, widths, strict=True):
        if not subject.shows(side):
            continue
        upper, lower = arc(upper, 3, _POINTS), arc(lower, 3, _POINTS)
        # A blink, a squint or a downward look is opened enough to show who is in there.
        height = abs(((lower - upper) / right).imag[_POINTS // 2])
        lacking = max(np.hypot(height, 0.12 * full), (0.27 + 0.09 * child) * full) - height
        bow = 1j * right * lacking * taper(_POINTS, 0.52, 0.8)
        upper, lower = upper - 0.8 * bow, lower + 0.2 * bow
        radius = full * (0.268 + 0.045 * child)
        gaze = np.clip(0.7 * subject.expression.gaze.real * full, -0.17 * width, 0.17 * width)
        centre = (upper[0] + upper[-1]) / 2 + right * (gaze - 0.03 * side * width)
        bottom, top = ((lid[_POINTS // 2] - centre) / right for lid in (lower, upper))
        # The upper lid always covers the top of the iris, or the eye would stare.
        centre += 1j * right * min(0.42 * bottom.imag + 0.58 * top.imag, top.imag + 0.62 * radius)
        _eyeball(pen, subject, upper, lower, centre, radius, min(1, 1.15 * width / full))
        _lids(pen, subject, upper, lower, side * right * full, face)


def _eyeball(
    pen: Pen,
    subject: Subject,
    upper: Curve,
    lower: Curve,
    centre: complex,
    radius: float,
    squash: float,
) -> None:
    canvas, skin, iris = pen.canvas, subject.palette.skin, subject.palette.iris
    opening = between(upper, lower)
    within = path_of(opening)
    white = mix(WHITE, skin, 0.13 + 0.22 * (1 - luma(skin)))
    canvas.fill(opening, white)

    def disc(offset: complex, share: float) -> Curve:
        points = circle(offset * radius, share * radius)
        return centre + max(squash, 0.72) * points.real + 1j * points.imag

    canvas.fill(disc(0, 1), mix(iris, _PUPIL, 0.72), 1, within)
    canvas.fill(disc(0, 0.87), iris, 1, within)
    if pen["flat"] < 0.7:
        canvas.fill(disc(0.08 + 0.27j, 0.56), toned(iris, 0.45), 0.7, within)
    canvas.fill(disc(0, 0.46), _PUPIL, 1, within)
    canvas.stroke(upper, 1.0 * radius, toned(skin, -1.3), 0.33, within)
    canvas.fill(disc(-0.36 - 0.2j, 0.21), WHITE, 0.96, within)


def _lids(
    pen: Pen, subject: Subject, upper: Curve, lower: Curve, outward: complex, face: Path
) -> None:
    skin, lashes = (
        subject.palette.skin,
        float(np.interp(subject.attributes["lashes"], (0.25, 0.65), (0, 1)))
        * (1 - 0.5 * subject.attributes["child"]),
    )
    up = -1j * unit(outward) * np.sign(outward.real) * abs(outward)
    pen.line(lower[:-2], skin, 0.55, 0.62, face, 0.3)
    lid = np.append(upper[0] + (0.07 + 0.05 * lashes) * outward + 0.06 * lashes * up, upper)
    width = (0.55 * pen.width + (0.04 + 0.045 * lashes) * abs(outward)) * taper(len(lid), 0.3, 0.5)
    lift = 0.3j * np.sign(outward.real) * unit(np.gradient(lid)) * width
    pen.canvas.fill(ribbon(lid + lift, width), mix(pen.ink(skin), _PUPIL, 0.65))
    flicks = np.array([0.1, 0.075, 0.045])[:, None] * outward * np.array([0, 0.65, 1])
    flicks = upper[[1, 3, 5], None] + flicks + up * lashes * np.array([0, 0.045, 0.125])
    pen.canvas.fill(
        ribbon(flicks, abs(outward) * np.array([0.05, 0.03, 0])), _PUPIL, 2 * lashes - 0.6
    )


def draw_brows(pen: Pen, subject: Subject, face: Path) -> None:
    colour: Colour = subject.palette.brows
    width = (
        1.05
        * subject.brow_width
        * pen.scale
        * (1 - 0.3 * max(subject.attributes["child"], subject.attributes["lashes"]))
    )
    rng = np.random.default_rng(subject.seed)
    for side, points, seen in zip((-1, 1), subject.geometry.brows, subject.brows_seen, strict=True):
        if not subject.shows(side) or seen < 0.05:
            continue
        line = arc(points, 3, _POINTS)
        widths = width * taper(_POINTS, 0.22, 0.5)
        if pen["flat"] > 0.7:
            pen.canvas.fill(ribbon(line, widths), colour, 1, face)
            continue
        pen.canvas.fill(ribbon(line, 1.2 * widths), colour, 0.14, face)
        pen.canvas.fill(ribbon(line, 0.85 * widths), colour, 0.55, face)
        # Hairs stand up at the inner end, and lie down towards the outer one.
        at = np.repeat(np.arange(_POINTS - 3), 2)
        way = unit(np.diff(line))[at]
        roots = line[at] + 1j * way * widths[at] * rng.uniform(-0.4, 0.4, len(at))
        way = way * np.exp(-1j * side * (0.95 * np.exp(-at / 4) + 0.15))
        hairs = roots[:, None] + way[:, None] * pen.scale * np.array([-0.013, 0.002, 0.022])
        pen.canvas.stroke(hairs, 0.0045 * pen.scale, toned(colour, -0.35), 0.7, face)
