"""The smooth maps that say how each place of the painter's picture is to be repainted."""

from __future__ import annotations

import numpy as np
import torch
from torch import Tensor

from ....geometry.spline import sample, spline_grid
from ....vector.curves import as_pairs, between
from ..colour import BLACK, luma
from ..filters import filled, ramp
from ..subject import Subject
from . import shading
from .light import typical
from .marks import LOWER_LID, UPPER_LID
from .regions import Regions
from .view import CELLS, View, both_sides, grey, resized

GUIDES = {
    "face": "the share that is skin",
    "hair": "the share that is hair",
    "hat": "the share that is a hat",
    "beard": "how much of the skin whiskers cover",
    "level": "the skin's local log brightness",
    "relief": "the factor on the skin's departure from that",
    "faithful": "how much of the skin keeps the painter's own colour",
    "form": "the tone that rounds the face",
    "blush": "where the skin is warmer",
    "hair_level": "the hair's local log brightness",
    "hair_form": "the tone that rounds the hair",
}
_OUTER_LIPS = (61, 40, 37, 0, 267, 270, 291), (61, 91, 84, 17, 314, 321, 291)
_CENTRAL = (70, 66, 9, 296, 300, 346, 425, 432, 424, 200, 204, 212, 205, 117)
_PAIRED = (103, 108, 21, 105, 33, 133, 234, 50, 129, 45, 61, 58, 136, 148, 83)
_GRAIN, _MOST_FAITHFUL = (0.06, 0.12), 0.85
_USUAL_RELIEF = 0.19
"""The spread of a face's log brightness about its local mean, as it is painted."""


def find_guides(
    view: View, regions: Regions, subject: Subject, photo: Tensor, sheen: Tensor, beard: Tensor
) -> Tensor:
    """`GUIDES`, from the corrected `photo`."""
    logs, hidden = (grey(photo) + BLACK).log(), _drawn_over(view, regions, subject)
    near = ramp(regions.head, 0.0, 0.2)
    # The scalp shows through cropped hair, which has no sharp edge.
    thin = (1 - subject.hair.length) * float(
        np.interp(regions.seen["hair"].mean(), (0.012, 0.035), (1, 0.55))
    )
    hair = torch.lerp(regions.hair, view.blur(regions.hair, 0.02) * 0.6 * (1 - regions.hat), thin)
    maps = {
        "face": (regions.face + regions.hair - hair) * near,
        "hair": hair * near,
        "hat": regions.hat * near,
        # Sparse whiskers are left to the pen, as a thin wash of them looks like soot.
        "beard": 0.22 * beard + 0.78 * ramp(beard, 0.5, 0.8),
        "form": shading.form(view, regions),
        "blush": shading.blush(view),
        **_skin(view, regions, logs, hidden, subject.attributes["child"]),
        **_hair(view, regions, photo, logs, sheen, subject.attributes["elder"]),
    }
    maps["relief"] *= 1 - 0.75 * ramp(beard, 0.0, 0.3) * ramp(beard, 0.95, 0.6)
    return torch.stack([maps[name] for name in GUIDES])


def _drawn_over(view: View, regions: Regions, subject: Subject) -> Tensor:
    """Where curves take the place of what the photo shows."""
    geometry = subject.geometry
    shapes = [between(*lids) for lids in view.both([UPPER_LID, LOWER_LID])]
    shapes.append(between(*view.points[np.array(_OUTER_LIPS)]))
    hidden = ramp(view.blur(view.mask(*shapes), 0.007), 0.3, 0.9)
    if not subject.has("glasses"):
        return hidden
    lenses = view.blur(view.mask(*geometry.lenses), 0.025)
    within = 1.0 if subject.has("sunglasses") else 1 - 0.55 * ramp(lenses, 0.8, 0.98)
    return hidden.maximum(ramp(lenses + regions.seen["glasses"], 0.03, 0.35) * within)


def _skin(
    view: View, regions: Regions, logs: Tensor, hidden: Tensor, child: float
) -> dict[str, Tensor]:
    skin = ramp(regions.seen["face"] + regions.seen["beard"], 0.55, 0.95) * (1 - hidden)
    skin = skin * ramp(view.blur(regions.face * regions.head, 0.018), 0.6, 0.95)
    bare = skin * (1 - regions.beard) ** 2
    level = filled(view.mean(logs, bare, 0.12)[None], ramp(view.blur(bare, 0.12), 0.02, 0.2))[0]
    level = level + _lopsided(view, (logs - level) * skin, skin)
    spread = float((((logs - level) ** 2 * bare).sum() / (bare.sum() + 1e-6)).sqrt())
    gain = float(np.clip(_USUAL_RELIEF / (spread + 1e-3), 0.5, 1.9)) * (1 - 0.35 * child)
    # Likeness lies around the features. On a cheek or a forehead, relief is mostly blotches.
    central = ramp(view.blur(view.mask(view.points[list(_CENTRAL)]), 0.045), 0.1, 0.7)
    gain *= float(np.interp(abs(view.yaw), (0.5, 0.9), (1, 0.55)))
    # The better the photo, the more of it can be believed.
    quality = np.interp(_grain(view, bare), _GRAIN, (1, 0.3)) * np.interp(
        spread, (0.17, 0.32), (1, 0.25)
    )
    quality *= np.interp(abs(view.yaw), (0.3, 0.7), (1, 0.4)) * (1 - 0.3 * child)
    faithful = _MOST_FAITHFUL * float(quality) * view.blur(skin, 0.012) * (0.65 + 0.35 * central)
    return {"level": level, "relief": gain * skin * (0.45 + 0.65 * central), "faithful": faithful}


def _grain(view: View, skin: Tensor) -> float:
    """How much of the skin's colour is noise, as it is in the dark or after heavy compression."""
    logs = (view.small + BLACK).log()
    tint = view.blur(logs[0] - logs[2], 0.008)
    return float(((tint - view.mean(tint, skin, 0.05)).abs() * skin).sum() / (skin.sum() + 1e-6))


def _lopsided(view: View, relief: Tensor, skin: Tensor) -> Tensor:
    """The broad part of `relief` that the other side of the face lacks: the light's doing."""
    here = both_sides(_PAIRED)
    start, end = (
        torch.from_numpy(as_pairs(view.points[each.ravel()] / view.reach))[None]
        for each in (here[::-1], here)
    )
    grid = resized(spline_grid(start, end - start, 32, 32)[0].permute(2, 0, 1), CELLS)
    twin, seen = sample(torch.stack([relief, skin])[None], grid.permute(1, 2, 0)[None])[0]
    frontal = float(np.interp(abs(view.yaw), (0.3, 0.6), (1, 0)))
    return view.blur((relief * seen - twin * skin) * 0.42 * frontal, 0.018)


def _hair(
    view: View, regions: Regions, photo: Tensor, logs: Tensor, sheen: Tensor, elder: float
) -> dict[str, Tensor]:
    hair = ramp(regions.seen["hair"], 0.5, 0.95)
    level = view.mean(logs, hair + ramp(regions.seen["hat"], 0.5, 0.95), 0.06)
    usual = float(np.log(luma(typical(photo, hair + 1e-9)) + BLACK))
    # Grey temples and dark roots are the person's own.
    own = (
        0.4
        * (level - usual).clamp(-0.4, 0.15 + 0.75 * elder)
        * ramp(view.blur(hair, 0.06), 0.02, 0.3)
    )
    beside_face = view.blur(regions.face * regions.head, 0.06)
    behind_neck = ramp(view.y, 0.1, 0.8) * ramp(view.x.abs(), 0.5, 0.2)
    form = own + 0.4 * sheen - 0.25 * beside_face - 0.3 * behind_neck
    return {"hair_level": level, "hair_form": form}
