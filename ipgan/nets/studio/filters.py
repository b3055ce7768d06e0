"""Filters on images [..., H, W]. Lengths are pixels."""

from __future__ import annotations

from functools import lru_cache
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

Levels = TypeVar("Levels", Tensor, np.ndarray)


def blur(images: Tensor, sigma: float) -> Tensor:
    """A Gaussian blur, in which what lies beyond the edge has no weight."""
    height, width = images.shape[-2:]
    rows, columns = (_gaussian(n, sigma, images.device).to(images) for n in (height, width))
    return rows @ images @ columns.T


@lru_cache(maxsize=64)
def _gaussian(size: int, sigma: float, device: torch.device) -> Tensor:
    """At these sizes a matrix product is faster than a convolution."""
    with torch.inference_mode(False):
        line = torch.arange(size, device=device) / sigma
        distance = (line - line[:, None]).abs()
        return F.normalize(torch.where(distance < 4, (-0.5 * distance**2).exp(), 0), 1, 1)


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
