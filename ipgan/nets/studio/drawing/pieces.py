"""Paints, shades and inks the pieces of a body. Lengths are in the units of its file."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
from matplotlib.path import Path

from ....vector.canvas import Colour, path_of
from ....vector.curves import Carry, Curve
from ...figures import Box, box_of
from ..bodies.files import Piece
from ..bodies.shapes import joined
from ..colour import WHITE, luma, mix
from .pen import Pen, toned

SHADE = np.array([0.13, 0.09, 0.26])
"""What the shadows of everything but skin lean to."""
CAST = 0.7 + 1.7j
"""How far a piece's shadow falls on what is behind it."""
_TO_LIGHT = -0.86 - 0.5j
_LEAST_ROUND, _LEAST_CASTING, _MOST_ROUND = 0.8, 1.9, 8
"""Depths: below which a piece has no shading, and no shadow, and past which shading stays."""
_PALEST_LIT = 0.85
"""A lighter piece would not show a rim of light."""


class PieceDrawing:
    """Draws pieces from the back to the front, each with its shadow on those before it."""

    def __init__(self, colours: Mapping[str, Colour], place: Carry, unit: float) -> None:
        """`place` takes a piece onto the canvas, where one of its units is `unit` long."""
        self._colours, self._place, self._unit = colours, place, unit
        self._laid: list[tuple[Curve, Box]] = []

    def draw(self, pen: Pen, piece: Piece) -> None:
        canvas, colour, place, unit = (
            pen.canvas,
            self._colours[piece.paint],
            self._place,
            self._unit,
        )
        loops = [place(loop) for loop in piece.loops]
        outline = joined(loops)
        within, dark = path_of(outline), _shadow(colour, piece.paint)
        if piece.opacity == 1 and piece.depth > _LEAST_CASTING:
            self._cast(pen, piece, loops)
        canvas.fill(outline, colour, piece.opacity)
        for paint, patch in piece.patches:
            canvas.fill(place(patch), self._colours[paint], clip=within)
        if piece.depth > _LEAST_ROUND:
            self._round(pen, piece, loops, dark, within)
        for shadow in piece.shadows:
            canvas.fill(place(shadow), dark, 0.3, within)
        if piece.folds.size:
            folds = place(piece.folds)
            canvas.stroke(folds + unit * (0.5 + 0.8j), 2.4 * unit, dark, 0.26, within)
            pen.line(folds, colour, 0.7, 0.85, within)
        if piece.shines.size:
            canvas.stroke(place(piece.shines), 1.7 * unit, WHITE, 0.55, within)
        if piece.lines.size:
            pen.line(place(piece.lines), colour, 0.85, clip=within)
        for loop, edge in zip(loops, piece.edges, strict=True) if piece.weight else ():
            if pen["outline"]:
                pen.outline(loop, colour, 0.9 * piece.weight * edge)
            else:  # Without ink, a darker edge is all that parts one finger from the next.
                canvas.outline(loop, 0.6 * unit * piece.weight * edge, mix(colour, dark, 0.6), 0.8)

    def _round(
        self, pen: Pen, piece: Piece, loops: list[Curve], dark: Colour, within: Path
    ) -> None:
        """Shade down the side away from the light, and a rim of light down the other."""
        colour, thick = self._colours[piece.paint], piece.depth > _LEAST_CASTING
        step = min(piece.depth, _MOST_ROUND) * self._unit * _TO_LIGHT
        shares, opacity = ((0.35, 0.7, 1.1), 0.125) if thick and not pen.flat else ((0.7,), 0.3)
        for share in shares:
            crescent = _crescent(piece, loops, share * step)
            pen.canvas.fill(crescent, dark, opacity * piece.opacity, within)
        if thick and luma(colour) < _PALEST_LIT:
            light = mix(toned(colour, 0.5), WHITE, 0.35)
            pen.canvas.fill(_crescent(piece, loops, -0.42 * step), light, 0.3, within)

    def _cast(self, pen: Pen, piece: Piece, loops: list[Curve]) -> None:
        outline = joined(loops)
        left, top, right, bottom = own = box_of(outline)
        under = [
            other
            for other, box in self._laid
            if box[0] < right and box[2] > left and box[1] < bottom and box[3] > top
        ]
        if under:
            shadow = joined(_shifted(piece, loops, CAST * self._unit))
            pen.canvas.fill(shadow, SHADE, 0.2, path_of(joined(under)))
        self._laid.append((outline, own))


def _shadow(colour: Colour, paint: str) -> Colour:
    return toned(colour, -0.9) if paint.startswith("skin") else mix(0.45 * colour, SHADE, 0.35)


def _shifted(piece: Piece, loops: list[Curve], step: complex) -> list[Curve]:
    """`loops` moved by `step`, but for where the piece is open to the next."""
    return [loop + step * edge for loop, edge in zip(loops, piece.edges, strict=True)]


def _crescent(piece: Piece, loops: list[Curve], step: complex) -> Curve:
    """Within the piece, this fills what it leaves bare when it is moved by `step`."""
    return joined([*loops, *(loop[::-1] for loop in _shifted(piece, loops, step))])
