"""The private folder that holds uploads and results, for a while."""

from __future__ import annotations

import logging
import os
import secrets
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from ..errors import IpganError, WriteError
from ..io.files import write_bytes, writing

MAX_STORED = 4_000_000_000
"""Past this many bytes, the files unused for longest are deleted early."""
_PREFIX = "ipgan-app-"


class ExpiredError(IpganError):
    """A name is not that of a stored file. The page answers by uploading the file again."""


def sentence(error: IpganError) -> str:
    """What a visitor is told of `error`. It names no folder of the server's."""
    return error.naming("The file") if isinstance(error, WriteError) else str(error)


@dataclass(frozen=True)
class Storage:
    """Each file lies in a folder of its own, with a name that cannot be guessed."""

    root: Path
    keep_seconds: float
    max_bytes: int = MAX_STORED

    @property
    def folder(self) -> Path:
        """The part of `root` that is served and swept."""
        return self.root / "files"

    def find(self, name: object) -> Path:
        """The stored file that a visitor names, which then counts as just used."""
        # Compared as text first, so that no other name reaches the file system.
        path = Path(os.path.normpath(str(name)))
        if path.parent.parent == self.folder and os.path.isfile(path):
            with suppress(FileNotFoundError):
                os.utime(path.parent)
                return path
        raise ExpiredError("The file has expired or was never uploaded; add it again.")

    def put(self, name: str, data: bytes) -> Path:
        return write_bytes(self._fresh() / name, data)

    def take(self, file: Path) -> Path:
        """Move a finished file in from a `workspace`."""
        return file.rename(self._fresh() / file.name)

    @contextmanager
    def workspace(self) -> Iterator[Path]:
        """A folder that is neither served nor swept while it is in use."""
        with writing(self.root):
            workspace = tempfile.TemporaryDirectory(dir=self.root)
        with workspace as folder:
            yield Path(folder)

    def sweep(self) -> None:
        entries = []
        for entry in self.folder.glob("*"):
            with _logged():
                size = sum(file.lstat().st_size for file in (entry, *entry.rglob("*")))
                entries.append((entry.stat().st_mtime, size, entry))
        total, oldest = 0, time.time() - self.keep_seconds
        for used, size, entry in sorted(entries, reverse=True):
            total += size
            if used < oldest or total > self.max_bytes:
                with _logged():
                    (shutil.rmtree if entry.is_dir() else os.unlink)(entry)

    def _fresh(self) -> Path:
        folder = self.folder / secrets.token_hex(16)
        with writing(folder):
            folder.mkdir()
        return folder


@contextmanager
def _logged() -> Iterator[None]:
    """One file's trouble must not keep the others from being deleted."""
    try:
        yield
    except FileNotFoundError:
        pass
    except OSError as error:
        logging.getLogger(__name__).error("A stored file cannot be deleted: %s", error)


@contextmanager
def private_storage(keep_seconds: float) -> Iterator[Storage]:
    """A folder that only this user can read, deleted on leaving, as are those of killed runs."""
    for lock in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*/lock"):
        # A running app holds its lock, and another user's cannot be opened.
        with suppress(OSError):
            with FileLock(lock, timeout=0):
                pass
            shutil.rmtree(lock.parent)
    with tempfile.TemporaryDirectory(prefix=_PREFIX, ignore_cleanup_errors=True) as root:
        storage = Storage(Path(root).resolve(), keep_seconds)
        storage.folder.mkdir()
        with FileLock(storage.root / "lock"):
            yield storage
