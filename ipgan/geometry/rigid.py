"""Least-squares similarities between sets of points, in two or three dimensions."""

from __future__ import annotations

import torch
from torch import Tensor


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
