"""Aligns labelled photos and stores them, with the reader's targets, as memory-mapped arrays."""

from __future__ import annotations

import json
import zlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from numpy.lib.format import open_memmap
from PIL import Image
from torch import Tensor
from torch.nn import functional as F
from tqdm import tqdm

from ipgan.geometry.alignment import Alignment, five_of
from ipgan.geometry.spline import pixel_grid
from ipgan.images import load_image, to_tensor
from ipgan.nets.studio.reader import FRAME, MAPS, SIZE

from .mattes import Tracer
from .sources import Labelled
from .targets import landmarks as L
from .targets.filters import guided, ramp
from .targets.maps import face_maps

FORMAT_VERSION = 1
MARGIN = 1.25
"""Stored crops show this much more than the frame, so that augmentation can move them."""
LARGE, SMALL, PATCH = 640, 280, 128
SMALL_MARGIN = (SMALL - SIZE) // 2
SMALL_MATTE, SMALL_KNOWN = slice(3, 4), slice(4, 5)
"""After RGB in the `small` array: the person, and where that label can be trusted."""
VALIDATION_SHARE = 0.06


def prepare(
    photos: Sequence[Labelled],
    paintings: Sequence[Labelled],
    warps: Tensor,
    out: Path,
    tracer: Tracer | None = None,
) -> None:
    """Write the studio's training arrays to the new folder `out`."""
    out.mkdir(parents=True)
    alignments = [Alignment.fit(five_of(photo.points), FRAME) for photo in photos]
    points = torch.stack([_aligned(p.points, a) for p, a in zip(photos, alignments, strict=True)])
    held_out = [zlib.crc32(photo.name.encode()) / 2**32 < VALIDATION_SHARE for photo in photos]
    average = L.average_face(points[~torch.tensor(held_out)])

    def array(name: str, count: int, *shape: int, kind: type = np.uint8) -> np.memmap:
        return open_memmap(out / f"{name}.npy", "w+", kind, (count, *shape))

    large = array("large", len(photos), LARGE, LARGE, 3)
    small = array("small", len(photos), 5, SMALL, SMALL)
    maps = array("maps", len(photos), len(MAPS) - 1, SMALL // 2, SMALL // 2, kind=np.float16)
    backgrounds = []
    for index, photo in enumerate(tqdm(photos, "Aligning photos")):
        image, wide = load_image(photo.path), alignments[index].widened(MARGIN)
        crop = wide.crop(image, LARGE)
        large[index] = np.asarray(crop)
        reduced = to_tensor(crop.resize((SMALL, SMALL), Image.Resampling.BILINEAR)) / 2 + 0.5
        known = torch.from_numpy(wide.inside(image.size, pixel_grid(SMALL, SMALL)) > 0.02)[None]
        if photo.matte is None:
            matte, known = torch.zeros_like(reduced[:, :1]), torch.zeros_like(known)
        else:
            label = Image.open(photo.matte).convert("RGB").resize(image.size)
            if tracer:
                label = tracer(image, label, wide)
            matte = to_tensor(wide.crop(label, SMALL))[:, :1] / 2 + 0.5
            matte = ramp(guided(reduced, matte, 1.5 if tracer else 2.5, 3e-4), 0.15, 0.75)
            if not held_out[index]:
                backgrounds += _background(image, label)
        small[index] = torch.cat([reduced, matte, known], 1)[0].mul(255).round().byte().numpy()
        maps[index] = face_maps(points[index], average, SMALL // 2, MARGIN).numpy()

    painted = array("paintings", len(paintings), FRAME.size // 2, FRAME.size // 2, 3)
    for index, painting in enumerate(tqdm(paintings, "Aligning paintings")):
        face = Alignment.fit(painting.points, FRAME)
        middle = Alignment(face.centre + 0.1j * face.axis, face.axis / 2)
        painted[index] = np.asarray(middle.crop(load_image(painting.path), FRAME.size // 2))

    np.save(out / "backgrounds.npy", np.array(backgrounds, np.uint8).reshape(-1, PATCH, PATCH, 3))
    np.savez(out / "shapes.npz", points=points, average=average, warps=warps)
    manifest = {
        "format_version": FORMAT_VERSION,
        "names": [photo.name for photo in photos],
        "validation": held_out,
        "spans": [round(alignment.span) for alignment in alignments],
    }
    (out / "studio.json").write_text(json.dumps(manifest), encoding="utf-8")


def _aligned(points: Tensor, alignment: Alignment) -> Tensor:
    flat = torch.from_numpy(alignment.to_crop(points[:, :2])).float()
    return torch.cat([flat, (points[:, 2:] - points[:, 2].mean()) / abs(alignment.axis)], 1)


def _background(image: Image.Image, matte: Image.Image) -> list[np.ndarray]:
    """The largest square of the photo with nobody in it, if it is large enough to reuse."""
    person = to_tensor(matte.resize((32, 32), Image.Resampling.BOX))[:, :1]
    for side in range(16, 6, -1):
        free = (F.max_pool2d(person, side, 1)[0, 0] < -0.9).nonzero()
        if len(free):
            y, x = free[len(free) // 2].tolist()
            width, height = image.width / 32, image.height / 32
            box = (x * width, y * height, (x + side) * width, (y + side) * height)
            return [np.asarray(image.resize((PATCH, PATCH), box=box))]
    return []
