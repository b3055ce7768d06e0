"""IPGAN's objective (Eq. 8) and its training settings (section 4.1)."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import cast

import torch
from torch import Tensor
from torch.nn import functional as F
from torch.optim import Optimizer

from ipgan.errors import IpganError
from ipgan.geometry.spline import sample
from ipgan.nets.base import Model
from ipgan.nets.blocks import clamp_blends
from ipgan.nets.ipgan import Ipgan, IpganConfig

from .. import losses
from ..data.dataset import spread
from ..discriminators import Discriminator, IdentityHead
from ..objective import Batch, Terms
from .batches import Unpaired
from .paper_base import PaperObjective, PaperOptions

STYLE_SAMPLES = 512


@dataclass(frozen=True)
class IpganOptions(PaperOptions):
    model: IpganConfig = field(default_factory=IpganConfig)
    adv: float = 1.0
    rec: float = 10.0
    sr: float = 100.0
    sd: float = 0.01
    """Falls linearly to 0 over the run."""
    ip: float = 0.01
    margin: losses.Margin = field(default_factory=losses.Margin)
    negatives: bool = False
    """Use Eq. 5 for Lip, with the batch's other photos as the other classes."""
    r1: float = 1.0
    saturating: bool = False
    detach_style: bool = False
    """Hold Lsr's target still. Es then gains nothing by shrinking, but its codes can run away."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if not any((self.adv, self.rec, self.sr, self.sd, self.ip)):
            raise IpganError("At least one of adv, rec, sr, sd and ip must be above 0.")
        if self.negatives and self.batch_size < 2:
            raise IpganError("negatives needs a batch_size of at least 2.")


class IpganObjective(PaperObjective):
    options_type = IpganOptions

    model: Ipgan
    options: IpganOptions

    def __init__(self, options: IpganOptions, data: Path) -> None:
        config = options.model
        super().__init__(options, data, config.reverse)
        self.model = Ipgan(config)
        self.identity = IdentityHead(self.model.channels, self.model.side)
        self.discriminator = Discriminator(config.size, config.width, config.max_width)
        self.batches = Unpaired(self.crops, self.sources, self.targets, options.batch_size)

    def optimizers(self) -> dict[str, Optimizer]:
        critic, generator = self.adam(self.discriminator), self.adam(self.model, self.identity)
        critic.register_step_post_hook(lambda *_: clamp_blends(self.discriminator))
        generator.register_step_post_hook(lambda *_: clamp_blends(self.model))
        return {"discriminator": critic, "generator": generator}

    def phases(self, step: int) -> tuple[str, ...]:
        return ("discriminator", "generator") if self.options.adv else ("generator",)

    def losses(self, phase: str, batch: Batch, step: int) -> Terms:
        # The discriminator's update leaves the generator as it was, so both phases use one pass.
        if "fake" not in batch:
            content = self.model.encode(batch["source"])
            batch["code"] = self.model.encode_style(batch["target"])
            batch["painted"], batch["middle"] = self.model.render(content, batch["code"])
            batch["grid"] = self.model.grid(content)
            batch["fake"] = sample(batch["painted"], batch["grid"])
        return self._critic(batch) if phase == "discriminator" else self._generator(batch, step)

    def calibrate(self, model: Model) -> None:
        items, size = spread(self.targets, STYLE_SAMPLES), model.frame.size
        codes = [
            model.encode_style(self.dataset.read(items[at : at + 16], size).to(model.device))
            for at in range(0, len(items), 16)
        ]
        cast(Ipgan, model).fit_styles(torch.cat(codes))

    def _critic(self, batch: Batch) -> Terms:
        real = batch["target"].detach().requires_grad_(self.options.r1 > 0)
        logits = self.discriminator(real)
        terms = {
            "adv": losses.discriminator_loss(logits, self.discriminator(batch["fake"].detach()))
        }
        if self.options.r1:
            terms["r1"] = self.options.r1 * losses.r1_penalty(logits, real)
        return terms

    def _generator(self, batch: Batch, step: int) -> Terms:
        model, weights = self.model, self.options
        source, code, fake = batch["source"], batch["code"], batch["fake"]
        terms = {**self.warp_terms(batch["grid"]), "_code_spread": _spread(code)}
        if weights.adv:
            logits = self.discriminator(fake)
            terms["adv"] = weights.adv * losses.generator_loss(logits, weights.saturating)
        if weights.rec or weights.sd or weights.ip:
            own_code = model.encode_style(source)
        if weights.sr or weights.sd:
            fake_code = model.encode_style(fake)
        if weights.rec or weights.ip:
            restored, middle = model.render(model.encode(batch["painted"]), own_code)
        if weights.rec:
            terms["rec"] = weights.rec * losses.distance(restored, source)
        if weights.sr:
            wanted = code.detach() if weights.detach_style else code
            terms["sr"] = weights.sr * losses.distance(fake_code, wanted)
        if weights.sd:
            decayed = weights.sd * (1 - step / weights.steps)
            terms["sd"] = -decayed * losses.distance(fake_code, own_code)
        if weights.ip:
            before, after = self.identity(batch["middle"]), self.identity(middle)
            terms["ip"] = weights.ip * self._identity_loss(before, after)
            terms["_identity_spread"] = _spread(F.normalize(before))
        return terms

    def _identity_loss(self, before: Tensor, after: Tensor) -> Tensor:
        if not self.options.negatives:
            return losses.identity_loss(before, after, self.options.margin)
        labels = torch.arange(len(before), device=before.device)
        return losses.margin_softmax(after, before, labels, self.options.margin)


def _spread(rows: Tensor) -> Tensor:
    """The root mean square distance of `rows` [B, D] from their mean; 0 shows a collapse."""
    return rows.detach().float().var(0, correction=0).sum().sqrt()
