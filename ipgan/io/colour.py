"""Any Pillow mode and colour profile to plain 8-bit sRGB."""

from __future__ import annotations

import functools
import io

import numpy as np
from PIL import Image, ImageCms

_SRGB = ImageCms.createProfile("sRGB")


def to_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    """Apply the ICC `profile` and lay transparent parts on white. May return `image` itself."""
    if image.mode.startswith(("I", "F")):
        image = _eight_bit(image)
    opacity = None
    if image.has_transparency_data:
        grey = image.mode in ("1", "L", "LA", "La")
        image = image.convert("LA" if grey else "RGBA")
        opacity = image.getchannel("A")
        image = image.convert("L" if grey else "RGB")
    elif image.mode not in ("L", "RGB", "CMYK"):
        image = image.convert("RGB")
    if profile and (transform := _transform(profile, image.mode)):
        image = transform.apply(image)
    elif image.mode != "RGB":
        image = image.convert("RGB")
    if opacity is None:
        return image
    return Image.composite(image, Image.new("RGB", image.size, "white"), opacity)


def _eight_bit(image: Image.Image) -> Image.Image:
    """Scale 16-bit or floating-point grey, which Pillow's own conversion would clip to white."""
    values = np.asarray(image)
    white = 1.0 if image.mode == "F" else 65535.0
    unit = np.clip(np.nan_to_num(values.astype(np.float32)), 0, white) / white
    if "transparency" in image.info:
        unit[values == image.info["transparency"]] = 1
    return Image.fromarray((unit * 255 + 0.5).astype(np.uint8))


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
