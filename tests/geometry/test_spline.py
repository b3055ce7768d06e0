import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.interpolate import RBFInterpolator

from ipgan.geometry import fold_guard
from ipgan.geometry.lattice import lattice, spread
from ipgan.geometry.spline import jacobians, pixel_grid, spline, spline_grid, warp


def scattered(seed, count, reach):
    rng = torch.Generator().manual_seed(seed)
    points = torch.rand(count, 2, generator=rng) * 1.6 - 0.8
    return points, reach * torch.randn(count, 2, generator=rng)


@pytest.mark.parametrize("count", [4, 16, 50])
def test_spline_matches_scipy(count):
    centres, values = scattered(count, count, 0.05)
    queries = pixel_grid(9, 9).flatten(1, 2)
    expected = RBFInterpolator(centres, values, kernel="thin_plate_spline")(queries[0])
    found = spline(centres[None], values[None], queries)[0]
    np.testing.assert_allclose(found, expected, atol=2e-4)


def test_a_dot_lands_where_its_point_is_sent():
    image = torch.zeros(1, 1, 64, 64)
    image[..., 23:25, 15:17] = 1  # x = -0.5, y = -0.25
    points = torch.tensor([[[-0.5, -0.25], [-1, -1], [1, -1], [1, 1], [-1, 1]]])
    moves = torch.zeros_like(points)
    moves[0, 0] = torch.tensor([0.25, 0.125])
    warped = warp(image, points, moves)[0, 0]
    centre = (warped[..., None] * pixel_grid(64, 64)[0]).sum((0, 1)) / warped.sum()
    np.testing.assert_allclose(centre, [-0.25, -0.125], atol=0.005)


def test_no_displacement_moves_nothing():
    image = torch.rand(1, 3, 20, 30, generator=torch.Generator().manual_seed(0))
    points, moves = scattered(0, 16, 0)
    torch.testing.assert_close(warp(image, points[None], moves[None]), image, atol=1e-5, rtol=0)


def test_gradients_match_finite_differences():
    centres, values = (t[None].double().requires_grad_() for t in scattered(1, 6, 0.1))
    queries = pixel_grid(3, 3).flatten(1, 2).double()
    assert torch.autograd.gradcheck(lambda c, v: spline(c, v, queries), (centres, values))


def test_jacobians_see_a_fold():
    points = torch.tensor([[[-0.2, 0], [0.2, 0], [-1, -1], [1, -1], [1, 1], [-1, 1]]])
    swap = torch.zeros_like(points)
    swap[0, :2, 0] = torch.tensor([0.4, -0.4])
    assert (jacobians(spline_grid(points, swap, 32, 32)) < 0).any()
    assert (jacobians(spline_grid(points, swap / 8, 32, 32)) > 0).all()


def test_a_gentle_warp_is_the_plain_spline():
    points = lattice()[10::20, 10::20].flatten(0, 1)
    moves = scattered(2, len(points), 0.02)[1]
    grid, landed = fold_guard.unfolded(points, moves, lattice())
    reference = RBFInterpolator(points + moves, points, kernel="thin_plate_spline")
    np.testing.assert_allclose(grid.flatten(0, 1), reference(lattice().flatten(0, 1)), atol=2e-4)
    torch.testing.assert_close(landed, points + moves)


@settings(max_examples=40)
@given(
    seed=st.integers(0, 999),
    count=st.integers(3, 30),
    reach=st.sampled_from([0.03, 0.2, 2.0]),
    layout=st.sampled_from(["free", "twins", "line", "heap"]),
)
def test_no_moves_can_fold_the_picture(seed, count, reach, layout):
    points, moves = scattered(seed, count, reach)
    if layout == "twins":
        points[1] = points[0]
    elif layout == "line":
        points[:, 1] = 0.3
    elif layout == "heap":
        moves = -points
    grid, landed = fold_guard.unfolded(points, moves, lattice())
    dense = spread(grid.permute(2, 0, 1), 200, 200).permute(1, 2, 0)
    assert landed.isfinite().all()
    assert (jacobians(dense[None]) > 0).all()


def test_easing_leaves_distant_points_alone():
    points = lattice()[::10, ::10].flatten(0, 1)
    moves = torch.zeros_like(points)
    moves[10, 0] = 0.5  # across two neighbours
    eased = fold_guard.eased(points, moves)
    assert 0.15 < eased[10, 0] < 0.5
    assert eased[-20:].abs().max() < 0.01


@pytest.mark.parametrize("size", [64, 300])
def test_an_even_lattice_spreads_to_the_pixel_centres(size):
    dense = spread(lattice().permute(2, 0, 1), size, size)
    torch.testing.assert_close(dense.permute(1, 2, 0), pixel_grid(size, size)[0])
