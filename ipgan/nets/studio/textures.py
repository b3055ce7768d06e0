"""Paper grain, brush marks and screens. Lengths are pixels of a 512 px picture."""

from __future__ import annotations

import math
from functools import lru_cache

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from ...vector.canvas import Canvas
from ...vector.curves import circle
from ..base import seeded
from .colour import WHITE
from .drawing.brushes import dab, hatches, scattered


def coverage(distance: Tensor) -> Tensor:
    """The coverage of pixels that lie `distance` pixels inside an edge. It reuses the tensor."""
    return distance.add_(0.5).clamp_(0, 1)


def by_rows(images: Tensor) -> Tensor:
    """A copy with its rows outermost in memory, as the warped layers have them."""
    return images.transpose(1, 2).clone(memory_format=torch.contiguous_format).transpose(1, 2)


@lru_cache(maxsize=5)
def textures_of(size: int, top: int, bottom: int, device: torch.device) -> Textures:
    return Textures(size, top, bottom, device)


@lru_cache(maxsize=64)
def _stretch(cells: int, size: int) -> Tensor:
    """The matrix [size, cells] of bicubic interpolation."""
    return F.interpolate(torch.eye(cells)[None, None], (size, cells), mode="bicubic")[0, 0]


class Textures(dict[str, Tensor]):
    """Textures [1, 1, rows, size] for some rows of a picture, each made on first use.

    They look the same at every size.
    """

    def __init__(self, size: int, top: int, bottom: int, device: torch.device) -> None:
        self.size, self.rows, self.device, self.zoom = size, slice(top, bottom), device, size / 512
        self.shape = len(range(size)[self.rows]), size
        line = (torch.arange(size, device=device) + 0.5) / self.zoom - 256
        self.x, self.y = line.view(1, 1, 1, -1), line[self.rows].view(1, 1, -1, 1)

    def __missing__(self, name: str) -> Tensor:
        self[name] = getattr(self, name)()
        return self[name]

    def noise(self, cells: int, seed: int = 0) -> Tensor:
        coarse = torch.randn(cells, cells, generator=seeded(seed, f"paper {cells}"))
        stretch = _stretch(cells, self.size)
        return (stretch[self.rows] @ coarse @ stretch.T)[None, None].to(self.device)

    def radius(self) -> Tensor:
        return torch.hypot(self.x, self.y + 14)

    def lines(self, degrees: float, period: float, bend: Tensor | float = 0.0) -> Tensor:
        """0 along parallel lines, rising to 1 midway between them."""
        angle = math.radians(degrees)
        phase = (self.y * math.cos(angle) + self.x * math.sin(angle) + bend) / period
        return (phase - phase.round()).abs_().mul_(2)

    def streaks(self, degrees: float, length: float, width: float) -> Tensor:
        """Noise drawn out along one direction."""
        cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
        along, across = self.x * cos + self.y * sin, self.y * cos - self.x * sin
        grid = torch.stack([along / length, (across + 4 * self["cloud"]) / width], -1)[0] / 64
        cells = torch.randn(1, 1, 128, 128, generator=seeded(0, f"streaks {degrees} {width}"))
        return F.grid_sample(cells.to(grid), grid, "bicubic", "reflection", False)

    def within(self, distance: Tensor) -> Tensor:
        return coverage(distance * self.zoom)

    def drawn(self, canvas: Canvas) -> Tensor:
        """The brightness of a `canvas` of greys, over black."""
        pixels = torch.from_numpy(
            canvas.render(np.empty((*self.shape, 4), np.uint8), self.rows.start)
        )
        return pixels[None, None, ..., 0].float().mul_(pixels[..., 3]).div_(255**2).to(self.device)

    def grain(self) -> Tensor:
        return self.noise(384).mul_(0.8).add_(self.noise(170), alpha=0.45)

    def cloud(self) -> Tensor:
        return self.noise(16)

    def torn(self) -> Tensor:
        return 0.8 * self.noise(11) + 0.4 * self.noise(30) + 0.18 * self.noise(90)

    def canvas(self) -> Tensor:
        return (self.x * 1.7).sin() * (self.y * 1.7).sin() + 0.4 * self["grain"]

    def ripple(self) -> Tensor:
        return 0.02 * self.noise(22) + 0.01 * self.noise(80) - 0.11

    def bloom(self) -> Tensor:
        """Pigment density: puddles with dried edges, drifts, and granulation."""
        density = 0.16 * self.noise(9) + 0.15 * self["grain"] - 0.26
        # On a face or a neck, a puddle would look like a blemish.
        outer = (self.x.abs() / 40 - 3).clamp(0.1, 0.9)
        for seed in range(2):
            depth = (
                22 * self.noise(9 + 4 * seed, 2)
                + 7 * self.noise(32, seed)
                + 2 * self.noise(96, seed)
                - 6
            )
            density += outer * (
                self.within(depth) * (0.3 + 0.6 * torch.exp(-depth.relu() / 7)) - 0.3
            )
        return density

    def felt(self) -> Tensor:
        """The passes of a broad felt tip, darker where they overlap."""
        passes = (1.1 * self.streaks(-58, 110, 15)).round().clamp(-2, 2)
        return 0.2 * passes + 0.05 * self.streaks(-58, 50, 2)

    def drift(self) -> Tensor:
        """Pigments that part as a wash dries, between warm and cool: three channels."""
        warm, rose = (
            torch.tensor(hue, device=self.device).view(3, 1, 1)
            for hue in ((-1, -0.15, 1.3), (-0.5, 0.6, -0.2))
        )
        return by_rows(self.noise(7, 3) * warm + self.noise(10, 4).abs_() * rose).mul_(0.06)

    def hatch(self) -> Tensor:
        """The darkness at which each place is hatched: three layers of strokes, lightest on top."""
        canvas, rng = Canvas(), np.random.default_rng(0)
        canvas.fill(circle(0, 2), WHITE)
        for angle, least in ((-1.45, 0.62), (-0.3, 0.42), (-0.95, 0.2)):
            points = scattered(1.05, 0.095, rng)
            axes = 0.11 * np.exp(1j * (angle + 0.07 * rng.normal(size=len(points))))
            levels = np.tile(least + 0.2 * rng.random((len(points), 1)), 3)
            canvas.stamp(hatches(7, 0.42), points, axes, 0.052, levels)
        return self.drawn(canvas).mul_(1.3).sub_(0.16)

    def crossing(self) -> Tensor:
        """The darkness at which an engraving's second set of lines reaches each place."""
        return 0.5 + 0.7 * self.lines(-55, 3.7)

    def dots(self) -> Tensor:
        """The share of the paper that dots cover when they reach each place."""
        return (self.lines(45, 7.5).square() + self.lines(-45, 7.5).square()).mul_(math.pi / 4)

    def impasto(self) -> Tensor:
        """The ridges that a brush leaves in thick paint."""
        canvas, rng = Canvas(), np.random.default_rng(0)
        canvas.fill(circle(0, 2), WHITE / 2)
        points = scattered(1.05, 0.075, rng)
        # They run down and outwards, as strokes do on shoulders.
        ways = np.exp(1j * (1.3 - 0.9 * points.real + 0.35 * rng.normal(size=len(points))))
        tones = np.tile(0.5 + 0.07 * rng.normal(size=(len(points), 1)), 3)
        dab(canvas, points, 0.1 * ways, 0.034, tones, 0.9)
        # The face has strokes of its own.
        return self.drawn(canvas).sub_(0.5).mul_((self.radius() / 130 - 0.8).clamp_(0.15, 0.9))
