"""Colour spaces that a file describes by numbers, not by an ICC profile, and their way to sRGB.

ColorAide supplies the curves and the chromatic adaptation. It converts one colour at a time, so it
fills tables and a matrix, which NumPy applies.
"""

from __future__ import annotations

import functools
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Floats = NDArray[np.float32]
Primaries = tuple[float, ...]
"""CIE (x, y) of white, red, green and blue, as eight numbers in the order of PNG's `cHRM`."""

D65 = (0.3127, 0.3290)
SRGB_PRIMARIES = (*D65, 0.64, 0.33, 0.30, 0.60, 0.15, 0.06)
SRGB_CURVE, PQ, HLG = "srgb", "rec2100-pq", "rec2100-hlg"

_HLG_SYSTEM_GAMMA = 1.2
"""ITU-R BT.2100's, for its 1000 cd/m² display. Without it, skin comes out too light."""
_BT2100_LUMINANCE = np.array([0.2627, 0.6780, 0.0593], np.float32)
_KNEE = 0.6
"""HDR light up to this share of reference white is kept as it is."""
_PEAK_PERCENTILE = 99.5
_LINEAR_STEPS = 8191
"""Enough steps of linear light to reach every 8-bit sRGB level."""


@dataclass(frozen=True)
class ColourSpace:
    primaries: Primaries = SRGB_PRIMARIES
    curve: str | float = SRGB_CURVE
    """The ColorAide space whose curve it has, or the exponent that makes its values linear."""
    full_range: bool = True
    """Otherwise black is 16 and white is 235, as in video."""

    def converter(self, sample: Image.Image) -> Callable[[Image.Image], Image.Image]:
        """What takes parts of a photo to sRGB. A `sample` of it all sets their tone curve."""
        peak = 1.0
        if self.curve in (PQ, HLG):
            peak = float(np.percentile(self._linear_srgb(sample).max(2), _PEAK_PERCENTILE))

        def convert(part: Image.Image) -> Image.Image:
            light = self._linear_srgb(part)
            if peak > 1:
                light = _tone_mapped(light, peak)
            steps = (light.clip(0, 1) * _LINEAR_STEPS + 0.5).astype(np.uint16)
            return Image.fromarray(_srgb_levels()[steps])

        return convert

    def _linear_srgb(self, image: Image.Image) -> Floats:
        """1 is white; in HDR that is ITU-R BT.2408's reference white, 203 cd/m²."""
        light = _linear_levels(self.curve, self.full_range)[np.asarray(image.convert("RGB"))]
        if self.curve == HLG:
            light *= (light @ _BT2100_LUMINANCE)[..., None] ** (_HLG_SYSTEM_GAMMA - 1)
        return light @ _to_srgb_primaries(self.primaries)


def _tone_mapped(light: Floats, peak: float) -> Floats:
    """Bring `peak` down to white along Reinhard's extended curve, keeping each pixel's hue."""
    brightest = np.maximum(light.max(2, keepdims=True), _KNEE)
    over, top = (brightest - _KNEE) / (1 - _KNEE), (peak - _KNEE) / (1 - _KNEE)
    eased = _KNEE + (1 - _KNEE) * over * (1 + over / top**2) / (1 + over)
    return light * (eased / brightest)


@functools.lru_cache(maxsize=8)
def _linear_levels(curve: str | float, full_range: bool) -> Floats:
    from coloraide import Color  # Few photos need it, and it would slow every start.

    levels = np.arange(256) / 255 if full_range else ((np.arange(256) - 16) / 219).clip(0, 1)
    if not isinstance(curve, str):
        return (levels**curve).astype(np.float32)
    greys = (Color(curve, [level] * 3).convert("xyz-d65") for level in levels.tolist())
    return np.array([grey["y"] for grey in greys], np.float32)


@functools.cache
def _srgb_levels() -> NDArray[np.uint8]:
    """The nearest sRGB level to each step of linear light."""
    levels = _linear_levels(SRGB_CURVE, True)
    borders = (levels[:-1] + levels[1:]) / 2
    return np.searchsorted(borders, np.linspace(0, 1, _LINEAR_STEPS + 1)).astype(np.uint8)


@functools.lru_cache(maxsize=8)
def _to_srgb_primaries(primaries: Primaries) -> Floats:
    """A matrix whose rows are the red, green and blue of `primaries`, in linear sRGB."""
    from coloraide import Color

    white, *corners = np.array([(x, y, 1 - x - y) for x, y in np.reshape(primaries, (4, 2))])
    amounts = np.linalg.solve(np.transpose(corners), white / white[1])
    adapted = (
        Color.chromatic_adaptation(primaries[:2], D65, xyz)
        for xyz in (amounts[:, None] * corners).tolist()
    )
    rows = [Color("xyz-d65", xyz).convert("srgb-linear").coords() for xyz in adapted]
    return np.array(rows, np.float32)
