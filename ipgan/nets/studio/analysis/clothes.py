"""The colours of a person's clothes."""

from __future__ import annotations

import numpy as np
import torch
from torch import Tensor

from ....vector.canvas import Colour
from ..colour import to_lab, to_rgb
from ..filters import ramp
from .light import typical
from .regions import Regions
from .view import View

_PLAIN_CLOTHES, _WHITE_SHIRT = np.array([0.27, 0.42, 0.62]), np.array([0.95, 0.95, 0.97])


def find_clothes(
    view: View, regions: Regions, photo: Tensor, jacket: bool
) -> tuple[Colour, Colour, Colour | None]:
    """Their colour, and under a `jacket` those of the shirt and of any tie."""
    cloth = regions.seen["clothes"] ** 4
    if float(cloth.sum()) < 25:
        cloth = regions.seen["hat"] ** 4 * (view.y > 0.4)
    if float(cloth.sum()) < 25:
        return _PLAIN_CLOTHES, _PLAIN_CLOTHES, None
    if not jacket:
        clothes = _commonest(photo, cloth)
        return clothes, clothes, None
    neck = regions.seen["neck"] + 1e-6 * (view.x.abs() < 0.1)
    off_middle = (view.x - (neck * view.x).sum() / neck.sum()).abs()
    # The shirt fills the middle, and is often brighter than the jacket.
    clothes = _commonest(photo, cloth * ramp(off_middle, 0.3, 0.6).clamp_min(0.01))
    front = (cloth + regions.seen["neck"]) * (view.y > view.points[152].imag + 0.1) + 1e-9
    shirt = cleaned(typical(photo, front * (off_middle < 0.3) + 1e-9, 0.85, 0.98))
    if _is_skin_like(shirt):
        shirt = _WHITE_SHIRT
    tie = cleaned(typical(photo, front * (off_middle < 0.05) * (view.y > 0.8) + 1e-9, 0.2, 0.6))
    return clothes, shirt, tie if np.linalg.norm(to_lab(tie) - to_lab(shirt)) > 38 else None


def _is_skin_like(colour: Colour) -> bool:
    _, a, b = to_lab(colour)
    return bool(a > 2 and 0.6 * a < b < 4 * a)


def _commonest(photo: Tensor, weights: Tensor) -> Colour:
    """The mode of the colours, leaning to bright ones. A mean of two colours would be neither."""
    chosen = weights > 0.3 * weights.max()
    pixels = photo[:, chosen].T
    pixels = pixels[:: len(pixels) // 200 + 1]
    near = (torch.cdist(pixels, pixels) < 0.17).float()
    appeal = 0.35 + pixels.amax(1) + 0.8 * (pixels.amax(1) - pixels.amin(1))
    best = near[(near.sum(1) * appeal).argmax()] > 0
    return cleaned(pixels[best].mean(0).double().numpy())


def cleaned(colour: Colour) -> Colour:
    """As it looks in good light: lighter, and either clear in hue or neutral."""
    light, a, b = to_lab(colour)
    purity = np.interp(np.hypot(a, b), (4, 16, 60), (0.4, 1.15, 0.9))
    return to_rgb(
        (np.interp(light, (0, 25, 55, 75, 100), (20, 32, 58, 85, 96)), a * purity, b * purity)
    )
