"""Makes each layout's file. `ipgan --help` reads the table, so slow imports wait for a call."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from .. import sheets
from ..io.paper import AVATAR, Page

if TYPE_CHECKING:
    from PIL import Image

    from ..caricaturist import Caricaturist
    from ..faces import Face
    from ..groups import Sitter
    from ..images import Photo
    from ..portrait import Portrait
    from ..settings import Settings


@dataclass(frozen=True)
class Job:
    """All that one file is made from."""

    artist: Caricaturist
    photo: Photo
    face: int | str | Face
    settings: Settings
    format: str
    dpi: int | None
    page: Page | None = None
    sitters: Sequence[Sitter] = ()
    """The people of a group, unless they are everyone in `photo`."""
    warnings: list[str] = field(default_factory=list)
    """Gathers those of the portraits that are prepared."""

    def prepare(self) -> Portrait:
        prepared = self.artist.prepare(self.photo, self.face)
        self.warnings.extend(prepared.warnings)
        return prepared

    def encode(self, picture: Image.Image) -> bytes:
        from ..export import encode, on_white

        if self.format == "jpeg" and self.page and self.page.name == AVATAR:
            picture = on_white(picture)
        return encode(picture, self.format, self.dpi)


def portrait(job: Job) -> bytes:
    from ..pages import draw_page

    if job.page:
        return job.encode(draw_page([(job.prepare(), job.settings)], job.page))
    return job.encode(job.artist.draw(job.prepare(), job.settings).image)


def group(job: Job) -> bytes:
    from ..groups import draw_group, gather

    sitters = job.sitters or gather(job.artist, [job.photo], job.settings, labels=["The photo"])
    for place, sitter in enumerate(sitters, 1):
        whose = sitter.settings.name or f"Person {place} of {len(sitters)}"
        job.warnings.extend(f"{whose}: {sentence}" for sentence in sitter.portrait.warnings)
    return job.encode(draw_group(sitters, job.page))


def sticker(job: Job) -> bytes:
    from .. import export

    cut_out = job.artist.draw(job.prepare(), job.settings, backdrop="transparent")
    return job.encode(export.sticker(cut_out))


def stickers(job: Job) -> bytes:
    from ..stickers import draw_stickers, zipped

    return zipped(draw_stickers(job.prepare(), job.settings))


def animation(job: Job) -> bytes:
    from ..animation import animate

    return animate(job.artist, job.prepare(), job.settings, job.format)


def overlay(job: Job) -> bytes:
    return job.encode(job.artist.draw(job.prepare(), job.settings).overlay())


def compare(job: Job) -> bytes:
    return job.encode(sheets.compare(job.artist, job.prepare(), job.settings))


def strip(job: Job) -> bytes:
    return job.encode(sheets.alpha_strip(job.artist, job.prepare(), job.settings))


def variations(job: Job) -> bytes:
    return job.encode(sheets.variations(job.artist, job.prepare(), job.settings))


def styles(job: Job) -> bytes:
    return job.encode(sheets.styles(job.artist, job.prepare(), job.settings))


def scene(job: Job) -> bytes:
    from ..scene import draw_scene

    return job.encode(draw_scene(job.artist, job.photo, job.settings))
