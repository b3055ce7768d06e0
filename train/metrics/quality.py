"""Measures of how near the outputs are to real pictures of their kind."""

from __future__ import annotations

from typing import ClassVar

import numpy as np
import torch

from ipgan.images import load_image, to_tensor

from ..report import Table
from .measure import COPY, MODEL, Measure, Unmeasurable
from .perceptual import Distance, Lpips, Sifid
from .study import Study
from .subject import PAPER_SIZE, Subject


class _Nearness(Measure):
    kind: ClassVar[type[Distance]]

    def __init__(self, study: Study) -> None:
        super().__init__(study)
        if not study.references:
            raise Unmeasurable("It needs real pictures to compare with, in --data's test split.")
        self.device = study.artist.model.device
        self.distance = self.kind.pretrained().to(self.device)

    @torch.inference_mode()
    def observe(self, subject: Subject) -> list[float]:
        study = self.study
        pool = [e for e in study.references if e.person == subject.entry.person] or study.references
        chosen = pool[np.random.default_rng([study.seed, subject.number]).integers(len(pool))]
        real = to_tensor(load_image(chosen.path).resize((PAPER_SIZE, PAPER_SIZE)))
        ours = torch.cat([to_tensor(subject.paper_output), to_tensor(subject.paper_input)])
        return self.distance(ours.to(self.device), real.to(self.device).expand_as(ours)).tolist()

    def table(self, notes: list[list[float]]) -> Table:
        return Table(
            f"Mean distance at {PAPER_SIZE} px from each output to one random real picture of its "
            "kind, of the same person if there is one. Lower is closer. IPGAN does not state its "
            "pairing, so this cannot be compared with its tables.",
            {
                name: {"mean": values.mean(), "sd": values.std(), "pairs": len(values)}
                for name, values in zip((MODEL, COPY), np.transpose(notes), strict=True)
            },
        )


class LpipsMeasure(_Nearness):
    kind = Lpips


class SifidMeasure(_Nearness):
    kind = Sifid
