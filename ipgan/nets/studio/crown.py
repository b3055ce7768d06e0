"""Finishes the top of a head that the photo cuts off.

The reader guesses the missing outline. The head is then unrolled into rings that follow it, through
the face and through the hair, and each ring's gap is filled from its two ends. So hair goes on as
hair, a hat as a hat, and a bald head stays bald.
"""

from __future__ import annotations

import torch
from torch import Tensor
from torch.nn import functional as F

from ...geometry.spline import pixel_grid, sample
from .controller import rays
from .reader import MATTE, channels

_SPREAD = 1.75
"""The rings run this many radians to each side of straight up, which is to the ears."""
_SPOKES, _RINGS = 256, 128
"""The inner half of the rings lies on the face, and the outer half on what surrounds it."""
_BLURRED = 0.045
"""How far into the photo, in crop units, `Alignment.cut` softens its edge."""
_RIM = 0.02
"""The outermost ring lies this far within the matte, clear of the background."""
_ECHO = 22
"""A gap repeats the texture of this many spokes beside it."""


def finished(photo: Tensor, maps: Tensor, landmarks: Tensor, inside: Tensor) -> Tensor:
    """One `photo` [1, 3, S, S], with its crown filled in wherever `inside` is negative."""
    origin = rays(landmarks)[0][0, 0]
    cells = pixel_grid(inside.shape[2], inside.shape[3], inside.device)
    crown = (sample(maps[:, MATTE], cells) > 0) & (cells[..., 1] < origin[1] - 0.15)
    if not (crown & (inside < _BLURRED / 2)).any():
        return photo

    polar = pixel_grid(_RINGS, _SPOKES, photo.device)[0]
    angles, rings = polar[0, :, 0] * _SPREAD, polar[..., 1]
    directions = torch.stack([angles.sin(), -angles.cos()], 1)
    face, head = _radii(maps, origin, directions)
    radii = face + rings * torch.where(rings < 0, face, head - face)
    places = (origin + radii[..., None] * directions)[None]
    filled, reached = _bridged(sample(photo, places), sample(inside, places)[0, 0] > _BLURRED)

    size = photo.shape[-1]
    rows = int((origin[1] + 1) / 2 * size)
    x, y = (pixel_grid(size, size, photo.device)[0, :rows] - origin).unbind(2)
    spoke = torch.atan2(x, -y) / _SPREAD
    nearest = ((spoke + 1) * (_SPOKES / 2)).long()
    face, head = face[nearest], head[nearest]
    radius = torch.hypot(x, y)
    ring = (radius - face) / torch.where(radius < face, face, head - face)
    patch = sample(torch.cat([filled, reached], 1), torch.stack([spoke, ring], 2)[None])
    depth = F.interpolate(inside, size, mode="bilinear")[..., :rows, :]
    cover = ((_BLURRED + 0.015 - depth) / 0.03).clamp(0, 1) * (y / -0.1).clamp(0, 1)
    cover = cover * ((head + 2.5 * _RIM - radius) / _RIM).clamp(0, 1)
    photo = photo.clone()
    photo[..., :rows, :].lerp_(patch[:, :3], cover * patch[:, 3:])
    return photo


def _radii(maps: Tensor, origin: Tensor, directions: Tensor) -> tuple[Tensor, Tensor]:
    """How far the face and the head reach along each spoke."""
    steps = (torch.arange(64).to(maps) + 0.5) / 64
    spokes = origin + steps[:, None, None] * directions
    found = sample(maps[:, channels("matte", "face")], spokes[None])
    reach = found.mul(4).sigmoid().cummin(2).values.mean(2)
    head, face = F.avg_pool1d(reach, 15, 1, 7, count_include_pad=False)[0]
    return torch.minimum(face, head - _RIM - 0.02), head - _RIM


def _bridged(rings: Tensor, known: Tensor) -> tuple[Tensor, Tensor]:
    """What fills the gaps in `known` [R, A] of `rings` [1, 3, R, A], and which rings have any."""
    spokes = torch.arange(_SPOKES, device=rings.device).expand_as(known)
    left = torch.where(known, spokes, -(10**6)).cummax(1).values
    right = torch.where(known, spokes, 10**6).flip(1).cummin(1).values.flip(1)
    weights = known.to(rings)[None, None]
    sums = F.avg_pool2d(torch.cat([rings * weights, weights], 1), (1, 15), 1, (0, 7))
    broad = sums[:, :3] / (sums[:, 3:] + 1e-6)
    texture = (rings - broad) * weights

    def at(values: Tensor, index: Tensor) -> Tensor:
        return values.gather(3, index.clamp(0, _SPOKES - 1).expand_as(values))

    def echo(distance: Tensor) -> Tensor:
        return _ECHO - (distance % (2 * _ECHO) - _ECHO).abs()

    share = (spokes - left) / (right - left).clamp_min(1)
    colour = torch.lerp(at(broad, left), at(broad, right), share)
    grain = torch.lerp(
        at(texture, left - echo(spokes - left)),
        at(texture, right + echo(right - spokes)),
        (4 * share - 1.5).clamp(0, 1),
    )
    return colour + grain, known.any(1, keepdim=True).to(rings).expand_as(weights)
