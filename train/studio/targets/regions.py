"""Soft masks of a face's parts, from the reader's maps. They say where paint and lines belong."""

from __future__ import annotations

import torch
from torch import Tensor
from torch.nn import functional as F

from ipgan.nets.studio.reader import FRAME, REACH, REGIONS, UV

from .filters import ramp


class Regions:
    """Masks and signed distances (in pixels) of one face, each [1, 1, S, S]."""

    def __init__(self, maps: Tensor) -> None:
        maps = F.interpolate(maps, FRAME.size, mode="bicubic")
        distances = maps[:, REGIONS].clamp(-1, 1) * REACH * FRAME.size / 2
        self.to_face, self.to_eyes, self.to_brows, self.to_lips, self.to_mouth = distances.split(
            1, 1
        )
        self.u, self.v = maps[:, UV].split(1, 1)
        self.face = ramp(self.to_face, -5, 3)
        self.eyes = ramp(self.to_eyes, -1.2, 0.8)
        self.lips = ramp(self.to_lips, -1.5, 2)
        self.mouth = ramp(self.to_mouth, -1.0, 1.0)
        self.brows = ramp(self.to_brows, -6, -1)
        self.near_eyes = ramp(self.to_eyes, -7, -2)
        self.near_mouth = ramp(self.to_lips, -7, -1)
        self.nostrils = self.spot(0.055, 0.155, 0.085, 0.05)
        self.laugh_lines = self.spot(0.17, 0.27, 0.06, 0.1)
        self.cheeks = self.spot(0.2, 0.12, 0.1, 0.085)
        self.features = torch.stack([self.near_eyes, self.near_mouth, self.nostrils]).amax(0)
        self.neck = (1 - self.face) * ramp(self.u.abs(), 0.36, 0.24) * ramp(self.v, 0.25, 0.4)
        self.ears = ramp(self.to_face, 1, -3) * self.spot(0.42, 0.02, 0.14, 0.17)
        self.beard = ramp(self.v - 0.25 * (0.3 - self.u.abs()), 0.1, 0.17) * ramp(
            self.to_face, -12, 0
        )
        self.body = (1 - self.face) * ramp(self.v, 0.35, 0.6)

    def spot(self, u: float, v: float, width: float, height: float) -> Tensor:
        """A soft ellipse on the average face, with its mirror image."""
        distance = ((self.u.abs() - u) / width) ** 2 + ((self.v - v) / height) ** 2
        return ramp(distance.sqrt(), 1.5, 0.5)


def like_skin(lab: Tensor, skin: Tensor) -> Tensor:
    """How much each pixel looks like the skin, lit or shaded."""
    ratio = (lab[:, :1] + 6) / (skin[:, :1] + 6)
    tint = (lab[:, 1:] - skin[:, 1:] * ratio.clamp(0.6, 1)).square().sum(1, keepdim=True).sqrt()
    return ramp(ratio, 0.35, 0.62) * ramp(tint, 22, 11)
