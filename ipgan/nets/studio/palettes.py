"""The colours in which a style paints a person. No style changes the skin's."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ...vector.canvas import Colour
from .colour import WHITE, luma, mix, to_lab, to_rgb
from .styles import LENT, Manner, lent_colour, manner_of
from .subject import Subject

INKED_HAIR = 0.3
"""A brush pen fills in hair that is darker than this."""
_DARKEST_SKIN = 0.26
"""In one colour, skin is at most this dark, or it would merge with the hair and the lines."""
_USUAL_CHROMA = 0.55
"""Above this value of the `chroma` dial, a style's colours are stronger than life."""


def paper_level(skin: Colour) -> float:
    """The brightness that a one-colour style leaves as bare paper.

    It is lower for dark skin, which is then toned but not inked over.
    """
    return min(0.56 * luma(skin) + 0.425, max(luma(skin), 0.1) / (1 - _DARKEST_SKIN))


def restyled(subject: Subject, dials: dict[str, float]) -> Subject:
    palette, manner = subject.palette, manner_of(dials)
    paper = WHITE * paper_level(palette.skin)
    if manner is Manner.BRUSH_PEN:
        inked = luma(palette.hair) < INKED_HAIR
        brows, beard = (each * (0.2 if inked else 0.7) for each in (palette.brows, palette.beard))
        hair = 0.02 * WHITE if inked else mix(palette.hair, paper, 0.75)
        palette = replace(palette, hair=hair, brows=brows, beard=beard)
    elif manner in (Manner.PENCIL, Manner.ENGRAVING):
        # Strokes give hair most of its darkness, and they must show on clothes.
        palette = replace(
            palette,
            hair=mix(palette.hair, paper, 0.3 if subject.hair.texture == "straight" else 0.12),
            clothes=mix(palette.clothes, np.maximum(paper, palette.clothes), 0.35),
            lips=mix(palette.lips, palette.skin, 0.3),
        )
    elif tinge := dials["tinge"]:
        dark, shadow, _, white, drape = (lent_colour(dials, name) for name in LENT)
        clothes, shirt = mix(palette.clothes, drape, tinge), mix(palette.shirt, white, tinge)
        hair = mix(palette.hair, mix(dark, shadow, 0.35), 0.4 * tinge)
        palette = replace(palette, clothes=clothes, shirt=shirt, hair=hair)
    elif (boost := dials["chroma"] - _USUAL_CHROMA) > 0:
        palette = replace(
            palette,
            hair=_stronger(palette.hair, 2.2 * boost, 16 * boost),
            clothes=_stronger(palette.clothes, 2 * boost, 4 * boost),
            iris=_stronger(palette.iris, 2 * boost, 10 * boost),
        )
    return replace(subject, palette=palette)


def _stronger(colour: Colour, gain: float, lift: float) -> Colour:
    """More colourful by the share `gain`, and lighter by `lift` in L*. Greys stay grey."""
    lab = to_lab(colour)
    share = float(np.clip(np.hypot(*lab[1:]) / 12 - 0.4, 0, 1))
    return to_rgb(lab * np.array([1, 1 + share * gain, 1 + share * gain]) + (share * lift, 0, 0))
