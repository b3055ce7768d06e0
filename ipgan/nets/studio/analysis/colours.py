"""The colours that a person is drawn in, from a photo whose light has been corrected."""

from __future__ import annotations

import numpy as np
import torch
from torch import Tensor

from ....faces.topology import IRISES
from ....vector.canvas import Colour
from ....vector.curves import between, circle
from ..colour import BLACK, luma, mix, to_lab, to_rgb
from ..filters import ramp
from ..subject import Palette
from .light import Light, typical
from .regions import Regions
from .view import View, grey

LOWER_LIP = (91, 181, 84, 17, 314, 405, 321), (88, 178, 87, 14, 317, 402, 318)
_NATURAL_HAIR_HUE = np.radians(62)
_DYED = 36
"""The chroma off the natural hues from which hair keeps the colour that the photo gives it."""
_IRISES = {
    "dark": (20, 8, 11),
    "brown": (29, 13, 20),
    "hazel": (40, 3, 22),
    "grey": (51, -5, 0),
    "blue": (52, -5, -17),
}
"""In L*a*b*. A few pixels cannot say more than which of these an eye is nearest to."""
_PLAIN_CLOTHES, _WHITE_SHIRT = np.array([0.27, 0.42, 0.62]), np.array([0.95, 0.95, 0.97])


def find_palette(
    view: View,
    regions: Regions,
    light: Light,
    brow_depth: float,
    beard: Colour,
    frames: Colour,
    jacket: bool,
) -> Palette:
    photo, skin = light.corrected(view.small), light.skin
    cheek = typical(photo, regions.seen["face"] ** 2 + 1e-6, 0.35, 0.85) + 0.01
    hair = _natural(typical(photo, view.blur(regions.seen["hair"], 0.02) ** 6 + 1e-9, 0.25, 0.7))
    bald = float(regions.seen["hair"].sum()) < 60
    if bald:
        hair = _natural(0.4 * skin)
    brows = mix(_natural(skin * np.exp(-0.42 - 1.5 * brow_depth)), hair, 0.3)
    lips = typical(photo, view.mask(between(*view.points[np.array(LOWER_LIP)])) + 1e-9, 0.3, 0.8)
    clothes, shirt, tie = _clothes(view, regions, photo, jacket)
    colours = {
        "hair": hair,
        "brows": brows * min(1, 0.62 * luma(skin) / luma(brows)),
        "beard": beard,
        "lips": _lips(skin, to_lab(lips) - to_lab(cheek)),
        "iris": _iris(view, light, cheek),
        "frames": frames * light.gains,
        "clothes": clothes,
        "shirt": shirt,
    }
    return Palette(skin=skin, tie=tie, **colours)


def find_beard(view: View, regions: Regions, light: Light, elder: float) -> tuple[Tensor, Colour]:
    """How densely whiskers cover each place, from 0 to 1, and their colour."""
    photo, zone = light.corrected(view.small), regions.seen["beard"]
    skin = typical(photo, regions.seen["face"] ** 2 + 1e-6) + 0.01
    middle, dark = (typical(photo, zone**4 + 1e-9, *ranks) for ranks in ((0.3, 0.8), (0.05, 0.4)))
    chroma = np.hypot(*to_lab(middle)[1:]) / (np.hypot(*to_lab(skin)[1:]) + 1)
    pale = luma(middle) / luma(skin)
    if elder > 0.4 and pale > 0.68 and (chroma < 0.62 or pale > 1.1):
        # A grey beard differs from the skin in colour more than in brightness.
        lightness = np.clip(to_lab(middle)[0] * 1.25, 55, 90)
        return ramp(view.blur(regions.beard, 0.01), 0.25, 0.75), to_rgb((lightness, 1, 4))
    logs = (grey(photo) + BLACK).log()
    level = view.mean(logs, regions.seen["face"] ** 4, 0.14)
    darkness = ramp(view.blur(level - logs, 0.008), 0.02, 0.62)
    lightness, a, b = to_lab(dark * min(luma(light.skin) / luma(skin), 1.2))
    within = ramp(view.blur(regions.beard, 0.018), 0.2, 0.6)
    return within * (0.2 + 0.8 * darkness), _natural(to_rgb((0.8 * lightness, 0.45 * a, 0.6 * b)))


def _natural(colour: Colour) -> Colour:
    """Hair's `colour` without the tint of the room, unless it is plainly dyed."""
    light, a, b = to_lab(colour)
    hue = complex(a, b) * np.exp(-1j * _NATURAL_HAIR_HUE)
    warmth = max(hue.real, 0.85 * min(a, abs(hue)) * (b > -0.3 * a), 0)
    natural = complex(
        warmth * 1.1 + 1.2,
        np.clip(hue.imag, -0.45 * warmth, warmth * np.interp(light, (35, 65), (0.0, 0.35))),
    )
    hue = mix(natural, hue, float(np.clip(3 * abs(hue - natural) / _DYED - 2, 0, 1) * (light > 25)))
    hue = hue * np.exp(1j * _NATURAL_HAIR_HUE)
    return to_rgb(
        (np.hypot(light * np.interp(light, (15, 50), (0.8, 1.12)), 11), hue.real, hue.imag)
    )


def _lips(skin: Colour, difference: Colour) -> Colour:
    """Lips are never lighter than the skin, and are bright only where lipstick makes them so."""
    light, a, b = to_lab(skin)
    darker = np.clip(difference[0], -0.3 * light, 0) * 0.6 - 0.085 * light
    redder = np.clip(difference[1], 0, 30)
    redder = (0.1 * light + 0.45 * redder) + 0.7 * max(redder - 12, 0)
    return to_rgb((light + darker, a + redder, b + np.clip(difference[2], -4, 0) - 2))


def _iris(view: View, light: Light, cheek: Colour) -> Colour:
    centres = view.points[list(IRISES)]
    radius = np.abs(view.points[IRISES[0] + 1 : IRISES[0] + 5] - centres[0]).mean()
    # The lower half, between the pupil and the rim, is out of the lid's shadow.
    places = circle(centres[view.facing > 0.6], 0.6 * radius, 16)[:, [0, 1, 2, 6, 7, 8]]
    seen = np.median(view.at(view.photo, places.ravel()), 1) * light.gains
    lightness, a, b = to_lab(seen * luma(light.skin) / luma(cheek))
    _, skin_a, skin_b = to_lab(cheek)
    # Blur mixes skin into a small eye, so its hue is judged against the skin's.
    warmth = (a * skin_a + b * skin_b) / (skin_a**2 + skin_b**2 + 1)
    fair = to_lab(light.skin)[0] > 56 and lightness > 27 and not light.monochrome
    if fair and warmth < 0.3:
        name = "blue" if b < 2.5 else "grey" if b < 6 else "hazel"
    else:
        name = "brown" if lightness > 26 else "dark"
    return to_rgb(_IRISES[name])


def _clothes(
    view: View, regions: Regions, photo: Tensor, jacket: bool
) -> tuple[Colour, Colour, Colour | None]:
    cloth = regions.seen["clothes"] ** 4
    if float(cloth.sum()) < 25:
        cloth = regions.seen["hat"] ** 4 * (view.y > 0.4)
    if float(cloth.sum()) < 25:
        return _PLAIN_CLOTHES, _PLAIN_CLOTHES, None
    clothes = _commonest(photo, cloth)
    if not jacket:
        return clothes, clothes, None
    neck = regions.seen["neck"] + 1e-6 * (view.x.abs() < 0.1)
    off_middle = (view.x - (neck * view.x).sum() / neck.sum()).abs()
    front = (cloth + regions.seen["neck"]) * (view.y > view.points[152].imag + 0.1) + 1e-9
    shirt = _cleaned(typical(photo, front * (off_middle < 0.3) + 1e-9, 0.85, 0.98))
    if _is_skin_like(shirt):
        shirt = _WHITE_SHIRT
    tie = _cleaned(typical(photo, front * (off_middle < 0.05) * (view.y > 0.8) + 1e-9, 0.2, 0.6))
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
    return _cleaned(pixels[best].mean(0).double().numpy())


def _cleaned(colour: Colour) -> Colour:
    """As it looks in good light: lighter, and either clear in hue or neutral."""
    light, a, b = to_lab(colour)
    purity = np.interp(np.hypot(a, b), (4, 16, 60), (0.4, 1.15, 0.9))
    return to_rgb(
        (np.interp(light, (0, 25, 55, 75, 100), (20, 33, 62, 89, 96)), a * purity, b * purity)
    )
