"""Finished caricatures of a batch, differentiably: W(G(p, s)) in the IPGAN paper."""

from __future__ import annotations

import torch
from torch import Tensor
from torch.nn import functional as F

from ipgan.geometry.spline import sample, spline_grid
from ipgan.nets.base import Content, Model


def drawn(model: Model, content: Content, codes: Tensor) -> Tensor:
    """The encoded photos, painted in the styles `codes` and exaggerated at α = 1."""
    return finished(model, model.decode(content, codes), codes, *model.control(content))


def finished(model: Model, layers: Tensor, codes: Tensor, points: Tensor, moves: Tensor) -> Tensor:
    size = layers.shape[-1]
    coarse = spline_grid(points, moves, 64, 64).permute(0, 3, 1, 2)
    places = F.interpolate(coarse, size, mode="bilinear")
    inside = 1 - places.abs().pow(3).sum(1, keepdim=True).add(1e-6).pow(1 / 3)
    finish, ground = model.medium(codes, size, range(size))
    figure, opacity = finish(sample(layers, places.permute(0, 2, 3, 1)), inside)
    return figure if ground is None else torch.lerp(ground, figure, opacity)
