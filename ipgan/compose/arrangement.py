"""Finds the rows in which figures come out largest, with faces of one size and none covered.

Each figure has a cell of its own, so no head, name or bubble can lie on another's face. Constants
are in faces, as `cutout` measures them.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .cutout import Box, Cutout

MEDALLION_DROP = 0.38
"""How far below the eyes the middle of a medallion lies."""
_MEDALLION = 1.2
_NAME, _STANDING_NAME = 0.36, 0.54
"""The height of a name's tag. Whole figures have smaller faces, and so need more."""
_GAP, _WIDEST_GAP, _WIDEST_ROW_GAP = 0.1, 0.55, 0.5
_NECK, _CHEST, _TORSO = 0.34, 0.85, 1.75
"""How much of a bust shows under the chin: at least, where there is room, and at most."""
_MOST_HEADROOM = 1.6
"""Several busts that would leave more than this empty above them go into medallions."""
_BUBBLE, _WIDEST_BUBBLE, _BUBBLE_TAIL = 1.55 + 1.05j, 2.6, 0.2
_MOST_ROWS = 4
_ROW_GAIN = 1.06
"""People stand together unless another row makes them this much larger."""


@dataclass(frozen=True)
class Place:
    """Where one figure goes, in pixels."""

    eyes: complex
    name: Box
    bubble: Box
    tip: complex
    """Where the bubble's tail ends."""


@dataclass(frozen=True)
class Arrangement:
    scale: float
    """The pixels in one face."""
    places: tuple[Place, ...]
    medallion: float
    """The radius in pixels of the disc that holds each bust, or 0 if there are none."""


@dataclass(frozen=True)
class _Cell:
    """The room that a figure takes. The bottoms of a row's cells are level."""

    figure: Cutout
    box: Box
    beside: Box | None = None
    """Its bubble, unless that goes above the row."""

    @property
    def bubble_above(self) -> bool:
        return bool(self.figure.settings.bubble) and self.beside is None


def arrange(figures: Sequence[Cutout], stage: Box, floor: float, named: bool) -> Arrangement:
    """Lay `figures` out in reading order in the pixels `stage`, with room for names if `named`.

    Busts run on below the stage, to the picture's bottom at `floor`.
    """
    if all(figure.whole for figure in figures):
        room = 1.15 * _STANDING_NAME * named
        cells = [_Cell(f, f.box._replace(bottom=f.box.bottom + room)) for f in figures]
        return _placed(*_best(cells, stage, _MOST_ROWS), stage, _STANDING_NAME)

    names = _NAME * named
    bottom = max(figure.chin for figure in figures) + _NECK + 0.85 * names
    rows, scale = _best([_Cell(f, f.head._replace(bottom=bottom)) for f in figures], stage, 1)
    spare = stage.size.imag / scale - _height(rows[0])
    torso = bottom - min(figure.chin for figure in figures) + (floor - stage.bottom) / scale
    lift = float(np.clip(min(_CHEST + 0.25 * spare, _TORSO) - torso, 0, 0.6 * spare))
    if len(figures) == 1 or (spare - lift < _MOST_HEADROOM and torso < _TORSO):
        return _placed(rows, scale, stage, _NAME, lift=lift)

    radius = max(_MEDALLION, *(max(-f.head.left, f.head.right) for f in figures))
    bottom, half = MEDALLION_DROP + radius + 0.7 * names, radius + 0.04
    cells = [_Cell(f, Box(-half, min(f.box.top, -half), half, bottom)) for f in figures]
    return _placed(*_best(cells, stage, _MOST_ROWS), stage, 1.2 * _NAME, medallion=radius)


def _best(cells: list[_Cell], stage: Box, most_rows: int) -> tuple[list[list[_Cell]], float]:
    choices = [_rows(cells, count) for count in range(1, min(most_rows, len(cells)) + 1)]
    if len(cells) == 1 and cells[0].bubble_above:
        choices.append([[_bubble_beside(cells[0])]])

    def scale(rows: list[list[_Cell]]) -> float:
        height = sum(map(_height, rows)) + _GAP * (len(rows) - 1)
        return min(stage.size.real / max(map(_width, rows)), stage.size.imag / height)

    best = max(choices, key=lambda rows: scale(rows) / _ROW_GAIN ** len(rows))
    return best, scale(best)


def _rows(cells: list[_Cell], count: int) -> list[list[_Cell]]:
    """Rows as even as can be, with the longer ones in front."""
    short, longer = divmod(len(cells), count)
    ends = np.cumsum([0] + [short] * (count - longer) + [short + 1] * longer)
    return [cells[ends[row] : ends[row + 1]] for row in range(count)]


def _bubble_beside(cell: _Cell) -> _Cell:
    points, box = cell.figure.silhouette, cell.box
    top = box.top - 0.25
    bottom = top + _BUBBLE.imag
    left = float(points[points.imag < bottom].real.max()) + 0.08
    bubble = Box(left, top, left + _BUBBLE.real, bottom)
    return _Cell(cell.figure, box._replace(top=top, right=max(box.right, bubble.right)), bubble)


def _width(row: list[_Cell]) -> float:
    return sum(cell.box.size.real for cell in row) + _GAP * (len(row) - 1)


def _height(row: list[_Cell]) -> float:
    return max(c.box.size.imag for c in row) + _bubbles(row) * (_BUBBLE.imag + _BUBBLE_TAIL)


def _bubbles(row: list[_Cell]) -> bool:
    return any(cell.bubble_above for cell in row)


def _placed(
    rows: list[list[_Cell]],
    scale: float,
    stage: Box,
    name_height: float,
    lift: float | None = None,
    medallion: float = 0,
) -> Arrangement:
    """The rows are centred on the stage, unless they stand `lift` above its bottom."""
    room = stage.size / scale
    spare = room.imag - sum(map(_height, rows)) - _GAP * (len(rows) - 1)
    between = min(spare / (len(rows) + 1), _WIDEST_ROW_GAP)
    y = 0.58 * (spare - between * (len(rows) - 1)) if lift is None else spare - lift
    longest = max(rows, key=_width)
    gap = _GAP + min((room.real - _width(longest)) / (len(longest) + 1), _WIDEST_GAP)
    origin, places = complex(stage.left, stage.top), []
    for row in rows:
        top, y = y, y + _height(row)
        x = (room.real - _width(row) - (gap - _GAP) * (len(row) - 1)) / 2
        if row[0].beside:  # The person stays as near the middle as their bubble allows.
            x = float(np.clip(room.real / 2 + row[0].box.left, 0, 2 * x))
        for index, cell in enumerate(row):
            wide, eyes = cell.box.size.real, complex(x - cell.box.left, y - cell.box.bottom)
            half, low = min(eyes.real - x, x + wide - eyes.real) + gap / 3, y + (lift or 0) / 2
            name = Box(eyes.real - half, low - name_height, eyes.real + half, low)
            if cell.beside:
                bubble = cell.beside.placed(eyes)
                tip = complex(bubble.left + 0.22, bubble.bottom + _BUBBLE_TAIL)
            else:
                # It spreads over the next person on either side, unless they speak too.
                reach = [
                    0 if _bubbles(row[max(index + side, 0) : index + side + 1]) else 0.6
                    for side in (-1, 1)
                ]
                left, right = max(x - reach[0], 0), min(x + wide + reach[1], room.real)
                bubble = Box(max(left, right - _WIDEST_BUBBLE), top, right, top + _BUBBLE.imag)
                crown = eyes.imag + cell.figure.box.top
                tip = complex(eyes.real + 0.1, min(crown - 0.03, bubble.bottom + 3 * _BUBBLE_TAIL))
            name, bubble = name.placed(origin, scale), bubble.placed(origin, scale)
            places.append(Place(origin + scale * eyes, name, bubble, origin + scale * tip))
            x += wide + gap
        y += _GAP + between
    return Arrangement(scale, tuple(places), medallion * scale)
