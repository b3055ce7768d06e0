"""Makes the paint targets of the sharpest photos, from what a trained reader sees in them."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import torch
from numpy.lib.format import open_memmap
from torch import Tensor
from torch.nn import functional as F
from tqdm import tqdm

from ipgan.nets.studio import Studio
from ipgan.nets.studio.model import enlarged
from ipgan.nets.studio.parts import VIEW
from ipgan.nets.studio.reader import FRAME, MAPS, MATTE, SIZE

from ..prepare import SMALL_KNOWN, SMALL_MATTE
from ..store import Store
from .filters import blur, ramp
from .ingredients import PLANES, ingredients

_LEAST_SPAN = 370
"""A crop narrower than this in the photo is too soft to learn lines from."""


def framed(store: Store, rows: Tensor, view: float) -> Tensor:
    """The photos `rows`, as a model that sees `view` crop units each way is given them."""
    photos = _within(store.read("large", rows), view)
    return F.interpolate(photos, FRAME.size, mode="bilinear", antialias=True).contiguous() * 2 - 1


def _within(maps: Tensor, view: float) -> Tensor:
    """The middle of stored `maps`, out to `view`."""
    return F.pad(maps, [-round(maps.shape[-1] * (1 - view / VIEW) / 2)] * 4)


def matte(store: Store, rows: Tensor, maps: Tensor, view: float) -> Tensor:
    """The person in [0, 1], at half the frame's size: by the label if any, else by the `maps`."""
    stored = enlarged(_within(store.read("small", rows), view))
    label, known = stored[:, SMALL_MATTE], stored[:, SMALL_KNOWN]
    return torch.lerp(enlarged(maps[:, MATTE]).sigmoid(), label, ramp(blur(known, 3), 0.6, 1))


def sharpest(store: Store, rows: Tensor) -> Tensor:
    """Those of `rows` that are sharp enough and mostly in their photo, or else all of them."""
    known = torch.cat(
        [store.read("small", part)[:, SMALL_KNOWN].mean((1, 2, 3)) for part in rows.split(64)]
    )
    good = rows[(store.spans[rows] >= _LEAST_SPAN) & ((known > 0.35) | (known == 0))]
    return good if len(good) else rows


@torch.no_grad()
def make_targets(folder: Path, model: Studio, count: int) -> None:
    """Write the targets of up to `count` training photos into the prepared `folder`."""
    store, view = Store(folder), model.config.view
    rows = sharpest(store, store.training)
    rows = rows[torch.randperm(len(rows), generator=torch.Generator().manual_seed(0))[:count]]
    # The index goes last, so an interrupted run leaves no targets rather than half of them.
    (folder / "painted.npy").unlink(missing_ok=True)
    shape = (len(rows), FRAME.size, FRAME.size, sum(PLANES.values()))
    planes = open_memmap(folder / "planes.npy", "w+", np.float16, shape)
    seen = open_memmap(
        folder / "seen.npy", "w+", np.float16, (len(rows), len(MAPS), *[SIZE // 2] * 2)
    )
    for index, row in enumerate(tqdm(rows[:, None], "Painting targets")):
        found = model.eval().read(framed(store, row, view))
        made = ingredients(
            found["photo"] / 2 + 0.5, found["maps"], matte(store, row, found["maps"], view)
        )
        planes[index], seen[index] = (
            made[0].permute(1, 2, 0).half().numpy(),
            found["maps"][0].numpy(),
        )
    np.save(folder / "painted_view.npy", [view])
    np.save(folder / "painted.npy", rows.numpy())
