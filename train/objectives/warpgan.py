"""WarpGAN's objective (Eq. 9 and 10) and its training settings (section 4)."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.nn import functional as F
from torch.optim import Optimizer

from ipgan.errors import IpganError
from ipgan.geometry.spline import sample
from ipgan.nets.warpgan import Warpgan, WarpganConfig

from .. import losses
from ..data.dataset import Dataset, by_person
from ..discriminators import IdentityDiscriminator
from ..losses import Kind
from ..objective import Batch, Terms
from .paper_base import PaperObjective, PaperOptions, choose


@dataclass(frozen=True)
class WarpganOptions(PaperOptions):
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
        self.drawings = by_person(self.targets)
        self.labels = {person: label for label, person in enumerate(self.drawings)}
        if options.identity:
            self.sources = [item for item in self.sources if item.person in self.drawings]
            if len({item.person for item in self.sources}) < 2:
                raise IpganError(
                    "warpgan needs photos and caricatures of at least two training people, in a "
                    "subfolder for each; or train without identities, with --set identity=0."
                )
        self.model = Warpgan(options.model)
        self.discriminator = IdentityDiscriminator(
            max(1, len(self.labels)), options.model.size, options.critic_width, options.critic_depth
        )
        if options.pretrain_steps:
            self.faces = Dataset.open(Path(options.pretrain_data or data))
            groups = by_person(self.faces.select("photos", "train"))
            if len(groups) < 2:
                raise IpganError(f"{self.faces.folder} has no two people to pre-train on.")
            self.face_labels = {i: n for n, group in enumerate(groups.values()) for i in group}
            self.face_items = list(self.face_labels)
            self.classifier = nn.Linear(self.discriminator.features.out_features, len(groups))

    def batch(self, step: int, rng: np.random.Generator) -> Batch:
        options = self.options
        if step < options.pretrain_steps:
            faces = choose(self.face_items, options.pretrain_batch_size, rng)
            people = [self.face_labels[item] for item in faces]
            return {"faces": self.pictures(faces, rng, self.faces), "people": torch.tensor(people)}
        photos = choose(self.sources, options.batch_size, rng)
        drawings = [
            choose(self.drawings.get(photo.person or "", self.targets), 1, rng)[0]
            for photo in photos
        ]
        return {
            "photos": self.pictures(photos, rng),
            "caricatures": self.pictures(drawings, rng),
            "people": torch.tensor([self.labels.get(photo.person or "", 0) for photo in photos]),
            "codes": torch.randn(len(photos), options.model.style_dim),
        }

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
