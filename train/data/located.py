"""Pictures with the five points that align them, from plain folders."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from tqdm import tqdm

from ipgan.errors import IpganError, NoFaceError
from ipgan.faces import Face, Finder
from ipgan.geometry.alignment import Frame, Points
from ipgan.images import Photo, open_photo
from ipgan.io.files import read_bytes
from ipgan.limits import MAX_BYTES

from .folders import LeftOut, Source

Locator = Callable[[Source, Photo], Points]
"""Gives a face's points in the photo's pixels, or raises `IpganError` to leave the file out."""


@dataclass(frozen=True)
class Located:
    source: Source
    photo: Photo
    points: Points


def locate_all(
    sources: Iterable[Source], locator: Locator, left_out: LeftOut, label: str
) -> Iterator[Located]:
    """Open and locate each source in turn. Failures and exact copies go to `left_out`."""
    seen: dict[bytes, Path] = {}
    for source in tqdm(sources, label, unit="file", disable=None):
        try:
            content = read_bytes(source.path, MAX_BYTES, "picture")
            digest = hashlib.sha256(content).digest()
            if digest in seen:  # It could land on both sides of the split.
                raise IpganError(f"It is a copy of {seen[digest]}.")
            photo = open_photo(content)
            points = locator(source, photo)
        except IpganError as error:
            left_out[str(source.path)] = str(error)
        else:
            seen[digest] = source.path
            yield Located(source, photo, points)


def largest_face(finder: Finder, photo: Photo) -> Face:
    faces = finder.largest(photo) or next((found for found in finder.passes(photo) if found), [])
    if not faces:
        raise NoFaceError("No face was found in it.")
    return faces[0]


def by_finder(finder: Finder) -> Locator:
    return lambda _source, photo: np.array(largest_face(finder, photo).five)


def template(size: int) -> Points:
    """The five points of a crop in the papers' frame, in its pixels."""
    return (np.array(Frame.of_papers().five) + 1) * size / 2


def as_aligned(_source: Source, photo: Photo) -> Points:
    """For pictures that are already crops in the papers' frame."""
    width, height = photo.size
    if width != height:
        raise IpganError(f"An aligned crop is square, and this is {width}×{height}.")
    return template(width)
