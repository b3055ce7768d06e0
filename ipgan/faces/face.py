"""What a finder returns, and what it offers."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Protocol

from ..images import Photo


@dataclass(frozen=True)
class Face:
    """One face, in the pixels of the upright, full-resolution photo."""

    box: tuple[float, float, float, float]
    """Left, top, right and bottom. It may reach past the photo's edge."""
    five: tuple[tuple[float, float], ...]
    """(x, y) of the eyes, nose tip and mouth corners, left to right as the upright face is seen."""
    score: float
    """The finder's confidence, from 0 to 1."""

    @property
    def size(self) -> float:
        """The longer side of the box."""
        return max(self.box[2] - self.box[0], self.box[3] - self.box[1])


class Finder(Protocol):
    """Safe to share between threads. Each list of faces has the largest first."""

    def largest(self, photo: Photo) -> list[Face]:
        """A quick search for the largest faces alone; empty if they are small or turned."""

    def passes(self, photo: Photo) -> Iterator[list[Face]]:
        """Lazily, ever more thorough searches for faces of every size, any way up."""
