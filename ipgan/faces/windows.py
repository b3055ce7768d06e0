"""Turned squares in a photo: the candidates that MTCNN's stages pass along."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ..images import Photo
from .networks import Floats

GREY = (128, 128, 128)
_FINEST_SIDE = 2000


@dataclass(frozen=True)
class Windows:
    """N squares, as complex numbers: photo = centre + side * at, for `at` from -½ to ½."""

    centre: NDArray[np.complex128]
    side: NDArray[np.complex128]

    def __len__(self) -> int:
        return len(self.centre)

    def __getitem__(self, index: NDArray | slice) -> Windows:
        return Windows(self.centre[index], self.side[index])

    def __add__(self, other: Windows) -> Windows:
        return Windows(np.append(self.centre, other.centre), np.append(self.side, other.side))

    def turned(self, factor: complex | NDArray) -> Windows:
        return Windows(self.centre, self.side * factor)

    def moved(self, offsets: Floats) -> Windows:
        """The squares around the boxes whose left, top, right and bottom move by `offsets`."""
        left, top, right, bottom = offsets[:, :4].T
        shift = (left + right + 1j * (top + bottom)) / 2
        growth = np.maximum(1 + np.maximum(right - left, bottom - top), 0.1)
        return Windows(self.centre + self.side * shift, self.side * growth)

    def best(self, scores: Floats, overlap: float, most: int, nested: bool = False) -> NDArray:
        """Indices left by non-maximum suppression. `nested` measures against the smaller square."""
        order = np.argsort(-scores, kind="stable")
        x, y, half = self.centre.real, self.centre.imag, np.abs(self.side) / 2
        kept: list[int] = []
        while len(order) and len(kept) < most:
            first, order = order[0], order[1:]
            kept.append(first)
            a, b = half[first], half[order]
            reach, smaller = a + b, 2 * np.minimum(a, b)
            shared = np.clip(reach - np.abs(x[order] - x[first]), 0, smaller)
            shared *= np.clip(reach - np.abs(y[order] - y[first]), 0, smaller)
            whole = smaller**2 if nested else 4 * (a * a + b * b) - shared
            order = order[shared <= overlap * whole]
        return np.array(kept, dtype=int)

    def cut(self, photo: Photo, size: int) -> NDArray[np.uint8]:
        """The squares' pixels, [N, size, size, 3], grey beyond the photo."""
        finest = _FINEST_SIDE / max(photo.size)
        crops = Image.new("RGB", (size, size * len(self)))
        for n, (centre, side) in enumerate(
            zip(self.centre.tolist(), self.side.tolist(), strict=True)
        ):
            image = photo.scaled(min(size / abs(side), finest))
            sx, sy = image.width / photo.size[0], image.height / photo.size[1]
            step, corner = side / size, centre - side * (0.5 + 0.5j)
            matrix = (
                *(step.real * sx, -step.imag * sx, corner.real * sx),
                *(step.imag * sy, step.real * sy, corner.imag * sy),
            )
            cut = image.transform(
                (size, size), Image.Transform.AFFINE, matrix, Image.Resampling.BILINEAR, 1, GREY
            )
            crops.paste(cut, (0, n * size))
        return np.asarray(crops).reshape(-1, size, size, 3)
