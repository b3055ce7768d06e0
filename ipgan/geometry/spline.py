"""The differentiable thin-plate spline (WarpGAN Eq. 3 and 4).

Points are [B, K, 2] as (x, y) in [-1, 1]. A grid is [B, H, W, 2]: for each output pixel, the
place in the source that it shows.
"""

from __future__ import annotations

import torch
from torch import Tensor
from torch.nn import functional as F

RIDGE = 1e-8


def _kernel(a: Tensor, b: Tensor) -> Tensor:
    """r² log r between each of `a` [B, K, 2] and `b` [B, N, 2], as [B, K, N]."""
    x, y = b.mT.contiguous().split(1, 1)
    dx, dy = a[..., :1] - x, a[..., 1:] - y
    squared = dx.square().addcmul_(dy, dy).add_(1e-12)
    return squared.log().mul_(squared).mul_(0.5)


def spline(centres: Tensor, values: Tensor, queries: Tensor, ridge: float = RIDGE) -> Tensor:
    """Evaluate at `queries` [B, N, 2] the spline that takes `values` [B, K, C] at `centres`.

    The ridge keeps the system solvable when centres coincide or lie on one line.
    """
    batch, count, _ = centres.shape
    # The system is ill-conditioned, so it is solved in doubles: on the CPU, as MPS has none.
    nodes = centres.cpu().double()
    affine = F.pad(nodes, (0, 1), value=1.0)
    top = torch.cat([_kernel(nodes, nodes), affine], 2)
    bottom = F.pad(affine.mT, (0, 3))
    diagonal = torch.tensor([ridge] * count + [-1e-10] * 3, dtype=torch.float64).diag()
    system = torch.cat([top, bottom], 1) + diagonal
    solution = torch.linalg.solve(system, F.pad(values.cpu().double(), (0, 0, 0, 3)))
    weights, linear, constant = solution.to(queries).split([count, 2, 1], 1)
    with torch.autocast(queries.device.type, enabled=False):
        queries = queries.expand(batch, -1, -1)
        bends = weights.mT @ _kernel(centres.to(queries), queries)
        return bends.mT + queries @ linear + constant


def pixel_grid(height: int, width: int, device: torch.device | str = "cpu") -> Tensor:
    """The centres of an image's pixels, [1, H, W, 2]: the grid that moves nothing."""
    x = (torch.arange(width, device=device) * 2 + 1) / width - 1
    y = (torch.arange(height, device=device) * 2 + 1) / height - 1
    return torch.stack(torch.meshgrid(x, y, indexing="xy"), -1)[None]


def spline_grid(points: Tensor, displacements: Tensor, height: int, width: int) -> Tensor:
    """The grid that carries each point to `points + displacements`."""
    points, displacements = points.float(), displacements.float()
    queries = pixel_grid(height, width, points.device).flatten(1, 2)
    back = queries - spline(points + displacements, displacements, queries)
    return back.unflatten(1, (height, width))


def sample(images: Tensor, grid: Tensor) -> Tensor:
    """Read `images` [B, C, H, W] at `grid`, bilinearly, repeating the edge."""
    return F.grid_sample(images.to(grid.dtype), grid, padding_mode="border", align_corners=False)


def warp(images: Tensor, points: Tensor, displacements: Tensor) -> Tensor:
    """Warp `images` so that each point lands at `points + displacements`."""
    return sample(images, spline_grid(points, displacements, *images.shape[-2:]))


def jacobians(grid: Tensor) -> Tensor:
    """The signed area at the four corners of each cell, [B, 4, H - 1, W - 1].

    A cell is folded where any of the four is not positive.
    """
    across, down = grid.diff(dim=2), grid.diff(dim=1)
    return torch.stack(
        [
            a[..., 0] * d[..., 1] - a[..., 1] * d[..., 0]
            for a in (across[:, :-1], across[:, 1:])
            for d in (down[:, :, :-1], down[:, :, 1:])
        ],
        1,
    )
