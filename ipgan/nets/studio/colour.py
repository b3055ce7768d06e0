"""Single colours: sRGB from 0 to 1, and CIELAB."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from ...vector.canvas import Colour

LUMA = (0.299, 0.587, 0.114)
WHITE = np.ones(3)
BLACK = 0.06
"""Added to a brightness before its logarithm is taken, so that black has a finite one."""
_TO_XYZ = np.array([[0.4339, 0.3762, 0.1899], [0.2126, 0.7152, 0.0722], [0.0177, 0.1095, 0.8728]])
"""From linear sRGB, with white at (1, 1, 1)."""
_TO_LAB = np.array([[0, 116, 0], [500, -500, 0], [0, 200, -200]])
_FROM_XYZ, _FROM_LAB = np.linalg.inv(_TO_XYZ), np.linalg.inv(_TO_LAB)
_LAB_OFFSET = np.array([16, 0, 0])


def linear(rgb: ArrayLike) -> Colour:
    rgb = np.clip(rgb, 0, 1)
    return np.where(rgb > 0.04045, ((rgb + 0.055) / 1.055) ** 2.4, rgb / 12.92)


def encoded(light: ArrayLike) -> Colour:
    light = np.clip(light, 0, 1)
    return np.where(light > 0.0031308, 1.055 * light ** (1 / 2.4) - 0.055, 12.92 * light)


def to_lab(rgb: ArrayLike) -> Colour:
    xyz = linear(rgb) @ _TO_XYZ.T
    return np.where(xyz > 0.008856, np.cbrt(xyz), 7.787 * xyz + 16 / 116) @ _TO_LAB.T - _LAB_OFFSET


def to_rgb(lab: ArrayLike) -> Colour:
    roots = (np.asarray(lab) + _LAB_OFFSET) @ _FROM_LAB.T
    return encoded(np.where(roots > 0.2069, roots**3, (roots - 16 / 116) / 7.787) @ _FROM_XYZ.T)


def luma(rgb: ArrayLike) -> float:
    return float(np.dot(rgb, LUMA))


def mix(first: ArrayLike, second: ArrayLike, share: float) -> Colour:
    """`first`, moved the `share` of the way to `second`."""
    return np.add(first, np.subtract(second, first) * share)
