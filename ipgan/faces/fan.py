"""The `fan` finder: face-alignment's 68 landmarks on each face that MTCNN finds."""

from __future__ import annotations

import dataclasses
import threading
from collections.abc import Iterator

import numpy as np
import torch

from ..errors import IpganError
from ..geometry.alignment import Alignment, Frame, Points, five_of
from ..images import Photo
from .face import Face
from .mtcnn import MtcnnFinder

_FRAME = Frame.of_papers().widened(512, 1.25, 0.1)
_BOX = (156.0, 125.0, 356.0, 395.0)
"""Where a detector's box lies on a face that is aligned to `_FRAME`, in pixels."""


class FanFinder:
    """Needs the `fan` extra. The first use downloads the network from its author's site."""

    def __init__(self, device: torch.device | str = "cpu", depth: bool = False) -> None:
        try:
            import face_alignment
        except ImportError as error:
            raise IpganError(
                "The fan finder needs face-alignment: install the 'fan' extra, and libGL on Linux."
            ) from error
        try:
            self._network = face_alignment.FaceAlignment(
                face_alignment.LandmarksType["THREE_D" if depth else "TWO_D"],
                device=str(device),
                flip_input=False,
                face_detector="folder",
                compile=False,
            )
        except Exception as error:  # Its downloader and torch.load raise many types.
            raise IpganError(
                "The fan finder's weights could not be downloaded or read; "
                "its first use needs the internet."
            ) from error
        self._boxes = MtcnnFinder()
        self._lock = threading.Lock()

    def largest(self, photo: Photo) -> list[Face]:
        return [self._relabelled(photo, face) for face in self._boxes.largest(photo)]

    def passes(self, photo: Photo) -> Iterator[list[Face]]:
        for faces in self._boxes.passes(photo):
            yield [self._relabelled(photo, face) for face in faces]

    def landmarks(self, photo: Photo, face: Face) -> Points:
        """The 68 points of `face` in photo pixels: [68, 2], or [68, 3] with `depth`."""
        alignment = Alignment.fit(face.five, _FRAME)
        image = photo.scaled(_FRAME.size / alignment.span)
        crop = alignment.scaled(image.width / photo.size[0]).crop(image, _FRAME.size)
        with self._lock:
            (points,) = self._network.get_landmarks_from_image(np.array(crop), [np.array(_BOX)])
        flat = alignment.to_photo((points[:, :2] + 0.5) * 2 / _FRAME.size - 1)
        return np.hstack([flat, points[:, 2:] * alignment.span / _FRAME.size])

    def _relabelled(self, photo: Photo, face: Face) -> Face:
        five = five_of(self.landmarks(photo, face))
        if np.ptp(five, axis=0).max() < 0.1 * face.size:
            return face  # Points that collapse cannot align a crop.
        return dataclasses.replace(face, five=tuple(map(tuple, five.tolist())))
