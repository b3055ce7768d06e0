"""The papers' warp controller, and the variants that WarpGAN's appendix C compares it with."""

from __future__ import annotations

from abc import ABC, abstractmethod

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ..geometry.spline import pixel_grid, sample, spline_grid
from .landmarks import crop_landmarks

PIXEL = 1 / 128
"""The heads work in pixels of a 256 px crop, as WarpGAN's do; that sets how fast they learn."""


def _head(hidden: int, outputs: int, pixels: float) -> nn.Linear:
    """A layer whose outputs start with a spread of `pixels`."""
    layer = nn.Linear(hidden, outputs)
    nn.init.normal_(layer.weight, std=pixels * (2 / hidden) ** 0.5)
    nn.init.zeros_(layer.bias)
    return layer


class Controller(nn.Module, ABC):
    """One hidden layer over the whole content map, then a head of `outputs` numbers."""

    def __init__(self, inputs: int, hidden: int, outputs: int) -> None:
        super().__init__()
        self.hidden = nn.Sequential(
            nn.Flatten(), nn.Linear(inputs, hidden), nn.LayerNorm(hidden), nn.ReLU()
        )
        self.moves = _head(hidden, outputs, 1)

    @abstractmethod
    def forward(self, maps: Tensor, photos: Tensor) -> tuple[Tensor, Tensor]:
        """Control points and their displacements, each [B, K, 2]."""

    def grid(self, maps: Tensor, photos: Tensor) -> Tensor:
        """Where each pixel of the output comes from, [B, S, S, 2]."""
        points, displacements = self(maps, photos)
        return spline_grid(points, displacements, *photos.shape[-2:])

    def _pairs(self, head: nn.Linear, hidden: Tensor) -> Tensor:
        # bf16 would round a position to half a pixel.
        with torch.autocast(hidden.device.type, enabled=False):
            return head(hidden.float()).unflatten(1, (-1, 2)) * PIXEL


class PointController(Controller):
    """Predicts both where the points are and how they move (WarpGAN section 3.1)."""

    def __init__(self, inputs: int, hidden: int, points: int) -> None:
        super().__init__(inputs, hidden, 2 * points)
        self.places = _head(hidden, 2 * points, 7)
        nn.init.normal_(self.places.bias, std=50)  # The trainable mean of the points.

    def forward(self, maps: Tensor, photos: Tensor) -> tuple[Tensor, Tensor]:
        hidden = self.hidden(maps)
        return self._pairs(self.places, hidden), self._pairs(self.moves, hidden)


class LandmarkController(Controller):
    """Moves dlib's 68 landmarks."""

    def __init__(self, inputs: int, hidden: int) -> None:
        super().__init__(inputs, hidden, 2 * 68)

    def forward(self, maps: Tensor, photos: Tensor) -> tuple[Tensor, Tensor]:
        return crop_landmarks(photos), self._pairs(self.moves, self.hidden(maps))


class FieldController(Controller):
    """A warp that is no spline. Its control points are a lattice that samples it, for drawing."""

    side: int

    @abstractmethod
    def sources(self, pairs: Tensor, places: Tensor) -> Tensor:
        """What `places` [1, H, W, 2] show, given the head's outputs [B, N, 2]."""

    def _field(self, maps: Tensor, side: int) -> tuple[Tensor, Tensor]:
        places = pixel_grid(side, side, maps.device)
        return places, self.sources(self._pairs(self.moves, self.hidden(maps)), places)

    def forward(self, maps: Tensor, photos: Tensor) -> tuple[Tensor, Tensor]:
        places, sources = self._field(maps, self.side)
        return sources.flatten(1, 2), (places - sources).flatten(1, 2)

    def grid(self, maps: Tensor, photos: Tensor) -> Tensor:
        return self._field(maps, photos.shape[-1])[1]


class ProjectiveController(FieldController):
    """Eight numbers: a homography's departure from the identity."""

    side = 5

    def __init__(self, inputs: int, hidden: int) -> None:
        super().__init__(inputs, hidden, 8)

    def sources(self, pairs: Tensor, places: Tensor) -> Tensor:
        matrix = F.pad(pairs.flatten(1), (0, 1)).view(-1, 1, 1, 3, 3) + torch.eye(3).to(pairs)
        mapped = (matrix * F.pad(places, (0, 1), value=1.0)[..., None, :]).sum(-1)
        return mapped[..., :2] / mapped[..., 2:].clamp_min(1e-2)


class DenseController(FieldController):
    """A 16×16 grid of offsets, interpolated bilinearly."""

    side = 16

    def __init__(self, inputs: int, hidden: int) -> None:
        super().__init__(inputs, hidden, 2 * self.side**2)

    def sources(self, pairs: Tensor, places: Tensor) -> Tensor:
        offsets = pairs.mT.unflatten(2, (self.side, self.side))
        return places + sample(offsets, places.expand(len(pairs), -1, -1, -1)).permute(0, 2, 3, 1)


class StillController(FieldController):
    """Moves nothing, for the texture-only ablation."""

    side = 2

    def __init__(self) -> None:
        nn.Module.__init__(self)

    def sources(self, pairs: Tensor, places: Tensor) -> Tensor:
        return places.expand(len(pairs), -1, -1, -1)

    def _field(self, maps: Tensor, side: int) -> tuple[Tensor, Tensor]:
        places = pixel_grid(side, side, maps.device)
        return places, self.sources(maps, places)
