"""The reader's targets: the face's regions and coordinates, drawn from its 68 landmarks."""

from __future__ import annotations

import numpy as np
import torch
from matplotlib.path import Path
from numpy.typing import NDArray
from scipy.interpolate import CubicSpline
from scipy.spatial import ConvexHull, KDTree
from torch import Tensor

from ipgan.geometry.rigid import rigid_fit
from ipgan.geometry.spline import pixel_grid, spline
from ipgan.nets.studio.reader import REACH

from . import landmarks as L

Curve = NDArray[np.float64]


def forehead(average: Tensor) -> Tensor:
    """Five points [5, 3] along the average face's hairline, where there are no landmarks."""
    angles = torch.linspace(0.5, torch.pi - 0.5, 5)
    half_width, height = average[16, 0], 0.62 * (average[8, 1] - average[27, 1])
    depth = torch.lerp(average[16, 2], average[27, 2], angles.sin() ** 2 * 0.9)
    return torch.stack(
        [-0.97 * half_width * angles.cos(), average[27, 1] - height * angles.sin(), depth], 1
    )


def face_maps(points: Tensor, average: Tensor, size: int, extent: float) -> Tensor:
    """The reader's `MAPS` after the matte, [7, size, size], covering ±`extent` crop units."""
    matrix, shift = rigid_fit(points[None], average)
    hairline = (forehead(average) @ matrix[0] + shift[0])[:, :2]
    flat = points[:, :2].double().numpy()
    rim = np.concatenate([flat[:36], hairline.numpy()])
    hull = rim[ConvexHull(rim).vertices]
    drop = np.array([0, 0.028])  # the brow points lie along the upper edge
    regions = [
        [_curve(np.concatenate([hull, hull[:1]]), "periodic")],
        [_lens(flat[eye], 3) for eye in L.EYES],
        [np.concatenate([_curve(flat[b]), _curve(flat[b] + drop)[::-1]]) for b in L.BROWS],
        [_lens(flat[L.LIPS], 6)],
        [_lens(flat[L.MOUTH], 4)],
    ]
    pixels = pixel_grid(size, size).flatten(1, 2) * extent
    distances = [_distance(outlines, pixels[0].numpy()) for outlines in regions]

    steady = [*L.JAW[::2], 19, 24, 27, 30, 31, 33, 35, 36, 39, 42, 45, 48, 51, 54, 57]
    here = torch.cat([points[steady, :2], hairline])[None]
    there = torch.cat([average[steady], forehead(average)])[None, :, :2]
    coordinates = pixels + spline(here, there - here, pixels, ridge=2e-3).clamp(-0.5, 0.5)
    return torch.cat([torch.stack(distances), coordinates[0].T]).unflatten(1, (size, size))


def _curve(points: Curve, ends: str = "natural") -> Curve:
    lengths = np.linalg.norm(np.diff(points, axis=0), axis=1) + 1e-5
    along = np.concatenate([[0], lengths.cumsum()])
    steps = np.linspace(0, along[-1], max(8, int(along[-1] / 0.008)))
    return CubicSpline(along, points, bc_type=ends)(steps)


def _lens(points: Curve, corner: int) -> Curve:
    """A closed outline, smooth but for its first point and the one at `corner`."""
    lower = np.concatenate([points[corner:], points[:1]])
    return np.concatenate([_curve(points[: corner + 1]), _curve(lower)])


def _distance(outlines: list[Curve], pixels: Curve) -> Tensor:
    distance = KDTree(np.concatenate(outlines)).query(pixels, distance_upper_bound=REACH)[0]
    inside = np.any([Path(outline).contains_points(pixels) for outline in outlines], axis=0)
    return torch.from_numpy(np.where(inside, distance, -distance) / REACH).clamp(-1, 1).float()
