"""The outline of a whole head, whatever the photo cuts off or the reader gets wrong."""

from __future__ import annotations

import numpy as np
import torch
from scipy import ndimage
from torch import Tensor

from ....vector.curves import hull
from ..filters import ramp
from .view import View

_SKULL_CENTRE, _SKULL_RADII = (0, -0.18, 0.33), (0.35, 0.41, 0.46)
"""The least skull that any head has, on the average mesh."""
_LEAST_LONG_HAIR = 0.022
"""Its area below the ear, in square crop units."""
_LEAST_CUT, _DOME = 0.2, 0.22
"""A cut through the head that is longer than the first gets a dome of this share of its length."""
_LOWEST_HAIR = 1.15


def skull_distance(view: View) -> Tensor:
    """Each cell's distance from the middle of the skull, where its edge is 1."""
    centre = view.posed(_SKULL_CENTRE)
    axes = (np.diag(_SKULL_RADII) @ view.matrix)[:, :2]
    (xx, xy), (_, yy) = np.linalg.inv(axes.T @ axes)
    x, y = view.x - centre.real, view.y - centre.imag
    return (xx * x * x + 2 * xy * x * y + yy * y * y).sqrt()


def least_head(view: View, skull: Tensor, whole: Tensor, in_photo: Tensor) -> Tensor:
    """A skull, and a dome wherever the mask `whole` of the head runs off the photo."""
    upper = ramp(view.along, 0.2, 0.1)
    least = ramp(skull - 0.14 * (1 - in_photo), 1.04, 0.96) * upper
    if view.profile:
        least *= 1 - view.ahead * ramp(view.along, view.level(10), view.level(151))
    edge = (view.blur(in_photo, 0.02) - 0.7).abs() < 0.2
    cuts, count = ndimage.label((edge & (whole * upper > 0.5)).numpy(), np.ones((3, 3)))
    for label in range(1, count + 1):
        places = view.places(torch.from_numpy(cuts == label))
        start = places[np.abs(places - places.mean()).argmax()]
        end = places[np.abs(places - start).argmax()]
        if abs(end - start) > _LEAST_CUT:
            along = np.linspace(0, 1, 16)
            outward = 1j * (end - start) * np.sign(((start + end) / (1j * (end - start))).real)
            dome = start + (end - start) * along + _DOME * outward * np.sin(np.pi * along) ** 0.8
            least = least.maximum(view.mask(hull(np.append(dome, places - 0.1 * outward))))
    return least


def silhouette(view: View, whole: Tensor, cranium: Tensor, face: Tensor, core: Tensor) -> Tensor:
    """The head, smoothed. `core` is the middle of the `face`."""
    lowest = torch.where(view.y > 0, _LOWEST_HAIR, view.reach)
    widest = view.reach - 0.35 * ramp(view.y, 0.0, 0.5)
    bounds = ramp((view.x / widest) ** 4 + (view.y / lowest) ** 4, 1.0, 0.7)
    soft = view.blur(whole.maximum(cranium) * bounds, 0.024)
    # Thin scraps beside the jaw are collars and shadows more often than hair.
    broad = view.blur(ramp(view.blur(soft, 0.05), 0.5, 0.62), 0.04)
    soft = soft * ramp(broad, 0.03, 0.25).maximum(view.blur(face, 0.02))
    # Dents in the top of a head are mistakes.
    top = ramp(view.along, view.level(9), view.level(10))
    soft = soft.maximum(view.blur(soft, 0.075) * top)
    # Hair that shows below an ear hangs behind it too.
    for side in (-1, 1):
        beside = (side * (view.across - (view.points[152] / view.right).real / 2) > 0.2) * (1 - top)
        hanging = (soft - face).relu() * beside
        if view.area(hanging * (view.along > 0.25)) > _LEAST_LONG_HAIR:
            outline = hull(view.places(hanging > 0.55))
            soft = soft.maximum(view.blur(view.mask(outline), 0.03) * ramp(view.along, 0.5, 0.3))
    # A profile's nose and lips are finer than the rest of the outline.
    return attached(torch.lerp(soft, whole, view.blur(core, 0.06).mul(4).clamp_max(1)), core)


def attached(mask: Tensor, core: Tensor) -> Tensor:
    """The piece of `mask` that holds the face."""
    pieces, _ = ndimage.label(mask.numpy() > 0.4)
    own = pieces == pieces.flat[int((core + mask).argmax())]
    return torch.where(torch.from_numpy(own), mask, mask.clamp_max(0.4))
