"""Puts the analysis together."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from ....faces.mesh import mesh_net
from ....faces.topology import LANDMARKS
from ....vector.curves import Curve, evened, hull, softened
from ..colour import BLACK, luma
from ..filters import filled, ramp
from ..parts import TONES
from ..subject import Geometry, Palette, Subject
from . import marks, shading
from .beard import find_beard
from .colours import find_palette
from .expression import find_expression
from .guides import find_guides
from .hair import Strands
from .hat import find_hat
from .light import Light, find_light, typical
from .regions import Regions, find_regions
from .view import View, resized, without_bars

_SHARPNESS, _LEAST_TRUST = (0.3, 0.45), 0.5
_SPACING = 0.006


@dataclass(frozen=True)
class Analysis:
    subject: Subject
    landmarks: Tensor
    believed: Tensor
    """The landmarks, nearer the average face's the less sure they are."""
    photo: Tensor
    """[3, S, S]: the person in neutral light, continued outwards over the background."""
    head: Tensor
    guides: Tensor
    """`GUIDES`"""


def analyse(
    view: View, matte: Tensor, parts: Tensor, attributes: dict[str, float], in_photo: Tensor
) -> Analysis:
    in_photo = without_bars(view.small, in_photo)
    regions = find_regions(view, matte, parts, in_photo)
    tone = float(np.interp(attributes["tone"], (0, 1), TONES)) if "tone" in attributes else None
    light = find_light(view, regions, in_photo, tone)
    skin_level = float(np.log(luma(typical(view.small, regions.seen["face"] ** 2 + 1e-6)) + BLACK))
    attributes = attributes | {"sunglasses": marks.sunglasses(view, attributes, skin_level)}
    photo, small = _isolated(view, regions, light)
    strands, hat = Strands(view, regions, attributes), find_hat(view, regions, small)
    sheen = shading.sheen(view, regions)
    locks, hair = strands.locks(sheen)
    beard, beard_colour = find_beard(view, regions, light, attributes)
    brows, brows_seen, brow_width, brow_depth = marks.find_brows(view, regions)
    folds, fold_depths = marks.find_folds(view, regions)
    lenses, frames = marks.find_lenses(view, attributes["sunglasses"] > 0.5)
    # Rims that stay dark through the photo's blur are thick ones.
    depth = skin_level - np.log(luma(frames) + BLACK)
    attributes["bold_frames"] = (
        attributes["bold_frames"] + np.interp(depth, (0.4, 1.0), (0, 1.2))
    ) / 2
    geometry = Geometry(
        mesh=view.points,
        head=strands.tufted(_head_outline(view, regions, in_photo)),
        face=view.contour(regions.face * ramp(regions.head, 0.3, 0.7)),
        hat=hat.outline,
        first_patch=hat.patches[0],
        second_patch=hat.patches[1],
        hat_folds=hat.folds,
        back_hair=_back_hair(view, regions),
        person=view.contour(regions.person, 0.02),
        ears=regions.ears,
        brows=brows,
        folds=folds,
        lenses=lenses,
        locks=locks,
        whiskers=strands.whiskers(beard),
    )
    known = dict(zip(("hat", "first_patch", "second_patch"), hat.colours, strict=True))
    known |= {"beard": beard_colour, "frames": frames * light.gains}
    palette = find_palette(view, regions, light, attributes, brow_depth, **known)
    subject = Subject(
        geometry=geometry,
        palette=palette,
        hair=hair,
        expression=find_expression(view, skin_level),
        attributes=attributes,
        yaw=view.yaw,
        profile=view.profile,
        ears_seen=regions.ears_seen,
        brows_seen=brows_seen,
        brow_width=brow_width,
        fold_depths=fold_depths,
        neckline=_neckline(view, regions),
        monochrome=light.monochrome,
        seed=_seed(view, palette),
    )
    return Analysis(
        subject,
        view.mesh[LANDMARKS],
        _believed(view),
        photo,
        regions.head,
        find_guides(view, regions, subject, small, sheen, beard),
    )


def _seed(view: View, palette: Palette) -> int:
    """From proportions and colours, so coarsely that a copy of a photo mostly shares it."""
    looks = np.append(
        22 * view.front[[152, 4, 172, 105], :2], [3 * palette.clothes, 2 * palette.hair]
    )
    return int.from_bytes(hashlib.sha256(looks.round().astype(np.int8).tobytes()).digest()[:4])


def _believed(view: View) -> Tensor:
    usual = mesh_net().average[LANDMARKS].double().numpy() @ view.matrix + view.shift
    trust = float(np.interp(view.sharpness, _SHARPNESS, (_LEAST_TRUST, 1)))
    return torch.lerp(torch.from_numpy(usual).float(), view.mesh[LANDMARKS], trust)


def _head_outline(view: View, regions: Regions, in_photo: Tensor) -> Curve:
    """Exact on the face and a hat, swept over hair and scalp, and round where it is a guess."""
    outline = view.contour(regions.head, _SPACING, 0.011)
    fine = regions.hat * regions.head + view.mask(hull(view.points))
    free = ramp(view.at(view.blur(fine, 0.05), outline), 0.3, 0.05)
    guessed = ramp(view.at(view.blur(in_photo, 0.08), outline), 0.95, 0.6)
    for share, length in ((free, 0.04), (free * guessed, 0.13)):
        outline = outline + share * (softened(outline, length / _SPACING) - outline)
    return evened(outline, _SPACING)


def _neckline(view: View, regions: Regions) -> float:
    bare = regions.seen["neck"] * (view.y > view.points[152].imag)
    return float(bare.mean(0).max()) * 2 * view.reach


def _back_hair(view: View, regions: Regions) -> Curve:
    hanging = (
        (regions.seen["hair"] + regions.seen["hat"] > 0.6) & (regions.head > 0.6) & (view.y > 0.1)
    )
    points = view.places(hanging & (view.y > -0.1))[::7]
    low = points[points.imag > view.points[152].imag - 0.08]
    if len(low) < 40:
        return np.zeros(0, complex)
    points = np.append(
        points, [0.2j, 0.2j + view.posed((0, 0, 0.4)).real + 1j * (low.imag.mean() - 0.2)]
    )
    outline = evened(hull(points), 0.03, 0.04)
    return outline + 0.1 * (outline.mean() - outline)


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
    small = torch.lerp(fill, small, person)
    evening = light.evening(view, regions, small)
    return photo.mul_(resized(evening, size)).clamp_max_(1), small.mul_(evening).clamp_max_(1)
