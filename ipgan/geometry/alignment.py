"""The similarity transform between a photo and a model's square crop.

Photo coordinates are pixels from the photo's top-left corner. Crop coordinates run from -1 to 1,
edge to edge. Both are (x, y), with y down.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TypeVar

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from PIL import Image, ImageFilter
from torch import Tensor
from torch.nn import functional as F

from ..images import to_image
from .spline import sample

Points = NDArray[np.float64]
Landmarks = TypeVar("Landmarks", np.ndarray, Tensor)
_FILL_CELLS, _STRIP = 64, 1024
_FIVE = [[*range(36, 42)], [*range(42, 48)], [30] * 6, [48] * 6, [54] * 6]
"""The landmarks that each of the five points is the mean of."""


def five_of(landmarks: Landmarks) -> Landmarks:
    """The eyes, nose tip and mouth corners [..., 5, 2] of the usual landmarks [..., 68, 2 or 3]."""
    return landmarks[..., :2][..., _FIVE, :].mean(-2)


@dataclass(frozen=True)
class Frame:
    """A model's crop: its size in pixels, and where the eyes, nose and mouth corners go."""

    size: int
    five: tuple[tuple[float, float], ...]

    @classmethod
    def of_papers(cls, size: int = 256) -> Frame:
        """WarpGAN's template, which IPGAN also uses."""
        pixels = (
            (99.67, 121.11),
            (156.05, 120.80),
            (128.04, 153.18),
            (104.88, 186.18),
            (151.57, 185.93),
        )
        return cls(size, tuple((x / 128 - 1, y / 128 - 1) for x, y in pixels))

    def widened(self, size: int, factor: float, lift: float) -> Frame:
        """A frame that shows `factor` times as much, with the face raised by `lift`."""
        return Frame(size, tuple((x / factor, y / factor - lift) for x, y in self.five))


@dataclass(frozen=True)
class Alignment:
    """Maps crop to photo coordinates as complex numbers: photo = centre + axis * crop."""

    centre: complex
    axis: complex

    @classmethod
    def fit(cls, five: ArrayLike, frame: Frame) -> Alignment:
        """The least-squares similarity, without reflection, from `five` [5, 2] to the frame's."""
        found, wanted = _complex(five), _complex(frame.five)
        spread = found - found.mean()
        axis = np.vdot(spread, spread) / np.vdot(spread, wanted - wanted.mean())
        return cls(complex(found.mean() - axis * wanted.mean()), complex(axis))

    @property
    def span(self) -> float:
        """The crop's width in photo pixels."""
        return 2 * abs(self.axis)

    @property
    def corners(self) -> Points:
        """The crop's corners in the photo, clockwise from its top left."""
        return self.to_photo([(-1, -1), (1, -1), (1, 1), (-1, 1)])

    def scaled(self, factor: float) -> Alignment:
        """The same crop, in a copy of the photo resized by `factor`."""
        return Alignment(self.centre * factor, self.axis * factor)

    def widened(self, factor: float) -> Alignment:
        """A crop with the same centre that shows `factor` times as much."""
        return Alignment(self.centre, self.axis * factor)

    def to_photo(self, points: ArrayLike) -> Points:
        return _pairs(self.centre + self.axis * _complex(points))

    def to_crop(self, points: ArrayLike) -> Points:
        return _pairs((_complex(points) - self.centre) / self.axis)

    def cut(self, image: Image.Image, size: int) -> Tensor:
        """The crop of an RGB image, [1, 3, size, size]. Beyond the photo, its edge melts away."""
        corners = self.corners
        low = np.clip(np.floor(corners.min(0)) - 2, 0, np.subtract(image.size, 1)).astype(int)
        high = np.clip(np.ceil(corners.max(0)) + 2, low + 1, image.size).astype(int)
        # Resizing first does the antialiasing and the sharp interpolation; sampling then only
        # rotates.
        width, height = np.maximum(np.round((high - low) * size / self.span), 1).astype(int)
        region = _resized(image, low.tolist(), high.tolist(), int(width), int(height))
        within = 2 * (corners - low) / (high - low) - 1
        pixels = sample(region, _grid(within, size))
        if (corners < 0).any() or (corners > image.size).any():
            fill = _surroundings(region, _grid(within, _FILL_CELLS), size)
            pixels.lerp_(fill[:, :3], fill[:, 3:].div_(255))
        return pixels.div_(127.5).sub_(1)

    def crop(self, image: Image.Image, size: int) -> Image.Image:
        """`cut`, as a picture."""
        return to_image(self.cut(image, size)[0])

    def inside(self, photo_size: tuple[int, int], points: ArrayLike) -> Points:
        """How far within the photo each crop point lies, in crop units; negative outside it."""
        at = self.to_photo(points)
        margins = np.minimum(at, np.subtract(photo_size, at))
        return np.minimum(margins[..., 0], margins[..., 1]) / abs(self.axis)


def _resized(
    image: Image.Image, low: list[int], high: list[int], width: int, height: int
) -> Tensor:
    """A box of `image` as bytes [1, 3, height, width]. Torch resizes six times as fast as Pillow.

    The rows are narrowed a strip at a time, so that a large photo is never copied whole.
    """
    strips = []
    for top in range(low[1], high[1], _STRIP):
        strip = np.array(image.crop((low[0], top, high[0], min(top + _STRIP, high[1]))))
        pixels = torch.from_numpy(strip)[None].permute(0, 3, 1, 2)
        strips.append(F.interpolate(pixels, (len(strip), width), mode="bicubic", antialias=True))
    return F.interpolate(torch.cat(strips, 2), (height, width), mode="bicubic", antialias=True)


def _grid(corners: Points, size: int) -> Tensor:
    """The pixel centres of the square that has these `corners`, clockwise from its top left."""
    origin, right, _, down = torch.from_numpy(corners).float()[..., None, None]
    line = (torch.arange(size) + 0.5) / size
    across, along = origin + (right - origin) * line, (down - origin) * line[:, None]
    return (across + along).permute(1, 2, 0)[None]


def _surroundings(region: Tensor, grid: Tensor, size: int) -> Tensor:
    """The edge colours of `region`, ever more blurred, and their cover: 4 channels, 0 to 255."""
    extent = torch.tensor(region.shape[:1:-1]) * _FILL_CELLS / size
    small = F.interpolate(
        region, extent.ceil().int().tolist()[::-1], None, "bilinear", antialias=True
    )
    edges = to_image(sample(small, grid)[0] / 127.5 - 1)
    depth = ((1 - grid[0].abs()) * extent / 2).amin(2).numpy()
    near, far = (edges.filter(ImageFilter.GaussianBlur(radius)) for radius in (4, 18))
    fill = Image.composite(far, near, _mask((-depth - 2) / 6))
    fill.putalpha(_mask((1.25 - depth) / 0.9))
    planes = torch.from_numpy(np.array(fill)).permute(2, 0, 1).contiguous()
    return F.interpolate(planes[None].float(), size, mode="bilinear")


def _mask(cover: Points) -> Image.Image:
    return Image.fromarray((cover.clip(0, 1) * 255).astype(np.uint8))


def _complex(points: ArrayLike) -> NDArray[np.complex128]:
    return np.ascontiguousarray(points, dtype=np.float64).view(np.complex128)[..., 0]


def _pairs(points: NDArray[np.complex128]) -> Points:
    return np.stack([points.real, points.imag], -1)
