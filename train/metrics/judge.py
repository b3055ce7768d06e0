"""dlib as the judge of faces. Nothing in `studio` or `ipgan` is trained against it."""

from __future__ import annotations

from functools import cache, cached_property
from typing import Any

import numpy as np
from PIL import Image

from ipgan.geometry.alignment import Alignment, Frame, Points
from ipgan.nets.landmarks import CROP_BOX, dlib_file, landmarks

_SEARCH_FACE = 110
"""The detector looks at a copy in which the face is about this wide; it finds 80 px and up."""


@cache
def _networks() -> tuple[Any, Any, Any]:
    path = dlib_file("dlib_face_recognition_resnet_model_v1.dat")
    import dlib

    return dlib, dlib.get_frontal_face_detector(), dlib.face_recognition_model_v1(path)


class DlibFace:
    """What dlib makes of the face in `image` whose five points should be near `five`, in pixels.

    `five` picks the face among others, and stands in for a box if the detector finds none.
    """

    def __init__(self, image: Image.Image, five: Points) -> None:
        _, detector, _ = _networks()
        expected = Alignment.fit(five, Frame.of_papers())
        corners = np.reshape(CROP_BOX, (2, 2)) / 128 - 1
        centre, half = (
            expected.to_photo(corners.mean(0)),
            abs(expected.axis) * np.ptp(corners[:, 0]) / 2,
        )
        scale = min(_SEARCH_FACE / (2 * half), 2048 / max(image.size))
        small = image.resize(
            [max(1, round(n * scale)) for n in image.size], Image.Resampling.BILINEAR
        )
        found = [(r.left(), r.top(), r.right(), r.bottom()) for r in detector(np.array(small), 0)]
        boxes = [
            b for b in np.divide(found, scale) if (b[:2] < centre).all() and (centre < b[2:]).all()
        ]
        box = boxes[0] if boxes else np.concatenate([centre - half, centre + half])
        self.detected = bool(boxes)
        self._pixels, self._box = np.array(image), tuple(round(float(edge)) for edge in box)

    @cached_property
    def points(self) -> Points:
        """The 68 landmarks, in pixels."""
        return landmarks(self._pixels, self._box)

    @cached_property
    def identity(self) -> Points:
        """The 128 numbers that dlib compares faces by, with Euclidean distance."""
        dlib, _, recogniser = _networks()
        parts = [dlib.point(int(x), int(y)) for x, y in self.points - 0.5]
        shape = dlib.full_object_detection(dlib.rectangle(*self._box), parts)
        return np.array(recogniser.compute_face_descriptor(self._pixels, shape))
