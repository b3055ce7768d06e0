import numpy as np
import pytest
from PIL import Image, ImageDraw

from ipgan.geometry.alignment import Alignment, Frame

FRAME = Frame.of_papers()


def test_the_fit_is_the_least_squares_similarity():
    five = np.random.default_rng(0).normal(0, 4, (5, 2)) + 90 * np.array(FRAME.five)[:, ::-1] * [
        -1,
        1,
    ]
    x, y = five.T
    one, zero = np.ones(5), np.zeros(5)
    system = np.concatenate([np.stack([x, -y, one, zero], 1), np.stack([y, x, zero, one], 1)])
    solution = np.linalg.lstsq(system, np.array(FRAME.five).T.ravel())[0]
    expected = (system @ solution).reshape(2, 5).T
    np.testing.assert_allclose(Alignment.fit(five, FRAME).to_crop(five), expected, atol=1e-9)


@pytest.mark.parametrize("axis", [40, 150 + 60j, -300j])
def test_pixels_and_points_move_together(axis):
    alignment = Alignment(400 + 300j, complex(axis))
    x, y = np.round(alignment.to_photo((0.3, -0.2)))
    photo = Image.new("RGB", (800, 600))
    ImageDraw.Draw(photo).rectangle((x - 6, y - 6, x + 5, y + 5), "white")
    light = np.asarray(alignment.crop(photo, 128), float)[..., 0]
    rows, columns = (np.mgrid[:128, :128] + 0.5) / 64 - 1
    centre = np.array([(light * columns).sum(), (light * rows).sum()]) / light.sum()
    np.testing.assert_allclose(centre, alignment.to_crop((x, y)), atol=0.004)


def test_an_upright_crop_is_pillows_bicubic_resize(difference):
    noise = np.random.default_rng(0).integers(0, 256, (300, 300, 3), np.uint8)
    photo = Image.fromarray(noise).resize((2400, 2400), Image.Resampling.BICUBIC)
    # The crop's margin of two pixels is one whole pixel at this scale, so nothing is resampled.
    expected = photo.resize((1100, 1100), Image.Resampling.BICUBIC, (100, 100, 2300, 2300))
    assert difference(Alignment(1200 + 1200j, 1100 + 0j).crop(photo, 1100), expected) < 0.3


def test_beyond_the_photo_there_are_no_wedges_or_streaks():
    stripes = np.full((100, 100, 3), 150, np.uint8)
    stripes[:, np.arange(100) // 5 % 2 == 0] = 250
    crop = np.asarray(Alignment(50 + 50j, 130 + 25j).crop(Image.fromarray(stripes), 256), int)
    assert crop.min() > 130
    assert np.abs(np.diff(crop[:40], axis=1)).max() <= 2
