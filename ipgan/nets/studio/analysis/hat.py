"""Reduces a hat or a headscarf to three flat colours and a few folds."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from ....vector.canvas import Colour
from ....vector.curves import Curve
from ..colour import mix, to_lab
from ..filters import filled, ramp
from .clothes import cleaned
from .flow import Flow, scattered
from .regions import Regions
from .view import View

_NOTHING = np.zeros(0, complex)
_SHADOW_CHROMA, _SHADOW_DEPTH = 13, 34
"""A colour within this a*b* and L* of the main one is its shadow or its highlight."""


@dataclass(frozen=True)
class Hat:
    outline: Curve
    patches: tuple[Curve, Curve]
    folds: Curve
    colours: tuple[Colour, Colour, Colour]
    """Its own, then those of the `patches`."""


def find_hat(view: View, regions: Regions, photo: Tensor) -> Hat:
    """From the corrected `photo`. With no hat, its curves are empty."""
    mask = regions.hat * ramp(regions.head, 0.3, 0.7)
    seen = ramp(view.blur(regions.seen["hat"], 0.014), 0.7, 0.92)
    if mask.max() < 0.6 or (seen > 0.5).sum() < 30:
        grey = np.full(3, 0.5)
        return Hat(_NOTHING, (_NOTHING, _NOTHING), np.zeros((0, 9), complex), (grey, grey, grey))
    photo = view.blur(filled(photo, seen), 0.008)
    centres = _clusters(photo[:, seen > 0.5].T)
    shares = (photo - centres[..., None, None]).square().sum(1).mul(-120).softmax(0)
    first, second = (
        view.contours(share * ramp(mask, 0.1, 0.4)) for share in view.blur(shares[1:], 0.009)
    )
    main, *others = centres.double().numpy()
    colours = [mix(cleaned(main), cleaned(c), 0.55 if _is_shade(c, main) else 1) for c in others]
    seeds = scattered(view, view.blur(mask, 0.03), 0.17, 0.9, np.random.default_rng(0))
    folds = Flow(view, seen, regions.head).lines(seeds, np.full(len(seeds), 0.042), mask)
    return Hat(view.contour(mask), (first, second), folds, (cleaned(main), colours[0], colours[1]))


def _clusters(pixels: Tensor) -> Tensor:
    """Three k-means centres of `pixels` [N, 3], the commonest first."""
    pixels = pixels[:: len(pixels) // 600 + 1]
    centres = pixels[pixels.sum(1).argsort()[[len(pixels) * n // 10 for n in (1, 5, 9)]]]
    for _ in range(6):
        members = torch.eye(3)[torch.cdist(pixels, centres).argmin(1)]
        centres = (members.T @ pixels + 1e-3 * centres) / (members.sum(0)[:, None] + 1e-3)
    return centres[(members.sum(0) * (0.6 + centres.amax(1))).argsort(descending=True)]


def _is_shade(colour: Colour, main: Colour) -> bool:
    lightness, *hue = to_lab(colour) - to_lab(main)
    return bool(np.hypot(*hue) < _SHADOW_CHROMA and abs(lightness) < _SHADOW_DEPTH)
