"""Measures a face's lines in the photo: brows, creases, eyes, teeth and the rims of glasses."""

from __future__ import annotations

from itertools import product

import numpy as np

from ....vector.canvas import Colour
from ....vector.curves import Curve, Values, arc, tangents, through
from .regions import Regions
from .view import View

UPPER_LID = (33, 246, 161, 160, 159, 158, 157, 173, 133)
LOWER_LID = (33, 7, 163, 144, 145, 153, 154, 155, 133)
_BROW_EDGES = (107, 66, 105, 63, 70), (55, 65, 52, 53, 46)
FOLDS = {
    "lid": ((247, 30, 29, 27, 28, 56, 190), 0.012),
    "bag": ((31, 228, 229, 230, 231, 232, 233), 0.014),
    "smile": ((129, 203, 206, 216, 212), 0.016),
    "jowl": ((57, 202, 210, 169), 0.01),
    "brow": ((104, 69, 108, 151), 0.02),
    "forehead": ((103, 67, 109, 10), 0.012),
    "crow": ((130, 226, 35, 143), 0.004),
    "lower_crow": ((25, 31, 111, 116), 0.004),
}
"""The vertices that each crease follows on the left side, and how far from them it may lie."""
_RIM_POINTS = 32


def find_brows(view: View, regions: Regions) -> tuple[Curve, Values, float, float]:
    """Their middle lines, how much of each shows, their width, and their depth in log light."""
    lines = view.both(_BROW_EDGES).mean(1)
    offsets = np.linspace(-0.06, 0.06, 25)
    across = through(lines, 9)[:, 1:-2, None] + offsets * view.down
    profile = np.average(view.at(view.logs, across).mean(1), 0, view.facing + 1e-3)
    dip = np.linspace(profile[:3].mean(), profile[-5:].max(), len(offsets)) - profile
    middle = int((dip - 300 * offsets**2).argmax())
    depth = max(float(dip[middle]), 0.0)
    width = (dip > 0.55 * depth).sum() * (offsets[1] - offsets[0])
    shown = view.at(regions.face, lines).mean(1) * view.facing
    return (
        lines + 0.7 * offsets[middle] * view.down,
        shown,
        float(np.clip(0.45 * width + 0.035 * depth, 0.017, 0.052)),
        depth,
    )


def find_folds(view: View, regions: Regions) -> tuple[Curve, Values]:
    """Each of `FOLDS` on both sides, moved onto the photo's crease, and how deep that is."""
    lines = np.stack([arc(view.both(vertices), 3, 7) for vertices, _ in FOLDS.values()])
    reach = np.array([room for _, room in FOLDS.values()])[:, None, None, None]
    normals = 1j * tangents(lines) * np.array([[1], [-1]])
    tries = lines[:, :, None] + normals[:, :, None] * reach * np.linspace(-1, 1, 7)[:, None]
    middle, *sides = (
        view.at(view.logs, tries + normals[:, :, None] * step) for step in (0, -0.014, 0.014)
    )
    valleys = (0.5 * np.minimum(*sides) + 0.25 * sum(sides) - middle)[..., 1:-1].mean(3)
    # The two sides share one answer, since a face is more symmetric than its light.
    valleys = np.average(valleys, 1, view.facing + 1e-3)
    best = tries[np.arange(len(lines)), :, valleys.argmax(1)]
    depth = (valleys.max(1) / 0.06).clip(0, 1)[:, None] * view.facing
    shown = (view.at(regions.face - regions.beard, best).min(2) > 0.5) & (view.facing > 0.3)
    return best, np.where(shown, depth, -1)


def sunglasses(view: View, attributes: dict[str, float], skin_level: float) -> float:
    """The reader's chance of them, unless what lies under the eyes is as light as skin."""
    under = view.at(view.logs, view.both([110, 24, 23, 22, 229, 230, 231])).mean(1)
    darkness = skin_level - np.average(under, 0, view.facing + 1e-3)
    return min(attributes["sunglasses"] * float(np.interp(darkness, (0.25, 0.7), (0, 1.6))), 1)


def find_lenses(view: View, dark: bool) -> tuple[Curve, Colour]:
    """The pair of rims that best fits the photo's edges, and their colour."""
    eye = view.front[[33, 133, 362, 263]].mean(0)
    tops, bottoms = (-0.085, -0.074, -0.064), np.linspace(0.065, 0.155, 7)
    sizes = np.array(list(product(tops, bottoms, (0.3, 0.32, 0.34), (2.4, 3.6))))
    top, bottom, outer, power = sizes.T[..., None]
    turn = np.exp(-2j * np.pi * np.arange(_RIM_POINTS) / _RIM_POINTS)
    square = np.where(turn.imag < 0, power + 0.5, power)
    turn = turn / (np.abs(turn.real) ** square + np.abs(turn.imag) ** square) ** (1 / square)
    inner = 0.042
    x = (outer + inner) / 2 + (outer - inner) / 2 * turn.real * (1 - 0.09 * turn.imag)
    y = eye[1] + (top + bottom) / 2 + (bottom - top) / 2 * turn.imag
    z = view.front[168, 2] + 0.005 + 0.6 * x**2
    rims = np.stack([view.posed(np.stack([eye[0] + side * x, y, z], -1)) for side in (-1, 1)], 1)
    outward = rims - rims.mean(2, keepdims=True)
    on, within, without = (
        view.at(view.logs, rims + step * outward / np.abs(outward)) for step in (0, -0.017, 0.017)
    )
    edge = without - within if dark else np.abs(within + without - 2 * on)
    score = np.average(edge.clip(-0.5, 0.5).mean(2), 1, view.facing + 1e-3)
    best = rims[(score - 9 * (sizes[:, 1] - 0.1 - 0.02 * dark) ** 2).argmax()]
    colours = view.at(view.photo, best[view.facing > 0.6].ravel())
    return best, colours[:, colours.sum(0).argsort()[: colours.shape[1] // 4]].mean(1)
