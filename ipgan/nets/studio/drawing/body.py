"""A whole body, from its file, shaded and inked as the head is."""

from __future__ import annotations

import numpy as np
from matplotlib.path import Path

from ....settings import OWN
from ....vector.canvas import Colour, path_of
from ....vector.curves import Carry, Curve, as_pairs, circle, through
from ...figures import Box, Outfit, Stance, box_of
from ..bodies.builds import build_of
from ..bodies.files import Piece
from ..bodies.fitting import body_of, hat_placing
from ..bodies.paints import Paints
from ..bodies.shapes import joined
from ..colour import WHITE, luma, mix
from ..controller import HEAD
from ..subject import Subject
from .neck import with_nape
from .pen import Pen, toned

_TO_LIGHT = -0.86 - 0.5j
_SHADE = np.array([0.13, 0.09, 0.26])
"""What the shadows of everything but skin lean to."""
_NECK = (8.6 - 34j, 8.2 - 14j, 8.0 - 7j, 9.6 - 1.5j, 14 + 3j)
"""Its right side. Lengths here are in the units of a body's file."""
_CHEST = (13 + 20j, -13 + 20j)
_COLLAR_TOP = -6
_CAST = 0.7 + 1.7j
"""How far a piece's shadow falls on those behind it."""
_LEAST_ROUND, _LEAST_CASTING = 0.8, 1.9
"""The depths below which a piece has no shading, and no shadow."""
_PULL_REACH = 22
"""How far around it a dragged point of the neck or shoulders takes the body along."""


class BodyDrawing:
    """Call `behind_head` before the head is drawn, and `before_head` after it."""

    def __init__(
        self, pen: Pen, subject: Subject, outfit: Outfit, stance: Stance, handles: Curve
    ) -> None:
        """`subject` is in the picture, as are `stance` and `handles`, the control points."""
        self._pen, self._subject, self._stance = pen, subject, stance
        self._body = body_of(subject, outfit.body, outfit.build)
        self._build = build_of(subject, outfit.build)
        chosen = outfit.clothes != OWN
        self._paints = Paints(subject, outfit.clothes if chosen else self._body.clothes)
        pulls = (handles - stance.rest)[HEAD:]
        dragged = np.abs(pulls) > 0.1 * stance.unit
        self._pulls = stance.rest[HEAD:][dragged], pulls[dragged]
        self._laid: list[tuple[Curve, Box]] = []
        # Hair hangs behind the shoulders, where it hides none of the small body. A beard or a
        # headscarf lies over them.
        geometry, collar = subject.geometry, stance.neck.imag + _COLLAR_TOP * stance.unit
        self._covered = (np.append(geometry.face, geometry.hat).imag > collar).any()

    def behind_head(self) -> None:
        self._floor()
        self._layer("back", self._place)
        if len(hair := self._subject.geometry.back_hair):
            self._pen.canvas.fill(hair, toned(self._subject.palette.hair, -0.55))
        if self._covered or not len(hair):
            self._neck(None)
        if self._covered:
            self._layer("body", self._place)

    def before_head(self) -> None:
        geometry = self._subject.geometry
        if not self._covered:
            if len(geometry.back_hair):
                self._neck(geometry.face)
            self._layer("body", self._place)
        self._layer("front", self._place)
        self._laid = []
        self._remember(geometry.head)
        self._layer("hat", hat_placing(geometry.mesh, geometry.head))

    def _place(self, points: Curve) -> Curve:
        points = self._stance.neck + self._stance.unit * points
        places, pulls = self._pulls
        if not len(pulls):
            return points
        reach = _PULL_REACH * self._stance.unit
        nearness = np.exp(-((np.abs(points[..., None] - places) / reach) ** 2))
        return points + (nearness * pulls).sum(-1) / np.maximum(nearness.sum(-1), 1)

    def _floor(self) -> None:
        left, right = self._body.floor
        ring = circle(0, 1, 48)
        ring = (right - left) / 2 * ring.real + 5.5j * ring.imag
        for share in (1.0,) if self._flat else (1.0, 0.86, 0.7):
            shadow = self._place((left + right) / 2 + share * ring)
            self._pen.canvas.fill(shadow, _SHADE, 0.2 if self._flat else 0.08)

    def _neck(self, face: Curve | None) -> None:
        """With `face`, the head is there already, and the neck goes over its hair."""
        pen, subject, skin = self._pen, self._subject, self._subject.palette.neck
        side = through(_NECK, 24)
        sides = np.stack([side, -side.conj()])
        sides = with_nape(self._place(self._build.moved(sides)), subject, pen.scale)
        chest = self._place(self._build.moved(np.array(_CHEST)))
        neck = np.concatenate([sides[0], chest, sides[1, ::-1]])
        clear = None
        if face is not None:
            clear = path_of(joined([circle(0, 4, 4)[::-1], face]))
        pen.canvas.fill(neck, skin, clip=clear)
        jaw = subject.geometry.face
        cast = joined([jaw + self._stance.unit * (1.2 + 5.5j), jaw[::-1]])
        pen.canvas.fill(cast, toned(skin, -0.36), 0.75, path_of(neck))
        pen.line(sides, skin, 1.15, clip=clear, peak=0.6)
        if face is not None:
            pen.line(face, skin, 1.3, clip=path_of(neck))

    @property
    def _flat(self) -> bool:
        return self._pen["flat"] > 0.7

    def _layer(self, layer: str, place: Carry) -> None:
        for piece in self._body.pieces:
            if piece.layer == layer and (not piece.joined or self._hidden(piece)):
                self._piece(piece, place)

    def _hidden(self, piece: Piece) -> bool:
        """Whether the head was drawn over any of it."""
        if not self._covered:
            return False
        points = as_pairs(self._place(piece.loops[0][::8]))
        return bool(path_of(self._subject.geometry.head).contains_points(points).any())

    def _piece(self, piece: Piece, place: Carry) -> None:
        pen, colour, unit = self._pen, self._paints[piece.paint], self._stance.unit
        loops = [place(loop) for loop in piece.loops]
        outline = joined(loops)
        within, dark = path_of(outline), _shadow(colour, piece.paint)
        if piece.depth > _LEAST_CASTING:
            self._cast(piece, loops)
        pen.canvas.fill(outline, colour, piece.opacity)
        for paint, patch in piece.patches:
            pen.canvas.fill(place(patch), self._paints[paint], clip=within)
        if piece.depth > _LEAST_ROUND:
            self._round(piece, loops, colour, dark, within)
        for shadow in piece.shadows:
            pen.canvas.fill(place(shadow), dark, 0.3, within)
        if piece.folds.size:
            folds = place(piece.folds)
            pen.canvas.stroke(folds + unit * (0.5 + 0.8j), 2.4 * unit, dark, 0.26, within)
            pen.line(folds, colour, 0.7, 0.85, within)
        if piece.shines.size:
            pen.canvas.stroke(place(piece.shines), 1.7 * unit, WHITE, 0.55, within)
        if piece.lines.size:
            pen.line(place(piece.lines), colour, 0.85, clip=within)
        if piece.weight:
            for loop, edge in zip(loops, piece.edges, strict=True):
                pen.outline(loop, colour, 0.9 * piece.weight * edge)
        if piece.opacity == 1 and piece.depth > _LEAST_CASTING:
            self._remember(outline)

    def _round(
        self, piece: Piece, loops: list[Curve], colour: Colour, dark: Colour, within: Path
    ) -> None:
        """Shade down the side away from the light, and a rim of light down the other."""
        canvas, step = self._pen.canvas, min(piece.depth, 8) * self._stance.unit * _TO_LIGHT
        soft = not self._flat and piece.depth > _LEAST_CASTING
        for share in (0.35, 0.7, 1.1) if soft else (0.7,):
            opacity = piece.opacity * (0.125 if soft else 0.3)
            canvas.fill(_crescent(piece, loops, share * step), dark, opacity, within)
        if piece.depth > _LEAST_CASTING and luma(colour) < 0.85:
            light = mix(toned(colour, 0.5), WHITE, 0.35)
            canvas.fill(_crescent(piece, loops, -0.42 * step), light, 0.3, within)

    def _cast(self, piece: Piece, loops: list[Curve]) -> None:
        left, top, right, bottom = box_of(np.concatenate(loops))
        under = [
            outline
            for outline, box in self._laid
            if box[0] < right and box[2] > left and box[1] < bottom and box[3] > top
        ]
        if under and piece.opacity == 1:
            shadow = joined(_shifted(piece, loops, _CAST * self._stance.unit))
            self._pen.canvas.fill(shadow, _SHADE, 0.2, path_of(joined(under)))

    def _remember(self, outline: Curve) -> None:
        self._laid.append((outline, box_of(outline)))


def _shadow(colour: Colour, paint: str) -> Colour:
    return toned(colour, -0.9) if paint.startswith("skin") else mix(0.45 * colour, _SHADE, 0.35)


def _shifted(piece: Piece, loops: list[Curve], step: complex) -> list[Curve]:
    """`loops` moved by `step`, but for where the piece is open to the next."""
    return [loop + step * edge for loop, edge in zip(loops, piece.edges, strict=True)]


def _crescent(piece: Piece, loops: list[Curve], step: complex) -> Curve:
    """Within the piece, this fills what it leaves bare when it is moved by `step`."""
    return joined([*loops, *(loop[::-1] for loop in _shifted(piece, loops, step))])
