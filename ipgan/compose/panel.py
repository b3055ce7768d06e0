"""A rectangle of figures on one backdrop, with their names, bubbles and caption."""

from __future__ import annotations

from collections.abc import Sequence

from PIL import Image, ImageChops

from ..errors import IpganError
from ..text import labels
from ..text.fitting import fit
from ..text.fonts import Text, typeset
from ..vector.sheet import Sheet, oval
from .arrangement import MEDALLION_DROP, Arrangement, arrange
from .backdrop import accent, backdrop
from .cutout import Box, Cutout

_PADDING = 0.04
"""Between the panel's edge and all that is in it, as a share of its shorter side."""
_RIBBON, _TALL_RIBBON = 0.155, 0.215
"""A ribbon's height for one line and for more, as shares of that side."""
_SMALLEST_LINE = 0.062
"""A caption whose letters would be smaller than this share on one line gets the tall ribbon."""
_RING = 0.035
"""The width of the ring round a medallion, in faces."""


class Panel:
    """The first figure's settings give the backdrop, the caption and the font."""

    def __init__(self, figures: Sequence[Cutout], size: tuple[int, int]) -> None:
        self.figures, self.size = figures, size
        look = figures[0].settings
        if len(figures) > 1 and look.backdrop == "original":
            raise IpganError("A group shares one backdrop; use the style's, a colour or none.")

        def text(words: str) -> Text | None:
            return typeset(words, look.font) if words else None

        self._caption = text(look.caption)
        self._names = [text(figure.settings.name) for figure in figures]
        self._bubbles = [text(figure.settings.bubble) for figure in figures]
        if len(figures) == 1 and not self._caption:
            self._caption, self._names = self._names[0], [None]

        (width, height), side = size, min(size)
        pad, tall = _PADDING * side, 0.0
        if self._caption:
            line = fit(self._caption, 0.7 * width, 0.085 * side)
            short = len(line.lines) == 1 and line.size > _SMALLEST_LINE * side
            tall = side * (_RIBBON if short else _TALL_RIBBON)
        self._ribbon = Box(pad, height - 0.6 * pad - tall, width - pad, height - 0.6 * pad)
        stage = Box(pad, pad, width - pad, self._ribbon.top - 0.3 * pad)
        self.arrangement: Arrangement = arrange(figures, stage, height, any(self._names))

    def draw(self) -> Image.Image:
        """RGBA, which is opaque unless the backdrop is transparent."""
        scale, places = self.arrangement.scale, self.arrangement.places
        if len(self.figures) == 1:
            image, colour = alone(self.figures[0], places[0].eyes, scale, self.size)
        else:
            image = backdrop(self.figures[0], self.size)
            colour = accent(image)
            for figure, place in zip(self.figures, places, strict=True):
                if self.arrangement.medallion:
                    _medallion(image, figure, place.eyes, self.arrangement, colour)
                else:
                    _stand(image, figure, place.eyes, scale)
        for place, name, said in zip(places, self._names, self._bubbles, strict=True):
            if name:
                size = place.name.size
                lay_centred(image, labels.tag(name, size.real, size.imag, colour), place.name)
            if said:
                box = place.bubble
                bubble, middle = labels.bubble(said, box.size, place.tip - box.centre)
                lay(image, bubble, box.centre - middle)
        if self._caption:
            size = self._ribbon.size
            ribbon = labels.ribbon(self._caption, size.real, size.imag, colour)
            lay_centred(image, ribbon, self._ribbon)
        return image


def alone(
    figure: Cutout, eyes: complex, scale: float, size: tuple[int, int]
) -> tuple[Image.Image, str]:
    """One figure on its backdrop, which may be its own photo; and the colour for its labels."""
    setting = figure.settings.backdrop
    if setting == "original" or (setting == "style" and figure.settings.strength < 1):
        image = figure.picture(eyes, scale, Box(0, 0, *size), setting)[0].convert("RGBA")
        return image, accent(image)
    image = backdrop(figure, size)
    colour = accent(image)
    _stand(image, figure, eyes, scale)
    return image, colour


def lay(image: Image.Image, layer: Image.Image, corner: complex) -> None:
    image.alpha_composite(layer, (round(corner.real), round(corner.imag)))


def lay_centred(image: Image.Image, layer: Image.Image, box: Box) -> None:
    lay(image, layer, box.centre - complex(*layer.size) / 2)


def _stand(image: Image.Image, figure: Cutout, eyes: complex, scale: float) -> None:
    lay(image, *figure.layer(eyes, scale, Box(0, 0, *image.size)))


def _medallion(
    image: Image.Image, figure: Cutout, eyes: complex, arrangement: Arrangement, colour: str
) -> None:
    """A bust in a disc, out of which the top of the head rises."""
    scale, radius = arrangement.scale, arrangement.medallion
    centre, ring = eyes + 1j * MEDALLION_DROP * scale, _RING * scale
    middle = (radius + 2 * ring) * (1 + 1j)
    view = Box(-middle.real, 0, middle.real, 0).placed(centre)
    layer, corner = figure.layer(eyes, scale, view._replace(top=0, bottom=centre.imag + radius))

    disc = Sheet(2 * middle.real, 2 * middle.imag)
    disc.shapes([oval(middle, (radius - 1) * (1 + 1j))], labels.CREAM, ring, colour)
    lay(image, disc.image(), centre - middle)
    window = Sheet(*layer.size)
    window.shapes([oval(centre - corner, radius * (1 + 1j))], "white")
    mask = window.image().getchannel("A")
    mask.paste(255, (0, 0, mask.width, round((centre - corner).imag)))
    layer.putalpha(ImageChops.multiply(layer.getchannel("A"), mask))
    lay(image, layer, corner)
