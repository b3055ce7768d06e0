"""Finds which way hair runs, follows it into locks, and breaks its silhouette into tufts."""

from __future__ import annotations

import numpy as np
from torch import Tensor

from ....vector.curves import Curve, Values, tangents, unit
from ..filters import ramp
from ..subject import Hair
from .flow import Flow, scattered
from .regions import Regions
from .view import View

_SPACINGS = {"straight": 0.048, "curly": 0.046, "coily": 0.021}
_LOCK_STEP = 0.034
_BUMPS = {"straight": (0.17, 0.028), "curly": (0.085, 0.032), "coily": (0.036, 0.013)}
"""The length and the height of what breaks the silhouette."""
_TIPS = 0.075, 0.085
"""The same for the ends of long hair."""


class Strands:
    def __init__(self, view: View, regions: Regions, attributes: dict[str, float]) -> None:
        self._view, self._regions = view, regions
        self._rng = np.random.default_rng(0)
        self._mask = regions.hair * ramp(regions.head, 0.3, 0.6)
        self._depth = view.blur(self._mask, 0.07)
        self._flow = Flow(view, regions.seen["hair"], regions.head)
        self._length = float(np.interp(attributes["cropped"], (0.35, 0.8), (1, 0)))
        curly, coily = attributes["curly"], attributes["coily"]
        self._texture = "curly" if curly > 0.72 else "straight"
        if coily > max(0.62, curly) or self._length < 0.1:
            self._texture = "coily"
        self._tousled = 1 - 0.65 * attributes["lashes"]
        self._waviness = float(np.interp(curly, (0.2, 0.7), (0, 1.2)))

    def locks(self, sheen: Tensor) -> tuple[Curve, Hair]:
        """Lines along the hair, and what is known of each, given the map of its `sheen`."""
        view = self._view
        seeds = scattered(view, self._mask, _SPACINGS[self._texture], 0.7, self._rng)
        depth = view.at(self._depth, seeds)
        if self._texture == "coily":
            locks = seeds[:, None]
        else:
            steps = np.interp(depth, (0.3, 0.85), (0.45, 1)) * (0.3 + 0.7 * self._length)
            steps = steps * _LOCK_STEP * self._rng.uniform(0.6, 1.25, len(seeds))
            locks = self._flow.lines(seeds, steps, self._mask)
        if self._texture == "straight":
            waves = np.sin(34 * np.abs(locks - self._flow.source) + 7 * locks.real)
            locks = locks + 0.014j * self._waviness * self._length * waves * tangents(locks)
        beside = view.at(view.blur(self._regions.face * self._regions.head, 0.025), seeds)
        return locks, Hair(
            shine=view.at(sheen, seeds),
            fringe=beside > 0.1,
            depth=depth * (0.4 + 0.6 * self._length),
            texture=self._texture,
            length=self._length,
        )

    def whiskers(self, density: Tensor) -> Curve:
        view = self._view
        seeds = scattered(view, density * self._regions.head, 0.012, 0.22, self._rng)
        seeds = seeds[view.at(density, seeds) > self._rng.random(len(seeds))]
        way = unit(unit(seeds - view.points[4]) + 1.1 * view.down)
        way = way * np.exp(0.2j * self._rng.normal(size=len(seeds)))
        way = way * np.interp(view.at(density, seeds), (0.3, 0.8), (0.45, 1.5))
        return seeds[:, None] + way[:, None] * np.array([-0.013, 0.002j, 0.018])

    def tufted(self, outline: Curve) -> Curve:
        """The head's `outline` with points where straight hair ends, or scallops for curls."""
        view, along = self._view, tangents(outline)
        inward = outline + 0.05j * along
        hair = ramp(view.at(self._regions.hair, inward), 0.5, 0.9) * (0.25 + 0.75 * self._length)
        hair = hair * np.interp(view.at(self._depth, inward), (0.3, 0.65), (0.15, 1))
        length, height = _BUMPS[self._texture]
        phase, size = self._bumps(outline, length)
        if self._texture != "straight":
            return outline - 1j * along * hair * height * (size * np.sin(np.pi * phase) - 0.25)
        fall = self._flow.usual(outline)
        leaving = ramp((1j * fall / along).real, 0.35, 0.8) * ramp(outline.imag, 0.2, 0.4)
        sense = np.sign((fall / along).real)
        rise = np.where(sense > 0, phase, 1 - phase) ** 2 * size * (1 - leaving) * self._tousled
        phase, size = self._bumps(outline, _TIPS[0])
        tips = _TIPS[1] * leaving * (size * (1 - np.abs(2 * phase - 1)) ** 1.5 - 0.1)
        return outline + hair * (along * rise * height * (1.2 * sense - 1j) + fall * tips)

    def _bumps(self, outline: Curve, length: float) -> tuple[Values, Values]:
        """How far through its bump each point is, and that bump's size; both from 0 to 1."""
        places = np.arange(len(outline)) * np.abs(outline[1] - outline[0]) / length
        count = 2 * int(places[-1]) + 4
        knots = np.append(0, self._rng.uniform(0.55, 1.6, count - 1).cumsum())
        phase = np.interp(places, knots, np.arange(count))
        return phase % 1, self._rng.uniform(0.3, 1, count)[phase.astype(int)]
