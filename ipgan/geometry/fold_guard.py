"""The warp that pictures get: the spline, guarded so that no setting or drag can fold it."""

from __future__ import annotations

from functools import lru_cache

import numpy as np
import torch
from scipy.spatial import Delaunay
from torch import Tensor

from .spline import jacobians, spline

LEAST_STRETCH = 0.4
MOST_TURN = 0.9
_ROUNDS, _PENALTY = 50, 0.035


def eased(points: Tensor, displacements: Tensor, held: tuple[int, ...] = ()) -> Tensor:
    """The nearest displacements [K, 2] that crush or spin no triangle of `points` [K, 2].

    Displacements that need no easing come back unchanged. The other points give way to `held`.
    """
    start, wanted = (t.double().contiguous().numpy().tobytes() for t in (points, displacements))
    moves = _eased(start, wanted, held)
    return (
        displacements if moves is None else torch.view_as_real(moves).to(displacements, copy=True)
    )


@lru_cache(maxsize=16)
def _eased(points: bytes, displacements: bytes, held: tuple[int, ...]) -> Tensor | None:
    # On a triangle the map is z -> a z + b conj(z), whose least stretch is |a| - |b|. Both
    # coefficients are linear in the corners' destinations.
    operator, pull, inverse = _system(points, held)
    start = np.frombuffer(points, complex)
    wanted = start + np.frombuffer(displacements, complex)
    current = _times(operator, wanted)
    if np.abs(_allowed(current) - current).max(initial=0) < 1e-6:
        return None
    # ADMM on: stay near `wanted`, subject to every triangle being allowed.
    rest, slack = _times(inverse, wanted), np.zeros_like(current)
    for _ in range(_ROUNDS):
        allowed = _allowed(current + slack)
        slack += current - allowed
        landed = rest + _times(pull, allowed - slack)
        current = _times(operator, landed)
        if np.abs(current - allowed).max() < 0.01:
            break
    return torch.from_numpy(landed - start)


def _times(matrix: np.ndarray, vector: np.ndarray) -> np.ndarray:
    """`@` would wake NumPy's BLAS threads, which then spin against torch's."""
    return np.vecdot(vector.conj(), matrix)


def unfolded(
    points: Tensor, displacements: Tensor, queries: Tensor, held: tuple[int, ...] = ()
) -> tuple[Tensor, Tensor]:
    """Where each of the lattice `queries` [H, W, 2] comes from, and where `points` [K, 2] land.

    One spline does it if it can. If that folds, the points travel in several smaller splines, and
    if even those fold, they stop short. No cell of the result is folded.
    """
    moves = eased(points, displacements, held)
    cell = jacobians(queries[None, :2, :2])[0, 0]
    for steps, share in ((1, 1), (3, 1), (8, 1), (8, 0.75), (8, 0.5), (8, 0.25), (8, 0.1)):
        source, stride = queries.flatten(0, 1)[None], moves[None] * share / steps
        for step in range(steps, 0, -1):
            source = source - spline(points + step * stride, stride, source, ridge=1e-6)
        grid = source.view(1, *queries.shape)
        if (jacobians(grid) > 0.06 * cell).all():
            return grid[0], points + moves * share
    return queries, points


@lru_cache(maxsize=16)
def _system(points: bytes, held: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The coefficients' matrix, and the two halves of ADMM's least-squares step."""
    operator = torch.from_numpy(_coefficients(np.frombuffer(points, complex)))
    adjoint = _PENALTY * operator.mH
    firmness = torch.ones(operator.shape[1])
    firmness[list(held)] = 50
    inverse = torch.linalg.inv(firmness.diag() + adjoint @ operator)
    return operator.numpy(), (inverse @ adjoint).numpy(), (inverse * firmness).contiguous().numpy()


def _coefficients(points: np.ndarray) -> np.ndarray:
    """The matrix from the destinations of complex `points` to every a, then every b."""
    # Four far points keep Qhull happy when the real ones coincide or lie on a line.
    padded = np.concatenate([points, 100 * np.array([1, 1j, -1, -1j])])
    triangles = Delaunay(np.column_stack([padded.real, padded.imag])).simplices
    triangles = triangles[(triangles < len(points)).all(1)]
    corners = points[triangles]
    opposite = np.roll(corners, -2, 1) - np.roll(corners, -1, 1)
    twice_area = (opposite[:, 0].conj() * opposite[:, 1]).imag
    # A sliver turns over at the slightest move, and covers nothing that could fold.
    stout = np.abs(twice_area) > 0.12 * np.abs(opposite).max(1) ** 2 + 1e-8
    to_b = np.zeros((stout.sum(), len(points)), complex)
    slopes = 0.5j * opposite[stout] / twice_area[stout, None]
    np.put_along_axis(to_b, triangles[stout], slopes, 1)
    return np.concatenate([to_b.conj(), to_b])


def _allowed(coefficients: np.ndarray) -> np.ndarray:
    a, b = coefficients.reshape(2, -1)
    turn = np.exp(1j * np.angle(a).clip(-MOST_TURN, MOST_TURN))
    size, shear = (a * turn.conj()).real, np.abs(b)
    kept = np.maximum(shear - np.maximum(LEAST_STRETCH - size + shear, 0) / 2, 0)
    return np.concatenate(
        [np.maximum(size, kept + LEAST_STRETCH) * turn, b * kept / (shear + 1e-12)]
    )
