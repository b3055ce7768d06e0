"""The `studio` preset for the training loop. One run does one stage of the recipe."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F
from torch.optim import Optimizer

from ipgan.errors import IpganError
from ipgan.nets.base import Model
from ipgan.nets.checkpoints import load_model
from ipgan.nets.studio import Studio
from ipgan.nets.studio.styles import DIALS

from ..objective import Batch, Objective, Terms
from .options import StudioOptions
from .samples import drawn, portrait_of
from .stages.adversarial import AdversarialStage
from .stages.base import Stage
from .stages.match import MatchStage, shared_style
from .stages.paint import PaintStage
from .stages.read import ReadStage
from .stages.shape import ShapeStage
from .store import Sampler, Store
from .targets.build import framed
from .targets.styles import NAMED, named_codes

STAGES: dict[str, type[Stage]] = {
    "read": ReadStage,
    "shape": ShapeStage,
    "paint": PaintStage,
    "match": MatchStage,
    "adversarial": AdversarialStage,
}


class StudioObjective(Objective):
    options_type = StudioOptions
    model: Studio

    def __init__(self, options: StudioOptions, data: Path, weights: str | None = None) -> None:
        """The networks take their sizes and values from `weights`, or else the shipped ones."""
        super().__init__(options, data)
        if options.stage not in STAGES:
            raise IpganError(f"stage must be one of {', '.join(STAGES)}.")
        initial = load_model(weights)
        if not isinstance(initial, Studio):
            raise IpganError(f"The initial weights are {initial.preset}, not studio.")
        styles = tuple(dict.fromkeys([*NAMED, options.style]))
        self.model = Studio(
            replace(initial.config, styles=styles, media=len(NAMED), **options.model.changed())
        )
        self.store = Store(data)
        self.stage = STAGES[options.stage](self.model, self.store, options)
        self.critics = self.stage.critics
        if options.fresh:
            self.stage.begin()
        self._take_networks(initial)
        self._set_styles(initial)

    @classmethod
    def starting(cls, options: StudioOptions, data: Path, weights: str | None) -> Objective:
        return cls(options, data, weights)

    @classmethod
    def resuming(cls, options: StudioOptions, data: Path, weights: str | None) -> Objective:
        return cls(options, data, weights)

    def _take_networks(self, initial: Studio) -> None:
        """Take every part of `initial`, but for those that this run trains afresh."""
        for name, part in self.model.named_children():
            if self.options.fresh and name in self.stage.parts:
                continue
            try:
                # A head that the initial weights lack may be added to a network that is trained.
                known = initial.get_submodule(name).state_dict()
                part.load_state_dict(known, strict=name not in self.stage.parts)
            except RuntimeError:
                stage = next(key for key, kind in STAGES.items() if name in kind.parts)
                raise IpganError(
                    f"The initial weights have a {name} of another size; "
                    f"train the new one with stage={stage} fresh=true."
                ) from None

    def _set_styles(self, initial: Studio) -> None:
        self.model.matcher.media.copy_(named_codes())
        codes = named_codes()
        if self.options.style in initial.styles[len(NAMED) :]:
            codes = torch.cat([codes, initial.style_code(self.options.style)[:, : len(DIALS)]])
        elif self.options.style not in NAMED:
            codes = torch.cat([codes, shared_style(self.model, self.store)])
        self.model.codes.copy_(codes)

    def train(self, mode: bool = True) -> StudioObjective:
        """Only the read stage may move the reader's batch statistics, and it says so itself."""
        super().train(mode)
        self.model.reader.eval()
        return self

    def batch(self, step: int, rng: np.random.Generator) -> Batch:
        return self.stage.batch(Sampler(torch.default_generator), self.options.batch_size)

    def optimizers(self) -> dict[str, Optimizer]:
        optimizers = self.stage.optimizers()
        self._phases = tuple(optimizers)
        return optimizers

    def phases(self, step: int) -> tuple[str, ...]:
        return self._phases

    def losses(self, phase: str, batch: Batch, step: int) -> Terms:
        return self.stage.losses(phase, batch, step / self.options.steps)

    def rate(self, phase: str, progress: float) -> float:
        return self.options.rate * min(progress / 0.02 + 0.01, 1, (1 - progress) / 0.7 + 0.01)

    def sheet(self, model: Model) -> Tensor:
        """Validation photos, each beside its caricature in the first four styles."""
        rows = self.store.validation if len(self.store.validation) else self.store.training
        photos = framed(self.store, rows[:: max(1, len(rows) // 4)][:4], model.view)
        pictures = [drawn(portrait_of(model.eval(), photo), model.styles[:4]) for photo in photos]
        return torch.stack(
            [
                F.avg_pool2d(torch.cat([p[None], row]), 2)
                for p, row in zip(photos, pictures, strict=True)
            ]
        )
