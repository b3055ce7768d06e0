"""What the page's scripts call to draw a batch.

The tab sends a few photos a call, and asks for the ZIP at the end. Nothing is drawn unasked, so a
batch stops when the tab stops it or goes.
"""

from __future__ import annotations

import shutil
import threading
from pathlib import Path
from typing import Any

from ..io.files import read_bytes
from ..limits import MAX_BYTES
from ..settings import Range
from .archive import Batch
from .calls import Reply, ServerFunction, offer, queued
from .page_request import PageRequest, understood
from .space import Hardware
from .storage import ExpiredError, Storage
from .workers import SLOW


class PageBatches:
    def __init__(self, hardware: Hardware, storage: Storage) -> None:
        self.step = hardware.step
        self._hardware, self._storage = hardware, storage
        # By the name of an empty stored file. The pictures lie beside it, and expire with it.
        self._open: dict[Path, tuple[Batch, threading.Lock]] = {}

    def functions(self) -> list[ServerFunction]:
        return [queued(call, SLOW) for call in (self.start_batch, self.draw_batch, self.pack_batch)]

    def start_batch(self, message: Any) -> Reply:
        request = PageRequest.read(
            message,
            self._storage,
            lambda name: read_bytes(self._storage.find(name), MAX_BYTES, "picture"),
        )
        with understood():
            names = [str(name) for name in message["names"]]
        key = self._storage.put("batch", b"")
        settings = request.document.settings
        batch = Batch(self._hardware, key.parent / "pictures", names, settings, request.output)
        self._open[key] = batch, threading.Lock()
        return {"batch": str(key)}

    def draw_batch(self, message: Any) -> Reply:
        """Each of `photos` has its `place` in the batch, and an `upload` or the tab's `error`."""
        if not (key := self._find(message)):
            return {"lost": True}
        batch, lock = self._open[key]
        places = Range(0, len(batch.names) - 1, 1, "")
        with understood():
            given = {int(places.check("A place", p["place"])): dict(p) for p in message["photos"]}
        uploads = {}
        with lock:  # A call whose reply was lost is made again.
            for place, photo in given.items():
                if "error" in photo:
                    batch.skip(place, str(photo["error"]))
                else:
                    uploads[place] = self._storage.find(photo.get("upload"))
            list(batch.draw(uploads))
        return {"entries": [batch.entry(place) for place in given]}

    def pack_batch(self, message: Any) -> Reply:
        if not (key := self._find(message)):
            return {"lost": True}
        batch, lock = self._open[key]
        with lock:
            archive = batch.pack(self._storage, contents=True)
        shutil.rmtree(key.parent, ignore_errors=True)  # The sweep takes whatever is left.
        return offer(archive)

    def forget_swept(self) -> None:
        for key in [key for key in list(self._open) if not key.exists()]:
            del self._open[key]

    def _find(self, message: Any) -> Path | None:
        """None after a restart, or a pause longer than files are kept."""
        try:
            with understood():
                key = self._storage.find(message["batch"])
        except ExpiredError:
            return None
        return key if key in self._open else None
