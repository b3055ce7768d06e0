"""A finished picture, with the geometry behind it."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from .geometry.lattice import lattice
from .nets.base import Model
from .nets.devices import inference
from .nets.figures import Figure
from .portrait import Portrait
from .render import painting, shaping
from .render.overlays import draw_overlay
from .render.shaping import Shape
from .settings import MAX_EDIT_LENGTH, Edit, Range, Settings

Array = NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class Caricature:
    """What `Caricaturist.draw` returns. Coordinates are (x, y) from -1 to 1, with y down.

    Crop coordinates span the aligned crop of the photo; picture coordinates span `image`.
    """

    image: Image.Image
    """RGB, or RGBA on a transparent backdrop."""
    settings: Settings
    portrait: Portrait
    _shape: Shape = field(repr=False)

    @property
    def model(self) -> Model:
        return self.portrait.model

    @property
    def points(self) -> Array:
        """The control points [K, 2], in crop coordinates."""
        return self._shape.points.numpy().copy()

    @property
    def displacements(self) -> Array:
        """The move [K, 2] asked of each point: α times the controller's, plus the edits."""
        return self._shape.displacements.numpy().copy()

    @property
    def zoom(self) -> float:
        """With `shift`, the camera: picture = (warped crop - shift) * zoom."""
        return self._shape.zoom

    @property
    def shift(self) -> Array:
        return self._shape.shift.numpy().copy()

    @property
    def origins(self) -> Array:
        """Where each point was, in picture coordinates."""
        return (self.points - self.shift) * self.zoom

    @property
    def handles(self) -> Array:
        """Where each point landed, in picture coordinates. A move that would fold is eased."""
        return (self._shape.landed.numpy() - self.shift) * self.zoom

    @property
    def grid(self) -> Array:
        """[n, n, 2]: the crop coordinates shown by a lattice that spans the picture."""
        return self._shape.grid.numpy().copy()

    @property
    @inference
    def figure(self) -> Figure:
        """Where the head, the eyes and the feet are, in picture coordinates."""
        outfit = shaping.outfit(self.settings, self._shape)
        carry = partial(shaping.into_picture, self._shape)
        return self.model.figure(self.portrait.content, outfit, carry)

    def dragged(self, index: int, to: tuple[float, float]) -> tuple[Edit, ...]:
        """The `edits` setting that also pulls point `index` to the picture coordinates `to`."""
        index = int(Range(0, len(self.points) - 1, 1, "").check("The point", index))
        target = np.array([Range(-2, 2, 0, "").check("A dragged position", c) for c in to])
        edits = {point: (x, y) for point, x, y in self.settings.edits}
        asked = self.points[index] + self.displacements[index]
        move = target / self.zoom + self.shift - asked + edits.get(index, (0, 0))
        edits[index] = tuple(move.clip(-MAX_EDIT_LENGTH, MAX_EDIT_LENGTH).round(4).tolist())
        return tuple((point, *edits[point]) for point in sorted(edits))

    @inference
    def before(self) -> Image.Image:
        """The plain photo, in this picture's framing."""
        plain = Settings(strength=0, size=self.settings.size)
        still = replace(self._shape, grid=lattice() / self.zoom + self._shape.shift)
        return painting.picture(self.portrait, plain, still)

    def overlay(self) -> Image.Image:
        """The picture under its control points, their displacement arrows and the deformed grid."""
        return draw_overlay(self)
