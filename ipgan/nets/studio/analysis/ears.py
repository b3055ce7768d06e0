"""Places the ears."""

from __future__ import annotations

import numpy as np
import torch
from torch import Tensor

from ....vector.curves import Curve
from .view import View

_LEAST_AREA = 0.0013
_HIDDEN = 0.33
"""The yaw at which the face hides the far ear."""


def find_ears(view: View, mask: Tensor, covering: Tensor) -> tuple[Curve, tuple[bool, bool]]:
    """`Geometry.ears` and whether each shows, from the masks of ears and of hair and hats."""
    roots = view.both(234) / view.right
    found = [_measured(view, mask, side, root) for side, root in zip((-1, 1), roots, strict=True)]
    ears, seen = [], []
    for side, root, own, twin in zip((-1, 1), roots, found, found[::-1], strict=True):
        turn = abs(np.sin(view.yaw)) * (side * view.yaw < 0)
        inner, outer, middle, height = own or (0, 0, *(twin or (0, 0, 0, 0.24))[2:])
        # From the front, an ear grows from the face's edge. From the side, it is where it is seen.
        inner = min(inner, 0.45 * max(turn - 0.2, 0))
        outer = np.clip(outer + 0.02, inner + 0.075 + 0.08 * turn, inner + 0.16)
        corners = side * np.array([inner, inner - 0.03, outer])
        ears.append(
            (root + corners + 1j * (middle + height * np.array([-0.5, 0.5, -0.1]))) * view.right
        )
        bare = view.at(covering, ears[-1][1:]).max() < 0.3
        seen.append(
            bool(own and side * view.yaw < _HIDDEN)
            or bool(twin and bare and side * view.yaw < 0.12)
        )
    return np.array(ears), (seen[0], seen[1])


def _measured(view: View, mask: Tensor, side: int, root: complex) -> tuple[float, ...] | None:
    """An ear's inner and outer edges and its middle, from `root`, and its height."""
    outward, down = side * (view.across - root.real), view.along - root.imag
    own = (torch.hypot(outward - 0.1, 0.9 * down) < 0.26) & (mask > 0.3)
    if view.area(own) < _LEAST_AREA:
        return None
    inner, outer = outward[own].quantile(torch.tensor([0.06, 0.98])).tolist()
    height = 0.45 * float(down[own].max() - down[own].min()) + 0.135
    return inner, outer, float(down[own].mean()), float(np.clip(height, 0.2, 0.28))
