"""Filters on images [..., H, W]. Lengths are pixels."""

from __future__ import annotations

from functools import lru_cache
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

Levels = TypeVar("Levels", Tensor, np.ndarray)
_LEAST_STRIDE = 1.7


def blur(images: Tensor, sigma: float) -> Tensor:
    """A Gaussian blur, in which what lies beyond the edge has no weight."""
    rows, columns = (_gaussian(n, sigma, images.device) for n in images.shape[-2:])
    for down, across in zip(rows, columns, strict=True):
        images = down @ images @ across.T
    return images


@lru_cache(maxsize=128)
def _gaussian(size: int, sigma: float, device: torch.device) -> list[Tensor]:
    """Matrices to apply in turn, which at these sizes is faster than a convolution.

    A wide blur is two narrower ones, with far fewer samples between them.
    """

    def weights(targets: Tensor, sources: Tensor, sigma: float) -> Tensor:
        distance = (targets[:, None] - sources).abs() / sigma
        return F.normalize(torch.where(distance < 4, (-0.5 * distance**2).exp(), 0), 1, 1)

    with torch.inference_mode(False):
        line, each = torch.arange(size, device=device), sigma / 2**0.5
        if each < _LEAST_STRIDE:
            return [weights(line, line, sigma)]
        coarse = torch.linspace(0, size - 1, int(size / (1.25 * each)) + 2, device=device)
        return [weights(coarse, line, each), weights(line, coarse, each)]


def ramp(values: Levels, low: float | Levels, high: float | Levels) -> Levels:
    """A smooth step from 0 at `low` to 1 at `high`; `high` may be the smaller."""
    t = ((values - low) / (high - low)).clip(0, 1)
    return t * t * (3 - 2 * t)


def limited(values: Tensor, limit: Tensor | float) -> Tensor:
    """Squeeze `values` softly into ±`limit`."""
    return limit * torch.tanh(values / limit)


def filled(images: Tensor, weights: Tensor) -> Tensor:
    """`images` [C, S, S], continued smoothly into where `weights` [S, S] are low."""
    levels = [torch.cat([images * weights, weights[None]])[None]]
    while levels[-1].shape[-1] > 1:
        levels.append(F.interpolate(levels[-1], scale_factor=0.5, mode="bilinear"))
    known = levels[-1][:, :-1] / levels[-1][:, -1:].clamp_min(1e-9)
    for depth, level in reversed(list(enumerate(levels[:-1]))):
        sums, weight = level[:, :-1], level[:, -1:]
        known = F.interpolate(known, level.shape[-2:], mode="bilinear")
        known = torch.lerp(known, sums / weight.clamp_min(1e-9), (weight * 2**depth).clamp_max(1))
    return known[0]
