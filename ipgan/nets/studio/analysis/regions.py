"""Settles where the head's parts are, from the reader's maps, the mesh and the shape of a skull."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache

import numpy as np
import torch
from scipy.spatial import Delaunay
from torch import Tensor

from ....faces.mesh import mesh_net
from ....vector.curves import Curve, hull
from ..colour import BLACK
from ..filters import filled, ramp
from ..parts import PARTS
from .ears import find_ears
from .silhouette import attached, least_head, silhouette, skull_distance
from .view import CELLS, View, grey, resized

_FEATURES = [130, 29, 56, 286, 259, 359, 436, 422, 200, 202, 216, 5, 4, 1, 0, 17]
"""Around the eyes, the nose and the mouth, which are drawn whatever hides them."""
_LEAST_HAT = 0.035
"""Its area above the brows, in square crop units."""


@dataclass(frozen=True)
class Regions:
    """Masks from 0 to 1. `face`, `hair` and `hat` part the whole view by which is nearest."""

    head: Tensor
    face: Tensor
    hair: Tensor
    hat: Tensor
    beard: Tensor
    person: Tensor
    seen: dict[str, Tensor]
    """Where the photo itself shows each of `PARTS`."""
    ears: Curve
    ears_seen: tuple[bool, bool]


def find_regions(view: View, matte: Tensor, parts: Tensor, in_photo: Tensor) -> Regions:
    """`matte` and `parts` are the reader's chances, and `in_photo` is 0 beyond the photo's edge."""
    part = dict(zip(PARTS, resized(parts * matte, CELLS), strict=True))
    crown = view.along < -0.2
    if view.area((part["hat"] * in_photo > 0.72) & crown) < _LEAST_HAT:
        part["hair"], part["hat"] = part["hair"] + part["hat"] * crown, 0 * part["hat"]
    covering, skin = _snapped(
        view, part["hair"] + part["hat"], part["face"] + part["glasses"] + part["beard"]
    )
    mesh, skull = view.mask(_triangles(view)), skull_distance(view)
    core = view.blur(view.mask(hull(view.points[_FEATURES])) * mesh, 0.014)
    ears, ears_seen = find_ears(view, part["ears"], covering)
    behind = _behind_ear(view, ears, ears_seen)
    # Behind the ear is hair or scalp, and below that the neck.
    hairy, rest = float(np.interp(view.area(covering), (0.05, 0.12), (0, 1))), skin + part["ears"]
    nape = (
        behind
        * ramp(view.along, -0.25, -0.12)
        * (hairy + (1 - hairy) * ramp(view.along, 0.05, 0.15))
    )
    covering = covering + hairy * rest * nape * ramp(view.along, 0.1, 0.0) * min(
        2 * abs(view.yaw), 1
    )
    face = _face(view, rest * (1 - nape), covering, mesh, skull, behind)
    face = face.maximum(core).maximum(part["beard"] ** 2 * (1 - behind)).clamp_max(1)

    # What hangs in front of a turned face is someone else's.
    stray = view.ahead * ramp(view.blur(mesh, 0.06), 0.12, 0.01) * ramp(view.along, -0.2, 0.0)
    covering = covering * (1 - stray * float(np.interp(abs(view.yaw), (0.3, 0.6), (0, 1))))
    whole = (face + covering).clamp_max(1)
    head = silhouette(view, whole, least_head(view, skull, whole, in_photo), face, core)
    face_share = filled((face / (whole + 1e-6)).clamp_max(1)[None], ramp(whole, 0.3, 0.7))[0]
    # What the skull adds to a head with hair is hair.
    added = ramp(face, 0.5, 0.2) * ramp(view.along, 0.4, 0.3)
    added = added * behind.maximum(ramp(view.blur(mesh, 0.03), 0.2, 0.03))
    face_share = ramp(view.blur(face_share * (1 - hairy * added), 0.011), 0.25, 0.75)
    hat_share = _hat_share(view, part["hat"], part["hair"])
    person = view.blur(resized(matte, CELLS) * in_photo, 0.02).maximum(head)
    return Regions(
        head=head,
        face=face_share,
        hair=(1 - face_share) * (1 - hat_share),
        hat=(1 - face_share) * hat_share,
        beard=part["beard"],
        person=attached(person, core),
        seen={name: mask * in_photo for name, mask in part.items()},
        ears=ears,
        ears_seen=ears_seen,
    )


def _face(
    view: View, skin: Tensor, covering: Tensor, mesh: Tensor, skull: Tensor, behind: Tensor
) -> Tensor:
    """The reader's `skin` near the mesh, and the mesh where a hand or a collar hides the jaw."""
    near = ramp(view.blur(mesh, 0.04), 0.04, 0.25)
    skin = skin * near.maximum(ramp(skull, 1.4, 1.25) * ramp(view.along, 0.3, 0.15))
    # On the side that a face turns to, only the mesh's outline agrees with the drawn features.
    turned = float(np.interp(abs(view.yaw), (0.35, 0.65), (0, 1)))
    ahead = view.ahead * ramp(view.along, view.level(10) - 0.14, view.level(10) + 0.02) * turned
    hidden = view.blur(mesh, 0.008)
    skin, hidden = (
        torch.lerp(skin, hidden * (skin + 0.5).clamp_max(1), ahead),
        hidden * (1 - covering),
    )
    jaw = (0.6 * hidden + 0.62 * skin).clamp_max(1)
    lower = ramp(view.along, view.level(168) - 0.1, view.level(168) + 0.05) * (1 - behind)
    return torch.lerp(skin.maximum(hidden), jaw, lower)


def _hat_share(view: View, hat: Tensor, hair: Tensor) -> Tensor:
    if not hat.any():
        return hat
    share = filled((hat / (hat + hair + 1e-6))[None], ramp(hat + hair, 0.3, 0.7))[0]
    return ramp(view.blur(share, 0.02), 0.3, 0.7)


def _snapped(view: View, covering: Tensor, skin: Tensor) -> tuple[Tensor, Tensor]:
    """Move the hairline onto the photo's own edge, where hair and skin differ in brightness."""
    light = grey(view.small).add(BLACK).log()
    dark, fair = view.mean(light, torch.stack([covering, skin]) ** 4, 0.05)
    vote = (light - (dark + fair) / 2) * (fair - dark) / ((fair - dark) ** 2 + 0.08)
    total = covering + skin
    share = skin / (total + 1e-6)
    doubt = 4 * view.blur(share * (1 - share) * total, 0.015)
    share = (share + 1.6 * doubt * view.blur(vote, 0.008).clamp(-0.5, 0.5)).clamp(0, 1)
    return total * (1 - share), total * share


def _behind_ear(view: View, ears: Curve, seen: tuple[bool, bool]) -> Tensor:
    """1 behind the middle of the near ear, where a turned head has no mesh."""
    near, side = int(view.yaw < 0), 1 if view.yaw < 0 else -1
    ear = (
        ears[near, [0, 2]].mean() if seen[near] else view.both(234)[near] + 0.04 * side * view.right
    )
    return ramp(side * (view.across - (ear / view.right).real), -0.03, 0.02)


@cache
def _triangulation() -> np.ndarray:
    return Delaunay(mesh_net().average[:, :2].numpy()).simplices


def _triangles(view: View) -> Curve:
    """The mesh's triangles, all clockwise, so that those of its far side do not cancel."""
    corners = view.points[_triangulation()]
    first, second = (corners[:, 1:] - corners[:, :1]).T
    return np.where(((first.conj() * second).imag > 0)[:, None], corners, corners[:, ::-1])
