"""The way that hair or cloth runs, and lines that follow it."""

from __future__ import annotations

import numpy as np
import torch
from torch import Tensor

from ....vector.curves import Curve, Values, unit
from ..filters import ramp
from .view import CELLS, View, resized

_PARTING, _FALL = (0.1, -0.66, 0.1), (0, 1.5, 0.5)
"""Where it is taken to run from and to, on the average head, if the photo does not say."""
_STEPS = 4


class Flow:
    """From the photo's streaks within the mask `seen`, and the outline of the mask `head`."""

    def __init__(self, view: View, seen: Tensor, head: Tensor) -> None:
        self._view = view
        self.source, self._sink = view.posed([_PARTING, _FALL])
        half = CELLS // 2
        # Lines have no sense, so directions are kept as doubled angles.
        streaks, energy = _edge_directions(resized(view.logs, CELLS))
        streaks = streaks * ramp(view.blur(seen, 0.015), 0.8, 0.97) / (energy + 4e-4)
        rim, _ = _edge_directions(view.blur(resized(head, half), 0.04))
        usual = self.usual((view.x + 1j * view.y).numpy()[::2, ::2]) ** 2
        prior = 0.05 * torch.from_numpy(np.stack([usual.real, usual.imag])).float() + 10 * rim
        self._field = view.blur(resized(streaks, half), 0.05) + prior

    def usual(self, points: Curve) -> Curve:
        """The way from the parting, round the face and down."""
        return unit((1 / (points - self.source + 1e-6) - 1 / (points - self._sink + 1e-6)).conj())

    def lines(self, seeds: Curve, steps: Values, within: Tensor) -> Curve:
        """A line through each of `seeds`, which slows to a stop outside the mask `within`."""
        heading = self._direction(seeds, self.usual(seeds))
        points, heading, trail = np.stack([seeds, seeds]), np.stack([-heading, heading]), []
        for _ in range(_STEPS):
            heading = self._direction(points + 0.5 * steps * heading, heading)
            steps = steps * (0.3 + 0.7 * self._view.at(within, points + steps * heading))
            trail.append(points := points + steps * heading)
        back, ahead = np.stack(trail, 2)
        return np.column_stack([back[:, ::-1], seeds, ahead])

    def _direction(self, points: Curve, heading: Curve) -> Curve:
        real, imaginary = self._view.at(self._field, points)
        way = unit(np.sqrt(real + 1j * imaginary))
        return unit(np.where((way * heading.conj()).real < 0, -way, way) + 0.6 * heading)


def scattered(
    view: View, mask: Tensor, spacing: float, least: float, rng: np.random.Generator
) -> Curve:
    """Points about `spacing` apart where `mask` is above `least`, in a random order."""
    line = np.arange(-view.reach, view.reach, spacing)
    jitter = rng.random((len(line), len(line), 3))
    points = line + 1j * line[:, None] + spacing * (jitter[..., 0] + 1j * jitter[..., 1])
    kept = view.at(mask, points) > least
    return points[kept][jitter[kept, 2].argsort()]


def _edge_directions(image: Tensor) -> tuple[Tensor, Tensor]:
    dy, dx = torch.gradient(image)
    return torch.stack([dy * dy - dx * dx, -2 * dx * dy]), dx * dx + dy * dy
