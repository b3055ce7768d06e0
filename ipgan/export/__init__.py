"""Pictures to files, with nothing of the photo's metadata; and stickers."""

from __future__ import annotations

import io
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PIL import Image, ImageFilter

from ..errors import IpganError
from ..io.files import AnyPath, write_bytes
from ..io.formats import DPI, PRINT_DPI, PRINT_FORMATS, check_format
from .saved_settings import dump_settings, load_settings

if TYPE_CHECKING:
    from ..caricature import Caricature

__all__ = ["dump_settings", "encode", "load_settings", "save", "sticker"]

_OPTIONS: dict[str, dict[str, Any]] = {
    "png": {"compress_level": 2},
    "jpeg": {"quality": 95, "subsampling": 0},
    "webp": {"quality": 95, "method": 2},
    # Pillow keeps a PDF's picture as a JPEG. With no dates, the same picture gives the same file.
    "pdf": {"quality": 95, "creationDate": None, "modDate": None},
}
_LONGEST_SIDE = {"jpeg": 65_500, "pdf": 65_500, "webp": 16_383}
# WebP has no field for a resolution, so it goes where layout programs look next.
_XMP_DPI = (
    '<x:xmpmeta xmlns:x="adobe:ns:meta/">'
    '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
    '<rdf:Description rdf:about="" xmlns:tiff="http://ns.adobe.com/tiff/1.0/" '
    'tiff:XResolution="{0}/1" tiff:YResolution="{0}/1" tiff:ResolutionUnit="2"/>'
    "</rdf:RDF></x:xmpmeta>"
)
_BORDER = 0.025
"""The width of a sticker's border, as a share of its side."""


def encode(image: Image.Image, format: str = "png", dpi: int | None = None) -> bytes:
    """`image` as a PNG, JPEG, WebP or PDF file that holds its pixels and, if given, a resolution.

    A PDF is one white page that the picture fills, at 300 dpi unless another is given.
    """
    format = check_format(format, PRINT_FORMATS)
    if format == "pdf":
        image, dpi = on_white(image), PRINT_DPI if dpi is None else dpi
    if format == "jpeg" and image.has_transparency_data:
        raise IpganError("JPEG cannot hold a transparent backdrop; use PNG or WebP.")
    if format in _LONGEST_SIDE and max(image.size) > _LONGEST_SIDE[format]:
        raise IpganError(f"{format} holds at most {_LONGEST_SIDE[format]} pixels a side; use PNG.")
    options = dict(_OPTIONS[format])
    if dpi is not None:
        dpi = int(DPI.check("dpi", dpi))
        options |= (
            {"xmp": _XMP_DPI.format(dpi).encode()} if format == "webp" else {"dpi": (dpi, dpi)}
        )
    if image.info:
        image = image.convert("RGBA" if image.has_transparency_data else "RGB")
        image.info = {}
    file = io.BytesIO()
    image.save(file, format, **options)
    return file.getvalue()


def save(
    image: Image.Image, path: AnyPath, dpi: int | None = None, overwrite: bool = False
) -> Path:
    """Write `image` atomically, in the format that the path's ending names."""
    return write_bytes(path, encode(image, Path(path).suffix, dpi), overwrite)


def on_white(image: Image.Image) -> Image.Image:
    """`image` as RGB, as it would look on paper."""
    paper = Image.new("RGB", image.size, "white")
    image = image.convert("RGBA") if image.has_transparency_data else image
    paper.paste(image, mask=image if image.mode == "RGBA" else None)
    return paper


def sticker(result: Caricature) -> Image.Image:
    """The figure with a smooth white border, as RGBA. Draw `result` on a transparent backdrop."""
    if result.image.mode != "RGBA":
        raise IpganError("A sticker needs a caricature drawn with backdrop='transparent'.")
    side = result.image.width
    margin = round(1.6 * _BORDER * side)
    figure = Image.new("RGBA", (side, side), (255, 255, 255, 0))
    inner = result.image.resize((side - 2 * margin,) * 2, Image.Resampling.LANCZOS)
    figure.paste(inner, (margin, margin))
    return bordered(figure)


def bordered(figure: Image.Image) -> Image.Image:
    """The RGBA `figure`, with a smooth white border round all that is opaque in it."""
    side = figure.width
    # A blurred silhouette falls to a tenth at 1.28 sigma from its edge. Cutting there grows it
    # evenly, rounds its corners and closes small gaps.
    solid = figure.getchannel("A").point(lambda value: 255 * (value > 96))
    sigma = _BORDER * side / 1.28
    field = solid.filter(ImageFilter.GaussianBlur(sigma))
    per_pixel = max(45 / sigma, 2)
    outline = field.point(lambda value: 255 * min(max((value - 26) / per_pixel + 0.5, 0), 1))
    backing = Image.new("RGBA", figure.size, "white")
    backing.putalpha(outline)
    return Image.alpha_composite(backing, figure)
