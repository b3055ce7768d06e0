"""Linear probes on DINOv2's patch features, for the head's parts and the person's attributes.

The probes were fitted to model-labelled examples, as docs/studio.md describes.
"""

from __future__ import annotations

from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor
from torch.nn import functional as F

from ipgan.geometry.spline import pixel_grid
from ipgan.nets.studio.parts import PARTS, VIEW

MODEL, SIZE, CELLS = "facebook/dinov2-small", 392, 28
CLASSES = ("background", *PARTS)
_POOLS = (
    (("face",), 0.1, 0.4, 0.5),
    (("face", "glasses"), -0.1, 0.4, 0.13),
    (("hair",), -0.3, 0.7, 0.7),
    (("neck", "clothes"), 0.75, 0.45, 0.3),
)
"""Attributes are read from the mean features of these parts, around a height, within two radii."""


class Probes:
    def __init__(self) -> None:
        self._weights = load_file(Path(__file__).with_name("probes.safetensors"))

    def __call__(self, tokens: Tensor) -> tuple[Tensor, Tensor]:
        """Logits of `CLASSES` [C, CELLS, CELLS] and the `ATTRIBUTES`' chances, from one view."""
        patches = F.normalize(tokens[1:], dim=1)
        logits = self._linear("parts", patches)
        chances = dict(zip(CLASSES, logits.softmax(1).T, strict=True))
        x, y = (VIEW * pixel_grid(CELLS, CELLS)).view(-1, 2).T
        pooled = []
        for names, height, wide, high in _POOLS:
            weights = torch.exp(-((x / wide) ** 2) - ((y - height) / high) ** 2)
            weights = weights * sum(chances[name] for name in names)
            pooled.append(weights @ patches / (weights.sum() + 0.3))
        attributes = self._linear("attributes", torch.cat(pooled)).sigmoid()
        return logits.T.unflatten(1, (CELLS, CELLS)), attributes

    def _linear(self, name: str, features: Tensor) -> Tensor:
        return F.linear(features, self._weights[f"{name}.weight"], self._weights[f"{name}.bias"])
