"""The named styles, as settings of the dials in `ipgan.nets.studio.styles`."""

from __future__ import annotations

import torch
from PIL import ImageColor
from torch import Tensor

from ipgan.nets.studio.styles import DIALS, span

# ruff: noqa: C408
# fmt: off
NAMED: dict[str, dict[str, float | str]] = {
    "watercolor": dict(
        smooth=0.6, flat=0.3, gloss=0.5, chroma=0.5, wash=0.3, weight=0.62, detail=0.75,
        ink=1, tint=0.25, soft=0.2, outline=0.65, cel=0.42, bloom=0.7, grain=0.6, fade=1, splash=1,
        pen="#2a1718", paper="#fefbf5", ground="#fbf7ee", accent="#7dbbd4"),
    "comic": dict(
        smooth=0.9, flat=1, gloss=0.15, chroma=0.65, weight=0.8, detail=0.25, blacks=0.5,
        ink=1, outline=1, cel=0.8, rays=1,
        pen="#17111a", paper="#ffffff", ground="#f6b92f", accent="#fde9a0"),
    "oil": dict(
        smooth=0.7, gloss=0.8, chroma=0.55, brush=1, weight=0.55, detail=0.3,
        ink=0.75, tint=0.7, soft=0.6, outline=0.35, canvas=0.5, glow=0.85, mottle=1,
        pen="#2a160e", paper="#fffcf5", ground="#12303c", accent="#5fa8a0"),
    "pencil": dict(
        smooth=0.25, weight=0.45, detail=0.9, mono=1, wash=0.9,
        ink=0.9, soft=0.85, outline=0.4, hatch=0.9, grain=0.9, fade=1, stripes=1,
        pen="#2b2a30", paper="#f9f6ee", ground="#f9f6ee", accent="#a9a8a6"),
    "marker": dict(
        smooth=0.8, flat=0.85, gloss=0.2, chroma=0.72, wash=0.5, weight=0.5, detail=0.8,
        ink=1, outline=0.6, felt=1, grain=0.25, fade=0.55, stripes=1,
        pen="#1d1a26", paper="#ffffff", ground="#ffffff", accent="#4fc9ab"),
    "ink": dict(
        smooth=0.8, flat=0.95, weight=0.9, detail=0.45, blacks=0.9, mono=1, wash=0.6,
        ink=1, outline=1, cel=0.8, bloom=0.3, grain=0.5, fade=0.75, disc=1,
        pen="#121014", paper="#f8f2e4", ground="#f8f2e4", accent="#d5492f"),
    "airbrush": dict(
        smooth=1, flat=0.3, gloss=1, chroma=0.62, weight=0.35, detail=0.12,
        ink=0.7, tint=0.75, soft=0.35, outline=0.1, glow=1,
        pen="#20141c", paper="#ffffff", ground="#2b2a6f", accent="#a7c4f5"),
    "engraving": dict(
        smooth=0.5, gloss=0.8, weight=0.35, detail=0.5, blacks=0.15, mono=1, wash=0.9,
        ink=1, outline=0.5, engrave=1, grain=0.35, fade=0.6, disc=1,
        pen="#1f2a26", paper="#f1e9d2", ground="#f1e9d2", accent="#3c4a44"),
    "popart": dict(
        smooth=0.9, flat=1, gloss=0.2, chroma=1, weight=1, detail=0.5, blacks=1,
        ink=1, outline=1, cel=0.35, dots=1, spots=1,
        pen="#0d0b1e", paper="#ffffff", ground="#1284e0", accent="#ffe23a"),
}
# fmt: on


def named_codes() -> Tensor:
    """The codes [S, D] of `NAMED`, in its order."""
    codes = torch.zeros(len(NAMED), len(DIALS))
    for code, style in zip(codes, NAMED.values(), strict=True):
        for name, value in style.items():
            is_colour = isinstance(value, str)
            code[span(name)] = (
                torch.tensor(ImageColor.getrgb(str(value))) / 255 if is_colour else float(value)
            )
    return codes
