"""Parts the person from the background, before they are painted."""

from __future__ import annotations

import torch
from torch import Tensor
from torch.nn import functional as F

from ipgan.nets.studio.reader import doubled

from .filters import blur, guided, ramp
from .regions import Regions


def snapped(photo: Tensor, rough: Tensor, at: Regions) -> Tensor:
    """The `rough` matte, moved to the photo's own edges, at twice its size."""
    matte = guided(F.avg_pool2d(photo, 2), rough, 1.5, 4e-4)
    return ramp(torch.maximum(doubled(matte), ramp(at.to_face, 0, 8)), 0.35, 0.7)


def without_background(lab: Tensor, matte: Tensor) -> Tensor:
    """Let the person's colours run on past their edge, so that no halo is painted."""
    return _spread(lab, matte, 3.0, 5)


def despilled(lab: Tensor, matte: Tensor, hair: Tensor) -> Tensor:
    """Give the fringe of the `hair` the hue of what lies deeper, not of the wall behind it."""
    hue = torch.lerp(lab[:, 1:], _spread(lab[:, 1:], matte, 9, 10), blur(hair, 1.5))
    return torch.cat([lab[:, :1], hue], 1)


def _spread(images: Tensor, matte: Tensor, depth: float, reach: float) -> Tensor:
    """Replace all but the core of `matte`, from about `depth` pixels in, by the core nearby."""
    core = ramp(blur(matte, depth), 0.8, 0.97)
    sums = blur(torch.cat([images, torch.ones_like(core)], 1) * (core + 1e-5), reach)
    return torch.lerp(sums[:, :-1] / sums[:, -1:], images, core)
