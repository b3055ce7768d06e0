"""The margin round a page's picture."""

from __future__ import annotations

from PIL import Image, ImageOps

from ..text.labels import INK
from ..vector.sheet import Sheet, rounded_box

_CORNER, _KEYLINE = 0.022, 0.0016
"""As shares of the picture's shorter side."""


def mounted(picture: Image.Image, border: int, clear: bool) -> Image.Image:
    """RGBA `picture` within `border` pixels of white and a fine line, or of nothing if `clear`."""
    if clear or not border:
        return ImageOps.expand(picture, border)
    side, middle = min(picture.size), complex(*picture.size) / 2
    line = max(1, round(_KEYLINE * side))
    outline = rounded_box(middle, middle - (line + 1) * (1 + 1j), _CORNER * side)
    window = Sheet(*picture.size)
    window.shapes([outline], "white")
    picture.putalpha(window.image().getchannel("A"))
    window.shapes([outline], INK, line, INK)
    page = Image.new("RGB", (picture.width + 2 * border, picture.height + 2 * border), "white")
    for layer in (window.image(), picture):
        page.paste(layer, (border, border), layer)
    return page
