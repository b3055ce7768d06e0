"""What the two papers' objectives have in common."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ipgan.errors import IpganError
from ipgan.nets.base import Model
from ipgan.nets.paper_base import PaperModel

from .. import losses
from ..data.dataset import DOMAINS, Dataset, Item, spread
from ..objective import Batch, BatchSource, Objective, Terms
from ..options import Options
from .batches import Crops


@dataclass(frozen=True)
class PaperOptions(Options):
    """A weight of 0 switches its loss off."""

    learning_rate: float = 1e-4
    betas: tuple[float, ...] = (0.0, 0.99)
    weight_decay: float = 0.0
    warp_rate: float = 1.0
    """A factor on the learning rate of the controller's heads, which short runs need raised."""
    fold: float = 0.0
    flip: bool = True

    def __post_init__(self) -> None:
        super().__post_init__()
        for name, value in vars(self).items():
            if isinstance(value, int | float) and value < 0:
                raise IpganError(f"{name} must not be negative.")
        if len(self.betas) != 2 or not all(0 <= beta < 1 for beta in self.betas):
            raise IpganError("betas must be two numbers from 0 to below 1.")


class PaperObjective(Objective):
    """Translates `sources` towards `targets`: photos to caricatures, unless `reverse`."""

    model: PaperModel
    batches: BatchSource

    def __init__(self, options: Any, data: Path, reverse: bool = False) -> None:
        super().__init__(options, data)
        self.dataset = Dataset.open(data)
        self.domains = DOMAINS[::-1] if reverse else DOMAINS
        self.sources, self.targets = (self.dataset.require(d, "train") for d in self.domains)
        self.crops = Crops(self.dataset, options.model.size, options.flip)

    def fingerprint(self) -> str:
        return self.dataset.digest

    def batch(self, step: int, rng: np.random.Generator) -> Batch:
        return self.batches(step, rng)

    def batch_source(self) -> BatchSource:
        return self.batches

    def adam(self, *modules: nn.Module) -> torch.optim.Adam:
        options, controller = self.options, self.model.controller
        heads = {p for n, p in controller.named_parameters() if not n.startswith("hidden")}
        groups: dict[tuple[float, float], list[nn.Parameter]] = {}
        for parameter in nn.ModuleList(modules).parameters():
            rate = options.learning_rate * (options.warp_rate if parameter in heads else 1)
            decay = options.weight_decay if parameter.ndim in (2, 4) else 0.0
            groups.setdefault((rate, decay), []).append(parameter)
        return torch.optim.Adam(
            [
                {"params": p, "lr": rate, "weight_decay": decay}
                for (rate, decay), p in groups.items()
            ],
            betas=options.betas,
            fused=True,
        )

    def warp_terms(self, grid: Tensor) -> Terms:
        """The share of the batch whose warp is folded, and the optional penalty on that."""
        terms = {"_folded": (losses.areas(grid.detach()).amin((1, 2, 3)) <= 0).float().mean()}
        if self.options.fold:
            terms["fold"] = self.options.fold * losses.fold_penalty(grid)
        return terms

    def sheet(self, model: Model) -> Tensor:
        """Each row: an input, painted, painted and warped in three seeds, and a real target."""
        sources, targets = (
            self.dataset.read(_cycled(self._shown(domain), 6), model.frame.size).to(model.device)
            for domain in self.domains
        )
        codes = [model.style_code(seed).expand(len(sources), -1) for seed in range(3)]
        painted = model.decode(model.encode(sources), codes[0])
        return torch.stack([sources, painted, *(model(sources, c) for c in codes), targets], 1)

    def _shown(self, domain: str) -> list[Item]:
        return self.dataset.select(domain, "test") or self.dataset.select(domain, "train")


def _cycled(items: Sequence[Item], count: int) -> list[Item]:
    return (spread(items, count) * count)[:count]
