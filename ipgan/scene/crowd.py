"""Shares a photo's room among its heads, so that each is exaggerated and none crushes another.

Positions are complex numbers in photo pixels. Distances from a face are in its own radii.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .head_warp import HeadWarp, Places

_NEIGHBOURS = 8
_GAP = 0.25
"""What a head leaves between itself and the border with a neighbour, for the hair to fit in."""
_HAIR_GIVES = 0.35
"""How far hair is flattened against a neighbour before the whole head is made smaller."""
_CLEAR = 2.4
"""No exaggerated face reaches this far, so beyond it there is no border."""


@dataclass(frozen=True)
class Head:
    """Control points before and after, and the pixels in a crop unit."""

    start: Places
    end: Places
    unit: float

    def kept_within(self, size: tuple[int, int]) -> Head:
        """Shifted so that growing does not push it out of a photo of `size`."""
        before, after = (np.column_stack([p.real, p.imag]) for p in (self.start, self.end))
        margin = 0.06 * np.ptp(before, axis=0).max()
        low, high = np.minimum(before.min(0), margin), np.maximum(before.max(0), size - margin)
        x, y = np.maximum(low - after.min(0), 0) - np.maximum(after.max(0) - high, 0)
        return Head(self.start, self.end + complex(x, y), self.unit)


@dataclass(frozen=True)
class Crowd:
    """Faces as discs."""

    centres: Places
    radii: NDArray[np.float64]

    def around(self, index: int) -> Crowd:
        """Face `index`, first, and its nearest neighbours."""
        near = [index, *self._neighbours(index)]
        return Crowd(self.centres[near], self.radii[near])

    def standing(self, places: Places) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """How much nearer each place is to the first face than to any other, and how far it is
        from that other."""
        distances = np.abs(places[..., None] - self.centres) / self.radii
        other = distances[..., 1:].min(-1, initial=100)
        return other - distances[..., 0], other

    def head_warps(self, heads: dict[int, Head]) -> Iterator[HeadWarp]:
        """The warps to apply in turn. Each holds its neighbours' points where they are by then."""
        heads = {index: self.around(index)._fitted(head) for index, head in heads.items()}
        places = {index: head.start for index, head in heads.items()}
        for index, head in heads.items():
            pins = [places[other] for other in self._neighbours(index) if other in places]
            yield HeadWarp.through(head.start, head.end, np.concatenate([[], *pins]), head.unit)
            places[index] = head.end

    def _neighbours(self, index: int) -> list[int]:
        gaps = np.abs(self.centres - self.centres[index]) - self.radii
        return [int(i) for i in np.argsort(gaps)[: _NEIGHBOURS + 1] if i != index]

    def _room(self, places: Places) -> NDArray[np.float64]:
        lead, other = self.standing(places)
        return np.maximum(lead - _GAP, other - _CLEAR)

    def _fitted(self, head: Head) -> Head:
        """The first face's head within its own room. It gives up size before it gives up shape."""
        room = self._room(head.start)
        own = room >= min(0, np.median(room))
        start, wanted = head.start[own], head.end[own]
        floor = np.minimum(room[own], 0)[:, None] - 1e-6
        # From the full exaggeration down to the same shape in the head's own place and size.
        same = start.mean() + (wanted - wanted.mean()) * np.std(start) / (np.std(wanted) + 1e-9)
        shares = np.linspace(0, 1, 11)
        tries = wanted[:, None] + (same - wanted)[:, None] * shares
        hair = np.abs(start - self.centres[0])[:, None] > 1.1 * self.radii[0]
        overrun = np.maximum(floor - self._room(tries) - _HAIR_GIVES * hair, 0).max(0)
        end = tries[:, np.argmax(overrun <= max(0.1, overrun.min()))]
        # What still sticks out stops at the border.
        paths = start[:, None] + (end - start)[:, None] * shares
        steps = np.minimum.accumulate(self._room(paths) >= floor - 0.1, 1).sum(1)
        return Head(start, paths[np.arange(len(paths)), steps - 1], head.unit)
