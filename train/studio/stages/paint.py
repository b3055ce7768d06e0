"""The `paint` stage: teaches the sketcher and the painter, on patches in random styles."""

from __future__ import annotations

from functools import cached_property

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F
from torch.optim import Optimizer

from ipgan.errors import IpganError
from ipgan.nets.studio.model import enlarged, levelled
from ipgan.nets.studio.painter import complexion
from ipgan.nets.studio.reader import FRAME, MATTE, halved
from ipgan.nets.studio.styles import PAINT, seed_code

from ...objective import Batch, Terms
from .. import augment
from ..store import Sampler
from ..targets import paint
from ..targets.brushes import brushes
from ..targets.build import framed
from ..targets.styles import named_codes
from .base import Stage, adam

PATCH, BORDER = 112, 8
_LUMA = torch.tensor([0.299, 0.587, 0.114]).view(3, 1, 1)


class PaintStage(Stage):
    parts = ("sketcher", "painter")

    def begin(self) -> None:
        self.model.painter.brushes.copy_(brushes())

    @cached_property
    def photos(self) -> tuple[Tensor, Tensor, Tensor]:
        """The photos that have targets, levelled and in bytes; their maps; their complexions."""
        store = self.store
        if "painted" not in store.arrays:
            raise IpganError("The data has no paint targets yet; make them with `targets`.")
        rows = torch.from_numpy(np.array(store.arrays["painted"]))
        parts = []
        for part in torch.arange(len(rows)).split(16):
            photos, maps = (
                levelled(framed(store, rows[part], store.painted_view)),
                store.read("seen", part),
            )
            parts.append(
                ((photos * 127.5 + 128).byte(), enlarged(maps).half(), complexion(photos, maps))
            )
        photos, maps, skins = map(torch.cat, zip(*parts, strict=True))
        return photos, maps, skins

    def optimizers(self) -> dict[str, Optimizer]:
        return {"painter": adam([self.model.sketcher, self.model.painter], 2e-3)}

    def codes(self, rng: Sampler, count: int) -> Tensor:
        """Half are named styles, and half are seeds, with their paint dials shaken further."""
        named = named_codes()
        seeds = rng.below(2**30, count).tolist()
        codes = torch.stack(
            [seed_code(named, n) if n & 1 else named[n % len(named)] for n in seeds]
        )
        shake = rng.normal(count, len(PAINT) - 1) * 0.2 * rng.chance(0.3, count, 1)
        codes[:, : len(PAINT) - 1] += shake
        return codes.clamp(0, 1)

    def batch(self, rng: Sampler, count: int) -> Batch:
        photos, maps, skins = self.photos
        size = PATCH
        rows = rng.below(len(photos), count)
        # Two patches in three are on the features, where a fault shows most.
        spread = torch.lerp(
            torch.tensor([105.0, 125]), torch.tensor([36.0, 48]), rng.chance(0.62, count, 1)
        )
        centres = torch.tensor([256, 272]) + rng.normal(count, 2) * spread
        corners = ((centres - size / 2).clamp(0, FRAME.size - size) / 2).long().tolist()
        half, patches = size // 2, []
        for row, (x, y) in zip(rows.tolist(), corners, strict=True):
            window = slice(2 * y, 2 * y + size), slice(2 * x, 2 * x + size)
            planes = torch.from_numpy(np.array(self.store.arrays["planes"][row][window]))
            patches.append(
                (photos[row][:, *window], maps[row, :, y : y + half, x : x + half], planes)
            )
        pixels, seen, planes = (torch.stack(part).float() for part in zip(*patches, strict=True))
        planes, codes = planes.permute(0, 3, 1, 2).contiguous(), self.codes(rng, count)
        part, looks = paint.split(planes), skins[rows]
        # Some photos are black and white.
        grey = rng.chance(0.08, count).bool()
        for colours in (pixels, looks[:, :3]):
            colours[grey] = (colours[grey] * _LUMA).sum(1, keepdim=True)
        for name in ("fine", "smooth", "flat"):
            part[name][grey, 1:] = 0
        # The reader knows these photos too well; on new ones its matte is a little off.
        clouds = augment.clouds(rng, count, 1, 5, half)
        seen[:, MATTE] += clouds * rng.uniform(0, 2, count, 1, 1, 1)
        return {
            "rows": rows,
            "corners": 2 * torch.tensor(corners),
            "photos": augment.degraded(pixels / 255, rng, 0.3, 4.8) * 2 - 1,
            "maps": seen,
            "skin": looks,
            "codes": codes,
            "layers": paint.mix(planes, codes),
            "strokes": halved(part["strokes"]),
            "matte": halved(part["matte"]),
            "attention": part["attention"],
        }

    def losses(self, phase: str, batch: Batch, progress: float) -> Terms:
        content = self.model.sketcher(batch["photos"], batch["maps"], batch["skin"])
        layers = torch.cat(self.model.painter(content, batch["codes"]), 1)
        return self.anchor(layers, content["strokes"], content["matte"], batch)

    def anchor(self, layers: Tensor, strokes: Tensor, matte: Tensor, batch: Batch) -> Terms:
        """How far the decoder's output is from the targets."""
        inner = (..., slice(BORDER, -BORDER), slice(BORDER, -BORDER))
        made, wanted, weight = layers[inner], batch["layers"][inner], batch["attention"][inner] / 2
        error = made[:, :3] - wanted[:, :3]
        edges = sum(
            (error.diff(dim=d).abs() * weight.narrow(d, 1, weight.shape[d] - 1)).mean()
            for d in (2, 3)
        )
        # Only a line's edge is ever seen. Leaning towards ink keeps faint lines unbroken.
        line, inked = made[:, 3:4], (wanted[:, 3:4] * 4).sigmoid()
        missed = F.binary_cross_entropy_with_logits(
            line * 4, inked, weight, pos_weight=weight.new_tensor(1.2)
        )
        return {
            "colour": 10 * (error.abs() * weight).mean(),
            "edges": 12 * torch.as_tensor(edges),
            "lines": 3 * missed,
            "field": 0.3 * ((line - wanted[:, 3:4]).abs() * weight).mean(),
            "shade": 5 * ((made[:, 4:] - wanted[:, 4:]).abs() * weight).mean(),
            "strokes": 2.5 * F.mse_loss(strokes, batch["strokes"]),
            "matte": 4 * F.binary_cross_entropy_with_logits(matte, batch["matte"]),
        }
