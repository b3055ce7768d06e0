"""Bounded reads and atomic writes, with errors that a user can act on."""

from __future__ import annotations

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ..errors import IpganError, WriteError

AnyPath = str | os.PathLike[str]


def read_bytes(source: AnyPath | bytes, limit: int, what: str) -> bytes:
    """The content of a file, or `source` itself if it is bytes; `what` names it in errors."""
    too_large = IpganError(f"The {what} is larger than the limit of {limit / 1e6:g} MB.")
    if not isinstance(source, bytes):
        try:
            with open(source, "rb") as file:
                size = os.fstat(file.fileno()).st_size
                if size > limit:
                    raise too_large
                source = file.read(size or limit + 1)  # A pipe reports a size of 0.
        except (OSError, ValueError) as error:
            raise IpganError(f"The {what} cannot be read: {reason(error)}.") from None
    if len(source) > limit:
        raise too_large
    if not source:
        raise IpganError(f"The {what} is an empty file.")
    return source


def write_bytes(path: AnyPath, data: bytes, overwrite: bool = False) -> Path:
    """Write all of `data` to `path` or none of it, making the folder if need be."""
    path = Path(path)
    partial = path.parent / f".{secrets.token_hex(8)}.part"
    try:
        with writing(path):
            with suppress(FileExistsError):  # Opening says better that a file is in the way.
                path.parent.mkdir(parents=True)
            with open(partial, "xb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            if not overwrite:
                _claim(path)
            partial.replace(path)
    finally:
        with suppress(OSError, ValueError):
            partial.unlink()
    return path


@contextmanager
def writing(path: AnyPath) -> Iterator[None]:
    """Turn the operating system's failures into a `WriteError` about `path`."""
    try:
        yield
    except (OSError, ValueError) as error:
        raise WriteError(Path(path), reason(error)) from None


def reason(error: Exception) -> str:
    """An operating-system error as a clause, without its number or path."""
    text = getattr(error, "strerror", None) or str(error)
    return text[:1].lower() + text[1:]


def identity(path: AnyPath) -> tuple[int, int] | None:
    """The same for every name of one file, and None where there is no file."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return status.st_dev, status.st_ino


def _claim(path: Path) -> None:
    """Take a name that must be free, so that of two racing writers only one gets it."""
    try:
        path.touch(exist_ok=False)
    except FileExistsError:
        raise WriteError(path, "it already exists; choose another name or overwrite it") from None
