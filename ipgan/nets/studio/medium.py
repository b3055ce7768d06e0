"""Lays the decoder's warped layers on paper, at the picture's own resolution.

The decoder gives colour, and three fields whose level sets are the lines, the shading and the
silhouette. Cutting those after the warp keeps edges crisp at any size, and paper unbent. Lengths
are pixels of a 512 px picture.
"""

from __future__ import annotations

import torch
from torch import Tensor

from .paper import Sheet, cut
from .styles import PATTERNS, Dials

EDGE = 4.0
"""The silhouette layer is ±1 at this distance from the edge, or further."""
_SHADOW = torch.tensor([0.42, 0.47, 0.45]).view(3, 1, 1)
"""How much of each primary a shadow takes from a dark colour; a light one loses 0.3 less."""


class Medium:
    """The paper, pen and backdrop of the styles `codes` [B, D], on `sheet`."""

    def __init__(self, codes: Tensor, sheet: Sheet) -> None:
        self.dial = dial = Dials(codes)
        self.zoom = zoom = sheet.zoom
        self.sheet = sheet
        self.texture = self._blend(1, grain=0.016, canvas=0.035)
        self.tooth = sheet["grain"] * (dial["grain"] * dial["soft"])
        self.ragged = torch.addcmul(-0.1 * dial["fade"], dial["fade"], sheet["torn"], value=0.03)
        self.rim = dial["outline"] * (3.3 + 0.35 * sheet["cloud"].tanh()) - 0.5

        total = dial["cel"] + dial["hatch"] + dial["engrave"] + dial["dots"] + 1e-4
        screens = self._blend(0, hatch=1, engrave=1, dots=1) + 0.27 * dial["cel"] + 1e-4
        self.screen = torch.addcmul(
            (screens + 0.09 * dial["hatch"] * self.tooth) / total, dial["bloom"], sheet["ripple"]
        )
        # A second wash deepens a colour; an opaque shadow mostly darkens it.
        self.rich, self.dull = 0.3 + 0.3 * dial["bloom"], -_SHADOW.to(codes) - 0.22 * dial["bloom"]
        self.shading = total.clamp_max(1)
        # A flat shadow's edge crosses a slow field, and so needs a steeper cut than a screen's.
        self.steep = (2.6 + 30 * (dial["cel"] / total) ** 2) * zoom ** (1 - 0.5 * dial["soft"])
        self.crisp = 3.0 * 0.2 ** dial["soft"] * zoom ** (1 - 0.5 * dial["soft"])

    def _blend(self, start: float, **weights: float) -> Tensor:
        """`start` plus each named texture, times its dial and its weight."""
        total = torch.zeros_like(self.dial["ink"]) + start
        for name, weight in weights.items():
            if self.dial[name].any():
                total = torch.addcmul(total, self.dial[name], self.sheet[name], value=weight)
        return total

    def finish(self, layers: Tensor, inside: Tensor) -> tuple[Tensor, Tensor]:
        dial = self.dial
        colour, lines, shade, silhouette = layers.split([3, 1, 1, 1], 1)
        colour = torch.addcmul(dial["paper"] / 2, colour, dial["paper"] / 2).clamp_(0, 1)
        bounds = inside + self.ragged
        edge = torch.minimum(silhouette * EDGE, torch.add(40 * dial["fade"], bounds, alpha=256))

        # Shadows and washes lay the pigment on more thickly; highlights thin it.
        depth = shade - self.screen
        shaded = cut(depth * self.steep) * self.shading
        lit = cut((-0.22 - shade) * self.steep)
        density = torch.addcmul(shaded - 0.12 * self.shading, lit, dial["cel"], value=-0.55)
        if dial["bloom"].any():
            dried_edge = (1 - 9 * depth).clamp_(0, 1) * shaded
            drift = dial["bloom"] * (1 - dial["mono"])
            pooled = torch.add(self.sheet["bloom"], dried_edge, alpha=0.7)
            density = density.addcmul_(dial["bloom"], pooled).addcmul(drift, self.sheet["drift"])
        colour = torch.addcmul(
            colour, colour * torch.addcmul(self.dull, colour, self.rich), density
        )
        if dial["mono"].any():
            colour = colour.lerp(dial["pen"], shaded * dial["mono"])

        inked = torch.maximum(lines, (self.rim - edge).mul_(0.5) - (edge - 3.3).relu_()).sub(
            self.tooth, alpha=0.25
        )
        pen = torch.addcmul(
            dial["pen"] * (1 - dial["tint"]), colour, dial["tint"] * (0.82 - _SHADOW.to(colour))
        )
        colour = colour.lerp(pen, cut(inked * self.crisp) * dial["ink"])

        faded = cut(bounds / (0.05 * dial["fade"] + 1e-4))
        return (colour * (2 * self.texture)).sub_(1), cut(edge * self.zoom) * faded

    def backdrop(self) -> Tensor:
        cover = self._blend(0, **dict.fromkeys(PATTERNS, 1)).expand_as(self.tooth)
        return (
            torch.lerp(self.dial["ground"], self.dial["accent"], cover)
            .mul_(2 * self.texture)
            .sub_(1)
        )
