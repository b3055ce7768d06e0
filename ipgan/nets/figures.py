"""Where a drawn figure and its parts are. Points are complex numbers, x + iy with y down."""

from __future__ import annotations

from dataclasses import dataclass, replace

from ..settings import AUTO, BUST, OWN
from ..vector.curves import Curve

Box = tuple[float, float, float, float]
"""Left, top, right and bottom."""


@dataclass(frozen=True)
class Stance:
    """Where a body stands under its head."""

    neck: complex
    """The origin of the body's file."""
    unit: float
    """The length of one unit of that file."""
    corners: Curve
    """The top left and the bottom right of the whole figure."""
    rest: Curve
    """The control points before any was dragged."""

    def framed(self, zoom: float, shift: complex) -> Stance:
        """The same in the picture of a camera."""
        return replace(
            self,
            neck=(self.neck - shift) * zoom,
            unit=self.unit * zoom,
            corners=(self.corners - shift) * zoom,
            rest=(self.rest - shift) * zoom,
        )


@dataclass(frozen=True)
class Outfit:
    """The settings `body`, `clothes` and `build`, with the `stance` of any body but the bust."""

    body: str = BUST
    clothes: str = OWN
    build: str = AUTO
    stance: Stance | None = None


@dataclass(frozen=True)
class Figure:
    """A drawn person's measures, in picture coordinates: (x, y) from -1 to 1, with y down."""

    head: Box
    """With all its hair, and without a hat that belongs to the body."""
    face: Box
    head_size: float
    """A length that hair hardly changes, about the face's width. Match it between people."""
    eyes: tuple[float, float]
    """The point between the eyes."""
    feet: tuple[float, float] | None
    """The point of the floor that the body stands on. A bust has none."""
    bounds: Box
    """Of everything drawn. A bust's runs to the bottom of the picture."""


def box_of(points: Curve) -> Box:
    x, y = points.real, points.imag
    return float(x.min()), float(y.min()), float(x.max()), float(y.max())
