"""Readers for the labelled photos, paintings and artists' warps that `studio` is built from."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from ipgan.errors import IpganError
from ipgan.faces.topology import LANDMARKS
from ipgan.geometry.alignment import Alignment, five_of
from ipgan.nets.studio.reader import FRAME


@dataclass(frozen=True)
class Labelled:
    """A picture with its labels: 68 landmarks [68, 3] in pixels, or five [5, 2] for a drawing."""

    name: str
    path: Path
    points: Tensor
    matte: Path | None = None


def photos(root: Path) -> Iterator[Labelled]:
    """Each `photos/<set>/<name>.webp`, with `labels/<set>.npz` and its matte."""
    if not (root / "photos").is_dir():
        raise IpganError(f"{root} has no photos folder.")
    for folder in sorted(path for path in (root / "photos").iterdir() if path.is_dir()):
        labels = np.load(root / "labels" / f"{folder.name}.npz")
        for name, mesh in zip(labels["names"].tolist(), labels["mesh"], strict=True):
            points = torch.from_numpy(mesh[LANDMARKS]).float()
            matte = root / "labels" / "mattes" / f"{name}.png"
            yield Labelled(name, root / "photos" / f"{name}.webp", points, matte)


def aligned_meshes(root: Path) -> Tensor:
    """The photos' meshes [N, 468, 3], each in the crop that its five points give."""
    meshes = []
    for folder in sorted(path for path in (root / "photos").iterdir() if path.is_dir()):
        for mesh in torch.from_numpy(np.load(root / "labels" / f"{folder.name}.npz")["mesh"]):
            alignment = Alignment.fit(five_of(mesh[LANDMARKS]), FRAME)
            meshes.append(in_crop(mesh, alignment, float(mesh[LANDMARKS, 2].mean())))
    return torch.stack(meshes)


def in_crop(points: Tensor, alignment: Alignment, depth: float) -> Tensor:
    """`points` [K, 3] in pixels, as crop units, with their depth counted from `depth`."""
    flat = torch.from_numpy(alignment.to_crop(points[:, :2]))
    return torch.cat([flat, (points[:, 2:] - depth) / abs(alignment.axis)], 1).float()


def paintings(root: Path) -> Iterator[Labelled]:
    labels = np.load(root / "labels" / "paintings.npz")
    for name, five in zip(labels["names"].tolist(), labels["five"], strict=True):
        yield Labelled(name, root / "paintings" / f"{name}.webp", torch.from_numpy(five).float())


def artist_warps(root: Path) -> Tensor:
    """The landmarks before and after each artist's warp, [N, 2, 68, 3]: geometry only."""
    labels = np.load(root / "labels" / "artist-warps.npz")
    pairs = np.stack([labels["mesh"], labels["warped_mesh"]], 1)
    return torch.from_numpy(pairs[:, :, LANDMARKS]).float()
