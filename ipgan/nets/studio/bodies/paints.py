"""The colours that a body's file may name."""

from __future__ import annotations

import re

import numpy as np
from PIL import ImageColor

from ....vector.canvas import Colour
from ..colour import WHITE, luma, mix, to_lab, to_rgb
from ..subject import Subject

_FIXED = {
    "white": "#f8f6f1",
    "black": "#2e2b33",
    "gold": "#f3bb3c",
    "steel": "#b9c2cc",
    "leather": "#74452b",
    "red": "#dc3b41",
}
FROM_CLOTHES = ("clothes", "trousers", "accent", "pattern")
_PERSONAL = ("skin", "own", "formal", "vivid", *FROM_CLOTHES)
_PAINT = re.compile(rf"(#[0-9a-f]{{6}}|{'|'.join([*_FIXED, *_PERSONAL])})([-+][0-9]{{1,2}})?")
_TROUSERS, _ACCENTS = ("#40608f", "#c4a374"), ("#d8383f", "#f3b12f")
"""The second of each is for clothes that the first is too like."""
_ALIKE = 42
_NEUTRAL = 9
"""A colour of less chroma has no hue worth keeping."""
_PALE = 0.72
"""A pattern on lighter clothes than this is dark."""
_NAVY, _BLUE = (27, 3, -19), (48, 4, -45)


def check_paint(paint: str) -> str:
    if not _PAINT.fullmatch(paint):
        raise ValueError(f"{paint!r} is not a paint")
    return paint


def rgb(colour: str) -> Colour:
    return np.array(ImageColor.getrgb(colour)) / 255


class Paints:
    """For one `subject`, in `clothes` of the paint given."""

    def __init__(self, subject: Subject, clothes: str) -> None:
        own = subject.palette.clothes
        light, a, b = to_lab(own)
        chroma = np.hypot(a, b)
        hue, plain = np.array([a, b]) / (chroma + 1e-6), chroma < _NEUTRAL
        formal = _NAVY if plain else (29, *(hue * min(chroma, 22)))
        vivid = _BLUE if plain else (np.clip(light, 44, 62), *(hue * max(chroma, 46)))
        self._known = {name: rgb(colour) for name, colour in _FIXED.items()} | {
            "skin": subject.palette.skin,
            "own": own,
            "formal": own if light < 36 else to_rgb(formal),
            "vivid": to_rgb(vivid),
        }
        worn = self[clothes]
        self._known |= {
            "clothes": worn,
            "trousers": _unlike(worn, _TROUSERS, 0.7 * _ALIKE),
            "accent": _unlike(worn, _ACCENTS, _ALIKE),
            "pattern": mix(worn, WHITE, 0.65)
            if luma(worn) < _PALE
            else mix(worn, to_rgb(_BLUE), 0.6),
        }

    def __getitem__(self, paint: str) -> Colour:
        """A name or a hex colour, and after it any percentage of white (+) or black (-)."""
        if paint not in self._known:
            name, *change = re.split("(?=[-+])", paint)
            colour = rgb(name) if name.startswith("#") else self._known[name]
            share = int(change[0]) / 100 if change else 0
            self._known[paint] = mix(colour, WHITE * (share > 0), abs(share))
        return self._known[paint]


def _unlike(colour: Colour, choices: tuple[str, str], least: float) -> Colour:
    first, second = map(rgb, choices)
    return first if np.linalg.norm(to_lab(first) - to_lab(colour)) > least else second
