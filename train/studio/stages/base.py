"""What the stages of the studio's training have in common."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import ClassVar

from torch import nn
from torch.optim import AdamW, Optimizer

from ipgan.nets.studio import Studio

from ...objective import Batch, Terms
from ..options import StudioOptions
from ..store import Sampler, Store


class Stage(ABC):
    """One step of the recipe. It trains its own part of the model and leaves the rest alone."""

    parts: ClassVar[tuple[str, ...]]
    """The model's modules that this stage trains."""

    def __init__(self, model: Studio, store: Store, options: StudioOptions) -> None:
        self.model, self.store, self.options = model, store, options
        self.critics = nn.ModuleDict()

    def begin(self) -> None:  # noqa: B027
        """For a fresh start, set what the parts take from the data or the recipe."""

    @abstractmethod
    def optimizers(self) -> dict[str, Optimizer]: ...

    @abstractmethod
    def batch(self, rng: Sampler, count: int) -> Batch: ...

    @abstractmethod
    def losses(self, phase: str, batch: Batch, progress: float) -> Terms: ...


def adam(modules: list[nn.Module], rate: float, decay: float = 0.01) -> AdamW:
    parameters = [p for module in modules for p in module.parameters() if p.requires_grad]
    return AdamW(parameters, rate, betas=(0.9, 0.98), weight_decay=decay, fused=True)
