"""The 68 landmarks in face-alignment's order: their groups, mirror image and rigid fit."""

from __future__ import annotations

import torch
from torch import Tensor

JAW = list(range(17))
BROWS = list(range(17, 22)), list(range(22, 27))
NOSE = list(range(27, 36))
EYES = list(range(36, 42)), list(range(42, 48))
LIPS = list(range(48, 60))
MOUTH = list(range(60, 68))

# fmt: off
FROM_MESH = [
    127, 234, 93, 132, 58, 172, 149, 148, 152, 377, 378, 397, 288, 361, 323, 454, 356,
    70, 63, 105, 66, 107, 336, 296, 334, 293, 300, 168, 197, 5, 4, 98, 97, 2, 326, 327,
    33, 160, 158, 133, 153, 144, 362, 385, 387, 263, 373, 380,
    61, 39, 37, 0, 267, 269, 291, 405, 314, 17, 84, 181, 78, 82, 13, 312, 308, 317, 14, 87,
]
"""The vertices of MediaPipe's face mesh that stand for the 68 points."""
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


def rigid_fit(points: Tensor, reference: Tensor) -> tuple[Tensor, Tensor]:
    """The similarity that best takes `reference` [K, D] to each of `points` [B, K, D].

    Returns `matrix` [B, D, D] and `shift` [B, 1, D], so that points ≈ reference @ matrix + shift.
    """
    centre, origin = points.mean(1, keepdim=True), reference.mean(-2, keepdim=True)
    source = reference - origin
    left, spread, right = torch.linalg.svd(source.mT @ (points - centre))
    signs = torch.ones_like(spread)
    signs[:, -1] = torch.linalg.det(left @ right).sign()
    scale = (spread * signs).sum(1) / source.square().sum((-1, -2))
    matrix = scale[:, None, None] * (left * signs[:, None]) @ right
    return matrix, centre - origin @ matrix


def frontal(points: Tensor, reference: Tensor) -> Tensor:
    """`points` [B, K, D] turned, moved and scaled onto `reference`."""
    matrix, shift = rigid_fit(points, reference)
    return (points - shift) @ matrix.inverse()


def average_face(points: Tensor) -> Tensor:
    """The symmetric frontal mean [68, 3] of aligned faces [N, 68, 3], at their mean size."""
    both = torch.cat([points, mirrored(points)])
    mean = frontal(both, both.mean(0)).median(0).values
    return (mean + mirrored(mean)) / 2
