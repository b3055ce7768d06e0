"""Reads the split lists that WarpGAN publishes, however an editor or a shell has saved them."""

from __future__ import annotations

import re
from collections.abc import Set
from pathlib import Path, PureWindowsPath

from ipgan.errors import IpganError
from ipgan.io.files import read_bytes
from ipgan.settings import quote

from .folders import spelling

_MAX_BYTES = 10**8
_GUESSED = "Windows-1252"


def read_split(train: Path, test: Path, files: Set[str]) -> dict[str, str]:
    """The split of each listed name. Those and the `files` that exist are by their `spelling`."""
    splits: dict[str, str] = {}
    people: dict[str, str] = {}
    for split, path in (("train", train), ("test", test)):
        names = _names(path, files)
        if split == "train" and not names:
            raise IpganError(f"{path} is empty, so there would be nothing to train on.")
        for name in names:
            person = name.partition("/")[0]
            if people.setdefault(person, split) != split:
                raise IpganError(f"{person} is in both lists; a split must be by person.")
            splits[name] = split
    return splits


def _names(path: Path, files: Set[str]) -> list[str]:
    """Either kind of slash may part a name, and a label after it is ignored."""
    content = read_bytes(path, _MAX_BYTES, "list")
    encoding = _encoding(content)
    text = content.decode(encoding, "replace").removeprefix("\ufeff")
    lines = (re.sub(r"\s+\d+$", "", line.strip()) for line in text.splitlines())
    names = [spelling(PureWindowsPath(line).as_posix()) for line in lines if line]
    missing = [name for name in names if name not in files]
    if encoding == _GUESSED and (misread := [name for name in missing if not name.isascii()]):
        raise IpganError(
            f"{path} is not UTF-8, and read as {_GUESSED} it lists {quote(misread[0])}, "
            "which is no file; save it as UTF-8."
        )
    if names and missing == names:
        raise IpganError(
            f"{path} lists none of the pictures. It begins with {quote(names[0])}, and they are "
            f"named like {quote(min(files, default=''))}."
        )
    return names


def _encoding(content: bytes) -> str:
    if b"\0" in content:  # Only UTF-16 has these, as the upper half of each plain letter.
        return "utf-16-be" if content[::2].count(0) > content[1::2].count(0) else "utf-16-le"
    try:
        content.decode("utf-8")
    except UnicodeDecodeError:
        return _GUESSED
    return "utf-8"
