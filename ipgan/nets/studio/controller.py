"""The studio's warp controller: from a face's landmarks and outline to its exaggeration."""

from __future__ import annotations

import torch
from torch import Tensor, nn

from ...geometry.spline import sample
from ...settings import FEATURES
from .reader import LANDMARKS

# fmt: off
ON_FACE = (
    (0,), (2,), (4,), (6,), (8,), (10,), (12,), (14,), (16,),  # jaw
    (17,), (19,), (21,), (22,), (24,), (26,),  # brows
    (36,), (37, 38), (39,), (40, 41), (42,), (43, 44), (45,), (46, 47),  # eyes
    (31,), (33,), (35,), (29, 30),  # nose
    (48,), (51,), (54,), (57,),  # mouth
)
# fmt: on
"""The control points on the face, each the mean of these landmarks."""
_NAMED_LANDMARKS = {
    "left temple": 0, "right temple": 16, "chin": 8,
    "left brow end": 17, "left brow": 19, "left brow head": 21,
    "right brow end": 26, "right brow": 24, "right brow head": 22,
    "left upper lid": 37, "left lower lid": 40, "right upper lid": 43, "right lower lid": 46,
    "left mouth corner": 48, "right mouth corner": 54, "upper lip": 51, "lower lip": 57,
}  # fmt: skip
NAMED_POINTS = {
    name: [group[0] for group in ON_FACE].index(mark) for name, mark in _NAMED_LANDMARKS.items()
}
"""Left and right are the picture's."""
RAYS = torch.linspace(-2.15, 2.15, 9)
"""The directions, clockwise from straight up, of the control points on the head's outline."""
HAIRLINE = 3
BODY_PLACES = (
    (-0.25, 0.13), (0.25, 0.13), (0, 0.2), (-0.7, 0.3), (0.7, 0.3), (-0.35, 0.5), (0.35, 0.5)
)  # fmt: skip
"""The control points of the neck and shoulders, from the point under the chin."""
HEAD = len(ON_FACE) + HAIRLINE + len(RAYS)
POINTS = HEAD + len(BODY_PLACES)
"""The order of the points is face, hairline, outline, then neck and shoulders."""
EARS = [HEAD - len(RAYS) + 1, HEAD - 2]
"""The outline's points beside the ears."""
STEERED = FEATURES.index("ears")
"""The network is given the features before this one. Ears are drawn at their size instead."""
NOISE, NOISE_LIMIT = 12, 2
"""How many normal numbers vary a warp, and where each is clipped."""
MODES = 64
"""How many principal components of the landmarks the controller is given."""
_BLOCKS, _RAY_STEPS = 3, 50
_POINT_UNIT, _MOVE_UNIT = 0.2, 0.04
"""The crop units in one unit of each head's output, on a face of the average size."""


def on_face(landmarks: Tensor) -> Tensor:
    first, last = ([group[end] for group in ON_FACE] for end in (0, -1))
    return (landmarks[:, first] + landmarks[:, last]) / 2


def rays(landmarks: Tensor) -> tuple[Tensor, Tensor]:
    """Where the rays start [B, 1, 2], between the ears, and their directions [R, 2]."""
    directions = torch.stack([RAYS.sin(), -RAYS.cos()], 1).to(landmarks)
    return landmarks[:, [0, 16, 27]].mean(1, keepdim=True), directions


def outline(landmarks: Tensor, head: Tensor, view: float) -> Tensor:
    """How far each ray runs within the mask `head`, which spans ±`view`: [B, R] crop units."""
    origin, directions = rays(landmarks[..., :2])
    steps = (torch.arange(_RAY_STEPS).to(landmarks) + 0.5) / _RAY_STEPS
    grid = origin[:, None] + directions[:, None] * steps[:, None]
    within = sample(head, grid / view)[:, 0] * (grid.abs().amax(-1) < view)
    return within.cummin(2).values.mean(2)


class Controller(nn.Module):
    """Works on the face moved, turned and scaled onto the average, and carries its answer back."""

    average: Tensor
    whitening: Tensor

    def __init__(self, width: int, posed: bool) -> None:
        """If `posed`, it is also given the landmarks' depths, and whether the face is a child's."""
        super().__init__()
        self.posed = posed
        self.register_buffer("average", torch.randn(LANDMARKS, 2) * 0.2)
        self.register_buffer("whitening", torch.eye((2 + posed) * LANDMARKS, MODES))
        inputs = MODES + len(RAYS) + 2 + NOISE + STEERED + posed
        self.stem = nn.Linear(inputs, width)
        self.blocks = nn.ModuleList(
            nn.Sequential(nn.Linear(width, width), nn.GELU(), nn.Linear(width, width))
            for _ in range(_BLOCKS)
        )
        self.points = nn.Linear(width, 2 * (POINTS - len(ON_FACE)))
        self.moves = nn.Linear(width, 2 * POINTS)

    def normalised(self, landmarks: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The departure of `landmarks` [B, 68, 3] from the average, and the similarity."""
        found, mean = (
            torch.view_as_complex(t[..., :2].contiguous()) for t in (landmarks, self.average)
        )
        centre, mean = found.mean(1, keepdim=True), mean - mean.mean()
        axis = (mean.conj() * (found - centre)).sum(1, keepdim=True) / mean.abs().square().sum()
        departure = torch.view_as_real((found - centre) / axis - mean).flatten(1)
        if self.posed:
            depths = (landmarks[..., 2] - landmarks[..., 2].mean(1, keepdim=True)) / axis.abs()
            departure = torch.cat([departure, depths], 1)
        return departure, centre, axis

    def forward(
        self, landmarks: Tensor, reach: Tensor, child: Tensor, noise: Tensor, features: Tensor
    ) -> tuple[Tensor, Tensor]:
        """Points and displacements [B, POINTS, 2], from `landmarks` and their `outline`."""
        departure, centre, axis = self.normalised(landmarks)
        scale = axis.abs()
        placing = torch.cat([5 * scale.log(), 8 * axis.angle(), 5 * (reach / scale - 0.6)], 1)
        inputs = [departure @ self.whitening, placing, noise, features[:, :STEERED]]
        hidden = self.stem(torch.cat([*inputs, child] if self.posed else inputs, 1))
        for block in self.blocks:
            hidden = hidden + block(hidden)
        around, moves = (
            torch.view_as_complex(head(hidden).float().unflatten(1, (-1, 2))) * axis
            for head in (self.points, self.moves)
        )
        off_face = torch.view_as_real(centre + _POINT_UNIT * around)
        points = torch.cat([on_face(landmarks)[..., :2], off_face], 1)
        return points, _MOVE_UNIT * torch.view_as_real(moves)
