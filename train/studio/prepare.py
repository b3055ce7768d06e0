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

from ipgan.faces.mesh import head_alignment
from ipgan.geometry.alignment import Alignment
from ipgan.geometry.spline import pixel_grid
from ipgan.images import load_image, to_tensor
from ipgan.nets.studio.analysis.view import without_bars
from ipgan.nets.studio.parts import ATTRIBUTES, PARTS, VIEW
from ipgan.nets.studio.reader import FRAME, MAPS

from .labelling import Labeller
from .sources import Labelled, in_crop
from .targets import landmarks as L
from .targets.filters import guided, ramp
from .targets.maps import face_maps

FORMAT_VERSION = 1
LARGE, SMALL, PATCH = 640, 280, 128
"""Sides in pixels. The first two span `VIEW`."""
SMALL_MATTE, SMALL_KNOWN = slice(3, 4), slice(4, 5)
"""After RGB in the `small` array: the person, and where that label can be trusted."""
VALIDATION_SHARE = 0.06


def prepare(
    photos: Sequence[Labelled],
    paintings: Sequence[Labelled],
    warps: Tensor,
    out: Path,
    labeller: Labeller | None = None,
) -> None:
    """Write the studio's training arrays to the new folder `out`."""
    out.mkdir(parents=True)
    alignments = [head_alignment(photo.points) for photo in photos]
    points = torch.stack(
        [
            in_crop(p.points, a, float(p.points[:, 2].mean()))
            for p, a in zip(photos, alignments, strict=True)
        ]
    )
    held_out = [zlib.crc32(photo.name.encode()) / 2**32 < VALIDATION_SHARE for photo in photos]
    average = L.average_face(points[~torch.tensor(held_out)])

    def array(name: str, count: int, *shape: int, kind: type = np.uint8) -> np.memmap:
        return open_memmap(out / f"{name}.npy", "w+", kind, (count, *shape))

    large = array("large", len(photos), LARGE, LARGE, 3)
    small = array("small", len(photos), 5, SMALL, SMALL)
    maps = array("maps", len(photos), len(MAPS) - 1, SMALL // 2, SMALL // 2, kind=np.float16)
    if labeller:
        parts = array("parts", len(photos), len(PARTS), SMALL // 2, SMALL // 2)
        attributes = array("attributes", len(photos), len(ATTRIBUTES), kind=np.float16)
    backgrounds = []
    for index, photo in enumerate(tqdm(photos, "Aligning photos")):
        image, wide = load_image(photo.path), alignments[index].widened(VIEW)
        crop = wide.crop(image, LARGE)
        large[index] = np.asarray(crop)
        reduced = to_tensor(crop.resize((SMALL, SMALL), Image.Resampling.BILINEAR)) / 2 + 0.5
        places = face_maps(points[index], average, SMALL // 2, VIEW)
        maps[index] = places.numpy()
        known = _known(wide, image.size, reduced)
        if labeller:
            labels = labeller(to_tensor(crop) / 2 + 0.5, places[None, :1] > 0, known)
            matte = F.interpolate(labels.matte[None, None], SMALL, mode="bilinear")
            parts[index] = _bytes(F.interpolate(labels.parts[None], SMALL // 2, mode="bilinear")[0])
            attributes[index] = labels.attributes.numpy()
        elif photo.matte:
            label = Image.open(photo.matte).convert("RGB").resize(image.size)
            matte = to_tensor(wide.crop(label, SMALL))[:, :1] / 2 + 0.5
        else:
            matte, known = torch.zeros_like(reduced[:, :1]), torch.zeros_like(known)
        matte = ramp(guided(reduced, matte, 1.5 if labeller else 2.5, 3e-4), 0.15, 0.75)
        small[index] = _bytes(torch.cat([reduced, matte, known], 1)[0])
        if not held_out[index]:
            backgrounds += _background(reduced, known * (1 - matte))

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


def _known(view: Alignment, size: tuple[int, int], pixels: Tensor) -> Tensor:
    """Where `view` shows the photo: within its edge, and off any black bars that reach that."""
    inside = torch.from_numpy(view.inside(size, pixel_grid(SMALL, SMALL))[0] > 0.02)
    return without_bars(pixels[0], inside)[None, None]


def _background(pixels: Tensor, free: Tensor) -> list[np.ndarray]:
    """The largest square of `pixels` that is all `free`, if it is large enough to reuse."""
    cell = 8
    taken = F.max_pool2d(1 - free, cell)
    for side in range(14, 5, -1):
        corners = (F.max_pool2d(taken, side, 1)[0, 0] < 0.05).nonzero()
        if len(corners):
            y, x = (cell * corners[len(corners) // 2]).tolist()
            patch = pixels[..., y : y + cell * side, x : x + cell * side]
            return [_bytes(F.interpolate(patch, PATCH, mode="bilinear")[0].permute(1, 2, 0))]
    return []


def _bytes(values: Tensor) -> np.ndarray:
    return values.mul(255).round().byte().numpy()
