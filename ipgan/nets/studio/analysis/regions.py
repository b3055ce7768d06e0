"""Settles where the head's parts are, from the reader's maps, the mesh and the shape of a skull."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache

import numpy as np
import torch
from scipy import ndimage
from scipy.spatial import ConvexHull, Delaunay
from torch import Tensor

from ....faces.mesh import mesh_net
from ....vector.curves import Curve, as_pairs
from ..filters import filled, ramp
from ..parts import PARTS
from .view import CELLS, View, grey, resized

_SKULL_CENTRE, _SKULL_RADII = (0, -0.17, 0.33), (0.36, 0.42, 0.44)
"""The least skull that any head has, on the average mesh."""
_FEATURES = (130, 29, 56, 286, 259, 359, 436, 422, 200, 202, 216)
"""Around the eyes, the nose and the mouth, which are drawn whatever hides them."""
_LEAST_HAT, _LEAST_EAR = 0.05, 0.0013
"""Areas, in square crop units."""
_LOWEST_HAIR = 1.15
_CELL = 1 / CELLS


@dataclass(frozen=True)
class Regions:
    """Masks from 0 to 1. `hair`, `hat` and `face` part the whole view by which is nearest."""

    head: Tensor
    face: Tensor
    hair: Tensor
    hat: Tensor
    beard: Tensor
    person: Tensor
    skull: Tensor
    """Each cell's distance from the middle of the skull, where its edge is 1."""
    seen: dict[str, Tensor]
    """Where the photo itself shows each of `PARTS`."""
    ears: Curve
    ears_seen: tuple[bool, bool]


def find_regions(view: View, matte: Tensor, parts: Tensor, in_photo: Tensor) -> Regions:
    """`matte` and `parts` are the reader's chances, and `in_photo` is 0 beyond the photo's edge."""
    part = dict(zip(PARTS, resized(parts * matte, CELLS), strict=True))
    matte, cell = resized(matte, CELLS), (2 * view.reach / CELLS) ** 2
    covering = part["hair"] + part["hat"]
    if (part["hat"] > 0.5).sum() * cell < _LEAST_HAT:
        part["hair"], part["hat"] = covering, 0 * covering
    skin = part["face"] + part["glasses"] + part["beard"] + part["ears"]
    covering, skin = _snapped(view, covering, skin)
    # Skin behind the ear and below the skull is the neck's.
    front = _front(view)
    hairy = float(ramp(covering.sum() * cell, 0.06, 0.14))
    nape = skin * (1 - front.maximum(part["ears"]).maximum(ramp(view.along, -0.05, -0.2)))
    skin, covering = skin - nape, covering + hairy * nape * ramp(view.along, 0.15, 0.05)

    mesh = view.blur(view.mask(_triangles(view)), 0.012)
    core = view.blur(view.mask(_hull(view.points[list(_FEATURES)])), 0.02) * mesh
    bare = mesh * (1 - covering)
    # Below the eyes the mesh leads, as it also knows the jaw behind a hand or a collar.
    jaw = (0.66 * bare + 0.42 * skin).maximum(part["beard"]).maximum(part["ears"])
    lower = ramp(view.along, view.level(168) - 0.1, view.level(168) + 0.05) * front
    face = torch.lerp(skin.maximum(bare), jaw, lower).maximum(core).clamp_max(1)

    skull = _skull(view)
    face = face * ramp(skull, 1.4, 1.25).maximum(ramp(view.blur(mesh, 0.04), 0.03, 0.2)).maximum(
        part["beard"]
    )
    cranium = ramp(skull - 0.14 * (1 - in_photo), 1.04, 0.96) * ramp(view.along, 0.2, 0.1)
    bounds = (view.x.abs() / view.reach) ** 4 + (
        view.y / torch.where(view.y > 0, _LOWEST_HAIR, view.reach)
    ) ** 4
    soft = view.blur(
        (face + covering).clamp_max(1).maximum(cranium) * ramp(bounds, 1.0, 0.7), 0.024
    )
    # Thin scraps beside the jaw are collars and shadows more often than hair.
    broad = ramp(view.blur(soft, 0.06), 0.5, 0.62)
    soft = soft * ramp(view.blur(broad, 0.04), 0.03, 0.25).maximum(view.blur(face, 0.02))
    # Dents in the top of a head are mistakes.
    soft = soft.maximum(view.blur(soft, 0.075) * ramp(view.along, 0.0, -0.25))
    # A profile's nose and lips are finer than the rest of the outline.
    head = _attached(
        torch.lerp(soft, (face + covering).clamp_max(1), view.blur(core, 0.06).mul(3).clamp_max(1)),
        core,
    )

    face_share = filled((face / (face + covering + 1e-6))[None], ramp(face + covering, 0.3, 0.7))[0]
    # What the skull adds to a head with hair is hair.
    face_share *= 1 - hairy * ramp(face, 0.5, 0.2) * ramp(view.blur(mesh, 0.03), 0.2, 0.03) * ramp(
        view.along, 0.4, 0.3
    )
    face_share, hat_share = ramp(view.blur(face_share, 0.011), 0.25, 0.75), part["hat"]
    if hat_share.any():
        hat_share = hat_share / (hat_share + part["hair"] + 1e-6)
        hat_share = filled(hat_share[None], ramp(covering, 0.3, 0.7))[0]
        hat_share = ramp(view.blur(hat_share, 0.016), 0.3, 0.7)
    ears, ears_seen = _ears(view, part["ears"], face, cell)
    return Regions(
        head=head,
        face=face_share,
        hair=(1 - face_share) * (1 - hat_share),
        hat=(1 - face_share) * hat_share,
        beard=part["beard"],
        person=_attached(
            view.blur(matte * in_photo * ramp(bounds, 2.0, 1.6), 0.02).maximum(head), core
        ),
        skull=skull,
        seen={name: mask * in_photo for name, mask in part.items()},
        ears=ears,
        ears_seen=ears_seen,
    )


def _snapped(view: View, covering: Tensor, skin: Tensor) -> tuple[Tensor, Tensor]:
    """Move the hairline onto the photo's own edge, where hair and skin differ in brightness."""
    light = grey(view.small).add(0.06).log()
    dark, fair = view.mean(light, torch.stack([covering, skin]) ** 4, 0.05)
    vote = (light - (dark + fair) / 2) * (fair - dark) / ((fair - dark) ** 2 + 0.08)
    total = covering + skin
    share = skin / (total + 1e-6)
    doubt = 4 * view.blur(share * (1 - share) * total, 0.015)
    share = (share + 1.6 * doubt * view.blur(vote, 0.008).clamp(-0.5, 0.5)).clamp(0, 1)
    return total * (1 - share), total * share


def _front(view: View) -> Tensor:
    """1 on the face's side of the near ear, and 0 behind it, where a turned head has no mesh."""
    side = np.sign(view.yaw)
    ear = (view.points[234 if side > 0 else 454] / view.right).real
    return ramp(side * (view.across - ear), -0.08, 0.04)


@cache
def _triangulation() -> np.ndarray:
    return Delaunay(mesh_net().average[:, :2].numpy()).simplices


def _triangles(view: View) -> Curve:
    """The mesh's triangles, all clockwise, so that those of its far side do not cancel."""
    corners = view.points[_triangulation()]
    first, second = (corners[:, 1:] - corners[:, :1]).T
    return np.where(((first.conj() * second).imag > 0)[:, None], corners, corners[:, ::-1])


def _hull(points: Curve) -> Curve:
    return points[ConvexHull(as_pairs(points), qhull_options="QJ").vertices]


def _skull(view: View) -> Tensor:
    centre = view.posed(_SKULL_CENTRE)
    axes = (np.diag(_SKULL_RADII) @ view.matrix)[:, :2]
    (xx, xy), (_, yy) = np.linalg.inv(axes.T @ axes)
    x, y = view.x - centre.real, view.y - centre.imag
    return (xx * x * x + 2 * xy * x * y + yy * y * y).sqrt()


def _attached(mask: Tensor, core: Tensor) -> Tensor:
    """The piece of `mask` that holds the face."""
    pieces, _ = ndimage.label(mask.numpy() > 0.4)
    own = pieces == pieces.flat[int((core + mask).argmax())]
    return torch.where(torch.from_numpy(own), mask, mask.clamp_max(0.4))


def _ears(view: View, mask: Tensor, face: Tensor, cell: float) -> tuple[Curve, tuple[bool, bool]]:
    """Each ear's roots and rim, and whether it shows."""
    ears, seen = np.zeros((2, 3), complex), [False, False]
    for index, (side, root) in enumerate(zip((-1, 1), view.both(234) / view.right, strict=True)):
        near = (
            torch.hypot(view.across - root.real - 0.06 * side, 0.7 * (view.along - root.imag)) < 0.2
        )
        own = near & (mask > 0.3)
        seen[index] = bool(own.sum() * cell > _LEAST_EAR and side * view.yaw < 0.33)
        if not seen[index]:
            ears[index] = root + np.array([-0.1j, 0.1j, 0.08 * side])
            continue
        outward, down = side * view.across[own], view.along[own]
        inner, outer = outward.quantile(torch.tensor([0.04, 0.98])).tolist()
        height = float(np.clip(0.5 * float(down.max() - down.min()) + 0.135, 0.21, 0.3))
        middle = float(down.mean())
        turn = abs(np.sin(view.yaw)) * (side * view.yaw < 0)
        inner = min(inner, side * root.real + 0.1 * turn)
        outer = float(np.clip(outer + 0.02, inner + 0.075 + 0.07 * turn, inner + 0.16))
        ears[index] = side * np.array([inner, inner - 0.03, outer])
        ears[index] += 1j * (middle + height * np.array([-0.5, 0.5, -0.1]))
    return ears * view.right, (seen[0], seen[1])
