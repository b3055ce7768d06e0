"""A made-up domain with a known answer: a caricature is a photo, warped and recoloured.

Faces are drawn as functions of position, so the warp is exact and owes nothing to the spline.
A plaid of random phase lies over each. Without it, a painter can redraw a face in the new shape
and leave the warp nothing to learn.
"""

from __future__ import annotations

from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional as F

from ipgan.geometry.spline import pixel_grid
from ipgan.images import to_image

from .dataset import DOMAINS, Dataset, Item

TRAITS = 11
_MIX = torch.tensor([[0.7, 0.4, -0.2], [-0.2, 0.6, 0.4], [0.3, -0.4, 0.6]])
_TINT = torch.tensor([0.15, 0.2, -0.3])


def known_warp(size: int) -> Tensor:
    """The true grid [1, S, S, 2]: a wide brow, a narrow jaw, and a stretched middle."""
    x, y = pixel_grid(size, size).unbind(-1)
    across, down = 1 - x * x, 1 - y * y
    return torch.stack([x * (1 + 0.45 * y * across), y * (1 - 0.4 * across * down)], -1)


def known_colours(images: Tensor) -> Tensor:
    return torch.einsum("oc,bchw->bohw", _MIX, images) + _TINT[:, None, None]


def faces(traits: Tensor, size: int, caricature: bool) -> Tensor:
    """Pictures [B, 3, S, S] of faces with `traits` [B, `TRAITS`], each from -1 to 1."""
    fine = 2 * size
    x, y = (known_warp(fine) if caricature else pixel_grid(fine, fine))[:, None].unbind(-1)
    wide, tall, eyes, brow, mouth, chin, nose, left, up, *phases = traits.T[..., None, None, None]
    plaid = 0.2 * (
        torch.sin(torch.pi * (4 * x + phases[0])) + torch.sin(torch.pi * (4 * y + phases[1]))
    )
    x, y = x + 0.04 * left, y + 0.04 * up
    shapes = (  # The distance from a centre, in two radii, and the colour.
        (x / (0.66 + 0.06 * wide), (y + 0.2) / 0.62, (-0.5, -0.65, -0.75)),
        (x / (0.55 + 0.06 * wide), (y - 0.08) / (0.66 + 0.05 * tall), (0.65, 0.25, 0.0)),
        ((x.abs() - 0.25 - 0.05 * eyes) / 0.11, (y + 0.2 + 0.05 * brow) / 0.08, (-0.8, -0.8, -0.6)),
        (x / 0.07, (y - 0.08) / (0.12 + 0.04 * nose), (0.3, -0.15, -0.35)),
        (x / (0.25 + 0.07 * mouth), (y - 0.42 - 0.05 * chin) / 0.07, (0.4, -0.7, -0.55)),
    )
    images = torch.tensor([-0.2, 0.2, 0.6])[:, None, None].expand(len(traits), 3, fine, fine)
    for across, down, colour in shapes:
        cover = torch.sigmoid(20 * (1 - torch.hypot(across, down)))
        images = torch.lerp(images, torch.tensor(colour)[:, None, None], cover)
    images = 0.7 * images + plaid
    return F.avg_pool2d(known_colours(images) if caricature else images, 2)


def cast(people: int, each: int, seed: int) -> Tensor:
    """Traits [people, each, `TRAITS`]: mostly personal, but for the place and the plaid."""
    rng = torch.Generator().manual_seed(seed)
    own, passing = (torch.rand(people, n, TRAITS, generator=rng) * 2 - 1 for n in (1, each))
    return torch.lerp(own, passing, torch.tensor([0.2] * (TRAITS - 4) + [1.0] * 4))


def write(out: Path, size: int = 32, people: int = 24, each: int = 16) -> Dataset:
    """Write a prepared folder. No caricature in it is of a photo in it; a quarter is for test."""
    items = []
    for number, traits in enumerate(cast(people, 2 * each, seed=0)):
        split, person = "train" if number % 4 else "test", f"{number:03d}"
        for domain, rows in zip(DOMAINS, traits.chunk(2), strict=True):
            (out / split / domain / person).mkdir(parents=True, exist_ok=True)
            for index, image in enumerate(faces(rows, size, domain == "caricatures")):
                items.append(Item(f"{split}/{domain}/{person}/{index}.png", domain, split, person))
                to_image(image).save(out / items[-1].file)
    dataset = Dataset(out, tuple(items))
    dataset.save()
    return dataset
