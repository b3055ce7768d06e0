"""What the page's scripts call.

These calls go around Gradio's queue, whose polling would add up to 50 ms to each redraw, so they
keep a bounded queue of their own.
"""

from __future__ import annotations

import asyncio
import functools
import logging
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from .. import batch, export
from ..bundled import EXAMPLES
from ..caricaturist import Caricaturist
from ..errors import IpganError
from ..geometry.alignment import Alignment
from ..images import Photo, reference_image
from ..portrait import crop
from ..settings import Settings
from . import archive, previews
from .page_request import PageRequest, for_page, one_face
from .photo_cache import PhotoCache
from .storage import ExpiredError, Storage
from .workers import QUICK, SLOW, submit

Reply = dict[str, Any]
FIRST_SEEDS = (1, 2, 3, 4, 5)
MAX_WAITING = 32


class Live:
    def __init__(self, artist: Caricaturist, photos: PhotoCache, storage: Storage) -> None:
        self.artist = artist
        self.defaults = Settings(style=artist.styles[0] if artist.styles else 0)
        self._photos, self._storage = photos, storage
        self._example = functools.lru_cache(64)(self._preview)

    def functions(self) -> list[Callable[[Any], Awaitable[Reply]]]:
        """For `gr.HTML`'s `server_functions`."""
        calls = (self.photo, self.faces, self.picture, self.save_settings, self.load_settings)
        return [*(_queued(call, QUICK) for call in calls), _queued(self.download, SLOW)]

    def warm_up(self) -> list[str]:
        """Draw the first screen ahead of the first visitor. Returns the examples' thumbnails."""
        self._example(0, 0, self.defaults, "portrait")
        for style in (*self.artist.styles, *FIRST_SEEDS):
            tile = self.defaults.updated({"style": style, "size": previews.TILE_SIZE})
            self._example(0, 0, tile, "tile")
        return [self.faces({"photo": index})["faces"][0] for index in range(len(EXAMPLES))]

    def photo(self, message: Any) -> Reply:
        """The photo as it was decoded; browsers cannot show HEIC or TIFF."""
        cached = self._photos.get(self._read(message).photo)
        return {"image": previews.data_url(cached.reduced(512))}

    def faces(self, message: Any) -> Reply:
        cached = self._photos.get(self._read(message).photo)
        frame = self.artist.model.frame
        crops = (crop(cached.photo, Alignment.fit(f.five, frame), 112) for f in cached.faces)
        return {"faces": [previews.data_url(image) for image in crops]}

    def picture(self, message: Any) -> Reply:
        request = self._read(message)
        # Only pictures that hold nothing of a visitor's are remembered.
        public = isinstance(request.photo, int) and isinstance(request.settings.style, str | int)
        draw = self._example if public else self._preview
        return draw(request.photo, one_face(request.output), request.settings, request.view)

    def download(self, message: Any) -> Reply:
        request = self._read(message)
        photo, output = self._photos.get(request.photo).photo, request.output
        files = batch.render(self.artist, photo, request.settings, output)
        if output.face == "all":
            return _offer(archive.pack_faces(self._storage, files, output.suffix))
        name = "caricature" if output.layout == "portrait" else f"caricature-{output.layout}"
        return _offer(self._storage.put(name + output.suffix, next(files)))

    def save_settings(self, message: Any) -> Reply:
        request = self._read(message)
        text = export.dump_settings(request.settings, request.output.face)
        return _offer(self._storage.put("caricature-settings.json", text.encode()))

    def load_settings(self, message: Any) -> Reply:
        settings, face = export.load_settings(self._storage.find(self._read(message).photo))
        if settings.style is None:
            settings = settings.updated({"style": self.defaults.style})
        reply = {"settings": for_page(settings), "face": face}
        if isinstance(settings.style, Photo):
            reply["reference"] = previews.data_url(reference_image(settings.style), lossless=True)
        return reply

    def _read(self, message: Any) -> PageRequest:
        return PageRequest.read(message, lambda name: self._photos.get(name).photo)

    def _preview(self, photo: object, face: int | str, settings: Settings, view: str) -> Reply:
        return previews.preview(self.artist, self._photos.get(photo), face, settings, view)


def _queued(
    call: Callable[[Any], Reply], pool: ThreadPoolExecutor
) -> Callable[[Any], Awaitable[Reply]]:
    places = asyncio.Semaphore(MAX_WAITING)

    async def queued(message: Any) -> Reply:
        if places.locked():
            return {"error": "The app's queue is full; try again in a moment.", "passing": True}
        try:
            async with places:
                return await asyncio.wrap_future(submit(pool, lambda: call(message)))
        except IpganError as error:
            return {"error": str(error), "expired": isinstance(error, ExpiredError)}
        except Exception:
            # The page takes a bare failure for a lost connection, and would keep trying.
            logging.getLogger(__name__).exception("%s failed", call.__name__)
            return {"error": "Something went wrong in the app; its log has the details."}

    queued.__name__ = call.__name__
    return queued


def _offer(path: Path) -> Reply:
    return {"path": str(path), "name": path.name}
