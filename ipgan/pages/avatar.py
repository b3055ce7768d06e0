"""A round picture in which every face has the same size and eye line."""

from __future__ import annotations

from PIL import Image, ImageChops

from ..compose.cutout import Box, Cutout
from ..compose.panel import alone, lay_centred
from ..errors import IpganError
from ..text import labels
from ..text.fonts import typeset
from ..vector.sheet import Sheet, oval

EYE_LINE, FACE = 0.47, 0.33
"""The eyes' depth and a face's length, as shares of the side."""
_RING = 0.016
_RIBBON = Box(0.11, 0.82, 0.89, 0.98)


def draw_avatar(figure: Cutout) -> Image.Image:
    """RGBA of the `size` setting, with the name, or else the caption, on a ribbon."""
    settings = figure.settings
    if settings.bubble or (settings.name and settings.caption):
        raise IpganError("An avatar has room for a name or a caption, but for no more words.")
    text = [typeset(words, settings.font) for words in settings.words]
    side = max(settings.size, figure.portrait.model.frame.size)
    picture, colour = alone(figure, side * complex(0.5, EYE_LINE), FACE * side, (side, side))

    middle, ring = side * (0.5 + 0.5j), _RING * side
    disc, sheet = oval(middle, middle - (ring + 1) * (1 + 1j)), Sheet(side, side)
    sheet.shapes([disc], colour)
    picture.putalpha(ImageChops.multiply(picture.getchannel("A"), sheet.image().getchannel("A")))
    if settings.backdrop != "transparent":
        sheet.shapes([disc], colour, ring, colour)
        picture = Image.alpha_composite(sheet.image(), picture)
    # Clear pixels carry no colour, so that none of the room hides in the corners.
    image = Image.alpha_composite(Image.new("RGBA", picture.size), picture)
    if text:
        box = _RIBBON.placed(0, side)
        lay_centred(image, labels.ribbon(text[0], box.size.real, box.size.imag, colour), box)
    return image.resize((settings.size,) * 2, Image.Resampling.HAMMING)
