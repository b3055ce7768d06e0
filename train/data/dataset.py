"""A prepared folder: aligned PNG crops, listed in `dataset.json`."""

from __future__ import annotations

import hashlib
import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import torch
from PIL import Image
from torch import Tensor

from ipgan.errors import IpganError
from ipgan.images import load_image, to_tensor
from ipgan.io.files import write_bytes

FORMAT_VERSION = 1
MANIFEST = "dataset.json"
DOMAINS = ("photos", "caricatures")


@dataclass(frozen=True)
class Item:
    file: str
    """The crop, relative to the prepared folder."""
    domain: str
    split: str
    """"train" or "test"."""
    person: str | None = None


@dataclass(frozen=True)
class Dataset:
    folder: Path
    items: tuple[Item, ...]

    @classmethod
    def open(cls, folder: Path) -> Dataset:
        try:
            manifest = json.loads((folder / MANIFEST).read_bytes())
            if manifest["format_version"] != FORMAT_VERSION:
                raise IpganError(f"{folder} was prepared by another version of IPGAN.")
            return cls(folder, tuple(Item(**item) for item in manifest["items"]))
        except FileNotFoundError:
            raise IpganError(f"{folder} has no {MANIFEST}; make it with `prepare`.") from None
        except (KeyError, TypeError, ValueError):
            raise IpganError(f"{folder / MANIFEST} is damaged.") from None

    def save(self, left_out: dict[str, str] | None = None) -> None:
        manifest: dict[str, Any] = {
            "format_version": FORMAT_VERSION,
            "left_out": left_out or {},
            "items": [asdict(item) for item in self.items],
        }
        write_bytes(self.folder / MANIFEST, json.dumps(manifest, indent=1).encode(), overwrite=True)

    @property
    def digest(self) -> str:
        """Changes when a picture is added, dropped, or moved to another split or person."""
        return hashlib.sha256(repr(self.items).encode()).hexdigest()[:16]

    def select(self, domain: str, split: str) -> list[Item]:
        return [item for item in self.items if (item.domain, item.split) == (domain, split)]

    def require(self, domain: str, split: str) -> list[Item]:
        if not (items := self.select(domain, split)):
            raise IpganError(f"{self.folder} has no {domain} in its {split} split.")
        return items

    def image(self, item: Item, size: int) -> Image.Image:
        """A crop at `size` pixels. It is shared: do not change it."""
        path = self.folder / item.file
        return _resized(path, path.stat().st_mtime_ns, size)

    def read(self, items: Sequence[Item], size: int) -> Tensor:
        """Crops as [B, 3, `size`, `size`] in [-1, 1]."""
        return torch.cat([to_tensor(self.image(item, size)) for item in items]).contiguous()


def by_person(items: Sequence[Item]) -> dict[str, list[Item]]:
    """The items whose person is known, grouped, in order of name."""
    groups = defaultdict(list)
    for item in items:
        if item.person is not None:
            groups[item.person].append(item)
    return dict(sorted(groups.items()))


def spread(items: Sequence[Item], count: int) -> list[Item]:
    """Up to `count` items, evenly spaced, so that they are not all of one person."""
    count = min(count, len(items))
    return [items[index * len(items) // count] for index in range(count)]


@lru_cache(maxsize=1024)
def _resized(path: Path, _modified: int, size: int) -> Image.Image:
    try:
        return load_image(path).resize((size, size), Image.Resampling.BILINEAR)
    except IpganError as error:
        raise IpganError(f"{path}: {error}") from None
