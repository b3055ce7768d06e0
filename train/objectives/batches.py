"""The papers' batches. Worker processes are sent these, so they hold no network."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
import torch
from torch import Tensor

from ..data.dataset import Dataset, Item
from ..objective import Batch

T = TypeVar("T")


def choose(items: Sequence[T], count: int, rng: np.random.Generator) -> list[T]:
    """`count` random items, all different if there are enough."""
    indices: Iterable[int] = rng.choice(len(items), count, replace=count > len(items))
    return [items[index] for index in indices]


@dataclass(frozen=True)
class Crops:
    """Reads a dataset's pictures at one size. Mirroring is the only augmentation."""

    dataset: Dataset
    size: int
    flip: bool

    def read(self, items: Sequence[Item], rng: np.random.Generator) -> Tensor:
        images = self.dataset.read(items, self.size)
        mirrored = torch.from_numpy(rng.random(len(items)) < self.flip / 2)
        return torch.where(mirrored[:, None, None, None], images.flip(3), images)


@dataclass(frozen=True)
class Unpaired:
    """IPGAN's: any sources, and any targets."""

    crops: Crops
    sources: Sequence[Item]
    targets: Sequence[Item]
    count: int

    def __call__(self, step: int, rng: np.random.Generator) -> Batch:
        return {
            "source": self.crops.read(choose(self.sources, self.count, rng), rng),
            "target": self.crops.read(choose(self.targets, self.count, rng), rng),
        }


@dataclass(frozen=True)
class Pairs:
    """WarpGAN's: photos, each with a caricature of its person if there is one, and a style code."""

    crops: Crops
    photos: Sequence[Sequence[Item]]
    """Groups that are equally likely, however many photos each holds."""
    caricatures: Sequence[Item]
    by_person: Mapping[str, Sequence[Item]]
    """The caricatures, in the order of the discriminator's classes."""
    count: int
    style_dim: int

    def __call__(self, step: int, rng: np.random.Generator) -> Batch:
        photos = [choose(group, 1, rng)[0] for group in choose(self.photos, self.count, rng)]
        people = [photo.person or "" for photo in photos]
        drawings = [choose(self.by_person.get(p, self.caricatures), 1, rng)[0] for p in people]
        labels = {person: label for label, person in enumerate(self.by_person)}
        return {
            "photos": self.crops.read(photos, rng),
            "caricatures": self.crops.read(drawings, rng),
            "people": torch.tensor([labels.get(person, 0) for person in people]),
            "codes": torch.randn(len(photos), self.style_dim),
        }


@dataclass(frozen=True)
class FacesFirst:
    """For the first `steps`, photos with the number of their person; and after that, `pairs`."""

    crops: Crops
    faces: Sequence[tuple[Item, int]]
    count: int
    steps: int
    pairs: Pairs

    def __call__(self, step: int, rng: np.random.Generator) -> Batch:
        if step >= self.steps:
            return self.pairs(step, rng)
        faces, people = zip(*choose(self.faces, self.count, rng), strict=True)
        return {"faces": self.crops.read(faces, rng), "people": torch.tensor(people)}
