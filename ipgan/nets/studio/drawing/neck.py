"""Joins a neck to a turned head."""

from __future__ import annotations

import numpy as np

from ....vector.curves import Curve
from ..subject import Subject

_BEHIND_EAR = 0.13
"""How far behind the ear the nape of a profile meets the skull, in crop units."""
_BENT = 0.62
"""The share of a side, from its top, that bends towards the skull."""


def with_nape(sides: Curve, subject: Subject, scale: float) -> Curve:
    """`sides` [2, P] of a neck, the picture's right one first, each from its top.

    The one at the back runs up behind the ear.
    """
    back, turn = int(subject.yaw > 0), np.sin(subject.yaw)
    top, bottom, _ = subject.geometry.ears[1 - back]
    skull = (top + bottom) / 2 - _BEHIND_EAR * scale * turn * abs(turn)
    share = np.clip(1 - np.linspace(0, 1, sides.shape[1]) / _BENT, 0, 1)
    move = (skull - sides[back, 0]) * np.interp(abs(turn), (0.15, 0.5), (0, 1))
    sides = sides.copy()
    sides[back] += move.real * share**1.7 + 1j * min(move.imag, 0) * share**1.3
    return sides
