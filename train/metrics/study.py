"""The pictures that an evaluation looks at."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from ipgan import Caricaturist
from ipgan.geometry.alignment import Points
from ipgan.images import load_image

from ..data.dataset import DOMAINS, Dataset
from ..data.folders import LeftOut, scan
from ..data.located import template
from .judge import DlibFace


@dataclass(frozen=True)
class Entry:
    path: Path
    person: str | None


@dataclass
class Study:
    artist: Caricaturist
    inputs: list[Entry]
    references: list[Entry] = field(default_factory=list)
    """Real pictures of the kind that the model makes, in the papers' frame."""
    aligned: bool = False
    """Whether the inputs are crops in the papers' frame, so that no face need be found."""
    chosen_styles: tuple[str | int, ...] = ()
    seed: int = 0

    @classmethod
    def of_folder(cls, artist: Caricaturist, folder: Path, left_out: LeftOut) -> Study:
        return cls(artist, [Entry(found.path, found.person) for found in scan(folder, left_out)])

    @classmethod
    def of_dataset(cls, artist: Caricaturist, folder: Path) -> Study:
        """The test split of a prepared folder."""
        dataset, study = Dataset.open(folder), cls(artist, [], aligned=True)
        source, target = DOMAINS[::-1] if study.reverse else DOMAINS
        study.inputs, study.references = (
            [Entry(folder / item.file, item.person) for item in items]
            for items in (dataset.require(source, "test"), dataset.select(target, "test"))
        )
        return study

    def shorten(self, count: int) -> None:
        """Keep the first `count` inputs, and the references that could be of their people."""
        self.inputs = self.inputs[:count]
        people = {entry.person for entry in self.inputs}
        theirs = [entry for entry in self.references if entry.person in people]
        self.references = (theirs or self.references)[: 2 * count]

    @property
    def reverse(self) -> bool:
        """Whether the model turns caricatures into photos."""
        return getattr(self.artist.model.config, "reverse", False)

    @property
    def styles(self) -> tuple[str | int, ...]:
        """The styles asked for, or else the named ones, or else three seeds."""
        return self.chosen_styles or self.artist.styles or (0, 1, 2)

    @cached_property
    def reference_identities(self) -> dict[Entry, Points]:
        images = ((entry, load_image(entry.path)) for entry in self.references if entry.person)
        return {entry: DlibFace(image, template(image.width)).identity for entry, image in images}
