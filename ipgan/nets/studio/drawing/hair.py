"""Locks, curls, whiskers and hats, over their painted masses."""

from __future__ import annotations

import numpy as np
from matplotlib.path import Path

from ....vector.canvas import Colour, path_of
from ....vector.curves import Curve, Values, tangents, taper, through
from ..colour import WHITE, luma, mix
from ..subject import Hair, Subject
from .pen import Pen, toned

Shades = tuple[Colour, Colour, Colour]
"""The hair's colour in shadow, as it is, and in the light."""
_RINGLET_POINTS = 40
_COOL_SHINE = np.array([0.55, 0.58, 0.68])


def draw_hair(pen: Pen, subject: Subject, head: Path) -> None:
    locks, hair, colour = subject.geometry.locks, subject.hair, subject.palette.hair
    if not len(locks):
        return
    dark = toned(colour, -0.95 + 0.75 * luma(colour))
    # Black hair shines with the sky's colour, and other hair with its own.
    light = mix(toned(colour, 0.55), WHITE, 0.1 + 0.4 * luma(colour))
    light = mix(light, _COOL_SHINE, float(np.clip(0.45 - 2.6 * luma(colour), 0, 0.2)))
    draw = {"straight": _straight, "curly": _curly, "coily": _coily}[hair.texture]
    draw(pen, hair, locks, (dark, colour, light), head)


def _straight(pen: Pen, hair: Hair, locks: Curve, colours: Shades, head: Path) -> None:
    canvas, (dark, colour, light), locks = pen.canvas, colours, through(locks, 13)
    rank, busy = np.arange(len(locks)) / len(locks), 0.35 + 0.65 * pen["detail"]
    size = pen.scale * np.interp(hair.depth, (0.3, 0.8), (0.5, 1))[:, None]
    canvas.stroke(locks[hair.fringe], 0.02 * size[hair.fringe], colour, 0.55 * hair.length, head)
    broad = rank < 0.25
    canvas.stroke(locks[broad], 0.036 * size[broad], dark, 0.3)
    glossy = (rank > 0.5) & (hair.shine > 0.9 - 0.8 * rank)
    canvas.stroke(locks[glossy, 1:-1], 0.028 * size[glossy], light, 0.22 + 0.25 * pen["flat"])
    parting = (rank > 0.12) & (rank < 0.12 + 0.36 * busy)
    canvas.stroke(locks[parting], (0.004 * size + 0.4 * pen.width)[parting], dark, 0.8, peak=0.4)
    if pen["flat"] < 0.7:
        bright = hair.shine * busy > 0.14 + 0.6 * (1 - rank) - 0.3 * luma(colour)
        for part, offset in ((slice(1, None), 0.008), (slice(None, -2), -0.009)):
            strands = locks[bright, part]
            strands = strands + 1j * offset * pen.scale * tangents(strands)
            canvas.stroke(strands, 0.0055 * pen.scale, light, 0.5)


def _curly(pen: Pen, hair: Hair, locks: Curve, colours: Shades, head: Path) -> None:
    """Ringlets that wind along the locks, and loose coils that catch the light."""
    canvas, (dark, colour, light) = pen.canvas, colours
    rank, busy = np.arange(len(locks)) / len(locks), 0.35 + 0.65 * pen["detail"]
    size = pen.scale * np.interp(hair.depth, (0.3, 0.8), (0.6, 1))[:, None]
    start = 40 * rank[:, None] * len(locks)
    winding = np.exp(1j * (np.linspace(0, 11, _RINGLET_POINTS) + start)) * taper(
        _RINGLET_POINTS, 0.5, 0.4
    )
    ringlets = through(locks[:, 2:-2], _RINGLET_POINTS) + 0.023 * size * winding
    canvas.stroke(ringlets[hair.fringe], 0.014 * pen.scale, colour, 0.8, head)
    canvas.stroke(ringlets[rank < 0.5 * busy], 0.011 * pen.scale, dark, 0.7)
    lit = (rank > 0.35) & (hair.shine + rank > 0.95 - 0.3 * busy)
    canvas.stroke(_coils(locks[lit, 4], 0.026 * size[lit], 14), 0.011 * pen.scale, light, 0.5, head)


def _coily(pen: Pen, hair: Hair, locks: Curve, colours: Shades, head: Path) -> None:
    """A dense nap of tiny coils, which on a cropped head is only stubble."""
    dark, _, light = colours
    rank = np.arange(len(locks)) / len(locks) / (0.35 + 0.65 * pen["detail"])
    size = pen.scale * (0.45 + 0.55 * hair.length)
    coils = _coils(locks[:, 0], np.full(locks.shape, 0.0115 * size), 7)
    pen.canvas.stroke(coils[rank < 0.7], 0.0075 * size, dark, 0.7)
    lit = (rank > 0.7) & (rank < 0.9 + hair.shine)
    pen.canvas.stroke(coils[lit], 0.0065 * size, light, 0.45)


def _coils(centres: Curve, radii: Values, count: int) -> Curve:
    """An open coil around each of `centres`."""
    sizes, start = np.random.default_rng(0).random((2, len(centres), 1))
    along = np.linspace(0, 1, count)
    coil = (1 - 0.3 * along) * np.exp(1j * (3.7 * along + 3 * start + 2))
    return centres[:, None] + radii * (0.7 + 0.6 * sizes) * coil


def draw_hat(pen: Pen, subject: Subject) -> None:
    geometry, palette = subject.geometry, subject.palette
    if not len(geometry.hat):
        return
    within = path_of(geometry.hat)
    pen.canvas.fill(geometry.first_patch, palette.first_patch, 0.92, within)
    pen.canvas.fill(geometry.second_patch, palette.second_patch, 0.92, within)
    folds = through(geometry.hat_folds, 13)
    pen.shade(folds + 0.012j * pen.scale, 0.03 * pen.scale, toned(palette.hat, -0.5), 0.22, within)
    pen.line(folds, palette.hat, 0.6, 0.3 + 0.35 * pen["detail"], within)
    pen.outline(geometry.hat, palette.hair, 0.7)


def draw_whiskers(pen: Pen, subject: Subject) -> None:
    whiskers, colour = subject.geometry.whiskers, subject.palette.beard
    shown = whiskers[: round(len(whiskers) * (0.3 + 0.7 * pen["detail"]))]
    pen.canvas.stroke(shown[::3], 0.0045 * pen.scale, mix(toned(colour, 0.35), WHITE, 0.1), 0.5)
    for first in (1, 2):
        pen.canvas.stroke(shown[first::3], 0.005 * pen.scale, toned(colour, -0.3), 0.7)
