"""Tells hair from skin, and draws it: beards, fringes, and the locks of a head of hair."""

from __future__ import annotations

import torch
from torch import Tensor
from torch.nn import functional as F

from .filters import along, blur, limited, ramp, tangents
from .regions import Regions


def beard(lab: Tensor, at: Regions, skin: Tensor, unit: Tensor) -> tuple[Tensor, Tensor]:
    """Where a beard is, and the L* that draws its short hairs.

    Beards are greyer and rougher than skin, though often as light.
    """
    saturation, usual = (c[:, 1:].norm(dim=1, keepdim=True) / (c[:, :1] + 25) for c in (lab, skin))
    grey = ramp(blur(saturation, 2.5) / (usual + 1e-3), 0.85, 0.55)
    zone = at.beard * ramp(at.to_lips, 0, -4)
    specks = limited(lab[:, :1] - blur(lab[:, :1], 1.5), 5)
    # One long edge, such as the jaw's, is not roughness.
    rough = blur(specks.abs() * zone * ramp(tangents(lab, 3.0)[1], 0.85, 0.5), 5) / unit
    hairs = F.avg_pool2d(limited(blur(lab[:, :1], 0.6) - blur(lab[:, :1], 2), 4), (3, 1), 1, (1, 0))
    stubble = zone * ramp(rough, 0.55, 1.2)
    return zone * ramp(grey * rough, 0.3, 0.8), stubble * (2.6 * hairs - 3 * unit)


def crown(lab: Tensor, at: Regions, skin: Tensor, unit: Tensor) -> tuple[Tensor, Tensor]:
    """Hair over the forehead, which is dark and rough, and what is smooth enough to be bald."""
    light = lab[:, :1]
    rough = blur((light - blur(light, 1.5)).abs().clamp_max(3), 5) / unit
    dark = ramp(blur(light, 2) / skin[:, :1], 0.85, 0.68)
    fringe = ramp(at.v, -0.16, -0.24) * dark * ramp(rough, 0.7, 1.2)
    return fringe, ramp(at.v, 0, -0.1) * ramp(rough, 1.1, 0.6)


def strands(light: Tensor, flow: Tensor, floor: Tensor) -> Tensor:
    """Light and dark strands along the hair, of about unit depth however dull the photo is."""
    ridges = along(blur(light, 0.9) - blur(light, 2.8), flow, 6.5, 5)
    return torch.tanh(0.7 * ridges / (blur(ridges.abs(), 8) + floor))


def sheen(light: Tensor, locks: Tensor, at: Regions) -> Tensor:
    """The L* that puts a shine on dark `locks`, which would else be painted as one black mass."""
    around = blur(light, 5)
    lit = 0.45 + 0.55 * ramp(around - blur(light, 18), -1, 3)
    above = ramp(at.v, 0.5, 0.2) * ramp(at.to_face, -4, -12)
    return 12 * ramp(around, 34, 14) * lit * above * ramp(locks, 0.05, 0.5)
