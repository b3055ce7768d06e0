"""Image files to upright sRGB pixels, within the limits and with a named cause for each failure."""

from __future__ import annotations

import io
import struct
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from PIL import (
    AvifImagePlugin,
    BmpImagePlugin,
    ExifTags,
    GifImagePlugin,
    Image,
    ImageFile,
    JpegImagePlugin,
    PngImagePlugin,
    TiffImagePlugin,
    WebPImagePlugin,
)
from pillow_heif import HeifImageFile

from ..errors import IpganError
from ..limits import MAX_PIXELS, MAX_SIDE, WORKING_PIXELS
from .colour import srgb_converter
from .colour_tags import declared_colours
from .jpeg_ending import mended

# Pillow's own bound would refuse a 200-megapixel photo.
if Image.MAX_IMAGE_PIXELS is not None:
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, MAX_PIXELS)

HEAD_BYTES = 64
"""This much of a file tells its format."""
_STRIP_PIXELS = 4_000_000
_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


def open_file(data: bytes) -> ImageFile.ImageFile:
    """Read the header alone. The content decides the format; a file's name never does."""
    reader = _reader(data[:HEAD_BYTES])
    if reader is None:
        raise IpganError("The file is not a JPEG, PNG, WebP, AVIF, HEIC, TIFF, BMP or GIF image.")
    with explained(reader.format):
        image = reader(io.BytesIO(data))
    if image.format in ("WEBP", "AVIF") and image.width * image.height > WORKING_PIXELS:
        # Their codecs hold up to four copies of the picture.
        raise IpganError(
            f"The limit for WebP and AVIF is {WORKING_PIXELS // 10**6} megapixels, and the photo "
            f"is {image.width} × {image.height} pixels; save it as JPEG."
        )
    if isinstance(image, TiffImagePlugin.TiffImageFile) and _is_raw(image):
        raise IpganError("The file is a camera's raw file; export it as JPEG first.")
    return image


def is_image(head: bytes) -> bool:
    """Whether a file that starts with these `HEAD_BYTES` is in a format that can be read."""
    return _reader(head) is not None


def check_size(width: int, height: int) -> None:
    if width * height == 0:
        raise IpganError("The photo has no pixels.")
    if width * height > MAX_PIXELS or max(width, height) > MAX_SIDE:
        raise _too_many_pixels(f"{width} × {height} pixels")


def orientation(image: Image.Image) -> int:
    """The EXIF orientation that is still to be applied; a damaged tag counts as upright."""
    try:
        value = image.getexif().get(ExifTags.Base.Orientation)
    except (SyntaxError, ValueError, struct.error):
        return 1
    return int(value) if value in _TURNS else 1


def flatten(image: Image.Image, shrink: int, data: bytes | None) -> Image.Image:
    """A new sRGB image, `shrink` times smaller, with no metadata. `data` is its file, if any.

    It is converted in strips, so that a huge photo is never copied whole.
    """
    width, height = image.size
    flat = Image.new("RGB", (-(-width // shrink), -(-height // shrink)), None)
    rows = shrink * max(1, _STRIP_PIXELS // (width * shrink))
    to_srgb = srgb_converter(image, declared_colours(image, data))
    for top in range(0, height, rows):
        strip = image.crop((0, top, width, min(top + rows, height))) if rows < height else image
        strip = to_srgb(strip)
        flat.paste(strip.reduce(shrink) if shrink > 1 else strip, (0, top // shrink))
    return flat


def load_jpeg(data: bytes, shrink: int) -> tuple[Image.Image, bytes]:
    """Decode at up to `shrink` times smaller. Also returns the file, with its ending mended."""

    def load(data: bytes) -> tuple[Image.Image, bytes]:
        image = open_file(data)
        image.draft(None, (max(1, image.width // shrink), max(1, image.height // shrink)))
        image.load()
        return image, data

    with suppress(OSError):
        return load(data)
    return load(mended(data))


def upright(image: Image.Image, exif_orientation: int) -> Image.Image:
    return image.transpose(_TURNS[exif_orientation]) if exif_orientation in _TURNS else image


@contextmanager
def explained(format: str | None) -> Iterator[None]:
    """Turn a codec's failure into an `IpganError`."""
    try:
        yield
    except IpganError:
        raise
    except Image.DecompressionBombError:
        raise _too_many_pixels("larger") from None
    except MemoryError:
        raise IpganError("There is not enough free memory to read the photo.") from None
    except Exception as error:  # The codecs raise a dozen unrelated types.
        kind = {"HEIF": "HEIC", "WEBP": "WebP", "MPO": "JPEG", None: "image"}.get(format, format)
        raise IpganError(
            f"The {kind} file is cut off or damaged; copy or export it again."
        ) from error


def _is_raw(image: TiffImagePlugin.TiffImageFile) -> bool:
    """DNG, NEF and their kin are TIFF files whose first picture is only a thumbnail."""
    tags = image.tag_v2
    return ExifTags.Base.DNGVersion in tags or tags.get(ExifTags.Base.NewSubfileType) == 1


def _too_many_pixels(actual: str) -> IpganError:
    return IpganError(
        f"The limit is {MAX_PIXELS // 10**6} megapixels and {MAX_SIDE} pixels a side, "
        f"and the photo is {actual}."
    )


def _reader(head: bytes) -> type[ImageFile.ImageFile] | None:
    """Only these codecs ever see a user's bytes; Pillow's others include one that runs programs."""
    if head.startswith(b"\xff\xd8"):
        return JpegImagePlugin.JpegImageFile  # Reads the main picture of a multi-picture file.
    if head.startswith(b"\x89PNG"):
        return PngImagePlugin.PngImageFile
    if head.startswith(b"RIFF") and head[8:12] == b"WEBP":
        return WebPImagePlugin.WebPImageFile
    if head[4:8] == b"ftyp":
        brands = {head[at : at + 4] for at in range(8, min(head[3], len(head)), 4)}
        if brands & {b"avif", b"avis"}:
            return AvifImagePlugin.AvifImageFile
        if brands & {b"heic", b"heix", b"heim", b"heis", b"hevc", b"mif1", b"msf1"}:
            return HeifImageFile
    if head.startswith(tuple(TiffImagePlugin.PREFIXES)):
        return TiffImagePlugin.TiffImageFile
    if head.startswith(b"BM"):
        return BmpImagePlugin.BmpImageFile
    if head.startswith(b"GIF8"):
        return GifImagePlugin.GifImageFile
    return None
