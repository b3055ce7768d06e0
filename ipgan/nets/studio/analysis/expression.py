"""Where the eyes look, and what the mouth shows."""

from __future__ import annotations

import numpy as np

from ....faces.topology import IRISES
from ....vector.curves import Values, through
from ..colour import BLACK
from ..subject import Expression
from .marks import UPPER_LID
from .view import View, both_sides

INNER_LIPS = (
    (78, 191, 80, 81, 82, 13, 312, 311, 310, 415, 308),
    (78, 95, 88, 178, 87, 14, 317, 402, 318, 324, 308),
)
_LEAST_SEARCH = 0.036
"""Teeth are looked for in a gap this high at least, as the mesh may close a smile."""
_SMILE_WEIGHTS, _SMILE_BIAS = (25.1, 18.8, 29.1, 1.5, 1.4), -10.3
"""A logistic model on `smile_signs`, fitted to 157 model-labelled mouths of training photos."""
_ROWS = 9


def find_expression(view: View, skin_level: float) -> Expression:
    """`skin_level` is the log brightness of the cheeks."""
    corners = view.front[both_sides((33, 133)), 0]
    middles = view.both(UPPER_LID)[:, [0, -1]].mean(1)
    offsets = (view.points[list(IRISES)] - middles) / view.right / np.ptp(corners, axis=1)
    whiteness = _whiteness(view, skin_level)
    rows = np.median(whiteness, 1)
    teeth = 0.0
    if np.dot(smile_signs(view, whiteness), _SMILE_WEIGHTS) + _SMILE_BIAS > 0:
        brightest = int(rows[: 2 * _ROWS // 3].argmax())
        below = np.flatnonzero(rows[brightest:] < rows[brightest] - 0.3)
        teeth = (brightest + below[0] + 0.5) / _ROWS if len(below) else 1.0
    row = whiteness[max(1, int(4 * teeth))]
    return Expression(
        gaze=complex(np.average(offsets, 0, view.facing + 1e-3)),
        teeth=teeth,
        lower_teeth=bool(rows[-3:].max() > rows.max() - 0.3),
        tooth_gap=bool(teeth and min(row[3], row[5]) - row[4] > 0.3),
    )


def smile_signs(view: View, whiteness: Values) -> Values:
    """The lips' gap, the corners' lift and their span; how white the inside is, and beside lips."""
    corners, middle = view.front[[78, 308]], view.front[[13, 14], 1]
    lips = _pallor(view, view.points[[37, 267, 84, 314, 17]]).mean()
    inside = view.points[[82, 13, 312]] * 0.6 + view.points[[87, 14, 317]] * 0.4
    return np.array(
        [
            min(middle[1] - middle[0], 0.07),
            middle.mean() - corners[:, 1].mean(),
            corners[1, 0] - corners[0, 0],
            np.clip(np.median(whiteness, 1).max(), -1, 0.5),
            np.clip(_pallor(view, inside).mean() - lips, -1, 0.7),
        ]
    )


def _whiteness(view: View, skin_level: float) -> Values:
    """On a grid within the lips, how much more like teeth than the skin each place is."""
    top, bottom = view.points[np.array(INNER_LIPS)[:, 3:-3]]
    extra = max(_LEAST_SEARCH - float(np.abs(bottom - top).mean()), 0) / 2 * view.down
    shares = np.linspace(0.12, 0.88, _ROWS)[:, None]
    inside = through(top - extra, 9) + through(bottom - top + 2 * extra, 9) * shares
    cheeks = view.both([50, 205, 101]).ravel()
    tint = (_pallor(view, cheeks) - view.at(view.logs, cheeks)).mean()
    return _pallor(view, inside) - skin_level - tint


def _pallor(view: View, places: np.ndarray) -> Values:
    """Teeth are bright, and less red than lips, gums or tongue."""
    red, green, _ = np.log(view.at(view.photo, places) + BLACK)
    return green + 1.2 * (green - red)
