"""Makes one clean portrait look like the many photos that people bring. Images are in [0, 1]."""

from __future__ import annotations

import torch
from torch import Tensor
from torch.nn import functional as F

from ipgan.geometry.spline import pixel_grid, sample
from ipgan.nets.studio.reader import doubled

from .prepare import SMALL
from .store import Sampler, Store
from .targets.filters import blur


def clouds(rng: Sampler, count: int, channels: int, cells: int, size: int) -> Tensor:
    """Smooth noise with about `cells` bumps across."""
    coarse = F.interpolate(rng.normal(count, channels, cells, cells), 28, mode="bicubic")
    return F.interpolate(coarse, size, mode="bilinear")


def similarity(angle: Tensor, scale: Tensor) -> Tensor:
    """Matrices [B, 2, 2] that turn and scale row vectors."""
    cos, sin = angle.cos() * scale, angle.sin() * scale
    return torch.stack([cos, sin, -sin, cos], 1).view(-1, 2, 2)


def moved(matrix: Tensor, shift: Tensor, size: int) -> Tensor:
    """The grid that shows `pixel @ matrix + shift`."""
    return (pixel_grid(size, size).flatten(1, 2) @ matrix + shift).unflatten(1, (size, size))


def backgrounds(store: Store, rng: Sampler, count: int, size: int) -> Tensor:
    """Clutter from other photos, collages of two, and plain walls of any colour."""
    patches = store.read("backgrounds", rng.below(len(store.arrays["backgrounds"]), count))
    # Pieces of other portraits put skin, hair and cloth behind the person, as in a crowd.
    others, side = count // 3, patches.shape[-1]
    x, y = (SMALL // 8 + rng.below(3 * SMALL // 4 - side, 2)).tolist()
    portraits = store.read("small", rng.pick(store.training, others))
    patches[:others] = portraits[:, :3, y : y + side, x : x + side]
    patches = patches[torch.randperm(count, generator=rng.generator)]
    turn = similarity(rng.below(4, count) * torch.pi / 2, rng.uniform(0.8, 3, count))
    grid = moved(turn, rng.normal(count, 1, 2), size)
    clutter = F.grid_sample(patches, grid, padding_mode="reflection", align_corners=False)
    wall = rng.uniform(0, 1, count, 1, 1, 1).sqrt() + 0.12 * rng.normal(count, 3, 1, 1)
    plain = rng.chance(0.35, count, 1, 1, 1) * rng.uniform(0.8, 1, count, 1, 1, 1)
    scenes = torch.lerp(clutter, wall.clamp(0, 1), plain)
    second = (grid[:, None, ..., 0] > rng.normal(count, 1, 1, 1) * 2 + 1.5).float()
    return torch.lerp(scenes, scenes.roll(1, 0), second)


def camouflaged(scenes: Tensor, images: Tensor, mattes: Tensor, rng: Sampler) -> Tensor:
    """Move some `scenes` towards the colour of the top of the head in `images`."""
    count, _, size, _ = scenes.shape
    crown = mattes[..., : size // 3, :] + 1e-4
    hair = (images[..., : size // 3, :] * crown).sum((2, 3), True) / crown.sum((2, 3), True)
    tint = (hair + 0.08) / (scenes.mean((2, 3), keepdim=True) + 0.02)
    amount = rng.chance(0.2, count, 1, 1, 1) * rng.uniform(0.5, 1, count, 1, 1, 1)
    return (scenes * tint**amount).clamp_max(1)


def shadowed(images: Tensor, mattes: Tensor, rng: Sampler) -> Tensor:
    """Cast the shadows of some people on what is behind them, as a flash or a lamp does."""
    count, _, size, _ = images.shape
    shift = rng.normal(count, 1, 2) * torch.tensor([0.16, 0.07])
    turn = similarity(0.05 * rng.normal(count), rng.uniform(0.85, 1.05, count))
    shadow = blur(sample(mattes, moved(turn, shift, size // 2)), float(rng.uniform(0.3, 2.2)) ** 2)
    depth = rng.chance(0.2, count, 1, 1, 1) * rng.uniform(0.25, 0.92, count, 1, 1, 1)
    return images * (1 - depth * doubled(shadow) * (1 - mattes))


def dyed(images: Tensor, where: Tensor, rng: Sampler) -> Tensor:
    """Give some people's hair, hats and clothes another colour, as far as `where` says."""
    count = len(images)
    dye = 0.35 * rng.normal(count, 1, 1, 1) + 0.22 * rng.normal(count, 3, 1, 1)
    return images.clamp_min(1e-3) ** (dye * rng.chance(0.3, count, 1, 1, 1) * where).exp()


def relit(images: Tensor, rng: Sampler) -> Tensor:
    """Other exposures, colour casts, side light, and black and white."""
    count, _, size, _ = images.shape
    grey = images.mean(1, keepdim=True)
    saturation = rng.uniform(0.6, 1.3, count, 1, 1, 1) * rng.chance(0.9, count, 1, 1, 1)
    light = 0.25 * rng.normal(count, 1, 1, 1) - 0.05 + 0.08 * rng.normal(count, 3, 1, 1)
    light = light + 0.12 * clouds(rng, count, 1, 3, size)
    gamma = (0.22 * rng.normal(count, 1, 1, 1) - 0.1).exp()
    logs = torch.lerp(grey, images, saturation).clamp_min(1e-3).log()
    return (logs * gamma + light).exp().clamp(0, 1)


def degraded(images: Tensor, rng: Sampler, share: float, softness: float) -> Tensor:
    """Blur by up to `softness` pixels and add grain, each to about `share` of the images."""
    count, _, height, width = images.shape
    soft = rng.chance(share, count).bool()
    images = images.clone()
    if soft.any():
        images[soft] = blur(images[soft], float(rng.uniform(0.5, softness)))
    grain = rng.chance(share, count, 1, 1, 1) * rng.uniform(0, 0.03, count, 1, 1, 1)
    noise = rng.normal(1, 1, height, width) + 0.5 * rng.normal(1, 3, height, width)
    return (images + grain * noise).clamp(0, 1)


def with_neighbours(scenes: Tensor, people: Tensor, rng: Sampler) -> Tensor:
    """Stand each of `people` [B, 4, H, W] (RGB and matte) to one side in its scene."""
    count, _, size, _ = scenes.shape
    side = rng.uniform(0.5, 0.85, count) * (rng.chance(0.5, count) * 2 - 1)
    shift = torch.stack([side, 0.15 * rng.normal(count) - 0.1], 1)[:, None]
    turn = similarity(0.15 * rng.normal(count), rng.uniform(0.75, 1.1, count))
    placed = sample(people, moved(turn, shift, size))
    return torch.lerp(scenes, placed[:, :3], placed[:, 3:])


def cut_short(images: Tensor, view: float, rng: Sampler) -> Tensor:
    """End each photo inside its crop, as `Alignment.crop` shows it, mostly through the hair."""
    count, _, size, _ = images.shape
    quarter = rng.pick(torch.tensor([0, 0, 0, 1, 1, 2, 3, 3]), count)
    angle = quarter * torch.pi / 2 + 0.12 * rng.normal(count)
    outward = torch.stack([angle.sin(), -angle.cos()], 1)[:, None, None]
    reach = (
        rng.uniform(0.38, 0.75, count, 1, 1, 1) + 0.2 * (quarter == 2).view(-1, 1, 1, 1)
    ) / view
    pixels = pixel_grid(size, size)
    beyond = (pixels * outward).sum(-1, keepdim=True) - reach
    fill = blur(sample(images, pixels - beyond.relu() * outward), size / 16)
    # Some photos end in a black bar, as a turned or a letterboxed one does.
    barred = rng.chance(0.2, count, 1, 1, 1)
    cover = (beyond * (36 + 100 * barred) + 1.4).clamp(0, 1).permute(0, 3, 1, 2)
    return torch.lerp(images, fill * (1 - barred), cover)
