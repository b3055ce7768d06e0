"""What the training loop asks of a preset."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from torch import Tensor, nn
from torch.optim import Optimizer

from ipgan.errors import IpganError
from ipgan.nets.base import Model
from ipgan.nets.checkpoints import load_model

from .options import Options

Batch = dict[str, Tensor]
BatchSource = Callable[[int, np.random.Generator], Batch]
Terms = dict[str, Tensor]
"""Named scalars, already weighted. The loop minimises their sum, except that names which start
with "_" are only logged."""


class Objective(nn.Module, ABC):
    """A model with its critics, data and losses.

    A killed run resumes exactly if all that changes during training is a parameter, a buffer or
    an optimiser's state. The loop seeds torch before construction, and from (seed, step, process)
    before each batch and each step, so those may draw from torch's global generator.
    """

    options_type: ClassVar[type[Options]]

    model: Model
    """What is averaged and exported."""
    simultaneous: bool = False
    """Whether a step's phases all take their gradients before any of them updates."""

    def __init__(self, options: Any, data: Path) -> None:
        super().__init__()
        self.options = options
        self.data = data

    @classmethod
    def starting(cls, options: Any, data: Path, weights: str | None) -> Objective:
        """The objective of a new run, whose model takes over exported `weights` if given."""
        objective = cls(options, data)
        if weights:
            initial, model = load_model(weights), objective.model
            try:
                model.load_state_dict(initial.state_dict())
            except RuntimeError:
                raise IpganError(
                    f"The initial weights ({initial.preset}, {initial.config}) do not fit this "
                    f"run's model ({model.preset}, {model.config})."
                ) from None
        return objective

    @classmethod
    def resuming(cls, options: Any, data: Path, weights: str | None) -> Objective:
        """The objective that a checkpoint is loaded into. `weights` have its model's shape."""
        return cls(options, data)

    @abstractmethod
    def batch(self, step: int, rng: np.random.Generator) -> Batch:
        """One process's batch, on the CPU. It may be built ahead of time, in a worker process."""

    @abstractmethod
    def optimizers(self) -> dict[str, Optimizer]:
        """New optimisers by name, at their peak learning rates. Called once, on the device."""

    @abstractmethod
    def phases(self, step: int) -> tuple[str, ...]:
        """The optimisers that update at `step`, in order; steps count from 0."""

    @abstractmethod
    def losses(self, phase: str, batch: Batch, step: int) -> Terms:
        """The terms that the optimiser `phase` minimises; only its parameters get gradients.

        The phases of one step share `batch`, so one may leave a result there for the next.
        """

    @abstractmethod
    def sheet(self, model: Model) -> Tensor:
        """Samples [rows, columns, 3, H, W] in [-1, 1], drawn by the averaged `model`."""

    def batch_source(self) -> BatchSource:
        """`batch`, as it is pickled for workers. Override this if it needs none of the networks."""
        return self.batch

    def rate(self, phase: str, progress: float) -> float:
        """The factor on the learning rate of `phase`, where `progress` is step / steps."""
        return 1.0

    def calibrate(self, model: Model) -> None:
        """Set the buffers of `model` that follow from its weights, before it is saved or shown."""

    def fingerprint(self) -> str:
        """A digest of the data; a run refuses to resume once it has changed."""
        return ""
