"""Attention Mesh (Grishchenko et al. 2020): 478 points of a face, from a 192 px crop of it.

The weights are MediaPipe's, under Apache-2.0. A trunk places every point, and small heads then
look again at the lips and at each eye.
"""

from __future__ import annotations

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from .topology import EYE_PATCHES, LIP_PATCH, VERTICES

SIZE = 192
_PATCH, _PATCH_MARGIN, _STRIDE = 16, 1.5, 4


class _Block(nn.Module):
    def __init__(self, before: int, after: int, stride: int = 1) -> None:
        super().__init__()
        self.stride, self.added = stride, after - before
        self.depthwise = nn.Conv2d(before, before, 3, stride, 2 - stride, groups=before)
        self.pointwise = nn.Conv2d(before, after, 1)
        self.activation = nn.PReLU(after)

    def forward(self, x: Tensor) -> Tensor:
        skip = x
        if self.stride == 2:
            skip, x = F.pad(F.max_pool2d(x, 2), (0, 0, 0, 0, 0, self.added)), _padded(x)
        return self.activation(self.pointwise(self.depthwise(x)).add_(skip))


def _padded(x: Tensor) -> Tensor:
    """TensorFlow pads a strided convolution on the right and below only."""
    return F.pad(x, (0, 1, 0, 1))


def _stage(before: int, after: int, repeats: int) -> list[nn.Module]:
    return [_Block(before, after, 2), *(_Block(after, after) for _ in range(repeats))]


def _regressor(kernel: int, outputs: int) -> list[nn.Module]:
    return [nn.Conv2d(128, 32, 1), nn.PReLU(32), _Block(32, 32), nn.Conv2d(32, outputs, kernel)]


class _Refiner(nn.Module):
    """Places the points of one feature again, from the trunk's early maps around it."""

    def __init__(self, patch: tuple[int, ...], corners: tuple[int, int], *counts: int) -> None:
        super().__init__()
        self.patch, self.corners = list(patch), corners
        self.body = nn.Sequential(
            _Block(32, 32), _Block(32, 32), *_stage(32, 64, 2), *_stage(64, 128, 0)
        )
        self.heads = nn.ModuleList(
            nn.Sequential(
                _Block(128, 128), _Block(128, 128), *_stage(128, 128, 2), *_regressor(2, 2 * count)
            )
            for count in counts
        )

    def forward(self, maps: Tensor, points: Tensor) -> list[Tensor]:
        """Each head's points [B, K, 2], given the trunk's `points`; all in the crop's pixels."""
        way = F.normalize(points[:, self.corners[1]] - points[:, self.corners[0]], dim=1)
        axes = torch.stack([way, way.flip(1) * way.new_tensor([-1, 1])], 1)
        low, high = (points[:, self.patch] @ axes.mT).aminmax(dim=1, keepdim=True)
        centre, axes = (low + high) / 2 @ axes, axes * (high - low).mT * _PATCH_MARGIN
        line = torch.arange(_PATCH).to(points) / _PATCH - 0.5
        places = centre + torch.cartesian_prod(line, line).flip(1) @ axes
        grid = places.unflatten(1, (_PATCH, _PATCH)) * (2 / (SIZE - _STRIDE)) - 1
        hidden = self.body(F.grid_sample(maps, grid, align_corners=True))
        found = (head(hidden).reshape(len(maps), -1, 2) for head in self.heads)
        return [centre + (each / (_STRIDE * _PATCH) - 0.5) @ axes for each in found]


class MeshNet(nn.Module):
    average: Tensor
    """The frontal, symmetric mean of many meshes, in the units of the studio's crop."""

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("average", torch.zeros(VERTICES, 3))
        self.early = nn.Sequential(
            nn.Conv2d(3, 16, 3, 2), nn.PReLU(16), _Block(16, 16), _Block(16, 16), *_stage(16, 32, 0)
        )
        stages = [block for a, b in pairwise((32, 64, 128, 128, 128)) for block in _stage(a, b, 2)]
        head = _regressor(3, 3 * VERTICES)
        self.late = nn.Sequential(_Block(32, 32), _Block(32, 32), *stages, *head[:-1])
        self.points, self.presence = head[-1], nn.Conv2d(32, 1, 3)
        self.lips = _Refiner(LIP_PATCH, (61, 291), len(LIP_PATCH))
        self.eyes = nn.ModuleList(
            _Refiner(patch, corners, len(patch), 5)
            for patch, corners in zip(EYE_PATCHES, ((33, 133), (362, 263)), strict=True)
        )

    def forward(self, crops: Tensor, refine: bool = True) -> tuple[Tensor, Tensor]:
        """The points [B, 478, 3] of `crops` in [-1, 1], and a logit [B] that each holds a face.

        Points are in the crop's units, -1 to 1, with depth growing away from the camera. Unless
        `refine`, there are only the trunk's 468.
        """
        maps = self.early(_padded(crops / 2 + 0.5).contiguous(memory_format=torch.channels_last))
        hidden = self.late(maps)
        mesh = self.points(hidden).reshape(len(crops), VERTICES, 3)
        if refine:
            rough, irises = mesh[..., :2].clone(), []
            (mesh[:, self.lips.patch, :2],) = self.lips(maps, rough)
            for eye, patch in zip(self.eyes, EYE_PATCHES, strict=True):
                mesh[:, patch, :2], iris = eye(maps, rough)
                depth = mesh[:, patch[:16], 2:].mean(1, keepdim=True).expand(-1, 5, -1)
                irises.append(torch.cat([iris, depth], 2))
            mesh = torch.cat([mesh, *irises], 1)
        return mesh * (2 / SIZE) - mesh.new_tensor([1, 1, 0]), self.presence(hidden).flatten()
