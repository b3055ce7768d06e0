"""The similarity transform between a photo and a model's square crop.

Photo coordinates are pixels from the photo's top-left corner. Crop coordinates run from -1 to 1,
edge to edge. Both are (x, y), with y down.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image, ImageFilter

Points = NDArray[np.float64]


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

    def crop(self, image: Image.Image, size: int) -> Image.Image:
        """Cut the crop at `size` pixels. Beyond the photo, its edge melts into a blur."""
        corners = self.to_photo([(-1, -1), (1, -1), (1, 1), (-1, 1)])
        low = np.clip(np.floor(corners.min(0)) - 2, 0, np.subtract(image.size, 1)).astype(int)
        high = np.clip(np.ceil(corners.max(0)) + 2, low + 1, image.size).astype(int)
        # Resizing first does the antialiasing and the sharp interpolation; the affine step
        # then only rotates.
        width, height = np.maximum(np.round((high - low) * size / self.span), 1).astype(int)
        region = image.resize(
            (int(width), int(height)), Image.Resampling.LANCZOS, (*low, *high), reducing_gap=2
        )
        zoom = np.array([width, height]) / (high - low)
        origin, right, _, down = (corners - low) * zoom
        matrix = np.column_stack([(right - origin) / size, (down - origin) / size, origin])
        if (corners >= 0).all() and (corners <= image.size).all():
            return _affine(region, matrix, size)
        return _extended(region, matrix, size)

    def inside(self, photo_size: tuple[int, int], points: ArrayLike) -> Points:
        """How far within the photo each crop point lies, in crop units; negative outside it."""
        at = self.to_photo(points)
        return np.minimum(at, np.subtract(photo_size, at)).min(-1) / abs(self.axis)


def _affine(image: Image.Image, matrix: Points, size: int) -> Image.Image:
    return image.transform(
        (size, size), Image.Transform.AFFINE, tuple(matrix.flat), Image.Resampling.BILINEAR
    )


def _extended(region: Image.Image, matrix: Points, size: int) -> Image.Image:
    """Transform `region`, filling the rest with its edge colours, ever more blurred."""
    cells = 64
    shrink = max(1, math.ceil(size / cells))
    small = np.asarray(region.reduce(shrink))
    centres = (np.mgrid[:cells, :cells][::-1] + 0.5) * size / cells
    x, y = np.tensordot(matrix[:, :2], centres, 1) + matrix[:, 2, None, None]
    rows = np.clip(y / shrink, 0, small.shape[0] - 1).astype(int)
    columns = np.clip(x / shrink, 0, small.shape[1] - 1).astype(int)
    edges = Image.fromarray(small[rows, columns])
    depth = np.minimum(np.minimum(x, region.width - x), np.minimum(y, region.height - y))
    depth *= cells / size
    near, far = (edges.filter(ImageFilter.GaussianBlur(radius)) for radius in (4, 18))
    fill = Image.composite(far, near, _mask((-depth - 2) / 6))
    # The photo is gone just before its edge, where the affine step would blend in black.
    return Image.composite(
        _affine(region, matrix, size),
        fill.resize((size, size), Image.Resampling.BILINEAR),
        _mask((depth - 0.35) / 0.9).resize((size, size), Image.Resampling.BILINEAR),
    )


def _mask(cover: Points) -> Image.Image:
    return Image.fromarray((cover.clip(0, 1) * 255).astype(np.uint8))


def _complex(points: ArrayLike) -> NDArray[np.complex128]:
    array = np.asarray(points, dtype=np.float64)
    return array[..., 0] + 1j * array[..., 1]


def _pairs(points: NDArray[np.complex128]) -> Points:
    return np.stack([points.real, points.imag], -1)
