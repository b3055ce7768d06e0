"""The `read` stage: teaches the reader the matte, the face's maps and its landmarks."""

from __future__ import annotations

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import nn
from torch.nn import functional as F
from torch.optim import Optimizer

from ipgan.errors import IpganError
from ipgan.geometry.spline import pixel_grid, sample
from ipgan.nets.studio.reader import FACE, MATTE, REGIONS, SIZE, UV, Reader, channels, doubled

from ...objective import Batch, Terms
from .. import augment
from ..prepare import MARGIN
from ..store import Sampler
from ..targets.landmarks import MIRROR
from .base import Stage, adam

BACKBONE = "timm/resnet18.a1_in1k"


def learning(reader: Reader) -> Reader:
    """Set `reader` to follow the batch statistics, but for its frozen layers."""
    reader.train()
    for layer in _frozen(reader):
        layer.eval()
    return reader


def _frozen(reader: Reader) -> tuple[nn.Module, ...]:
    """The earliest layers are general enough as they are, and the dearest to train."""
    return reader.trunk.conv1, reader.trunk.bn1, reader.trunk.layer1


class ReadStage(Stage):
    parts = ("reader",)

    def begin(self) -> None:
        trunk = self.model.reader.trunk
        weights = load_file(hf_hub_download(BACKBONE, "model.safetensors"))
        trunk.load_state_dict({name: weights[name] for name in trunk.state_dict()})

    def optimizers(self) -> dict[str, Optimizer]:
        reader = self.model.reader
        for layer in _frozen(reader):
            layer.requires_grad_(False)
        return {"reader": adam([reader], 3e-3, 0.05)}

    def batch(self, rng: Sampler, count: int) -> Batch:
        """Augmented crops with their targets. The last eighth hold no upright face."""
        store = self.store
        if not len(store.arrays["backgrounds"]):
            raise IpganError("The read stage needs photos with mattes; prepare with --labelled.")
        rows = rng.pick(store.training, count)
        faces = count - count // 8
        # Misalignment well beyond the face finders', and a bend so that no shape is memorised.
        angle, shift = 0.1 * rng.normal(count), 0.045 * rng.normal(count, 1, 2)
        angle[faces:] += (1 + rng.below(3, count - faces)) * torch.pi / 2
        matrix = augment.similarity(angle, (0.1 * rng.normal(count)).exp())
        matrix = matrix + 0.035 * rng.normal(count, 2, 2)
        flip = rng.chance(0.5, count).bool()
        matrix[flip, :, 0] *= -1
        bend = 0.012 * augment.clouds(rng, count, 2, 9, SIZE)
        grid = (augment.moved(matrix, shift, SIZE) + bend.permute(0, 2, 3, 1)) / MARGIN
        points = at = (store.points[rows, :, :2] - shift) @ matrix.inverse()
        for _ in range(4):
            at = points - sample(bend, at[:, None])[:, :, 0].mT @ matrix.inverse()
        at[flip] = at[flip][:, MIRROR]

        stored = store.read("small", rows)
        images, matte, known = sample(stored, grid).split([3, 1, 1], 1)
        known = known * (grid.abs().amax(-1) < 1)[:, None]
        maps = sample(store.read("maps", rows), (grid[:, ::2, ::2] + grid[:, 1::2, 1::2]) / 2)
        maps = torch.cat([F.avg_pool2d(matte, 2), maps], 1)  # Now laid out as the reader's.
        maps[flip, channels("u")] *= -1

        images = augment.dyed(images, matte * doubled(-maps[:, FACE]).clamp(0, 1), rng)
        scenes = augment.camouflaged(
            augment.backgrounds(store, rng, count, SIZE), images, matte, rng
        )
        crowd = count // 8
        if crowd:
            scenes[:crowd] = augment.with_neighbours(scenes[:crowd], stored[-crowd:, :4], rng)
        swap = rng.chance(0.5, count, 1, 1, 1)
        swap[:crowd] = 1
        swap = swap * (known.amax((2, 3), keepdim=True) > 0)
        # Cutting a little inside the label keeps the old background from outlining the person.
        images = torch.lerp(images, scenes, swap * (1 - matte * matte))
        images = augment.shadowed(images, matte, rng)
        images[faces:] = torch.lerp(images, scenes, rng.chance(0.6, count, 1, 1, 1))[faces:]
        # The matte stays whole, so the reader learns to finish a head that the photo cuts off.
        cut = slice(faces * 3 // 4, faces)
        images[cut] = augment.cut_short(images[cut], rng)
        images = augment.degraded(augment.relit(images, rng), rng, 0.25, 1.8)
        return {
            "images": images * 2 - 1,
            "known": F.avg_pool2d(known, 2)[:faces],
            "maps": maps[:faces],
            "landmarks": at[:faces],
        }

    def losses(self, phase: str, batch: Batch, progress: float) -> Terms:
        found = learning(self.model.reader)(batch["images"])
        faces, target = len(batch["maps"]), batch["maps"]
        matte, regions, places = (found["maps"][:faces, part] for part in (MATTE, REGIONS, UV))
        # Past the clip, only the sign matters.
        error = regions - target[:, REGIONS]
        far = target[:, REGIONS].abs() > 0.99
        error = torch.where(far, (-error * target[:, REGIONS]).relu(), error.abs())
        near = (~far).sum((0, 2, 3)) + 100
        head = (target[:, FACE] > -0.99) + 0.1

        cells = pixel_grid(SIZE // 8, SIZE // 8, matte.device).flatten(1, 2)
        offsets = cells[:, None] - batch["landmarks"][:, :, None]
        wanted = (offsets.square().sum(-1) / (-2 * 0.05**2)).softmax(2)
        is_face = (torch.arange(len(found["face"]), device=matte.device) < faces).float()
        # The warp enlarges the head and shrinks the body, and their faults with them.
        rows = torch.linspace(-1, 1, SIZE // 2, device=matte.device)[:, None]
        shown = batch["known"] * (0.5 + (10 * (0.5 - rows)).sigmoid())
        return {
            "matte": 8 * F.binary_cross_entropy_with_logits(matte, target[:, MATTE], shown),
            "regions": 2 * (error.sum((0, 2, 3)) / near).mean(),
            "places": 20 * ((places - target[:, UV]).abs() * head).mean(),
            "landmarks": 30 * (found["landmarks"][:faces] - batch["landmarks"]).abs().mean(),
            "heat": 0.3 * F.kl_div(found["heat"][:faces], wanted, reduction="none").sum(2).mean(),
            "face": 0.3 * F.binary_cross_entropy_with_logits(found["face"], is_face),
        }
