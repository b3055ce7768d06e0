"""What stands behind the figure. Each pattern takes a shape of its own for each person.

A pattern is how much of the accent covers the ground. Lengths are pixels of a 512 px picture.
"""

from __future__ import annotations

from itertools import pairwise

import numpy as np
import torch
from torch import Tensor

from ...vector.canvas import Canvas
from ...vector.curves import Curve, circle, ribbon, taper
from .colour import WHITE
from .drawing.brushes import dab, hatches, scattered
from .styles import PATTERNS, Dials
from .textures import Textures

_MIDDLE = -0.055j
"""Of the head, where the picture spans -1 to 1, as it does for all curves here."""


class Backdrop:
    def __init__(self, dial: Dials, textures: Textures, seed: int) -> None:
        self._dial, self._textures, self._seed = dial, textures, seed

    def cover(self) -> Tensor:
        total = torch.zeros(1, 1, *self._textures.shape, device=self._textures.device)
        for index, name in enumerate(PATTERNS):
            if self._dial[name].any():
                rng = np.random.default_rng([self._seed, index])
                total.addcmul_(getattr(self, name)(rng), self._dial[name])
        if self._dial["engrave"].any():
            ruled = self._textures.within(4.2 * (total - 0.05 - self._textures.lines(0, 4.2)) / 2)
            total.lerp_(ruled * (20 * total).clamp_(0, 1), self._dial["engrave"])
        return total

    def splash(self, rng: np.random.Generator) -> Tensor:
        """Two wet washes that overlap, and drops flicked round them."""
        textures, seed = self._textures, int(rng.integers(2**30))
        turn, squash = np.exp(1j * rng.uniform(0, np.pi)), rng.uniform(0.72, 1)
        centre = _MIDDLE + 0.09 * _anywhere(rng)
        edge = textures.noise(5, seed).mul_(17).add_(textures["torn"], alpha=10)
        depth = edge.add_(205 / squash**0.45).sub_(self._distance(centre, turn, squash))
        second = textures.noise(9, seed).mul_(24).add_(textures["torn"], alpha=-4).add_(165)
        second = textures.within(second.sub_(self._distance(0.3 * _anywhere(rng))))
        pooled = depth.relu().mul_(-0.2).exp_().mul_(0.45).add_(textures.noise(8, seed), alpha=0.13)
        pooled.add_(second, alpha=0.22).add_(textures["grain"], alpha=0.035).add_(0.55)
        canvas = Canvas()
        for _ in range(3):
            drops = _anywhere(rng) * (1 + 0.1 * rng.normal(size=9) + 0.16j * rng.normal(size=9))
            canvas.fill(circle(drops, 0.004 + 0.022 * rng.random(9) ** 3), WHITE, 0.75)
        return torch.maximum(textures.within(depth).mul_(pooled), textures.drawn(canvas))

    def disc(self, rng: np.random.Generator) -> Tensor:
        """A brushed sun, ring or band; or from a burin, a framed oval, arch or lozenge."""
        canvas, kind = Canvas(), rng.integers(4)
        if self._dial["engrave"].any():
            loop = circle(0, 1, 360)
            power = np.where(loop.imag > 0, (2, 2, 9, 1.4)[kind], (2, 3.4, 2, 1.4)[kind])
            loop = loop / (np.abs(loop.real) ** power + np.abs(loop.imag) ** power) ** (1 / power)
            loop = (0.9 if kind < 3 else 1.08) * (rng.uniform(0.88, 1) * loop.real + 1j * loop.imag)
            canvas.fill(loop, WHITE, 0.34)
            canvas.outline(loop, 0.014, WHITE)
            canvas.outline(loop * (1.045 + 0.008 * np.cos(np.angle(loop) * 60)), 0.009, WHITE)
        elif kind < 2:
            radius = rng.uniform(0.8, 0.88) if kind else rng.uniform(0.52, 0.64)
            centre = _MIDDLE + (0.93 - radius) * np.exp(-1j * rng.choice([0.6, np.pi - 0.6]))
            loop = circle(0, radius, 240)
            canvas.fill(centre + loop * (1 + 0.002 * rng.normal(size=240)), WHITE)
        else:
            along = np.linspace(0, 1, 60)
            if kind == 2:
                line = _MIDDLE + 0.77 * _anywhere(rng) * np.exp(5.9j * along)
            else:
                line = (2.1 * along - 1 + 0.5j * (along - 0.5) ** 2) * np.exp(
                    rng.choice([-0.5j, 3.6j])
                )
            _dry_stroke(canvas, line, 0.24 if kind == 2 else 1.0, rng)
        return self._textures.drawn(canvas)

    def glow(self, rng: np.random.Generator) -> Tensor:
        """A pool of light, with discs, beams or rings in it where there is no brushwork."""
        centre = _MIDDLE + 0.3 * _anywhere(rng)
        pool = self._distance(centre).div_(270).pow_(3).neg_().exp_()
        if self._dial["mottle"].any():
            return pool
        canvas, kind = Canvas(), rng.integers(3)
        for index in range((16, 4, 4)[kind]):
            if kind == 0:
                shape = circle(_anywhere(rng) * rng.uniform(0.7, 1.2), rng.uniform(0.05, 0.2), 72)
            elif kind == 1:
                foot = 0.9 * index - 1.5 + np.array([0, rng.uniform(0.3, 0.6)]) + 1.1j
                shape = np.append(foot, 3 * centre.real - 2.2j)
            else:
                shape = circle(centre, 0.62 + 0.2 * index, 180)
            canvas.fill(shape, WHITE, rng.uniform(0.08, 0.16))
        return pool.mul_(0.85).add_(self._textures.drawn(canvas))

    def rays(self, rng: np.random.Generator) -> Tensor:
        """Straight or curling rays, speed lines, or a burst."""
        canvas, kind, count = Canvas(), rng.integers(4), int(rng.integers(10, 19))
        centre = _MIDDLE + 0.2 * _anywhere(rng)
        if kind < 2:
            out = np.linspace(0, 1.8, 32)
            edge = out * np.exp(1j * kind * rng.choice([-0.8, 0.8]) * out)
            ray = np.append(edge, edge[::-1] * np.exp(1j * np.pi / count))
            canvas.fill(centre + circle(0, 1, count)[:, None] * ray, WHITE)
        elif kind == 2:
            ways = circle(0, 1, 5 * count) * np.exp(0.02j * rng.normal(size=5 * count))
            lines = ways[:, None] * (1.7 + np.array([0.06j, -0.06j, 0]))
            lines[:, 2] = ways * rng.uniform(0.6, 1, len(ways))
            canvas.fill(circle(0, 2), WHITE)
            canvas.fill(centre + lines, 0 * WHITE)
        else:
            canvas.fill(_burst(count, rng), WHITE)
        return self._textures.drawn(canvas)

    def spots(self, rng: np.random.Generator) -> Tensor:
        """Halftone dots that swell towards the head, one side or a burst."""
        textures, kind = self._textures, rng.integers(3)
        angle, period = rng.choice([15, 30, 45]), rng.uniform(17, 28)
        apart = torch.hypot(textures.lines(angle, period), textures.lines(angle + 90, period))
        if kind == 0:
            way = _anywhere(rng) / 380
            radius = (textures.x * way.real + textures.y * way.imag).add_(0.62)
        else:
            radius = self._distance(_MIDDLE).div_(-rng.uniform(300, 420)).add_(1.3)
        dots = textures.within(radius.sub_(apart).mul_(period / 2))
        if kind < 2:
            return dots
        canvas = Canvas()
        canvas.fill(_burst(int(rng.integers(9, 15)), rng), WHITE)
        return torch.maximum(dots, textures.drawn(canvas))

    def mottle(self, rng: np.random.Generator) -> Tensor:
        """Broad dabs that circle the head, slant, or cross."""
        canvas, kind, slant = Canvas(), rng.integers(3), _anywhere(rng)
        points = scattered(1.05, 0.105, rng)
        ways = (
            1j * np.exp(1j * np.angle(points - _MIDDLE) + 0.3j),
            slant * np.exp(0.6j * np.sin(3 * (points / slant).real)),
            slant * 1j ** (np.sin(5 * points.real) * np.sin(4 * points.imag + 1) > 0),
        )[kind] * np.exp(0.15j * rng.normal(size=len(points)))
        tones = np.tile(0.5 + 0.11 * rng.normal(size=(len(points), 1)), 3)
        canvas.fill(circle(0, 2), WHITE / 2)
        dab(canvas, points, ways * rng.uniform(0.11, 0.2, len(points)), 0.05, tones, 0.85)
        return self._textures.drawn(canvas).sub_(0.5).mul_(1.15)

    def stripes(self, rng: np.random.Generator) -> Tensor:
        """A patch, round or square, scribbled in with the style's marker or pencil."""
        canvas, way = Canvas(), np.exp(1j * rng.choice([-1.0, -0.6, -0.15, -1.45, 0.6]))
        power, centre = rng.choice([2, 2, 5]), _MIDDLE + 0.08 * _anywhere(rng)
        if self._dial["mono"].any():
            points = scattered(0.9, 0.13, rng)
            room = 1 - (np.abs(points.real) ** power + np.abs(points.imag) ** power) / 0.88**power
            weight = room * (1 + 0.9 * (points * _anywhere(rng)).real)
            for least, turn in ((0.1, 1), (0.55, np.exp(0.7j))):
                some = centre + points[(weight > least) & (room > 0)]
                axes = 0.17 * way * turn * np.exp(0.07j * rng.normal(size=len(some)))
                canvas.stamp(hatches(7, 0.24), some, axes, 0.075, np.ones((len(some), 3)), 0.6)
        else:
            # The tip goes to and fro, and the ink is darker where it crosses itself.
            across = np.linspace(-0.78, 0.78, 19)
            reach = (0.85**power - np.abs(across) ** power) ** (1 / power)
            turns = reach * (-1) ** np.arange(19) + 0.05 * rng.normal(size=19) + 1j * across
            along = np.linspace(0, 1, 16)
            for start, end in pairwise(turns):
                line = start + (end - start) * along + 0.2j * (along - 0.5) ** 2
                canvas.fill(centre + way * ribbon(line, 0.21 - 0.05 * along), WHITE, 0.55)
        return self._textures.drawn(canvas)

    def _distance(self, centre: complex, turn: complex = 1, squash: float = 1) -> Tensor:
        x, y = self._textures.x - 256 * centre.real, self._textures.y - 256 * centre.imag
        return torch.hypot(x * turn.real + y * turn.imag, (y * turn.real - x * turn.imag) / squash)


def _anywhere(rng: np.random.Generator) -> complex:
    """A random direction."""
    return complex(np.exp(1j * rng.uniform(0, 2 * np.pi)))


def _burst(spikes: int, rng: np.random.Generator) -> Curve:
    reach = np.where(np.arange(2 * spikes) % 2, rng.uniform(0.98, 1.3, 2 * spikes), 0.76)
    return _MIDDLE + _anywhere(rng) * circle(0, 1, 2 * spikes) * reach


def _dry_stroke(canvas: Canvas, line: Curve, width: float, rng: np.random.Generator) -> None:
    """One sweep of a wide brush, whose bristles run dry one after another."""
    bristles, side = 40, 1j * np.exp(1j * np.angle(np.gradient(line)))
    for across in np.linspace(-0.5, 0.5, bristles):
        first = int(len(line) * (0.2 * across**2 + 0.02 * rng.random()))
        part = slice(first, int(len(line) * rng.uniform(0.78 - 0.3 * abs(across), 1)))
        track = (line + side * across * width)[part]
        canvas.fill(ribbon(track, 2.6 * width / bristles * taper(len(track), 0.2, 0.6)), WHITE)
