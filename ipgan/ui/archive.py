"""Many pictures as one ZIP file."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from zipfile import ZipFile

from ..batch import Outcome
from ..errors import IpganError
from ..layouts.output import Output
from ..settings import Settings
from .storage import Storage

Drawer = Callable[[Sequence[Path], Path, Settings, Output], Iterator[Outcome]]
"""`batch.draw_batch`, given its artist."""


@dataclass(frozen=True)
class Archiver:
    draw: Drawer
    storage: Storage

    def run(
        self,
        uploads: Sequence[Path],
        settings: Settings,
        output: Output,
        progress: Callable[[tuple[int, int]], object],
    ) -> tuple[Path, list[Outcome]]:
        """Draw each upload. Those that fail are also listed in the ZIP, in `errors.txt`."""
        if not uploads:
            raise IpganError("There are no photos to draw; add some first.")
        outcomes: list[Outcome] = []
        with self.storage.workspace() as work:
            # A second link keeps each photo through a batch that outlasts its upload.
            photos = [work / str(index) / upload.name for index, upload in enumerate(uploads)]
            for photo, upload in zip(photos, uploads, strict=True):
                photo.parent.mkdir()
                photo.hardlink_to(upload)
            with ZipFile(work / "caricatures.zip", "w") as archive:
                progress((0, len(photos)))
                for outcome in self.draw(photos, work / "out", settings, output):
                    for file in outcome.files:
                        archive.write(file, file.name)
                        file.unlink()
                    outcomes.append(outcome)
                    progress((len(outcomes), len(photos)))
                if lines := failures(outcomes):
                    archive.writestr("errors.txt", "\n".join(lines) + "\n")
            return self.storage.take(work / "caricatures.zip"), outcomes


def failures(outcomes: Iterable[Outcome]) -> list[str]:
    return [f"{outcome.source.name}: {outcome.error}" for outcome in outcomes if outcome.error]


def pack_faces(storage: Storage, pictures: Iterable[bytes], suffix: str) -> Path:
    """One photo's portraits, numbered as the page shows them."""
    with storage.workspace() as work:
        with ZipFile(work / "portraits.zip", "w") as archive:
            for number, data in enumerate(pictures, 1):
                archive.writestr(f"portrait-{number}{suffix}", data)
        return storage.take(work / "portraits.zip")
