"""Moves the coarse edges between one person's parts onto the edges in their photo."""

from __future__ import annotations

from itertools import product

import torch
from torch import Tensor
from torch.nn import functional as F

_REACH, _ROUNDS = 3, 3
_OFFSETS = [(k * x, k * y) for k in (1, _REACH) for x, y in product((-1, 0, 1), repeat=2) if x or y]


def sharpened(parts: Tensor, photo: Tensor, embeddings: list[Tensor], person: Tensor) -> Tensor:
    """The chances `parts` [P, S, S], given the `photo` [3, S, S] and SAM 2's `embeddings` of it.

    A linear model of this one photo learns what each part looks like. Each cell then takes the
    label of the neighbours that look like it.
    """
    logs = (photo + 0.04).log()
    light = logs.mean(0, keepdim=True)
    colour = torch.cat([light, 4 * (logs - light)])
    deep = [F.interpolate(level, photo.shape[-1], mode="bilinear")[0] for level in embeddings[:2]]
    features = torch.cat([colour, colour**2, light * colour[1:], *deep]).flatten(1).T
    own = person.flatten() > 0.5
    features = (features - features[own].mean(0)) / (features[own].std(0) + 1e-4)
    features = F.pad(features, (0, 1), value=1.0)
    gram = features[own].T @ features[own] + 0.02 * own.sum() * torch.eye(features.shape[1])
    fitted = features @ torch.linalg.solve(gram, features[own].T @ parts.flatten(1).T[own])
    parts = (0.7 * (parts + 1e-3).log() + 3 * fitted.T.view(parts.shape)).softmax(0)

    distance = (_neighbours(colour) - colour).abs().sum(1, keepdim=True)
    likeness = (-3 * distance / (distance.mean(0) + 0.02)).softmax(0)
    likeness = F.normalize(likeness * (_neighbours(person[None]) + 0.02), 1, 0)
    for _ in range(_ROUNDS):
        parts = (_neighbours(parts) * likeness).sum(0)
    return F.normalize(parts**2, 1, 0)


def _neighbours(maps: Tensor) -> Tensor:
    padded = F.pad(maps, [_REACH] * 4, "replicate")
    shifted = [padded.roll(offset, (1, 2)) for offset in _OFFSETS]
    return torch.stack(shifted)[..., _REACH:-_REACH, _REACH:-_REACH]
