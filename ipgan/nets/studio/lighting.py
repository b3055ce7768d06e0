"""A style's own light on the retouched layers: roundness, gloss, and the shapes of flat shadows.

The light is smooth, so it is worked out in cells of 4 pixels. Lengths are those cells.
"""

from __future__ import annotations

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from .analysis.guides import GUIDES
from .analysis.shading import lit_side
from .analysis.view import grey
from .colour import BLACK
from .drawing.pen import SHADOW_RATES
from .filters import blur, limited, ramp
from .reader import doubled, halved
from .styles import Dials
from .subject import Subject

_DEEPEST, _BRIGHTEST = 0.8, 0.1
"""The most log brightness that a style's light may take away, and add."""
_WASH_LIFT, _FELT_LOSS = 0.022, 0.015
"""The share of a cheek's brightness that a wash's highlights will add, and a marker take."""
_OWN_SHADOWS = (0.15, 0.0)
"""The shade at which a flat style keeps the sitter's modelling, and at which it keeps none."""
_RIM_LIGHT = (0.75, 0.85, 1.0)


def lit(layers: Tensor, guides: Tensor, subjects: list[Subject], dial: Dials) -> Tensor:
    """`layers`, with one more in an engraving: how far the head's relief bends its lines."""
    depth = 0.8 * ramp(dial["gloss"], 0.6, 1.0) + 3 * (dial["contrast"] - 0.5)
    flat = ramp(dial["flat"], 0.6, 0.95) * (1 - dial["felt"])
    if not (depth.any() or flat.any() or dial["engrave"].any()):
        return layers
    colour, lines, shade = layers.split([3, 1, 1], 1)
    guide = dict(zip(GUIDES, halved(guides).split(1, 1), strict=True))
    face, hair, form = guide["face"], guide["hair"], guide["form"]
    side = layers.new_tensor([lit_side(one.yaw) for one in subjects]).view(-1, 1, 1, 1)
    head = (face + hair).clamp_max(1)
    dome = blur(face, 8)
    facing, hair_facing = _facing(dome, side) * 20, _facing(blur(head, 7), side) * 18

    if depth.any():
        across = torch.arange(face.shape[-1], device=layers.device) / 64 * side
        tone = 0.16 * facing + 0.3 * (dome - 1) + 0.55 * form
        tone = tone + across * 1.3 * (dial["contrast"] - 0.5).relu()
        cheeks = guide["blush"] ** 2 * face + 1e-9
        tone = tone - (tone * cheeks).sum((2, 3), True) / cheeks.sum((2, 3), True)
        tone = depth * (tone * face + (0.22 * hair_facing + 0.5 * guide["hair_form"]) * hair)
        sprayed = ramp(dial["gloss"], 0.65, 0.9) * (1 - dial["tinge"])
        gleam = (
            sprayed * 0.17 * ramp(form, 0.03, 0.13) * face * (1 - guide["beard"] - cheeks).relu()
        )
        # The backdrop's light catches the shaded edge of the head.
        edge = torch.gradient(blur(head, 3), dim=(2, 3))
        rim = ramp(11 * side * edge[1] + 6 * edge[0], 0.25, 1.5) * head
        rim = rim * (0.4 * sprayed + 0.75 * dial["tinge"])
        rates, rim_light = (
            layers.new_tensor(each).view(3, 1, 1) for each in (SHADOW_RATES, _RIM_LIGHT)
        )
        rim_light = torch.lerp(rim_light, dial["drape"], dial["tinge"])
        kept = (limited(tone, torch.where(tone < 0, _DEEPEST, _BRIGHTEST)) * rates).exp() * (
            1 - gleam - rim
        )
        added = 2 * (gleam + rim * rim_light) + kept - 1
        kept, added = _enlarged(torch.cat([kept, added], 1)).chunk(2, 1)
        colour = added.addcmul_(colour, kept).clamp_max_(1)
    if flat.any():
        for name, part in (("skin", "face"), ("hair", "hair")):
            share = ramp(doubled(_guide(guides, part)), 0.1, 0.6).mul_(flat)
            if part == "face":
                share *= ramp(shade, *_OWN_SHADOWS)
            plain = layers.new_tensor(np.array([getattr(one.palette, name) for one in subjects]))
            colour = colour.lerp(2 * plain[..., None, None] - 1, share)
        # One shadow follows the face's edge, and the sitter's own join it.
        shapes = (0.08 - 2.2 * _facing(blur(face, 3), side) - 0.06 * facing) * face
        shapes = shapes + (0.05 - 0.4 * hair_facing - 0.5 * guide["hair_form"]).relu() * hair
        own = shade * doubled(_guide(guides, "face"))
        shade = torch.lerp(shade, _enlarged(shapes).maximum(own), flat)
    if not dial["engrave"].any():
        return torch.cat([colour, lines, shade], 1)
    relief = _enlarged(13 * dome**2 + 5 * blur(head, 5) + 16 * blur(form * face, 1.6))
    return torch.cat([colour, lines, shade, relief], 1)


def on_cheeks(layers: Tensor, guides: Tensor) -> Tensor:
    """The cheeks' mean brightness [B, 1, 1, 1] in `layers` of twice the size of `guides`."""
    weights = _guide(guides, "blush") ** 2 * _guide(guides, "face") + 1e-9
    light = grey(halved(layers[:, :3]))[:, None] / 2 + 0.5 + BLACK
    return (light * weights).sum((2, 3), True) / weights.sum((2, 3), True)


def keep_skin_tone(layers: Tensor, guides: Tensor, usual: Tensor, dial: Dials) -> None:
    """Scale the skin in `layers` to finish as light as the default style's `usual` cheeks do."""
    wanted = usual * (
        1 + _WASH_LIFT * (1 - ramp(dial["bloom"], 0, 0.3)) + _FELT_LOSS * dial["felt"]
    )
    gain = doubled(_guide(guides, "face") * (wanted / on_cheeks(layers, guides) - 1))
    layers[:, :3].addcmul_(layers[:, :3] + 1 + 2 * BLACK, gain).clamp_(-1, 1)


def _guide(guides: Tensor, name: str) -> Tensor:
    return guides[:, [list(GUIDES).index(name)]]


def _facing(height: Tensor, side: Tensor) -> Tensor:
    """How far the slope of `height` faces a light that is above, and to the `side`."""
    down, across = torch.gradient(height, dim=(2, 3))
    return 0.45 * down - 0.9 * side * across


def _enlarged(maps: Tensor) -> Tensor:
    return F.interpolate(maps, scale_factor=4, mode="bilinear")
