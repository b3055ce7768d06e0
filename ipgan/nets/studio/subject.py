"""All that is known of one person's looks, in a form that can be drawn. Lengths are crop units."""

from __future__ import annotations

from dataclasses import dataclass, fields

import numpy as np

from ...vector.canvas import Colour
from ...vector.curves import Carry, Curve, Values


@dataclass(frozen=True)
class Geometry:
    """Every curve that the warp moves. Pairs give the picture's left side first."""

    mesh: Curve
    head: Curve
    """The silhouette of face, hair and hat, clockwise."""
    face: Curve
    hat: Curve
    """Empty if there is none, as may be the next."""
    back_hair: Curve
    """Long hair behind the neck."""
    first_patch: Curve
    second_patch: Curve
    """Where the hat has its other two colours."""
    hat_folds: Curve
    person: Curve
    """The silhouette with the photo's own neck and shoulders."""
    ears: Curve
    """[2, 3]: where each is joined at the top and the bottom, and the middle of its rim."""
    brows: Curve
    """[2, 5]: the middle line of each, from its inner end."""
    folds: Curve
    """[F, 7]: creases and wrinkles, in the order of `analysis.marks.FOLDS` for each side."""
    lenses: Curve
    """[2, P]: the rims of glasses, each from its outer side and over its top."""
    locks: Curve
    """[N, P]: lines along the hair, in a random order."""
    whiskers: Curve
    """[N, 3]"""

    def carried(self, carry: Carry) -> Geometry:
        """The same, with every point moved by `carry`."""
        curves = [getattr(self, field.name) for field in fields(self)]
        moved = carry(np.concatenate([curve.ravel() for curve in curves]))
        parts = np.split(moved, np.cumsum([curve.size for curve in curves[:-1]]))
        return Geometry(*(part.reshape(c.shape) for part, c in zip(parts, curves, strict=True)))


@dataclass(frozen=True)
class Palette:
    skin: Colour
    neck: Colour
    """The skin's, unless a headscarf goes round it."""
    hair: Colour
    brows: Colour
    beard: Colour
    lips: Colour
    iris: Colour
    frames: Colour
    hat: Colour
    first_patch: Colour
    second_patch: Colour
    clothes: Colour
    shirt: Colour
    """What shows under a jacket."""
    tie: Colour | None


@dataclass(frozen=True)
class Hair:
    """Each array has a value for each of `Geometry.locks`."""

    shine: Values
    """How much light falls there, from 0 to 1."""
    fringe: np.ndarray
    """True where a lock lies along the face."""
    depth: Values
    """How thick the hair is there."""
    texture: str
    """Straight, curly or coily, in lower case. Each lock of coily hair is a single point."""
    length: float
    """From 0, for cropped hair, to 1."""


@dataclass(frozen=True)
class Expression:
    gaze: complex
    """The irises' offset from the middle of the eyes, in widths of an eye."""
    teeth: float
    """How much of the open mouth, from the top, the upper teeth fill."""
    lower_teeth: bool
    tooth_gap: bool


@dataclass(frozen=True)
class Subject:
    geometry: Geometry
    palette: Palette
    hair: Hair
    expression: Expression
    attributes: dict[str, float]
    """The chance of each of `parts.ATTRIBUTES`."""
    yaw: float
    """In radians, positive when the face points to the picture's right."""
    profile: bool
    """Whether the far side of the face is hidden."""
    ears_seen: tuple[bool, bool]
    brows_seen: Values
    brow_width: float
    fold_depths: Values
    """How plain each of `Geometry.folds` is, from 0 to 1; negative where it is hidden."""
    neckline: float
    """How far under the chin the clothes begin."""
    monochrome: bool
    seed: int
    """The same for the same face, so that what is left to chance is repeatable."""

    def shows(self, side: int) -> bool:
        """Whether the eye on the picture's left (-1) or right (1) can be seen."""
        return not (self.profile and side * self.yaw > 0)

    def has(self, attribute: str) -> bool:
        return self.attributes[attribute] > 0.5
