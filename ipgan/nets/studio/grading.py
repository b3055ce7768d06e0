"""Moves a figure's colours to a reference's palette, all but the sitter's skin."""

from __future__ import annotations

import numpy as np
from PIL.ImageFilter import Color3DLUT

from ...vector.canvas import Colour
from ...vector.curves import Values
from .colour import to_lab, to_rgb
from .styles import LENT, lent_colour

SKIN_SHIFT = 0.24
"""The skin keeps its L*, and its a* and b* move by at most this share of its chroma."""
_OWN_HUE = 0.3
"""The share of their own hue that other colours keep."""
_NEAR = np.array([28.0, 24, 19])
"""How far from the skin's or the drape's L*, a* and b* a colour still follows it."""
_WHITES_ABOVE_SKIN = 20
_STEPS = 21


def grade(dials: dict[str, float], skin: Colour) -> Color3DLUT:
    steps = np.linspace(0, 1, _STEPS)
    blue, green, red = np.meshgrid(steps, steps, steps, indexing="ij")
    lab = to_lab(np.stack([red, green, blue], -1).reshape(-1, 3))
    table = to_rgb(lab + dials["tinge"] * (_graded(lab, dials, to_lab(skin)) - lab))
    return Color3DLUT(_STEPS, table.astype(np.float32).ravel())


def _graded(lab: Values, dials: dict[str, float], skin: Colour) -> Values:
    dark, shadow, light, white, drape = (to_lab(lent_colour(dials, name)) for name in LENT)
    level = float(np.clip(skin[0], 10, 95))
    # Features must stay clear on any skin, however narrow the reference's range is.
    ends = min(dark[0], 0.38 * level), min(100, max(white[0], level + _WHITES_ABOVE_SKIN))
    stops, hues = (
        (0.25 * level, 0.62 * level, level, 100),
        np.stack([dark, shadow, light, white / 2]),
    )

    def mapped(colours: Values) -> Values:
        lent = np.column_stack([np.interp(colours[:, 0], stops, hues[:, axis]) for axis in (1, 2)])
        levels = np.interp(colours[:, 0], (6, level, 100), (ends[0], level, ends[1]))
        return np.column_stack([levels, lent + _OWN_HUE * (colours[:, 1:] - lent)])

    chroma = np.hypot(*skin[1:]) + 1e-6
    shift, hue = (light - skin) * (0, 1, 1), skin * (0, 1, 1) / chroma
    shift *= min(1, SKIN_SHIFT * chroma / (np.linalg.norm(shift) + 1e-6))
    # Skin that lost as much of its colour would look ashen.
    shift -= 0.55 * min(0, shift @ hue) * hue
    by_skin, by_drape = (
        np.exp(-((((lab - each) / _NEAR) ** 2).sum(1, keepdims=True) ** 3))
        for each in (skin, drape)
    )
    result = mapped(lab)
    result += by_drape * (lab - result)
    # Lips and cheeks keep their own colour, and skin in shadow takes some of the reference's.
    greys = np.column_stack([lab[:, 0], np.broadcast_to(skin[1:], (len(lab), 2))])
    near_skin = lab + shift + 0.4 * (mapped(greys) - mapped(skin[None]) - greys + skin)
    return result + by_skin * (near_skin - result)
