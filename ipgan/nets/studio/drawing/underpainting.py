"""The painted layers before the warp, for marks that take their colour or tone from them."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import torch
from contourpy import contour_generator
from torch import Tensor

from ....vector.curves import Carry, Curve, Values, area, as_curve, evened, unit
from ..analysis.guides import GUIDES
from ..analysis.view import CELLS
from ..box import Box
from ..subject import Subject

_SLOPE_STEP = 0.03
_LEAST_AREA = 0.004


@dataclass(frozen=True)
class Underpainting:
    """`layers` span `reach` crop units each way, and `guides` span the `box` in them.

    `subject` is unwarped, and in their own colours.
    """

    layers: Tensor
    guides: Tensor
    box: Box
    reach: float
    subject: Subject
    carry: Carry

    def guide(self, name: str, points: Curve) -> Values:
        return self._at(self._whole(name), points)

    def colour(self, points: Curve) -> Values:
        """[N, 3], from 0 to 1."""
        return self._at(self.layers[:3], points).T / 2 + 0.5

    def shade(self, points: Curve) -> Values:
        return self._at(self.layers[4], points)

    def flow(self, points: Curve, usual: complex) -> Curve:
        """The way along the edges of the face's shadows, and the `usual` way between them."""
        around = self.shade(points + _SLOPE_STEP * np.array([[1], [-1], [1j], [-1j]]))
        slope = around[0] - around[1] + 1j * (around[2] - around[3])
        return usual * np.sqrt(unit(1 - (slope / usual / 0.06) ** 2))

    def outlines(self, name: str, level: float) -> list[Curve]:
        """Where a guide crosses `level`. Holes run the other way round."""
        line = (np.arange(-1, CELLS + 1) + 0.5) * (2 * self.reach / CELLS) - self.reach
        found = contour_generator(line, line, np.pad(self._whole(name).numpy(), 1)).lines(level)
        loops = [as_curve(np.asarray(each)) for each in found]
        return [evened(loop, 0.012, 0.012) for loop in loops if abs(area(loop)) > _LEAST_AREA]

    def placed(self, points: Curve, axes: Curve) -> tuple[Curve, Curve]:
        """`points`, and the vectors `axes` from them, in the picture."""
        centres, ends = np.split(self.carry(np.append(points, points + axes)), 2)
        return centres, ends - centres

    def _whole(self, name: str) -> Tensor:
        whole = torch.zeros(CELLS, CELLS)
        self.box.of(whole).copy_(self.guides[list(GUIDES).index(name)])
        return whole

    def _at(self, maps: Tensor, points: Curve) -> Values:
        size = maps.shape[-1]
        rows, columns = (
            ((part / self.reach + 1) * size / 2).astype(int).clip(0, size - 1)
            for part in (points.imag, points.real)
        )
        return maps.detach().cpu().numpy()[..., rows, columns].astype(float)
