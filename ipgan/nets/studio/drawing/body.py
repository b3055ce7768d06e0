"""Puts a whole body and a head together. Lengths are in the units of the body's file."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ....settings import OWN
from ....vector.canvas import Canvas, path_of
from ....vector.curves import Curve, as_pairs, circle, through
from ...figures import Outfit, Stance
from ..bodies.builds import build_of
from ..bodies.files import LAYERS, Body
from ..bodies.fitting import FLOOR_DEPTH, body_of, hat_place
from ..bodies.paints import Paints
from ..bodies.shapes import joined
from ..controller import HEAD
from ..subject import Subject
from .neck import with_nape
from .pen import Pen, toned
from .pieces import CAST, SHADE, PieceDrawing

_NECK = (8.8 - 34j, 8.4 - 14j, 8.1 - 7j, 9.6 - 1.5j, 14 + 3j)
"""Its right side."""
_CHEST = (13 + 20j, -13 + 20j)
_COLLAR_TOP = -6
_PULL_REACH, _LEAST_PULL = 22, 0.5
"""How far around it a dragged point of the neck or shoulders takes the body along."""
_CROP_UNIT = 74
"""About how long the head's crop unit is, from which the pen takes its widths."""
_SHEET = 128
"""A body is inked at this many units to one of its canvas, about as large as it is shown."""


@dataclass(frozen=True)
class _Inking:
    """All that a body's marks depend on. Where it stands is not, so a new warp reuses them."""

    body: Body
    size: float
    colours: tuple[tuple[str, tuple[float, ...]], ...]
    dials: tuple[tuple[str, float], ...]
    ink: tuple[float, ...]
    pulls: tuple[tuple[complex, complex], ...]
    """Where each dragged point was, and its move."""
    hidden: frozenset[int]
    """The joined hands that the head is drawn over, which are drawn again."""


class BodyDrawing:
    """Call `behind_head` before the head is drawn, and `before_head` after it."""

    def __init__(
        self, pen: Pen, subject: Subject, outfit: Outfit, stance: Stance, handles: Curve
    ) -> None:
        """`subject` is in the picture, as are `stance` and `handles`, the control points."""
        self._pen, self._subject, self._stance = pen, subject, stance
        self._body = body = body_of(subject, outfit.body, outfit.build)
        self._build = build_of(subject, outfit.build)
        rest, landed = ((p[HEAD:] - stance.neck) / stance.unit for p in (stance.rest, handles))
        pulls = zip(rest.tolist(), (landed - rest).tolist(), strict=True)
        self._pulls = tuple((at, move) for at, move in pulls if abs(move) > _LEAST_PULL)
        # Hair hangs behind the shoulders, where it hides none of the small body. A beard or a
        # headscarf lies over them.
        geometry, collar = subject.geometry, stance.neck.imag + _COLLAR_TOP * stance.unit
        self._covered = (np.append(geometry.face, geometry.hat).imag > collar).any()
        paints = Paints(subject, body.clothes if outfit.clothes == OWN else outfit.clothes)
        self._layers = _inked(
            _Inking(
                body=body,
                size=self._build.size,
                colours=tuple((paint, tuple(paints[paint])) for paint in body.paints),
                dials=tuple(pen.dials.items()),
                ink=tuple(pen.colour),
                pulls=self._pulls,
                hidden=self._hidden_hands() if self._covered else frozenset(),
            )
        )

    def behind_head(self) -> None:
        self._lay("back")
        if len(hair := self._subject.geometry.back_hair):
            self._pen.canvas.fill(hair, toned(self._subject.palette.hair, -0.55))
        if self._covered or not len(hair):
            self._neck(None)
        if self._covered:
            self._lay("body")

    def before_head(self) -> None:
        geometry, canvas = self._subject.geometry, self._pen.canvas
        if not self._covered:
            if len(geometry.back_hair):
                self._neck(geometry.face)
            self._lay("body")
        self._lay("front")
        if hat := self._body.loops("hat"):
            brim, axis = hat_place(geometry.mesh, geometry.head)
            canvas.fill(brim + axis * (joined(hat) + CAST), SHADE, 0.22, path_of(geometry.head))
            canvas.inset(self._layers["hat"], brim, axis * _SHEET)

    def _lay(self, layer: str) -> None:
        self._pen.canvas.inset(self._layers[layer], self._stance.neck, self._stance.unit * _SHEET)

    def _place(self, points: Curve) -> Curve:
        return self._stance.neck + self._stance.unit * _pulled(points, self._pulls)

    def _hidden_hands(self) -> frozenset[int]:
        head = path_of(self._subject.geometry.head[::4])
        return frozenset(
            index
            for index, piece in enumerate(self._body.pieces)
            if piece.joined
            and head.contains_points(as_pairs(self._place(piece.loops[0][::8]))).any()
        )

    def _neck(self, face: Curve | None) -> None:
        """With `face`, the head is there already, and the neck goes over its hair."""
        pen, subject, colour = self._pen, self._subject, self._subject.palette.neck
        side = through(_NECK, 24)
        sides = self._place(self._build.moved(np.stack([side, -side.conj()])))
        clear = None
        if face is None:
            sides = with_nape(sides, subject, pen.scale)
        else:
            clear = path_of(joined([circle(0, 4, 4)[::-1], face]))
        chest = self._place(self._build.moved(np.array(_CHEST)))
        neck = np.concatenate([sides[0], chest, sides[1, ::-1]])
        pen.canvas.fill(neck, colour, clip=clear)
        jaw = subject.geometry.face if face is not None else subject.geometry.head
        cast = joined([jaw + self._stance.unit * (1.2 + 5j), jaw[::-1]])
        pen.canvas.fill(cast, toned(colour, -0.36), 0.75, path_of(neck))
        if pen["outline"]:
            pen.line(sides, colour, 1.15, clip=clear, peak=0.6)
            if face is not None:
                pen.line(face, subject.palette.skin, 1.3, clip=path_of(neck))


@lru_cache(maxsize=24)
def _inked(inking: _Inking) -> dict[str, Canvas]:
    """A canvas for each of the body's layers."""
    dials, ink, body = dict(inking.dials), np.array(inking.ink), inking.body
    colours = {paint: np.array(colour) for paint, colour in inking.colours}
    # A hat keeps to the head's size and place.
    worn = PieceDrawing(colours, lambda p: _pulled(p, inking.pulls) / _SHEET, 1 / _SHEET)
    hat = PieceDrawing(colours, lambda p: p / _SHEET, 1 / _SHEET)
    layers = {layer: Canvas() for layer in LAYERS}
    for layer, canvas in layers.items():
        drawing, size = (hat, 1.0) if layer == "hat" else (worn, inking.size)
        pen = Pen(canvas, dials, ink, _CROP_UNIT / size / _SHEET)
        if layer == "back":
            _floor(pen, body.floor)
        for index, piece in enumerate(body.pieces):
            if piece.layer == layer and (not piece.joined or index in inking.hidden):
                drawing.draw(pen, piece)
    return layers


def _floor(pen: Pen, ends: Curve) -> None:
    ring = circle(0, 1, 48)
    ring = (ends[1] - ends[0]) / 2 * ring.real + 1j * FLOOR_DEPTH * ring.imag
    shares, opacity = ((1.0,), 0.2) if pen.flat else ((1.0, 0.86, 0.7), 0.08)
    for share in shares:
        pen.canvas.fill((ends.mean() + share * ring) / _SHEET, SHADE, opacity)


def _pulled(points: Curve, pulls: tuple[tuple[complex, complex], ...]) -> Curve:
    if not pulls:
        return points
    places, moves = np.array(pulls).T
    nearness = np.exp(-((np.abs(points[..., None] - places) / _PULL_REACH) ** 2))
    return points + (nearness * moves).sum(-1) / np.maximum(nearness.sum(-1), 1)
