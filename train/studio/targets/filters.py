"""Image filters that the targets are built from. Images are [B, C, H, W]; lengths are pixels."""

from __future__ import annotations

import math

import torch
from torch import Tensor
from torch.nn import functional as F

from ipgan.geometry.spline import pixel_grid, sample


def blur(images: Tensor, sigma: float) -> Tensor:
    """A Gaussian blur; wide ones are computed at a lower resolution."""
    if sigma >= 5:
        small = blur(F.avg_pool2d(images, 2), math.sqrt(sigma**2 - 1) / 2)
        return F.interpolate(small, images.shape[-2:], mode="bilinear")
    radius, channels = math.ceil(2.5 * sigma), images.shape[1]
    taps = torch.arange(-radius, radius + 1, device=images.device).div(sigma).square()
    taps = taps.mul(-0.5).softmax(0).expand(channels, 1, -1)
    padded = F.pad(images, [radius] * 4, mode="replicate")
    rows = F.conv2d(padded, taps[:, :, None], groups=channels)
    return F.conv2d(rows, taps[..., None], groups=channels)


def guided(guide: Tensor, values: Tensor, sigma: float, epsilon: float) -> Tensor:
    """He et al.'s guided filter: `values` [B, 1, H, W] as a local linear function of RGB."""
    mean, level = blur(guide, sigma), blur(values, sigma)
    products = blur((guide[:, :, None] * guide[:, None]).flatten(1, 2), sigma).unflatten(1, (3, 3))
    covariance = (products - mean[:, :, None] * mean[:, None]).permute(0, 3, 4, 1, 2)
    cross = (blur(guide * values, sigma) - mean * level).permute(0, 2, 3, 1)
    slope = torch.linalg.solve(covariance + epsilon * torch.eye(3), cross).permute(0, 3, 1, 2)
    offset = level - (slope * mean).sum(1, keepdim=True)
    return (blur(slope, sigma) * guide).sum(1, keepdim=True) + blur(offset, sigma)


def ramp(values: Tensor, low: float | Tensor, high: float | Tensor) -> Tensor:
    """A smooth step from 0 at `low` to 1 at `high`; `high` may be the smaller."""
    t = ((values - low) / (high - low)).clamp(0, 1)
    return t * t * (3 - 2 * t)


def gradients(images: Tensor) -> tuple[Tensor, Tensor]:
    dy, dx = torch.gradient(images, dim=(2, 3))
    return dx, dy


def tangents(images: Tensor, sigma: float) -> tuple[Tensor, Tensor]:
    """The unit direction along edges [B, 2, H, W], and how well nearby edges agree, in [0, 1]."""
    dx, dy = gradients(blur(images, 0.8))
    tensor = torch.stack([(dx * dx).sum(1), (dy * dy).sum(1), (dx * dy).sum(1)], 1)
    xx, yy, xy = blur(tensor, sigma).split(1, 1)
    angle = 0.5 * torch.atan2(2 * xy, xx - yy)
    coherence = torch.hypot(xx - yy, 2 * xy) / (xx + yy + 1e-6)
    return torch.cat([-angle.sin(), angle.cos()], 1), coherence


def shifted(images: Tensor, offsets: Tensor) -> Tensor:
    """Read each pixel from `offsets` [B, 2, H, W] away."""
    height, width = images.shape[-2:]
    scale = torch.tensor([2 / width, 2 / height])
    return sample(images, pixel_grid(height, width) + offsets.permute(0, 2, 3, 1) * scale)


def along(images: Tensor, flow: Tensor, sigma: float, steps: int = 4) -> Tensor:
    """Average `images` along the streamlines of `flow`, over `sigma` times its length."""
    pace = torch.hypot(flow[:, :1], flow[:, 1:])
    flow, stride, total, weights = flow / pace, pace * (2 * sigma / steps), images.clone(), 1.0
    # Tangents have no sign, so they are interpolated as doubled angles.
    twice = torch.complex(flow[:, :1], flow[:, 1:]).square()
    stack = torch.cat([images, twice.real, twice.imag], 1)
    for sign in (1, -1):
        heading, offsets = sign * flow, torch.zeros_like(flow)
        for step in range(1, steps + 1):
            offsets = offsets + stride * heading
            found = shifted(stack, offsets)
            weight = math.exp(-0.5 * (2 * step / steps) ** 2)
            total += weight * found[:, :-2]
            weights += weight
            x, y, c, s = heading[:, :1], heading[:, 1:], found[:, -2:-1], found[:, -1:]
            heading = heading + torch.cat([c * x + s * y, s * x - c * y], 1)
            heading = heading / (torch.hypot(*heading.split(1, 1)) + 1e-6)
    return total / weights


def bilateral(images: Tensor, sigma: float, tolerance: Tensor | float) -> Tensor:
    """Smooth within regions and not across edges: one pass in each of four directions."""
    height, width = images.shape[-2:]
    stride = max(1, round(sigma / 1.5))
    reach = 2 * stride
    for dx, dy in ((1, 0), (0, 1), (1, 1), (1, -1)):
        padded = F.pad(images, [reach] * 4, mode="replicate")
        total, weights = images.clone(), torch.ones_like(images[:, :1])
        for step in (-2, -1, 1, 2):
            x, y = reach + step * stride * dx, reach + step * stride * dy
            other = padded[..., y : y + height, x : x + width]
            difference = (other - images).square().sum(1, keepdim=True) / tolerance**2
            weight = torch.exp(-0.5 * difference.clamp_max(60) - 0.3 * step**2)
            total.addcmul_(weight, other)
            weights += weight
        images = total / weights
    return images


def limited(values: Tensor, limit: Tensor | float) -> Tensor:
    """Squeeze `values` softly into ±`limit`."""
    return limit * torch.tanh(values / limit)
