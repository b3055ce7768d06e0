"""The part of the view that holds the head, which is all that the painting networks look at."""

from __future__ import annotations

from dataclasses import dataclass

from torch import Tensor

_STEPS = 32
"""A box's edges lie on this many steps across the view, which suits the networks' strides."""


@dataclass(frozen=True)
class Box:
    top: int
    bottom: int
    left: int
    right: int

    @classmethod
    def around(cls, masks: Tensor) -> Box:
        """With room for tufts around `masks` [B, S, S], and for some neck below."""
        size, any_ = masks.shape[-1], (masks > 0.1).any(0)
        rows, columns = (any_.any(axis).nonzero()[:, 0] * _STEPS / size for axis in (1, 0))
        edges = rows[0] - 0.4, rows[-1] + 2.4, columns[0] - 0.4, columns[-1] + 1.4
        return cls(*(int(edge.clamp(0, _STEPS)) for edge in edges))

    def of(self, images: Tensor) -> Tensor:
        """The box in `images` [..., S, S], which span the view. It shares their memory."""
        step = images.shape[-1] // _STEPS
        return images[
            ..., self.top * step : self.bottom * step, self.left * step : self.right * step
        ]
