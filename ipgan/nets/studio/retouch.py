"""Repaints skin and hair in the person's own colours, keeping the painter's modelling of them.

From a poor photo, only brightness against its surroundings reaches the picture, and little of
that. So a lamp's colour, a shadow or a blotch cannot become part of the face.
"""

from __future__ import annotations

import numpy as np
import torch
from torch import Tensor

from .analysis.guides import GUIDES
from .analysis.view import grey
from .colour import BLACK
from .drawing.pen import SHADOW_RATES
from .filters import blur, limited
from .reader import doubled, halved
from .styles import Dials
from .subject import Subject

NO_LINE = -2.0
"""The line field, far from any line."""
_BLUSH = (0.012, -0.085, -0.055)
_FLATTENING = 0.3
"""The share of a face's modelling that the flattest style drops. Much of the likeness is in it."""
_DEEPEST, _BRIGHTEST, _HAIR_RELIEF = 0.5, 0.2, 0.4
"""The most log brightness that the photo may take from or add to the skin, and to the hair."""


def retouched(
    colour: Tensor, fields: Tensor, guides: Tensor, subjects: list[Subject], dial: Dials
) -> Tensor:
    """The layers [B, 5, H, W]: colour, lines and shade, from the painter's."""
    guide = dict(zip(GUIDES, guides.split(1, 1), strict=True))
    skin, hair, beard, hat = (
        colour.new_tensor(np.array([getattr(one.palette, name) for one in subjects]))[
            ..., None, None
        ]
        for name in ("skin", "hair", "beard", "hat")
    )
    rates, blush = (colour.new_tensor(each).view(3, 1, 1) for each in (SHADOW_RATES, _BLUSH))
    colour = colour.mul(0.5).add_(0.5).clamp_(0, 1)
    logs = grey(colour)[:, None].add_(BLACK).log_()
    modelling = 1 - _FLATTENING * dial["flat"] ** 2

    # All that is smooth is worked out at the guides' size.
    form = guide["form"] * (1.0 + 0.6 * dial["gloss"])
    faces = (
        skin * (modelling * form * rates + blush * guide["blush"] * (0.6 + dial["chroma"])).exp()
    )
    hairs = (hair + BLACK) * (guide["hair_form"] * (0.4 + 0.6 * modelling)).exp() - BLACK
    faces = torch.lerp(faces, beard * form.exp(), 0.9 * guide["beard"])
    face, mane = (
        guide["face"] * (1 - guide["faithful"] * modelling * (1 - guide["beard"])),
        guide["hair"],
    )
    hats = hat * guide["hat"] * (0.3 * guide["hair_form"].clamp_max(0)).exp()
    smooth = [
        faces * face + hairs * mane + hats,
        1 - face - mane - guide["hat"],
        guide["level"],
        guide["relief"],
    ]
    smooth += [guide["hair_level"], mane + 0.5 * guide["hat"], guide["face"] + mane + guide["hat"]]
    painted, rest, level, gain, hair_level, mane, head = doubled(torch.cat(smooth, 1)).split(
        [3, *[1] * 6], 1
    )

    relief = (logs - level).mul_(gain)
    relief = limited(relief, torch.where(relief < 0, _DEEPEST, _BRIGHTEST))
    tone = limited(logs - hair_level, _HAIR_RELIEF).mul_(mane).add_(relief).mul_(modelling)
    colour = (tone * rates).exp_().mul_(painted).addcmul_(colour, rest)

    shade = -2.1 * (form + blur(halved(relief), 1.1)) * guide["face"]
    shade = doubled(shade - 1.1 * guide["hair_form"] * guide["hair"])
    lines = torch.lerp(fields[:, :1], fields.new_tensor(NO_LINE), head)
    return torch.cat([colour.mul_(2).sub_(1), lines, shade], 1)
