"""The painter's brushes: seamless tiles of overlapping bristle strokes."""

from __future__ import annotations

import math

import torch
from torch import Tensor

from ipgan.nets.base import seeded
from ipgan.nets.studio.painter import BRUSH_SIZE, STROKES

_REACH = 26


def brushes() -> Tensor:
    """[STROKES, 3, S, S]: each pixel's lightness, and its offset towards its stroke's middle."""
    rng = seeded(0, "brushes")
    tiles = torch.zeros(STROKES, 3, BRUSH_SIZE, BRUSH_SIZE)
    span = torch.arange(-_REACH, _REACH + 1)
    offsets = span[None] + 1j * span[:, None]
    for index, tile in enumerate(tiles):
        for x, y, turn, length, width, value in torch.rand(750, 6, generator=rng).tolist():
            angle = math.pi * (index / STROKES + 0.22 * (turn - 0.5))
            heading = complex(math.cos(angle), math.sin(angle))
            along, across = torch.view_as_real(offsets / heading).unbind(2)
            bristles = torch.rand(2, 80, generator=rng)[:, (across / 1.4 + 40).long()] - 0.5
            half_length, half_width = 9 + 13 * length, 2.8 + 3.5 * width
            side = half_width * (1 - 0.35 * (along / half_length) ** 2) - across.abs()
            cover = torch.minimum(side, half_length + 6 * bristles[0] - along.abs()).clamp(0, 1)
            # A ridge of paint along each side catches the light, or casts a shadow.
            ridge = -across.sign() * (1.8 - side).clamp(0, 1)
            light = 2.2 * (value - 0.5) + 1.1 * bristles[1] + 0.6 * ridge
            back = -(0.55 * along + 4 * bristles[0] + 0.9j * across) * heading
            rows, columns = ((span + int(at * BRUSH_SIZE)) % BRUSH_SIZE for at in (y, x))
            mark = torch.stack([light, back.real, back.imag])
            tile[:, rows[:, None], columns] = tile[:, rows[:, None], columns].lerp(mark, cover)
    return tiles
