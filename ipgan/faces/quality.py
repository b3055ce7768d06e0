"""Says when a photo shows too little of a face to draw it well."""

from __future__ import annotations

import numpy as np
from scipy import ndimage

from ..images import Photo
from .face import Face

SMALL = "The face is small in this photo, so its details are a guess; a closer photo draws better."
BLURRED = "The face is blurred, so its details are a guess; a sharper photo draws better."
CUT_OFF = "The photo cuts off the head, so part of it is a guess; a wider photo draws better."

_LEAST_SIZE = 64
"""Of the face's box, in pixels."""
_LEAST_SHARPNESS = 0.21
_HEAD_MARGINS = (-0.03, 0.12, -0.03, -0.03)
"""How far a head reaches past each side of its face's box, at least, as a share of the box."""
_SIDE = 96


def photo_warnings(photo: Photo, face: Face) -> tuple[str, ...]:
    """A sentence for each thing that will make the picture worse."""
    left, top, right, bottom = face.box
    room = np.array([left, top, photo.size[0] - right, photo.size[1] - bottom]) / face.size
    small = face.size < _LEAST_SIZE
    found = {
        SMALL: small,
        BLURRED: not small and sharpness(photo, face) < _LEAST_SHARPNESS,
        CUT_OFF: (room < _HEAD_MARGINS).any(),
    }
    return tuple(sentence for sentence, applies in found.items() if applies)


def sharpness(photo: Photo, face: Face) -> float:
    """The face's fine detail over its coarse detail, which owes nothing to its tone or light."""
    image = photo.scaled(_SIDE / face.size)
    box = np.clip(np.reshape(face.box, (2, 2)) * image.width / photo.size[0], 0, image.size)
    left, top, right, bottom = box.ravel().tolist()
    crop = image.resize((_SIDE, _SIDE), box=(left, top, right, bottom)).convert("L")
    middle = np.log(np.asarray(crop, np.float32) + 20)[12:-12, 12:-12]
    fine, coarse = (
        np.std(ndimage.gaussian_filter(middle, sigma) - ndimage.gaussian_filter(middle, 2 * sigma))
        for sigma in (0.6, 3.0)
    )
    return float(fine / (coarse + 1e-6))
