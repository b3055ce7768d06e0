"""The studio's style encoder: the look of any picture."""

from __future__ import annotations

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ..pooling import average_pool
from .reference import SIZE, code_of, measure
from .styles import DIALS, span, with_extras

_SURE = 0.5
"""A picture is in a medium if its chance is at least this. Others teach an even chance."""


class Matcher(nn.Module):
    """Recognises the model's own media, and reads how their dials were set."""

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
        """Whole codes [B, D]: a medium's for a picture in one, and else what is measured."""
        images = F.interpolate(images, SIZE, mode="bilinear", antialias=True)
        logits, seen = self(images)
        chance, nearest = logits.softmax(1).max(1)
        medium = self.media[nearest]
        # A dial at an end of its range defines the medium, and stays there; so does its pattern.
        freedom = (medium * (1 - medium)).sqrt()
        freedom[:, span("splash").start : span("ground").start] = 0
        freedom[:, span("ground").start :] = 1
        codes = with_extras(torch.lerp(medium, seen, freedom))
        for index in (chance < _SURE).nonzero()[:, 0]:
            picture = images[index].permute(1, 2, 0).double().cpu().numpy() / 2 + 0.5
            codes[index] = code_of(measure(picture))
        return codes
