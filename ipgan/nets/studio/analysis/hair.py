"""Finds which way hair runs, follows it into locks, and breaks its silhouette into tufts."""

from __future__ import annotations

import numpy as np
import torch
from torch import Tensor

from ....vector.curves import Curve, tangents, unit
from ..filters import ramp
from ..subject import Hair
from .regions import Regions
from .view import CELLS, View, resized

_PARTING, _FALL = (0.1, -0.66, 0.1), (0, 1.5, 0.5)
"""Where hair is taken to run from and to, on the average head, if the photo does not say."""
_STEPS, _SPACING = 4, 0.046
_LOCK_STEP = 0.034
_CROPPED = (1.17, 1.34)
"""How far hair reaches, in skulls, when it is cropped and when it is long enough for locks."""
_TUFT, _CURL = 0.17, 0.085
"""Their lengths along the silhouette."""


class Strands:
    def __init__(self, view: View, regions: Regions, curliness: float) -> None:
        self._view, self._regions = view, regions
        self._rng = np.random.default_rng(0)
        self._mask = regions.hair * ramp(regions.head, 0.3, 0.6)
        self._depth = view.blur(self._mask, 0.07)
        self._flow = self._find_flow()
        reach = regions.skull[self._mask > 0.5]
        thickness = float(reach.quantile(0.93)) if len(reach) else 0.0
        self._length = float(np.interp(thickness, _CROPPED, (0, 1)))
        self._curly = curliness > 0.75 - 0.4 * (1 - self._length)
        self._waviness = float(np.interp(curliness, (0.15, 0.75), (0, 1)))

    def locks(self, sheen: Tensor) -> tuple[Curve, Hair]:
        """Lines along the hair, and what is known of each, given the map of its `sheen`."""
        view = self._view
        seeds = self._scattered(self._mask, _SPACING, 0.7)
        depth = view.at(self._depth, seeds)
        step = (
            _LOCK_STEP
            * np.interp(depth, (0.3, 0.85), (0.45, 1))
            * self._rng.uniform(0.6, 1.25, len(seeds))
        )
        step = step * (0.3 + 0.7 * self._length)
        heading = self._direction(seeds, self._usual(seeds))
        back, ahead = (self._followed(seeds, way * heading, step) for way in (-1, 1))
        locks = np.column_stack([*back[::-1], seeds, *ahead])
        waves = np.sin(38 * np.abs(locks - view.posed(_PARTING)) + 7 * locks.real)
        locks = locks + 0.013j * self._waviness * self._length * waves * tangents(locks)
        beside = view.at(view.blur(self._regions.face * self._regions.head, 0.025), seeds)
        return locks, Hair(
            view.at(sheen, seeds),
            (beside > 0.1).astype(float),
            depth * (0.4 + 0.6 * self._length),
            self._curly,
            self._length,
        )

    def whiskers(self, density: Tensor) -> Curve:
        view = self._view
        seeds = self._scattered(density * self._regions.head, 0.015, 0.3)
        seeds = seeds[view.at(density, seeds) > self._rng.random(len(seeds)) ** 0.7]
        way = unit(unit(seeds - view.points[4]) + 1.1 * view.down)
        way = way * np.exp(0.2j * self._rng.normal(size=len(seeds)))
        return seeds[:, None] + way[:, None] * np.array([-0.013, 0.002j, 0.018])

    def tufted(self, outline: Curve) -> Curve:
        """The head's `outline` with points where straight hair ends, or scallops for curls."""
        view, along = self._view, tangents(outline)
        inward = outline + 0.05j * along
        hair = ramp(view.at(self._regions.hair, inward), 0.5, 0.9)
        height = hair * np.interp(view.at(self._depth, inward), (0.3, 0.65), (0.15, 1))
        height = height * (0.2 + 0.8 * self._length)
        spacing = np.abs(outline[1] - outline[0])
        knots = np.cumsum(self._rng.uniform(0.55, 1.6, 200)) * (_CURL if self._curly else _TUFT)
        phase = np.interp(np.arange(len(outline)) * spacing, np.append(0, knots), np.arange(201))
        index, phase = phase.astype(int), phase % 1
        height = height * self._rng.uniform(0.25, 1, 201)[index]
        if self._curly:
            return outline - 1j * along * height * (0.032 * np.sin(np.pi * phase) ** 0.8 - 0.008)
        forward = (self._usual(outline) / along).real > 0
        rise = np.where(forward, phase, 1 - phase) ** 2
        return outline + along * height * rise * (np.where(forward, 0.035, -0.035) - 0.028j)

    def _usual(self, points: Curve) -> Curve:
        """The way from the parting, round the face and down."""
        start, end = self._view.posed([_PARTING, _FALL])
        return unit(1 / (points - start + 1e-6).conj() - 1 / (points - end + 1e-6).conj())

    def _find_flow(self) -> Tensor:
        """Directions as doubled angles [2, H, W], since hair's lines have no sense."""
        view, half = self._view, CELLS // 2
        inner = ramp(view.blur(self._regions.seen["hair"], 0.015), 0.8, 0.97)
        dy, dx = torch.gradient(resized(view.logs, CELLS))
        energy = dx * dx + dy * dy
        found = torch.stack([dy * dy - dx * dx, -2 * dx * dy]) * inner / (energy + 4e-4)
        usual = self._usual((view.x + 1j * view.y).numpy()[::2, ::2]) ** 2
        dy, dx = torch.gradient(view.blur(resized(self._regions.head, half), 0.04))
        rim = torch.stack([dy * dy - dx * dx, -2 * dx * dy])
        prior = 0.05 * torch.from_numpy(np.stack([usual.real, usual.imag])) + 10 * rim
        return view.blur(resized(found, half), 0.05) + prior.float()

    def _direction(self, points: Curve, heading: Curve) -> Curve:
        real, imaginary = self._view.at(self._flow, points)
        way = unit(np.sqrt(real + 1j * imaginary))
        return unit(np.where((way * heading.conj()).real < 0, -way, way) + 0.6 * heading)

    def _followed(self, points: Curve, heading: Curve, step: np.ndarray) -> list[Curve]:
        trail = []
        for _ in range(_STEPS):
            heading = self._direction(points + 0.5 * step * heading, heading)
            room = self._view.at(self._mask, points + step * heading)
            step = step * (0.3 + 0.7 * room)
            trail.append(points := points + step * heading)
        return trail

    def _scattered(self, mask: Tensor, spacing: float, least: float) -> Curve:
        line = np.arange(-self._view.reach, self._view.reach, spacing)
        grid = (line + 1j * line[:, None]).ravel()
        grid = grid + spacing * (self._rng.random((len(grid), 2)) - 0.5).view(complex)[:, 0]
        grid = self._rng.permutation(grid)
        return grid[self._view.at(mask, grid) > least]
