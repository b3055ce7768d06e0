"""What the evaluation asks of a measure."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import Any

from ..report import Table
from .study import Study
from .subject import Subject

COPY = "copy the input"
MODEL = "model"


class Unmeasurable(Exception):
    """These pictures do not define a measure. The message says what it needs."""


class Measure(ABC):
    """Notes a little about each input, so that none stays in memory, then sums the notes up."""

    def __init__(self, study: Study) -> None:
        """Raise `Unmeasurable` here, where that is already clear."""
        self.study = study

    @abstractmethod
    def observe(self, subject: Subject) -> Any:
        """A note about one input, or None to pass it over."""

    @abstractmethod
    def table(self, notes: list[Any]) -> Table:
        """There is at least one note."""
