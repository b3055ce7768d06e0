"""Lays the decoder's warped layers on paper, at the picture's own resolution.

The decoder gives colour, and three fields whose level sets are the lines, the shading and the
silhouette. Cutting those after the warp keeps edges crisp at any size, and paper unbent. Lengths
are pixels of a 512 px picture.

This runs on every move of a slider. So it works in place, skips what a style does not use, and
gives no operation two broadcast operands, for which torch has no vectorised loop.
"""

from __future__ import annotations

import torch
from torch import Tensor

from .matte import EDGE
from .styles import PATTERNS, Dials
from .textures import Textures, by_rows, coverage

_SHADOW = torch.tensor([0.42, 0.47, 0.45]).view(3, 1, 1)
"""How much of each primary a shadow takes from a dark colour; a light one loses 0.3 less."""
_FLAT_EDGE = 0.27
"""The value of the shade field at which a flat shadow begins."""
_HALF_TONE, _HIGHLIGHT = 0.17, 0.47
"""How far below the edge of a flat shadow, in the shade field, the lighter tones begin."""


class Medium:
    """The paper, pen and backdrop of the styles `codes` [B, D], from `textures`."""

    def __init__(self, codes: Tensor, textures: Textures) -> None:
        self.dial = dial = Dials(codes)
        self.textures, self.uses, zoom = textures, dial.used(), textures.zoom
        soft, cel, bloom = dial["soft"], dial["cel"], dial["bloom"]
        self.texture = self._blend(1, grain=0.016 * dial["grain"], canvas=0.035 * dial["canvas"])
        self.paper = self.texture * dial["paper"]
        self.tooth = self._blend(0, grain=0.25 * dial["grain"] * soft)
        self.ragged = self._blend(-0.1 * dial["fade"], torn=0.03 * dial["fade"])
        self.rim = self._blend(3.3 * dial["outline"] - 0.5, swell=0.35 * dial["outline"])

        total = cel + dial["hatch"] + dial["engrave"] + dial["dots"] + 1e-4
        self.screen = self._blend(
            (_FLAT_EDGE * cel + 1e-4) / total,
            **{name: dial[name] / total for name in ("hatch", "engrave", "dots")},
            grain=0.09 * dial["hatch"] * dial["grain"] * soft / total,
            ripple=bloom,
        )
        self.shading = total.clamp_max(1)
        # Pigment is thinned by as much as shading adds to a cheek, so that skin keeps its tone.
        thinned = 0.12 * self.shading + 0.06 * cel + 0.1 * dial["dots"]
        self.pigment = self._blend(-thinned, bloom=bloom, felt=dial["felt"])
        self.drift = self._blend(0, drift=bloom * (1 - dial["mono"]))
        # A second wash deepens a colour; an opaque shadow mostly darkens it.
        self.rich, self.dull = 0.15 + 0.15 * bloom, -_SHADOW.to(codes) - 0.22 * bloom
        # A flat shadow's edge crosses a slow field, and so needs a steeper cut than a screen's.
        self.steep = (2.6 + 30 * (cel / total) ** 2) * zoom ** (1 - 0.5 * soft)
        self.crisp = 3.0 * 0.2**soft * zoom ** (1 - 0.5 * soft)

    def _blend(self, start: Tensor | float, **weights: Tensor) -> Tensor:
        """`start` plus each named texture times its weight. With none in use, it stays a scalar."""
        total = torch.zeros_like(self.dial["ink"]) + start
        for name, weight in weights.items():
            if weight.any():
                total = (self.textures[name] * weight).add_(total)
        return total

    def finish(self, layers: Tensor, inside: Tensor) -> tuple[Tensor, Tensor]:
        dial, fade = self.dial, self.dial["fade"]
        colour, lines, shade, silhouette = layers.split([3, 1, 1, 1], 1)
        colour = self._shaded(colour.add(1).clamp_(0, 2), shade)

        # The outline straddles the silhouette, or it would swallow ears and wisps of hair.
        bounds = inside + self.ragged
        edge = silhouette.mul(EDGE).add_(1.3 * dial["outline"])
        edge = torch.minimum(edge, bounds.mul(256).add_(40 * fade))
        outline = (self.rim - edge).mul_(0.5).sub_((edge - 3.2).relu_())
        ink = coverage(torch.maximum(lines, outline).sub_(self.tooth).mul_(self.crisp))
        pen = 2 * dial["pen"] * (1 - dial["tint"])
        if "tint" in self.uses:
            pen = colour.mul(dial["tint"] * (0.82 - _SHADOW.to(colour))).add_(pen)
        colour.lerp_(pen, ink.mul_(dial["ink"]))

        opacity = coverage(edge * self.textures.zoom)
        if "fade" in self.uses:
            opacity.mul_(coverage(bounds.div_(0.05 * fade + 1e-4)))
        return colour.mul_(self.paper).sub_(1), opacity

    def _shaded(self, colour: Tensor, shade: Tensor) -> Tensor:
        """`colour`, from 0 to 2, with more pigment in shadows and washes and less in highlights."""
        dial, uses = self.dial, self.uses
        if not uses & {"cel", "hatch", "engrave", "dots", "bloom", "felt"}:
            return colour
        depth = shade - self.screen
        shaded = coverage(depth * self.steep).mul_(self.shading)
        density = shaded + self.pigment
        if "cel" in uses:
            flat = (depth if "bloom" in uses else shade - _FLAT_EDGE) * self.steep
            density.addcmul_(coverage(flat + _HALF_TONE * self.steep), dial["cel"], value=0.42)
            density.addcmul_(coverage(-_HIGHLIGHT * self.steep - flat), dial["cel"], value=-0.55)
        if "bloom" in uses:
            dried_edge = depth.mul(-9).add_(1).clamp_(0, 1).mul_(shaded)
            density = density.addcmul_(dried_edge, dial["bloom"], value=0.5) + self.drift
        colour = colour.mul(self.rich).add_(self.dull).mul_(density).add_(1).mul_(colour)
        if "mono" in uses:
            colour.lerp_(2 * dial["pen"], shaded * dial["mono"])
        return colour

    def backdrop(self) -> Tensor:
        dial = self.dial
        cover = self._blend(0, **{name: dial[name] for name in PATTERNS})
        colour = by_rows(cover.expand(-1, 3, *self.textures.shape))
        colour.mul_(2 * (dial["accent"] - dial["ground"])).add_(2 * dial["ground"])
        return colour.mul_(self.texture).sub_(1)
