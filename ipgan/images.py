"""The one way in for photos, and conversions between pictures and tensors."""

from __future__ import annotations

import math
import os
import threading
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image

from .errors import IpganError
from .io import decoding
from .io.files import read_bytes
from .limits import MAX_BYTES, WORKING_PIXELS

if TYPE_CHECKING:
    from torch import Tensor

SUFFIXES = frozenset(
    {".jpg", ".jpeg", ".jpe", ".jfif", ".mpo", ".png", ".webp", ".avif"}
    | {".heic", ".heif", ".hif", ".tif", ".tiff", ".bmp", ".gif"}
)
"""The usual lower-case file endings of the formats that can be read."""

_REFERENCE_SIDE = 768
_FIRST_SIDE = 1000
"""A large JPEG is first decoded at the smallest scale that leaves it this wide or high."""


class Photo:
    """An upright sRGB photo with no metadata, decoded only as finely as it is asked for.

    It is safe to share between threads. Make one with `open_photo`.
    """

    def __init__(self, source: bytes | Image.Image) -> None:
        self._lock = threading.RLock()
        self._levels: dict[int, Image.Image] = {}
        self._jpeg: bytes | None = None
        image = decoding.open_file(source) if isinstance(source, bytes) else source
        decoding.check_size(*image.size)
        self._finest = self._first = 1 if image.width * image.height <= WORKING_PIXELS else 2
        data, size = source if isinstance(source, bytes) else None, image.size
        with decoding.explained(image.format):
            if data and image.format == "JPEG":
                self._first = max(self._finest, min(8, _level(_FIRST_SIDE / max(size))))
                image, self._jpeg = decoding.load_jpeg(data, self._first)
            else:
                image.load()  # TIFF turns itself as it loads, and PNG may keep its EXIF last.
                size = image.size
            self._orientation = decoding.orientation(image)
            self._size = size[::-1] if self._orientation > 4 else size
            flat = self._flatten(image, self._first, data)
        del image  # Frees the codec's copy before turning makes another.
        self._levels[self._first] = decoding.upright(flat, self._orientation)

    @property
    def size(self) -> tuple[int, int]:
        """Width and height, upright, at full resolution."""
        return self._size

    def scaled(self, scale: float) -> Image.Image:
        """The photo at `scale` of its full resolution or somewhat more, as a shared RGB image.

        Read its width for the real scale, and do not change it. It is never enlarged, and never
        holds more than `WORKING_PIXELS`.
        """
        level = max(self._finest, _level(max(scale, 1 / max(self.size))))
        with self._lock:
            if level not in self._levels:
                self._levels[level] = self._make(level)
            return self._levels[level]

    def copy(self) -> Image.Image:
        """A private copy of `scaled(1)`. A large JPEG is decoded for it, and not kept as well."""
        with self._lock:
            shared = self._levels.get(self._finest)
        return shared.copy() if shared else self._make(self._finest)

    def __repr__(self) -> str:
        return f"<Photo {self.size[0]}×{self.size[1]}>"

    def _make(self, level: int) -> Image.Image:
        if self._jpeg is None or level > self._first:
            return self.scaled(2 / level).reduce(2)
        with decoding.explained("JPEG"):
            flat = self._flatten(decoding.load_jpeg(self._jpeg, level)[0], level, self._jpeg)
        return decoding.upright(flat, self._orientation)

    def _flatten(self, image: Image.Image, level: int, data: bytes | None) -> Image.Image:
        shrunk = round(max(self._size) / max(image.size))  # By the JPEG decoder.
        return decoding.flatten(image, max(1, level // shrunk), data)


PhotoSource = str | os.PathLike[str] | bytes | Image.Image | np.ndarray | Photo


def open_photo(source: PhotoSource) -> Photo:
    """Open a path, a file's bytes, a PIL image or an array, or raise `IpganError`.

    An array is [H, W] or [H, W, 1, 3 or 4] in RGB(A) order: uint8, uint16, or floats from 0 to 1.
    """
    if isinstance(source, Photo):
        return source
    if isinstance(source, Image.Image):
        return Photo(source)
    if isinstance(source, np.ndarray):
        return Photo(_from_array(source))
    if isinstance(source, bytearray | memoryview):
        source = bytes(source)
    if isinstance(source, str | os.PathLike | bytes):
        return Photo(read_bytes(source, MAX_BYTES, "photo"))
    raise IpganError(
        f"A photo is a path, bytes, a PIL image or an array, not {type(source).__name__}."
    )


def load_image(source: PhotoSource) -> Image.Image:
    """The whole photo as an RGB image of the caller's own."""
    return source.copy() if isinstance(source, Photo) else open_photo(source).scaled(1)


def reference_image(source: PhotoSource) -> Image.Image:
    """A style reference, at most `_REFERENCE_SIDE` wide and high. It is its own reference image."""
    photo = open_photo(source)
    scale = min(1, _REFERENCE_SIDE / max(photo.size))
    width, height = (max(1, round(side * scale)) for side in photo.size)
    return photo.scaled(scale).resize((width, height), Image.Resampling.LANCZOS)


def to_tensor(image: Image.Image) -> Tensor:
    """An RGB image as [1, 3, H, W] in [-1, 1], laid out channels-last."""
    import torch

    pixels = torch.from_numpy(np.array(image if image.mode == "RGB" else image.convert("RGB")))
    return pixels[None].permute(0, 3, 1, 2).float().div_(127.5).sub_(1)


def to_image(tensor: Tensor) -> Image.Image:
    """[3, H, W] or [4, H, W] in [-1, 1] as an RGB or RGBA image."""
    planes = tensor.detach().float().mul(127.5).add_(128).clamp_(0, 255).byte().cpu()
    if planes.stride(2) == 1:  # Pillow interleaves planes much faster than a strided copy does.
        bands = [Image.fromarray(plane) for plane in planes.contiguous().numpy()]
        return Image.merge("RGBA"[: len(bands)], bands)
    return Image.fromarray(planes.permute(1, 2, 0).contiguous().numpy())


def _level(scale: float) -> int:
    """The largest power of two by which a photo can shrink and keep `scale`."""
    return 1 << max(0, math.floor(-math.log2(scale)))


def _from_array(array: np.ndarray) -> Image.Image:
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[..., 0]
    if array.ndim != 2 and (array.ndim != 3 or array.shape[2] not in (3, 4)):
        raise IpganError(f"A photo array is [H, W], [H, W, 3] or [H, W, 4], not {array.shape}.")
    decoding.check_size(array.shape[1], array.shape[0])
    if array.dtype == np.uint16:
        array = (array >> 8).astype(np.uint8)
    elif array.dtype.kind == "f" and array.min() >= -1e-3 and array.max() <= 1.001:
        array = (array * 255 + 0.5).astype(np.uint8)
    if array.dtype != np.uint8:
        raise IpganError("A photo array holds uint8, uint16, or floats from 0 to 1.")
    return Image.fromarray(array)
