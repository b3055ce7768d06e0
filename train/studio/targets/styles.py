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
        smooth=0.8, flat=0.75, gloss=0.15, chroma=0.45, weight=0.7, detail=0.7, blacks=0.5,
        ink=1, outline=1, cel=0.85, rays=1,
        pen="#17111a", paper="#ffffff", ground="#f6b92f", accent="#fcd560"),
    "oil": dict(
        smooth=0.9, gloss=0.8, chroma=0.5, brush=1, weight=0.3, detail=0.2,
        ink=0.6, tint=0.9, soft=0.6, outline=0.3, canvas=0.7, glow=0.85, mottle=1,
        pen="#2a160e", paper="#fffcf5", ground="#14303a", accent="#4f8d8c"),
    "pencil": dict(
        smooth=0.25, weight=0.55, detail=0.9, mono=1, wash=0.9,
        ink=0.9, soft=0.85, outline=0.6, hatch=0.6, grain=0.9, fade=1,
        pen="#2b2a30", paper="#f9f6ee", ground="#f9f6ee", accent="#dcd8d0"),
    "marker": dict(
        smooth=0.6, flat=0.4, gloss=0.35, chroma=0.6, wash=0.5, weight=0.6, detail=0.8,
        ink=1, outline=0.85, cel=0.3, hatch=0.5, felt=1, grain=0.25, fade=0.55, stripes=1,
        pen="#1d1a26", paper="#ffffff", ground="#ffffff", accent="#6fd6bd"),
    "ink": dict(
        smooth=0.7, weight=0.85, detail=0.45, blacks=0.9, mono=1, wash=1,
        ink=1, outline=0.95, cel=0.17, bloom=0.6, grain=0.5, fade=0.75, disc=1,
        pen="#121014", paper="#f8f2e4", ground="#f8f2e4", accent="#d5492f"),
    "airbrush": dict(
        smooth=1, flat=0.1, gloss=1, chroma=0.62, weight=0.35, detail=0.12,
        ink=0.8, tint=1, soft=0.35, outline=0.35, glow=1,
        pen="#20141c", paper="#ffffff", ground="#3b3a8f", accent="#a7c4f5"),
    "engraving": dict(
        smooth=0.5, weight=0.35, detail=0.5, blacks=0.15, mono=1, wash=0.9,
        ink=1, outline=0.7, engrave=0.68, grain=0.35, fade=0.6,
        pen="#1f2a26", paper="#f1e9d2", ground="#f1e9d2", accent="#d9d0b4"),
    "popart": dict(
        smooth=0.7, flat=0.7, gloss=0.2, chroma=0.8, weight=0.8, detail=0.5, blacks=0.8,
        ink=1, outline=1, dots=1, spots=1,
        pen="#0d0b1e", paper="#ffffff", ground="#12aee0", accent="#fff06a"),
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
