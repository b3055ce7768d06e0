"""One head in its square of the photo. Maps are [..., CELLS, CELLS] on the CPU."""

from __future__ import annotations

from functools import cached_property

import numpy as np
import torch
from contourpy import contour_generator
from numpy.typing import ArrayLike
from scipy import ndimage
from torch import Tensor
from torch.nn import functional as F

from ....faces.mesh import mesh_net, mirror
from ....geometry.rigid import rigid_fit
from ....geometry.spline import pixel_grid, sample
from ....vector.canvas import coverage
from ....vector.curves import Curve, area, as_curve, as_pairs, evened, unit
from ..colour import BLACK, LUMA
from ..filters import blur, ramp

CELLS = 256
_PROFILE = 0.75
"""The mesh's yaw from which a face is drawn in profile."""
_MIDLINE = [10, 151, 9, 8, 168, 6, 197, 195, 5, 4, 1, 19, 2, 164, 0, 13, 15, 17, 18, 200, 199, 175]
_FULLNESS = (0, 3, 5, 8, 10, 13, 21), (0.03, 0.03, 0.048, 0.018, 0.01, 0.02, 0.03)
"""At these places along that line, the profile lies this far ahead of it."""
_BAR = 0.012
_SPECK = 0.0007


class View:
    """`photo` [3, S, S] is in [0, 1] and spans ±`reach` crop units; `mesh` [478, 3] is in those."""

    def __init__(self, photo: Tensor, mesh: Tensor, reach: float) -> None:
        self.photo, self.reach, self.points = photo, reach, as_curve(mesh)
        self.mesh = mesh
        self.small = resized(photo, CELLS)
        self.x, self.y = (reach * pixel_grid(CELLS, CELLS))[0].permute(2, 0, 1).contiguous()
        average = mesh_net().average
        (matrix,), (shift,) = rigid_fit(mesh[None, : len(average)], average)
        self.matrix, self.shift = matrix.double().numpy(), shift[0].double().numpy()
        self.front = (mesh.numpy() - self.shift) @ np.linalg.inv(self.matrix)
        """The mesh turned to face the camera."""
        self.yaw = float(np.arctan2(self.matrix[0, 2], np.hypot(*self.matrix[0, :2])))
        self.down = complex(unit(self.posed((0, 1, 0)) - self.posed((0, 0, 0))))
        self.right = -1j * self.down
        self.across = self.x * self.right.real + self.y * self.right.imag
        self.along = self.x * self.down.real + self.y * self.down.imag
        """Each cell's place in the head's own upright axes."""
        self.profile = abs(self.yaw) > _PROFILE
        if self.profile:
            self.points = self._in_profile()

    def _in_profile(self) -> Curve:
        """The mesh with its far side behind the line of brow, nose, lips and chin.

        The network never turns a face quite far enough, and would leave a sliver of the far cheek.
        """
        side, upright = np.sign(self.yaw), self.points / self.right
        line = upright[_MIDLINE] + side * np.interp(np.arange(len(_MIDLINE)), *_FULLNESS)
        limit = np.interp(upright.imag, np.maximum.accumulate(line.imag), side * line.real)
        return (side * np.minimum(side * upright.real, limit) + 1j * upright.imag) * self.right

    def posed(self, points: ArrayLike) -> Curve:
        """Where `points` [..., 3] of a frontal head are seen."""
        return as_curve(np.asarray(points) @ self.matrix + self.shift)

    def both(self, vertices: ArrayLike) -> Curve:
        """`vertices` of the picture's left side, and their twins: [2, ...]."""
        return self.points[both_sides(vertices)]

    def level(self, vertex: int) -> float:
        """How far down the head a vertex lies."""
        return float((self.points[vertex] / self.right).imag)

    @cached_property
    def facing(self) -> np.ndarray:
        """How well each side of the face can be seen, from 0 to 1."""
        return np.clip((_PROFILE + np.array([1, -1]) * self.yaw) / 0.35, 0, 1)

    @cached_property
    def ahead(self) -> Tensor:
        """1 on the side of the nose's base that the face turns to."""
        base = (self.points[[2, 9, 18]].mean() / self.right).real
        return ramp(np.sign(self.yaw) * (self.across - base), -0.14, -0.06)

    @cached_property
    def logs(self) -> Tensor:
        """Log brightness, at the photo's own size."""
        return (grey(self.photo) + BLACK).log()

    @cached_property
    def sharpness(self) -> float:
        """The face's finest detail over its coarser detail."""
        middle = self.logs.shape[-1] // 2
        face = self.logs[middle - 48 : middle + 80, middle - 64 : middle + 64]
        fine, coarse = blur(face, 1.0), blur(face, 3.0)
        return float((face - fine).abs().mean() / ((fine - coarse).abs().mean() + 1e-6))

    def at(self, maps: Tensor, points: Curve) -> np.ndarray:
        """The values [..., *points.shape] of `maps` [..., S, S]."""
        grid = torch.from_numpy(as_pairs(points / self.reach)).float().view(1, 1, -1, 2)
        found = sample(maps.reshape(1, -1, *maps.shape[-2:]), grid)
        return found.view((*maps.shape[:-2], *points.shape)).numpy()

    def mask(self, *shapes: Curve) -> Tensor:
        return torch.from_numpy(coverage([each / self.reach for each in shapes], CELLS))

    def blur(self, maps: Tensor, length: float) -> Tensor:
        return blur(maps, length * maps.shape[-1] / (2 * self.reach))

    def mean(self, maps: Tensor, weights: Tensor, length: float) -> Tensor:
        """The local mean of `maps` over where the `weights` are."""
        weights = weights + 1e-5
        return self.blur(maps * weights, length) / self.blur(weights, length)

    def places(self, chosen: Tensor) -> Curve:
        """Where the `chosen` cells are."""
        return (self.x[chosen] + 1j * self.y[chosen]).numpy()

    def area(self, mask: Tensor) -> float:
        """In square crop units."""
        return float(mask.sum()) * (2 * self.reach / CELLS) ** 2

    def contour(self, mask: Tensor, spacing: float = 0.012, softness: float = 0.012) -> Curve:
        """The largest outline of `mask`, clockwise; empty if there is none."""
        loop = max(self._loops(mask), key=lambda each: abs(area(each)), default=None)
        if loop is None:
            return np.zeros(0, complex)
        return evened(loop if area(loop) > 0 else loop[::-1], spacing, softness)

    def contours(self, mask: Tensor) -> Curve:
        """Every piece and hole of `mask` but specks, as one shape that can be filled."""
        loops = [evened(each, 0.01, 0.01) for each in self._loops(mask) if abs(area(each)) > _SPECK]
        # The way to each loop and back is the same line, and so has no area.
        parts = [part for loop in loops for part in (loop, loop[:1], loops[0][:1])]
        return np.concatenate([np.zeros(0, complex), *parts])

    def _loops(self, mask: Tensor) -> list[Curve]:
        levels = F.pad(mask, [1] * 4).numpy()
        if levels.max() <= 0.5:
            return []
        inside = (np.flatnonzero((levels > 0.5).any(axis)) for axis in (1, 0))
        rows, columns = (slice(at[0] - 1, at[-1] + 2) for at in inside)
        line = (np.arange(-1, CELLS + 1) + 0.5) * (2 * self.reach / CELLS) - self.reach
        found = contour_generator(line[columns], line[rows], levels[rows, columns]).lines(0.5)
        return [as_curve(np.asarray(each)) for each in found]


def without_bars(photo: Tensor, inside: Tensor) -> Tensor:
    """The mask `inside` [S, S] of a `photo`'s area, less any black bars that reach its edge."""
    black = ndimage.binary_opening(photo.amax(0).numpy() < _BAR, iterations=3)
    edge = ndimage.binary_dilation(inside.numpy() < 0.5, iterations=8, border_value=1)
    bars = ndimage.binary_dilation(
        ndimage.binary_propagation(black & edge, mask=black), iterations=3
    )
    return inside * torch.from_numpy(~bars)


def both_sides(vertices: ArrayLike) -> np.ndarray:
    return np.stack([np.asarray(vertices), mirror()[np.asarray(vertices)]])


def resized(maps: Tensor, size: int) -> Tensor:
    stack = maps.reshape(1, -1, *maps.shape[-2:])
    return F.interpolate(stack, size, mode="bilinear").view(*maps.shape[:-2], size, size)


def grey(photo: Tensor) -> Tensor:
    """The brightness [..., H, W] of RGB [..., 3, H, W]."""
    red, green, blue = photo.unbind(-3)
    return (red * LUMA[0]).add_(green, alpha=LUMA[1]).add_(blue, alpha=LUMA[2])
