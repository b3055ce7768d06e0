"""The `shape` stage: teaches the warp controller to exaggerate. It needs no pictures."""

from __future__ import annotations

from functools import cached_property

import torch
from torch import Tensor
from torch.nn import functional as F
from torch.optim import Optimizer

from ipgan.errors import IpganError
from ipgan.geometry.rigid import frontal, rigid_fit
from ipgan.nets.studio.controller import NOISE, NOISE_LIMIT, outline
from ipgan.nets.studio.parts import ATTRIBUTES, PARTS, VIEW
from ipgan.settings import FEATURES

from ...objective import Batch, Terms
from ..prepare import SMALL_MATTE
from ..store import Sampler
from ..targets import landmarks as L
from ..targets.shape import TRAITS, Exaggerator
from .base import Stage, adam

_LANDMARK_ERROR = 0.0015


class ShapeStage(Stage):
    parts = ("controller",)

    @cached_property
    def child(self) -> Tensor:
        """The chance [N, 1] that each training face is a child's."""
        store, rows = self.store, self.store.training
        if "attributes" not in store.arrays:
            return torch.zeros(len(rows), 1)
        return store.read("attributes", rows)[:, [ATTRIBUTES.index("child")]]

    @cached_property
    def faces(self) -> tuple[Tensor, Tensor, Tensor]:
        """The training faces turned to the front, their poses, and their outlines."""
        store, rows = self.store, self.store.training
        points = store.points[rows]
        reach = outline(points, torch.cat([self._heads(part) for part in rows.split(64)]), VIEW)
        points, reach = torch.cat([points, L.mirrored(points)]), torch.cat([reach, reach.flip(1)])
        return frontal(points, store.average), rigid_fit(points, store.average)[0], reach

    def _heads(self, rows: Tensor) -> Tensor:
        mattes = self.store.read("small", rows)[:, SMALL_MATTE, ::2, ::2]
        if "parts" not in self.store.arrays:
            return mattes
        return mattes * self.store.read("parts", rows)[:, : PARTS.index("neck")].sum(1, True)

    @cached_property
    def exaggerate(self) -> Exaggerator:
        store = self.store
        if len(store.warps) <= len(TRAITS):
            raise IpganError("The shape stage needs the artists' warps; prepare with --labelled.")
        return Exaggerator(store.points[store.training], self.child, store.average, store.warps)

    def begin(self) -> None:
        controller = self.model.controller
        controller.average.copy_(self.store.average[:, :2])
        faces = self.batch(Sampler(torch.Generator().manual_seed(0)), 4096)["landmarks"]
        _, spread, modes = torch.linalg.svd(controller.normalised(faces)[0] / 64, False)
        count = controller.whitening.shape[1]
        controller.whitening.copy_(modes[:count].T / (spread[:count] + 0.01))

    def optimizers(self) -> dict[str, Optimizer]:
        return {"controller": adam([self.model.controller], 2e-3)}

    def batch(self, rng: Sampler, count: int) -> Batch:
        """New faces, each a blend of two real ones, in the pose of a third."""
        fronts, poses, outlines = self.faces
        first, second, third = rng.below(len(fronts), 3, count)
        angle = rng.uniform(-0.7, 0.7, count, 1, 1)
        average = self.store.average
        faces = average + angle.cos() * (fronts[first] - average)
        faces = faces + angle.sin() * (fronts[second] - average)
        roll = 0.11 * rng.normal(count, 1, 1) * torch.tensor([[0.0, 1, 0], [-1, 0, 0], [0, 0, 0]])
        scale = (0.04 * rng.normal(count, 1, 1)).exp()
        faces = faces @ poses[third] @ (torch.eye(3) + roll) * scale
        reach = outlines[third] * scale[:, 0] + 0.03 * rng.normal(count, outlines.shape[1])
        noise = rng.normal(count, NOISE).clamp(-NOISE_LIMIT, NOISE_LIMIT)
        noise = noise * rng.uniform(-0.3, 1.2, count, 1).clamp(0, 1)
        features = rng.uniform(-1.2, 1.2, count, len(FEATURES)).clamp(-1, 1)
        features = features * rng.chance(0.3, count, len(FEATURES))
        child = self.child[first % len(self.child)]
        child = torch.lerp(child, rng.uniform(0, 1, count, 1), rng.chance(0.1, count, 1))
        points, displacements = self.exaggerate(faces, reach, child, noise, features)
        return {
            "landmarks": faces + _LANDMARK_ERROR * rng.normal(count, 68, 3),
            "child": child,
            "reach": reach,
            "noise": noise,
            "features": features,
            "points": points,
            "displacements": displacements,
        }

    def losses(self, phase: str, batch: Batch, progress: float) -> Terms:
        inputs = (batch[name] for name in ("landmarks", "reach", "child", "noise", "features"))
        points, moves = self.model.controller(*inputs)
        error = moves - batch["displacements"]
        # What shows as a kink is the difference between neighbours' errors.
        near = (-torch.cdist(batch["points"], batch["points"]) / 0.06).softmax(2)
        return {
            "points": 20 * F.l1_loss(points, batch["points"]),
            "displacements": 100 * error.abs().mean(),
            "kinks": 300 * (error - near @ error).abs().mean(),
        }
