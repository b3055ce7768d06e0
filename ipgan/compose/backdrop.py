"""One backdrop of any proportions, and a colour for ribbons that goes with it."""

from __future__ import annotations

import colorsys

import numpy as np
from PIL import Image, ImageOps

from ..render import painting
from .cutout import Cutout

_LARGEST = 2048
"""Backdrops are broad shapes, and are enlarged from this many pixels."""
_PLAIN = "#fbf6ea"
"""For a model that paints no backdrop."""
_EVEN_EDGE = 14
"""The most that a bare paper's edge varies, in levels out of 255."""
_ACCENTS = ((0.17, "#a82a33"), (0.47, "#1f6350"), (0.68, "#21487a"), (0.9, "#5a3078"))
"""The colour for a backdrop whose hue is below each bound. The first also takes the rest."""
_NEUTRAL, _LEAST_CHROMA = "#3a3338", 0.1


def backdrop(figure: Cutout, size: tuple[int, int]) -> Image.Image:
    """RGBA that is `size` pixels wide and high, after the `backdrop` setting of `figure`."""
    setting = figure.settings.backdrop
    if setting != "style":
        return Image.new("RGBA", size, setting if setting.startswith("#") else 0)
    square = painting.style_backdrop(figure.portrait, figure.settings, min(max(size), _LARGEST))
    if square is None:
        return Image.new("RGBA", size, _PLAIN)
    # A patch of colour on bare paper is drawn out to stay whole. A pattern is trimmed instead.
    pixels = np.asarray(square.resize((32, 32), Image.Resampling.BOX), float)
    edge = np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]])
    bare = np.abs(edge - np.median(edge, 0)).max(1).mean() < _EVEN_EDGE and edge.mean() > 215
    return (square.resize(size) if bare else ImageOps.fit(square, size)).convert("RGBA")


def accent(ground: Image.Image) -> str:
    """A deep colour, near in hue to the RGBA `ground`."""
    pixels = np.asarray(ground.resize((16, 16), Image.Resampling.NEAREST)).reshape(-1, 4) / 255
    if not pixels[:, 3].any():
        return _ACCENTS[0][1]
    chroma = np.ptp(pixels[:, :3], axis=1)
    strongest = pixels[chroma >= np.quantile(chroma, 0.7), :3].mean(0)
    if np.ptp(strongest) < _LEAST_CHROMA:
        return _NEUTRAL
    hue = colorsys.rgb_to_hsv(*strongest)[0]
    return next((colour for bound, colour in _ACCENTS if hue < bound), _ACCENTS[0][1])
