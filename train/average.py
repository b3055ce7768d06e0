"""The running average of a model's weights, which is what gets exported."""

from __future__ import annotations

import copy

import torch
from torch import nn

from ipgan.nets.base import Model


class Average(nn.Module):
    """An exponential average whose memory starts short, so that early weights do not linger."""

    def __init__(self, model: Model, decay: float) -> None:
        super().__init__()
        self.model = copy.deepcopy(model).eval().requires_grad_(False)
        self.decay = decay
        self._parameter_pairs = (list(self.model.parameters()), list(model.parameters()))
        self._source = (model,)  # In a tuple, so that it is not registered as a submodule.

    @torch.no_grad()
    def update(self, step: int) -> None:
        """Mix in the weights as they stand after `step`, counted from 0."""
        torch._foreach_lerp_(*self._parameter_pairs, 1 - min(self.decay, step / (step + 9)))  # type: ignore[arg-type]

    @torch.no_grad()
    def current(self) -> Model:
        """The averaged model, with the trained model's buffers, which are not averaged."""
        for mine, theirs in zip(self.model.buffers(), self._source[0].buffers(), strict=True):
            mine.copy_(theirs)
        return self.model
