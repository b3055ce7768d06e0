"""A ribbon, a name tag and a speech bubble, each as RGBA that fits the pixels it is given."""

from __future__ import annotations

import numpy as np
from PIL import Image, ImageColor

from ..vector.curves import through, unit
from ..vector.sheet import Sheet, oval, rounded_box
from .fitting import fit
from .fonts import Text

INK, CREAM = "#2b2024", "#fffaf0"
_TAIL = 0.62
"""How far a ribbon's tails reach past its face, in heights of the ribbon."""
_FACE, _DROP, _ARCH = 0.68, 0.14, 0.13
"""The shares of a ribbon's height that its face, the drop of its tails and its arch take."""
_STRIPS = 48


def ribbon(text: Text, width: float, height: float, colour: str) -> Image.Image:
    """An arched ribbon with folded tails, no wider than its words need."""
    face, tail, line = _FACE * height, _TAIL * min(height, width / 7.5), 0.016 * height
    block = fit(text, width - 2 * tail - 0.7 * face, 0.8 * face, 0.7 * face)
    inner = min(max(block.width + 1.1 * face, 2.6 * face), width - 2 * tail - 4 * line)
    sheet = Sheet(inner + 2 * tail + 4 * line, height)
    centre, drop = complex(sheet.width / 2, 1.5 * line + face / 2), 1j * _DROP * height
    edge, low, tuck = inner / 2, 0.5j * face, 0.5 * tail
    notched = np.array([-tuck - low, tail - low, 0.6 * tail, tail + low, -tuck + low]) + drop
    fold = np.array([low, low - tuck + drop, low - tuck])
    for points, depth in ((notched, 0.8), (fold, 0.5)):
        both = [centre + edge + points, centre - (edge + points).conj()]
        sheet.shapes(both, _darker(colour, depth), line, _darker(colour, 0.35))
    front = rounded_box(centre, edge + low, 0.04 * face)
    sheet.shapes([front], colour, line, _darker(colour, 0.35))
    image = sheet.image()
    block.draw(image, centre, CREAM)
    return _arched(image, _ARCH * height * min(1, sheet.width / (5 * height)))


def tag(text: Text, width: float, height: float, colour: str) -> Image.Image:
    """A name on a rounded label."""
    line = 0.05 * height
    block = fit(text, max(width - 0.8 * height, width / 2), 0.76 * height, 0.64 * height)
    sheet = Sheet(max(min(block.width + 0.9 * height, width), height), height)
    centre = complex(sheet.width, sheet.height) / 2
    half = centre - 1.2 * line * (1 + 1j)
    sheet.shapes([rounded_box(centre, half, half.imag)], CREAM, line, colour)
    image = sheet.image()
    block.draw(image, centre, colour)
    return image


def bubble(text: Text, size: complex, tip: complex) -> tuple[Image.Image, complex]:
    """A bubble within `size`, whose tail ends at `tip` from its middle; and that middle's pixel."""
    line = 0.02 * size.imag
    block = fit(text, 0.76 * size.real, 0.66 * size.imag, 0.32 * size.imag)
    half = complex(
        min(size.real / 2, max(0.6 * block.width + 0.1 * size.imag, 0.42 * size.imag)),
        min(size.imag / 2, max(0.66 * block.height + 0.1 * size.imag, 0.34 * size.imag)),
    )
    # A small bubble moves up to the speaker, so that its tail stays short.
    spare = size / 2 - half
    move = complex(np.clip(tip.real, -spare.real, spare.real), min(tip.imag, spare.imag))
    tip -= move
    middle = complex(max(half.real, abs(tip.real)), max(half.imag, abs(tip.imag)))
    middle += 3 * line * (1 + 1j)
    body = oval(0, half, 2.7)
    root = 0.8 * body[np.abs(body - tip * 0.7).argmin()]
    across = 0.13j * size.imag * unit(tip - root)
    bend = (root + tip) / 2 + 0.3 * across * (1 if tip.real < 0 else -1) * -1
    sides = [through([root + side * across, bend + 0.5 * side * across, tip]) for side in (1, -1)]
    sheet = Sheet(2 * middle.real, 2 * middle.imag)
    sheet.shapes([middle + body, middle + np.append(sides[0], sides[1][::-1])], "white", line, INK)
    image = sheet.image()
    block.draw(image, middle, INK)
    return image, middle - move


def _arched(image: Image.Image, sag: float) -> Image.Image:
    """`image` with its ends lowered by `sag` pixels."""
    edges = np.unique(np.linspace(0, image.width, _STRIPS + 1).round().astype(int)).tolist()
    drops = [sag * (2 * x / image.width - 1) ** 2 for x in edges]
    tall = image.height
    mesh = [
        ((a, 0, b, tall), (a, -first, a, tall - first, b, tall - last, b, -last))
        for a, b, first, last in zip(edges, edges[1:], drops, drops[1:], strict=False)
    ]
    return image.transform(image.size, Image.Transform.MESH, mesh, Image.Resampling.BICUBIC)


def _darker(colour: str, share: float) -> str:
    return "#{:02x}{:02x}{:02x}".format(*(round(c * share) for c in ImageColor.getrgb(colour)))
