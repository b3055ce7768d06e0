"""Labels a user's own photos and drawings, for `studio`."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import torch

from ipgan.errors import IpganError
from ipgan.faces import FanFinder, Finder
from ipgan.faces.mesh import find_mesh, rough_landmarks, window
from ipgan.faces.topology import LANDMARKS
from ipgan.geometry.alignment import Points
from ipgan.images import Photo

from ..studio.sources import Labelled
from .folders import LeftOut, Source, scan
from .located import Locator, largest_face, locate_all

_NOSE_TIP, _EARS = 30, [0, 16]


def by_mesh(finder: Finder) -> Locator:
    """The 68 points [68, 3] of the shipped face mesh, which needs no download."""

    def locate(_source: Source, photo: Photo) -> Points:
        landmarks = rough_landmarks(photo, largest_face(finder, photo))
        if landmarks is not None:
            image = photo.scaled(1)
            scale = image.width / photo.size[0]
            mesh, presence = find_mesh(image, window(landmarks.numpy() * scale))
            if presence > 0:
                return mesh[LANDMARKS].double().numpy() / scale
        raise IpganError("The face mesh found no usable landmarks in it.")

    return locate


def in_depth(finder: FanFinder) -> Locator:
    """face-alignment's 68 points [68, 3] in pixels, with depth growing away from the camera."""

    def locate(_source: Source, photo: Photo) -> Points:
        face = largest_face(finder, photo)
        points = finder.landmarks(photo, face)
        if not (np.isfinite(points).all() and np.ptp(points[:, :2], axis=0).min() > face.size / 10):
            raise IpganError("face-alignment found no usable landmarks in it.")
        if points[_NOSE_TIP, 2] > points[_EARS, 2].mean():
            points[:, 2] *= -1
        return points

    return locate


def label(folder: Path, locator: Locator, left_out: LeftOut) -> list[Labelled]:
    labelled = [
        Labelled(found.source.name, found.source.path, torch.from_numpy(found.points).float())
        for found in locate_all(scan(folder, left_out), locator, left_out, f"Labelling {folder}")
    ]
    if not labelled:
        raise IpganError(f"None of the pictures in {folder} could be used.")
    return labelled
