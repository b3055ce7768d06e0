"""How much of a person is drawn, and how far their head reaches. Lengths are crop units."""

from __future__ import annotations

from collections.abc import Callable

import torch
from torch import Tensor

from ...geometry.spline import pixel_grid

_BUST_RADIUS = 0.995
_POWER_BELOW, _POWER_ABOVE = 2.7, 5.0
"""A superellipse: a rounded bust below, and nearly the whole crop above, for hats and big hair."""
_BEYOND_PHOTO = 0.08
"""How far past the photo's edge the model is trusted to finish a head or shoulders."""
_SKULL_Y, _SKULL_HALF_WIDTH, _SKULL_HALF_HEIGHT = -0.26, 0.52, 0.8
_BROW_Y = -0.1
_CORNER_SHARPNESS = 40
_RIM_LOWEST_Y, _RIM_POINTS = 0.25, 9


def extent(places: Tensor, in_photo: Tensor) -> Tensor:
    """How far each of `places` [..., 2] lies within the bust that the photo and the crop hold."""
    x, y = places.unbind(-1)
    across, down = (places.abs() / _BUST_RADIUS).unbind(-1)
    power = torch.where(y > 0, _POWER_BELOW, _POWER_ABOVE)
    bust = 1 - (across**power + down**power) ** (1 / power)
    # The model finishes a head that the photo cuts off, and most freely above the brows.
    room = _SKULL_HALF_WIDTH + 0.8 * (_BROW_Y - y).clamp(0, 0.6)
    skull = 0.55 * (1 - torch.hypot(x / room, (y - _SKULL_Y) / _SKULL_HALF_HEIGHT))
    # A smooth maximum, then a smooth minimum, round the corners.
    sharp = _CORNER_SHARPNESS
    known = torch.logaddexp(sharp * (in_photo + _BEYOND_PHOTO), sharp * skull)
    return -torch.logaddexp(-sharp * bust, -known) / sharp


def rim(matte: Tensor, extent: Callable[[Tensor], Tensor]) -> Tensor:
    """The outermost places [N, 2] of hair or a hat, which may lie far beyond the control points."""
    matte = matte[0, 0, 2::4, 2::4].cpu()
    places = pixel_grid(*matte.shape)[0]
    places = places[(matte > 0) & (places[..., 1] < _RIM_LOWEST_Y) & (extent(places) > 0)]
    angles = torch.linspace(0, torch.pi, _RIM_POINTS)
    reach = places @ torch.stack([angles.cos(), -angles.sin()])
    return places[reach.argmax(0)] if len(places) else places
