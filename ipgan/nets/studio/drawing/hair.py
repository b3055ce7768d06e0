"""Locks, curls and whiskers, over the painted mass of the hair."""

from __future__ import annotations

import numpy as np
from matplotlib.path import Path

from ....vector.curves import Curve, tangents, through
from ..colour import WHITE, luma, mix
from ..subject import Subject
from .pen import Pen, toned

_COOL_SHINE = np.array([0.55, 0.58, 0.68])


def draw_hair(pen: Pen, subject: Subject, head: Path) -> None:
    canvas, hair, colour = pen.canvas, subject.hair, subject.palette.hair
    if not len(subject.geometry.locks):
        return
    locks = through(subject.geometry.locks, 15)
    rank = np.arange(len(locks)) / len(locks)
    size = pen.scale * np.interp(hair.depth, (0.3, 0.8), (0.5, 1))[:, None]
    dark = toned(colour, -0.95 + 0.75 * luma(colour))
    # Black hair shines with the sky's colour, and other hair with its own.
    light = mix(toned(colour, 0.55), WHITE, 0.1 + 0.4 * luma(colour))
    light = mix(light, _COOL_SHINE, float(np.clip(0.45 - 2.6 * luma(colour), 0, 0.2)))
    busy = 0.35 + 0.65 * pen["detail"]
    if hair.curly:
        curls = _curls(locks, size, subject.seed)
        canvas.stroke(curls[rank < 0.8], 0.013 * size[rank < 0.8], dark, 0.7, head)
        lit = (rank > 0.45) & (hair.shine + rank > 1.0 - 0.3 * busy)
        canvas.stroke(
            0.3 * curls[lit].mean(1, keepdims=True) + 0.7 * curls[lit] - 0.01j,
            0.009 * size[lit],
            light,
            0.6,
            head,
        )
        return

    edge = hair.fringe > 0
    canvas.stroke(locks[edge], 0.02 * size[edge], colour, 0.55 * hair.length, head)
    broad = rank < 0.3
    canvas.stroke(locks[broad], 0.034 * size[broad], dark, 0.3, head)
    glossy = (rank > 0.5) & (hair.shine > 0.9 - 0.8 * rank)
    canvas.stroke(locks[glossy, 1:-1], 0.026 * size[glossy], light, 0.22 + 0.25 * pen["flat"], head)
    parting = (rank > 0.15) & (rank < 0.15 + 0.42 * busy)
    canvas.stroke(locks[parting], (0.004 * size + 0.4 * pen.width)[parting], dark, 0.8, head, 0.4)
    if pen["flat"] < 0.7:
        bright = hair.shine * busy > 0.12 + 0.6 * (1 - rank) - 0.35 * luma(colour)
        for part, offset in ((slice(1, None), 0.008), (slice(None, -2), -0.009)):
            canvas.stroke(
                _beside(locks[bright, part], offset * pen.scale),
                0.0055 * pen.scale,
                light,
                0.55,
                head,
            )


def draw_whiskers(pen: Pen, subject: Subject) -> None:
    whiskers, colour = subject.geometry.whiskers, subject.palette.beard
    shown = whiskers[: round(len(whiskers) * (0.3 + 0.7 * pen["detail"]))]
    pen.canvas.stroke(shown[::3], 0.0045 * pen.scale, mix(toned(colour, 0.35), WHITE, 0.1), 0.5)
    for first in (1, 2):
        pen.canvas.stroke(shown[first::3], 0.005 * pen.scale, toned(colour, -0.3), 0.55)


def _beside(curves: Curve, offset: float) -> Curve:
    return curves + 1j * offset * tangents(curves)


def _curls(locks: Curve, size: np.ndarray, seed: int) -> Curve:
    """An open coil at the middle of each lock."""
    radius, start = np.random.default_rng(seed).random((2, len(locks), 1))
    along = np.linspace(0, 1, 11)
    coil = (1 - 0.35 * along) * np.exp(1j * (3.7 * along + 2.6 * start + 2.2))
    return locks[:, [locks.shape[1] // 2]] + size * (0.02 + 0.02 * radius) * coil
