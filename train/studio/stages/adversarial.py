"""The `adversarial` stage: IPGAN's objective (Eq. 8), with the paint stage's terms as an anchor.

It works on patches. The caricature domain is the finished, warped targets, and for one style the
data's own drawings. The discriminator sees patches without their local colour, so it cannot teach
the drawings' skin tones. The warp controller and the style encoder take part but hold still.
"""

from __future__ import annotations

from functools import cached_property

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torch.optim import Adam, Optimizer

from ipgan.geometry.spline import pixel_grid, sample, spline
from ipgan.nets.studio import Studio
from ipgan.nets.studio.controller import outline
from ipgan.nets.studio.reader import FRAME, MATTE
from ipgan.nets.studio.styles import DIALS, Dials, span

from ... import losses
from ...discriminators import IdentityHead, PatchDiscriminator
from ...objective import Batch, Terms
from ..options import StudioOptions
from ..store import Sampler, Store
from ..targets.filters import blur
from ..targets.styles import NAMED
from .base import adam
from .paint import PATCH, PaintStage

VIEW = 64
"""The side of what the discriminator sees."""


class AdversarialStage(PaintStage):
    def __init__(self, model: Studio, store: Store, options: StudioOptions) -> None:
        super().__init__(model, store, options)
        self.critics["discriminator"] = PatchDiscriminator()
        self.critics["identity"] = IdentityHead(model.config.paint_width, 14, 128)

    @cached_property
    def warps(self) -> tuple[Tensor, Tensor]:
        """The controller's points and displacements for each photo that has targets."""
        rows = torch.from_numpy(np.array(self.store.arrays["painted"]))
        landmarks, view = self.store.points[rows], self.store.painted_view
        heads = self.store.read("seen", torch.arange(len(rows)))[:, MATTE].sigmoid()
        content = {
            "landmarks": landmarks,
            "reach": outline(landmarks, heads, view),
            "child": torch.zeros(len(rows), 1),
        }
        points, moves = self.model.control({k: v.to(self.model.device) for k, v in content.items()})
        return points.cpu() / view, moves.cpu() / view

    def optimizers(self) -> dict[str, Optimizer]:
        discriminator = self.critics["discriminator"]
        critic = Adam(discriminator.parameters(), 2e-3, betas=(0.5, 0.99), fused=True)
        trained: list[nn.Module] = [
            self.model.sketcher,
            self.model.painter,
            self.critics["identity"],
        ]
        return {"discriminator": critic, "painter": adam(trained, 2e-4)}

    def codes(self, rng: Sampler, count: int) -> Tensor:
        codes = super().codes(rng, count)
        codes[: self._taught(count)] = self.model.style_code(self.options.style)[
            :, : len(DIALS)
        ].cpu()
        return codes

    def _taught(self, count: int) -> int:
        """How many of a batch, from the first, are judged against the data's drawings."""
        share = 8 if self.options.style in NAMED else 2
        return -(-count // share) if len(self.store.arrays["paintings"]) else 0

    def batch(self, rng: Sampler, count: int) -> Batch:
        batch = super().batch(rng, count)
        points, moves = (part[batch["rows"]] for part in self.warps)
        centre = (batch["corners"][:, None] + PATCH / 2) * 2 / FRAME.size - 1
        view = (
            centre
            + spline(points, moves, centre)
            + pixel_grid(8, 8).flatten(1, 2) * VIEW / FRAME.size
        )
        source = (view - spline(points + moves, moves, view) - centre) * FRAME.size / PATCH
        coarse = source.unflatten(1, (8, 8)).permute(0, 3, 1, 2)
        batch["grid"] = F.interpolate(coarse, VIEW, mode="bilinear", align_corners=True).permute(
            0, 2, 3, 1
        )
        taught = self._taught(count)
        drawings = self.store.read(
            "paintings", rng.below(max(1, len(self.store.arrays["paintings"])), taught)
        )
        x, y = (60 + rng.below(72, 2)).tolist()
        batch["drawings"] = drawings[..., y : y + VIEW, x : x + VIEW] * 2 - 1
        return batch

    def _finished(self, layers: Tensor, strokes: Tensor, batch: Batch) -> tuple[Tensor, Tensor]:
        """G(p, s) as plain colour on the whole patch, and W(G(p, s))."""
        colour = self.model.painter.brushed(layers[:, :3], strokes * Dials(batch["codes"])["brush"])
        layers = torch.cat([colour, layers[:, 3:]], 1)
        inked = torch.lerp(layers[:, :3], layers.new_tensor(-0.8), (4 * layers[:, 3:4]).sigmoid())
        return inked.clamp(-1, 1), sample(inked, batch["grid"])

    def _judge(self, images: Tensor) -> Tensor:
        return self.critics["discriminator"](4 * (images - blur(images, 6).to(images)))

    def losses(self, phase: str, batch: Batch, progress: float) -> Terms:
        model, weights = self.model, self.options
        if phase == "discriminator":
            content = model.sketcher(batch["photos"], batch["maps"], batch["skin"])
            batch["made"] = torch.cat(model.painter(content, batch["codes"]), 1)
            batch["sketch"], batch["made_matte"] = content["sketch"], content["matte"]
            batch["made_strokes"] = content["strokes"]
            batch["inked"], batch["fake"] = self._finished(batch["made"], content["strokes"], batch)
            batch["target"] = self._finished(batch["layers"], batch["strokes"], batch)[1]
            real = torch.cat([batch["drawings"], batch["target"][len(batch["drawings"]) :]])
            few = real[::4].detach().requires_grad_()
            return {
                "adv": losses.discriminator_loss(
                    self._judge(real), self._judge(batch["fake"].detach())
                ),
                "r1": 0.02 * losses.r1_penalty(self._judge(few).mean((1, 2, 3)), few),
            }

        terms = self.anchor(batch["made"], batch["made_strokes"], batch["made_matte"], batch)
        terms["adv"] = weights.adv * losses.generator_loss(self._judge(batch["fake"]))
        photos = sample(batch["photos"], batch["grid"])
        fake, real, own = (
            model.matcher(F.avg_pool2d(x, 2))[1] for x in (batch["fake"], batch["target"], photos)
        )
        terms["sr"] = weights.sr * losses.distance(fake, real.detach())
        terms["sd"] = -weights.sd * (1 - progress) * losses.distance(fake, own.detach())

        # The way back, for a quarter of the batch: the painting, redrawn with every dial at rest.
        back = slice(None, None, 4)
        again = model.sketcher(batch["inked"][back], batch["maps"][back], batch["skin"][back])
        plain = batch["codes"].new_zeros(len(again["base"]), len(DIALS))
        plain[:, span("chroma")] = 0.3
        restored = model.painter(again, plain)[0]
        terms["rec"] = weights.rec * losses.distance(restored, batch["photos"][back])
        before, after = (
            self.critics["identity"](F.adaptive_avg_pool2d(x, 14))
            for x in (batch["sketch"][back], again["sketch"])
        )
        terms["ip"] = weights.ip * losses.identity_loss(before, after, losses.Margin())
        return terms
