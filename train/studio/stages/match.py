"""The `match` stage: teaches the style encoder to read a style back from a picture."""

from __future__ import annotations

from functools import cached_property

import torch
from torch import Tensor
from torch.nn import functional as F
from torch.optim import Optimizer

from ipgan.errors import IpganError
from ipgan.nets.studio import Studio
from ipgan.nets.studio.matcher import SIZE
from ipgan.nets.studio.styles import seed_code, span

from ...objective import Batch, Terms
from .. import augment
from ..samples import drawn, portrait_of
from ..store import Sampler, Store
from ..targets.build import framed
from ..targets.styles import NAMED, named_codes
from .base import Stage, adam

_SEEDS_A_FACE = 7
_MOST_FACES = 220


@torch.no_grad()
def shared_style(model: Studio, store: Store) -> Tensor:
    """The code [1, D] that the data's drawings have in common."""
    count = len(store.arrays["paintings"])
    if not count:
        raise IpganError("A new style needs drawings; prepare with --caricatures.")
    codes = model.matcher.code(store.read("paintings", torch.arange(min(count, 64))) * 2 - 1)
    return codes.median(0, keepdim=True).values


class MatchStage(Stage):
    parts = ("matcher",)

    @cached_property
    def drawings(self) -> tuple[Tensor, Tensor, Tensor]:
        """The model's own pictures in many styles, in bytes, with their media and codes."""
        named, made, model = named_codes(), [], self.model
        faces = min(_MOST_FACES, self.options.steps)
        rows = self.store.training[:: max(1, len(self.store.training) // faces)][:faces]
        for index, row in enumerate(rows[:, None]):
            portrait = portrait_of(model, framed(self.store, row, model.view)[0])
            for seed in range(index * _SEEDS_A_FACE, (index + 1) * _SEEDS_A_FACE):
                picture = F.avg_pool2d(drawn(portrait, [seed]), 2)[0]
                pixels = (picture * 127.5 + 128).clamp(0, 255).byte()
                made.append((pixels, torch.tensor(seed % len(named)), seed_code(named, seed)))
        pictures, media, codes = map(torch.stack, zip(*made, strict=True))
        return pictures, media, codes

    def optimizers(self) -> dict[str, Optimizer]:
        return {"matcher": adam([self.model.matcher], 2e-3, 0.05)}

    def batch(self, rng: Sampler, count: int) -> Batch:
        pictures, media, codes = self.drawings
        rows = rng.below(len(pictures), count)
        images, media, codes = pictures[rows] / 255, media[rows], codes[rows]
        # Real paintings stand for oil, and photos for airbrush, each on a backdrop of its colours.
        real = count // 8
        for at, name, source in (
            (slice(real), "oil", "paintings"),
            (slice(real, 2 * real), "airbrush", "backgrounds"),
        ):
            if real and len(self.store.arrays[source]):
                found = self.store.read(source, rng.below(len(self.store.arrays[source]), real))
                found = (
                    found[:, torch.randperm(3, generator=rng.generator)]
                    if rng.chance(0.5)
                    else found
                )
                images[at] = F.interpolate(found, SIZE, mode="bilinear")
                media[at] = list(NAMED).index(name)
                codes[at] = _in_colours_of(named_codes()[media[at]], found)
        whole = rng.chance(0.6, count)
        scale = torch.lerp(rng.uniform(0.45, 1, count), torch.ones(count), whole)
        matrix = augment.similarity(torch.zeros(count), scale)
        matrix[:, 0] *= rng.chance(0.5, count, 1) * 2 - 1
        grid = augment.moved(
            matrix, rng.uniform(-1, 1, count, 1, 2) * (1 - scale[:, None, None]), SIZE
        )
        images = augment.degraded(F.grid_sample(images, grid, align_corners=False), rng, 0.2, 1.0)
        return {"images": images * 2 - 1, "media": media, "codes": codes}

    def losses(self, phase: str, batch: Batch, progress: float) -> Terms:
        logits, dials = self.model.matcher(batch["images"])
        error = (dials - batch["codes"]).abs()
        return {
            "medium": 0.5 * F.cross_entropy(logits, batch["media"], label_smoothing=0.05),
            "dials": 5 * error.mean(),
            "colours": 10 * error[:, span("pen").start :].mean(),
        }


def _in_colours_of(codes: Tensor, images: Tensor) -> Tensor:
    """`codes` with the darker and the lighter colours of `images` as their backdrops."""
    light = images.mean(1, keepdim=True)
    bright = (light > light.mean((2, 3), keepdim=True)).float()
    for name, weights in (("ground", 1 - bright), ("accent", bright)):
        codes[:, span(name)] = (images * (weights + 1e-4)).sum((2, 3)) / (weights + 1e-4).sum(
            (2, 3)
        )
    return codes
