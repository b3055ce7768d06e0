"""The `adversarial` stage: IPGAN's objective (Eq. 8), with the paint stage's terms as an anchor.

It works on warped patches, and teaches one style from the data's own drawings. The projected
discriminator sees only how skin is modelled: its brightness against its surroundings. So it cannot
teach the drawings' skin tones. The plain one sees local colour too, and judges the other styles
against their targets.

The warp controller and the style encoder take part but hold still.
"""

from __future__ import annotations

from functools import cached_property

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torch.optim import Adam, Optimizer

from ipgan.errors import IpganError
from ipgan.geometry.spline import pixel_grid, sample, spline
from ipgan.nets.studio import Studio
from ipgan.nets.studio.analysis.view import grey
from ipgan.nets.studio.colour import BLACK
from ipgan.nets.studio.controller import outline
from ipgan.nets.studio.reader import FACE, FRAME, MATTE
from ipgan.nets.studio.styles import DIALS, Dials, span

from ... import losses
from ...discriminators import IdentityHead, PatchDiscriminator, ProjectedDiscriminator
from ...objective import Batch, Terms
from ..options import StudioOptions
from ..store import Sampler, Store
from ..targets.filters import blur
from ..targets.styles import NAMED
from .base import adam
from .paint import PATCH, PaintStage

VIEW = 64
"""The side of what the discriminator sees."""
_SURROUNDINGS, _RELIEF_GAIN = 12, 3.0
_FACE_REACH = 0.38
"""How far from the middle of a drawing, which spans -1 to 1, a patch's centre may lie."""
_TAUGHT_ANCHOR = 0.3
"""A factor on the anchor for the taught style, which is meant to leave its targets."""


class AdversarialStage(PaintStage):
    def __init__(self, model: Studio, store: Store, options: StudioOptions) -> None:
        super().__init__(model, store, options)
        if options.projected and not len(store.arrays["paintings"]):
            raise IpganError(
                "The data has no drawings; prepare it with --caricatures, or set projected=false."
            )
        kind = ProjectedDiscriminator if options.projected else PatchDiscriminator
        self.critics["discriminator"] = kind()
        self.critics["identity"] = IdentityHead(model.config.paint_width, 14, 128)

    @cached_property
    def warps(self) -> tuple[Tensor, Tensor]:
        """The controller's points and displacements for each photo that has targets."""
        rows = torch.from_numpy(np.array(self.store.arrays["painted"]))
        landmarks, view = self.store.points[rows], self.store.painted_view
        heads = self.store.read("seen", torch.arange(len(rows)))[:, MATTE].sigmoid()
        content = {
            "landmarks": landmarks,
            "believed": landmarks,
            "reach": outline(landmarks, heads, view),
            "child": torch.zeros(len(rows), 1),
        }
        points, moves = self.model.control({k: v.to(self.model.device) for k, v in content.items()})
        return points.cpu() / view, moves.cpu() / view

    def optimizers(self) -> dict[str, Optimizer]:
        heads = [p for p in self.critics["discriminator"].parameters() if p.requires_grad]
        critic = Adam(heads, 2e-3, betas=(0.5, 0.99), fused=True)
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
        share = 8 if self.options.style in NAMED and not self.options.projected else 2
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
        batch["drawings"] = self._drawings(rng, taught)
        if self.options.projected:
            batch["attention"][:taught] *= _TAUGHT_ANCHOR
        return batch

    def _drawings(self, rng: Sampler, count: int) -> Tensor:
        """Patches of the drawings' faces, at the scale of the photos'."""
        drawings = self.store.read(
            "paintings", rng.below(max(1, len(self.store.arrays["paintings"])), count)
        )
        grid = pixel_grid(VIEW, VIEW) * self.store.painted_view * VIEW / drawings.shape[-1]
        mirrored = F.pad(2 * rng.chance(0.5, count, 1, 1, 1) - 1, (0, 1), value=1)
        places = grid * mirrored + rng.uniform(-_FACE_REACH, _FACE_REACH, count, 1, 1, 2)
        return sample(drawings, places) * 2 - 1

    def _finished(self, layers: Tensor, strokes: Tensor, batch: Batch) -> tuple[Tensor, Tensor]:
        """G(p, s) as plain colour on the whole patch, and W(G(p, s))."""
        colour = self.model.painter.brushed(layers[:, :3], strokes * Dials(batch["codes"])["brush"])
        layers = torch.cat([colour, layers[:, 3:]], 1)
        inked = torch.lerp(layers[:, :3], layers.new_tensor(-0.8), (4 * layers[:, 3:4]).sigmoid())
        return inked.clamp(-1, 1), sample(inked, batch["grid"])

    def _judge(self, images: Tensor) -> Tensor:
        if not self.options.projected:
            return self.critics["discriminator"](4 * (images - blur(images, 6).to(images)))
        logs = (grey(images.float() / 2 + 0.5)[:, None].clamp_min(0) + BLACK).log()
        relief = (_RELIEF_GAIN * (logs - blur(logs, _SURROUNDINGS).to(logs))).tanh()
        return self.critics["discriminator"](relief.expand(-1, 3, -1, -1))

    def _fakes(self, batch: Batch) -> Tensor:
        """What is judged. With projected features, that is the taught style's colour alone."""
        if not self.options.projected:
            return batch["fake"]
        taught = slice(len(batch["drawings"]))
        return sample(batch["made"][taught, :3], batch["grid"][taught])

    def _on_skin(self, logits: Tensor, batch: Batch) -> Tensor:
        """The fakes' `logits` on the face, as the drawings show little else."""
        if not self.options.projected:
            return logits
        taught = slice(len(logits))
        face = sample(batch["maps"][taught, FACE], batch["grid"][taught])
        face = F.adaptive_avg_pool2d(face, logits.shape[-1])
        return logits[(face >= min(0, float(face.max()))).expand_as(logits)]

    def _critic_terms(self, batch: Batch) -> Terms:
        fake = self._on_skin(self._judge(self._fakes(batch).detach()), batch)
        if self.options.projected:
            real = self._judge(batch["drawings"])
            right = ((real > 0).float().mean() + (fake < 0).float().mean()) / 2
            return {"adv": losses.discriminator_loss(real, fake), "_accuracy": right}
        real = torch.cat([batch["drawings"], batch["target"][len(batch["drawings"]) :]])
        few = real[::4].detach().requires_grad_()
        return {
            "adv": losses.discriminator_loss(self._judge(real), fake),
            "r1": 0.02 * losses.r1_penalty(self._judge(few).mean((1, 2, 3)), few),
        }

    def losses(self, phase: str, batch: Batch, progress: float) -> Terms:
        model, weights = self.model, self.options
        if phase == "discriminator":
            content = model.sketcher(batch["photos"], batch["maps"], batch["skin"])
            batch["made"] = torch.cat(model.painter(content, batch["codes"]), 1)
            batch["sketch"], batch["made_matte"] = content["sketch"], content["matte"]
            batch["made_strokes"] = content["strokes"]
            batch["inked"], batch["fake"] = self._finished(batch["made"], content["strokes"], batch)
            batch["target"] = self._finished(batch["layers"], batch["strokes"], batch)[1]
            return self._critic_terms(batch)

        terms = self.anchor(batch["made"], batch["made_strokes"], batch["made_matte"], batch)
        verdicts = self._on_skin(self._judge(self._fakes(batch)), batch)
        terms["adv"] = weights.adv * losses.generator_loss(verdicts)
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
