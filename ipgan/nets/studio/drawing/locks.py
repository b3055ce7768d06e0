"""Hair as each manner marks it. `hair.py` has the way of the watercolour."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from matplotlib.path import Path

from ....vector.canvas import Colour
from ....vector.curves import Curve, Values, arc, circle, tangents
from ..colour import WHITE, luma, mix
from ..palettes import INKED_HAIR
from ..styles import Manner, lent_colour
from ..subject import Subject
from .brushes import chisels, dab
from .hair import draw_hair
from .pen import SHADOW_RATES, Pen, toned
from .underpainting import Underpainting

_SKY = np.array([0.42, 0.52, 0.72])
_POINTS = 9
_COIL_SIZES = {"curly": 1.0, "coily": 0.45}


class _Locks:
    """One head's locks in the picture, as coils if the hair is curly."""

    def __init__(self, pen: Pen, subject: Subject, under: Underpainting, head: Path) -> None:
        self.pen, self.subject, self.under, self.head = pen, subject, under, head
        self.rng = np.random.default_rng(subject.seed)
        self.colour, self.shine = subject.palette.hair, subject.hair.shine
        self.size = pen.scale * np.interp(subject.hair.depth, (0.3, 0.8), (0.5, 1))[:, None]
        locks, texture = subject.geometry.locks, subject.hair.texture
        self.rank = np.arange(len(locks)) / len(locks)
        if texture == "straight":
            self.curves = arc(locks, 2 if pen["flat"] > 0.6 else 3, _POINTS)
        else:
            self.size *= _COIL_SIZES[texture]
            radius, start = self.rng.random((2, len(locks), 1))
            coil = (
                circle(0, 1, 14)[:_POINTS] * np.linspace(1, 0.65, _POINTS) * np.exp(3j * start + 2j)
            )
            self.curves = locks[:, [locks.shape[1] // 2]] + self.size * 0.022 * (1 + radius) * coil
            self.size = 0.55 * self.size

    def stroke(
        self, chosen: np.ndarray, width: float, colour: Colour, opacity: float = 1, trim: int = 0
    ) -> None:
        curves = self.curves[chosen, trim : _POINTS - trim]
        self.pen.canvas.stroke(curves, width * self.size[chosen], colour, opacity, self.head, 0.42)

    def strands(
        self, chosen: np.ndarray, offsets: Values, width: float, colour: Colour, opacity: float
    ) -> None:
        """Fine lines side by side along the `chosen` locks."""
        curves = self.curves[chosen]
        way = tangents(curves) * self.size[chosen]
        slips = self.rng.uniform(-0.02, 0.02, (len(offsets), len(curves), 1))
        lines: Curve = curves + way * (1j * offsets[:, None, None] + slips)
        self.pen.canvas.stroke(lines, width * self.pen.scale, colour, opacity, self.head)

    @property
    def gleam(self) -> Colour:
        """Black hair shines with the sky's colour, and other hair with its own."""
        light = mix(toned(self.colour, 0.5), WHITE, 0.08 + 0.45 * luma(self.colour))
        return mix(light, _SKY, float(np.clip(0.85 - 4.5 * luma(self.colour), 0, 0.5)))

    @property
    def darkness(self) -> float:
        """Of the person's own hair, whatever the style has painted under it."""
        return float(np.clip(1.15 - 1.7 * luma(self.under.subject.palette.hair), 0.12, 1))


def draw_locks(pen: Pen, subject: Subject, under: Underpainting, head: Path) -> None:
    if pen.manner not in _WAYS:
        draw_hair(pen, subject, head)
    elif len(subject.geometry.locks):
        _WAYS[pen.manner](_Locks(pen, subject, under, head))


def _cartoon(locks: _Locks) -> None:
    """A flat mass with one jagged shine, and a few partings."""
    rank, shine = locks.rank, locks.shine
    locks.stroke((rank < 0.12) & (shine < 0.3), 0.05, toned(locks.colour, -0.3))
    locks.stroke((shine > 0.5) & (rank > 0.1), 0.028, locks.gleam, trim=2)
    lines = (rank > 0.1) & (
        rank < 0.17 + 0.1 * locks.pen["detail"] + 0.15 * (locks.subject.hair.texture == "curly")
    )
    locks.stroke(lines, 0.009 + 0.008 * locks.pen["blacks"], locks.pen.ink(locks.colour))


def _brush_pen(locks: _Locks) -> None:
    """Dark hair is solid, with the paper left for its shine. Fair hair is a few loaded strokes."""
    rank, shine, ink = locks.rank, locks.shine, locks.pen.ink(locks.colour)
    if luma(locks.under.subject.palette.hair) < INKED_HAIR:
        locks.stroke((shine > 0.5) & (rank > 0.55), 0.014, WHITE, trim=1)
        if locks.subject.hair.texture != "coily":
            locks.strands(rank < 0.06 + 0.3 * shine, np.array([-0.008, 0.008]), 0.0036, WHITE, 0.9)
        # Stray strokes break the silhouette.
        strays = locks.curves[rank > 0.8]
        strays = strays[locks.subject.hair.fringe[rank > 0.8] == 0]
        locks.pen.canvas.stroke(1.2 * strays - 0.2 * strays[:, [4]], 0.007 * locks.pen.scale, ink)
    else:
        locks.stroke(rank < 0.3 * locks.darkness * (1 - shine) + 0.03, 0.026, ink)
        locks.strands(rank > 0.82 + 0.15 * shine, np.array([-0.009, 0.009]), 0.005, ink, 1)


def _pencil(locks: _Locks) -> None:
    """Many light strokes, which thin out in the shine, and a few pressed hard."""
    rank, ink = locks.rank, locks.pen.colour
    wanted = (0.25 + 0.75 * locks.darkness) * (1 - 0.6 * locks.shine)
    locks.strands(rank < 0.9 * wanted, np.array([-0.013, 0, 0.012]), 0.0048, ink, 0.55)
    locks.stroke(1 - rank < 0.6 * wanted * locks.darkness**2, 0.024, ink, 0.55)
    locks.stroke(np.abs(rank - 0.5) < 0.14 * wanted, 0.008, ink, 0.9)
    strays = locks.curves[rank > 0.88]
    locks.pen.canvas.stroke(
        1.35 * strays - 0.35 * strays[:, [4]], 0.004 * locks.pen.scale, ink, 0.6
    )


def _engraved(locks: _Locks) -> None:
    """Ribbons of parallel cuts, each cleared of those under it."""
    rank = locks.rank
    lit, dark = locks.shine > 0.5, locks.darkness
    if locks.subject.hair.texture != "straight":
        locks.stroke(rank < 0.6, 0.022, 0 * WHITE)
        locks.stroke(1 - rank < 0.9 - 0.65 * dark + 0.5 * locks.shine, 0.012, WHITE)
        return
    for layer in np.arange(0, 0.8, 0.1):
        chosen = (rank >= layer) & (rank < layer + 0.1)
        locks.stroke(chosen, 0.056, WHITE)
        for some, width in ((~lit, 0.003 + 0.0085 * dark), (lit, 0.003 + 0.004 * dark)):
            locks.strands(chosen & some, np.linspace(-0.021, 0.021, 4), width, 0 * WHITE, 1)


def _marker(locks: _Locks) -> None:
    """Broad see-through passes, gaps of paper in the shine, and a fine pen over them."""
    pen, rank = locks.pen, locks.rank
    centres, axes = locks.curves[:, 4], (locks.curves[:, 7] - locks.curves[:, 1]) / 1.7
    for chosen, colour, opacity, width in (
        ((rank < 0.4) & (locks.shine < 0.5), toned(locks.colour, -0.7), 0.4, 0.024),
        ((rank > 0.6) & (locks.shine > 0.3), locks.gleam, 0.5, 0.016),
    ):
        colours, widths = np.tile(colour, (chosen.sum(), 1)), width * locks.size[chosen, 0]
        pen.canvas.stamp(
            chisels(), centres[chosen], axes[chosen], widths, colours, opacity, locks.head
        )
    locks.stroke((rank < 0.35) & (locks.shine > 0.6), 0.009, WHITE, 0.8, trim=1)
    ink = pen.ink(locks.colour)
    locks.strands((rank > 0.4) & (rank < 0.56), np.array([-0.007, 0.007]), 0.005, ink, 0.9)


def _airbrush(locks: _Locks) -> None:
    """Soft bands of gloss, with a few fine hairs in them."""
    if locks.subject.hair.texture != "straight":
        draw_hair(locks.pen, locks.subject, locks.head)
    rank, shine = locks.rank, locks.shine
    for width in (0.07, 0.045, 0.02):
        locks.stroke(rank < 0.16, width, toned(locks.colour, -0.8), 0.12)
        locks.stroke((rank > 0.6) & (shine > 0.35), 0.7 * width, locks.gleam, 0.13, trim=1)
    locks.strands(rank < 0.5 * shine, np.array([-0.006, 0.007]), 0.003, locks.gleam, 0.5)


def _paint(locks: _Locks) -> None:
    """Dabs along the locks, dark ones first. They spill over the silhouette."""
    pen, under, count = locks.pen, locks.under, len(locks.curves)
    if locks.subject.hair.texture != "straight":
        draw_hair(pen, locks.subject, locks.head)
    roots = under.subject.geometry.locks.mean(1)
    tone = (
        (0.22 - 0.17 * luma(locks.colour)) * locks.rng.normal(size=count) + 0.3 * locks.shine - 0.08
    )
    hues = 0.045 * locks.rng.normal(size=(count, 1)) * np.array([1, 0, -1.4])
    colours = (under.colour(roots) + 0.05) * np.exp(tone[:, None] * SHADOW_RATES + hues) - 0.05
    colours[::6] += 0.6 * pen["tinge"] * (lent_colour(pen.dials, "drape") - colours[::6])
    chosen = np.flatnonzero(
        (locks.rank < 0.3 + 0.4 * pen["brush"]) & (locks.subject.hair.fringe == 0)
    )
    chosen = chosen[tone[chosen].argsort()]
    curves, widths = locks.curves[chosen], 0.019 * locks.size[chosen, 0]
    axes = (curves[:, -1] - curves[:, 0]) / 1.9
    dab(pen.canvas, curves[:, 4], axes, widths, colours[chosen], 0.3 + 0.6 * pen["brush"])
    locks.stroke((locks.rank > 0.7) & (locks.subject.hair.fringe > 0), 0.022, locks.colour, 0.7)
    locks.stroke(locks.rank > 1 - 0.25 * locks.shine, 0.01, locks.gleam, 0.7, trim=1)


_WAYS: dict[Manner, Callable[[_Locks], None]] = {
    Manner.CARTOON: _cartoon,
    Manner.BRUSH_PEN: _brush_pen,
    Manner.PENCIL: _pencil,
    Manner.ENGRAVING: _engraved,
    Manner.MARKER: _marker,
    Manner.AIRBRUSH: _airbrush,
    Manner.PAINT: _paint,
}
