"""The first step of the paint targets: a photo's person, smoothed as a painter would see them."""

from __future__ import annotations

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional as F

from ipgan.nets.studio.painter import cheek_mean, complexion
from ipgan.nets.studio.reader import doubled

from .colour import to_lab
from .cutout import despilled, snapped, without_background
from .filters import along, bilateral, blur, limited, ramp, tangents
from .hair import beard, crown, strands
from .regions import Regions, like_skin


@dataclass(frozen=True)
class Person:
    """One photo without its background. Images and masks are [1, C, S, S]."""

    lab: Tensor
    matte: Tensor
    at: Regions
    skin: Tensor
    """The cheeks' Lab colour."""
    unit: Tensor
    gain: Tensor
    """Dark skin and flat light both mean small differences, which must count as much. `unit` is
    the size of a step in L* on this skin, and `gain` makes up for the light."""

    @classmethod
    def of(cls, photo: Tensor, maps: Tensor, rough: Tensor) -> Person:
        at = Regions(maps)
        matte = snapped(photo, rough, at)
        lab = without_background(to_lab(photo), matte)
        skin = cheek_mean(lab, maps)
        lab = despilled(lab, matte, (1 - at.face) * (1 - at.body) * (1 - like_skin(lab, skin)))
        unit, gain = (skin[:, :1] + 25) / 85, complexion(photo * 2 - 1, maps)[:, 3:]
        return cls(lab, matte, at, skin, unit, gain)


@dataclass(frozen=True)
class Edges:
    """Which way edges run: closely, more broadly at half the size, and in long sweeps."""

    flow: Tensor
    coherence: Tensor
    broad: Tensor
    sweep: Tensor
    combed: Tensor
    """The coherence of `sweep`."""

    @classmethod
    def of(cls, lab: Tensor) -> Edges:
        broad, _ = tangents(F.avg_pool2d(lab, 2), 3.0)
        return cls(*tangents(lab, 2.5), broad, *tangents(lab, 4.5))


@dataclass(frozen=True)
class Abstraction:
    """Lab colour, ever more simplified, and the masks that follow from it."""

    calm: Tensor
    fine: Tensor
    smooth: Tensor
    half: Tensor
    """The smoothest, at half the size."""
    on_skin: Tensor
    bare: Tensor
    """Skin of the face, away from its features."""
    locks: Tensor
    """Light and dark strands of hair, from -1 to 1."""


def abstracted(person: Person, edges: Edges) -> Abstraction:
    lab, at, skin, unit = person.lab, person.at, person.skin, person.unit
    calm, fine, smooth, half = _smoothed(person, edges)
    whiskers, stubble = beard(lab, at, skin, unit)
    fringe, scalp = crown(lab, at, skin, unit)
    fleshy = like_skin(smooth, skin) * (1 - whiskers) * (1 - fringe)
    on_skin = torch.stack([at.face, at.neck, at.ears, scalp]).amax(0) * fleshy
    bare = at.face * (1 - at.features) * (1 - at.brows) * fleshy

    # Bare skin is smoothed further, and the features keep their detail.
    fine = torch.lerp(fine, smooth, 0.2 * bare)
    crisp = calm + 0.7 * (calm - blur(calm, 1.5))
    fine = torch.lerp(fine, crisp, torch.maximum(at.near_eyes, at.mouth))
    smooth = torch.lerp(smooth, fine, torch.maximum(at.features, 0.6 * at.brows))
    for colour in (fine, smooth):
        colour[:, :1] += stubble
    relief = _relief(person, smooth[:, :1])
    for colour in (fine, smooth):
        colour[:, :1] += relief
    locks = _locks(person, edges, on_skin, fleshy)
    return Abstraction(calm, fine, smooth, half, on_skin, bare, locks)


def _smoothed(person: Person, edges: Edges) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """Smooth along edges and not across them, in the four steps of `Abstraction`."""
    face, unit = person.at.face, person.unit
    # Likeness lies in the face's faint modelling, so less of that is smoothed away.
    tolerance = (7 - 3.8 * face) * unit / person.gain
    calm = bilateral(person.lab, 1.5, tolerance)
    fine = along(calm, edges.flow * (1 - 0.35 * face), 2.6)
    tolerance, on_face = F.avg_pool2d(tolerance, 2), F.avg_pool2d(face, 2)
    half = bilateral(F.avg_pool2d(fine, 2), 1.5, tolerance)
    half = torch.lerp(bilateral(half, 3, tolerance), half, 0.5 * on_face)
    half = along(half, edges.broad * (1 - 0.45 * on_face), 3.0)
    # Strong edges keep their full sharpness.
    lost = fine - doubled(F.avg_pool2d(fine, 2))
    smooth = doubled(half) + lost * ramp(blur(lost[:, :1].abs(), 1.5), 0.8 * unit, 2.5 * unit)
    return calm, fine, smooth, half


def _relief(person: Person, light: Tensor) -> Tensor:
    """The L* that gives flat light its relief back, and darkens faint brows."""
    relief = limited(blur(light, 1.0) - blur(light, 10), 10 * person.unit) * person.at.face
    brows = ramp(person.at.to_brows, -2, 3) * ramp(relief, 1.5, -3)
    return 0.9 * (person.gain - 0.9).relu() * relief - 7 * person.unit * brows


def _locks(person: Person, edges: Edges, on_skin: Tensor, fleshy: Tensor) -> Tensor:
    at = person.at
    hair = (1 - at.body) * (1 - torch.maximum(at.features, at.brows)) * (1 - on_skin)
    hair = hair * (1 - fleshy * ramp(edges.combed, 0.6, 0.3))  # A shaved head has no locks.
    ridges = strands(person.lab[:, :1], edges.sweep, 0.3 + 0.9 * fleshy)
    return ridges * hair * ramp(blur(person.matte, 3), 0.6, 0.95)
