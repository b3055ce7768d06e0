"""Aligns pictures, splits them by person, and writes the folder that `Dataset` reads."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from ipgan.errors import IpganError
from ipgan.geometry.alignment import Alignment, Frame
from ipgan.portrait import crop

from .dataset import Dataset, Item
from .folders import LeftOut, Source, spelling
from .located import Locator, locate_all


@dataclass(frozen=True)
class Split:
    test_share: float = 0.5
    seed: int = 0
    listed: Mapping[str, str] | None = None
    """The split of each file, by `spelling` of its name, in place of a random one."""

    def __post_init__(self) -> None:
        if not 0 <= self.test_share <= 1:
            raise IpganError("The test share must be from 0 to 1.")

    def applied(self, items: Sequence[Item]) -> tuple[Item, ...]:
        """Move a random share of the people to test, and of each domain's other pictures."""
        pools: dict[str, set[str]] = {}
        for item in items:
            pool = item.domain if item.person is None else ""
            pools.setdefault(pool, set()).add(item.person or item.file)
        held_out: set[str] = set()
        for names in pools.values():
            count = min(round(self.test_share * len(names)), len(names) - (self.test_share < 1))
            held_out.update(np.random.default_rng(self.seed).permutation(sorted(names))[:count])
        return tuple(
            replace(item, split="test") if (item.person or item.file) in held_out else item
            for item in items
        )


@contextmanager
def staged(out: Path) -> Iterator[Path]:
    """A path to build at, which becomes the new folder `out` only once the work is whole."""
    if out.exists() and not (out.is_dir() and not any(out.iterdir())):
        raise IpganError(f"{out} is not empty; use a new --out.")
    out = out.resolve()
    out.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".preparing-", dir=out.parent) as folder:
        yield Path(folder) / "data"
        if out.exists():
            out.rmdir()
        (Path(folder) / "data").rename(out)


def prepare(
    domains: Mapping[str, Sequence[Source]],
    locator: Locator,
    out: Path,
    split: Split,
    left_out: LeftOut,
    size: int = 256,
) -> Dataset:
    """Write each usable source as a crop in the papers' frame, without its metadata."""
    listed, items = split.listed, []
    if listed is not None:
        domains = _only_listed(domains, listed, left_out)
    with staged(out) as folder:
        for domain, sources in domains.items():
            for found in locate_all(sources, locator, left_out, f"Aligning {domain}"):
                source = found.source
                part = listed[spelling(source.name)] if listed else "train"
                items.append(Item(f"{domain}/{source.name}.png", domain, part, source.person))
                path = folder / items[-1].file
                path.parent.mkdir(parents=True, exist_ok=True)
                alignment = Alignment.fit(found.points, Frame.of_papers())
                crop(found.photo, alignment, size).save(path, compress_level=1)
            if not items or items[-1].domain != domain:
                raise IpganError(f"None of the {domain} could be used.")
        dataset = Dataset(folder, tuple(items) if listed else split.applied(items))
        if listed and all(item.split == "test" for item in items):
            raise IpganError("None of the pictures in the training list could be used.")
        dataset.save(left_out)
    return replace(dataset, folder=out)


def _only_listed(
    domains: Mapping[str, Sequence[Source]], listed: Mapping[str, str], left_out: LeftOut
) -> dict[str, list[Source]]:
    names = {spelling(s.name): s for sources in domains.values() for s in sources}
    left_out |= {str(s.path): "It is in neither list." for n, s in names.items() if n not in listed}
    left_out |= {n: "It is listed, but there is no such file." for n in listed if n not in names}
    return {
        domain: [source for source in sources if spelling(source.name) in listed]
        for domain, sources in domains.items()
    }
