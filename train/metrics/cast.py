"""Whether the colour of the room's light becomes the colour of the skin."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from PIL import Image

from ipgan.geometry.alignment import Points

from ..report import Row, Table
from .fairness import cheek_places, mean_lab
from .measure import COPY, MODEL, Measure
from .subject import Picture, Subject

CASTS = {
    "orange": (1.0, 0.6, 0.25),
    "blue": (0.45, 0.7, 1.0),
    "green": (0.6, 1.0, 0.6),
    "magenta": (1.0, 0.55, 1.0),
}
"""Gains on red, green and blue in linear light. None is above 1, so that nothing clips."""


def under_cast(image: Image.Image, gains: tuple[float, ...]) -> Image.Image:
    """An sRGB `image` as it would be with each primary of the light scaled by `gains`."""
    coded = np.linspace(0, 1, 256)
    linear = np.where(coded <= 0.04045, coded / 12.92, ((coded + 0.055) / 1.055) ** 2.4)
    lit = np.outer(gains, linear)
    coded = np.where(lit <= 0.0031308, 12.92 * lit, 1.055 * lit ** (1 / 2.4) - 0.055)
    return image.point(np.round(255 * coded).astype(int).ravel().tolist())


class Cast(Measure):
    def observe(self, subject: Subject) -> dict[str, Points] | None:
        """The shift under each of `CASTS`, for the model and for the copy."""
        if not subject.photo.seen.detected:
            return None
        photo, face = subject.photo, subject.portrait.face
        # The face keeps its place, so that only the light differs.
        box = photo.carry(np.array(face.box))
        five = photo.carry(subject.five).tolist()
        face = replace(face, box=tuple(box.tolist()), five=tuple(map(tuple, five)))
        places = cheek_places(subject.landmarks)
        clean, shifts = self._chroma(subject, places), []
        for gains in CASTS.values():
            portrait = self.study.artist.prepare(under_cast(photo.image, gains), face)
            lit = Subject(self.study, subject.entry, subject.number, portrait)
            shifts.append(np.linalg.norm(self._chroma(lit, photo.carry(places)) - clean, axis=1))
        return dict(zip((MODEL, COPY), np.transpose(shifts), strict=True))

    def _chroma(self, subject: Subject, places: Points) -> Points:
        """The a* and b* at the photo's `places`, in the caricature and in the copy."""
        pictures: list[Picture] = [subject.drawn(self.study.styles[0]), subject.copy]
        return np.array([mean_lab(p.image, p.carry(places))[1:] for p in pictures])

    def table(self, notes: list[dict[str, Points]]) -> Table:
        rows: dict[str, Row] = {}
        for name in notes[0]:
            shifts = np.mean([note[name] for note in notes], 0)
            rows[name] = {"faces": len(notes), "shift": shifts.mean()}
            rows[name] |= dict(zip(CASTS, shifts, strict=True))
        return Table(
            "Mean distance in cheek a*b* between the picture of a photo and the picture of that "
            "photo under a cast, in the first style. The shift is the mean over the casts.",
            rows,
        )
