"""The photos that visitors are working on, kept decoded and encoded between redraws."""

from __future__ import annotations

import math
import threading
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image

from ..bundled import EXAMPLES
from ..caricaturist import Caricaturist
from ..errors import IpganError
from ..export.saved_settings import Document, fingerprint
from ..faces import Face, is_surely_subject, subject
from ..images import Photo, open_photo
from ..io.files import read_bytes
from ..limits import MAX_BYTES
from ..portrait import Memo, Portrait
from ..scene import draw_scene
from ..settings import Range
from .storage import Storage

_MAX_PHOTOS = 8
_MAX_PIXELS = 60_000_000
_EXAMPLE = Range(0, len(EXAMPLES) - 1, 1, "")


class CachedPhoto:
    """One photo. Nothing is worked out until it is asked for."""

    def __init__(self, artist: Caricaturist, path: Path) -> None:
        data = read_bytes(path, MAX_BYTES, "photo")
        self.photo, self.fingerprint = open_photo(data), fingerprint(data)
        self._artist = artist
        self._memo = Memo()

    @property
    def faces(self) -> list[Face]:
        return self._memo.get("faces", None, lambda: self._artist.find_faces(self.photo))

    @property
    def subject(self) -> int:
        """The number of the face to draw first. It raises if there is no face."""
        sure = is_surely_subject(self.portrait(0).face, self.photo.size)
        return 0 if sure else subject(self.faces, self.photo.size)

    def portrait(self, face: int | str, aside: bool = False) -> Portrait:
        """Thumbnails are drawn `aside`, where they do not push out the main picture's paint."""

        def prepare() -> Portrait | str:
            try:
                # Face 0 has a quick search of its own, and does not wait for the others.
                found = isinstance(face, int) and 0 < face < len(self.faces)
                return self._artist.prepare(self.photo, self.faces[int(face)] if found else face)
            except IpganError as error:
                return str(error)  # Kept too, as finding no face is the longest search.

        portrait = self._memo.get("aside" if aside else "portrait", face, prepare)
        if isinstance(portrait, str):
            raise IpganError(portrait)
        return portrait

    def reduced(self, side: int) -> Image.Image:
        """The whole photo, at most `side` pixels wide and high."""
        image = self.photo.scaled(side / max(self.photo.size)).copy()
        image.thumbnail((side, side))
        return image

    def scene(self, document: Document, side: int | None = None) -> Image.Image:
        """The whole-photo layout, at the photo's own size or at most `side` wide and high."""
        photo = self.photo
        if side:
            photo = self._memo.get("small", side, lambda: Photo(self.reduced(side)))
        scale = photo.size[0] / self.photo.size[0]
        faces = [
            Face(
                tuple(np.multiply(face.box, scale)),
                tuple(map(tuple, np.multiply(face.five, scale))),
                face.score,
            )
            for face in self.faces
        ]
        own = {index: document.settings_for(index) for index in range(len(faces))}
        return draw_scene(self._artist, photo, document.settings, faces, own)


class PhotoCache:
    """Only a cache: a photo that has dropped out is read again from its upload."""

    def __init__(self, artist: Caricaturist, storage: Storage) -> None:
        self._artist, self._storage = artist, storage
        self._examples = [CachedPhoto(artist, path) for path in EXAMPLES]
        self._recent: dict[Path, CachedPhoto] = {}
        self._group: dict[tuple[Path | CachedPhoto, int], Portrait] = {}
        self._lock = threading.Lock()
        self._opening = threading.Lock()

    def get(self, source: object) -> CachedPhoto:
        """`source` is an example's number or an upload's name."""
        if not isinstance(source, str):
            return self._examples[int(_EXAMPLE.check("An example", source))]
        path = self._storage.find(source)
        if (cached := self._recent.get(path)) is not None:
            return self._keep(path, cached)
        # One at a time, as a new photo is asked for twice at once, and may be huge.
        with self._opening:
            cached = self._recent.get(path) or CachedPhoto(self._artist, path)
            return self._keep(path, cached)

    def group(self, people: Sequence[tuple[object, int]]) -> list[Portrait]:
        """One for each (source, face). The last group is kept, as its photos may not all fit."""
        before, keys, found = self._group, [], {}
        for source, face in people:
            key = (
                self._storage.find(source) if isinstance(source, str) else self.get(source),
                face,
            )
            found[key] = before.get(key) or self.get(source).portrait(face)
            keys.append(key)
        with self._lock:
            self._group = found
        return [found[key] for key in keys]

    def forget_swept(self) -> None:
        with self._lock:
            if any(isinstance(photo, Path) and not photo.exists() for photo, _ in self._group):
                self._group = {}
            self._recent = {path: kept for path, kept in self._recent.items() if path.exists()}

    def _keep(self, path: Path, cached: CachedPhoto) -> CachedPhoto:
        with self._lock:
            kept, pixels = {path: cached}, math.prod(cached.photo.size)
            for other, older in self._recent.items():
                if other == path:
                    continue
                pixels += math.prod(older.photo.size)
                # A photo and its style reference stay, whatever their size.
                if len(kept) < 2 or (len(kept) < _MAX_PHOTOS and pixels <= _MAX_PIXELS):
                    kept[other] = older
            self._recent = kept
        return cached
