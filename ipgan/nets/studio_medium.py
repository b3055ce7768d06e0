"""Lays the decoder's warped layers on paper, at the picture's own resolution.

The decoder gives colour, and three fields whose level sets are the lines, the shading and the
silhouette. Cutting those after the warp keeps edges crisp at any size, and paper unbent. Lengths
are pixels of a 512 px picture.
"""

from __future__ import annotations

import math
from functools import lru_cache

import torch
from torch import Tensor
from torch.nn import functional as F

from .base import seeded
from .studio_styles import Dials

EDGE = 4.0
"""The silhouette layer is ±1 at this distance from the edge, or further."""


class Medium:
    """The paper, pen and backdrop of the styles `codes` [B, D], at `size` pixels."""

    def __init__(self, codes: Tensor, size: int) -> None:
        self.dial = dial = Dials(codes)
        self.zoom = size / 512
        self.sheet = sheet = _sheet(size, codes.device)
        tooth = dial["grain"] * sheet["grain"]
        self.texture = torch.addcmul(1 + 0.02 * tooth, dial["canvas"], sheet["weave"], value=0.035)
        self.tooth = tooth * dial["soft"]
        self.ragged = dial["fade"] * (0.035 * sheet["torn"] - 0.1)
        self.rim = dial["outline"] * (3.4 + 0.5 * sheet["cloud"]) - 0.6
        screens = [(dial[name], sheet[name]) for name in ("hatch", "engrave", "dots")]
        total = sum((amount for amount, _ in screens), dial["cel"]) + 1e-4
        self.screen = (0.3 * dial["cel"] + 1e-4) / total + 0.09 * self.tooth
        for amount, pattern in screens:
            if amount.any():
                self.screen = torch.addcmul(self.screen, amount / total, pattern)
        self.shading = total.clamp_max(1)
        # A flat shadow's edge crosses a slow field, and so needs a steeper cut than a screen's.
        self.steep = (2.6 + 26 * (dial["cel"] / total) ** 2) * self.zoom ** (1 - dial["soft"])

    def finish(self, layers: Tensor, inside: Tensor) -> tuple[Tensor, Tensor]:
        dial, zoom = self.dial, self.zoom
        colour, lines, shade, silhouette = layers.split([3, 1, 1, 1], 1)
        colour = torch.addcmul(dial["paper"] / 2, colour, dial["paper"] / 2).clamp_(0, 1)
        shadow = torch.lerp(colour * (0.5 + 0.4 * colour) * _WARM.to(colour), dial["pen"], dial["mono"])  # fmt: skip
        pen = torch.lerp(dial["pen"].expand_as(colour), 0.45 * shadow, dial["tint"])

        shaded = (shade - self.screen).mul_(self.steep).add_(0.5).clamp_(0, 1)
        colour.lerp_(shadow, shaded.mul_(self.shading))

        bounds = inside + self.ragged
        edge = torch.minimum(silhouette * EDGE, bounds * 256 + 40 * dial["fade"])
        crisp = torch.lerp(torch.full_like(dial["soft"], 0.9 * zoom), dial["soft"] * 0 + 0.3, dial["soft"] ** (1 / max(zoom, 1)))  # fmt: skip
        inked = torch.maximum(lines * 2, self.rim - edge).sub_(self.tooth, alpha=0.55)
        colour.lerp_(pen, inked.mul_(crisp).add_(0.5).clamp_(0, 1).mul_(dial["ink"]))

        opacity = edge.mul_(zoom).add_(0.3).clamp_(0, 1)
        faded = bounds.div_(0.11 * dial["fade"] + 1e-4).add_(1 - 0.6 * dial["fade"]).clamp_(0, 1)
        return colour.mul_(2 * self.texture).sub_(1), opacity.mul_(faded)

    def backdrop(self) -> Tensor:
        dial, sheet = self.dial, self.sheet
        cover = torch.zeros_like(self.texture)
        for name in ("splash", "disc", "glow", "rays", "spots", "mottle", "stripes"):
            if dial[name].any():
                cover.addcmul_(dial[name], sheet[name])
        return torch.lerp(dial["ground"], dial["accent"], cover).mul_(2 * self.texture).sub_(1)


_WARM = torch.tensor([1.06, 0.96, 0.98]).view(3, 1, 1)


@lru_cache(maxsize=2)
def _sheet(size: int, device: torch.device) -> _Sheet:
    return _Sheet(size, device)


class _Sheet(dict[str, Tensor]):
    """Textures [1, 1, size, size] that look the same at every size, each made on first use."""

    def __init__(self, size: int, device: torch.device) -> None:
        self.size, self.device, self.zoom = size, device, size / 512
        line = (torch.arange(size, device=device) + 0.5) / self.zoom - 256
        self.x, self.y = line.view(1, 1, 1, -1), line.view(1, 1, -1, 1)

    def __missing__(self, name: str) -> Tensor:
        self[name] = getattr(self, name)()
        return self[name]

    def noise(self, cells: int, seed: int = 0) -> Tensor:
        coarse = torch.randn(1, 1, cells, cells, generator=seeded(seed, f"paper {cells}"))
        return F.interpolate(coarse, self.size, mode="bicubic", antialias=cells > self.size).to(self.device)  # fmt: skip

    def radius(self) -> Tensor:
        return torch.hypot(self.x, self.y + 14)

    def lines(self, degrees: float, period: float, bend: Tensor | float = 0.0) -> Tensor:
        """0 along parallel lines, rising to 1 midway between them."""
        angle = math.radians(degrees)
        phase = (self.y * math.cos(angle) + self.x * math.sin(angle) + bend) / period
        return (phase - phase.round()).abs_().mul_(2)

    def cut(self, distance: Tensor) -> Tensor:
        return (distance * self.zoom + 0.5).clamp_(0, 1)

    def grain(self) -> Tensor:
        return 0.8 * self.noise(384) + 0.45 * self.noise(170)

    def cloud(self) -> Tensor:
        return self.noise(16)

    def torn(self) -> Tensor:
        return 0.8 * self.noise(11) + 0.4 * self.noise(30) + 0.18 * self.noise(90)

    def weave(self) -> Tensor:
        return (self.x * 1.7).sin() * (self.y * 1.7).sin() + 0.4 * self["grain"]

    def hatch(self) -> Tensor:
        wobble = 1.1 * self["cloud"] + 0.35 * self.noise(48)
        first = 0.06 + 0.95 * self.lines(52, 4.3, wobble) + 0.05 * self.noise(70)
        return torch.minimum(first, 0.5 + 0.6 * self.lines(-24, 3.9, wobble))

    def engrave(self) -> Tensor:
        dome = 34 * torch.exp(-(self.x**2) / 150**2) * torch.tanh((self.y + 60) / 170)
        first = 0.03 + 1.08 * self.lines(10, 4.8, -dome)
        return torch.minimum(first, 0.55 + 0.55 * self.lines(-55, 4.2))

    def dots(self) -> Tensor:
        return 0.08 + 0.72 * torch.hypot(self.lines(45, 6.5), self.lines(-45, 6.5))

    def splash(self) -> Tensor:
        depth = 222 - self.radius() + 15 * self["torn"]
        second = self.cut(185 - torch.hypot(self.x - 40, self.y + 45) + 26 * self.noise(9, 1))
        pooled = 0.55 + 0.45 * torch.exp(-depth.relu() / 5) + 0.13 * self.noise(8) + 0.22 * second
        return self.cut(depth) * (pooled + 0.035 * self["grain"])

    def disc(self) -> Tensor:
        return self.cut(226 - self.radius())

    def glow(self) -> Tensor:
        return torch.exp(-((self.radius() / 270) ** 3))

    def rays(self) -> Tensor:
        return self.cut((14 * torch.atan2(self.y + 14, self.x)).sin() * self.radius() / 14)

    def spots(self) -> Tensor:
        distance = 9 * torch.hypot(self.lines(45, 18), self.lines(-45, 18))
        return self.cut(8.6 - self.radius() / 52 - distance)

    def mottle(self) -> Tensor:
        dabs = (2.2 * self["torn"] + 0.9 * self.lines(35, 46, 14 * self["cloud"])).mul(1.3)
        return 0.06 * (dabs + 0.15 * self["grain"]).round()

    def stripes(self) -> Tensor:
        reach = self.cut(228 - self.radius() + 13 * self.noise(5) + 12 * self.lines(32, 52))
        return reach * (0.75 + 0.25 * self.cut(10 * self.lines(32, 26, self["cloud"]) - 8))
