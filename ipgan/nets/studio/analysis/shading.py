"""The light that an artist gives any head, whatever the photo's was. Tones are log brightness."""

from __future__ import annotations

import numpy as np
import torch
from torch import Tensor

from ..filters import ramp
from .regions import Regions
from .view import View

# fmt: off
_FORM = (
    # From vertex, to vertex, radius, and the tone on the lit side and on the shaded side.
    (55, 244, 0.024, -0.02, -0.04),  # eye socket
    (47, 129, 0.024, 0.0, -0.05),  # beside the nose
    (64, 94, 0.017, -0.04, -0.06),  # under the nose
    (182, 18, 0.017, -0.05, -0.07),  # under the lip
    (117, 101, 0.045, 0.03, 0.01),  # cheekbone
    (108, 151, 0.075, 0.04, 0.0),  # forehead
    (45, 4, 0.02, 0.06, 0.0),  # tip of the nose
    (208, 199, 0.03, 0.035, 0.0),  # chin
)
# fmt: on
_BLUSH = ((50, 101, 0.075, 1, 1), (4, 45, 0.042, 0.4, 0.4))


def lit_side(yaw: float) -> int:
    """-1 when the light is on the picture's left. A turned head looks towards the light."""
    return 1 if yaw > 0.25 else -1


def form(view: View, regions: Regions) -> Tensor:
    """Shadows and highlights that make the face round."""
    side = lit_side(view.yaw)
    face = regions.face * regions.head
    soft = view.blur(torch.stack([face, regions.head * (1 - regions.face)]), 0.028)
    rim = 1 - soft[0].roll((-3, 6 * side), (0, 1))
    cast = soft[1].roll((4, -2 * side), (0, 1))
    return _spots(view, _FORM) - 0.13 * rim - 0.08 * (1 - view.blur(face, 0.07)) - 0.11 * cast


def blush(view: View) -> Tensor:
    return _spots(view, _BLUSH)


def sheen(view: View, regions: Regions) -> Tensor:
    """From 0 to 1: a band of shine across the hair, brightest towards the light."""
    hair = regions.hair * regions.head
    depth = view.blur(regions.head, 0.1)
    band = torch.exp(-(((depth - 0.86) / 0.1) ** 2)) * ramp(view.blur(hair, 0.035), 0.55, 0.9)
    towards = 0.45 * lit_side(view.yaw) * view.x - view.y
    return band * (0.3 + 0.7 * ramp(towards, 0.1, 0.7))


def _spots(view: View, table: tuple[tuple[float, ...], ...]) -> Tensor:
    """The sum of soft strokes between vertices, on both sides of the face."""
    rows = np.array(table)
    start, end = (view.both(rows[:, column].astype(int)) for column in (0, 1))
    tones = rows[:, 3:].T[:: -lit_side(view.yaw)] * (0.15 + 0.85 * view.facing[:, None])
    # Three round spots make a stroke, and a round Gaussian is a column times a row.
    centres = torch.from_numpy(
        (start + (end - start) * np.array([0.1, 0.5, 0.9])[:, None, None]).ravel()
    )
    radii = np.hypot(rows[:, 2], np.abs(end - start) * 0.16)
    overlap = 1 + 2 * np.exp(-((0.4 * np.abs(end - start) / radii) ** 2) / 2)
    radii, tones = (torch.from_numpy(np.tile(each.ravel(), 3)) for each in (radii, tones / overlap))
    across, down = (
        torch.exp(
            -0.5 * ((view.x[0] - at[:, None]) / radii[:, None]).square().clamp_max(40)
        ).float()
        for at in (centres.real, centres.imag)
    )
    return (down.T * tones.float()) @ across
