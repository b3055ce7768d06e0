"""Lips, teeth and tongue."""

from __future__ import annotations

import numpy as np
from matplotlib.path import Path

from ....vector.canvas import path_of
from ....vector.curves import Curve, arc, between, taper, through, unit
from ..analysis.expression import INNER_LIPS
from ..colour import WHITE, luma, mix
from ..subject import Subject
from .pen import Pen, toned

_OUTER_LIPS = (
    (61, 185, 40, 39, 37, 0, 267, 269, 270, 409, 291),
    (61, 146, 91, 181, 84, 17, 314, 405, 321, 375, 291),
)
_POINTS = 41
_AJAR = 0.075
"""Lips that are nearer than this, in crop units, are drawn together unless they smile."""
_LIP_INSET = 0.12
_LEAST_SMILE = 0.05
_TOOTH_EDGES = np.array([0.0, 0.36, 0.61, 0.78, 0.9])
"""Where the upper teeth meet, from the middle of the mouth to its corner."""
_THROAT, _TONGUE = np.array([0.24, 0.07, 0.08]), np.array([0.76, 0.36, 0.37])
_IVORY = np.array([1.0, 0.985, 0.94])


def draw_mouth(pen: Pen, subject: Subject, face: Path) -> None:
    mesh, palette, canvas = subject.geometry.mesh, subject.palette, pen.canvas
    down = unit(mesh[152] - mesh[168])
    top, bottom = arc(mesh[np.array(INNER_LIPS)], 4, _POINTS)
    upper, lower = (
        through(mesh[list(_OUTER_LIPS[0])], _POINTS),
        arc(mesh[list(_OUTER_LIPS[1])], 4, _POINTS),
    )
    gap = ((bottom - top) / down).real[_POINTS // 2]
    # Lips that are caught ajar are closed, and a narrow smile is opened enough to show its teeth.
    smiling = subject.expression.teeth > 0
    closed = gap < _AJAR * pen.scale and not smiling
    bow = down * taper(_POINTS, 0.5, 0.9)
    if closed:
        upper, lower = upper + 0.5 * gap * bow, lower - 0.55 * gap * bow
    elif smiling:
        drop = max(_LEAST_SMILE * pen.scale - gap, 0) * bow
        bottom, lower = bottom + drop, lower + 0.8 * drop
    # The pen's line adds to the lips, so they are drawn a little within their edge.
    upper, lower = upper + _LIP_INSET * (top - upper), lower + _LIP_INSET * (bottom - lower)
    reach = (upper[[0, -1]] - top[[0, -1]]) * 0.8
    stretch = np.interp(np.linspace(0, 1, _POINTS), (0, 0.25, 0.75, 1), (reach[0], 0, 0, reach[1]))
    top, bottom = top + stretch, bottom + stretch
    if closed:
        top = bottom = (top + bottom) / 2 + 0.12 * (upper - arc(upper, 2, _POINTS))

    canvas.fill(between(upper, top), toned(palette.lips, -0.13), 0.85)
    canvas.fill(between(bottom, lower), palette.lips, 0.85)
    fullness = abs(lower[_POINTS // 2] - bottom[_POINTS // 2])
    gleam = (0.55 * bottom + 0.45 * lower)[13:25]
    pen.shade(
        gleam,
        0.26 * fullness,
        mix(palette.lips, WHITE, 0.6),
        (0.2 + 0.3 * pen["gloss"]) * (0.4 + luma(palette.skin)),
    )
    pen.line(lower[12:-12] + 0.1 * fullness * down, palette.skin, 0.85, 0.6, face)
    if not closed:
        _inside(pen, subject, top, bottom, down)
        pen.line(bottom, palette.lips, 0.55, 0.8)
    corners = 0.75 + 0.55 * np.cos(np.linspace(0, 2 * np.pi, _POINTS)) ** 2
    pen.line(top, palette.lips, corners * (1.15 if closed else 1) / (taper(_POINTS) ** 0.55 + 1e-9))
    for side, corner in ((-1, top[0]), (1, top[-1])):
        if side * subject.yaw < 0.55:
            tick = np.array([-0.008 - 0.017j, 0.004 - 0.004j, 0.004 + 0.014j])
            tick = (side * tick.real + 1j * tick.imag) * -1j * down * pen.scale
            pen.line(corner + through(tick, 7), palette.skin, 0.65, 0.65, face)


def _inside(pen: Pen, subject: Subject, top: Curve, bottom: Curve, down: complex) -> None:
    canvas, expression, skin = pen.canvas, subject.expression, subject.palette.skin
    opening = between(top, bottom)
    within = path_of(opening)
    canvas.fill(opening, _THROAT)
    gap = abs(bottom[_POINTS // 2] - top[_POINTS // 2])
    tooth = 0.062 * pen.scale * (1 - 0.2 * subject.attributes["child"])
    white = mix(_IVORY, skin, 0.03 + 0.4 * (1 - luma(skin)) ** 2)
    if gap > 1.1 * tooth:
        canvas.stroke(bottom[7:-7], 0.85 * gap, _TONGUE, 0.9, within)
    if not expression.teeth and subject.has("child"):
        return
    if expression.lower_teeth and gap > tooth:
        canvas.stroke(
            bottom[3:-3], min(1.5 * (gap - tooth), 0.9 * tooth), toned(white, -0.14), 1, within
        )

    # The row curves away to both sides, so its teeth narrow and its middle shifts with the head.
    along = np.linspace(0, 1, _POINTS)
    sides = np.linspace(-0.97, 0.97, 97)
    place = sides / 2 + 0.5 + 0.1 * np.sin(subject.yaw) * (1 - sides**2)
    gum, lip = np.interp(place, along, top), np.interp(place, along, bottom)
    height = float(np.clip(expression.teeth * gap, 0.8 * min(gap, tooth), min(tooth, 0.92 * gap)))
    within_tooth = np.interp(np.abs(sides), _TOOTH_EDGES, np.arange(len(_TOOTH_EDGES))) % 1
    rounded = 1 - 0.13 * np.abs(2 * within_tooth - 1) ** 4
    depth = np.minimum(height * (1 - 0.3 * sides**2), 0.95 * np.abs(lip - gum)) * rounded
    edge = gum + down * depth
    canvas.fill(between(gum - down * tooth, edge), white, 1, within)
    joins = np.abs(sides[:, None] - np.append(-_TOOTH_EDGES[1:4], _TOOTH_EDGES[:4])).argmin(0)
    lines = gum[joins, None] + (edge - gum)[joins, None] * np.array([0.1, 0.8, 1.15])
    canvas.stroke(lines, 0.005 * pen.scale, toned(white, -0.6), 0.5 * (1.2 - pen["flat"]), within)
    if expression.tooth_gap:
        canvas.stroke(lines[3] - 0.2 * height * down, 0.009 * pen.scale, _THROAT, 0.9, within)
    canvas.stroke(top, 0.5 * height, _THROAT, 0.14, within)
    for count in (11, 7, 4):
        ends = np.stack(
            [between(top[:count], bottom[:count]), between(top[-count:], bottom[-count:])]
        )
        canvas.fill(ends, _THROAT, 0.13, within)
