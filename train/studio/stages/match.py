"""The `match` stage: teaches the style encoder to read a style back from a picture."""

from __future__ import annotations

from functools import cached_property

import torch
from torch import Tensor
from torch.nn import functional as F
from torch.optim import Optimizer

from ipgan import Settings
from ipgan.errors import IpganError
from ipgan.images import to_tensor
from ipgan.nets.studio import Studio
from ipgan.nets.studio.reference import SIZE
from ipgan.nets.studio.styles import DIALS, personal, span
from ipgan.render import painting, shaping

from ...objective import Batch, Terms
from .. import augment
from ..samples import portrait_of
from ..store import Sampler, Store
from ..targets.build import framed
from ..targets.styles import NAMED
from .base import Stage, adam

_STYLES_A_FACE, _STEPS_A_FACE = 7, 12
_MOST_FACES = 220


@torch.no_grad()
def shared_style(model: Studio, store: Store) -> Tensor:
    """The code [1, D] that the data's drawings have in common."""
    count = len(store.arrays["paintings"])
    if not count:
        raise IpganError("A new style needs drawings; prepare with --caricatures.")
    codes = model.matcher.code(store.read("paintings", torch.arange(min(count, 64))) * 2 - 1)
    return codes[:, : len(DIALS)].median(0, keepdim=True).values


class MatchStage(Stage):
    parts = ("matcher",)

    @cached_property
    def drawings(self) -> tuple[Tensor, Tensor, Tensor]:
        """The model's own pictures in many styles, in bytes, with their media and codes."""
        made, model, names = [], self.model, list(NAMED)
        faces = min(_MOST_FACES, -(-self.options.steps // _STEPS_A_FACE))
        rows = self.store.training[:: max(1, len(self.store.training) // faces)][:faces]
        for index, row in enumerate(rows[:, None]):
            portrait = portrait_of(model, framed(self.store, row, model.view)[0])
            subject = portrait.content["subjects"][0]
            for seed in range(index * _STYLES_A_FACE, (index + 1) * _STYLES_A_FACE):
                medium, clear = seed % len(names), seed % 11 == 0
                style = seed if seed % 2 else names[medium]
                settings = Settings(style=style, backdrop="#ffffff" if clear else "style")
                picture = painting.picture(portrait, settings, shaping.shape(portrait, settings))
                pixels = (to_tensor(picture.resize((SIZE, SIZE)))[0] * 127.5 + 128).byte()
                code = personal(model.style_code(style), subject)[0, : len(DIALS)]
                if clear:
                    code[span("ground").start :] = 1
                made.append((pixels, torch.tensor(medium), code.cpu()))
        pictures, media, codes = map(torch.stack, zip(*made, strict=True))
        return pictures, media, codes

    def optimizers(self) -> dict[str, Optimizer]:
        return {"matcher": adam([self.model.matcher], 2e-3, 0.05)}

    def batch(self, rng: Sampler, count: int) -> Batch:
        pictures, media, codes = self.drawings
        rows = rng.below(len(pictures), count)
        images, codes = pictures[rows] / 255, codes[rows]
        media, own = F.one_hot(media[rows], len(NAMED)).float(), torch.ones(count, 1)
        # Real paintings and photos are in none of the media.
        real = count // 7
        for at, source in ((slice(real), "paintings"), (slice(real, 2 * real), "backgrounds")):
            if real and len(self.store.arrays[source]):
                found = self.store.read(source, rng.below(len(self.store.arrays[source]), real))
                if rng.chance(0.3):
                    found = found[:, torch.randperm(3, generator=rng.generator)]
                if rng.chance(0.15):
                    found = found.mean(1, keepdim=True).expand_as(found)
                images[at] = F.interpolate(found, SIZE, mode="bilinear")
                media[at], own[at] = 1 / len(NAMED), 0
        whole = rng.chance(0.6, count)
        scale = torch.lerp(rng.uniform(0.45, 1, count), torch.ones(count), whole)
        matrix = augment.similarity(torch.zeros(count), scale)
        matrix[:, 0] *= rng.chance(0.5, count, 1) * 2 - 1
        grid = augment.moved(
            matrix, rng.uniform(-1, 1, count, 1, 2) * (1 - scale[:, None, None]), SIZE
        )
        images = augment.degraded(F.grid_sample(images, grid, align_corners=False), rng, 0.2, 1.0)
        return {"images": images * 2 - 1, "media": media, "codes": codes, "own": own}

    def losses(self, phase: str, batch: Batch, progress: float) -> Terms:
        logits, dials = self.model.matcher(batch["images"])
        error = (dials - batch["codes"]).abs() * batch["own"]
        return {
            "medium": 0.5 * F.cross_entropy(logits, batch["media"], label_smoothing=0.05),
            "dials": 5 * error.mean(),
            "colours": 10 * error[:, span("ground").start :].mean(),
        }
