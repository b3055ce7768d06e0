"""The MTCNN cascade, with each face stood upright before its landmarks are read."""

from __future__ import annotations

import cmath
import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ..images import Photo
from .face import Face
from .networks import Floats, Network
from .windows import GREY, Windows

_CELL = 12
"""The first network's window, in pixels. It moves in steps of two."""
_MARGIN = 4
_STEP = math.sqrt(2)
_TURNS = (0, 90, 270, 180, 45, 315)
_THRESHOLDS = (0.4, 0.0, 2.0)
"""The logit that a candidate needs at each stage."""


class MtcnnFinder:
    def __init__(self) -> None:
        self._propose = Network("pnet", (2, 0, 0))
        self._refine = Network("rnet", (3, 3, 0))
        self._output = Network("onet", (3, 3, 2, 0))

    def largest(self, photo: Photo) -> list[Face]:
        big, _ = _sizes(photo)
        faces = self._search(photo, big, 0)
        return _ranked([face for face in faces if face.size >= big[-1] * _STEP])

    def passes(self, photo: Photo) -> Iterator[list[Face]]:
        big, small = _sizes(photo)
        for degrees in _TURNS:
            faces = self._search(photo, big, degrees)
            extra = self._search(photo, small, degrees)
            yield _ranked(faces + [f for f in extra if not any(_same(f, g) for g in faces)])

    def _search(self, photo: Photo, sizes: list[float], degrees: float) -> list[Face]:
        if not sizes:
            return []
        windows = self._proposals(photo, sizes, degrees)
        if len(windows):
            logits, offsets = self._refine(_levelled(windows.cut(photo, 24)))
            keep = logits > _THRESHOLDS[1]
            windows = windows[keep].moved(offsets[keep])
            windows = windows[windows.best(logits[keep], 0.5, 600)]
        for threshold in (-1.0, 0.0, _THRESHOLDS[2]):
            if not len(windows):
                return []
            logits, offsets = self._output(_levelled(windows.cut(photo, 48)))
            at = offsets[:, 4:9] - 0.5 + 1j * (offsets[:, 9:] - 0.5)
            five = windows.centre[:, None] + windows.side[:, None] * at
            windows = windows.moved(offsets).turned(_roll(at))
            keep = windows.best(logits, 0.6, 600, nested=True)
            keep = keep[logits[keep] > threshold]
            windows, five, logits = windows[keep], five[keep], logits[keep]
        return [
            _face(*each) for each in zip(windows.centre, windows.side, five, logits, strict=True)
        ]

    def _proposals(self, photo: Photo, sizes: list[float], degrees: float) -> Windows:
        turn = cmath.rect(1, math.radians(degrees))
        middle = complex(*photo.size) / 2
        found, scores = Windows(np.empty(0, complex), np.empty(0, complex)), np.empty(0, np.float32)
        for size in sizes:
            zoom = _CELL / size
            shape = tuple(max(1, round(side * zoom)) for side in photo.size)
            level = photo.scaled(2 * zoom).resize(shape, Image.Resampling.BILINEAR)
            level = level.rotate(degrees, Image.Resampling.BILINEAR, expand=True, fillcolor=GREY)
            pixels = np.asarray(level, np.float32) / 127.5 - 1
            pad = [max(_MARGIN, (_CELL + 1 - n) // 2) for n in pixels.shape[:2]]
            pixels = np.pad(pixels, ((pad[0],) * 2, (pad[1],) * 2, (0, 0)))
            logits, offsets = self._propose(pixels[None])
            rows, columns = np.nonzero(logits[0] > _THRESHOLDS[0])
            at = 2 * columns + 2j * rows + _CELL * (0.5 + 0.5j) - complex(*pixels.shape[1::-1]) / 2
            windows = Windows(middle + at * turn / zoom, np.full(len(at), size * turn))
            keep = windows.best(logits[0, rows, columns], 0.5, 1000)
            found += windows[keep].moved(offsets[0, rows[keep], columns[keep]])
            scores = np.append(scores, logits[0, rows[keep], columns[keep]])
        return found[found.best(scores, 0.7, 2000)]


def _sizes(photo: Photo) -> tuple[list[float], list[float]]:
    """The face sizes that the quick search tries, and those that only the full one does."""
    short, long = sorted(photo.size)
    smallest = max(min(16, short / 3), long / 100, 6)
    sizes = [size for n in range(20) if (size := 1.2 * short / _STEP**n) >= smallest]
    return sizes[:8], sizes[8:]


def _levelled(crops: NDArray[np.uint8]) -> Floats:
    return crops.astype(np.float32) / 127.5 - 1


def _roll(five: NDArray) -> NDArray:
    across = five[:, 1] - five[:, 0] + five[:, 4] - five[:, 3]
    down = five[:, 3] - five[:, 0] + five[:, 4] - five[:, 1]
    return np.exp(1j * np.angle(across - 1j * down))


def _face(centre: complex, side: complex, five: NDArray, logit: float) -> Face:
    x, y, half = float(centre.real), float(centre.imag), float(abs(side)) / 2
    return Face(
        (x - half, y - half, x + half, y + half),
        tuple((point.real, point.imag) for point in five.tolist()),
        1 / (1 + math.exp(-logit)),
    )


def _same(a: Face, b: Face) -> bool:
    (x, y), (left, top, right, bottom) = a.five[2], b.box
    return left < x < right and top < y < bottom


def _ranked(faces: list[Face]) -> list[Face]:
    return sorted(faces, key=lambda face: -face.size)
