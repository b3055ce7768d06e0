"""Prepared studio data, opened for training."""

from __future__ import annotations

import json
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from ipgan.errors import IpganError

from .prepare import FORMAT_VERSION


class Store:
    """The arrays that `prepare` wrote. Photos are indexed as `names`."""

    def __init__(self, folder: Path) -> None:
        if not (folder / "studio.json").is_file():
            raise IpganError(f"{folder} holds no studio data; see docs/studio.md.")
        manifest = json.loads((folder / "studio.json").read_text(encoding="utf-8"))
        if manifest["format_version"] > FORMAT_VERSION:
            raise IpganError(f"{folder} was prepared by a newer version of IPGAN; upgrade it.")
        self._folder = folder
        self.names: list[str] = manifest["names"]
        self.spans = torch.tensor(manifest["spans"])
        held_out = torch.tensor(manifest["validation"])
        self.training, self.validation = (~held_out).nonzero()[:, 0], held_out.nonzero()[:, 0]
        self.arrays = {path.stem: np.load(path, mmap_mode="r") for path in folder.glob("*.npy")}
        self.painted_view = float(self.arrays.get("painted_view", [1.0])[0])
        """How many crop units the paint targets span each way. The first release's span 1."""
        shapes = np.load(folder / "shapes.npz")
        self.points, self.average, self.warps = (
            torch.from_numpy(shapes[name]) for name in ("points", "average", "warps")
        )

    def __reduce__(self) -> tuple[type[Store], tuple[Path]]:
        """A worker process opens the folder again, and is not sent the arrays."""
        return Store, (self._folder,)

    def read(self, name: str, rows: Tensor) -> Tensor:
        """Rows of an array as floats [B, C, H, W]; 8-bit arrays come in [0, 1]."""
        values = torch.from_numpy(self.arrays[name][rows.numpy()])
        if values.shape[-1] == 3:
            values = values.permute(0, 3, 1, 2)
        return values / 255 if values.dtype == torch.uint8 else values.float()


class Sampler:
    """Random draws from one seed, so that a batch depends on its step alone."""

    def __init__(self, generator: torch.Generator) -> None:
        self.generator = generator

    def uniform(self, low: float, high: float, *shape: int) -> Tensor:
        return low + (high - low) * torch.rand(shape, generator=self.generator)

    def normal(self, *shape: int) -> Tensor:
        return torch.randn(shape, generator=self.generator)

    def chance(self, probability: float, *shape: int) -> Tensor:
        """Ones and zeros."""
        return (self.uniform(0, 1, *shape) < probability).float()

    def below(self, limit: int, *shape: int) -> Tensor:
        return torch.randint(limit, shape, generator=self.generator)

    def pick(self, values: Tensor, count: int) -> Tensor:
        return values[self.below(len(values), count)]
