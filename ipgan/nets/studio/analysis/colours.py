"""The colours that a person is drawn in, from a photo whose light has been corrected."""

from __future__ import annotations

import numpy as np

from ....faces.topology import IRISES
from ....vector.canvas import Colour
from ....vector.curves import between, circle
from ..colour import luma, mix, to_lab, to_rgb
from ..subject import Palette
from .clothes import find_clothes
from .light import Light, typical
from .regions import Regions
from .view import CELLS, View, grey

LOWER_LIP = (91, 181, 84, 17, 314, 405, 321), (88, 178, 87, 14, 317, 402, 318)
_LEAST_HAIR = 0.006
"""An area, in square crop units. With less, a person is bald."""
_NATURAL_HAIR_HUE = np.radians(62)
_BLOND = (4, 19)
"""Its a* and b*."""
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


def find_palette(
    view: View,
    regions: Regions,
    light: Light,
    attributes: dict[str, float],
    brow_depth: float,
    **known: Colour,
) -> Palette:
    """The palette, with the colours that are `known` already."""
    photo, skin = light.corrected(view.small), light.skin
    cheek = typical(photo, regions.seen["face"] ** 2 + 1e-6, 0.35, 0.85) + 0.01
    hair = natural_hair(0.4 * skin)
    if view.area(regions.seen["hair"]) > _LEAST_HAIR:
        within = view.blur(regions.seen["hair"], 0.02) ** 6 + 1e-9
        # Hair that is not grey is the colour of its depths, under any haze or shine.
        old = float(np.interp(attributes["elder"], (0.2, 0.6), (0, 1)))
        depths = 0.12 + 0.2 * old, 0.52 + 0.25 * old
        body, lit = (to_lab(typical(photo, within, *ranks)) for ranks in (depths, (0.4, 0.85)))
        body[0] -= _haze(view, light) * (1 - body[0] / 100)
        # Fair hair that looks grey on someone young is blond in a cool light.
        young = np.interp(attributes["elder"], (0.15, 0.4), (1, 0)) * (not light.monochrome)
        blond = young * np.interp(body[0], (38, 50), (0, 1)) * (np.hypot(*lit[1:]) < _BLOND[1])
        hair = natural_hair(to_rgb((body[0], *mix(lit[1:], _BLOND, 0.85 * blond))))
    brows = mix(natural_hair(skin * np.exp(-0.42 - 1.5 * brow_depth)), hair, 0.3)
    lips = typical(photo, view.mask(between(*view.points[np.array(LOWER_LIP)])) + 1e-9, 0.3, 0.8)
    under_chin = (view.along > view.level(152) - 0.1) & (view.across.abs() < 0.35)
    wrapped = (regions.seen["hat"] * regions.hat * under_chin).sum() > (
        regions.seen["neck"] * under_chin
    ).sum() + 120
    clothes, shirt, tie = find_clothes(view, regions, photo, attributes["jacket"] > 0.5)
    if attributes["jacket"] * attributes["collar"] < 0.5:
        tie = None
    return Palette(
        skin=skin,
        neck=known["hat"] if wrapped else skin,
        hair=hair,
        brows=brows * min(1, 0.62 * luma(skin) / luma(brows)),
        lips=_lips(skin, to_lab(lips) - to_lab(cheek), attributes),
        iris=_iris(view, light, cheek, attributes["glasses"]),
        clothes=clothes,
        shirt=shirt,
        tie=tie,
        **known,
    )


def _haze(view: View, light: Light) -> float:
    """How much lighter than usual, in L*, the darkest things around the head are."""
    middle = light.corrected(view.small)[
        :, CELLS // 5 : -CELLS // 5 : 2, CELLS // 4 : -CELLS // 4 : 2
    ]
    darkest = float(grey(middle).flatten().topk(20, largest=False).values[-1])
    return float(np.clip(to_lab([darkest] * 3)[0] - 7, 0, 20))


def natural_hair(colour: Colour) -> Colour:
    """Hair's `colour` without the tint of the room, unless it is plainly dyed."""
    light, a, b = to_lab(colour)
    hue = complex(a, b) * np.exp(-1j * _NATURAL_HAIR_HUE)
    warmth = max(hue.real, 0.85 * min(a, abs(hue)) * (b > -0.3 * a), 0)
    natural = complex(
        warmth * 1.1 + 1.2,
        np.clip(hue.imag, -0.55 * warmth, warmth * np.interp(light, (35, 65), (0.0, 0.35))),
    )
    hue = mix(natural, hue, float(np.clip(3 * abs(hue - natural) / _DYED - 2, 0, 1) * (light > 25)))
    hue = hue * np.exp(1j * _NATURAL_HAIR_HUE)
    # Dim light hides a dark colour's hue less than its lightness.
    light = (
        light * np.interp(light, (15, 50), (0.85, 1.12))
        + np.clip(abs(hue) - 8, 0, 12) * (light < 30) * 0.6
    )
    return to_rgb((np.hypot(light, 11), hue.real, hue.imag))


def _lips(skin: Colour, difference: Colour, attributes: dict[str, float]) -> Colour:
    """Lips are never lighter than the skin, and are bright only where lipstick makes them so."""
    light, a, b = to_lab(skin)
    darker = np.clip(difference[0], -0.3 * light, 0) * 0.6 - 0.085 * light
    redder = np.clip(difference[1], 0, 30)
    lipstick = attributes["lashes"] * (1 - attributes["child"])
    redder = 0.075 * light + 0.25 * min(redder, 12) + lipstick * (3 + 0.75 * redder)
    return to_rgb((light + darker, a + redder, b + np.clip(difference[2], -4, 0) - 2))


def _iris(view: View, light: Light, cheek: Colour, glasses: float) -> Colour:
    centres = view.points[list(IRISES)]
    radius = np.abs(view.points[IRISES[0] + 1 : IRISES[0] + 5] - centres[0]).mean()
    # The lower half, between the pupil and the rim, is out of the lid's shadow.
    places = circle(centres[view.facing > 0.6], 0.6 * radius, 16)[:, [0, 1, 2, 6, 7, 8]]
    seen = np.median(view.at(view.photo, places.ravel()), 1) * light.gains
    lightness, a, b = to_lab(seen * luma(light.skin) / luma(cheek))
    _, skin_a, skin_b = to_lab(cheek)
    # Blur mixes skin into a small eye, so its hue is judged against the skin's.
    warmth = (a * skin_a + b * skin_b) / (skin_a**2 + skin_b**2 + 1)
    fair = to_lab(light.skin)[0] > 64 + 6 * glasses and lightness > 27 and not light.monochrome
    if fair and warmth < 0.3:
        name = "blue" if b < 2.5 else "grey" if b < 6 else "hazel"
    else:
        name = "brown" if lightness > 26 else "dark"
    return to_rgb(_IRISES[name])
