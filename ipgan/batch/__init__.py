"""Photos in, files out: one photo in any layout, or many into a folder."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import IpganError, WriteError
from ..images import PhotoSource, open_photo
from ..io.files import AnyPath, write_bytes
from ..layouts import LAYOUTS
from ..layouts.makers import Job
from ..layouts.output import Output
from ..settings import Settings, check_style
from ..text.fonts import typeset
from .listing import Listing, check_count, find_photos, list_photos
from .naming import OutputNames, relative_name

if TYPE_CHECKING:
    from ..caricaturist import Caricaturist
    from ..faces import Face
    from ..groups import Sitter

__all__ = [
    "Listing",
    "Outcome",
    "draw_batch",
    "find_photos",
    "list_photos",
    "render",
    "render_group",
]


@dataclass(frozen=True)
class Outcome:
    """What became of one photo: the files written, and the reason if it then failed."""

    source: Path
    files: tuple[Path, ...]
    error: str | None = None
    """It names no folder outside the batch's own, so a server may show it to a visitor."""
    name: str = ""
    """The photo's name within the batch, with `/` after each subfolder."""
    warnings: tuple[str, ...] = ()
    """Sentences on what in the photo made its pictures worse, such as a blurred face."""


def render(
    artist: Caricaturist,
    source: PhotoSource,
    settings: Settings,
    output: Output,
    warnings: list[str] | None = None,
) -> Iterator[bytes]:
    """The content of each file that one photo gives: one, or one a face for `face="all"`.

    The warnings of each face that is drawn are added to `warnings`, if given.
    """
    photo = open_photo(source)
    faces: Sequence[int | str | Face] = [0 if output.face == "all" else output.face]
    if output.each_face:  # With no face, asking for the first raises the usual error.
        faces = artist.find_faces(photo) or faces
    for number, face in enumerate(faces):
        job = Job(artist, photo, face, settings, output.format, output.dpi, output.paper)
        data = LAYOUTS[output.layout].make(job)
        if warnings is not None:
            whose = f"Face {number}: " if output.each_face else ""
            warnings.extend(whose + sentence for sentence in job.warnings)
        yield data


def render_group(
    artist: Caricaturist,
    sitters: Sequence[Sitter],
    output: Output,
    warnings: list[str] | None = None,
) -> bytes:
    """The content of the one file that shows all of `sitters`, in a layout that `gathers`."""
    photo, settings = sitters[0].portrait.photo, sitters[0].settings
    job = Job(artist, photo, 0, settings, output.format, output.dpi, output.paper, sitters)
    data = LAYOUTS[output.layout].make(job)
    if warnings is not None:
        warnings.extend(job.warnings)
    return data


def draw_batch(
    artist: Caricaturist,
    photos: Sequence[AnyPath],
    folder: AnyPath,
    settings: Settings | None = None,
    output: Output | None = None,
    overwrite: bool = False,
    *,
    names: Sequence[AnyPath] | None = None,
) -> Iterator[Outcome]:
    """Draw each photo into `folder` as it is asked for; one that fails does not stop the rest.

    `names` gives each photo's name within the batch, by default its file's. `team/a.jpg` gives
    `team/a.png`, or `team/a-2.png` if that is taken; no name leads out of `folder`. `overwrite`
    frees the names of earlier runs' files, but never those of the photos or of this run's files.
    """
    check_count(len(photos))
    sources, folder = [Path(photo) for photo in photos], Path(folder)
    if names is not None and len(names) != len(photos):
        raise IpganError(f"There are {len(names)} names for {len(photos)} photos.")
    relative = [relative_name(name) for name in names or [source.name for source in sources]]
    settings, output = settings or Settings(), output or Output()
    style = settings.style
    check_style(style, artist.styles)  # Said once, not for every photo.
    for words in settings.words:
        typeset(words, settings.font)
    inputs = [*sources, style] if isinstance(style, Path) else sources
    paths = OutputNames(folder, relative, output.suffix, inputs, overwrite)
    if not isinstance(style, str | int | None):
        settings = settings.updated({"style": open_photo(style)})
    for index, source in enumerate(sources):
        files: list[Path] = []
        warnings: list[str] = []
        error = None
        try:
            for face, data in enumerate(render(artist, source, settings, output, warnings)):
                path = paths.take(index, f"-face{face}" if output.each_face else "")
                files.append(write_bytes(path, data, overwrite))
        except WriteError as failure:
            error = failure.naming(failure.path.relative_to(folder).as_posix())
        except IpganError as failure:
            error = str(failure)
        yield Outcome(source, tuple(files), error, str(relative[index]), tuple(warnings))
