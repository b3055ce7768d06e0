"""One head's warp within a whole photo: it fades to nothing on a circle, and spares other faces.

Each warp is smooth and free of folds, so any number of them, one after another, are too.
Positions are complex numbers in photo pixels.
"""

from __future__ import annotations

import math
from collections import deque
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image
from torch import Tensor
from torch.nn import functional as F

from ..geometry import fold_guard
from ..geometry.lattice import lattice, spread
from ..geometry.spline import jacobians
from ..images import to_image, to_tensor

Places = NDArray[np.complex128]

_ROOM = 0.6
"""How far past the exaggerated head the surroundings give way, in crop units."""
_RING = np.exp(2j * np.pi * np.arange(20) / 20)
_SMOOTH_NODES = 256
_TILE = 512


@dataclass(frozen=True)
class HeadWarp:
    centre: complex
    radius: float
    offsets: Tensor
    """[n, n, 2]: where each node of a lattice over the circle's square reads from, less its own
    place, in units of `radius`."""

    @classmethod
    def through(cls, points: Places, landed: Places, pinned: Places, unit: float) -> HeadWarp:
        """Carry `points` to `landed` while `pinned` stay. A crop unit is `unit` pixels."""
        centre = complex(points.mean())
        radius = float(np.abs(np.append(points, landed) - centre).max() + _ROOM * unit)
        still = np.append(pinned[np.abs(pinned - centre) < 0.9 * radius], centre + radius * _RING)
        starts = _tensor((np.append(points, still) - centre) / unit)
        moves = _tensor(np.append(landed - points, 0 * still) / unit)
        nodes, reach = lattice(), radius / unit
        sources, _ = fold_guard.unfolded(starts, moves, nodes * reach)
        # The spline is zero only at the ring's points, so the rest of the rim is faded out.
        offsets = (sources / reach - nodes) * ramp(5 - 5 * nodes.norm(dim=2, keepdim=True))
        cell = jacobians(nodes[None, :2, :2])[0, 0]
        while (jacobians((nodes + offsets)[None]) < 0.04 * cell).any():
            offsets *= 0.85
        return cls(centre, radius, offsets)

    def apply(self, canvas: Image.Image) -> None:
        """Warp `canvas` in place, a tile at a time. Pixels outside the circle keep their values."""
        left, top, right, bottom = square(self.centre, self.radius, canvas.size)
        field = spread(self.offsets.permute(2, 0, 1), _SMOOTH_NODES, _SMOOTH_NODES)[None]
        reach = float(self.offsets[..., 1].abs().max()) * self.radius + _TILE + 4
        # A tile waits to be pasted until no later one can read what lies under it.
        waiting: deque[tuple[Image.Image, tuple[int, int]]] = deque()
        for y in range(top, bottom, _TILE):
            while waiting and waiting[0][1][1] < y - reach:
                canvas.paste(*waiting.popleft())
            for x in range(left, right, _TILE):
                columns = torch.arange(x, min(x + _TILE, right)) + 0.5
                rows = torch.arange(y, min(y + _TILE, bottom)) + 0.5
                here = torch.stack(torch.meshgrid(columns, rows, indexing="xy"), -1)[None]
                middle = here.new_tensor([self.centre.real, self.centre.imag])
                offsets = F.grid_sample(field, (here - middle) / self.radius, align_corners=False)
                if offsets.any():
                    places = here + offsets.permute(0, 2, 3, 1) * self.radius
                    waiting.append((_read(canvas, places), (x, y)))
        for tile in waiting:
            canvas.paste(*tile)


def square(centre: complex, radius: float, size: tuple[int, int]) -> tuple[int, int, int, int]:
    """The whole pixels around a circle, within an image of `size`; never empty."""
    middle = np.array([centre.real, centre.imag])
    low = np.clip(np.floor(middle - radius), 0, np.subtract(size, 1))
    high = np.clip(np.ceil(middle + radius), low + 1, size)
    return int(low[0]), int(low[1]), int(high[0]), int(high[1])


def ramp(x: Tensor) -> Tensor:
    """0 up to x = 0 and 1 from x = 1, with no corner at either end."""
    return (1 - torch.cos(math.pi * x.clamp(0, 1))) / 2


def _read(source: Image.Image, places: Tensor) -> Image.Image:
    """Sample `source` at `places` [1, H, W, 2], mirroring it beyond its edges."""
    size = places.new_tensor(source.size)
    places = size - (size - places.abs()).abs()
    low = (places.amin((0, 1, 2)) - 3).floor().clamp(0 * size, size - 1)
    high = (places.amax((0, 1, 2)) + 3).ceil().clamp(low + 1, size)
    pixels = to_tensor(source.crop((*low.int().tolist(), *high.int().tolist())))  # type: ignore[arg-type]
    grid = (places - low) / (high - low) * 2 - 1
    return to_image(F.grid_sample(pixels, grid, "bicubic", "border", align_corners=False)[0])


def _tensor(places: np.ndarray) -> Tensor:
    return torch.view_as_real(torch.from_numpy(places)).float()
