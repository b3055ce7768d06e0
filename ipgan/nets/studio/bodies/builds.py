"""How one drawing of a body becomes a slimmer, a broader or a child's."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ....settings import AUTO
from ....vector.curves import Curve
from ..subject import Subject

_TRUNK = 19
"""Half the trunk's width. What lies farther out moves with its side, and keeps its shape."""
_WAIST, _WAIST_REACH = 42, 22


@dataclass(frozen=True)
class Build:
    """Lengths are in the units of a body's file."""

    size: float = 1.0
    """Of the whole body, against its head."""
    height: float = 1.0
    girth: float = 0.0
    """What each side of the trunk gains."""
    belly: float = 0.0
    """What it gains besides at the waist."""
    limbs: float = 1.0
    """The factor on their widths."""
    bust: float = 1.0
    """The factor on the width of a bust."""

    def moved(self, points: Curve) -> Curve:
        x, y = points.real, points.imag
        gain = self.girth + self.belly * np.exp(-(((y - _WAIST) / _WAIST_REACH) ** 2))
        return points + gain * np.tanh(x / _TRUNK) + 1j * y * (self.height - 1)


BUILDS = {
    "slim": Build(height=1.03, girth=-2.0, belly=-1.2, limbs=0.87, bust=0.9),
    "average": Build(),
    "broad": Build(height=0.98, girth=3.8, belly=8.0, limbs=1.25, bust=1.14),
    "child": Build(size=0.82, height=0.85, girth=-1.0, belly=1.6, limbs=1.03, bust=0.87),
}


def build_of(subject: Subject, name: str) -> Build:
    if name == AUTO:
        name = "child" if subject.has("child") else "average"
    return BUILDS[name]
