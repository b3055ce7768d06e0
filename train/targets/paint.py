"""The quick half of the paint targets: mixes one photo's ingredients into a style's layers."""

from __future__ import annotations

import math

import torch
from PIL import Image, ImageDraw
from torch import Tensor

from ipgan.images import to_tensor
from ipgan.nets.base import seeded
from ipgan.nets.studio_painter import BRUSH_SIZE, STROKES
from ipgan.nets.studio_styles import Dials

from .colour import to_rgb
from .filters import blur
from .ingredients import PLANES


def split(planes: Tensor) -> dict[str, Tensor]:
    return dict(zip(PLANES, planes.split(list(PLANES.values()), 1), strict=True))


def mix(planes: Tensor, codes: Tensor) -> tuple[Tensor, Tensor]:
    """The decoder's targets: colour, lines and shade [B, 5, H, W], and the brushes' weights."""
    part, dial = split(planes), Dials(codes)
    lab = torch.lerp(torch.lerp(part["fine"], part["smooth"], dial["smooth"]), part["flat"], dial["flat"])  # fmt: skip
    light = lab[:, :1] + dial["gloss"] * part["form"] + 1.2 * dial["wash"] * part["pool"]
    # A wash is never black; the lift dies away before it reaches any skin tone.
    light = light + (3 + 13 * dial["wash"]) * torch.exp(-light.relu() / 11)
    colour = lab[:, 1:] * (0.8 + 0.7 * dial["chroma"])
    colour = colour / (1 + (colour.norm(dim=1, keepdim=True) / 75) ** 2).sqrt()
    rgb = to_rgb(torch.cat([light, colour], 1))
    smudge = 1 - 0.62 * dial["wash"] * (part["dark"] + 0.05).clamp(0, 1)
    rgb = torch.lerp(rgb, smudge.expand_as(rgb), dial["mono"])

    lines = part["lines"] + 0.75 * (dial["weight"] - 0.6)
    lines = torch.maximum(lines, part["details"] + 2.0 * (dial["detail"] - 0.95))
    lines = torch.maximum(lines, part["blacks"] + 3.2 * (dial["blacks"] - 0.9))
    shade = torch.lerp(part["shade"], part["dark"], dial["mono"])
    layers = torch.cat([rgb * 2 - 1, lines.clamp(-1.5, 1.5), shade], 1)
    return layers, part["strokes"] * dial["brush"]


def brushes() -> Tensor:
    """Tiles [STROKES, BRUSH_SIZE, BRUSH_SIZE] of overlapping bristle strokes, one a direction."""
    dice, side, tiles = seeded(0, "brushes"), 2 * BRUSH_SIZE, []
    for index in range(STROKES):
        canvas = Image.new("L", (side, side), 128)
        pen = ImageDraw.Draw(canvas)
        for x, y, turn, length, width, value in torch.rand(900, 6, generator=dice).tolist():
            heading = math.pi * (index / STROKES + 0.2 * (turn - 0.5))
            run = (16 + 26 * length) * complex(math.cos(heading), math.sin(heading))
            count = 3 + int(5 * width)
            for bristle, (reach, tone) in enumerate(torch.rand(count, 2, generator=dice).tolist()):
                middle = complex(x, y) * side + 3j * (bristle - count / 2) * run / abs(run)
                grey = int(45 + 130 * value + 36 * tone + 14 * (count / 2 - bristle) / count)
                for tile in (complex(i, j) * side for i in (-1, 0, 1) for j in (-1, 0, 1)):
                    ends = [middle + tile + sign * run * (0.75 + 0.25 * reach) for sign in (-1, 1)]
                    pen.line([(end.real, end.imag) for end in ends], grey, 4)
        tiles.append(to_tensor(canvas.reduce(2).convert("RGB"))[:, :1])
    stack = torch.cat(tiles, 1)
    stack = stack + 0.6 * (stack - blur(stack, 1.0))
    return ((stack - stack.mean()) / stack.std())[0]
