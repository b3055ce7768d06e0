"""The nose, the ears, the face's creases and its outline."""

from __future__ import annotations

import numpy as np
from matplotlib.path import Path

from ....vector.curves import arc, between, through, unit
from ..analysis.marks import FOLDS
from ..analysis.shading import lit_side
from ..analysis.view import both_sides
from ..colour import WHITE, mix
from ..filters import ramp
from ..subject import Subject
from .pen import Pen, toned

_WING = (209, 49, 129, 64, 98)
_WING_BULGE = np.array([0.5, 1, 1, 1.2, 0.3]) * 0.011
"""The mesh lies within the wings of the nose by this much."""
_NOSTRIL = (235, 166, 79, 239, 241), (235, 75, 60, 20, 241)
_RIDGE = ((168, 193), (6, 122), (197, 196), (195, 3), (5, 51), (4, 45), (1, 44), (19, 125), (2, 97))
"""Pairs across the nose, from the brow down: a vertex on its ridge, and the one to its left."""
_EAR = np.array(
    [
        0,
        0.25 - 0.1j,
        0.7 - 0.09j,
        1 + 0.17j,
        0.92 + 0.5j,
        0.66 + 0.78j,
        0.4 + 1.01j,
        0.12 + 1.03j,
        0.93j,
    ]
)
_HELIX = np.array([0.14 + 0.2j, 0.36 + 0.07j, 0.66 + 0.09j, 0.77 + 0.3j, 0.62 + 0.6j])
_CONCHA = np.array([0.12 + 0.36j, 0.38 + 0.3j, 0.5 + 0.48j, 0.36 + 0.7j, 0.14 + 0.7j])
_TRAGUS = np.array([0.08 + 0.36j, 0.2 + 0.53j, 0.09 + 0.68j])
"""An ear runs from its root at 0 to its rim at 1, and from its top at 0 to its lobe at i."""


_CREASES = {
    "lid": (0.8, 0.8, 0.3),
    "bag": (0.2, 0.7, 0.8),
    "smile": (0.6, 0.85, 0.85),
    "jowl": (0.0, 0.65, 0.7),
    "brow": (0.15, 0.65, 0.55),
    "forehead": (0.1, 0.6, 0.45),
    "crow": (0.0, 0.65, 0.9),
    "lower_crow": (0.0, 0.55, 0.8),
}
"""How strongly each is inked on the young and on the old, and its least depth on the old."""


def draw_nose(pen: Pen, subject: Subject) -> None:
    mesh, skin, yaw = subject.geometry.mesh, subject.palette.skin, subject.yaw
    wings, nostrils = mesh[both_sides(_WING)], mesh[both_sides(_NOSTRIL)]
    down, soft = (
        unit(mesh[152] - mesh[168]),
        max(subject.attributes[n] for n in ("child", "lashes")),
    )
    for side, wing, (upper, lower) in zip((-1, 1), wings, nostrils, strict=True):
        seen = float(ramp(np.array(side * yaw), 0.55, 0.3))
        wing = wing - 1j * side * down * pen.scale * _WING_BULGE
        pen.line(arc(wing, 3, 14)[3:], skin, 0.9 - 0.25 * soft, 0.85 * seen, peak=0.6)
        upper, lower = arc(upper, 2, 12), arc(lower, 2, 12)
        height = float(
            np.clip(((lower - upper) / down).real[6], 0.009 * pen.scale, 0.022 * pen.scale)
        )
        nostril = (0.6 * upper + 0.4 * lower)[1:-1]
        pen.canvas.stroke(
            nostril,
            height + 0.25 * pen.width,
            mix(pen.ink(skin), toned(skin, -1), 0.4),
            0.9 * seen,
            peak=0.42,
        )

    # A turned nose shows its profile. A frontal one has only a line down its shaded side.
    turn = float(ramp(np.array(abs(yaw)), 0.18, 0.45))
    side = int(np.sign(yaw)) if turn > 0 else -lit_side(yaw)
    middle, flank = mesh[both_sides(_RIDGE)[int(side > 0)]].T
    outward = -1j * side * down
    ridge = np.where(((flank - middle) / outward).real > 0, flank, middle)
    ridge = ridge + outward * pen.scale * 0.016 * max(1 - abs(yaw), 0) * np.array(
        [0, 0, 0.3, 0.6, 1, 1.6, 1.4, 0.5, 0]
    )
    pen.line(
        through(ridge, 33)[4:],
        skin,
        0.95,
        0.9 * turn * (1 - 0.4 * soft) * (not subject.profile),
        peak=0.68,
    )
    under = arc(mesh[[238, 141, 94, 370, 458]], 2, 11) + 0.004 * pen.scale * down
    pen.line(under, skin, 0.85, 0.75 * (1 - turn))
    tip = mesh[4] + pen.scale * (
        0.01 * lit_side(yaw) * (1 - 2 * turn) - 0.012j + np.array([-0.016, -0.002j, 0.016])
    )
    pen.shade(through(tip, 9), 0.015 * pen.scale, mix(skin, WHITE, 0.75), 0.2 + 0.4 * pen["gloss"])


def draw_folds(pen: Pen, subject: Subject, face: Path) -> None:
    """The creases that the photo shows or that age brings, and on a child hardly any."""
    child, elder = (
        subject.attributes["child"],
        float(ramp(np.array(subject.attributes["elder"]), 0.25, 0.8)),
    )
    for name, lines, depths in zip(FOLDS, subject.geometry.folds, subject.fold_depths, strict=True):
        young, old, least = _CREASES[name]
        plain = np.interp(elder, (0, 1), (young, old)) * (0.55 + 0.6 * pen["detail"])
        plain *= 1 if name == "lid" else 1 - 0.85 * child
        for line, depth in zip(lines, depths, strict=True):
            strength = (
                plain * max(float(ramp(np.array(depth), 0.15, 0.9)), least * elder) * (depth >= 0)
            )
            if strength > 0.1 and not (subject.has("sunglasses") and name in ("lid", "bag")):
                weight = 0.4 + 0.4 * strength
                pen.line(arc(line, 3, 14), subject.palette.skin, weight, strength, face, 0.42)


def draw_ears(pen: Pen, subject: Subject, size: float) -> None:
    """`size` is a factor on both."""
    skin = mix(subject.palette.skin, subject.palette.lips, 0.22)
    for (top, bottom, rim), seen in zip(subject.geometry.ears, subject.ears_seen, strict=True):
        if not seen:
            continue
        down = unit(bottom - top)
        width = ((rim - top) / down).imag
        width = np.sign(width) * np.clip(
            abs(width), 0.36 * abs(bottom - top), 0.68 * abs(bottom - top)
        )
        length = (bottom - top) * size**0.8
        start = (top + bottom - length) / 2
        edge, helix, concha, tragus = (
            start + part.imag * length + part.real * 1j * down * width * size
            for part in (through(each, 4 * len(each)) for each in (_EAR, _HELIX, _CONCHA, _TRAGUS))
        )
        pen.canvas.fill(edge, toned(skin, -0.05))
        pen.canvas.fill(between(helix, concha), toned(skin, -0.12), 0.6)
        pen.canvas.fill(concha, toned(skin, -0.36), 0.8)
        pen.line(helix, skin, 0.7, 0.8)
        pen.line(concha, skin, 0.55, 0.55)
        pen.line(tragus, skin, 0.65, 0.8)
        pen.line(edge, skin, 0.6 + 0.7 * pen["outline"])


def draw_jaw(pen: Pen, subject: Subject) -> None:
    """The face's edge against hair and hat. It thins to nothing towards the hairline."""
    mesh, loop = subject.geometry.mesh, subject.geometry.face
    down = (mesh[152] - mesh[168]) / abs(mesh[152] - mesh[168]) ** 2
    level = ((loop - mesh[168]) * down.conjugate()).real
    pen.outline(loop, subject.palette.skin, 0.75 * ramp(level, -0.45, 0.4))
