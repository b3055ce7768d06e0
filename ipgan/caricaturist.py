"""The library's entry point: find a face, prepare it once, and draw it any number of ways."""

from __future__ import annotations

import os
from numbers import Integral
from typing import Any

import torch
from torch import Tensor

from .caricature import Caricature
from .compose import with_words
from .errors import IpganError, NoFaceError
from .faces import Face, Finder, is_surely_subject, make_finder, subject
from .geometry.alignment import Alignment
from .geometry.spline import pixel_grid
from .images import Photo, PhotoSource, open_photo
from .nets.base import Model
from .nets.checkpoints import load_model
from .nets.devices import choose_device, inference, run_on
from .portrait import Portrait, cut
from .render import painting, shaping
from .settings import SUBJECT, Settings, quote


class Caricaturist:
    """Holds a model and a face finder, and nothing of any photo, so threads may share one."""

    def __init__(self, model: Model, finder: Finder | None = None) -> None:
        self.model = model.eval()
        self.finder = finder or make_finder()
        # Once glibc has freed a block this large, it reuses smaller ones instead of mapping each
        # afresh. Faulting their pages in would take longer than the networks do.
        torch.empty(31 << 20, dtype=torch.uint8)

    @classmethod
    def load(
        cls,
        weights: str | os.PathLike[str] | None = None,
        device: str | torch.device | None = None,
        finder: str = "mtcnn",
    ) -> Caricaturist:
        """Load the shipped weights, a file or a Hub repo id, by default on CUDA if that works."""
        device = choose_device(device)
        model = load_model(weights)
        return run_on(device, lambda: cls(model.to(device), make_finder(finder, device)))

    @property
    def styles(self) -> tuple[str, ...]:
        """The named styles; the first is the default."""
        return self.model.styles

    @inference
    def find_faces(self, photo: PhotoSource) -> list[Face]:
        """Every face in `photo`, largest first."""
        photo = open_photo(photo)
        for found in self.finder.passes(photo):
            if faces := [face for face in found if not self._rejected(photo, face)]:
                return faces
        return []

    @inference
    def prepare(self, photo: PhotoSource, face: int | str | Face = SUBJECT) -> Portrait:
        """Align and encode one face: the subject, an index into `find_faces`, or one of those."""
        photo = open_photo(photo)
        if isinstance(face, Face):
            return self._portrait(photo, face)
        numbered = isinstance(face, Integral) and not isinstance(face, bool) and face >= 0
        if not numbered and face != SUBJECT:
            raise IpganError(f"face must be a whole number from 0, or subject, not {quote(face)}.")
        for candidate in self.finder.largest(photo) if face in (0, SUBJECT) else ():
            if face == SUBJECT and not is_surely_subject(candidate, photo.size):
                break
            portrait = self._portrait(photo, candidate)
            if not self.model.rejects(portrait.content):
                return portrait
        faces = self.find_faces(photo)
        if not faces:
            raise NoFaceError(
                "No face was found; try a photo in which the face is larger or clearer."
            )
        if isinstance(face, str):
            face = subject(faces, photo.size)
        if face >= len(faces):
            count = "one face, numbered 0" if len(faces) == 1 else f"faces 0 to {len(faces) - 1}"
            raise IpganError(f"There is no face {face}; the photo has {count}.")
        return self._portrait(photo, faces[face])

    @inference
    def draw(
        self,
        portrait: Portrait | PhotoSource,
        settings: Settings | None = None,
        *,
        face: int | str | Face = SUBJECT,
        **changes: Any,
    ) -> Caricature:
        """Draw a portrait, or `face` of a photo. Keywords are the fields of `Settings`."""
        settings = (settings or Settings()).updated(changes)
        if not isinstance(portrait, Portrait):
            portrait = self.prepare(portrait, face)
        elif portrait.model is not self.model:
            portrait = self.prepare(portrait.photo, portrait.face)
        if settings.words:
            image, shape = with_words(portrait, settings)
            return Caricature(image, settings, portrait, shape)
        shape = shaping.shape(portrait, settings)
        return Caricature(painting.picture(portrait, settings, shape), settings, portrait, shape)

    def _crop(self, photo: Photo, face: Face) -> tuple[Alignment, Tensor]:
        model = self.model
        alignment = model.align(photo, face)
        return alignment, cut(photo, alignment.widened(model.view), model.frame.size).to(
            model.device
        )

    def _rejected(self, photo: Photo, face: Face) -> bool:
        return self.model.rejects(self.model.read(self._crop(photo, face)[1]))

    def _portrait(self, photo: Photo, face: Face) -> Portrait:
        alignment, pixels = self._crop(photo, face)
        cells = self.model.view * pixel_grid(32, 32)
        inside = torch.from_numpy(alignment.inside(photo.size, cells)).float()
        content = self.model.encode_cut(pixels, inside[None].to(pixels))
        return Portrait(photo, face, alignment, self.model, content)
