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
from PIL import Image
from torch import Tensor

from ...vector.canvas import Canvas
from .analysis.view import grey
from .backdrops import Backdrop
from .colour import luma
from .grading import grade
from .palettes import paper_level
from .styles import Dials, by_name
from .subject import Subject
from .textures import Textures, coverage

_SHADOW = torch.tensor([0.42, 0.47, 0.45]).view(3, 1, 1)
"""How much of each primary a shadow takes from a dark colour; a light one loses 0.3 less."""
_FLAT_EDGE = 0.27
"""The value of the shade field at which a flat shadow begins."""
_HALF_TONE, _HIGHLIGHT = 0.17, 0.47
"""How far below the edge of a flat shadow, in the shade field, the lighter tones begin."""
_SEPIA = (0.66, 0.86, 1.16)
"""The power of its grey that each primary is, in a picture from a black-and-white photo."""
_SKIN_DOTS = 0.3
"""The share of the skin that a printer's dots cover."""
_DOT_INK = torch.tensor([-0.06, -0.3, -0.28]).view(3, 1, 1)
_LINE_PITCH = 4.4
"""Of an engraving."""


class Medium:
    """The paper and the backdrop of the style `code` [1, D], from `textures`, for one `subject`."""

    def __init__(self, code: Tensor, textures: Textures, subject: Subject) -> None:
        self.dial = dial = Dials(code)
        self.textures, self.uses, self.subject, zoom = textures, dial.used(), subject, textures.zoom
        soft, bloom = dial["soft"], dial["bloom"]
        # A reference's surface has to show at a glance.
        rough = 1 + 1.6 * dial["tinge"]
        self.texture = self._blend(
            1, grain=0.014 * rough * dial["grain"], canvas=0.03 * dial["canvas"]
        )
        self.twice_paper = self._blend(self.texture, impasto=dial["brush"]) * (2 * dial["paper"])
        self.flat_edge = self._blend(_FLAT_EDGE, ripple=0.5 * bloom)
        self.pigment = self._blend(0.2 * bloom, bloom=0.75 * bloom, felt=0.7 * dial["felt"])
        self.pigment = self._blend(self.pigment, drift=0.7 * bloom * (1 - dial["mono"]))
        self.tooth = self._blend(1, grain=0.2 * dial["grain"] * soft)
        self.one_shadow = bool(dial["flat"] > 0.8)
        lent = "tinge" in self.uses
        self.grade = grade(by_name(code[0]), subject.palette.skin) if lent else None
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
        colour, lines, shade = layers[:, :5].split([3, 1, 1], 1)
        relief = layers[:, 5:] if "engrave" in self.uses else None
        planes = self.underpainting(colour, lines, shade)[0].mul_(255).clamp_(0, 255).byte().cpu()
        painting = np.full((*self.textures.shape, 4), 255, np.uint8)
        for index, plane in enumerate(planes.numpy()):
            painting[..., index] = plane
        pixels = marks.render(painting, self.textures.rows.start)
        if self.grade is not None:
            pixels = np.array(Image.fromarray(pixels).filter(self.grade))
        drawn = torch.from_numpy(pixels).to(layers.device)
        colour, opacity = (
            drawn.permute(2, 0, 1).contiguous()[None].float().div_(255).split([3, 1], 1)
        )
        return self.printed(colour, relief).mul_(self.twice_paper).sub_(1), opacity

    def underpainting(self, colour: Tensor, lines: Tensor, shade: Tensor) -> Tensor:
        """`colour` with its flat shadows and its lines, from 0 to 1."""
        dial, colour = self.dial, colour.mul(0.5).add_(0.5)
        if "cel" in self.uses:
            depth = (shade - self.flat_edge).mul_(self.steep)
            if self.one_shadow:
                density = coverage(depth.add_(0.4 * _HALF_TONE * self.steep))
            else:
                density = coverage(depth + _HALF_TONE * self.steep).mul_(0.4)
                density.sub_(coverage(-_HIGHLIGHT * self.steep - depth), alpha=0.4)
                density.add_(coverage(depth), alpha=0.6)
            colour = self._deepened(colour, density.mul_(dial["cel"]))
        pen = colour.mul(0.4 * dial["tint"]).add_(dial["pen"] * (1 - dial["tint"]))
        return colour.lerp_(pen, coverage(lines * self.crisp).mul_(dial["ink"]))

    def printed(self, colour: Tensor, relief: Tensor | None) -> Tensor:
        """The whole figure, from 0 to 1, as the medium would put it on white paper."""
        uses = self.uses
        if self.subject.monochrome:
            colour = _in_sepia(colour)
        if uses & {"bloom", "felt"}:
            colour = self._deepened(
                colour, self.pigment * colour.amin(1, True).neg_().add_(1.02).mul_(4).clamp_(0, 1)
            )
        if "dots" in uses:
            colour = self._dotted(colour)
        if "mono" in uses:
            colour = self._one_colour(colour, relief)
        return colour

    def _deepened(self, colour: Tensor, density: Tensor) -> Tensor:
        """`colour` with more pigment, or less where `density` is negative."""
        return colour.mul(0.3).add_(self.dull).mul_(density).add_(1).mul_(colour)

    def _dotted(self, colour: Tensor) -> Tensor:
        """A printer's dots, as large on any skin, which leave its lightness as it was."""
        light = grey(colour)[:, None].div_(luma(self.subject.palette.skin) + 0.02)
        share = light.mul_(-1.3).add_(1.3 + _SKIN_DOTS).clamp_(0, 0.6)
        dots = coverage((share - self.textures["dots"]).mul_(3.6 * self.textures.zoom))
        dots.mul_(share.mul(12).clamp_max_(1)).sub_(share.clamp_max_(_SKIN_DOTS))
        return colour.mul_(dots.mul(self.dial["dots"] * _DOT_INK.to(colour)).add_(1))

    def _one_colour(self, colour: Tensor, relief: Tensor | None) -> Tensor:
        """Darkness as a wash, as hatching or as engraved lines."""
        dial, textures, paper = self.dial, self.textures, paper_level(self.subject.palette.skin)
        dark = grey(colour)[:, None].div_(-paper).add_(1).clamp_(0, 1)
        if relief is not None:
            phase = relief.add(textures.y + 0.12 * textures.x).div_(_LINE_PITCH)
            screen = phase.sub_(phase.round()).abs_().mul_(2).clamp_max_(textures["crossing"])
            ink = coverage(screen.sub_(dark, alpha=1.15).mul_(-_LINE_PITCH / 2 * textures.zoom))
            ink.mul_(dark.mul(14).clamp_max_(1))
        elif "hatch" in self.uses:
            ink = (
                (dark - textures["hatch"]).add_(0.07).mul_(2.2).clamp_(0, 0.55).mul_(dial["hatch"])
            )
            smudge = dark.square().mul_(0.55).add_(dark, alpha=0.55)
            ink.addcmul_(smudge, 1 - ink)
        else:
            ink = dark.sub(0.12).mul_(0.85 + 0.2 * dial["wash"]).clamp_min_(0)
        solid = dark.sub_(0.84 - 0.2 * dial["blacks"]).mul_(8).clamp_(0, 1)
        ink = torch.maximum(ink, solid).mul_(self.tooth).clamp_(0, 1)
        return colour.lerp_(ink.mul(dial["pen"] - 1).add_(1), dial["mono"])

    def backdrop(self) -> Tensor:
        dial = self.dial
        cover = Backdrop(dial, self.textures, self.subject.seed).cover()
        colour = cover.mul(2 * (dial["accent"] - dial["ground"])).add_(2 * dial["ground"])
        if self.subject.monochrome and "varied" in self.uses:
            colour = 2 * _in_sepia(colour / 2)
        return colour.mul_(self.texture).sub_(1)


def _in_sepia(colour: Tensor) -> Tensor:
    return (
        grey(colour)[:, None].clamp_min(1e-3).log() * colour.new_tensor(_SEPIA).view(3, 1, 1)
    ).exp_()
