"""Lists the pictures in a user's folder."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ipgan.errors import IpganError
from ipgan.io.files import reason

LeftOut = dict[str, str]
"""Why each file was not used, by path."""


@dataclass(frozen=True)
class Source:
    path: Path
    name: str
    """Its path within the folder, with forward slashes."""

    @property
    def person(self) -> str | None:
        """The subfolder that it lies in, if any."""
        folder, slash, _ = self.name.partition("/")
        return spelling(folder) if slash else None


def spelling(name: str) -> str:
    """One form for a name, whether it has spaces or underscores, and however macOS stored it."""
    return unicodedata.normalize("NFC", name).strip().replace(" ", "_")


def scan(folder: Path, left_out: LeftOut) -> list[Source]:
    """Every file under `folder`, in order of name. Hidden ones go to `left_out`."""
    if not folder.is_dir():
        raise IpganError(f"{folder} is not a folder.")
    return [Source(p, p.relative_to(folder).as_posix()) for p in _walk(folder, left_out, set())]


def _walk(folder: Path, left_out: LeftOut, seen: set[Path]) -> Iterator[Path]:
    seen.add(folder.resolve())
    try:
        paths = sorted(folder.iterdir())
    except OSError as error:
        left_out[str(folder)] = f"It cannot be read: {reason(error)}."
        return
    for path in paths:
        if path.name.startswith(".") or path.name == "__MACOSX":
            left_out[str(path)] = "It is a hidden or system file."
        elif path.is_file():
            yield path
        elif path.is_dir() and path.resolve() not in seen:
            yield from _walk(path, left_out, seen)
        else:
            left_out[str(path)] = "It is no regular file, or links to a folder already read."
