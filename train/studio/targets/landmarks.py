"""The 68 landmarks in face-alignment's order: their groups, mirror image and average."""

from __future__ import annotations

import torch
from torch import Tensor

from ipgan.geometry.rigid import frontal

JAW = list(range(17))
BROWS = list(range(17, 22)), list(range(22, 27))
EYES = list(range(36, 42)), list(range(42, 48))
LIPS = list(range(48, 60))
MOUTH = list(range(60, 68))

# fmt: off
MIRROR = [
    *range(16, -1, -1), *range(26, 16, -1), 27, 28, 29, 30, 35, 34, 33, 32, 31,
    45, 44, 43, 42, 47, 46, 39, 38, 37, 36, 41, 40,
    54, 53, 52, 51, 50, 49, 48, 59, 58, 57, 56, 55, 64, 63, 62, 61, 60, 67, 66, 65,
]
# fmt: on


def mirrored(points: Tensor) -> Tensor:
    flipped = points[..., MIRROR, :].clone()
    flipped[..., 0] *= -1
    return flipped


def average_face(points: Tensor) -> Tensor:
    """The symmetric frontal mean [68, 3] of aligned faces [N, 68, 3], at their mean size."""
    both = torch.cat([points, mirrored(points)])
    mean = frontal(both, both.mean(0)).median(0).values
    return (mean + mirrored(mean)) / 2
