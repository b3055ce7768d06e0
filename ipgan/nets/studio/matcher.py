"""The studio's style encoder: the medium and the colours of any picture."""

from __future__ import annotations

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ..pooling import average_pool
from .styles import DIALS, span

SIZE = 256


class Matcher(nn.Module):
    """Picks the nearest medium, then adjusts its dials, so that any picture gives a sound style."""

    media: Tensor

    def __init__(self, media: int) -> None:
        super().__init__()
        self.register_buffer("media", torch.zeros(media, len(DIALS)))
        widths = (3, 16, 32, 48, 64)
        self.levels = nn.ModuleList(
            nn.Sequential(nn.Conv2d(a, b, 4, 2, 1), nn.GroupNorm(1, b), nn.ReLU())
            for a, b in pairwise(widths)
        )
        self.head = nn.Sequential(
            nn.Linear(2 * sum(widths[1:]) + 3 * 36, 192), nn.GELU(), nn.Linear(192, 192), nn.GELU()
        )
        self.medium = nn.Linear(192, media)
        self.dials = nn.Linear(192, len(DIALS))

    def forward(self, images: Tensor) -> tuple[Tensor, Tensor]:
        """Logits of the media [B, M], and the dials [B, D] as they look in `images`."""
        summary = [average_pool(images, 6).flatten(1)]
        x = images.contiguous(memory_format=torch.channels_last)
        for level in self.levels:
            x = level(x)
            summary += [x.mean((2, 3)), (x.square().mean((2, 3)) + 1e-6).sqrt()]
        hidden = self.head(torch.cat(summary, 1))
        return self.medium(hidden).float(), self.dials(hidden).float().sigmoid()

    def code(self, images: Tensor) -> Tensor:
        logits, seen = self(F.interpolate(images, SIZE, mode="bilinear", antialias=True))
        medium = self.media[logits.argmax(1)]
        # A dial at an end of its range defines the medium, and stays there; so does its pattern.
        freedom = (medium * (1 - medium)).sqrt() * 1.6
        freedom[:, span("splash").start :] = 0
        freedom[:, span("pen").start :] = 1
        return torch.lerp(medium, seen, freedom)
