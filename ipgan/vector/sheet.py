"""A canvas measured in pixels, for flat shapes with an outline."""

from __future__ import annotations

import math

import numpy as np
from PIL import Image, ImageColor

from .canvas import Canvas, Colour
from .curves import Curve, evened


class Sheet:
    """Points are x + iy, in pixels from the top left. Colours are CSS."""

    def __init__(self, width: float, height: float) -> None:
        self.width, self.height = max(math.ceil(width), 1), max(math.ceil(height), 1)
        self._canvas = Canvas()

    def shapes(self, loops: list[Curve], colour: str, line: float = 0, ink: str = "") -> None:
        """Fill `loops`, and draw one line, `line` pixels wide, round the outside of them all."""
        for loop in loops if line else ():
            smooth = self._placed(evened(loop, line / 3, line / 2))
            self._canvas.outline(smooth, 4 * line / self.width, _rgb(ink))
        for loop in loops:
            self._canvas.fill(self._placed(loop), _rgb(colour))

    def image(self) -> Image.Image:
        return Image.fromarray(
            self._canvas.render(np.empty((self.height, self.width, 4), np.uint8))
        )

    def _placed(self, points: Curve) -> Curve:
        return points * 2 / self.width - (1 + 1j)


def oval(centre: complex, half: complex, squareness: float = 2) -> Curve:
    """A superellipse that spans `half` each way: an ellipse, or from 2 up ever more a box."""
    turn = np.exp(2j * np.pi * np.arange(360) / 360)
    turn = turn / (abs(turn.real) ** squareness + abs(turn.imag) ** squareness) ** (1 / squareness)
    return centre + half.real * turn.real + 1j * half.imag * turn.imag


def rounded_box(centre: complex, half: complex, radius: float) -> Curve:
    x, y = half.real - radius, half.imag - radius
    corners = np.array([x + 1j * y, -x + 1j * y, -x - 1j * y, x - 1j * y])
    quarters = np.arange(4)[:, None] + np.linspace(0, 1, 24)
    return (centre + corners[:, None] + radius * np.exp(0.5j * np.pi * quarters)).ravel()


def _rgb(colour: str) -> Colour:
    return np.array(ImageColor.getrgb(colour)[:3]) / 255
