"""The papers' losses, unweighted. Each returns a scalar: the mean over the batch."""

from __future__ import annotations

from dataclasses import dataclass
from enum import IntEnum

import torch
from torch import Tensor
from torch.nn import functional as F

from ipgan.geometry.spline import jacobians


def discriminator_loss(real: Tensor, fake: Tensor) -> Tensor:
    """The negative of IPGAN Eq. 1, from D's logits: -log D(c) - log(1 - D(fake))."""
    return F.softplus(-real.float()).mean() + F.softplus(fake.float()).mean()


def generator_loss(fake: Tensor, saturating: bool = False) -> Tensor:
    """-log D(fake), or with `saturating` the term of IPGAN Eq. 1 itself, log(1 - D(fake))."""
    return -F.softplus(fake.float()).mean() if saturating else F.softplus(-fake.float()).mean()


def r1_penalty(logits: Tensor, images: Tensor) -> Tensor:
    """Half the squared gradient of D's `logits` at real `images`, which must require gradients."""
    (slope,) = torch.autograd.grad(logits.sum(), images, create_graph=True)
    return slope.float().square().flatten(1).sum(1).mean() / 2


def distance(a: Tensor, b: Tensor) -> Tensor:
    """The L1 norm for each element: IPGAN Eq. 2, 3 and 4, and WarpGAN Eq. 1 and 2."""
    return F.l1_loss(a.float(), b.float())


@dataclass(frozen=True)
class Margin:
    """ρ, σ1, σ2 and σ3 of IPGAN Eq. 5 and 7. The defaults are the paper's."""

    scale: float = 30.0
    multiplier: float = 1.0
    angle: float = 0.0
    offset: float = 1.0

    def logit(self, a: Tensor, b: Tensor) -> Tensor:
        """ρ (cos(σ1 θ + σ2) - σ3), where θ is the angle between rows of `a` and `b` [B, D]."""
        a, b = F.normalize(a.float()), F.normalize(b.float())
        # Unlike arccos(a · b), this has a finite slope where the two agree.
        theta = 2 * torch.atan2((a - b).norm(dim=1), (a + b).norm(dim=1))
        return self.scale * (torch.cos(self.multiplier * theta + self.angle) - self.offset)


def identity_loss(a: Tensor, b: Tensor, margin: Margin) -> Tensor:
    """IPGAN Eq. 6 and 7, between the features [B, D] of photos and of their paintings."""
    return -margin.logit(a, b).mean()


def margin_softmax(features: Tensor, centres: Tensor, labels: Tensor, margin: Margin) -> Tensor:
    """IPGAN Eq. 5: classify `features` [B, D] among `centres` [M, D], with a margin."""
    with torch.autocast(features.device.type, enabled=False):
        logits = margin.scale * F.normalize(features.float()) @ F.normalize(centres.float()).T
    own = margin.logit(features, centres[labels])
    return F.cross_entropy(logits.scatter(1, labels[:, None], own[:, None]), labels)


class Kind(IntEnum):
    """The order of WarpGAN's three patch classes, and of its three blocks of M identities."""

    CARICATURE = 0
    PHOTO = 1
    GENERATED = 2


def patch_loss(logits: Tensor, kind: Kind) -> Tensor:
    """One term of WarpGAN Eq. 5 or 6: -log D_kind, over patch logits [B, 3, h, w]."""
    return -logits.float().log_softmax(1)[:, kind].mean()


def person_loss(logits: Tensor, people: Tensor, kind: Kind) -> Tensor:
    """One term of WarpGAN Eq. 7 or 8: -log D(person + kind × M), over logits [B, 3M]."""
    return F.cross_entropy(logits.float(), people + int(kind) * (logits.shape[1] // 3))


def areas(grid: Tensor) -> Tensor:
    """How much of the source each cell of `grid` [B, H, W, 2] shows: 1 at rest, ≤ 0 if folded."""
    return jacobians(grid) * (grid.shape[1] * grid.shape[2] / 4)


def fold_penalty(grid: Tensor, floor: float = 0.1) -> Tensor:
    """How far the cells' areas fall short of `floor`. Neither paper has this term."""
    return (floor - areas(grid)).relu().mean()
