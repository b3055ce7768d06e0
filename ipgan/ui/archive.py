"""Many pictures as one ZIP file."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from zipfile import ZipFile

from ..batch import Outcome
from ..batch.listing import check_count
from ..batch.naming import OutputNames, relative_name
from ..errors import IpganError
from ..io.files import writing
from ..layouts.output import Output
from ..settings import Settings
from .space import Hardware
from .storage import Storage


class Batch:
    """Named photos, drawn into `folder` all at once or a few at a time as they arrive."""

    def __init__(
        self,
        hardware: Hardware,
        folder: Path,
        names: Sequence[str],
        settings: Settings,
        output: Output,
    ) -> None:
        if not names:
            raise IpganError("There are no photos to draw; add some first.")
        check_count(len(names))
        self.names = [relative_name(name) for name in names]
        self._draw, self._folder = hardware.drawer(folder, settings, output), folder
        # Which file a photo gets depends on the names of those that come after it.
        paths = OutputNames(folder, self.names, output.suffix, (), overwrite=False)
        self._targets = [self._inside(paths.take(index)) for index in range(len(names))]
        self._outcomes: dict[int, Outcome] = {}

    def draw(self, photos: Mapping[int, Path]) -> Iterator[int]:
        """Draw photos by their place in `names`, each once, and yield each place as it is done."""
        places = [place for place in photos if place not in self._outcomes]
        drawn = self._draw([photos[p] for p in places], [self._targets[p] for p in places])
        for place, outcome in zip(places, drawn, strict=True):
            self._outcomes[place] = outcome
            yield place

    def skip(self, place: int, why: str) -> None:
        self._outcomes.setdefault(place, Outcome(Path(), (), why))

    def entry(self, place: int) -> dict:
        """What became of one photo."""
        outcome = self._outcomes.get(place) or Outcome(Path(), (), "The batch was stopped first.")
        return {
            "photo": str(self.names[place]),
            "files": [self._inside(file) for file in outcome.files],
            "error": outcome.error,
            "warnings": list(outcome.warnings),
        }

    def report(self) -> list[dict]:
        return [self.entry(place) for place in range(len(self.names))]

    def pack(self, storage: Storage, contents: bool = False) -> Path:
        """`errors.txt` lists the photos that failed, and `contents.txt` which gave which file."""
        report = self.report()
        pairs = [(entry["photo"], file) for entry in report for file in entry["files"]]
        notes = {
            "contents.txt": [f"{photo} -> {file}" for photo, file in pairs if contents],
            "errors.txt": [f"{each['photo']}: {each['error']}" for each in report if each["error"]],
        }
        return pack(storage, "caricatures.zip", self._folder, [file for _, file in pairs], notes)

    def _inside(self, path: Path) -> str:
        return path.relative_to(self._folder).as_posix()


def pack(
    storage: Storage,
    name: str,
    folder: Path,
    files: Iterable[str],
    notes: Mapping[str, Sequence[str]] | None = None,
) -> Path:
    """Store a ZIP of these files of `folder`, and of a text file for each note that has lines."""
    with storage.workspace() as work, writing(work / name):
        with ZipFile(work / name, "w") as archive:
            for file in files:
                archive.write(folder / file, file)
            for note, lines in (notes or {}).items():
                if lines:
                    archive.writestr(note, "\n".join([*lines, ""]).encode(errors="replace"))
        return storage.take(work / name)
