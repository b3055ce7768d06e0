"""The coarse lattice that a warp is evaluated on, and its smooth spread to pixels."""

from functools import cache, lru_cache

import torch
from torch import Tensor
from torch.nn import functional as F

LATTICE = 81
"""The spline is evaluated on this many nodes a side, and interpolated between them."""
_NEWTON_STEPS = 3


@cache
def lattice() -> Tensor:
    """Nodes [LATTICE, LATTICE, 2] that span a picture from corner to corner."""
    line = torch.linspace(-1, 1, LATTICE)
    return torch.stack(torch.meshgrid(line, line, indexing="xy"), -1)


def inverted(grid: Tensor, wanted: Tensor, guess: Tensor) -> Tensor:
    """The places [N, 2] in a picture that show `wanted`, by Newton's method from `guess`.

    `grid` [n, n, 2] is what the lattice shows. Beyond the picture, the guess stands.
    """
    down, across = torch.gradient(grid, spacing=2 / (len(grid) - 1), dim=(0, 1))
    fields, places = torch.cat([grid, across, down], 2).permute(2, 0, 1)[None], guess
    for _ in range(_NEWTON_STEPS):
        found = F.grid_sample(fields, places[None, None], "bilinear", "border", True)[0, :, 0]
        (x, y), (a, c, b, d) = wanted.T - found[:2], found[2:]
        step = (
            torch.stack([d * x - b * y, a * y - c * x], 1)
            / (a * d - b * c).clamp_min(1e-3)[:, None]
        )
        places = places + step.clamp(-0.1, 0.1) * (20 * (1.02 - places.abs().amax(1, True))).clamp(
            0, 1
        )
    return places


def spread(nodes: Tensor, height: int, width: int) -> Tensor:
    """Carry a corner-to-corner lattice [C, h, w] on the CPU to pixel centres [C, height, width]."""
    channels, rows, columns = nodes.shape
    wide = (nodes @ _weights(columns, width).T).flatten(0, 1)
    # Each row of pixels mixes only three rows of nodes, so a full product would be mostly zeros.
    taps, weights = _taps(rows, height, channels)
    tall = F.embedding_bag(taps, wide, mode="sum", per_sample_weights=weights)
    return tall.unflatten(0, (height, channels)).transpose(0, 1)


@lru_cache(maxsize=8)
def _taps(nodes: int, pixels: int, channels: int) -> tuple[Tensor, Tensor]:
    """The rows of stacked lattices that each row of pixels is made of, and their weights."""
    weights = _weights(nodes, pixels)
    taps = weights.abs().topk(min(3, nodes)).indices
    stacked = taps[:, None] + nodes * torch.arange(channels)[:, None]
    return stacked.flatten(0, 1), weights.gather(1, taps).repeat_interleave(channels, 0)


@lru_cache(maxsize=8)
def _weights(nodes: int, pixels: int) -> Tensor:
    """Quadratic B-spline weights [pixels, nodes]: smooth at any size, and never overshooting."""
    place = (torch.arange(pixels) + 0.5) / pixels * (nodes - 1)
    distance = (place[:, None] - torch.arange(-1, nodes + 1)).abs()
    weights = torch.where(distance < 0.5, 0.75 - distance**2, 0.5 * (1.5 - distance).relu() ** 2)
    # The two nodes beyond the ends continue the lattice in a straight line.
    inner, ends = weights[:, 1:-1].clone(), weights[:, [0, -1]]
    inner[:, [0, -1]] += 2 * ends
    inner[:, [1, -2]] -= ends
    return inner
