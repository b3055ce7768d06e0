"""Which of a photo's faces it is a photo of."""

from __future__ import annotations

import math
from collections.abc import Sequence

from .face import Face

_LEAST_SIZE = 1 / 3
"""A face smaller than this share of the largest is in the background."""
_CENTRED = 0.25
"""A face within this share of its size from the middle of the photo is a close-up."""


def subject(faces: Sequence[Face], size: tuple[int, int]) -> int:
    """The index of the subject among `faces`, which are largest first, in a photo of `size`.

    It is the largest face, unless the frame cuts that off and a whole one is nearer the middle.
    """
    if not faces or is_surely_subject(faces[0], size):
        return 0
    largest = faces[0]
    rivals = (
        index
        for index, face in enumerate(faces)
        if _is_whole(face, size)
        and face.size >= _LEAST_SIZE * largest.size
        and _off_centre(face, size) < _off_centre(largest, size)
    )
    return next(rivals, 0)


def is_surely_subject(largest: Face, size: tuple[int, int]) -> bool:
    """Whether the largest face is the subject whatever the others are, so they need no search."""
    left, top, right, bottom = largest.box
    distance = math.dist((left + right, top + bottom), size) / 2
    return _is_whole(largest, size) or distance < _CENTRED * largest.size


def _is_whole(face: Face, size: tuple[int, int]) -> bool:
    left, top, right, bottom = face.box
    return min(left, top, size[0] - right, size[1] - bottom) >= 0


def _off_centre(face: Face, size: tuple[int, int]) -> float:
    """0 in the middle of the photo, and 1 in the middle of an edge."""
    left, top, right, bottom = face.box
    return math.hypot((left + right) / size[0] - 1, (top + bottom) / size[1] - 1)
