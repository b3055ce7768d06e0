"""What the marks of one picture have in common."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from matplotlib.path import Path

from ....vector.canvas import Canvas, Colour
from ....vector.curves import Curve, Values, arc, tangents
from ..colour import luma, mix
from ..styles import Manner, manner_of

SHADOW_RATES = np.array([0.78, 1.0, 1.04])
"""How fast each primary falls off in a shadow, which is therefore warm."""
_SOLID = Manner.CARTOON, Manner.BRUSH_PEN, Manner.ENGRAVING
_POINTS_A_STROKE = 48
"""About how many of an outline's points a hand covers in one go."""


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
    def manner(self) -> Manner:
        return manner_of(self.dials)

    @property
    def flat(self) -> bool:
        """Whether shadows have one hard edge."""
        return self["flat"] > 0.7

    @property
    def width(self) -> float:
        """Of an ordinary line."""
        return self.scale * (0.0035 + 0.0125 * self["weight"])

    def ink(self, ground: Colour) -> Colour:
        """The colour of lines on `ground`. It is always darker, so they show on any skin."""
        if self.manner in (Manner.BRUSH_PEN, Manner.ENGRAVING):
            return np.zeros(3)  # The whole figure is printed in the pen's colour.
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
        if self.manner in _SOLID:
            # A loaded pen has no half tones: a fainter line is a finer one.
            width, opacity = width * min(1, 0.25 + opacity), float(opacity > 0.2)
        ink, opacity = self.ink(ground), opacity * self["ink"]
        self.canvas.stroke(curves, width, ink, opacity, clip, peak)
        if self.manner is Manner.PENCIL:
            middle = curves.mean(-1, keepdims=True)
            again = middle + (curves - middle) * (1.14 + 0.05j) + 0.004 * self.scale
            self.canvas.stroke(again, 0.45 * width, ink, 0.55 * opacity, clip)

    def outline(self, loop: Curve, ground: Colour, weight: Values | float = 1.0) -> None:
        """A closed line, which swells on the underside and as the hand wanders."""
        outward = -1j * (np.roll(loop, -2) - np.roll(loop, 2))
        swell = 1 + 0.3 * (outward / (np.abs(outward) + 1e-9) * (0.5 - 0.85j)).real
        swell = swell + 0.2 * np.sin(11 * loop.real + 7 * loop.imag) * (1.2 - self["flat"])
        width = self.scale * (0.003 + 0.015 * self["outline"]) * swell * weight
        if not self["outline"]:
            return
        along, ink = np.linspace(0, 2 * np.pi, len(loop), endpoint=False), self.ink(ground)
        # Counted in the loop's own points, the hand's rhythm holds still as the warp changes.
        beats = max(2, len(loop) // _POINTS_A_STROKE)
        pressure = np.abs(np.sin(beats * along / 2 + 0.9 * np.sin(3 * along) + 1))
        match self.manner:
            case Manner.BRUSH_PEN:
                width = width * (0.12 + 1.45 * pressure**1.5)
            case Manner.PAINT | Manner.PENCIL:
                width = width * (0.25 + pressure)
        self.canvas.outline(loop, width, ink, self["ink"])
        if self.manner in (Manner.PENCIL, Manner.MARKER):
            self._search(loop, ink, 0.0042 * np.minimum(weight, 1) * self.scale, beats)

    def _search(self, loop: Curve, ink: Colour, width: Values | float, beats: int) -> None:
        """Light strokes round `loop`, each of which overshoots a little."""
        rng, count = np.random.default_rng(beats), 5 * beats
        starts = np.linspace(0, len(loop), count, endpoint=False).astype(int)
        steps = np.linspace(0, min(0.6 * _POINTS_A_STROKE, len(loop) / 8), 6).astype(int)
        at = (starts[:, None] + steps) % len(loop)
        strokes = arc(loop[at], 2, 9)
        drift = rng.normal(size=(count, 1)) + rng.normal(size=(count, 1)) * np.linspace(-1, 1, 9)
        strokes = strokes + 1j * tangents(strokes) * (0.008 * drift - 0.004) * self.scale
        widths = np.broadcast_to(width, loop.shape)[at[:, [3]]]
        if self.manner is Manner.MARKER:
            strokes, widths = strokes[::3], 1.3 * widths[::3]
        self.canvas.stroke(strokes, widths, ink, 0.7 * self["ink"])

    def shade(
        self, curves: Curve, width: float, colour: Colour, opacity: float, clip: Path | None = None
    ) -> None:
        """A stroke of paint, with a soft edge unless the style is flat."""
        shares = (1.0,) if self.flat else (1.45, 1.0, 0.55)
        for share in shares:
            self.canvas.stroke(curves, width * share, colour, opacity / len(shares) ** 0.85, clip)
