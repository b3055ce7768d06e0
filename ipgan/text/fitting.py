"""Breaks a text into lines, and sets it as large as a space allows."""

from __future__ import annotations

import math
import re
import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache

from PIL import Image, ImageDraw

from .fonts import Text

_MEASURED_AT = 200
_LEADING = 1.08
_ASCENT, _DESCENT = 0.76, 0.2
"""A line takes at least this many ems above and below its baseline, whatever its letters."""
_GAIN = 1.12
"""Another line is taken only if it makes the letters this much larger."""
_WIDE = "\u3040-\u9fff\uf900-\ufaff"
_PIECES = re.compile(rf"[{_WIDE}][\u3001\u3002\uff01\uff0c\uff1f]* ?|[^ {_WIDE}]{{1,30}} ?")
"""A line may end after a word, a Chinese or Japanese character, or 30 letters with no space."""


@dataclass(frozen=True)
class Block:
    """Centred lines. Lengths are pixels."""

    text: Text
    lines: tuple[str, ...]
    size: float
    width: float
    height: float
    baseline: float
    """The first line's, from the top."""

    def draw(
        self, image: Image.Image, centre: complex, colour: str, stroke: float = 0, rim: str = ""
    ) -> None:
        """Write onto RGBA `image`, within an outline of `stroke` pixels in the colour `rim`."""
        font, top = self.text.at(self.size), centre.imag - self.height / 2 + self.baseline
        for ink, width in ((rim, stroke), (colour, 0)) if stroke else ((colour, 0),):
            mask = Image.new("L", image.size)
            for index, line in enumerate(self.lines):
                place = centre.real, top + index * _LEADING * self.size
                ImageDraw.Draw(mask).text(place, line, 255, font, "ms", stroke_width=width)
            layer = Image.new("RGBA", image.size, ink)
            layer.putalpha(mask)
            image.alpha_composite(layer)


def fit(
    text: Text, width: float, height: float, largest: float = math.inf, spaces: int = 1
) -> Block:
    """The largest setting of `text` within `width` and `height`, up to an em of `largest`.

    Outlined words need more `spaces` between them.
    """
    font = text.at(_MEASURED_AT)

    def block(lines: tuple[str, ...]) -> Block:
        lines = tuple(line.replace(" ", " " * spaces) for line in lines)
        boxes = [[side / _MEASURED_AT for side in font.getbbox(n, anchor="ms")] for n in lines]
        wide = 2 * max(0.1, *(max(-box[0], box[2]) for box in boxes))
        above, below = max(_ASCENT, -boxes[0][1]), max(_DESCENT, boxes[-1][3])
        tall = above + _LEADING * (len(lines) - 1) + below
        size = min(width / wide, height / tall, largest)
        return Block(text, lines, size, wide * size, tall * size, above * size)

    blocks = map(block, _breakings(text.words, cache(font.getlength)))
    return max(blocks, key=lambda each: each.size / _GAIN ** len(each.lines))


def _breakings(words: str, length: Callable[[str], float]) -> Iterator[tuple[str, ...]]:
    """For each number of lines, the breaking whose longest line is shortest."""
    paragraphs = [_PIECES.findall(paragraph) for paragraph in words.split("\n")]
    limit = max(1, *(sum(map(length, pieces)) for pieces in paragraphs)) + 1
    tightest = {}
    for step in range(70):
        lines = [n for pieces in paragraphs for n in _wrapped(pieces, length, limit * 0.97**step)]
        tightest[len(lines)] = tuple(lines)
    return iter(tightest.values())


def _wrapped(pieces: list[str], length: Callable[[str], float], limit: float) -> Iterator[str]:
    limit = max([limit, *map(length, pieces)])
    line, used = "", 0.0
    for piece in pieces:
        if used + length(piece) > limit and not unicodedata.category(piece[0]).startswith("M"):
            yield line.strip()
            line, used = "", 0.0
        line, used = line + piece, used + length(piece)
    yield line.strip()
