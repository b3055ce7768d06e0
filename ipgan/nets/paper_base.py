"""What the two papers' generators have in common: paint the whole crop, then warp it."""

from __future__ import annotations

from typing import Any

import torch
from torch import Tensor

from ..errors import IpganError
from ..geometry.alignment import Frame
from ..geometry.spline import sample
from ..settings import quote
from .base import Content, Model, seeded
from .controllers import Controller

NOISE_LIMIT = 0.1


class PaperModel(Model):
    """Its content is "maps", which the decoder and the controller read, and the "photos"."""

    controller: Controller

    def __init__(self, config: Any) -> None:
        super().__init__()
        self.config = config
        self.frame = Frame.of_papers(config.size)

    def style_code(self, style: str | int) -> Tensor:
        if isinstance(style, str):
            raise IpganError(
                f"The {self.preset} preset has no style named {quote(style)}; "
                "give a seed or a reference picture."
            )
        normal = torch.randn(1, self.config.style_dim, generator=seeded(style, "style"))
        return normal.to(self.device)

    def control(
        self, content: Content, noise: float = 0.0, seed: int = 0, features: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        if features is not None and features.any():
            raise IpganError(f"The {self.preset} preset cannot turn single features up or down.")
        maps = content["maps"]
        if noise:
            # IPGAN section 4.3; the paper's amplitude is 1.
            normal = torch.randn(maps.shape[1:], generator=seeded(seed, "noise"))
            maps = maps + noise * normal.clamp(-NOISE_LIMIT, NOISE_LIMIT).to(maps)
        return self.controller(maps, content["photos"])

    def grid(self, content: Content) -> Tensor:
        """The warp as trained, [B, S, S, 2]: at α = 1, and with no guard against folds."""
        return self.controller.grid(content["maps"], content["photos"])

    def forward(self, photos: Tensor, codes: Tensor) -> Tensor:
        """The papers' output, W(G(p, s))."""
        content = self.encode(photos)
        return sample(self.decode(content, codes), self.grid(content))
