"""The photos that visitors are working on, kept decoded and encoded between redraws."""

from __future__ import annotations

import math
import threading
from pathlib import Path

import numpy as np
from PIL import Image

from ..bundled import EXAMPLES
from ..caricaturist import Caricaturist
from ..errors import IpganError
from ..faces import Face
from ..images import Photo, open_photo
from ..portrait import Memo, Portrait
from ..scene import draw_scene
from ..settings import Range, Settings
from .storage import Storage

_MAX_PHOTOS = 8
_MAX_PIXELS = 60_000_000
_EXAMPLE = Range(0, len(EXAMPLES) - 1, 1, "")


class CachedPhoto:
    """One photo. Nothing is worked out until it is asked for."""

    def __init__(self, artist: Caricaturist, photo: Photo) -> None:
        self.photo = photo
        self._artist = artist
        self._memo = Memo()

    @property
    def faces(self) -> list[Face]:
        return self._memo.get("faces", None, lambda: self._artist.find_faces(self.photo))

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

    def scene(self, settings: Settings) -> Image.Image:
        """A preview of the whole-photo layout, at most `settings.size` wide and high."""
        small = self._memo.get("small", settings.size, lambda: Photo(self.reduced(settings.size)))
        scale = small.size[0] / self.photo.size[0]
        faces = [
            Face(
                tuple(np.multiply(face.box, scale)),
                tuple(map(tuple, np.multiply(face.five, scale))),
                face.score,
            )
            for face in self.faces
        ]
        return draw_scene(self._artist, small, settings, faces)


class PhotoCache:
    """Only a cache: a photo that has dropped out is read again from its upload."""

    def __init__(self, artist: Caricaturist, storage: Storage) -> None:
        self._artist, self._storage = artist, storage
        self._examples = [CachedPhoto(artist, open_photo(path)) for path in EXAMPLES]
        self._recent: dict[Path, CachedPhoto] = {}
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
            cached = self._recent.get(path) or CachedPhoto(self._artist, open_photo(path))
            return self._keep(path, cached)

    def forget_swept(self) -> None:
        with self._lock:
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
