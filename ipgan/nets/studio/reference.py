"""Measures the look of any picture, and sets a style's dials to match. Colours are CIELAB."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import torch
from scipy import ndimage
from torch import Tensor

from ...vector.canvas import Colour
from ...vector.curves import Values
from .colour import to_lab, to_rgb
from .styles import DIALS, span, with_extras

SIZE = 256
"""The side of the pictures that are measured. Lengths are their pixels."""
_MIDDLE = slice(SIZE // 5, -SIZE // 5)
_COLOURLESS = 3.0
"""A picture is in one colour if its a* and b* vary, and differ from a tint, by less."""
_TINT = 12.0
_COLOUR_STEP = 14
"""Colours this far apart count as different."""


@dataclass(frozen=True)
class Look:
    """Amounts run from 0 to 1. The lights and shadows are those in the middle of the picture."""

    contrast: float
    line: float
    flatness: float
    brushwork: float
    grain: float
    chroma: float
    colourless: bool
    dark: Colour
    shadow: Colour
    light: Colour
    white: Colour
    drape: Colour
    """The colour that stands out most from the lights."""


def measure(picture: Values) -> Look:
    """The look of sRGB [SIZE, SIZE, 3], from 0 to 1."""
    lab = to_lab(picture)
    level, colours, middle = lab[..., 0], lab[::4, ::4].reshape(-1, 3), lab[_MIDDLE, _MIDDLE]
    fine, broad = (ndimage.gaussian_filter(lab, (sigma, sigma, 0)) for sigma in (1, 3.5))
    shadow, light = (_between(middle.reshape(-1, 3), *band) for band in ((0.12, 0.4), (0.55, 0.92)))
    # Medians pass over edges, and so describe the surface between them.
    exposure = 70 / (light[0] + 15)
    grain = np.median(np.abs(level - fine[..., 0])[_MIDDLE, _MIDDLE]) * exposure
    patches = np.median(np.linalg.norm((fine - broad)[_MIDDLE, _MIDDLE], axis=2)) * exposure
    slope = np.hypot(*np.gradient(ndimage.median_filter(fine[::2, ::2, 0], 7)))
    slope = np.median(slope[SIZE // 10 : -SIZE // 10, SIZE // 10 : -SIZE // 10]) * exposure
    # A line is a thin valley, which a closing fills.
    line = np.quantile(ndimage.grey_closing(level, 6) - level, 0.98) / (patches + 1.5)
    hues = colours[:, 1:]
    return Look(
        contrast=_share(1 - shadow[0] / (light[0] + 1), 0.05, 0.5),
        line=_share(line, 3.5, 13),
        flatness=_share(slope, 0.7, 0.2),
        brushwork=_share(patches, 1.2, 2.2),
        grain=_share(grain, 0.3, 1.1),
        chroma=_share(np.hypot(*hues.T).mean(), 4, 42),
        colourless=bool(hues.std(0).max() < _COLOURLESS and np.hypot(*hues.mean(0)) < _TINT),
        dark=_between(colours, 0.01, 0.08),
        shadow=shadow,
        light=light,
        white=_between(colours, 0.96, 1),
        drape=_drape(colours, light),
    )


def code_of(look: Look) -> Tensor:
    """The whole code [D] of a style with that `look`."""
    flat = look.flatness * min(1, 2.5 * look.line) * (1 - look.brushwork)
    drawn = max(look.line, flat)
    dials = {
        "smooth": 0.9 - 0.6 * look.grain,
        "flat": 0.15 + min(0.85, 1.5 * flat),
        "gloss": 0.4 + 0.5 * (1 - drawn),
        "chroma": 0.35 + 0.2 * look.chroma,
        "brush": look.brushwork * (1 - look.line**2),
        "weight": 0.3 + 0.35 * look.line,
        "detail": 0.2 + 0.7 * max(look.grain, look.line),
        "ink": 0.55 + 0.45 * min(1, 2 * drawn),
        "tint": 1 - min(1, 1.3 * drawn),
        "soft": 0.6 * (1 - drawn),
        "outline": 0.6 * drawn,
        "cel": 0.8 * flat * look.contrast,
        "grain": look.grain,
        "canvas": look.grain**2,
        "glow": 0.85,
        "mottle": look.brushwork,
        "tinge": 1.0,
        "contrast": 0.35 + 0.65 * look.contrast * (1 - flat),
    }
    colours = {
        "pen": look.dark * (0.6, 1, 1),
        "paper": np.array([100, 0, 0]),
        "ground": (2 * look.drape + look.dark) / 3,
        "accent": (2 * look.drape + look.light) / 3,
        **{name: getattr(look, name) for name in ("dark", "shadow", "light", "white", "drape")},
    }
    if look.colourless:
        dials |= {"mono": 1, "tinge": 0, "brush": 0, "ink": 1, "wash": 1, "blacks": look.contrast}
        dials |= {"hatch": 0.9 * (flat < 0.4), "outline": 0.3 + 0.6 * drawn, "canvas": 0}
        colours["paper"] = np.array([max(look.white[0], 88), *look.white[1:]])
    code = with_extras(torch.zeros(1, len(DIALS)))[0]
    for name, value in dials.items():
        code[span(name)] = value
    for name, colour in colours.items():
        code[span(name)] = torch.from_numpy(to_rgb(colour))
    return code.clamp(0, 1)


def _share(value: float | np.floating, none: float, full: float) -> float:
    return float(np.clip((value - none) / (full - none), 0, 1))


def _between(colours: Values, low: float, high: float) -> Colour:
    """The mean of the `colours` [N, 3] whose lightness lies between two quantiles."""
    return colours[
        colours[:, 0].argsort()[int(low * len(colours)) : int(high * len(colours))]
    ].mean(0)


def _drape(colours: Values, light: Colour) -> Colour:
    candidates = colours[::11]
    near = np.linalg.norm(candidates[:, None] - colours[::3], axis=2) < _COLOUR_STEP
    apart = np.linalg.norm((candidates - light) * (0.18, 1, 1), axis=1)
    vivid = np.hypot(*candidates[:, 1:].T) + 10
    return colours[::3][near[(near.mean(1) ** 0.8 * apart**1.8 * vivid**0.8).argmax()]].mean(0)
