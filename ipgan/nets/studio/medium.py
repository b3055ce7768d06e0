"""Lays the warped layers and the drawn marks on paper, at the picture's own resolution.

The decoder gives colour, and two fields whose level sets are lines and flat shadows. Cutting those
after the warp keeps edges crisp at any size, and paper unbent. Lengths are pixels of a 512 px
picture.

This runs on every move of a slider. So it works in place, skips what a style does not use, and
gives no operation two broadcast operands, for which torch has no vectorised loop.
"""

from __future__ import annotations

import numpy as np
import torch
from torch import Tensor

from ...vector.canvas import Canvas
from .analysis.view import grey
from .colour import luma
from .styles import PATTERNS, Dials
from .subject import Subject
from .textures import Textures, coverage

_SHADOW = torch.tensor([0.42, 0.47, 0.45]).view(3, 1, 1)
"""How much of each primary a shadow takes from a dark colour; a light one loses 0.3 less."""
_FLAT_EDGE = 0.27
"""The value of the shade field at which a flat shadow begins."""
_HALF_TONE, _HIGHLIGHT = 0.17, 0.47
"""How far below the edge of a flat shadow, in the shade field, the lighter tones begin."""
_SEPIA = (1.03, 0.995, 0.94)
"""The tint of a figure from a black-and-white photo."""


class Medium:
    """The paper and the backdrop of the style `code` [1, D], from `textures`, for one `subject`."""

    def __init__(self, code: Tensor, textures: Textures, subject: Subject) -> None:
        self.dial = dial = Dials(code)
        self.textures, self.uses, self.subject, zoom = textures, dial.used(), subject, textures.zoom
        soft, bloom = dial["soft"], dial["bloom"]
        self.texture = self._blend(1, grain=0.014 * dial["grain"], canvas=0.03 * dial["canvas"])
        self.paper = self._blend(self.texture, mottle=0.3 * dial["brush"]) * dial["paper"]
        self.flat_edge = self._blend(_FLAT_EDGE, ripple=0.5 * bloom)
        self.pigment = self._blend(0.2 * bloom, bloom=0.75 * bloom, felt=0.8 * dial["felt"])
        self.pigment = self._blend(self.pigment, drift=0.7 * bloom * (1 - dial["mono"]))
        self.screened = dial["hatch"] + dial["engrave"] + dial["dots"] + 1e-4
        screens = {name: dial[name] / self.screened for name in ("hatch", "engrave", "dots")}
        self.screen = self._blend(0, **screens)
        self.tooth = self._blend(1, grain=0.2 * dial["grain"] * soft)
        self.dull = -_SHADOW.to(code)
        self.steep = 32 * zoom ** (1 - 0.5 * soft) * (1 - 0.6 * soft)
        self.crisp = 3.0 * 0.2**soft * zoom ** (1 - 0.5 * soft)

    def _blend(self, start: Tensor | float, **weights: Tensor) -> Tensor:
        """`start` plus each named texture times its weight. With none in use, it stays a scalar."""
        total = torch.zeros_like(self.dial["ink"]) + start
        for name, weight in weights.items():
            if weight.any():
                total = (self.textures[name] * weight).add_(total)
        return total

    def finish(self, layers: Tensor, marks: Canvas | None) -> tuple[Tensor, Tensor]:
        assert marks is not None
        colour, lines, shade = layers.split([3, 1, 1], 1)
        planes = self.underpainting(colour, lines, shade)[0].mul_(255).clamp_(0, 255).byte().cpu()
        painting = np.full((*self.textures.shape, 4), 255, np.uint8)
        for index, plane in enumerate(planes.numpy()):
            painting[..., index] = plane
        drawn = torch.from_numpy(marks.render(painting, self.textures.rows.start)).to(layers.device)
        colour, opacity = (
            drawn.permute(2, 0, 1).contiguous()[None].float().div_(255).split([3, 1], 1)
        )
        return self.printed(colour).mul_(2).sub_(1), opacity

    def underpainting(self, colour: Tensor, lines: Tensor, shade: Tensor) -> Tensor:
        """`colour` with its flat shadows and its lines, from 0 to 1."""
        dial, colour = self.dial, colour.mul(0.5).add_(0.5)
        if "cel" in self.uses:
            depth = (shade - self.flat_edge).mul_(self.steep)
            density = coverage(depth + _HALF_TONE * self.steep).mul_(0.4)
            density.sub_(coverage(-_HIGHLIGHT * self.steep - depth), alpha=0.4)
            colour = self._deepened(
                colour, density.add_(coverage(depth), alpha=0.6).mul_(dial["cel"])
            )
        pen = torch.lerp(dial["pen"].expand_as(colour), 0.4 * colour, dial["tint"])
        return colour.lerp_(pen, coverage(lines * self.crisp).mul_(dial["ink"]))

    def printed(self, colour: Tensor) -> Tensor:
        """The whole figure, from 0 to 1, as the medium puts it on paper."""
        uses = self.uses
        if self.subject.monochrome:
            colour = grey(colour)[:, None] * colour.new_tensor(_SEPIA).view(3, 1, 1)
        if uses & {"bloom", "felt"}:
            colour = self._deepened(
                colour, self.pigment * colour.amin(1, True).neg_().add_(1.02).mul_(4).clamp_(0, 1)
            )
        if uses & {"mono", "hatch", "engrave", "dots"}:
            colour = self._screened(colour)
        return colour.mul_(self.paper)

    def _deepened(self, colour: Tensor, density: Tensor) -> Tensor:
        """`colour` with more pigment, or less where `density` is negative."""
        return colour.mul(0.3).add_(self.dull).mul_(density).add_(1).mul_(colour)

    def _screened(self, colour: Tensor) -> Tensor:
        """Darkness as hatching or dots, and in one colour as a wash too."""
        dial, skin = self.dial, luma(self.subject.palette.skin)
        light = grey(colour)[:, None]
        # Darkness is judged mostly against the skin, so that dark skin is not inked over.
        dark = light.div(-(0.8 * skin + 0.22)).add_(1).clamp_(0, 1)
        lines = (1.25 * dark + 0.04 * (1 - dial["mono"]) - self.screen).mul_(
            2.8 * self.textures.zoom
        )
        lines = coverage(lines).mul_(self.screened.clamp_max(1))
        if "mono" not in self.uses:
            return self._deepened(colour, lines * 0.9)
        wash = dark.pow(1.2).mul_(1.2 - 0.75 * self.screened.clamp_max(1)) + 0.3 * (
            1 - light
        ) * dial["wash"] * (1 - self.screened.clamp_max(1))
        solid = dark.sub(0.86 - 0.3 * dial["blacks"]).mul_(7).clamp_(0, 1)
        clear = wash.clamp_(0, 1).neg_().add_(1).mul_(1 - lines).mul_(1 - solid)
        inked = (1 - clear).mul_(self.tooth).clamp_(0, 1) * (dial["pen"] - 1) + 1
        return colour.lerp_(inked, dial["mono"])

    def backdrop(self) -> Tensor:
        dial = self.dial
        cover = self._blend(0, **{name: dial[name] for name in PATTERNS})
        colour = cover.expand(-1, 3, *self.textures.shape)
        colour = colour.flip(3) if self.subject.seed // 64 % 2 else colour.clone()
        colour.mul_(2 * (dial["accent"] - dial["ground"])).add_(2 * dial["ground"])
        return colour.mul_(self.texture).sub_(1)
