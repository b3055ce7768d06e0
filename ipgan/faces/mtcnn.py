"""The MTCNN cascade, with levelled contrast and each face stood upright before it is judged."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..errors import IpganError
from ..images import Photo
from ..limits import MAX_FACES
from .face import Face
from .networks import Floats, Network
from .pyramid import face_sizes, proposals
from .windows import Windows

_TURNS = (90, 180, 270)
_OTHER_TURNS = np.exp(2j * np.pi * np.arange(1, 6) / 6)

# The logits that a candidate needs to go on from each network, and to skip being tried other
# ways up.
_PROPOSED, _REFINED, _PLAUSIBLE, _SURE = -0.2, -0.5, -0.5, 5.5
# The logit that makes a face. The more places a search looks in, the more it must ask.
_FACE, _SMALL_FACE, _TURNED_FACE = 2.0, 3.0, 4.0
_SETTLED = 0.98
"""Later searches skip the place of a face with this score."""


@dataclass(frozen=True)
class _Readings:
    """What the last network says of N windows, each moved onto its face and turned with it."""

    windows: Windows
    five: NDArray[np.complex128]
    logits: Floats

    def __getitem__(self, index: NDArray) -> _Readings:
        return _Readings(self.windows[index], self.five[index], self.logits[index])

    def best(self, threshold: float) -> _Readings:
        keep = self.windows.best(self.logits, 0.7, 2 * MAX_FACES, nested=True)
        return self[keep[self.logits[keep] > threshold]]


class MtcnnFinder:
    def __init__(self) -> None:
        self._propose = Network("pnet", (2, 0, 0))
        self._refine = Network("rnet", (3, 3, 0))
        self._output = Network("onet", (3, 3, 2, 0))

    def largest(self, photo: Photo) -> list[Face]:
        huge, large, _ = face_sizes(photo)
        faces: list[Face] = []
        for sizes in filter(None, (huge, large)):
            faces = self._search(photo, sizes, (0,), _FACE, faces)
            # Only these are sure to be larger than any that a finer search would add.
            if ahead := [face for face in faces if face.size >= sizes[-1]]:
                if sizes is huge and ahead[0].score > _SETTLED:
                    return _ranked(ahead)  # A plain portrait: no turned face will be larger.
                bigger = [s for s in huge + large if s > 0.8 * max(face.size for face in ahead)]
                return _ranked(self._search(photo, bigger, _TURNS, _TURNED_FACE, ahead))
        return []

    def passes(self, photo: Photo) -> Iterator[list[Face]]:
        huge, large, small = face_sizes(photo)
        big = huge + large
        faces = self._search(photo, huge, (0,), _FACE)
        faces = self._search(photo, large, (0,), _FACE, faces)
        faces = self._search(photo, big, _TURNS, _TURNED_FACE, faces)
        faces = self._search(photo, small, (0,), _SMALL_FACE, faces)
        # Seeking small faces every way up is the dear part, so it waits for a sign of need.
        if faces and all(map(_upright, faces)):
            yield _ranked(faces)
        faces = self._search(photo, small, _TURNS, _TURNED_FACE, faces)
        yield _ranked(faces)
        yield _ranked(self._search(photo, big, (0, 45, 315), _SMALL_FACE, leniency=1.5))

    def _search(
        self,
        photo: Photo,
        sizes: list[float],
        turns: tuple[int, ...],
        threshold: float,
        known: Sequence[Face] = (),
        leniency: float = 0.0,
    ) -> list[Face]:
        """`known`, and the faces of about these `sizes` in the photo turned by `turns` degrees."""
        windows = proposals(self._propose, photo, sizes, turns, _PROPOSED - leniency)
        for face in known:
            if face.score > _SETTLED:
                windows = windows[np.abs(windows.centre - _middle(face)) > 0.45 * face.size]
        logits, offsets = self._refine(_levelled(windows.cut(photo, 24)))
        keep = logits > _REFINED - leniency
        windows = windows[keep].moved(offsets[keep])
        windows = windows[windows.best(logits[keep], 0.5, 4 * MAX_FACES)]
        found = self._read(photo, windows).best(_PLAUSIBLE)
        found = self._read(photo, found.windows).best(_PLAUSIBLE - 1)
        # A face that is sideways or upside down often passes for a poor upright one.
        unsure = found.windows[found.logits < _SURE]
        others = Windows(
            unsure.centre.repeat(len(_OTHER_TURNS)), np.outer(unsure.side, _OTHER_TURNS).ravel()
        )
        for _ in range(2):
            turned = self._read(photo, others)
            others = turned.windows[turned.logits > _PLAUSIBLE]
        windows = found.windows[found.logits > _PLAUSIBLE] + others
        found = self._read(photo, windows, mirrored=True).best(threshold)
        faces = map(_face, found.windows.centre, found.windows.side, found.five, found.logits)
        return _merged(list(known), faces)

    def _read(self, photo: Photo, windows: Windows, mirrored: bool = False) -> _Readings:
        if not len(windows):
            return _Readings(windows, np.empty((0, 5), complex), np.empty(0, np.float32))
        crops = _levelled(windows.cut(photo, 48))
        logits, outputs = self._output(crops)
        if mirrored:
            other_logits, other = self._output(crops[:, :, ::-1].copy())
            other = other[:, [2, 1, 0, 3, 5, 4, 6, 8, 7, 10, 9, 11, 13, 12]]
            other[:, [0, 2]] *= -1
            other[:, 4:9] = 1 - other[:, 4:9]
            logits, outputs = (logits + other_logits) / 2, (outputs + other) / 2
        at = outputs[:, 4:9] - 0.5 + 1j * (outputs[:, 9:] - 0.5)
        five = windows.centre[:, None] + windows.side[:, None] * at
        return _Readings(windows.moved(outputs).turned(_roll(at)), five, logits)


def _levelled(crops: NDArray[np.uint8]) -> Floats:
    """Crops in [-1, 1], with dark and flat ones brought to the contrast of a well-lit face."""
    pixels = crops.astype(np.float32)
    edge = crops.shape[1] // 6
    middle = pixels[:, edge:-edge, edge:-edge, 1:2]
    mean, spread = middle.mean((1, 2), keepdims=True), middle.std((1, 2), keepdims=True)
    gain = np.clip(40 / (spread + 1), 1, 8)
    target = np.minimum(mean * gain, np.maximum(mean, 128))
    return np.clip((pixels * gain + (target - mean * gain)) / 127.5 - 1, -1, 1)


def _roll(five: NDArray) -> NDArray:
    """How far each face is turned in its window, as a unit complex number."""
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


def _upright(face: Face) -> bool:
    return abs(np.angle(_roll(np.dot([face.five], [1, 1j]))[0])) < math.pi / 4


def _merged(faces: list[Face], others: Iterable[Face]) -> list[Face]:
    """Add `others`. Of two finds in one place the earlier stays, unless the later is far surer."""
    for other in others:
        rivals = [face for face in faces if _same(face, other)]
        if all(1 - other.score < (1 - rival.score) / 5 for rival in rivals):
            faces = [face for face in faces if face not in rivals] + [other]
    return faces


def _middle(face: Face) -> complex:
    return complex(*np.mean(face.five, 0))


def _same(a: Face, b: Face) -> bool:
    """Boxes overlap where heads touch, so only one face lying on the other's features counts."""
    return math.dist(a.five[2], b.five[2]) < 0.38 * max(a.size, b.size)


def _ranked(faces: list[Face]) -> list[Face]:
    if len(faces) > MAX_FACES:
        raise IpganError(f"The photo holds more than the limit of {MAX_FACES} faces; crop it.")
    return sorted(faces, key=lambda face: -face.size)
