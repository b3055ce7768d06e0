"""Filters on images [..., H, W]. Lengths are pixels."""

from __future__ import annotations

import math
from functools import lru_cache
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

Levels = TypeVar("Levels", Tensor, np.ndarray)
_WIDE, _BLOCK = 3.5, 16
"""The least sigma that is worked out on fewer samples, and the outputs of one narrow product."""


def blur(images: Tensor, sigma: float) -> Tensor:
    """A Gaussian blur. At these sizes, matrix products are faster than convolutions."""
    height, width = images.shape[-2:]
    if sigma < _WIDE and not (height % _BLOCK or width % _BLOCK):
        band = _band(sigma, images.device)
        reach = (band.shape[1] - _BLOCK) // 2
        padded = F.pad(images.reshape(-1, height, width), [reach] * 4, "replicate")
        rows = (band @ padded.unfold(1, band.shape[1], _BLOCK).mT).flatten(1, 2)
        return (rows.unfold(2, band.shape[1], _BLOCK).contiguous() @ band.T).view(images.shape)
    downs, acrosses = (_factors(n, sigma, images.device) for n in (height, width))
    for down, across in zip(downs, acrosses, strict=True):
        images = down @ images @ across.T
    return images


def _weights(targets: Tensor, sources: Tensor, sigma: float) -> Tensor:
    distance = (targets[:, None] - sources).abs() / sigma
    return F.normalize(torch.where(distance < 4, (-0.5 * distance**2).exp(), 0), 1, 1)


@lru_cache(maxsize=32)
@torch.inference_mode(False)
def _band(sigma: float, device: torch.device) -> Tensor:
    reach = math.ceil(3 * sigma)
    line = torch.arange(-reach, _BLOCK + reach, device=device)
    return _weights(line[reach:-reach], line, sigma)


@lru_cache(maxsize=128)
@torch.inference_mode(False)
def _factors(size: int, sigma: float, device: torch.device) -> list[Tensor]:
    """Matrices to apply in turn. A wide blur is two narrower ones, with few samples between."""
    line, each = torch.arange(size, device=device), sigma / 2**0.5
    if sigma < _WIDE:
        return [_weights(line, line, sigma)]
    coarse = torch.linspace(0, size - 1, int(size / (1.25 * each)) + 2, device=device)
    return [_weights(coarse, line, each), _weights(line, coarse, each)]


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
