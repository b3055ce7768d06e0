"""Reads which colours a file says that its numbers mean, wherever its format says so."""

from __future__ import annotations

import io
import struct
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import pillow_heif
from PIL import ExifTags, Image

from ..errors import IpganError
from .colour_spaces import D65, HLG, PQ, SRGB_CURVE, SRGB_PRIMARIES, ColourSpace, Primaries

# The code points of ITU-T H.273 (CICP). Other codes are unspecified or reserved, and count as sRGB.
_ILLUMINANT_C = (0.310, 0.316)
_P3 = (0.680, 0.320, 0.265, 0.690, 0.150, 0.060)
_BT601 = (*D65, 0.630, 0.340, 0.310, 0.595, 0.155, 0.070)
_PRIMARIES: dict[int, Primaries] = {
    4: (*_ILLUMINANT_C, 0.67, 0.33, 0.21, 0.71, 0.14, 0.08),
    5: (*D65, 0.64, 0.33, 0.29, 0.60, 0.15, 0.06),
    6: _BT601,
    7: _BT601,
    8: (*_ILLUMINANT_C, 0.681, 0.319, 0.243, 0.692, 0.145, 0.049),
    9: (*D65, 0.708, 0.292, 0.170, 0.797, 0.131, 0.046),
    10: (1 / 3, 1 / 3, 1, 0, 0, 1, 0, 0),
    11: (0.314, 0.351, *_P3),
    12: (*D65, *_P3),
    22: (*D65, 0.630, 0.340, 0.295, 0.605, 0.155, 0.077),
}
# The curves of SDR video are left out: stills that carry their codes are shown as sRGB.
_CURVES: dict[int, str | float] = {4: 2.2, 5: 2.8, 8: 1.0, 16: PQ, 18: HLG}
_UNREAD_CURVES = {9: "logarithmic", 10: "logarithmic", 17: "digital cinema"}

_ADOBE_RGB = ColourSpace((*D65, 0.64, 0.33, 0.21, 0.71, 0.15, 0.06), "a98-rgb")
_EXIF_SRGB, _EXIF_ADOBE_RGB = 1, 2
_PNG_SIGNATURE_BYTES = 8
_ICC_TAG_TABLE = 128


def declared_colours(image: Image.Image, data: bytes | None) -> ColourSpace | bytes | None:
    """A colour space, an ICC profile, or None for sRGB. `data` is the file, if there is one.

    Where a file says several things, the order is PNG's.
    """
    profile = image.info.get("icc_profile")
    if data and image.format == "PNG" and (chunk := _png_codes(data)):
        space = _coded(chunk)
    elif profile and isinstance(profile, bytes):
        space = _coded(_icc_codes(profile))
        if space.curve not in (PQ, HLG):  # An ICC curve cannot go beyond white.
            return profile
    elif codes := _heif_codes(image, data):
        space = _coded(codes)
    elif image.info.keys() & {"srgb", "gamma", "chromaticity"}:
        space = _png_space(image)
    else:
        space = _ADOBE_RGB if _is_adobe_rgb(image) else ColourSpace()
    return None if space == ColourSpace() else space


def _coded(codes: Sequence[int]) -> ColourSpace:
    """`codes` are primaries, curve, matrix and whether the range is full. Codecs undo matrices."""
    if len(codes) != 4:
        return ColourSpace()
    primaries, curve, _, full_range = codes
    if curve in _UNREAD_CURVES:
        raise IpganError(
            f"The photo has a {_UNREAD_CURVES[curve]} colour encoding; export it as sRGB."
        )
    return ColourSpace(
        _PRIMARIES.get(primaries, SRGB_PRIMARIES), _CURVES.get(curve, SRGB_CURVE), bool(full_range)
    )


def _png_codes(data: bytes) -> bytes:
    """The `cICP` chunk, which Pillow drops."""
    at = _PNG_SIGNATURE_BYTES
    while (kind := data[at + 4 : at + 8]) not in (b"cICP", b"IDAT", b""):
        at += 12 + int.from_bytes(data[at : at + 4])
    return data[at + 8 : at + 12] if kind == b"cICP" else b""


def _icc_codes(profile: bytes) -> bytes:
    """The `cicp` tag, by which a profile declares HDR. Pillow does not offer it."""
    count = int.from_bytes(profile[_ICC_TAG_TABLE : _ICC_TAG_TABLE + 4])
    for entry in range(_ICC_TAG_TABLE + 4, len(profile), 12)[:count]:
        if profile[entry : entry + 4] == b"cicp":
            at = int.from_bytes(profile[entry + 4 : entry + 8])
            return profile[at + 8 : at + 12]
    return b""


def _heif_codes(image: Image.Image, data: bytes | None) -> tuple[int, ...]:
    info = image.info
    if data and image.format == "AVIF":  # Pillow drops the codes. The container is HEIC's.
        with suppress(EOFError, OSError, RuntimeError, SyntaxError, ValueError):
            info = pillow_heif.open_heif(io.BytesIO(data)).info
    if not (nclx := info.get("nclx_profile")):
        return ()
    # The codec has widened the range already.
    return nclx["color_primaries"], nclx["transfer_characteristics"], 0, True


def _png_space(image: Image.Image) -> ColourSpace:
    """Many programs write a gamma of 1/2.2 and sRGB's primaries to mean sRGB."""
    if "srgb" in image.info:
        return ColourSpace()
    gamma, primaries = image.info.get("gamma", 0), image.info.get("chromaticity", ())
    plain = not _is_gamut(primaries) or np.allclose(primaries, SRGB_PRIMARIES, atol=0.002)
    return ColourSpace(
        SRGB_PRIMARIES if plain else primaries,
        1 / gamma if 0.1 <= gamma <= 10 and abs(gamma - 1 / 2.2) > 0.01 else SRGB_CURVE,
    )


def _is_gamut(primaries: Primaries) -> bool:
    """Whether white is a colour that lies inside the triangle of red, green and blue."""
    if len(primaries) != 8 or not 0 < primaries[1] < 1 - primaries[0]:
        return False
    white, *corners = np.reshape(primaries, (4, 2)) @ np.array([1, 1j])
    spokes = np.subtract(corners, white)
    turns = (spokes.conj() * np.roll(spokes, -1)).imag
    return bool((turns > 1e-4).all() or (turns < -1e-4).all())


def _is_adobe_rgb(image: Image.Image) -> bool:
    """Cameras mark it in EXIF alone, as DCF's "option file", R03."""
    with suppress(KeyError, SyntaxError, ValueError, struct.error):
        exif = image.getexif()
        space = exif.get_ifd(ExifTags.IFD.Exif).get(ExifTags.Base.ColorSpace)
        return space == _EXIF_ADOBE_RGB or (
            space != _EXIF_SRGB
            and exif.get_ifd(ExifTags.IFD.Interop).get(ExifTags.Interop.InteropIndex) == "R03"
        )
    return False
