"""The studio's style space. A code is a vector of named dials, each from 0 to 1."""

from __future__ import annotations

from enum import Enum, auto
from itertools import compress

import numpy as np
import torch
from PIL import ImageColor
from torch import Tensor
from torch.nn import functional as F

from ...vector.canvas import Colour
from ..base import seeded
from .subject import Subject

PAINT = ("smooth", "flat", "gloss", "chroma", "wash", "brush", "weight", "detail", "blacks", "mono")
"""The dials that condition the decoder."""
_MOST_PAINTED = {"smooth": 0.6, "flat": 0.3, "blacks": 0.0, "mono": 0.0}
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
    "felt",
    "grain",
    "canvas",
    "fade",
)
PATTERNS = ("splash", "disc", "glow", "rays", "spots", "mottle", "stripes")
COLOURS = ("pen", "paper", "ground", "accent")
DIALS = (*PAINT, *MARKS, *PATTERNS, *(f"{name}_{c}" for name in COLOURS for c in "rgb"))
LENT = ("dark", "shadow", "light", "white", "drape")
"""The colours that a reference lends; `reference.Look` describes them."""
EXTRAS = ("varied", "tinge", "contrast", *(f"{name}_{c}" for name in LENT for c in "rgb"))
"""Dials that follow the stored `DIALS` in a code: whether the backdrop's colour varies from person
to person, how far the figure takes the `LENT` colours, and how deep its shadows are."""
_PLACES = {name: slice(at, at + 1) for at, name in enumerate(DIALS + EXTRAS)}
_PLACES |= {
    name: slice(_PLACES[f"{name}_r"].start, _PLACES[f"{name}_b"].stop) for name in COLOURS + LENT
}
_PALETTES = (
    "#6b2a22 #e8684a #ffd3b0",
    "#16384f #2f9fd0 #c4ecf7",
    "#5a3c12 #f2b134 #fff0b3",
    "#35245e #8a6fd1 #e2d4ff",
    "#174238 #3fae8c #d2f2d5",
    "#5c1a38 #e2588b #ffd6e0",
    "#1c2754 #3f63c8 #b9d2ff",
    "#5e2f10 #f08a2c #ffe0a3",
    "#10424a #22b3b8 #d6f7ec",
    "#571519 #d63c3c #ffc9a8",
    "#30401c #8fb548 #f0f5b8",
    "#2a3140 #7189a8 #e6e9ef",
    "#46203f #b765a8 #ffdcc7",
)
"""A dark, a strong and a light colour. A prime number of them keeps out of step with the media."""
_NEUTRAL = 0.145
"""A colour whose primaries differ by less is paper."""
_PURE = 0.7
"""One whose primaries differ by more is used at full strength."""


class Manner(Enum):
    """The tool that a style's marks are made with."""

    WASH = auto()
    CARTOON = auto()
    PAINT = auto()
    PENCIL = auto()
    MARKER = auto()
    BRUSH_PEN = auto()
    AIRBRUSH = auto()
    ENGRAVING = auto()


def manner_of(dials: dict[str, float]) -> Manner:
    if dials["mono"] > 0.5:
        if dials["engrave"] > 0.3:
            return Manner.ENGRAVING
        return Manner.PENCIL if dials["hatch"] > 0.3 else Manner.BRUSH_PEN
    for dial, least, manner in (
        ("brush", 0.25, Manner.PAINT),
        ("felt", 0.5, Manner.MARKER),
        ("flat", 0.68, Manner.CARTOON),
        ("gloss", 0.82, Manner.AIRBRUSH),
    ):
        if dials[dial] > least:
            return manner
    return Manner.WASH


def by_name(code: Tensor) -> dict[str, float]:
    """The dials of one `code` [D]."""
    return dict(zip(DIALS + EXTRAS, code.tolist(), strict=False))


def lent_colour(dials: dict[str, float], name: str) -> Colour:
    return np.array([dials[f"{name}_{c}"] for c in "rgb"])


class Dials:
    """Reads codes [B, D] by name, shaped to broadcast over images."""

    def __init__(self, codes: Tensor) -> None:
        self.codes = codes[..., None, None]

    def __getitem__(self, name: str) -> Tensor:
        return self.codes[:, span(name)]

    def used(self) -> set[str]:
        """The dials that are off zero in any code."""
        return set(compress(DIALS + EXTRAS, self.codes.any(0).flatten().tolist()))


def span(name: str) -> slice:
    """Where a dial, or the three dials of a colour, lie in a code."""
    return _PLACES[name]


def with_extras(codes: Tensor, varied: bool = False) -> Tensor:
    """Stored `codes` [B, len(DIALS)] as whole ones."""
    codes = F.pad(codes, (0, len(EXTRAS)))
    codes[:, span("varied")], codes[:, span("contrast")] = varied, 0.5
    return codes


def for_painter(codes: Tensor) -> Tensor:
    """`codes` that keep the face's colour and modelling, which later steps simplify."""
    codes = codes.clone()
    for name, most in _MOST_PAINTED.items():
        codes[:, span(name)].clamp_max_(most)
    return codes


def personal(code: Tensor, subject: Subject) -> Tensor:
    """`code` [1, D] with the backdrop's colours chosen for one person, who stands out from them."""
    if not code[0, span("varied")]:
        return code
    code, palettes = (
        code.clone(),
        torch.stack([_palette(n) for n in range(len(_PALETTES))]).to(code),
    )
    ground, accent = code[0, span("ground")], code[0, span("accent")]
    own = code.new_tensor(np.array([subject.palette.clothes, subject.palette.skin]))
    clash = torch.cdist(_hue(palettes[:, 1]), _hue(own)).amin(1)
    choices = palettes[clash.argsort(descending=True)[: 2 * len(_PALETTES) // 3].sort().values]
    # Each style starts from a place of its own, so that one person's pictures differ too.
    first = second = choices[(subject.seed + round(255 * float(accent.sum()))) % len(choices)]
    if _hue(ground) @ _hue(accent) < 0:
        second = palettes[(palettes[:, 1] - first[1]).norm(dim=1).argmax()]
    for colour, (dark, strong, light) in ((ground, first), (accent, second)):
        if (spread := colour.max() - colour.min()) > _NEUTRAL:
            end = light if colour.mean() > strong.mean() else dark
            share = (colour.mean() - strong.mean()) / (end.mean() - strong.mean())
            new = strong.lerp(end, share.clamp(0, 1) * (spread < _PURE))
            # A sober style stays sober, and a loud one loud.
            gain = float(spread / (new.max() - new.min()))
            gain = min(max(gain, (1 + float(colour.max())) / 2), 1.6)
            colour.copy_((new.mean() + gain * _hue(new)).clamp(0, 1))
    return code


def _hue(colours: Tensor) -> Tensor:
    return colours - colours.mean(-1, keepdim=True)


def _palette(index: int) -> Tensor:
    colours = _PALETTES[index % len(_PALETTES)].split()
    return torch.tensor([ImageColor.getrgb(colour) for colour in colours]) / 255


def seed_code(named: Tensor, seed: int) -> Tensor:
    """A variation [D] on one of the `named` codes [S, D].

    Consecutive seeds step through the media and, at another pace, through the palettes.
    """
    rng = seeded(seed, "style")
    base = named[seed % len(named)]
    code = base.clone()
    varied = len(PAINT) + len(MARKS)
    # Dials at an end of their range define the medium, so they move least.
    room = (base * (1 - base))[:varied].sqrt()
    code[:varied] += 0.4 * room * torch.randn(varied, generator=rng).clamp(-1.5, 1.5)

    dark, strong, light = _palette(seed) + 0.03 * torch.randn(3, generator=rng)
    pick, depth, age = torch.rand(3, generator=rng).tolist()
    patterns = code[varied : varied + len(PATTERNS)].zero_()
    if base[span("fade")] > 0.5:
        choices = ("splash", "splash", "disc", "stripes")
        if base[span("engrave")]:
            choices = ("disc", "disc", "rays", "glow")
        code[span("accent")] = light.lerp(strong, 0.25 + 0.6 * depth)
        code[span("paper")] = code[span("ground")] = 1 - age * torch.tensor([0.02, 0.04, 0.1])
    elif base[span("outline")] > 0.5:
        choices = ("rays", "spots", "disc", "rays")
        code[span("ground")], code[span("accent")] = strong, strong.lerp(light, 0.6 + 0.4 * depth)
    else:
        choices = ("glow",) * 4
        code[span("mottle")] = base[span("mottle")]
        code[span("ground")], code[span("accent")] = dark, strong.lerp(light, 0.7 * depth)
    patterns[PATTERNS.index(choices[int(4 * pick)])] = 1
    if base[span("mono")] > 0.5:
        code[span("pen")] = 0.7 * dark
    return code.clamp(0, 1)
