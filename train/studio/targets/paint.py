"""The quick half of the paint targets: mixes one photo's ingredients into a style's layers."""

from __future__ import annotations

import torch
from torch import Tensor

from ipgan.nets.studio.styles import Dials

from .colour import to_rgb
from .ingredients import PLANES


def split(planes: Tensor) -> dict[str, Tensor]:
    return dict(zip(PLANES, planes.split(list(PLANES.values()), 1), strict=True))


def mix(planes: Tensor, codes: Tensor) -> Tensor:
    """The decoder's targets: colour, lines and shade, [B, 5, H, W]."""
    part, dial = split(planes), Dials(codes)
    lab = torch.lerp(
        torch.lerp(part["fine"], part["smooth"], dial["smooth"]), part["flat"], dial["flat"]
    )
    thinned = dial["wash"] * (part["pool"] + 1.1 * part["pool"].relu())
    light = lab[:, :1] + dial["gloss"] * part["form"] + thinned
    # Paint is never black; the lift dies away before it reaches any skin tone.
    light = light + 7 * torch.exp(-light.relu() / 11)
    colour = lab[:, 1:] * (0.84 + 0.7 * dial["chroma"])
    # Thinned paint glows, and thinned black turns indigo; grey would age people.
    lifted = (thinned.relu() / (lab[:, :1].relu() + 10)).clamp_max(0.7)
    colour = colour * (1 + lifted) + lifted * torch.tensor([3.0, -8]).view(2, 1, 1)
    colour = colour / (1 + colour.square().sum(1, keepdim=True) / 54**2).sqrt()
    rgb = to_rgb(torch.cat([light, colour], 1))
    # In one colour, darkness is partly absolute, so that skin keeps its tone.
    absolute = 1 - part["fine"][:, :1] / 82
    dark = torch.lerp(part["dark"], absolute, 0.35)
    smudge = 1 - 0.72 * dial["wash"] * (torch.lerp(dark, absolute, 0.4) + 0.03).clamp(0, 1)
    rgb = torch.lerp(rgb, smudge.expand_as(rgb), dial["mono"])

    lines = part["lines"] + 0.6 * (dial["weight"] - 0.65)
    lines = torch.maximum(lines, part["details"] + 2.0 * (dial["detail"] - 0.95))
    lines = torch.maximum(lines, 2 * (part["blacks"] + 3.2 * (dial["blacks"] - 0.9)))
    # With solid blacks to carry the tone, shade is left to show the form.
    shade = torch.lerp(part["shade"], dark, dial["mono"] * (1 - dial["blacks"] ** 2))
    return torch.cat([rgb * 2 - 1, lines.clamp(-1.5, 1.5), shade], 1)
