import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ipgan.vector.canvas import Canvas, coverage, path_of
from ipgan.vector.curves import arc, area, circle, evened, ribbon, through

RED = np.array([1.0, 0, 0])


@given(st.floats(0.1, 0.5), st.floats(-0.4, 0.4), st.floats(-0.4, 0.4))
def test_a_disc_has_its_area_and_its_place(radius, x, y):
    covered = coverage([circle(complex(x, y), radius, 200)], 128)
    assert covered.mean() * 4 == pytest.approx(np.pi * radius**2, rel=0.02)
    line = (np.arange(128) + 0.5) / 64 - 1
    centre = [np.average(line, weights=covered.sum(axis)) for axis in (0, 1)]
    assert centre == pytest.approx([x, y], abs=0.002)


def test_crossing_strokes_add_up_whichever_way_they_run():
    line = np.linspace(-0.5, 0.5, 5) + 0j
    assert coverage([ribbon(np.stack([line, line[::-1], 1j * line]), 0.2)], 16)[7:9, 7:9].min() == 1


def test_bands_of_rows_make_the_same_picture_as_the_whole():
    painting = np.random.default_rng(0).integers(0, 256, (64, 64, 4), np.uint8)
    painting[..., 3] = 255
    canvas = Canvas()
    canvas.show_painting(circle(0.1j, 0.7))
    canvas.fill(circle(0.4, 0.5), RED, 1, path_of(circle(-0.4, 0.5)))
    whole = canvas.render(painting)
    bands = np.concatenate(
        [canvas.render(painting[top : top + 16], top) for top in range(0, 64, 16)]
    )
    assert np.abs(whole.astype(int) - bands)[whole[..., 3] == 255].max() <= 1
    assert (whole[45:50, 28:36] == painting[45:50, 28:36]).all()
    assert whole[32, 32].tolist() == [255, 0, 0, 255]
    assert (whole[32, 45] == painting[32, 45]).all() and not whole[:4, :, 3].any()


def test_curves_pass_through_their_points_and_fit_a_parabola_exactly():
    x = np.linspace(-1, 1, 7)
    points = x + 1j * x**2
    np.testing.assert_allclose(through(points, 25)[::4], points, atol=1e-12)
    fitted = arc(points, 2, 30)
    np.testing.assert_allclose(fitted.imag, fitted.real**2, atol=1e-9)


def test_a_loop_is_respaced_without_changing_its_area():
    square = evened(np.array([0, 1, 1 + 1j, 1j]), 0.01, 0.02)
    assert len(square) == 400 and area(square) == pytest.approx(1, abs=0.002)
