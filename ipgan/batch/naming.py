"""Names a batch's files after their photos, so that none is lost or passes for another's."""

from __future__ import annotations

import itertools
import os
import re
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path, PurePosixPath

from ..io.files import AnyPath, identity

_MAX_STEM_BYTES = 220
"""File systems take 255 bytes a name. The rest is for a face's number, a count and the ending."""
_FORBIDDEN = r'[\0-\x1f<>:"|?*]' if os.name == "nt" else r"[\0-\x1f]"


def relative_name(name: AnyPath) -> PurePosixPath:
    """`name` as a path that stays inside any folder that it is joined to, or unzipped in."""
    parts = re.split(r"[/\\]", re.sub(_FORBIDDEN, "_", os.fspath(name)))
    return PurePosixPath("/".join(part for part in parts if part.strip(". ")) or "photo")


class OutputNames:
    """Hands out paths that differ even where the file system ignores case and accents' form."""

    def __init__(
        self,
        folder: Path,
        names: Sequence[PurePosixPath],
        suffix: str,
        inputs: Iterable[AnyPath],
        overwrite: bool,
    ) -> None:
        self._folder, self._suffix, self._overwrite = folder, suffix, overwrite
        self._inputs = {identity(path) for path in inputs}
        self._stems = ["/".join(map(_shortened, (*name.parent.parts, name.stem))) for name in names]
        # The file `anna.png` is kept for the photo `anna.png`, even if `anna.jpg` comes first.
        self._owners: dict[str, int] = {}
        for index in sorted(range(len(names)), key=lambda i: names[i].suffix.lower() != suffix):
            self._owners.setdefault(_key(self._stems[index]), index)
        self._taken: set[str] = set()

    def take(self, index: int, tag: str = "") -> Path:
        """A free path for a file of photo `index`, with `tag` after the photo's name."""
        wanted = self._stems[index] + tag
        numbered = (f"{wanted}-{number}" for number in itertools.count(2))
        stem = next(s for s in itertools.chain([wanted], numbered) if self._is_free(s, index))
        self._taken.add(_key(stem))
        return self._folder / (stem + self._suffix)

    def _is_free(self, stem: str, index: int) -> bool:
        key = _key(stem)
        if key in self._taken or self._owners.get(key, index) != index:
            return False
        existing = identity(self._folder / (stem + self._suffix))
        return existing is None or (self._overwrite and existing not in self._inputs)


def _shortened(part: str) -> str:
    return part.encode(errors="replace")[:_MAX_STEM_BYTES].decode(errors="ignore")


def _key(stem: str) -> str:
    return unicodedata.normalize("NFC", stem).casefold()
