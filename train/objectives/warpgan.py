"""WarpGAN's objective (Eq. 9 and 10) and its training settings (section 4)."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import ClassVar

import torch
from torch import nn
from torch.nn import functional as F
from torch.optim import Optimizer

from ipgan.errors import IpganError
from ipgan.geometry.spline import sample
from ipgan.nets.blocks import he_init, initialise
from ipgan.nets.warpgan import Warpgan, WarpganConfig

from .. import losses
from ..data.dataset import Dataset, Item, by_person
from ..discriminators import IdentityDiscriminator
from ..losses import Kind
from ..objective import Batch, Terms
from .batches import FacesFirst, Pairs
from .paper_base import PaperObjective, PaperOptions


@dataclass(frozen=True)
class WarpganOptions(PaperOptions):
    unrecorded: ClassVar = dict.fromkeys(
        ("critic_reflect", "source_init", "sample_people", "simultaneous"), False
    )

    batch_size: int = 1
    """Pairs of a photo and a caricature of the same person."""
    average_decay: float = 0.0
    betas: tuple[float, ...] = (0.5, 0.9)
    weight_decay: float = 1e-4
    model: WarpganConfig = field(default_factory=WarpganConfig)
    patch: float = 2.0
    identity: float = 1.0
    idt: float = 10.0
    critic_width: int = 32
    critic_depth: int = 5
    critic_reflect: bool = True
    """Pad the discriminator by reflection, and not with zeros."""
    source_init: bool = True
    """Xavier's initial weights for the discriminator, and He's for the controller's first layer."""
    sample_people: bool = True
    """Make every person equally likely, and not every photo."""
    simultaneous: bool = True
    """Update both networks from the same state, and not the discriminator first."""
    pretrain_steps: int = 0
    """The first so many of `steps` train the discriminator alone, as a face classifier."""
    pretrain_data: str = ""
    """A prepared folder whose training photos it classifies; empty is the run's own."""
    pretrain_batch_size: int = 64

    def __post_init__(self) -> None:
        super().__post_init__()
        if not (self.patch or self.identity):
            raise IpganError("At least one of patch and identity must be above 0.")
        if self.pretrain_steps >= self.steps:
            raise IpganError("pretrain_steps counts towards steps, so it must be below that.")
        if min(self.critic_width, self.critic_depth, self.pretrain_batch_size) < 1:
            raise IpganError("critic_width, critic_depth and pretrain_batch_size must be above 0.")
        if not self.model.size >> self.critic_depth:
            raise IpganError(f"critic_depth halves {self.model.size} px to less than a pixel.")


class WarpganObjective(PaperObjective):
    options_type = WarpganOptions

    model: Warpgan
    options: WarpganOptions

    def __init__(self, options: WarpganOptions, data: Path) -> None:
        super().__init__(options, data)
        drawings = by_person(self.targets)
        if options.identity:
            self.sources = [item for item in self.sources if item.person in drawings]
            if len({item.person for item in self.sources}) < 2:
                raise IpganError(
                    "warpgan needs photos and caricatures of at least two training people, in a "
                    "subfolder for each; or train without identities, with --set identity=0."
                )
        config, self.simultaneous = options.model, options.simultaneous
        self.model = Warpgan(config)
        self.discriminator = IdentityDiscriminator(
            max(1, len(drawings)),
            config.size,
            options.critic_width,
            options.critic_depth,
            reflect=options.critic_reflect,
        )
        if options.source_init:
            initialise(self.discriminator, nn.init.xavier_uniform_)
            he_init(getattr(self.model.controller, "hidden", nn.Identity()))
        photos = _people(self.sources) if options.sample_people else [[i] for i in self.sources]
        pairs = Pairs(
            self.crops, photos, self.targets, drawings, options.batch_size, config.style_dim
        )
        self.batches = self._pretraining(pairs) if options.pretrain_steps else pairs

    def _pretraining(self, pairs: Pairs) -> FacesFirst:
        """Add the classifier, and return the batches that begin with its faces."""
        options = self.options
        dataset = Dataset.open(Path(options.pretrain_data or self.data))
        groups = by_person(dataset.select("photos", "train"))
        if len(groups) < 2:
            raise IpganError(f"{dataset.folder} has no two people to pre-train on.")
        self.classifier = nn.Linear(self.discriminator.features.out_features, len(groups))
        faces = [(item, label) for label, group in enumerate(groups.values()) for item in group]
        crops = replace(self.crops, dataset=dataset)
        return FacesFirst(crops, faces, options.pretrain_batch_size, options.pretrain_steps, pairs)

    def optimizers(self) -> dict[str, Optimizer]:
        optimizers: dict[str, Optimizer] = {
            "discriminator": self.adam(self.discriminator),
            "generator": self.adam(self.model),
        }
        if self.options.pretrain_steps:
            optimizers["pretrain"] = self.adam(self.discriminator, self.classifier)
        return optimizers

    def phases(self, step: int) -> tuple[str, ...]:
        pretraining = step < self.options.pretrain_steps
        return ("pretrain",) if pretraining else ("discriminator", "generator")

    def rate(self, phase: str, progress: float) -> float:
        """Constant for the first half of the adversarial steps, then linearly down to 0."""
        adversarial = 1 - self.options.pretrain_steps / self.options.steps
        return min(1, 2 * (1 - progress) / adversarial)

    def losses(self, phase: str, batch: Batch, step: int) -> Terms:
        if phase == "pretrain":
            logits = self.classifier(self.discriminator.embed(batch["faces"])).float()
            accuracy = (logits.argmax(1) == batch["people"]).float().mean()
            return {"classify": F.cross_entropy(logits, batch["people"]), "_accuracy": accuracy}
        if "fake" not in batch:
            content = self.model.encode(batch["photos"])
            batch["maps"], batch["grid"] = content["maps"], self.model.grid(content)
            batch["fake"] = sample(self.model.decode(content, batch["codes"]), batch["grid"])
        return self._critic(batch) if phase == "discriminator" else self._generator(batch)

    def _adversarial(self, images: dict[Kind, torch.Tensor], people: torch.Tensor) -> Terms:
        """The weighted patch and identity losses for classing each batch of images as its key."""
        patches, persons = (
            dict(zip(images, logits.chunk(len(images)), strict=True))
            for logits in self.discriminator(torch.cat(list(images.values())))
        )
        terms = {}
        if self.options.patch:
            each = [losses.patch_loss(patches[kind], kind) for kind in images]
            terms["patch"] = self.options.patch * torch.stack(each).sum()
        if self.options.identity:
            each = [losses.person_loss(persons[kind], people, kind) for kind in images]
            terms["identity"] = self.options.identity * torch.stack(each).sum()
        return terms

    def _critic(self, batch: Batch) -> Terms:
        images = {
            Kind.CARICATURE: batch["caricatures"],
            Kind.PHOTO: batch["photos"],
            Kind.GENERATED: batch["fake"].detach(),
        }
        return self._adversarial(images, batch["people"])

    def _generator(self, batch: Batch) -> Terms:
        model = self.model
        terms = self._adversarial({Kind.CARICATURE: batch["fake"]}, batch["people"])
        if self.options.idt and self.options.model.texture:
            contents = {
                "photos": {"maps": batch["maps"]},
                "caricatures": model.encode(batch["caricatures"]),
            }
            for domain, content in contents.items():
                restored = model.decode(content, model.encode_style(batch[domain]))
                terms[f"idt_{domain}"] = self.options.idt * losses.distance(restored, batch[domain])
        return terms | self.warp_terms(batch["grid"])


def _people(photos: Sequence[Item]) -> list[list[Item]]:
    """Each person's photos. A loose photo is a person of its own."""
    return [*by_person(photos).values(), *([item] for item in photos if item.person is None)]
