"""One person, measured so that they can be drawn at any place and size.

Lengths are faces: the `head_size` of the model. Points are x + iy, from between the eyes.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageChops

from ..portrait import Portrait
from ..render import painting, shaping
from ..render.shaping import Shape
from ..settings import Settings
from ..vector.curves import Curve, as_curve

_PROBE = 256
_UNNAMED_FACE, _UNNAMED_CHIN = 0.9, 0.9
"""A face in crop units, and the chin in faces, where the control points have no meanings."""
_SLACK = 0.12
"""How far past its measured outline a figure is drawn."""
_FADE = 0.4
_SHOULDER = 1.7
"""A bust's shoulders, which may lie outside its own picture, reach no further than this."""


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def around(cls, points: Curve) -> Box:
        x, y = points.real, points.imag
        return cls(float(x.min()), float(y.min()), float(x.max()), float(y.max()))

    @property
    def size(self) -> complex:
        return complex(self.right - self.left, self.bottom - self.top)

    @property
    def centre(self) -> complex:
        return complex(self.left + self.right, self.top + self.bottom) / 2

    def placed(self, origin: complex, scale: float = 1) -> Box:
        return Box.around(origin + scale * (np.array(self[::2]) + 1j * np.array(self[1::2])))

    def within(self, other: Box) -> Box:
        return Box(*map(max, self[:2], other[:2]), *map(min, self[2:], other[2:]))


@dataclass(frozen=True, eq=False)
class Cutout:
    portrait: Portrait
    settings: Settings
    shape: Shape
    eyes: complex
    """In the warped crop's coordinates."""
    face: float
    """The length of one face there."""
    chin: float
    silhouette: Curve
    """Points all over the figure, as its own square picture shows it."""
    whole: bool
    """Whether that picture shows all of it. A bust runs off the bottom."""

    @classmethod
    def of(cls, portrait: Portrait, settings: Settings) -> Cutout:
        shape, named = shaping.shape(portrait, settings), portrait.model.named_points
        shift = complex(*shape.shift.tolist())
        if named:
            carry = partial(shaping.into_picture, shape)
            found = portrait.model.figure(portrait.content, shaping.outfit(settings, shape), carry)
            eyes, face = complex(*found.eyes) / shape.zoom + shift, found.head_size / shape.zoom
            chin = (found.face[3] - found.eyes[1]) / found.head_size
        else:
            eyes = complex(as_curve(portrait.model.frame.five[:2]).mean())
            face, chin = _UNNAMED_FACE, _UNNAMED_CHIN
        cut_out = settings.updated({"backdrop": "transparent"})
        opaque = np.asarray(painting.picture(portrait, cut_out, shape, _PROBE))[..., 3] > 64
        rows, columns = np.nonzero(opaque if opaque.any() else ~opaque)
        pixels = (columns + 0.5 + 1j * (rows + 0.5)) * 2 / _PROBE - (1 + 1j)
        silhouette = (pixels / shape.zoom + shift - eyes) / face
        whole = not named or shape.stance is not None
        return cls(portrait, settings, shape, eyes, face, chin, silhouette, whole)

    @property
    def box(self) -> Box:
        return Box.around(self.silhouette)

    @property
    def head(self) -> Box:
        """All that lies above the chin."""
        return Box.around(self.silhouette[self.silhouette.imag <= self.chin])

    def framed(self, eyes: complex, scale: float, side: int) -> Shape:
        """The warp in a picture of `side` pixels, with `eyes` at that pixel and `scale` a face."""
        pixel = self.face / scale
        centre = self.eyes + (side * (0.5 + 0.5j) - eyes) * pixel
        return shaping.framed(self.shape, self.settings.dragged, centre, side / 2 * pixel)

    def layer(self, eyes: complex, scale: float, view: Box) -> tuple[Image.Image, complex]:
        """As much as shows in the pixels `view`, as RGBA; and where its top left corner goes."""
        left, top, right, bottom = self.box
        if not self.whole:
            left, right, bottom = min(left, -_SHOULDER), max(right, _SHOULDER), 1e3
        slack = _SLACK if self.portrait.model.named_points else 0
        reach = Box(left - slack, top - slack, right + slack, bottom + slack)
        shown = reach.placed(eyes, scale).within(view)
        image, corner = self.picture(eyes, scale, shown, "transparent")
        if not self.whole:
            _fade_out(image, round(eyes.imag + self.chin * scale - corner.imag), _FADE * scale)
        return image, corner

    def picture(
        self, eyes: complex, scale: float, view: Box, backdrop: str
    ) -> tuple[Image.Image, complex]:
        """The pixels `view`, on `backdrop`; and where their top left corner goes."""
        left, top, right, bottom = map(round, view)
        width, height = max(right - left, 1), max(bottom - top, 1)
        side = max(width, height)
        x, y = (side - width) // 2, (side - height) // 2
        shape = self.framed(eyes - complex(left - x, top - y), scale, side)
        settings = self.settings.updated({"backdrop": backdrop})
        square = painting.picture(self.portrait, settings, shape, side)
        return square.crop((x, y, x + width, y + height)), complex(left, top)


def _fade_out(bust: Image.Image, chin: int, length: float) -> None:
    """Let a bust that ends above the bottom of its picture melt away, below the row `chin`."""
    alpha = bust.getchannel("A")
    end = (alpha.getbbox() or (0, 0, 0, 0))[3]
    if chin < end < bust.height:
        share = np.clip((end - np.arange(bust.height)) / min(length, end - chin), 0, 1)
        ramp = Image.fromarray((255 * share**2 * (3 - 2 * share)).astype(np.uint8)[:, None])
        bust.putalpha(ImageChops.multiply(alpha, ramp.resize(bust.size, Image.Resampling.NEAREST)))
