"""Photos of the sizes that phones and cameras give, made from any one portrait."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from ipgan.images import load_image


@dataclass(frozen=True)
class Photos:
    small: Path
    """1024 px."""
    large: Path
    """12 megapixels."""
    huge: Path
    """50 megapixels."""
    few: Path
    """3 faces."""
    many: Path
    """30 faces, each as large, in ten times the pixels."""

    @classmethod
    def make(cls, source: Path, folder: Path) -> Photos:
        photo = load_image(source)
        cell = np.asarray(ImageOps.fit(photo, (320, 320), centering=(0.5, 0.2)))
        images = {
            "small": ImageOps.fit(photo, (768, 1024)),
            "large": ImageOps.fit(photo, (3024, 4032)),
            "huge": ImageOps.fit(photo, (6144, 8192)),
            "few": Image.fromarray(np.tile(cell, (1, 3, 1))),
            "many": Image.fromarray(np.tile(cell, (5, 6, 1))),
        }
        for name, image in images.items():
            _grainy(image).save(folder / f"{name}.jpg", quality=92)
        return cls(**{name: folder / f"{name}.jpg" for name in images})


def _grainy(image: Image.Image) -> Image.Image:
    """An enlarged photo is so smooth that it would decode far faster than a camera's."""
    pixels = np.asarray(image).clip(6, 249) - 6
    pixels += np.random.default_rng(0).integers(0, 13, (*pixels.shape[:2], 1), np.uint8)
    return Image.fromarray(pixels)
