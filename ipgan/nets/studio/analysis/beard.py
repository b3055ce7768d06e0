"""Finds beards, moustaches and stubble."""

from __future__ import annotations

import numpy as np
from torch import Tensor

from ....vector.canvas import Colour
from ..colour import BLACK, luma, to_lab, to_rgb
from ..filters import ramp
from .colours import natural_hair
from .light import Light, typical
from .regions import Regions
from .view import View, grey

_UPPER_LIP = (57, 216, 203, 2, 423, 436, 287, 270, 0, 40)
_LEAST_AREA = 0.012


def find_beard(
    view: View, regions: Regions, light: Light, attributes: dict[str, float]
) -> tuple[Tensor, Colour]:
    """How densely whiskers cover each place, from 0 to 1, and their colour."""
    seen = regions.seen["beard"].maximum(_moustache(view))
    # A shadow drawn as a beard is worse than a beard left out.
    if view.area(seen > 0.65) < _LEAST_AREA or max(attributes["child"], attributes["lashes"]) > 0.4:
        return 0 * seen, light.skin
    photo, zone = light.corrected(view.small), view.blur(seen.maximum(regions.beard), 0.017)
    skin = typical(photo, regions.seen["face"] ** 2 + 1e-6) + 0.01
    middle, dark = (typical(photo, seen**4 + 1e-9, *ranks) for ranks in ((0.3, 0.8), (0.05, 0.4)))
    chroma = np.hypot(*to_lab(middle)[1:]) / (np.hypot(*to_lab(skin)[1:]) + 1)
    pale = luma(middle) / luma(skin)
    if attributes["elder"] > 0.4 and pale > 0.68 and (chroma < 0.62 or pale > 1.1):
        density = ramp(zone, 0.25, 0.85) * (0.6 + 0.4 * _greyness(view, photo, skin))
        return density, to_rgb((np.clip(to_lab(middle)[0] * 1.3, 62, 90), 1, 4))
    logs = (grey(photo) + BLACK).log()
    level = view.mean(logs, regions.seen["face"] ** 4, 0.14)
    darkness = ramp(view.blur(level - logs, 0.008), 0.02, 0.62)
    lightness, a, b = to_lab(dark * min(luma(light.skin) / luma(skin), 1.2))
    colour = natural_hair(to_rgb((0.8 * lightness, 0.45 * a, 0.6 * b)))
    return ramp(zone, 0.2, 0.6) * (0.2 + 0.8 * darkness), colour


def _greyness(view: View, photo: Tensor, skin: Colour) -> Tensor:
    """A grey beard differs from the skin in warmth more than in brightness."""
    warmth = view.blur(((photo[0] + BLACK) / (photo[2] + BLACK)).log(), 0.01)
    usual = float(np.log((skin[0] + BLACK) / (skin[2] + BLACK)))
    return ramp(warmth / max(usual, 0.1), 1.05, 0.6)


def _moustache(view: View) -> Tensor:
    """The upper lip, if it is far darker than the cheeks out to both its ends."""
    ends, cheeks = (
        view.at(view.logs, view.both(at)).mean(1) for at in ((92, 165, 186), (50, 101, 205))
    )
    darkness = np.average(cheeks - ends, 0, view.facing + 1e-3)
    lip = view.blur(view.mask(view.points[list(_UPPER_LIP)]), 0.012)
    return lip * float(np.interp(darkness, (0.5, 0.7), (0, 1)))
