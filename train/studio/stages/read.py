"""The `read` stage: teaches the reader the matte, the parts, the face's maps and landmarks."""

from __future__ import annotations

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional as F
from torch.optim import Optimizer

from ipgan.errors import IpganError
from ipgan.geometry.spline import pixel_grid, sample
from ipgan.nets.studio.parts import ATTRIBUTES, PARTS, VIEW
from ipgan.nets.studio.reader import FACE, MATTE, REGIONS, SIZE, UV, Reader, channels, doubled

from ...objective import Batch, Terms
from .. import augment
from ..store import Sampler
from ..targets.landmarks import MIRROR
from .base import Stage, adam

BACKBONE = "timm/resnet18.a1_in1k"
_PART_WEIGHTS = {"ears": 2.5, "beard": 2.0, "hat": 1.3, "clothes": 0.6}
_RARITIES = {"child": 2.0, "sunglasses": 3.0, "glasses": 1.5, "curly": 1.5, "coily": 1.5}
"""Factors on the losses of these parts, and of these attributes where they are present."""
_TONE_WEIGHT = 5.0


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
        """Augmented crops with their targets. The last twelfth hold no upright face."""
        store = self.store
        if not len(store.arrays["backgrounds"]):
            raise IpganError("The read stage needs photos with mattes; prepare with --labelled.")
        rows = rng.pick(store.training, count)
        faces, view = count - count // 12, self.model.config.view
        # Misalignment well beyond the face finders', and a bend so that no shape is memorised.
        angle, shift = 0.12 * rng.normal(count), 0.04 * rng.normal(count, 1, 2)
        angle[faces:] += (1 + rng.below(3, count - faces)) * torch.pi / 2
        matrix = augment.similarity(angle, (0.08 * rng.normal(count)).exp())
        matrix = matrix + 0.035 * rng.normal(count, 2, 2)
        flip = rng.chance(0.5, count).bool()
        matrix[flip, :, 0] *= -1
        bend = 0.012 * augment.clouds(rng, count, 2, 9, SIZE)
        grid = (augment.moved(view * matrix, shift, SIZE) + bend.permute(0, 2, 3, 1)) / VIEW
        points = at = (store.points[rows, :, :2] - shift) @ matrix.inverse()
        for _ in range(4):
            at = points - sample(bend, at[:, None] / view)[:, :, 0].mT @ matrix.inverse()
        at[flip] = at[flip][:, MIRROR]

        stored = store.read("small", rows)
        images, matte, known = sample(stored, grid).split([3, 1, 1], 1)
        known = known * (grid.abs().amax(-1) < 1)[:, None]
        coarse = (grid[:, ::2, ::2] + grid[:, 1::2, 1::2]) / 2
        maps = sample(store.read("maps", rows), coarse)
        maps = torch.cat([F.avg_pool2d(matte, 2), maps], 1)  # Now laid out as the reader's.
        maps[flip, channels("u")] *= -1

        return {
            "images": self._spoiled(images, matte * known, maps, stored, faces, rng) * 2 - 1,
            "known": F.avg_pool2d(known, 2)[:faces],
            "maps": maps[:faces],
            "landmarks": at[:faces],
            **self._parts(rows[:faces], coarse[:faces]),
        }

    def _parts(self, rows: Tensor, grid: Tensor) -> Batch:
        if not self.model.reader.parser:
            return {}
        if "parts" not in self.store.arrays:
            raise IpganError("These weights read a head's parts; prepare the data with --trace.")
        return {
            "parts": sample(self.store.read("parts", rows), grid),
            "attributes": self.store.read("attributes", rows),
        }

    def _spoiled(
        self, images: Tensor, matte: Tensor, maps: Tensor, stored: Tensor, faces: int, rng: Sampler
    ) -> Tensor:
        """`images` in other rooms, crowds and light. Those after `faces` may lose their person."""
        count = len(images)
        images = augment.dyed(images, matte * doubled(-maps[:, FACE]).clamp(0, 1), rng)
        scenes = augment.backgrounds(self.store, rng, count, SIZE)
        scenes = augment.camouflaged(scenes, images, matte, rng)
        if crowd := count // 5:
            people = torch.cat([stored[-crowd:, :3], stored[-crowd:, 3:].prod(1, True)], 1)
            scenes[:crowd] = augment.with_neighbours(scenes[:crowd], people, rng)
        swap = rng.chance(0.25, count, 1, 1, 1)
        swap[:crowd] = 1
        swap = swap * (matte.amax((2, 3), keepdim=True) > 0)
        # Cutting a little inside the label keeps the old background from outlining the person.
        images = torch.lerp(images, scenes, swap * (1 - matte * matte))
        images = augment.shadowed(images, matte, rng)
        images[faces:] = torch.lerp(images, scenes, rng.chance(0.6, count, 1, 1, 1))[faces:]
        # The labels stay whole, so the reader learns to finish a head that the photo cuts off.
        for cut in (slice(faces * 2 // 3, faces), slice(faces * 5 // 6, faces)):
            images[cut] = augment.cut_short(images[cut], self.model.config.view, rng)
        return augment.degraded(augment.relit(images, rng), rng, 0.2, 1.4)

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

        cells = self.model.config.view * pixel_grid(SIZE // 8, SIZE // 8, matte.device).flatten(
            1, 2
        )
        offsets = cells[:, None] - batch["landmarks"][:, :, None]
        wanted = (offsets.square().sum(-1) / (-2 * 0.05**2)).softmax(2)
        is_face = (torch.arange(len(found["face"]), device=matte.device) < faces).float()
        # The warp enlarges the head and shrinks the body, and their faults with them.
        rows = torch.linspace(-1, 1, SIZE // 2, device=matte.device)[:, None]
        shown = batch["known"] * (0.4 + 1.2 * (12 * (0.45 - rows)).sigmoid())
        # Beyond the photo there is no label, but far from the person there is surely nobody.
        person = target[:, MATTE] * batch["known"]
        near_person = F.interpolate(F.max_pool2d(F.max_pool2d(person, 4), 9, 1, 4), SIZE // 2)
        empty = 0.3 * (1 - batch["known"]) * (1 - near_person) * (rows < 0.2)
        wanted_matte = target[:, MATTE] * shown / (shown + empty + 1e-6)
        return {
            **_part_losses(found, batch, shown * target[:, MATTE]),
            "matte": 14 * F.binary_cross_entropy_with_logits(matte, wanted_matte, shown + empty),
            "regions": 0.6 * (error.sum((0, 2, 3)) / near).mean(),
            "places": 6 * ((places - target[:, UV]).abs() * head).mean(),
            "landmarks": 10 * (found["landmarks"][:faces] - batch["landmarks"]).abs().mean(),
            "heat": 0.1 * F.kl_div(found["heat"][:faces], wanted, reduction="none").sum(2).mean(),
            "face": 0.3 * F.binary_cross_entropy_with_logits(found["face"], is_face),
        }


def _part_losses(found: Batch, batch: Batch, weights: Tensor) -> Terms:
    if "parts" not in batch:
        return {}
    faces = len(weights)
    by_part = weights.new_tensor([_PART_WEIGHTS.get(name, 1) for name in PARTS])
    errors = F.cross_entropy(found["parts"][:faces], batch["parts"], by_part, reduction="none")
    by_attribute = weights.new_tensor([_TONE_WEIGHT if n == "tone" else 1 for n in ATTRIBUTES])
    rarities = weights.new_tensor([_RARITIES.get(name, 1) for name in ATTRIBUTES])
    attributes = F.binary_cross_entropy_with_logits(
        found["attributes"][:faces], batch["attributes"], by_attribute, pos_weight=rarities
    )
    return {"parts": 7 * (errors * weights[:, 0]).mean(), "attributes": 3.5 * attributes}
