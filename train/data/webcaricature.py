"""Reads WebCaricature as it is distributed."""

from __future__ import annotations

import re
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image

from ipgan.errors import IpganError
from ipgan.geometry.alignment import Points
from ipgan.images import Photo
from ipgan.io.files import read_bytes

from .folders import LeftOut, Source, scan

IMAGES, POINTS = "OriginalImages", "FacialPoints"
_DOMAINS = {"P": "photos", "C": "caricatures"}
_FIVE = ([8, 9], [10, 11], [12], [14], [16])


def sources(root: Path, left_out: LeftOut) -> dict[str, list[Source]]:
    """The files of each domain."""
    if not ((root / IMAGES).is_dir() and (root / POINTS).is_dir()):
        raise IpganError(f"{root} does not hold WebCaricature's {IMAGES} and {POINTS} folders.")
    found: dict[str, list[Source]] = {domain: [] for domain in _DOMAINS.values()}
    for source in scan(root / IMAGES, left_out):
        if match := re.fullmatch(r"[^/]+/([PC])\d+\.\w+", source.name):
            found[_DOMAINS[match[1]]].append(source)
        else:
            left_out[str(source.path)] = "It is not named like Person/P00001.jpg or C00001.jpg."
    return found


def five_points(source: Source, photo: Photo) -> Points:
    """The eyes, nose and mouth corners, from the 17 points that come with an image."""
    path = source.path.parents[2] / POINTS / Path(source.name).with_suffix(".txt")
    try:
        words = read_bytes(path, 100_000, "points file").decode("utf-8-sig").split()
        points = np.array(words, float).reshape(17, 2)
    except ValueError:
        raise IpganError('Its points file is not 17 lines of "x y".') from None
    five = np.array([points[group].mean(0) for group in _FIVE])
    inside = (five.mean(0) >= 0).all() and (five.mean(0) <= photo.size).all()
    if not (inside and 4 < np.ptp(five, axis=0).max() < 2 * max(photo.size)):
        raise IpganError("Its points do not mark a face within it.")
    with Image.open(source.path) as image:
        if image.getexif().get(ExifTags.Base.Orientation, 1) in range(2, 9):
            raise IpganError("Its EXIF turns it, so its points could be meant either way.")
    return five
