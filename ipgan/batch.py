"""Photos in, files out: one photo in any layout, or many into a folder."""

from __future__ import annotations

import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from .errors import IpganError
from .images import SUFFIXES, PhotoSource, open_photo
from .io.decoding import is_image
from .io.files import AnyPath, reason, write_bytes
from .layouts import LAYOUTS
from .layouts.makers import Job
from .layouts.output import Output
from .limits import MAX_BATCH
from .settings import Settings, check_style

if TYPE_CHECKING:
    from .caricaturist import Caricaturist
    from .faces import Face


@dataclass(frozen=True)
class Outcome:
    """What became of one photo: the files written, and the reason if it then failed."""

    source: Path
    files: tuple[Path, ...]
    error: str | None = None


def render(
    artist: Caricaturist, source: PhotoSource, settings: Settings, output: Output
) -> Iterator[bytes]:
    """The content of each file that one photo gives: one, or one a face for `face="all"`."""
    photo = open_photo(source)
    faces: Sequence[int | Face] = [output.face if isinstance(output.face, int) else 0]
    if output.each_face:  # With no face, asking for the first raises the usual error.
        faces = artist.find_faces(photo) or faces
    for face in faces:
        job = Job(artist, photo, face, settings, output.format, output.dpi)
        yield LAYOUTS[output.layout].make(job)


def list_photos(paths: Iterable[AnyPath]) -> list[Path]:
    """The given files, and the images directly inside the given folders, each once."""
    photos: dict[Path, None] = {}
    for path in map(Path, paths):
        try:
            found = filter(_is_photo, sorted(path.iterdir())) if path.is_dir() else [path]
            for photo in found:
                photos[photo] = None
                _check_count(len(photos))
        except OSError as error:
            raise IpganError(f"{path} cannot be read: {reason(error)}.") from None
    if not photos:
        raise IpganError("There are no photos to draw; folders within a folder are not searched.")
    return list(photos)


def draw_batch(
    artist: Caricaturist,
    photos: Sequence[AnyPath],
    folder: AnyPath,
    settings: Settings | None = None,
    output: Output | None = None,
    overwrite: bool = False,
) -> Iterator[Outcome]:
    """Draw each photo into `folder` as it is asked for; one that fails does not stop the rest.

    `a.jpg` gives `a.png`, or `a-2.png` if that name is taken. `overwrite` frees the names of
    earlier runs' files, but never those of the photos or of this run's files.
    """
    _check_count(len(photos))
    settings, output = settings or Settings(), output or Output()
    style = settings.style
    check_style(style, artist.styles)  # Said once, not for every photo.
    names = _Names(Path(folder), [*photos, style] if isinstance(style, Path) else photos, overwrite)
    if not isinstance(style, str | int | None):
        settings = settings.updated({"style": open_photo(style)})
    for source in map(Path, photos):
        files: list[Path] = []
        try:
            for index, data in enumerate(render(artist, source, settings, output)):
                tag = f"-face{index}" if output.each_face else ""
                path = names.take(source.stem, tag, output.suffix)
                files.append(write_bytes(path, data, overwrite))
        except IpganError as error:
            yield Outcome(source, tuple(files), str(error))
        else:
            yield Outcome(source, tuple(files))


class _Names:
    """Hands out names that differ even where the file system ignores case and accents' form."""

    def __init__(self, folder: Path, photos: Sequence[AnyPath], overwrite: bool) -> None:
        self._folder, self._overwrite = folder, overwrite
        self._inputs = {_identity(Path(photo)) for photo in photos}
        self._taken: set[str] = set()
        self._tries: Counter[str] = Counter()

    def take(self, stem: str, tag: str, suffix: str) -> Path:
        stem = stem.encode(errors="replace")[:220].decode(errors="ignore") + tag
        while True:
            self._tries[stem] += 1
            name = f"{stem}-{self._tries[stem]}" if self._tries[stem] > 1 else stem
            key, path = (
                unicodedata.normalize("NFC", name).casefold(),
                self._folder / (name + suffix),
            )
            existing = _identity(path)
            free = existing is None or (self._overwrite and existing not in self._inputs)
            if free and key not in self._taken:
                self._taken.add(key)
                return path


def _identity(path: Path) -> tuple[int, int] | None:
    """The same for every name of one file, and None where there is no file."""
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_dev, status.st_ino


def _is_photo(path: Path) -> bool:
    """Hidden files are left out: macOS gives every photo on a shared drive a `._` twin."""
    if path.name.startswith(".") or not path.is_file():
        return False
    if path.suffix.lower() in SUFFIXES:
        return True
    try:
        with path.open("rb") as file:
            return is_image(file.read(64))
    except OSError:
        return False


def _check_count(count: int) -> None:
    if count > MAX_BATCH:
        raise IpganError(f"A batch takes at most {MAX_BATCH} photos; split it up.")
