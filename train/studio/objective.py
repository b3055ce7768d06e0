"""The `studio` preset for the training loop. One run does one stage of the recipe."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F
from torch.optim import Optimizer

from ipgan.errors import IpganError
from ipgan.nets.base import Model
from ipgan.nets.studio import Studio, StudioConfig

from ..objective import Batch, Objective, Terms
from ..options import Options
from ..targets.styles import NAMED, named_codes
from .painting import Painting
from .reading import Reading
from .samples import drawn
from .shaping import Shaping
from .stage import Stage
from .store import Dice, Store
from .targets import framed

STAGES: dict[str, type[Stage]] = {"read": Reading, "shape": Shaping, "paint": Painting}


@dataclass(frozen=True)
class StudioOptions(Options):
    stage: str = "read"
    steps: int = 3600
    batch_size: int = 16
    average_decay: float = 0.99
    clip_norm: float = 5.0

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.stage not in STAGES:
            raise IpganError(f"stage must be one of {', '.join(STAGES)}.")


class StudioObjective(Objective):
    options_type = StudioOptions
    model: Studio

    def __init__(self, options: StudioOptions, data: Path) -> None:
        super().__init__(options, data)
        self.model = Studio(StudioConfig(styles=tuple(NAMED), media=len(NAMED)))
        self.store = Store(data)
        self.stage = STAGES[options.stage](self.model, self.store)
        self.critics = self.stage.critics
        self.stage.begin()
        self._set_styles()

    def _set_styles(self) -> None:
        self.model.codes.copy_(named_codes())
        self.model.matcher.media.copy_(named_codes())

    def start_from(self, model: Model) -> None:
        super().start_from(model)
        self._set_styles()

    def batch(self, step: int, rng: np.random.Generator) -> Batch:
        return self.stage.batch(Dice(torch.default_generator), self.options.batch_size)

    def optimizers(self) -> dict[str, Optimizer]:
        optimizers = self.stage.optimizers()
        self._phases = tuple(optimizers)
        return optimizers

    def phases(self, step: int) -> tuple[str, ...]:
        return self._phases

    def losses(self, phase: str, batch: Batch, step: int) -> Terms:
        return self.stage.losses(phase, batch, step / self.options.steps)

    def rate(self, phase: str, progress: float) -> float:
        return min(progress / 0.02 + 0.01, 1, (1 - progress) / 0.7 + 0.01)

    def sheet(self, model: Model) -> Tensor:
        """Validation photos, each beside its caricature in the first four styles."""
        rows = self.store.validation if len(self.store.validation) else self.store.training
        photos = framed(self.store, rows[:: max(1, len(rows) // 4)][:4]).to(model.device)
        content = model.eval().encode(photos)
        codes = [model.style_code(name).expand(len(photos), -1) for name in model.styles[:4]]
        columns = [photos, *(drawn(model, content, code) for code in codes)]
        return torch.stack([F.avg_pool2d(column, 2) for column in columns], 1)
