"""Any Pillow mode and declared colours to plain 8-bit sRGB."""

from __future__ import annotations

import functools
import io
from collections.abc import Callable

import numpy as np
from PIL import ExifTags, Image, ImageCms

from .colour_spaces import ColourSpace

Conversion = Callable[[Image.Image], Image.Image]

_SRGB = ImageCms.createProfile("sRGB")
_WHITE_IS_ZERO = 0
_SAMPLE = (128, 128)


def srgb_converter(photo: Image.Image, colours: ColourSpace | bytes | None) -> Conversion:
    """What takes `photo`, or a part of it, from `colours` to sRGB. It may return its argument."""
    black, white = _grey_range(photo)

    def shallow(part: Image.Image) -> Image.Image:
        return _eight_bit(part, black, white) if part.mode.startswith(("I", "F")) else part

    recolour: Conversion | None = None
    if isinstance(colours, ColourSpace):
        recolour = colours.converter(shallow(photo.resize(_SAMPLE, Image.Resampling.NEAREST)))
    elif colours:
        recolour = functools.partial(_apply_profile, colours)
    return lambda part: to_srgb(shallow(part), recolour)


def to_srgb(image: Image.Image, recolour: Conversion | None) -> Image.Image:
    """Apply `recolour` and lay transparent parts on white. May return `image` itself."""
    opacity = None
    if image.has_transparency_data:
        grey = image.mode in ("1", "L", "LA", "La")
        image = image.convert("LA" if grey else "RGBA")
        opacity = image.getchannel("A")
        image = image.convert("L" if grey else "RGB")
    elif image.mode not in ("L", "RGB", "CMYK"):
        image = image.convert("RGB")
    if recolour:
        image = recolour(image)
    if image.mode != "RGB":
        image = image.convert("RGB")
    if opacity is None:
        return image
    return Image.composite(image, Image.new("RGB", image.size, "white"), opacity)


def _grey_range(image: Image.Image) -> tuple[float, float]:
    """The values of black and white in deep grey, which Pillow leaves as a TIFF stores them."""
    tags = getattr(image, "tag_v2", {})
    bits = 12 if tags.get(ExifTags.Base.BitsPerSample) == (12,) else 16
    most = 1 if image.mode == "F" else 2**bits - 1
    inverted = tags.get(ExifTags.Base.PhotometricInterpretation) == _WHITE_IS_ZERO
    return (most, 0) if inverted else (0, most)


def _eight_bit(image: Image.Image, black: float, white: float) -> Image.Image:
    """Scale deep or floating-point grey, which Pillow's own conversion would clip to white."""
    values = np.asarray(image)
    unit = np.clip((np.nan_to_num(values.astype(np.float32)) - black) / (white - black), 0, 1)
    if "transparency" in image.info:
        unit[values == image.info["transparency"]] = 1
    return Image.fromarray((unit * 255 + 0.5).astype(np.uint8))


def _apply_profile(profile: bytes, image: Image.Image) -> Image.Image:
    transform = _transform(profile, image.mode)
    return transform.apply(image) if transform else image


@functools.lru_cache(maxsize=8)
def _transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """None for a profile that is damaged or for another colour model, as in browsers."""
    try:
        transform = ImageCms.buildTransform(
            ImageCms.ImageCmsProfile(io.BytesIO(profile)),
            _SRGB,
            mode,
            "RGB",
            ImageCms.Intent.RELATIVE_COLORIMETRIC,
            # The transform's one-pixel cache is not safe to share between threads.
            ImageCms.Flags.BLACKPOINTCOMPENSATION | ImageCms.Flags.NOCACHE,
        )
    except (OSError, ImageCms.PyCMSError):
        return None
    if mode == "RGB":
        # Most tagged photos are sRGB already, and converting costs more than decoding.
        cube = (np.indices((6, 6, 6)).reshape(3, 1, -1).T * 51).astype(np.uint8)
        moved = np.asarray(transform.apply(Image.fromarray(cube)), dtype=int) - cube
        if np.abs(moved).max() <= 1:
            return None
    return transform
