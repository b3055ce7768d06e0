"""The small signs round a sticker's head, each as an outline within 1 of the origin."""

from __future__ import annotations

import numpy as np

from ..vector.curves import Curve

_TURN = np.linspace(0, 2 * np.pi, 96, endpoint=False)
_SIN, _COS = np.sin(_TURN), np.cos(_TURN)
_HEART_Y = 13 * _COS - 5 * np.cos(2 * _TURN) - 2 * np.cos(3 * _TURN) - np.cos(4 * _TURN)
_BOLT = (-1 - 10j, 6 - 10j, 2 - 2.5j, 6.5 - 2.5j, -4 + 12j, -1 + 1.5j, -5.5 + 1.5j)

DOODLES: dict[str, tuple[Curve, str]] = {
    "heart": (_SIN**3 - 1j * _HEART_Y / 16, "#f0435f"),
    "sparkle": (0.95 * _COS**3 + 1.15j * _SIN**3, "#ffd43b"),
    "star": (np.tile([1.05, 0.52], 5) * -1j * np.exp(0.2j * np.pi * np.arange(10)), "#ffc21a"),
    "drop": (0.8 * _SIN * np.sin(_TURN / 2) - 1j * _COS, "#63c5f5"),
    "bolt": (np.array(_BOLT) / 10, "#ffb01f"),
}
"""Each one's outline and colour."""
