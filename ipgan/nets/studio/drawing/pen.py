"""What the marks of one picture have in common."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from matplotlib.path import Path

from ....vector.canvas import Canvas, Colour
from ....vector.curves import Curve, Values
from ..colour import luma, mix

SHADOW_RATES = np.array([0.78, 1.0, 1.04])
"""How fast each primary falls off in a shadow, which is therefore warm."""


def toned(colour: Colour, tone: float) -> Colour:
    """`colour` in shadow or light, where `tone` is the change in log brightness."""
    return colour * np.exp(tone * SHADOW_RATES)


@dataclass(frozen=True)
class Pen:
    """A canvas and a style's dials. `scale` is one crop unit of the head, in the picture."""

    canvas: Canvas
    dials: dict[str, float]
    colour: Colour
    scale: float

    def __getitem__(self, dial: str) -> float:
        return self.dials[dial]

    @property
    def width(self) -> float:
        """Of an ordinary line."""
        return self.scale * (0.0035 + 0.0125 * self["weight"])

    def ink(self, ground: Colour) -> Colour:
        """The colour of lines on `ground`. It is always darker, so they show on any skin."""
        colour = mix(self.colour, toned(ground, -0.95), self["tint"])
        return colour * min(1, 0.34 * luma(ground) / (luma(colour) + 1e-3) + 0.45 * luma(ground))

    def line(
        self,
        curves: Curve,
        ground: Colour,
        weight: Values | float = 1.0,
        opacity: float = 1.0,
        clip: Path | None = None,
        peak: float = 0.5,
    ) -> None:
        """Tapered strokes of ink."""
        width = self.width * weight
        self.canvas.stroke(curves, width, self.ink(ground), opacity * self["ink"], clip, peak)

    def outline(self, loop: Curve, ground: Colour, weight: Values | float = 1.0) -> None:
        """A closed line, which swells on the underside and as the hand wanders."""
        outward = -1j * (np.roll(loop, -2) - np.roll(loop, 2))
        swell = 1 + 0.3 * (outward / (np.abs(outward) + 1e-9) * (0.5 - 0.85j)).real
        swell = swell + 0.2 * np.sin(11 * loop.real + 7 * loop.imag) * (1.2 - self["flat"])
        width = self.scale * (0.003 + 0.015 * self["outline"]) * swell * weight
        self.canvas.outline(loop, width, self.ink(ground), self["ink"])

    def shade(
        self, curves: Curve, width: float, colour: Colour, opacity: float, clip: Path | None = None
    ) -> None:
        """A stroke of paint, with a soft edge unless the style is flat."""
        shares = (1.0,) if self["flat"] > 0.7 else (1.45, 1.0, 0.55)
        for share in shares:
            self.canvas.stroke(curves, width * share, colour, opacity / len(shares) ** 0.85, clip)
