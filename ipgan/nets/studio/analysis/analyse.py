"""Puts the analysis together."""

from __future__ import annotations

import zlib
from dataclasses import dataclass

import numpy as np
import torch
from scipy.spatial import ConvexHull
from torch import Tensor

from ....faces.topology import LANDMARKS
from ....vector.curves import Curve, as_pairs, between, evened
from ..colour import luma
from ..filters import filled, ramp
from ..parts import TONES
from ..subject import Geometry, Subject
from . import marks, shading
from .colours import find_palette
from .hair import Strands
from .light import Light, find_light, typical
from .regions import Regions, find_regions
from .view import View, grey, resized

_OUTER_LIPS = (61, 40, 37, 0, 267, 270, 291), (61, 91, 84, 17, 314, 321, 291)
_USUAL_RELIEF = 0.13
"""The spread of a face's log brightness about its local mean, in soft light."""
GUIDES = (
    "face",
    "hair",
    "beard",
    "relief",
    "level",
    "form",
    "blush",
    "hair_level",
    "hair_form",
    "lined",
)


@dataclass(frozen=True)
class Analysis:
    subject: Subject
    landmarks: Tensor
    photo: Tensor
    """[3, S, S]: the person in neutral light, continued outwards over the background."""
    head: Tensor
    guides: Tensor
    """`GUIDES`"""


def analyse(
    view: View, matte: Tensor, parts: Tensor, attributes: dict[str, float], in_photo: Tensor
) -> Analysis:
    regions = find_regions(view, matte, parts, in_photo)
    tone = float(np.interp(attributes["tone"], (0, 1), TONES)) if "tone" in attributes else None
    light = find_light(view, regions, in_photo, tone)
    seed = zlib.crc32(np.round(view.front[[152, 4, 61, 234, 10]] * 12).astype(int).tobytes())
    strands = Strands(view, regions, attributes["curly"] > 0.5, seed)
    sheen = shading.sheen(view, regions)
    locks, hair = strands.locks(sheen)
    brows, brows_seen, brow_width, brow_depth = marks.find_brows(view, regions)
    folds, fold_depths = marks.find_folds(view, regions)
    lenses, frames = marks.find_lenses(view, attributes["sunglasses"] > 0.5)
    cheek = typical(view.small, regions.seen["face"] ** 2 + 1e-6, 0.35, 0.85)
    geometry = Geometry(
        mesh=view.points,
        head=strands.tufted(view.contour(regions.head, 0.007)),
        face=view.contour(regions.face * ramp(regions.head, 0.3, 0.7)),
        hat=view.contour(regions.hat * ramp(regions.head, 0.3, 0.7)),
        back_hair=_back_hair(view, regions),
        person=view.contour(regions.person, 0.02),
        ears=regions.ears,
        brows=brows,
        folds=folds,
        lenses=lenses,
        locks=locks,
        whiskers=strands.whiskers(),
    )
    subject = Subject(
        geometry=geometry,
        palette=find_palette(view, regions, light, brow_depth, frames, attributes["jacket"] > 0.5),
        hair=hair,
        expression=marks.find_expression(view, float(np.log(luma(cheek) + 0.06))),
        attributes=attributes,
        yaw=view.yaw,
        ears_seen=regions.ears_seen,
        brows_seen=brows_seen,
        brow_width=brow_width,
        fold_depths=fold_depths,
        neckline=float((regions.seen["neck"] * (view.y > view.points[152].imag)).sum(0).max())
        * 2
        * view.reach
        / 256,
        monochrome=light.monochrome,
        seed=seed,
    )
    photo, small = _isolated(view, regions, light)
    return Analysis(
        subject,
        view.mesh[LANDMARKS],
        photo,
        regions.head,
        _guides(view, regions, subject, small, sheen),
    )


def _back_hair(view: View, regions: Regions) -> Curve:
    hanging = (
        (regions.seen["hair"] + regions.seen["hat"] > 0.6) & (regions.head > 0.6) & (view.y > 0.1)
    )
    points = (view.x[hanging] + 1j * view.y[hanging]).numpy()[::7]
    low = points[points.imag > view.points[152].imag - 0.08]
    if len(low) < 12:
        return np.zeros(0, complex)
    points = np.append(
        points, [0.2j, 0.2j + view.posed((0, 0, 0.4)).real + 1j * (low.imag.mean() - 0.2)]
    )
    hull = evened(points[ConvexHull(as_pairs(points), qhull_options="QJ").vertices], 0.03, 0.04)
    return hull + 0.06 * (hull.mean() - hull)


def _isolated(view: View, regions: Regions, light: Light) -> tuple[Tensor, Tensor]:
    """The corrected photo at both sizes, with each part continued over what is not the person."""
    small, seen = light.corrected(view.small), regions.seen
    person = ramp(view.blur(torch.stack([*seen.values()]).sum(0), 0.01), 0.6, 0.95)
    fill = filled(small, person)
    for name, share in (("hair", regions.hair), ("hat", regions.hat)):
        if seen[name].amax() > 0.6:
            fill = torch.lerp(
                fill, filled(small, ramp(seen[name], 0.5, 0.95)), share * ramp(regions.head, 0, 0.2)
            )
    size = view.photo.shape[-1]
    photo = torch.lerp(resized(fill, size), light.corrected(view.photo), resized(person, size))
    return photo, torch.lerp(fill, small, person)


def _guides(view: View, regions: Regions, subject: Subject, small: Tensor, sheen: Tensor) -> Tensor:
    geometry = subject.geometry
    logs = (grey(small) + 0.06).log()
    eyes = between(*view.both([marks.UPPER_LID, marks.LOWER_LID]).transpose(1, 0, 2))
    drawn = (
        view.mask(eyes[0])
        + view.mask(eyes[1])
        + view.mask(between(*view.points[np.array(_OUTER_LIPS)]))
    )
    for brow in geometry.brows:
        drawn += view.mask(between(brow - 0.022j, brow + 0.022j))
    hidden = ramp(view.blur(drawn, 0.009), 0.12, 0.7)
    if subject.has("glasses"):
        lenses = view.mask(geometry.lenses[0]) + view.mask(geometry.lenses[1])
        hidden = hidden.maximum(ramp(view.blur(lenses, 0.03) + regions.seen["glasses"], 0.03, 0.35))
    skin = ramp(regions.seen["face"] + regions.seen["beard"], 0.55, 0.95) * (1 - hidden)
    skin = skin * ramp(view.blur(regions.face * regions.head, 0.018), 0.6, 0.95)
    bare = skin * (1 - regions.beard) ** 2
    level = filled(view.mean(logs, bare, 0.1)[None], ramp(view.blur(bare, 0.1), 0.02, 0.2))[0]
    spread = float((((logs - level) ** 2 * bare).sum() / (bare.sum() + 1e-6)).sqrt())
    gain = float(np.clip(_USUAL_RELIEF / (spread + 1e-3), 0.45, 1.7)) * (
        1 - 0.35 * subject.attributes["child"]
    )

    hair = ramp(regions.seen["hair"], 0.5, 0.95)
    local = view.mean(logs, hair, 0.06)
    usual = float(np.log(luma(typical(small, hair + 1e-9, 0.35, 0.85)) + 0.06))
    hair_form = 0.4 * (local - usual).clamp(-0.4, 0.9) * ramp(view.blur(hair, 0.06), 0.02, 0.3)
    hair_form = (
        hair_form
        + 0.32 * sheen
        - 0.25 * view.blur(regions.face * regions.head, 0.06)
        - 0.3 * ramp(view.y, 0.1, 0.8) * ramp(view.x.abs(), 0.5, 0.2)
    )
    maps = {
        "face": regions.face * ramp(regions.head, 0.0, 0.2),
        "hair": regions.hair * ramp(regions.head, 0.0, 0.2),
        "beard": ramp(view.blur(regions.beard, 0.008), 0.2, 0.8) * (1 - hidden),
        "relief": gain * skin,
        "level": level,
        "form": shading.form(view, regions),
        "blush": shading.blush(view),
        "hair_level": local,
        "hair_form": hair_form,
        "lined": (regions.hat + ramp(regions.head, 0.3, 0.1)).clamp_max(1),
    }
    return torch.stack([maps[name] for name in GUIDES])
