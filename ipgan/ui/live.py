"""What the page's scripts call, to show and save the photo in view."""

from __future__ import annotations

import dataclasses
import functools
from typing import Any

from .. import batch, export
from ..bundled import EXAMPLES
from ..caricaturist import Caricaturist
from ..export.saved_settings import dump_document, fingerprint, load_document
from ..geometry.alignment import Alignment
from ..groups import Sitter, gather
from ..images import Photo, reference_image
from ..io.files import write_bytes
from ..layouts import LAYOUTS
from ..layouts.output import Output
from ..portrait import crop
from ..settings import Settings, check_style
from ..text.fonts import read_font
from . import archive, previews
from .calls import Reply, ServerFunction, offer, queued
from .page_request import PageRequest, for_page, one_face
from .photo_cache import CachedPhoto, PhotoCache
from .storage import Storage
from .workers import QUICK, SLOW

FIRST_SEEDS = (1, 2, 3, 4, 5)
_FACE_SIZE = 112
_PRINT_SIZE = 512


class Live:
    def __init__(self, artist: Caricaturist, photos: PhotoCache, storage: Storage) -> None:
        self.artist = artist
        self.defaults = Settings(style=artist.styles[0] if artist.styles else 0)
        self._photos, self._storage = photos, storage
        self._example = functools.lru_cache(16 * len(EXAMPLES))(self._preview)

    def functions(self) -> list[ServerFunction]:
        opening = (self.open_photo, self.open_reference, self.open_font, self.photo, self.faces)
        quick = (*opening, self.picture, self.save_settings, self.load_settings)
        return [*(queued(call, QUICK) for call in quick), queued(self.download, SLOW)]

    def warm_up(self) -> list[Reply]:
        """Draw the first screen ahead of the first visitor. Returns the examples."""
        examples = [self._photos.get(index) for index in range(len(EXAMPLES))]
        first = examples[0].subject
        self._example(0, first, self.defaults, "portrait")
        for style in (*self.artist.styles, *FIRST_SEEDS):
            tile = self.defaults.updated({"style": style, "size": previews.TILE_SIZE})
            self._example(0, first, tile, "tile")
        faces = (each.portrait(each.subject).thumbnail(_FACE_SIZE) for each in examples)
        return [
            {**_opened(each), "thumbnail": previews.data_url(face)}
            for each, face in zip(examples, faces, strict=True)
        ]

    def open_photo(self, message: Any) -> Reply:
        """Refuses a file that cannot be drawn, before the page gives up the photo that it has."""
        return _opened(self._photos.get(self._read(message).photo))

    def open_reference(self, message: Any) -> Reply:
        """The same for a picture that sets the style, which needs no face."""
        return {"id": self._photos.get(self._read(message).photo).fingerprint}

    def open_font(self, message: Any) -> Reply:
        return {"id": fingerprint(read_font(self._storage.find(self._read(message).photo)))}

    def photo(self, message: Any) -> Reply:
        """The photo as it was decoded; browsers cannot show HEIC or TIFF."""
        cached = self._photos.get(self._read(message).photo)
        return {"image": previews.data_url(cached.reduced(_PRINT_SIZE))}

    def faces(self, message: Any) -> Reply:
        """Their thumbnails, largest first, and their numbers from left to right."""
        cached = self._photos.get(self._read(message).photo)
        alignments = (Alignment.fit(face.five, self.artist.model.frame) for face in cached.faces)
        return {
            "faces": [previews.data_url(crop(cached.photo, a, _FACE_SIZE)) for a in alignments],
            "order": sorted(range(len(cached.faces)), key=lambda face: cached.faces[face].box[0]),
        }

    def picture(self, message: Any) -> Reply:
        request = self._read(message)
        settings = request.document.settings
        if request.view == "scene":
            return previews.whole_photo(self._photos.get(request.photo), request.document)
        if request.group:
            people = [(sitter.portrait, sitter.settings) for sitter in self._sitters(request)]
            return previews.page(people, request.output.paper)
        if request.output.paper:
            portrait = self._photos.get(request.photo).portrait(one_face(request.output))
            return previews.page([(portrait, settings)], request.output.paper)
        # Only pictures that hold nothing of a visitor's are remembered.
        own = settings.words or settings.font or not isinstance(settings.style, str | int)
        public = isinstance(request.photo, int) and not own
        draw = self._example if public else self._preview
        return draw(request.photo, one_face(request.output), settings, request.view)

    def download(self, message: Any) -> Reply:
        request = self._read(message)
        cached, document, output = self._photos.get(request.photo), request.document, request.output
        name = "caricature" if output.layout == "portrait" else f"caricature-{output.layout}"

        def render(face: int | str) -> bytes:
            one = dataclasses.replace(output, face=face)
            return next(batch.render(self.artist, cached.photo, document.settings_for(face), one))

        if output.each_face:
            files = [f"{output.layout}-{n + 1}{output.suffix}" for n in range(len(cached.faces))]
            with self._storage.workspace() as work:
                for face, file in enumerate(files):
                    write_bytes(work / file, render(face))
                return offer(archive.pack(self._storage, f"{output.layout}s.zip", work, files))
        if output.layout == "scene":
            data = export.encode(cached.scene(document), output.format, output.dpi)
        elif LAYOUTS[output.layout].gathers:
            data = batch.render_group(self.artist, self._sitters(request), output)
        else:
            data = render(one_face(output))
        return offer(self._storage.put(name + output.suffix, data))

    def save_settings(self, message: Any) -> Reply:
        text = dump_document(self._read(message).document)
        return offer(self._storage.put("caricature-settings.json", text.encode()))

    def load_settings(self, message: Any) -> Reply:
        document = load_document(self._storage.find(self._read(message).photo))
        style = document.settings.style
        check_style(style, self.artist.styles)
        if document.export:
            output = Output(**document.export)
            checked = {name: getattr(output, name) for name in document.export}
            document = dataclasses.replace(document, export=checked)
        reply: Reply = {"document": for_page(document)}
        if isinstance(style, Photo):
            reply["reference"] = previews.data_url(reference_image(style), lossless=True)
        return reply

    def _sitters(self, request: PageRequest) -> list[Sitter]:
        """The group, or else everyone in the photo from left to right, as they were last shaped."""
        document = request.document
        if request.group:
            faces = [person.face for person in document.group]
            portraits = self._photos.group(list(zip(request.group, faces, strict=True)))
            return [
                Sitter(place, person.face, portraits[place], person.settings)
                for place, person in enumerate(document.group)
            ]
        cached = self._photos.get(request.photo)
        return [
            dataclasses.replace(sitter, settings=document.settings_for(sitter.face))
            for sitter in gather(self.artist, [cached.photo], labels=["The photo"])
        ]

    def _read(self, message: Any) -> PageRequest:
        return PageRequest.read(message, self._storage, lambda name: self._photos.get(name).photo)

    def _preview(self, photo: object, face: int | str, settings: Settings, view: str) -> Reply:
        return previews.preview(self.artist, self._photos.get(photo), face, settings, view)


def _opened(cached: CachedPhoto) -> Reply:
    return {"id": cached.fingerprint, "subject": cached.subject}
