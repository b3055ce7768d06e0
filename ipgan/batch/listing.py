"""Finds the photos among files and folders, and accounts for everything else in them."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from ..errors import IpganError
from ..images import SUFFIXES
from ..io.decoding import HEAD_BYTES, is_image
from ..io.files import AnyPath, identity, reason
from ..limits import MAX_BATCH

_SYSTEM_FILES = ("._", ".DS_Store", "Thumbs.db", "desktop.ini")
"""The starts of names that macOS and Windows leave beside photos, which nobody needs told of."""


@dataclass(frozen=True)
class Listing:
    photos: list[Path]
    names: list[Path]
    """Each photo's path within the folder that was given, for `draw_batch`."""
    skipped: dict[Path, str]
    """What was passed over, and why, as a clause."""


def find_photos(
    paths: Iterable[AnyPath], out: AnyPath | None = None, subfolders: bool = True
) -> Listing:
    """The given files, and the images in the given folders, each once.

    The subfolder `out` is passed over, so that a second run does not draw the first one's pictures.
    """
    search = _Search(out, subfolders)
    names: dict[Path, Path] = {}
    for path in map(Path, paths):
        is_folder = os.path.isdir(path)
        try:
            for photo in search.photos_in(path) if is_folder else [path]:
                names.setdefault(photo, photo.relative_to(path if is_folder else path.parent))
                check_count(len(names))
        except OSError as error:
            raise IpganError(f"{path} cannot be read: {reason(error)}.") from None
    skipped = {path: why for path, why in search.skipped.items() if path not in names}
    return Listing(list(names), list(names.values()), skipped)


def list_photos(paths: Iterable[AnyPath]) -> list[Path]:
    """The given files, and the images directly inside the given folders; there must be some."""
    if photos := find_photos(paths, subfolders=False).photos:
        return photos
    raise IpganError("There are no photos to draw; folders within a folder are not searched.")


def check_count(count: int) -> None:
    if count > MAX_BATCH:
        raise IpganError(f"A batch takes at most {MAX_BATCH} photos; split it up.")


class _Search:
    def __init__(self, out: AnyPath | None, subfolders: bool) -> None:
        self._out = None if out is None else identity(out)
        self._subfolders = subfolders
        self.skipped: dict[Path, str] = {}

    def photos_in(self, folder: Path) -> Iterator[Path]:
        for path in sorted(folder.iterdir()):
            if path.name.startswith(_SYSTEM_FILES):
                continue
            try:
                if why := self._why_skipped(path):
                    self.skipped[path] = why
                else:
                    yield from self.photos_in(path) if path.is_dir() else [path]
            except OSError as error:
                self.skipped[path] = f"it cannot be read: {reason(error)}"

    def _why_skipped(self, path: Path) -> str | None:
        if path.name.startswith("."):
            return "it is hidden"
        if not path.is_dir():
            return None if _is_photo(path) else "it is not a photo in a format that can be read"
        if not self._subfolders:
            return "it is a subfolder"
        if path.is_symlink():  # It may lead back up, or to the whole disk.
            return "it is a link to a folder"
        return "it is the output folder" if identity(path) == self._out else None


def _is_photo(path: Path) -> bool:
    """A damaged file with a photo's ending counts, so that it is reported as a failure."""
    if not path.is_file():
        return False
    if path.suffix.lower() in SUFFIXES:
        return True
    with path.open("rb") as file:
        return is_image(file.read(HEAD_BYTES))
