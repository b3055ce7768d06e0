"""Tells a JPEG that lacks only its last bytes, and so can be drawn, from one that is cut off."""

from __future__ import annotations

import io
import re

from PIL import Image, ImageChops, JpegImagePlugin

_END_OF_IMAGE, _START_OF_SCAN = b"\xff\xd9", b"\xff\xda"
_MARKER = re.compile(rb"\xff[^\x00\x01\xd0-\xd8\xff]")
"""A marker that starts a segment or ends the file. Scan data holds none."""
_FILLER = bytes(range(255))
_FILLERS = _FILLER + b"".join(bytes([0xFF, 0xD0 + restart]) + _FILLER for restart in range(8))
"""Stands in for lost data, also where the decoder is waiting for any of the restart markers."""

_MOST_LOST = 0.01
"""The share of the picture, at its lower edge, that may be missing."""
_MOST_UNREFINED = 0.1
"""The same for a progressive file, where that part lacks only its last scan's fine detail."""
_BLOCK = 16
_COMPARED_SIDE = 2000


def mended(data: bytes) -> bytes:
    """`data` with the end marker that it lacks, or `EOFError` if it has lost real content."""
    data = data.rstrip(b"\0\xff")  # A download that stops may leave the rest of the file as zeros.
    image = JpegImagePlugin.JpegImageFile(io.BytesIO(data))
    progressive = "progressive" in image.info
    if _finished_coefficients(data, progressive) < 64 * len(image.getbands()):
        raise EOFError("whole scans are missing")
    if _lost_share(data) > (_MOST_UNREFINED if progressive else _MOST_LOST):
        raise EOFError("the last scan stops short")
    return data + _END_OF_IMAGE


def _finished_coefficients(data: bytes, progressive: bool) -> int:
    """How many of a block's 64 coefficients have a scan of their last bit, over all components."""
    finished: set[tuple[int, int]] = set()
    at = 0
    while (marker := _MARKER.search(data, at)) and marker[0] != _END_OF_IMAGE:
        start = marker.end()
        at = start + int.from_bytes(data[start : start + 2])
        if marker[0] == _START_OF_SCAN and start + 8 <= at <= len(data):
            first, last, bits = data[at - 3 : at] if progressive else (0, 63, 0)
            if bits & 0x0F == 0:
                components = data[start + 3 : at - 3 : 2]
                finished |= {(c, k) for c in components for k in range(first, last + 1)}
    return len(finished)


def _lost_share(data: bytes) -> float:
    """The share of the last scan from the first block that changes when data is made up for it."""
    changes = ImageChops.difference(_decoded(data), _decoded(data + _FILLERS))
    if not (box := changes.getbbox(alpha_only=False)):
        return 0
    (width, height), top = changes.size, box[1]
    row = min(_BLOCK, height - top)
    # Half a row is enough to meet the block, and stays clear of the next row.
    left, *_ = changes.crop((0, top, width, top + _BLOCK // 2)).getbbox(alpha_only=False) or box
    return (height - top - row * left / width) / height


def _decoded(data: bytes) -> Image.Image:
    image = JpegImagePlugin.JpegImageFile(io.BytesIO(data + _END_OF_IMAGE))
    image.draft(None, (_COMPARED_SIDE, _COMPARED_SIDE))
    image.load()
    return image
