"""The studio's style space. A code is a vector of named dials, each from 0 to 1."""

from __future__ import annotations

import math

import torch
from torch import Tensor

from .base import seeded

PAINT = ("smooth", "flat", "gloss", "chroma", "wash", "brush", "weight", "detail", "blacks", "mono")
"""The dials that condition the decoder."""
MARKS = (
    "ink",
    "tint",
    "soft",
    "outline",
    "cel",
    "hatch",
    "engrave",
    "dots",
    "bloom",
    "grain",
    "canvas",
    "fade",
)
PATTERNS = ("splash", "disc", "glow", "rays", "spots", "mottle", "stripes")
COLOURS = ("pen", "paper", "ground", "accent")
DIALS = (*PAINT, *MARKS, *PATTERNS, *(f"{name}_{c}" for name in COLOURS for c in "rgb"))


class Dials:
    """Reads codes [B, D] by name, shaped to broadcast over images."""

    def __init__(self, codes: Tensor) -> None:
        self.codes = codes[..., None, None]

    def __getitem__(self, name: str) -> Tensor:
        return self.codes[:, span(name)]


def span(name: str) -> slice:
    """Where a dial, or the three dials of a colour, lie in a code."""
    start = DIALS.index(f"{name}_r" if name in COLOURS else name)
    return slice(start, start + (3 if name in COLOURS else 1))


def seed_code(named: Tensor, seed: int) -> Tensor:
    """A variation [D] on one of the `named` codes [S, D].

    Consecutive seeds step through the media, and round the colour wheel by the golden angle.
    """
    dice = seeded(seed, "style")
    base = named[seed % len(named)]
    code = base.clone()
    varied = len(PAINT) + len(MARKS)
    # Dials at an end of their range define the medium, so they move least.
    room = (base * (1 - base))[:varied].sqrt()
    code[:varied] += 0.4 * room * torch.randn(varied, generator=dice).clamp(-1.5, 1.5)

    hue = 2 * math.pi * (seed * 382 % 1001) / 1001
    pick, turn, depth = torch.rand(3, generator=dice).tolist()
    patterns = code[varied : varied + len(PATTERNS)]
    if base[span("fade")] > 0.5:
        patterns.zero_()[[0, 0, 1, 6][int(pick * 4)]] = 1
        code[span("accent")] = _hue(hue, 0.8 - 0.1 * depth, 0.16)
        code[span("paper")] = code[span("ground")] = _hue(0.7 + turn, 0.955, 0.035 * depth)
    else:
        patterns.zero_()[1 + int(pick * 6)] = 1
        patterns[PATTERNS.index("mottle")] += base[span("mottle")][0]
        lightness = 0.3 + 0.4 * depth + 0.1 * float(base[span("cel")])
        code[span("ground")] = _hue(hue, lightness, 0.14 + 0.14 * float(base[span("outline")]))
        code[span("accent")] = _hue(hue + 1.4 * turn - 0.7, lightness + 0.17, 0.2)
    if base[span("mono")] > 0.5:
        code[span("pen")] = _hue(hue, 0.17 + 0.08 * turn, 0.13)
    return code.clamp(0, 1)


def _hue(angle: float, lightness: float, chroma: float) -> Tensor:
    return lightness + chroma * torch.cos(angle - torch.arange(3) * 2 * math.pi / 3)
