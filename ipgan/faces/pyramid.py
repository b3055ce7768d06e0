"""MTCNN's first stage: a small window slid over the photo at many scales."""

from __future__ import annotations

import cmath
import math

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter

from ..images import Photo
from ..limits import MAX_FACES
from .networks import Floats, Network
from .windows import GREY, Windows

_CELL = 12
"""The window, in pixels. It moves in steps of two."""
_MARGIN = 4
_BAND_PIXELS = 100_000
_SPREAD = 0.7
"""A window whose logit is this far below that of one beside it is passed over."""


def face_sizes(photo: Photo) -> tuple[list[float], list[float], list[float]]:
    """The sizes to look for, falling, in three bands: each costs some ten times the last."""
    short, long = sorted(photo.size)
    smallest = max(min(16, short / 3), long / 100, 6)
    largest = max(1.2 * short, smallest)
    sizes = [size for n in range(20) if (size := largest / 2 ** (n / 2)) >= smallest]
    return sizes[:5], sizes[5:8], sizes[8:]


def proposals(
    network: Network, photo: Photo, sizes: list[float], turns: tuple[int, ...], threshold: float
) -> Windows:
    """Windows whose logit passes `threshold`, in the photo turned by each of `turns` degrees."""
    found = Windows(np.empty(0, complex), np.empty(0, complex))
    levels = [_level(photo, _CELL / size) for size in sizes]
    for degrees in turns if levels else ():
        turned = [
            level.rotate(degrees, Image.Resampling.BILINEAR, True, fillcolor=GREY)
            for level in levels
        ]
        sheet, middles, owners = _packed(turned)
        logits, offsets = _scan(network, np.asarray(sheet))
        rows, columns = np.nonzero((logits > threshold) & (logits > _peaks(logits) - _SPREAD))
        logits, offsets = logits[rows, columns], offsets[rows, columns]
        x, y = 2 * columns + _CELL // 2, 2 * rows + _CELL // 2
        owner = owners[y, x]
        side = np.take(sizes, owner) * cmath.rect(1, math.radians(degrees))
        centre = complex(*photo.size) / 2 + (x + 1j * y - middles[owner]) * side / _CELL
        windows = Windows(centre, side).moved(offsets)[owner >= 0]
        found += windows[windows.best(logits[owner >= 0], 0.55, 10 * MAX_FACES)]
    return found


def _scan(network: Network, sheet: NDArray[np.uint8]) -> tuple[Floats, Floats]:
    """Read a large sheet in overlapping bands, which stay in the CPU's cache."""
    rows, overlap = 2 * max(16, _BAND_PIXELS // (2 * sheet.shape[1])), _CELL - 2
    bands = [
        network(sheet[None, top : top + rows + overlap].astype(np.float32) / 127.5 - 1)
        for top in range(0, len(sheet) - _CELL + 1, rows)
    ]
    return np.hstack([band[0] for band in bands])[0], np.hstack([band[1] for band in bands])[0]


def _peaks(logits: Floats) -> Floats:
    """The greatest value in each 3 × 3 neighbourhood."""
    padded = np.pad(logits, 1, "edge")
    tall = np.maximum(np.maximum(padded[:-2], padded[1:-1]), padded[2:])
    return np.maximum(np.maximum(tall[:, :-2], tall[:, 1:-1]), tall[:, 2:])


def _level(photo: Photo, zoom: float) -> Image.Image:
    """One level of the pyramid, with its shadows lifted so that backlit faces show."""
    width, height = (max(1, round(side * zoom)) for side in photo.size)
    level = photo.scaled(1.5 * zoom).resize((width, height), Image.Resampling.BILINEAR)
    light = np.asarray(level.convert("L").filter(ImageFilter.BoxBlur(4)), np.float32)
    lifted = np.asarray(level) * np.clip(80 / (light + 1), 1, 8)[..., None]
    return Image.fromarray(np.minimum(lifted, 255).astype(np.uint8))


def _packed(levels: list[Image.Image]) -> tuple[Image.Image, NDArray, NDArray]:
    """Lay the levels out on one sheet, so that one call of the first network reads them all.

    Returns the sheet, each level's middle on it, and for each pixel its level or -1.
    """
    width = sum(level.width + 2 * _MARGIN for level in levels[-2:]) + _CELL
    corners, x, y, height = [], 0, 0, _CELL
    for level in reversed(levels):
        if x + level.width + 2 * _MARGIN > width:
            x, y = 0, height
        corners.append((x + _MARGIN, y + _MARGIN))
        x, height = x + level.width + 2 * _MARGIN, max(height, y + level.height + 2 * _MARGIN)
    sheet = Image.new("RGB", (width, height), GREY)
    owners = np.full((height + _CELL, width + _CELL), -1, np.int8)
    middles = np.empty(len(levels), complex)
    for index, (level, (x, y)) in enumerate(zip(levels, reversed(corners), strict=True)):
        sheet.paste(level, (x, y))
        owners[y : y + level.height, x : x + level.width] = index
        middles[index] = complex(x + level.width / 2, y + level.height / 2)
    return sheet, middles, owners
